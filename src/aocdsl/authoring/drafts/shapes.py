"""Grouping items by shape: which of their tokens are keywords, and which are fields.

Items are read from the left, all together, and part ways where they differ in more than a field. Shapes therefore
share their beginnings exactly, and a grammar made of them has no conflicts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from .items import Item, SampleToken

LONGEST_SHAPE = 40
MOST_VERBS = 40
MOST_KEYWORDS = 8  # In a column other than the first.
LONGEST_TUPLE = 6  # More values than this in a row are a list, even if every item has as many.
LONGEST_PART = 8  # The tokens of one member of a list.
SEPARATORS = [(",",), (";",), (",", ";"), ("-",), ("/",), ("|",), ("->",), ()]
VALUES = {"number", "word"}
END = SampleToken("end", "", False)


class Keyword(NamedTuple):
    text: str


class Placeholder(NamedTuple):
    kind: str  # A token's, or "operand" for a number or a word.
    values: frozenset[str]


class Series(NamedTuple):
    """A list whose length varies."""

    part: list[Element]  # What each member is made of.
    separators: tuple[str, ...]  # Empty if white space separates them; two for lists of lists, the inner first.


Element = Keyword | Placeholder | Series


class Shape(NamedTuple):
    elements: list[Element]
    items: list[Item]

    @property
    def fields(self) -> list[Placeholder]:
        """All its fields, including those in its lists."""
        parts = (each.part if isinstance(each, Series) else [each] for each in self.elements)
        return [element for part in parts for element in part if isinstance(element, Placeholder)]


class Cursor(NamedTuple):
    item: Item
    at: int

    def peek(self, ahead: int = 0) -> SampleToken:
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

    def _group(self, elements: list[Element], cursors: list[Cursor]) -> Iterator[Shape]:
        if len(elements) > LONGEST_SHAPE:
            raise _TooLong
        if ended := [cursor.item for cursor in cursors if cursor.peek() is END]:
            yield Shape(elements, ended)
        going = [cursor for cursor in cursors if cursor.peek() is not END]
        keywords = self._keywords(going, is_first=not elements)
        # What looks like keywords may start a list: words that never recur, or labels, as in `X1 Y2 F3`.
        shortest = 1 if len(keywords) == len(going) else 2
        if elements and len(keywords) > 1 and (found := _series(going, elements, shortest)):
            yield from self._go_on(elements, *found)
            return
        by_keyword, by_kind = defaultdict(list), defaultdict(list)
        for cursor in going:
            if (token := cursor.peek()).text in keywords:
                by_keyword[token.text].append(cursor)
            else:
                by_kind["value" if token.kind in VALUES else token.kind].append(cursor)
        for text, group in by_keyword.items():
            found = _series(group, elements, shortest=2) if group[0].peek().kind == "mark" else None
            yield from self._go_on(elements, *(found or (Keyword(text), map(Cursor.after, group))))
        for group in by_kind.values():
            field = _field([cursor.peek() for cursor in group])
            yield from self._go_on(elements, *(_series(group, elements) or (field, map(Cursor.after, group))))

    def _go_on(self, elements: list[Element], element: Element, cursors: Iterable[Cursor]) -> Iterator[Shape]:
        return self._group([*elements, element], list(cursors))

    def _keywords(self, cursors: list[Cursor], is_first: bool) -> set[str]:
        marks = [cursor for cursor in cursors if cursor.peek().kind == "mark"]
        keywords = set() if _marks_vary(marks) else {cursor.peek().text for cursor in marks}
        words = [cursor for cursor in cursors if cursor.peek().kind == "word"]
        if words and (found := _series(words, [])) and found[0].separators:
            return keywords
        glued = {cursor.peek().text for cursor in words if cursor.peek().is_glued}
        if len(glued) == 1 or all(len(word) == 1 for word in glued):  # Labels, as in `x=1` and `R2`, and not names.
            keywords |= glued
        free = [cursor for cursor in words if cursor.peek().text not in keywords]
        # In `NOT x` and `x AND y`, case tells keywords from names. In `H => HO` and `Ca => CaF` it does not.
        has_cases = any(cursor.peek().text.isupper() and cursor.peek(1).kind in VALUES for cursor in free)
        for is_upper in (True, False):
            group = [cursor for cursor in free if (has_cases and cursor.peek().text.isupper()) == is_upper]
            if group and (self._are_verbs(group) if is_first else self._are_keywords(group, len(group) == len(words))):
                keywords |= {cursor.peek().text for cursor in group}
        return keywords

    def _are_verbs(self, cursors: list[Cursor]) -> bool:
        verbs = {cursor.peek().text for cursor in cursors}
        if len(verbs) > MOST_VERBS or all(len(item.tokens) == 1 for item in self.items):
            return False
        if len(verbs) == 1:
            return True
        recur, (second, *others) = len(cursors) > len(verbs), {cursor.peek(1) for cursor in cursors}
        if len(verbs) > 2 and not recur and not others and second.kind == "mark" and second.text != "(":
            return False  # They name their items, as in `ab: 1 2`.
        if len(set(map(Cursor.tail, cursors))) > 1:
            is_few = len(verbs) <= MOST_KEYWORDS or all(cursor.peek(1).kind != "mark" for cursor in cursors)
            return is_few and self._share_roaming(verbs) <= 0.5
        # Before one and the same word, they are the subjects of a sentence.
        are_subjects = not others and second.kind != "number"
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


def _field(tokens: Collection[SampleToken]) -> Placeholder:
    kinds = {token.kind for token in tokens}
    return Placeholder("operand" if len(kinds) > 1 else min(kinds), frozenset(token.text for token in tokens))


def _series(cursors: list[Cursor], before: list[Element], shortest: int = 1) -> tuple[Series, list[Cursor]] | None:
    """The list at some cursors, if there is one, and where each item goes on after it."""
    outline: list[set[str]] = []  # What may stand at each place in a member.
    for size in range(1, LONGEST_PART + 1):
        outline.append({cursor.peek(size - 1).outline for cursor in cursors})
        if "end" in outline[-1] or (len(outline[-1]) > 1 and outline[-1] != VALUES):
            return None
        if size < shortest or not any(kinds <= VALUES for kinds in outline):
            continue
        following = {cursor.peek(size) for cursor in cursors}
        for separators in SEPARATORS:
            if not any(each.text in separators if separators else each.outline in outline[0] for each in following):
                continue  # No item has a second member.
            runs = [_members(cursor, outline, separators) for cursor in cursors]
            rest = [run[-1].after(size) for run in runs]
            if _is_list(set(map(len, runs)), outline, separators, before, {cursor.peek() for cursor in rest}):
                columns = [{member.peek(at) for run in runs for member in run} for at in range(size)]
                return Series([_element(column, size) for column in columns], separators), rest
    return None


def _members(cursor: Cursor, outline: list[set[str]], separators: tuple[str, ...]) -> list[Cursor]:
    members, size = [cursor], len(outline)
    while not separators or members[-1].peek(size).text in separators:
        member = members[-1].after(size + 1 if separators else size)
        is_one_word = not separators and size == 1 and member.peek().is_glued  # As `0X1` is.
        if is_one_word or not all(member.peek(at).outline in kinds for at, kinds in enumerate(outline)):
            break
        members.append(member)
    return members


def _is_list(
    lengths: set[int],
    outline: list[set[str]],
    separators: tuple[str, ...],
    before: list[Element],
    after: set[SampleToken],
) -> bool:
    """Numbers and separated values are readily a list. Words in a row and longer members need more to show it."""
    previous = before[-1].text if before and isinstance(before[-1], Keyword) else ""
    following = {token.kind for token in after}
    if len(following) > 1:
        return False
    if len(outline) == 1 and (separators or outline == [{"number"}]):
        is_announced = previous.endswith("->") and not any(Keyword(each) in before for each in separators)
        return len(lengths) > 1 or max(lengths) > (1 if is_announced else LONGEST_TUPLE)
    if len(outline) == 1 and not before and after == {END}:
        return len(lengths) > 1
    is_sentence = len(outline) == 1 and (len(after) > 1 or (bool(before) and (previous or "a").isalpha()))
    return len(lengths) > 2 and not following & VALUES and not is_sentence


def _element(column: set[SampleToken], size: int) -> Element:
    first, *others = column
    is_fixed = size > 1 and first.kind != "number" and all(other.text == first.text for other in others)
    return Keyword(first.text) if is_fixed else _field(column)


def _loosen_operands(shapes: list[Shape]) -> list[Shape]:
    """In assembly code, other programs will have numbers where this one has registers, and the reverse."""
    fields = [field for shape in shapes for field in shape.fields]
    is_assembly = len(shapes) > 1 and all(
        isinstance(verb := shape.elements[0], Keyword)
        and len(verb.text) > 1
        and all(not isinstance(each, Keyword) or each.text == "," for each in shape.elements[1:])
        for shape in shapes
    )
    registers = {value for field in fields if field.kind == "operand" for value in field.values}
    registers |= {value for field in fields if field.kind == "word" for value in field.values if len(value) == 1}
    if not is_assembly or not registers or all(field.kind == "word" for field in fields):
        return shapes

    def loosen(element: Element) -> Element:
        if isinstance(element, Series):
            return element._replace(part=list(map(loosen, element.part)))
        if isinstance(element, Placeholder) and (element.kind == "number" or element.values & registers):
            return element._replace(kind="operand")
        return element

    return [shape._replace(elements=list(map(loosen, shape.elements))) for shape in shapes]
