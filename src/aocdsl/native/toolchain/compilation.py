"""A workshop as its caller sees it."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from threading import Event, Lock, Thread

from ...support.errors import EngineError
from .request import NOT_WAITING, WAITING, Made, Order

# It must find the very modules that this process does.
OPENING = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import main; main()"
GRACE_SECONDS = 2


class Compilation:
    def __init__(self, may_go_on_alone: bool) -> None:
        """Start a workshop, held once, which waits for its order. It shares no stream or terminal with this process."""
        self.outcome: Made | EngineError | None = None  # It stays None if the work was given up.
        self.is_over = Event()
        self._may_go_on_alone = may_go_on_alone
        self._owner, self._holders, self._lock = os.getpid(), 1, Lock()
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", OPENING, *map(str, sys.path)],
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

    def place(self, order: Order) -> Compilation:
        self._tell(pickle.dumps(order))
        return self

    def hold(self) -> bool:
        """Wait for it too, if it is still going. While it is held, it does not outlive this process."""
        with self._lock:
            if self.is_over.is_set() or self._owner != os.getpid():
                return False
            self._holders += 1
            self._tell(WAITING)
            return True

    def release(self, is_still_wanted: bool, seconds: float = GRACE_SECONDS) -> None:
        """If this ends the work, wait at most so long for the workshop to clean up."""
        with self._lock:
            self._holders -= 1
            if self._holders:
                return
            if is_still_wanted and self._may_go_on_alone:
                self._tell(NOT_WAITING)
                return
            self._hang_up()
        self.is_over.wait(seconds)

    def _tell(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # It has ended, and `_listen` will say how.
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def _hang_up(self) -> None:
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
            self._hang_up()
            self.is_over.set()
