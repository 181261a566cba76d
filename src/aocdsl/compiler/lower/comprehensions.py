"""Comprehensions as loops, and generator expressions as functions."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ...language.scopes import bound_names
from ...language.syntax_trees import Comprehension, inside
from ..typed.nodes import Label
from ..typed.types import DICT, LIST, SET, UNSET
from . import core
from .captures import captured_by, lasting_closures
from .generators import generator_body, resumed, without_stop
from .live_ranges import split_live_ranges
from .scope import Binding, Scope, Unsupported, kept, lowers, negated
from .targets import iterable, loop_over

LAZY = ("enumerate", "filter", "map", "range", "reversed", "zip")
FILLED = {"list": (LIST, "_append"), "set": (SET, "_include"), "dict": (DICT, "_add_entry")}
KEEPERS = {"min": "_least_yet", "max": "_most_yet"}
Innermost = Callable[[Scope], list[core.Stmt]]


def loops(
    scope: Scope,
    node: Comprehension,
    walked: core.Expr,
    innermost: Innermost,
    is_folded: bool = False,
    done: Label | None = None,
) -> list[core.Stmt]:
    """`is_folded` says that the loops stand for a generator, which would not let a StopIteration through.

    `innermost` may end them all by leaving `done`.
    """
    _refuse_async(node)
    inner = (scope.function or scope).but()
    names = bound_names(clause.target for clause in node.generators)
    cells = {name for closure in lasting_closures(inner, inside(node)) for name in captured_by(closure)}
    opening = inner.declare(names, cells, node)
    body = innermost(inner)
    for clause in reversed(node.generators):
        for condition in reversed(clause.ifs):
            body = [core.If(inner.test(condition), body)]
        items = walked if clause is node.generators[0] else iterable(inner, clause.iter)
        if is_folded and clause is node.generators[0]:
            body = without_stop(inner, body, node)
        body = [loop_over(inner, clause.target, items, [inner.tick(node), *body])]
    if done:
        body = [core.Block(done, body)]
    if not scope.module.is_library:  # Its variables let go of their values, which a finaliser could tell.
        body += (step for name in sorted(names - cells) for step in inner.store(name, core.Const(UNSET), node))
    return [*opening, *body]


def _refuse_async(node: Comprehension) -> None:
    if any(clause.is_async for clause in node.generators):
        raise Unsupported("async code is not compiled")


@lowers(ast.ListComp, ast.SetComp, ast.DictComp)
def _container(scope: Scope, node: Comprehension, is_set: bool = False) -> core.Expr:
    """A generator expression gives the list of its items, or else their set."""
    made_by = ast.SetComp if is_set else type(node)
    kind, adder = {ast.DictComp: (DICT, "__setitem__"), ast.SetComp: (SET, "add")}.get(made_by, (LIST, "append"))
    parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
    steps: list[core.Stmt] = []
    made = kept(scope.op("make", node, detail=(kind, [])), steps)

    def add(inner: Scope) -> list[core.Stmt]:
        return [core.Do(inner.method(made(), adder, node, *inner.values(parts)))]

    walked = iterable(scope, node.generators[0].iter)
    return core.Inline([*steps, *loops(scope, node, walked, add, isinstance(node, ast.GeneratorExp))], made())


@lowers(ast.GeneratorExp)
def _generator(scope: Scope, node: ast.GeneratorExp) -> core.Expr:
    """What it shares is passed to it, so it needs no closure."""
    _refuse_async(node)
    outer = scope.function or scope
    shared = {name: each for name in sorted(captured_by(node)) if isinstance(each := outer.names.get(name), Binding)}

    def lower() -> core.Body:
        own = {name: Binding(core.Local(name), each.is_cell) for name, each in shared.items()}
        inner, walked = outer.but(names={**outer.names, **own}, enclosing=()), core.Local("walked")

        def give(inmost: Scope) -> list[core.Stmt]:
            return [core.Yield(inmost.value(node.elt)), core.Do(resumed(inmost, node))]

        body = generator_body(inner, loops(inner, node, core.Read(walked), give), node)
        return split_live_ranges([walked, *(each.local for each in own.values())], body, is_generator=True)

    params = [core.Param(name, "positional") for name in ("", *shared)]
    code = core.Code("<genexpr>", params, lower, is_library=scope.module.is_library, is_copied=True)
    code.path = scope.path
    args = [iterable(scope, node.generators[0].iter), *(core.Read(each.local) for each in shared.values())]
    return scope.call(core.Const(code.kind), node, *args)


def _lists_all(scope: Scope, function: ast.expr) -> bool:
    is_join = (
        isinstance(function, ast.Attribute) and function.attr == "join" and isinstance(function.value, ast.Constant)
    )
    return is_join or scope.is_built_in(function, "list", "tuple", "sorted")


def _filled(scope: Scope, call: ast.Call, items: core.Expr) -> core.Expr:
    kind, adder = FILLED[str(scope.built_in_name(call.func))]
    steps: list[core.Stmt] = []
    made, item = kept(scope.op("make", call, detail=(kind, [])), steps), core.Local("item")
    count, add = scope.helper("_iterate", call), scope.helper(adder, call, made(), core.Read(item))
    return core.Inline([*steps, core.For(item, items, [core.Do(count), core.Do(add)])], made())


def folded_call(scope: Scope, node: ast.Call) -> core.Expr | None:
    """`sum`, `min`, `any` or the like of a generator expression, or a container of something lazy, as a plain loop."""
    match node:
        case ast.Call(args=[ast.GeneratorExp() as items], keywords=[]) if _lists_all(scope, node.func):
            listed = _container(scope, items)
            if isinstance(node.func, ast.Attribute):
                return scope.method(scope.value(node.func.value), node.func.attr, node, listed)
            is_list = scope.is_built_in(node.func, "list")
            return listed if is_list else scope.call(scope.value(node.func), node, listed)
        case ast.Call(args=[ast.GeneratorExp() as items], keywords=[]) if scope.is_built_in(node.func, "set"):
            return _container(scope, items, is_set=True)
        case ast.Call(args=[ast.Call(func=maker) as lazy], keywords=[]) if scope.is_built_in(maker, *LAZY):
            if scope.is_built_in(node.func, *FILLED):
                return _filled(scope, node, scope.value(lazy))
        case ast.Call(args=[ast.GeneratorExp() as items], keywords=[]) if scope.is_built_in(node.func, "sum"):
            total = core.Local("total")

            def add(inner: Scope) -> list[core.Stmt]:
                return [core.Assign(total, inner.helper("_summed", node, core.Read(total), inner.value(items.elt)))]

            body = loops(scope, items, iterable(scope, items.generators[0].iter), add, is_folded=True)
            first = core.Assign(total, scope.helper("_sum_from", node, core.Const(0)))
            return core.Inline([first, *body], scope.helper("_sum_of", node, core.Read(total)))
        case ast.Call(args=[ast.GeneratorExp() as items], keywords=[]) if scope.is_built_in(node.func, *KEEPERS):
            best, name = core.Local("best"), str(scope.built_in_name(node.func))

            def keep(inner: Scope) -> list[core.Stmt]:
                return [core.Assign(best, inner.helper(KEEPERS[name], node, core.Read(best), inner.value(items.elt)))]

            body = loops(scope, items, iterable(scope, items.generators[0].iter), keep, is_folded=True)
            first = core.Assign(best, scope.helper("_none_yet", node))
            return core.Inline([first, *body], scope.helper("_best_found", node, core.Const(name), core.Read(best)))
        case ast.Call(args=[ast.GeneratorExp() as items], keywords=[]) if scope.is_built_in(node.func, "any", "all"):
            verdict, decided, is_any = core.Local("verdict"), Label(), scope.is_built_in(node.func, "any")

            def decide(inner: Scope) -> list[core.Stmt]:
                test = inner.test(items.elt)
                leave = [core.Assign(verdict, core.Const(is_any)), core.Leave(decided)]
                return [core.If(test if is_any else negated(test), leave)]

            body = loops(scope, items, iterable(scope, items.generators[0].iter), decide, is_folded=True, done=decided)
            first = core.Assign(verdict, core.Const(not is_any))
            return core.Inline([first, *body], core.Read(verdict))
    return None
