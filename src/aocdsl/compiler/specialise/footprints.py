"""What running an instruction may see or change, through all that it calls.

As far as its caller can tell, a procedure neither sees nor changes a variable that it saves, replaces and puts back:

    outer, scope = scope, inner
    try: ...
    finally: scope = outer

So a store to `scope` need not be made ahead of such a call, which is what lets a caller's scope stay off the heap.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from ..ir.builder import is_record
from ..ir.from_tree import RESUME_RUN, RUN_AGAIN, START_AFRESH
from ..ir.graph import dead_ends
from ..ir.instructions import CALLS, BasicBlock, Constant, Instruction, Operand, Procedure
from ..ir.module import Module
from ..parsergen.glue import MOVE_TO_NODE, MOVE_UNLESS_EMPTY
from ..typed import primitives
from ..typed.nodes import Variable
from ..typed.primitives import Effect, Primitive
from ..typed.types import PYTHON, UNSET, abstracts_within

# The machine's position, its node and its depth, and the contents of all objects and containers.
Place = Variable | Literal["at", "node", "depth", "heap"]


class Footprint(NamedTuple):
    touches: frozenset[Place] = frozenset()  # What it may read or write.
    writes: frozenset[Place] = frozenset()
    runs_blocks: bool = False
    allocates: bool = False  # These two leave out the ways to a failure or an exception.
    finds_keys: bool = False


def reading(*places: Place) -> Footprint:
    return Footprint(frozenset(places))


def writing(*places: Place) -> Footprint:
    return Footprint(frozenset(places), frozenset(places))


def union(footprints: Iterable[Footprint]) -> Footprint:
    touches, writes, *flags = zip(NOTHING, *footprints, strict=True)
    return Footprint(frozenset().union(*touches), frozenset().union(*writes), *map(any, flags))


NOTHING, ALLOCATING = Footprint(), Footprint(allocates=True)
OF_PRIMITIVES = {
    primitives.CURRENT_NODE: reading("node"),
    primitives.MOVE: writing("at"),
    MOVE_UNLESS_EMPTY: writing("at"),
    MOVE_TO_NODE: writing("at", "node"),
    **dict.fromkeys(primitives.OF_DEPTH, reading("depth")),
}
UNKNOWN_CODE = {START_AFRESH, RUN_AGAIN, RESUME_RUN, *primitives.PYTHON_OBJECTS}
DOOMED = ("unreachable",)
CALLS_HOOKS = Effect.COMPARES | Effect.HASHES | Effect.SHOWS


class Footprints:
    def __init__(self, module: Module, sources: Mapping[Procedure, Procedure]) -> None:
        """`sources` has a copy of each procedure, callees first, from before its references were counted."""
        instructions = [each for source in sources.values() for each in source.instructions()]
        variables = {each.detail for each in instructions if isinstance(each.detail, Variable)}
        self.everything = writing("at", "node", "depth", "heap", *variables)._replace(allocates=True)
        kept = {"at", "node"} if module.calls.must_keep_node else {"at"}
        self._of_a_block = Footprint(self.everything.touches - {"node"}, self.everything.writes - kept, True, True)
        self._hooks = module.hooks
        self._changed = {
            abstract.root
            for source in sources.values()
            for each in (source.instructions() if source.tracing else ())  # Glue only fills the lists that it makes.
            if each.op == "primitive" and Effect.MUTATES in each.detail.effects
            for arg in each.args
            if arg is each.args[0] or each.detail is primitives.MOVE_ITEMS
            for abstract in arg.type.values()
        }
        self.constants = _constants(instructions)
        self._found = dict.fromkeys(sources, NOTHING)
        while self._widen(sources):
            pass

    def never_changes(self, items: Operand) -> bool:
        """Whether every list of this one's type keeps the items that it was made with."""
        return self._changed.isdisjoint(abstract.root for abstract in items.type.values())

    def is_seen_by_python(self, variable: Variable) -> bool:
        """Whether a function that Python may hold uses it. Python can call that whenever an object is freed."""
        callbacks = (named["call"] for named in self._hooks.values() if "call" in named)
        return any(variable in self._found.get(each, self.everything).touches for each in callbacks)

    def runs_blocks(self, procedure: Procedure) -> bool:
        return self._found[procedure].runs_blocks

    def of(self, instruction: Instruction) -> Footprint:
        op, detail = instruction.op, instruction.detail
        if op == "primitive":
            return self._of_primitive(detail, instruction)
        if op in ("run_block", "run_known"):
            return self._of_a_block
        if op in ("answer", "evaluate", "resume"):
            return self.everything
        if op in CALLS:
            return self._found.get(detail, self.everything)
        if op in ("store", "append", "push"):
            return writing(detail if isinstance(detail, Variable) else "heap")
        if op == "load" and isinstance(detail, Variable):
            return reading(detail)
        made = instruction.target if op in ("make", "reserve") else None
        return ALLOCATING if made and not is_record(made.type) else NOTHING

    def _of_primitive(self, primitive: Primitive, instruction: Instruction) -> Footprint:
        effects = primitive.effects
        if effects & (Effect.RUNS_BLOCKS | Effect.CALLS_PYTHON) or primitive in UNKNOWN_CODE:
            return self.everything
        own = OF_PRIMITIVES.get(primitive) or (writing("heap") if Effect.MUTATES in effects else NOTHING)
        own = own._replace(finds_keys=primitive in primitives.DICTS and Effect.HASHES in effects)
        if not (effects & CALLS_HOOKS or primitive is primitives.ASK):
            return own
        held = abstracts_within(each.type for each in instruction.args)
        if any(each.kind == PYTHON or (primitive is primitives.ASK and each.kind.form == "object") for each in held):
            return self.everything
        if held.isdisjoint(each.root for each in self._hooks):
            return own
        hooks = (hook for named in self._hooks.values() for member, hook in named.items() if member != "call")
        return union([own, *(self._found.get(hook, self.everything) for hook in hooks)])

    def _widen(self, sources: Mapping[Procedure, Procedure]) -> bool:
        before = dict(self._found)
        for procedure, source in sources.items():
            parts = {each: self.of(each) for each in source.instructions()}
            whole = union(set(parts.values()))
            stored = {each.detail for each in parts if each.op == "store" and isinstance(each.detail, Variable)}
            restored = {each for each in stored if _is_restored(each, source, parts)}
            going_on, usual = (_outside(endings, source, parts) for endings in (DOOMED, (*DOOMED, "propagate")))
            touches, writes = whole.touches - restored, going_on.writes - restored
            self._found[procedure] = usual._replace(touches=touches, writes=writes, runs_blocks=whole.runs_blocks)
        return self._found != before


