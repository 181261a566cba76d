"""The text in an editor, and what there is to say about it. Offsets count characters."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from ..loader.loading import Loading
from ..support.errors import Error, ParseError, Place
from ..support.lines import LineIndex
from ..support.source import Source

Severity = Literal["error", "warning", "information", "hint"]

UNTITLED = "<untitled>"


class Span(NamedTuple):
    start: int
    end: int

    def touches(self, other: Span) -> bool:
        return self.start <= other.end and other.start <= self.end

    def holds(self, offset: int) -> bool:
        """A cursor just after a word is still on it."""
        return self.start <= offset <= self.end


class Problem(NamedTuple):
    span: Span
    message: str
    severity: Severity = "error"
    elsewhere: Place | None = None  # Where it really is, if that is in another file.


class Draft(LineIndex):
    """One version of a file's text, with its line ends settled as in a `Source`."""

    def __init__(self, path: str | None, text: str) -> None:
        super().__init__(re.sub(r"\r\n?", "\n", text).lstrip("\ufeff"))
        self.name, self._original = path or UNTITLED, text
        self.folder = os.path.dirname(os.path.abspath(self.name))
        self.lines = self.text.split("\n")

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def source(self, fault: type[Error] = ParseError) -> Source:
        return Source.of(self._original, self.name, fault)

    def offset(self, line: int, column: int = 0) -> int:
        """As in Python's syntax trees, lines count from 1 and columns from 0."""
        if line > len(self.lines):
            return len(self.text)
        return self._starts[line - 1] + min(column, len(self.lines[line - 1]))

    def offset_of(self, place: Place) -> int:
        return self.offset(place.line, place.column - 1)

    def line_at(self, offset: int) -> Span:
        index = self.line_of(offset) - 1
        return Span(self._starts[index], self._starts[index] + len(self.lines[index]))

    def before(self, offset: int) -> str:
        """The text from the start of a line up to an offset."""
        return self.text[self.line_at(offset).start : offset]


class ServerSetup(NamedTuple):
    """How the command line says to load languages."""

    backends: Mapping[str, str]
    plugins: Sequence[str]
    trust: bool

    def load(self, source: Source, folder: str) -> Loading:
        return Loading(source, folder, self.backends, self.plugins, self.trust)
