"""Doing a job's work within its limits, and turning whatever stops that into an error at the current place."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NoReturn, TypeVar

from ..grammar.productions import Mismatch
from ..job.decimals import DecimalContext
from ..job.job import Job, TierUp
from ..job.recursion_limit import recursion_limit
from ..job.stack import overflow_check, with_deep_stack, with_spare_frames
from ..job.streams import redirected
from ..job.tracing import counting_loops
from ..job.watchdog import Interrupted, Watchdog, host_handlers
from ..language.spec import Spec
from ..support.errors import Error
from . import failures
from .first_pass import FirstPass
from .meter import Meter
from .terminal import HostFailure, RunTerminal

T = TypeVar("T")


class SpeculationFailed(Exception):
    """A run was given up, because its program may have a syntax error."""


class Supervisor:
    def __init__(self, spec: Spec, job: Job, meter: Meter, terminal: RunTerminal, first_pass: FirstPass) -> None:
        self._spec, self._job, self._meter, self._terminal, self._first_pass = spec, job, meter, terminal, first_pass
        self._baseline: int | None = None
        self._decimals = DecimalContext()

    def oversee(self, work: Callable[[], T], has_state: bool, may_move: bool, is_checked: Callable[[], bool]) -> T:
        """Memory counts as state only if the work `has_state`. If it `may_move`, it may go to another thread."""
        meter = self._meter
        watchdog = Watchdog(self._job, meter, is_checked)
        if has_state:
            watchdog.baseline = self._baseline = self._baseline or watchdog.before.resident
        meter.forget_failure()
        meter.handlers = host_handlers()

        def watched(stack_bytes: int) -> T:
            if self._spec.goes_deep:
                watchdog.is_stack_full = overflow_check(stack_bytes)
            # These are outside the watch, so that no interruption can leave them half changed.
            with self.streams(), self._decimals:
                return watchdog.watch(lambda: self._counting_steps(work))

        with recursion_limit(meter.frames_needed):
            try:
                return with_deep_stack(watched, may_move, self._spec.goes_deep, watchdog.abandon)
            except BaseException as cause:
                limit = watchdog.reason if isinstance(cause, Interrupted) else None
                if limit == "tier-up":
                    raise TierUp from None
                if limit == "speculation" or isinstance(cause, Mismatch):
                    raise SpeculationFailed from None
                self.fail(cause, limit)

    def fail(self, cause: BaseException, limit: str | None) -> NoReturn:
        """Raise the error for what has stopped some work. `limit` is the one for which that was interrupted, if any."""
        spec, meter = self._spec, self._meter
        if isinstance(cause, HostFailure):
            raise cause.args[0] from cause.args[0].__cause__
        if isinstance(cause, KeyboardInterrupt):
            self._job.interruption = failures.error_of(cause, spec, self._job, meter, None)
        is_ours = isinstance(cause, Error) and not cause.engine  # And not another run's, which the code has called.
        is_for_outer_run = isinstance(cause, Interrupted) and not limit
        if is_ours or is_for_outer_run or isinstance(cause, KeyboardInterrupt | TierUp) or meter.is_from_handler(cause):
            raise cause
        error = failures.error_of(cause, spec, self._job, meter, limit)
        is_informative = isinstance(cause, Exception) and not limit
        raise self._first_pass.ending_with(error) from (cause if is_informative else None)

    def streams(self) -> AbstractContextManager[None]:
        """What gives this thread the run's own `sys.stdout` and `sys.stdin`."""
        return redirected(self._terminal.stdout, self._terminal.stdin, not self._spec.is_harmless)

    def counting_loops(self) -> AbstractContextManager[None]:
        """What counts steps in backends and libraries, if there is a limit on them."""
        spec, meter = self._spec, self._meter
        if meter.steps_left is not None and (spec.backends or not spec.is_harmless):
            return counting_loops(meter.iterate, counts_library=not spec.is_harmless)
        return nullcontext()

    def _counting_steps(self, work: Callable[[], T]) -> T:
        with self.counting_loops():
            value = with_spare_frames(work)
            self._meter.go_on()
            return value
