"""Collects the examples in language files as pytest items. It is opt-in: `-p aocdsl.authoring.pytest_plugin`."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from ..engine.loaded import Loaded
from ..language.declarations import Declarations, Example
from ..support.errors import Error, LanguageError, report
from ..support.source import Source
from .examples import DEFAULT_TIMEOUT, ENGINES, ExampleRunner, failure_report, heading


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("aocdsl_files", "glob patterns of the language files to collect", "args", ["*.lark"])
    parser.addini("aocdsl_plugins", "Python files whose public classes are offered as backends", "paths", [])
    parser.addini("aocdsl_split_engines", "make an item for each example on each engine", "bool", False)
    number_or_text: Any = float | str if pytest.version_tuple >= (9, 2) else "string"  # Older ones allow one type.
    parser.addini("aocdsl_timeout", "the seconds that an example may take", number_or_text, str(DEFAULT_TIMEOUT))


def pytest_configure(config: pytest.Config) -> None:
    """A bad setting is reported once, and not by every item."""
    try:
        seconds = float(config.getini("aocdsl_timeout"))
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(f"aocdsl_timeout must be a number of seconds: {error}") from None
    if not seconds > 0:
        raise pytest.UsageError(f"aocdsl_timeout must be more than 0 seconds, not {seconds:g}")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ExampleCollector | None:
    if any(file_path.match(pattern) for pattern in parent.config.getini("aocdsl_files")):
        return ExampleCollector.from_parent(parent, path=file_path)
    return None


class ExampleCollector(pytest.File):
    def collect(self) -> Iterator[ExampleItem]:
        try:
            declared = Declarations(Source.read(str(self.path), LanguageError))
            if declared.faults:
                raise declared.faults[0]
        except Error as error:
            raise self.CollectError(report(error)) from None
        examples, is_split = declared.examples, self.config.getini("aocdsl_split_engines")
        titles = [example.title for example in examples]
        for index, example in enumerate(examples):
            title = example.title + (f" (line {example.place.line})" if titles.count(example.title) > 1 else "")
            for engines in [[engine] for engine in ENGINES] if is_split else [list(ENGINES)]:
                name = f"{title}[{engines[0]}]" if is_split else title
                yield ExampleItem.from_parent(self, name=name, example=example, index=index, engines=engines)

    @cached_property
    def runner(self) -> ExampleRunner:
        language = Loaded.find(str(self.path), {}, list(map(str, self.config.getini("aocdsl_plugins"))), trust=True)
        return ExampleRunner(language, float(self.config.getini("aocdsl_timeout")))


class ExampleItem(pytest.Item):
    def __init__(self, *, example: Example, index: int, engines: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        self.example, self.index, self.engines = example, index, engines
        self.funcargs: dict[str, object] = {}  # Some plugins, such as pytest-lsp, fail on an item without them.

    def runtest(self) -> None:
        assert isinstance(self.parent, ExampleCollector)
        runner = self.parent.runner
        verdicts = {engine: runner.judge(runner.tests[self.index], engine) for engine in self.engines}
        if failures := failure_report(self.example, verdicts):
            raise Error(failures)
        for engine, verdict in verdicts.items():
            if verdict.status == "unable":
                note = f"{heading(self.example)} was not run on {engine}: {verdict.explanation}"
                if len(verdicts) == 1:
                    pytest.skip(note)
                warnings.warn(note, stacklevel=1)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(error := excinfo.value, Error):
            return error.message if type(error) is Error else report(error)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.example.place.line - 1, self.name
