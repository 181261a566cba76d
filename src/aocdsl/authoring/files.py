"""Which language files a command is about."""

from __future__ import annotations

import os
from glob import glob
from pathlib import Path

from ..support import catalog
from ..support.errors import UsageError


def language_files(names: list[str]) -> list[str]:
    """The files named, and those in the folders named. With no names: those here, or else the bundled languages."""
    if not names:
        return _in_folder(os.curdir) or list(catalog.bundled().values())
    files = []
    for name in (each for pattern in names for each in _expanded(pattern)):
        found = _in_folder(name) if os.path.isdir(name) else []
        if os.path.isdir(name) and not found and name not in catalog.bundled() and not os.path.isfile(f"{name}.lark"):
            raise UsageError(f"there are no language files in {name}")
        files += found or [name]
    return files


def _expanded(pattern: str) -> list[str]:
    """The shells of Windows leave wildcards to the program."""
    return [pattern] if os.path.exists(pattern) else sorted(glob(pattern.replace("[", "[[]"))) or [pattern]


def _in_folder(folder: str) -> list[str]:
    """A grammar that declares nothing is there to be imported, and is no language."""
    paths = sorted(path for path in Path(folder).glob(f"*{catalog.SUFFIX}") if path.is_file())
    return [str(path) for path in paths if b"//@" in path.read_bytes().replace(b"\0", b"")]
