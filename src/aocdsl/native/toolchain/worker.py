"""The process that makes one library, and cleans up after itself whatever becomes of its caller.

Its order comes on standard input, which then stays open as a lifeline: a caller that is killed cannot say so, but its
end of the pipe closes. Its one reply goes to standard output.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread, Timer
from typing import TYPE_CHECKING, BinaryIO

from ...support.cache import WORKSHOP_PREFIX, Cache, sweep_workshops
from ...support.errors import EngineError, Error, LanguageError
from ...support.termination import SIGNALS
from . import libraries
from .invocation import Invocation, Stopped
from .locks import Claims
from .request import NOT_WAITING, Made, Order, Outdated, Specialisation, Translation

if TYPE_CHECKING:
    from ...language.spec import Spec

POLL_SECONDS = 0.02


def main() -> None:
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    Workshop(pickle.load(sys.stdin.buffer), replies).serve(sys.stdin.buffer)


class Workshop:
    def __init__(self, order: Order, replies: BinaryIO) -> None:
        self._order, self._replies = order, replies
        self._cache = Cache(order.cache_folder)
        self._claims = Claims(self._cache)
        self._is_closing = Event()
        self._untidy = Lock()  # Held while leaving would leave something behind.

    def serve(self, lifeline: BinaryIO) -> None:
        too_slow = EngineError(f"the C compiler gave no result in {self._order.seconds:g} s")
        killed = EngineError("the process that compiles was told to stop")
        for number in SIGNALS:
            signal.signal(number, lambda *_: Thread(target=self._close, args=[killed]).start())
        Timer(self._order.seconds, self._close, [too_slow]).start()
        Thread(target=self._heed, args=[lifeline]).start()
        while not self._claims.take(self._order.name):  # Another is making the same library, which will do.
            self._is_closing.wait(POLL_SECONDS)
        try:
            self._close(self._make())
        except Stopped:
            Event().wait()  # The thread that stopped it is closing the workshop.
        except EngineError as error:
            self._close(error)
        except OSError as error:
            self._close(EngineError(f"there is nowhere to compile: {error.strerror}"))
        except Exception as error:
            self._close(EngineError(f"compiling failed: {error!r}"))

    def _heed(self, lifeline: BinaryIO) -> None:
        message = b""
        while latest := lifeline.read(1):
            message = latest
            if message == NOT_WAITING and not self._claims.take_for_background(self._order.name):
                self._close(None)
        if message != NOT_WAITING:
            self._close(None)

    def _close(self, outcome: Made | EngineError | None) -> None:
        """End the process, from any thread."""
        self._is_closing.set()
        self._untidy.acquire()
        self._claims.give_up()
        with suppress(OSError):
            pickle.dump(outcome, self._replies)
            self._replies.flush()
        os._exit(0)

    def _make(self) -> Made:
        work = self._order.work
        translation = work.translation() if isinstance(work, Specialisation) else self._translation(work)
        with self._untidy:
            build = self._cache.recall(translation.digest)
            if libraries.load(self._cache, build):
                made = Made(build, self._cache.read(build[0]) or b"")
            else:
                made = self._compile(translation)
                self._cache.remember(translation.digest, made.build)
            self._file_shortcut(made.build)
        return made

    def _translation(self, work: Translation | Callable[[], Spec]) -> Translation:
        shortcut = self._order.shortcut
        if isinstance(work, Translation):
            return work
        spec = None
        with suppress(Error):
            spec = work()
        if not spec or not shortcut or spec.files != shortcut[1]["files"]:
            raise Outdated("the language's files have changed since it was loaded")
        try:
            return Translation.of(spec, None)
        except EngineError as error:
            if error.exit_code == LanguageError.exit_code:
                with self._untidy:
                    self._file_shortcut(None)
            raise

    def _compile(self, translation: Translation) -> Made:
        sweep_workshops()
        with TemporaryDirectory(prefix=WORKSHOP_PREFIX, ignore_cleanup_errors=True) as folder:
            invocation = Invocation(self._cache, folder, self._is_closing, isinstance(self._order.work, Specialisation))
            data = invocation.library(self._order.commands, translation)
            for cache in (self._cache, Cache(folder)):
                build = libraries.store(cache, translation.digest, data)
                if libraries.load(cache, build):
                    return Made(build, data)
        raise EngineError("the C compiler made a library that does not load")

    def _file_shortcut(self, build: libraries.Build | None) -> None:
        if self._order.shortcut:
            key, record = self._order.shortcut
            self._cache.remember(key, record | {"build": build})
