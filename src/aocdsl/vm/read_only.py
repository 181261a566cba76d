"""Telling that a query only reads the state, which then needs no copy. When unsure, the answer is that it does not.

This follows all that the query's code can reach. Each function has to be free of `changing_lines`, and each object has
to be one that reading leaves alone, as an iterator is not. A defaultdict or a cache grows when it is read, but that is
easily taken back.
"""

from __future__ import annotations

import gc
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Container
from enum import Enum
from itertools import compress, filterfalse
from re import Pattern
from types import BuiltinFunctionType, CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from ..job.objects.graph import ATOMS
from ..language.changing_lines import CHANGING_FUNCTIONS
from ..language.module_names import is_own
from ..language.names import ANSWER, ASSIGN, MATH_NAMES

LEAVES = ATOMS | {bytearray, MemberDescriptorType, Pattern}
HOLDERS = frozenset({list, tuple, set, frozenset, dict, deque, Counter, OrderedDict, defaultdict})
PLAIN_CLASSES = LEAVES | HOLDERS
PURE_MODULES = {"cmath", "fractions", "itertools", "math", "re"}
PURE_FUNCTIONS = {"bisect", "bisect_left", "bisect_right", "cmp_to_key", "nlargest", "nsmallest", "partial", "reduce"}
PURE_FUNCTIONS |= {"add", "and_", "eq", "ge", "gt", "itemgetter", "le", "lt", "mul", "ne", "or_", "sub", "xor"}
PURE_FUNCTIONS |= {"cache", "lru_cache"}
HOMES = {"bisect", "functools", "heapq", "operator"}  # Of the `PURE_FUNCTIONS`.
PURE_BUILT_INS = {
    *("abs", "all", "any", "bin", "bool", "bytearray", "bytes", "chr", "complex", "dict", "divmod", "enumerate"),
    *("fail", "filter", "float", "format", "frozenset", "hash", "hex", "int", "isinstance", "iter", "len", "list"),
    *("map", "max", "min", "next", "oct", "ord", "pow", "range", "repr", "reversed", "round", "set", "slice"),
    *("sorted", "str", "sum", "super", "tuple", "type", "zip", "NotImplemented", *MATH_NAMES),
}
FEW_ITEMS = 8
BATCH = 1000  # So many objects stay in the processor's cache from one loop over them to the next.


class _Unsure(Exception):
    pass


