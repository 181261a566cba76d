"""Handing a grammar to Lark. Only this, `analysis`, `earley` and `lark_details` touch Lark's internals."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

from lark import Lark
from lark.exceptions import GrammarError

from ..support.errors import Error, LanguageError
from ..support.source import Source
from .expansion import LARK, Expanded
from .faults import explain, explain_collision
from .places import find
from .productions import Options


class Collision(Exception):
    """The grammar has a reduce/reduce conflict, so it has no LALR tables."""


class Loader:
    def __init__(self, source: Source, folder: str, read: Callable[[str], Source | None], options: Options) -> None:
        self.source, self.options = source, options
        self.imported: list[str] = []  # The paths that were tried.
        self._folder, self._read = folder, read

    def load(self, parser: str) -> Any:
        """A new `Lark`, whose parser is "lalr" or "earley"."""
        try:
            written, _ = LARK.load_grammar(
                self.source.text, os.path.join(self._folder, "language.lark"), [self._import], False
            )
            return Lark(
                Expanded(written, self.options.start),
                parser=parser,
                lexer="contextual" if parser == "lalr" else "basic" if self.options.indent else "dynamic",
                start=self.options.start,
                maybe_placeholders=False,
            )
        except Error:
            raise
        except OSError as error:
            name = os.path.basename(error.filename or "")
            place = find(self.source, rf"(%import.*{re.escape(name.removesuffix('.lark'))})")
            raise LanguageError(f"cannot import {name}: {error.strerror}", place) from None
        except Exception as error:  # Lark also lets out assertions and errors of `re`.
            if isinstance(error, GrammarError) and str(error).startswith("Reduce/Reduce"):
                raise Collision(explain_collision(error)) from None
            raise explain(self.source, error, self.options.start) from None

    def _import(self, folder: object, name: str) -> tuple[str, str]:
        if isinstance(folder, str):
            self.imported.append(path := os.path.join(folder, name))
            if source := self._read(path):
                return source.name, source.text
        raise FileNotFoundError(name)
