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
from ..language.scopes import all_nodes, bound_names
from ..language.spec import Spec
from .machine import VirtualMachine

T = TypeVar("T")

OF_THE_RUN = {"emit", "error", "halt", "input", "jump", "print", "repeat"}


class ClassDefinitions:
    def __init__(self, spec: Spec, job: Job) -> None:
        self._spec, self._machine = spec, VirtualMachine(spec, job)
        self._constants = _constant_statements(spec)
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
        if name not in self._constants or _class_names(module)[name] > isinstance(self._constants[name], ast.ClassDef):
            return None
        reached = {self._constants[each] for each in (name, *module.reach_of_name(name)) if each in self._constants}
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


def _constant_statements(spec: Spec) -> dict[str, ast.stmt]:
    """The names at the top level whose values are the same throughout every run, with the statement of each."""
    module = spec.module
    binders = {name: node for node in module.statements for name in bound_names([node])}
    changing = {*spec.mutability.changing, *spec.params, *module.states, *module.results}
    changing |= OF_THE_RUN - binders.keys()
    return {
        name: node
        for name, node in binders.items()
        if not any(each in changing or each.startswith("@") for each in (name, *module.reach([node])))
    }
