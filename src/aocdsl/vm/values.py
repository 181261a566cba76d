"""Values on the VM: converting them to their declared types, and comparing whole states."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

from ..language.types import BOOL, FLOAT, INT, STR, Type

READERS: dict[Type, Callable[[Any], Any]] = {INT: int, FLOAT: float, BOOL: bool, STR: str}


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


class Opaque(Exception):
    """An object that does not say how it is compared."""


@cache
def widener(given: Type, wanted: Type) -> Callable[[Any], Any] | None:
    """What turns a value into a type that it fits, or None if it serves as it is."""
    if given == wanted or (wanted.name != "tuple" and wanted not in READERS):
        return None
    return lambda value: as_declared(value, wanted)


def as_declared(value: Any, type_: Type) -> Any:
    """Make a value what its type says: 0 into 0.0, or NumPy's integers into Python's."""
    if type_.name == "tuple":
        return tuple(map(as_declared, value, type_.args))
    return READERS[type_](value) if type_ in READERS else value


def fingerprint(values: list[Any], is_plain: Callable[[type], bool]) -> list[Hashable]:
    """Something that is equal only for equal values that also share the same lists, dicts and objects."""
    marks: list[Any] = []
    seen: dict[int, int] = {}
    pending = values[::-1]
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind is float:
            marks.append(value.hex())
        elif kind in (int, bool, str, Block) or value is None:
            marks.append(value)
        elif id(value) in seen:
            marks.append(("again", seen[id(value)]))
        elif kind in (list, tuple, dict, set):
            if kind is not tuple:
                seen[id(value)] = len(seen)
            items = [*value, *value.values()] if kind is dict else value
            if kind is set or set(map(type, items)) <= {int, bool, str}:
                marks.append(frozenset(items) if kind is set else tuple(items))
            else:
                marks.append((kind, len(items)))
                pending += items
        elif hasattr(kind, "snapshot"):
            marks.append(_Snapshot(value.snapshot()))
        elif is_plain(kind):
            seen[id(value)] = len(seen)
            pending += [getattr(value, name, None) for name in getattr(value, "__dict__", None) or kind.__slots__]
        else:
            raise Opaque
    return marks


class _Snapshot:
    """What a `snapshot` method gave. If it cannot be compared, as a NumPy array cannot, it equals nothing."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        try:
            return isinstance(other, _Snapshot) and bool(self.value == other.value)
        except ValueError:
            return False

    def __hash__(self) -> int:
        return 0
