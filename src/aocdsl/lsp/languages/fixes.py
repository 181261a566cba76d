"""Quick fixes: writing an action that is missing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..draft import Problem, Span
from .arguments import stub, unwritten
from .file import LanguageFile
from .index import RULE, Meaning
from .layout import ACTIONS
from .navigation import extent

MOST_ACTIONS = 12


class Fix(NamedTuple):
    title: str
    span: Span
    text: str
    mends: list[Problem]


def fixes(file: LanguageFile, lines: Span, problems: list[Problem]) -> Iterator[Fix]:
    """The fixes on offer for some whole lines, each with the problems that it mends."""
    for word, label in list(dict.fromkeys(_missing_actions(file, lines)))[:MOST_ACTIONS]:
        mended = [each for each in problems if re.search(rf"value.* from .*\b{label}\b", each.message)]
        yield Fix(f"Write the action `{word} {label}`", *_insertion(file, word, label), mended)


def _missing_actions(file: LanguageFile, lines: Span) -> Iterator[tuple[str, str]]:
    """The actions that the rules on these lines lack, and those whose values the actions on them need."""
    mentions = [
        each for each in file.index.mentions if each.defines and each.meaning.space == RULE and each.span.touches(lines)
    ]
    for _, (_, name), word in mentions if mentions and file.passes else ():
        if word in ACTIONS:
            shapes, actions = file.passes[word].shapes, file.passes[word].actions
            misfits = [misfit for key in actions if actions[key].node.name == name for misfit in shapes.bind(key)[1]]
            yield from ((word, label) for misfit in misfits for label in sorted(misfit.lacking))
        elif name in unwritten(file, "on"):
            yield "on", name


def _insertion(file: LanguageFile, word: str, label: str) -> tuple[Span, str]:
    """Where a new action goes, and its text: after the last action of its pass, or else after its rule."""
    kin = [part for part in file.parts if part.word == word]
    model = next(reversed(kin or file.parts), None)
    mark = file.draft.text[file.draft.line_at(model.span.start).start : model.span.start] if model else "//@ "
    line = mark + stub(file, word, label)
    if kin:
        return Span(kin[-1].span.end, kin[-1].span.end), "\n" + line
    start = next((each.span.start for each in file.index.definitions(Meaning(RULE, label))), len(file.draft.text))
    rules = [extent(file, each) for each in file.index.mentions if each.defines == "rule" and each.span.start <= start]
    end = rules[-1].end if rules else len(file.draft.text)
    return Span(end, end), "\n\n" + line
