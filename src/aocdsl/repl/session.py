"""The REPL as a host program sees it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

from ..api import Language, load
from ..engine.run import Results, State
from ..job.job import Limits
from ..text.errors import UsageError, did_you_mean
from ..text.source import Source
from .conversation import Conversation
from .setup import Program, Setup
from .transcript import Transcript


class Session:
    """A REPL that a program feeds lines to. It is for one thread at a time."""

    def __init__(
        self,
        language: Language | str | os.PathLike[str],
        params: Mapping[str, object] | None = None,
        *,
        state: Mapping[str, object] | None = None,
        program: str | bytes | None = None,
        filename: str = "<program>",
        timeout: float | None = None,
        on_output: Callable[[str], object] | None = None,
        trust: bool = False,
    ) -> None:
        """Begin with nothing entered, or paused before the first step of `program`.

        `state` holds objects for the language to act on in place of those that it would make, by the names of its
        states. `timeout` is in seconds, for each entry or command. `on_output` is given the output as it is produced.
        `trust` is as for `load`.
        """
        given = dict(state or {})
        if not isinstance(language, Language):
            classes = {cls for value in given.values() for cls in type(value).__mro__}
            language = load(language, backends=[cls for cls in classes if cls.__module__ != "builtins"], trust=trust)
        _check_state(language, given)
        first = Program() if program is None else Program((Source.of(program, filename).text,), filename)
        setup = Setup(language, dict(params or {}), given, Limits(timeout), first)
        self._conversation = Conversation(setup, Transcript(on_output))
        self._workspace = self._conversation.workspace

    def feed(self, text: str) -> str:
        """Take an entry or a command, and give what the REPL would show. One that fails raises an `Error`."""
        conversation, transcript = self._conversation, self._conversation.transcript
        transcript.pieces.clear()
        transcript.is_mid_line = conversation.is_closed = False
        for part in conversation.parts(text):
            conversation.take(part)
        transcript.end_line()
        return "".join(transcript.pieces)

    def evaluate(self, expression: str) -> Any:
        """The value of an expression in action code, over the state, the params and the results."""
        return self._workspace.run.evaluate(expression)

    @property
    def language(self) -> Language:
        return self._conversation.language

    @property
    def program(self) -> str:
        """The entries so far, as one program."""
        return self._conversation.program

    @property
    def is_unfinished(self) -> bool:
        """Whether the next line will continue an entry."""
        return self._conversation.unfinished is not None

    @property
    def is_closed(self) -> bool:
        """Whether what was fed last ended in `:quit`."""
        return self._conversation.is_closed

    @property
    def state(self) -> dict[str, Any]:
        """The state by name."""
        return State(self._workspace.run.state)

    @property
    def results(self) -> Mapping[str, Any]:
        """The results by name. Each is computed when it is read, and raises then if it fails."""
        return Results(lambda: self.language.results, lambda name: self._workspace.run.result(name))

    @property
    def output(self) -> str:
        """All that the program has emitted."""
        return self._workspace.run.output

    def __repr__(self) -> str:
        return f"<Session of {self.language.name}>"


def _check_state(language: Language, given: Mapping[str, object]) -> None:
    types = {state.name: state.type for state in language._spec.states}
    plain = {"int": int, "float": int | float, "bool": bool, "str": str, "list": list, "dict": dict, "set": set}
    for name, value in given.items():
        if name not in types:
            raise UsageError(f"this language has no state called {name}{did_you_mean(str(name), types)}")
        wanted: Any = types[name].cls or plain.get(types[name].name, object)
        if not isinstance(value, wanted):
            raise UsageError(f"the state {name} must be a {types[name]}, not a {type(value).__name__}")
