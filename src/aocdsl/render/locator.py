"""Where in a program a step's instruction is."""

from __future__ import annotations

import re
from bisect import bisect_right

from ..grammar.grammar import Grammar
from ..grammar.tree import Node

LONGEST_GAP = 1000  # How far to look for a token that the tree has dropped.


class Locator:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self.text = text
        self._terminals = grammar.terminals
        self._line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]

    def line_of(self, offset: int) -> int:
        return max(1, bisect_right(self._line_starts, offset))

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self._line_starts[line - 1] + 1

    def end_of(self, node: Node) -> int:
        """Nodes know only their starts. One ends after its last kept token and the dropped tokens that follow it."""
        dropped: list[str] = []  # Last first.
        end, last = node.start, node
        while isinstance(last, Node):
            end = max(end, last.start)
            for symbol in reversed(last.production.symbols):
                if symbol.kept:
                    break
                dropped.append(symbol.name)
            if not last.children:
                break
            last = last.children[-1]
        else:
            end = last.end_pos
        for name in reversed(dropped):
            if found := re.compile(self._terminals[name].regex).search(self.text, end, end + LONGEST_GAP):
                end = found.end()
        return max(node.start + len(self.text[node.start : end].rstrip()), node.start + 1)
