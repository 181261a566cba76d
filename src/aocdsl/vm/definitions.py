"""The classes of a language's file, defined on a VM that runs nothing else, for the values that native code gives."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

from ..job.job import Job
from ..language.classes import OwnClasses
from ..language.scopes import all_nodes
from ..language.spec import Spec
from .machine import VirtualMachine

T = TypeVar("T")


class ClassDefinitions:
    def __init__(self, spec: Spec, job: Job) -> None:
        self._prefix, self._machine = f"{spec.module.name}.", VirtualMachine(spec, job)
        self._classes = OwnClasses(spec)
        self._defined: set[ast.stmt] = set()
        self._found: dict[str, tuple[type, list[str]] | None] = {}
        self._is_waiting = False  # Whether some class needs a variable in order to be defined.

    def guarded(self, work: Callable[[], T]) -> T:
        return self._machine.guarded(work, has_state=False)

    def own_class(self, name: str) -> tuple[type, list[str]] | None:
        """From inside `guarded`: the class `module.Name`, and the names that its code gives to fields, in order."""
        if name not in self._found:
            try:
                self._found[name] = self._define(name.removeprefix(self._prefix))
            except NameError:
                self._is_waiting = True
                return None
        return self._found[name]

    def set_variables(self, values: dict[str, Any]) -> bool:
        """Take the run's globals, and those of its classes as `Class.name`. True if a class was waiting for one."""
        self._machine.world.variables |= {name: value for name, value in values.items() if "." not in name}
        for name, value in values.items():
            title, _, attribute = name.partition(".")
            if attribute and (found := self.own_class(title)):
                setattr(found[0], attribute, value)
        was_waiting, self._is_waiting = self._is_waiting, False
        return was_waiting

    def _define(self, name: str) -> tuple[type, list[str]] | None:
        if not (path := self._classes.path_of(name)):
            return None
        statements, variables = self._classes.statements_for(path[0]), self._machine.world.variables
        future = [each for each in statements if getattr(each, "module", None) == "__future__"]
        for statement in statements:
            if statement not in self._defined and statement not in future:
                exec(self._machine.code.statements([*future, statement]), variables)
                self._defined.add(statement)
        cls = reduce(getattr, path[1:], variables[path[0]])
        stores = sorted(_attribute_stores(statements), key=lambda each: (each.lineno, each.col_offset))
        names = dict.fromkeys([*getattr(cls, "__dataclass_fields__", ()), *(each.attr for each in stores)])
        return (cls, list(names)) if isinstance(cls, type) and cls.__name__ == name else None


def _attribute_stores(trees: list[Any]) -> list[ast.Attribute]:
    return [node for node in all_nodes(trees) if isinstance(node, ast.Attribute) and type(node.ctx) is not ast.Load]
