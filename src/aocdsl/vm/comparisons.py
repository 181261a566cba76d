"""Comparing large nested values in Python, an item at a time, since a time limit cannot stop a comparison in C."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

MOST_ITEMS_AT_ONCE = 1 << 22
SEQUENCES = frozenset({list, tuple})
NESTABLE = SEQUENCES | {dict}
BULKY = NESTABLE | {str}


def interruptible(value: Any) -> Any:
    """The value, or if comparing it could take long, a copy that compares itself in Python, an item at a time."""
    return SLOW_KINDS[type(value)](value) if type(value) in NESTABLE and is_heavy(value) else value


def searchable(value: Any) -> Any:
    """As `interruptible`, for the right side of `in`. A dict is not searched by comparing."""
    return SLOW_KINDS[type(value)](value) if type(value) in SEQUENCES and is_heavy(value) else value


def is_heavy(value: Any) -> bool:
    """Whether comparing it could take long, since a few shared lists can stand for any number of items.

    This is an estimate from the first or the last item at each level.
    """
    if type(value) in SEQUENCES and value and type(value[0]) not in BULKY and type(value[-1]) not in BULKY:
        return False
    weight, levels = 1, 64
    while type(value) in NESTABLE and value and levels:
        levels -= 1
        if weight > 1 and weight * len(value) > MOST_ITEMS_AT_ONCE:
            return True
        weight *= len(value)
        if type(value) is dict:
            value = next(reversed(value.values()))
        else:
            value = value[0] if type(value[0]) in NESTABLE else value[-1]
    return type(value) is str and weight > 1 and weight * len(value) > 1000 * MOST_ITEMS_AT_ONCE


class Probe:
    """Stands for a value among heavy ones that are searched or sorted, so that each comparison is Python's."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return _are_equal(other, self.value)

    def __lt__(self, other: Probe) -> Any:
        return interruptible(self.value) < other.value

    def __gt__(self, other: Probe) -> Any:
        return interruptible(self.value) > other.value

    def __repr__(self) -> str:
        return repr(self.value)


def _are_equal(one: Any, other: Any) -> bool:
    return one is other or bool(interruptible(one) == other)


def _slow_sequence(kind: Any) -> type:
    def comparison(test: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        def compare(self: Any, other: Any) -> Any:
            if not isinstance(other, kind):
                return NotImplemented
            if len(self) == len(other) or test not in (operator.eq, operator.ne):
                for mine, theirs in zip(self, other, strict=False):
                    if not _are_equal(mine, theirs):
                        is_ordering = test not in (operator.eq, operator.ne)
                        return test(interruptible(mine), theirs) if is_ordering else test is operator.ne
            return test(len(self), len(other))

        return compare

    methods = {f"__{name}__": comparison(getattr(operator, name)) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
    methods["__contains__"] = lambda self, item: any(_are_equal(each, item) for each in self)
    return type(kind.__name__, (kind,), methods | {"__hash__": kind.__hash__})


class _SlowDict(dict[Any, Any]):
    def __eq__(self, other: object) -> bool:
        if not isinstance(other, dict):
            return NotImplemented
        return self.keys() == other.keys() and all(_are_equal(value, other[key]) for key, value in self.items())

    def __ne__(self, other: object) -> bool:
        return not self == other


SLOW_KINDS: dict[type, type] = {list: _slow_sequence(list), tuple: _slow_sequence(tuple), dict: _SlowDict}
