"""Threads with large stacks for native calls. The caller stays free to notice Ctrl-C and the time limit."""

from __future__ import annotations

import _thread
import os

from ..job.job import Handover

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Only the part that is used takes memory. The smaller sizes are for a process whose address space is capped.
STACK_SIZES = (255 << 20, 32 << 20, 4 << 20)

_starting = _thread.allocate_lock()
_idle: list[Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class Worker:
    def __init__(self) -> None:
        self.status = 0
        self._task: Callable[[], int] | None = None
        self._go, self._done = _thread.allocate_lock(), _thread.allocate_lock()
        self._go.acquire()
        self._done.acquire()
        with _starting:
            for size in STACK_SIZES:
                usual = _thread.stack_size(size)
                try:
                    _thread.start_new_thread(self._serve, ())
                    self.stack_bytes = size
                    return
                except RuntimeError:
                    continue
                finally:
                    _thread.stack_size(usual)
        raise Handover("the run must do without a second thread, as none can be started", None)

    @classmethod
    def hire(cls) -> Worker:
        try:
            return _idle.pop()
        except IndexError:
            return cls()

    def start(self, task: Callable[[], int]) -> None:
        self._task = task
        self._go.release()

    def wait(self, seconds: float) -> bool:
        """Whether the task has ended, with its outcome in `status`."""
        return self._done.acquire(timeout=seconds)

    def dismiss(self) -> None:
        _idle.append(self)

    def _serve(self) -> None:
        while self._go.acquire():
            assert self._task is not None
            self.status, self._task = self._task(), None
            self._done.release()
