"""Lowering the statements that neither branch nor define."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from ...language.rewriting import are_paired, sole_unpacking
from ...language.scopes import bound_names
from . import core
from .constants import OPERATOR_NAMES
from .generators import resumed, yielding, yielding_from
from .scope import Scope, kept, lowers
from .targets import assign, delete, subscripted


@lowers(ast.Pass, ast.Global, ast.Nonlocal)
def _nothing(scope: Scope, node: ast.stmt) -> list[core.Stmt]:
    return []


@lowers(ast.Expr)
def _expression(scope: Scope, node: ast.Expr) -> list[core.Stmt]:
    value = node.value
    if isinstance(value, ast.Constant):
        return []
    if isinstance(value, ast.IfExp):  # As an `if` statement, so that a Block called in it need not have a value.
        then, otherwise = (
            scope.block([ast.copy_location(ast.Expr(each), each)]) for each in (value.body, value.orelse)
        )
        return [core.If(scope.test(value.test), then, otherwise)]
    if isinstance(value, ast.YieldFrom):
        return yielding_from(scope, value)
    if isinstance(value, ast.Yield):
        return [*yielding(scope, value), core.Do(resumed(scope, value))]
    return [core.Do(scope.value(value))]


@lowers(ast.Assign)
def _assign(scope: Scope, node: ast.Assign) -> list[core.Stmt]:
    steps: list[core.Stmt] = []
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(parts)) if are_paired(targets, parts):
            values = [kept(scope.value(part), steps) for part in parts]
        case ast.Assign(targets=[target]):
            return assign(scope, target, scope.value(node.value), is_whole_statement=target is sole_unpacking(node))
        case _:
            targets, values = node.targets, [kept(scope.value(node.value), steps)] * len(node.targets)
    for target, value in zip(targets, values, strict=True):
        steps += assign(scope, target, value(), is_whole_statement=target is sole_unpacking(node))
    return steps


@lowers(ast.AnnAssign)
def _annotated(scope: Scope, node: ast.AnnAssign) -> list[core.Stmt]:
    return assign(scope, node.target, scope.value(node.value)) if node.value else []


@lowers("TypeAlias")
def _type_alias(scope: Scope, node: Any) -> list[core.Stmt]:
    return assign(scope, node.name, scope.built_in("_Alias", node))


@lowers(ast.AugAssign)
def _augmented(scope: Scope, node: ast.AugAssign) -> list[core.Stmt]:
    def combined(old: core.Expr) -> core.Expr:
        return scope.op("in_place", node, old, scope.value(node.value), detail=OPERATOR_NAMES[type(node.op)])

    target = node.target
    if isinstance(target, ast.Name):
        return assign(scope, target, combined(scope.value(target)))
    steps: list[core.Stmt] = []
    keeps_locals = not bound_names([node])  # With no `:=` in the statement, a local can simply be read twice.

    def held(value: core.Expr) -> Callable[[], core.Expr]:
        return partial(core.Read, value.local) if keeps_locals and isinstance(value, core.Read) else kept(value, steps)

    owner = held(scope.value(target.value))
    if isinstance(target, ast.Attribute):
        new = combined(scope.op("attribute", node, owner(), detail=target.attr))
        return [*steps, core.Do(scope.op("set_attribute", node, new, owner(), detail=target.attr))]
    getter, parts = subscripted(scope, target.slice, "get")
    indices = [held(part) for part in parts]
    new = combined(scope.op("subscript", node, owner(), *(index() for index in indices), detail=getter))
    store = scope.op("store", node, new, owner(), *(index() for index in indices), detail=getter.replace("get", "set"))
    return [*steps, core.Do(store)]


@lowers(ast.Delete)
def _delete(scope: Scope, node: ast.Delete) -> list[core.Stmt]:
    return [step for target in node.targets for step in delete(scope, target)]


@lowers(ast.Assert)
def _assert(scope: Scope, node: ast.Assert) -> list[core.Stmt]:
    failure = scope.helper("AssertionError", node, *scope.values(filter(None, [node.msg])))
    return [core.If(scope.test(node.test), [], [core.Raise(failure)])]


@lowers(ast.Raise)
def _raise(scope: Scope, node: ast.Raise) -> list[core.Stmt]:
    if node.exc:
        steps: list[core.Stmt] = []
        raised = kept(scope.op("exception", node, scope.value(node.exc)), steps)
        if node.cause:
            cause = scope.helper("_as_cause", node, scope.value(node.cause))
            chains = scope.module.chains_exceptions
            steps.append(core.Do(scope.helper("_set_cause", node, raised(), cause) if chains else cause))
        if scope.module.chains_exceptions:
            steps.append(core.Do(scope.helper("_raising", node, raised())))
        if scope.handled and isinstance(node.exc, ast.Name) and node.exc.id == scope.handled_name:
            return [*steps, core.Raise(core.Read(scope.handled), is_again=True)]
        return [*steps, core.Raise(raised())]
    if not scope.handled:
        return [core.Raise(scope.helper("_active_exception", node))]
    return [core.Raise(core.Read(scope.handled), is_again=True)]
