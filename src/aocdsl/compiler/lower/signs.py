"""Which exponents are plainly not negative. An int to any other power may be a float, which makes slower code."""

from __future__ import annotations

import ast
from collections.abc import Sequence

NEVER_NEGATIVE = ("abs", "bit_count", "bit_length", "count", "len", "ord")


def is_natural(node: ast.expr, around: Sequence[ast.AST], assumed: frozenset[str] = frozenset()) -> bool:
    """`around` has all the nodes of the function. The variables that are `assumed` are being looked at already."""

    def holds(part: ast.expr) -> bool:
        return is_natural(part, around, assumed)

    match node:
        case ast.Constant(value=int()):
            return True
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in NEVER_NEGATIVE
        case ast.BinOp(op=ast.Mod()):
            return holds(node.right)
        case ast.BinOp(op=ast.BitAnd()):
            return holds(node.left) or holds(node.right)
        case ast.BinOp(op=ast.Add() | ast.Mult() | ast.FloorDiv() | ast.LShift() | ast.RShift()):
            return holds(node.left) and holds(node.right)
        case ast.Name(id=name):
            return name in assumed or _is_natural_variable(name, around, assumed | {name})
    return False


def _is_natural_variable(name: str, around: Sequence[ast.AST], assumed: frozenset[str]) -> bool:
    def is_it(node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)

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
    return is_understood and all(is_natural(each, around, assumed) for values in given for each in values)
