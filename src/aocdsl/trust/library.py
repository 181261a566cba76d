"""The standard library as a file that is not trusted sees it: the members on the list, a few of them with checks."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from functools import cache, reduce
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, cast

from ..language.module_names import is_own
from .allowed import ENUMS, MODULES
from .attributes import is_safe_field
from .confinement import STANDS_FOR, TYPE, Confinement, check_bases
from .copying import real_memo
from .refusal import refusal
from .standard import standard_module
from .streams import input_stream, output_stream


class Library:
    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._modules: dict[str, ModuleType] = {}

    def module(self, name: str) -> ModuleType:
        """A module that is not listed is empty, not an error, since Python's C code imports through here too."""
        if name not in self._modules:
            real = standard_module(name)
            self._modules[name] = front = self.facade(name, real)
            for inner in MODULES:
                if inner.startswith(f"{name}."):
                    setattr(front, inner.removeprefix(f"{name}."), self.module(inner))
            if name == "decimal":
                _copy_contexts(front)
            if name == "typing":
                # Its caches hold the host's `Optional[X]`, and a lookup would pass X to the file's `__eq__`.
                for forget in vars(real)["_cleanups"]:
                    forget()
        return self._modules[name]

    def facade(self, name: str, real: object) -> ModuleType:
        """A module with nothing in it but the members of another that are on the list."""
        front = ModuleType(name)
        for member in MODULES.get(name, ()):
            if hasattr(real, member):
                value, replace = getattr(real, member), REPLACEMENTS.get(f"{name}.{member}")
                setattr(front, member, replace(value, self._confinement) if replace else value)
        return front


def _copy_contexts(decimal: Any) -> None:
    """Give the file copies of the ready-made contexts. Like the real ones, they are copied again when they are set."""
    templates = decimal.BasicContext, decimal.ExtendedContext = (
        decimal.BasicContext.copy(),
        decimal.ExtendedContext.copy(),
    )
    set_context = decimal.setcontext
    decimal.setcontext = lambda context: set_context(context.copy() if context in templates else context)


def _decorator(real: Callable[[Any], Any], confinement: Confinement) -> object:
    """Wrap a decorator that changes its target, so that the target must be the file's own."""
    return lambda target: real(confinement.own(target))


def _wraps(real: Any, confinement: Confinement) -> object:
    def wraps(wrapped: object) -> object:
        return lambda wrapper: real(wrapped)(confinement.own(_expect(wrapper, FunctionType)))

    return wraps


def _dataclass(real: Any, confinement: Confinement) -> object:
    def dataclass(cls: type | None = None, /, **options: object) -> object:
        if cls is None:
            return lambda cls: dataclass(cls, **options)
        # Fields' names are written into source code, and those of a TypedDict can be any text.
        if hasattr(confinement.own(_expect(cls, type)), "__required_keys__"):
            raise refusal("make a dataclass of a TypedDict")
        return real(cls, **options)

    return dataclass


def _named_tuple(real: Any, _: Confinement) -> object:
    def named_tuple(*arguments: object, **options: object) -> object:
        made = real(*arguments, **options)
        made.__module__ = _callers_module()
        if not all(is_safe_field(name) for name in made._fields):
            raise refusal(f"give a tuple the fields {made._fields}")
        return made

    setattr(named_tuple, STANDS_FOR, real)
    return named_tuple


def _dataclass_transform(real: Any, confinement: Confinement) -> object:
    return lambda **options: _decorator(real(**options), confinement)


def _fields(real: Any, _: Confinement) -> object:
    """The fields of a plugin's dataclass would show its private defaults, and the classes in its annotations."""

    def fields(class_or_instance: object) -> object:
        cls = class_or_instance if issubclass(type(class_or_instance), type) else type(class_or_instance)
        if any("__dataclass_fields__" in vars(base) and not is_own(base) for base in cast(type, cls).__mro__):
            raise refusal("list the fields of a dataclass that it did not define")
        return real(cls)

    return fields


def _attrgetter(_: object, confinement: Confinement) -> object:
    """It is a class, since a function would become a method when it is kept in a class."""

    class attrgetter:
        def __init__(self, path: str, /, *paths: str) -> None:
            self._paths = [str.split(each, ".") for each in (path, *paths)]

        def __call__(self, owner: object, /) -> object:
            found = [reduce(confinement.get_attribute, path, owner) for path in self._paths]
            return found[0] if len(found) == 1 else tuple(found)

    return attrgetter


