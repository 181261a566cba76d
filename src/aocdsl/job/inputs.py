"""What comes into a run from outside. It is recorded, so that a run that starts again asks for nothing."""

from __future__ import annotations

import os
import time

from ..support.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    Reader = Callable[[], str | bytes]  # Gives a line with its end, or nothing at the end of the input.

MOST_READINGS = 100_000  # Of clocks. A loop that waits by reading one takes millions a second.


class Inputs:
    def __init__(self, read: Reader = str, seed: int | None = None) -> None:
        if seed is not None and (not isinstance(seed, int) or isinstance(seed, bool)):
            raise UsageError(f"the seed must be a whole number, not {seed!r}")
        self.seed = int.from_bytes(os.urandom(4)) if seed is None else seed
        self.read = read
        self.lines: list[str | bytes] = []
        self.readings: list[Any] = []

    @property
    def is_complete(self) -> bool:
        """Whether all that came in is recorded, so that the run would go the same way again."""
        return len(self.readings) < MOST_READINGS

    @property
    def extent(self) -> tuple[int, int]:
        """How much has been recorded."""
        return len(self.lines), len(self.readings)

    def forget_beyond(self, extent: tuple[int, int]) -> None:
        del self.lines[extent[0] :], self.readings[extent[1] :]

    def line(self, number: int) -> str:
        """The line of this number, from 0, as `readline` gives it. Raises UnicodeError if it is not text."""
        if number == len(self.lines):
            self.lines.append(self.read())
        line = self.lines[number]
        text = line if isinstance(line, str) else line.decode("utf-8" if number else "utf-8-sig")
        if "\0" in text:
            raise UnicodeError
        return text.replace("\r\n", "\n")

    def reading(self, number: int, clock: Callable[[], Any]) -> Any:
        """The clock reading of this number, from 0, as it was the first time."""
        if number >= MOST_READINGS:
            return clock()
        if number == len(self.readings):
            self.readings.append((clock, clock()))
        asked, answer = self.readings[number]
        return answer if asked == clock else clock()  # A rerun with other params may go another way.


class Sleep(float):
    """A pause, taken in slices so that any thread can be stopped in it. A run that starts again does not repeat it."""

    def __call__(self) -> None:
        until = time.monotonic() + self
        time.sleep(min(self, 0.05))
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, 0.05))


def reader_of(given: str | bytes | Iterable[str] | None) -> Reader:
    """For input that is all of its text, or anything that gives lines, such as a list or an open file."""
    import io

    if given is None or isinstance(given, str | bytes):
        return io.BytesIO(given).readline if isinstance(given, bytes) else io.StringIO(given).readline
    if not hasattr(given, "__iter__"):
        raise UsageError(f"the input must be text or lines of text, not {type(given).__name__}")
    lines = (line if isinstance(line, bytes) else str(line).removesuffix("\n") + "\n" for line in given)
    return lambda: next(lines, "")
