"""The data that plugins hold. A little is written into the code, and more is fetched from Python as a run starts."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from inspect import unwrap
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

from ...support.catalog import portable
from ..lower.namespace import HELPER
from ..lower.scope import Unsupported

SCALARS = (bool, int, float, str, type(None))
CONTAINERS = (list, tuple, dict, set, frozenset)
MOST_ITEMS_UNFETCHED = 20_000  # More would keep the C compiler busy for longer than the VM takes.
MOST_ITEMS = 2_000  # Past this, data is fetched if its shape allows.
LONGEST_TEXT = 100_000


def as_expression(file: str, name: str, value: Any) -> ast.expr:
    count = _plain_size(name, value)
    if is_large(value) and (fetched := _fetched(file, name, value)):
        return fetched
    if count > MOST_ITEMS_UNFETCHED:
        raise Unsupported(f"{name} is large, and has dicts, sets or complex numbers within it")
    return _written(value)


def is_large(value: Any) -> bool:
    parts = list(islice(_parts(value), MOST_ITEMS + 1))
    return len(parts) > MOST_ITEMS or sum(len(each) for each in parts if type(each) is str) > LONGEST_TEXT


def _parts(value: Any) -> Iterator[Any]:
    """A value, and all that it holds."""
    pending = [value]
    while pending:
        yield (item := pending.pop())
        if type(item) in CONTAINERS:
            pending += [*item, *item.values()] if type(item) is dict else item


def _plain_size(name: str, value: Any) -> int:
    met: set[int] = set()
    count = 0
    for item in _parts(value):
        count += 1
        if type(item) in (*SCALARS, complex, tuple):
            continue
        if type(item) not in CONTAINERS or id(item) in met:
            raise Unsupported(f"{name} is not plain data")
        met.add(id(item))
    return count


def _written(value: Any) -> ast.expr:
    def each(items: Iterable[Any]) -> list[Any]:
        return [_written(item) for item in items]

    if type(value) is dict:
        return ast.Dict(each(value), each(value.values()))
    if type(value) in (set, frozenset):
        return _as_set(value, ast.List(each(value), ast.Load()))
    if type(value) in (list, tuple):
        return (ast.List if type(value) is list else ast.Tuple)(each(value), ast.Load())
    return ast.Constant(value)


def _as_set(value: Any, items: ast.expr) -> ast.expr:
    """The order of a set depends on how it grew, so a loop over this one meets its members as Python's would."""
    if any(type(each) is str for each in _parts(value)) or list(set(list(value))) == list(value):  # noqa: C414
        return _call(type(value).__name__, items)
    if list(set(frozenset(list(value)))) == list(value) and type(value) is set:
        return _call("set", _call("frozenset", items))
    raise Unsupported("the order of a plugin's set cannot be matched")


def _fetched(file: str, name: str, value: Any) -> ast.expr | None:
    def fetch(part: str, items: Iterable[Any]) -> ast.expr | None:
        question = map(ast.Constant, ("plugin_data", portable(file), name, part))
        return (example := _example(list(items))) and _call("_host_list", example, *question)

    if type(value) is str:
        return ast.Subscript(fetch("whole", [value]), ast.Constant(0), ast.Load())  # type: ignore[arg-type]
    if not (items := fetch("items", value)):
        return None
    if type(value) is dict:
        return (values := fetch("values", value.values())) and _call("dict", _call("zip", items, values))
    return items if type(value) is list else _call("tuple", items) if type(value) is tuple else _as_set(value, items)


def _example(items: list[Any]) -> ast.expr | None:
    """An expression that has the types of all these."""
    found: ast.expr | None = None
    for kind in sorted(set(map(type, items)), key=str) or [int]:
        if kind in SCALARS:
            example: ast.expr = ast.Constant(kind())
        elif kind in (list, tuple) and (inner := _example([x for each in items if type(each) is kind for x in each])):
            example = _call(kind.__name__, ast.List([inner], ast.Load()))
        else:
            return None
        found = _call("_either", found, example) if found else example
    return found


def _call(helper: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(HELPER + helper), list(arguments), [])


def plugin_value(backends: Iterable[type], file: str, name: str) -> Any:
    """What a name holds in one of the modules that some backends lead to."""
    pending, seen = [globals_of(cls) for cls in backends], set()
    while portable((values := pending.pop()).get("__file__") or "") != file:
        if id(values) not in seen:
            seen.add(id(values))
            pending[:0] = [globals_of(each) for each in values.values() if callable(each) or type(each) is ModuleType]
    return values[name]


def globals_of(value: Any) -> dict[str, Any]:
    """The globals of a module, or of the one that defines a class or a function, which `sys.modules` may have lost."""
    if isinstance(value, ModuleType):
        return {} if is_standard(value.__name__) else vars(value)
    home = getattr(value, "__module__", None) or ""
    if function := _own_function(value):
        return function.__globals__
    return vars(sys.modules[home]) if home in sys.modules and not is_standard(home) else {}


def file_of(value: Any) -> str:
    """Where its source is. The cells of a notebook share their globals, and each has a file's name of its own."""
    function = _own_function(value)
    return globals_of(value).get("__file__") or (function.__code__.co_filename if function else "")


def _own_function(value: Any) -> FunctionType | None:
    for each in [unwrap(value), *(vars(value).values() if isinstance(value, type) else ())]:
        if isinstance(each, FunctionType) and each.__globals__.get("__name__") == getattr(value, "__module__", None):
            return each
    return None


def is_standard(name: str) -> bool:
    return name.partition(".")[0] in sys.stdlib_module_names
