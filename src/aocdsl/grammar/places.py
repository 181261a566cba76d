"""Finding rules and terminals in a language file by their names."""

from __future__ import annotations

import re
from itertools import accumulate

from ..support.errors import Place
from ..support.source import Source
from .productions import Terminal, plain_name

ACCEPTED = re.compile(r"\s(//|#) *accepted(:.*)?\s*$")  # The comment by which a line says that it means what it does.


def place_of(source: Source, name: str, terminal: Terminal | None = None) -> Place:
    """Where a rule, an alias or a terminal is defined, or else first mentioned."""
    word = re.escape(plain_name(name))
    written = re.escape(terminal.literal or terminal.regex) if terminal else word
    return find(source, definition(word), rf"->\s*({word})\b", rf"\b({word})\b", f"({written})")


def definition(name: str) -> str:
    """For `find`: the line that defines a rule or a terminal. The name is a pattern."""
    return rf"^[ \t]*(?:%override[ \t]+)?[?!]*({name})\b[^\n:]*:"


def find(source: Source, *patterns: str) -> Place:
    """The first group of the first pattern to match outside comments, or else the start of the file.

    A file is searched before its base.
    """
    code = re.sub(r"(?m)^[ \t]*//.*", lambda comment: " " * len(comment[0]), source.text)
    starts = [0, *accumulate(len(file.text) + 1 for file in source.files[:-1])][::-1]
    matches = (re.compile(pattern, re.MULTILINE).search(code, start) for pattern in patterns for start in starts)
    return source.place(next((match.start(1) for match in matches if match), starts[0]))
