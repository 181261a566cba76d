"""Finding C's stack enough room. Python's calls take none, but those that pass through `map` or `@cache` do."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

STACK_BYTES = 1 << 30  # Only the part that is used takes memory.
THREAD_STACK_BYTES = 255 << 20


def with_spare_frames(work: Callable[[], T]) -> T:
    """CPython keeps frames in small chunks, and maps and unmaps one each time that calls go to and fro over an edge.

    A frame that claims to be huge gets a chunk of twice its size, which leaves room for thousands more.
    """
    return work()


with_spare_frames.__code__ = with_spare_frames.__code__.replace(co_stacksize=1 << 16)


def with_deep_stack(work: Callable[[], T], may_move: bool, on_interrupt: Callable[[], None]) -> T:
    """Linux lets the main thread's stack grow. Otherwise the work goes to a thread of its own, if it `may_move`."""
    if sys.platform == "linux" and threading.current_thread() is threading.main_thread():
        import resource

        usual, most = resource.getrlimit(resource.RLIMIT_STACK)
        if 0 <= usual < STACK_BYTES:
            resource.setrlimit(resource.RLIMIT_STACK, (min(STACK_BYTES, most) if most >= 0 else STACK_BYTES, most))
        try:
            return work()
        finally:
            resource.setrlimit(resource.RLIMIT_STACK, (usual, most))
    if not may_move or getattr(threading.current_thread(), "has_deep_stack", False):
        return work()
    thread = DeepThread(work)
    try:
        thread.start()
    except RuntimeError:  # There is no room for its stack.
        return work()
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
    has_deep_stack = True
    _starting = threading.Lock()

    def __init__(self, work: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.value: Any = None
        self.failure: BaseException | None = None
        self._work = work

    def start(self) -> None:
        with self._starting:
            usual = threading.stack_size(THREAD_STACK_BYTES)
            try:
                super().start()
            finally:
                threading.stack_size(usual)

    def run(self) -> None:
        try:
            self.value = self._work()
        except BaseException as error:
            self.failure = error
