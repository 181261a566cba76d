"""Lifting Python's limits on recursion and on an integer's digits, for as long as any thread needs that."""

from __future__ import annotations

import sys
from _thread import allocate_lock
from collections.abc import Iterator
from contextlib import contextmanager

SPARE_FRAMES = 200_000

_lock = allocate_lock()
_usual: list[tuple[int, int]] = []  # For each piece of work under way, the limits to go back to.


@contextmanager
def recursion_limit(frames: int = 0) -> Iterator[None]:
    lift_limits()
    try:
        raise_recursion_limit(frames)
        yield
    finally:
        restore_limits()


def lift_limits() -> None:
    with _lock:
        _usual.append(_usual[0] if _usual else (sys.getrecursionlimit(), sys.get_int_max_str_digits()))
        sys.set_int_max_str_digits(0)


def restore_limits() -> None:
    with _lock:
        frames, digits = _usual.pop()
        if not _usual:
            sys.setrecursionlimit(frames)
            sys.set_int_max_str_digits(digits)


def frames_for(depth: int) -> int:
    """Python's own limit must leave room for a run's deepest nesting of blocks, with helpers between them."""
    return SPARE_FRAMES + 3 * depth


def raise_recursion_limit(frames: int) -> None:
    """Within `recursion_limit`, allow at least this many frames."""
    with _lock:
        sys.setrecursionlimit(max(frames, sys.getrecursionlimit()))
