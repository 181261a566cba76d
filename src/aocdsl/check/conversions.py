"""Small builders of typed expressions, and the conversions that happen without being written."""

from __future__ import annotations

import ast
from functools import reduce
from typing import Any

from ..ir import nodes as ir
from ..ir.primitives import BY_NAME
from ..ir.types import BOOL, DYNAMIC, FLOAT, INT, NEVER, NONE, STR, Type, same_layout

TRUE, FALSE = ir.Const(BOOL, True), ir.Const(BOOL, False)
OMITTED = ir.Const(INT, None)


class Checked(ast.expr):
    """A value that is already checked, standing in a syntax tree at the place of `node`."""

    _fields = ()

    def __init__(self, value: ir.Expr, node: ast.AST) -> None:
        self.value = value
        ast.copy_location(self, node)


def apply(name: str, type_: Type, *args: ir.Expr) -> ir.Expr:
    return ir.Apply(type_, BY_NAME[name], list(args))


def perform(name: str, *args: ir.Expr) -> ir.Stmt:
    return ir.Evaluate(apply(name, NONE, *args))


def integer(value: int) -> ir.Const:
    return ir.Const(INT, value)


def string(value: str) -> ir.Const:
    return ir.Const(STR, value)


def negate(condition: ir.Expr) -> ir.Expr:
    return apply("bool_not", BOOL, condition)


def every(tests: list[ir.Expr]) -> ir.Expr:
    """Conditions joined by `and`."""
    return reduce(lambda rest, test: ir.Choose(BOOL, test, rest, FALSE), reversed(tests))


def some(tests: list[ir.Expr]) -> ir.Expr:
    """Conditions joined by `or`."""
    return reduce(lambda rest, test: ir.Choose(BOOL, test, TRUE, rest), reversed(tests))


def after(statements: list[ir.Stmt], value: ir.Expr) -> ir.Expr:
    """A value that is evaluated once some statements have run."""
    return ir.Inline(value.type, [*statements, ir.Return(value)]) if statements else value


def is_settled(value: ir.Expr) -> bool:
    """Whether an expression can be evaluated twice, or late, and give the same."""
    return isinstance(value, ir.Const) or (isinstance(value, ir.Load) and value.variable.kind != "state")


def share(value: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
    """An expression for the first use of a value, and one for later uses."""
    if is_settled(value):
        return value, value
    temporary = ir.Variable("", value.type)
    return ir.Bind(value.type, temporary, value), ir.load(temporary)


def keep(value: ir.Expr, statements: list[ir.Stmt]) -> ir.Expr:
    """Evaluate a value now, into a temporary, to be used later."""
    if isinstance(value, ir.Const) or (isinstance(value, ir.Load) and not value.variable.name):
        return value
    temporary = ir.Variable("", value.type)
    statements.append(ir.Assign(temporary, value))
    return ir.load(temporary)


def parts(value: ir.Expr) -> list[ir.Expr]:
    """The items of a tuple, to be evaluated in order."""
    if isinstance(value, ir.Display):
        return value.items
    first, later = share(value)
    return [ir.Part(item, later if index else first, index) for index, item in enumerate(value.type.args)]


def widen(value: ir.Expr, wanted: Type) -> ir.Expr:
    """Convert a value to a type that it fits."""
    if value.type == NEVER:
        return ir.Inline(wanted, [ir.Evaluate(value)])
    if value.type == wanted or DYNAMIC in (value.type, wanted):
        return value
    if same_layout(value.type, wanted):
        return ir.Inline(wanted, [ir.Return(value)])
    if wanted.name == "tuple":
        return ir.Display(wanted, list(map(widen, parts(value), wanted.args)))
    if isinstance(value, ir.Const) and isinstance(value.value, int) and abs(value.value) < 2**53:
        return ir.Const(wanted, float(value.value) if wanted == FLOAT else int(value.value))
    if value.type == BOOL:
        return widen(apply("bool_to_int", INT, value), wanted)
    return apply("int_to_float", FLOAT, value)


def literal(value: Any, type_: Type) -> ir.Expr:
    """The expression that builds a constant."""
    if type_.name == "tuple":
        return ir.Display(type_, list(map(literal, value, type_.args)))
    if type_.name == "dict":
        return ir.Display(type_, [each for pair in value.items() for each in map(literal, pair, type_.args)])
    if type_.args:
        return ir.Display(type_, [literal(item, type_.args[0]) for item in value])
    return ir.Const(type_, float(value) if type_ == FLOAT else int(value) if type_ == INT else value)


def unshared(value: ir.Expr) -> ir.Expr:
    """A value that is safe to store: a list param is read-only, so whoever keeps it gets a copy."""
    if isinstance(value, ir.Load) and value.variable.kind == "param" and value.type.name == "list":
        return apply("list_copy", value.type, value)
    return value
