"""What the code that is written for dataclasses, named tuples and enums calls. See `lower/synthesis.py`."""

from collections.abc import Hashable as _Hashable
from enum import auto as _auto

_BEING_SHOWN = []


def _still_itself(cls, decorated):
    if decorated is not cls:
        ops.unsupported("a decorator is compiled on a class only if it gives that class")


def _shown_once(value, show):
    """A dataclass that holds itself is shown as `...` there."""
    for each in _BEING_SHOWN:
        if each is value:
            return "..."
    _BEING_SHOWN.append(value)
    try:
        return show()
    finally:
        _BEING_SHOWN.pop()


def _exactly(items, count):
    listed = list(items)
    return listed if len(listed) == count else _raise(TypeError, f"Expected {count} arguments, got {len(listed)}")


def _require_hashable(default):
    if not isinstance(default, _Hashable):
        ops.unsupported("Python refuses a field of a dataclass whose default can change")


def _value_given(given, member):
    """What the name of an enum's member means in the rest of the class's body."""
    return member.value if isinstance(given, _auto) else given


def _require_unique(enumeration):
    if len(enumeration._members) < len(enumeration._by_name):
        aliases = [f"{name} -> {each.name}" for name, each in enumeration._by_name.items() if name != each.name]
        raise ValueError(f"duplicate values found in {enumeration}: {', '.join(aliases)}")
