"""Where each piece of work on a language file is done, and when it is dropped."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from lsprotocol import types

from ..document import LEGEND, Document
from ..draft import Setup
from ..server import LONGEST_CHECK_SECONDS, Server
from ..worker import Lost, Worker
from . import analysis
from .version import RUN_EXAMPLES, Version

PAUSE_SECONDS = 0.3  # The compiler is asked once typing has stopped for so long.
SECONDS_FOR_TYPES = 2  # After that, a hover makes do with what Jedi infers.


class LanguageFileServer(Server):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._versions: dict[str, Version] = {}
        self._runners: dict[Worker, str] = {}  # With the URI of the file whose examples each is running.
        self._reader = ThreadPoolExecutor(1)  # So that a slow question delays no edit. Jedi allows only one thread.
        self._answer(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, Version.colours, LEGEND)
        self._answer(types.TEXT_DOCUMENT_HOVER, Version.hover, patience=SECONDS_FOR_TYPES)
        self._answer(types.TEXT_DOCUMENT_COMPLETION, Version.completions, types.CompletionOptions(["."]))
        self._answer(types.TEXT_DOCUMENT_DEFINITION, Version.definitions)
        self._answer(types.TEXT_DOCUMENT_REFERENCES, Version.references)
        self._answer(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, Version.highlights)
        self._answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, Version.outline)
        self._answer(types.TEXT_DOCUMENT_CODE_ACTION, Version.code_actions)
        self._answer(types.TEXT_DOCUMENT_CODE_LENS, Version.lenses)
        self.connection.command(RUN_EXAMPLES)(partial(self._run_examples))

    async def examine(self, document: Document) -> None:
        version, draft = self._versions[document.uri], document.draft
        version.findings, version.hints = await self.checker.call(analysis.problems, self.setup, draft), []
        self.publish(document, version.problems)
        if any(each.severity == "error" for each in version.findings):
            return
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(Lost):
            version.hints, version.file.types = await self.helper.call(analysis.compilers_view, self.setup, draft)
        if version.hints:
            self.publish(document, version.problems)

    def replace(self, uri: str, document: Document | None) -> None:
        for runner in [runner for runner, file in self._runners.items() if file == uri]:
            runner.stop()
        former = self._versions.pop(uri, None)
        if document:
            self._versions[uri] = Version(document, self.setup, former)
        super().replace(uri, document)

    def _answer(
        self, method: str, question: Callable[[Version, Any], object], options: object = None, patience: float = 0
    ) -> None:
        """Register a request's handler. `patience` is how long it waits for the compiler's types.

        A question that the editor withdraws while it waits for its turn is never begun.
        """

        async def answer(params: Any) -> object:
            version = self._versions[self.document(params.text_document.uri).uri]
            if patience:
                await asyncio.wait([self.examinations[version.document.uri]], timeout=patience)
            return await asyncio.wrap_future(self._reader.submit(question, version, params))

        self.handle(method, answer, options)

    async def _run_examples(self, *arguments: Any) -> str:
        """Each run has a process of its own, so that trusted code leaves nothing behind. An edit ends it."""
        uri, line = [*arguments, None, None][:2]
        version = self._versions[self.document(str(uri)).uri]
        document = version.document
        runner = Worker(LONGEST_CHECK_SECONDS * (1 + document.draft.text.count("example")))
        self._runners[runner] = document.uri
        try:
            report = await runner.call(
                analysis.run_examples, self.setup, document.draft, None if line is None else line + 1
            )
        except Lost as lost:
            report = analysis.Report(f"running the examples {lost}", {})
        finally:
            del self._runners[runner]
            runner.stop()
        if version is self._versions.get(document.uri):
            version.failures |= report.failures
            self.publish(document, version.problems)
        kind = types.MessageType.Info if report.is_well else types.MessageType.Warning
        self.connection.window_show_message(types.ShowMessageParams(kind, report.summary))
        return report.summary
