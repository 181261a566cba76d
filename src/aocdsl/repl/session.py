"""The REPL as a host program sees it."""

from __future__ import annotations

import os
import weakref
from _thread import start_new_thread
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..api import Language, Results, State, load, loaded_of
from ..job.inputs import Inputs, reader_of
from ..job.job import Limits
from ..language.spec import Spec
from ..support.errors import UsageError, did_you_mean
from ..support.source import Source
from . import dispatch
from .conversation import Conversation
from .setup import JoinedEntries, Setup, kind_of_state
from .transcript import Transcript
from .workspace import Workspace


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
        input: str | bytes | Iterable[str] | None = None,
        seed: int | None = None,
        trust: bool = False,
    ) -> None:
        """Begin with nothing entered, or paused before the first step of `program`.

        `state` holds objects for the language to act on in place of those that it would make, by the names of its
        states. `timeout` is in seconds, for each entry or command. `on_output` is given the output as it is produced.
        `input` and `seed` are as for `Language.run`, and `trust` is as for `load`.
        """
        given = dict(state or {})
        if not isinstance(language, Language):
            classes = {cls for value in given.values() for cls in type(value).__mro__}
            language = load(language, backends=[cls for cls in classes if cls.__module__ != "builtins"], trust=trust)
        self._language, loaded = language, loaded_of(language)
        _check_state(loaded.spec, given)
        first = JoinedEntries()
        if program is not None:
            text = Source.of(program, filename).verbatim_if(loaded.interface.is_verbatim).text
            first = JoinedEntries((text,), filename)
        inputs = Inputs(seed=seed) if input is None else Inputs(reader_of(input), seed)
        setup = Setup(loaded, dict(params or {}), given, Limits(timeout), first, inputs)
        self._conversation = Conversation(setup, Transcript(on_output))
        self._workspace = self._conversation.workspace
        weakref.finalize(self, _let_go, self._workspace).atexit = False

    def feed(self, text: str) -> str:
        """Take an entry or a command, and give what the REPL would show. One that fails raises an `Error`."""
        conversation, transcript = self._conversation, self._conversation.transcript
        transcript.pieces.clear()
        transcript.is_mid_line = conversation.is_closed = False
        for part in dispatch.parts(conversation, text):
            dispatch.take(conversation, part)
        transcript.end_line()
        return "".join(transcript.pieces)

    def evaluate(self, expression: str) -> Any:
        """The value of an expression in action code, over the state, the params and the results."""
        return self._workspace.evaluate(expression)

    @property
    def language(self) -> Language:
        if loaded_of(self._language) is not self._conversation.language:
            self._language = Language(self._conversation.language)
        return self._language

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
        return State(self._workspace.run.state, self._conversation.language.interface.hidden)

    @property
    def results(self) -> Mapping[str, Any]:
        """The results by name. Each is computed when it is read, and raises then if it fails."""
        hidden = self._conversation.language.interface.hidden_results
        return Results(lambda: self.language.results, lambda name: self._workspace.result(name), hidden)

    @property
    def output(self) -> str:
        """All that the program has emitted."""
        return self._workspace.run.output

    def __repr__(self) -> str:
        return f"<Session of {self.language.name}>"


def conversation_of(session: Session) -> Conversation:
    """The session's conversation, which is private to users but which the console drives."""
    return session._conversation  # noqa: SLF001


def _let_go(workspace: Workspace) -> None:
    """End a paused run's thread. The garbage collector may call this under any lock, so it waits for nothing."""
    if workspace.paused:
        start_new_thread(workspace.close, ())


def _check_state(spec: Spec, given: Mapping[str, object]) -> None:
    states = spec.module.states
    for name, value in given.items():
        if name not in states:
            raise UsageError(f"this language has no state called {name}{did_you_mean(str(name), states)}")
        kind = kind_of_state(spec, name)
        if not isinstance(value, int | float if kind is float else kind):
            raise UsageError(f"the state {name} must be a {kind.__name__}, not a {type(value).__name__}")
