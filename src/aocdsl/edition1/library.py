"""The signatures of edition 1's operators, functions and methods. Of those that share a name, the first that fits wins.

Edition 1 took any argument by position or by name, so `/` and `*` say how Python takes it. `_Add` is an operator, and
`self` marks a method.
"""

from __future__ import annotations

import ast
from functools import cache
from typing import NamedTuple

from .scope import Function
from .types import placeholder, read_type

SPAN = "start: int = 0, end: int = None"

SIGNATURES = [
    *(f"_{name}(a: bool, b: bool) -> bool" for name in ("BitAnd", "BitOr", "BitXor")),
    *(f"_{name}(a: int, b: int) -> int" for name in ("BitAnd", "BitOr", "BitXor", "LShift", "RShift")),
    *(f"_{name}(a: int, b: int) -> int" for name in ("Add", "Sub", "Mult", "FloorDiv", "Mod", "Pow")),
    *(f"_{name}(a: float, b: float) -> float" for name in ("Add", "Sub", "Mult", "FloorDiv", "Mod", "Pow", "Div")),
    *(f"_{name}(a: set[K], b: set[K]) -> set[K]" for name in ("BitAnd", "BitOr", "BitXor", "Sub")),
    *(f"{name}(x: {number}, /) -> {number}" for name in ("_USub", "_UAdd", "abs") for number in ("int", "float")),
    "_Invert(a: int) -> int",
    "_Add(a: str, b: str) -> str",
    "_Add(a: list[T], b: list[T]) -> list[T]",
    *(f"_Mult(a: {sequence}, b: int) -> {sequence}" for sequence in ("str", "list[T]")),
    *(f"_Mult(a: int, b: {sequence}) -> {sequence}" for sequence in ("str", "list[T]")),
    "_In(part: str, whole: str) -> bool",
    *(f"_In(item: K, whole: {whole}) -> bool" for whole in ("list[K]", "set[K]", "dict[K, V]")),
    # Functions
    "pow(base: int, exp: int, mod: int) -> int",
    "round(number: float) -> int",
    *(f"round(number: {number}, ndigits: int) -> {number}" for number in ("int", "float")),
    *(f"{name}(x: float, /) -> int" for name in ("floor", "ceil", "int")),
    *(f"{name}(x: float, /) -> float" for name in ("sqrt", "sin", "cos", "float")),
    *(f"{name}(a: int, b: int, /) -> int" for name in ("gcd", "lcm")),
    "atan2(y: float, x: float, /) -> float",
    "int(x: str, /, base: int = 10) -> int",
    "float(x: str, /) -> float",
    "chr(i: int, /) -> str",
    "ord(c: str, /) -> int",
    *(f"len(x: {sized}, /) -> int" for sized in ("str", "list[T]", "set[K]", "dict[K, V]")),
    "emit(text: str, /) -> None",
    "fail(message: str, /) -> Never",
    "halt() -> Never",
    "jump(offset: int, /) -> None",
    "repeat(body: Block, n: int, /) -> None",
    # Methods
    *(f"{name}(self: int) -> int" for name in ("bit_count", "bit_length")),
    *(f"{name}(self: str, sub: str, {SPAN}, /) -> int" for name in ("count", "find", "index")),
    f"startswith(self: str, prefix: str, {SPAN}, /) -> bool",
    f"endswith(self: str, suffix: str, {SPAN}, /) -> bool",
    *(f"{name}(self: str) -> bool" for name in ("isalpha", "isdigit")),
    *(f"{name}(self: str) -> str" for name in ("lower", "upper", "strip")),
    "strip(self: str, chars: str, /) -> str",
    "join(self: str, items: list[str], /) -> str",
    "replace(self: str, old: str, new: str, count: int = -1, /) -> str",
    "split(self: str, sep: str, maxsplit: int = -1) -> list[str]",
    "split(self: str, *, maxsplit: int = -1) -> list[str]",
    "splitlines(self: str, keepends: bool = False) -> list[str]",
    *(f"clear(self: {whole}) -> None" for whole in ("list[T]", "set[K]", "dict[K, V]")),
    *(f"copy(self: {whole}) -> {whole}" for whole in ("list[T]", "set[K]", "dict[K, V]")),
    *(f"{name}(self: list[T], item: T, /) -> None" for name in ("append", "remove")),
    "count(self: list[T], item: T, /) -> int",
    "extend(self: list[T], items: list[T], /) -> None",
    f"index(self: list[T], item: T, {SPAN}, /) -> int",
    "insert(self: list[T], index: int, item: T, /) -> None",
    "pop(self: list[T], index: int = -1, /) -> T",
    "reverse(self: list[T]) -> None",
    "sort(self: list[T], *, reverse: bool = False) -> None",
    "pop(self: dict[K, V], key: K, /) -> V",
    *(f"{name}(self: dict[K, V], key: K, default: V, /) -> V" for name in ("get", "pop", "setdefault")),
    *(f"{name}(self: set[K], item: K, /) -> None" for name in ("add", "discard", "remove")),
]

# The arguments that may be stored or given back, so that their widening shows.
KEPT = {"append.item", "insert.item", "add.item", "setdefault.key", "setdefault.default", "get.default", "pop.default"}
CHANGING = ("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort")  # A list's methods.
VIEWS = ("keys", "values", "items")
ITERATORS = ("range", "enumerate", "zip", "reversed")
FOLDS = ("all", "any", "dict", "list", "max", "min", "set", "sorted", "sum")
OF_THE_MOMENT = ("pc", "output", "source")
OF_A_RUN = ("emit", "fail", "halt", "jump", "repeat", "rerun")
FUNCTIONS = {*ITERATORS, *FOLDS, *OF_A_RUN, "bool", "divmod", "str"}
FUNCTIONS |= {row.partition("(")[0] for row in SIGNATURES if row[0] != "_" and "(self" not in row}


class Builtin(NamedTuple):
    function: Function
    unnamed: list[str]  # The arguments that Python takes only by position.
    named: list[str]  # Those that it takes only by name.


def methods(owner: str) -> list[str]:
    listed = [row.partition("(")[0] for row in SIGNATURES if f"(self: {owner}" in row]
    return listed + {"dict": [*VIEWS], "str": ["encode"]}.get(owner, [])


@cache
def overloads(name: str, owner: str | None = None) -> list[Builtin]:
    rows = (row for row in SIGNATURES if row.startswith(f"{name}(self: {owner}" if owner else f"{name}("))
    return [_read(row) for row in rows if owner or "(self" not in row]


def _read(row: str) -> Builtin:
    node = ast.parse(f"def {row}: ...").body[0]
    assert isinstance(node, ast.FunctionDef)
    assert node.returns
    written = node.args
    arguments = [*written.posonlyargs, *written.args, *written.kwonlyargs]
    params = {each.arg: read_type(each.annotation, placeholder) for each in arguments if each.annotation}
    defaults = dict(
        zip(reversed(params), reversed([*written.defaults, *filter(None, written.kw_defaults)]), strict=False)
    )
    function = Function(node.name, params, defaults, read_type(node.returns, placeholder))
    return Builtin(function, [each.arg for each in written.posonlyargs], [each.arg for each in written.kwonlyargs])
