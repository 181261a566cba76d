"""Move what is bulky and only conditional into a procedure of its own.

Specialised code inlines an action at each node, and the C compiler's time goes by that. Most of an action is seldom
run, such as growing a list or wording a failure. Moved out, it is compiled once for all the nodes.
"""

from __future__ import annotations

from ..ir.graph import dead_ends, dominators, live_in, predecessors, reachable
from ..ir.instructions import VOID, BasicBlock, Instruction, Procedure, Register
from .inlining import size_of

SMALLEST, SMALLEST_FAILURE = 12, 5
STAYING = frozenset({"return", "run_block", "run_known", "start", "yield"})


def outline_cold_code(procedure: Procedure, only_failures: bool = False) -> list[Procedure]:
    """Gives the new procedures."""
    blocks, outlined = procedure.blocks, list[Procedure]()
    doomed = dead_ends(blocks, ("unreachable",))
    if only_failures and not doomed:
        return []
    above, sources, live_at = dominators(blocks), predecessors(blocks), live_in(blocks)
    moved: set[BasicBlock] = set()
    for entry in blocks:
        if entry in moved or len(sources[entry]) != 1 or sources[entry][0].instructions[-1].op != "branch":
            continue
        region = _Region([block for block in blocks if entry in above[block]], live_at)
        if (entry in doomed or not only_failures) and region.can_move(
            SMALLEST_FAILURE if entry in doomed else SMALLEST
        ):
            moved.update(region.blocks)
            branch, calling = sources[entry][0].instructions[-1], region.move(procedure)
            branch.successors = [calling if each is entry else each for each in branch.successors]
            outlined.append(calling.instructions[0].detail)
    procedure.blocks = reachable(blocks[0])
    return outlined


class _Region:
    """A block, and all that can be reached only through it."""

    def __init__(self, blocks: list[BasicBlock], live_at: dict[BasicBlock, set[Register]]) -> None:
        self.blocks, self._live_at = blocks, live_at
        self._instructions = [each for block in blocks for each in block.instructions]
        exits = dict.fromkeys(each for block in blocks for each in block.successors if each not in blocks)
        self._onward = [each for each in exits if not each.is_handler]
        self._handlers = [each for each in exits if each.is_handler]
        self._propagates = any(each.op == "propagate" for each in self._instructions)

    def can_move(self, smallest: int) -> bool:
        """It must be worth a call, give nothing back, and have one way on and one for exceptions."""
        instructions = self._instructions
        if sum(map(size_of, instructions)) < smallest or any(each.op in STAYING for each in instructions):
            return False
        shared = (self._live_at[each] for each in (self.blocks[0], *self._onward, *self._handlers))
        assigned = {each.target for each in instructions}
        is_simple = len(self._onward) <= 1 and len(self._handlers) + self._propagates <= 1
        return is_simple and all(map(assigned.isdisjoint, shared))

    def move(self, home: Procedure) -> BasicBlock:
        """Gives the block that stands in its place."""
        read = dict.fromkeys(arg for each in self._instructions for arg in each.args)
        params = [each for each in read if isinstance(each, Register) and each in self._live_at[self.blocks[0]]]
        ways_out = {each: BasicBlock([Instruction("return")]) for each in self._onward}
        ways_out |= {each: _unwinding() for each in self._handlers}
        for last in (block.instructions[-1] for block in self.blocks):
            last.successors = [ways_out.get(each, each) for each in last.successors]
        outlined = Procedure(f"{home.name}_cold", params, VOID, reachable(self.blocks[0]), "COLD", stage=home.stage)
        outlined.tracing = home.tracing and ("hidden" if home.tracing == "hidden" else "nests")
        may_release = any(each.may_release for each in self._instructions)
        call = Instruction("call", params, None, outlined, may_release=may_release, runs_code=may_release)
        onward = self._onward[0] if self._onward else BasicBlock([Instruction("unreachable")])
        if self._handlers or self._propagates:
            call.may_raise, call.successors = True, [onward, self._handlers[0] if self._handlers else _unwinding()]
            return BasicBlock([call])
        return BasicBlock([call, Instruction("jump", successors=[onward])])


def _unwinding() -> BasicBlock:
    return BasicBlock([Instruction("propagate")], is_handler=True, is_cold=True)
