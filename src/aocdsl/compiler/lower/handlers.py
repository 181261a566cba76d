"""The statements that catch or clean up: `try` and `with`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ...language.scopes import bound_names
from ...language.syntax_trees import has_yield, own_nodes
from ..typed.nodes import Label
from ..typed.types import UNSET
from . import core
from .control import Steps, finally_
from .generators import seeing_close
from .scope import Scope, Unsupported, kept, lowers
from .targets import assign

MOST_NESTED_CLEANUPS = 3  # Each is copied for every way into it, so nesting multiplies the code.
QUIET_METHODS = ("append", "clear", "discard", "pop")


@lowers(ast.Try, ast.TryStar)
def _try(scope: Scope, node: ast.Try | ast.TryStar) -> Steps:
    if not node.finalbody:
        return _catching(scope, node)
    if _cleanups_within(node) > MOST_NESTED_CLEANUPS:
        raise Unsupported("a `finally` is nested in others too deeply")
    last = scope.but(handled=None)  # What a bare `raise` there raises depends on the way in.
    is_quiet = all(_is_quiet(scope, each) for each in node.finalbody)

    def handle(raised: core.Local, done: Label) -> Steps:
        def cleanup(outer: Scope) -> Steps:
            return _while_handling(outer, raised, lambda inner: inner.block(node.finalbody), node)

        return cleanup(last) if is_quiet else _keeping_stop(last, raised, cleanup, node)

    steps = finally_(scope, lambda inner: _catching(inner, node), lambda: last.block(node.finalbody), handle)
    steps = [*seeing_close(scope, [*node.body, *node.handlers, *node.orelse], node), *steps]
    return steps if is_quiet else [_watch_all(scope, node), *steps]


def _keeping_stop(scope: Scope, raised: core.Local, cleanup: Callable[[Scope], Steps], at: ast.AST) -> Steps:
    """A cleanup that returns, breaks or raises would drop what `halt` or `fail` has raised, so it is raised again."""

    def is_stop(exception: core.Local) -> core.Expr:
        return scope.op("isinstance", at, core.Read(exception), scope.built_in("_Halt", at))

    def go_on() -> Steps:
        return [core.If(is_stop(raised), [core.Raise(core.Read(raised), is_again=True)])]

    return finally_(scope, cleanup, go_on, lambda new, _: [core.If(is_stop(new), [], go_on())])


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


def _catching(scope: Scope, node: ast.Try | ast.TryStar) -> Steps:
    if not node.handlers:
        return scope.block(node.body)
    if isinstance(node, ast.TryStar):
        return _catching_parts(scope, node)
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
        body = [*_handling(scope, clause, raised), *_handled(scope, clause), core.Leave(done)]
        handler.append(core.If(scope.op("isinstance", clause, core.Read(raised), classes()), body))
    attempt = core.Try(scope.block(node.body), raised, [*handler, core.Raise(core.Read(raised), is_again=True)])
    return [*opening, core.Block(done, [attempt, *scope.block(node.orelse)])]


def _catching_parts(scope: Scope, node: ast.TryStar) -> Steps:
    """Each `except*` takes its part of a group. What is left, and what they raise, is raised together at the end."""
    raised, done = core.Local("raised"), Label()
    opening: Steps = [core.Do(scope.op("chains_exceptions", node)), *seeing_close(scope, node.body, node)]
    opening.append(core.Do(scope.op("catches", node, scope.built_in("BaseException", node))))
    handler: Steps = []
    parts = kept(scope.helper("_Parts", node, core.Read(raised)), handler)
    for clause in node.handlers:
        assert clause.type
        part, failure = core.Local("part"), core.Local("failure")
        handler.append(core.Assign(part, scope.method(parts(), "take", clause, scope.value(clause.type))))
        failed = core.Do(scope.method(parts(), "add_failure", clause, core.Read(failure)))
        is_empty = scope.op("is", clause, core.Read(part), core.Const(None))
        handler.append(core.If(is_empty, [], [core.Try(_handling(scope, clause, part), failure, [failed])]))
    handler += [core.Do(scope.method(parts(), "finish", node)), core.Leave(done)]
    return [*opening, core.Block(done, [core.Try(scope.block(node.body), raised, handler), *scope.block(node.orelse)])]


def _while_handling(scope: Scope, raised: core.Local, body: Callable[[Scope], Steps], at: ast.AST) -> Steps:
    """Make an exception the one that is being handled, in a language that asks."""
    if not scope.module.chains_exceptions:
        return body(scope)
    outer = core.Local("handled outside")
    inner = scope.but(handled_outside=scope.handled_outside or outer)

    def cleanup() -> Steps:
        return [core.Do(scope.helper("_exchange_handled", at, core.Read(outer)))]

    def handle(new: core.Local, done: Label) -> Steps:
        return [core.Do(scope.helper("_note_context", at, core.Read(new))), *cleanup()]

    begin = core.Assign(outer, scope.helper("_begin_handling", at, core.Read(raised)))
    return [begin, *finally_(inner, body, cleanup, handle)]


def _handling(scope: Scope, clause: ast.ExceptHandler, raised: core.Local) -> Steps:
    name = None if clause.name in bound_names(clause.body) else clause.name
    handling = scope.but(handled=raised, handled_name=name)
    return _while_handling(handling, raised, lambda inner: _with_name(inner, clause, raised), clause)


def _with_name(scope: Scope, clause: ast.ExceptHandler, raised: core.Local) -> Steps:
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
    body: list[ast.stmt] = [ast.copy_location(ast.With(others, node.body), node)] if others else node.body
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
        is_swallowed = core.Local("is swallowed")
        leave = core.Assign(is_swallowed, scope.helper("_exit_with", node, manager(), core.Read(raised)))
        leaving = _keeping_stop(scope, raised, lambda x: _while_handling(x, raised, lambda _: [leave], node), node)
        return [*leaving, core.If(core.Read(is_swallowed), [*_handled(scope, node), core.Leave(done)])]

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
