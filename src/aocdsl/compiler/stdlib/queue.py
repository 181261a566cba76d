"""With one thread, a wait would never end, so that is left to the VM."""

from collections import deque as _deque
from heapq import heappop as _heappop
from heapq import heappush as _heappush


class Empty(Exception):
    pass


class Full(Exception):
    pass


def _check_timeout(timeout):
    if timeout is not None and timeout < 0:
        ops.decline("a timeout is negative")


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
        _check_timeout(timeout)
        if self.full():
            raise ops.decline("a queue is waited for") if block else Full
        self._put(item)
        self.unfinished_tasks += 1

    def get(self, block=True, timeout: float | None = None):
        _check_timeout(timeout)
        if not self.queue:
            raise ops.decline("a queue is waited for") if block else Empty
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
