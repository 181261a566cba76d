"""Evaluating an instruction that is not a call: beforehand if enough is known, and otherwise at run time."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import replace

from ..ir.builder import INTEGER, TRUTH, is_record
from ..ir.from_tree import CHECK_STACK, NOTHING
from ..ir.instructions import Constant, Instruction, Operand, Procedure, Register
from ..parsergen.glue import MOVE_UNLESS_EMPTY
from ..passes.inlining import POLL
from ..typed import primitives
from ..typed.finalisers import has_finaliser
from ..typed.nodes import Variable
from ..typed.primitives import Primitive
from ..typed.types import NONE, Kind, Type, among, only, without
from . import lookups, objects
from .folding import folded
from .footprints import Footprints
from .path import GETTERS, SET_NODE, Deferred, Path, Value, Virtual, identity

NOTE_RAISE = Primitive("_note_raise() -> None", "note_raise")
NO_START = 2**32 - 1  # See `runtime/parsing.h`.
PLACES_READ = {getter: place for place, getter in GETTERS.items()}


class Operations:
    def __init__(self, footprints: Footprints, switched_off: Set[str]) -> None:
        self._footprints, self._off = footprints, switched_off
        self._tests: dict[Operand, tuple[Operand, Type, Sequence[Kind]]] = {}  # What each result of an `is` is about.
        self._attributes: dict[Value, dict[str, Constant]] = {}  # Of each `here` whose node is known.
        self._origins: dict[Value, tuple[Operand, Type, str]] = {}  # The owner and the name of each fixed field.
        self._by_op: dict[str, Callable[[Path, Instruction, Sequence[Value]], Value | Instruction | None]] = {
            **dict.fromkeys(["copy", "box", "unbox"], self._convert),
            **{"is": self._is, "make": self._make, "load": self._load, "store": self._store},
            **{"throw": self._throw, "catch": self._catch, "primitive": self._primitive},
        }
        self.levels = Constant(INTEGER, 0)  # Of depth, that the procedure which is being written checks for.

    def evaluate(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> list[Path]:
        """Gives the path to each of its successors, or else the one that goes on."""
        operation = None if instruction.successors else self._by_op.get(instruction.op)
        result = operation(path, instruction, args) if operation else None
        if result is None or isinstance(result, Instruction):
            return self.residual(path, instruction, args, result)
        if instruction.target:
            path.values[instruction.target] = result
        return [path]

    def residual(
        self, path: Path, source: Instruction, args: Sequence[Value], instead: Instruction | None = None
    ) -> list[Path]:
        """Leave an instruction to run time, or another whose operands are ready in its place."""
        operands = instead.args if instead else path.operands(args, source)
        target = source.target and Register(source.target.type, source.target.name)
        if target and source.target and source.op == "primitive":
            target.is_counted = source.target.is_counted
        instruction = replace(instead or source, args=operands, target=target, successors=())
        ways = path.perform(instruction, self._footprints.of(source), len(source.successors))
        if source.target and target:
            ways[0].values[source.target] = target
        return ways

    def branch(self, path: Path, test: Value) -> list[Path | None]:
        if isinstance(test, Constant):
            return [path, None] if test.value else [None, path]
        assert isinstance(test, Register)
        then, otherwise = path.branch(test)
        if test.type.keys() != TRUTH.keys():
            del then.truths[test], otherwise.truths[test]
        if test in self._tests:
            tested, possible, kinds = self._tests[test]
            then.kinds[tested], otherwise.kinds[tested] = among(possible, kinds), without(possible, *kinds)
        return [then, otherwise]

    def defer_loads(self, path: Path, value: Value) -> None:
        """Where virtual objects hold copies of another's fields, have them hold that object, which is less to pass."""
        within = path.virtuals_within([value])
        for virtual in [each for each in path.objects if each in within and each.abstract.kind.form == "object"]:
            for key, part in (path.fields(virtual) or {}).items():
                if (
                    part in self._origins
                    and not isinstance(virtual, Deferred)
                    and not has_finaliser(self._origins[part][1])
                ):
                    owner, type_, name = self._origins[part]
                    path.objects[deferred := Deferred(type_, name)] = {"owner": owner}
                    objects.set_field(path, virtual, key, deferred)

    def descend(self, path: Path) -> None:
        path.depth += 1
        self._require_levels(path.depth)

    def here(self, path: Path, read: Instruction, attributes: dict[str, Constant], home: Procedure) -> list[Path]:
        """It is not even looked up if all that is asked of it is known."""
        assert read.target
        uses = (each for each in home.instructions() if read.target in each.args)
        if not read.successors and all(each.op == "load" and each.detail in attributes for each in uses):
            ways, path.values[read.target] = [path], Register(read.target.type)
        else:
            ways = self.residual(path, read, [])
        self._attributes[ways[0].values[read.target]] = attributes
        return ways

    def _require_levels(self, levels: int) -> None:
        self.levels.value = max(int(self.levels.value or 0), levels)

    def _convert(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> Value | None:
        """Boxing is put off until some instruction needs the box, so that most is never done."""
        assert instruction.target
        (value,), wanted = args, instruction.target.type
        given = instruction.args[0].type
        if is_record(given) != is_record(wanted):
            return None
        if only(given) and only(wanted) and given.keys() != wanted.keys():
            return path.converted(path.operand(value, given), wanted)
        return value if wanted.keys() & value.type.keys() or path.is_choice(value) else Constant(wanted, 0)

    def _is(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> Value:
        possible = path.kinds_of(args[0], instruction.args[0].type)
        if len(verdicts := {kind in instruction.detail for kind in possible}) < 2:
            return Constant(TRUTH, True in verdicts)
        tested = path.materialised(args[0])
        verdict = path.get(TRUTH, "is", [path.converted(tested, possible)], list(among(possible, instruction.detail)))
        self._tests[verdict] = tested, possible, instruction.detail
        return verdict

    def _make(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> Value | None:
        return None if "escapes" in self._off else objects.made(path, instruction, args)

    def _load(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> Value:
        name = instruction.detail
        if isinstance(name, Variable):
            return self._footprints.constants.get(name) or path.read(name)
        if isinstance(owner := args[0], Virtual):
            return objects.field(path, owner, name)
        if known := self._attributes.get(owner, {}).get(name) or path.loaded.get(
            key := ("heap", identity(owner), name)
        ):
            return known
        bare = path.converted(owner, instruction.args[0].type)
        value = path.loaded[key] = path.loaded_field(bare, name, instruction.is_fixed)
        if instruction.is_fixed:
            self._origins[value] = owner, bare.type, name
        return value

    def _store(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> Value | None:
        place, value = instruction.detail, args[-1]
        if isinstance(place, Variable):
            path.write(place, value)
            may_wait = isinstance(value, Virtual) and not has_finaliser(place.slot.type)
            if not may_wait or self._footprints.is_seen_by_python(place):
                path.flush(place)
        elif isinstance(args[0], Virtual):
            objects.set_field(path, args[0], place, value)
        else:
            return None
        return NOTHING

    def _throw(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> Value | None:
        """If its handler is in the same procedure once the calls are inlined, this is only a jump."""
        if not isinstance(exception := args[0], Virtual) or "jumps" in self._off:
            return None
        if not instruction.detail:
            path.flush("at")
            path.apply(NOTE_RAISE)
        path.raised, exception.is_thrown = exception, True
        return NOTHING

    def _catch(self, path: Path, *_: object) -> Value | None:
        exception, path.raised = path.raised, None
        return exception

    def _primitive(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> Value | Instruction | None:
        if instruction.detail in _OF_THE_MACHINE:
            return self._of_the_machine(path, instruction.detail, args)
        if known := folded(instruction, args) or objects.list_operation(path, instruction, args):
            return known
        if known := objects.dict_operation(path, instruction, args):
            return known
        if instruction.detail is primitives.STR_OF_STR:
            return args[0]
        if instruction.detail is primitives.EQUAL and not self._footprints.of(instruction).touches:
            return self._equal(path, instruction, args)
        return None if "caches" in self._off else lookups.cached(path, instruction, args)

    def _equal(self, path: Path, instruction: Instruction, args: Sequence[Value]) -> Value | Instruction | None:
        """It is quicker for values whose kinds are known."""
        types = [path.kinds_of(value, each.type) for value, each in zip(args, instruction.args, strict=True)]
        for index, other in enumerate(reversed(types)):
            if other.keys() == {NONE}:
                return self._is(path, Instruction("is", [instruction.args[index]], detail=[NONE]), [args[index]])
        if all(map(only, types)):
            return replace(instruction, args=[*map(path.operand, args, types)])
        return None

    def _of_the_machine(self, path: Path, primitive: Primitive, args: Sequence[Value]) -> Value | None:
        """A specialised procedure checks the depth and the stack, and polls, just once as it begins."""
        if primitive in PLACES_READ:
            return path.read(PLACES_READ[primitive])
        if primitive is primitives.ENTER:
            self.descend(path)
        elif primitive is primitives.LEAVE:
            path.depth -= 1
        elif primitive in (primitives.IS_AT_DEPTH_LIMIT, primitives.IS_TOO_DEEP):
            self._require_levels(path.depth + 1)
            return Constant(TRUTH, False)
        elif primitive is SET_NODE:
            path.write("node", args[0])
        elif primitive is MOVE_UNLESS_EMPTY:
            if not isinstance(start := args[0], Constant):
                return None
            if start.value != NO_START:
                path.write("at", start)
        return NOTHING


_OF_THE_MACHINE = {*PLACES_READ, *primitives.OF_DEPTH, SET_NODE, MOVE_UNLESS_EMPTY, POLL, CHECK_STACK}
