"""Expressions whose values are known before anything runs."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from ..typed.types import Kind, tuple_kind
from . import core
from .scope import Scope, uncompiled

OPERATOR_NAMES: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod"},
    **{ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.MatMult: "matmul"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
}
LARGEST_FOLDED_EXPONENT = 256


def constant(scope: Scope, node: ast.expr) -> core.Const | None:
    match node:
        case ast.Constant(value=int() | float() | str() | None as value):
            return core.Const(value)
        case ast.Tuple(elts=[]):
            return core.Const(tuple_kind(0))
        case ast.Name(id=name):
            meaning = scope.meaning(name)
            return meaning if isinstance(meaning, core.Const) and not uncompiled(meaning) else None
        case ast.Attribute(value=owner, attr=name):
            module = meaning_of(constant(scope, owner))
            member = module.own(name) if hasattr(module, "own") else getattr(module, "nested", {}).get(name)
            return member if isinstance(member, core.Const) and not uncompiled(member) else None
        case ast.Subscript(value=owner) if isinstance(cls := meaning_of(constant(scope, owner)), core.Class):
            return core.Const(cls.alias_kind) if _is_generic(cls) else None
        case ast.UnaryOp(op=op) if type(op) in OPERATOR_NAMES:
            return folded(OPERATOR_NAMES[type(op)], [constant(scope, node.operand)])
        case ast.BinOp(op=op) if right := constant(scope, node.right):
            return folded(OPERATOR_NAMES[type(op)], [constant(scope, node.left), right])
    return None


def meaning_of(value: object) -> Any:
    """The class, the function or the module that a constant stands for."""
    return value.value.meaning if isinstance(value, core.Const) and isinstance(value.value, Kind) else None


def library_name(scope: Scope, node: ast.expr) -> str | None:
    """Which of the library's functions an expression names, under whatever name it was imported."""
    code = meaning_of(constant(scope, node))
    return code.name if isinstance(code, core.Code) and code.is_library else None


def _is_generic(cls: core.Class) -> bool:
    """Whether it takes a subscript, as in `list[int]`."""
    inherited = {each.name for each in cls.ancestors if each.is_library} - {"ABC", "BaseException", "Exception"}
    return bool(inherited) and not inherited & {"Enum", "float", "int", "str"}


def folded(name: str, operands: list[Any]) -> core.Const | None:
    values = [each.value for each in operands if isinstance(each, core.Const) and isinstance(each.value, int | float)]
    if len(values) < len(operands) or (name in ("pow", "lshift") and abs(values[1]) > LARGEST_FOLDED_EXPONENT):
        return None
    function: Callable[..., Any] = getattr(operator, f"__{name}__")
    try:
        result = function(*values)
    except (ArithmeticError, TypeError, ValueError):
        return None
    is_modest = isinstance(result, float) or (isinstance(result, int) and result.bit_length() <= 4096)
    return core.Const(result) if is_modest else None


def is_folded_by_python(node: ast.expr) -> bool:
    """Whether Python's compiler makes a constant of something, or of all that a set's display holds."""
    parts = ast.Constant | ast.Tuple | ast.UnaryOp | ast.BinOp | ast.unaryop | ast.operator | ast.Load
    return all(isinstance(each, parts) or (each is node and isinstance(each, ast.Set)) for each in ast.walk(node))
