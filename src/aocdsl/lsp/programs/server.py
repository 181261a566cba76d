"""The requests that an editor can make about a program."""

from __future__ import annotations

from lsprotocol import types
from pygls.workspace import TextDocument

from ..document import LEGEND, Coloured, Document
from ..draft import ServerSetup
from ..server import Server
from . import analysis


class ProgramServer(Server[Document]):
    def __init__(self, setup: ServerSetup, language_path: str) -> None:
        super().__init__(setup)
        self.language = analysis.ServedLanguage(language_path, setup)
        self.handle(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, self._colour, LEGEND)
        self.handle(types.TEXT_DOCUMENT_COMPLETION, self._complete)

    def version_of(self, item: TextDocument) -> Document:
        return Document(item)

    async def examine(self, document: Document) -> None:
        self.publish(document, await self.checker.call(analysis.problems, self.language, document.draft))

    async def _colour(self, params: types.SemanticTokensParams) -> types.SemanticTokens:
        document = self.document(params.text_document.uri)
        found = await self.helper.call(analysis.colours, self.language, document.draft)
        return document.semantic_tokens(Coloured(span, "variable" if kind == "name" else kind) for span, kind in found)

    async def _complete(self, params: types.CompletionParams) -> types.CompletionList:
        document = self.document(params.text_document.uri)
        offset = document.offset(params.position)
        span, words = await self.helper.call(analysis.completions, self.language, document.draft, offset)
        kind = types.CompletionItemKind.Keyword
        items = [types.CompletionItem(word.strip(), kind=kind, text_edit=document.edit(span, word)) for word in words]
        return types.CompletionList(is_incomplete=True, items=items)  # The next character may begin another token.
