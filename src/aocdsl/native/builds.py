"""Getting a language's compiled library: from this process, from the cache, or from a workshop.

There are two keys. A build is filed under its C and its flags, which is right whatever went into the C. For a language
with only bundled backends, a shortcut filed under the language's text leads to the build, so that a warm run need not
load Lark or translate anything. A plugin can depend on anything, so it gets no shortcut.
"""

from __future__ import annotations

import os
import sys
from _thread import RLock
from time import monotonic

from ..job.job import BY_ADDRESS
from ..language.interface import Interface
from ..support import catalog
from ..support.cache import Cache, name_for
from ..support.contents import are_unchanged
from ..support.errors import EngineError
from .toolchain import libraries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from ctypes import CDLL

    from ..compiler.specialise.profile import Profile
    from ..job.job import Job, Machine
    from ..language.spec import Spec
    from ..support.source import Source
    from .toolchain.compilation import Compilation
    from .toolchain.request import Made, Order, Translation

ENGINE_FOLDERS = (
    *("backends", "engine", "grammar", "job", "language", "native", "native/toolchain", "trust"),
    *("compiler", "compiler/cgen", "compiler/infer", "compiler/lower", "compiler/modules", "compiler/parsergen"),
    *("compiler/runtime", "compiler/specialise", "compiler/stdlib", "compiler/stdlib/builtins", "compiler/typed"),
)
LONGEST_COMPILE_SECONDS = 300
LONGEST_SPECIALISING_SECONDS = 60
POLL_SECONDS = 0.02


