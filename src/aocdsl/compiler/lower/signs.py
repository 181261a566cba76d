"""Which operands of `**` are plainly not negative. Any other makes slower code, for a float or a complex result."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from .scope import Binding, Scope

NEVER_NEGATIVE = ("abs", "bit_count", "bit_length", "count", "len", "ord")


def is_natural(node: ast.expr, scope: Scope, assumed: frozenset[str] = frozenset()) -> bool:
    """The variables that are `assumed` are being looked at already."""

    def holds(part: ast.expr) -> bool:
        return is_natural(part, scope, assumed)

    match node:
        case ast.Constant(value=int() | float()):
            return True
        case ast.Call(ast.Name("sum"), [ast.GeneratorExp(item) | ast.ListComp(item)], []):
            return _is_built_in("sum", scope) and holds(item)
        case ast.Call(func=ast.Name(id=name)):
            return name in NEVER_NEGATIVE and _is_built_in(name, scope)
        case ast.Call(func=ast.Attribute(attr=name)):
            return name in NEVER_NEGATIVE and not scope.module.defines(name)
        case ast.BinOp(op=ast.Mod()):
            return holds(node.right)
        case ast.BinOp(op=ast.BitAnd()):
            return holds(node.left) or holds(node.right)
        case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=int(exponent))):
            return exponent % 2 == 0 or holds(node.left)
        case ast.BinOp(left, ast.Mult(), right) if _is_same_value(left, right):
            return True
        case ast.BinOp(op=ast.Add() | ast.Mult() | ast.Div() | ast.FloorDiv() | ast.LShift() | ast.RShift()):
            return holds(node.left) and holds(node.right)
        case ast.Name(id=name):
            return name in assumed or _is_natural_variable(name, scope, assumed | {name})
    return False


def _is_built_in(name: str, scope: Scope) -> bool:
    return name not in scope.names and not scope.module.own(name)


def _is_same_value(one: ast.expr, other: ast.expr) -> bool:
    has_calls = any(isinstance(each, ast.Call | ast.NamedExpr | ast.Yield) for each in ast.walk(one))
    return not has_calls and ast.dump(one) == ast.dump(other)


def _is_natural_variable(name: str, scope: Scope, assumed: frozenset[str]) -> bool:
    """Only a local's assignments are all in sight, and only if no other function makes any."""

    def is_it(node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)

    binding, around = scope.names.get(name), scope.nodes
    if not isinstance(binding, Binding) or any(_binds_unseen(node, name) for node in around):
        return False
    given: list[Sequence[ast.expr]] = []  # For each assignment that is understood, what must not be negative.
    is_started = False
    for node in around:
        match node:
            case ast.AugAssign(target, ast.Add(), value) if is_it(target):
                given.append([value])
                continue
            case ast.Assign([target], value) if is_it(target):
                given.append([value])
            case ast.For(target, source) | ast.comprehension(target, source):
                match target, source:
                    case _, ast.Call(ast.Name("range"), bounds, []) if is_it(target):
                        given.append(bounds[::2] if len(bounds) > 1 else [])
                    case ast.Tuple([number, _]), ast.Call(ast.Name("enumerate"), [_, *start], []) if is_it(number):
                        given.append(start)
                    case _:
                        continue
            case _:
                continue
        is_started = True
    is_understood = is_started and len(given) == sum(map(is_it, around))
    return is_understood and all(is_natural(each, scope, assumed) for values in given for each in values)


def _binds_unseen(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.arg | ast.MatchAs):
        return name == (node.arg if isinstance(node, ast.arg) else node.name)
    inner = ast.walk(node) if isinstance(node, ast.FunctionDef) else [node]
    return any(isinstance(each, ast.Nonlocal) and name in each.names for each in inner)
