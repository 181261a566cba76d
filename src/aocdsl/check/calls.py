"""Checking calls: of defs, blocks and backends' classes. Built-in functions and methods are passed on."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.primitives import dynamic
from ..ir.types import BLOCK, DYNAMIC, NONE, Type, is_generic
from . import advice, containers, functions, members, overloads
from .conversions import apply

if TYPE_CHECKING:
    from .body import Body


def check(body: Body, node: ast.Call, hint: Type | None) -> ir.Expr:
    callee = node.func
    if name := functions.name_of(body, callee):
        return functions.check(body, name, node, hint)
    node = spread(body, node)
    match callee:
        case ast.Attribute():
            return members.call(body, callee, node, hint)
        case ast.Subscript(value=ast.Name() as generic) if isinstance(body.outer(generic), Type):
            return _construct(body, body.annotation(callee), node, hint)
        case ast.Name(id=name) if name not in body.names:
            meaning = body.outer(callee)
            if isinstance(meaning, ir.Function):
                return function(body, meaning, node, [])
            if isinstance(meaning, Type):
                return _construct(body, meaning, node, hint)
            if meaning is None:
                suffix = advice.on_name(name, [*body.scope.names(), *functions.NAMES])
                if name in body.checker.action_names:
                    suffix = "; an action cannot be called, so move its code into a def"
                raise body.error(callee, f"there is no function or backend called {name}{suffix}")
    return block(body, body.value(callee), node, hint)


def spread(body: Body, node: ast.Call) -> ast.Call:
    """A call with the items of each `*tuple` as its arguments."""
    return with_arguments(node, containers.spread_tuples(body, node.args))


def with_arguments(node: ast.Call, args: list[ast.expr]) -> ast.Call:
    return ast.copy_location(ast.Call(node.func, args, node.keywords), node)


def function(body: Body, callee: ir.Function, node: ast.Call, given: list[ir.Expr]) -> ir.Expr:
    """`given` are leading arguments that are already checked."""
    body.checker.require_return_type(callee, body.scope.place(node))
    signature = overloads.of_function(callee)
    usage = signature.show(callee.name)
    return overloads.call(body, [signature], usage, node, given, lambda _, type_, args: ir.Call(type_, callee, args))


def block(body: Body, callee: ir.Expr, node: ast.Call, hint: Type | None) -> ir.Expr:
    if callee.type == DYNAMIC:
        return unchecked(body, "{0}", [callee], node)
    if callee.type.name != "Block":
        raise body.error(node, f"a {callee.type} cannot be called")
    if node.args or node.keywords:
        raise body.error(node, "a block takes no arguments")
    gives = callee.type.args[0]
    if hint == NONE:  # Called as a statement.
        gives = NONE
    elif callee.type == BLOCK:
        gives = body.checker.plain_block_value(hint, body.scope.place(node))
    return apply("run_block", gives, callee)


def unchecked(body: Body, callee: str, given: list[ir.Expr], node: ast.Call, gives: Type = DYNAMIC) -> ir.Expr:
    """A call that nothing can check. `callee` is Python, in which `{0}` is the first of `given`."""
    if any(keyword.arg is None for keyword in node.keywords):
        raise body.refuse(node)
    nodes = [*node.args, *(keyword.value for keyword in node.keywords)]
    values = [*given, *(containers.storable(body, each, DYNAMIC) for each in nodes)]
    labels = [""] * (len(values) - len(node.keywords)) + [f"{keyword.arg}=" for keyword in node.keywords]
    arguments = ", ".join(f"{label}{{{index}}}" for index, label in enumerate(labels) if index)
    return ir.Apply(gives, dynamic(f"{callee}({arguments})"), values)


def _construct(body: Body, type_: Type, node: ast.Call, hint: Type | None) -> ir.Expr:
    if is_generic(type_) and hint and hint.cls is type_.cls and not is_generic(hint):
        type_ = hint
    if is_generic(type_):
        type_ = body.checker.infer_arguments(type_, node, body.value)
    if is_generic(type_):
        raise body.error(node, f"say what this {type_.name} holds, as in {type_.name}[int]()")
    init = body.checker.backend(type_).init
    if not init.params:  # Its signature cannot be read.
        return unchecked(body, "{0}", [ir.Class(DYNAMIC, type_)], node, type_)
    signature = overloads.of_function(init)
    del signature.params[init.params[0].name]
    usage = signature.show(type_.name)
    return overloads.call(body, [signature], usage, node, [], lambda _, __, args: ir.New(type_, init, args))
