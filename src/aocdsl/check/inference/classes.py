"""Which class a value has. The built-in kinds have theirs in the library."""

from __future__ import annotations

from importlib import import_module
from typing import Any, NamedTuple

from ...ir import nodes as ir
from ...ir.types import BOOL, DICT, FLOAT, FROZENSET, GENERATOR, INT, LIST, NONE, SET, STR, TUPLE, Kind
from .. import core
from .context import Context, decline

BUILT_IN_KINDS = {kind.name: kind for kind in (BOOL, INT, FLOAT, STR, LIST, TUPLE, DICT, SET, FROZENSET)}
CONTAINERS = {kind.name: kind for kind in (LIST, DICT, SET)}
BASE = "the container"  # The field in which an instance of a subclass of list, dict or set keeps its items.


class Method(NamedTuple):
    """The meaning of a method as a value. A bound one is a record that holds its object."""

    name: str


def library_class(context: Context, name: str) -> core.Class:
    meaning: Any = context.world.language.library("builtins", name)
    return meaning.value.meaning  # type: ignore[no-any-return]


def class_of(context: Context, kind: Kind) -> core.Class:
    if isinstance(kind.meaning, core.Class):
        return library_class(context, "type") if is_class(kind) else kind.meaning
    if kind.name in BUILT_IN_KINDS or kind.name == "Block":
        return library_class(context, kind.name)
    if isinstance(kind.meaning, core.Code | core.Builtin | Method):
        return library_class(context, "_function")
    return library_class(context, {NONE: "NoneType", GENERATOR: "_generator"}.get(kind, "object"))


def is_class(kind: Kind) -> bool:
    return isinstance(kind.meaning, core.Class) and kind.form == "nothing"


def is_instance(kind: Kind) -> bool:
    return isinstance(kind.meaning, core.Class) and kind.form != "nothing"


def is_fixed_tuple(kind: Kind) -> bool:
    return isinstance(kind.meaning, int) or (is_instance(kind) and kind.meaning.descends_from("tuple"))


def is_built_in(cls: core.Class) -> bool:
    return cls.is_library and cls.module == "builtins" and cls.name in BUILT_IN_KINDS


def container_of(cls: core.Class) -> Kind | None:
    """The built-in container that a class inherits from."""
    return next((CONTAINERS.get(each.name) for each in cls.ancestors[1:] if is_built_in(each)), None)


def member_of(cls: core.Class, name: str, after: core.Class | None = None) -> core.Member | None:
    """What a class inherits from a built-in container is not found: that is the container's own business."""
    member = cls.find(name, after)
    container = next((each for each in cls.ancestors[1:] if is_built_in(each) and each.name in CONTAINERS), None)
    return None if container and member is container.find(name) else member


def is_users(cls: core.Class, name: str, after: core.Class | None = None) -> bool:
    """Whether a class has a method of this name that is not the library's."""
    return bool((member := member_of(cls, name, after)) and member.code and not member.code.is_library)


def lacking(context: Context, cls: core.Class, name: str) -> ir.Expr:
    """An attribute is not there. If Python's own class has it, the fault is the library's."""
    for each in cls.ancestors:
        if (
            each.is_library
            and each.module != "careful"
            and hasattr(getattr(import_module(each.module), each.name, None), name)
        ):
            return context.obstacle(f"{each.name}.{name} is not compiled")
    return decline(f"{cls.name} has no attribute {name}")
