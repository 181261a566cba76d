"""A first draft of a language file: from nothing, or with its grammar inferred from a sample program."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...api import loads
from ...support.errors import Error, UsageError
from ...support.source import Source
from ..display import counted
from .items import ROW_TOKENS, SPLIT_TOKENS, WHOLE_TOKENS, Item, Separation, separations, tokenize
from .shapes import Keyword, Placeholder, Series, Shape, find_shapes
from .writer import DraftWriter

MOST_SHAPES = 60
LONGEST_EXAMPLE = 100

STARTER = """\
// A counter that goes up and down. Replace it with your own language.

//@ param first = 0
//@ state total = first

start: op*

op: "up" INT   -> up
  | "down" INT -> down

//@ on up(n):   total += n
//@ on down(n): total -= n

//@ result part1 = total

//@ always "only down makes it smaller": "down" in source or part1 >= first

//@ example "up and partly down again" (first=10):
//@   | up 5
//@   | down 2
//@   part1 == 13

%import common (INT, WS)
%ignore WS
"""


class GrammarDraft(NamedTuple):
    text: str
    summary: str


def from_sample(sample: Source) -> GrammarDraft:
    """The likeliest draft that really runs on the sample."""
    if not sample.text.strip():
        raise UsageError(f"{sample.name} is empty, so there is nothing to make a grammar from")
    name = os.path.basename(sample.name)
    for separation, shapes in _readings(sample.text):
        writer = DraftWriter(separation, shapes)
        if _runs(text := writer.text(name), sample):
            return GrammarDraft(
                text, f"found {counted(len(shapes), 'shape')} of {writer.rule}: {', '.join(writer.aliases)}"
            )
    line = sample.text.strip().split("\n")[0][:LONGEST_EXAMPLE].strip()
    anything = Shape([Placeholder("text", frozenset())], [Item(line, [])])
    summary = "found no structure in lines or comma-separated items, so the draft takes each line as text"
    return GrammarDraft(DraftWriter(Separation(by_lines=True), [anything]).text(name), summary)


def _readings(sample: str) -> list[tuple[Separation, list[Shape]]]:
    choices = list(separations(sample))
    readings = [(separation, shapes) for separation in choices for shapes in _groupings(separation.items(sample))]
    # A later layout goes first only if it is far simpler.
    readings.sort(key=lambda reading: _size(reading[1]) * 3 ** choices.index(reading[0]))
    rows = Separation(by_lines=True).items(sample)
    if len(rows) > 1 and len(set(map(len, rows))) == 1 and not any(re.search(r"[\s,]", row) for row in rows):
        is_map = not readings or (len(readings[0][1]) > 1 and not re.search("[0-9]", sample))
        readings.insert(
            0 if is_map else len(readings), (Separation(by_lines=True), find_shapes(tokenize(rows, ROW_TOKENS)))
        )
    return readings


def _groupings(texts: list[str]) -> Iterator[list[Shape]]:
    """With digits apart from letters, as in `3x2`; or as parts of names, as in `r2`, if that takes fewer shapes."""
    split, whole = (find_shapes(tokenize(texts, pattern)) for pattern in (SPLIT_TOKENS, WHOLE_TOKENS))
    if _is_structure(split):
        yield split
    # A letter before a number at the start, as in `R2`, says what to do; it is no part of a name.
    has_initials = sum(bool(re.match(r"[^\W\d][0-9]+\b", text)) for text in texts) * 3 > len(texts)
    if _is_structure(whole) and not has_initials and (len(whole) < len(split) or not _is_structure(split)):
        yield whole


def _is_structure(shapes: list[Shape]) -> bool:
    """A shape that is seen once is believed only if it looks like an instruction, and prose does not."""
    lone = [shape for shape in shapes if len(shape.items) == 1]
    doubtful = [shape for shape in lone if not _looks_like_instruction(shape, is_only=len(shapes) == 1)]
    return 0 < len(shapes) <= MOST_SHAPES and 4 * len(doubtful) <= sum(len(shape.items) for shape in shapes)


def _looks_like_instruction(shape: Shape, is_only: bool) -> bool:
    marks = [each.text for each in shape.elements if isinstance(each, Keyword) and not each.text[0].isalnum()]
    if any(marks.count(opening) != marks.count(closing) for opening, closing in ("()", "[]", "{}")):
        return False
    if any(field.kind in ("number", "operand") for field in shape.fields):
        return len(shape.elements) <= (20 if is_only or isinstance(shape.elements[0], Keyword) else 8)
    return len(shape.elements) <= 4 and not {".", "!", "?"} & set(marks)


def _size(shapes: list[Shape]) -> int:
    """A shape that nothing confirms counts double."""
    return sum(
        (len(each.part) + 2 if isinstance(each, Series) else 1) * (2 if len(shape.items) == 1 else 1)
        for shape in shapes
        for each in shape.elements
    )


def _runs(text: str, sample: Source) -> bool:
    try:
        loads(text).run(sample.text, engine="auto" if sample.size > 1 << 18 else "vm")
    except Error:
        return False
    return True
