"""Having Lark read a grammar's text, with its imports."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..support.errors import Error, LanguageError
from ..support.source import Source
from .expansion import LARK
from .faults import explain
from .places import find


class GrammarReader:
    def __init__(self, source: Source, folder: str, read: Callable[[str], Source | None]) -> None:
        self.source = source
        self.imported: list[str] = []  # The paths that were tried.
        self._folder, self._read = folder, read

    def definitions(self) -> Any:
        """Lark's `Grammar`, which has the rules and terminals as they are written."""
        return LARK.load_grammar(self.source.text, os.path.join(self._folder, "language.lark"), [self._import], False)[
            0
        ]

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
