"""A timer signal for the main thread.

A regex, a huge multiplication or `str` of a huge list holds the GIL, so no other thread can stop it. Such calls do run
signal handlers now and then, but only on the main thread.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` only adds enums, which are slow to make.
import sys
from time import monotonic

from .job import INTERRUPTED, Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

INTERVAL_SECONDS = 0.02  # Of processor time.
HAS_TIMER = hasattr(_signal, "setitimer")  # Windows and browsers have none.

_running: list[Alarm] = []  # Outermost first.
_standing: list[Alarm] = []  # Those that belong to no one piece of work.


class Alarm:
    """Calls `check` at intervals, from inside whatever the main thread is doing. It raises to stop that."""

    def __init__(self, check: Callable[[], None]) -> None:
        self._check, self._is_checking = check, False

    def ring(self) -> None:
        if not self._is_checking:  # The signal can come again while a slow check is under way.
            try:
                self._is_checking = True
                self._check()
            finally:
                self._is_checking = False

    def start(self, is_standing: bool = False) -> None:
        """Call this only if `is_claimed()`."""
        (_standing if is_standing else _running).append(self)
        _signal.setitimer(_signal.ITIMER_VIRTUAL, INTERVAL_SECONDS, INTERVAL_SECONDS)

    def stop(self) -> None:
        if self in _running:
            del _running[_running.index(self) :]
        elif self in _standing:
            _standing.remove(self)
        else:
            return
        if not (_running or _standing):
            _signal.setitimer(_signal.ITIMER_VIRTUAL, 0)


class _LimitReached(BaseException):
    """It is no `Exception`, so that the interrupted code does not catch it."""


def within_limits(job: Job, work: Callable[[], T], position: Callable[[], int]) -> T:
    """Do some work that neither engine watches. On the main thread, the job's time and memory limits stop it."""
    baseline: int | None = None  # Most work ends before the first check, and so never has to measure it.
    is_working = True

    def check() -> None:
        nonlocal baseline
        if is_working and monotonic() > job.deadline:
            raise _LimitReached("time")
        if baseline is None and _is_work_importing():  # The import below could meet a module that is half made.
            return
        from . import memory

        usage = memory.usage()
        baseline = baseline or usage.resident
        if is_working and usage.resident - baseline > job.limits.max_memory:
            raise _LimitReached("memory")

    timer = Alarm(check)
    try:
        try:
            if is_available():
                timer.start()
            return work()
        finally:  # Ahead of the handlers, which the alarm would otherwise interrupt too.
            is_working = False
            timer.stop()
    except KeyboardInterrupt:
        job.interruption = job.failure(INTERRUPTED, position())
        raise
    except _LimitReached as limit:
        raise job.over(str(limit), position()) from None
    except MemoryError:
        raise job.over("memory", position()) from None


def _is_work_importing() -> bool:
    frame = sys._getframe().f_back  # noqa: SLF001
    while frame and frame.f_code is not within_limits.__code__:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


def is_available() -> bool:
    """Claim SIGVTALRM unless the host uses it. The handler stays, as a late signal would otherwise kill the process."""
    if not HAS_TIMER or _signal.getsignal(_signal.SIGVTALRM) not in (_signal.SIG_DFL, on_signal):
        return False
    try:
        _signal.signal(_signal.SIGVTALRM, on_signal)
    except ValueError:  # This is not the main thread.
        return False
    return True


def is_claimed() -> bool:
    return HAS_TIMER and _signal.getsignal(_signal.SIGVTALRM) is on_signal


def send(thread: int) -> None:
    """From another thread: have the main thread run its checks now, even if it is asleep."""
    _signal.pthread_kill(thread, _signal.SIGVTALRM)


def on_signal(*_: object) -> None:
    for alarm in (*_running, *_standing):
        alarm.ring()
