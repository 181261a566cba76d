"""Cutting a sample into items, and items into tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import brackets

SIGN = r"(?:(?<![\w)\]])|(?<=\s[A-Z]))[-+]"  # That of `X-1`, but not of `3-1` or `ab-1`.
NUMBER = rf"(?P<number>(?:{SIGN})?(?:(?<![0-9]\.)[0-9]+\.[0-9]+(?![.0-9]*\.[0-9])|(?<![0-9a-z.])\.[0-9]+|[0-9]+))"
# Brackets, quotes and commas stand alone; other marks join up, as in `<->`, but leave a number its sign.
MARK = r"""(?P<mark>[][(){},;"']|(?:(?![-+]\.?[0-9])[^\w\s\][(){},;"'])+|\S)"""
SPLIT_TOKENS = re.compile(rf"{NUMBER}|(?P<word>[^\W0-9]+)|{MARK}")
WHOLE_TOKENS = re.compile(rf"(?P<word>[0-9]*[^\W0-9]\w*)|{NUMBER}|{MARK}")
ROW_TOKENS = re.compile(r"(?P<text>\S+)")
GLUE = re.compile(r"[0-9=]|(?<=\b[A-Z])-?\.?[0-9]")
COMMENT = re.compile(r"(?:^|(?<=\s))(#|//|;) +[^\W\d]", re.MULTILINE)
ALL_KEPT = 3000  # Past this many items, only those that differ in more than their numbers are looked at.


class SampleToken(NamedTuple):
    kind: str  # "number", "word", "mark", "text", or "group" for all of a nest of brackets.
    text: str
    is_glued: bool  # To a neighbour, as the x of `3x2` and the y of `y=0` are.

    @property
    def outline(self) -> str:
        """What the members of a list have in common here."""
        return self.text if self.kind == "mark" else self.kind


class Item(NamedTuple):
    text: str
    tokens: list[SampleToken]


class Separation(NamedTuple):
    """How items are set apart."""

    by_lines: bool
    separator: str = ""
    comment: str = ""  # What starts one, if the sample has any.

    def items(self, sample: str) -> list[str]:
        text = re.sub(f"{re.escape(self.comment)}.*", "", sample) if self.comment else sample
        pieces = text.split("\n") if self.by_lines else [text]
        if self.separator:
            pieces = [piece for line in pieces for piece in brackets.split_outside(line, self.separator)]
        texts = list(filter(None, (piece.strip() for piece in pieces)))
        rare = {re.sub("[0-9]+", "0", text): text for text in texts[ALL_KEPT:]}
        return [*texts[:ALL_KEPT], *rare.values()]


def separations(sample: str) -> Iterator[Separation]:
    """The ways to read a sample, the likeliest first."""
    found = COMMENT.search(sample)
    comment = found[1] if found else ""
    # If the mark also stands glued to something, it is part of the language.
    is_data = comment and re.search(rf"^[^{comment[0]}\n]*\S{comment}", sample, re.MULTILINE)
    by_lines = Separation(True, "", "" if is_data else comment)
    lines = by_lines.items(sample)
    counts = {mark: sum(len(brackets.split_outside(line, mark)) - 1 for line in lines) for mark in ",;"}
    separator, count = max(counts.items(), key=lambda each: each[1])
    is_wrapped = all(line.endswith(separator) for line in lines[:-1])
    if is_wrapped and (count > 1 or (count == 1 and " " not in lines[0])):
        yield by_lines._replace(by_lines=False, separator=separator)
    yield by_lines
    if count >= 2 * len(lines) and not is_wrapped:
        yield by_lines._replace(separator=separator)


def tokenize(texts: list[str], pattern: re.Pattern[str]) -> list[Item]:
    nesting = brackets.that_nest(texts)
    return _split_initials([Item(text, list(_tokens(text, pattern, nesting))) for text in texts])


def tokens_within(group: str) -> list[SampleToken]:
    return list(_tokens(group, SPLIT_TOKENS, set()))


def _tokens(text: str, pattern: re.Pattern[str], nesting: set[str]) -> Iterator[SampleToken]:
    """A group that opens with one of the `nesting` brackets is one token."""
    groups = {start: end for start, end in brackets.outermost_groups(text) if text[start] in nesting}
    end = 0
    while found := pattern.search(text, end):
        start, end = found.span()
        if start in groups:
            end = groups[start]
            yield SampleToken("group", text[start:end], False)
        else:
            is_glued = text[start - 1 : start].isdigit() or bool(GLUE.match(text, end))
            yield SampleToken(str(found.lastgroup), found[0], is_glued)


def _split_initials(items: list[Item]) -> list[Item]:
    """Where other items start with a letter and a number, as `s1` does, `pa/b` starts with a letter and a name."""
    firsts = [item.tokens[0] for item in items]
    if not any(len(first.text) == 1 and first.kind == "word" and first.is_glued for first in firsts):
        return items
    split = []
    for item in items:
        first, *rest = item.tokens
        if first.kind == "word" and len(first.text) == 2 and not first.is_glued and rest and " " not in item.text:
            item = item._replace(
                tokens=[SampleToken("word", first.text[0], True), SampleToken("word", first.text[1], False), *rest]
            )
        split.append(item)
    return split
