"""Having Lark read a grammar's text, with its imports."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..support.errors import Error, LanguageError
from ..support.joined import line_count
from ..support.source import Source
from .expansion import LARK
from .faults import explain
from .places import find


class _Builder(LARK.GrammarBuilder):  # type: ignore[misc]
    """Reads each file on top of its base's definitions."""

    def __init__(self, importer: Callable[[object, str], tuple[str, str]]) -> None:
        super().__init__(False, [importer])
        self._inherited: set[str] = set()
        self._definitions: dict[str, Any]
        self._origins: dict[str, object] = {}  # Of each name that has been imported.

    def add_file(self, text: str, folder: str) -> None:
        self._inherited = set(self._definitions)
        self.load_grammar(text, os.path.join(folder, "language.lark"))

    def do_import(self, path: tuple[str, ...], folder: str | None, aliases: dict[str, str], mangle: Any = None) -> None:
        """A file may import what its base has imported already, which Lark would refuse."""
        earlier, self._definitions = self._definitions, {}
        super().do_import(path, folder, aliases, mangle)
        originals = {alias: name for name, alias in aliases.items()}
        for name, definition in self._definitions.items():
            origin = path, folder, originals.get(name)
            if name not in earlier:
                earlier[name], self._origins[name] = definition, origin
            elif self._origins.get(name) != origin:
                raise LARK.GrammarError(f"Cannot import '{name}' from '{'.'.join(path)}': Symbol already defined.")
        self._definitions = earlier

    def _define(self, name: str, is_term: bool, tree: Any, *details: Any, override: bool = False) -> None:
        """A base's terminals hold the very trees of those that they are made of, so an override reuses the tree."""
        is_inherited = name in self._inherited and name not in self._origins
        if override and is_term and is_inherited and (old := self._definitions[name].tree):
            old.children, tree = tree.children, old
        super()._define(name, is_term, tree, *details, override=override)


class GrammarReader:
    def __init__(self, source: Source, folders: list[str], read: Callable[[str], Source | None]) -> None:
        """`folders` are where each of the source's files imports from."""
        self.source = source
        self.imported: list[str] = []  # The paths that were tried.
        self._folders, self._read = folders, read

    def definitions(self) -> Any:
        """Lark's `Grammar`, which has the rules and terminals as they are written."""
        builder, lines_before = _Builder(self._import), 0
        for file, folder in zip(self.source.files, self._folders, strict=True):
            builder.add_file("\n" * lines_before + file.text, folder)  # So that Lark's line numbers are the source's.
            lines_before += line_count(file)
        return builder.build()

    @contextmanager
    def placing_faults(self) -> Iterator[None]:
        """Give what Lark raises a place in the file."""
        try:
            yield
        except Error:
            raise
        except OSError as error:
            name = os.path.basename(error.filename or "")
            place = find(self.source, rf"(%import.*{re.escape(name.removesuffix('.lark'))})")
            raise LanguageError(f"cannot import {name}: {error.strerror}", place) from None
        except Exception as error:  # Lark also lets out assertions and errors of `re`.
            raise explain(self.source, error) from None

    def _import(self, folder: object, name: str) -> tuple[str, str]:
        if isinstance(folder, str):
            self.imported.append(path := os.path.join(folder, name))
            if source := self._read(path):
                return source.name, source.text
        raise FileNotFoundError(name)
