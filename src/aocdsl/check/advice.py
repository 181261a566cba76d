"""What to write in place of the Python that action code does not have."""

from __future__ import annotations

import ast
import builtins
import math
from collections.abc import Iterable

from ..ir.types import Type
from ..text.errors import did_you_mean

SYNTAX: dict[type, str] = {
    ast.Global: "state is assigned by its name alone",
    ast.Raise: "use fail(message)",
    ast.Assert: "use `if` and fail(message)",
    ast.Lambda: "a lambda can only be a `key=`",
    ast.FunctionDef: "a def is a declaration of its own",
    ast.Match: "use `if` and `elif`",
}
NAMES = {
    "print": "use emit(text)",
    "exit": "use halt()",
    "map": "use a comprehension",
    "filter": "use a comprehension",
    "next": "use a loop, or index a comprehension",
    "tuple": "a tuple has a fixed length, so write out its items",
    "bin": 'use f"{n:#b}"',
    "hex": 'use f"{n:#x}"',
    "oct": 'use f"{n:#o}"',
    "format": "use an f-string",
    "repr": 'use f"{x!r}"',
    "math": "write its functions by their names alone, as in sqrt(x)",
    "defaultdict": "use Memory, or a dict's get() and setdefault()",
    "Counter": "use Memory, or a dict's get()",
    "deque": "use a list or a Ring",
}
METHODS = {
    "format": "use an f-string",
    "ljust": 'use f"{text:<{width}}"',
    "rjust": 'use f"{text:>{width}}"',
    "center": 'use f"{text:^{width}}"',
    "zfill": 'use f"{text:0>{width}}"',
    "partition": "use split(separator, 1)",
    "isupper": "compare it with its upper()",
    "islower": "compare it with its lower()",
    "update": "use a loop, or `|=` on a set",
    "union": "use `|`",
    "intersection": "use `&`",
    "difference": "use `-`",
}


def on_syntax(node: ast.AST) -> str:
    """Each of these gives a suffix for a message, or nothing."""
    return _suffix(SYNTAX.get(type(node)))


def on_name(name: str, known: Iterable[str]) -> str:
    is_pythons = name in NAMES or callable(getattr(builtins, name, None) or getattr(math, name, None))
    if is_pythons:
        return _suffix(NAMES.get(name))
    if name[0].isupper():
        nearest = did_you_mean(name, (each for each in known if each[0].isupper()))
        return nearest or _suffix("a class of your own needs --plugin FILE.py")
    return did_you_mean(name, known)


def on_method(owner: Type, name: str, known: list[str]) -> str:
    if not hasattr(getattr(builtins, owner.name, None), name):
        return did_you_mean(name, known)
    return " in action code" + _suffix(METHODS.get(name) or (known and f"it has {', '.join(sorted(known))}") or None)


def on_operands(symbol: str, types: list[Type]) -> str:
    if any(type_.name == "Block" for type_ in types):
        return _suffix("a block gives its value when it is called, as in body()")
    return _suffix("use an f-string" if symbol in ("%", "+") and types[0].name == "str" else None)


def _suffix(advice: str | None) -> str:
    return f"; {advice}" if advice else ""
