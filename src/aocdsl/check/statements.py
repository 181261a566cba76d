"""Checking statements."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.types import BOOL, NEVER, NONE
from . import assignments, containers, expressions, flow, iteration
from .conversions import FALSE, TRUE, apply, every, negate, some, string
from .flow import Edge, Loop

if TYPE_CHECKING:
    from .body import Body


def check(body: Body, node: ast.stmt, out: list[ir.Stmt]) -> None:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            pass
        case ast.Expr(value=ast.BoolOp() | ast.IfExp() | ast.ListComp() as steering):
            out.extend(_for_its_effects(body, steering))
        case ast.Expr():
            value = body.expr(node.value, NONE)
            out.append(ir.Evaluate(value))
            body.is_reachable &= value.type != NEVER
        case ast.Assign():
            assignments.plain(body, node, out)
        case ast.AnnAssign():
            assignments.annotated(body, node, out)
        case ast.AugAssign():
            assignments.augmented(body, node, out)
        case ast.Delete(targets=targets) if all(isinstance(target, ast.Subscript) for target in targets):
            out.extend(containers.delete(body, target) for target in targets if isinstance(target, ast.Subscript))
        case ast.If():
            _if(body, node, out)
        case ast.While() | ast.For():
            _loop(body, node, out)
        case ast.Break() | ast.Continue():
            _leave_loop(body, node, out)
        case ast.Return():
            _return(body, node, out)
        case ast.Raise() | ast.Assert() if body.in_backend:
            _raise(body, node, out)
        case _:
            raise body.refuse(node)


def _for_its_effects(body: Body, node: ast.expr) -> list[ir.Stmt]:
    """An expression whose value is dropped, so that its parts need none, as in `x and jump(2)`."""
    match node:
        case ast.BoolOp(op=operator, values=[*tests, last]):
            conditions = list(map(body.condition, tests))
            goes_on = every(conditions) if isinstance(operator, ast.And) else negate(some(conditions))
            return [ir.If(goes_on, _for_its_effects(body, last), [])]
        case ast.IfExp():
            test = body.condition(node.test)
            return [ir.If(test, _for_its_effects(body, node.body), _for_its_effects(body, node.orelse))]
        case ast.ListComp(elt=element):
            loop, innermost, effects = iteration.clauses(body, node, lambda: _for_its_effects(body, element))
            innermost += effects
            return loop
        case ast.Constant():
            return []
    return [ir.Evaluate(body.expr(node, NONE))]


def _raise(body: Body, node: ast.Raise | ast.Assert, out: list[ir.Stmt]) -> None:
    """A backend's refusal, which becomes an error at the current instruction."""

    def failure(message: ast.expr | None) -> ir.Stmt:
        text = expressions.text_of(body, body.value(message), message) if message else string("assertion failed")
        return ir.Evaluate(apply("run_fail", NEVER, text))

    match node:
        case ast.Assert():
            out.append(ir.If(negate(body.condition(node.test)), [failure(node.msg)], []))
        case ast.Raise(exc=ast.Call(func=ast.Name(), args=[message], keywords=[])):
            out.append(failure(message))
            body.is_reachable = False
        case _:
            raise body.error(node, "only a raise with one message compiles")


def _branch(body: Body, names: flow.Names, fill: Callable[[list[ir.Stmt]], object], out: list[ir.Stmt]) -> list[Edge]:
    """Check one way through a statement, and give its edge to what follows, if it gets that far."""
    body.names, body.is_reachable = dict(names), True
    fill(out)
    return [Edge(body.names, out)] if body.is_reachable else []


def _rejoin(body: Body, edges: list[Edge], was_reachable: bool) -> None:
    if edges:
        body.names = flow.meet(edges, body.variable_for)
        flow.convert_along(edges, body.names)
    body.is_reachable = was_reachable and bool(edges)


def _if(body: Body, node: ast.If, out: list[ir.Stmt]) -> None:
    """Each `elif` is taken in a loop, since there may be one for each of hundreds of opcodes."""
    before, was_reachable = body.names, body.is_reachable
    edges: list[Edge] = []
    rest: list[ast.stmt] = [node]
    while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
        body.names = before
        statement = ir.If(body.condition(branch.test), [], [])
        edges += _branch(body, before, partial(body.block, branch.body), statement.then)
        out.append(statement)
        rest, out = branch.orelse, statement.otherwise
    edges += _branch(body, before, partial(body.block, rest), out)
    _rejoin(body, edges, was_reachable)


