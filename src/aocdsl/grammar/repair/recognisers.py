"""Parsers that build nothing, and can go on from any point that they have passed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ..grammar import Grammar
from ..indentation import Indenter, Layout, width_of
from ..lexing import RawToken, reader
from ..patterns import impatient_matcher
from ..productions import END, MISALIGNED, NO_STATE, UNKNOWN
from .budget import Budget
from .charts import Charts
from .stacks import Stacks

ACCEPTED = -1  # In place of a point's state, once the whole text has been taken.
INDENTATION = re.compile(r"\n([ \t]*)\S")
NEARBY = 500  # Characters, in which a line's indentation may show what an earlier one's should have been.


class Point(NamedTuple):
    """A parser between two tokens. Equal points read the rest of the text alike."""

    offset: int
    state: int  # The number of an LALR stack, or of an Earley set.
    lexer: Any = None  # What the lexer has to remember.


def recogniser(grammar: Grammar, text: str, budget: Budget) -> Recogniser:
    if not grammar.why_earley:
        return (Indented if grammar.options.indent else Recogniser)(grammar, text, Stacks(grammar.tables))
    charts = Charts(grammar.productions, grammar.start, budget)
    return Indented(grammar, text, charts) if grammar.options.indent else Scannerless(grammar, text, charts)


class Recogniser:
    """Reads each token with the lexer of the state that it is in, so a repair may change how later text is split."""

    def __init__(self, grammar: Grammar, text: str, states: Stacks | Charts) -> None:
        self.text, self.start = text, Point(0, 0)
        self.expected = cache(states.expected)
        self.grammar, self._shift, self._lexer_state = grammar, cache(states.shift), states.lexer_state
        self._read = reader(grammar.lexers, grammar.terminals, impatient_matcher)

    def peek(self, point: Point) -> RawToken:
        return self._read(self._lexer_state(point.state), self.text, point.offset)

    def guess(self, offset: int) -> RawToken:
        """The token at an offset, whether or not the parser could take it."""
        return self._read(NO_STATE, self.text, offset)

    def step(self, point: Point) -> Point | None:
        """The point after the next token, if the parser takes it."""
        name, _, end = self._read(self._lexer_state(point.state), self.text, point.offset)
        return self._take(point.state, name, end, None)

    def insert(self, point: Point, terminal: str) -> Point | None:
        return self._take(point.state, terminal, point.offset, None)

    def skip(self, point: Point, offset: int) -> Point:
        return Point(offset, point.state, point.lexer)

    def reindentations(self, point: Point) -> Iterator[Point]:
        """The same point, but with the line that starts there indented in other ways."""
        return iter(())

    def _take(self, state: int, terminal: str, end: int, lexer: object) -> Point | None:
        if (after := self._shift(state, terminal)) is None:
            return None
        return Point(end, ACCEPTED if terminal == END else after, lexer)


class Indented(Recogniser):
    """A point remembers the indenter's layout, and the widths of the blocks that a repair has made no block."""

    def __init__(self, grammar: Grammar, text: str, states: Stacks | Charts) -> None:
        super().__init__(grammar, text, states)
        assert grammar.options.indent
        self._newline, self._indent, self._dedent = names = grammar.options.indent
        self._indenter = Indenter(self._read, self._read, impatient_matcher, names, grammar.terminals)
        self.start = Point(0, 0, (self._indenter.layout, frozenset()))

    def peek(self, point: Point) -> RawToken:
        return self._next(point)[0]

    def step(self, point: Point) -> Point | None:
        (name, _, end), lexer = self._next(point)
        return self._take(point.state, name, end, lexer)

    def insert(self, point: Point, terminal: str) -> Point | None:
        if self.peek(point)[0] in (self._indent, self._dedent, MISALIGNED):
            return None
        layout, flattened = point.lexer
        depth = max(0, layout.depth + self._indenter.brackets.get(terminal, 0))
        line = (point.offset, layout.widths[-1]) if terminal == self._newline else None
        return self._take(point.state, terminal, point.offset, (Layout(depth, line, layout.widths), flattened))

    def reindentations(self, point: Point) -> Iterator[Point]:
        layout, flattened = point.lexer
        if not layout.line:
            return
        start, width = layout.line
        following = map(width_of, INDENTATION.findall(self.text, point.offset, point.offset + NEARBY))
        for other in sorted({*layout.widths, *following, layout.widths[-1] + 1}):
            yield point._replace(lexer=(layout._replace(line=(start, other)), flattened))
        if width not in layout.widths:  # The lines at this width go on with the innermost block.
            widths = tuple(sorted((*layout.widths, width)))
            deeper = widths[min(widths.index(width) + 1, len(widths) - 1)]
            yield point._replace(lexer=(layout._replace(widths=widths), flattened | {deeper}))

    def _next(self, point: Point) -> tuple[RawToken, tuple[Layout, frozenset[int]]]:
        indenter, offset = self._indenter, point.offset
        indenter.layout, flattened = point.lexer
        while True:
            innermost = indenter.widths[-1]
            name, _, offset = token = indenter.read(self._lexer_state(point.state), self.text, offset)
            if name != self._dedent or innermost not in flattened:
                return token, (indenter.layout, flattened)
            flattened -= {innermost}


class Scannerless(Recogniser):
    """Earley tries every terminal that could come next. A point remembers the matches that end further on."""

    def __init__(self, grammar: Grammar, text: str, charts: Charts) -> None:
        super().__init__(grammar, text, charts)
        self._join = cache(charts.join)
        self._ignored = [name for name, terminal in grammar.terminals.items() if terminal.ignored]

    def peek(self, point: Point) -> RawToken:
        start = self._starts(point.offset)[-1]
        end = max((self._end_of(name, start) for name in self.expected(point.state)), default=start)
        return END if start == len(self.text) else UNKNOWN, start, end

    def step(self, point: Point) -> Point | None:
        starts, expected = self._starts(point.offset), self.expected(point.state)
        if starts[-1] == len(self.text) and END in expected:
            return Point(starts[-1], ACCEPTED)
        matches = set(point.lexer or ())
        for start in starts:
            matches |= {(end, point.state, name) for name in expected if (end := self._end_of(name, start)) > start}
        if not matches:
            return None
        nearest = min(matches)[0]
        state = self._join(frozenset((state, name) for end, state, name in matches if end == nearest))
        return Point(nearest, state, frozenset(each for each in matches if each[0] > nearest) or None)

    def skip(self, point: Point, offset: int) -> Point:
        return Point(offset, point.state)

    def _starts(self, offset: int) -> list[int]:
        """Where a token may start: here, and after each piece of ignored text that follows."""
        starts = [offset]
        while (end := max((self._end_of(name, starts[-1]) for name in self._ignored), default=0)) > starts[-1]:
            starts.append(end)
        return starts

    def _end_of(self, terminal: str, start: int) -> int:
        found = self.grammar.earley.match(_try_pattern, terminal, self.text, start)
        return found.end() if found else start


def _try_pattern(pattern: str, text: str, offset: int) -> re.Match[str] | None:
    return impatient_matcher(pattern)(text, offset)
