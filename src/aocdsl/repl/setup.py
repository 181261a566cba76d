"""What a run in the REPL is made from."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..api import Language
from ..job import Job, Limits, Output
from ..language.spec import Spec
from ..source import Source

Listener = Callable[[str], object]


class Program(NamedTuple):
    """Entries, each with the separator before it. Its versions in the undo history share their text."""

    pieces: tuple[str, ...] = ()
    name: str = "<repl>"

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    @property
    def source(self) -> Source:
        return Source.of(self.text, self.name)


class Setup(NamedTuple):
    language: Language
    params: Mapping[str, object]
    given_state: Mapping[str, Any]
    limits: Limits
    program: Program

    @property
    def is_live(self) -> bool:
        """Whether running has effects outside the run, so that no entry may be run twice."""
        return bool(self.given_state) or not self.language._spec.is_pure

    def job(self, spec: Spec, listener: Listener | None = None) -> Job:
        """`spec` is the language's, perhaps with further queries, whose errors need their places too."""
        interface = spec.interface
        return Job(interface, self.program.source, interface.settle(self.params), self.limits, Output(listener, False))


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
