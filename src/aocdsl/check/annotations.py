"""Reading a type from an annotation."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TypeVar, get_args, get_origin

from ..ir.types import BLOCK, BOOL, FLOAT, INT, NEVER, NONE, STR, Type, is_hashable, placeholder
from ..text.errors import LanguageError, Place

SIMPLE = {"int": INT, "float": FLOAT, "bool": BOOL, "str": STR, "Block": BLOCK, "Never": NEVER, "NoReturn": NEVER}
ARITY = {"list": 1, "set": 1, "dict": 2, "Block": 1, "tuple": None}
SAMPLES = {"list": "list[int]", "set": "set[int]", "dict": "dict[str, int]", "tuple": "tuple[int, int]"}


def backend_type(cls: type) -> Type:
    """A class as a type, with a placeholder for each of its type variables."""
    variables = getattr(cls, "__parameters__", ())
    return Type(cls.__name__, tuple(placeholder(variable.__name__) for variable in variables), cls)


def type_of_class(value: object, variables: dict[str, Type]) -> Type | None:
    """The built-in type that a Python object such as `tuple[int, T]` stands for, if it stands for one."""
    if isinstance(value, TypeVar):
        return variables.get(value.__name__)
    if isinstance(value, type) and value in (int, float, bool, str):
        return SIMPLE[value.__name__]
    origin, inner = get_origin(value), get_args(value)
    args = tuple(type_ for each in inner if (type_ := type_of_class(each, variables)))
    is_readable = origin in (list, set, dict, tuple) and 0 < len(args) == len(inner)
    return Type(origin.__name__, args) if origin and is_readable else None


def read_type(node: ast.expr, named: Callable[[str], Type | None], place: Callable[[ast.AST], Place]) -> Type:
    """`named` gives the backends and type variables that are in scope."""

    def read(inner: ast.expr) -> Type:
        match inner:
            case ast.Constant(value=None):
                return NONE
            case ast.Constant(value=str(text)):
                try:
                    return read_type(ast.parse(text, mode="eval").body, named, lambda _: place(inner))
                except (SyntaxError, ValueError):
                    pass
            case ast.Name(id=name):
                found = SIMPLE.get(name) or named(name)
                if name in SAMPLES or (found and found.cls and any(arg.name[0] == "~" for arg in found.args)):
                    sample = SAMPLES.get(name, f"{name}[int]")
                    raise LanguageError(f"say what this {name} holds, as in {sample}", place(inner))
                if found:
                    return found
            case ast.BinOp(left=block, op=ast.BitOr(), right=ast.Constant(value=None)) if read(block).name == "Block":
                return read(block)  # Any block may be absent.
            case ast.Subscript(slice=ast.Tuple(elts=[_, ast.Constant(value=last)])) if last is Ellipsis:
                raise LanguageError("a tuple has a fixed length; use a list", place(inner))
            case ast.Subscript(value=ast.Name(id=name), slice=inside):
                args = tuple(map(read, inside.elts if isinstance(inside, ast.Tuple) else [inside]))
                builtin = name.lower() if name in ("List", "Set", "Dict", "Tuple") else name
                base = Type(builtin) if builtin in ARITY else named(name)
                if base and args and (builtin == "tuple" or len(args) == ARITY.get(builtin, len(base.args))):
                    return well_formed(base._replace(args=args), place(inner))
        raise LanguageError(f"{ast.unparse(inner)} is not a type that action code has", place(inner))

    return read(node)


def well_formed(type_: Type, place: Place) -> Type:
    if type_.name in ("dict", "set") and not is_hashable(type_.args[0]):
        noun = "a dict's key" if type_.name == "dict" else "a set's item"
        raise LanguageError(f"{noun} cannot be a {type_.args[0]}", place)
    if type_.name != "Block" and (NONE in type_.args or NEVER in type_.args):
        raise LanguageError(f"a {type_.name} cannot hold None", place)
    return type_
