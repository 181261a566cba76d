"""The types of action code."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Type(NamedTuple):
    name: str
    args: tuple[Type, ...] = ()
    cls: type | None = None  # Set for a backend.

    def __str__(self) -> str:
        if not self.args or self == BLOCK:
            return self.name.removeprefix("~")
        return f"{self.name}[{', '.join(map(str, self.args))}]"


INT, FLOAT, BOOL, STR, NONE = map(Type, ("int", "float", "bool", "str", "None"))
NEVER = Type("Never")  # Of what does not return, such as fail().
DYNAMIC = Type("Any")  # Of what an untyped plugin gives. Only the VM can hold one.
UNKNOWN = Type("not yet inferred")
BLOCK = Type("Block", (NONE,))
NUMBERS = (BOOL, INT, FLOAT)  # Each widens to those after it.
CONTAINERS = ("list", "dict", "set")


def list_of(item: Type) -> Type:
    return Type("list", (item,))


def set_of(item: Type) -> Type:
    return Type("set", (item,))


def dict_of(key: Type, value: Type) -> Type:
    return Type("dict", (key, value))


def tuple_of(items: Iterable[Type]) -> Type:
    return Type("tuple", tuple(items))


def block_of(value: Type) -> Type:
    return Type("Block", (value,))


def placeholder(name: str) -> Type:
    """A type variable, such as the T of `Ring[T]`."""
    return Type("~" + name)


def is_placeholder(type_: Type) -> bool:
    return type_.name.startswith("~")


def is_generic(type_: Type) -> bool:
    return is_placeholder(type_) or any(map(is_generic, type_.args))


def mentions(type_: Type, *names: str) -> bool:
    return type_.name in names or any(mentions(arg, *names) for arg in type_.args)


def is_data(type_: Type) -> bool:
    """Whether a value is made of numbers, text and containers alone, so that it can be printed and compared."""
    return type_.cls is None and type_.name != "Block" and all(map(is_data, type_.args))


def is_hashable(type_: Type) -> bool:
    return type_.name not in CONTAINERS and type_.cls is None and all(map(is_hashable, type_.args))


def is_ordered(type_: Type) -> bool:
    return is_data(type_) and not mentions(type_, "dict", "set")


def is_shared(type_: Type) -> bool:
    """Whether values are, or hold, references to something on the heap."""
    if type_.name == "tuple":
        return any(map(is_shared, type_.args))
    return type_ == STR or type_.name in CONTAINERS or type_.cls is not None


def same_layout(given: Type, wanted: Type) -> bool:
    """Whether a value serves as it is. Any block does for a plain `Block`."""
    if given == wanted or given in (NEVER, DYNAMIC) or wanted == DYNAMIC:
        return True
    if wanted == BLOCK:
        return given.name == "Block"
    alike = (given.name, given.cls, len(given.args)) == (wanted.name, wanted.cls, len(wanted.args))
    return alike and all(map(same_layout, given.args, wanted.args))


def fits(given: Type, wanted: Type) -> bool:
    """Whether a value serves, once its numbers are widened. Shared containers never widen."""
    if given in NUMBERS and wanted in NUMBERS:
        return NUMBERS.index(given) <= NUMBERS.index(wanted)
    if given.name == wanted.name == "tuple":
        return len(given.args) == len(wanted.args) and all(map(fits, given.args, wanted.args))
    return same_layout(given, wanted)


def join(one: Type, other: Type) -> Type | None:
    """The narrowest type that both fit."""
    if DYNAMIC in (one, other):
        return DYNAMIC
    if fits(one, other):
        return other
    if fits(other, one):
        return one
    if one.name == other.name == "Block":
        return BLOCK
    if one.name == other.name == "tuple" and len(one.args) == len(other.args):
        items = [item for item in map(join, one.args, other.args) if item]
        return tuple_of(items) if len(items) == len(one.args) else None
    return None


def join_all(types: Iterable[Type]) -> Type | None:
    """The narrowest type that all fit, which is NEVER if there are none."""
    common: Type | None = NEVER
    for type_ in types:
        common = common and join(common, type_)
    return common


def substitute(type_: Type, bindings: dict[Type, Type]) -> Type:
    return bindings.get(type_) or type_._replace(args=tuple(substitute(arg, bindings) for arg in type_.args))


def learn(pattern: Type, given: Type, bindings: dict[Type, Type]) -> None:
    """Bind the placeholders of `pattern` that are still open to their counterparts in `given`."""
    if is_placeholder(pattern):
        bindings.setdefault(pattern, given)
    elif pattern.name == given.name:
        for inner_pattern, inner in zip(pattern.args, given.args, strict=False):
            learn(inner_pattern, inner, bindings)


def type_of_value(value: object) -> Type | None:
    """The type of a constant, or None if it has none that can be told."""

    def common(items: Iterable[object]) -> Type | None:
        found = {type_of_value(item) for item in items}
        return FLOAT if found == {INT, FLOAT} else found.pop() if len(found) == 1 else None

    if type(value) is tuple:
        parts = [part for part in map(type_of_value, value) if part]
        return tuple_of(parts) if value and len(parts) == len(value) else None
    if type(value) is dict:
        key, item = common(value), common(value.values())
        return dict_of(key, item) if key and item else None
    if type(value) is list or type(value) is set or type(value) is frozenset:
        item = common(value)
        return item and (list_of(item) if type(value) is list else set_of(item))
    scalars: dict[type, Type] = {int: INT, float: FLOAT, bool: BOOL, str: STR}
    return scalars.get(type(value))
