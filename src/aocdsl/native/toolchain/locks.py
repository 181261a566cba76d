"""File locks that keep build workers from making the same library, or too many at once in the background."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from threading import RLock
from typing import TYPE_CHECKING

from ...support.cache import PREFIX, Cache

if TYPE_CHECKING:
    from filelock import BaseFileLock

BACKGROUND_SLOTS = ("slot-1", "slot-2")  # A worker that nobody waits for must hold one.


class BuildLocks:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._held: dict[str, BaseFileLock] = {}
        self._is_closed = False
        self._mutex = RLock()

    def acquire(self, name: str) -> bool:
        """False if another process holds this lock. Where the cache cannot hold locks, work goes on without them."""
        from filelock import FileLock, Timeout

        with self._mutex:
            if self._is_closed or name in self._held or not self._cache.is_safe():
                return True
            lock = FileLock(self._path(name), mode=0o600, thread_local=False)
            try:
                lock.acquire(blocking=False)
            except (OSError, NotImplementedError) as error:
                return not isinstance(error, Timeout)
            self._held[name] = lock
            return True

    def acquire_for_background(self, name: str) -> bool:
        """Take the locks that a build needs if nobody waits for it, and say whether they were free."""
        has_slot = any(slot in self._held for slot in BACKGROUND_SLOTS)
        return self._cache.is_safe() and self.acquire(name) and (has_slot or any(map(self.acquire, BACKGROUND_SLOTS)))

    def are_free_for_background(self, name: str) -> bool:
        """Whether a worker could take those locks. Usually their files do not exist, so filelock is not imported."""
        if not any(os.path.exists(self._path(each)) for each in (name, BACKGROUND_SLOTS[-1])):
            return self._cache.is_safe()
        try:
            return self.acquire_for_background(name)
        finally:
            self.close()

    def close(self) -> None:
        """Release all the locks. No thread can take one through this object afterwards."""
        with self._mutex:
            self._is_closed = True
            while self._held:
                name, lock = self._held.popitem()
                if sys.platform == "win32":  # There a file cannot be removed while anyone has it open.
                    lock.release()
                with suppress(OSError):
                    os.remove(self._path(name))
                lock.release()

    def _path(self, name: str) -> str:
        return os.path.join(self._cache.folder, f"{PREFIX}{name}.lock")
