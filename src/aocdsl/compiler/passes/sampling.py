"""For `run --profile`: keep the number of the running line where another thread can sample it.

    t1 = add n, 1                       sample 7
    t2 = call f(t1)        becomes      t1 = add n, 1
    t3 = mul t2, 2                      t2 = call f(t1)
                                        sample 7
                                        t3 = mul t2, 2

It runs after the other passes, so that it is the same code that is measured. See `console/profile.py`.
"""

from __future__ import annotations

from ..ir.builder import INTEGER
from ..ir.instructions import CALLS, Constant, Instruction, Procedure
from ..typed.primitives import Primitive
from .lines import MOVING_OPS

SAMPLED = "sampled_line"
DECLARATION = f"__attribute__((common)) volatile Int {SAMPLED};"
SAMPLE = Primitive("_sample(line: int) -> None", f"{SAMPLED} = {{0}}")


def mark_samples(procedure: Procedure) -> None:
    for block in procedure.blocks:
        marked, current = [], None
        for each in block.instructions:
            is_leaving = procedure.tracing == "starts" and each.op in ("return", "propagate")
            line = 0 if is_leaving else each.lines[-1] if each.lines else current
            if line is not None and line != current:
                marked.append(Instruction("primitive", [Constant(INTEGER, line)], None, SAMPLE))
            marked.append(each)
            current = None if each.op in CALLS or each.op in MOVING_OPS else line
        block.instructions = marked
