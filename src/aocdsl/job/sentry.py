"""Holding calls of a `Program` to their limits on time and memory, at almost no cost to each.

A watchdog takes longer to start than most calls take. So a call only notes its thread at its *post*, the machine that
it runs on. One thread looks at the posts now and then, and watches any call that it finds from then on. That thread
ends when there have been no calls for a moment.
"""

from __future__ import annotations

import _thread
import atexit
import ctypes
import os
import sys
import threading
import time
from collections import Counter
from types import FrameType
from typing import Any, Protocol

from . import alarm
from .job import Job
from .watchdog import Interrupted, Watchdog, Watched

POLL_SECONDS = 0.01
SHIFT_SECONDS = 0.25  # How long a post is looked at before it has to ask again.
DELICATE = ("aocdsl.job", "aocdsl.native", "aocdsl.vm.reusable", "aocdsl.vm.supervisor", "contextlib", "threading")
MOST_WAITS = 20


class Attendance(Protocol):
    """What a call notes. For native code these are fields of a C struct."""

    thread: int  # That of the call under way, or 0.
    is_seen: int  # The sentry sets it, and each call clears it as it begins.
    is_stopped: int
    is_enrolled: int  # If not, a call has to `enrol` its post.


class Post(Protocol):
    job: Job
    reason: str | None  # The limit for which its call is being stopped.

    @property
    def attendance(self) -> Attendance: ...

    @property
    def watched(self) -> Watched: ...

    def dismiss(self) -> None:
        """The sentry no longer looks at it."""


class Sentry:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shifts: dict[Post, float] = {}  # When each ends.
        self._watchdogs: dict[Post, Watchdog] = {}  # For the call that was last seen at each.
        self._waits: Counter[Post] = Counter()
        self._alarm = alarm.Alarm(self._check_main_thread)
        self._is_awake = self._is_ringing = False
        self._interrupt = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ulong, ctypes.py_object)(
            ("PyThreadState_SetAsyncExc", ctypes.pythonapi)
        )

    def enrol(self, post: Post) -> None:
        """Look at a post, whose call has begun. That then sets `is_enrolled`."""
        with self._lock:
            if not self._is_awake:
                _thread.start_new_thread(self._patrol, ())
                self._is_awake = True
            if post.job.limits.timeout and (alarm.is_available() or alarm.is_claimed()):
                self._ring()  # A regex lets no other thread run, and only a signal can stop it.
            self._shifts[post] = time.monotonic() + SHIFT_SECONDS

    def forget_all(self) -> None:
        """In a child process, which has none of the threads, or as Python shuts down."""
        self._lock = threading.Lock()
        for post in list(self._shifts):
            post.attendance.is_enrolled = False
        self._shifts, self._watchdogs = {}, {}
        self._sleep()

    def _patrol(self) -> None:
        while self._is_awake:
            time.sleep(POLL_SECONDS)
            with self._lock:
                for post, end in list(self._shifts.items()):
                    attendance = post.attendance
                    if attendance.thread:
                        self._check(post)
                    elif time.monotonic() > end and not attendance.thread:
                        attendance.is_enrolled = False  # With no call in between, so that no other thread can run.
                        self._watchdogs.pop(post, None)
                        del self._shifts[post], self._waits[post]
                        post.dismiss()
                if not self._shifts:
                    self._sleep()
                    return

    def _sleep(self) -> None:
        self._is_awake = self._is_ringing = False
        self._alarm.stop()

    def _check(self, post: Post) -> None:
        attendance, watched, thread = post.attendance, post.watched, post.attendance.thread
        if not (reason := self._limit_reached(post)):
            return
        stop, is_by_signal = Interrupted(), thread == threading.main_thread().ident and alarm.is_claimed()
        is_due = not is_by_signal and self._may_interrupt(post, sys._current_frames().get(thread))  # noqa: SLF001
        # Nothing is called from this test to the interruption, so the call cannot end in between.
        if attendance.thread == thread and attendance.is_seen:
            post.reason, watched.stop, attendance.is_stopped = reason, stop, True
            if is_due:
                self._interrupt(thread, Interrupted)
        if is_by_signal:
            self._ring()
            alarm.send(thread)  # That also ends a sleep.

    def _check_main_thread(self) -> None:
        frame: Any = sys._getframe()  # noqa: SLF001
        while frame.f_code is not alarm.on_signal.__code__:
            frame = frame.f_back
        for post in list(self._shifts):
            if post.attendance.thread == threading.get_ident() and (reason := self._limit_reached(post)):
                stop = Interrupted()
                post.reason, post.watched.stop, post.attendance.is_stopped = reason, stop, True
                if self._may_interrupt(post, frame.f_back):
                    raise stop

    def _may_interrupt(self, post: Post, frame: FrameType | None) -> bool:
        """Code that changes the process's settings for a run is given a moment to finish."""
        module = str(frame.f_globals.get("__name__")) if frame else ""
        self._waits[post] += 1
        return not module.startswith(DELICATE) or self._waits[post] % MOST_WAITS == 0

    def _ring(self) -> None:
        if not self._is_ringing:
            self._alarm.start(is_standing=True)
            self._is_ringing = True

    def _limit_reached(self, post: Post) -> str | None:
        """A call's limits count from when it is first seen."""
        if post.attendance.is_seen and (watchdog := self._watchdogs.get(post)):
            return watchdog.limit_reached()
        post.job.start_clock()
        self._waits[post] = 0
        self._watchdogs[post] = watchdog = Watchdog(post.job, post.watched)
        watchdog.baseline, post.attendance.is_seen = watchdog.before.resident, True
        return None


sentry = Sentry()
atexit.register(sentry.forget_all)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=sentry.forget_all)
