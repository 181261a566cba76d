"""Propagate constants and copies, drop what is dead, and join blocks that always run one after the other.

    t1 = box None
    t2 = t1 is None         becomes         jump L1
    branch t2 -> L1, L2

Arithmetic is left to the C compiler. What matters here is code that later passes then need not count references for.
"""

from __future__ import annotations

from collections import Counter

from ..ir.builder import is_record, is_same_type
from ..ir.graph import reachable
from ..ir.instructions import BasicBlock, Constant, Instruction, Operand, Procedure, Register

PURE = frozenset({"copy", "box", "unbox", "float", "is", "load", "lookup"})


def simplify(procedure: Procedure) -> None:
    straighten(procedure)
    while _fold(procedure):
        straighten(procedure)
    _drop_unused(procedure)


def straighten(procedure: Procedure) -> None:
    """Also put the blocks in reverse postorder, which the analyses rely on."""
    if len(procedure.blocks) == 1:
        return
    for block in procedure.blocks:
        last = block.instructions[-1]
        if last.successors:
            last.successors = [*map(_past_jumps, last.successors)]
    blocks = reachable(procedure.blocks[0])
    edges = Counter([blocks[0], *(successor for block in blocks for successor in block.successors)])
    joined: set[BasicBlock] = set()
    for block in blocks:
        while block not in joined and block.instructions[-1].op == "jump":
            (following,) = block.successors
            if edges[following] > 1 or following.is_handler > block.is_handler or following.is_cold != block.is_cold:
                break
            block.instructions[-1:] = following.instructions
            joined.add(following)
    procedure.blocks = [block for block in blocks if block not in joined]


def _past_jumps(block: BasicBlock) -> BasicBlock:
    seen = []  # An empty loop leads nowhere.
    while block.instructions[0].op == "jump" and block not in seen:
        seen.append(block)
        block = block.instructions[0].successors[0]
    return block


def _fold(procedure: Procedure) -> bool:
    """Replace each register that only stands for a constant or for another. Tells whether that decided a branch."""
    instructions = [each for block in procedure.blocks for each in block.instructions if each.args]
    assignments: Counter[Operand | None] = Counter([each.target for each in instructions])
    if procedure.generator:  # Its parameters are only borrowed while it is being made, so their copies must stay.
        assignments.update(procedure.params * 2)
    known: dict[Operand, Operand] = {}
    boxed: dict[Operand, Constant] = {}  # What is in each box that holds a constant.
    has_decided = False
    for instruction in instructions:
        if known and not known.keys().isdisjoint(instruction.args):
            instruction.args = [known.get(each, each) for each in instruction.args]
        target = instruction.target
        if target and (content := boxed.get(instruction.args[0])):
            _open_box(instruction, content, target)
        op, first = instruction.op, instruction.args[0]
        if op == "branch" and isinstance(first, Constant):
            instruction.successors = [instruction.successors[0 if first.value else 1]]
            instruction.op, instruction.args, has_decided = "jump", (), True
        elif op not in ("copy", "box") or not target or assignments[target] > 1:
            continue
        elif isinstance(first, Register):
            if op == "copy" and assignments[first] <= 1 and is_same_type(first.type, target.type):
                known[target], first.name = first, first.name or target.name
        elif not is_record(first.type):
            target.is_counted = False
            if op == "box":
                boxed[target] = first
            elif len(target.type) == 1:
                known[target] = Constant(target.type, first.value)
    return has_decided


def _open_box(instruction: Instruction, content: Constant, target: Register) -> None:
    if instruction.op == "is":
        verdict = any(kind in instruction.detail for kind in content.type)
        instruction.op, instruction.args, instruction.detail = "copy", [Constant(target.type, verdict)], None
    elif instruction.op == "copy":
        instruction.op, instruction.args = "box", [content]
    elif instruction.op == "unbox" and content.type.keys() == target.type.keys():
        instruction.op, instruction.args = "copy", [content]


def _drop_unused(procedure: Procedure) -> None:
    uses = Counter([arg for block in procedure.blocks for each in block.instructions for arg in each.args])
    for block in reversed(procedure.blocks):
        kept = []
        for instruction in reversed(block.instructions):
            if instruction.op in PURE and instruction.target and not uses.get(instruction.target):
                uses.subtract(instruction.args)
            else:
                kept.append(instruction)
        block.instructions = kept[::-1]
