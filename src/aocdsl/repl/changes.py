"""Telling what some steps have changed in a state."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from itertools import chain, islice, zip_longest
from types import CellType, FunctionType
from typing import Any, NamedTuple

from ..job.fields import fields_of
from ..render.brief import brief
from ..support.errors import inert
from ..vm.blocks import Block

MOST_CHANGES = 8
DEEPEST = 6
SCALARS = {int, float, bool, str, bytes}
ABSENT = object()


class ObjectOutline(NamedTuple):
    """An object with its fields, or a function with the variables that it has closed over, in an outline."""

    name: str
    fields: dict[str, Any]

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={brief(field)}" for name, field in self.fields.items() if name[0] != "_")
        return f"{self.name}({shown})" if shown else f"<{self.name}>"


def outline(state: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of a state that later steps leave alone, for `changes` to compare."""
    known: dict[tuple[int, int], Any] = {}  # Objects that hold each other are met many times.

    def copy(value: Any, depth: int) -> Any:
        if type(value) in SCALARS or value is None:
            return value
        if depth >= DEEPEST:
            return None
        if (key := (id(value), depth)) not in known:
            known[key] = _outline(value, lambda part: copy(part, depth + 1))
        return known[key]

    return {name: copy(value, 0) for name, value in state.items()}


def _outline(value: Any, copy: Callable[[Any], Any]) -> Any:
    if isinstance(value, set | frozenset):
        return set(value)
    if isinstance(value, list | deque | tuple):
        return (tuple if isinstance(value, tuple) else list)(value if _is_flat(value) else map(copy, value))
    if isinstance(value, dict):
        return {key: copy(item) for key, item in value.items()}
    if isinstance(value, Block):
        return ObjectOutline("Block", {})
    if isinstance(value, type | Enum):
        return ObjectOutline(str(value) if isinstance(value, Enum) else f"class {value.__name__}", {})
    if isinstance(value, FunctionType):
        cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
        variables = {name: cell.cell_contents for name, cell in cells if cell != CellType()}
        return ObjectOutline(
            f"function {value.__name__.strip('<>')}", {name: copy(each) for name, each in variables.items()}
        )
    if hasattr(value, "tolist"):
        return value.tolist()
    if fields := fields_of(value):
        return ObjectOutline(type(value).__name__, {name: copy(field) for name, field in fields.items()})
    return ObjectOutline(brief(value).strip("<>"), {})


def _is_flat(items: Any) -> bool:
    kinds = set(map(type, items))
    return (set(map(type, chain.from_iterable(items))) if kinds == {tuple} else kinds) <= SCALARS


def changes(before: Mapping[str, Any], state: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """How a state differs from an outline of it: in words, and as the parts that a picture would tell better."""
    words, pictured = [], {}
    for name, value in outline(state).items():
        if before.get(name) != value:
            lines = list(islice(_differences(name, before.get(name), value), MOST_CHANGES + 1))
            words += lines if len(lines) <= MOST_CHANGES else []
            if not 0 < len(lines) <= MOST_CHANGES or _has_private_change(before.get(name), value):
                pictured[name] = state[name]
    return words, pictured


def _has_private_change(old: Any, new: Any) -> bool:
    private = [name for name in new.fields if name[0] == "_"] if _are_alike(old, new) else []
    return any(old.fields.get(name) != new.fields[name] for name in private)


def _are_alike(old: Any, new: Any) -> bool:
    return type(old) is type(new) is ObjectOutline and old.name == new.name


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    if _are_alike(old, new):
        for name in (name for name in old.fields | new.fields if name[0] != "_"):
            yield from _differences(f"{path}.{name}", old.fields.get(name, ABSENT), new.fields.get(name, ABSENT))
    elif type(old) is type(new) is list:
        for index, (was, now) in enumerate(zip_longest(old, new, fillvalue=ABSENT)):
            if was is not now and was != now:
                yield from _differences(f"{path}[{index}]", was, now)
    elif type(old) is type(new) is dict:
        for key in old | new:
            if old.get(key, ABSENT) != new.get(key, ABSENT):
                yield from _differences(f"{path}[{brief(key)}]", old.get(key, ABSENT), new.get(key, ABSENT))
    else:
        yield f"  {inert(path)}: {' -> '.join('(none)' if each is ABSENT else brief(each) for each in (old, new))}"
