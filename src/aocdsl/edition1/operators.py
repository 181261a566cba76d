"""Arithmetic and comparisons."""

from __future__ import annotations

import ast

from . import arguments, containers, iteration
from .body import Body, Part
from .scope import UnknownContents
from .types import ANY, BOOL, FLOAT, INT, NUMBERS, Type, is_ordered, join, list_of, tuple_of

SYMBOLS = {"Add": "+", "Sub": "-", "Mult": "*", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**", "MatMult": "@"}
SYMBOLS |= {"LShift": "<<", "RShift": ">>", "BitAnd": "&", "BitOr": "|", "BitXor": "^"}
SYMBOLS |= {"USub": "-", "UAdd": "+", "Invert": "~"}
SYMBOLS |= {"Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "In": "in"}


def binary(body: Body, node: ast.BinOp, hint: Type | None) -> Type:
    operands = _pair(body, node.left, node.right, hint if hint and hint.args else None)
    if isinstance(node.op, ast.Pow):
        return power(body, node, node.left, node.right, operands)
    return operate(body, type(node.op).__name__, operands, node)


def unary(body: Body, node: ast.UnaryOp) -> Type:
    if isinstance(node.op, ast.Not):
        body.condition(node.operand)
        return BOOL
    return operate(body, type(node.op).__name__, [body.value(node.operand)], node)


def operate(body: Body, name: str, operands: list[Type], node: ast.AST) -> Type:
    if ANY in operands:
        return ANY
    if name == "Add" and operands[0].name == operands[1].name == "tuple":
        return tuple_of(operands[0].args + operands[1].args)
    if found := arguments.apply(f"_{name}", operands):
        return found
    may_run = any(each.args or each.cls for each in operands) or (name == "Mod" and operands[0].name == "str")
    problem = f"{SYMBOLS[name]} does not work on {' and '.join(map(str, operands))}"
    if any(each.name == "Block" for each in operands):
        raise body.mistake(node, f"{problem}; a block gives its value when it is called, as in body()")
    raise (body.refusal if may_run else body.mistake)(node, problem)


def power(body: Body, node: ast.expr | ast.AugAssign, base: ast.expr, exponent: ast.expr, types: list[Type]) -> Type:
    """Edition 1 failed where Python's power is of another type: a fraction, or a complex number."""
    type_ = operate(body, "Pow", types, node)
    known = containers.constant(exponent)
    if known is not None:
        return FLOAT if type_ == INT and known < 0 else type_
    if types[1] == type_ == INT and body.builtin(exponent) not in ("len", "abs") and not isinstance(exponent, Part):
        body.edits.call(exponent, "natural")
    elif types[1] == type_ == FLOAT and not isinstance(base, ast.Constant):
        if isinstance(node, ast.AugAssign):
            target = ast.unparse(base)
            body.edits.change(node, lambda text: f"{text}; {target} = {body.edits.name('float')}({target})")
        else:
            body.edits.call(node, "float")
    return type_


def comparison(body: Body, node: ast.Compare) -> Type:
    names = [type(operator).__name__ for operator in node.ops]
    match names, node.comparators:
        case ["In" | "NotIn"], [whole]:
            _membership(body, node.left, whole)
            return BOOL
        case ["Is" | "IsNot"], [ast.Constant(value=None)] if body.value(node.left).name in ("Block", ANY.name):
            return BOOL
    if not set(names) <= SYMBOLS.keys() - {"In"}:
        raise body.refusal(node, "edition 1 has no `is`, and `in` cannot be chained")
    types = _pair(body, node.left, node.comparators[0], None)
    for following in node.comparators[1:]:
        types.append(body.value(following, types[-1]))
    for operand in (node.left, *node.comparators):
        _leave_as_written(body, operand)
    if _compares_views(body, [node.left, *node.comparators], types):
        return BOOL
    for name, left, right in zip(names, types, types[1:], strict=False):
        common = join(left, right)
        if common is None or not (name in ("Eq", "NotEq") or common.name == "set" or is_ordered(common)):
            may_run = name in ("Eq", "NotEq") or left.cls or (left.name == right.name != "dict")
            problem = f"{left} and {right} cannot be compared with {SYMBOLS[name]}"
            raise (body.refusal if may_run else body.mistake)(node, problem)
    return BOOL


def _leave_as_written(body: Body, node: ast.expr) -> None:
    """A small number compares alike whether or not it has widened."""
    if isinstance(node, ast.List | ast.Tuple):
        for item in node.elts:
            _leave_as_written(body, item)
    elif (number := containers.constant(node)) is not None and abs(number) < 2**53:
        body.edits.forget(node)


def _compares_views(body: Body, nodes: list[ast.expr], types: list[Type]) -> bool:
    """Keys compare with keys and with sets as a set does, and are a list only beside a list."""
    calls = [node for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)]
    changes = {node: body.edits.changes.get(node) for node in calls}
    views = [node for node in calls if changes[node] and iteration.lazy(body, node) in ("keys", "items")]
    if not views or not all(node in views or type_.name == "set" for node, type_ in zip(nodes, types, strict=True)):
        return False
    for view in views:
        iteration.walk(body, view)
    return True


def _pair(body: Body, left: ast.expr, right: ast.expr, hint: Type | None) -> list[Type]:
    """Check two operands. A container that is written out takes its type from the other one, if it can."""
    try:
        first = body.value(left, hint)
    except UnknownContents:
        second = body.value(right)
        return [body.value(left, second), second]
    second = body.value(right, first if first.args else hint)
    if first.name == second.name and not join(first, second):
        first = body.value(left, second)
    return [first, second]


def _membership(body: Body, item: ast.expr, collection: ast.expr) -> None:
    if iteration.lazy(body, collection) in ("range", "keys", "values"):
        whole = list_of(iteration.walk(body, collection))
    elif (whole := body.value(collection)).cls:
        containers.special(body, whole, "__contains__", [item], item)
        return
    elif whole.name == "tuple":
        whole = list_of(iteration.common_item(body, whole, collection))
    value = body.value(item, whole.args[0] if whole.args else None)
    if not (whole.args and whole.name != "Block" and join(value, whole.args[0])) or whole in NUMBERS:
        operate(body, "In", [value, whole], item)
