"""The reducers that make a tree of a program as it is parsed, shaped as Lark shapes it."""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from .productions import Missing, Production, gapped_rules
from .tree import Node, Reducer, Token

MOST_SHARED = 4096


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
