"""One version of an open language file, and the answers to an editor's questions about it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from lsprotocol import types

from ..document import Document
from ..draft import Problem, ServerSetup, Span
from . import navigation
from .colours import colours
from .completion import completions
from .file import LanguageFile
from .fixes import fixes
from .hover import hover
from .shadow import Shadow

RUN_EXAMPLES = "aocdsl.runExamples"  # It takes a document's URI, and may take the line of one example, from 0.


class FileVersion:
    def __init__(self, document: Document, setup: ServerSetup, former: FileVersion | None) -> None:
        self.document = document
        self.file: LanguageFile = LanguageFile(document.draft, former.file if former else None)
        self.findings: list[Problem] = []
        self.hints: list[Problem] = []
        self.failures: dict[int, list[Problem]] = {}  # By the line of each example that has been run.
        self._shadow = cache(partial(Shadow, self.file, setup))

    @property
    def problems(self) -> list[Problem]:
        marked = {each.span for each in self.findings}
        hints = (each for each in self.hints if each.span not in marked)  # A problem there says enough.
        return [*self.findings, *hints, *(each for found in self.failures.values() for each in found)]

    def colours(self, params: types.SemanticTokensParams) -> types.SemanticTokens:
        return self.document.semantic_tokens(colours(self.file))

    def hover(self, params: types.HoverParams) -> types.Hover | None:
        if not (found := hover(self.file, self._shadow, self.document.offset(params.position))):
            return None
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, found[1]), self.document.range(found[0]))

    def completions(self, params: types.CompletionParams) -> types.CompletionList:
        items = completions(self.document, self.file, self._shadow, self.document.offset(params.position))
        return types.CompletionList(is_incomplete=False, items=items)

    def definitions(self, params: types.DefinitionParams) -> list[types.Location]:
        return navigation.definitions(self.document, self.file, self._shadow, self.document.offset(params.position))

    def references(self, params: types.ReferenceParams) -> list[types.Location]:
        offset, is_whole = self.document.offset(params.position), params.context.include_declaration
        return list(map(self.document.location, navigation.references(self.file, offset, is_whole)))

    def highlights(self, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
        spans = navigation.references(self.file, self.document.offset(params.position))
        return [types.DocumentHighlight(self.document.range(span)) for span in spans]

    def outline(self, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
        return navigation.outline(self.document, self.file)

    def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
        """Running examples is among them, for editors that show no lenses."""
        document, chosen = self.document, self.document.span(params.range)
        lines = Span(document.draft.line_at(chosen.start).start, document.draft.line_at(chosen.end).end)
        actions = [
            types.CodeAction(
                fix.title,
                types.CodeActionKind.QuickFix,
                list(map(document.diagnostic, fix.mends)) or None,
                edit=types.WorkspaceEdit({document.uri: [document.edit(fix.span, fix.text)]}),
            )
            for fix in fixes(self.file, lines, [each for each in self.findings if each.span.touches(lines)])
        ]
        runs = {each.title: each for span, each in self._runs() if span.touches(lines) and not params.context.only}
        return [*actions, *runs.values()]

    def lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        heads = ((self.document.draft.line_at(span.start), command) for span, command in self._runs())
        return [types.CodeLens(self.document.range(head), command) for head, command in heads]

    def _runs(self) -> Iterator[tuple[Span, types.Command]]:
        uri, examples = self.document.uri, [part for part in self.file.parts if part.word == "example"]
        for part in examples:
            yield part.span, types.Command("Run example", RUN_EXAMPLES, arguments=[uri, part.lines[0].number - 1])
            if len(examples) > 1:
                yield part.span, types.Command(f"Run all {len(examples)}", RUN_EXAMPLES, arguments=[uri])
