"""When a run is specialised to its program. It never waits for that, and whatever goes wrong only leaves it slower."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING

from ...text.errors import EngineError
from ..machine import CELL_COUNT, CELLS, IS_TALLYING, SPILLED, SPILLED_COUNT, TALLIES, Handle
from ..toolchain import libraries
from ..toolchain.order import Made
from .profile import Calls, Profile

if TYPE_CHECKING:
    from ..builds import Builds
    from ..toolchain.compilation import Compilation

MOST_CELLS = 2_000_000
COUNTING_SECONDS = 0.1
FEWEST_CALLS_A_SECOND = 300_000  # With fewer, the time goes to something other than walking the tree.
MOST_ROUNDS = 8
TALLY_WORDS, ACTION, CALLS, WAY = 6, 2, 4, 5  # A Tally of runtime/blocks.h, in words of 32 bits.


class Watcher:
    """Works in rounds. Each counts what the general code still runs, and has the hottest of that compiled."""

    def __init__(self, handle: Handle, builds: Builds) -> None:
        self._shared, self._checksum, self._builds = handle.shared, handle.library.aocdsl_checksum, builds
        self._machine = ctypes.c_void_p(ctypes.addressof(handle.shared))
        self._tallies = (ctypes.c_uint32 * 0)()
        self._compilation: Compilation | None = None
        self._has_installed = False
        self._began = self._counting_since = self._due = monotonic()
        is_wanted = os.environ.get("AOCDSL_SPECIALISE") != "0" and self._shared[CELL_COUNT] <= MOST_CELLS
        self._rounds_left = MOST_ROUNDS * is_wanted
        self._next: Callable[[], None] = self.count

    def attend(self) -> None:
        """Do what has become due. It is called often, while native code runs on another thread."""
        if self._rounds_left and monotonic() >= self._due:
            try:
                self._next()
            except (EngineError, MemoryError, OSError):
                self._rounds_left = 0
                self._stop_counting()

    def stop(self) -> None:
        """Native code has come back, so any compiler may stop."""
        if compilation := self._compilation:
            self._compilation, self._next = None, self.count
            compilation.release(is_still_wanted=False, seconds=0)

    def count(self) -> None:
        """Start counting afresh."""
        if not self._tallies:
            self._tallies = (ctypes.c_uint32 * (TALLY_WORDS * self._shared[CELL_COUNT]))()
            self._shared[TALLIES] = ctypes.addressof(self._tallies)
        self._shared[IS_TALLYING] = True
        calls = self._column(CALLS)
        calls[:] = memoryview(bytes(calls.nbytes)).cast("I")
        self._counting_since = monotonic()
        self._due, self._next = self._counting_since + COUNTING_SECONDS, self._order

    def profile(self) -> Profile:
        shared, ways = self._shared, self._column(WAY)
        blocks = {node: Calls(calls, ways[node]) for node, calls in enumerate(self._column(CALLS).tolist()) if calls}
        cells = ctypes.string_at(shared[CELLS], 4 * shared[CELL_COUNT])
        spilled = ctypes.string_at(shared[SPILLED], 8 * shared[SPILLED_COUNT])
        loops = {node for node, code in enumerate(self._column(ACTION).tolist()) if code}
        return Profile(self._checksum(), cells, spilled, blocks, loops)

    def install(self, outcome: Made | EngineError | None) -> None:
        library = libraries.load_uncached(outcome.build, outcome.data) if isinstance(outcome, Made) else None
        if library is None:
            raise outcome if isinstance(outcome, EngineError) else EngineError("no library was made that loads")
        library.aocdsl_install(self._machine)
        self._has_installed = True

    def _stop_counting(self) -> None:
        """Counting slows the general code a little, but specialised code is found through the tallies."""
        self._shared[IS_TALLYING] = self._has_installed

    def _column(self, word: int) -> memoryview:
        return memoryview(self._tallies).cast("B").cast("I")[word::TALLY_WORDS]

    def _order(self) -> None:
        now = monotonic()
        self._stop_counting()
        if sum(self._column(CALLS)) < FEWEST_CALLS_A_SECOND * (now - self._counting_since):
            self._due, self._next = now + (now - self._began) / 4, self.count  # The program may yet turn to other work.
        else:
            self._compilation, self._next = self._builds.specialise(self.profile()), self._collect

    def _collect(self) -> None:
        assert self._compilation
        if self._compilation.is_over.is_set():
            outcome, self._compilation = self._compilation.outcome, None
            self.install(outcome)
            self._rounds_left -= 1
            self.count()
