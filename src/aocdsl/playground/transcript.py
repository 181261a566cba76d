"""Passing a run's output to the page, never so fast that the page could not answer to Stop."""

from __future__ import annotations

from codecs import getincrementaldecoder
from collections import deque
from collections.abc import Callable
from time import monotonic

FIRST_MESSAGES = 5000  # These go at once: a busy worker has no timer with which to send what it has held back.
SECONDS_BETWEEN = 0.05  # For the messages after those.
MOST_HELD = 200_000  # Pieces. The page keeps fewer characters than this, so it would drop any earlier ones.


class Transcript:
    def __init__(self, send: Callable[[str], object]) -> None:
        self._send = send
        self._held: deque[bytes] = deque(maxlen=MOST_HELD)
        self._decoder = getincrementaldecoder("utf-8")("replace")  # A program may emit a character byte by byte.
        self._messages, self._due = 0, 0.0

    def write(self, text: str) -> None:
        try:
            self._held.append(text.encode("utf-8", "surrogateescape"))
        except UnicodeError:
            self._held.append(text.encode("utf-8", "backslashreplace"))
        if self._messages < FIRST_MESSAGES or monotonic() > self._due:
            self.flush()

    def flush(self, is_last: bool = False) -> None:
        text = self._decoder.decode(b"".join(self._held), is_last)
        self._held.clear()
        self._send(text[-MOST_HELD:])
        self._messages, self._due = self._messages + 1, monotonic() + SECONDS_BETWEEN
