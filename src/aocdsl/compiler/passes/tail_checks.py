"""There is no need to look for an exception if the procedure would do just the same either way.

    t1 = call f() -> L1 except L2
    L1: release text; return t1         becomes         t1 = call f(); release text; return t1
    L2: release text; propagate

What a procedure gives when it raises is never used, and holds no reference.
"""

from __future__ import annotations

from ..ir.instructions import BasicBlock, Instruction, Operand, Procedure
from .ownership import passes_on
from .simplify import straighten

LONGEST_PATH = 8  # In blocks.


def drop_tail_checks(procedure: Procedure) -> None:
    raising = [block for block in procedure.blocks if block.instructions[-1].may_raise and len(block.successors) == 2]
    for block in () if procedure.generator else raising:
        last = block.instructions[-1]
        normal, handler = last.successors
        released = _released(normal, last, "return")
        if released is not None and released == _released(handler, last, "propagate"):
            last.may_raise, last.successors = False, ()
            block.instructions.append(Instruction("jump", successors=[normal]))
    if raising:
        straighten(procedure)


def _released(block: BasicBlock, call: Instruction, ending: str) -> set[Operand] | None:
    """What a path releases, beside the call's result, if it does no more than that before it ends so."""
    released: set[Operand] = set()
    results: set[Operand | None] = {call.target}
    for _ in range(LONGEST_PATH):
        for each in block.instructions:
            if each.op == "release":
                released.update(each.args)
            elif each.op in ("box", "copy") and passes_on(each) and each.args[0] in results:
                results.add(each.target)
            elif each.op != "jump":
                gives_no_reference = all(arg in results or not arg.is_counted for arg in each.args)
                return released - {call.target} if each.op == ending and gives_no_reference else None
        (block,) = block.successors
    return None
