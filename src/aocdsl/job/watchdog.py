"""Stopping Python code from outside, wherever it is: in Lark, in an action, in a plugin or in a library."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` only adds enums, which are slow to make.
import _thread
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType
from typing import Any, Protocol, TypeVar

from . import alarm, memory
from .job import Job, Stop

T = TypeVar("T")
POLL_SECONDS = 0.02
FIRST_SECONDS, SECONDS_PER_BYTE = 1.0, 50e-6  # What a run may take before its syntax is worth checking.
CLOSURES_PER_TREE = 2  # The closures that run a program are not state. They take less than this many ASTs.


class Interrupted(Stop):
    """Raised inside the watched thread."""


class Watched(Protocol):
    """A run on either engine."""

    stop: Stop | None  # What is ending it, to be raised again if its code swallows that.
    at: Any  # How far it has got in its program.


class Watchdog:
    """Runs some work, and interrupts it when the job is out of time or memory, or is to tier up.

    A second thread keeps watch. It interrupts the main thread with a signal, which also ends a sleep, and any other
    with an exception. A huge multiplication or a regex lets no other thread run, so an alarm checks the limits too.
    """

    def __init__(self, job: Job, run: Watched, is_checked: Callable[[], bool] = lambda: True) -> None:
        """A run whose syntax is not checked is also stopped if it gets through its program slowly."""
        self.job, self._run, self._is_checked = job, run, is_checked
        self._began = time.monotonic()
        self.reason: str | None = None
        self.baseline: int | None = None  # The memory in use before there was any state. None while parsing.
        self.before = memory.usage()
        self._thread = threading.get_ident()
        self.is_finished = self._has_sent = False
        self.is_stack_full: Callable[[], bool] = lambda: False
        self._wake = _thread.allocate_lock()

    def watch(self, work: Callable[[], T]) -> T:
        """Give the work's value, or raise Interrupted with `reason` set."""
        if sys.platform == "emscripten":  # A browser has no threads or signals, so its page ends the whole worker.
            return work()
        self._thread = threading.get_ident()
        self._wake.acquire()
        try:
            with _noting_lost_interruptions():
                value = self._watch_by_signal(work) if alarm.is_available() else self._watch_by_exception(work)
        except (Interrupted, KeyboardInterrupt):
            with suppress(RuntimeError):  # Python 3.14 can interrupt a `with` after it has taken its lock.
                self.job.output.writing.release()
            raise
        if self.baseline is None:
            self.job.tree_bytes = max(self.job.tree_bytes, memory.usage().resident - self.before.resident)
        elif time.monotonic() > self._began + POLL_SECONDS and self._is_over_memory(memory.usage()):
            raise MemoryError  # One operation took the memory, and let no check run until the work had ended.
        return value

    def abandon(self) -> None:
        """From another thread: stop the work, because its caller no longer waits for it."""
        self.reason = "tier-up"

    def _check(self) -> None:
        if self.is_finished:
            return
        self.reason = self.limit_reached() or self.reason
        if self.reason:
            self._run.stop = stop = Interrupted()
            raise stop

    def _watch_by_signal(self, work: Callable[[], T]) -> T:
        timer = alarm.Alarm(self._check)
        try:
            timer.start()
            self._start_polling(lambda: alarm.send(self._thread), wakes_reads=True)
            return work()
        finally:
            self.is_finished = True
            self._wake.release()
            timer.stop()

    def _watch_by_exception(self, work: Callable[[], T]) -> T:
        try:
            self._start_polling(self._send_exception)
            return work()
        finally:
            self.is_finished = True
            self._wake.release()
            if self.reason and not isinstance(sys.exception(), KeyboardInterrupt | Interrupted):
                for _ in range(100):  # An interruption is on its way, and must not arrive anywhere else.
                    time.sleep(0.001)
                raise Interrupted

    def _send_exception(self) -> None:
        """Only one may be on its way at a time, since a second could arrive after the work has ended."""
        if not self.is_finished and (not self._has_sent or self._thread in _lost):
            self._has_sent = True
            _lost.discard(self._thread)
            raise_in_thread(self._thread, Interrupted)

    def _start_polling(self, interrupt: Callable[[], None], wakes_reads: bool = False) -> None:
        """Once there is a reason to stop, `interrupt` is called repeatedly, in case something swallows the first.

        It also `wakes_reads`, because Python overlooks a Ctrl-C that comes just as a read begins.
        """

        def poll() -> None:
            while not self._wake.acquire(timeout=POLL_SECONDS):
                if reason := self.reason or self._reason_to_stop():
                    with self.job.output.writing:
                        if not self.is_finished:
                            self.reason, self._run.stop = reason, self._run.stop or Interrupted()
                            interrupt()
                elif wakes_reads and self.job.is_reading:
                    interrupt()

        try:
            _thread.start_new_thread(poll, ())
        except RuntimeError:  # There is no room for its stack.
            raise MemoryError from None

    def _reason_to_stop(self) -> str | None:
        job, now = self.job, time.monotonic()
        if limit := self.limit_reached():
            return limit
        if not self._is_checked() and now > self._began + FIRST_SECONDS + SECONDS_PER_BYTE * max(self._run.at, 0):
            return "speculation"
        return "tier-up" if now > job.tier_up_at and not job.is_reading else None

    def limit_reached(self) -> str | None:
        if time.monotonic() > self.job.deadline:
            return "time"
        usage = memory.usage()
        if memory.is_running_out(self.before, usage):
            return "size" if self.baseline is None else "memory"
        if self._is_over_memory(usage):
            return "memory"
        return "stack" if not self.is_finished and self.is_stack_full() else None

    def _is_over_memory(self, usage: memory.Usage) -> bool:
        allowed = self.job.limits.max_memory + CLOSURES_PER_TREE * self.job.tree_bytes
        return self.baseline is not None and usage.most_since(self.before) - self.baseline > allowed


_lost: set[int] = set()  # The threads whose interruption struck in a finalizer, where Python drops exceptions.
_hooks: list[Callable[[sys.UnraisableHookArgs], object]] = []  # The host's own hook, once for each watched run.
_hooking = threading.Lock()


@contextmanager
def _noting_lost_interruptions() -> Iterator[None]:
    def note(lost: sys.UnraisableHookArgs) -> None:
        if lost.exc_type is Interrupted:
            _lost.add(threading.get_ident())
        else:
            hook(lost)

    with _hooking:
        hook = _hooks[0] if _hooks else sys.unraisablehook
        _hooks.append(hook)
        sys.unraisablehook = note
    try:
        yield
    finally:
        with _hooking:
            _lost.discard(threading.get_ident())
            _hooks.pop()
            if not _hooks:
                sys.unraisablehook = hook


def raise_in_thread(thread: int, kind: type[BaseException]) -> None:
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(kind))


def host_handlers() -> set[CodeType]:
    """The code of the host's own handlers of signals. What one raises inside a run is not the program's failure."""
    handlers: Iterator[Any] = filter(callable, map(_signal.getsignal, range(1, _signal.NSIG)))
    functions = (getattr(each, "func", each) for each in handlers if each is not alarm.on_signal)
    codes = (getattr(each, "__code__", None) or getattr(type(each).__call__, "__code__", None) for each in functions)
    return set(filter(None, codes))
