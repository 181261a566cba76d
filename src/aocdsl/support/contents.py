"""The files that a language draws on, by their contents."""

from __future__ import annotations


def contents(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def are_unchanged(files: dict[str, bytes | None]) -> bool:
    """Whether each path still has these contents, or is still missing."""
    return all(contents(path) == data for path, data in files.items())
