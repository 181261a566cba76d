"""A large text in a temporary file that has no name, mapped into memory so that only the part in use takes any.

The user's own file is never mapped. Whoever changed it would change the run, and whoever shortened it would crash it.
"""

from __future__ import annotations

import mmap
import os

RESERVED_BYTES = 8 << 20


class Spool:
    def __init__(self) -> None:
        # Importing `tempfile` would take as long as copying 40 MB. Unlike /tmp, /var/tmp is seldom held in memory.
        path = os.path.join(os.environ.get("TMPDIR") or "/var/tmp", f"aocdsl-{os.urandom(8).hex()}")
        self.file = open(path, "xb+", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600))  # noqa: SIM115
        os.unlink(path)
        self._size = self._reserved = 0

    def add(self, piece: bytes) -> bool:
        """Whether there was room for all of it."""
        if self._size >= self._reserved:
            self._reserve()
        try:
            if self.file.write(piece) != len(piece):
                return False
        except OSError:
            return False
        self._size += len(piece)
        return True

    def read(self) -> bytes:
        """The pieces that were added."""
        return os.pread(self.file.fileno(), self._size, 0)

    def mapped(self) -> mmap.mmap:
        """Nothing writes to it, but `ctypes` gives the address only of what is writable."""
        return mmap.mmap(self.file.fileno(), self._size, access=mmap.ACCESS_COPY)

    def _reserve(self) -> None:
        """Writing is a fifth quicker where the blocks are there already. Not every system can do that."""
        self._reserved = self._size + RESERVED_BYTES
        try:
            os.posix_fallocate(self.file.fileno(), self._size, RESERVED_BYTES)
        except (AttributeError, OSError):
            return


def drop_pages(data: mmap.mmap) -> None:
    """Take a mapping's pages out of this process. Any that is read again comes back by itself."""
    data.madvise(mmap.MADV_DONTNEED)
