"""The annotations of the library's parameters are checked.

`def zfill(self, width: int)` begins with `if not isinstance(width, int): ops.decline(...)`, so Python gets to raise
its own TypeError. Inference settles the test, which costs a run nothing unless an argument has several types.
"""

from __future__ import annotations

import ast

from ...language.scopes import Function, arguments_of
from .source import parsed


def guards(function: Function, defaults: dict[str, ast.expr]) -> list[ast.stmt]:
    statements = []
    for param in arguments_of(function):
        if param.annotation:
            name, wanted = param.arg, ast.unparse(param.annotation)
            classes = wanted.replace("float", "float | int").split(" | ")  # As in Python's type hints.
            tests = [f"{name} is None" if each == "None" else f"isinstance({name}, {each})" for each in classes]
            if getattr(defaults.get(name), "id", None) == "_ABSENT":
                tests.insert(0, f"{name} is _ABSENT")
            reason = f"{getattr(function, 'name', '')}() is given a wrong type for `{name}`"
            statements += parsed(f"if not ({' or '.join(tests)}): ops.decline({reason!r})", function)
    return statements
