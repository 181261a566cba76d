"""Where each piece of work on a language file is done, and when it is dropped."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.workspace import TextDocument

from ..document import LEGEND
from ..draft import ServerSetup
from ..server import LONGEST_CHECK_SECONDS, Server
from ..worker import WorkerFailure, WorkerProcess
from . import analysis, colours, completion, fixes, hover, navigation
from .version import FileVersion

PAUSE_SECONDS = 0.3  # The compiler is asked once typing has stopped for so long.
SECONDS_FOR_TYPES = 2  # After that, a hover makes do with what Jedi infers.


class LanguageFileServer(Server[FileVersion]):
    def __init__(self, setup: ServerSetup) -> None:
        super().__init__(setup)
        self._runners: dict[WorkerProcess, str] = {}  # With the URI of the file whose examples each is running.
        self._reader = ThreadPoolExecutor(1)  # So that a slow question delays no edit. Jedi allows only one thread.
        self._answer(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, colours.colours, LEGEND)
        self._answer(types.TEXT_DOCUMENT_HOVER, hover.hover, seconds_for_types=SECONDS_FOR_TYPES)
        self._answer(types.TEXT_DOCUMENT_COMPLETION, completion.completions, types.CompletionOptions(["."]))
        self._answer(types.TEXT_DOCUMENT_DEFINITION, navigation.definitions)
        self._answer(types.TEXT_DOCUMENT_REFERENCES, navigation.references)
        self._answer(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, navigation.highlights)
        self._answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, navigation.outline)
        self._answer(types.TEXT_DOCUMENT_CODE_ACTION, fixes.code_actions)
        self._answer(types.TEXT_DOCUMENT_CODE_LENS, fixes.lenses)
        self.connection.command(fixes.RUN_EXAMPLES)(partial(self._run_examples))

    def version_of(self, item: TextDocument) -> FileVersion:
        return FileVersion(item, self.setup, self.documents.get(item.uri))

    async def examine(self, version: FileVersion) -> None:
        draft = version.draft
        version.findings, version.hints = await self.checker.call(analysis.problems, self.setup, draft), []
        self.publish(version, version.problems)
        if any(each.severity == "error" for each in version.findings):
            return
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(WorkerFailure):
            version.hints, version.file.types = await self.helper.call(analysis.compilers_view, self.setup, draft)
        if version.hints:
            self.publish(version, version.problems)

    def forget(self, uri: str) -> None:
        for runner in [runner for runner, file in self._runners.items() if file == uri]:
            runner.stop()
        super().forget(uri)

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
            version = self.document(params.text_document.uri)
            if seconds_for_types:
                await asyncio.wait([self.examinations[version.uri]], timeout=seconds_for_types)
            return await asyncio.wrap_future(self._reader.submit(question, version, params))

        self.handle(method, answer, options)

    async def _run_examples(self, *arguments: Any) -> str:
        """Each run has a process of its own, so that trusted code leaves nothing behind. An edit ends it."""
        uri, line = [*arguments, None, None][:2]
        version = self.document(str(uri))
        runner = WorkerProcess(LONGEST_CHECK_SECONDS * (1 + version.draft.text.count("example")))
        self._runners[runner] = version.uri
        try:
            report = await runner.call(
                analysis.run_examples, self.setup, version.draft, None if line is None else line + 1
            )
        except WorkerFailure as failure:
            report = analysis.Report(f"running the examples {failure}", {})
        finally:
            del self._runners[runner]
            runner.stop()
        if version is self.documents.get(version.uri):
            version.failures |= report.failures
            self.publish(version, version.problems)
        kind = types.MessageType.Info if report.is_well else types.MessageType.Warning
        self.connection.window_show_message(types.ShowMessageParams(kind, report.summary))
        return report.summary
