"""Getting a language's compiled library: from this process, from the cache, or by building it.

There are two keys. A build is filed under its C and its flags, which is right whatever went into the C. For a language
with only bundled backends, a shortcut filed under the language's text leads to the build, so that a warm run need not
load Lark or translate anything. A plugin can depend on anything, so it gets no shortcut.
"""

from __future__ import annotations

import os
import sys
from _thread import RLock
from zlib import crc32

from ..files import catalog
from ..files.cache import LIBRARY_SUFFIX, PREFIX, WORKSHOP_PREFIX, Cache, sweep_workshops
from ..language.interface import Interface
from ..text.errors import EngineError, LanguageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from ctypes import CDLL

    from ..language.spec import Spec
    from ..job.job import Job, Machine
    from ..text.source import Source

    Build = tuple[str, int, int]  # A library's file name, size and checksum.

ENGINE_FOLDERS = ("backends", "check", "grammar", "ir", "job", "language", "native", "native/runtime")
LONGEST_COMPILE_SECONDS = 300


class Builds:
    def __init__(
        self,
        source: Source,
        folder: str,
        spec: Callable[[], Spec],
        is_customised: bool,
        queries: list[str] | None = None,
    ) -> None:
        """`queries` are what the library must answer, if more than the results."""
        self.spec = spec
        self._queries = queries
        self._is_customised = is_customised
        self._cache = Cache()
        self._lock = RLock()
        self._library: CDLL | None = None
        self._failure: EngineError | None = None
        self._was_met = False
        self._advice = ""  # Why the library had to be made for this process alone, if it had.
        self._key = (source.name, source.data, folder, queries, is_customised, _surroundings())
        self._shortcut = self._cache.recall(self._key)

    def cached_interface(self) -> Interface | None:
        """The language's interface, if a cached build shows that it is sound and that nothing it reads has changed."""
        if not self._shortcut or any(_contents(path) != data for path, data in self._shortcut["files"].items()):
            self._shortcut = None if self._shortcut is None else {}
            return None
        return Interface(**self._shortcut["interface"])

    def is_worth_it(self, is_large: bool) -> bool:
        """Whether to go native at once: for a large job, or for a language that has been met before."""
        was_met, self._was_met = self._was_met or bool(self._shortcut), True
        if not was_met:
            # If even this cannot be written, nor could a build, and every small job would wait for the compiler.
            was_met = self._cache.remember(self._key, {}) and self._shortcut is not None
        return is_large or was_met

    def machine(self, job: Job) -> Machine:
        from .machine import NativeMachine

        library, advice, self._advice = self.library(), self._advice, ""
        if advice:
            job.notify(advice)
        return NativeMachine(library, job, self._queries or job.interface.results, self.spec)

    def library(self, seconds: float = LONGEST_COMPILE_SECONDS) -> CDLL:
        """The compiled language. `seconds` is how long a compiler may take."""
        with self._lock:
            if self._library is None and self._shortcut:
                self._library = _open(self._cache, self._shortcut["build"])
            if self._library is None:
                if self._failure:
                    raise self._failure.with_traceback(None)
                from .compiler import TooSlow

                try:
                    self._library = self._build(min(seconds, LONGEST_COMPILE_SECONDS))
                except EngineError as error:
                    self._failure = None if isinstance(error, TooSlow) else error
                    raise
            return self._library

    def _build(self, seconds: float) -> CDLL:
        from hashlib import sha256

        from . import compiler
        from .translate import is_large

        spec = self.spec()
        code, flags = _translate(spec, self._queries or spec.results), compiler.flags(is_large(spec))
        digest = sha256(repr((code, flags, _platform())).encode()).hexdigest()
        build = self._cache.recall(digest)
        library: CDLL | None = build and _open(self._cache, build)
        if not library:
            library, build = self._compile(code, flags, digest, seconds)
            self._cache.remember(digest, build)
        if not spec.has_plugins and not self._is_customised:
            self._cache.remember(self._key, {"files": spec.files, "interface": vars(spec.interface), "build": build})
        return library

    def _compile(self, code: str, flags: list[str], digest: str, seconds: float) -> tuple[CDLL, Build]:
        """Make a library and file it. Where the cache cannot be written or trusted, it serves this process alone."""
        from tempfile import TemporaryDirectory

        from . import compiler

        commands = compiler.find()
        sweep_workshops()
        try:
            with TemporaryDirectory(prefix=WORKSHOP_PREFIX, ignore_cleanup_errors=True) as folder:
                data = compiler.compile_library(commands, code, flags, folder, seconds)
                build = (f"{PREFIX}{digest[:24]}-{crc32(data):08x}{LIBRARY_SUFFIX}", len(data), crc32(data))
                self._cache.write(build[0], data)  # This may fail only because another process has it loaded.
                if library := _open(self._cache, build):
                    return library, build
                if Cache(folder).write(build[0], data) and (library := _open(Cache(folder), build)):
                    self._advice = f"the build is not kept in {self._cache.folder}: {self._cache.why_unusable()}"
                    return library, build
        except OSError as error:
            raise EngineError(f"there is nowhere to compile: {error.strerror}") from None
        raise EngineError("the C compiler made a library that does not load")


def _translate(spec: Spec, queries: list[str]) -> str:
    from .translate import translate

    try:
        return translate(spec, queries)
    except (LanguageError, RecursionError) as obstacle:
        reason = obstacle.message if isinstance(obstacle, LanguageError) else "its code is nested too deeply"
        error = EngineError(f"this language cannot be compiled: {reason}", getattr(obstacle, "place", None))
        error.exit_code = LanguageError.exit_code
        raise error from None


def _open(cache: Cache, build: Build) -> CDLL | None:
    """Load a library if it is whole: a truncated one would kill the process."""
    from ctypes import CDLL

    name, size, checksum = build
    data = cache.read(name)
    if data is None or (len(data), crc32(data)) != (size, checksum):
        return None
    cache.touch(name)
    try:
        library = CDLL(os.path.join(cache.folder, name))
    except OSError:
        return None
    return library if hasattr(library, "aocdsl_call") else None


def _contents(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def _platform() -> tuple[str | None, ...]:
    machine = os.uname().machine if hasattr(os, "uname") else os.environ.get("PROCESSOR_ARCHITECTURE")
    return sys.platform, machine, os.environ.get("CC"), os.environ.get("AOCDSL_CFLAGS")


def _surroundings() -> tuple[object, ...]:
    """All else that a translation depends on: the platform, Python, this package's sources and Lark."""
    entries = (entry for folder in ENGINE_FOLDERS for entry in os.scandir(os.path.join(catalog.PACKAGE, folder)))
    stamps = {entry.path: entry.stat() for entry in entries if entry.name.endswith((".py", ".h"))}
    for folder in sys.path:
        if os.path.exists(path := os.path.join(folder, "lark", "__init__.py")):
            stamps[path] = os.stat(path)
            break
    listed = sorted((path, status.st_mtime_ns, status.st_size) for path, status in stamps.items())
    return _platform(), sys.version, listed
