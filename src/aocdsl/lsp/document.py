"""An open file, which turns offsets into the protocol's terms and back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import TextDocument

from ..support.errors import inert
from .draft import Draft, Problem, Span

SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "information": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}
COLOURS = (
    *("class", "comment", "function", "keyword", "method", "namespace", "number", "operator"),
    *("parameter", "property", "regexp", "string", "enumMember", "variable"),
)
MODIFIERS = ("declaration", "defaultLibrary", "readonly")
LEGEND = types.SemanticTokensLegend(COLOURS, MODIFIERS)


class Coloured(NamedTuple):
    span: Span
    colour: str
    modifiers: tuple[str, ...] = ()


class Document:
    """One version of an open file. The client chooses whether columns count bytes, UTF-16 units or characters."""

    def __init__(self, item: TextDocument) -> None:
        self.uri, self.version, self.codec, text = item.uri, item.version, item.position_codec, item.source
        self.draft = Draft(to_fs_path(item.uri) if item.uri.startswith("file:") else None, text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._mark_width = self._width("\ufeff") if text.startswith("\ufeff") else 0

    def offset(self, position: types.Position) -> int:
        line = self.draft.line_at(self.draft.offset(position.line + 1))
        if position.line >= len(self.draft.lines):
            return line.end
        units_left = position.character - (0 if position.line else self._mark_width)
        for offset in range(*line):
            if (units_left := units_left - self._width(self.draft.text[offset])) < 0:
                return offset
        return line.end

    def position(self, offset: int) -> types.Position:
        line, units = self.draft.line_of(offset), self._width(self.draft.before(offset))
        return types.Position(line - 1, units + (self._mark_width if line == 1 else 0))

    def span(self, range: types.Range) -> Span:
        return Span(self.offset(range.start), self.offset(range.end))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri, self.range(span))

    def location_in(self, path: str, line: int, before: str, name: str = "") -> types.Location:
        """The location of a name in another file, given the text before it on its line."""
        start, end = (types.Position(line - 1, self._width(text)) for text in (before, before + name))
        return types.Location(from_fs_path(path) or path, types.Range(start, end))

    def edit(self, span: Span, text: str) -> types.TextEdit:
        return types.TextEdit(self.range(span), text.replace("\n", self._newline))

    def diagnostic(self, problem: Problem) -> types.Diagnostic:
        message = "\n".join(map(inert, problem.message.split("\n")))
        found = types.Diagnostic(self.range(problem.span), message, SEVERITIES[problem.severity], source="aocdsl")
        if place := problem.elsewhere:
            location = self.location_in(place.file, place.line, place.text[: place.column - 1])
            found.related_information = [types.DiagnosticRelatedInformation(location, "the cause is here")]
        return found

    def semantic_tokens(self, pieces: Iterable[Coloured]) -> types.SemanticTokens:
        """The pieces come in order. Most editors want no token to span lines, so those that do are cut."""
        data: list[int] = []
        line, written, column, reached = 1, 0, self._mark_width, 0  # `column` is that of the offset `reached`.
        for span, colour, modifiers in pieces:
            start = span.start
            for text in self.draft[span].split("\n"):
                if text.strip():
                    number = self.draft.line_of(start)
                    if number > line:
                        written, column, reached = 0, 0, self.draft.line_at(start).start
                    column += self._width(self.draft.text[reached:start])
                    bits = sum(1 << MODIFIERS.index(each) for each in modifiers)
                    data += number - line, column - written, self._width(text), COLOURS.index(colour), bits
                    line, written, reached = number, column, start
                start += len(text) + 1
        return types.SemanticTokens(data)

    def _width(self, text: str) -> int:
        return len(text) if text.isascii() else int(self.codec.client_num_units(text))
