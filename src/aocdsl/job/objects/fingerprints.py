"""Comparing whole states, which is how `repeat` finds a cycle."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection
from copy import deepcopy
from itertools import chain
from types import FunctionType
from typing import Any

from ...language.module_names import ModuleName, is_own
from .graph import ObjectGraph, Opaque, walk
from .set_tables import SetTable

EXACT = {int, bool, str, ModuleName}
BY_REPR = {float, complex, bytes, range, slice}  # Of these, 0.0 equals -0.0, and a NaN is not itself.


def fingerprint(values: list[Any], graph: ObjectGraph, is_snapshot: bool = False) -> list[Any]:
    """A list that is equal only for equal values, in the same order, that share the same lists, dicts and objects.

    A backend with a `snapshot` method is compared by that. Within one, what is opaque is compared by `==`.
    """
    marks: list[Any] = []

    def on_leaf(value: Any, number: int | None) -> None:
        if number is not None:
            marks.append(("again", number))
        else:
            marks.extend((type(value), repr(value) if type(value) in BY_REPR else value))

    def visit(value: Any) -> list[Any]:
        if not is_snapshot and (snapshot := _snapshot_of(value)) is not None:
            marks.extend(fingerprint([snapshot], graph, is_snapshot=True))
            return []
        try:
            parts = graph.parts(value)
        except Opaque:
            if not is_snapshot:
                raise
            marks.append(_Copy(value))
            return []
        held = parts.held(value)
        identity = value if isinstance(value, graph.machinery) else _identity(value, held)
        marks.extend((identity, len(held), *(parts.fields or ())))
        if is_snapshot and type(value) in (set, frozenset) and all(map(_is_flat, held)):
            marks.append(frozenset(map(repr, held)))  # A snapshot is compared as `==` would, whatever the order.
            return []
        if isinstance(parts.put_back, SetTable):
            marks.append(parts.put_back.finger)
        kinds = set(map(type, held))
        if kinds <= EXACT and not kinds >= {int, bool}:
            marks.extend((kinds, tuple(held)))
            return []
        if kinds == {tuple} and set(map(type, chain.from_iterable(held))) <= {int, str}:
            marks.append(tuple(held))
            return []
        return held

    walk(values, visit, on_leaf, shares_tuples=False)
    return marks


def _identity(value: Any, held: list[Any]) -> object:
    """What tells a value from others that hold the same."""
    if type(value).__module__ in ("decimal", "datetime"):  # 1.0 equals 1.00, and noon here equals one o'clock there.
        return value, repr(value)
    if isinstance(value, type) or not (held or isinstance(value, Collection)):
        return value
    if type(value) is FunctionType:
        return value.__code__
    if isinstance(value, deque):
        return type(value), value.maxlen
    base: Any = next((each for each in (*EXACT, *BY_REPR, BaseException) if isinstance(value, each)), None)
    return type(value), base and base.__repr__(value)


def _is_flat(value: object) -> bool:
    return all(map(_is_flat, value)) if type(value) is tuple else type(value) in EXACT or type(value) in BY_REPR


def _snapshot_of(value: Any) -> object:
    try:
        return value.snapshot() if hasattr(type(value), "snapshot") and not is_own(type(value)) else None
    except TypeError:  # It takes arguments, so it is a method for something else.
        return None


class _Copy:
    """A part of a snapshot. If it cannot be compared, it equals nothing."""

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
