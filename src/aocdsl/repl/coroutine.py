"""A stackful coroutine: work that can pause at any depth, on a thread that never runs at the same time as its host."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from math import inf
from queue import Empty, SimpleQueue
from threading import current_thread
from time import monotonic
from typing import Any, NoReturn, TypeVar

from ..job.job import Stop
from ..job.recursion_limit import raise_recursion_limit, recursion_limit
from ..job.stack import DeepThread
from ..job.streams import as_host
from ..job.watchdog import raise_in_thread

T = TypeVar("T")

POLL_SECONDS = 0.02
GRACE_SECONDS = 0.25  # How long the work has to stop by itself.


class Abandoned(Stop):
    """Unwinds work that will never go on."""


class Coroutine(DeepThread):
    def __init__(self, work: Callable[[], None], surroundings: Callable[[], AbstractContextManager[None]]) -> None:
        """`surroundings` makes a context that is entered while the work runs, and left while it is paused."""
        super().__init__(lambda: self._perform(work))
        self.is_paused = self.is_done = self._is_abandoned = False
        self._surroundings, self._entered = surroundings, ExitStack()
        self._replies: SimpleQueue[Callable[[], Any]] = SimpleQueue()
        self._requests: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()  # None is for a pause or the end.
        self._frames = 0  # The limit on recursion that the paused work had.

    # Called by the host, once it has raised the recursion limit.

    def resume(self) -> None:
        """Let the work go on until it pauses or ends, and raise what it raises."""
        raise_recursion_limit(self._frames)
        if self.is_paused:
            self.is_paused = False
            self._replies.put(lambda: None)
        else:
            try:
                self.start()
            except RuntimeError:  # There is no room for its stack.
                raise MemoryError from None
        self.wait(inf)
        if self.is_done:
            self.join()
        if self.failure:
            raise self.failure

    def wait(self, seconds: float = GRACE_SECONDS) -> None:
        """Serve the work until it pauses or ends, or the time is up."""
        until = monotonic() + seconds
        while not (self.is_paused or self.is_done) and monotonic() < until:
            with suppress(Empty):
                if request := self._requests.get(timeout=POLL_SECONDS):
                    self._replies.put(_outcome_of(request))

    def abandon(self) -> None:
        self._is_abandoned = True
        self._replies.put(_unwind)
        with recursion_limit(self._frames):
            if self.is_paused:
                self.join(GRACE_SECONDS)
            if self.ident and self.is_alive():
                raise_in_thread(self.ident, Abandoned)
                self.join(4 * GRACE_SECONDS)

    # Called by the work, on the coroutine's own thread.

    @staticmethod
    def current() -> Coroutine:
        thread = current_thread()
        assert isinstance(thread, Coroutine)
        return thread

    def pause(self) -> None:
        if self._is_abandoned:
            _unwind()
        self._entered.close()
        self._frames, self.is_paused = sys.getrecursionlimit(), True
        # The host may now lower the limit on recursion, so no Python function is called before its reply.
        self._requests.put(None)
        reply = self._replies.get()
        self._entered.enter_context(self._surroundings())
        reply()

    def delegate(self, request: Callable[[], T]) -> T:
        if self._is_abandoned:
            _unwind()
        self._requests.put(request)
        return self._replies.get()()  # type: ignore[no-any-return]

    def _perform(self, work: Callable[[], None]) -> None:
        try:
            with self._entered:
                self._entered.enter_context(self._surroundings())
                work()
        finally:
            self.is_done = True
            self._requests.put(None)


def on_the_hosts_thread(read: Callable[[], T]) -> T:
    """Make a blocking call on the host's thread, since only there can Ctrl-C interrupt it."""
    thread = current_thread()
    return thread.delegate(read) if isinstance(thread, Coroutine) else read()


def _outcome_of(request: Callable[[], T]) -> Callable[[], T]:
    try:
        value: T = as_host(request)
    except Exception as error:
        failure = error

        def fail() -> NoReturn:
            raise failure

        return fail
    return lambda: value


def _unwind() -> NoReturn:
    raise Abandoned
