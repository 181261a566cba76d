"""Where a conversation's text goes."""

from __future__ import annotations

from collections.abc import Callable, Mapping


class Transcript:
    """This one collects the text. `console.Console` prints it."""

    def __init__(self, on_output: Callable[[str], object] | None = None) -> None:
        self.on_output = on_output
        self.pieces: list[str] = []
        self.is_mid_line = False

    @property
    def width(self) -> int:
        return 100

    def write(self, text: str) -> None:
        self.pieces.append(text)

    def output(self, text: str) -> None:
        """The program's own text."""
        self.write(text)
        self.is_mid_line = not text.endswith("\n")
        if self.on_output:
            self.on_output(text)

    def end_line(self) -> None:
        if self.is_mid_line:
            self.write("\n")
            self.is_mid_line = False

    def say(self, text: str) -> None:
        self.end_line()
        self.write(text + "\n")

    def warn(self, text: str) -> None:
        self.say(text)

    def picture(self, state: Mapping[str, object]) -> str:
        from ..render.terminal import state_text

        return state_text(state, self.width, color=False)
