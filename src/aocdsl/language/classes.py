"""What it takes to define a module's classes apart from a run, for the instances that native code gives.

The statements that they need are run again, unless a run can change what those bind. Native code gives such values.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ..support.graphs import reachable
from .module import DEFINITIONS, Module
from .mutability import Mutability
from .scopes import bound_names
from .spec import Spec

OF_THE_RUN = {"emit", "error", "halt", "input", "jump", "print", "repeat"}


def classes_by_module(spec: Spec) -> dict[str, OwnClasses]:
    """By the modules' names, which are all that native code knows of them."""
    modules = {"": spec.module} | {key: each for key, each in spec.modules.items() if each is not spec.module}
    counts = Counter(each.name for each in modules.values())
    return {each.name: OwnClasses(spec, key, each) for key, each in modules.items() if counts[each.name] == 1}


class OwnClasses:
    def __init__(self, spec: Spec, key: str, module: Module) -> None:
        """`key` is the module's in `spec.modules`, and is empty for the language's own file."""
        self._spec, self.key, self.module = spec, key, module
        self._binders = {name: node for node in module.statements for name in bound_names([node])}
        self.names = [node.name for node in module.statements if isinstance(node, ast.ClassDef)]

    @cached_property
    def changing(self) -> set[str]:
        """The names that a run may bind again, or whose values it may change."""
        spec, module = self._spec, self.module
        found = Mutability(module, {}, spec.modules).changing if self.key else {*spec.mutability.changing, *spec.params}
        return {*found, *module.states, *module.results, *(OF_THE_RUN - self._binders.keys())}

    def is_repeated(self, name: str) -> bool:
        """Whether a global is made again by its statement. A value may name a def, whatever that does when called."""

        def is_definition(each: str) -> bool:
            return isinstance(self._binders.get(each), DEFINITIONS)

        def named_by(each: str) -> set[str]:
            node = self._binders.get(each)
            return set() if node is None or is_definition(each) else self.module.resolver.mentions[node]

        values = (each for each in reachable([name], named_by) if not is_definition(each))
        return name in self._binders and not any(each in self.changing or each.startswith("@") for each in values)

    def path_of(self, name: str) -> list[str] | None:
        """The global and the attributes that lead to a class, if it can be defined."""
        if not self._counts[name]:  # It is made by a call, as a named tuple is.
            return [name] if self.is_repeated(name) else None
        paths = (path for path in _class_paths(self.module.statements) if path[-1] == name)
        return next(paths, None) if self._counts[name] == 1 else None

    def statements_for(self, name: str | None) -> list[ast.stmt]:
        """Those that define a global and all that it reaches, or else all the globals, in order."""
        names = (name, *self.module.reach_of_name(name)) if name else self._binders
        reached = {self._binders[each] for each in names if self.is_repeated(each)}
        return [each for each in self.module.statements if each in reached or _imports_all(each)]

    def variables(self) -> list[str]:
        """The globals that a class may need from the run. That may be any of a module that others import."""
        if self.key:
            return [name for name, node in self._binders.items() if not isinstance(node, DEFINITIONS)]
        classes = (each for each in self.module.statements if isinstance(each, ast.ClassDef))
        return sorted(name for name in self.module.reach(classes) if not self.is_repeated(name))

    @cached_property
    def _counts(self) -> Counter[str]:
        """Native code tells a class by its name alone, which a local one may share."""
        return Counter(node.name for node in self.module.nodes if isinstance(node, ast.ClassDef))


def _imports_all(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def _class_paths(body: list[ast.stmt]) -> Iterator[list[str]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield [node.name]
            yield from ([node.name, *path] for path in _class_paths(node.body))
