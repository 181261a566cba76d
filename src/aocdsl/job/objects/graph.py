"""What any value is made of, as far as code can change it, and the one walk over all that a value holds.

Snapshots, fingerprints and copies are all made by that walk.
"""

from __future__ import annotations

import gc
import re
import sys
from array import array
from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from operator import is_
from types import (
    BuiltinFunctionType,
    CellType,
    EllipsisType,
    FunctionType,
    GenericAlias,
    MethodType,
    ModuleType,
    NoneType,
    UnionType,
)
from typing import Any, NamedTuple

from ...language.module_names import ModuleName, is_own
from ..fields import fields_of
from . import library_state, set_tables

ATOMS = frozenset({int, float, complex, bool, str, bytes, range, slice, NoneType, EllipsisType, object, ModuleName})
CONTAINERS = (list, dict, set, deque, bytearray, array)
COLLECTIONS = (*CONTAINERS, tuple, frozenset)
UNCHANGING = (ModuleType, re.Pattern, re.Match, GenericAlias, UnionType)
UNCHANGING_MODULES = ("__future__", "dataclasses", "datetime", "decimal", "fractions", "operator", "pathlib", "typing")
UNCHANGING_CLASSES = {
    *(f"builtins.{kind}_descriptor" for kind in ("getset", "member", "method", "wrapper")),
    *("_collections._tuplegetter", "collections._tuplegetter", "_struct.Struct"),
    *("builtins.NoDefaultType", "enum.FlagBoundary", "functools._PlaceholderType"),
}
IMMUTABLE_TYPE, HEAP_TYPE = 1 << 8, 1 << 9  # A `class` statement gives a type the second of these flags alone.


class Opaque(Exception):
    """An object that cannot be looked into, such as a generator."""


class Parts(NamedTuple):
    items: list[Any]
    put_back: Callable[[Any, list[Any]], object] | None = None  # Gives an object its former items again.
    fields: dict[str, Any] | None = None  # If it can be given any.

    def held(self, owner: object) -> list[Any]:
        return self.items if self.fields is None else [*self.items, *self.fields.values(), type(owner)]


def walk(
    roots: Iterable[Any],
    visit: Callable[[Any], Iterable[Any]],
    on_leaf: Callable[[Any, int | None], object] = lambda value, number: None,
    shares_tuples: bool = True,
) -> dict[int, tuple[int, Any]]:
    """Call `visit` once for each object that is reached. It gives those of the object's parts that are to be walked.

    `on_leaf` is given each atom, and each object that is met again with the number of its visit. Unless the walk
    `shares_tuples`, a tuple is visited each time. Gives the objects and their numbers, by `id`.
    """
    seen: dict[int, tuple[int, Any]] = {}
    pending = list(roots)
    while pending:
        value = pending.pop()
        if type(value) in ATOMS:
            on_leaf(value, None)
        elif id(value) in seen:
            on_leaf(value, seen[id(value)][0])
        else:
            if shares_tuples or type(value) is not tuple:
                seen[id(value)] = len(seen), value
            pending += visit(value)
    return seen


class ObjectGraph:
    def __init__(
        self,
        are_built_ins: Callable[[object], bool] = lambda names: type(names) is dict and "@meter" in names,
        are_plugins_plain: Callable[[], bool] = lambda: True,
        machinery: tuple[type, ...] = (),
        is_library_plain: bool = False,
    ) -> None:
        """A function is the run's own if it has the run's built-ins. A plugin is plain if it is nothing but its fields.

        The `machinery` are the engine's own classes whose objects are part of a state. Unless it is said that
        `is_library_plain`, the standard library's objects are taken to stand for something outside.
        """
        self._are_built_ins, self._are_plugins_plain, self.machinery = are_built_ins, are_plugins_plain, machinery
        self._is_library_plain = is_library_plain
        self.lent: dict[int, object] = {}  # The host's own objects, which are no part of a state. See `lent_objects`.

    def parts(self, value: Any) -> Parts:
        """Raises Opaque."""
        kind: type = type(value)
        if id(value) in self.lent:
            return Parts([])
        if kind in COLLECTIONS:
            return Parts([]) if self._are_built_ins(value) else _parts_of_collection(value, None)
        if isinstance(value, type):
            return Parts([*value.__bases__], None, _attributes(value)) if is_own(value) else Parts([])
        if kind is FunctionType:
            if not self.is_own_function(value):
                if hasattr(value, "cache_info"):  # A library's cache, in Python.
                    raise Opaque
                return Parts([])
            items = [value.__defaults__, value.__kwdefaults__, *(value.__closure__ or ())]
            return Parts(items, _set_defaults, dict(vars(value)))
        if found := library_state.saved(value):
            return Parts(*found, fields_of(value) if hasattr(value, "__dict__") else None)
        if not is_own(kind) and (parts := _parts_of_built_in(value)) is not None:
            return parts
        if not self._is_plain(kind):
            raise Opaque
        fields = fields_of(value)
        return _parts_of_collection(value, fields) if isinstance(value, COLLECTIONS) else Parts([], None, fields)

    def is_own_function(self, value: Any) -> bool:
        return type(value) is FunctionType and self._are_built_ins(getattr(value, "__builtins__", None))

    def _is_plain(self, kind: Any) -> bool:
        """Whether its objects are no more than their fields, and their items if they are collections."""
        if is_own(kind):
            return issubclass(kind, (*COLLECTIONS, BaseException, int, float, str)) or not _has_hidden_state(kind)
        module = kind.__module__
        if kind in self.machinery or module.startswith("aocdsl.backends."):
            return True
        if module in ("collections", "string", "types"):  # A deque's iterator is among these, and is not plain.
            return issubclass(kind, COLLECTIONS) or not _has_hidden_state(kind)
        if module == "builtins":
            return issubclass(kind, BaseException)
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        return (self._is_library_plain or not is_standard) and not _has_hidden_state(kind) and self._are_plugins_plain()


