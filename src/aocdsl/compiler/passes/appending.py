"""`text += more` grows the string in place if nothing else holds it, as CPython does, so such a loop takes linear time.

    t1 = load text
    t2 = add t1, more       becomes         append text, more
    store text, t2

That goes for a variable of the run and for a field. A local is given to a primitive that takes its reference over.
"""

from __future__ import annotations

from itertools import pairwise

from ..ir.graph import predecessors
from ..ir.instructions import BasicBlock, Instruction, Procedure
from ..typed.primitives import CONCATENATE, Effect, Primitive

APPEND = Primitive("_append(text: str, more: str) -> str", "str_appended", Effect.TAKES_FIRST)


def append_in_place(procedure: Procedure) -> None:
    for block in procedure.blocks:
        for concatenation, assignment in pairwise(block.instructions):
            if concatenation.detail is not CONCATENATE or concatenation.target not in assignment.args[-1:]:
                continue
            if sum(concatenation.target in each.args for each in procedure.instructions()) > 1:
                continue
            text, more = concatenation.args
            if assignment.op == "copy" and assignment.target is text:
                concatenation.detail = APPEND
            elif assignment.op == "store" and _is_loaded_from(procedure, block, concatenation, assignment):
                assignment.op, assignment.args = "append", [*assignment.args[:-1], more]
                block.instructions = [each for each in block.instructions if each is not concatenation]


def _is_loaded_from(procedure: Procedure, block: BasicBlock, concatenation: Instruction, store: Instruction) -> bool:
    """Whether the left operand was loaded from the place of a store, and no path from there can have changed that."""
    sources, seen, owners = predecessors(procedure.blocks), set(), store.args[:-1]
    pending = [(block, block.instructions[: block.instructions.index(concatenation)])]
    while pending:
        block, instructions = pending.pop()
        for earlier in reversed(instructions):
            if earlier.target is concatenation.args[0]:
                if earlier.op == "load" and earlier.detail == store.detail and [*earlier.args] == owners:
                    break
                return False
            if earlier.may_release or earlier.op in ("start", "yield") or earlier.target in owners:
                return False
            if earlier.op in ("store", "append") and earlier.detail == store.detail:
                return False
        else:
            if not sources[block]:
                return False
            pending += [(each, each.instructions) for each in sources[block] if each not in seen]
            seen.update(sources[block])
    return True
