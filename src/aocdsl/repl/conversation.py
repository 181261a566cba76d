"""The state of one REPL: entries go in, and text comes out. It knows nothing of terminals."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from ..console.printing import value_text
from ..engine.loaded import Loaded
from ..grammar.diagnosis import add_cause, diagnose
from ..job.inputs import Inputs
from ..support.errors import Error, ParseError, inert, report
from ..support.source import Source
from .code_lines import CodeLine
from .coroutine import on_the_hosts_thread
from .joining import ENTRY, IncompleteEntry, Joiner
from .position import position
from .setup import JoinedEntries, Setup
from .transcript import Transcript
from .workspace import Workspace


class Conversation:
    def __init__(self, setup: Setup, transcript: Transcript) -> None:
        """If the setup has no input of its own, the program reads what the transcript does."""
        self.transcript = transcript
        self.is_closed = False
        self.unfinished: IncompleteEntry | None = None
        self.breakpoints: set[int] = set()
        self.code_breakpoints: set[CodeLine] = set()
        self.own_files: set[str] = set()  # The real paths of the programs that it has loaded or saved.
        self._blank_lines = 0
        self._joiner_for = lru_cache(maxsize=1)(Joiner)  # `:reload` brings another grammar.
        read = (lambda: self.transcript.read_line()) if setup.inputs.read is str else setup.inputs.read
        inputs = Inputs(lambda: on_the_hosts_thread(read), setup.inputs.seed)
        setup = setup._replace(inputs=inputs, advise=cache(self.note))  # Cached, so that advice is given once.
        # Not a bound method, since the transcript may be replaced.
        self.workspace = Workspace(setup, lambda text: self.transcript.output(text), self.note)

    @property
    def language(self) -> Loaded:
        return self.workspace.setup.language

    @property
    def program(self) -> str:
        return self.workspace.setup.program.text

    @property
    def joiner(self) -> Joiner:
        return self._joiner_for(self.language.spec.grammar)

    def add_lines(self, text: str) -> None:
        """Take lines that begin or continue an entry."""
        if self.unfinished:
            entry, self.unfinished = f"{self.unfinished.entry}\n{text}", None
            self.enter(entry, may_go_on=bool(text.strip()))
        elif not text.strip():
            self._blank_lines += 1
        else:
            self.enter(self.joiner.as_one(self.program, text))

    def give_up_entry(self) -> None:
        """End an unfinished entry: run it if it is whole as it stands, and otherwise report its syntax error."""
        if self.unfinished:
            unfinished, self.unfinished = self.unfinished, None
            if unfinished.error:
                self.complain(unfinished.error)
            else:
                self.enter(unfinished.entry)

    def enter(self, entry: str, filename: str | None = None, may_go_on: bool = False) -> None:
        program, gap, source = self.program, None, Source.of(entry, filename or ENTRY)
        try:
            if program or not filename:  # With nothing to join it to, a file's own run is the quickest check of it.
                gap = self.joiner.gap(program, entry, self._blank_lines, source.name, may_go_on)
        except IncompleteEntry as unfinished:
            if filename and unfinished.error:
                raise unfinished.error from None
            self.unfinished = unfinished
            return
        except ParseError as error:
            # A typed entry may be unfinished, which a search for more errors would count as one.
            (diagnose if filename else add_cause)(error, source, self.joiner.grammar)
            raise
        context = 0 if gap is None else self.joiner.context(self.workspace.setup.program.pieces)
        text = entry if self.language.interface.is_verbatim else entry.rstrip("\n")
        value = self.workspace.enter(text, gap, filename or JoinedEntries().name, context)
        self._blank_lines = 0
        if program and gap is None and self.joiner.separators:
            self.note("this cannot follow the earlier entries, so it replaces them")
        self.show_state()
        if value is not None and not filename:
            self.say(self.workspace.within_limits(lambda: value_text(value)))

    def show_run(self) -> None:
        """The position comes last, where a tall picture cannot push it off the screen."""
        self.show_state()
        if run := self.workspace.paused:
            self.say(position(run, self.transcript.width))

    def visible_state(self) -> dict[str, Any]:
        return self.language.interface.visible(self.workspace.run.state)

    def show_state(self, state: Mapping[str, object] | None = None) -> None:
        if shown := self.visible_state() if state is None else state:
            self.say(self.workspace.within_limits(lambda: self.transcript.picture(shown)))

    def say(self, text: str) -> None:
        self.transcript.say(text)

    def note(self, text: str) -> None:
        self.transcript.warn(f"note: {inert(text)}")

    def complain(self, error: Error) -> None:
        self.transcript.warn(report(error))
