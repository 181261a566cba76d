"""A program's AST. There is one node or token for every few bytes of a program, so they are kept small."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from typing import Any

from ..support.source import Source
from .productions import Production

DEEPEST_INDENT = 30

# Makes a production's value of its children's, and of the offsets at which its text starts and ends.
Reducer = Callable[[tuple[Any, ...], int, int], Any]


class Token:
    __slots__ = ("start_pos", "type", "value")

    def __init__(self, terminal: str, value: str, start_pos: int) -> None:
        self.type = terminal
        self.value = value
        self.start_pos = start_pos

    @property
    def end_pos(self) -> int:
        return self.start_pos + len(self.value)

    def __repr__(self) -> str:
        return f"Token({self.type!r}, {self.value!r})"


class Node:
    """Its `start` and `end` are offsets in the program, dropped tokens included, or -1 if it covers no text."""

    __slots__ = ("children", "production", "size", "start")

    def __init__(self, production: Production, children: tuple[Any, ...], start: int, end: int) -> None:
        self.production = production
        self.children = children
        self.start = start
        self.size = end - start  # Python shares its small integers, so this mostly takes no memory.

    @property
    def end(self) -> int:
        return self.start + self.size if self.start >= 0 else -1

    @property
    def after(self) -> int:
        """Of one that covers no text: where the token before it ends. That is kept in place of its size."""
        return self.size

    @property
    def data(self) -> str:
        return self.production.label

    def walk(self) -> Iterator[tuple[int, Node | Token]]:
        """Each node and token with its depth, parents first."""
        return walk(self)

    def __repr__(self) -> str:
        return f"<Node {self.data} at {self.start}>"


class TextNode(Node):
    """A node of a text that `parse` was given. It holds what belongs to it, so that all of that is freed with it."""

    __slots__ = ("here", "source")

    source: Source
    here: Any  # The VM's object for it, once that is needed.


def walk(root: Any) -> Iterator[tuple[int, Any]]:
    """Go through a tree of any depth, in which whatever has no `children` is a leaf."""
    pending = [(0, root)]
    while pending:
        depth, item = pending.pop()
        yield depth, item
        pending += [(depth + 1, child) for child in reversed(getattr(item, "children", ()))]


def outermost(root: Node, keys: Container[str]) -> list[Any]:
    """The nodes of these productions that are inside no other such, and the tokens between them, in order."""
    found, pending = [], [root]
    while pending:
        if isinstance(node := pending.pop(), Node) and node.production.key not in keys:
            pending += reversed(node.children)
        else:
            found.append(node)
    return found


def outline(root: Node) -> Iterator[str]:
    """A tree as indented lines. A node that holds only tokens takes one line, and great depths are given as numbers."""
    shown_tokens = 0
    for depth, item in root.walk():
        if shown_tokens:
            shown_tokens -= 1
            continue
        indent = "  " * depth if depth <= DEEPEST_INDENT else f"{'  ' * DEEPEST_INDENT}[{depth}] "
        if isinstance(item, Token):
            yield indent + repr(item.value)
        elif all(isinstance(child, Token) for child in item.children):
            shown_tokens = len(item.children)
            yield " ".join([indent + item.data, *(repr(token.value) for token in item.children)])
        else:
            yield indent + item.data
