"""A grammar as plain data, free of Lark's classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..text.errors import Place

START = "start"
END = "$END"
FLOAT_TERMINALS = ("NUMBER", "FLOAT", "DECIMAL")


def is_repetition(rule: str) -> bool:
    """Whether Lark made a rule for a `*`, a `+` or a `~`."""
    return rule.startswith("__")


def plain_name(rule: str) -> str:
    """A rule's name, without the arguments of a template."""
    return rule.partition("{")[0]


class Options(NamedTuple):
    """What a language file's declarations say about how to read its programs."""

    keywords: tuple[str, ...] = ()  # The terminals whose look-alike quoted words are reserved.
    indent: tuple[str, str, str] | None = None  # The terminals for a new line, an indent and a dedent.
    earley: bool = False
    places: dict[str, Place] = {}  # noqa: RUF012  (by "keywords", "indent" and "parser")


class Terminal(NamedTuple):
    name: str
    regex: str
    literal: str | None  # Its text, if it was written as a string.
    ignores_case: bool
    ignored: bool
    priority: int

    @property
    def value_type(self) -> str:
        """The name of the Python type that its text is read as."""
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


class Production(NamedTuple):
    """One expansion of a rule."""

    number: int
    rule: str
    symbols: tuple[Symbol, ...]
    label: str  # The node's name: its alias, or its rule's.
    key: str  # The label, but told apart for each instance of a template, since their types may differ.
    collapses: bool  # Whether a node with one child gives way to it, as in `?rule`.

    @property
    def is_spliced(self) -> bool:
        return self.rule.startswith("_")

    @property
    def children(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.kept]


class Lexer(NamedTuple):
    """What is looked for in some parser states: the first terminal to match wins, and may then become a keyword."""

    terminals: tuple[Terminal, ...]
    keywords: tuple[tuple[str, tuple[Terminal, ...]], ...]


class Tables(NamedTuple):
    """An LALR parser. States are numbered the same in every process, and 0 is the first."""

    moves: list[dict[str, int | Production]]  # By state and symbol: a state to go to, or a production to reduce.
    final: int

    def accepts(self, stack: Sequence[int], terminal: str) -> bool:
        """Whether the parser, with these states on its stack, would take a terminal."""
        depth = len(stack)
        pushed: list[int] = []
        while isinstance(move := self.moves[pushed[-1] if pushed else stack[depth - 1]].get(terminal), Production):
            from_pushed = min(len(move.symbols), len(pushed))
            del pushed[len(pushed) - from_pushed :]
            depth -= len(move.symbols) - from_pushed
            target = self.moves[pushed[-1] if pushed else stack[depth - 1]][move.rule]
            assert isinstance(target, int)
            if target == self.final and terminal == END:
                return True
            pushed.append(target)
        return move is not None
