"""Where in a program a step's instruction is."""

from __future__ import annotations

import re
from bisect import bisect_right

from ..grammar.tree import Node


class Locator:
    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]

    def line_of(self, offset: int) -> int:
        return max(1, bisect_right(self._line_starts, offset))

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self._line_starts[line - 1] + 1

    def end_of(self, node: Node) -> int:
        """Where a node's text ends, without the line end that it may take."""
        return max(node.start + len(self.text[node.start : node.end].rstrip()), node.start + 1)
