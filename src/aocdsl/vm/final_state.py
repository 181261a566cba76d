"""Letting each query see a run's final state, as if no other had been asked."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ..job.objects.snapshots import Snapshot

T = TypeVar("T")


class FinalState:
    """Keeps a state as it is now, for queries that may pop a stack or draw a random number."""

    def __init__(self, take_snapshot: Callable[[], Snapshot]) -> None:
        self._take_snapshot = take_snapshot
        self.forget()

    def another(self) -> FinalState:
        return FinalState(self._take_snapshot)

    def forget(self) -> None:
        """Drop the snapshot, because the run has gone on to another state."""
        self._snapshot: Snapshot | None = None
        self.is_touched = False
        self.is_exposed = False  # Whether a query has run in this process, and not only in a fork.

    @property
    def is_lost(self) -> bool:
        """Whether a query may have changed something that could not be saved."""
        return self.is_exposed and self._snapshot is not None and bool(self._snapshot.missing)

    @property
    def saved(self) -> Snapshot:
        """It is taken when it is first needed, before any query has changed anything."""
        self._snapshot = self._snapshot or self._take_snapshot()
        return self._snapshot

    def put_back(self) -> None:
        """Undo what queries have changed, in every object that could be saved."""
        if self.is_touched and self._snapshot:
            self._snapshot.restore()
            self.is_touched = bool(self._snapshot.missing)

    def ask(self, question: Callable[[], T]) -> T:
        self.put_back()
        self._snapshot, self.is_touched = self.saved, True
        return question()

    def ask_within(self, question: Callable[[], T]) -> T:
        """Ask from inside another query, which then goes on with the state as it had left it."""
        if not self.is_touched:
            return self.ask(question)
        midway = self._take_snapshot()
        try:
            return self.ask(question)
        finally:
            midway.restore()
