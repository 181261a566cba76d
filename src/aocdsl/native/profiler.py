"""When a run is specialised to its program. It never waits for that, and whatever goes wrong only leaves it slower."""

from __future__ import annotations

import ctypes
import os
from time import monotonic

from ..support.errors import EngineError
from .machine import CELL_COUNT, CELLS, IS_TALLYING, NOTE_COUNT, NOTES, SPILLED, SPILLED_COUNT, TALLIES, Handle
from .toolchain import libraries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..compiler.specialise.profile import Profile
    from .builds import Builds
    from .toolchain.compilation import Compilation
    from .toolchain.request import Made

MOST_CELLS = 2_000_000
LONG_RUN_SECONDS = 0.25  # From then on, it may pay to specialise the code to the program.
COUNTING_SECONDS = 0.1
FEWEST_CALLS_A_SECOND = 300_000  # With fewer, the time goes to something other than walking the tree.
MOST_ROUNDS = 8
NOTE_BYTES = 16
TALLY_WORDS, ACTION, CALLS, WAY = 6, 2, 4, 5  # A Tally of runtime/blocks.h, in words of 32 bits.


class Watcher:
    """Works in rounds. Each counts what the general code still runs, and has the hottest of that compiled.

    What a round makes is kept, and the next run of the same program takes it up at once.
    """

    def __init__(self, handle: Handle, builds: Builds) -> None:
        self._shared, self._checksum, self._builds = handle.shared, handle.library.aocdsl_checksum, builds
        self._machine = ctypes.c_void_p(ctypes.addressof(handle.shared))
        self._tallies = (ctypes.c_uint32 * 0)()
        self._compilation: Compilation | None = None
        self._program = handle.text
        self._installed: list[libraries.Build] = []
        self._began = self._counting_since = self._due = monotonic()
        is_wanted = os.environ.get("AOCDSL_SPECIALISE") != "0" and self._shared[CELL_COUNT] <= MOST_CELLS
        self._rounds_left = MOST_ROUNDS * is_wanted
        self._next: Callable[[], None] = self._begin

    def attend(self) -> None:
        """Do what has become due. It is called often, while native code runs on another thread."""
        if self._rounds_left and monotonic() >= self._due:
            try:
                self._next()
            except (EngineError, MemoryError, OSError):
                self._rounds_left = 0
                self._stop_counting()

    def stop(self, is_still_wanted: bool) -> None:
        """Native code has come back, so a compiler can be of use only to a later run."""
        if compilation := self._compilation:
            self._compilation, self._next = None, self.count
            compilation.release(is_still_wanted, seconds=0)

    def count(self) -> None:
        """Start counting afresh."""
        self._begin_tallying()
        calls = self._column(CALLS)
        calls[:] = memoryview(bytes(calls.nbytes)).cast("I")
        self._counting_since = monotonic()
        self._due, self._next = self._counting_since + COUNTING_SECONDS, self._order

    def profile(self) -> Profile:
        from ..compiler.specialise.profile import Calls, Profile

        shared, ways = self._shared, self._column(WAY)
        blocks = {node: Calls(calls, ways[node]) for node, calls in enumerate(self._column(CALLS).tolist()) if calls}
        cells = ctypes.string_at(shared[CELLS], 4 * shared[CELL_COUNT])
        spilled = ctypes.string_at(shared[SPILLED], 8 * shared[SPILLED_COUNT])
        loops = {node for node, code in enumerate(self._column(ACTION).tolist()) if code}
        return Profile(self._checksum(), self._program, cells, spilled, self._notes(), blocks, loops)

    def install(self, outcome: Made | EngineError | None) -> None:
        if outcome is None or isinstance(outcome, EngineError):
            raise outcome or EngineError("the compiler was stopped")
        library = self._builds.load(outcome.build) or libraries.load_uncached(outcome.build, outcome.data)
        if library is None:
            raise EngineError("no library was made that loads")
        self._take_up(library, outcome.build)

    def _begin(self) -> None:
        while self._rounds_left and (build := self._builds.specialised(self._round())):
            if not (library := self._builds.load(build)):
                break
            self._take_up(library, build)
        self._due, self._next = self._began + LONG_RUN_SECONDS, self.count

    def _take_up(self, library: ctypes.CDLL, build: libraries.Build) -> None:
        self._begin_tallying()
        library.aocdsl_install(self._machine)
        self._installed.append(build)
        self._rounds_left -= 1

    def _round(self) -> tuple[int, bytes, bytes, list[libraries.Build]]:
        """All that the next round's code depends on, beside the language."""
        return self._checksum(), self._program, self._notes(), [*self._installed]

    def _notes(self) -> bytes:
        count = self._shared[NOTE_COUNT]
        return ctypes.string_at(self._shared[NOTES], NOTE_BYTES * count) if count else b""

    def _begin_tallying(self) -> None:
        if not self._tallies:
            self._tallies = (ctypes.c_uint32 * (TALLY_WORDS * self._shared[CELL_COUNT]))()
            self._shared[TALLIES] = ctypes.addressof(self._tallies)
        self._shared[IS_TALLYING] = True

    def _stop_counting(self) -> None:
        """Counting slows the general code a little, but specialised code is found through the tallies."""
        self._shared[IS_TALLYING] = bool(self._installed)

    def _column(self, word: int) -> memoryview:
        return memoryview(self._tallies).cast("B").cast("I")[word::TALLY_WORDS]

    def _order(self) -> None:
        now = monotonic()
        self._stop_counting()
        if sum(self._column(CALLS)) < FEWEST_CALLS_A_SECOND * (now - self._counting_since):
            self._due, self._next = now + (now - self._began) / 4, self.count  # The program may yet turn to other work.
        else:
            round_ = self._round()
            profile = self.profile()._replace(notes=round_[2])  # The very ones that the code is filed under.
            self._compilation, self._next = self._builds.specialise(profile, round_), self._collect

    def _collect(self) -> None:
        assert self._compilation
        if self._compilation.is_over.is_set():
            outcome, self._compilation = self._compilation.outcome, None
            self.install(outcome)
            self.count()
