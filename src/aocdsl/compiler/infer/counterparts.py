"""The real classes and functions that the library's stand for.

The library has only a part of what each has in Python, and some members of its own. So whether an attribute exists is
asked of the real thing.
"""

from __future__ import annotations

from collections import namedtuple
from functools import cache, partial, wraps
from importlib import import_module
from types import FunctionType, MemberDescriptorType, MethodType, SimpleNamespace
from typing import Any

from ..lower import core
from ..typed.types import Kind
from .classes import Method, class_of, is_class
from .context import Context

# Python gives these to some of the file's classes, depending on how each is written and on the version.
MADE_BY_PYTHON = {
    *("__abstractmethods__", "__annotate__", "__annotations__", "__dataclass_fields__", "__dataclass_params__"),
    *("__dict__", "__firstlineno__", "__match_args__", "__orig_bases__", "__orig_class__", "__parameters__"),
    *("__replace__", "__slots__", "__static_attributes__", "__type_params__", "__weakref__"),
    *("__objclass__", "_sort_order_", "_inverted_"),
}
SHOWN_BY_EXCEPTIONS = ("filename", "lineno", "msg")  # The text of a SyntaxError or an ImportError depends on these.


class _Plain:
    """Has what every class has."""


def _function() -> None:
    """Has what every def has."""


_Named = namedtuple("_Named", ())
METHODS: tuple[object, ...] = (MethodType(_function, 0), [].append, list.append)
CALLABLES = (*METHODS, _function, len, cache(_function), partial(len), zip)
# For each of the library's private classes, the kinds of object that one of its instances may stand for.
EXAMPLES: dict[str, tuple[object, ...]] = {
    "_generator": ((each for each in ""), iter([]), iter(range(0)), enumerate(()), reversed(""), zip()),
    "_Keys": ({}.keys(),),
    "_Values": ({}.values(),),
    "_Items": ({}.items(),),
    "_Bound": METHODS[:1],
    "_Cached": (cache(_function),),
    "_Wrapper": (wraps(_function)(lambda: None),),
    "Block": CALLABLES,
    "_Here": (SimpleNamespace(line=1, column=1, text=""),),
}


def real_class(cls: core.Class) -> type | None:
    if not cls.is_library or cls.name.startswith("_"):
        return None
    real = {"NoneType": type(None), "NamedTuple": _Named}.get(cls.name) or _public(cls.module, cls.name)
    return real if isinstance(real, type) else None


def real_function(kind: Kind) -> Any:
    """What one of the library's functions is in Python, where it may be a class, as `zip` is. None for the others."""
    meaning = kind.meaning
    if isinstance(meaning, core.Builtin):
        return _public("builtins", meaning.spelling)
    return _public(meaning.module, meaning.name) if isinstance(meaning, core.Code) and meaning.is_library else None


def _public(module: str, name: str) -> Any:
    return (
        None if name.startswith("_") or module in core.INTERNAL_MODULES else getattr(import_module(module), name, None)
    )


def _real_ancestors(cls: core.Class) -> list[type]:
    return [real for real in map(real_class, cls.ancestors) if real]


def real_member(cls: core.Class, name: str) -> Any:
    """What a class inherits from Python's own classes other than `object`, or None."""
    bases = (base for real in _real_ancestors(cls) for base in real.__mro__[:-1])
    return next((vars(base)[name] for base in bases if name in vars(base)), None)


def left_out(cls: core.Class, name: str) -> core.Class | None:
    """An ancestor that has an attribute in Python, though not in the library."""
    for each in cls.ancestors:
        real = real_class(each) or _Plain
        if hasattr(real, name) and any(name in vars(base) for base in real.__mro__):  # Not just its metaclass.
            return each
    return None


def python_has(context: Context, kind: Kind, name: str) -> bool | None:
    """Whether a value has an attribute that the file's own code did not give it. None if that is not known."""
    cls = kind.meaning if is_class(kind) else class_of(context, kind)
    if cls.descends_from("_Wrapper") and any(each.name == f".{name}" for each in context.read(context.solver.fields)):
        return None  # It has a copy of the attributes of the function that it wraps.
    if cls.is_library and not real_class(cls):
        answers = {hasattr(each, name) for each in examples_of(kind, cls)}
        return answers.pop() if len(answers) == 1 else None
    reals = _real_ancestors(cls)
    if name in MADE_BY_PYTHON and not (cls.is_library and reals):
        return True if name == "__dict__" and cls.has_room_for(name) else None
    if cls.descends_from("_Unknowable"):
        return None if name.startswith("_") else False
    if is_class(kind):
        has_field = name in (cls.record or ()) or any(name in (each.slots or ()) for each in cls.ancestors)
        return has_field or any(hasattr(real, name) for real in (*reals, object if cls.is_library else _Plain))
    if any(name in vars(base) for real in (*reals, object if cls.is_library else _Plain) for base in real.__mro__):
        return True
    return None if any(map(_sets_own_fields, reals)) else False


def examples_of(kind: Kind, cls: core.Class) -> tuple[object, ...]:
    """The objects of Python's that a value may stand for, if its class is one that Python does not name."""
    meaning = kind.meaning
    if isinstance(meaning, core.Code) and not meaning.is_library:
        return (_function,)
    if isinstance(meaning, core.Code | core.Builtin):
        return (real,) if (real := real_function(kind)) else CALLABLES
    if isinstance(meaning, Method):
        return METHODS
    return () if is_class(kind) or not cls.is_library else EXAMPLES.get(cls.name, ())


def _sets_own_fields(real: type) -> bool:
    """Whether its instances may have attributes that cannot be seen on it, as a Queue's do."""
    is_known = real.__module__ == "enum" or issubclass(real, dict)
    return isinstance(vars(real).get("__init__"), FunctionType) and not is_known


def is_plain_field(cls: core.Class, name: str) -> bool:
    """Whether Python just stores what is assigned to an attribute, as far as its own classes have a say in that."""
    member = real_member(cls, name) or vars(object).get(name) or vars(_Plain).get(name)
    if not hasattr(member, "__set__"):
        real = real_class(cls)
        return not real or bool(real.__dictoffset__)
    is_stored = cls.descends_from("BaseException") or name == "default_factory"
    return is_stored and isinstance(member, MemberDescriptorType) and name not in SHOWN_BY_EXCEPTIONS
