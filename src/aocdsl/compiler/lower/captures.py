"""Which locals a closure shares, and which of those must live in a cell because they may change while it exists."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from typing import Any

from ...language.scopes import bound_names, table_of
from ...language.syntax_trees import Comprehension, Function, own_nodes
from .scope import Scope

# These are done with a generator or a key when they return.
CONSUMERS = ("all", "any", "dict", "frozenset", "list", "max", "min", "next", "set", "sorted", "sum", "tuple")


def captured_by(node: Function | Comprehension) -> set[str]:
    return table_of(node).outer_names()


def lasting_closures(scope: Scope, body: list[Any]) -> Iterator[Function | ast.GeneratorExp]:
    """The closures in a body that may outlive the expression that makes them, or that assign what they share."""
    nodes = list(own_nodes(body))
    brief: set[ast.AST] = {node.value for node in nodes if isinstance(node, ast.Starred)}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        method = getattr(call.func, "attr", None)
        if scope.is_built_in(call.func, *CONSUMERS) or (
            method in ("join", "sort") and not scope.module.defines(method)
        ):
            brief |= {each for each in call.args[:1] if isinstance(each, ast.GeneratorExp)}
            brief |= {
                each.value for each in call.keywords if each.arg == "key" and not scope.is_built_in(call.func, "dict")
            }
    for node in nodes:
        if isinstance(node, Function | ast.GeneratorExp) and (node not in brief or bound_names([node])):
            yield node
        elif isinstance(node, ast.Lambda):
            yield from lasting_closures(scope, [node.body])


def cells_among(scope: Scope, names: Collection[str], body: list[Any], arguments: Collection[str] = ()) -> set[str]:
    closures = [(node, captured_by(node).intersection(names)) for node in lasting_closures(scope, body)]
    if not any(shared for _, shared in closures):
        return set()
    nonlocals = (node for tree in body for node in ast.walk(tree) if isinstance(node, ast.Nonlocal))
    cells = {name for node in nonlocals for name in node.names}.intersection(names)
    binders = [(node, bound_names([node])) for node in body]
    for closure, shared in closures:
        for name in shared:
            stores = [node for node, bound in binders if name in bound]
            is_settled = (
                not stores
                if name in arguments
                else bool(stores) and all(_ends_before(each, closure) for each in stores)
            )
            if not (is_settled and _is_surely_bound(name, stores, arguments)):
                cells.add(name)
    return cells


def _ends_before(statement: Any, closure: Any) -> bool:
    return bool((statement.end_lineno, statement.end_col_offset) <= (closure.lineno, closure.col_offset))


def _is_surely_bound(name: str, stores: list[ast.AST], arguments: Collection[str]) -> bool:
    return name in arguments or isinstance(stores[-1], ast.Assign | ast.AnnAssign | ast.AugAssign | ast.FunctionDef)
