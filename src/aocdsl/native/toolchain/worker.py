"""The build worker: a process that makes one library, and cleans up after itself whatever becomes of its caller.

Its request comes on standard input, which then stays open as a lifeline: a caller that is killed cannot say so, but its
end of the pipe closes. Its one reply goes to standard output.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
from contextlib import suppress
from importlib import import_module
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread, Timer, stack_size
from typing import BinaryIO

from ...compiler.link import runtime
from ...support.cache import BUILD_FOLDER_PREFIX, Cache, sweep_build_folders
from ...support.errors import EngineError, Error, LanguageError
from ...support.termination import SIGNALS
from . import libraries
from .invocation import BuildCancelled, Invocation
from .locks import BuildLocks
from .request import NOT_WAITING, BuildRequest, BuildResult, CSource, LanguageFile, Specialisation, StaleLanguage

POLL_SECONDS = 0.02
THREAD_STACK_BYTES = 1 << 20
NEEDED_LATER = ("filelock", "...compiler.link.files", "ctypes")


def main() -> None:
    gc.disable()  # Translating makes many objects and little garbage.
    stack_size(THREAD_STACK_BYTES)  # The default is the caller's limit on its stack, which the VM raises.
    for name in NEEDED_LATER:  # The caller may still be translating, so this costs it no time.
        import_module(name, __package__)
    runtime.common()  # So does this.
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    BuildWorker(pickle.load(sys.stdin.buffer), replies).serve(sys.stdin.buffer)


class BuildWorker:
    def __init__(self, request: BuildRequest, replies: BinaryIO) -> None:
        self._request, self._replies = request, replies
        self._cache = Cache(request.cache_folder)
        self._locks = BuildLocks(self._cache)
        self._is_closing = Event()
        self._is_in_background = False
        self._writing = Lock()  # Held while exiting would leave files behind.

    def serve(self, lifeline: BinaryIO) -> None:
        too_slow = EngineError(f"the C compiler gave no result in {self._request.seconds:g} s")
        killed = EngineError("the process that compiles was told to stop")
        for number in SIGNALS:
            signal.signal(number, lambda *_: Thread(target=self._close, args=[killed]).start())
        Timer(self._request.seconds, self._close, [too_slow]).start()
        Thread(target=self._listen, args=[lifeline]).start()
        try:
            while not self._locks.acquire(self._request.name):  # Another worker is making the same library.
                self._is_closing.wait(POLL_SECONDS)
            self._close(self._build())
        except BuildCancelled:
            Event().wait()  # The thread that stopped it is closing the worker.
        except EngineError as error:
            self._close(error)
        except OSError as error:
            self._close(EngineError(f"there is nowhere to compile: {error.strerror}"))
        except Exception as error:
            self._close(EngineError(f"compiling failed: {error!r}"))

    def _listen(self, lifeline: BinaryIO) -> None:
        while message := lifeline.read(1):
            self._is_in_background = message == NOT_WAITING
            if self._is_in_background and not self._locks.acquire_for_background(self._request.name):
                self._close(None)
        if not self._is_in_background:
            self._close(None)

    def _close(self, outcome: BuildResult | EngineError | None) -> None:
        """End the process, from any thread."""
        self._is_closing.set()
        self._writing.acquire()
        self._locks.close()
        with suppress(OSError):
            pickle.dump(outcome, self._replies)
            self._replies.flush()
        os._exit(0)

    def _build(self) -> BuildResult:
        work = self._request.work
        source = work.source() if isinstance(work, Specialisation) else self._source(work)
        digest = source.digest()
        with self._writing:
            build = self._cache.recall(digest)
            if not libraries.load(self._cache, build):
                return self._compile(source, digest)
            self._store_record(build)
            return BuildResult(build, self._cache.read(build[0]) or b"")

    def _source(self, work: CSource | LanguageFile) -> CSource:
        record = self._request.record
        if isinstance(work, CSource):
            return work
        spec = None
        with suppress(Error):
            spec = work.load()
        if not spec or not record or spec.files != record[1]["files"]:
            raise StaleLanguage("the language's files have changed since it was loaded")
        try:
            return CSource.of(spec, None)
        except EngineError as error:
            if error.exit_code == LanguageError.exit_code:
                with self._writing:
                    self._store_record(None)
            raise

    def _compile(self, source: CSource, digest: str) -> BuildResult:
        sweep_build_folders()
        with TemporaryDirectory(prefix=BUILD_FOLDER_PREFIX, ignore_cleanup_errors=True) as folder:
            invocation = Invocation(
                self._cache, folder, self._is_closing, isinstance(self._request.work, Specialisation)
            )
            result = self._store(invocation.library(self._request.commands, source), digest, folder)
            if self._is_in_background:  # There is time to spare the next edit its longest wait.
                with suppress(EngineError):
                    invocation.object_files(invocation.parts_put_off)
        return result

    def _store(self, data: bytes, digest: str, folder: str) -> BuildResult:
        for cache in (self._cache, Cache(folder)):
            build = libraries.store(cache, digest, data)
            if libraries.load(cache, build):
                self._cache.remember(digest, build, is_slight=True)
                self._store_record(build)
                return BuildResult(build, data)
        raise EngineError("the C compiler made a library that does not load")

    def _store_record(self, build: libraries.Build | None) -> None:
        if self._request.record:
            key, fields = self._request.record
            self._cache.remember(key, fields | {"build": build}, is_slight=True)
