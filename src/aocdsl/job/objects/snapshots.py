"""Saving a state, and putting it back into the very objects that held it, so that whoever shares them still does."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from math import inf
from typing import Any

from ..fields import fields_of
from ..memory import WORD_BYTES
from .copies import detached
from .graph import ATOMS, ObjectGraph, Opaque, Parts, contents_of, set_fields, walk

OBJECT_WORDS = 16


class Snapshot:
    def __init__(self, roots: Iterable[Any], graph: ObjectGraph, asks: bool = True, most_words: float = inf) -> None:
        """Save some objects with all that they hold. `asks` allows calls of a plugin's own `snapshot()`.

        Past `most_words`, whatever is left counts as missing.
        """
        self.size = 0  # Roughly, in words.
        self.unsaved: list[Any] = []
        self._graph, self._asks, self._most_words = graph, asks, most_words
        self._saved: list[tuple[Any, Parts]] = []
        self.objects = walk(roots, self._save, self._count)

    @cached_property
    def missing(self) -> set[str]:
        """The classes of the objects that could not be saved."""
        return {type(each).__name__ for each in self.unsaved}

    def restore(self) -> None:
        # Fields go first, since a dict may hash an object by them.
        for target, parts in self._saved:
            if parts.fields is not None:
                set_fields(target, parts.fields)
        for target, parts in self._saved:
            if parts.put_back:
                parts.put_back(target, parts.items)

    def is_same(self, other: Snapshot) -> bool:
        """Whether both found the same objects, holding the same."""
        return len(self._saved) == len(other._saved) and all(
            mine is theirs and _are_same(_flat(parts), _flat(others))
            for (mine, parts), (theirs, others) in zip(self._saved, other._saved, strict=True)
        )

    def _save(self, value: Any) -> list[Any]:
        try:
            parts = self._graph.parts(value)
        except Opaque:
            self._ask(value)
            return []
        if parts.put_back or parts.fields is not None:
            self._saved.append((value, parts))
        held = parts.held(value)
        if self.size + len(held) > self._most_words:
            self.unsaved.append(value)
            return []
        kinds = set(map(type, held))
        self.size += len(held) * (4 if kinds - {bool} else 1) + OBJECT_WORDS
        if kinds - ATOMS == {tuple}:  # A long list of points or lines is common, and needs no visit to each.
            kinds = set(map(type, chain.from_iterable(each for each in held if type(each) is tuple)))
        return [] if kinds <= ATOMS and bytes not in kinds else held

    def _count(self, value: Any, number: int | None) -> None:
        if type(value) in (str, bytes, int):
            self.size += sys.getsizeof(value) // WORD_BYTES

    def _ask(self, value: Any) -> None:
        kind = type(value)
        if self._asks and hasattr(kind, "snapshot"):
            snapshot = value.snapshot()
            if hasattr(kind, "restore") or isinstance(snapshot, kind):
                self._saved.append((value, Parts([snapshot], _restore)))
                parts = [snapshot, *(fields_of(snapshot).values() if isinstance(snapshot, kind) else ())]
                self.size += sum(map(sys.getsizeof, parts)) // WORD_BYTES
                return
        self.unsaved.append(value)


def _flat(parts: Parts) -> list[Any]:
    return [*parts.items, *contents_of(parts.fields or {})]


def _are_same(first: list[Any], second: list[Any]) -> bool:
    return len(first) == len(second) and all(map(_is_same, first, second))


def _is_same(one: Any, other: Any) -> bool:
    if one is other or type(one) is not type(other):
        return one is other
    return _are_same([*one], [*other]) if type(one) is tuple else type(one) in ATOMS and one == other


def _restore(thing: Any, items: list[Any]) -> None:
    """The object gets a copy, since it may go on to change what it is given and the snapshot may be needed again."""
    if hasattr(thing, "restore"):
        thing.restore(detached(items[0]))
    else:
        set_fields(thing, {name: detached(value) for name, value in fields_of(items[0]).items()})
