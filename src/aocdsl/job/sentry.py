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
import threading
import time
from typing import Any, Protocol

from . import alarm
from .job import Job, Stop
from .watchdog import Interrupted, Watchdog

POLL_SECONDS = 0.01
SHIFT_SECONDS = 0.25  # How long a post is looked at before it has to ask again.


class Attendance(Protocol):
    """What a call notes. For native code these are fields of a C struct."""

    thread: int  # That of the call under way, or 0.
    is_seen: int  # The sentry sets it, and each call clears it as it begins.
    is_enrolled: int  # If not, a call has to `enrol` its post.


class Post(Protocol):
    job: Job
    stop: Stop | None
    at: Any
    reason: str | None  # The limit for which its call is being stopped.

    @property
    def attendance(self) -> Attendance: ...

    def dismiss(self) -> None:
        """The sentry no longer looks at it."""


class Sentry:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shifts: dict[Post, float] = {}  # When each ends.
        self._watchdogs: dict[Post, Watchdog] = {}  # For the call that was last seen at each.
        self._alarm = alarm.Alarm(self._check_main_thread)
        self._is_awake = self._is_ringing = False
        self._interrupt = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ulong, ctypes.py_object)(
            ("PyThreadState_SetAsyncExc", ctypes.pythonapi)
        )

    def enrol(self, post: Post) -> None:
        """Look at a post, whose call has begun."""
        with self._lock:
            if not self._is_awake:
                _thread.start_new_thread(self._patrol, ())
                self._is_awake = True
            if post.job.limits.timeout and not self._is_ringing and (alarm.is_available() or alarm.is_claimed()):
                self._is_ringing = True  # A regex lets no other thread run, and only a signal can stop it.
                self._alarm.start(is_standing=True)
            self._shifts[post] = time.monotonic() + SHIFT_SECONDS
            post.attendance.is_enrolled = True

    def release(self, post: Post) -> None:
        """Forget a post that will have no more calls."""
        with self._lock:
            self._dismiss(post)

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
                        self._dismiss(post)
                if not self._shifts:
                    self._sleep()
                    return

    def _sleep(self) -> None:
        self._is_awake = self._is_ringing = False
        self._alarm.stop()

    def _dismiss(self, post: Post) -> None:
        self._watchdogs.pop(post, None)
        if self._shifts.pop(post, None):
            post.dismiss()

    def _check(self, post: Post) -> None:
        attendance, thread = post.attendance, post.attendance.thread
        if not (reason := self._limit_reached(post)):
            return
        stop = Interrupted()
        if thread == threading.main_thread().ident and alarm.is_claimed():
            if not self._is_ringing:
                self._is_ringing = True
                self._alarm.start(is_standing=True)
            alarm.send(thread)  # That also ends a sleep.
        elif attendance.thread == thread and attendance.is_seen:  # No other thread runs from here to the interruption.
            post.reason, post.stop = reason, stop
            self._interrupt(thread, Interrupted)

    def _check_main_thread(self) -> None:
        for post in list(self._shifts):
            if post.attendance.thread == threading.get_ident() and (reason := self._limit_reached(post)):
                post.reason, post.stop = reason, Interrupted()
                raise post.stop

    def _limit_reached(self, post: Post) -> str | None:
        """A call's limits count from when it is first seen."""
        if post.attendance.is_seen and (watchdog := self._watchdogs.get(post)):
            return watchdog.limit_reached()
        post.job.start_clock()
        self._watchdogs[post] = watchdog = Watchdog(post.job, post)
        watchdog.baseline, post.attendance.is_seen = watchdog.before.resident, True
        return None


sentry = Sentry()
atexit.register(sentry.forget_all)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=sentry.forget_all)
