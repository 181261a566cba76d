"""Look `here`, the object of the node that is running, up only once.

    t1 = here              t1 = here
    ...              ->    ...
    t2 = here              t2 = t1

It is the same object all through a call, so a lookup that is dominated by an earlier one becomes a copy.
"""

from __future__ import annotations

from ..ir.graph import dominators, reachable
from ..ir.instructions import Procedure


def reuse_here(procedure: Procedure) -> None:
    # A generator may be resumed from another node.
    if procedure.generator or sum(each.op == "here" for each in procedure.instructions()) < 2:
        return
    blocks = reachable(procedure.blocks[0])
    above = dominators(blocks)
    reads = [(block, each) for block in blocks for each in block.instructions if each.op == "here"]
    for index, (block, read) in enumerate(reads):
        if earlier := next((each.target for home, each in reads[:index] if home in above[block]), None):
            read.op, read.args, read.detail = "copy", [earlier], None
