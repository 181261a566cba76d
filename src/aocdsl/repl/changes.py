"""Telling what some steps have changed in a state."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from ..render.brief import brief
from ..job.fields import fields_of
from ..text.errors import inert

MOST_CHANGES = 8
DEEPEST = 6
SCALARS = {int, float, bool, str}
ABSENT = object()


class Fields(dict[str, Any]):
    """An object's fields, in an outline."""


def outline(value: Any, depth: int = 0) -> Any:
    """A copy of a value that later steps leave alone, for `changes` to compare."""
    kind = type(value)
    if kind in SCALARS or value is None:
        return value
    if depth > DEEPEST:
        return None
    if kind is set or (kind in (list, tuple) and _is_flat(value)):
        return kind(value)
    if kind in (list, tuple):
        return kind(outline(item, depth + 1) for item in value)
    if isinstance(value, dict):
        return {key: outline(item, depth + 1) for key, item in value.items()}
    if callable(value):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    fields = fields_of(value)
    return Fields((name, outline(field, depth + 1)) for name, field in fields.items()) if fields else repr(value)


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
    return type(old) is type(new) is Fields and any(old.get(name) != new[name] for name in new if name.startswith("_"))


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    if type(old) is type(new) is Fields:
        for name in (name for name in new if not name.startswith("_")):
            yield from _differences(f"{path}.{name}", old.get(name), new[name])
    elif type(old) is type(new) and type(new) in (dict, list):
        olds, news = (each if type(each) is dict else dict(enumerate(each)) for each in (old, new))
        for key in olds | news:
            if olds.get(key, ABSENT) != news.get(key, ABSENT):
                yield from _differences(f"{path}[{brief(key)}]", olds.get(key, ABSENT), news.get(key, ABSENT))
    else:
        yield f"  {inert(path)}: {' -> '.join('(none)' if each is ABSENT else brief(each) for each in (old, new))}"
