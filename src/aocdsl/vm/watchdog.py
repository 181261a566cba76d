"""Stopping the VM from outside, wherever it is: in Lark, in an action or in a plugin."""

from __future__ import annotations

import _thread
import mmap
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from ..job import Job

T = TypeVar("T")
POLL_SECONDS = 0.02
PYTHON_FRAMES = 400_000  # Enough for the deepest nesting of blocks, with helpers between them.


class Interrupted(BaseException):
    """Raised inside the watched thread."""


class Watchdog:
    """Runs some work, and interrupts it when the job is out of time, memory or patience."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.reason: str | None = None
        self.baseline: int | None = None  # The memory in use before there was any state. None while parsing.
        self._thread = threading.get_ident()
        # A signal also ends a sleep, a regex or a huge multiplication, but only the main thread can take one.
        is_main = threading.current_thread() is threading.main_thread()
        self._signals = is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        self._finished = False
        self._wake = _thread.allocate_lock()

    def watch(self, work: Callable[[], T]) -> T:
        """Give the work's value, or raise Interrupted with `reason` set."""
        self._wake.acquire()
        try:
            try:
                _thread.start_new_thread(self._patrol, ())
                return work()
            finally:
                self._finished = True
                self._wake.release()
                if self.reason and not isinstance(sys.exception(), KeyboardInterrupt | Interrupted):
                    for _ in range(100):  # An interruption is on its way, and must not arrive anywhere else.
                        time.sleep(0.001)
                    raise Interrupted
        except KeyboardInterrupt:
            if self.reason:
                raise Interrupted from None
            raise

    def _patrol(self) -> None:
        while not self._wake.acquire(timeout=POLL_SECONDS):
            now = time.monotonic()
            is_too_big = self.baseline is not None and memory_in_use() - self.baseline > self.job.limits.max_memory
            reason = "time" if now > self.job.deadline else "memory" if is_too_big else None
            if reason or now > self.job.give_up_at:
                with self.job.output.writing:
                    self._interrupt(reason or "patience")
                return

    def _interrupt(self, reason: str) -> None:
        import ctypes

        self.reason = reason
        if self._finished:
            return
        if self._signals and hasattr(signal, "pthread_kill"):
            signal.pthread_kill(self._thread, signal.SIGINT)
        else:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), ctypes.py_object(Interrupted))


def memory_in_use() -> int:
    """The process's resident bytes: the present figure on Linux, the peak on macOS, and 0 on Windows."""
    with suppress(OSError):
        descriptor = os.open("/proc/self/statm", os.O_RDONLY)
        try:
            return int(os.read(descriptor, 100).split()[1]) * mmap.PAGESIZE
        finally:
            os.close(descriptor)
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return 0


_room_lock = threading.Lock()
_room: list[tuple[int, int]] = []  # For each run under way, the limits to go back to.


@contextmanager
def room(deep: bool = False) -> Iterator[None]:
    """Lift Python's limit on an integer's digits, and perhaps that on recursion, while any run is under way."""
    with _room_lock:
        _room.append(_room[0] if _room else (sys.getrecursionlimit(), sys.get_int_max_str_digits()))
        sys.set_int_max_str_digits(0)
        if deep:
            sys.setrecursionlimit(max(PYTHON_FRAMES, sys.getrecursionlimit()))
    try:
        yield
    finally:
        with _room_lock:
            frames, digits = _room.pop()
            if not _room:
                sys.setrecursionlimit(frames)
                sys.set_int_max_str_digits(digits)
