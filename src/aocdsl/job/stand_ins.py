"""Finding Python's words for an error by making the same mistake with stand-ins for the real values.

    >>> error_of("a + b", ["None", "instance('Point')"])
    TypeError("unsupported operand type(s) for +: 'NoneType' and 'Point'")

The compiler does this as it translates, and native code as it runs. The code comes from the compiler and its library.
Only the names in it are the user's: a run's values are passed apart, and never become code.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache, reduce
from importlib import import_module
from types import BuiltinFunctionType, CodeType, new_class
from typing import Any, NoReturn


class _Unknown(BaseException):
    """The stand-ins cannot tell what happens, as when Python calls one of the file's own methods."""


def error_of(code: str, stand_ins: Sequence[str] = (), values: Sequence[object] = ()) -> Exception | None:
    """What some statements raise, if anything. They call the stand-ins `a` and `b`, and the values `x`, `y` and `z`."""
    names: dict[str, Any] = {each.__name__: each for each in (real, class_, instance, example, giving, unhashable)}
    names.update(zip("xyz", values, strict=False))
    try:
        statements = _compiled(code, "exec")
        names |= {name: eval(_compiled(each, "eval"), names) for name, each in zip("ab", stand_ins, strict=False)}
    except (Exception, _Unknown):
        return None
    try:
        exec(statements, names)
    except _Unknown:
        return None
    except Exception as error:
        return error.with_traceback(None)
    return None


def message_of(error: Exception) -> str:
    """The argument from which the library makes the same exception."""
    return str(error.args[0]) if error.args else ""


@lru_cache(maxsize=1024)
def _compiled(source: str, mode: str) -> CodeType:
    return compile(source, "<stand-in>", mode)


def real(module: str, path: str) -> Any:
    """Something of the standard library's."""
    return reduce(getattr, path.split("."), import_module(module))


@cache
def class_(name: str, *bases: type, methods: tuple[str, ...] = ()) -> type:
    """A class of the file's, with those of its special methods that could change the outcome."""
    made = new_class(name, bases, exec_body=lambda body: body.update(dict.fromkeys(methods, _unknown)))
    made.__abstractmethods__ = frozenset()  # type: ignore[attr-defined]
    return made


def _unknown(*_: object) -> NoReturn:
    raise _Unknown


def instance(name: str, *bases: type, methods: tuple[str, ...] = ()) -> object:
    cls = class_(name, *bases, methods=methods)
    base: Any = next(each for each in cls.__mro__ if isinstance(vars(each).get("__new__"), BuiltinFunctionType))
    return base.__new__(cls)


def example(cls: type) -> object:
    """An instance of one of the standard library's classes."""
    for arguments in ((), (1,)):
        with suppress(TypeError):
            return cls(*arguments)
    raise _Unknown


def unhashable(value: object) -> object:
    """A stand-in as it is if its class has set `__hash__` to None."""
    return value if value.__hash__ is None else type(type(value).__name__, (), {"__hash__": None})()


def giving(method: str, value: object) -> object:
    """An object whose special method gives a value."""
    return type("Giver", (), {method: lambda *_: value})()
