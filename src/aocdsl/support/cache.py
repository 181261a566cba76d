"""The folder of compiled languages. Nothing in it is trusted until it is checked, and all of it is disposable.

A record is filed under a short hash but holds its whole key, so a collision is only a miss. Files are published by
renaming, so a reader never sees half of one.
"""

from __future__ import annotations

import marshal
import os
import sys
from zlib import crc32

from .folders import cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PREFIX = "aocdsl-"  # Only files named so are ever deleted, in case the folder holds others.
MOST_BYTES = 100 << 20
MOST_FILES = 1000
SPARE_FILES = 50
ZIG_NAME = f"{PREFIX}zig"  # A folder, where zig keeps the system libraries that it has built.
MOST_ZIG_BYTES = 200 << 20
BUILD_FOLDER_PREFIX = f"{PREFIX}compiling-"  # Of the temporary folders that compilers work in.
LIBRARY_SUFFIX = ".dll" if sys.platform == "win32" else ".so"
ABANDONED_SECONDS = 900  # Longer than any compilation is allowed.


def name_for(key: Any) -> str:
    return f"{crc32(marshal.dumps(key, 2)):08x}"


def processor() -> str | None:
    return os.uname().machine if hasattr(os, "uname") else os.environ.get("PROCESSOR_ARCHITECTURE")


def platform() -> tuple[str | None, ...]:
    """What a compiled library depends on beside its C and the usual flags."""
    return sys.platform, processor(), os.environ.get("CC"), os.environ.get("AOCDSL_CFLAGS")


def is_private(status: os.stat_result) -> bool:
    """Whether only this user could have written something. On Windows the profile sees to that, or the browser."""
    return not hasattr(os, "geteuid") or (status.st_uid == os.geteuid() and not status.st_mode & 0o022)


def sweep_build_folders() -> None:
    """Remove the temporary folders of this user's compilations that were killed."""
    from contextlib import suppress
    from glob import escape, glob
    from shutil import rmtree
    from tempfile import gettempdir
    from time import time

    with suppress(OSError):
        for path in glob(os.path.join(escape(gettempdir()), f"{BUILD_FOLDER_PREFIX}*")):
            status = os.lstat(path)
            if is_private(status) and time() - status.st_mtime > ABANDONED_SECONDS:
                rmtree(path, ignore_errors=True)


class Cache:
    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder or cache_folder()

    def is_safe(self) -> bool:
        try:
            return is_private(os.stat(self.folder))
        except OSError:
            return False

    def is_exposed(self) -> bool:
        return os.path.exists(self.folder) and not self.is_safe()

    def why_unusable(self) -> str:
        if self.is_exposed():
            return "other users could write to it; make it yours and run `chmod go-w` on it, or set AOCDSL_CACHE_DIR"
        return "it is read-only or full, or forbids running code; set AOCDSL_CACHE_DIR to another folder"

    def read(self, name: str) -> bytes | None:
        path = os.path.join(self.folder, name)
        try:
            if not self.is_safe() or not is_private(os.lstat(path)):
                return None
            with open(path, "rb") as file:
                return file.read()
        except OSError:
            return None

    def write(self, name: str, data: bytes, is_slight: bool = False) -> bool:
        """Publish a file, or say that it could not be done. Trimming is slow, so it is put off if `is_slight`."""
        draft = os.path.join(self.folder, f"{PREFIX}{os.urandom(8).hex()}.draft")
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            if not self.is_safe():
                return False
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o700)) as file:
                file.write(data)
            os.replace(draft, os.path.join(self.folder, name))
            if is_slight and len(os.listdir(self.folder)) <= MOST_FILES + SPARE_FILES:
                return True
        except OSError:
            _remove(draft)
            return False
        self._trim()
        return True

    def recall(self, key: Any, touch: bool = False) -> Any:
        """The value last stored under a key, or None. `touch` marks it as lately used."""
        packed = marshal.dumps(key, 2)
        data = self.read(_record_name(packed))
        if not data or data[:4] != crc32(data[4:]).to_bytes(4) or not data.startswith(packed, 4):
            return None
        if touch:
            self.touch(_record_name(packed))
        return marshal.loads(data[4 + len(packed) :])

    def remember(self, key: Any, value: Any, is_slight: bool = False) -> bool:
        packed = marshal.dumps(key, 2)
        data = packed + marshal.dumps(value)
        return self.write(_record_name(packed), crc32(data).to_bytes(4) + data, is_slight)

    def touch(self, name: str) -> None:
        """Mark a file as lately used."""
        try:  # noqa: SIM105  (importing contextlib would cost a warm run a millisecond)
            os.utime(os.path.join(self.folder, name))
        except OSError:
            pass

    def files(self) -> list[tuple[str, os.stat_result]]:
        """The cache's own files, the latest first."""
        found = []
        try:
            for entry in os.scandir(self.folder):
                if entry.name.startswith(PREFIX) and entry.is_file(follow_symlinks=False):
                    found.append((entry.path, entry.stat()))
        except OSError:
            pass  # It is not there, or another process is trimming it.
        return sorted(found, key=lambda file: -file[1].st_mtime)

    def zig_folder(self) -> str | None:
        """Where zig may keep its own cache, which starts afresh when it has grown too large."""
        if self.zig_bytes() > MOST_ZIG_BYTES:
            self._clear_zig()
        is_usable = self.is_safe() and os.access(self.folder, os.W_OK)
        return os.path.join(self.folder, ZIG_NAME) if is_usable else None

    def zig_bytes(self) -> int:
        size = 0
        for folder, _, names in os.walk(os.path.join(self.folder, ZIG_NAME)):
            try:  # noqa: SIM105
                size += sum(os.lstat(os.path.join(folder, name)).st_size for name in names)
            except OSError:
                pass  # Zig has just removed a file.
        return size

    def clear(self) -> None:
        for path, _ in self.files():
            _remove(path)
        self._clear_zig()

    def _clear_zig(self) -> None:
        from shutil import rmtree

        rmtree(os.path.join(self.folder, ZIG_NAME), ignore_errors=True)

    def _trim(self) -> None:
        files, size = self.files(), 0
        for count, (path, status) in enumerate(files):
            size += status.st_size
            is_abandoned = path.endswith(".draft") and files[0][1].st_mtime - status.st_mtime > ABANDONED_SECONDS
            if count and (count >= MOST_FILES or size > MOST_BYTES or is_abandoned):
                _remove(path)


def _record_name(packed_key: bytes) -> str:
    return f"{PREFIX}{crc32(packed_key):08x}.record"


def _remove(path: str) -> None:
    try:  # noqa: SIM105
        os.remove(path)
    except OSError:
        pass
