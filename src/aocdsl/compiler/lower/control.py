"""Branches, loops, and the statements that catch or clean up."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ...language.scopes import own_nodes
from ..typed.nodes import Label
from ..typed.types import UNSET
from . import core
from .generators import has_yield, seeing_close
from .scope import Binding, Cleanup, LoopLabels, Scope, Unsupported, kept, lowers
from .targets import assign, iterable, loop_over

Steps = list[core.Stmt]
MOST_NESTED_CLEANUPS = 3  # Each is copied for every way into it, so nesting multiplies the code.
QUIET_METHODS = ("append", "clear", "discard", "pop")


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


@lowers(ast.Try)
def _try(scope: Scope, node: ast.Try) -> Steps:
    if not node.finalbody:
        return _catching(scope, node)
    if _cleanups_within(node) > MOST_NESTED_CLEANUPS:
        raise Unsupported("a `finally` is nested in others too deeply")
    last = scope.but(handled=None)  # What a bare `raise` there raises depends on the way in.
    steps = finally_(scope, lambda inner: _catching(inner, node), lambda: last.block(node.finalbody))
    steps = [*seeing_close(scope, [*node.body, *node.handlers, *node.orelse], node), *steps]
    return steps if all(_is_quiet(scope, each) for each in node.finalbody) else [_watch_all(scope, node), *steps]


def _cleanups_within(node: ast.AST) -> int:
    cleanup = getattr(node, "finalbody", ())
    return max((_cleanups_within(each) + (each in cleanup) for each in ast.iter_child_nodes(node)), default=0)


def _is_quiet(scope: Scope, cleanup: ast.stmt) -> bool:
    """Whether a cleanup can be skipped, without that showing, when an exception ends the run."""
    quiet_methods = [name for name in QUIET_METHODS if not scope.module.defines(name)]
    return not any(
        isinstance(node, ast.Raise | ast.Return | ast.Break | ast.Continue | ast.While | ast.Assert)
        or (isinstance(node, ast.Call) and getattr(node.func, "attr", None) not in quiet_methods)
        for node in ast.walk(cleanup)
    )


def _watch_all(scope: Scope, at: ast.AST) -> core.Stmt:
    """Have every exception unwind, where it would otherwise end the run at once."""
    return core.Do(scope.op("catches", at, scope.built_in("_Unwinding", at)))


def _catching(scope: Scope, node: ast.Try) -> Steps:
    if not node.handlers:
        return scope.block(node.body)
    raised, done = core.Local("raised"), Label()
    opening: Steps = []
    handler: Steps = []
    for clause in node.handlers:
        if any(isinstance(each, ast.Call | ast.NamedExpr) for each in own_nodes(filter(None, [clause.type]))):
            raise Unsupported("an except is compiled only with classes that are named")

        def classes(written: ast.expr | None = clause.type) -> core.Expr:
            return scope.value(written) if written else scope.built_in("BaseException", node)

        opening.append(core.Do(scope.op("catches", clause, classes())))
        opening += seeing_close(scope, node.body, clause, classes())
        body = [*_handling(scope.but(handled=raised), clause, raised), *_handled(scope, clause), core.Leave(done)]
        handler.append(core.If(scope.op("isinstance", clause, core.Read(raised), classes()), body))
    attempt = core.Try(scope.block(node.body), raised, [*handler, core.Raise(core.Read(raised), is_again=True)])
    return [*opening, core.Block(done, [attempt, *scope.block(node.orelse)])]


def _handling(scope: Scope, clause: ast.ExceptHandler, raised: core.Local) -> Steps:
    """The name after `as` is deleted on every way out, which is spelled out only where that could show."""
    if not (name := clause.name):
        return scope.block(clause.body)
    named = scope.store(name, core.Read(raised), clause)

    def forget() -> Steps:
        return scope.store(name, core.Const(UNSET), clause)

    if _is_read_outside_handlers(scope, name):
        return [*named, *finally_(scope, lambda inner: inner.block(clause.body), forget)]
    return [*named, *scope.block(clause.body), *forget()]


def _is_read_outside_handlers(scope: Scope, name: str) -> bool:
    within = set(own_nodes(each for each in scope.nodes if isinstance(each, ast.ExceptHandler) and each.name == name))
    uses = (each for each in scope.nodes if isinstance(each, ast.Name) and each.id == name)
    return not scope.nodes or any(each not in within for each in uses)


def _handled(scope: Scope, at: ast.AST) -> Steps:
    return [core.Do(scope.helper("_drop_traceback", at))] if scope.module.closes_generators else []


@lowers(ast.With)
def _with(scope: Scope, node: ast.With) -> Steps:
    first, *others = node.items
    body = [ast.copy_location(ast.With(others, node.body), node)] if others else node.body
    match first:
        case ast.withitem(ast.Call(func, [label], []), None) if scope.is_built_in(func, "frame"):
            return _in_frame(scope, node, label, body)
    steps = [_watch_all(scope, node), *seeing_close(scope, node.body, node)]
    manager = kept(scope.value(first.context_expr), steps)
    entered = scope.helper("_enter_with", node, manager())
    given = kept(entered, steps)

    def guarded(inner: Scope) -> Steps:
        return [*(assign(inner, first.optional_vars, given()) if first.optional_vars else []), *inner.block(body)]

    def handle(raised: core.Local, done: Label) -> Steps:
        is_swallowed = scope.helper("_exit_with", node, manager(), core.Read(raised))
        return [core.If(is_swallowed, [*_handled(scope, node), core.Leave(done)])]

    def cleanup() -> Steps:
        return [core.Do(scope.helper("_leave_with", node, manager()))]

    return [*steps, *finally_(scope, guarded, cleanup, handle)]


def _in_frame(scope: Scope, node: ast.With, label: ast.expr, body: list[ast.stmt]) -> Steps:
    """A frame shows only in a failure, so an exception that nothing catches has no need to unwind through it."""

    def close() -> Steps:
        return [core.Do(scope.helper("_close_frame", node))]

    text = scope.helper("str", node, scope.value(label))
    if has_yield(body):  # It would stay open while the generator is paused.
        return [core.Do(text), *scope.block(body)]
    return [core.Do(scope.helper("_open_frame", node, text)), *finally_(scope, lambda inner: inner.block(body), close)]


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
