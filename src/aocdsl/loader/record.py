"""What the cache remembers of a language file, so that a warm run need not load Lark or translate anything.

A record is filed under the file's text. It holds the language's interface, the files that it read, and its build. A
plugin can depend on anything, so a language with plugins has no record.
"""

from __future__ import annotations

import os
import sys

from ..language.interface import Interface
from ..support import catalog
from ..support.cache import Cache, platform
from ..support.contents import are_unchanged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..support.source import Source
    from .carried import Carried

# A change to any other folder of this package makes the records stale.
UNRELATED_FOLDERS = {
    "__pycache__",
    "authoring",
    "cli",
    "console",
    "distribution",
    "grammars",
    "lsp",
    "render",
    "repl",
    "vm",
}


class LanguageRecord:
    def __init__(
        self,
        source: Source,
        folder: str,
        is_reloadable: bool,
        queries: list[str] | None = None,
        is_for_calls: bool = False,
        carried: Carried | None = None,
    ) -> None:
        """It `is_reloadable` if another process would get the same language from this source and folder alone.

        `queries` are what its library must answer, if more than the results. See `Spec.is_for_calls` too.
        """
        self.source, self.folder, self.is_reloadable, self.queries = source, folder, is_reloadable, queries
        self.cache, self.is_for_calls, self.carried = Cache(), is_for_calls, carried
        environment = carried.stamp if carried else _environment()
        self.key = (source.name, source.original, folder, queries, is_reloadable, is_for_calls, environment)
        # None if the language has never been run, and empty if it has but there is no up-to-date build.
        self.fields: dict[str, Any] | None = (
            carried.fields(is_for_calls) if carried and is_reloadable else self.cache.recall(self.key)
        )
        if self.fields and not are_unchanged(self.fields["files"]):
            self.fields = {}

    def interface(self) -> Interface | None:
        """The language's interface, if it was sound and nothing that it reads has changed."""
        return Interface(**self.fields["interface"]) if self.fields else None


def _environment() -> tuple[object, ...]:
    """All else that a translation depends on: the platform, Python, this package's sources and Lark."""
    stamps, folders = [], [catalog.PACKAGE]
    for folder in folders:
        for entry in os.scandir(folder):  # The order is steady, and another would only be a miss.
            if (name := entry.name).endswith((".py", ".h", ".c")):
                status = entry.stat()
                stamps.append((name, status.st_mtime_ns, status.st_size))
            elif name not in UNRELATED_FOLDERS and entry.is_dir():
                folders.append(entry.path)
    for folder in sys.path:
        if os.path.exists(path := os.path.join(folder, "lark", "__init__.py")):
            status = os.stat(path)
            stamps.append((path, status.st_mtime_ns, status.st_size))
            break
    return platform(), sys.version, folders, stamps
