"""Finding language files: by path, or among the bundled ones."""

from __future__ import annotations

import os

from .errors import UsageError, did_you_mean
from .source import similar_file

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
CARRIED_FILES = os.path.join(PACKAGE, "carried", "files", "")  # Where a built language has its own.
SUFFIX = ".lark"


def portable(path: str) -> str:
    """A path as native code may hold it. A built language's files are within this package, wherever it is installed."""
    return path.removeprefix(PACKAGE)


def bundled_folder() -> str:
    """Where the bundled languages are: inside an installed package, or at the top of a checkout."""
    installed = os.path.join(PACKAGE, "grammars")
    return installed if os.path.isdir(installed) else os.path.normpath(os.path.join(PACKAGE, "..", "..", "grammars"))


def bundled() -> dict[str, str]:
    """The path of each bundled language, by name."""
    folder = bundled_folder()
    files = sorted(file for file in os.listdir(folder) if file.endswith(SUFFIX))
    return {file.removesuffix(SUFFIX): os.path.join(folder, file) for file in files}


def is_bundled(path: str) -> bool:
    return os.path.dirname(os.path.realpath(path)) == os.path.realpath(bundled_folder())


def find(name_or_path: str) -> str:
    """The file that a user means: the path itself if there is such a file, or else a bundled language."""
    if os.path.exists(name_or_path) and not os.path.isdir(name_or_path):
        return name_or_path
    name = name_or_path.removesuffix(SUFFIX)
    languages = bundled()
    if name in languages:
        return languages[name]
    if os.path.isfile(name + SUFFIX):
        return name + SUFFIX
    if os.path.isdir(name_or_path):
        raise UsageError(f"{name_or_path} is a directory, not a language file")
    hint = (
        similar_file(name + SUFFIX, SUFFIX) or did_you_mean(name, languages) or "; `aocdsl list` shows the bundled ones"
    )
    raise UsageError(f"there is no language file or bundled language called {name_or_path}{hint}")
