"""Where a conversation's text goes."""

from __future__ import annotations

from collections.abc import Callable, Mapping

Listener = Callable[[str], object]


class Transcript:
    """Collects the text for a `Session`. Its subclass `console.Console` prints it instead."""

    def __init__(self, on_output: Listener | None = None) -> None:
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

    def confirm(self, question: str) -> bool:
        """Ask the person at the terminal. With no terminal, the answer is yes."""
        return True

    def read_line(self) -> str | bytes:
        """A line of input for the program, or nothing if there is no more."""
        return ""

    def picture(self, state: Mapping[str, object]) -> str:
        from ..render.terminal import state_text

        return state_text(state, self.width, color=False)


class Echo:
    """Passes on a run's output, less the part that an earlier run has already shown."""

    def __init__(self, shown: str, listener: Listener) -> None:
        self._shown, self._listener = shown, listener
        self._matched = 0

    def __call__(self, text: str) -> None:
        if self._shown:
            expected = self._shown[self._matched : self._matched + len(text)]
            if text == expected:
                self._matched += len(text)
                return
            if text.startswith(expected):
                text = text[len(expected) :]
            else:  # The runs differ here, so the line is given again from its start.
                agreed = next(at for at, pair in enumerate(zip(text, expected, strict=False)) if pair[0] != pair[1])
                same = self._shown[: self._matched + agreed]
                text = same[same.rfind("\n") + 1 :] + text[agreed:]
            self._shown = ""
        self._listener(text)