class Builds:
    def __init__(
        self,
        source: Source,
        folder: str,
        spec: Callable[[], Spec],
        reload: Callable[[Source, str], Spec] | None,
        queries: list[str] | None = None,
    ) -> None:
        """`reload` gives the spec in another process, from the source and the folder. A customised language has none.

        `queries` are what the library must answer, if more than the results.
        """
        self.spec = spec
        self._source, self._folder = source, folder
        self._reload, self._queries = reload, queries
        self._cache = Cache()
        self._lock = RLock()
        self._library: CDLL | None = None
        self._translation: Translation | None = None
        self._compilation: Compilation | None = None
        self._failure: EngineError | None = None
        self._was_met = False
        self._advice = ""  # Why the library had to be made for this process alone, if it had.
        self._key = (source.name, source.data, folder, queries, reload is None, _surroundings())
        self._shortcut = self._cache.recall(self._key)

    def cached_interface(self) -> Interface | None:
        """The language's interface, if a cached build shows that it is sound and that nothing it reads has changed."""
        if not self._shortcut or not are_unchanged(self._shortcut["files"]):
            self._shortcut = None if self._shortcut is None else {}
            return None
        return Interface(**self._shortcut["interface"])

    def meet(self) -> bool:
        """Note that the language is being run, and say whether it has been before and may yet be compiled."""
        was_met, self._was_met = self._was_met, True
        if self._shortcut:
            return self._shortcut["build"] is not None
        # If even this cannot be written, nor could a build.
        return was_met or (self._cache.remember(self._key, {}, is_slight=True) and self._shortcut is not None)

    def is_ready(self) -> bool:
        """Whether the library is at hand."""
        with self._lock:
            if self._compilation and self._compilation.is_over.is_set():
                self._collect(self._compilation)
            if self._library is None and self._shortcut:
                self._library = libraries.load(self._cache, self._shortcut["build"])
            return self._library is not None

    def start(self, is_needed: bool = True, in_background: bool = True) -> Compilation | None:
        """Get the library under way, and give the compilation for the caller to release. Raises if there can be none.

        Nothing is started if the library is ready, or if it is not needed and there is no room in the background.
        """
        with self._lock:
            if self._compilation and self._compilation.hold():
                return self._compilation
            if self.is_ready():
                return None
            if self._failure:
                raise self._failure.with_traceback(None)
            self._compilation = workshop = None
            try:
                if not in_background and self._reload and not self.spec().has_plugins:
                    workshop = _new_workshop()  # It starts up while this process translates.
                order = self._order(in_background)
                if order and (is_needed or self._has_room_for(order)):
                    self._compilation = (workshop or _new_workshop()).place(order)
            except EngineError as error:
                self._failure = error
                raise
            finally:
                if workshop and not self._compilation:
                    workshop.release(is_still_wanted=False, seconds=0)
            return self._compilation

    def wait(self, seconds: float = float("inf"), on_wait: Callable[[], object] = lambda: None) -> bool:
        """Whether the library could be had in time. If not, it is still made. `on_wait` is called if it is not yet."""
        deadline = monotonic() + seconds
        while not self.is_ready() and monotonic() < deadline:
            from ..support.termination import Reprieve

            on_wait()
            if compilation := self.start(in_background=False):
                with Reprieve() as reprieve:
                    try:
                        while not compilation.is_over.wait(POLL_SECONDS):
                            if reprieve.pending or monotonic() > deadline:
                                break
                    finally:
                        compilation.release(is_still_wanted=monotonic() > deadline)
        return self.is_ready()

    def depends_on_addresses(self) -> bool:
        """Whether a run of the library that is at hand can show an object's address, which no other run repeats."""
        assert self._library is not None
        return bool(self._library.aocdsl_hashing() & BY_ADDRESS)

    def machine(self, job: Job) -> Machine:
        from .machine import NativeMachine

        self.wait(on_wait=job.begin_waiting)
        job.is_waiting = False
        assert self._library is not None
        advice, self._advice = self._advice, ""
        if advice:
            job.notify(advice)
        return NativeMachine(self._library, job, self._queries or job.interface.results, self)

    def load(self, build: libraries.Build) -> CDLL | None:
        return libraries.load(self._cache, build)

    def specialised(self, round_: object) -> libraries.Build | None:
        """What has been made for a program in an earlier run."""
        record = self._cache.recall((self._key, round_), touch=True)
        return record["build"] if record else None

    def specialise(self, profile: Profile, round_: object) -> Compilation:
        """Get a library for a running program's hot Blocks under way, for the caller to release."""
        from functools import partial

        from .toolchain import compilers
        from .toolchain.request import Order, Specialisation

        if not self._reload or (not self._shortcut and self.spec().has_plugins):
            raise EngineError("this language cannot be loaded in another process")
        work = Specialisation(partial(self._reload, self._source, self._folder), profile)
        key = self._key, round_
        order = Order(
            name_for(key), self._cache.folder, LONGEST_SPECIALISING_SECONDS, compilers.find(), work, (key, {})
        )
        return _new_workshop().place(order)

    def _order(self, in_background: bool) -> Order | None:
        """What to ask of a workshop, unless the C turns out to have been compiled before."""
        from functools import partial

        from .toolchain import compilers
        from .toolchain.request import Order, Translation

        spec, shortcut = self.spec(), None
        if self._reload and not spec.has_plugins:
            shortcut = (self._key, {"files": spec.files, "interface": vars(spec.interface)})
        work: Translation | Callable[[], Spec]
        if self._reload and shortcut and in_background:
            work = partial(self._reload, self._source, self._folder)
        else:
            work = self._translation = self._translation or Translation.of(spec, self._queries)
            build = self._cache.recall(work.digest)
            self._library = libraries.load(self._cache, build)
            if self._library:
                if shortcut:
                    self._cache.remember(self._key, shortcut[1] | {"build": build})
                return None
        name = name_for(self._key if shortcut else self._translation and self._translation.digest)
        return Order(name, self._cache.folder, LONGEST_COMPILE_SECONDS, compilers.find(), work, shortcut)

    def _has_room_for(self, order: Order) -> bool:
        from .toolchain.locks import Claims

        claims = Claims(self._cache)
        has_room = _may_go_on_alone() and claims.take_for_background(order.name)
        claims.give_up()
        return has_room

    def _collect(self, compilation: Compilation) -> None:
        from .toolchain.request import Outdated

        self._compilation, outcome = None, compilation.outcome
        if isinstance(outcome, Outdated):
            self._reload = None
        elif isinstance(outcome, EngineError):
            self._failure = outcome
        elif outcome:
            self._library = libraries.load(self._cache, outcome.build) or self._load_alone(outcome)

    def _load_alone(self, made: Made) -> CDLL | None:
        """Where the cache cannot be written or trusted, a library serves this process alone."""
        self._advice = f"the build is not kept in {self._cache.folder}: {self._cache.why_unusable()}"
        library = libraries.load_uncached(made.build, made.data)
        if library is None:
            self._failure = EngineError("the C compiler made a library that does not load")
        return library


def _new_workshop() -> Compilation:
    from .toolchain.compilation import Compilation

    return Compilation(_may_go_on_alone())


def _may_go_on_alone() -> bool:
    return os.environ.get("AOCDSL_BACKGROUND") != "0"


def _surroundings() -> tuple[object, ...]:
    """All else that a translation depends on: the platform, Python, this package's sources and Lark."""
    entries = (entry for folder in ENGINE_FOLDERS for entry in os.scandir(os.path.join(catalog.PACKAGE, folder)))
    stamps = {entry.path: entry.stat() for entry in entries if entry.name.endswith((".py", ".h"))}
    for folder in sys.path:
        if os.path.exists(path := os.path.join(folder, "lark", "__init__.py")):
            stamps[path] = os.stat(path)
            break
    listed = sorted((path, status.st_mtime_ns, status.st_size) for path, status in stamps.items())
    return libraries.platform(), sys.version, listed