def _loop(body: Body, node: ast.While | ast.For, out: list[ir.Stmt]) -> None:
    """Check a loop again until the names at its head agree with those that come round to it."""
    entry, was_reachable = Edge(body.names, []), body.is_reachable
    head = entry.names
    broke = ir.Variable("", BOOL) if node.orelse else None
    while True:
        loop = Loop([], [], broke)
        body.loops.append(loop)
        statement, edges = _iteration(body, node, entry.names, head)
        body.loops.pop()
        edges = [entry, *edges, *loop.continues, *loop.breaks]
        merged = flow.meet(edges, body.variable_for)
        if all(merged[name] == head[name] for name in head):
            break
        head = {name: merged[name] for name in head}
    flow.convert_along(edges, merged)
    out += [*entry.statements, *([ir.Assign(broke, FALSE)] if broke else []), statement]
    is_endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and bool(node.test.value)
    after_breaks = flow.meet(loop.breaks, body.variable_for)
    assigned = dict(merged)
    for name, meaning in after_breaks.items():
        if isinstance(meaning, flow.Local) and isinstance(common := merged[name], flow.Local):
            assigned[name] = flow.Local(common.variable, meaning.is_certain)
    body.names = assigned if is_endless else merged
    body.is_reachable = was_reachable and (bool(loop.breaks) or not is_endless)
    if broke:
        otherwise = ir.If(ir.load(broke), [], [])
        out.append(otherwise)
        edges = [Edge(assigned, otherwise.then)] if loop.breaks else []
        edges += _branch(body, merged, partial(body.block, node.orelse), otherwise.otherwise)
        _rejoin(body, edges, was_reachable)


def _iteration(
    body: Body, node: ast.While | ast.For, entry: flow.Names, head: flow.Names
) -> tuple[ir.Stmt, list[Edge]]:
    if isinstance(node, ast.While):
        body.names = head
        repeat = ir.While(body.condition(node.test), [], is_written=True)
        return repeat, _branch(body, head, partial(body.block, node.body), repeat.body)
    body.names = entry
    inner: list[ir.Stmt] = []
    source = node.iter
    if isinstance(source, ast.GeneratorExp) and len(source.generators) == 1:
        items: list[ir.Expr] = []

        def place_body(item: ir.Expr) -> list[ir.Stmt]:
            items.append(item)
            return [ir.If(TRUE, inner, [])]

        statement = iteration.each(body, source, place_body)[0]
        found = iteration.Walk([], items[0])
    else:
        found = iteration.walk(body, source)
        statement = ir.For(found.cursors, inner, is_written=True)

    def fill(into: list[ir.Stmt]) -> None:
        assignments.bind_loop_target(body, node.target, found, into, is_private=False)
        body.block(node.body, into)

    return statement, _branch(body, head, fill, inner)


def _leave_loop(body: Body, node: ast.Break | ast.Continue, out: list[ir.Stmt]) -> None:
    if not body.loops:
        raise body.error(node, f"{ast.unparse(node)} is outside a loop")
    loop = body.loops[-1]
    jump = ir.Break() if isinstance(node, ast.Break) else ir.Continue()
    if loop.broke and isinstance(node, ast.Break):
        out.append(ir.Assign(loop.broke, TRUE))
    out.append(jump)
    (loop.breaks if isinstance(node, ast.Break) else loop.continues).append(Edge(dict(body.names), out, jump))
    body.is_reachable = False


def _return(body: Body, node: ast.Return, out: list[ir.Stmt]) -> None:
    wanted = None if body.returned is not None else body.function.returns
    value = body.expr(node.value, wanted) if node.value else ir.Const(NONE, None)
    statement = ir.Return(value)
    if body.returned is not None:
        body.returned[node] = statement
    elif wanted:
        statement.value = body.fit(value, wanted, node.value or node)
    out.append(statement)
    body.is_reachable = False
