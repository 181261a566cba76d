"""Loading a language, and what can be done with one."""

from __future__ import annotations

import os
from _thread import RLock

from .engine.run import Run
from .files import catalog
from .job.job import Job, Limits, Output
from .native.builds import Builds
from .text.errors import LanguageError, ParseError, UsageError
from .text.source import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    from .check.typed import Spec
    from .grammar import lark_tree
    from .grammar.tree import Node

    StrPath = str | os.PathLike[str]


class Language:
    """A loaded language file, from `load` or `loads`. It can be run any number of times, from any thread."""

    def __init__(self, source: Source, folder: str, backends: Mapping[str, type | str], plugins: list[str]) -> None:
        self._source, self._folder, self._backends, self._plugins = source, folder, backends, plugins
        self._lock = RLock()
        self._loaded: Spec | None = None
        self._builds = Builds(source, folder, lambda: self._spec, is_customised=bool(backends or plugins))
        # A cached build vouches for the file, which saves loading Lark and checking it all again.
        self._interface = self._builds.cached_interface() or self._spec.interface

    @property
    def name(self) -> str:
        return os.path.basename(self._source.name).removesuffix(catalog.SUFFIX)

    @property
    def params(self) -> dict[str, Any]:
        """Each param's default."""
        return self._interface.settle({name: default for name, (_, default) in self._interface.params.items()})

    @property
    def results(self) -> list[str]:
        """The results' names."""
        return list(self._interface.results)

    def run(
        self,
        text: str | bytes,
        params: Mapping[str, object] | None = None,
        engine: str = "auto",
        *,
        results: Iterable[str] | None = None,
        timeout: float | None = None,
        max_steps: int | None = None,
        max_memory: int | None = None,
        on_output: Callable[[str], object] | None = None,
        filename: str = "<program>",
    ) -> Run:
        """Run a program. Each result is computed when it is first read.

        `results` keeps only the named ones; if none of them reads the state, the program is not run. `timeout` is in
        seconds and `max_memory` in bytes. `on_output` is given the output as it is produced.
        """
        limits = Limits(timeout, max_steps, max_memory)
        run = self._prepare(Source.of(text, filename), params or {}, engine, limits, Output(on_output))
        run._begin([results] if isinstance(results, str) else results)
        return run

    def parse(self, text: str | bytes, *, filename: str = "<program>") -> lark_tree.Node:
        """A program's AST, as a `lark.Tree`."""
        from .grammar.lark_tree import as_lark

        source = Source.of(text, filename)
        return as_lark(self._parse(source), source.text)

    def __repr__(self) -> str:
        return f"<Language {self.name}>"

    def _parse(self, source: Source) -> Node:
        from .vm.machine import VirtualMachine

        source.refuse_documents(self._source)
        try:
            return VirtualMachine(self._spec, Job(self._interface, source, self.params, Limits(), Output())).parse()
        except ParseError as error:
            from .grammar.diagnosis import diagnose

            diagnose(error, source, self._spec.grammar)
            raise

    def _prepare(
        self, source: Source, params: Mapping[str, object], engine: str, limits: Limits, output: Output
    ) -> Run:
        """A run that has not begun."""
        source.refuse_documents(self._source)
        return Run(self, Job(self._interface, source, self._interface.settle(params), limits, output), engine)

    def _with_claims(self, expressions: dict[str, str] | None = None) -> Language:
        """This language, with its examples' claims and any further expressions to be asked for like results."""
        spec = self._spec.with_queries(expressions) if expressions else self._spec
        twin = Language.__new__(Language)
        vars(twin).update(vars(self), _loaded=spec, _interface=spec.interface)
        twin._builds = Builds(self._source, self._folder, lambda: spec, is_customised=True, queries=list(spec.queries))
        return twin

    @property
    def _spec(self) -> Spec:
        with self._lock:
            if self._loaded is None:
                from .check.loader import load_spec

                try:
                    self._loaded = load_spec(self._source, self._folder, self._backends, self._plugins)
                except LanguageError as error:
                    from .grammar.diagnosis import diagnose_language

                    diagnose_language(error, self._source)
                    raise
            return self._loaded


def load(
    name_or_path: StrPath, *, backends: Mapping[str, type | str] | Iterable[type] = (), plugins: Iterable[StrPath] = ()
) -> Language:
    """Load a language file, or a bundled language by its name.

    `backends` are classes for the language to use, in a list or by the names it has for them. `plugins` are Python
    files whose public classes it may use.
    """
    path = catalog.find(os.fspath(name_or_path))
    folder = os.path.dirname(os.path.abspath(path))
    return Language(Source.read(path, LanguageError), folder, _by_name(backends), _paths(plugins))


def loads(
    text: str,
    *,
    backends: Mapping[str, type | str] | Iterable[type] = (),
    plugins: Iterable[StrPath] = (),
    filename: str = "<language>",
) -> Language:
    """Load a language from the text of its file. It imports and borrows from the folder of `filename`."""
    folder = os.path.dirname(os.path.abspath(filename))
    return Language(Source.of(text, filename, LanguageError), folder, _by_name(backends), _paths(plugins))


def _by_name(backends: Any) -> dict[str, type | str]:
    if hasattr(backends, "keys"):
        return dict(backends)
    classes = [backends] if isinstance(backends, type) else list(backends)
    if not all(isinstance(cls, type) for cls in classes):
        raise UsageError("backends must be classes, in a list or in a dict by name")
    return {cls.__name__: cls for cls in classes}


def _paths(plugins: Any) -> list[str]:
    return [os.fspath(path) for path in ([plugins] if isinstance(plugins, str | os.PathLike) else plugins)]
