"""When `auto` compiles, and when it leaves the VM. Unless the job is known to be long, the first to finish wins.

A run that may have an effect outside itself is never started again. It begins natively if the library is at hand, and
otherwise the VM finishes it while the build goes on for the next run.
"""

from __future__ import annotations

import _thread
import sys
from time import monotonic

from ..job.job import TierUp
from ..support.errors import EngineError, Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job
    from ..native.toolchain.compilation import Compilation
    from .history import History
    from .loaded import Loaded

PATIENCE_SECONDS = 0.1  # A job that has taken this long is worth compiling for.
LARGE_PROGRAM_BYTES = 150_000  # A program of this size starts the compiler at once.
HUGE_PROGRAM_BYTES = 3_000_000  # The VM would take longer just to parse this than the compiler takes.
SHORTEST_LIMIT_SECONDS = 1.6  # Whoever sets a shorter time limit would rather have an error than wait.
LEAST_WAIT_SECONDS = 10  # Under a time limit, a wait for the compiler lasts that long, or this long if that is more.
TIGHT_MEMORY_BYTES = 100 << 20
POLL_SECONDS, SWITCH_SECONDS = 0.02, 0.0001

_starting = _thread.allocate_lock()


class Race:
    """The policy for one run. The VM works in a `with` block, where `TierUp` stops it when the build is ready."""

    def __init__(self, language: Loaded, job: Job, history: History) -> None:
        self._language, self._builds, self._job, self._history = language, language.builds, job, history
        self._compilation: Compilation | None = None
        self._turn: _thread.LockType | None = None  # Locked while the VM works.
        self._lock = _thread.allocate_lock()
        self.has_failed = False  # Whether the user has been told that there can be no build.
        self._compiling_since: float | None = None
        self.has_answered = False  # Whether a value from the VM has been given out.
        self.seconds_lost = 0.0  # What the VM's last turn spent beside the compiler. No time limit counts compiling.

    def begins_natively(self) -> bool:
        return self._has_library() and self._builds.has_room_to_run()

    def _has_library(self) -> bool:
        """Whether the library is at hand, or waiting for it is the quicker way to an answer."""
        if self._builds.is_ready():
            return True
        size, has_run = self._job.source.size, self._builds.note_run()
        is_large = size > LARGE_PROGRAM_BYTES
        may_wait = (self._job.limits.timeout or SHORTEST_LIMIT_SECONDS) >= SHORTEST_LIMIT_SECONDS
        if size > HUGE_PROGRAM_BYTES or (may_wait and self._history.favours_waiting()):
            return self.wait()
        # The VM goes by the size of the process, so it would take what a later start imports for the run's own memory.
        if has_run or is_large or self._job.limits.max_memory < TIGHT_MEMORY_BYTES:
            try:
                self._compilation = self._builds.start(is_needed=is_large)
            except EngineError as error:
                if is_large:
                    self._advise(error)
        return self._compilation is None and self._builds.is_ready()

    def is_second_try_due(self) -> bool:
        """Whether the VM ran out of time with the compiler at work, so that native code has not had its chance."""
        timeout = self._job.limits.timeout or 0
        is_out_of_time = monotonic() > self._job.deadline and timeout >= SHORTEST_LIMIT_SECONDS
        return (
            is_out_of_time
            and self.seconds_lost > 0
            and self._job.is_repeatable()
            and self.wait()
            and self._may_leave_vm()
        )

    def wait(self) -> bool:
        """Whether the library could be had."""
        seconds = max(self._job.limits.timeout or float("inf"), LEAST_WAIT_SECONDS)
        try:
            if not self._builds.wait(seconds, self._job.begin_waiting):
                raise EngineError(f"the C compiler gave no result in {seconds:g} s")
        except EngineError as error:
            self._advise(error)
            return False
        finally:
            self._job.is_waiting = False
        return True

    def __enter__(self) -> None:
        self._turn = turn = _thread.allocate_lock()
        turn.acquire()
        self._compiling_since = monotonic() if self._compilation else None
        try:  # noqa: SIM105  (importing contextlib would cost a warm run a millisecond)
            _thread.start_new_thread(self._watch, (turn,))
        except RuntimeError:
            pass  # With no room for a thread, native code could not run either.

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self._lock:
            assert self._turn is not None
            self._turn.release()
            compilation, self._compilation, self._turn = self._compilation, None, None
            self._job.tier_up_at = float("inf")
            self.seconds_lost = monotonic() - self._compiling_since if self._compiling_since else 0.0
        was_muted, self._job.output.is_muted = self._job.output.is_muted, False
        has_ended = error is None or isinstance(error, Error)
        if compilation:
            compilation.release(is_still_wanted=has_ended)
        if was_muted and has_ended:
            raise TierUp

    def _watch(self, turn: _thread.LockType) -> None:
        """On its own thread: start the compiler if the VM takes long, and interrupt it when the library is ready."""
        patience = PATIENCE_SECONDS
        while patience > 0:
            began = monotonic()
            if turn.acquire(timeout=POLL_SECONDS):
                return
            patience -= 0 if self._job.is_reading else monotonic() - began
        try:
            while not self._builds.is_ready():
                if not self._compilation or self._compilation.is_over.is_set():
                    self._start(turn)
                if turn.acquire(timeout=POLL_SECONDS):
                    return
        except EngineError as error:
            with self._lock:
                if turn is self._turn:
                    self._advise(error)
            return
        with self._lock, self._job.output.writing:
            if turn is self._turn and self._may_leave_vm():
                self._job.output.is_muted = self._builds.depends_on_addresses()  # The VM does not stop at once.
                self._job.tier_up_at = 0

    def _may_leave_vm(self) -> bool:
        """Whether native code is sure to give again all that the VM has shown, and to repeat no effect."""
        if self._builds.reaches_outside() or not self._builds.has_room_to_run():
            return False
        if self._language.missing_names(self._job.source, self._job.params):  # The next run has those built.
            return False
        has_shown = self.has_answered or not self._job.output.is_empty
        return self._job.inputs.is_complete and not (has_shown and self._builds.depends_on_addresses())

    def _start(self, turn: _thread.LockType) -> None:
        with _starting:
            usual = sys.getswitchinterval()
            sys.setswitchinterval(SWITCH_SECONDS)  # Or the VM would keep this thread waiting after each system call.
            try:
                compilation = self._builds.start()
            finally:
                sys.setswitchinterval(usual)
        with self._lock:
            if turn is self._turn:
                self._compilation, self._compiling_since = compilation, self._compiling_since or monotonic()
            elif compilation:
                compilation.release(is_still_wanted=True)

    def _advise(self, error: EngineError) -> None:
        if not self.has_failed:
            self.has_failed = True
            self._job.notify(f"running on the VM, which is slower: {error}")
