"""Which parser gives `Language.parse` its tree: the native one if there is a build, which much parsing starts."""

from __future__ import annotations

from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from ..grammar.lark_tree import Node, as_lark
from ..support.errors import EngineError
from ..support.source import Source
from .loaded import Loaded
from .race import PATIENCE_SECONDS

if TYPE_CHECKING:
    from ..native.trees import TreeParser


class Trees:
    def __init__(self, language: Loaded) -> None:
        self._language = language
        self._native: TreeParser | None = None
        self._seconds = 0.0  # That the VM's parser has taken.

    def parse(self, source: Source) -> Node:
        language = self._language
        if self._native is None and (library := language.builds.library()):
            from ..native.trees import TreeParser

            self._native = TreeParser(library, language.spec.grammar)
        if self._native and (tree := self._native.parse(source)):
            return tree
        began, before = monotonic(), self._seconds
        tree = as_lark(language.parse(source), source.text)
        self._seconds += monotonic() - began
        if before <= PATIENCE_SECONDS < self._seconds:
            with suppress(EngineError):
                if compilation := language.builds.start(is_needed=False):
                    compilation.release(is_still_wanted=True)
        return tree
