"""What it takes to define a file's classes apart from a run, for the instances that native code gives.

The statements that they need are run again, unless a run can change what those bind. Native code gives such values.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator

from .scopes import all_nodes, bound_names
from .spec import Spec

OF_THE_RUN = {"emit", "error", "halt", "input", "jump", "parse", "print", "repeat"}


class OwnClasses:
    def __init__(self, spec: Spec) -> None:
        self._module = module = spec.module
        binders = {name: node for node in module.statements for name in bound_names([node])}
        changing = {*spec.mutability.changing, *spec.params, *module.states, *module.results}
        changing |= OF_THE_RUN - binders.keys()
        self._repeatable = {
            name: node
            for name, node in binders.items()
            if _only_defines(node, spec)
            or not any(each in changing or each.startswith("@") for each in (name, *module.reach([node])))
        }
        nodes = all_nodes([*module.statements, *module.running])
        counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
        # Native code tells a class by its name alone, which a local one may share.
        self._paths = {name: [name] for name in self._repeatable if not counts[name]}
        self._paths |= {path[-1]: path for path in _class_paths(module.statements) if counts[path[-1]] == 1}

    def path_of(self, name: str) -> list[str] | None:
        """The global and the attributes that lead to a class, if it can be defined."""
        return self._paths.get(name)

    def statements_for(self, name: str) -> list[ast.stmt]:
        """Those that define a global and all that it reaches, in order."""
        reached = {self._repeatable.get(each) for each in (name, *self._module.reach_of_name(name))}
        return [
            each for each in self._module.statements if each in reached or getattr(each, "module", None) == "__future__"
        ]

    def variables(self) -> list[str]:
        """The other names that the classes reach."""
        classes = (each for each in self._module.statements if isinstance(each, ast.ClassDef))
        return sorted(self._module.reach(classes) - self._repeatable.keys())


def _only_defines(node: ast.stmt, spec: Spec) -> bool:
    """Importing a file beside this one would run that again."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        return spec.modules.keys().isdisjoint(getattr(node, "module", None) or alias.name for alias in node.names)
    return isinstance(node, ast.ClassDef | ast.FunctionDef)


def _class_paths(body: list[ast.stmt]) -> Iterator[list[str]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield [node.name]
            yield from ([node.name, *path] for path in _class_paths(node.body))
