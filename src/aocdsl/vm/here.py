"""`here`: the node that an action was called for, on which the first pass can leave notes."""

from __future__ import annotations

from functools import cached_property, lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

from ..grammar.tree import Node, TextNode
from ..job.job import TextOffset
from ..support.lines import LineIndex
from ..support.source import Source

MOST_TEXTS_INDEXED = 8


class _Text:
    def __init__(self, source: Source, is_program: bool) -> None:
        self.source, self.is_program = source, is_program

    @cached_property
    def lines(self) -> LineIndex:
        return LineIndex(self.source.text)


class Here:
    """Its own attributes are private to it, so that a note can have any other name."""

    __slots__ = ("__dict__", "__size", "__start", "__text", "__weakref__")

    def __init__(self, text: _Text, start: int, end: int) -> None:
        self.__text, self.__start, self.__size = text, start, end - start  # A small integer takes no room.

    @property
    def line(self) -> int:
        return self.__text.lines.line_of(self.__start)

    @property
    def column(self) -> int:
        return self.__text.lines.line_and_column(max(self.__start, 0))[1]

    @property
    def text(self) -> str:
        return self.__text.source.text[self.__start : self.__start + self.__size] if self.__start >= 0 else ""

    @cached_property  # Unlike a property, this gives way to a note of the same name.
    def file(self) -> str:
        return self.__text.source.name

    def __position__(self) -> int:
        return self.__start if self.__text.is_program else TextOffset.of(self.__text.source, self.__start)

    def __repr__(self) -> str:
        return f"<here at {self.line}:{self.column}>"


def position_of(at: Node | Here | int) -> int:
    """The offset that `Meter.at` stands for."""
    if isinstance(at, Node):
        return TextOffset.of(at.source, at.start) if isinstance(at, TextNode) else at.start
    return at.__position__() if isinstance(at, Here) else at


class Sites(dict[Any, Here]):
    """The one `Here` of each node, which both passes share. It is made when code first asks for it.

    That of a `TextNode` is kept by the node, and not here.
    """

    def __init__(self, source: Source) -> None:
        self._program = _Text(source, is_program=True)
        self._of_texts: WeakKeyDictionary[Here, None] = WeakKeyDictionary()
        self._text_of = lru_cache(MOST_TEXTS_INDEXED)(partial(_Text, is_program=False))

    def __missing__(self, at: Node | Here | int) -> Here:
        """Code that belongs to no node, such as a result's, is at a mere position."""
        if isinstance(at, TextNode):
            return at.here or self._made(at, at.start, at.end)
        if isinstance(at, Node):
            return self._made(at, at.start, at.end)
        return at if isinstance(at, Here) else self.setdefault(at, Here(self._program, at, at))

    def mark(self, node: Node) -> Node | Here:
        """What a run is at in a node's action. One that covers no text is at the end of the token before it."""
        if node.start >= 0:
            return node
        return (node.here if isinstance(node, TextNode) else self.get(node)) or self._made(node, node.after, node.after)

    def adopt(self, source: Source) -> None:
        """Nodes that are met from now on are in this text."""
        self._program = _Text(source, is_program=True)

    def every(self) -> list[Here]:
        return [*self.values(), *self._of_texts]

    def swap_notes(self, notes: dict[Here, dict[str, Any]]) -> dict[Here, dict[str, Any]]:
        """Give the nodes another run's notes, and take away those that they had."""
        former = {here: vars(here) for here in self.every()}
        for here in former:
            here.__dict__ = notes.get(here, {})
        return former

    def _made(self, node: Node, start: int, end: int) -> Here:
        if not isinstance(node, TextNode):
            return self.setdefault(node, Here(self._program, start, end))
        node.here = here = Here(self._text_of(node.source), start, end)
        self._of_texts[here] = None
        return here
