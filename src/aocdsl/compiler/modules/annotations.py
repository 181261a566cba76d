"""Before 3.14, Python evaluates annotations, and native code never does. This finds those where that would show.

def link(next: Node): ...        a NameError, if `class Node` comes later
size: "Size" | None = None       a TypeError
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterator

from ...language.scopes import bound_names
from ...language.syntax_trees import all_nodes, annotations_of, bound_name, own_nodes


def first_failing(statements: list[ast.stmt], is_given: Callable[[str], bool]) -> ast.AST | None:
    """The first part of an annotation that may fail or have an effect. `is_given` knows the names from outside."""
    is_postponed = any(
        isinstance(node, ast.ImportFrom) and node.module == "__future__" and "annotations" in bound_names([node])
        for node in statements
    )
    if is_postponed or sys.version_info >= (3, 14):
        return None
    earlier: set[str] = set()
    anywhere: set[str | None] = set()
    for statement in statements:
        for annotation, nearby in _annotations([statement], set()):
            for part in ast.walk(annotation):
                if _is_odd(part):
                    return part
                if not isinstance(part, ast.Name) or part.id in earlier or part.id in (nearby or ()):
                    continue
                if nearby is None:  # It is evaluated in a call, which may come at any time.
                    anywhere = anywhere or set(map(bound_name, all_nodes(statements)))
                if not (nearby is None and part.id in anywhere) and not is_given(part.id):
                    return part
        earlier |= bound_names([statement])
    return None


def _annotations(body: list[ast.stmt], nearby: set[str] | None) -> Iterator[tuple[ast.expr, set[str] | None]]:
    """Each that Python evaluates, with the names that the statements around it bind, or None within a function."""
    for statement in body:
        is_compound = not isinstance(statement, ast.AnnAssign | ast.ClassDef | ast.FunctionDef)
        for node in own_nodes([statement]) if is_compound and hasattr(statement, "body") else [statement]:
            if not isinstance(node, ast.AnnAssign | ast.ClassDef | ast.FunctionDef):
                continue
            names = nearby
            if names is not None:
                names = names | {each.name for each in getattr(node, "type_params", ())}
                if is_compound or isinstance(node, ast.AnnAssign):
                    names |= bound_names([statement])
            if isinstance(node, ast.ClassDef):
                yield from _annotations(node.body, None if names is None else names | bound_names(node.body))
            elif isinstance(node, ast.FunctionDef):
                yield from ((each, names) for each in annotations_of(node))
                yield from _annotations(node.body, None)
            elif names is not None:
                yield node.annotation, names


def _is_odd(part: ast.AST) -> bool:
    match part:
        case ast.BinOp(ast.Constant(str()), _, ast.Constant() | ast.Name()):
            return True
        case ast.BinOp(ast.Constant() | ast.Name(), _, ast.Constant(str())):
            return True
    return isinstance(part, ast.Call)
