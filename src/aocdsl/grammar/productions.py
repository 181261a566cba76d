"""A grammar as plain data, free of Lark's classes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from ..support.errors import Place

START = "start"
END = "$END"
UNKNOWN = "$UNKNOWN"  # In place of a terminal's name, for text that no terminal matches.
MISALIGNED = "$MISALIGNED"  # Likewise, for indentation that matches no open block.
NO_STATE = -1  # Earley has no states, and files its one lexer under this.
LINE_START = -2  # Likewise for the lexer that looks past ignored text at the start of a line, under `indent`.
ACCEPT = 0  # The move that ends a parse. No move leads to state 0.
FLOAT_TERMINALS = ("NUMBER", "FLOAT", "DECIMAL")


def is_repetition(rule: str) -> bool:
    """Whether a rule was made for a `*`, a `+` or a `~`, or for some other part of a written one."""
    return rule.startswith("__")


def is_part(rule: str) -> bool:
    """Whether a rule was made for one choice or optional item in a long row of them."""
    return is_repetition(rule) and rule.rstrip("0123456789").endswith("_part_")


def plain_name(rule: str) -> str:
    """A rule's name, without the arguments of a template."""
    return rule.partition("{")[0]


class Options(NamedTuple):
    """What a language file's declarations say about how to read its programs."""

    keywords: tuple[str, ...] = ()  # The terminals whose look-alike quoted words are reserved.
    indent: tuple[str, str, str] | None = None  # The terminals for a new line, an indent and a dedent.
    earley: bool = False
    places: dict[str, Place] = {}  # noqa: RUF012  (by a declaration's word, alone and with each of its names)
    start: str = START
    # For each line, "left" or "right" and then its operators. A quoted one is its text between double quotes.
    operators: tuple[tuple[str, ...], ...] = ()
    verbatim: bool = False  # Whether a program keeps its line ends and final newlines.
    inherited: tuple[str, ...] = ()  # The keywords and operators that only a base names, which an override may remove.
    other_starts: tuple[str, ...] = ()  # The rules that the code names in calls of `parse`.

    @property
    def starts(self) -> list[str]:
        """The rules that a text may be parsed from. The index of each is the parser state in which that begins."""
        return list(dict.fromkeys([self.start, *self.other_starts]))


class Terminal(NamedTuple):
    name: str
    regex: str
    literal: str | None  # Its text, if it was written as a string.
    ignores_case: bool
    ignored: bool
    priority: int
    reserved_by: tuple[str, ...] = ()  # The terminals of `keywords` declarations that could match its words.

    @property
    def is_exact(self) -> bool:
        """Whether it matches its literal and nothing else."""
        return self.literal is not None and not self.ignores_case

    @property
    def value_type(self) -> str:
        """The name of the Python type that its text is read as."""
        if self.literal is not None and not any(map(str.isdigit, self.literal)):
            return "str"  # Lark calls the quoted word "int" INT.
        name = self.name.rpartition("__")[2].removeprefix("SIGNED_")
        return "int" if name == "INT" else "float" if name in FLOAT_TERMINALS else "str"


class Symbol(NamedTuple):
    name: str
    is_terminal: bool
    kept: bool  # Whether it becomes a child in the AST.

    @property
    def is_spliced(self) -> bool:
        """Whether its children take its place, as those of `_rule` and `x*` do."""
        return not self.is_terminal and self.name.startswith("_")


class Missing(NamedTuple):
    """An optional child that an expansion leaves out."""

    before: int  # The index of the child that follows it.
    symbols: tuple[Symbol, ...]  # What could have stood there.


