"""An editor, as far as the tests of the language server need one. It speaks through pytest-lsp's client."""

import asyncio
import itertools
from contextlib import asynccontextmanager

from helpers import COMMAND
from lsprotocol import types
from pytest_lsp import client_capabilities
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, LanguageClient, register_lsp_features

CURSOR = "‸"
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}
PATIENCE = 120  # It only keeps a fault from hanging.
ERROR, WARNING, INFORMATION, HINT = types.DiagnosticSeverity


@asynccontextmanager
async def started(folder, *arguments, encoding="utf-16"):
    editor = Editor(folder, encoding)
    await editor.client.start_io(*COMMAND, "lsp", *map(str, arguments), cwd=folder)
    capabilities = client_capabilities("neovim")
    capabilities.general.position_encodings = [encoding]
    reply = await editor.client.initialize_session(types.InitializeParams(capabilities))
    editor.legend = reply.capabilities.semantic_tokens_provider.legend
    try:
        yield editor
    finally:
        await editor.client.shutdown_session()
        await editor.client.stop()


class Editor:
    def __init__(self, folder, encoding):
        self.folder, self.encoding, self.published, self.files = folder, encoding, [], []
        self.client, self._numbers = LanguageClient(), itertools.count()
        features = {types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: self.published.append(params)}
        register_lsp_features(self.client, DEFAULT_CLIENT_FEATURES | features)

    def open(self, text, name=None):
        """The text may mark the cursor. A file that is given a name is saved under it."""
        path = self.folder / (name or f"unsaved{next(self._numbers)}.lark")
        file = File(self, path, text)
        if name:
            path.write_bytes(file.text.encode())
        item = types.TextDocumentItem(file.uri, "lark", file.version, file.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.files.append(file)
        return file

    def close_all(self):
        """Or the server would go on to compile them."""
        while self.files:
            self.files[-1].close()


class File:
    def __init__(self, editor, path, text):
        self.editor, self.client, self.path, self.uri, self.version = editor, editor.client, path, path.as_uri(), 0
        self.id = types.TextDocumentIdentifier(self.uri)
        self._hold(text)

    def change(self, text):
        self._hold(text)
        self.version += 1
        whole = types.TextDocumentContentChangeWholeDocument(self.text)
        versioned = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, [whole]))

    def point(self, text):
        """Move the cursor, with no edit."""
        assert text.replace(CURSOR, "") == self.text
        self._hold(text)
        return self

    def save(self):
        self.path.write_bytes(self.text.encode())
        self.editor.published[:] = [each for each in self.editor.published if each.uri != self.uri]
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id))

    def close(self):
        self.editor.files.remove(self)
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def apply(self, edit):
        start, end = self._offset(edit.range.start), self._offset(edit.range.end)
        self.change(self.text[:start] + edit.new_text + self.text[end:])

    def under(self, range):
        return self.text[self._offset(range.start) : self._offset(range.end)]

    async def diagnostics(self, until=lambda found: True):
        """The latest for this version."""
        async with asyncio.timeout(PATIENCE):
            while True:
                mine = [each for each in self.editor.published if (each.uri, each.version) == (self.uri, self.version)]
                if mine and until(mine[-1].diagnostics):
                    return list(mine[-1].diagnostics)
                await asyncio.sleep(0.002)

    async def problems(self):
        """The severity, the marked text and the message of each, but for hints."""
        found = await self.diagnostics()
        return [(each.severity, self.under(each.range), each.message) for each in found if each.severity != HINT]

    async def colours(self):
        reply = await self.client.text_document_semantic_tokens_full_async(types.SemanticTokensParams(self.id))
        line = column = 0
        found = []
        for down, right, length, colour, _ in zip(*[iter(reply.data)] * 5, strict=True):
            line, column = line + down, right + (0 if down else column)
            range = types.Range(types.Position(line, column), types.Position(line, column + length))
            found.append((self.under(range), self.editor.legend.token_types[colour]))
        return found

    async def hover(self):
        reply = await self.client.text_document_hover_async(types.HoverParams(self.id, self.cursor))
        return reply.contents.value if reply else ""

    async def completions(self):
        reply = await self.client.text_document_completion_async(types.CompletionParams(self.id, self.cursor))
        return {item.label: item for item in reply.items}

    async def definitions(self):
        return await self.client.text_document_definition_async(types.DefinitionParams(self.id, self.cursor))

    async def references(self, with_definitions=True):
        params = types.ReferenceParams(types.ReferenceContext(with_definitions), self.id, self.cursor)
        return await self.client.text_document_references_async(params)

    async def actions(self):
        context = types.CodeActionContext(await self.diagnostics())
        params = types.CodeActionParams(self.id, types.Range(self.cursor, self.cursor), context)
        return {each.title: each for each in await self.client.text_document_code_action_async(params)}

    async def fix(self, title):
        (edit,) = (await self.actions())[title].edit.changes[self.uri]
        self.apply(edit)

    async def run(self, command=None):
        command = command or types.Command("", "aocdsl.runExamples", arguments=[self.uri])
        params = types.ExecuteCommandParams(command.command, command.arguments)
        return await self.client.workspace_execute_command_async(params)

    def _hold(self, text):
        self.text, before = text.replace(CURSOR, ""), text.partition(CURSOR)[0]
        codec, size = UNITS[self.editor.encoding]
        self.cursor = types.Position(before.count("\n"), len(before.rpartition("\n")[2].encode(codec)) // size)

    def _offset(self, position):
        lines, (codec, size) = self.text.split("\n"), UNITS[self.editor.encoding]
        before = lines[position.line].encode(codec)[: position.character * size].decode(codec)
        return sum(len(line) + 1 for line in lines[: position.line]) + len(before)
