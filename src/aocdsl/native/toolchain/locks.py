"""Locks that let workshops avoid doing the same work, or too much at once. The system frees those of a dead process."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from threading import RLock

from ...support.cache import PREFIX, Cache

SEATS = ("seat-1", "seat-2")  # A workshop that nobody waits for needs one.


class Claims:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._held: dict[str, int] = {}
        self._is_over = False
        self._mutex = RLock()

    def take(self, name: str) -> bool:
        """Whether no other process has this. Where locks cannot be had at all, none has."""
        with self._mutex:
            if self._is_over or name in self._held or not self._cache.is_safe():
                return True
            try:
                descriptor = os.open(self._path(name), os.O_RDWR | os.O_CREAT, 0o600)
            except OSError:
                return True
            try:
                _lock(descriptor)
            except OSError as error:
                os.close(descriptor)
                return not isinstance(error, BlockingIOError | PermissionError)
            self._held[name] = descriptor
            return True

    def take_for_background(self, name: str) -> bool:
        """Whether an order may be worked on with nobody waiting for it."""
        has_seat = any(seat in self._held for seat in SEATS)
        return self._cache.is_safe() and self.take(name) and (has_seat or any(map(self.take, SEATS)))

    def give_up(self) -> None:
        """For good."""
        with self._mutex:
            self._is_over = True
            while self._held:
                name, descriptor = self._held.popitem()
                with suppress(OSError):
                    os.remove(self._path(name))
                os.close(descriptor)

    def _path(self, name: str) -> str:
        return os.path.join(self._cache.folder, f"{PREFIX}{name}.lock")


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
