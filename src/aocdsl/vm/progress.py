"""What a run keeps besides its variables."""

from __future__ import annotations

from typing import Any


class RunProgress:
    """How far a run has got. It is part of the state that is saved and put back."""

    def __init__(self) -> None:
        self.pc = self.next_pc = 0
        self.is_halted = False
        self.value: Any = None  # Of the statement that ran last.
        self.pieces: list[str] = []  # The output, if any code reads it.
        self.emitted = self.errors_written = self.lines_read = self.clocks_read = 0
        self.unread = ""  # What is left of the last line of input.
