"""Which class a value has. The built-in kinds have theirs in the library."""

from __future__ import annotations

from typing import NamedTuple, cast

from ..lower import core
from ..typed.types import BUILT_IN_KINDS, GENERATOR, NONE, PYTHON, Kind
from .context import Context

BASE = "(base)"  # Where an instance of a subclass of a built-in keeps its value. It sorts before any other field.
MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
CLASSES_OF_KINDS = {NONE: "NoneType", GENERATOR: "_generator", PYTHON: "_Python"}


class Method(NamedTuple):
    """The meaning of a method as a value. A bound one is a record that holds its object."""

    name: str
    owner: core.Class | None = None  # Of one that is not bound: the class whose instances it takes.


def library_class(context: Context, name: str) -> core.Class:
    return cast(core.Class, context.library(name).meaning)


def class_of(context: Context, kind: Kind) -> core.Class:
    if isinstance(kind.meaning, core.Class):
        return library_class(context, "type") if is_class(kind) else kind.meaning
    if kind.name in BUILT_IN_KINDS or kind.name == "Block":
        return library_class(context, kind.name)
    if isinstance(kind.meaning, core.Code | core.Builtin | Method):
        return library_class(context, "_function")
    return library_class(context, CLASSES_OF_KINDS.get(kind, "_Opaque"))


def is_bound(kind: Kind) -> bool:
    """Whether it is a method with its object."""
    return isinstance(kind.meaning, Method) and kind.form == "record"


def is_class(kind: Kind) -> bool:
    return isinstance(kind.meaning, core.Class) and kind.form == "nothing"


def is_alias(kind: Kind) -> bool:
    return is_class(kind) and kind == kind.meaning.alias_kind


def is_instance(kind: Kind) -> bool:
    return isinstance(kind.meaning, core.Class) and kind.form != "nothing"


def is_of(kind: Kind, library_class: str) -> bool:
    return is_instance(kind) and kind.meaning.descends_from(library_class)


def is_fixed_tuple(kind: Kind) -> bool:
    meaning = kind.meaning
    return isinstance(meaning, int) or (kind.form == "record" and is_of(kind, "tuple"))


def is_built_in(cls: core.Class) -> bool:
    return cls.is_library and cls.module == "builtins" and cls.name in BUILT_IN_KINDS


def container_of(cls: core.Class) -> Kind | None:
    """The built-in that a class inherits from, and whose value its instances hold."""
    base = built_in_base(cls)
    return BUILT_IN_KINDS[base.name] if base else None


def built_in_base(cls: core.Class) -> core.Class | None:
    if cls.record is not None or is_built_in(cls):
        return None
    return next((each for each in cls.ancestors[1:] if is_built_in(each)), None)


def boxed_kind(kind: Kind) -> Kind | None:
    """What an instance of a subclass of int, float, str or tuple holds."""
    return container_of(kind.meaning) if kind.is_boxed else None


def member_of(cls: core.Class, name: str, after: core.Class | None = None) -> core.Member | None:
    """A class's member, unless it comes from a built-in base, whose methods are called on the value held instead."""
    member = cls.find(name, after)
    container = built_in_base(cls)
    return None if container and member is container.find(name) else member


def is_users(cls: core.Class, name: str, after: core.Class | None = None) -> bool:
    """Whether a class has a member of this name that is not the library's."""
    owner = cls.owner_of(name, after)
    return owner is not None and not owner.is_library
