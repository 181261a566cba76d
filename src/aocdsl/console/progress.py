"""A line on the terminal that shows how a long run is getting on. Even a warm run loads this, so it imports little."""

from __future__ import annotations

import _thread
import os
import sys
from time import monotonic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from ..engine.run import Runner

DELAY_SECONDS, REFRESH_SECONDS = 1.0, 0.1
SPINNER = "|/-\\"
ERASE_LINE = f"\r{'':79}\r" if sys.platform == "win32" else "\r\x1b[K"  # Not every Windows console obeys escapes.


class Progress:
    def __init__(self, run: Runner | None = None) -> None:
        self.result = ""  # The one being computed.
        self._run = run
        self._began = monotonic()
        self._is_shown = self._is_mid_line = self._is_stopped = False
        self._terminal = _thread.allocate_lock()
        self._working = _thread.allocate_lock()
        self._working.acquire()
        _thread.start_new_thread(self._keep_showing, ())

    def write(self, stream: TextIO, text: str) -> None:
        """Write other text in place of the line, which stays away until that text ends a line of its own."""
        with self._terminal:
            if self._is_shown:
                self._show("")
            stream.write(text)
            stream.flush()
            if text and stream.isatty():
                self._is_mid_line = not text.endswith("\n")

    def stop(self) -> None:
        self._is_stopped = True
        self._working.release()
        if self._terminal.acquire(timeout=REFRESH_SECONDS):  # Native code may hold it, writing to a full pipe.
            if self._is_shown:
                self._show("")
            self._terminal.release()

    def _keep_showing(self) -> None:
        pause = DELAY_SECONDS
        while not self._working.acquire(timeout=pause):
            pause = REFRESH_SECONDS
            with self._terminal:
                try:
                    if not self._is_stopped and not self._is_mid_line:
                        self._show(self._line())
                except OSError:  # The terminal has gone, which is no reason to stop the run.
                    return

    def _line(self) -> str:
        seconds = monotonic() - self._began
        task = f"computing {self.result}" if self.result else "running"
        if self._run and self._run.job.is_waiting:
            task = "compiling the language"
        line = f"{SPINNER[int(seconds * 5) % len(SPINNER)]} {task}, {seconds:.1f} s"
        if not self.result and self._run:
            position, size = self._run.position(), self._run.job.source.size
            line += (
                f", {100 * position // size}% into the program"
                if type(position) is int and 0 < position <= size
                else ""
            )
        return line[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1]

    def _show(self, line: str) -> None:
        self._is_shown = bool(line)
        sys.stderr.write(ERASE_LINE + line)
        sys.stderr.flush()
