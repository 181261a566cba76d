"""A session on standard input and output: with an editor at a terminal, and as plain text in a pipe."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..api import Language
from ..console.printing import start_progress, write
from ..console.progress import Progress
from ..render.terminal import text_for, width_of
from ..text.errors import Error, inert
from ..text.source import Source
from .conversation import Conversation
from .session import Session
from .transcript import Transcript

WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Console(Transcript):
    _progress: Progress | None = None

    @property
    def width(self) -> int:
        return width_of(sys.stdout)

    def write(self, text: str) -> None:
        write(sys.stdout, text, self._progress)

    def warn(self, text: str) -> None:
        self.end_line()
        write(sys.stderr, text + "\n", self._progress)

    def picture(self, state: Mapping[str, object]) -> str:
        return text_for(sys.stdout, state)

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
    converse(session._conversation)
    return session


def converse(conversation: Conversation, history_file: str | None = None) -> None:
    is_terminal = _is_terminal()
    transcript, console = conversation.transcript, Console(conversation.transcript.on_output)
    conversation.transcript, conversation.is_closed = console, False
    try:
        if is_terminal:
            from .editor import typed_lines

            console.say(f"{inert(conversation.language.name)}: Tab completes, :help lists the commands, Ctrl-D leaves")
        if is_terminal or conversation.workspace.is_paused:
            conversation.show_run()
        for text in typed_lines(conversation, history_file) if is_terminal else _piped_lines(conversation):
            with console.working():
                _obey(conversation, text, is_terminal)
            if conversation.is_closed:
                break
        conversation.give_up_entry()
        console.end_line()
    finally:
        conversation.transcript = transcript


def _is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def _obey(conversation: Conversation, text: str, is_terminal: bool) -> None:
    """In a pipe, Ctrl-C is meant for the whole process."""
    try:
        for part in conversation.parts(text):
            try:
                conversation.take(part)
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


def _piped_lines(conversation: Conversation) -> Iterator[str]:
    """Each line as soon as it comes, decoded as a file would be."""
    stream: Any = getattr(sys.stdin, "buffer", sys.stdin) or ()  # There is none if it was closed.
    for number, line in enumerate(stream):
        if number == 0 and isinstance(line, bytes) and (b"\0" in line or line.startswith(WIDE_MARKS)):
            line += stream.read()  # UTF-16 cannot be split at newline bytes.
        try:
            yield from Source.of(line, "<stdin>").text.split("\n")
        except Error as error:
            conversation.complain(error)
