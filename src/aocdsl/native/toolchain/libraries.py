"""Compiled languages in the cache. A warm run loads this, so it imports little."""

from __future__ import annotations

import os
from zlib import crc32

from ...support.cache import BUILD_FOLDER_PREFIX, LIBRARY_SUFFIX, PREFIX, Cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctypes import CDLL

# A library's file name, size and checksum. One that a built language carries has a full path, and is not checked, since
# packaging may strip or sign it.
Build = tuple[str, int, int]


def store(cache: Cache, digest: str, data: bytes) -> Build:
    build = (f"{PREFIX}{digest[:24]}-{crc32(data):08x}{LIBRARY_SUFFIX}", len(data), crc32(data))
    cache.write(build[0], data)  # This may fail only because another process has it loaded.
    return build


def load(cache: Cache, build: Build | None) -> CDLL | None:
    """Load a library if it is whole: a truncated one would kill the process."""
    if build is None:
        return None
    from ctypes import CDLL

    name, size, checksum = build
    if not os.path.isabs(name):
        data = cache.read(name)
        if data is None or (len(data), crc32(data)) != (size, checksum):
            return None
        cache.touch(name)
    try:
        library = CDLL(os.path.join(cache.folder, name))
    except OSError:
        return None
    return library if hasattr(library, "aocdsl_call") or hasattr(library, "aocdsl_install") else None


def load_uncached(build: Build, data: bytes) -> CDLL | None:
    from tempfile import TemporaryDirectory

    from ...support.termination import DeferredSignals

    with DeferredSignals(), TemporaryDirectory(prefix=BUILD_FOLDER_PREFIX, ignore_cleanup_errors=True) as folder:
        Cache(folder).write(build[0], data)
        return load(Cache(folder), build)
