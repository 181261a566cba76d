"""`isinstance` with the abstract classes of `collections.abc` and `numbers`, for which Python is asked."""

from __future__ import annotations

from enum import EnumType

from ..lower import core
from ..typed.types import Kind
from .classes import class_of, is_class, real_class
from .context import Context

# Those that take in any class with certain methods.
BY_METHODS = {
    "Callable": ("__call__",),
    "Collection": ("__contains__", "__iter__", "__len__"),
    "Container": ("__contains__",),
    "Hashable": ("__hash__",),
    "Iterable": ("__iter__",),
    "Iterator": ("__iter__", "__next__"),
    "Sized": ("__len__",),
}


def is_abstract(cls: core.Class) -> bool:
    return cls.is_library and cls.module in ("collections.abc", "numbers")


def is_among_abstract(context: Context, kind: Kind, abstract: core.Class) -> bool:
    wanted, cls = real_class(abstract) or (), class_of(context, kind)
    if is_class(kind):
        return issubclass(EnumType if kind.meaning.descends_from("Enum") else type, wanted)
    if abstract.name in BY_METHODS:
        return all(_has(cls, name) for name in BY_METHODS[abstract.name])
    return any(issubclass(real, wanted) for real in map(real_class, cls.ancestors) if real)


def _has(cls: core.Class, name: str) -> bool:
    for each in cls.ancestors:
        if (real := real_class(each)) and any(name in vars(base) for base in real.__mro__[:-1]):
            return getattr(real, name) is not None
        if name in each.members:
            return name != "__hash__" or each.members[name].role != "variable"
    return name == "__hash__" or (name == "__call__" and (cls.descends_from("_function") or cls.name == "Block"))
