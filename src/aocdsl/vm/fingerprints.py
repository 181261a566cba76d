"""Comparing whole states, which is how `repeat` finds a cycle."""

from __future__ import annotations

from collections.abc import Container, Iterator
from copy import deepcopy
from typing import Any

from .values import Block

EXACT = {int, bool, str}


class Opaque(Exception):
    """An object that does not say how it is compared."""


def fingerprint(values: list[Any], plain: Container[type], is_snapshot: bool = False) -> list[Any]:
    """Something that is equal only for equal values that also share the same lists, dicts and objects.

    Objects of the `plain` classes are compared by their fields. Within a snapshot, others are compared by `==`.
    """
    marks: list[Any] = []
    seen: dict[int, int] = {}
    pending = values[::-1]
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind is float:
            marks.append(value.hex())
        elif kind in EXACT or kind is Block or value is None:
            marks.append(value)
        elif id(value) in seen:
            marks.append(("again", seen[id(value)]))
        elif kind in (list, tuple, dict, set):
            if kind is not tuple:
                seen[id(value)] = len(seen)
            items = [*value, *value.values()] if kind is dict else value
            if kind is set or set(map(type, items)) <= EXACT:
                marks.append(frozenset(items) if kind is set else tuple(items))
            else:
                marks.append((kind, len(items)))
                pending += items
        elif not is_snapshot and (snapshot := _snapshot_of(value)) is not None:
            seen[id(value)] = len(seen)
            marks += fingerprint([snapshot], plain, is_snapshot=True)
        elif kind in plain:
            seen[id(value)] = len(seen)
            pending += _fields(value)
        elif is_snapshot:
            marks.append(_Copy(value))
        else:
            raise Opaque
    return marks


def _snapshot_of(value: Any) -> object:
    try:
        return value.snapshot() if hasattr(type(value), "snapshot") else None
    except TypeError:  # It takes arguments, so it is a method for something else.
        return None


def _fields(value: object) -> Iterator[object]:
    slots = (name for base in type(value).__mro__ for name in getattr(base, "__slots__", ()))
    return (getattr(value, name, None) for name in (*getattr(value, "__dict__", ()), *slots))


class _Copy:
    """A part of a snapshot. If it cannot be compared, as a NumPy array cannot, it equals nothing."""

    def __init__(self, value: object) -> None:
        try:
            self.value = deepcopy(value)
        except TypeError:
            raise Opaque from None

    def __eq__(self, other: object) -> bool:
        try:
            return isinstance(other, _Copy) and bool(self.value == other.value)
        except ValueError:
            return False

    def __hash__(self) -> int:
        return 0
