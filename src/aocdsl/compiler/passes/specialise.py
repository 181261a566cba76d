"""Copy an action for one node of a running program, and fold in what is known about that node.

    t1 = here
    t2 = load t1.hops       If this node's `hops` is known to be 2, the load becomes that constant
    t3 = t2 is None         and the test folds away.
    run_block body          If `body` may be the hot Block 7, this becomes a test for that and a direct call.

The package `compiler/specialise/` chooses the nodes, and says what is known.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..ir.builder import INTEGER, TRUTH
from ..ir.graph import cloned, reachable
from ..ir.instructions import BasicBlock, Constant, Instruction, Op, Operand, Procedure, Register
from ..ir.module import Evaluator
from ..typed.primitives import Primitive
from .outlining import outline_cold_code
from .simplify import simplify, straighten

IS_BLOCK = Primitive("_is_block(block: Block, node: int) -> bool", "{0} == {1}")
KnownBlocks = Callable[[Evaluator], dict[int, Procedure]]  # The nodes that a Block may well be, with their procedures.


def specialised(action: Procedure, attributes: dict[str, Constant], known: KnownBlocks) -> Procedure:
    copy = cloned(action)
    if attributes:
        _fold_attributes(copy, attributes)
    _call_known_blocks(copy, known)
    outline_cold_code(copy)
    return copy


def _fold_attributes(procedure: Procedure, attributes: dict[str, Constant]) -> None:
    heres: set[Operand | None] = {each.target for each in procedure.instructions() if each.op == "here"}
    for each in procedure.instructions():
        if each.op == "load" and each.target and heres.intersection(each.args) and each.detail in attributes:
            op: Op = "box" if len(each.target.type) > 1 else "copy"
            each.op, each.args, each.detail = op, [attributes[each.detail]], None
    simplify(procedure)
    used = {arg for each in procedure.instructions() for arg in each.args}
    for block in procedure.blocks:
        block.instructions = [each for each in block.instructions if each.op != "here" or each.target in used]


def _call_known_blocks(procedure: Procedure, known: KnownBlocks) -> None:
    for block in procedure.blocks:
        for index, call in reversed(list(enumerate(block.instructions))):
            if call.op == "run_block" and (nodes := known(call.detail)):
                after = call.successors[0] if call.successors else BasicBlock(block.instructions[index + 1 :])
                block.instructions[index:] = _guarded(call, nodes, after).instructions
    procedure.blocks = reachable(procedure.blocks[0])
    straighten(procedure)


def _guarded(call: Instruction, nodes: dict[int, Procedure], after: BasicBlock) -> BasicBlock:
    """A test for each known Block, and the general call if all fail."""
    choice = _calling(call, after)
    for node, procedure in nodes.items():
        direct, is_it = replace(call, op="run_known", args=[Constant(INTEGER, node)], detail=procedure), Register(TRUTH)
        test = Instruction("primitive", [*call.args, *direct.args], is_it, IS_BLOCK)
        choice = BasicBlock([test, Instruction("branch", [is_it], successors=[_calling(direct, after), choice])])
    return choice


def _calling(call: Instruction, after: BasicBlock) -> BasicBlock:
    """A block that makes one of several calls, any of which gives the same register its value."""
    result = call.target and Register(call.target.type)
    going_on = [Instruction("copy", [result], call.target)] if result else []
    going_on.append(Instruction("jump", successors=[after]))
    if call.may_raise:
        return BasicBlock([replace(call, target=result, successors=[BasicBlock(going_on), call.successors[-1]])])
    return BasicBlock([replace(call, target=result), *going_on])
