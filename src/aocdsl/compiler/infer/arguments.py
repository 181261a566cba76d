"""Matching a call's arguments to a function's params."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from ..lower import core

T = TypeVar("T")


class BoundArguments(NamedTuple, Generic[T]):
    given: dict[str, T]  # A param that is missing here has a default.
    rest: list[T]
    named_rest: dict[str, T]


def bind(params: Sequence[core.Param], values: Sequence[T], keywords: Sequence[str]) -> BoundArguments[T] | None:
    """None if Python would raise a TypeError."""
    modes = {param.mode for param in params}
    positional = [value for value, keyword in zip(values, keywords, strict=True) if not keyword]
    names = [param.name for param in params if param.mode in ("positional", "either")]
    bound = BoundArguments(dict(zip(names, positional, strict=False)), positional[len(names) :], {})
    for value, keyword in zip(values, keywords, strict=True):
        if keyword:
            is_param = any(param.name == keyword and param.mode in ("either", "keyword") for param in params)
            if keyword in bound.given if is_param else "**" not in modes:
                return None
            (bound.given if is_param else bound.named_rest)[keyword] = value
    required = (param.name for param in params if param.default is None and param.mode not in ("*", "**"))
    return bound if all(name in bound.given for name in required) and ("*" in modes or not bound.rest) else None