class ReadOnlyCheck:
    """For one query. It collects the defaultdicts and caches that the query may add to."""

    def __init__(self, changing: dict[str, set[int]], unknown: Container[str], result: Callable[[str], Any]) -> None:
        """`changing` has the lines of each file. `unknown` are further built-ins to be unsure of.

        `result` gives the value of a result, or else its function, or None for a name that is no result's.
        """
        self.defaultdicts: list[dict[Any, Any]] = []
        self.caches: list[Any] = []
        self._changing, self._unknown, self._result = changing, unknown, result
        self._names = {"keys", "items"}  # The attributes that may be read. `dict(x)` reads these.
        self._namespaces: list[dict[str, Any]] = []  # Of classes and modules, with what is yet to be named.
        self._seen: dict[int, Any] = {}

    def only_reads(self, query: FunctionType) -> bool:
        return self._are_left_alone([query])

    def only_reads_from(self, objects: list[Any], namespaces: list[dict[str, Any]], names: list[str]) -> bool:
        """For a query of native code, which changes none of the objects itself, and uses only some names."""
        self._names.update(names)
        self._namespaces += map(dict, namespaces)
        return self._are_left_alone(objects) and not (self.defaultdicts or self.caches)

    def _are_left_alone(self, pending: list[Any]) -> bool:
        try:
            while pending := pending or self._newly_named():
                pending[-BATCH:] = self._parts_of_all(pending[-BATCH:])
        except _Unsure:
            return False
        return not (self.defaultdicts and ANSWER in self._names)  # The named result would see what has been added.

    def _parts_of_all(self, batch: list[Any]) -> list[Any]:
        """A state may have millions of objects, so they are taken a kind at a time, by loops that are all in C."""
        kinds, found = set(map(type, batch)), []
        for kind in kinds - LEAVES:
            values = list(compress(batch, map({kind}.__contains__, map(type, batch)))) if len(kinds) > 1 else batch
            is_small = kind is tuple and sum(map(len, values)) <= FEW_ITEMS * len(values)
            if is_small and LEAVES.issuperset(map(type, gc.get_referents(*values))):
                continue
            new = dict(zip(map(id, values), values, strict=True))
            values = list(map(new.__getitem__, filterfalse(self._seen.__contains__, new)))
            self._seen |= new
            if issubclass(kind, defaultdict):
                self.defaultdicts += values
            if kind in HOLDERS or is_own(kind) or kind.__module__ == "fractions":
                found += gc.get_referents(*values)  # An instance's class is among them.
            else:
                found += [part for value in values for part in self._parts(value)]
        return found

    def _newly_named(self) -> list[Any]:
        named = ((name, each.pop(name)) for each in self._namespaces for name in self._names & each.keys())
        return [value for name, value in named if not _is_changing_function(name, value)]

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if self._is_written_here(value):
            return self._parts_of_function(value)
        if isinstance(value, type) and is_own(value):
            return self._parts_of_class(value)
        if kind.__name__ in ("_tuplegetter", "_lru_list_elem"):  # A cache shows what its elements hold.
            return []
        if kind is ModuleType:
            self._namespaces.append(dict(vars(value)))
            return []
        if kind in (property, staticmethod, classmethod):
            return [value.fget, value.fset, value.fdel] if kind is property else [value.__func__]
        if kind.__name__ == "_lru_cache_wrapper":
            self.caches.append(value)
            return [each for each in gc.get_referents(value) if each is not vars(value) and type(each) is not type]
        if isinstance(value, type) and (value in PLAIN_CLASSES or _is_plain_base(value)):
            return []
        if isinstance(value, type | FunctionType | BuiltinFunctionType):
            home = str(value.__module__).lstrip("_")
            if home in PURE_MODULES or (home in HOMES and value.__name__ in PURE_FUNCTIONS):
                return []
        raise _Unsure

    def _is_written_here(self, value: Any) -> bool:
        return type(value) is FunctionType and value.__code__.co_filename in self._changing

    def _parts_of_function(self, function: FunctionType) -> list[Any]:
        """One with a closure was made before the query, so the variables that it shares are not new."""
        codes, variables = [function.__code__], function.__globals__
        if set(codes[0].co_freevars) - {"__class__"}:
            raise _Unsure
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
            if not self._changing[code.co_filename].isdisjoint(line for *_, line in code.co_lines()):
                raise _Unsure
        names = {name for code in codes for name in code.co_names}
        built_ins: dict[str, Any] = function.__builtins__
        if not all(self._is_pure(name, built_ins[name]) for name in (names - variables.keys()) & built_ins.keys()):
            raise _Unsure
        texts = {each for code in codes for each in code.co_consts if type(each) is str}
        self._names |= names | texts  # The checks on a file that is not trusted give some attributes as text.
        self._namespaces.append({name: variables[name] for name in names & variables.keys()})
        results = map(self._result, texts if ANSWER in names else ())
        return [function.__defaults__, function.__kwdefaults__, vars(function), *results]

    def _parts_of_class(self, cls: type) -> list[Any]:
        """Python calls the special methods unasked. Those that a decorator has written change nothing."""
        borrowed = [each for each in cls.__mro__[:-1] if not is_own(each)]
        if not all(each in PLAIN_CLASSES or _is_plain_base(each) for each in borrowed):
            raise _Unsure
        parts: list[Any] = [*cls.__bases__, *getattr(cls, "_member_map_", {}).values()]
        factories = (field.default_factory for field in vars(cls).get("__dataclass_fields__", {}).values())
        parts += filter(callable, factories)
        when_named = {}
        for name, member in vars(cls).items():
            if name.startswith("__annotate"):  # Only `typing` and its like call it.
                continue
            function = member.__func__ if isinstance(member, staticmethod | classmethod) else member
            is_own_code = self._is_written_here(function)
            if is_own_code and (name == "__new__" or (name == "__init__") != (function.__name__ == "__init__")):
                raise _Unsure  # An `__init__` might then be given an object that is not new.
            if name.startswith("__") and name.endswith("__"):
                if is_own_code or (callable(function) and type(function) is not FunctionType):
                    parts.append(function)
            elif (is_own_code and borrowed) or not (is_own_code or name.startswith("_")):
                parts.append(member)  # A base may call it, or a pattern or a format may read it.
            else:
                when_named[name] = member
        self._namespaces.append(when_named)
        return parts

    def _is_pure(self, name: str, built_in: Any) -> bool:
        if name.startswith("@"):  # Most are the checks that the VM has added.
            return name not in self._unknown and name not in (ASSIGN, "@sites")
        return name in PURE_BUILT_INS or (isinstance(built_in, type) and issubclass(built_in, Exception))


def _is_changing_function(name: str, value: object) -> bool:
    """Whether it goes by its own name, so that `changing_lines` has seen each use of it."""
    return name in CHANGING_FUNCTIONS and type(value) is BuiltinFunctionType and value.__name__.startswith(name)


def _is_plain_base(cls: type) -> bool:
    is_built_in_error = issubclass(cls, Exception) and cls.__module__ == "builtins"
    is_marker = f"{cls.__module__}.{cls.__name__}" in ("abc.ABC", "typing.Generic")
    return issubclass(cls, Enum) or is_built_in_error or is_marker
