"""A program's AST."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from lark import Token, Tree

if TYPE_CHECKING:
    from .productions import Production

DEEPEST_INDENT = 30


class Node(Tree[Token]):
    """A `lark.Tree` that knows the offset at which it starts in the program, or -1 if it covers no text."""

    children: list[Any]

    def __init__(self, data: str, children: list[Any], meta: Any = None, start: int = -1) -> None:
        self.data = data
        self.children = children
        self._meta = meta
        self.start = start

    production: Production

    def walk(self) -> Iterator[tuple[int, Node | Token]]:
        """Each node and token with its depth, parents first. Unlike Lark's visitors, this takes any depth."""
        pending: list[tuple[int, Node | Token]] = [(0, self)]
        while pending:
            depth, item = pending.pop()
            yield depth, item
            if isinstance(item, Node):
                pending.extend((depth + 1, child) for child in reversed(item.children))


def outline(root: Node) -> Iterator[str]:
    """A tree as indented lines. A node that holds only tokens takes one line, and great depths are given as numbers."""
    shown_tokens = 0
    for depth, item in root.walk():
        if shown_tokens:
            shown_tokens -= 1
            continue
        indent = "  " * depth if depth <= DEEPEST_INDENT else f"{'  ' * DEEPEST_INDENT}[{depth}] "
        if isinstance(item, Token):
            yield indent + repr(str(item))
        elif all(isinstance(child, Token) for child in item.children):
            shown_tokens = len(item.children)
            yield " ".join([indent + item.data, *(repr(str(token)) for token in item.children)])
        else:
            yield indent + item.data
