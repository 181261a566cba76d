"""A program's AST in Lark's own classes, for those who call `Language.parse`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import lark

from ..support.lines import LineIndex
from . import tree


class Node(lark.Tree[lark.Token]):
    """A `lark.Tree` that knows the offsets at which it starts and ends in the program, or -1 if it covers no text."""

    def __init__(self, data: str, children: list[Any], meta: Any = None, start: int = -1, end: int = -1) -> None:
        super().__init__(data, children, meta)
        self.start = start
        self.end = end

    def walk(self) -> Iterator[tuple[int, Node | lark.Token]]:
        """Each node and token with its depth, parents first. Unlike Lark's visitors, this takes any depth."""
        return tree.walk(self)


def as_lark(root: tree.Node, text: str) -> Node:
    """Copy the tree of a text."""
    line_and_column = LineIndex(text + "\n").line_and_column

    def copy(item: tree.Node | tree.Token) -> Any:
        if isinstance(item, tree.Token):
            start, end = item.start_pos, item.end_pos
            return lark.Token(item.type, item.value, start, *line_and_column(start), *line_and_column(end), end)
        node = Node(item.data, [], None, item.start, item.end)
        unfilled.append((node, item))
        return node

    unfilled: list[tuple[Node, tree.Node]] = []
    whole: Node = copy(root)
    while unfilled:
        node, original = unfilled.pop()
        node.children += map(copy, original.children)
    return whole
