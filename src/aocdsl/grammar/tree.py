"""A program's AST. There is one node or token for every few bytes of a program, so they are kept small."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from ..support.source import Source
from .productions import Missing, Production, gapped_rules

DEEPEST_INDENT = 30
MOST_SHARED = 4096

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


class Gapped(NamedTuple):
    """The children of a spliced rule, when some optional ones are missing."""

    children: list[Any]
    missing: tuple[Missing, ...]


def builders(
    productions: list[Production],
    maker: Callable[[Production], Reducer] | None = None,
    splicer: Callable[[Production], Reducer] | None = None,
) -> list[Reducer | None]:
    """Reducers that shape the tree as Lark does. A rule whose children take its place gives them as a list.

    A `maker` gives what is called in place of making each node of a production, and a `splicer` each such list.
    """
    gapped = gapped_rules(productions)

    def build(production: Production) -> Reducer | None:
        if splicer and production.is_spliced and production.rule not in gapped:
            return splicer(production)
        return _builder(production, maker or node_maker)

    return [_placing_missing(each, build) if _moves_missing(each, gapped) else build(each) for each in productions]


def _moves_missing(production: Production, gapped: Container[str]) -> bool:
    """Whether the places of the missing children are known only once the spliced ones are."""
    children = production.children
    if production.missing and (
        production.is_spliced or any(each.is_spliced for each in children[: production.missing[-1].before])
    ):
        return True
    return any(each.name in gapped for each in children)


def _placing_missing(production: Production, build: Callable[[Production], Reducer | None]) -> Reducer:
    """Each node gets a copy of the production, which says where among all its children some are missing."""
    written = production.as_written()
    builder_for = lru_cache(MOST_SHARED)(lambda missing: build(production._replace(missing=missing)))

    def reduce(children: tuple[Any, ...], start: int, end: int) -> Any:
        plain: list[Any] = []
        missing: list[Missing] = []
        count = 0
        for index, part in written:
            if isinstance(part, Missing):
                missing.append(Missing(count, part.symbols))
                continue
            if type(child := children[index]) is Gapped:
                if index in production.inherits:
                    missing += (Missing(count + before, symbols) for before, symbols in child.missing)
                child = child.children
            plain.append(child)
            count += len(child) if type(child) is list else 1
        builder = builder_for(tuple(missing))
        value = builder(tuple(plain), start, end) if builder else plain[-1]
        return Gapped(value, tuple(missing)) if missing and production.is_spliced else value

    return reduce


def _builder(production: Production, maker: Callable[[Production], Reducer]) -> Reducer | None:
    is_spliced = [symbol.is_spliced for symbol in production.children]
    gives_way = production.collapses and is_spliced == [False]
    if gives_way or (production.is_spliced and is_spliced == [True]):
        return None if production.symbols[-1].kept else lambda children, start, end: children[0]
    if production.is_spliced and is_spliced == [True, False]:
        return _append
    flatten = _flattener(is_spliced)
    if production.is_spliced:
        return lambda children, start, end: flatten(children)
    make = maker(production)
    if not any(is_spliced):
        return make

    def build(children: tuple[Any, ...], start: int, end: int) -> Any:
        flat = flatten(children)
        return flat[0] if production.collapses and len(flat) == 1 else make(tuple(flat), start, end)

    return build


def node_maker(production: Production, kind: type[Node] = Node) -> Reducer:
    new = object.__new__  # Calling the class takes twice as long.

    def make(children: tuple[Any, ...], start: int, end: int) -> Node:
        node = new(kind)
        node.production = production
        node.children = children
        node.start, node.size = (start, end - start) if start < end else (-1, end)
        return node

    return make


def thrifty_maker(keys: Container[str]) -> Callable[[Production], Reducer]:
    """A maker under which the nodes of these productions share their equal tokens, which so have no position."""
    token = lru_cache(MOST_SHARED)(lambda terminal, value: Token(terminal, value, -1))
    tokens = lru_cache(MOST_SHARED)(lambda children: children)

    def maker(production: Production) -> Reducer:
        make, are_tokens = node_maker(production), [symbol.is_terminal for symbol in production.children]
        together = tokens if all(are_tokens) else tuple

        def make_sharing(children: tuple[Any, ...], start: int, end: int) -> Any:
            shared = tuple([token(each.type, each.value) if type(each) is Token else each for each in children])
            return make(together(shared), start, end)

        return make_sharing if production.key in keys and are_tokens else make

    return maker


def _append(children: tuple[Any, ...], start: int, end: int) -> Any:
    """One more round of a repetition, which is most of what a long program is."""
    items, item = children
    items.append(item)
    return items


def _flattener(is_spliced: list[bool]) -> Callable[[tuple[Any, ...]], list[Any]]:
    def flatten(children: tuple[Any, ...]) -> list[Any]:
        flat: list[Any] = []
        for child in children:
            if type(child) is not list:
                flat.append(child)
            elif flat:
                flat += child
            else:
                flat = child  # Taken over, not copied, so that a long list grows in linear time.
        return flat

    return list if not any(is_spliced) else itemgetter(0) if is_spliced == [True] else flatten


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
