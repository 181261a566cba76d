"""Letting each result see the final state, although its calls of Python may change the objects that the run holds."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..job.objects.snapshots import Snapshot

# Most runs hold only these, and so need not even import what takes snapshots.
UNCHANGING = {"int", "str", "bytes", "complex", "type", "module", "function"}
LIBRARIES_WITH_STATE = {"decimal", "numpy"}


def is_unchanging(kind: type) -> bool:
    return kind.__name__ in {"builtins": UNCHANGING, "re": ("Pattern", "Match")}.get(kind.__module__, ())


def marks_of(objects: list[Any]) -> object:
    """For `repeat`: something that is equal only for objects that hold the same."""
    from ..job.objects.fingerprints import fingerprint
    from ..job.objects.graph import ObjectGraph, Opaque
    from ..job.objects.library_state import shared_objects

    try:
        return fingerprint([*objects, *shared_objects(LIBRARIES_WITH_STATE)], ObjectGraph(is_library_plain=True))
    except Opaque:
        return object()


class HeldObjects:
    """They are saved when a result first calls Python, which most never do."""

    def __init__(self, objects: Callable[[], list[Any]], lent: list[object], only_reads: Callable[[], bool]) -> None:
        self._objects, self._lent, self._only_reads = objects, lent, cache(only_reads)
        self._final: list[Snapshot] = []  # The first is of the final state, and the others add results' values.
        self._midway: list[Snapshot | None] = []  # For each result that is naming another.

    def touch(self) -> None:
        """Python is about to be called, for the first time since a result was entered or left."""
        if not self._final and not self._only_reads():
            self._save()

    def _save(self) -> None:
        if snapshot := self._snapshot():
            self._final.append(snapshot)

    @property
    def is_incomplete(self) -> bool:
        """Whether some object could not be saved, such as a generator or a library's handle."""
        return any(each.missing for each in self._final)

    def enter(self) -> None:
        """Begin a result that another has named."""
        self._midway.append(self._snapshot() if self._final else None)
        self.put_back()

    def leave(self) -> None:
        self.put_back()
        if self._final:
            self._save()
        if midway := self._midway.pop():
            midway.restore()

    def put_back(self) -> None:
        for snapshot in reversed(self._final):
            snapshot.restore()

    def _snapshot(self) -> Snapshot | None:
        objects, libraries = self._objects(), LIBRARIES_WITH_STATE & sys.modules.keys()
        if not libraries and all(map(is_unchanging, set(map(type, objects)))):
            return None
        from ..job.objects.graph import ObjectGraph, lent_objects
        from ..job.objects.library_state import shared_objects
        from ..job.objects.snapshots import Snapshot

        graph = ObjectGraph(is_library_plain=True)
        graph.lent = lent_objects(self._lent)
        return Snapshot([*objects, *shared_objects(libraries)], graph, asks=False)
