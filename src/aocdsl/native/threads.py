"""A pool of threads with large stacks for native calls. The caller stays free to notice Ctrl-C and the time limit."""

from __future__ import annotations

import _thread
import os

from ..job.threads import start_with_large_stack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_idle: list[NativeThread] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class NativeThread:
    _count = 0

    def __init__(self) -> None:
        self.status = self.stack_bytes = 0
        self._task: Callable[[], int] | None = None
        self._delegated: Callable[[], Any] | None = None
        self._outcome: tuple[Any, BaseException | None] = None, None
        # Each of the two threads sleeps on a lock that the other releases.
        self._wake_thread, self._wake_caller = _thread.allocate_lock(), _thread.allocate_lock()
        self._wake_thread.acquire()
        self._wake_caller.acquire()
        NativeThread._count += 1
        start_with_large_stack(self._start_thread, is_one_of_many=self._count > 1)

    @classmethod
    def take(cls) -> NativeThread | None:
        """None if there is no room for another."""
        try:
            return _idle.pop()
        except IndexError:
            try:
                return cls()
            except RuntimeError:
                return None

    def give_back(self) -> None:
        _idle.append(self)

    def start(self, task: Callable[[], int]) -> None:
        self._task = task
        self._wake_thread.release()

    def wait(self, seconds: float, run_delegated: Callable[[Callable[[], Any]], Any]) -> bool:
        """Whether the task has ended, with its outcome in `status`. Work that it delegates is run meanwhile."""
        if not self._wake_caller.acquire(timeout=seconds):
            return False
        if self._delegated is None:
            return True
        try:
            self._outcome = run_delegated(self._delegated), None
        except BaseException as error:
            self._outcome = None, error
        finally:
            self._delegated = None
            self._wake_thread.release()
        return False

    def delegate(self, work: Callable[[], T]) -> T:
        """From within the task: have the waiting thread do some work, since signals can interrupt only that one."""
        self._delegated = work
        self._wake_caller.release()
        self._wake_thread.acquire()
        (value, error), self._outcome = self._outcome, (None, None)
        if error:
            raise error
        return value  # type: ignore[no-any-return]

    def _start_thread(self, stack_bytes: int) -> None:
        self.stack_bytes = stack_bytes
        _thread.start_new_thread(self._serve, ())

    def _serve(self) -> None:
        while self._wake_thread.acquire():
            assert self._task is not None
            self.status, self._task = self._task(), None
            self._wake_caller.release()
