"""What the authoring tools need of Lark's internals, beyond what running a program does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from lark import load_grammar

from .grammar import Grammar
from .productions import Mismatch, Production, is_repetition

LOADER: Any = load_grammar


class Piece(NamedTuple):
    """A piece of a rule as it was written, before Lark expands its groups and repetitions."""

    kind: str  # "choice", "sequence" or "repeat"; or a leaf: "rule", "terminal", "literal" or "range".
    parts: tuple[Piece, ...] = ()
    text: str = ""  # A name, a literal's regex, a repeat's regex suffix, or a sequence's alias.
    span: tuple[int, int] = (-1, -1)  # In the file, from its first token to its last, if it has any.

    def walk(self) -> Iterator[Piece]:
        yield self
        for part in self.parts:
            yield from part.walk()


class WrittenRule(NamedTuple):
    """A rule or a terminal of this file, as it was written."""

    name: str
    offset: int
    parameters: list[str]  # Of a template.
    keeps_tokens: bool
    body: Piece


class Written:
    """The definitions in a language's own file and in its bases, without those that are overridden."""

    def __init__(self, grammar: Grammar) -> None:
        tree = LOADER._get_parser().parse(grammar.source.text + "\n", "start")  # noqa: SLF001
        nodes: dict[Any, str] = {}  # With their names.
        for statement in tree.children:
            for node in (each for each in statement.iter_subtrees_topdown() if each.data in ("rule", "term")):
                name = str(node.children[1 if node.data == "rule" else 0])
                if statement.data == "override":
                    nodes = {other: its for other, its in nodes.items() if its != name}
                nodes[node] = name
        self.rules = [_rule(*node.children) for node in nodes if node.data == "rule"]
        self.terminals = [
            WrittenRule(str(node.children[0]), node.children[0].start_pos, [], False, _part(node.children[-1]))
            for node in nodes
            if node.data == "term"
        ]
        self.ignores = [_part(node.children[0]) for node in tree.iter_subtrees_topdown() if node.data == "ignore"]


Derivation = tuple[Production, list[str]]


def deriver(grammar: Grammar) -> Callable[[str], list[Derivation] | None]:
    """A parser that gives each use of a written rule, with the symbols that it matched, or None for a bad text."""
    found: list[Derivation] = []

    def reduce(production: Production, children: tuple[Any, ...], start: int, end: int) -> list[str]:
        below = (child for child in children if isinstance(child, list))
        names = [name for each in production.symbols for name in ([each.name] if each.is_terminal else next(below))]
        if is_repetition(production.rule):
            return names
        found.append((production, names))
        return [production.rule]

    def derive(text: str) -> list[Derivation] | None:
        found.clear()
        try:
            grammar.reduce(text, [partial(reduce, production) for production in grammar.productions])
        except Mismatch:
            return None
        return found.copy()

    return derive


def _rule(modifiers: Any, name: Any, parameters: Any, priority: Any, body: Any) -> WrittenRule:
    keeps_tokens = any("!" in modifier for modifier in modifiers.children)
    return WrittenRule(str(name), name.start_pos, list(map(str, parameters.children)), keeps_tokens, _part(body))


def _part(node: Any) -> Piece:
    first: Any = node.children[0] if node.children else None
    match node.data:
        case "expansions" | "expansion":
            parts = tuple(map(_part, node.children))
            spans = [part.span for part in parts if part.span[0] >= 0] or [(-1, -1)]
            return Piece("choice" if node.data == "expansions" else "sequence", parts, "", (spans[0][0], spans[-1][1]))
        case "alias":
            inner, alias = map(_part, node.children)
            return inner._replace(text=alias.text, span=inner.span if inner.parts else alias.span)
        case "terminal" | "nonterminal":
            return Piece("terminal" if node.data == "terminal" else "rule", (), str(first), _span([first]))
        case "expr" | "maybe":
            inner, (sign, *counts) = _part(first), list(map(str, node.children[1:])) or ["?"]
            return Piece("repeat", (inner,), f"{{{','.join(counts)}}}" if counts else sign, inner.span)
        case "literal":
            return Piece("literal", (), LOADER._literal_to_pattern(first).to_regexp(), _span([first]))  # noqa: SLF001
        case "range":
            return Piece("range", (), "", _span(node.children))
        case "template_usage":
            name, *arguments = map(_part, node.children)
            return name._replace(parts=tuple(arguments), span=(name.span[0], arguments[-1].span[1]))
    return _part(first)


def _span(tokens: list[Any]) -> tuple[int, int]:
    return tokens[0].start_pos, tokens[-1].end_pos
