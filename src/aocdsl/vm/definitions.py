"""The classes of a language's files, defined on a VM that runs nothing else, for the values that native code gives."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

from ..job.job import Job
from ..language.classes import OwnClasses, classes_by_module
from ..language.spec import Spec
from ..language.syntax_trees import all_nodes, attribute_stores
from .interpreted import InterpretedStatements, SharedMeter
from .machine import VirtualMachine

T = TypeVar("T")


class ClassDefinitions:
    def __init__(self, spec: Spec, job: Job) -> None:
        self._meter = SharedMeter(job.limits.max_steps)
        self._spec, self._machine = spec, VirtualMachine(spec, job, meter=self._meter)
        self._interpreted: InterpretedStatements | None = None
        self._modules = classes_by_module(spec)
        self._begun: set[ast.stmt] = set()
        self._waiting: list[tuple[OwnClasses, ast.stmt]] = []  # The statements that need one of the run's variables.
        self._found: dict[str, tuple[type, list[str]]] = {}
        self._machine.world.run_module = self._run_module  # type: ignore[method-assign]

    def guarded(self, work: Callable[[], T]) -> T:
        return self._machine.guarded(work, has_state=False)

    def interpreted(self) -> InterpretedStatements:
        self._interpreted = self._interpreted or InterpretedStatements(self._machine, self._meter)
        return self._interpreted

    def own_class(self, name: str) -> tuple[type, list[str]] | None:
        """From inside `guarded`: the class `module.Name`, and the names that its code gives to fields, in order."""
        self._take_interpreted()
        home, _, title = name.rpartition(".")
        if name not in self._found and (module := self._modules.get(home)) and (path := module.path_of(title)):
            self._run(module, statements := module.statements_for(path[0]))
            cls = reduce(lambda owner, part: getattr(owner, part, None), path[1:], self._globals(module).get(path[0]))
            if isinstance(cls, type) and cls.__name__ == title:
                stores = attribute_stores(all_nodes(statements))
                stores.sort(key=lambda each: (each.lineno, each.col_offset))
                names = dict.fromkeys([*getattr(cls, "__dataclass_fields__", ()), *(each.attr for each in stores)])
                self._found[name] = cls, list(names)
        return self._found.get(name)

    def set_variables(self, values: dict[str, Any]) -> bool:
        """Take the run's variables, as `module:name` and `module:Class.name`. True if more could then be defined."""
        self._take_interpreted()
        attributes = []
        for path, value in values.items():
            home, _, name = path.rpartition(":")
            module, (title, _, attribute) = self._modules[home], name.partition(".")
            if attribute and title in module.changing:
                attributes.append((f"{home}.{title}", attribute, value))
            elif not module.is_repeated(title):
                self._globals(module)[name] = value
        waiting, self._waiting = self._waiting, []
        for module, statement in waiting:
            self._begun.remove(statement)
            self._run(module, [statement])
        for name, attribute, value in attributes:
            if found := self.own_class(name):
                setattr(found[0], attribute, value)
        return len(self._waiting) < len(waiting)

    def _take_interpreted(self) -> None:
        """What CPython has made during the run is not made again."""
        if self._interpreted and (world := self._interpreted.world):
            self._begun |= self._interpreted.have_run
            for module in (each for each in self._modules.values() if not each.key or each.key in world.modules):
                theirs = vars(world.modules[module.key]) if module.key else world.variables
                names = module.module.resolver.top_level
                self._globals(module).update({name: theirs[name] for name in names if name in theirs})

    def _globals(self, module: OwnClasses) -> dict[str, Any]:
        world = self._machine.world
        return vars(world.beside(module.key)) if module.key else world.variables

    def _run_module(self, key: str) -> None:
        if module := self._modules.get(self._spec.modules[key].name):
            self._run(module, module.statements_for(None))

    def _run(self, module: OwnClasses, statements: list[ast.stmt]) -> None:
        future = [each for each in module.module.statements if getattr(each, "module", None) == "__future__"]
        variables = self._globals(module)
        for statement in statements:
            if statement not in self._begun and statement not in future:
                self._begun.add(statement)
                try:
                    exec(self._machine.code.statements([*future, statement], module.module), variables)
                except (NameError, ImportError, AttributeError):
                    self._waiting.append((module, statement))
