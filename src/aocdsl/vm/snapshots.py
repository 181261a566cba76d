"""Saving a state, and putting it back into the very objects that held it, so that whoever shares them still does."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain
from operator import is_
from types import CellType
from typing import Any

from ..job.fields import fields_of
from .copies import detached
from .guards import WORD_BYTES
from .object_graph import ATOMS, CONTAINERS, ObjectGraph, Opaque, base_of, contents_of, is_random

OBJECT_WORDS = 16


class Snapshot:
    def __init__(self, roots: Iterable[Any], graph: ObjectGraph, asks: bool = True) -> None:
        """Save some objects with all that they hold. `asks` allows calls of a plugin's own `snapshot()`."""
        self.size = 0  # Roughly, in words.
        self.missing: set[str] = set()  # The classes of the objects that could not be saved.
        self._saved: list[tuple[Callable[[Any, Any], object], Any, Any]] = []
        seen: dict[int, object] = {}
        pending = list(roots)
        while pending:
            value = pending.pop()
            if type(value) not in ATOMS and id(value) not in seen:
                seen[id(value)] = value
                held = self._save(value, graph, asks)
                kinds = set(map(type, held))
                self.size += len(held) * (4 if kinds - {bool} else 1) + OBJECT_WORDS
                if kinds - ATOMS == {tuple}:  # A long list of points or lines is common, and needs no visit to each.
                    kinds = set(map(type, chain.from_iterable(each for each in held if type(each) is tuple)))
                if not kinds <= ATOMS:
                    pending += held
            elif type(value) is str:
                self.size += len(value) // WORD_BYTES
            elif type(value) is int:
                self.size += value.bit_length() // (8 * WORD_BYTES)

    def restore(self) -> None:
        # Fields go first, since a dict or a set may hash an object by them.
        for put_back, target, contents in sorted(self._saved, key=lambda saved: saved[0] is _refill):
            put_back(target, contents)

    def is_same(self, other: Snapshot) -> bool:
        """Whether both found the same objects, holding the same."""
        return len(self._saved) == len(other._saved) and all(
            mine is theirs and _are_same(held, others)
            for (_, mine, held), (_, theirs, others) in zip(self._saved, other._saved, strict=True)
        )

    def _save(self, value: Any, graph: ObjectGraph, asks: bool) -> list[Any]:
        """Save one object's own contents, and give what it holds."""
        try:
            held, fields = graph.of(value)
        except Opaque:
            return self._ask(value, asks)
        if isinstance(value, CONTAINERS) and not graph.is_built_ins(value):
            self._saved.append((_refill, value, held))
        elif type(value) is CellType:
            self._saved.append((_set_cell, value, held))
        elif hasattr(type(value), "cache_clear") and value.cache_info().maxsize is not None:
            self._saved.append((lambda cached, _: cached.cache_clear(), value, None))
        elif is_random(value):
            self._saved.append((type(value).setstate, value, held[0]))
        if fields is not None:
            self._saved.append((graph.set_fields, value, fields))
        return held if fields is None else [*held, *fields.values(), type(value)]

    def _ask(self, value: Any, asks: bool) -> list[Any]:
        kind = type(value)
        if asks and hasattr(kind, "snapshot"):
            snapshot = value.snapshot()
            if hasattr(kind, "restore") or isinstance(snapshot, kind):
                self._saved.append((_restore, value, snapshot))
                parts = [snapshot, *(fields_of(snapshot).values() if isinstance(snapshot, kind) else ())]
                self.size += sum(map(sys.getsizeof, parts)) // WORD_BYTES
                return []
        self.missing.add(kind.__name__)
        return []


def _are_same(first: Any, second: Any) -> bool:
    """Compare what was saved of an object at two times."""
    if isinstance(first, dict):
        first, second = contents_of(first), contents_of(second)
    if not isinstance(first, list):
        return bool(first == second)
    return len(first) == len(second) and all(
        one is other or (type(one) is type(other) and type(one) in ATOMS and one == other)
        for one, other in zip(first, second, strict=True)
    )


def _refill(container: Any, items: list[Any]) -> None:
    """One that is as it was stays untouched, so that a set keeps its order and a loop over it can go on."""
    now = contents_of(container)
    if len(now) == len(items) and all(map(is_, now, items)):
        return
    base = base_of(container)
    if isinstance(container, dict):
        base.clear(container)
        for key, value in zip(items[: len(items) // 2], items[len(items) // 2 :], strict=True):
            base.__setitem__(container, key, value)
    elif isinstance(container, set | deque):
        base.clear(container)
        (base.update if isinstance(container, set) else base.extend)(container, items)
    else:
        base.__delitem__(container, slice(None))
        base.extend(container, items)


def _set_cell(cell: CellType, held: list[Any]) -> None:
    if held:
        cell.cell_contents = held[0]
    else:
        del cell.cell_contents


def _restore(thing: Any, snapshot: Any) -> None:
    """The object gets a copy, since it may go on to change what it is given and the snapshot may be needed again."""
    if hasattr(thing, "restore"):
        thing.restore(detached(snapshot))
    else:
        ObjectGraph.set_fields(thing, {name: detached(value) for name, value in fields_of(snapshot).items()})
