"""The fields of any object, whether it keeps them in a dict or in slots."""

from __future__ import annotations

from functools import lru_cache
from types import MemberDescriptorType
from typing import Any

# The classes that native code can give, since a defaultdict may hold one.
FACTORIES = (dict, float, int, list, set, str)


def fields_of(thing: object) -> dict[str, Any]:
    kind: type = type(thing)
    slots = {name: getattr(thing, name) for name in _slots(kind) if hasattr(thing, name)}
    return {**getattr(thing, "__dict__", {}), **slots}


def fields_to_show(thing: object) -> dict[str, Any]:
    """The public fields, or the private ones if there are no others."""
    fields = fields_of(thing)
    return {name: field for name, field in fields.items() if not name.startswith("_")} or fields


@lru_cache
def _slots(kind: type) -> list[str]:
    members = (member for base in kind.__mro__ for member in vars(base).items())
    return [name for name, member in members if type(member) is MemberDescriptorType and not name.startswith("__")]
