"""Holding calls of a `Program` to their limits on time and memory, at almost no cost to each.

A watchdog takes longer to start than most calls take. So a call only notes its thread in its *slot*, the machine that
it runs on. One thread polls the slots, and holds any call that it finds to the limits from then on. A slot registers
for a short lease, so that thread ends soon after the calls do.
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
LEASE_SECONDS = 0.25  # How long an idle slot is polled before it has to register again.
# The modules that change the process's settings for a run, in which an interruption waits for up to MOST_WAITS polls.
DELICATE = ("aocdsl.job", "aocdsl.native", "aocdsl.vm.reusable", "aocdsl.vm.supervisor", "contextlib", "threading")
MOST_WAITS = 20


class CallStatus(Protocol):
    """What a call notes. For native code these are fields of a C struct."""

    thread: int  # The identifier of the calling thread, or 0 between calls.
    is_seen: int  # The monitor sets it, and each call clears it as it begins.
    is_stopped: int
    is_registered: int  # If not, a call has to `register` its slot.


class CallSlot(Protocol):
    job: Job
    reason: str | None  # The limit for which its call is being stopped.

    @property
    def call_status(self) -> CallStatus: ...

    @property
    def watched(self) -> Watched: ...

    def end_lease(self) -> None:
        """Called when the monitor stops polling it."""


class CallMonitor:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._leases: dict[CallSlot, float] = {}  # When each ends.
        self._watchdogs: dict[CallSlot, Watchdog] = {}  # For the call that was last seen at each.
        self._waits: Counter[CallSlot] = Counter()
        self._alarm = alarm.Alarm(self._check_main_thread)
        self._is_awake = self._is_ringing = False
        self._interrupt = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ulong, ctypes.py_object)(
            ("PyThreadState_SetAsyncExc", ctypes.pythonapi)
        )

    def register(self, slot: CallSlot) -> None:
        """Start polling a slot, whose call has begun. The caller then sets `is_registered`."""
        with self._lock:
            if not self._is_awake:
                _thread.start_new_thread(self._poll, ())
                self._is_awake = True
            if slot.job.limits.timeout and (alarm.is_available() or alarm.is_claimed()):
                self._ring()  # A regex lets no other thread run, and only a signal can stop it.
            self._leases[slot] = time.monotonic() + LEASE_SECONDS

    def forget_all(self) -> None:
        """Drop all leases: in a child process, which has none of the threads, or as Python shuts down."""
        self._lock = threading.Lock()
        for slot in list(self._leases):
            slot.call_status.is_registered = False
        self._leases, self._watchdogs = {}, {}
        self._sleep()

    def _poll(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            with self._lock:
                for slot, end in list(self._leases.items()):
                    call_status = slot.call_status
                    if call_status.thread:
                        self._check(slot)
                    elif time.monotonic() > end and not call_status.thread:
                        call_status.is_registered = False  # With no call in between, so that no other thread can run.
                        self._watchdogs.pop(slot, None)
                        del self._leases[slot], self._waits[slot]
                        slot.end_lease()
                if not self._leases:
                    self._sleep()
                    return

    def _sleep(self) -> None:
        self._is_awake = self._is_ringing = False
        self._alarm.stop()

    def _check(self, slot: CallSlot) -> None:
        call_status, watched, thread = slot.call_status, slot.watched, slot.call_status.thread
        if not (reason := self._limit_reached(slot)):
            return
        stop, is_by_signal = Interrupted(), thread == threading.main_thread().ident and alarm.is_claimed()
        is_due = not is_by_signal and self._may_interrupt(slot, sys._current_frames().get(thread))  # noqa: SLF001
        # Nothing is called from this test to the interruption, so the call cannot end in between.
        if call_status.thread == thread and call_status.is_seen:
            slot.reason, watched.stop, call_status.is_stopped = reason, stop, True
            if is_due:
                self._interrupt(thread, Interrupted)
        if is_by_signal:
            self._ring()
            alarm.send(thread)  # That also ends a sleep.

    def _check_main_thread(self) -> None:
        frame: Any = sys._getframe()  # noqa: SLF001
        while frame.f_code is not alarm.on_signal.__code__:
            frame = frame.f_back
        for slot in list(self._leases):
            if slot.call_status.thread == threading.get_ident() and (reason := self._limit_reached(slot)):
                stop = Interrupted()
                slot.reason, slot.watched.stop, slot.call_status.is_stopped = reason, stop, True
                if self._may_interrupt(slot, frame.f_back):
                    raise stop

    def _may_interrupt(self, slot: CallSlot, frame: FrameType | None) -> bool:
        """Code that changes the process's settings for a run is given a moment to finish."""
        module = str(frame.f_globals.get("__name__")) if frame else ""
        self._waits[slot] += 1
        return not module.startswith(DELICATE) or self._waits[slot] % MOST_WAITS == 0

    def _ring(self) -> None:
        if not self._is_ringing:
            self._alarm.start(is_standing=True)
            self._is_ringing = True

    def _limit_reached(self, slot: CallSlot) -> str | None:
        """A call's limits count from when it is first seen."""
        if slot.call_status.is_seen and (watchdog := self._watchdogs.get(slot)):
            return watchdog.limit_reached()
        slot.job.start_clock()
        self._waits[slot] = 0
        self._watchdogs[slot] = watchdog = Watchdog(slot.job, slot.watched)
        watchdog.baseline, slot.call_status.is_seen = watchdog.before.resident, True
        return None


monitor = CallMonitor()
atexit.register(monitor.forget_all)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=monitor.forget_all)
