"""Turning what native code dumps into the objects that the VM would have.

An instance arrives as a list or a tuple of an Ellipsis, its class and its fields' names in one string, and its fields.
"""

from __future__ import annotations

import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable
from typing import Any

from ..job.job import Handover

BASE = "the container"
UNSET = StopIteration
REBUILT: dict[str, Callable[[dict[str, Any]], Any]] = {
    "builtins.bytearray": lambda fields: bytearray(fields["data"]),
    "builtins.bytes": lambda fields: bytes(fields["data"]),
    "builtins.range": lambda fields: range(fields["start"], fields["stop"], fields["step"]),
    "collections.Counter": lambda fields: Counter(fields[BASE]),
    "collections.OrderedDict": lambda fields: OrderedDict(fields[BASE]),
    "collections.deque": lambda fields: deque(fields["_items"], fields["maxlen"]),
}


class FinishedBlock:
    """Stands for a block of a native run, which cannot be called from Python."""

    def __repr__(self) -> str:
        return "<Block>"


def rebuilt(dumped: Any, backends: Iterable[type]) -> Any:
    known = {f"{cls.__module__}.{cls.__name__}": cls for cls in backends}
    built: dict[Any, Any] = {}  # By the identity of what was dumped, so that shared objects stay shared.

    def build(value: Any) -> Any:
        kind = type(value)
        if kind not in (list, tuple, dict, set, frozenset):
            return value
        if id(value) in built:
            return built[id(value)]
        if kind in (list, tuple) and value and value[0] is Ellipsis:
            return built.setdefault((value[2],), FinishedBlock()) if value[1] == "Block" else instance(value)
        if kind in (tuple, frozenset):
            return kind(map(build, value))
        made = built[id(value)] = kind()
        items = ((build(key), build(item)) for key, item in value.items()) if kind is dict else map(build, value)
        (made.extend if kind is list else made.update)(items)
        return made

    def instance(value: Any) -> Any:
        name, *names = value[1].split(",")
        fields = ((key, build(item)) for key, item in zip(names, value[2:], strict=True) if item is not UNSET)
        if name in REBUILT:
            return built.setdefault(id(value), REBUILT[name](dict(fields)))
        module, _, title = name.rpartition(".")
        cls = known.get(name) or getattr(sys.modules.get(module) if module in homes else None, title, None)
        if cls is None or cls.__new__ is not object.__new__:
            raise Handover(f"an instance of {title} is asked for", None)
        made = built[id(value)] = object.__new__(cls)
        for key, item in fields:
            object.__setattr__(made, key, item)
        return made

    homes = {cls.__module__ for cls in known.values()}
    return build(dumped)
