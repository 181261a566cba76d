"""Following a text through the parser's tables, to learn its tokens and what may come next. No tree is built."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

from .grammar import Grammar, Mismatch
from .productions import END, Production, Terminal

Stack = tuple[int, Any]  # A parser state and the stack beneath it, so that keeping a stack copies nothing.
BEGINNING: tuple[str, int, Stack] = ("", 0, (0, None))


class Lexeme(NamedTuple):
    start: int
    end: int
    terminal: Terminal


class Scan(NamedTuple):
    """How far an addition fits the grammar. Offsets count from its start."""

    lexemes: list[Lexeme]
    stuck_at: int | None
    expected: list[str]  # There, or else at the end.

    @property
    def is_complete(self) -> bool:
        return self.stuck_at is None and END in self.expected


class Scanner:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        # A text that later ones are likely to start with, and the parser as it was a little before its end.
        self._known = BEGINNING

    def scan(self, settled: str, addition: str) -> Scan:
        """Scan `settled + addition`, taking little time over a `settled` that extends the last one."""
        if self.grammar.why_earley:
            return self._scan_by_parsing(settled, addition)
        text, boundary = settled + addition, len(settled)
        _, offset, stack = self._known if settled.startswith(self._known[0]) else BEGINNING
        lexemes: list[Lexeme] = []
        previous = offset, stack
        while offset < len(text):
            if offset < boundary:
                self._known, previous = (settled, *previous), (offset, stack)
            lexer = self.grammar.lexers[stack[0]]
            lexeme = _lex(lexer.terminals, lexer.keywords, text, offset)
            after = lexeme and (stack if lexeme.terminal.ignored else self._shift(stack, lexeme.terminal.name))
            if not lexeme or not after:
                break
            if lexeme.end > boundary:
                lexemes.append(Lexeme(offset - boundary, lexeme.end - boundary, lexeme.terminal))
            offset, stack = lexeme.end, after
        states = []
        while stack:
            state, stack = stack
            states.append(state)
        return Scan(lexemes, offset - boundary if offset < len(text) else None, self.grammar.expected(states[::-1]))

    def _shift(self, stack: Stack, terminal: str) -> Stack | None:
        moves = self.grammar.tables.moves
        while isinstance(move := moves[stack[0]].get(terminal), Production):
            for _ in move.symbols:
                stack = stack[1]
            target = moves[stack[0]][move.rule]
            assert isinstance(target, int)
            stack = target, stack
        return None if move is None else (move, stack)

    def _scan_by_parsing(self, settled: str, addition: str) -> Scan:
        """Earley has no tables to follow, so its tokens are a guess."""
        text, lexemes, offset = settled + addition, [], 0
        terminals = tuple(sorted(self.grammar.terminals.values(), key=lambda each: -len(each.literal or "")))
        while lexeme := _lex(terminals, (), addition, offset):
            lexemes.append(lexeme)
            offset = lexeme.end
        mismatch = self._mismatch(text)
        if mismatch is None:
            beyond = self._mismatch(text + "\0")
            return Scan(lexemes, None, [END, *(beyond.expected if beyond else [])])
        return Scan(lexemes, mismatch.offset - len(settled) if mismatch.last_token is None else None, mismatch.expected)

    def _mismatch(self, text: str) -> Mismatch | None:
        try:
            self.grammar.parse(text)
        except Mismatch as mismatch:
            return mismatch
        return None


def _lex(
    terminals: tuple[Terminal, ...], keywords: Iterable[tuple[str, tuple[Terminal, ...]]], text: str, offset: int
) -> Lexeme | None:
    for terminal in terminals:
        if (found := _matcher(terminal.regex)(text, offset)) and found.end() > offset:
            words = (word for name, words in keywords if name == terminal.name for word in words)
            return Lexeme(offset, found.end(), next((w for w in words if re.fullmatch(w.regex, found[0])), terminal))
    return None


@cache
def _matcher(regex: str) -> Callable[[str, int], re.Match[str] | None]:
    return re.compile(regex).match
