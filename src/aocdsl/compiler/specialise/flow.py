"""What the partial evaluator needs to know of a procedure's control flow."""

from __future__ import annotations

from ...support.graphs import reachable
from ..ir.graph import dead_ends, dominators, live_in, live_out, predecessors, registers_in
from ..ir.instructions import BasicBlock, Instruction, Procedure, Register


class Flow:
    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure
        blocks = procedure.blocks
        self.doomed = dead_ends(blocks, ("unreachable",))
        self._live_in = live_in(blocks)
        registers = [*procedure.params, *(x for each in procedure.instructions() for x in registers_in(each))]
        self._numbers = {each: number for number, each in enumerate(dict.fromkeys(registers))}
        self._homes = {each: block for block in blocks for each in block.instructions}
        self._live: dict[BasicBlock | Instruction, list[Register]] = {}
        self.loops: dict[BasicBlock, list[BasicBlock]] = {}  # The blocks of each, by its head.
        self.is_reducible = True  # Whether each loop is entered only at its head.
        self._find_loops(blocks)

    def _find_loops(self, blocks: list[BasicBlock]) -> None:
        order, before = {each: number for number, each in enumerate(blocks)}, predecessors(blocks)
        ends = {head: [each for each in before[head] if order[each] >= order[head]] for head in blocks}
        if not any(ends.values()):
            return
        above = dominators(blocks)
        for head in filter(ends.get, blocks):
            self.is_reducible &= all(head in above[each] for each in ends[head])
            body = reachable(ends[head], lambda each, head=head: () if each is head else before[each])  # type: ignore[misc]
            self.loops[head] = sorted(body | {head}, key=order.__getitem__)

    def assigned_in(self, head: BasicBlock) -> set[Register]:
        return {each.target for block in self.loops[head] for each in block.instructions if each.target}

    def live_at(self, block: BasicBlock) -> list[Register]:
        if block not in self._live:
            self._live[block] = sorted(self._live_in[block], key=self._numbers.__getitem__)
        return self._live[block]

    def live_after(self, instruction: Instruction) -> list[Register]:
        """On any of its ways on."""
        if instruction not in self._live:
            block = self._homes[instruction]
            live = live_out(block, self._live_in)
            for each in reversed(block.instructions[block.instructions.index(instruction) + 1 :]):
                live = (live - {each.target}).union(registers_in(each))
            self._live[instruction] = sorted(live, key=self._numbers.__getitem__)
        return self._live[instruction]

    def is_doomed(self, instruction: Instruction) -> bool:
        """Whether all that follows it is the run's failure."""
        return self._homes[instruction] in self.doomed
