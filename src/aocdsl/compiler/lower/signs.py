"""Which exponents are plainly not negative. An int to any other power may be a float, which makes slower code."""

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
        case ast.Constant(value=int()):
            return True
        case ast.Call(func=ast.Name(id=name)):
            return name in NEVER_NEGATIVE and name not in scope.names and not scope.module.own(name)
        case ast.Call(func=ast.Attribute(attr=name)):
            return name in NEVER_NEGATIVE and not scope.module.defines(name)
        case ast.BinOp(op=ast.Mod()):
            return holds(node.right)
        case ast.BinOp(op=ast.BitAnd()):
            return holds(node.left) or holds(node.right)
        case ast.BinOp(op=ast.Add() | ast.Mult() | ast.FloorDiv() | ast.LShift() | ast.RShift()):
            return holds(node.left) and holds(node.right)
        case ast.Name(id=name):
            return name in assumed or _is_natural_variable(name, scope, assumed | {name})
    return False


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
