"""The folders and files that the user trusts. They are kept as real paths, one a line, in the user's configuration."""

from __future__ import annotations

import os

from .cache import is_private
from .errors import Error, UsageError
from .folders import user_folder


def location() -> str | None:
    """Where the list is. With no home, a relative path would let the current folder supply it."""
    has_home = os.path.isabs(os.path.expanduser("~")) or os.path.isabs(os.environ.get("XDG_CONFIG_HOME", ""))
    return os.path.join(user_folder(["XDG_CONFIG_HOME", "APPDATA"], "~/.config"), "trusted") if has_home else None


def granted() -> list[str]:
    """All that is trusted. A list that others could have written counts for nothing."""
    try:
        with open(location() or os.devnull, "rb") as file:
            lines = file.read().split(b"\n") if is_private(os.fstat(file.fileno())) else []
    except OSError:
        return []
    return [path for path in map(os.fsdecode, lines) if os.path.isabs(path)]


def covering(path: str) -> list[str]:
    """The entries by which a file or a folder is trusted."""
    return [entry for entry in granted() if is_within(path, entry)]


def is_within(path: str, real_place: str) -> bool:
    """Whether a path really leads to a place, or to something under it."""
    real, place = os.path.normcase(os.path.realpath(path)), os.path.normcase(real_place)
    return real == place or real.startswith(os.path.join(place, ""))


def grant(path: str) -> str:
    real = os.path.realpath(path)
    if "\n" in real:
        raise UsageError(f"cannot remember {real!r}, since its name holds a line break; pass --trust instead")
    if real not in (entries := granted()):
        _save([*entries, real])
    return real


def revoke(path: str) -> str | None:
    """Forget an entry, and give it. It may since have been deleted, or replaced by a link."""
    entries = granted()
    found = next((each for each in (os.path.abspath(path), os.path.realpath(path)) if each in entries), None)
    if found:
        _save([entry for entry in entries if entry != found])
    return found


def _save(entries: list[str]) -> None:
    from .destination import Destination

    if not (path := location()):
        raise Error("there is no home folder in which to remember trust; set XDG_CONFIG_HOME, or pass --trust")
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with Destination("trust", path, {}) as destination:
        destination.write(b"".join(os.fsencode(entry) + b"\n" for entry in entries))
        destination.commit()
    os.chmod(path, 0o600)
