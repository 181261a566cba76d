"""Blocks by indentation, as Lark's `Indenter` makes them. compiler/runtime/parsing.h does the same in C."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .lexing import Compile, RawToken, Read, pattern_of
from .productions import END, LINE_START, MISALIGNED, Terminal

TAB_WIDTH = 8
NESTING = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def brackets(terminals: Mapping[str, Terminal]) -> dict[str, int]:
    """The terminals between which lines are joined: 1 for each that opens, and -1 for each that closes."""
    return {name: NESTING[terminal.literal] for name, terminal in terminals.items() if terminal.literal in NESTING}


def width_of(indentation: str) -> int:
    return indentation.count(" ") + TAB_WIDTH * indentation.count("\t")


class Layout(NamedTuple):
    """All that an indenter remembers of the text so far."""

    depth: int
    line: tuple[int, int] | None
    widths: tuple[int, ...]


class Indenter:
    """Stands between the lexer and the parser for one text. A shallow copy can go on by itself."""

    def __init__(
        self, read: Read, peek: Read, compile_: Compile, names: tuple[str, str, str], terminals: Mapping[str, Terminal]
    ) -> None:
        """`peek` passes over ignored text, whether or not `read` does."""
        self._read, self._peek = read, peek
        self._match_ignored = compile_(pattern_of(each for each in terminals.values() if each.ignored))
        self._newline, self._indent, self._dedent = names
        self.brackets = brackets(terminals)
        self._depth = 0  # In brackets.
        self._line: tuple[int, int] | None = None  # A new line's start and width, until the blocks agree with it.
        self.widths: tuple[int, ...] = (0,)  # Of the open blocks.

    @property
    def layout(self) -> Layout:
        return Layout(self._depth, self._line, self.widths)

    @layout.setter
    def layout(self, layout: Layout) -> None:
        self._depth, self._line, self.widths = layout

    def read(self, state: int, text: str, offset: int) -> RawToken:
        if self._line:
            start, width = self._line
            if width > self.widths[-1]:
                self.widths += (width,)
                return self._indent, start, offset
            if width not in self.widths:
                return MISALIGNED, start, offset
            if width < self.widths[-1]:
                self.widths = self.widths[:-1]
                return self._dedent, start, offset
            self._line = None
        name, start, end = self._read(state, text, offset)
        while name == self._newline and self._depth:
            name, start, end = self._read(state, text, end)
        if name == self._newline:
            end = self._past_ignored_lines(text, end)
            if end < len(text) and (line := text.rfind("\n", start, end) + 1):
                self._line = line, width_of(text[line:end])
        elif name in self.brackets:
            self._depth = max(0, self._depth + self.brackets[name])
        elif name == END and self.widths[-1]:
            self.widths = self.widths[:-1]
            return self._dedent, end, end
        return name, start, end

    def _past_ignored_lines(self, text: str, end: int) -> int:
        """A line that holds only ignored text, such as a comment, is a part of the line end before it."""
        while self._match_ignored(text, end):
            name, start, after = self._peek(LINE_START, text, end)
            if start == end or name not in (self._newline, END):
                break
            end = after
        return end
