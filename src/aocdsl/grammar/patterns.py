"""Trying a terminal's pattern on a text without hanging. One such as `(\\w+\\s?)+;` backtracks for hours in `re`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

SHORT_TEXT = 10  # Characters. On so few, even exponential time is short.
SECONDS = 0.1
HAS_TIME_LIMIT = sys.platform != "emscripten"  # A browser lacks `regex`. There the page ends a worker that hangs.


def try_match(pattern: str, text: str, offset: int = 0) -> re.Match[str] | None:
    """As `re.match` does, but a pattern that has not matched within SECONDS is taken not to."""
    try:
        return timed_match(pattern, text, offset, SECONDS)
    except TimeoutError:
        return None


def timed_matcher(pattern: str) -> Callable[[str, int], re.Match[str] | None]:
    return partial(try_match, pattern)


@cache
def impatient_matcher(pattern: str) -> Callable[[str, int], re.Match[str] | None]:
    """For many tries of one pattern. A try that takes over a second raises TimeoutError."""
    if not HAS_TIME_LIMIT:
        return re.compile(pattern).match
    match = _compiled(pattern).match
    return lambda text, offset: match(text, offset, timeout=1)


def matches_whole(pattern: str, text: str) -> bool:
    """Whether a lexer that tried the pattern would take all of the text."""
    return (found := try_match(pattern, text)) is not None and found.end() == len(text)


def timed_match(pattern: str, text: str, offset: int, seconds: float) -> re.Match[str] | None:
    """Raises TimeoutError."""
    if len(text) - offset <= SHORT_TEXT or not HAS_TIME_LIMIT:
        return re.compile(pattern).match(text, offset)
    return _compiled(pattern).match(text, offset, timeout=seconds)  # type: ignore[no-any-return]


def _compiled(pattern: str) -> Any:
    import regex  # type: ignore[import-untyped]

    try:
        return regex.compile(pattern)
    except regex.error:  # It gives a meaning to a few things that `re` takes as plain text.
        raise TimeoutError from None
