"""A short text for any value."""

from __future__ import annotations

import reprlib
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..job.fields import fields_to_show
from ..support.errors import inert
from .figures import clipped

LONGEST_TEXT = 400


class _Brief(reprlib.Repr):
    """Like `repr`, but quick and short for any value, and the same on both engines."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 4
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdict = 40
        self.maxstring = self.maxother = self.maxlong = LONGEST_TEXT

    def repr_int(self, x: int, level: int) -> str:
        return f"<an integer of {x.bit_length():,} bits>" if x.bit_length() > 1000 else repr(x)

    def repr_dict(self, x: dict[Any, Any], level: int) -> str:
        """Keep the order of insertion, which `reprlib` does not."""
        first = islice(x.items(), self.maxdict if level > 0 else 0)
        entries = [f"{self.repr1(key, level - 1)}: {self.repr1(value, level - 1)}" for key, value in first]
        if len(x) > len(entries):
            entries.append("...")
        return "{" + ", ".join(entries) + "}"

    def repr_deque(self, x: deque[Any], level: int) -> str:
        return self.repr_list(list(islice(x, self.maxlist + 1)), level)

    def repr_function(self, x: Any, level: int) -> str:
        return "<Block>" if x.__name__ == "Block" else f"<function {x.__name__.strip('<>')}>"

    def repr_instance(self, x: object, level: int) -> str:
        if isinstance(x, dict):  # A defaultdict or a Counter.
            return self.repr_dict(x, level)
        if isinstance(x, Iterator):
            return f"<{type(x).__name__}>"
        if type(x).__repr__ is not object.__repr__ and not hasattr(x, "__dataclass_fields__"):
            return super().repr_instance(x, level)
        # Objects often hold each other, so each takes two levels.
        first = islice(fields_to_show(x).items(), self.maxdict if level > 1 else 0)
        fields = ", ".join(f"{name}={self.repr1(field, level - 2)}" for name, field in first)
        return f"{type(x).__name__}({fields})" if fields else f"<{type(x).__name__}>"


_brief = _Brief()


def brief(value: object) -> str:
    return inert(clipped(_brief.repr(value), LONGEST_TEXT))
