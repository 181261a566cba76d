"""The definitions of one C file, each written when it is first asked for, and kept only if no other is the same.

Inference makes a copy of a library function for each call, and most come out alike. Definitions whose names are a
capital F or T and a number are merged if their texts differ only in such names that are merged too.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable

MERGED_NAME = re.compile(r"\b([FT]\d+)\b")


class Definitions:
    def __init__(self) -> None:
        self.prototypes: list[str] = []
        self._texts: list[str] = []
        self._mergeable: dict[str, tuple[str, str]] = {}  # A prototype and a definition, by their name.
        self._names: dict[object, str] = {}
        self._pending: deque[Callable[[], None]] = deque()

    def once(self, key: object, prefix: str, write: Callable[[str], None]) -> str:
        """The name of something, which `write` is asked to define later if it is new."""
        if key not in self._names:
            name = self._names[key] = f"{prefix}{len(self._names)}"
            self._pending.append(lambda: write(name))
        return self._names[key]

    def define(self, header: str, *lines: str) -> None:
        """Define a function."""
        self.add(header, "\n    ".join([f"{header} {{", *filter(None, lines)]) + "\n}")

    def add(self, header: str, text: str) -> None:
        if name := MERGED_NAME.search(header):
            self._mergeable[name[0]] = f"{header};", text
        else:
            self.prototypes.append(f"{header};")
            self._texts.append(text)

    def finish(self) -> None:
        while self._pending:
            self._pending.popleft()()

    def text(self) -> str:
        first_alike = self._first_alike()
        kept = [self._mergeable[name] for name, first in first_alike.items() if name == first]
        text = "\n".join([*(each[0] for each in kept), *self.prototypes, *(each[1] for each in kept), *self._texts])
        return MERGED_NAME.sub(lambda found: first_alike[found[0]], text)

    def _first_alike(self) -> dict[str, str]:
        """Start with all of one outline together, and part those that name different things, until none do."""
        pieces = {name: MERGED_NAME.split(text) for name, (_, text) in self._mergeable.items()}
        firsts: dict[object, str] = {}
        first_alike = {name: firsts.setdefault(tuple(parts[::2]), name) for name, parts in pieces.items()}
        while True:
            count, firsts, before = len(firsts), {}, first_alike
            first_alike = {
                name: firsts.setdefault((before[name], *map(before.get, parts[1::2])), name)
                for name, parts in pieces.items()
            }
            if len(firsts) == count:
                return first_alike
