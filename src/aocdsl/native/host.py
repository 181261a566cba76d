"""What native code asks of Python: Unicode's tables, float formatting, and the exact wording of rare failures."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from ..vm import operations


class Answerer:
    def __init__(self, memory_limit: int) -> None:
        self.functions: dict[str, Callable[..., Any]] = {
            **{function.__name__: function for function in (float, pow, repr, round)},
            **{name: getattr(str, name) for name in ("isalpha", "isdigit", "lower", "splitlines", "strip", "upper")},
            "divide": operator.truediv,
            "escape": lambda text: text.encode("ascii", "backslashreplace").decode(),
            "float_power": operations.float_power,
            "format": operations.Sizing(memory_limit).format_within,
            "int": _integer,
            "missing": lambda key: operations.fail(operations.missing(key)),
            "split": lambda text, most: text.split(None, most),
            "unpack": lambda length, count, or_more: operations.unpack(range(length), count, or_more),
        }

    def answer(self, operation: str, arguments: tuple[Any, ...]) -> tuple[bool, Any]:
        """Whether it worked, with the value or else the VM's words for the failure."""
        try:
            return True, self.functions[operation](*arguments)
        except (ArithmeticError, ValueError, operations.Failure) as error:
            return False, operations.explain(error)


def _integer(value: Any, *base: int) -> int:
    """As `int`, but text too long for Python's default limit gives something that makes native code hand over."""
    return 2**64 if base and len(value) > 4000 else int(value, *base)
