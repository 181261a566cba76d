"""Values on the VM: blocks, and converting data to its declared type."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import Any

from ..grammar.tree import Token
from ..ir.types import BOOL, CONTAINERS, FLOAT, INT, STR, Type, fits, mentions
from .operations import fail

READERS: dict[Type, Callable[[Any], Any]] = {INT: int, FLOAT: float, BOOL: bool, STR: str}
MAKERS: dict[str, Callable[[Any], Any]] = {"list": list, "dict": dict, "set": set}


class Block:
    """A child that was left unevaluated."""

    __slots__ = ("child", "plan", "run")

    def __init__(self, child: Any, run: Callable[[Block], Any]) -> None:
        self.child = child
        self.run = run
        self.plan: Any = None  # Made when it is first run.

    def __call__(self) -> Any:
        return self.run(self)

    def __repr__(self) -> str:
        return "<Block>"


@cache
def widener(given: Type, wanted: Type) -> Callable[[Any], Any] | None:
    """What turns a value into a type that it fits, or None if it serves as it is."""
    if given == wanted or (wanted.name != "tuple" and wanted not in READERS):
        return None
    return lambda value: as_declared(value, wanted)


def as_wanted(value: Any, gives: Token | Type | None, wanted: Type) -> Any:
    """What a block gave, as the type that its caller wants."""
    if isinstance(gives, Token) and wanted in READERS:
        return READERS[wanted](gives.value)
    if not isinstance(gives, Type) or not fits(gives, wanted):
        fail("this block gives no value" if gives is None else f"this block gives no {wanted}")
    return as_declared(value, wanted)


def as_declared(value: Any, type_: Type) -> Any:
    """Widen a value to a type that it fits, as 0 does to 0.0."""
    if type_.name == "tuple":
        return tuple(map(as_declared, value, type_.args))
    return READERS[type_](value) if type_ in READERS else value


def as_promised(value: Any, type_: Type) -> Any:
    """What unchecked Python returned, as its declared type: a NumPy integer serves as an int; 3.5 does not."""
    if type_.name == "tuple":
        if isinstance(value, Collection) and len(value) == len(type_.args):
            return tuple(map(as_promised, value, type_.args))
    elif type_ not in READERS or type(value) is READERS[type_]:
        return value
    else:
        with suppress(TypeError, ValueError, OverflowError):
            converted = READERS[type_](value)
            if type_ == BOOL or converted == value or (type_ == FLOAT and not isinstance(value, str)):
                return converted
    fail(f"a plugin's function gave {value!r}, but is declared to give {type_}")


def copied(value: Any, type_: Type) -> Any:
    """Data that shares no container with the run that it came from."""
    if not mentions(type_, *CONTAINERS):
        return value
    if type_.name == "tuple":
        return tuple(map(copied, value, type_.args))
    inner = type_.args[-1]
    if not mentions(inner, *CONTAINERS):
        return MAKERS[type_.name](value)
    if type_.name == "dict":
        return {key: copied(item, inner) for key, item in value.items()}
    return [copied(item, inner) for item in value]
