"""Dividing a language file into its declarations and statements, by their looks, so that faulty ones are there too."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...language.code import Line
from ...language.declarations import KEYWORDS, NAME, TITLE
from ...language.lines import as_python_would, declaring_word, marked_lines
from ..draft import Draft, Span

ACTIONS = ("on", "before")
DEFINITIONS = ("param", "state", "result")


class Part(NamedTuple):
    word: str | None  # The word that declares it, such as `state`. Plain Python has none.
    lines: list[Line]
    span: Span  # From its first word to the end of its last line.
    name: Span | None  # What follows the word: a name or a title.

    def is_quoted(self, line: Line) -> bool:
        """Whether a line is an example's program or input."""
        return self.word == "example" and line.text.lstrip().startswith(("|", "<"))

    @property
    def has_code(self) -> bool:
        return self.word in (None, "example", "always", *ACTIONS, *DEFINITIONS)


def parts_of(draft: Draft) -> list[Part]:
    return [_part(draft, lines) for lines in as_python_would(marked_lines(draft.source()), KEYWORDS)]


def span_of(draft: Draft, line: Line) -> Span:
    start = draft.offset(line.number, line.offset)
    return Span(start, start + len(line.text))


def _part(draft: Draft, lines: list[Line]) -> Part:
    head = lines[0].stripped()
    start, word = span_of(draft, head).start, declaring_word(head, KEYWORDS)
    name = re.match(rf"\w+\s*(?P<name>{NAME}|{TITLE})", head.text) if word else None
    span = Span(start, span_of(draft, lines[-1]).end)
    return Part(word, lines, span, Span(start + name.start("name"), start + name.end("name")) if name else None)
