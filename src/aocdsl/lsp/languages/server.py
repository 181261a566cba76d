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
from ..draft import ServerSetup
from ..server import LONGEST_CHECK_SECONDS, Server
from ..worker import WorkerFailure, WorkerProcess
from . import analysis
from .version import RUN_EXAMPLES, FileVersion

PAUSE_SECONDS = 0.3  # The compiler is asked once typing has stopped for so long.
SECONDS_FOR_TYPES = 2  # After that, a hover makes do with what Jedi infers.


class LanguageFileServer(Server):
    def __init__(self, setup: ServerSetup) -> None:
        super().__init__(setup)
        self._versions: dict[str, FileVersion] = {}
        self._runners: dict[WorkerProcess, str] = {}  # With the URI of the file whose examples each is running.
        self._reader = ThreadPoolExecutor(1)  # So that a slow question delays no edit. Jedi allows only one thread.
        self._answer(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, FileVersion.colours, LEGEND)
        self._answer(types.TEXT_DOCUMENT_HOVER, FileVersion.hover, seconds_for_types=SECONDS_FOR_TYPES)
        self._answer(types.TEXT_DOCUMENT_COMPLETION, FileVersion.completions, types.CompletionOptions(["."]))
        self._answer(types.TEXT_DOCUMENT_DEFINITION, FileVersion.definitions)
        self._answer(types.TEXT_DOCUMENT_REFERENCES, FileVersion.references)
        self._answer(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, FileVersion.highlights)
        self._answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, FileVersion.outline)
        self._answer(types.TEXT_DOCUMENT_CODE_ACTION, FileVersion.code_actions)
        self._answer(types.TEXT_DOCUMENT_CODE_LENS, FileVersion.lenses)
        self.connection.command(RUN_EXAMPLES)(partial(self._run_examples))

    async def examine(self, document: Document) -> None:
        version, draft = self._versions[document.uri], document.draft
        version.findings, version.hints = await self.checker.call(analysis.problems, self.setup, draft), []
        self.publish(document, version.problems)
        if any(each.severity == "error" for each in version.findings):
            return
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(WorkerFailure):
            version.hints, version.file.types = await self.helper.call(analysis.compilers_view, self.setup, draft)
        if version.hints:
            self.publish(document, version.problems)

    def replace(self, uri: str, document: Document | None) -> None:
        for runner in [runner for runner, file in self._runners.items() if file == uri]:
            runner.stop()
        former = self._versions.pop(uri, None)
        if document:
            self._versions[uri] = FileVersion(document, self.setup, former)
        super().replace(uri, document)

    def _answer(
        self,
        method: str,
        question: Callable[[FileVersion, Any], object],
        options: object = None,
        seconds_for_types: float = 0,
    ) -> None:
        """Register a request's handler. `seconds_for_types` is how long it waits for the compiler's types.

        A question that the editor withdraws while it waits for its turn is never begun.
        """

        async def answer(params: Any) -> object:
            version = self._versions[self.document(params.text_document.uri).uri]
            if seconds_for_types:
                await asyncio.wait([self.examinations[version.document.uri]], timeout=seconds_for_types)
            return await asyncio.wrap_future(self._reader.submit(question, version, params))

        self.handle(method, answer, options)

    async def _run_examples(self, *arguments: Any) -> str:
        """Each run has a process of its own, so that trusted code leaves nothing behind. An edit ends it."""
        uri, line = [*arguments, None, None][:2]
        version = self._versions[self.document(str(uri)).uri]
        document = version.document
        runner = WorkerProcess(LONGEST_CHECK_SECONDS * (1 + document.draft.text.count("example")))
        self._runners[runner] = document.uri
        try:
            report = await runner.call(
                analysis.run_examples, self.setup, document.draft, None if line is None else line + 1
            )
        except WorkerFailure as failure:
            report = analysis.Report(f"running the examples {failure}", {})
        finally:
            del self._runners[runner]
            runner.stop()
        if version is self._versions.get(document.uri):
            version.failures |= report.failures
            self.publish(document, version.problems)
        kind = types.MessageType.Info if report.is_well else types.MessageType.Warning
        self.connection.window_show_message(types.ShowMessageParams(kind, report.summary))
        return report.summary