def _methodcaller(_: object, confinement: Confinement) -> object:
    class methodcaller:
        def __init__(self, name: str, /, *values: object, **named: object) -> None:
            self._name, self._values, self._named = name, values, named

        def __call__(self, owner: object, /) -> object:
            method: Any = confinement.get_attribute(owner, self._name)
            return method(*self._values, **self._named)

    return methodcaller


def _deepcopy(_: object, confinement: Confinement) -> object:
    return lambda x, memo=None: confinement.copy_module.deepcopy(x, real_memo(memo))


def _unpacker(real: Any, confinement: Confinement) -> object:
    """Python's own `asdict` or `astuple`, with globals in which `copy` and `getattr` have their checks."""
    copy = SimpleNamespace(deepcopy=_deepcopy(None, confinement))
    names = real.__globals__ | {"copy": copy, "getattr": confinement.get_attribute}
    inner = f"_{real.__name__}_inner"
    names[inner] = FunctionType(names[inner].__code__, names)
    checked = FunctionType(real.__code__, names)
    checked.__kwdefaults__ = real.__kwdefaults__
    return checked


@cache
def _enums() -> dict[type, type]:
    """For each kind of Enum, one whose members cannot be given special names by `Enum("Name", names)`."""
    import enum

    class EnumType(enum.EnumType):
        def __call__(cls, value: Any, *more: Any, **options: Any) -> Any:
            if not len(cls) and (more or "names" in options):
                check_bases(options.get("type"))
                options["module"] = _callers_module()
                more = (_members(more[0] if more else options.pop("names")), *more[1:])
            return super().__call__(value, *more, **options)

        def __subclasscheck__(cls, other: type) -> bool:
            return type.__subclasscheck__(originals.get(cls, cls), other)

        def __instancecheck__(cls, value: object) -> bool:
            return issubclass(type(value), cls)

    originals: dict[type, type] = {}
    for real in (getattr(enum, name) for name in ENUMS):
        originals[EnumType(real.__name__, (real,), EnumType.__prepare__(real.__name__, (real,)))] = real
    return {real: checked for checked, real in originals.items()}


def _members(given: Any) -> list[object]:
    if isinstance(given, str):
        given = given.replace(",", " ").split()
    members = [
        each if type(each) is str else tuple(each) for each in (given.items() if isinstance(given, Mapping) else given)
    ]
    for name in (each if type(each) is str else each[0] for each in members):
        if type(name) is not str or name.startswith("_"):
            raise refusal(f"give an Enum the member {name!r}")
    return list(members)


def _callers_module() -> Any:
    """The module that a new class belongs to. The real function takes its own caller's, which would be this one."""
    return sys._getframe(2).f_globals.get("__name__")  # noqa: SLF001


def _expect(value: object, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"expected a {kind.__name__}, not {type(value).__name__}")
    return value


SHARED_LISTS = [f"calendar.{name}" for name in ("day_abbr", "day_name", "month_abbr", "month_name")]
SHARED_LISTS += ["keyword.kwlist", "keyword.softkwlist"]

# For each member that needs a check, a function that makes its replacement from the real one.
REPLACEMENTS: dict[str, Callable[[Any, Confinement], object]] = {
    "abc.ABCMeta": lambda *_: TYPE,
    "abc.abstractmethod": _decorator,
    **dict.fromkeys(SHARED_LISTS, lambda real, _: list(real)),
    "collections.namedtuple": _named_tuple,
    "copy.copy": lambda _, confinement: lambda x: confinement.copy_module.copy(x),
    "copy.deepcopy": _deepcopy,
    "dataclasses.asdict": _unpacker,
    "dataclasses.astuple": _unpacker,
    "dataclasses.dataclass": _dataclass,
    "dataclasses.fields": _fields,
    **{f"enum.{name}": lambda real, _: _enums()[real] for name in ENUMS},
    "functools.total_ordering": _decorator,
    "functools.wraps": _wraps,
    "operator.attrgetter": _attrgetter,
    "operator.methodcaller": _methodcaller,
    "sys.stderr": lambda real, _: output_stream(real),
    "sys.stdin": lambda real, _: input_stream(real),
    "sys.stdout": lambda real, _: output_stream(real),
    "typing.NamedTuple": _named_tuple,
    "typing.Type": lambda *_: TYPE,
    "typing.dataclass_transform": _dataclass_transform,
    "typing.final": _decorator,
    "typing.override": _decorator,
    "typing.runtime_checkable": _decorator,
}
