"""Following a text through the parser's tables, to learn its tokens and what may come next. No tree is built."""

from __future__ import annotations

from copy import copy
from typing import NamedTuple

from .grammar import Grammar
from .indentation import Indenter
from .productions import END, NO_STATE, UNKNOWN, Mismatch, Stack, Terminal


class Lexeme(NamedTuple):
    start: int
    end: int
    terminal: Terminal


class Scan(NamedTuple):
    """How far an addition fits the grammar. Offsets count from its start."""

    lexemes: list[Lexeme]
    stuck_at: int | None
    expected: list[str]  # The terminals that could come at `stuck_at`, or else at the end.
    found: str = UNKNOWN  # The terminal at `stuck_at`.
    is_in_block: bool = False  # Whether it ends inside an indented block.
    stack: Stack | None = None  # The parser's at the end, which decides how it would read more.

    @property
    def is_complete(self) -> bool:
        return self.stuck_at is None and END in self.expected


class _Point(NamedTuple):
    """The parser as it is between two tokens."""

    offset: int
    stack: Stack
    indenter: Indenter | None


class Scanner:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._read = grammar.read_any
        self._beginning = _Point(0, (0, None), grammar.indenter(self._read) if grammar.options.indent else None)
        # A text that later ones are likely to start with, and a point a little before its end.
        self._known = "", self._beginning

    def scan(self, settled: str, addition: str) -> Scan:
        """Scan `settled + addition`, taking little time over a `settled` that extends the last one."""
        if self.grammar.why_earley:
            return self._scan_by_parsing(settled, addition)
        text, boundary, tables = settled + addition, len(settled), self.grammar.tables
        previous = self._known[1] if settled.startswith(self._known[0]) else self._beginning
        offset, stack, indenter = previous.offset, previous.stack, copy(previous.indenter)
        read = indenter.read if indenter else self._read
        lexemes: list[Lexeme] = []
        while offset < len(text):
            if offset < boundary:
                self._known, previous = (settled, previous), _Point(offset, stack, copy(indenter))
            name, start, offset = read(stack[0], text, offset)
            if start == len(text):  # All that was left was line ends inside brackets.
                return self._ending(lexemes, stack, indenter, name)
            terminal = self.grammar.terminals.get(name)
            if not (after := stack if terminal and terminal.ignored else tables.shift(stack, name)):
                return Scan(lexemes, start - boundary, tables.expected(stack), name)
            if terminal and offset > boundary:
                lexemes.append(Lexeme(start - boundary, offset - boundary, terminal))
            stack = after
        return self._ending(lexemes, stack, indenter, read(stack[0], text, offset)[0])

    def _ending(self, lexemes: list[Lexeme], stack: Stack, indenter: Indenter | None, name: str) -> Scan:
        """At the end of a text, where the next token is the end itself or the first of some dedents."""
        tables = self.grammar.tables
        expected, is_in_block, last_stack = tables.expected(stack), name != END, stack
        while indenter and name != END and (after := tables.shift(stack, name)):
            stack, name = after, indenter.read(after[0], "", 0)[0]
        if is_in_block and name == END and tables.shift(stack, END):
            expected.append(END)
        return Scan(lexemes, None, expected, END, is_in_block, last_stack)

    def _scan_by_parsing(self, settled: str, addition: str) -> Scan:
        """Earley has no tables to follow, so its tokens are a guess."""
        text, lexemes = settled + addition, []
        name, start, end = self._read(NO_STATE, addition, 0)
        while name in self.grammar.terminals:
            lexemes.append(Lexeme(start, end, self.grammar.terminals[name]))
            name, start, end = self._read(NO_STATE, addition, end)
        if (mismatch := self._mismatch(text)) is None:
            beyond = self._mismatch(text + "\0")
            is_in_block = bool(self.grammar.options.indent) and text.rstrip().rpartition("\n")[2][:1].isspace()
            return Scan(lexemes, None, [END, *(beyond.expected if beyond else [])], END, is_in_block)
        stuck_at = mismatch.offset - len(settled) if mismatch.last_token is None else None
        return Scan(lexemes, stuck_at, mismatch.expected, mismatch.found)

    def _mismatch(self, text: str) -> Mismatch | None:
        try:
            self.grammar.check(text)
        except Mismatch as mismatch:
            return mismatch
        return None
