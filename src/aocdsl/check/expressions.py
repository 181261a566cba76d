"""Checking expressions."""

from __future__ import annotations

import ast
import math
from functools import reduce
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.types import BOOL, DYNAMIC, FLOAT, INT, NEVER, NONE, STR, Type, is_data, mentions, type_of_value
from . import advice, calls, containers, folds, functions, members, operators
from .conversions import Checked, apply, every, share, some, string, widen
from .flow import Clash, Local

if TYPE_CHECKING:
    from .body import Body

RUN_NAMES = {"pc": ("run_pc", INT), "output": ("run_output", STR), "source": ("run_source", STR)}
PI = ir.Const(FLOAT, math.pi)


def check(body: Body, node: ast.expr, hint: Type | None) -> ir.Expr:
    match node:
        case Checked():
            return node.value
        case ast.Constant(value=None):
            return ir.Const(hint if hint and hint.name == "Block" else NONE, None)
        case ast.Constant(value=int() | float() | str() as value):
            return ir.Const(type_of_value(value) or NONE, value)
        case ast.Name():
            return _name(body, node)
        case ast.Attribute():
            return _attribute(body, node)
        case ast.Call():
            return calls.check(body, node, hint)
        case ast.BinOp():
            return operators.binary(body, node, hint)
        case ast.UnaryOp():
            return operators.unary(body, node)
        case ast.Compare():
            return operators.comparison(body, node)
        case ast.BoolOp():
            values = containers.alike(body, node.values, hint)
            return reduce(lambda rest, value: _shortcut(body, node, value, rest), reversed(values))
        case ast.IfExp():
            test = body.condition(node.test)
            then, otherwise = containers.alike(body, [node.body, node.orelse], hint, allow_none=True)
            return ir.Choose(then.type, test, then, otherwise)
        case ast.Subscript():
            return containers.subscript(body, node)
        case ast.Tuple(elts=[_, *_]):
            return containers.tuple_display(body, node, hint)
        case ast.List() | ast.Set() | ast.Dict():
            return containers.display(body, node, hint)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            return folds.comprehension(body, node, hint)
        case ast.JoinedStr():
            pieces = [_piece(body, piece) for piece in node.values] or [string("")]
            return reduce(lambda left, right: apply("str_concat", STR, left, right), pieces)
    raise body.refuse(node)


def condition(body: Body, node: ast.expr) -> ir.Expr:
    """An expression of which only the truth matters, so that `and` and `or` may mix types."""
    if not isinstance(node, ast.BoolOp):
        return truth(body, body.value(node, BOOL), node)
    tests = [condition(body, value) for value in node.values]
    return every(tests) if isinstance(node.op, ast.And) else some(tests)


def truth(body: Body, value: ir.Expr, node: ast.AST) -> ir.Expr:
    if value.type in (BOOL, NEVER):
        return widen(value, BOOL)
    if value.type.cls:
        if not hasattr(value.type.cls, "__len__") or hasattr(value.type.cls, "__bool__"):
            raise body.error(node, f"a {value.type} is neither true nor false")
        value = members.special(body, value, "__len__", [], node)
    return apply("value_truth", BOOL, value)


def text_of(body: Body, value: ir.Expr, node: ast.AST) -> ir.Expr:
    """What `str` makes of a value."""
    if value.type == STR:
        return value
    if value.type == BOOL:
        return ir.Choose(STR, value, string("True"), string("False"))
    if value.type.cls and any("__str__" in vars(base) for base in value.type.cls.__mro__[:-1]):
        return members.special(body, value, "__str__", [], node)
    if value.type in (INT, DYNAMIC):
        return apply("int_to_str", STR, value)
    return apply("value_repr", STR, _printable(body, value, node))


def _printable(body: Body, value: ir.Expr, node: ast.AST) -> ir.Expr:
    if mentions(value.type, "set"):
        raise body.error(node, "a set has no order to be written in; use sorted()")
    if not is_data(value.type):
        raise body.error(node, f"a {value.type} cannot be written as text")
    return value


def _piece(body: Body, node: ast.expr) -> ir.Expr:
    """A part of an f-string."""
    if not isinstance(node, ast.FormattedValue):
        return body.value(node)
    value = body.value(node.value)
    if node.conversion == ord("s"):
        value = text_of(body, value, node)
    elif node.conversion >= 0:
        primitive = "value_repr" if node.conversion == ord("r") else "value_ascii"
        value = apply(primitive, STR, _printable(body, value, node))
    if node.format_spec is None:
        return text_of(body, value, node)
    if value.type not in (INT, FLOAT, BOOL, STR, DYNAMIC):
        raise body.error(node, f"a {value.type} takes no format spec")
    return apply("int_format" if value.type == INT else "value_format", STR, value, body.value(node.format_spec))


def _shortcut(body: Body, node: ast.BoolOp, value: ir.Expr, rest: ir.Expr) -> ir.Expr:
    first, again = (value, ir.Const(BOOL, isinstance(node.op, ast.Or))) if value.type == BOOL else share(value)
    then, otherwise = (rest, again) if isinstance(node.op, ast.And) else (again, rest)
    return ir.Choose(value.type, truth(body, first, node), then, otherwise)


def _name(body: Body, node: ast.Name) -> ir.Expr:
    name = node.id
    match body.names.get(name) or body.scope.answer(name, body.function, body.scope.place(node)) or body.outer(node):
        case Local(variable, is_certain):
            variable.may_be_unset |= not is_certain
            return ir.load(variable)
        case Clash(one, other):
            raise body.error(node, f"{name} may be {one} or {other} here; give it one type")
        case ir.Variable() as variable:
            return ir.load(variable)
        case ir.Expr() as value:
            return value
        case None if name in RUN_NAMES and not body.in_backend:
            return apply(*RUN_NAMES[name])
        case None if name == "pi":
            return PI
        case None if name not in functions.NAMES:
            hint = advice.on_name(name, [*body.names, *body.scope.names(), *RUN_NAMES])
            raise body.error(node, f"{name} is not defined at this point{hint}")
    raise body.error(node, f"{name} is not a value: it can only be called")


def _attribute(body: Body, node: ast.Attribute) -> ir.Expr:
    if isinstance(node.value, ast.Name) and body.outer(node.value) == "math":
        constant = getattr(math, node.attr, None)
        if isinstance(constant, float):
            return ir.Const(FLOAT, constant)
    return members.field(body, body.value(node.value), node)
