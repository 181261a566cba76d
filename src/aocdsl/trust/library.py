"""The standard library as a file that is not trusted sees it: the members on the list, a few of them with checks."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any

from .allowed import MODULES
from .attributes import is_safe_field
from .confinement import STANDS_FOR, TYPE, Confinement, refusal
from .copying import careful_copy_module
from .standard import standard_module


class Library:
    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._modules: dict[str, ModuleType] = {}

    def module(self, name: str) -> ModuleType:
        """Python's own C code imports what it needs through here too, so a module that is not listed is just empty."""
        if name not in self._modules:
            real = standard_module(name)
            self._modules[name] = front = self.facade(name, real)
            if name == "collections":
                vars(front)["abc"] = self.module("collections.abc")
            if name == "typing":
                # It remembers each `Optional[X]` of the host's, and would show X to an `__eq__` of the file's.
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


def _decorator(real: Callable[[Any], Any], confinement: Confinement) -> object:
    """For one that changes what it is given."""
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


def _stream(real: Any, _: Confinement) -> object:
    """A real one leads to the class that opens files."""

    class Stream:
        def write(self, text: str) -> object:
            return real.write(text)

        def writelines(self, lines: Iterable[str]) -> None:
            for line in lines:
                real.write(line)

        def flush(self) -> None:
            real.flush()

    return Stream()


def _input_stream(real: Any, _: Confinement) -> object:
    """It gives what `input` would."""

    class Stream:
        def readline(self, size: int = -1) -> object:
            return real.readline(size)

        def read(self, size: int = -1) -> object:
            return real.read(size)

        def readlines(self) -> object:
            return real.readlines()

        def __iter__(self) -> Iterator[str]:
            return iter(lambda: real.readline(), "")

    return Stream()


def _copy(real: Any, confinement: Confinement) -> object:
    """There is no second argument, since a memo is filled with the insides of what is copied."""
    copying = cache(partial(careful_copy_module, confinement.own))
    return lambda value: getattr(copying(), real.__name__)(value)


def _unpacker(record: Callable[[list[tuple[str, object]]], object], _: object, confinement: Confinement) -> object:
    """`asdict` and `astuple`, which would use the real `copy`."""
    from dataclasses import fields, is_dataclass

    copying = cache(partial(careful_copy_module, confinement.own))

    def unpacked(value: Any) -> object:
        if is_dataclass(type(value)):
            return record([(field.name, unpacked(getattr(value, field.name))) for field in fields(type(value))])
        if isinstance(value, list | tuple):
            return getattr(type(value), "_make", type(value))(map(unpacked, value))
        if isinstance(value, dict):
            items = {unpacked(key): unpacked(item) for key, item in value.items()}
            factory = [value.default_factory] if hasattr(value, "default_factory") else []
            kind: Any = type(value)
            return kind(*factory, items)
        return copying().deepcopy(value)

    def unpack(instance: object) -> object:
        if not is_dataclass(type(instance)):
            raise TypeError("expected an instance of a dataclass")
        return unpacked(instance)

    return unpack


@cache
def _enums() -> dict[type, type]:
    """For each kind of Enum, one whose members cannot be given special names by `Enum("Name", names)`."""
    import enum

    class EnumType(enum.EnumType):
        def __call__(cls, value: Any, *more: Any, **options: Any) -> Any:
            if not len(cls) and (more or "names" in options):
                options["module"] = _callers_module()
                more = (_members(more[0] if more else options.pop("names")), *more[1:])
            return super().__call__(value, *more, **options)

        def __subclasscheck__(cls, other: type) -> bool:
            return type.__subclasscheck__(originals.get(cls, cls), other)

        def __instancecheck__(cls, value: object) -> bool:
            return issubclass(type(value), cls)

    originals: dict[type, type] = {}
    for real in (enum.Enum, enum.Flag, enum.IntEnum, enum.IntFlag, enum.StrEnum):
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
    """The real function would look at its caller too, and find this module."""
    return sys._getframe(2).f_globals.get("__name__")  # noqa: SLF001


def _expect(value: object, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"expected a {kind.__name__}, not {type(value).__name__}")
    return value


# Each makes a member's replacement from the real one.
REPLACEMENTS: dict[str, Callable[[Any, Confinement], object]] = {
    "abc.ABCMeta": lambda *_: TYPE,
    "abc.abstractmethod": _decorator,
    "collections.namedtuple": _named_tuple,
    "copy.copy": _copy,
    "copy.deepcopy": _copy,
    "dataclasses.asdict": partial(_unpacker, dict),
    "dataclasses.astuple": partial(_unpacker, lambda pairs: tuple(value for _, value in pairs)),
    "dataclasses.dataclass": _dataclass,
    **{f"enum.{name}": lambda real, _: _enums()[real] for name in ("Enum", "Flag", "IntEnum", "IntFlag", "StrEnum")},
    "functools.total_ordering": _decorator,
    "functools.wraps": _wraps,
    "sys.stderr": _stream,
    "sys.stdin": _input_stream,
    "sys.stdout": _stream,
    "typing.NamedTuple": _named_tuple,
    "typing.Type": lambda *_: TYPE,
    "typing.final": _decorator,
    "typing.override": _decorator,
    "typing.runtime_checkable": _decorator,
}
