"""The rule for attributes' names. With no types to go by, a name must be safe on every object that a file can hold."""

from __future__ import annotations

import sys
import types
from unicodedata import is_normalized

from .allowed import READABLE

_MACHINERY = (
    types.AsyncGeneratorType,
    types.CellType,
    types.CodeType,
    types.CoroutineType,
    types.FrameType,
    types.GeneratorType,
    types.TracebackType,
)
# `gi_frame`, `tb_frame`, `f_globals` and the like, as this interpreter has them.
INSIDES = {"mro"} | {name for kind in _MACHINERY for name in dir(kind) if "_" in name and name[0] != "_"}

FORMATTERS = frozenset({"format", "format_map"})
# These run an annotation that was written as text.
EVALUATORS = frozenset({"_evaluate", "evaluate"} if sys.version_info >= (3, 14) else {"_evaluate"})

# Ordinary words that are dangerous on one of Python's objects: `register` on an abstract class, and `obj` on an
# AttributeError. A file may use them for its own, and the confinement looks at what each such read finds.
CONTESTED = FORMATTERS | EVALUATORS | {"register", "obj"}


def is_special(name: str) -> bool:
    """Whether a name has the form that Python reserves."""
    return len(name) > 4 and name.startswith("__") and name.endswith("__")


def is_closed(name: str) -> bool:
    """Whether no harmless code may read an attribute of this name. Names like `_this_` are the insides of an Enum."""
    is_reserved = len(name) > 2 and name.startswith("_") and name.endswith("_")
    return name in INSIDES or (is_reserved and name not in READABLE)


def is_safe_field(name: str) -> bool:
    """Whether Python may be told to read this attribute, as by a pattern or a dataclass, where no check looks on."""
    is_plain = name.isidentifier() and is_normalized("NFKC", name)
    return is_plain and not (is_closed(name) or is_special(name) or name in FORMATTERS | EVALUATORS)


def names_in(cls: type) -> set[str]:
    """The attributes of a class, and those that its methods mention."""
    members = [member for base in cls.__mro__ for member in vars(base).values()]
    methods = [member for member in members if isinstance(member, types.FunctionType)]
    return {*dir(cls), *(name for method in methods for name in method.__code__.co_names)}
