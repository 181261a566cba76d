"""Grouping items by shape: which of their tokens are keywords, and which are fields.

Items are read from the left, all together, and part ways where they differ in more than a field. Shapes therefore
share their beginnings exactly, and a grammar made of them has no conflicts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from .items import Item, Token

LONGEST_SHAPE = 40
MOST_VERBS = 40
MOST_KEYWORDS = 8  # In a column other than the first.
LONGEST_TUPLE = 6  # More values than this in a row are a list, even if every item has as many.
LIST_SEPARATORS = (",", ";", "-", "/", "|")
END = Token("end", "", False)


class Keyword(NamedTuple):
    text: str


class Field(NamedTuple):
    kind: str  # A token's, or "operand" for a number or a word.
    values: frozenset[str]
    separator: str | None = None  # Of a list; empty if that is white space.


class Shape(NamedTuple):
    elements: list[Keyword | Field]
    items: list[Item]

    @property
    def fields(self) -> list[Field]:
        return [element for element in self.elements if isinstance(element, Field)]


class Cursor(NamedTuple):
    item: Item
    at: int

    def peek(self, ahead: int = 0) -> Token:
        return self.item.tokens[self.at + ahead] if self.at + ahead < len(self.item.tokens) else END

    def after(self, count: int = 1) -> Cursor:
        return Cursor(self.item, self.at + count)

    def tail(self) -> tuple[str, ...]:
        """Roughly what follows this token."""
        tokens = self.item.tokens[self.at + 1 : self.at + 1 + LONGEST_SHAPE]
        return tuple(each.text if each.kind == "word" and each.is_glued else each.kind for each in tokens)


def find_shapes(items: list[Item]) -> list[Shape]:
    """The shapes, in the order that the sample first shows them, or none if some item is too long to have one."""
    try:
        # A word that varies in one place is a name wherever else it stands, which takes a second look to know.
        first = _Grouper(items, set()).shapes()
        names = {value for shape in first for field in shape.fields if field.kind != "mark" for value in field.values}
        shapes = _Grouper(items, names).shapes()
    except _TooLong:
        return []
    order = {item.text: index for index, item in reversed(list(enumerate(items)))}
    return _loosen_operands(sorted(shapes, key=lambda shape: min(order[item.text] for item in shape.items)))


class _TooLong(Exception):
    pass


class _Grouper:
    def __init__(self, items: list[Item], names: set[str]) -> None:
        self.items, self.names = items, names
        self.columns: dict[str, set[int]] = defaultdict(set)
        for item in items:
            for at, token in enumerate(item.tokens):
                self.columns[token.text].add(at)

    def shapes(self) -> list[Shape]:
        return list(self._group([], [Cursor(item, 0) for item in self.items]))

    def _group(self, elements: list[Keyword | Field], cursors: list[Cursor]) -> Iterator[Shape]:
        if len(elements) > LONGEST_SHAPE:
            raise _TooLong
        if ended := [cursor.item for cursor in cursors if cursor.peek() is END]:
            yield Shape(elements, ended)
        going = [cursor for cursor in cursors if cursor.peek() is not END]
        keywords = self._keywords(going, is_first=not elements)
        by_keyword, by_kind = defaultdict(list), defaultdict(list)
        for cursor in going:
            if (token := cursor.peek()).text in keywords:
                by_keyword[token.text].append(cursor.after())
            else:
                by_kind["value" if token.kind in ("number", "word") else token.kind].append(cursor)
        for text, group in by_keyword.items():
            yield from self._group([*elements, Keyword(text)], group)
        for group in by_kind.values():
            field, rest = _field(group, elements)
            yield from self._group([*elements, field], rest)

    def _keywords(self, cursors: list[Cursor], is_first: bool) -> set[str]:
        marks = [cursor for cursor in cursors if cursor.peek().kind == "mark"]
        keywords = set() if _marks_vary(marks) else {cursor.peek().text for cursor in marks}
        words = [cursor for cursor in cursors if cursor.peek().kind == "word"]
        if words and _field(words, [])[0].separator:
            return keywords
        glued = {cursor.peek().text for cursor in words if cursor.peek().is_glued}
        if len(glued) == 1 or all(len(word) == 1 for word in glued):  # Labels, as in `x=1` and `R2`, and not names.
            keywords |= glued
        free = [cursor for cursor in words if cursor.peek().text not in keywords]
        for is_upper in (True, False):  # In `NOT x` and `x AND y`, case tells keywords from names.
            group = [cursor for cursor in free if cursor.peek().text.isupper() == is_upper]
            if group and (self._are_verbs(group) if is_first else self._are_keywords(group, len(group) == len(words))):
                keywords |= {cursor.peek().text for cursor in group}
        return keywords

    def _are_verbs(self, cursors: list[Cursor]) -> bool:
        verbs = {cursor.peek().text for cursor in cursors}
        if len(verbs) > MOST_VERBS or all(len(item.tokens) == 1 for item in self.items):
            return False
        if len(verbs) == 1:
            return True
        if len(set(map(Cursor.tail, cursors))) > 1:
            is_few = len(verbs) <= MOST_KEYWORDS or all(cursor.peek(1).kind != "mark" for cursor in cursors)
            return is_few and self._share_roaming(verbs) <= 0.5
        # Before one and the same word, they are the subjects of a sentence.
        are_subjects = len({cursor.peek(1) for cursor in cursors}) == 1 and cursors[0].peek(1).kind != "number"
        recur = len(cursors) > len(verbs)
        return len(verbs) <= MOST_KEYWORDS and recur and not are_subjects and not self._share_roaming(verbs)

    def _are_keywords(self, cursors: list[Cursor], is_alone: bool) -> bool:
        tails = defaultdict(set)
        for cursor in cursors:
            tails[cursor.peek().text].add(cursor.tail())
        names = [word for word in tails if len(word) == 1 or word in self.names or word[-1].isdigit()]
        if len(tails) > MOST_KEYWORDS or 2 * len(names) >= len(tails):
            return False
        if len(tails) == 1:
            return True
        if self._share_roaming(tails) >= 0.5 and any(len(word) <= 3 or len(tails[word]) > 1 for word in tails):
            return False
        # Words that decide what follows them are keywords, as are capitals among names.
        is_deciding = any(one.isdisjoint(other) for one, other in combinations(tails.values(), 2))
        return is_deciding or (not is_alone and cursors[0].peek().text.isupper())

    def _share_roaming(self, words: Collection[str]) -> float:
        """How many of these words also stand in other columns, as names do."""
        return sum(len(self.columns[word]) > 1 for word in words) / len(words)


def _marks_vary(cursors: list[Cursor]) -> bool:
    """Whether marks are data, as comparisons among the same operands and rows of `#..#` are."""
    marks = {cursor.peek().text for cursor in cursors}
    if any(len(mark) > 4 for mark in marks) and all(len(cursor.item.tokens) == 1 for cursor in cursors):
        return True
    return (
        len(marks) > (2 if any(cursor.tail() for cursor in cursors) else 1) and len(set(map(Cursor.tail, cursors))) == 1
    )


def _field(cursors: list[Cursor], before: list[Keyword | Field]) -> tuple[Field, list[Cursor]]:
    """The field at some cursors, which may be a list, and where each item goes on after it."""
    kinds = {cursor.peek().kind for cursor in cursors}
    kind = "operand" if len(kinds) > 1 else min(kinds)
    is_announced = any(isinstance(each, Keyword) and each.text.endswith("->") for each in before[-1:])
    for separator in (*LIST_SEPARATORS, "") if kinds <= {"number", "word"} else ():
        runs = [_run(cursor, kinds, separator) for cursor in cursors]
        spans = [2 * len(run) - 1 if separator else len(run) for run in runs]
        rest = list(map(Cursor.after, cursors, spans))
        lengths, following = set(map(len, runs)), {cursor.peek().kind for cursor in rest}
        is_list = len(lengths) > 1 or max(lengths) > (1 if is_announced else LONGEST_TUPLE)
        is_sentence = kind != "number" and not separator and (before or following != {"end"} or len(lengths) == 1)
        if is_list and len(following) == 1 and not is_sentence:
            return Field(kind, frozenset(text for run in runs for text in run), separator), rest
    return Field(kind, frozenset(cursor.peek().text for cursor in cursors)), [cursor.after() for cursor in cursors]


def _run(cursor: Cursor, kinds: set[str], separator: str) -> list[str]:
    texts, step = [cursor.peek().text], 2 if separator else 1
    while cursor.peek(step).kind in kinds and (not separator or cursor.peek(1).text == separator):
        cursor = cursor.after(step)
        texts.append(cursor.peek().text)
    return texts


def _loosen_operands(shapes: list[Shape]) -> list[Shape]:
    """In assembly code, other programs will have numbers where this one has registers, and the reverse."""
    fields = [field for shape in shapes for field in shape.fields]
    is_assembly = len(shapes) > 1 and all(
        isinstance(verb := shape.elements[0], Keyword)
        and len(verb.text) > 1
        and all(isinstance(each, Field) or each.text == "," for each in shape.elements[1:])
        for shape in shapes
    )
    registers = {value for field in fields if field.kind == "operand" for value in field.values}
    registers |= {value for field in fields if field.kind == "word" for value in field.values if len(value) == 1}
    if not is_assembly or not registers or all(field.kind == "word" for field in fields):
        return shapes

    def loosen(element: Keyword | Field) -> Keyword | Field:
        if isinstance(element, Field) and (element.kind == "number" or element.values & registers):
            return element._replace(kind="operand")
        return element

    return [shape._replace(elements=list(map(loosen, shape.elements))) for shape in shapes]
