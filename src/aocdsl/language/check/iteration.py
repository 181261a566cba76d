"""Turning whatever a `for` walks into cursors. `enumerate`, `zip` and `reversed` build nothing at run time."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from .. import ir
from ..types import DYNAMIC, INT, STR, Type, tuple_of
from . import assignments, calls, containers, folds
from .conversions import apply, integer

if TYPE_CHECKING:
    from .body import Body

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Walk(NamedTuple):
    cursors: list[ir.Cursor]
    item: ir.Expr


def walk(body: Body, node: ast.expr, any_order: bool = False) -> Walk:
    """How to walk an iterable. A set can be walked only where its order cannot show."""
    if isinstance(node, ast.Call):
        match calls.builtin_name(body, node.func), node.args, [keyword.arg for keyword in node.keywords]:
            case "range", _, _:
                return _single("range", INT, range_bounds(body, node))
            case ("enumerate", [items], [] | ["start"]) | ("enumerate", [items, _], []):
                inner = walk(body, items)
                start = [*node.args[1:], *(keyword.value for keyword in node.keywords)]
                count = _single("count", INT, [body.expect(start[0], INT) if start else integer(0)])
                return Walk(inner.cursors + count.cursors, _together([count, inner]))
            case "zip", [_, *_] as columns, []:
                walks = [walk(body, column) for column in columns]
                return Walk([cursor for each in walks for cursor in each.cursors], _together(walks))
            case "reversed", [items], []:
                inner = walk(body, items)
                if len(inner.cursors) > 1 or inner.cursors[0].backwards or not _is_sequence(inner.cursors[0]):
                    inner = over(body, folds.to_list(body, items, None), items)
                inner.cursors[0].backwards = True
                return inner
            case "enumerate" | "zip" | "reversed" as name, _, _:
                raise body.error(node, f"these arguments do not fit {name}()")
    match node:
        case ast.Call(func=ast.Attribute(attr="keys" | "values" | "items" as view, value=owner), args=[], keywords=[]):
            table = body.value(owner)
            if table.type.name == "dict":
                if view == "items":
                    return _single("items", tuple_of(table.type.args), [table])
                return _single("values", table.type.args[1], [table]) if view == "values" else over(body, table, node)
    return over(body, body.value(node), node, any_order)


def over(body: Body, value: ir.Expr, node: ast.AST, any_order: bool = False) -> Walk:
    if value.type.name == "tuple":
        value = containers.as_list(body, value, node)
    if value.type.name == "set" and not any_order:
        raise body.error(node, "a set is iterated only through sorted(), so that its order is always the same")
    if value.type in (STR, DYNAMIC):
        return _single("each", value.type, [value])
    if value.type.name not in ("list", "dict", "set"):
        raise body.error(node, f"a {value.type} cannot be iterated")
    return _single("each", value.type.args[0], [value])


def range_bounds(body: Body, node: ast.Call) -> list[ir.Expr]:
    if node.keywords or not 1 <= len(node.args) <= 3:
        raise body.error(node, "range() takes a stop, or a start, a stop and perhaps a step")
    bounds = [body.expect(argument, INT) for argument in node.args]
    return [integer(0), *bounds, integer(1)] if len(bounds) == 1 else [*bounds, integer(1)][:3]


def each(
    body: Body, node: ast.expr, visit: Callable[[ir.Expr], list[ir.Stmt]], hint: Type | None, any_order: bool = False
) -> list[ir.Stmt]:
    """A loop that does `visit`'s statements for each item. A generator expression is run in place, so it is lazy."""
    if isinstance(node, ast.GeneratorExp):
        return clauses(body, node, lambda: visit(body.value(node.elt, hint)))
    cursors, item = walk(body, node, any_order)
    return [ir.For(cursors, visit(item))]


def clauses(body: Body, node: Comprehension, innermost: Callable[[], list[ir.Stmt]]) -> list[ir.Stmt]:
    """The loops and conditions of a comprehension, whose names are its own."""
    outer_names = body.names
    body.names = dict(outer_names)
    outermost: list[ir.Stmt] = []
    current = outermost
    for clause in node.generators:
        if clause.is_async:
            raise body.refuse(node)
        found = walk(body, clause.iter)
        loop = ir.For(found.cursors, [])
        assignments.bind_loop_target(body, clause.target, found, loop.body, is_private=True)
        current.append(loop)
        current = loop.body
        for test in clause.ifs:
            branch = ir.If(body.condition(test), [], [])
            current.append(branch)
            current = branch.then
    current += innermost()
    body.names = outer_names
    return outermost


def listed(found: Walk) -> ir.Expr | None:
    """A quick way to a new list of what is walked, if there is one."""
    cursor, *others = found.cursors
    if others or cursor.backwards or not isinstance(found.item, ir.Load):
        return None
    if cursor.kind == "range":
        return apply("list_range", Type("list", (INT,)), *cursor.operands)
    source = cursor.operands[0]
    return apply("list_copy", source.type, source) if source.type.name == "list" else None


def _is_sequence(cursor: ir.Cursor) -> bool:
    return cursor.kind == "range" or cursor.operands[0].type.name == "list"


def _single(kind: ir.CursorKind, item: Type, operands: list[ir.Expr]) -> Walk:
    variable = ir.Variable("", item)
    return Walk([ir.Cursor(variable, kind, operands)], ir.load(variable))


def _together(walks: list[Walk]) -> ir.Expr:
    return ir.Display(tuple_of(each.item.type for each in walks), [each.item for each in walks])
