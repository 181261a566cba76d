"""Imports. A name imported once, at the top level, is a constant, so its statement only runs the module."""

from __future__ import annotations

import ast

from . import core
from .namespace import Meaning, Namespace
from .scope import Scope, Unsupported, lowers


def imported(module: Namespace, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[Namespace, Meaning]:
    """The module that must have run, and what the name then means."""
    if isinstance(node, ast.Import):
        source = module.imported(alias.name)
        return source, (source if alias.asname else module.imported(alias.name.partition(".")[0])).as_value()
    source = module.imported(node.module or "", node.level)
    if meaning := source.own(alias.name) or (source.name == "builtins" and module.built_in(alias.name)) or None:
        return source, meaning
    raise Unsupported(f"{source.name}.{alias.name} is not compiled")


@lowers(ast.Import, ast.ImportFrom)
def _import(scope: Scope, node: ast.Import | ast.ImportFrom) -> list[core.Stmt]:
    steps: list[core.Stmt] = []
    for alias in [] if getattr(node, "module", None) == "__future__" else node.names:
        source, meaning = imported(scope.module, node, alias)
        name = alias.asname or alias.name.partition(".")[0]
        steps += source.start()
        if scope.meaning(name) is not meaning:
            steps += scope.store(name, scope.reading(meaning, node), node)
    return steps
