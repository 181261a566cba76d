"""The textbook analyses of a control-flow graph, for the passes to share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import TypeVar

from .instructions import BasicBlock, Instruction, Operand, Procedure, Register

Node = TypeVar("Node", bound=Hashable)


def postorder(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """All that the roots lead to. Each comes after its successors, unless they form a cycle."""
    order: list[Node] = []
    seen: set[Node] = set()
    path: list[Node] = []
    pending = [iter(roots)]
    while pending:
        for node in pending[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                pending.append(iter(successors(node)))
                break
        else:
            pending.pop()
            if path:
                order.append(path.pop())
    return order


def reachable(entry: BasicBlock) -> list[BasicBlock]:
    """In reverse postorder, so that a temporary is assigned in an earlier block than any that uses it."""
    return postorder([entry], lambda block: reversed(block.successors))[::-1]


def predecessors(blocks: list[BasicBlock]) -> dict[BasicBlock, list[BasicBlock]]:
    found: dict[BasicBlock, list[BasicBlock]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in block.successors:
            found[successor].append(block)
    return found


def dominators(blocks: list[BasicBlock]) -> dict[BasicBlock, set[BasicBlock]]:
    """For each block, those that every path to it goes through, itself included. They must be in reverse postorder."""
    before, found, has_changed = predecessors(blocks), {blocks[0]: {blocks[0]}}, True
    while has_changed:
        has_changed = False
        for block in blocks[1:]:
            common = set.intersection(*(found[each] for each in before[block] if each in found)) | {block}
            if common != found.get(block):
                found[block], has_changed = common, True
    return found


def dead_ends(blocks: list[BasicBlock], endings: tuple[str, ...]) -> set[BasicBlock]:
    """The blocks from which every path comes, without a loop or a pause, to one of these ops."""
    found: set[BasicBlock] = set()
    for block in reversed(blocks):
        last = block.instructions[-1]
        if last.op in endings or (last.op not in ("return", "start", "yield") and _is_within(last.successors, found)):
            found.add(block)
    return found


def _is_within(successors: Iterable[BasicBlock], blocks: set[BasicBlock]) -> bool:
    return bool(successors) and blocks.issuperset(successors)


def registers_in(instruction: Instruction) -> list[Register]:
    return [each for each in instruction.args if isinstance(each, Register)]


def live_in(
    blocks: list[BasicBlock], uses: Callable[[Instruction], Iterable[Register]] = registers_in
) -> dict[BasicBlock, set[Register]]:
    """For each block, the registers whose values on entry may yet be used."""
    live: dict[BasicBlock, set[Register]] = {}
    assigned: dict[BasicBlock, set[Register]] = {}
    for block in blocks:
        used, targets = live[block], assigned[block] = set[Register](), set[Register]()
        for instruction in reversed(block.instructions):
            if target := instruction.target:
                used.discard(target)
                targets.add(target)
            used.update(uses(instruction))
    has_changed = True
    while has_changed:
        has_changed = False
        for block in reversed(blocks):
            for successor in block.successors:
                if more := live[successor] - assigned[block] - live[block]:
                    live[block] |= more
                    has_changed = True
    return live


def live_out(block: BasicBlock, live: dict[BasicBlock, set[Register]]) -> set[Register]:
    return set[Register]().union(*[live[each] for each in block.successors])


class Cloner:
    """Copies blocks for another procedure, with new registers."""

    def __init__(self, blocks: list[BasicBlock]) -> None:
        self._registers: dict[Register, Register] = {}
        self.blocks = {each: BasicBlock([], None, each.is_handler, each.is_cold) for each in blocks}
        for block, clone in self.blocks.items():
            clone.instructions = [self._instruction(each) for each in block.instructions]
            clone.handler = block.handler and self.blocks.get(block.handler)  # One that nothing reaches was left out.

    def register(self, register: Register) -> Register:
        if register not in self._registers:
            clone = self._registers[register] = Register({}, register.name)
            clone.type, clone.is_counted = register.type, register.is_counted
        return self._registers[register]

    def _instruction(self, old: Instruction) -> Instruction:
        args: list[Operand] = [self.register(each) if isinstance(each, Register) else each for each in old.args]
        target = old.target and self.register(old.target)
        successors = [self.blocks.get(each, each) for each in old.successors]
        effects = old.may_raise, old.may_release, old.runs_code
        return Instruction(old.op, args, target, old.detail, successors, *effects, old.lines, old.is_fixed)


def cloned(procedure: Procedure) -> Procedure:
    cloner = Cloner(procedure.blocks)
    return replace(procedure, params=[*map(cloner.register, procedure.params)], blocks=[*cloner.blocks.values()])
