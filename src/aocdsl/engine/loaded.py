"""A language as the front ends hold it. A warm run needs only its interface and its build, so the rest waits."""

from __future__ import annotations

import os
from _thread import RLock

from ..loader.record import LanguageRecord
from ..loader.unsealed import Unsealed
from ..support import catalog
from ..support.errors import LanguageError, ParseError
from ..support.source import Source, name_of, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from ..grammar.tree import Node
    from ..language.spec import Spec
    from ..loader.carried import Carried
    from ..native.builds import Builds


class Loaded:
    def __init__(
        self,
        source: Source,
        folder: str,
        backends: Mapping[str, type | str],
        plugins: Sequence[str],
        trust: bool,
        start: str = "start",
        carried: Carried | None = None,
    ) -> None:
        """`folder` is where the file imports and borrows from. With another `start`, it serves only for parsing."""
        self._start, self._carried = start, carried
        self.source, self.folder, self.backends, self.plugins, self.trust = source, folder, backends, plugins, trust
        self.name = os.path.basename(source.name).removesuffix(catalog.SUFFIX)
        self._lock = RLock()
        self._spec: Spec | None = None
        self._is_repeatable: bool | None = None
        is_customised = backends or plugins or start != "start"
        self._record = LanguageRecord(source, folder, trust, is_reloadable=not is_customised, carried=carried)
        self._builds: Builds | None = None
        self._sharing: dict[tuple[str, ...], Loaded] = {}
        cached = self._record.interface()  # A cached build vouches for the file, which saves reading it all again.
        self.interface = cached or self.spec.interface
        if cached and not cached.is_harmless:
            Unsealed.count += 1

    @classmethod
    def find(
        cls, name: str, backends: Mapping[str, type | str], plugins: Sequence[str], trust: bool, start: str = "start"
    ) -> Loaded:
        """Load a file by its path, or a bundled language by its name."""
        path = catalog.find(name)
        source = Source(name_of(path), read_bytes(path, LanguageError), LanguageError)
        return cls(source, os.path.dirname(os.path.abspath(path)), backends, plugins, trust, start)

    @classmethod
    def of_carried(cls, carried: Carried) -> Loaded:
        """The language that this copy of the package was built for."""
        folder, name = os.path.split(carried.main)
        if folder == catalog.bundled_folder():
            name = carried.main  # Errors tell a bundled language by its path.
        source = Source(name, read_bytes(carried.main, LanguageError), LanguageError)
        compiled = carried if carried.is_compiled_for_here else None
        language = cls(source, folder, carried.backends, carried.plugins, carried.trust, carried=compiled)
        language.name = carried.name
        return language

    @property
    def path(self) -> str:
        return os.path.join(self.folder, os.path.basename(self.source.name))

    @property
    def spec(self) -> Spec:
        with self._lock:
            if self._spec is None:
                from ..loader.loading import Loading

                tables = self._carried and self._carried.grammar_record()
                loading = Loading(
                    self.source, self.folder, self.backends, self.plugins, self.trust, self._start, tables
                )
                self._spec = loading.sound_spec()
            return self._spec

    @property
    def builds(self) -> Builds:
        with self._lock:
            if self._builds is None:
                from ..native.builds import Builds

                self._builds = Builds(self._record, lambda: self.spec)
            return self._builds

    def is_repeatable(self) -> bool:
        """Whether a run touches nothing but its own state, so that it can be abandoned and started again unasked."""
        if self._is_repeatable is None:
            self._is_repeatable = self.spec.is_sealed or not self._reaches_outside()
        return self._is_repeatable

    def _reaches_outside(self) -> bool:
        from ..trust.effects import may_lead_outside

        return may_lead_outside(self.spec)

    def with_claims(self, expressions: dict[str, str] | None = None) -> Loaded:
        """This language, with its examples' claims and any further expressions to be asked for like results."""
        spec = self.spec.with_queries(expressions) if expressions else self.spec
        queries = [name for name in spec.queries if name not in spec.parts]
        return self._twin(
            spec, LanguageRecord(self.source, self.folder, self.trust, is_reloadable=False, queries=queries)
        )

    def for_calls(self) -> Loaded:
        """This language, with a library that also takes the calls of a `Program`."""
        record = LanguageRecord(
            self.source, self.folder, self.trust, self._record.is_reloadable, is_for_calls=True, carried=self._carried
        )
        return self._twin(self.spec.for_calls(), record)

    def profiled(self) -> Loaded:
        """This language, with a library that says which line is running."""
        return self._twin(
            self.spec.profiled(), LanguageRecord(self.source, self.folder, self.trust, is_reloadable=False)
        )

    def missing_names(self, program: Source, params: Mapping[str, object] | None) -> set[str]:
        """Those that a job may give to `eval` or `getattr`, and that the loaded library has not been built for."""
        if not (unshared := self.builds.unshared_names()):
            return set()
        from .computed_names import missing_names

        return missing_names(unshared, self._record, lambda: self.spec, program, params)

    def sharing(self, more: set[str]) -> Loaded:
        """This language, with a library that is built for some more names."""
        own = self._record
        names = tuple(sorted({*own.shared_names, *more}))
        with self._lock:
            if names not in self._sharing:
                settings = self.trust, own.is_reloadable, own.queries, own.is_for_calls
                record = LanguageRecord(self.source, self.folder, *settings, shared_names=names)
                self._sharing[names] = self._twin(self.spec.sharing(names), record)
            return self._sharing[names]

    def _twin(self, spec: Spec, record: LanguageRecord) -> Loaded:
        twin = Loaded.__new__(Loaded)
        vars(twin).update(vars(self), _spec=spec, interface=spec.interface, _record=record, _builds=None, _sharing={})
        return twin

    def parse(self, program: Source) -> Node:
        from ..job.job import Job, Limits, Output
        from ..vm.machine import VirtualMachine

        job = Job(self.interface, program, self.interface.settle({}), Limits(), Output())
        try:
            return VirtualMachine(self.spec, job).tree()
        except ParseError as error:
            self.diagnose(error, program)
            raise

    def diagnose(self, error: ParseError, program: Source, deadline: float = float("inf")) -> None:
        from ..grammar.diagnosis import diagnose

        diagnose(error, program, self.spec.grammar, deadline)
