"""Making entries into one program, with whatever the grammar wants between them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..grammar.grammar import Grammar
from ..grammar.productions import Mismatch, Production, Terminal
from ..grammar.scanner import Scan, Scanner
from ..grammar.spellings import is_one_character, spellings
from ..grammar.syntax_errors import explain
from ..support.errors import ParseError
from ..support.source import Source

ENTRY = "<entry>"
CONTEXT_PIECES = 5  # Three entries, and the separators between them.
PUNCTUATION = (",", ";", "\n", " ", "|", "/", ":", "\t", "\n\n")


class IncompleteEntry(Exception):
    """The entry is right so far. `error` is for when no more of it comes, unless it can end where it is."""

    def __init__(self, entry: str, error: ParseError | None) -> None:
        self.entry, self.error = entry, error


class Joiner:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.scanner = Scanner(grammar)
        self._lone_scanner = Scanner(grammar)  # So that a look at an entry alone does not lose the other's place.
        self.separators = separators(grammar)

    def gap(
        self, program: str, entry: str, blank_lines: int = 0, name: str = ENTRY, may_go_on: bool = False
    ) -> str | None:
        """What goes between a program and an entry, or None if the entry is a program that cannot follow it.

        An entry that `may_go_on` is unfinished for as long as it ends inside an indented block.
        """
        attempts = self.attempts(program, entry, blank_lines)
        for attempt in attempts:
            if any(self._scan(program, attempt.gap, entry + ending).is_complete for ending in self.grammar.endings):
                if may_go_on and attempt.scan.is_in_block:
                    raise IncompleteEntry(entry, None)
                return attempt.gap
        gap, scan = self._best(attempts, entry)
        error = explain(self.grammar, Source.of(entry, name), _mismatch(entry, scan))
        # One token may hold two line ends, as after a header.
        if any(self._scan(program, gap, entry + more).stuck_at is None for more in ("\n", "\n\n")):
            raise IncompleteEntry(entry, error)
        raise error

    def context(self, pieces: Sequence[str]) -> int:
        """Where the last few entries start, if they leave the parser just as the whole program does. Otherwise 0."""
        program, recent = "".join(pieces), "".join(pieces[-CONTEXT_PIECES:])
        if len(pieces) <= CONTEXT_PIECES or self.grammar.why_earley:
            return 0
        stack = self._lone_scanner.scan("", recent).stack
        return len(program) - len(recent) if stack and stack == self.scanner.scan(program, "").stack else 0

    def as_one(self, program: str, text: str) -> str:
        """Lines that were pasted together, with the separator between them if that is what they lack."""
        lines = [line for line in text.split("\n") if line.strip()]
        texts = [text, *(separator.join(lines) for separator in self.separators)] if lines[1:] else []
        return next((each for each in texts if self.reading(program, each).stuck_at is None), text)

    def attempts(self, program: str, entry: str, blank_lines: int = 0) -> list[_Attempt]:
        """Each way to add an entry, in order of preference. The last is to start again with it."""
        gaps = ["\n" * (blank_lines + 1), "\n", *self.separators, *("\n" + each for each in self.separators), "\n\n"]
        attempts = [_Attempt(gap, self._scan(program, gap, entry)) for gap in dict.fromkeys(gaps) if program]
        return [*(each for each in attempts if not each.is_swallowed), _Attempt(None, self._scan("", None, entry))]

    def reading(self, program: str, entry: str) -> Scan:
        """The likeliest way to read an entry that is still being typed."""
        return self._best(self.attempts(program, entry), entry).scan

    def _best(self, attempts: list[_Attempt], entry: str) -> _Attempt:
        """The one that gets furthest. Among equals, the one whose complaint says what an entry can start with."""

        def merit(attempt: _Attempt) -> tuple[int, bool]:
            stuck_at = attempt.scan.stuck_at
            is_natural = attempt.gap in self.separators if self.separators else attempt.gap is None
            return len(entry) + 1 if stuck_at is None else stuck_at, is_natural and bool(stuck_at == 0 or not entry)

        return max(attempts, key=merit)

    def _scan(self, program: str, gap: str | None, entry: str) -> Scan:
        """Offsets count from the start of the entry."""
        if gap is None:
            return self._lone_scanner.scan("", entry)
        scan = self.scanner.scan(program, gap + entry)
        moved = [each._replace(start=each.start - len(gap), end=each.end - len(gap)) for each in scan.lexemes]
        return scan._replace(lexemes=moved, stuck_at=None if scan.stuck_at is None else scan.stuck_at - len(gap))


class _Attempt(NamedTuple):
    gap: str | None
    scan: Scan

    @property
    def is_swallowed(self) -> bool:
        """Whether a comment or a word at the end of the program runs on over the separator."""
        if self.gap is None or "\n" in self.gap or not self.scan.lexemes:
            return False
        first = self.scan.lexemes[0]
        return first.start < -len(self.gap) and first.end > -len(self.gap.lstrip())


def _mismatch(entry: str, scan: Scan) -> Mismatch:
    if scan.stuck_at is not None:
        return Mismatch(max(scan.stuck_at, 0), scan.expected, None, scan.found)
    last_token = max((lexeme.start for lexeme in scan.lexemes if not lexeme.terminal.ignored), default=0)
    return Mismatch(len(entry), scan.expected, max(last_token, 0))


def separators(grammar: Grammar) -> list[str]:
    """What may stand between the items of the outermost list that a program ends with. Nothing, if it is one item."""
    rules, seen = {grammar.start}, set()
    while rules:
        seen |= rules
        productions = [each for each in grammar.productions if each.rule in rules]
        if lists := [each for each in productions if _is_list(each)]:
            return list(dict.fromkeys(text for each in lists for text in _separators_of(each, grammar)))
        tails = ([symbol.name for symbol in each.symbols if not symbol.is_terminal] for each in productions)
        rules = {names[-1] for names in tails if names} - seen
    return []


def _is_list(production: Production) -> bool:
    """`items: items "," item` or its mirror image, as opposed to an operator such as `sum "+" term -> add`."""
    ends = [symbol.name for symbol in (*production.symbols[:1], *production.symbols[-1:])]
    return ends.count(production.rule) == 1 and production.label == production.rule


def _separators_of(production: Production, grammar: Grammar) -> list[str]:
    symbols = [symbol.name for symbol in production.symbols]
    order = 1 if symbols[0] == production.rule else -1
    between, *item = symbols[::order][1:] or [""]
    # The `"move"` of `("move" INT)*` is part of the item. A separator is what the first item does without.
    others = ([symbol.name for symbol in each.symbols][::order] for each in grammar.productions)
    pairs = (pair for names in others for pair in zip(["", *names], names, strict=False))
    if between in grammar.terminals and item and any(name == item[0] and before != between for before, name in pairs):
        return _texts_of(grammar.terminals[between], grammar)
    tokens = [each for each in grammar.terminals.values() if not each.ignored]
    if grammar.ignores("\n") or any(re.fullmatch(each.regex, "\n") for each in tokens):
        return ["\n"]
    # One line of tokens that are one character each is a row of marks, which is a single item.
    return [] if all(map(is_one_character, tokens)) else [" " if grammar.ignores(" ") else ""]


def _texts_of(separator: Terminal, grammar: Grammar) -> list[str]:
    texts = [text for text in PUNCTUATION if re.fullmatch(separator.regex, text)][:1] or spellings(separator)[:1]
    texts = texts or [text for text in (", ", "; ") if re.fullmatch(separator.regex, text)]
    return [f" {text} " if text.isalnum() and grammar.ignores(" ") else text for text in texts]
