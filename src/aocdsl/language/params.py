"""The types and the values of params, which are read from their literals without running anything."""

from __future__ import annotations

import ast
from typing import Any

from ..support.errors import LanguageError, Place, UsageError
from .declarations import NamedValue
from .interface import Written, accept

SCALARS = ("int", "float", "bool", "str")
TYPES = (*SCALARS, *(f"list[{name}]" for name in SCALARS), "object")


def read_param(param: NamedValue, place: Place) -> tuple[str, Any]:
    """A param's type, as it would be written, and its default. `place` is that of the default."""
    written, value = annotated_type(param), _literal(param.value, place)
    if value == [] and written not in TYPES:
        raise LanguageError("an empty list needs an annotation, as in `name: list[int] = []`", place)
    type_name = written if written in TYPES else _type_of(value)
    if type_name not in TYPES:
        message = "a param is an int, a float, a bool, a str or a list of one of them"
        raise LanguageError(f"{message}; for any other value, write `{param.name}: object`", place)
    return type_name, value if type_name == "object" else read_value(param.name, type_name, param.value, place)


def annotated_type(param: NamedValue) -> str:
    return ast.unparse(param.annotation).strip("'").replace("List[", "list[") if param.annotation else ""


def read_value(name: str, type_name: str, node: ast.expr, place: Place) -> Any:
    value = _literal(node, place)
    if type_name == "object":
        return Written(value)
    if "bool" not in type_name:
        value = [_widened(item) for item in value] if isinstance(value, list) else _widened(value)
    try:
        return accept(name, type_name, value)
    except (UsageError, OverflowError):
        raise LanguageError(f"expected {type_name}, but this is {_type_of(value)}", place) from None


def _literal(node: ast.expr, place: Place) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise LanguageError("a param's value must be a literal, such as 5 or [1, 2]", place) from None


def _widened(value: Any) -> Any:
    return int(value) if isinstance(value, bool) else value


def _type_of(value: Any) -> str:
    if not isinstance(value, list):
        return type(value).__name__
    kinds = set(map(_type_of, value))
    return f"list[{'float' if kinds == {'int', 'float'} else ' | '.join(sorted(kinds))}]"
