"""Specialising a long run to its program. The run never waits for that, and a failure only leaves it slower."""

from __future__ import annotations

import ctypes
import os
from contextlib import suppress
from itertools import cycle
from time import monotonic

from ..support.cache import name_for
from ..support.errors import EngineError
from .layout import Layout
from .toolchain import libraries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from mmap import mmap
    from typing import Any, Literal

    from ..compiler.specialise.profile import Profile
    from ..language.spec import Spec
    from ..loader.record import LanguageRecord
    from .toolchain.compilation import Compilation
    from .toolchain.request import BuildResult

MOST_CELLS = 2_000_000
LONG_RUN_SECONDS = 0.08  # From then on, it may pay to specialise the code to the program.
COUNTING_SECONDS = 0.05
FEWEST_CALLS_A_SECOND = 300_000  # With fewer, the time goes to something other than walking the tree.
SHARE_MOVED_ON = 0.1
MOST_ROUNDS = 8
LONGEST_COMPILE_SECONDS = 60


class Profiler:
    """Works in rounds. Each counts the Blocks that the general code still runs, and has the hottest compiled.

    What a round makes is cached, and the next run of the same program uses it at once.
    """

    def __init__(
        self, library: ctypes.CDLL, shared: Any, program: bytes | mmap, record: LanguageRecord, spec: Callable[[], Spec]
    ) -> None:
        """`shared` is the view of the running machine."""
        self._shared, self._checksum, self._layout = shared, library.aocdsl_checksum, Layout.of(library)
        self._program, self._record, self._spec = program, record, spec
        self._counters = self._samples = (ctypes.c_char * 0)()
        self._compilation: Compilation | None = None
        self._asked_about: Iterable[int] = ()
        self._turns = cycle([False, False, True])  # While a build is under way, it counts for a part of the time.
        self._installed: list[libraries.Build] = []
        self._began = self._counting_since = self._due = monotonic()
        is_wanted = os.environ.get("AOCDSL_SPECIALISE") != "0" and self._shared.cell_count <= MOST_CELLS
        self._switched_off = frozenset(os.environ.get("AOCDSL_SWITCH_OFF", "").split())
        self._rounds_left = MOST_ROUNDS if is_wanted else 0
        self._next: Callable[[], None] = self._begin

    def poll(self) -> None:
        """Do what has become due. It is called often, while native code runs on another thread."""
        if self._rounds_left and monotonic() >= self._due:
            try:
                self._next()
            except (EngineError, MemoryError, OSError):
                self._rounds_left = 0
                self._stop_counting()

    def stop(self, is_still_wanted: bool) -> None:
        """Native code has returned, so a build that is under way can serve only a later run."""
        if not (compilation := self._compilation):
            return
        self._compilation, self._next = None, self.count
        if is_still_wanted and compilation.may_outlive_caller and self._has_moved_on():
            compilation.release(False, seconds=0)
            with suppress(EngineError):
                compilation = self._specialise()
        compilation.release(is_still_wanted, seconds=0)

    def _has_moved_on(self) -> bool:
        """Whether much of the run has gone on Blocks that it had not come to when the build was asked for."""
        counts = self._column("BlockCounter.calls").tolist()
        return sum(counts) - sum(counts[each] for each in self._asked_about) > SHARE_MOVED_ON * sum(counts)

    def count(self) -> None:
        """Start counting afresh."""
        self._enable_counters()
        calls = self._column("BlockCounter.calls")
        calls[:] = memoryview(bytes(calls.nbytes)).cast("I")
        self._counting_since = monotonic()
        self._due, self._next = self._counting_since + COUNTING_SECONDS, self._request_build

    def profile(self) -> Profile:
        from ..compiler.specialise.profile import BlockCalls, Profile, Sample

        shared, evaluators = self._shared, self._column("BlockCounter.evaluator")
        counts = self._column("BlockCounter.calls").tolist()
        blocks = {node: BlockCalls(calls, evaluators[node]) for node, calls in enumerate(counts) if calls}
        cells = ctypes.string_at(shared.cells, 4 * shared.cell_count)
        spilled = ctypes.string_at(shared.spilled_words, 8 * shared.spilled_count)
        loops = {node for node, code in enumerate(self._column("BlockCounter.action").tolist()) if code}
        columns = self._column("Sample.at"), self._column("Sample.node"), self._column("Sample.lines", "q")
        samples = {Sample(at, node, lines) for at, node, lines in zip(*columns, strict=True) if node}
        tree = bytes(self._program), cells, shared.root % 2**32, spilled
        return Profile(self._checksum(), *tree, self._attributes(), blocks, samples, loops, self._switched_off)

    def _specialise(self) -> Compilation:
        """Start building a library for the hot Blocks, and give the compilation for the caller to release."""
        from .toolchain import compilers
        from .toolchain.compilation import Compilation
        from .toolchain.request import BuildRequest, LanguageFile, Specialisation

        record = self._record
        if not record.is_reloadable or (not record.fields and self._spec().has_plugins):
            raise EngineError("this language cannot be loaded in another process")
        profile = self.profile()
        self._asked_about = profile.blocks.keys()
        language = LanguageFile(record.source, record.folder, record.trust, record.is_for_calls, record.shared_names)
        key, work = self._key(profile.attributes), Specialisation(language, profile)
        folder, commands = record.cache.folder, compilers.find()
        return Compilation().submit(
            BuildRequest(name_for(key), folder, LONGEST_COMPILE_SECONDS, commands, work, (key, {}))
        )

    def install(self, outcome: BuildResult | EngineError | None) -> None:
        if outcome is None or isinstance(outcome, EngineError):
            raise outcome or EngineError("the compiler was stopped")
        library = libraries.load(self._record.cache, outcome.build) or libraries.load_uncached(*outcome)
        if library is None:
            raise EngineError("no library was made that loads")
        self._activate(library, outcome.build)

    def _begin(self) -> None:
        """Use what earlier runs of this program have made."""
        cache = self._record.cache
        while self._rounds_left and (fields := cache.recall(self._key(self._attributes()), touch=True)):
            if not (library := libraries.load(cache, fields["build"])):
                break
            self._activate(library, fields["build"])
        self._due, self._next = self._began + LONG_RUN_SECONDS, self.count

    def _activate(self, library: ctypes.CDLL, build: libraries.Build) -> None:
        self._enable_counters()
        library.aocdsl_install(ctypes.byref(self._shared))
        self._installed.append(build)
        self._rounds_left -= 1

    def _key(self, attributes: bytes) -> tuple[object, ...]:
        """All that the next round's code depends on."""
        code = self._checksum(), [*self._installed], sorted(self._switched_off)
        return self._record.key, code, bytes(self._program), attributes

    def _attributes(self) -> bytes:
        count = self._shared.attribute_count
        return ctypes.string_at(self._shared.attribute_words, self._layout["sizeof(Value)"] * count) if count else b""

    def _enable_counters(self) -> None:
        if not self._counters:
            self._counters = (ctypes.c_char * (self._layout["sizeof(BlockCounter)"] * self._shared.cell_count))()
            self._samples = (ctypes.c_char * (self._layout["sizeof(Sample)"] * self._layout["SAMPLES"]))()
            self._shared.counters, self._shared.samples = map(ctypes.addressof, (self._counters, self._samples))
        self._shared.is_profiling = True

    def _stop_counting(self) -> None:
        """Counting slows the general code a little, but specialised code is found through the counters."""
        self._shared.is_profiling = bool(self._installed)

    def _column(self, field: str, code: Literal["I", "q"] = "I") -> memoryview:
        """One field of every counter or of every sample, read as the `struct` module's code says."""
        struct = field.partition(".")[0]
        words = memoryview(self._samples if struct == "Sample" else self._counters).cast("B").cast(code)
        return words[self._layout[field] // words.itemsize :: self._layout[f"sizeof({struct})"] // words.itemsize]

    def _request_build(self) -> None:
        now = monotonic()
        self._stop_counting()
        if sum(self._column("BlockCounter.calls")) < FEWEST_CALLS_A_SECOND * (now - self._counting_since):
            self._due, self._next = now + (now - self._began) / 4, self.count  # The program may yet turn to other work.
        else:
            self._compilation, self._next = self._specialise(), self._collect

    def _collect(self) -> None:
        assert self._compilation
        self._shared.is_profiling = bool(self._installed) or next(self._turns)
        if self._compilation.is_over.is_set():
            outcome, self._compilation = self._compilation.outcome, None
            self.install(outcome)
            self.count()
