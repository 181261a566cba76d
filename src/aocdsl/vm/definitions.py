"""The classes of a language's file, defined on a VM that runs nothing else, for the values that native code gives.

Only what no run can change is defined, so these classes and their methods are just as the VM's would be at its end.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from ..job.job import Job
from ..language.module import Module
from ..language.scopes import all_nodes, bound_names, own_nodes
from ..language.spec import Spec
from .machine import VirtualMachine

T = TypeVar("T")

# Calls that give something unchanging, and decorators that keep nothing which could show.
STEADY_CALLS = {
    *("Enum", "IntEnum", "NamedTuple", "NewType", "TypeVar", "auto", "field", "frozenset", "namedtuple", "range"),
    *("abstractmethod", "cached_property", "classmethod", "dataclass", "property", "setter", "staticmethod"),
    *("total_ordering", "unique"),
}
CHANGING = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp | ast.GeneratorExp
OF_THE_RUN = {"emit", "error", "halt", "input", "jump", "print", "random", "repeat", "sys", "time"}


class ClassDefinitions:
    def __init__(self, spec: Spec, job: Job) -> None:
        self._spec, self._machine = spec, VirtualMachine(spec, job)
        self._steady = _steady_statements(spec)
        self._defined: set[ast.stmt] = set()
        self._found: dict[str, tuple[type, list[str]] | None] = {}

    def guarded(self, work: Callable[[], T]) -> T:
        return self._machine.guarded(work, has_state=False)

    def own_class(self, name: str) -> tuple[type, list[str]] | None:
        """From inside `guarded`: the class `module.Name`, and the names that its code gives to fields, in order."""
        if name not in self._found:
            self._found[name] = self._define(name.removeprefix(f"{self._spec.module.name}."))
        return self._found[name]

    def _define(self, name: str) -> tuple[type, list[str]] | None:
        module, machine = self._spec.module, self._machine
        if name not in self._steady or _class_names(module)[name] > isinstance(self._steady[name], ast.ClassDef):
            return None
        reached = {self._steady[each] for each in (name, *module.reach_of_name(name)) if each in self._steady}
        reached |= {each for each in module.statements if getattr(each, "module", None) == "__future__"}
        statements = [each for each in module.statements if each in reached]
        exec(
            machine.code.statements([each for each in statements if each not in self._defined]), machine.world.variables
        )
        self._defined |= {each for each in reached if not isinstance(each, ast.ImportFrom)}
        cls = machine.world.variables[name]
        stores = sorted(_attribute_stores(statements), key=lambda each: (each.lineno, each.col_offset))
        names = dict.fromkeys([*getattr(cls, "__dataclass_fields__", ()), *(each.attr for each in stores)])
        return (cls, list(names)) if isinstance(cls, type) and cls.__name__ == name else None


def _class_names(module: Module) -> Counter[str]:
    """Native code tells a class by its name alone, which a local one may share."""
    nodes = all_nodes([*module.statements, *module.running])
    return Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))


def _attribute_stores(trees: list[Any]) -> list[ast.Attribute]:
    return [node for node in all_nodes(trees) if isinstance(node, ast.Attribute) and type(node.ctx) is not ast.Load]


def _steady_statements(spec: Spec) -> dict[str, ast.stmt]:
    """The names at the top level whose values are the same throughout every run, with the statement of each."""
    module = spec.module
    trees = [*module.statements, *module.running, *module.results.values()]
    binders = {name: node for node in module.statements for name in bound_names([node])}
    counts = Counter(name for node in module.statements for name in bound_names([node]))
    changing = {name for name in binders if counts[name] > 1} | {*spec.params, *module.states, *module.results}
    changing |= {name for node in all_nodes(trees) if isinstance(node, ast.Global) for name in node.names}
    changed_attributes = set()
    for store in _attribute_stores(trees):
        owner = ast.unparse(store.value)
        if owner == "cls" or owner.endswith((")", "__class__")):  # Which class that is cannot be told.
            return {}
        changing.add(owner.partition(".")[0] if owner.partition(".")[0] in binders else "")
        changed_attributes |= set() if owner == "self" else {store.attr}
    changing |= {name for name, node in binders.items() if not _is_steady(spec, node, changed_attributes)}
    changing |= OF_THE_RUN - binders.keys()
    return {
        name: node
        for name, node in binders.items()
        if not any(each in changing or each.startswith("@") for each in (name, *module.reach([node])))
    }


def _is_steady(spec: Spec, node: ast.stmt, changed_attributes: set[str]) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom():
            sources = [each.name for each in node.names] if isinstance(node, ast.Import) else [node.module or ""]
            return not any(each in spec.modules or each in OF_THE_RUN for each in sources)
        case ast.FunctionDef():
            defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
            return all(map(_is_steady_call, node.decorator_list)) and all(map(_is_steady_value, defaults))
        case ast.ClassDef():
            variables = bound_names(each for each in node.body if isinstance(each, ast.Assign))
            return (
                all(map(_is_steady_call, node.decorator_list))
                and all(_is_steady(spec, each, changed_attributes) for each in node.body)
                and not variables & changed_attributes
                and "__init_subclass__" not in bound_names(node.body)
            )
        case ast.Assign() | ast.AnnAssign() | ast.Expr():
            return node.value is None or _is_steady_value(node.value)
    return isinstance(node, ast.Pass)


def _is_steady_call(node: ast.expr) -> bool:
    return ast.unparse(node.func if isinstance(node, ast.Call) else node).rpartition(".")[2] in STEADY_CALLS


def _is_steady_value(value: ast.expr) -> bool:
    if isinstance(value, ast.Call) and ast.unparse(value.func).lower().endswith(("namedtuple", "enum")):
        return True
    nodes = own_nodes([value])
    return not any(
        isinstance(each, CHANGING) or (isinstance(each, ast.Call) and not _is_steady_call(each)) for each in nodes
    )
