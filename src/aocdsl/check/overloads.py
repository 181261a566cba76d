"""Matching a call's arguments to a signature: a function's, or one of several primitives'."""

from __future__ import annotations

import ast
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ..ir import nodes as ir
from ..ir.primitives import BY_SPELLING, Primitive
from ..ir.types import Type, fits, is_generic, is_placeholder, learn, placeholder, substitute
from ..text.errors import Place
from .annotations import read_type
from .conversions import after, is_settled, keep, literal, unshared, widen

if TYPE_CHECKING:
    from collections.abc import Callable

    from .body import Body


class Signature(NamedTuple):
    params: dict[str, Type]
    defaults: dict[str, ir.Expr]
    returns: Type

    def show(self, name: str) -> str:
        params = (f"{key}: {type_}{' = ...' * (key in self.defaults)}" for key, type_ in self.params.items())
        return f"{name}({', '.join(param for param in params if not param.startswith('self:'))})"


def of_function(function: ir.Function) -> Signature:
    return Signature({param.name: param.type for param in function.params}, function.defaults, function.returns)


@cache
def of_primitive(primitive: Primitive) -> Signature:
    def read(node: ast.expr | None) -> Type:
        assert node is not None
        return read_type(node, placeholder, lambda _: Place("", 1, 1, ""))

    header = ast.parse(f"def {primitive.signature}: ...").body[0]
    assert isinstance(header, ast.FunctionDef)
    params = {argument.arg: read(argument.annotation) for argument in header.args.args}
    pairs = zip(reversed(params), map(ast.literal_eval, reversed(header.args.defaults)), strict=False)
    defaults = {
        key: ir.Const(params[key], None) if value is None else literal(value, params[key]) for key, value in pairs
    }
    return Signature(params, defaults, read(header.returns))


def first_that_fits(spelling: str, values: list[ir.Expr]) -> ir.Expr | None:
    """Apply a primitive to values that are already checked."""
    for primitive in BY_SPELLING.get(spelling, []):
        signature = of_primitive(primitive)
        if (names := _assign(signature, len(values), [])) is not None and (fitted := _fit(signature, names, values)):
            return ir.Apply(fitted[1], primitive, _in_order(signature, names, fitted[0]))
    return None


def call_primitive(body: Body, spelling: str, node: ast.Call, given: list[ir.Expr]) -> ir.Expr:
    """Check a call of a built-in function or method. `given` are leading arguments that are already checked."""
    primitives = BY_SPELLING[spelling]
    if spelling.startswith("."):
        primitives = [each for each in primitives if of_primitive(each).params["self"].name == given[0].type.name]
    options = {of_primitive(each).show(spelling.lstrip(".")): each for each in primitives}

    def build(index: int, returns: Type, args: list[ir.Expr]) -> ir.Expr:
        return ir.Apply(returns, primitives[index], args)

    return call(body, list(map(of_primitive, primitives)), " or ".join(options), node, given, build)


def call(
    body: Body,
    signatures: list[Signature],
    usage: str,
    node: ast.Call,
    given: list[ir.Expr],
    build: Callable[[int, Type, list[ir.Expr]], ir.Expr],
) -> ir.Expr:
    """Check a call against the first signature that fits; `build` gets its index, its type and the arguments."""
    nodes = [*node.args, *(keyword.value for keyword in node.keywords)]
    keywords = [keyword.arg or "**" for keyword in node.keywords]
    assigned = [_assign(signature, len(given) + len(node.args), keywords) for signature in signatures]
    candidates = [(index, names) for index, names in enumerate(assigned) if names is not None]
    if not candidates:
        raise body.error(node, f"these arguments do not fit {usage}")
    values = list(given)
    for argument in nodes:
        index, names = candidates[0]
        patterns = [signatures[index].params[name] for name in names]
        values.append(body.value(argument, substitute(patterns[len(values)], _bindings(patterns, values))))
    for index, names in candidates:
        if fitted := _fit(signatures[index], names, values):
            args, returns = fitted
            earlier: list[ir.Stmt] = []
            if names != [name for name in signatures[index].params if name in names]:
                args = [arg if is_settled(arg) else keep(arg, earlier) for arg in args]  # Evaluated as written.
            return after(earlier, build(index, returns, _in_order(signatures[index], names, args)))
    types = ", ".join(str(value.type) for value in values[len(given) if nodes else 1 :])
    suffix = "; use str() or an f-string" if usage.startswith(("emit(", "fail(")) else ""
    raise body.error(node, f"({types}) does not fit {usage}{suffix}")


def _assign(signature: Signature, positional: int, keywords: list[str]) -> list[str] | None:
    """The param that each argument goes to, or None if they do not add up."""
    names = list(signature.params)[:positional] + keywords
    is_complete = all(name in names or name in signature.defaults for name in signature.params)
    is_known = len(set(names) & set(signature.params)) == positional + len(keywords)
    return names if is_complete and is_known else None


def _bindings(patterns: list[Type], values: list[ir.Expr]) -> dict[Type, Type]:
    """A container decides what T is, before an item that may only widen to it."""
    bindings: dict[Type, Type] = {}
    for pattern, value in sorted(zip(patterns, values, strict=False), key=lambda pair: is_placeholder(pair[0])):
        learn(pattern, value.type, bindings)
    return bindings


def _fit(signature: Signature, names: list[str], values: list[ir.Expr]) -> tuple[list[ir.Expr], Type] | None:
    patterns = [signature.params[name] for name in names]
    bindings = _bindings(patterns, values)
    args = []
    for pattern, value in zip(patterns, values, strict=True):
        wanted = substitute(pattern, bindings)
        if not fits(value.type, wanted):
            return None
        is_only_read = is_generic(pattern) and not is_placeholder(pattern)
        args.append(widen(value if is_only_read else unshared(value), wanted))
    return args, substitute(signature.returns, bindings)


def _in_order(signature: Signature, names: list[str], args: list[ir.Expr]) -> list[ir.Expr]:
    by_name = signature.defaults | dict(zip(names, args, strict=True))
    return [by_name[name] for name in signature.params]
