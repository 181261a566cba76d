"""Imports. A name imported once, at the top level, is a constant, so its statement only runs the module."""

from __future__ import annotations

import ast

from ...language.syntax_trees import imported_name
from . import core
from .namespace import Meaning, Namespace
from .scope import Scope, Unsupported, lowers


class OnlyInPython(Unsupported):
    """A module has no source that compiles, so CPython imports it as the run gets there."""


def imported(module: Namespace, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[Namespace, Meaning]:
    """The module that must have run, and what the name then means."""
    if isinstance(node, ast.Import):
        source = module.imported(alias.name)
        return source, (source if alias.asname else module.imported(alias.name.partition(".")[0])).as_value()
    source = module.imported(node.module or "", node.level)
    if meaning := source.own(alias.name) or (source.name == "builtins" and module.built_in(alias.name)) or None:
        return source.submodule(alias.name) or source, meaning
    raise Unsupported(f"{source.name}.{alias.name} is not compiled")


@lowers(ast.Import, ast.ImportFrom)
def _import(scope: Scope, node: ast.Import | ast.ImportFrom) -> list[core.Stmt]:
    steps: list[core.Stmt] = []
    for alias in [] if getattr(node, "module", None) == "__future__" else node.names:
        name = imported_name(alias)
        try:
            source, meaning = imported(scope.module, node, alias)
        except OnlyInPython:
            steps += scope.store(name, _by_python(scope, node, alias), node)
            continue
        steps += source.start()
        if scope.meaning(name) is not meaning:
            steps += scope.store(name, scope.reading(meaning, node), node)
    return steps


def _by_python(scope: Scope, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> core.Expr:
    if isinstance(node, ast.ImportFrom):
        if alias.name == "*":
            raise Unsupported(f"the names of {node.module} are not known, since it cannot be imported")
        return member_in_python(scope, node.module or "", alias.name, node)
    module = scope.op("imported", node, core.Const(alias.name), core.Const(bool(alias.asname)), detail="imported")
    return scope.helper("_as_python", node, module)


def member_in_python(scope: Scope, module: str, name: str, at: ast.AST) -> core.Expr:
    return scope.op("imported", at, core.Const(module), core.Const(name), detail="member")
