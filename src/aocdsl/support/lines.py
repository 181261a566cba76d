"""Finding the lines of many offsets in one text."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right


class LineIndex:
    """Lines and columns count from 1."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = array("q", (line.start() for line in re.finditer("(?m)^", text)))

    def line_of(self, offset: int) -> int:
        return max(1, bisect_right(self._starts, offset))

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self._starts[line - 1] + 1
