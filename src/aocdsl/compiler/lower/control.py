"""Branches, loops and jumps, with the cleanups that a jump must pass through."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ..typed.nodes import Label
from . import core
from .scope import Binding, Cleanup, LoopLabels, Scope, kept, lowers
from .targets import iterable, loop_over

Steps = list[core.Stmt]


@lowers(ast.If)
def _if(scope: Scope, node: ast.If) -> Steps:
    """A chain of `elif` stays flat."""
    after = Label()
    steps: Steps = []
    rest: list[ast.stmt] = [node]
    while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
        test, rest = scope.test(branch.test), branch.orelse
        if not isinstance(test, core.Const):
            steps.append(core.If(test, [*scope.block(branch.body), core.Leave(after)]))
        elif test.value:
            rest = branch.body
            break
    return [core.Block(after, [*steps, *scope.block(rest)])]


@lowers(ast.While, ast.For)
def _loop(scope: Scope, node: ast.While | ast.For) -> Steps:
    if isinstance(node, ast.While):
        return _repeating(scope, node)
    items = iterable(scope, node.iter)
    if not scope.module.closes_generators:
        return _repeating(scope, node, items)
    steps: Steps = []  # The loop holds its iterator until it is left, even in its last round.
    iterator = kept(scope.op("iterator", node, items), steps)
    return steps + finally_(
        scope,
        lambda inner: _repeating(inner, node, iterator()),
        lambda: [core.Do(scope.helper("_keep_alive", node, iterator()))],
    )


def _repeating(scope: Scope, node: ast.While | ast.For, items: core.Expr | None = None) -> Steps:
    labels, ended = LoopLabels(Label(), Label()), Label()
    body: Steps = [core.Block(labels.again, scope.but(enclosing=(*scope.enclosing, labels)).block(node.body))]
    always_yields = any(isinstance(each, ast.Expr) and isinstance(each.value, ast.Yield) for each in node.body)
    if not (scope.module.is_library and always_yields):  # Otherwise the loop that takes its items counts them.
        body.insert(0, scope.on_line(scope.tick(node), node.body[0]))
    if isinstance(node, ast.For):
        assert items
        loop: core.Stmt = loop_over(scope, node.target, items, body)
    else:
        loop = core.Block(ended, [core.Loop([core.If(scope.test(node.test), [], [core.Leave(ended)]), *body])])
    return [core.Block(labels.after, [loop, *scope.block(node.orelse)])]


@lowers(ast.Break, ast.Continue)
def _jump(scope: Scope, node: ast.Break | ast.Continue) -> Steps:
    depth, labels = [(index, each) for index, each in enumerate(scope.enclosing) if isinstance(each, LoopLabels)][-1]
    label = labels.after if isinstance(node, ast.Break) else labels.again
    return _leaving(scope.enclosing[depth:], lambda: [core.Leave(label)])


@lowers(ast.Return)
def _return(scope: Scope, node: ast.Return) -> Steps:
    value = scope.value(node.value) if node.value else core.Const(None)
    if not any(isinstance(each, Cleanup) for each in scope.enclosing):
        return [core.Return(value)]
    steps: Steps = []
    result = kept(value, steps)
    return [*steps, *_leaving(scope.enclosing, lambda: [core.Return(result())])]


def _leaving(crossed: tuple[Cleanup | LoopLabels, ...], jump: Callable[[], Steps]) -> Steps:
    cleanups = tuple(each for each in crossed if isinstance(each, Cleanup))
    if not cleanups:
        return jump()
    label = Label()
    cleanups[-1].exits.append((label, lambda: _leaving(cleanups[:-1], jump)))
    return [core.Leave(label)]


def finally_(
    scope: Scope,
    body: Callable[[Scope], Steps],
    cleanup: Callable[[], Steps],
    handle: Callable[[core.Local, Label], Steps] | None = None,
) -> Steps:
    """`cleanup` is lowered once for each way out of the body. `handle` may take its place for exceptions."""
    opened, done, raised = Cleanup(), Label(), core.Local("raised")
    guarded = body(scope.but(enclosing=(*scope.enclosing, opened)))
    handler = [*(handle(raised, done) if handle else cleanup()), core.Raise(core.Read(raised), is_again=True)]
    steps = [core.Try(guarded, raised, handler), *cleanup(), core.Leave(done)]
    for label, onwards in opened.exits:
        steps = [core.Block(label, steps), *cleanup(), *onwards()]
    return [core.Block(done, steps)]


def holding_variables(scope: Scope, given: list[core.Local], body: Callable[[Scope], Steps], at: ast.AST) -> Steps:
    """A function's body, with holders for its variables if it needs them. See `generators.py`."""
    if not scope.module.closes_generators:
        return body(scope)
    own = [each for each in scope.names.values() if isinstance(each, Binding)]
    holders = {each.local: core.Local("holder") for each in own}
    is_set = {*given, *(each.local for each in own if each.is_cell)}
    opening: Steps = [
        core.Assign(holder, scope.op("holding", at, core.Read(local)) if local in is_set else core.Const(None))
        for local, holder in holders.items()
    ]

    def each_holder(helper: str) -> Steps:
        return [core.Do(scope.helper(helper, at, core.Read(each))) for each in holders.values()]

    def cleanup() -> Steps:
        return [*each_holder("_keep_alive"), *scope.close_dropped(at)]

    def handle(raised: core.Local, done: Label) -> Steps:
        return each_holder("_hold_in_traceback")

    return [*opening, *finally_(scope.but(holders=holders), body, cleanup, handle)]
