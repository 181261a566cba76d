"""The real classes and functions that the library's stand for.

The library has only a part of what each has in Python, and some members of its own. So whether an attribute exists is
asked of the real thing.
"""

from __future__ import annotations

from collections import namedtuple
from functools import cache, lru_cache, partial, wraps
from importlib import import_module
from types import FunctionType, MemberDescriptorType, MethodType, SimpleNamespace
from typing import Any

from ...job.stand_ins import error_of
from ..lower import core
from ..typed.types import NONE, NOT_IMPLEMENTED, Kind
from .classes import Method, class_of, is_class, is_users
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
    "_CachedByType": (cache(_function),),
    "_Wrapper": (wraps(_function)(lambda: None),),
    "Block": CALLABLES,
    "_Here": (SimpleNamespace(line=1, column=1, text=""),),
}
FUNCTION, METHOD = "(lambda: 0)", "(lambda: 0).__get__(0)"
# For the library's classes that cannot be called for an example, and for the values that have no class there.
STAND_INS = {
    **{"bool": "True", "int": "1", "float": "1.0", "str": "'a'", "bytes": "b'a'", "list": "[1]", "tuple": "(1,)"},
    **{"_Keys": "{}.keys()", "_Values": "{}.values()", "_Items": "{}.items()", "_Union": "(int | str)"},
    **{"_function": FUNCTION, "_Wrapper": FUNCTION, "Block": FUNCTION, "_Bound": METHOD, "_Here": "instance('Here')"},
    **{"_generator": "(each for each in '')", "_Cached": "real('functools', 'cache')(len)"},
    **{"_Traceback": "instance('traceback')"},
}
OTHER_STAND_INS = {NONE.name: "None", NOT_IMPLEMENTED.name: "NotImplemented"}
TELLING_METHODS = (
    *("__buffer__", "__bytes__", "__call__", "__complex__", "__contains__", "__delitem__", "__enter__", "__exit__"),
    *("__float__", "__getitem__", "__int__", "__iter__", "__len__", "__next__", "__setitem__"),
    *("__trunc__", "keys"),
)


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


def real_names(kind: Kind) -> list[str]:
    """The attributes that one of the file's classes, or an instance of it, has from Python."""
    return [name for real in (*_real_ancestors(kind.meaning), type if is_class(kind) else _Plain) for name in dir(real)]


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
    return None if any(_may_set_field(real, name) for real in reals) else False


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


def stand_in(context: Context, kind: Kind) -> str | None:
    """An expression for `job/stand_ins.py`, whose value goes wrong as those of a kind do. None if there is none."""
    meaning = kind.meaning
    if isinstance(meaning, core.Code | core.Builtin) and (function := real_function(kind)):
        return f"real({getattr(meaning, 'module', 'builtins')!r}, {function.__name__!r})"
    if isinstance(meaning, Method):
        if kind.form != "record":
            return "list.append" if meaning.owner and meaning.owner.is_library else FUNCTION
        return METHOD
    if hasattr(meaning, "own"):
        return "real('sys', 'modules')['sys']"
    if is_class(kind):
        return _class_stand_in(meaning)
    return (
        OTHER_STAND_INS.get(kind.name)
        if kind.form == "nothing" and not meaning
        else _instance_stand_in(class_of(context, kind))
    )


@lru_cache(maxsize=256)
def _class_stand_in(cls: core.Class) -> str | None:
    if not cls.is_library:
        return f"class_({_recipe(cls)})"
    if cls.name == "NoneType":
        return "type(None)"
    return f"real({cls.module!r}, {cls.name!r})" if real_class(cls) and cls.name != "NamedTuple" else None


@lru_cache(maxsize=256)
def _instance_stand_in(cls: core.Class) -> str | None:
    if not cls.is_library:
        return f"instance({_recipe(cls)})"
    made = _class_stand_in(cls)
    return STAND_INS.get(cls.name) or (made and f"example({made})")


def _recipe(cls: core.Class) -> str:
    """The name, the nearest real base and the telling methods of one of the file's classes."""
    bases = (each for each in cls.ancestors if each.name not in ("ABC", "Generic", "Protocol"))
    base = next(filter(None, (_class_stand_in(each) for each in bases if each.is_library)), "object")
    methods = [name for name in TELLING_METHODS if is_users(cls, name)]
    if cls.descends_from("Generic") or cls.descends_from("Protocol"):
        methods.append("__class_getitem__")
    return f"{cls.name!r}, {base}, methods={tuple(methods)!r}"


def _may_set_field(real: type, name: str) -> bool:
    """Whether its instances may have an attribute that cannot be seen on it, as a Queue's do."""
    if real.__module__ == "enum" or not isinstance(vars(real).get("__init__"), FunctionType):
        return False
    return not isinstance(error_of("getattr(example(x), y)", values=(real, name)), AttributeError)


def is_plain_field(cls: core.Class, name: str) -> bool:
    """Whether Python just stores what is assigned to an attribute, as far as its own classes have a say in that."""
    member = real_member(cls, name) or vars(object).get(name) or vars(_Plain).get(name)
    if not hasattr(member, "__set__"):
        real = real_class(cls)
        return not real or bool(real.__dictoffset__)
    is_stored = cls.descends_from("BaseException") or name == "default_factory"
    return is_stored and isinstance(member, MemberDescriptorType) and name not in SHOWN_BY_EXCEPTIONS
