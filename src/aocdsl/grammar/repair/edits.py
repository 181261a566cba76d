"""The changes to a text that count as one edit. Only the parser's point changes, and never the text itself."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from ..grammar import Grammar
from .recognisers import Point, Recogniser

QUOTES = "\"'`"
CURLY_QUOTES = "\u201c\u201d\u2018\u2019"
LONGEST_STRING = 200  # Characters, of one that has lost a quote.
WORD = re.compile(r"\w{1,30}(?!\w)")
BOUNDARY = re.compile(r"(?<!\w)|(?!\w)")  # Anywhere but inside a word.


def edits(parser: Recogniser, point: Point, line_end: int) -> Iterator[Point]:
    """The points after a token is inserted, deleted or replaced. The lines after the error's are left alone."""
    yield from _insertions(parser, point)
    _, start, end = parser.peek(point)
    shortened = [parser.skip(point, each) for each in _token_ends(parser, start, end, line_end) if each > point.offset]
    yield from shortened
    for each in shortened:
        yield from _insertions(parser, each)
    yield from parser.reindentations(point)


def boundaries(text: str, start: int, end: int) -> list[int]:
    """Where tokens may end, after `start` and up to `end`."""
    found = (match.start() for match in BOUNDARY.finditer(text, start + 1, end))
    return [offset for offset in found if not text[offset - 1].isspace()]


def _insertions(parser: Recogniser, point: Point) -> Iterator[Point]:
    for name in parser.expected(point.state):
        if name in parser.grammar.terminals and (after := parser.insert(point, name)):
            yield after
            yield from parser.reindentations(after)


def _token_ends(parser: Recogniser, start: int, end: int, line_end: int) -> list[int]:
    """The lexer depends on the parser, so text that is out of place has no one reading. These are likely."""
    text = parser.text
    if start > line_end or start == len(text):
        return []
    ends = [end, *_ends_of_broken_string(text, start, _quotes(parser.grammar))]
    if word := WORD.match(text, start):
        ends.append(word.end())
    guessed = parser.guess(start)[2]
    ends.append(guessed if start < guessed <= line_end else start + 1)
    return [each for each in dict.fromkeys(ends) if each > start]


@lru_cache(8)
def _quotes(grammar: Grammar) -> list[str]:
    return [quote for quote in QUOTES if any(quote in each.regex for each in grammar.terminals.values())]


def _ends_of_broken_string(text: str, start: int, quotes: list[str]) -> list[int]:
    """Where a line's quotes do not pair up, any stretch of it that starts or ends with one may be a string."""
    before = text[max(0, start - LONGEST_STRING) : start].rpartition("\n")[2]
    after = text[start : start + LONGEST_STRING].partition("\n")[0]
    line = re.sub(r"\\.", "", before + after)
    unpaired = [quote for quote in quotes if line.count(quote) % 2] + [each for each in CURLY_QUOTES if each in line]
    if not quotes or not unpaired or not after:
        return []
    return [end for end in boundaries(text, start, start + len(after)) if {after[0], text[end - 1]} & set(unpaired)]
