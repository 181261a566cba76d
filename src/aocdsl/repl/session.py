"""A conversation with a language: lines go in, and text comes out. It knows nothing of terminals."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..api import Language, load
from ..diagnosis import diagnose
from ..errors import Error, ParseError, UsageError, did_you_mean, inert, report
from ..job import Limits
from ..run import _State
from ..source import Source
from ..vm.watchdog import room
from . import commands, display
from .joining import ENTRY, Joiner, Unfinished
from .runs import Stepped
from .setup import Program, Setup
from .workspace import Workspace

SHORT = {":q": ":quit", ":exit": ":quit", ":h": ":help", ":?": ":help", ":s": ":step", ":c": ":continue"}
WIDTH = 100


class Screen:
    """Where a session's text goes. This one collects it."""

    def __init__(self, on_output: Callable[[str], object] | None = None) -> None:
        self.on_output = on_output
        self.pieces: list[str] = []
        self.is_mid_line = False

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

        return state_text(state, WIDTH, color=False)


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
    ) -> None:
        """Begin with nothing entered, or paused before the first step of `program`.

        `state` holds objects for the language to act on in place of those that it would make, by the names of its
        states. `timeout` is in seconds, for each entry or command. `on_output` is given the output as it is produced.
        """
        given = dict(state or {})
        if not isinstance(language, Language):
            classes = {cls for value in given.values() for cls in type(value).__mro__}
            language = load(language, backends=[cls for cls in classes if cls.__module__ != "builtins"])
        _check_state(language, given)
        first = Program() if program is None else Program((Source.of(program, filename).text,), filename)
        self.is_closed = False  # Whether what was fed last ended in `:quit`.
        self._screen = Screen(on_output)
        self._unfinished: tuple[str, ParseError] | None = None
        self._blank_lines = 0
        self._breakpoints: set[int] = set()
        self._last_joiner: Joiner | None = None
        setup = Setup(language, dict(params or {}), given, Limits(timeout), first)
        self._workspace = Workspace(setup, lambda text: self._screen.output(text), self._note)

    def feed(self, text: str) -> str:
        """Take an entry or a command, and give what the REPL would show. One that fails raises an `Error`."""
        self._screen.pieces.clear()
        self._screen.is_mid_line = self.is_closed = False
        for part in self._parts(text):
            self._take(part)
        self._screen.end_line()
        return "".join(self._screen.pieces)

    def evaluate(self, expression: str) -> Any:
        """The value of an expression in action code, over the state, the params and the results."""
        return self._workspace.run.evaluate(expression)

    @property
    def language(self) -> Language:
        return self._workspace.setup.language

    @property
    def program(self) -> str:
        """The entries so far, as one program."""
        return self._workspace.setup.program.text

    @property
    def is_unfinished(self) -> bool:
        """Whether the next line will continue an entry."""
        return self._unfinished is not None

    @property
    def state(self) -> dict[str, Any]:
        """The state by name."""
        return _State(self._workspace.run.state)

    @property
    def results(self) -> Mapping[str, Any]:
        """The results by name. Each is computed when it is read, and raises then if it fails."""
        return _Results(self._workspace)

    @property
    def output(self) -> str:
        """All that the program has emitted."""
        return self._workspace.run.output

    def __repr__(self) -> str:
        return f"<Session of {self.language.name}>"

    @property
    def _joiner(self) -> Joiner:
        grammar = self.language._spec.grammar
        if self._last_joiner is None or self._last_joiner.grammar is not grammar:
            self._last_joiner = Joiner(grammar)
        return self._last_joiner

    def _parts(self, text: str) -> Iterator[str]:
        """Each command in some text, and each run of lines between commands."""
        lines: list[str] = []
        for line in Source.of(text, ENTRY).text.split("\n"):
            if _command_in(line):
                yield from ["\n".join(lines), line] if lines else [line]
                lines = []
                if self.is_closed:
                    return
            else:
                lines.append(line)
        if lines:
            yield "\n".join(lines)

    @room()  # For integers of any length.
    def _take(self, text: str) -> None:
        if name := _command_in(text):
            self._give_up_entry()
            commands.obey(self, name, "".join(text.split(maxsplit=1)[1:]).strip())
        elif self._unfinished:
            entry, self._unfinished = f"{self._unfinished[0]}\n{text}", None
            self._enter(entry)
        elif not text.strip():
            self._blank_lines += 1
        else:
            self._refuse_unknown_command(text)
            self._enter(self._joiner.as_one(self.program, text))

    def _give_up_entry(self) -> None:
        """No more of an unfinished entry is coming."""
        if self._unfinished:
            (_, error), self._unfinished = self._unfinished, None
            self._complain(error)

    def _refuse_unknown_command(self, text: str) -> None:
        """A line that looks like a command is an entry only if the language has a token that starts so."""
        if word := re.match(r":\w*", text):
            lexemes = self._joiner.reading(self.program, text).lexemes
            if not any(lexeme.start == 0 and not lexeme.terminal.ignored for lexeme in lexemes):
                hint = did_you_mean(word[0], commands.COMMANDS) or "; :help lists them"
                raise UsageError(f"there is no command called {word[0]}{hint}")

    def _enter(self, entry: str, filename: str | None = None) -> None:
        program, gap = self.program, None
        try:
            if program or not filename:  # With nothing to join it to, a file's own run is the quickest check of it.
                gap = self._joiner.gap(program, entry, self._blank_lines, filename or ENTRY)
        except Unfinished as unfinished:
            if filename:
                raise unfinished.error from None
            self._unfinished = entry, unfinished.error
            return
        except ParseError as error:
            diagnose(error, Source.of(entry, filename or ENTRY), self.language)
            raise
        self._workspace.enter(entry.rstrip("\n"), gap, filename or Program().name)
        self._blank_lines = 0
        if program and gap is None and self._joiner.separators:
            self._note("this cannot follow the earlier entries, so it replaces them")
        self._show_state()

    def _show_run(self) -> None:
        run = self._workspace.run
        if isinstance(run, Stepped) and self._workspace.is_paused:
            self._say(display.position(run))
        self._show_state()

    def _show_state(self, state: Mapping[str, object] | None = None) -> None:
        if shown := self.state if state is None else state:
            self._say(self._screen.picture(shown))

    def _say(self, text: str) -> None:
        self._screen.say(text)

    def _note(self, text: str) -> None:
        self._screen.warn(f"note: {inert(text)}")

    def _complain(self, error: Error) -> None:
        self._screen.warn(report(error))


class _Results(Mapping[str, Any]):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._workspace.run.result(name)

    def __contains__(self, name: object) -> bool:
        return name in self._workspace.setup.language.results

    def __iter__(self) -> Iterator[str]:
        return iter(self._workspace.setup.language.results)

    def __len__(self) -> int:
        return len(self._workspace.setup.language.results)

    def __repr__(self) -> str:
        return repr(dict(self))


def _command_in(line: str) -> str | None:
    word = "".join(line.split()[:1]) if line.startswith(":") else ""
    return word if word in commands.COMMANDS else SHORT.get(word)


def _check_state(language: Language, given: Mapping[str, object]) -> None:
    types = {state.name: state.type for state in language._spec.states}
    plain = {"int": int, "float": int | float, "bool": bool, "str": str, "list": list, "dict": dict, "set": set}
    for name, value in given.items():
        if name not in types:
            raise UsageError(f"this language has no state called {name}{did_you_mean(str(name), types)}")
        wanted: Any = types[name].cls or plain.get(types[name].name, object)
        if not isinstance(value, wanted):
            raise UsageError(f"the state {name} must be a {types[name]}, not a {type(value).__name__}")
