"""A bound on the steps that Python's backtracking matcher can take, which tells the regexes that cannot run long."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from math import comb, inf
from typing import Any

MOST_STEPS = 10**8  # A fraction of a second.


@lru_cache(512)
def longest_quick_text(pattern: str, flags: int, how: str) -> int:
    """The length below which no text can take a pattern more than MOST_STEPS. It is 0 if time may be exponential."""
    is_whole, is_search = how == "fullmatch", how not in ("match", "fullmatch")
    parts = list(re._parser.parse(pattern, flags))  # noqa: SLF001
    ways, loops = _choices(parts, is_last=not is_whole)
    if loops == inf:
        return 0
    degree = max(int(loops) + is_search, 1)  # A search is one more loop, over where the match starts.
    return bisect_left(range(MOST_STEPS), MOST_STEPS, key=lambda length: ways * comb(length + degree, degree))


def _choices(parts: list[Any], is_last: bool) -> tuple[int, float]:
    """The number of paths through a sequence, and the most loops on one path that may be backtracked into.

    Nothing backtracks into a loop that `is_last` in the pattern, since nothing after it can fail.
    """
    ways, loops = 1, 0.0
    for index, (operator, operand) in enumerate(parts):
        is_final = is_last and index == len(parts) - 1
        if operator.name.endswith("_REPEAT"):
            least, most, body = operand
            more_ways, more_loops = _choices(list(body), is_last=False)
            if most <= 1:
                more_ways += least == 0
            elif more_ways > 1 or more_loops:
                return 1, inf
            elif least < most and not is_final:
                more_loops = 1
        elif operator.name == "GROUPREF":
            more_ways, more_loops = 1, 1
        else:
            may_end = is_final and operator.name in ("BRANCH", "SUBPATTERN")
            alternatives = [list(each) for each in _subpatterns(operand)] or [[]]
            paths, depths = zip(*(_choices(each, may_end) for each in alternatives), strict=True)
            more_ways, more_loops = max(paths) if _are_exclusive(alternatives) else sum(paths), max(depths)
        ways, loops = ways * more_ways, loops + more_loops
    return ways, loops


def _are_exclusive(alternatives: list[list[Any]]) -> bool:
    """Whether one starts with a sign that the other cannot, as in the usual pattern for a string with escapes."""
    if len(alternatives) != 2 or not all(alternatives):
        return False
    starts = {alternative[0][0].name: alternative[0] for alternative in alternatives}
    if "LITERAL" not in starts or chr(starts["LITERAL"][1]).isalpha():  # A letter may match in either case.
        return False
    if "NOT_LITERAL" in starts:
        return bool(starts["NOT_LITERAL"][1] == starts["LITERAL"][1])
    return "IN" in starts and starts["IN"][1][0][0].name == "NEGATE" and starts["LITERAL"] in starts["IN"][1]


def _subpatterns(operand: Any) -> Iterable[Any]:
    """The body of a group or a lookaround, or the alternatives of a branch."""
    if isinstance(operand, list | tuple):
        return [found for each in operand for found in _subpatterns(each)]
    return [operand] if hasattr(operand, "getwidth") else []
