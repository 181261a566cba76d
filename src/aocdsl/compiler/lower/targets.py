"""Assigning to, and deleting, whatever can stand on the left of `=`."""

from __future__ import annotations

import ast

from ..typed.types import UNSET
from . import core
from .constants import is_folded_by_python
from .scope import Binding, Scope, Unsupported, kept, lowers


def assign(scope: Scope, target: ast.expr, value: core.Expr, is_whole_statement: bool = False) -> list[core.Stmt]:
    """The value is evaluated before any part of the target."""
    steps: list[core.Stmt] = []
    match target:
        case ast.Name(id=name):
            return scope.store(name, value, target)
        case ast.Attribute(value=owner, attr=name):
            return [core.Do(scope.op("set_attribute", target, value, scope.value(owner), detail=name))]
        case ast.Subscript(value=owner, slice=index):
            name, indices = subscripted(scope, index, "set")
            return [core.Do(scope.op("store", target, value, scope.value(owner), *indices, detail=name))]
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            star = next((index for index, part in enumerate(parts) if isinstance(part, ast.Starred)), None)
            whole = kept(scope.op("unpack", target, value, detail=(len(parts), star, is_whole_statement)), steps)
            for number, part in enumerate(parts):
                item = scope.op("field", part, whole(), detail=str(number))
                steps += assign(scope, part.value if isinstance(part, ast.Starred) else part, item)
            return steps
    raise Unsupported("this cannot be assigned to")


def delete(scope: Scope, target: ast.expr) -> list[core.Stmt]:
    match target:
        case ast.Name(id=name):
            return [core.Do(scope.load(name, target)), *scope.store(name, core.Const(UNSET), target)]
        case ast.Subscript(value=owner, slice=index):
            name, indices = subscripted(scope, index, "del")
            return [core.Do(scope.op("subscript", target, scope.value(owner), *indices, detail=name))]
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return [step for part in parts for step in delete(scope, part)]
        case ast.Attribute(value=owner, attr=name):
            return [core.Do(scope.op("delete_attribute", target, scope.value(owner), detail=name))]
    raise Unsupported("this cannot be deleted")


def subscripted(scope: Scope, index: ast.expr, verb: str) -> tuple[str, list[core.Expr]]:
    """The special method that gets, sets or deletes at an index, with its arguments. Slices have their own."""
    if not isinstance(index, ast.Slice):
        return f"__{verb}item__", [scope.value(index)]
    return f"__{verb}slice__", _bounds(scope, index)


@lowers(ast.Slice)
def _slice(scope: Scope, node: ast.Slice) -> core.Expr:
    """One that is part of an index, as in `grid[1:, 0]`."""
    return scope.helper("slice", node, *_bounds(scope, node))


def _bounds(scope: Scope, node: ast.Slice) -> list[core.Expr]:
    return [scope.value(each) if each else core.Const(None) for each in (node.lower, node.upper, node.step)]


def iterable(scope: Scope, node: ast.expr) -> core.Expr:
    """A loop over a set of constants goes through Python's frozenset of them, which has an order of its own."""
    if isinstance(node, ast.Set) and is_folded_by_python(node):
        return scope.helper("_frozen_constants", node, scope.value(ast.copy_location(ast.List(node.elts), node)))
    return scope.value(node)


def loop_over(scope: Scope, target: ast.expr, items: core.Expr, body: list[core.Stmt]) -> core.For:
    if (
        isinstance(target, ast.Name)
        and isinstance(binding := scope.meaning(target.id), Binding)
        and not binding.is_cell
        and binding.local not in scope.holders
    ):
        return core.For(binding.local, items, body)
    item = core.Local("item")
    return core.For(item, items, [*assign(scope, target, core.Read(item)), *body])
