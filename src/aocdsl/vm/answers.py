"""A result's value, kept for whoever asks again although the state that it came from may change."""

from __future__ import annotations

from typing import Any

from ..job.objects.copies import detached, instances_in
from ..job.objects.graph import ObjectGraph
from ..job.objects.snapshots import Snapshot


class SavedAnswer:
    """Containers are copied. Instances of the file's classes are not, since they may be compared by identity."""

    def __init__(self, value: Any, graph: ObjectGraph) -> None:
        self._graph = graph
        self._instances = {id(each): each for each in instances_in(value, looks_into=lambda _: False)} | graph.lent
        self._value = detached(value, self._instances)
        self._saved = self._snapshot()

    def shared(self) -> Any:
        """For the run's own code: the very instances, so long as they are as they were."""
        is_unchanged = self._snapshot().is_same(self._saved)
        return detached(self._value, self._instances) if is_unchanged else self.copy()

    def copy(self) -> Any:
        now = self._snapshot()
        self._saved.restore()
        try:
            return detached(self._value, self._graph.lent)
        finally:
            now.restore()

    def _snapshot(self) -> Snapshot:
        return Snapshot(self._instances.values(), self._graph, asks=False)
