"""Telling commands from entries in what was typed, and passing each to where it belongs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..job.recursion_limit import room
from ..support.errors import UsageError, did_you_mean
from ..support.source import Source
from . import commands
from .conversation import Conversation
from .joining import ENTRY


def parts(conversation: Conversation, text: str) -> Iterator[str]:
    """Each command in some text, and each run of lines between commands, up to a `:quit`."""
    lines: list[str] = []
    for line in Source.of(text, ENTRY).text.split("\n"):
        if commands.read(line):
            yield from ["\n".join(lines), line] if lines else [line]
            lines = []
            if conversation.is_closed:
                return
        else:
            lines.append(line)
    if lines:
        yield "\n".join(lines)


@room()  # For integers of any length.
def take(conversation: Conversation, part: str) -> None:
    """Obey a command, or take lines that begin or continue an entry."""
    if command := commands.read(part):
        conversation.give_up_entry()
        commands.obey(conversation, *command)
        return
    if not conversation.unfinished:
        _refuse_unknown_command(conversation, part)
    conversation.add_lines(part)


def _refuse_unknown_command(conversation: Conversation, text: str) -> None:
    """A line that looks like a command is an entry only if the language has a token that starts so."""
    if word := re.match(r":\w*", text):
        lexemes = conversation.joiner.reading(conversation.program, text).lexemes
        if not any(lexeme.start == 0 and not lexeme.terminal.ignored for lexeme in lexemes):
            hint = did_you_mean(word[0], commands.COMMANDS) or "; :help lists them"
            raise UsageError(f"there is no command called {word[0]}{hint}")
