"""Telling commands from entries in what was typed, and passing each to where it belongs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..job.recursion_limit import recursion_limit
from ..support.errors import UsageError, did_you_mean
from ..support.source import Source
from .commands import COMMANDS
from .conversation import Conversation
from .joining import ENTRY

SHORT = {":q": ":quit", ":exit": ":quit", ":h": ":help", ":?": ":help", ":s": ":step", ":c": ":continue"}


def parts(conversation: Conversation, text: str) -> Iterator[str]:
    """Each command in some text, and each run of lines between commands, up to a `:quit`."""
    lines: list[str] = []
    for line in Source.of(text, ENTRY).text.split("\n"):
        if _command_on(line):
            yield from ["\n".join(lines), line] if lines else [line]
            lines = []
            if conversation.is_closed:
                return
        else:
            lines.append(line)
    if lines:
        yield "\n".join(lines)


@recursion_limit()  # For integers of any length.
def take(conversation: Conversation, part: str) -> None:
    """Obey a command, or take lines that begin or continue an entry."""
    if name := _command_on(part):
        conversation.give_up_entry()
        wanted, obey = COMMANDS[name]
        argument = "".join(part.split(maxsplit=1)[1:]).strip()
        if (argument and not wanted) or (wanted[:1].isupper() and not argument):
            raise UsageError(f"this is written {f'{name} {wanted}'.strip()}")
        obey(conversation, argument)
        return
    if not conversation.unfinished:
        _refuse_unknown_command(conversation, part)
    conversation.add_lines(part)


def _command_on(line: str) -> str | None:
    """The full name of the command on a line, if there is one."""
    word = line.split(maxsplit=1)[0] if line.startswith(":") else ""
    return word if word in COMMANDS else SHORT.get(word)


def _refuse_unknown_command(conversation: Conversation, text: str) -> None:
    """A line that looks like a command is an entry only if the language has a token that starts so."""
    if word := re.match(r":\w*", text):
        lexemes = conversation.joiner.reading(conversation.program, text).lexemes
        if not any(lexeme.start == 0 and not lexeme.terminal.ignored for lexeme in lexemes):
            hint = did_you_mean(word[0], COMMANDS) or "; :help lists them"
            raise UsageError(f"there is no command called {word[0]}{hint}")