def lent_objects(params: Iterable[Any]) -> dict[int, object]:
    """Some of the host's objects and all that they hold, by `id`."""
    graph = ObjectGraph(is_library_plain=True)

    def held(value: Any) -> list[Any]:
        try:
            return [] if is_own(type(value)) else graph.parts(value).held(value)
        except Opaque:
            return []

    return {key: value for key, (_, value) in walk(params, held).items()}


def contents_of(container: Any) -> list[Any]:
    """Its items, or its keys and then its values, whatever a subclass makes of iteration."""
    if type(container) in (list, set, tuple):
        return list(container)
    base = _base_of(container)
    if issubclass(base, dict):
        return [*base.keys(container), *base.values(container)]
    return list(base.__iter__(container))


def set_fields(thing: Any, fields: dict[str, Any]) -> None:
    base: Any = type if isinstance(thing, type) else BaseException if isinstance(thing, BaseException) else object
    now = _attributes(thing) if base is type else fields_of(thing)
    if list(now) == list(fields) and all(map(is_, now.values(), fields.values())):
        return
    # One that was deleted has to come back in its old place, so those after it are set again.
    moved = getattr(thing, "__dict__", ()) if base is not type and list(now)[: len(fields)] != list(fields) else ()
    for name in [name for name in now if name not in fields or name in moved]:
        base.__delattr__(thing, name)
        del now[name]
    for name, value in fields.items():
        if name not in now or now[name] is not value:
            base.__setattr__(thing, name, value)


@lru_cache
def _has_hidden_state(kind: type) -> bool:
    """Whether a class is derived from one, written in C, whose objects hold something."""
    in_c = (base for base in kind.__mro__ if base.__flags__ & (IMMUTABLE_TYPE | HEAP_TYPE) != HEAP_TYPE)
    return any(base.__basicsize__ > object.__basicsize__ and base.__module__ != "types" for base in in_c)


def _base_of(container: object) -> Any:
    """The nearest of Python's own classes that a container belongs to."""
    kind = type(container)
    if kind in COLLECTIONS:
        return kind
    bases = (each for each in kind.__mro__ if not is_own(each))
    return next(each for each in bases if each.__module__ in ("builtins", "collections", "array"))


def _attributes(cls: type) -> dict[str, Any]:
    machinery = re.compile(r"__(doc|module|dict|weakref|annotations|abstractmethods)__|_abc_impl|__dataclass_.*")
    return {name: value for name, value in vars(cls).items() if not machinery.fullmatch(name)}


def _parts_of_collection(value: Any, fields: dict[str, Any] | None) -> Parts:
    if isinstance(value, set):
        return Parts(contents_of(value), set_tables.SetTable(value), fields)
    return Parts(contents_of(value), _refill if isinstance(value, CONTAINERS) else None, fields)


def _parts_of_built_in(value: Any) -> Parts | None:
    """Of a closure's cell, a cache, or a value that cannot be changed itself."""
    kind = type(value)
    if kind is CellType:
        return Parts(gc.get_referents(value), _set_cell)
    if kind is MethodType or kind is BuiltinFunctionType:
        return Parts([value.__self__, getattr(value, "__func__", value.__name__)])
    if kind is partial:
        return Parts([value.func, value.args, value.keywords])
    if kind is property or kind is staticmethod or kind is classmethod:
        return Parts([value.fget, value.fset] if kind is property else [value.__func__])
    if kind is cached_property:
        return Parts([value.func])
    if hasattr(kind, "cache_info"):
        return _parts_of_cache(value)
    is_unchanging = isinstance(value, UNCHANGING) or f"{kind.__module__}.{kind.__name__}" in UNCHANGING_CLASSES
    return Parts([]) if is_unchanging or kind.__module__.partition(".")[0] in UNCHANGING_MODULES else None


def _parts_of_cache(cached: Any) -> Parts | None:
    """One with no bound keeps a plain dict, which only the collector shows. Another can be put back only if empty."""
    info = cached.cache_info()
    if info.maxsize is None:
        return Parts([cached.__wrapped__, *(each for each in gc.get_referents(cached) if type(each) is dict)])
    return None if info.currsize else Parts([vars(cached)], lambda cached, _: cached.cache_clear())


def _refill(container: Any, items: list[Any]) -> None:
    """One that is as it was stays untouched, so that a loop over it can go on."""
    now = contents_of(container)
    if len(now) == len(items) and all(map(is_, now, items)):
        return
    base = _base_of(container)
    if isinstance(container, dict):
        base.clear(container)
        for key, value in zip(items[: len(items) // 2], items[len(items) // 2 :], strict=True):
            base.__setitem__(container, key, value)
        return
    if isinstance(container, deque):
        base.clear(container)
    else:
        base.__delitem__(container, slice(None))
    base.extend(container, items)


def _set_cell(cell: CellType, items: list[Any]) -> None:
    if items:
        cell.cell_contents = items[0]
    else:
        del cell.cell_contents


def _set_defaults(function: FunctionType, items: list[Any]) -> None:
    if function.__defaults__ is not items[0] or function.__kwdefaults__ is not items[1]:
        function.__defaults__, function.__kwdefaults__ = items[:2]
