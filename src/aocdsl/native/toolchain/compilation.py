"""A build worker as its caller sees it."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from threading import Event, Lock, Thread

from ...support.errors import EngineError
from .request import NOT_WAITING, WAITING, BuildRequest, BuildResult

# The worker must import the same modules as this process.
WORKER_SCRIPT = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import main; main()"
GRACE_SECONDS = 2


def is_background_allowed() -> bool:
    return os.environ.get("AOCDSL_BACKGROUND") != "0"


class Compilation:
    def __init__(self) -> None:
        """Start a worker, which waits for `submit`, and hold it. It shares no stream or terminal with this process."""
        if hasattr(sys, "frozen"):
            raise EngineError("an executable has only the native code that it was built with")
        self.outcome: BuildResult | EngineError | None = None  # It stays None if the work was given up.
        self.is_over = Event()
        self.may_outlive_caller = is_background_allowed()
        self._owner, self._holders, self._lock = os.getpid(), 1, Lock()
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", WORKER_SCRIPT, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise EngineError(f"no process can be started to compile in: {error.strerror}") from None
        try:
            Thread(target=self._listen, daemon=True).start()
        except RuntimeError:
            self._process.communicate()
            raise EngineError("no thread can be started to compile in") from None

    def submit(self, request: BuildRequest) -> Compilation:
        self._send(pickle.dumps(request))
        return self

    def hold(self) -> bool:
        """Join those who wait for the worker, unless it has ended. While it is held, it dies with this process."""
        with self._lock:
            if self.is_over.is_set() or self._owner != os.getpid():
                return False
            self._holders += 1
            self._send(WAITING)
            return True

    def release(self, is_still_wanted: bool, seconds: float = GRACE_SECONDS) -> None:
        """Stop waiting. If that cancels the build, give the worker at most `seconds` to clean up."""
        with self._lock:
            self._holders -= 1
            if self._holders:
                return
            if is_still_wanted and self.may_outlive_caller:
                self._send(NOT_WAITING)
                return
            self._close_lifeline()
        self.is_over.wait(seconds)

    def _send(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # It has ended, and `_listen` will say how.
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def _close_lifeline(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies:
            try:
                self.outcome = pickle.load(replies)
            except (EOFError, pickle.UnpicklingError):
                self.outcome = EngineError(f"the process that compiles died, with exit code {self._process.wait()}")
        self._process.wait()
        with self._lock:
            self._close_lifeline()
            self.is_over.set()
