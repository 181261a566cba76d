"""What any value is made of, as far as code can change it. Saving a state and comparing two both start here."""

from __future__ import annotations

import gc
import re
import sys
from array import array
from collections import deque
from collections.abc import Callable
from functools import partial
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
from typing import Any

from ..job.fields import fields_of
from ..language.module_names import ModuleName, is_own
from .builtins import BuiltIns
from .here import Here
from .progress import RunProgress

ATOMS = frozenset({int, float, complex, bool, str, bytes, range, slice, NoneType, EllipsisType, object, ModuleName})
CONTAINERS = (list, dict, set, deque, bytearray, array)
UNCHANGING = (ModuleType, re.Pattern, re.Match, GenericAlias, UnionType)
UNCHANGING_MODULES = ("__future__", "dataclasses", "datetime", "decimal", "fractions", "operator", "typing")
DESCRIPTORS = ("getset_descriptor", "member_descriptor", "method_descriptor", "wrapper_descriptor", "_tuplegetter")


class Opaque(Exception):
    """An object that cannot be looked into, such as a generator."""


class ObjectGraph:
    def __init__(self, built_ins: BuiltIns, are_plugins_plain: Callable[[], bool]) -> None:
        """A function is the run's own if it has these built-ins. A plugin is plain if it is nothing but its fields."""
        self._built_ins, self._are_plugins_plain = built_ins, are_plugins_plain

    def of(self, value: Any) -> tuple[list[Any], dict[str, Any] | None]:
        """What a value holds, and its fields if it can be given any."""
        kind = type(value)
        if kind in CONTAINERS or kind is tuple or kind is frozenset:
            return ([] if self.is_built_ins(value) else contents_of(value)), None
        if isinstance(value, type):
            return ([*value.__bases__], _attributes(value)) if is_own(value) else ([], None)
        if kind is FunctionType:
            if not self.is_built_ins(value.__builtins__):
                return [], None
            return [*(value.__closure__ or ()), value.__defaults__, value.__kwdefaults__], dict(vars(value))
        if (held := _held_by(value)) is not None:
            return held, None
        if is_random(value):
            return [value.getstate()], fields_of(value)
        is_collection = isinstance(value, (*CONTAINERS, tuple, frozenset))
        if is_own(kind) or kind.__module__ in ("collections", "types") or self._is_plain(kind):
            return contents_of(value) if is_collection else [], fields_of(value)
        raise Opaque

    def is_built_ins(self, value: object) -> bool:
        return self._built_ins.are(value)

    @staticmethod
    def set_fields(thing: Any, fields: dict[str, Any]) -> None:
        base: Any = type if isinstance(thing, type) else BaseException if isinstance(thing, BaseException) else object
        now = _attributes(thing) if base is type else fields_of(thing)
        for name in now.keys() - fields.keys():
            base.__delattr__(thing, name)
        for name, value in fields.items():
            if name not in now or now[name] is not value:
                base.__setattr__(thing, name, value)

    def _is_plain(self, kind: type) -> bool:
        if kind in (Here, RunProgress) or kind.__module__.startswith("aocdsl.backends."):
            return True
        if kind.__module__ == "builtins":
            return issubclass(kind, BaseException)
        is_python = all(base is object or base.__flags__ & HEAP_TYPE for base in kind.__mro__)
        return (
            is_python and kind.__module__.partition(".")[0] not in sys.stdlib_module_names and self._are_plugins_plain()
        )


HEAP_TYPE = 1 << 9  # The flag of a class that was made by a `class` statement.


def is_random(value: object) -> bool:
    random = sys.modules.get("random")
    return random is not None and isinstance(value, random.Random)


def base_of(container: object) -> Any:
    """The nearest of Python's own classes that a container belongs to."""
    return next(kind for kind in type(container).__mro__ if kind.__module__ in ("builtins", "collections", "array"))


def contents_of(container: Any) -> list[Any]:
    """Its items, or its keys and then its values, whatever a subclass makes of iteration."""
    base = kind if (kind := type(container)) in CONTAINERS or kind is tuple else base_of(container)
    return (
        [*base.keys(container), *base.values(container)] if issubclass(base, dict) else list(base.__iter__(container))
    )


def _attributes(cls: type) -> dict[str, Any]:
    machinery = re.compile(r"__(doc|module|dict|weakref|annotations|abstractmethods)__|_abc_impl|__dataclass_.*")
    return {name: value for name, value in vars(cls).items() if not machinery.fullmatch(name)}


def _held_by(value: Any) -> list[Any] | None:
    """The parts of a value that cannot be changed itself, or of a closure's cell."""
    kind = type(value)
    if kind is CellType:
        try:
            return [value.cell_contents]
        except ValueError:
            return []
    if kind is MethodType or kind is BuiltinFunctionType:
        return [value.__self__, getattr(value, "__func__", value.__name__)]
    if kind is partial:
        return [value.func, value.args, value.keywords]
    if kind is property or kind is staticmethod or kind is classmethod:
        return [value.fget, value.fset] if kind is property else [value.__func__]
    if hasattr(kind, "cache_info"):
        return _held_by_cache(value)
    is_unchanging = isinstance(value, UNCHANGING) or kind.__name__ in DESCRIPTORS
    return [] if is_unchanging or kind.__module__ in UNCHANGING_MODULES else None


def _held_by_cache(cached: Any) -> list[Any] | None:
    """One with no bound keeps a plain dict, which only the collector shows. Another can be put back only if empty."""
    info = cached.cache_info()
    if info.maxsize is not None:
        return None if info.currsize else [cached.__wrapped__]
    return [cached.__wrapped__, *(each for each in gc.get_referents(cached) if type(each) is dict)]
