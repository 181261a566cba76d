"""`here`: the node that an action was called for, on which the first pass can leave notes."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from typing import Any

from ..grammar.tree import Node


class Here:
    """Its own attributes are private to it, so that a note can have any other name."""

    __slots__ = ("__dict__", "__span")

    def __init__(self, text: str, line_starts: list[int], start: int, end: int) -> None:
        self.__span = text, line_starts, start, end

    @property
    def line(self) -> int:
        _, line_starts, start, _ = self.__span
        return bisect_right(line_starts, max(start, 0))

    @property
    def column(self) -> int:
        _, line_starts, start, _ = self.__span
        return max(start, 0) - line_starts[self.line - 1] + 1

    @property
    def text(self) -> str:
        text, _, start, end = self.__span
        return text[start:end] if start >= 0 else ""

    def __int__(self) -> int:
        """Its position."""
        return self.__span[2]

    def __repr__(self) -> str:
        return f"<here at {self.line}:{self.column}>"


class Sites:
    """The one `Here` of each node, which both passes share."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.heres: dict[Node, Here] = {}

    def of(self, node: Node, nearby: int) -> Here:
        """A node that covers no text is said to be `nearby`."""
        if node not in self.heres:
            span = (node.start, node.end) if node.start >= 0 else (nearby, nearby)
            self.heres[node] = Here(self.text, self._line_starts, *span)
        return self.heres[node]

    def outside(self, position: int) -> Here:
        """For code that belongs to no node, such as a result's."""
        return Here(self.text, self._line_starts, position, position)

    def adopt(self, text: str) -> None:
        """Nodes that are met from now on are in this text."""
        self.text = text
        vars(self).pop("_line_starts", None)

    def swap_notes(self, notes: dict[Node, dict[str, Any]]) -> dict[Node, dict[str, Any]]:
        """Give the nodes another run's notes, and take away those that they had."""
        former = {key: vars(here) for key, here in self.heres.items()}
        for key, here in self.heres.items():
            here.__dict__ = notes.get(key, {})
        return former

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]
