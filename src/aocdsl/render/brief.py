"""A short text for any value."""

from __future__ import annotations

import reprlib
from itertools import islice
from typing import Any

from ..text.errors import inert
from .figures import clipped

LONGEST_TEXT = 400


class _Brief(reprlib.Repr):
    """Like `repr`, but quick and short for any value, and the same on both engines."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 4
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = 40
        self.maxstring = self.maxother = self.maxlong = LONGEST_TEXT

    def repr_int(self, x: int, level: int) -> str:
        return f"<an integer of {x.bit_length():,} bits>" if x.bit_length() > 1000 else repr(x)

    def repr_dict(self, x: dict[Any, Any], level: int) -> str:
        """Keep the order of insertion, which `reprlib` does not."""
        first = islice(x.items(), self.maxdict if level > 0 else 0)
        entries = [f"{self.repr1(key, level - 1)}: {self.repr1(value, level - 1)}" for key, value in first]
        return "{" + ", ".join(entries + ["..."] * (len(x) > len(entries))) + "}"

    def repr_instance(self, x: object, level: int) -> str:
        has_only_an_address = type(x).__repr__ is object.__repr__
        return f"<{type(x).__name__}>" if has_only_an_address else super().repr_instance(x, level)


_brief = _Brief()


def brief(value: object) -> str:
    return inert(clipped(_brief.repr(value), LONGEST_TEXT))
