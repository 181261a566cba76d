"""A session on standard input and output: with an editor at a terminal, and as plain text in a pipe."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from ..api import Language
from ..console.printing import start_progress, write
from ..console.progress import Progress
from ..render.terminal import text_for, width_of
from ..support.errors import Error, inert
from ..support.source import Source, can_decode_by_line
from . import dispatch
from .conversation import Conversation
from .session import Session, conversation_of
from .transcript import Listener, Transcript


class Console(Transcript):
    def __init__(self, on_output: Listener | None = None) -> None:
        super().__init__(on_output)
        self._stdout = sys.stdout  # While a state is drawn, `sys.stdout` is the run's.
        self._progress: Progress | None = None
        self.lines = _PipedLines()

    @property
    def width(self) -> int:
        return width_of(self._stdout)

    def write(self, text: str) -> None:
        write(self._stdout, text, self._progress)

    def warn(self, text: str) -> None:
        self.end_line()
        write(sys.stderr, text + "\n", self._progress)

    def picture(self, state: Mapping[str, object]) -> str:
        return text_for(self._stdout, state)

    def read_line(self) -> str | bytes:
        """What is typed next, or in a pipe the line after the entry."""
        if not _is_terminal():
            return next(self.lines, "")
        is_working = self._progress is not None
        self._stop_progress()
        line = _standard_input().readline()
        self.is_mid_line = self.is_mid_line and not line  # The terminal has shown the line's end.
        self._progress = start_progress() if is_working else None
        return line  # type: ignore[no-any-return]

    def confirm(self, question: str) -> bool:
        if not _is_terminal():
            return True
        from .editor import confirm

        self._stop_progress()
        self.end_line()
        return confirm(question)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Show progress on a terminal, if what is done meanwhile takes long."""
        self._progress = start_progress()
        try:
            yield
        finally:
            self._stop_progress()

    def _stop_progress(self) -> None:
        progress, self._progress = self._progress, None
        if progress:
            progress.stop()


def interact(
    language: Session | Language | str | os.PathLike[str],
    params: Mapping[str, object] | None = None,
    *,
    state: Mapping[str, object] | None = None,
    trust: bool = False,
) -> Session:
    """Open the REPL on a new session or on an existing one, and give the session when its user leaves.

    `params`, `state` and `trust` are as for `Session`.
    """
    if isinstance(language, Session) and (params or state):
        raise TypeError("a session has its params and its state already")
    session = language if isinstance(language, Session) else Session(language, params, state=state, trust=trust)
    converse(conversation_of(session))
    return session


def converse(conversation: Conversation, history_file: str | None = None) -> None:
    is_terminal = _is_terminal()
    transcript = conversation.transcript
    console = transcript if isinstance(transcript, Console) else Console(transcript.on_output)
    conversation.transcript, conversation.is_closed = console, False
    try:
        if is_terminal:
            from .editor import typed_lines

            console.say(f"{inert(conversation.language.name)}: Tab completes, :help lists the commands, Ctrl-D leaves")
        if is_terminal or conversation.workspace.paused:
            conversation.show_run()
        for text in typed_lines(conversation, history_file) if is_terminal else _texts(console.lines, conversation):
            with console.working():
                _obey(conversation, text, is_terminal)
            if conversation.is_closed:
                break
        try:
            conversation.give_up_entry()
        except Error as error:
            conversation.complain(error)
        console.end_line()
    finally:
        conversation.transcript = transcript


def _is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def _obey(conversation: Conversation, text: str, is_terminal: bool) -> None:
    """Take some text, and report what fails. Ctrl-C ends the entry at a terminal, and the whole process in a pipe."""
    try:
        for part in dispatch.parts(conversation, text):
            try:
                dispatch.take(conversation, part)
            except Error as error:
                conversation.complain(error)
    except Error as error:
        conversation.complain(error)
    except KeyboardInterrupt:
        if not is_terminal:
            raise
        conversation.transcript.is_mid_line = True  # The terminal has shown ^C.
        conversation.transcript.warn("interrupted")
    if is_terminal:
        conversation.transcript.end_line()


def _standard_input() -> Any:
    return getattr(sys.stdin, "buffer", sys.stdin)


class _PipedLines(Iterator[str | bytes]):
    """Each line as soon as it comes. Unlike a generator, it outlives a wait that is cut short by a limit."""

    def __init__(self) -> None:
        self._stream = _standard_input()  # There is none if it was closed.
        self._is_first = True
        self._decoded: deque[str] = deque()

    def __next__(self) -> str | bytes:
        line: str | bytes = self._decoded.popleft() if self._decoded else self._stream and self._stream.readline()
        if not line:
            raise StopIteration
        is_first, self._is_first = self._is_first, False
        if is_first and isinstance(line, bytes) and not can_decode_by_line(line):
            line += self._stream.read()
            with suppress(Error):
                self._decoded += (f"{each}\n" for each in Source.of(line, "<stdin>").text.split("\n"))
                return self._decoded.popleft()
        return line


def _texts(lines: Iterator[str | bytes], conversation: Conversation) -> Iterator[str]:
    """Lines decoded as a file would be."""
    for line in lines:
        try:
            yield from Source.of(line, "<stdin>").text.split("\n")
        except Error as error:
            conversation.complain(error)
