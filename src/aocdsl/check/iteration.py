"""Turning whatever a `for` walks into cursors. `enumerate`, `zip` and `reversed` build nothing at run time."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ..ir import nodes as ir
from ..ir.primitives import dynamic
from ..ir.types import BOOL, DYNAMIC, INT, STR, Type, is_ordered, list_of, tuple_of
from . import assignments, calls, containers, folds, functions
from .conversions import FALSE, after, apply, every, integer, keep, perform

if TYPE_CHECKING:
    from .body import Body

T = TypeVar("T")
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Walk(NamedTuple):
    cursors: list[ir.Cursor]
    item: ir.Expr


def walk(body: Body, node: ast.expr, any_order: bool = False) -> Walk:
    """How to walk an iterable. A set can be walked only where its order cannot show."""
    if isinstance(node, ast.Call):
        match functions.name_of(body, node.func), node.args, [keyword.arg for keyword in node.keywords]:
            case "range", _, _:
                return _single("range", INT, range_bounds(body, node))
            case ("enumerate", [items], [] | ["start"]) | ("enumerate", [items, _], []):
                inner = walk(body, items)
                start = [*node.args[1:], *(keyword.value for keyword in node.keywords)]
                count = _single("count", INT, [body.expect(start[0], INT) if start else integer(0)])
                return Walk(inner.cursors + count.cursors, _together([count, inner]))
            case "zip", [ast.Starred(value=rows)], []:
                return over(body, _columns(body, rows), node)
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
    if value.type.cls and hasattr(value.type.cls, "__iter__"):
        return _single("each", DYNAMIC, [ir.Apply(DYNAMIC, dynamic("{0}"), [value])])
    if value.type.name not in ("list", "dict", "set"):
        raise body.error(node, f"a {value.type} cannot be iterated")
    return _single("each", value.type.args[0], [value])


def range_bounds(body: Body, node: ast.Call) -> list[ir.Expr]:
    node = calls.spread(body, node)
    if node.keywords or not 1 <= len(node.args) <= 3:
        raise body.error(node, "range() takes a stop, or a start, a stop and perhaps a step")
    bounds = [body.expect(argument, INT) for argument in node.args]
    return [integer(0), *bounds, integer(1)] if len(bounds) == 1 else [*bounds, integer(1)][:3]


def each(
    body: Body, node: ast.expr, visit: Callable[[ir.Expr], list[ir.Stmt]], any_order: bool = False
) -> list[ir.Stmt]:
    """A loop that does `visit`'s statements for each item. A generator expression is run in place, so it is lazy."""
    if isinstance(node, ast.GeneratorExp):
        loop, innermost, item = clauses(body, node, lambda: body.value(node.elt), sorts_sets=any_order)
        innermost += visit(item)
        return loop
    cursors, item = walk(body, node, any_order)
    return [ir.For(cursors, visit(item))]


def clauses(
    body: Body, node: Comprehension, element: Callable[[], T], sorts_sets: bool = False
) -> tuple[list[ir.Stmt], list[ir.Stmt], T]:
    """A comprehension's loop, the statements at its heart, and its element, checked among the names that it binds."""
    outer_names = body.names
    body.names = dict(outer_names)
    outermost: list[ir.Stmt] = []
    current = outermost
    try:
        for clause in node.generators:
            if clause.is_async:
                raise body.refuse(node)
            found = walk_sorted(body, clause.iter) if sorts_sets else walk(body, clause.iter)
            loop = ir.For(found.cursors, [], is_written=True)
            assignments.bind_loop_target(body, clause.target, found, loop.body, is_private=True)
            current.append(loop)
            current = loop.body
            for test in clause.ifs:
                branch = ir.If(body.condition(test), [], [])
                current.append(branch)
                current = branch.then
        return outermost, current, element()
    finally:
        body.names = outer_names


def walk_sorted(body: Body, node: ast.expr) -> Walk:
    """Like `walk`, but a set is put in order first, for a comprehension whose consumer does not care which."""
    found = walk(body, node, any_order=True)
    if found.cursors[0].operands[0].type.name != "set":
        return found
    statements: list[ir.Stmt] = []
    items = keep(ir.Display(list_of(found.item.type), []), statements)
    if not is_ordered(items.type):
        raise body.error(node, f"a {items.type} cannot be sorted")
    statements += [ir.For(found.cursors, [perform("list_append", items, found.item)])]
    return over(body, after([*statements, perform("list_sort", items, FALSE)], items), node)


def listed(found: Walk) -> ir.Expr | None:
    """A quick way to a new list of what is walked, if there is one."""
    cursor, *others = found.cursors
    if others or cursor.backwards or not isinstance(found.item, ir.Load):
        return None
    if cursor.kind == "range":
        return apply("list_range", Type("list", (INT,)), *cursor.operands)
    source = cursor.operands[0]
    return apply("list_copy", source.type, source) if source.type.name == "list" else None


def _columns(body: Body, node: ast.expr) -> ir.Expr:
    """`zip(*rows)`, as a list of lists, since the length of its tuples is not known."""
    statements: list[ir.Stmt] = []
    rows = keep(folds.to_list(body, node, None, copy=False), statements)
    row = over(body, rows, node)
    cell = over(body, row.item, node)
    position, columns = _single("count", INT, [integer(0)]), ir.Variable("", list_of(list_of(cell.item.type)))
    table, column = ir.load(columns), list_of(cell.item.type)
    is_new = apply("value_equal", BOOL, position.item, apply("list_length", INT, table))
    place = [
        ir.If(is_new, [perform("list_append", table, ir.Display(column, []))], []),
        perform("list_append", apply("list_at", column, table, position.item), cell.item),
    ]
    statements += [ir.Assign(columns, ir.Display(table.type, []))]
    statements += [ir.For(row.cursors, [ir.For(cell.cursors + position.cursors, place)])]
    # Like any zip, it ends with the shortest row.
    last_length = apply("list_length", INT, apply("list_at", column, table, integer(-1)))
    is_short = apply("value_less", BOOL, last_length, apply("list_length", INT, rows))
    drop = ir.Evaluate(apply("list_pop", column, table, integer(-1)))
    return after([*statements, ir.While(every([apply("value_truth", BOOL, table), is_short]), [drop])], table)


def _is_sequence(cursor: ir.Cursor) -> bool:
    return cursor.kind == "range" or cursor.operands[0].type.name == "list"


def _single(kind: ir.CursorKind, item: Type, operands: list[ir.Expr]) -> Walk:
    variable = ir.Variable("", item)
    return Walk([ir.Cursor(variable, kind, operands)], ir.load(variable))


def _together(walks: list[Walk]) -> ir.Expr:
    return ir.Display(tuple_of(each.item.type for each in walks), [each.item for each in walks])
