"""The types that were inferred for a language's own names, for an editor and for `aocdsl check` to show."""

from __future__ import annotations

from collections import defaultdict

from .typed import nodes as tree
from .typed.program import Program
from .typed.types import CELL, PYTHON, UNSET, Type, spelled

# By a name's owner and the name. The owner is "global", "result", or the line of a def or an action, whose value has
# the name "return".
Types = dict[tuple[str | int, str], str]
IMPORTING = ("imported", "member", "plugin")  # The functions of native/bridge.py that give a name its value.


def types_of(program: Program, file: str) -> Types:
    """A def is typed once for each shape of its arguments, and its names have the types of all of those."""
    found: dict[tuple[str | int, str], list[Type]] = defaultdict(list)
    for name, variable in program.states.items():
        found["global", name].append(variable.slot.type)
    for name, query in program.queries.items():
        found["result", name].append(query.result.type)
    for function in program.functions():
        if function.place and function.place.file == file:
            for name, type_ in _own_types(function).items():
                found[function.place.line, name].append(type_)
    spellings = {
        key: {spelled({kind: abstract}) for each in types for kind, abstract in each.items() if kind != UNSET}
        for key, types in found.items()
    }
    return {key: " | ".join(sorted(texts, key=lambda text: (text == "None", text))) for key, texts in spellings.items()}


def python_variables(program: Program) -> dict[tree.Line, list[str]]:
    """The variables that may be given a Python object on each line, other than by an import."""
    found: dict[tree.Line, dict[str, None]] = defaultdict(dict)
    for function in program.functions():
        for node in function.nodes:
            if isinstance(node, tree.Assign | tree.For) and _is_python_variable(function, node):
                lines = [each.line for each in tree.walk([node]) if each.line]
                for line in lines[:1]:
                    found[line][node.variable.name] = None
    return {line: list(found[line]) for line in sorted(found)}


def interpreted_statements(program: Program) -> list[tuple[str, int]]:
    """The key of the module and the index of each statement that CPython runs. See `modules/interpreted.py`."""
    calls = (node for each in program.functions() for node in each.nodes if isinstance(node, tree.Call))
    given = (call.args[1:] for call in calls if call.function.is_library and call.function.name == "_interpret")
    return [(str(getattr(key, "value", "")), getattr(index, "value", 0)) for key, index in given]


def _is_python_variable(function: tree.Function, node: tree.Assign | tree.For) -> bool:
    variable = node.variable
    if function.is_library or not (variable.source or variable.storage == "run"):
        return False
    if isinstance(node, tree.For):
        return PYTHON in variable.slot.type
    is_import = any(isinstance(each, tree.Const) and each.value in IMPORTING for each in tree.walk([node.value]))
    return PYTHON in node.value.type and not is_import


def _own_types(function: tree.Function) -> dict[str, Type]:
    """Locals that share a name may be unrelated, so it has a type only if they agree."""
    variables = {node.variable for node in function.nodes if isinstance(node, tree.Load)}
    namesakes: dict[str, dict[str, Type]] = defaultdict(dict)
    for each in variables:
        if each.storage == "local" and CELL not in each.slot.type:
            namesakes[each.name][spelled(each.slot.type)] = each.slot.type
    own = {name: type_ for name, types in namesakes.items() if len(types) == 1 for type_ in types.values()}
    own |= {each.name: each.slot.type for each in function.params}
    return own if function.generator else own | {"return": function.result.type}
