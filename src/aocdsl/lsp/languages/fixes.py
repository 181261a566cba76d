"""Code actions and lenses: writing an action that is missing, and running examples."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lsprotocol import types

from ..draft import Span
from .arguments import stub, unwritten
from .file import LanguageFile
from .index import RULE, Meaning
from .layout import ACTIONS
from .navigation import extent
from .version import FileVersion

MOST_ACTIONS = 12
RUN_EXAMPLES = "aocdsl.runExamples"  # It takes a document's URI, and may take the line of one example, from 0.


def code_actions(version: FileVersion, params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
    """Running examples is among them, for editors that show no lenses."""
    chosen = version.span(params.range)
    lines = Span(version.draft.line_at(chosen.start).start, version.draft.line_at(chosen.end).end)
    missing = list(dict.fromkeys(_missing_actions(version.file, lines)))[:MOST_ACTIONS]
    runs = {each.title: each for span, each in _runs(version) if span.touches(lines) and not params.context.only}
    return [*(_fix(version, lines, word, label) for word, label in missing), *runs.values()]


def lenses(version: FileVersion, _: types.CodeLensParams) -> list[types.CodeLens]:
    return [types.CodeLens(version.range(version.draft.line_at(span.start)), each) for span, each in _runs(version)]


def _runs(version: FileVersion) -> Iterator[tuple[Span, types.Command]]:
    uri, examples = version.uri, [part for part in version.file.parts if part.word == "example"]
    for part in examples:
        yield part.span, types.Command("Run example", RUN_EXAMPLES, arguments=[uri, part.lines[0].number - 1])
        if len(examples) > 1:
            yield part.span, types.Command(f"Run all {len(examples)}", RUN_EXAMPLES, arguments=[uri])


def _fix(version: FileVersion, lines: Span, word: str, label: str) -> types.CodeAction:
    """The fix that writes an action, with the problems on some lines that it mends."""
    problems = (each for each in version.findings if each.span.touches(lines))
    mended = [version.diagnostic(each) for each in problems if re.search(rf"value.* from .*\b{label}\b", each.message)]
    edit = types.WorkspaceEdit({version.uri: [version.edit(*_insertion(version.file, word, label))]})
    title = f"Write the action `{word} {label}`"
    return types.CodeAction(title, types.CodeActionKind.QuickFix, mended or None, edit=edit)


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
    mark = file.draft.before(model.span.start) if model else "//@ "
    line = mark + stub(file, word, label)
    if kin:
        return Span(kin[-1].span.end, kin[-1].span.end), "\n" + line
    start = next((each.span.start for each in file.index.definitions(Meaning(RULE, label))), len(file.draft.text))
    rules = [extent(file, each) for each in file.index.mentions if each.defines == "rule" and each.span.start <= start]
    end = rules[-1].end if rules else len(file.draft.text)
    return Span(end, end), "\n\n" + line
