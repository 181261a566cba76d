"""Checking calls of built-in functions."""

from __future__ import annotations

import ast
from functools import reduce
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.primitives import BY_SPELLING, dynamic
from ..ir.types import DYNAMIC, FLOAT, INT, Type, tuple_of
from ..text.errors import did_you_mean
from . import calls, expressions, folds, members, operators, overloads
from .conversions import after, apply, integer, share

if TYPE_CHECKING:
    from .body import Body

FOLDS = ("all", "any", "dict", "enumerate", "list", "max", "min", "range", "reversed", "set", "sorted", "sum", "zip")
NAMES = {*FOLDS, "bool", "divmod", "rerun", "str", *(name for name in BY_SPELLING if name[0] not in "._")}
FROM_MATH = ("atan2", "ceil", "cos", "floor", "gcd", "lcm", "sin", "sqrt")
ONLY_IN_LANGUAGES = ("emit", "fail", "halt", "jump", "repeat", "rerun")


def name_of(body: Body, callee: ast.expr) -> str | None:
    """The built-in function that is meant by calling an expression. A state called `max` does not hide max()."""
    match callee:
        case ast.Attribute(value=ast.Name() as module, attr=name) if name in FROM_MATH:
            return name if body.outer(module) == "math" else None
        case ast.Name(id=name) if name in NAMES and name not in body.names and not body.scope.redefines(name):
            return None if body.in_backend and name in ONLY_IN_LANGUAGES else name
    return None


def check(body: Body, name: str, node: ast.Call, hint: Type | None) -> ir.Expr:
    if name in FOLDS:
        return folds.call(body, name, node, hint)
    node = calls.spread(body, node)
    match name, node.args, node.keywords:
        case "rerun", [question], _:
            return _rerun(body, question, node, hint)
        case "bool", [argument], []:
            return body.condition(argument)
        case "str", [argument], []:
            return expressions.text_of(body, body.value(argument), argument)
        case "pow", [base, exponent], []:
            return operators.combine(body, ast.Pow(), body.value(base), body.value(exponent), node)
        case "divmod", [left, right], []:
            (a, a_again), (b, b_again) = share(body.value(left)), share(body.value(right))
            quotient = operators.combine(body, ast.FloorDiv(), a, b, node)
            remainder = operators.combine(body, ast.Mod(), a_again, b_again, node)
            return ir.Display(tuple_of([quotient.type, remainder.type]), [quotient, remainder])
        case "gcd" | "lcm", [_, _, _, *_] as arguments, []:
            return reduce(lambda a, b: apply(f"int_{name}", INT, a, b), [body.expect(each, INT) for each in arguments])
        case "len" | "int" | "float" | "abs" | "round", [argument], []:
            return _on_one_value(body, name, body.value(argument), node)
    if name not in BY_SPELLING:
        raise body.error(node, f"these arguments do not fit {name}()")
    return overloads.call_primitive(body, name, node, [])


def _on_one_value(body: Body, name: str, value: ir.Expr, node: ast.Call) -> ir.Expr:
    if value.type == DYNAMIC:
        return ir.Apply({"abs": DYNAMIC, "float": FLOAT}.get(name, INT), dynamic(f"{name}({{0}})"), [value])
    if name == "len" and value.type.cls:
        return members.special(body, value, "__len__", [], node)
    if name == "len" and value.type.name == "tuple":
        return after([ir.Evaluate(value)], integer(len(value.type.args)))
    if found := overloads.first_that_fits(name, [value]):
        return found
    raise body.error(node, f"{name}() does not work on {value.type}")


def _rerun(body: Body, question: ast.expr, node: ast.Call, hint: Type | None) -> ir.Expr:
    if body.function.kind != "query":
        raise body.error(node, "rerun() belongs in a result")
    params, values = [], []
    for keyword in node.keywords:
        name = keyword.arg or "**"
        param = body.scope.lookup(name, body.scope.place(keyword))
        if not isinstance(param, ir.Variable) or param.kind != "param":
            raise body.error(keyword, f"{name} is not a param{did_you_mean(name, set(body.scope.names()) - {name})}")
        params.append(param)
        value = body.expect(keyword.value, param.type)
        values.append(apply("list_copy", value.type, value) if param.type.name == "list" else value)
    answer = body.value(question, hint)
    return ir.Rerun(answer.type, params, values, answer)
