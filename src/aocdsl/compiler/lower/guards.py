"""The annotations of the library's parameters are checked, as CPython checks the arguments of its C functions.

`def zfill(self, width: int)` raises what the real `zfill` raises for any other type. An instance of a subclass of int
is replaced by its plain value, since C code would not call its methods either. Inference settles these tests, so they
cost a run nothing unless an argument has several types. A `size` is an int that must fit in a machine word.
"""

from __future__ import annotations

import ast

from ...language.syntax_trees import Function, arguments_of
from .source import parsed

UNWRAPPED = {"None", "float", "int", "list", "str"}
FROM_PYTHON = {"int": "_int_of", "float int": "_float_of"}  # By the types that a parameter takes.


def guards(function: Function, defaults: dict[str, ast.expr]) -> list[ast.stmt]:
    statements = []
    types = {each.arg: ast.unparse(each.annotation) for each in arguments_of(function) if each.annotation}
    sizes = [name for name, annotation in types.items() if annotation.startswith("size")]
    types |= {name: types[name].replace("size", "int") for name in sizes}
    examples = " ".join(f"{name}={annotation.split()[0]}" for name, annotation in types.items())
    for name, annotation in types.items():
        may_be_absent = getattr(defaults.get(name), "id", None) == "_ABSENT"
        misfit = f"ops.wrong_type({name}, {name!r}, {examples!r})"
        statements += parsed(_guard(name, annotation, may_be_absent, misfit), function)
    for name in sizes:
        statements += parsed(f"if isinstance({name}, int): _require_word({name})", function)
    return statements


def _guard(name: str, annotation: str, may_be_absent: bool, misfit: str) -> str:
    classes = annotation.replace("float", "float | int").split(" | ")  # As in Python's type hints.
    types = [each for each in classes if each != "None"]
    accepted = [f"{name} is _ABSENT"] if may_be_absent else []
    if "None" in classes:
        accepted.append(f"{name} is None")
    is_instance = f"isinstance({name}, {' | '.join(types)})"
    if not UNWRAPPED.issuperset(classes):
        return f"if not ({' or '.join([*accepted, is_instance])}): {misfit}"
    accepted += (f"type({name}) is {each}" for each in types)
    if "float" in classes:
        is_instance += f" and not ops.overrides({name}, '__float__')"
        misfit = (
            f"(float({name}) if ops.defines({name}, '__float__') and not isinstance({name}, int | float) else {misfit})"
        )
    given = f"ops.container({name}) if {is_instance} else {misfit}"
    if convert := FROM_PYTHON.get(" ".join(types)):
        given = f"{convert}({name}) if ops.is_python({name}) else {given}"
    return f"if not ({' or '.join(accepted)}): {name} = {given}"
