"""How the fields of a native instance become a Python object. `runtime/conversion.c` follows these recipes."""

from __future__ import annotations

from collections import OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import partial
from importlib import import_module
from types import MappingProxyType, SimpleNamespace
from typing import Any, NamedTuple

BASE = "(base)"  # The field that holds the built-in value of an instance of its subclass.
OTHERS = "(others)"  # The one that holds a dict of the attributes whose names no code spells out.
HEAP_TYPE = 1 << 9  # The flag of a class that was made by a `class` statement.


class Recipe(NamedTuple):
    """What becomes of a class's fields, which are given by their numbers."""

    make: Callable[..., Any]
    arguments: tuple[int, ...]  # Of `make`.
    attributes: dict[str, int]
    contents: tuple[int, ...]  # For `fill`.


def _from(module: str, name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module(module), name)(*arguments)


def _generator_of_numbers(state: list[int], spare: float | None) -> Any:
    generator = import_module("random").Random()
    generator.setstate((generator.VERSION, tuple(state), spare))
    return generator


def _text_stream(parts: list[str], position: int) -> Any:
    stream = import_module("io").StringIO("".join(parts))
    stream.seek(position)
    return stream


# The library's classes that are made from their finished fields.
MADE: dict[str, tuple[Any, ...]] = {
    "array.array": (_from("array", "array"), "typecode", "_items"),
    "builtins._Items": (lambda mapping: mapping.items(), "_mapping"),
    "builtins._Keys": (lambda mapping: mapping.keys(), "_mapping"),
    "builtins._Values": (lambda mapping: mapping.values(), "_mapping"),
    "builtins.bytes": (lambda raw: raw.encode("latin-1"), "_data"),
    "builtins.range": (range, "start", "stop", "step"),
    "builtins.slice": (slice, "start", "stop", "step"),
    "fractions.Fraction": (_from("fractions", "Fraction"), "numerator", "denominator"),
    "io.StringIO": (_text_stream, "_parts", "_at"),
    "random.Random": (_generator_of_numbers, "_state", "_spare"),
    "types.MappingProxyType": (MappingProxyType, "_table"),
    **dict.fromkeys(("builtins._TextFile", "hashlib._Hash", "re.Match", "re.Pattern"), (lambda real: real, "_real")),
}
# The containers that are made empty, with the fields that `__init__` is given once the walk has ended.
CONTENTS: dict[type, tuple[str, ...]] = {
    bytearray: ("_data",),
    defaultdict: ("default_factory", BASE),
    deque: ("_items", "maxlen"),
    OrderedDict: (BASE,),
    dict: (BASE,),
    list: (BASE,),
    set: (BASE,),
}
# Fields that only the library's own version of a class has.
HIDDEN = [(deque, "_changes"), (Enum, "name"), (BaseExceptionGroup, "message"), (BaseExceptionGroup, "exceptions")]


def is_rebuilt(name: str) -> bool:
    """Whether there is a recipe for one of the library's classes."""
    return name in MADE or _library_class(name) is not None


def library_recipe(name: str, fields: list[str]) -> Recipe | None:
    if name in MADE:
        make, *arguments = MADE[name]
        return Recipe(make, tuple(map(fields.index, arguments)), {}, ())
    cls = _library_class(name)
    return recipe_of(cls, fields, False) if cls else None


def recipe_of(cls: type, fields: list[str], is_tuple: bool, order: Iterable[str] = ()) -> Recipe:
    """`order` is that in which the class's code sets its fields."""
    make, arguments, contents = (partial(_named_tuple, cls), fields, ()) if is_tuple else _making(cls)
    if OTHERS in fields:
        contents = (*contents, OTHERS)
    used = {BASE, *arguments, *contents, *(field for base, field in HIDDEN if issubclass(cls, base))}
    attributes = {field: fields.index(field) for field in (*order, *fields) if field in fields and field not in used}
    return Recipe(make, tuple(map(fields.index, arguments)), attributes, tuple(map(fields.index, contents)))


def stand_in_recipe(title: str, fields: list[str], is_tuple: bool) -> Recipe:
    """For a class that cannot be had outside the run."""
    if is_tuple:
        return recipe_of(namedtuple(title, fields, rename=True), fields, True)
    return recipe_of(type(title, (SimpleNamespace,), {}), ["value" if each == BASE else each for each in fields], False)


def fill(container: object, contents: Sequence[Any]) -> None:
    base = _base_among(CONTENTS, type(container))
    count = len(CONTENTS.get(base, ()))
    if base:
        base.__init__(container, *contents[:count])
    for others in filter(None, contents[count:]):
        vars(container).update(others)


def _library_class(name: str) -> type | None:
    """One whose instances have the same fields in native code as in Python, apart from their contents."""
    module, _, title = name.rpartition(".")
    if module not in ("builtins", "collections", "queue", "types"):
        return None
    cls = getattr(import_module(module), title, None)
    if not isinstance(cls, type):
        return None
    return cls if module != "builtins" or cls in (object, bytearray) or issubclass(cls, BaseException) else None


def _making(cls: Any) -> tuple[Callable[..., Any], Sequence[str], Sequence[str]]:
    """What makes an instance, with the fields that it takes and those that are the instance's contents."""
    if issubclass(cls, Enum):
        return cls, ["value"], ()
    if issubclass(cls, BaseExceptionGroup):
        return lambda args: BaseExceptionGroup.__new__(cls, *args), ["args"], ()
    if base := _base_among(CONTENTS, cls):
        return partial(base.__new__, cls), (), CONTENTS[base]
    if base := _base_among((int, float, str, tuple, frozenset), cls):
        return partial(base.__new__, cls), [BASE], ()
    if cls.__module__ == "queue":  # It needs its locks.
        return cls, (), ()
    return partial(next(each for each in cls.__mro__ if not each.__flags__ & HEAP_TYPE).__new__, cls), (), ()


def _named_tuple(cls: type[tuple[Any, ...]], *items: Any) -> Any:
    return tuple.__new__(cls, items)


def _base_among(bases: Iterable[type], cls: type) -> Any:
    return next((base for base in bases if issubclass(cls, base)), None)
