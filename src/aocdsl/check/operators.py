"""Checking arithmetic and comparisons."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.primitives import dynamic
from ..ir.types import BOOL, DYNAMIC, FLOAT, INT, NUMBERS, Type, is_data, is_ordered, join, tuple_of
from . import advice, containers, functions, iteration, members, overloads
from .conversions import FALSE, TRUE, after, apply, every, integer, keep, negate, parts, share, some, widen

if TYPE_CHECKING:
    from .body import Body

SYMBOLS = {"Add": "+", "Sub": "-", "Mult": "*", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**", "MatMult": "@"}
SYMBOLS |= {"LShift": "<<", "RShift": ">>", "BitAnd": "&", "BitOr": "|", "BitXor": "^"}
SYMBOLS |= {"USub": "-", "UAdd": "+", "Invert": "~"}
SYMBOLS |= {"Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "In": "in"}
MOST_OPTIONS_COMPARED = 16


def binary(body: Body, node: ast.BinOp, hint: Type | None) -> ir.Expr:
    left, right = _pair(body, node.left, node.right, hint if hint and hint.args else None)
    return combine(body, node.op, left, right, node)


def combine(body: Body, operator: ast.operator, left: ir.Expr, right: ir.Expr, node: ast.AST) -> ir.Expr:
    name = type(operator).__name__
    if name == "Mult" and left.type in (BOOL, INT) and right.type.name in ("list", "str"):
        return _swapped(left, right, lambda items, count: combine(body, operator, items, count, node))
    if name == "Add" and left.type.name == right.type.name == "tuple":
        return ir.Display(tuple_of(left.type.args + right.type.args), parts(left) + parts(right))
    if name == "Pow" and isinstance(right, ir.Const) and isinstance(right.value, int) and right.value < 0:
        right = widen(right, FLOAT)
    return _folded(_operate(body, name, [left, right], node))


def unary(body: Body, node: ast.UnaryOp) -> ir.Expr:
    if isinstance(node.op, ast.Not):
        return negate(body.condition(node.operand))
    value = body.value(node.operand)
    if isinstance(node.op, ast.UAdd) and value.type in NUMBERS:
        return widen(value, FLOAT if value.type == FLOAT else INT)
    if isinstance(node.op, ast.USub) and isinstance(value, ir.Const) and isinstance(value.value, int | float):
        return ir.Const(FLOAT if value.type == FLOAT else INT, -value.value)
    return _operate(body, type(node.op).__name__, [value], node)


def comparison(body: Body, node: ast.Compare) -> ir.Expr:
    operator, other = node.ops[0], node.comparators[0]
    if isinstance(operator, ast.In | ast.NotIn) and len(node.ops) == 1:
        test = _membership(body, node.left, other)
        return negate(test) if isinstance(operator, ast.NotIn) else test
    if isinstance(operator, ast.Is | ast.IsNot) and len(node.ops) == 1 and ast.unparse(other) == "None":
        value = body.value(node.left)
        if value.type.name in ("Block", DYNAMIC.name):
            absent = apply("value_equal", BOOL, value, ir.Const(value.type, None))
            return absent if isinstance(operator, ast.Is) else negate(absent)
    left, right = _pair(body, node.left, other, None)
    tests = []
    for operator, following in zip(node.ops, [*node.comparators[1:], None], strict=True):
        right, again = share(right) if following else (right, right)
        tests.append(compare(body, type(operator).__name__, left, right, node))
        left, right = again, body.value(following, again.type) if following else right
    return every(tests)


def compare(body: Body, name: str, left: ir.Expr, right: ir.Expr, node: ast.AST) -> ir.Expr:
    if name not in SYMBOLS or name == "In":
        raise body.error(node, "action code has no `is`, and `in` cannot be chained")
    common = join(left.type, right.type)
    is_ordering = name not in ("Eq", "NotEq")
    if common and common.name == "set" and is_ordering:
        subset = partial(_subset, strictly=not name.endswith("E"))
        return subset(left, right) if name.startswith("Lt") else _swapped(left, right, subset)
    if common is None or not (is_ordered(common) if is_ordering else is_data(common) or common.name == "Block"):
        suffix = advice.on_operands(name, [left.type, right.type])
        raise body.error(node, f"{left.type} and {right.type} cannot be compared with {SYMBOLS[name]}{suffix}")
    return _operate(body, name, [_comparable(left, common), _comparable(right, common)], node)


def _subset(part: ir.Expr, whole: ir.Expr, strictly: bool) -> ir.Expr:
    return apply("set_subset", BOOL, part, whole, TRUE if strictly else FALSE)


def _swapped(left: ir.Expr, right: ir.Expr, build: Callable[[ir.Expr, ir.Expr], ir.Expr]) -> ir.Expr:
    """`build(right, left)`, with the left operand still evaluated first."""
    statements: list[ir.Stmt] = []
    left = keep(left, statements)
    return after(statements, build(right, left))


def _comparable(value: ir.Expr, common: Type) -> ir.Expr:
    # Python compares an int with a float exactly, where arithmetic would round it first.
    if (value.type, common) == (INT, FLOAT):
        return apply("int_compared_as_float", FLOAT, value)
    return widen(value, common)


def _pair(body: Body, left: ast.expr, right: ast.expr, hint: Type | None) -> tuple[ir.Expr, ir.Expr]:
    """Check two operands. A container that is written out takes its type from the other one, if it can."""
    try:
        first = body.value(left, hint)
    except containers.UnknownContents:
        second = body.value(right)
        return body.value(left, second.type), second
    second = body.value(right, first.type if first.type.args else hint)
    if first.type.name == second.type.name and not join(first.type, second.type):
        first = body.value(left, second.type)
    return first, second


def _operate(body: Body, name: str, operands: list[ir.Expr], node: ast.AST) -> ir.Expr:
    if any(operand.type == DYNAMIC for operand in operands):
        python = f"({{0}} {SYMBOLS[name]} {{1}})" if len(operands) == 2 else f"({SYMBOLS[name]}{{0}})"
        return ir.Apply(DYNAMIC, dynamic(python), operands)
    if found := overloads.first_that_fits(f"_{name}", operands):
        return found
    symbol, types = SYMBOLS[name], [operand.type for operand in operands]
    given = " and ".join(map(str, types))
    raise body.error(node, f"{symbol} does not work on {given}{advice.on_operands(symbol, types)}")


def _folded(value: ir.Expr) -> ir.Expr:
    """Work out `2**31` and `1 << 40` now, so that the C compiler sees a constant."""
    match value:
        case ir.Apply(primitive=primitive, args=[ir.Const(value=int(a)), ir.Const(value=int(b))]):
            if primitive.name == "int_power" and abs(a) < 2**32 and 0 <= b <= 64:
                return integer(a**b)
            if primitive.name == "int_shift_left" and 0 <= b <= 64:
                return integer(a << b)
            if primitive.name == "int_subtract":  # So that 2**63 - 1 fits in 64 bits.
                return integer(a - b)
    return value


def _membership(body: Body, item: ast.expr, collection: ast.expr) -> ir.Expr:
    match collection:
        case ast.Call(func=ast.Name()) if functions.name_of(body, collection.func) == "range":
            bounds = iteration.range_bounds(body, collection)
            return apply("range_contains", BOOL, body.expect(item, INT), *bounds)
        case ast.Call(func=ast.Attribute(attr="keys", value=table), args=[]) if body.value(table).type.name == "dict":
            collection = table
    whole = body.value(collection)
    if whole.type.name == "tuple" and not _is_constant_display(whole):
        whole = containers.as_list(body, whole, collection)
    value = body.value(item, whole.type.args[0] if whole.type.args and not whole.type.cls else None)
    if whole.type.cls:
        return _swapped(value, whole, lambda owner, key: members.special(body, owner, "__contains__", [key], item))
    if isinstance(whole, ir.Display) and _is_constant_display(whole):
        first, again = share(value)
        options = whole.items[::2] if whole.type.name == "dict" else whole.items
        return some([compare(body, "Eq", again if index else first, each, item) for index, each in enumerate(options)])
    if not (is_data(value.type) or value.type.name == "Block"):
        raise body.error(item, f"a {value.type} cannot be looked for with `in`")
    return _operate(body, "In", [value, whole], item)


def _is_constant_display(value: ir.Expr) -> bool:
    """Whether a container is a few constants, so that looking in it need not build it."""
    items = value.items if isinstance(value, ir.Display) else []
    return 0 < len(items) <= MOST_OPTIONS_COMPARED and all(isinstance(each, ir.Const) for each in items)
