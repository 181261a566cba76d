"""Giving C's stack enough room. Python's calls take none of it, but those that pass through `map` or `@cache` do.

Each version of CPython guards that stack in its own way. 3.11 does not, so the watchdog has to. 3.12 and 3.13 allow a
fixed number of nested C calls, and 3.14 measures the stack once, so both must be told that it is larger.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from .threads import address_space_cap, start_with_large_stack

if sys.platform == "linux":
    import resource

T = TypeVar("T")

MAIN_STACK_BYTES = 2 << 30  # Only the part that is used takes memory.
USUAL_STACK_BYTES = 8 << 20
GUARD_BYTES = 2 << 20  # Linux keeps a gap below a stack.
BYTES_PER_C_CALL = 2000  # Enough for recursion through `sorted`, which takes the most.


def with_spare_frames(work: Callable[[], T]) -> T:
    """CPython keeps frames in small chunks, and maps and unmaps one each time that calls go to and fro over an edge.

    A frame that claims to be huge gets a chunk of twice its size, which leaves room for thousands more.
    """
    return work()


with_spare_frames.__code__ = with_spare_frames.__code__.replace(co_stacksize=1 << 16)


def with_deep_stack(work: Callable[[int], T], may_move: bool, goes_deep: bool, on_interrupt: Callable[[], None]) -> T:
    """Do some work, which is told the size of its stack.

    Linux lets the main thread's stack grow, unless a hard limit forbids it. Otherwise the work goes to a thread of its
    own, if it `may_move`. It `goes_deep` if it may raise the limit on recursion.
    """
    current = threading.current_thread()
    if sys.platform == "linux" and current is threading.main_thread():
        if (size := _main_stack_size()) > USUAL_STACK_BYTES:
            return _on_main_stack(size, work)
        may_move = may_move and goes_deep  # Only the main thread can be interrupted by signals.
    if isinstance(current, DeepThread):
        return _on_stack_of(current.stack_bytes, work)
    if not may_move:
        return work(USUAL_STACK_BYTES)
    thread: DeepThread = DeepThread(lambda: _on_stack_of(thread.stack_bytes, work))
    try:
        thread.start()
    except RuntimeError:  # There is no room for its stack.
        return work(USUAL_STACK_BYTES)
    try:
        while thread.is_alive():
            thread.join(0.05)
    except BaseException:
        on_interrupt()
        thread.join(1)
        raise
    if thread.failure:
        raise thread.failure
    return thread.value  # type: ignore[no-any-return]


class DeepThread(threading.Thread):
    def __init__(self, work: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.value: Any = None
        self.failure: BaseException | None = None
        self.stack_bytes = 0
        self._work = work

    def start(self) -> None:
        start_with_large_stack(self._start, is_one_of_many=threading.active_count() > 2)

    def run(self) -> None:
        try:
            self.value = self._work()
        except BaseException as error:
            self.failure = error

    def _start(self, stack_bytes: int) -> None:
        self.stack_bytes = stack_bytes
        super().start()


def overflow_check(stack_bytes: int) -> Callable[[], bool]:
    """A function that tells any thread whether the calling thread's stack is nearly full, where CPython cannot tell."""
    if sys.version_info >= (3, 12) or sys.implementation.name != "cpython":
        return lambda: False
    import ctypes

    class ThreadState(ctypes.Structure):
        """The start of 3.11's `PyThreadState`. `cframe` is the address of a local of the innermost interpreter loop."""

        _fields_ = (("links", ctypes.c_void_p * 3), ("counts", ctypes.c_int * 7), ("cframe", ctypes.c_size_t))

    state = ThreadState.from_address(thread_state())
    floor = state.cframe - stack_bytes // 2  # The other half is for what is pushed between two checks.
    return lambda: bool(state.cframe < floor)


def _on_main_stack(size: int, work: Callable[[int], T]) -> T:
    assert sys.platform == "linux"
    usual, most = resource.getrlimit(resource.RLIMIT_STACK)
    if not 0 <= usual < size:
        return _on_stack_of(size, work)
    set_bounds, reset_bounds = stack_protection() if sys.version_info >= (3, 14, 1) else (None, None)
    try:
        resource.setrlimit(resource.RLIMIT_STACK, (size, most))
        if set_bounds:
            set_bounds(thread_state(), _main_stack_bounds()[1] - size, size)
        return _on_stack_of(size, work)
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, (usual, most))
        if reset_bounds:
            reset_bounds(thread_state())


def _main_stack_size() -> int:
    """What the main thread's stack can grow to."""
    assert sys.platform == "linux"
    most, (bottom, top) = resource.getrlimit(resource.RLIMIT_STACK)[1], _main_stack_bounds()
    size = min(MAIN_STACK_BYTES, top - bottom, (address_space_cap() or sys.maxsize) // 3)
    return min(size, most) if most >= 0 else size


@cache
def _main_stack_bounds() -> tuple[int, int]:
    """The addresses between which nothing else is mapped. They are equal if that cannot be told."""
    with suppress(OSError), open("/proc/self/maps", "rb") as file:
        maps, found, _ = file.read().partition(b"[stack]")
        if found:
            below, stack = (int(line.split()[0].partition(b"-")[2], 16) for line in maps.splitlines()[-2:])
            return below + GUARD_BYTES, stack
    return 0, 0


@cache
def stack_protection() -> tuple[Any, Any]:
    """The functions with which 3.14 is given a stack's bounds, and told to go back to its own."""
    from ctypes import PYFUNCTYPE, c_int, c_size_t, c_void_p, pythonapi

    return (
        PYFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)(("PyUnstable_ThreadState_SetStackProtection", pythonapi)),
        PYFUNCTYPE(None, c_void_p)(("PyUnstable_ThreadState_ResetStackProtection", pythonapi)),
    )


def _on_stack_of(size: int, work: Callable[[int], T]) -> T:
    calls_left = _c_calls_left() if sys.version_info[:2] in ((3, 12), (3, 13)) else None
    if calls_left is None:
        return work(size)
    more = max(size // BYTES_PER_C_CALL - calls_left.value, 0)
    calls_left.value += more
    try:
        return work(size)
    finally:
        calls_left.value -= more


def _c_calls_left() -> Any:
    """The thread's count of the C calls that may still nest. It is the field that `Py_EnterRecursiveCall` lowers."""
    import ctypes

    address = thread_state()
    fields = (ctypes.c_int * 16).from_address(address)
    before = fields[:]
    ctypes.pythonapi.Py_EnterRecursiveCall(b"")
    lowered = [index for index, (old, new) in enumerate(zip(before, fields[:], strict=True)) if new == old - 1]
    ctypes.pythonapi.Py_LeaveRecursiveCall()
    return ctypes.c_int.from_buffer(fields, lowered[0] * ctypes.sizeof(ctypes.c_int)) if len(lowered) == 1 else None


def thread_state() -> int:
    import ctypes

    return int(ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))())
