"""The order of the passes. `aocdsl check FILE --emit ir --after NAME` prints the result of any of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..ir.instructions import Procedure
from ..ir.module import callees_first
from .appending import append_in_place
from .exceptions import add_exception_edges
from .fusion import fuse_generators
from .generators import build_state_machine
from .here import reuse_here
from .inlining import choose_inlining
from .lines import mark_lines
from .refcounts import count_references
from .simplify import simplify
from .small_ints import drop_int_checks
from .tail_checks import drop_tail_checks
from .words import use_words

PASSES: dict[str, Callable[[Procedure], None]] = {
    "fusion": fuse_generators,
    "exceptions": add_exception_edges,
    "here": reuse_here,
    "simplify": simplify,
    "words": use_words,
    "appending": append_in_place,
    "inlining": choose_inlining,
    "refcounts": count_references,
    "tail-checks": drop_tail_checks,
    "lines": mark_lines,
    "small-ints": drop_int_checks,
    "generators": build_state_machine,
}
LAST_PASS = list(PASSES)[-1]
BEFORE_SPECIALISING = "inlining"  # `specialise.py` copies actions as they are after this.


def run_passes(roots: Iterable[Procedure], until: str = LAST_PASS) -> None:
    """Take some procedures and their callees through the passes that they have not been through yet."""
    roots = list(roots)
    procedures = callees_first(roots)
    for stage, name in enumerate(list(PASSES)[: list(PASSES).index(until) + 1]):
        for procedure in procedures:
            if procedure.stage == stage:
                PASSES[name](procedure)
                procedure.stage += 1
        if name == "fusion":  # Most generators are now unused.
            procedures = callees_first(roots)
