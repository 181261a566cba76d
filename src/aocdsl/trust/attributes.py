"""The rule for attributes' names. With no types to go by, a name must be safe on every object that a file can hold."""

from __future__ import annotations

import sys
import types
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from unicodedata import is_normalized

from .allowed import READABLE, SETTABLE
from .refusal import refusal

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
# AttributeError. A file may use them, and the confinement looks at what each such read finds.
CONTESTED = FORMATTERS | EVALUATORS | {"register", "obj"}


def is_special(name: str) -> bool:
    """Whether a name has the form that Python reserves."""
    return len(name) > 4 and name.startswith("__") and name.endswith("__")


def is_closed(name: str) -> bool:
    """Whether no harmless code may read an attribute of this name. Names like `_this_` are the insides of an Enum."""
    is_reserved = len(name) > 2 and name.startswith("_") and name.endswith("_")
    return name in INSIDES or (is_reserved and name not in READABLE)


def is_private(name: str) -> bool:
    return name.startswith("_") and not is_special(name) and name not in READABLE


def is_settable(name: str) -> bool:
    """Whether harmless code may set or delete an attribute of this name, on an object of its own."""
    return name in SETTABLE or (name.isidentifier() and not is_special(name) and not is_closed(name))


def require_open(name: str, is_set: bool) -> None:
    """Refuse a computed name that harmless code may not read, or may not set, on an object of its own."""
    if not is_settable(name) if is_set else is_closed(name) or name.startswith("@"):
        raise refusal(f"{'change' if is_set else 'read'} the attribute {name!r}")


def is_safe_field(name: str) -> bool:
    """Whether Python may be told to read this attribute, as by a pattern or a dataclass, where no check looks on."""
    is_plain = name.isidentifier() and is_normalized("NFKC", name)
    return is_plain and not (is_closed(name) or is_special(name) or name in FORMATTERS | EVALUATORS)


def attributes_in(template: str) -> Iterator[str]:
    """The attributes that `template.format(...)` may read."""
    from string import Formatter

    templates = [template]
    for each in templates:
        with suppress(ValueError):  # Formatting stops at the same fault.
            for _, field, specification, _ in Formatter().parse(each):
                yield from (part.partition("[")[0] for part in (field or "").split(".")[1:])
                if specification:
                    templates.append(specification)


@lru_cache(256)
def is_safe_template(template: str) -> bool:
    """Whether a format that the judge has not seen reads only public attributes."""
    return all(is_safe_field(name) and not name.startswith("_") for name in attributes_in(template))


def secrets_of(plugins: Iterable[type]) -> set[str]:
    """The private attributes of some plugins, which a file may not use even if it defines the same names."""
    names = {name for plugin in plugins for name in names_in(plugin)}
    return set(filter(is_private, names))


def names_in(cls: type) -> set[str]:
    """The attributes of a class, and those that its methods mention."""
    members = [member for base in cls.__mro__ for member in vars(base).values()]
    methods = [member for member in members if isinstance(member, types.FunctionType)]
    return {*dir(cls), *(name for method in methods for name in method.__code__.co_names)}
