"""Code that runs as a run starts."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ..lower import core
from ..lower.live_ranges import split_live_ranges
from ..lower.namespace import Namespace
from ..lower.scope import Scope
from ..typed.nodes import Variable, run_variable


def made_at_start(module: Namespace, name: str, value: Callable[[Scope], core.Expr], at: ast.AST) -> Variable:
    variable, scope = run_variable(name), Scope(module)
    run_at_start(module, name, [scope.set_global(variable, value(scope), at)])
    return variable


def run_at_start(module: Namespace, name: str, statements: list[core.Stmt]) -> None:
    if statements:
        module.registry.starters.append(procedure(name, lambda: statements))


def procedure(name: str, statements: Callable[[], list[core.Stmt]]) -> core.Code:
    """Code that takes no arguments, and runs once in a run."""
    return core.Code(
        name, [], lambda: split_live_ranges([], [*statements(), core.Return(core.Const(None))]), runs_once=True
    )
