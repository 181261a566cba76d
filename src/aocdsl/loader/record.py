"""What the cache remembers of a language file, so that a warm run need not load Lark or translate anything.

A record is filed under the file's text. It holds the language's interface, the files that it read, and its build. A
plugin can depend on anything, so a language with plugins has no record.
"""

from __future__ import annotations

import marshal
import os
import sys
from zlib import crc32

from ..language.interface import Interface
from ..support import __version__, catalog, trusted_paths
from ..support.cache import Cache, platform
from ..support.contents import are_unchanged, contents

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
    "engine",
    "grammars",
    "lsp",
    "playground",
    "render",
    "repair",
    "repl",
    "vm",
}


class LanguageRecord:
    def __init__(
        self,
        source: Source,
        folder: str,
        trust: bool,
        is_reloadable: bool,
        queries: list[str] | None = None,
        is_for_calls: bool = False,
        carried: Carried | None = None,
        shared_names: tuple[str, ...] = (),
    ) -> None:
        """It `is_reloadable` if another process would get the same language from this source and folder alone.

        `queries` are what its library must answer, if more than the results. See `Spec` for the rest.
        """
        self.source, self.folder, self.is_reloadable, self.queries = source, folder, is_reloadable, queries
        self.cache, self.is_for_calls, self.carried = Cache(), is_for_calls, carried
        self.trust, self.shared_names = trust, shared_names
        # Code that is not trusted is compiled with checks, or is refused. So a record holds only for the same trust.
        settings = queries, is_reloadable, is_for_calls, shared_names, trust or trusted_paths.granted()
        installation = carried.stamp if carried else (platform(), sys.version, catalog.PACKAGE)
        self.identity = (source.name, source.original, folder, settings, installation)
        self._stamps: bytes | None = None
        # None if the language has never been run, and empty if it has but there is no up-to-date build.
        self.fields: dict[str, Any] | None
        if carried and is_reloadable:
            self.fields = carried.fields(is_for_calls)
        else:
            self.fields = self.cache.recall(self.identity)
            if self.fields and self.fields["stamps"] != self.stamps():
                self.fields = {}
        if self.fields and not are_unchanged(self.fields["files"]):
            self.fields = {}

    @property
    def key(self) -> object:
        """All that a translation depends on, beside the files that the language reads."""
        return self.identity, self.stamps()

    def stamps(self) -> bytes:
        """The versions of the code that translates. They take a while to get, and a run on the VM needs none."""
        if self._stamps is None:
            self._stamps = b"" if self.carried else _stamps()
        return self._stamps

    def interface(self) -> Interface | None:
        """The language's interface, if it was sound and nothing that it reads has changed."""
        return Interface(**self.fields["interface"]) if self.fields else None


def _stamps() -> bytes:
    """An installer lists this package's files with their hashes. In a checkout, each source has to be looked at."""
    listing = contents(os.path.join(f"{catalog.PACKAGE}-{__version__}.dist-info", "RECORD"))
    larks = (os.path.join(folder, "lark", "__init__.py") for folder in sys.path)
    files = [*filter(os.path.exists, larks), *(() if listing else _sources())]
    stamps = [(status.st_mtime_ns, status.st_size) for status in map(os.stat, files)]
    return marshal.dumps((crc32(listing or b""), stamps), 2)


def _sources() -> list[str]:
    files, folders = [], [catalog.PACKAGE]
    for folder in folders:
        for entry in os.scandir(folder):  # The order is steady, and another would only be a miss.
            if entry.name.endswith((".py", ".h", ".c")):
                files.append(entry.path)
            elif entry.name not in UNRELATED_FOLDERS and entry.is_dir():
                folders.append(entry.path)
    return files
