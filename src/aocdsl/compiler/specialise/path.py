"""What the partial evaluator knows at one point of the code that it is writing.

An object is *virtual* while only its fields exist, in registers. A store to a variable is *pending* while it has not
been made. Each is put off until some instruction could tell, and on most paths none can.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from typing import Any, NamedTuple

from ...support.graphs import reachable
from ..ir.builder import INTEGER, TRUTH, Emitter, is_record
from ..ir.instructions import BasicBlock, Constant, Instruction, Op, Operand, Register
from ..passes.lines import STACK, UNSTACK, may_fail
from ..typed import primitives
from ..typed.nodes import Variable
from ..typed.primitives import CLOSE_FRAME, CURRENT_NODE, MOVE, OPEN_FRAME, POSITION, STEP, Effect, Primitive
from ..typed.types import ITEM, KEY, VALUE, Type, among, of
from .footprints import Footprint, Place

SET_NODE = Primitive("_set_node(number: int) -> None", "m->node = {0}")
DEEPEN = Primitive("_deepen(levels: int) -> None", "m->depth += {0}")
ADD_NEW = Primitive("_add_new(table: dict, key: K, value: V) -> None", "dict_add_new", Effect.MUTATES)
RESERVE_ENTRIES = Primitive(
    "_reserve(table: dict, capacity: int, index_size: int) -> None", "dict_reserve", Effect.MUTATES
)
GETTERS: dict[Place, Primitive] = {"at": POSITION, "node": CURRENT_NODE}
SETTERS: dict[Place, Primitive] = {"at": MOVE, "node": SET_NODE}
COMPUTING = {*primitives.NUMBERS, *primitives.STRINGS, *primitives.SEQUENCES, *primitives.DICTS, *primitives.SETS}
UNDOING = {OPEN_FRAME: CLOSE_FRAME, STACK: UNSTACK}
# A virtual object with these two fields is a *choice*: it is that object if the first is true, or else the second.
IS_CHOSEN, OTHERWISE = "(is chosen)", "(otherwise)"


class DictKey(NamedTuple):
    text: str


Key = str | int | DictKey  # Of a virtual object, list or dict.


class Virtual:
    """The identity of an object, a container or a record that is not made yet. Each path has its own fields for it."""

    __slots__ = ("abstract", "is_thrown", "type")

    def __init__(self, type_: Type) -> None:
        self.type, (self.abstract,), self.is_thrown = type_, type_.values(), False

    def field_type(self, key: Key, value: Value) -> Type:
        if key in (IS_CHOSEN, OTHERWISE):
            return value.type
        return self.abstract.slot(ITEM if isinstance(key, int) else VALUE if isinstance(key, DictKey) else key).type


class Deferred(Virtual):
    """A fixed field of a real object that has not been loaded. That object is its one field."""

    __slots__ = ("name",)

    def __init__(self, owner: Type, name: str) -> None:
        super().__init__(owner)
        self.type, self.name = self.abstract.slot(name).type, name

    def field_type(self, key: Key, value: Value) -> Type:
        return of(self.abstract)


Value = Operand | Virtual  # Its type may be wider or narrower than that of the register which it stands for.
Fields = dict[Key, Value]  # They are shared among paths, so are never changed in place.


def identity(value: Value | None) -> Hashable:
    return (*value.type, repr(value.value)) if isinstance(value, Constant) else value


def type_of(place: Place) -> Type:
    return place.slot.type if isinstance(place, Variable) else INTEGER


def _is_pure(instruction: Instruction, footprint: Footprint) -> bool:
    if instruction.op == "primitive":
        is_computing = instruction.detail in COMPUTING or instruction.detail.effects == Effect.LENDS
        return is_computing and not footprint.touches and not instruction.may_raise
    return instruction.op in ("box", "float", "lookup", "make", "reserve", "unbox")


class Path(Emitter):
    def __init__(self) -> None:
        self.block, self.lines = BasicBlock(), ()
        self.values: dict[Register, Value] = {}  # By the registers of the procedure that is being evaluated.
        self.objects: dict[Virtual, Fields | Operand] = {}  # An operand, once it has been made.
        self.pending: dict[Place, Value] = {}
        self.stored: dict[Place, Operand] = {}  # What is really there.
        self.loaded: dict[tuple[Any, ...], Operand] = {}  # By the place that was read, and then how.
        self.kinds: dict[Operand, Type] = {}  # These three are what tests have shown.
        self.truths: dict[Operand, Constant] = {}
        self.items: dict[Operand, Fields] = {}
        self.raised: Virtual | None = None  # An exception on its way to a handler, which the machine does not know of.
        self.depth = 0  # How much deeper the run is than the machine says.
        self.undoing: tuple[Primitive, ...] | None = None  # What would take back all that it has done, if anything.
        self.is_fallback = False  # Whether a guess has failed, so that it is left to general code.

    def fork(self) -> Path:
        """A copy that goes on in a new block, which the caller must link to."""
        other = copy(self)
        for name, known in vars(self).items():
            if isinstance(known, dict):
                setattr(other, name, known.copy())
        other.block = BasicBlock(is_cold=self.block.is_cold)
        return other

    def add(self, instruction: Instruction) -> None:
        instruction.lines = self.lines
        self.block.instructions.append(instruction)

    def end(self, op: Op, args: Sequence[Operand] = (), successors: Iterable[Path] = ()) -> None:
        self.add(Instruction(op, args, successors=[each.block for each in successors]))

    def branch(self, test: Operand) -> tuple[Path, Path]:
        then, otherwise = self.fork(), self.fork()
        then.truths[test], otherwise.truths[test] = Constant(TRUTH, 1), Constant(TRUTH, 0)
        self.end("branch", [test], [then, otherwise])
        return then, otherwise

    def resolved(self, value: Value) -> Value:
        if not isinstance(value, Virtual):
            return self.truths.get(value, value)
        state = self.objects[value]
        return value if isinstance(state, dict) else state

    def value_of(self, operand: Operand) -> Value:
        """Inference can rule out paths that the graph still has. A variable that seems unset on one is zero."""
        if isinstance(operand, Constant):
            return operand
        return self.resolved(self.values[operand]) if operand in self.values else Constant(operand.type, 0)

    def fields(self, value: Value) -> Fields | None:
        state = self.objects.get(value) if isinstance(value, Virtual) else None
        return state if isinstance(state, dict) else None

    def is_choice(self, value: Value) -> bool:
        return IS_CHOSEN in (self.fields(value) or ())

    def virtuals_within(self, values: Iterable[Value | None]) -> set[Virtual]:
        def virtuals(some: Iterable[Value | None]) -> list[Virtual]:
            return [each for each in some if isinstance(each, Virtual) and self.fields(each) is not None]

        return reachable(virtuals(values), lambda each: virtuals((self.fields(each) or {}).values()))

    def kinds_of(self, value: Value, declared: Type) -> Type:
        return among(declared, value.type if isinstance(value, Virtual) else self.kinds.get(value, value.type))

    def operand(self, value: Value, wanted: Type) -> Operand:
        return self.converted(self.materialised(value), wanted)

    def operands(self, values: Sequence[Value], instruction: Instruction) -> list[Operand]:
        return [self.operand(value, each.type) for value, each in zip(values, instruction.args, strict=True)]

    def materialised(self, value: Value) -> Operand:
        """Make a virtual object, and all that it holds."""
        if not isinstance(value, Virtual):
            return value
        fields = self.objects[value]
        if not isinstance(fields, dict):
            return fields
        if IS_CHOSEN in fields:
            return self._materialised_choice(value, fields[OTHERWISE].type | value.type)
        parts = ((key, self.operand(part, value.field_type(key, part))) for key, part in fields.items())
        if isinstance(value, Deferred):
            made = self.objects[value] = self.loaded_field(next(parts)[1], value.name, is_fixed=True)
            return made
        if is_record(value.type):
            made = self.objects[value] = self.get(value.type, "make", [part for _, part in parts])
            return made
        self.flush("at")
        is_list = value.abstract.kind.form == "list"
        room = [Constant(INTEGER, len(fields))] if is_list else []
        made = self.objects[value] = self.get(value.type, "reserve" if is_list else "make", room)
        if value.abstract.kind.form == "dict" and fields:  # Caches find its keys, so it need not be sparse.
            self.apply(RESERVE_ENTRIES, made, len(fields), 2 << len(fields).bit_length())
        for key, part in parts:  # Only now, since they may lead back to it.
            if isinstance(key, DictKey):
                self.apply(ADD_NEW, made, Constant(value.abstract.slot(KEY).type, key.text), part)
            else:
                self.do("push" if is_list else "store", [made, part], None if is_list else key)
        return made

    def loaded_field(self, owner: Operand, name: str, is_fixed: bool) -> Register:
        (abstract,) = owner.type.values()
        value = Register(abstract.slot(name).type)
        self.add(Instruction("load", [owner], value, name, is_fixed=is_fixed))
        return value

    def choose(self, choice: Virtual) -> tuple[Path, Path]:
        """The paths on which it is the virtual object, and on which it is the other value."""
        fields = dict(self.fields(choice) or {})
        is_chosen, other = (self.materialised(fields.pop(key)) for key in (IS_CHOSEN, OTHERWISE))
        then, otherwise = self.branch(is_chosen)
        then.objects[choice], otherwise.objects[choice] = fields, other
        return then, otherwise

    def _materialised_choice(self, choice: Virtual, type_: Type) -> Operand:
        self.flush("at")
        either, after = Register(type_), self.fork()
        for side in self.choose(choice):
            side.assign(either, side.materialised(choice))
            side.end("jump", successors=[after])
        self.block, self.objects[choice] = after.block, either
        return either

    def read(self, place: Place) -> Value:
        if known := self.pending.get(place) or self.loaded.get((place,)):
            return self.resolved(known)
        if isinstance(place, Variable):
            self.stored[place] = self.loaded[place,] = self.get(place.slot.type, "load", [], place)
            return self.stored[place]
        if place not in self.stored:
            self.stored[place] = self.apply(GETTERS[place], gives=INTEGER)
        return self.stored[place]

    def write(self, place: Place, value: Value) -> None:
        if identity(value) == identity(self.stored.get(place)):
            self.pending.pop(place, None)
        else:
            self.pending[place] = value

    def flush(self, *places: Place) -> None:
        for place in places:
            if (value := self.pending.pop(place, None)) is None:
                continue
            stored = self.stored[place] = self.materialised(value)
            self.undoing = None
            if isinstance(place, Variable):
                operand = self.converted(stored, place.slot.type)
                self.add(Instruction("store", [operand], None, place, may_release=True))
                self.loaded = {(place,): stored}
            else:
                self.apply(SETTERS[place], stored)

    def flush_for(self, instruction: Instruction, footprint: Footprint) -> None:
        """Make the stores that an instruction could see."""
        if self.pending:
            self.flush(*(each for each in list(self.pending) if each in footprint.touches))
            detail = instruction.detail
            if instruction.op in ("call", "throw") or detail in (STEP, POSITION) or may_fail(instruction):
                self.flush("at")

    def flush_all(self) -> None:
        self.flush_exception()
        self.flush(*(each for each in list(self.pending) if each != "at"), "at")  # Making an object stores that.

    def flush_exception(self) -> None:
        if raised := self.raised:
            self.raised = None
            self.do("throw", [self.materialised(raised)], True)

    def perform(self, instruction: Instruction, footprint: Footprint, ways_on: int = 0) -> list[Path]:
        """Leave an instruction to run time. Gives the path to each of its successors, or else this one."""
        self.flush_exception()
        self.flush_for(instruction, footprint)
        levels = self.depth if "depth" in footprint.touches else 0
        if levels:
            self.apply(DEEPEN, levels)
        self.add(instruction)
        if self.undoing is not None and not _is_pure(instruction, footprint):
            undoing = UNDOING.get(instruction.detail) if instruction.op == "primitive" else None
            self.undoing = (undoing, *self.undoing) if undoing else None
        for place in footprint.writes.intersection(self.stored):
            del self.stored[place]
        if instruction.may_release:  # Loading again costs less than keeping a reference.
            self.loaded = {}
        elif footprint.writes:
            self.loaded = {key: value for key, value in self.loaded.items() if key[0] not in footprint.writes}
        ways = [self.fork() for _ in range(ways_on)] or [self]
        if ways_on:
            instruction.successors = [each.block for each in ways]
            if instruction.may_raise:
                ways[-1].block.is_handler = ways[-1].block.is_cold = True
        for way in ways if levels else ():
            way.apply(DEEPEN, -levels)
        return ways
