"""Letting each query see a run's final state, as if no other had been asked."""

from __future__ import annotations

import gc
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ..job.objects.snapshots import Snapshot

T = TypeVar("T")


class FinalState:
    """Keeps a state as it is now, for queries that may pop a stack or draw a random number."""

    def __init__(self, take_snapshot: Callable[[], Snapshot]) -> None:
        self._take_snapshot = take_snapshot
        self.is_being_read = False  # Whether a query that only reads is under way.
        self.forget()

    def another(self) -> FinalState:
        return FinalState(self._take_snapshot)

    def forget(self) -> None:
        """Drop the snapshot, because the run has gone on to another state."""
        self._snapshot: Snapshot | None = None
        self._caches: dict[Any, Callable[[], None]] = {}  # Those that readers have used, and what puts each back.
        self.is_touched = False
        self.is_exposed = False  # Whether a query has run in this process, and not only in a fork.

    @property
    def is_lost(self) -> bool:
        """Whether a query may have changed something that could not be saved."""
        return self.is_exposed and self._snapshot is not None and bool(self._snapshot.missing)

    @property
    def saved(self) -> Snapshot:
        """The snapshot, which is taken when it is first needed, before any query has changed anything."""
        self._snapshot = self._snapshot or self._take_snapshot()
        return self._snapshot

    @property
    def keeps_caches(self) -> bool:
        return bool(self._caches)

    def put_back(self, with_caches: bool = True) -> None:
        """Undo what queries have changed, in every object that could be saved."""
        while with_caches and self._caches:
            self._caches.popitem()[1]()
        if self.is_touched and self._snapshot:
            self._snapshot.restore()
            self.is_touched = bool(self._snapshot.missing)

    def can_put_back(self, caches: list[Any]) -> bool:
        """A cache with a bound forgets old answers, so it has to have been empty."""
        sizes = (each.cache_info() for each in caches if each not in self._caches)
        return all(size.maxsize is None or not size.currsize for size in sizes)

    def read(self, question: Callable[[], T], defaultdicts: list[dict[Any, Any]], caches: list[Any]) -> T:
        """Ask a query that only adds to these. What the caches learn is true of the final state, so it is kept."""
        self._caches |= {each: _forgetting(each) for each in caches if each not in self._caches}
        lengths, self.is_being_read = list(map(len, defaultdicts)), True
        try:
            return question()
        finally:
            self.is_being_read = False
            if lengths != list(map(len, defaultdicts)):
                for each, length in zip(defaultdicts, lengths, strict=True):
                    _shorten(each, length)
                self.put_back()  # A cached function that has added to one was not pure.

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


def _forgetting(cached: Any) -> Callable[[], None]:
    """What makes a cache forget all that it learns from now on. Only the collector shows its dict."""
    if not (size := cached.cache_info().currsize):
        return cached.cache_clear  # type: ignore[no-any-return]
    answers = next(each for each in gc.get_referents(cached) if type(each) is dict and each is not vars(cached))
    return partial(_shorten, answers, size)


def _shorten(grown: dict[Any, Any], length: int) -> None:
    while len(grown) > length:
        dict.popitem(grown)
