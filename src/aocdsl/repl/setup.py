"""What a run in the REPL is made from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..api import Language
from ..check.typed import Spec
from ..job.job import Job, Limits, Output
from ..text.source import Source
from .transcript import Listener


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
    advise: Listener = lambda advice: None

    @property
    def is_live(self) -> bool:
        """Whether running has effects outside the run, so that no entry may be run twice."""
        return bool(self.given_state) or not self.language._spec.is_pure

    def job(self, spec: Spec, listener: Listener | None = None) -> Job:
        """`spec` is the language's, perhaps with further queries, whose errors need their places too."""
        interface = spec.interface
        return Job(interface, self.program.source, interface.settle(self.params), self.limits, Output(listener, False))