def _outside(endings: tuple[str, ...], procedure: Procedure, parts: dict[Instruction, Footprint]) -> Footprint:
    """That of the blocks from which some path does not end so."""
    ending = dead_ends(procedure.blocks, endings)
    return union({parts[each] for block in procedure.blocks if block not in ending for each in block.instructions})


def _constants(instructions: list[Instruction]) -> dict[Variable, Constant]:
    """The variables that are only ever given one constant, and surely have been."""
    assignments = Counter(each.target for each in instructions)
    boxes: dict[Operand | None, Operand] = {
        each.target: each.args[0] for each in instructions if each.op == "box" and assignments[each.target] == 1
    }
    given: dict[Variable, list[Operand | None]] = {}
    for each in instructions:
        if each.op in ("store", "append") and isinstance(each.detail, Variable):
            value = each.args[0] if each.op == "store" else None
            given.setdefault(each.detail, []).append(boxes.get(value, value))
    return {
        variable: value
        for variable, (value, *others) in given.items()
        if isinstance(value, Constant) and not others and variable.storage == "run" and UNSET not in variable.slot.type
    }


def _is_restored(variable: Variable, procedure: Procedure, parts: dict[Instruction, Footprint]) -> bool:
    """Whether the value that a variable has on entry is only saved, and is there again at every way out."""
    saved: set[Operand | None] = set()
    is_replaced_at: dict[BasicBlock, bool] = {procedure.blocks[0]: False}
    for block in procedure.blocks:
        is_replaced = is_replaced_at[block]
        for each in block.instructions:
            if each.detail is variable and each.op == "store":
                is_replaced = each.args[0] not in saved
            elif is_replaced:
                if each.op in ("return", "propagate", "start", "yield"):
                    return False
            elif each.detail is variable and each.op == "load":
                saved.add(each.target)
            elif variable in parts[each].touches:
                return False
        if any(is_replaced_at.setdefault(each, is_replaced) != is_replaced for each in block.successors):
            return False
    assignments = Counter[Operand | None](each.target for each in parts)
    uses = (each for each in parts if not saved.isdisjoint(each.args))
    return all(assignments[each] == 1 for each in saved) and all(x.op == "store" and x.detail is variable for x in uses)
