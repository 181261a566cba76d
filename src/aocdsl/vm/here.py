"""`here`: the node that an action was called for, on which the first pass can leave notes."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..grammar.tree import Node
from ..support.source import Source


class Here:
    """Its own attributes are private to it, so that a note can have any other name."""

    __slots__ = ("__dict__", "__program", "__size", "__start")

    def __init__(self, program: tuple[str, Sequence[int]], start: int, end: int) -> None:
        """`program` is a text, with the offsets at which its lines start."""
        self.__program, self.__start, self.__size = program, start, end - start  # A small integer takes no room.

    @property
    def line(self) -> int:
        return bisect_right(self.__program[1], max(self.__start, 0))

    @property
    def column(self) -> int:
        return max(self.__start, 0) - self.__program[1][self.line - 1] + 1

    @property
    def text(self) -> str:
        return self.__program[0][self.__start : self.__start + self.__size] if self.__start >= 0 else ""

    def __int__(self) -> int:
        """Its position."""
        return self.__start

    def __repr__(self) -> str:
        return f"<here at {self.line}:{self.column}>"


class Sites(dict[Any, Here]):
    """The one `Here` of each node, which both passes share. It is made when code first asks for it."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __missing__(self, at: Node | Here | int) -> Here:
        """Code that belongs to no node, such as a result's, is at a mere position."""
        if isinstance(at, Here):
            return at
        here = self[at] = Here(self._program, int(at), at.end if isinstance(at, Node) else at)
        return here

    def mark(self, node: Node, nearby: int) -> Node | Here:
        """What a run is at in a node's action. A node that covers no text is said to be `nearby`."""
        return node if node.start >= 0 else self.setdefault(node, Here(self._program, nearby, nearby))

    def adopt(self, source: Source) -> None:
        """Nodes that are met from now on are in this text."""
        self._source = source
        vars(self).pop("_program", None)

    def swap_notes(self, notes: dict[Node, dict[str, Any]]) -> dict[Node, dict[str, Any]]:
        """Give the nodes another run's notes, and take away those that they had."""
        former = {key: vars(here) for key, here in self.items()}
        for key, here in self.items():
            here.__dict__ = notes.get(key, {})
        return former

    @cached_property
    def _program(self) -> tuple[str, Sequence[int]]:
        text = self._source.text
        return text, array("q", (line.start() for line in re.finditer("(?m)^", text)))
