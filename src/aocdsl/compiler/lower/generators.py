"""`yield`, and what it takes to close a generator at the moment when CPython would.

A generator that is dropped while a `finally` is open in it runs that `finally`. The runtime only queues such a
generator, since other code must not run in the middle of a release, and the queue is emptied before each statement and
after each call. Native code also frees a value at its last use, so each variable gets a *holder*, which keeps the value
until the variable is assigned again or its function ends. A language with no such generator has none of this.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable

from ...language.syntax_trees import has_yield
from . import core
from .scope import Scope, kept, lowers


def resumed(scope: Scope, at: ast.AST) -> core.Expr:
    """What is sent to a generator as it goes on. This raises what is thrown into it."""
    return core.Const(None) if scope.module.is_library else scope.op("resumed", at)


def _pausing(scope: Scope, item: core.Expr, at: ast.AST) -> list[core.Stmt]:
    """The exception that a generator is handling does not show while it is paused."""
    if not (outer := scope.handled_outside):
        return [core.Yield(item)]
    steps: list[core.Stmt] = []
    given = kept(item, steps)
    own = kept(scope.helper("_exchange_handled", at, core.Read(outer)), steps)
    return [*steps, core.Yield(given()), core.Assign(outer, scope.helper("_exchange_handled", at, own()))]


def yielding(scope: Scope, node: ast.Yield) -> list[core.Stmt]:
    return _pausing(scope, scope.value(node.value) if node.value else core.Const(None), node)


@lowers(ast.Yield)
def _yield(scope: Scope, node: ast.Yield) -> core.Expr:
    return core.Inline(yielding(scope, node), resumed(scope, node))


def yielding_from(scope: Scope, node: ast.YieldFrom) -> list[core.Stmt]:
    item, items = core.Local("item"), scope.value(node.value)
    if not scope.module.is_library:
        items = scope.op("delegate", node, items, detail=scope.is_managed)
    return [core.For(item, items, _pausing(scope, core.Read(item), node)), core.Do(resumed(scope, node))]


@lowers(ast.YieldFrom)
def _yield_from(scope: Scope, node: ast.YieldFrom) -> core.Expr:
    return core.Inline(yielding_from(scope, node), scope.op("returned", node))


def without_stop(scope: Scope, body: list[core.Stmt], at: ast.AST) -> list[core.Stmt]:
    """A StopIteration that leaves a generator becomes a RuntimeError."""
    if scope.module.is_library:
        return body
    raised = core.Local("raised")
    check = core.Do(scope.helper("_leaves_generator", at, core.Read(raised)))
    return [core.Try(body, raised, [check, core.Raise(core.Read(raised), is_again=True)], is_for_stop=True)]


def generator_body(scope: Scope, body: list[core.Stmt], at: ast.AST) -> list[core.Stmt]:
    return body if scope.module.is_library else [core.Do(scope.op("own_generator", at)), *without_stop(scope, body, at)]


def seeing_close(scope: Scope, guarded: Iterable[ast.AST], at: ast.AST, *classes: core.Expr) -> list[core.Stmt]:
    """Note that a generator may pause under a cleanup, or under a handler for these classes."""
    if scope.module.is_library or scope.is_managed or not has_yield(guarded):
        return []
    return [core.Do(scope.op("sees_close", at, *classes))]


def then_closing(scope: Scope, call: core.Expr, at: ast.AST) -> core.Expr:
    if not scope.module.closes_generators:
        return call
    steps: list[core.Stmt] = []
    result = kept(call, steps)
    return core.Inline([*steps, *scope.close_dropped(at)], result())
