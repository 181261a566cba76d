"""Steering Python's collector of cycles."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

MOST_YOUNG_OBJECTS = 2000  # As in Python 3.13.


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and little garbage, which the collector would go over again and again."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@contextmanager
def collector_prompt() -> Iterator[None]:
    """For work that may make cycles. A command collects so seldom that their memory would no longer be cached."""
    thresholds = gc.get_threshold()
    if thresholds[0] <= MOST_YOUNG_OBJECTS:
        yield
        return
    gc.set_threshold(MOST_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
