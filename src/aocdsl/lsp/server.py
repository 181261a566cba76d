"""What both servers do: keep the open files, and examine each again whenever it changes."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from typing import Any, Generic, TypeVar, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from .document import Document
from .draft import Problem, ServerSetup
from .protocol import Lifecycle
from .worker import WorkerFailure, WorkerProcess, private_streams

D = TypeVar("D", bound=Document)

LONGEST_CHECK_SECONDS = 30


class Server(Generic[D]):
    def __init__(self, setup: ServerSetup) -> None:
        self.setup = setup
        self.documents: dict[str, D] = {}
        # pygls would apply a partial change wrongly after a form feed or U+2028, which it takes for line ends.
        self.connection = LanguageServer(
            "aocdsl", version("aocdsl"), types.TextDocumentSyncKind.Full, protocol_cls=Lifecycle
        )
        self.checker = WorkerProcess(LONGEST_CHECK_SECONDS)
        self.helper = WorkerProcess(LONGEST_CHECK_SECONDS)  # For all that must not delay the answer to an edit.
        self.examinations: dict[str, asyncio.Task[None]] = {}
        self.handle(types.TEXT_DOCUMENT_DID_OPEN, self._read)
        self.handle(types.TEXT_DOCUMENT_DID_CHANGE, self._read)
        self.handle(types.TEXT_DOCUMENT_DID_CLOSE, self._close)
        self.handle(types.TEXT_DOCUMENT_DID_SAVE, self._examine_all)

    def serve(self) -> int:
        """Answer the editor until it leaves, and give the exit code."""
        try:
            self.connection.start_io(*private_streams())
        finally:
            self.checker.stop()
            self.helper.stop()
        return cast(Lifecycle, self.connection.protocol).exit_code

    def handle(self, method: str, handler: Callable[[Any], Any], options: object = None) -> None:
        self.connection.feature(method, options)(partial(handler))  # pygls sets attributes, which a method refuses.

    def document(self, uri: str) -> D:
        if uri not in self.documents:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        return self.documents[uri]

    def version_of(self, item: TextDocument) -> D:
        raise NotImplementedError

    async def examine(self, document: D) -> None:
        """Publish a document's problems. This is cancelled once a newer version has come."""
        raise NotImplementedError

    def forget(self, uri: str) -> None:
        """Drop a file's last version, and all work on it."""
        if self.documents.pop(uri, None):
            self.examinations.pop(uri).cancel()

    def publish(self, document: Document, problems: Iterable[Problem]) -> None:
        diagnostics = list(map(document.diagnostic, problems))
        message = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        self.connection.text_document_publish_diagnostics(message)

    def _read(self, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        document = self.version_of(self.connection.workspace.get_text_document(params.text_document.uri))
        self.forget(document.uri)
        self.documents[document.uri] = document
        self.examinations[document.uri] = asyncio.create_task(self._try_to_examine(document))

    def _examine_all(self, params: types.DidSaveTextDocumentParams) -> None:
        """Check every open file again, since any may borrow from the saved one, which may also be trusted now."""
        for uri, document in self.documents.items():
            self.examinations[uri].cancel()
            self.examinations[uri] = asyncio.create_task(self._try_to_examine(document))

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self.documents.get(params.text_document.uri):
            self.forget(document.uri)
            self.publish(document, [])

    async def _try_to_examine(self, document: D) -> None:
        try:
            await self.examine(document)
        except WorkerFailure as failure:
            self.publish(document, [Problem(document.draft.line_at(0), f"checking this file {failure}", "warning")])
