"""Rewriting syntax trees, and making up new nodes."""

from __future__ import annotations

import ast
from typing import Any, TypeVar

ATOMS = {str, int, type(None), ast.Load, ast.Store}  # A copy of a tree shares these.
NodeT = TypeVar("NodeT", bound=ast.AST)


class Rewriter:
    """Gives a changed copy of a tree. A method named after a kind of node, as `visit_Call`, takes the copy of one."""

    original: ast.AST  # The node whose copy such a method has been given.

    def visit(self, node: Any) -> Any:
        if isinstance(node, list):
            copies: list[Any] = []
            for each in map(self.visit, node):
                copies += each if type(each) is list else (each,)
            return copies
        if not isinstance(node, ast.AST) or not vars(node):
            return node
        copy: Any = type(node).__new__(type(node))
        vars(copy).update(vars(node))
        for field in node._fields:
            value = getattr(node, field, None)
            setattr(copy, field, value if type(value) in ATOMS else self.visit(value))
        method = getattr(self, f"visit_{type(node).__name__}", None)
        self.original = node
        return method(copy) if method else copy


def placed(node: NodeT, at: ast.AST) -> NodeT:
    """A node that was made up, with the position of another wherever it has none."""
    if not hasattr(node, "lineno"):
        ast.copy_location(node, at)
        for child in ast.iter_child_nodes(node):
            placed(child, at)
    return node


def call(name: str, at: ast.AST, *arguments: ast.expr) -> ast.Call:
    return placed(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), at)


def thunk(value: ast.expr) -> ast.Lambda:
    return placed(ast.Lambda(ast.arguments([], [], None, [], [], None, []), value), value)


def are_paired(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    """Whether each target gets one of the values as it is written, as in `a, b = b, a`."""
    return len(targets) == len(values) and not any(isinstance(each, ast.Starred) for each in (*targets, *values))


def sole_unpacking(node: ast.Assign) -> ast.expr | None:
    """The one target of an assignment that may be given too many values, whose count its failure can then tell."""
    targets = node.targets
    match node:
        case ast.Assign([ast.Tuple(left)], ast.Tuple(right)) if are_paired(left, right):
            targets = left
    found = [each for each in targets if isinstance(each, ast.Tuple | ast.List)]
    is_flat = len(found) == 1 and not any(isinstance(each, ast.Tuple | ast.List) for each in found[0].elts)
    return found[0] if is_flat else None
