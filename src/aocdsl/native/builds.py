"""Getting a language's compiled library: from this process, from the cache, or from a build worker.

A build is filed under its C and its flags, which is right whatever went into the C. The language's record, if it has
one, leads to the same build with no translating.
"""

from __future__ import annotations

from _thread import RLock
from time import monotonic

from ..job.job import BY_ADDRESS
from ..support.cache import name_for
from ..support.errors import EngineError
from .toolchain import libraries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from ctypes import CDLL

    from ..job.job import Job, Machine
    from ..language.spec import Spec
    from ..loader.record import LanguageRecord
    from ..support.source import Source
    from .calls import NativePool
    from .toolchain.compilation import Compilation
    from .toolchain.request import BuildRequest, BuildResult, CSource

LONGEST_COMPILE_SECONDS = 300
POLL_SECONDS = 0.02


class Builds:
    def __init__(self, record: LanguageRecord, spec: Callable[[], Spec]) -> None:
        self._record, self._spec, self._cache = record, spec, record.cache
        self._lock = RLock()
        self._library: CDLL | None = None
        self._source: CSource | None = None
        self._compilation: Compilation | None = None
        self._failure = record.carried.refusal(record.is_for_calls) if record.carried else None
        self._has_run = False
        self._advice = ""  # Why the library could not be cached, if it could not.

    def note_run(self) -> bool:
        """Record that the language is being run. True if it has been run before and may be compilable."""
        record, has_run, self._has_run = self._record, self._has_run, True
        if record.fields:
            return record.fields["build"] is not None
        # If even this cannot be written, nor could a build.
        return has_run or (self._cache.remember(record.identity, {}, is_slight=True) and record.fields is not None)

    def is_ready(self) -> bool:
        """Whether the library is loaded."""
        with self._lock:
            if self._compilation and self._compilation.is_over.is_set():
                self._collect(self._compilation)
            if self._library is None and self._record.fields:
                self._library = libraries.load(self._cache, self._record.fields["build"])
            return self._library is not None

    def start(self, is_needed: bool = True, in_background: bool = True) -> Compilation | None:
        """Start a build, and give the compilation for the caller to release. Raises EngineError if there can be none.

        Nothing is started if the library is ready, or if it is not needed and no background slot is free.
        """
        from ..support.collector import collector_paused
        from .toolchain.compilation import Compilation

        with self._lock:
            if self._compilation and self._compilation.hold():
                return self._compilation
            if self.is_ready():
                return None
            if self._failure:
                raise self._failure.with_traceback(None)
            self._compilation = worker = None
            try:
                if not in_background and self._record.is_reloadable and not self._spec().has_plugins:
                    worker = Compilation()  # It starts up while this process translates.
                with collector_paused():  # It catches up while the worker compiles.
                    request = self._request(in_background)
                    if request and (is_needed or self._may_build_in_background(request)):
                        self._compilation = (worker or Compilation()).submit(request)
            except EngineError as error:
                self._failure = error
                raise
            finally:
                if worker and not self._compilation:
                    worker.release(is_still_wanted=False, seconds=0)
            return self._compilation

    def wait(self, seconds: float = float("inf"), on_wait: Callable[[], object] = lambda: None) -> bool:
        """Whether the library was ready in time. If not, the build goes on. `on_wait` is called before any waiting."""
        deadline = monotonic() + seconds
        while not self.is_ready() and monotonic() < deadline:
            from ..support.termination import DeferredSignals

            on_wait()
            if compilation := self.start(in_background=False):
                with DeferredSignals() as signals:
                    try:
                        while not compilation.is_over.wait(POLL_SECONDS):
                            if signals.pending or monotonic() > deadline:
                                break
                    finally:
                        compilation.release(is_still_wanted=monotonic() > deadline)
        return self.is_ready()

    def depends_on_addresses(self) -> bool:
        """Whether a run of the loaded library can show an object's address, which no other run repeats."""
        assert self._library is not None
        return bool(self._library.aocdsl_hashing() & BY_ADDRESS)

    def reaches_outside(self) -> bool:
        """Whether a run of the loaded library may have an effect outside itself, and so cannot be started again."""
        assert self._library is not None
        return bool(self._library.aocdsl_reaches_outside())

    def unshared_names(self) -> str:
        """The loaded library's lines for `language.computed_names.Unshared`. Most have none."""
        from ctypes import c_char_p

        assert self._library is not None
        self._library.aocdsl_unshared_names.restype = c_char_p
        return str(self._library.aocdsl_unshared_names().decode())

    def interprets(self) -> bool:
        assert self._library is not None
        return bool(self._library.aocdsl_interprets())

    def uses_python(self) -> bool:
        assert self._library is not None
        return bool(self._library.aocdsl_uses_python())

    def has_room_to_run(self) -> bool:
        """Whether the thread that the loaded library needs can be had. The VM can do without one."""
        from .threads import NativeThread

        if self.uses_python():
            return True
        if thread := NativeThread.take():
            thread.give_back()
        return thread is not None

    def gives_code(self) -> bool:
        assert self._library is not None
        return bool(self._library.aocdsl_gives_code())

    def pool(self, new_job: Callable[[], Job]) -> NativePool:
        """For the calls of programs, once a library for calls is ready."""
        from .calls import NativePool

        assert self._library is not None
        return NativePool(self._library, self._record, self._spec(), new_job)

    def line_sampler(self) -> Callable[[], tuple[Source, int] | None]:
        from .trace import line_sampler

        assert self._library is not None
        return line_sampler(self._library, self._spec())

    def library(self) -> CDLL | None:
        return self._library if self.is_ready() else None

    def machine(self, job: Job) -> Machine:
        from .machine import NativeMachine

        assert self._library is not None
        advice, self._advice = self._advice, ""
        if advice:
            job.notify(advice)
        return NativeMachine(self._library, job, self._record, self._spec)

    def _request(self, in_background: bool) -> BuildRequest | None:
        """What to ask of a worker, unless the C turns out to have been compiled before."""
        from .toolchain import compilers
        from .toolchain.request import BuildRequest, CSource, LanguageFile

        record, spec, entry = self._record, self._spec(), None
        if record.is_reloadable and not spec.has_plugins:
            fields = {"files": spec.files, "stamps": record.stamps(), "interface": vars(spec.interface)}
            entry = record.identity, fields
        work: CSource | LanguageFile
        if entry and in_background:
            work = LanguageFile(record.source, record.folder, record.trust, record.is_for_calls, record.shared_names)
        else:
            work = self._source = self._source or CSource.of(spec, record.queries)
        # For a language with a record, the worker is up already, and looks in the cache itself.
        if isinstance(work, CSource) and (record.carried or not entry):
            carried = record.carried and record.carried.build(record.is_for_calls, work.files.whole())
            key: object = work.digest()
            self._library = libraries.load(self._cache, carried or self._cache.recall(key))
            if self._library:
                return None
        else:
            key = record.key
        return BuildRequest(name_for(key), self._cache.folder, LONGEST_COMPILE_SECONDS, compilers.find(), work, entry)

    def _may_build_in_background(self, request: BuildRequest) -> bool:
        from .toolchain.compilation import is_background_allowed
        from .toolchain.locks import BuildLocks

        return is_background_allowed() and BuildLocks(self._cache).are_free_for_background(request.name)

    def _collect(self, compilation: Compilation) -> None:
        from .toolchain.request import StaleLanguage

        self._compilation, outcome = None, compilation.outcome
        if isinstance(outcome, StaleLanguage):
            self._record.is_reloadable = False
        elif isinstance(outcome, EngineError):
            self._failure = outcome
        elif outcome:
            self._library = libraries.load(self._cache, outcome.build) or self._load_uncached(outcome)

    def _load_uncached(self, result: BuildResult) -> CDLL | None:
        """Where the cache cannot be written or trusted, a library serves this process alone."""
        self._advice = f"the build is not kept in {self._cache.folder}: {self._cache.why_unusable()}"
        library = libraries.load_uncached(result.build, result.data)
        if library is None:
            self._failure = EngineError("the C compiler made a library that does not load")
        return library
