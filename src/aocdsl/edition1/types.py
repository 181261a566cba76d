"""The types of edition 1, and how they are written."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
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
ANY = Type("Any")  # Of what unannotated Python gives. It fits everywhere.
BLOCK = Type("Block", (NONE,))
NUMBERS = (BOOL, INT, FLOAT)  # Each widens to those after it.
CONTAINERS = ("list", "dict", "set")

NAMED = {"int": INT, "float": FLOAT, "bool": BOOL, "str": STR, "Block": BLOCK, "Never": NEVER, "NoReturn": NEVER}
ARITY = {"list": 1, "set": 1, "dict": 2, "Block": 1, "tuple": None}
SAMPLES = {"list": "list[int]", "set": "set[int]", "dict": "dict[str, int]", "tuple": "tuple[int, int]"}


def list_of(item: Type) -> Type:
    return Type("list", (item,))


def tuple_of(items: Iterable[Type]) -> Type:
    return Type("tuple", tuple(items))


def placeholder(name: str) -> Type:
    """A type variable, such as the T of `Ring[T]`."""
    return Type("~" + name)


def is_generic(type_: Type) -> bool:
    return type_.name.startswith("~") or any(map(is_generic, type_.args))


def mentions(type_: Type, *names: str) -> bool:
    return type_.name in names or any(mentions(arg, *names) for arg in type_.args)


def is_data(type_: Type) -> bool:
    """Whether a value is made of numbers, text and containers alone."""
    return type_.cls is None and type_.name != "Block" and all(map(is_data, type_.args))


def is_ordered(type_: Type) -> bool:
    return is_data(type_) and not mentions(type_, "dict", "set")


def fits(given: Type, wanted: Type) -> bool:
    """Whether a value serves, once its numbers are widened. Containers are shared, so they never widen."""
    if given in NUMBERS and wanted in NUMBERS:
        return NUMBERS.index(given) <= NUMBERS.index(wanted)
    if given.name == wanted.name == "tuple":
        return len(given.args) == len(wanted.args) and all(map(fits, given.args, wanted.args))
    return _serves_as_it_is(given, wanted)


def _serves_as_it_is(given: Type, wanted: Type) -> bool:
    if given in (wanted, NEVER, ANY) or wanted == ANY or (wanted == BLOCK and given.name == "Block"):
        return True
    alike = (given.name, given.cls, len(given.args)) == (wanted.name, wanted.cls, len(wanted.args))
    return alike and all(map(_serves_as_it_is, given.args, wanted.args))


def join(one: Type, other: Type) -> Type | None:
    """The narrowest type that both fit."""
    if ANY in (one, other):
        return ANY
    if fits(one, other) or fits(other, one):
        return other if fits(one, other) else one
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
    if pattern.name.startswith("~"):
        bindings.setdefault(pattern, given)
    elif given.name in (pattern.name, ANY.name):
        for inner_pattern, inner in zip(pattern.args, given.args or [ANY] * len(pattern.args), strict=False):
            learn(inner_pattern, inner, bindings)


def type_of_class(cls: type) -> Type:
    """A backend, with a placeholder for each of its type variables."""
    return Type(cls.__name__, tuple(placeholder(each.__name__) for each in getattr(cls, "__parameters__", ())), cls)


def type_of_value(value: object) -> Type | None:
    """The type of a constant, or None if it has none that can be told."""

    def common(items: Iterable[object]) -> Type | None:
        found = set(map(type_of_value, items))
        return FLOAT if found == {INT, FLOAT} else found.pop() if len(found) == 1 else None

    if type(value) is tuple:
        args = list(map(type_of_value, value))
    elif type(value) is dict:
        args = [common(value), common(value.values())]
    elif type(value) is list or type(value) is set:
        args = [common(value)]
    else:
        return NAMED[type(value).__name__] if type(value) in (int, float, bool, str) else None
    return Type(type(value).__name__, tuple(filter(None, args))) if args and all(args) else None


class NotAType(Exception):
    def __init__(self, node: ast.AST, message: str) -> None:
        self.node, self.message = node, message


def read_type(node: ast.expr, named: Callable[[str], Type | None]) -> Type:
    """What an annotation says. `named` gives the backends and type variables that are in scope."""
    match node:
        case ast.Constant(value=None):
            return NONE
        case ast.Constant(value=str(text)):
            try:
                return read_type(ast.parse(text, mode="eval").body, named)
            except NotAType as fault:
                raise NotAType(node, fault.message) from None
            except (SyntaxError, ValueError):
                pass
        case ast.Name(id=name):
            found = NAMED.get(name) or named(name)
            if name in SAMPLES or (found and found.cls and is_generic(found)):
                raise NotAType(node, f"say what this {name} holds, as in {SAMPLES.get(name, f'{name}[int]')}")
            if found:
                return found
        case ast.BinOp(op=ast.BitOr(), right=ast.Constant(value=None)):
            if (block := read_type(node.left, named)).name == "Block":
                return block
        case ast.Subscript(slice=ast.Tuple(elts=[_, ast.Constant(value=last)])) if last is Ellipsis:
            raise NotAType(node, "a tuple has a fixed length")
        case ast.Subscript(value=ast.Name(id=name), slice=inside):
            args = tuple(
                read_type(each, named) for each in (inside.elts if isinstance(inside, ast.Tuple) else [inside])
            )
            name = name.lower() if name in ("List", "Set", "Dict", "Tuple") else name
            base = Type(name) if name in ARITY else named(name)
            if base and args and (name == "tuple" or len(args) == ARITY.get(name, len(base.args))):
                if problem := flaw(base._replace(args=args)):
                    raise NotAType(node, problem)
                return base._replace(args=args)
    raise NotAType(node, f"{ast.unparse(node)} is not a type that edition 1 has")


def flaw(type_: Type) -> str | None:
    """Why a container cannot hold what it is said to."""
    if type_.name in ("dict", "set") and mentions(type_.args[0], *CONTAINERS):
        noun = "a dict's key" if type_.name == "dict" else "a set's item"
        return f"{noun} cannot be a {type_.args[0]}"
    if type_.name != "Block" and (NONE in type_.args or NEVER in type_.args):
        return f"a {type_.name} cannot hold None"
    return None
