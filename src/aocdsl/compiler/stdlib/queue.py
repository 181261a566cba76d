"""With one thread, a wait lasts until its timeout, or else until the run is stopped."""

from collections import deque as _deque
from heapq import heappop as _heappop
from heapq import heappush as _heappush
from time import sleep as _sleep


class Empty(Exception):
    pass


class Full(Exception):
    pass


def _wait_if(is_stuck, timeout):
    if timeout is not None and timeout < 0:
        raise ValueError("'timeout' must be a non-negative number")
    while is_stuck and timeout is None:
        _sleep(1)
    if is_stuck and timeout:
        _sleep(timeout)


class Queue(_Closed):
    def __init__(self, maxsize=0):
        self.maxsize, self.unfinished_tasks = maxsize, 0
        self._init(maxsize)

    def _init(self, maxsize):
        self.queue = _deque()

    def _put(self, item):
        self.queue.append(item)

    def _get(self):
        return self.queue.popleft()

    def qsize(self):
        return len(self.queue)

    def empty(self):
        return not self.queue

    def full(self):
        return 0 < self.maxsize <= len(self.queue)

    def put(self, item, block=True, timeout: float | None = None):
        if block and self.maxsize > 0:
            _wait_if(self.full(), timeout)
        if self.full():
            raise Full
        self._put(item)
        self.unfinished_tasks += 1

    def get(self, block=True, timeout: float | None = None):
        if block:
            _wait_if(not self.queue, timeout)
        if not self.queue:
            raise Empty
        return self._get()

    def put_nowait(self, item):
        self.put(item, False)

    def get_nowait(self):
        return self.get(False)

    def task_done(self):
        if self.unfinished_tasks <= 0:
            raise ValueError("task_done() called too many times")
        self.unfinished_tasks -= 1

    def __reduce__(self):
        """It holds a lock, so it cannot be copied."""


class LifoQueue(Queue):
    def _init(self, maxsize):
        self.queue = []

    def _get(self):
        return self.queue.pop()


class PriorityQueue(Queue):
    def _init(self, maxsize):
        self.queue = []

    def _put(self, item):
        _heappush(self.queue, item)

    def _get(self):
        return _heappop(self.queue)
