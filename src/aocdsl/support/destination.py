"""A file that a command writes. What was there stays until the new contents are whole.

Until then they are in a file with no name, so nothing is left behind however the process ends.
"""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import BinaryIO

from .errors import Error, UsageError
from .termination import DeferredSignals

STANDARD_STREAMS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}


class Destination:
    def __init__(self, flag: str, path: str, protected: Mapping[str | int, str]) -> None:
        """Refuse a path before any work is done. `protected` says what each path or descriptor in use is."""
        self.path = path
        self._target = os.path.realpath(path)
        self.is_stream = path in STANDARD_STREAMS or (os.path.exists(path) and not os.path.isfile(path))
        self._file: BinaryIO | None = None
        if os.path.isdir(self._target) or path.endswith(("/", os.sep)):
            raise UsageError(f"{flag} needs the name of a file, and {path!r} is a directory")
        if self.is_stream:
            return
        for other, role in protected.items():
            if _is_same_file(self._target, other):
                raise UsageError(f"{flag} {path} would overwrite {role}")
        if not os.path.isdir(folder := os.path.dirname(self._target)):
            raise UsageError(f"cannot write {path}: there is no directory {os.path.dirname(path) or folder}")
        if not os.access(folder, os.W_OK) or (self.exists and not os.access(self._target, os.W_OK)):
            raise UsageError(f"cannot write {path}: permission denied")

    @property
    def exists(self) -> bool:
        return not self.is_stream and os.path.exists(self._target)

    def write(self, data: bytes) -> None:
        with self._explained():
            if self._file is None:
                self._file = self._open()
            self._file.write(data)

    def commit(self) -> None:
        self.write(b"")
        assert self._file is not None
        with self._explained():
            if not self.is_stream:
                self._replace(self._file)
            self._file.close()

    def __enter__(self) -> Destination:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Drop whatever has not been committed."""
        with suppress(OSError):
            if self._file:
                self._file.close()
        if isinstance(error, _ReaderGone):
            raise BrokenPipeError from None

    def _open(self) -> BinaryIO:
        if not self.is_stream:
            return tempfile.TemporaryFile(dir=os.path.dirname(self._target))
        stream = STANDARD_STREAMS.get(self.path, self.path)
        return open(stream, "wb", closefd=isinstance(stream, str))

    def _replace(self, contents: BinaryIO) -> None:
        draft = os.path.join(os.path.dirname(self._target), f".aocdsl-{os.urandom(6).hex()}.tmp")
        contents.seek(0)
        with DeferredSignals():
            try:
                with open(draft, "xb") as file:
                    shutil.copyfileobj(contents, file)
                if self.exists:
                    shutil.copymode(self._target, draft)
                os.replace(draft, self._target)
            finally:
                with suppress(OSError):
                    os.remove(draft)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise _ReaderGone from None
        except OSError as error:
            raise Error(f"cannot write {self.path}: {error.strerror}") from None


class _ReaderGone(BaseException):
    """A closed pipe, in a form that the VM does not take for a fault of the program."""


def _is_same_file(path: str, other: str | int) -> bool:
    try:
        status = os.stat(other)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(os.stat(path), status)
    except OSError:
        return isinstance(other, str) and path == os.path.realpath(other)
