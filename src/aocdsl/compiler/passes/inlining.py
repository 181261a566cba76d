"""Choose the procedures that the C compiler must inline.

    def double(n): return n * 2        Small, so it is marked INLINE.
    def walk(node): ... walk(child)    Recursive, so it stays a C function, and now begins with a poll.

The C compiler inlines too little by itself, because it counts the cold path of every check in a function's size.
A *poll* checks whether the run has been asked to stop, so that work made only of calls can be interrupted too.
`link/costs.py` later removes the marks that would make compiling too slow.
"""

from __future__ import annotations

from ..ir.graph import dead_ends
from ..ir.instructions import Instruction, Procedure
from ..typed.primitives import Primitive

POLL = Primitive("_poll() -> None", "poll_stop")
LARGEST_INLINED = 60
SIZE_OF_A_CALL = 3
COLD_DISCOUNT = 4
FREE = frozenset({"copy", "box", "unbox", "float", "is", "jump", "return", "propagate", "unreachable", "start"})


def choose_inlining(procedure: Procedure) -> None:
    """Callees must come first."""
    procedure.size = _size(procedure)
    if procedure.linkage is None:
        is_small = procedure.size <= LARGEST_INLINED and procedure.result and not procedure.may_recurse
        procedure.linkage = "INLINE" if is_small else "static"
        if not is_small and not procedure.is_action:
            procedure.blocks[0].instructions.insert(0, Instruction("primitive", detail=POLL))


def size_of(instruction: Instruction) -> int:
    if instruction.op in ("call", "here"):
        callee: Procedure = instruction.detail
        return callee.size if callee.linkage == "INLINE" else SIZE_OF_A_CALL
    return 0 if instruction.op in FREE else 1


def _size(procedure: Procedure) -> int:
    """The operations that a call would be replaced by."""
    failing = dead_ends(procedure.blocks, ("unreachable", "propagate")) - {procedure.blocks[0]}
    sizes = {block: sum(map(size_of, block.instructions)) for block in procedure.blocks}
    cold = sum(sizes[block] for block in failing)
    return 1 + sum(sizes.values()) - cold + cold // COLD_DISCOUNT
