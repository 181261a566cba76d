"""Values and counts, as the authoring tools print them."""

from __future__ import annotations

from itertools import islice
from typing import Any

from ..job.fields import fields_of
from ..job.order import in_order
from ..language.module_names import is_own
from ..support.errors import inert

MOST_ITEMS = 40
MOST_CHARACTERS = 400
DEEPEST = 5


def show(value: Any, depth: int = 0) -> str:
    """A value on one line of bounded length, the same whichever engine made it."""
    text = "..." if depth > DEEPEST else _spell(value, depth + 1)
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "..."


def details(title: str, values: dict[str, str]) -> str:
    """Named values as lines to follow a message, or nothing if there are none."""
    lines = "".join(f"\n    {inert(name)} = {inert(text)}" for name, text in values.items())
    return f"\n  {title}:{lines}" if values else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _spell(value: Any, depth: int) -> str:
    if isinstance(value, dict | list | tuple | set) and value and not hasattr(value, "_fields"):
        items = islice(in_order(value) if isinstance(value, set) else value, MOST_ITEMS)
        texts = [
            show(item, depth) + (f": {show(value[item], depth)}" if isinstance(value, dict) else "") for item in items
        ]
        more = f", ... {len(value) - MOST_ITEMS:,} more" if len(value) > MOST_ITEMS else ""
        opening, closing = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
        return f"{opening}{', '.join(texts)}{more}{closing}"
    if isinstance(value, int) and value.bit_length() > 4 * MOST_CHARACTERS:
        return f"<an integer of {value.bit_length():,} bits>"
    if callable(value):
        return f"<{getattr(value, '__name__', type(value).__name__)}>"
    if any("__repr__" in vars(cls) for cls in type(value).__mro__[:-1]):
        return repr(value)
    fields = fields_of(value)
    if hasattr(value, "snapshot") and not is_own(type(value)):  # A backend's snapshot stands for its private fields.
        fields = {name: field for name, field in fields.items() if name[0] != "_"} | {"snapshot": value.snapshot()}
    texts = [f"{name.lstrip('_')}={show(field, depth)}" for name, field in sorted(fields.items())]
    return f"{type(value).__name__}({', '.join(texts)})"