class Production(NamedTuple):
    """One expansion of a rule."""

    number: int
    rule: str
    symbols: tuple[Symbol, ...]
    label: str  # The node's name: its alias, or its rule's.
    key: str  # The label, but told apart for each instance of a template, since their types may differ.
    collapses: bool  # Whether a node with one child gives way to it, as in `?rule`.
    priority: int = 0
    rank: int = 0  # The number of the `left` or `right` line that it ranks by, from 1, if any.
    missing: tuple[Missing, ...] = ()  # Those before the first repeat. A node's production counts spliced children too.
    inherits: tuple[int, ...] = ()  # The indexes of the spliced children whose own missing children count here.

    @property
    def is_spliced(self) -> bool:
        return self.rule.startswith("_")

    @property
    def children(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.kept]

    def as_written(self) -> list[tuple[int, Symbol | Missing]]:
        """Its children, each with its index, and the missing ones in their places."""
        return sorted([*((each.before, each) for each in self.missing), *enumerate(self.children)], key=itemgetter(0))

    def plain(self) -> tuple[Any, ...]:
        """As the cache can keep it."""
        missing = [(before, list(map(tuple, symbols))) for before, symbols in self.missing]
        return *self[:2], list(map(tuple, self.symbols)), *self[3:-2], missing, self.inherits

    @classmethod
    def of_plain(cls, row: tuple[Any, ...]) -> Production:
        number, rule, symbols, label, key, collapses, priority, rank, absent, inherits = row
        missing = tuple(Missing(before, tuple(map(Symbol._make, options))) for before, options in absent)
        return cls(
            number, rule, tuple(map(Symbol._make, symbols)), label, key, collapses, priority, rank, missing, inherits
        )


def gapped_rules(productions: Iterable[Production]) -> set[str]:
    """The spliced rules that can hand missing children up to their parent."""
    return {each.rule for each in productions if each.is_spliced and (each.missing or each.inherits)}


class Lexer(NamedTuple):
    """What is looked for in some parser states: the first terminal to match wins, and may then become a keyword."""

    terminals: tuple[Terminal, ...]
    keywords: tuple[tuple[str, tuple[Terminal, ...]], ...]


Stack = tuple[int, Any]  # A parser state and the stack beneath it, so that keeping a stack copies nothing.


def stack_of(states: Iterable[int]) -> Stack:
    """Link states, the deepest first."""
    stack: Any = None
    for state in states:
        stack = state, stack
    return stack  # type: ignore[no-any-return]


# A parser state's moves by symbol, and then the reductions for all other terminals, each with those that call for it.
# A move is a state to go to, `~number` of a production, or ACCEPT.
Row = tuple[dict[str, int], list[tuple[int, frozenset[str]]]]


class Tables:
    """An LALR parser. States are numbered the same in every process, and 0 is the first.

    Most of a large table is reductions, so one is written into `known_moves` only when it is first needed.
    """

    def __init__(self, rows: list[Row], productions: list[Production]) -> None:
        self.productions, self._rows = productions, rows
        self.known_moves = [dict(moves) for moves, _ in rows]

    @cached_property
    def moves(self) -> list[dict[str, int]]:
        """All of them, by state and symbol."""
        return [dict(sorted(self._moves_of(state).items())) for state in range(len(self._rows))]

    def move(self, state: int, symbol: str) -> int | None:
        known = self.known_moves[state]
        for move, following in self._rows[state][1]:
            if symbol in following:
                return known.setdefault(symbol, move)
        return known.get(symbol)

    def shift(self, stack: Stack, terminal: str) -> Stack | None:
        """The stack once the parser has taken a terminal, if it would."""
        while (move := self.move(stack[0], terminal)) is not None and move < 0:
            production = self.productions[~move]
            for _ in production.symbols:
                stack = stack[1]
            stack = self.known_moves[stack[0]][production.rule], stack
        return None if move is None else (move, stack)

    def expected(self, stack: Stack) -> list[str]:
        """The terminals that the parser would take."""
        rules = {production.rule for production in self.productions}
        return [name for name in sorted(self._moves_of(stack[0])) if name not in rules and self.shift(stack, name)]

    def _moves_of(self, state: int) -> dict[str, int]:
        moves, reductions = self._rows[state]
        return {name: move for move, following in reductions for name in following} | moves


class Mismatch(Exception):
    """Where a text leaves the grammar, and the terminals that could have come there."""

    def __init__(self, offset: int, expected: list[str], last_token: int | None = None, found: str = UNKNOWN) -> None:
        self.offset = offset
        self.expected = expected
        self.last_token = last_token  # Where it starts, if the text ended too early.
        self.found = found
