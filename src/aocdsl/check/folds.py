"""Comprehensions and the functions that consume an iterable, each spelled out as a loop."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.types import BOOL, DYNAMIC, FLOAT, INT, NEVER, NONE, NUMBERS, Type, fits, is_generic, is_ordered, join
from . import calls, containers, expressions, iteration, operators
from .annotations import well_formed
from .conversions import (
    FALSE,
    TRUE,
    Checked,
    after,
    apply,
    integer,
    keep,
    negate,
    parts,
    perform,
    string,
    unshared,
    widen,
)
from .flow import Local

if TYPE_CHECKING:
    from .body import Body

ADDERS = {"list": "list_append", "set": "set_add", "dict": "dict_set"}
KEYWORDS = {"sorted": ("key", "reverse"), "min": ("key", "default"), "max": ("key", "default"), "sum": ("start",)}

Visit = Callable[[list[ir.Expr]], list[ir.Stmt]]


def call(body: Body, name: str, node: ast.Call, hint: Type | None) -> ir.Expr:
    if name in ("range", "enumerate", "zip", "reversed"):
        return to_list(body, node, hint)
    options = {keyword.arg: keyword.value for keyword in node.keywords}
    match name, node.args:
        case "min" | "max", [ast.Starred(value=items)]:
            node = calls.with_arguments(node, [items])
    node = calls.spread(body, node)
    if all(option in KEYWORDS.get(name, ()) for option in options):
        match name, node.args:
            case "list" | "set" | "dict", []:
                return containers.empty(body, name, hint, node)
            case "list", [items]:
                return to_list(body, items, hint)
            case "set" | "dict", [items]:
                return gather(body, name, items, hint)
            case "sorted", [items]:
                return _sorted(body, items, node, hint)
            case "any" | "all", [items]:
                return _search(body, items, name == "any")
            case "sum", [items, *start] if len(start) + len(options) <= 1:
                return _sum(body, items, next(iter([*start, *options.values()]), None))
            case "min" | "max", [items]:
                return _extreme(body, name, items, options)
            case "min" | "max", [_, _, *_] as several if "key" in options:
                return _extreme(body, name, ast.copy_location(ast.List(several, ast.Load()), node), options)
            case "min" | "max", [_, _, *_] as several if not options:
                return _extreme_of_several(body, name, containers.alike(body, several, None), node)
    raise body.error(node, f"these arguments do not fit {name}()")


def comprehension(body: Body, node: iteration.Comprehension, hint: Type | None, sorts_sets: bool = False) -> ir.Expr:
    kind = "dict" if isinstance(node, ast.DictComp) else "set" if isinstance(node, ast.SetComp) else "list"
    sorts_sets |= kind == "set"
    nodes = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]

    def loop(add: Visit) -> list[ir.Stmt]:
        hints = _hints(kind, hint)
        whole, innermost, values = iteration.clauses(body, node, lambda: [*map(body.value, nodes, hints)], sorts_sets)
        innermost += add(values)
        return whole

    return _collect(body, kind, loop, hint, node)


def to_list(body: Body, node: ast.expr, hint: Type | None, copy: bool = True, any_order: bool = False) -> ir.Expr:
    """An iterable's items. Without `copy`, a list stands for itself."""
    if isinstance(node, ast.GeneratorExp | ast.ListComp | ast.List):
        return body.value(node, hint)
    found = iteration.walk(body, node, any_order)
    quick = iteration.listed(found)
    if quick and not (hint and hint.name == "list" and hint.args[0] in NUMBERS and hint != quick.type):
        return quick if copy or found.cursors[0].kind == "range" else found.cursors[0].operands[0]
    return _list_of_walk(body, found, hint, node)


def gather(body: Body, kind: str, items: ast.expr, hint: Type | None) -> ir.Expr:
    """`set(items)` or `dict(pairs)`."""
    if isinstance(items, ast.List) and not items.elts:
        return containers.empty(body, kind, hint, items)
    if kind == "dict" and (table := body.value(items)).type.name == "dict":
        return apply("dict_copy", table.type, table)

    def loop(add: Visit) -> list[ir.Stmt]:
        def visit(item: ir.Expr) -> list[ir.Stmt]:
            if kind == "dict" and (item.type.name != "tuple" or len(item.type.args) != 2):
                raise body.error(items, "dict() takes pairs of a key and a value")
            return add(parts(item) if kind == "dict" else [item])

        return iteration.each(body, items, visit, any_order=kind == "set")

    return _collect(body, kind, loop, hint, items)


def sort(body: Body, items: ir.Expr, node: ast.Call) -> ir.Expr:
    """Sort a list in place, by the `key` and `reverse` of a call."""
    options = {keyword.arg: keyword.value for keyword in node.keywords}
    statements: list[ir.Stmt] = []
    items = keep(items, statements)
    reverse = keep(body.condition(options.pop("reverse")), statements) if "reverse" in options else FALSE
    if key := options.pop("key", None):
        found = iteration.over(body, items, node)
        keys = _list_of_walk(body, found._replace(item=_key(body, key, found.item)), None, key)
        statements.append(perform("list_sort_by", items, keys, reverse))
    else:
        keys = items
        statements.append(perform("list_sort", items, reverse))
    if options or not is_ordered(keys.type):
        raise body.error(node, "sorting takes a key and reverse" if options else f"a {keys.type} cannot be sorted")
    return ir.Inline(NONE, statements)


def _hints(kind: str, hint: Type | None) -> list[Type | None]:
    if hint and hint.name == kind:
        return [None if is_generic(inner) else inner for inner in hint.args]
    return [None, None] if kind == "dict" else [None]


def _sorted(body: Body, items: ast.expr, node: ast.Call, hint: Type | None) -> ir.Expr:
    if isinstance(items, ast.GeneratorExp | ast.ListComp):
        listed = comprehension(body, items, hint, sorts_sets=True)
    elif any(keyword.arg == "key" for keyword in node.keywords):  # Ties keep the order that the items come in.
        listed = _list_of_walk(body, iteration.walk_sorted(body, items), hint, items)
    else:
        listed = to_list(body, items, hint, any_order=True)
    statements: list[ir.Stmt] = []
    result = keep(listed, statements)
    return after([*statements, ir.Evaluate(sort(body, result, node))], result)


def _list_of_walk(body: Body, found: iteration.Walk, hint: Type | None, node: ast.AST) -> ir.Expr:
    return _collect(body, "list", lambda add: [ir.For(found.cursors, add([found.item]))], hint, node)


def _collect(
    body: Body, kind: str, loop: Callable[[Visit], list[ir.Stmt]], hint: Type | None, node: ast.AST
) -> ir.Expr:
    result = ir.Variable("", NEVER)

    def add(values: list[ir.Expr]) -> list[ir.Stmt]:
        pairs = zip(map(unshared, values), _hints(kind, hint), strict=True)
        values = [widen(value, inner) if inner and fits(value.type, inner) else value for value, inner in pairs]
        result.type = well_formed(Type(kind, tuple(value.type for value in values)), body.scope.place(node))
        statements: list[ir.Stmt] = []
        if kind == "dict":
            values = [keep(value, statements) for value in values]
        return [*statements, perform(ADDERS[kind], ir.load(result), *values)]

    statements = loop(add)
    start = ir.Assign(result, ir.Display(result.type, []))
    return ir.Inline(result.type, [start, *statements, ir.Return(ir.load(result))])


def _search(body: Body, items: ast.expr, wanted: bool) -> ir.Expr:
    def test(truth: ir.Expr) -> list[ir.Stmt]:
        return [ir.If(truth if wanted else negate(truth), [ir.Return(ir.Const(BOOL, wanted))], [])]

    if isinstance(items, ast.GeneratorExp):
        loop, innermost, truth = iteration.clauses(body, items, lambda: body.condition(items.elt), sorts_sets=True)
        innermost += test(truth)
    else:
        loop = iteration.each(body, items, lambda item: test(expressions.truth(body, item, items)), any_order=True)
    return ir.Inline(BOOL, [*loop, ir.Return(ir.Const(BOOL, not wanted))])


def _sum(body: Body, items: ast.expr, start: ast.expr | None) -> ir.Expr:
    total = ir.Variable("", NEVER)
    first: list[ir.Expr] = []

    def add(item: ir.Expr) -> list[ir.Stmt]:
        first.append(body.value(start, item.type) if start else integer(0))
        common = join(first[0].type, item.type)
        if common is None or not (common in (*NUMBERS, DYNAMIC) or common.name == "list"):
            raise body.error(items, f"sum() cannot add {item.type} to {first[0].type}")
        total.type = INT if common == BOOL else common
        return [ir.Assign(total, operators.combine(body, ast.Add(), ir.load(total), item, items))]

    loop = iteration.each(body, items, add, any_order=True)
    if total.type == FLOAT and isinstance(loop[0], ir.For) and loop[0].cursors[0].operands[0].type.name == "set":
        raise body.error(items, "a sum of floats depends on their order; use sorted()")
    return ir.Inline(total.type, [ir.Assign(total, widen(first[0], total.type)), *loop, ir.Return(ir.load(total))])


def _beats(body: Body, name: str, challenger: ir.Expr, holder: ir.Expr, node: ast.AST) -> ir.Expr:
    return operators.compare(body, "Lt" if name == "min" else "Gt", challenger, holder, node)


def _extreme_of_several(body: Body, name: str, values: list[ir.Expr], node: ast.AST) -> ir.Expr:
    statements: list[ir.Stmt] = []
    best, *others = [keep(value, statements) for value in values]
    for other in others:
        best = keep(ir.Choose(best.type, _beats(body, name, other, best, node), other, best), statements)
    return after(statements, best)


def _extreme(body: Body, name: str, items: ast.expr, options: dict[str | None, ast.expr]) -> ir.Expr:
    best, best_rank, found = ir.Variable("", NEVER), ir.Variable("", NEVER), ir.Variable("", BOOL)
    key = options.get("key")

    def consider(item: ir.Expr) -> list[ir.Stmt]:
        statements: list[ir.Stmt] = []
        item = keep(item, statements)
        rank = keep(_key(body, key, item), statements) if key else item
        best.type, best_rank.type = item.type, rank.type
        wins = ir.Choose(BOOL, ir.load(found), _beats(body, name, rank, ir.load(best_rank), items), TRUE)
        takes_over: list[ir.Stmt] = [ir.Assign(best, item), ir.Assign(best_rank, rank), ir.Assign(found, TRUE)]
        return [*statements, ir.If(wins, takes_over, [])]

    statements: list[ir.Stmt] = [ir.Assign(found, FALSE)]
    loop = iteration.each(body, items, consider, any_order=key is None)
    if "default" in options:
        otherwise = keep(body.value(options["default"], best.type), statements)
    else:
        otherwise = apply("run_fail", NEVER, string(f"{name}() of nothing"))
    type_ = join(best.type, otherwise.type) or best.type
    outcome = ir.Choose(type_, ir.load(found), widen(ir.load(best), type_), body.fit(otherwise, type_, items))
    return ir.Inline(type_, [*statements, *loop, ir.Return(outcome)])


def _key(body: Body, key: ast.expr, item: ir.Expr) -> ir.Expr:
    """Apply a `key=` to an item. It is a lambda, or anything that can be called."""
    argument: ast.expr = Checked(item, key)
    match key:
        case ast.Lambda(args=ast.arguments(args=[param])):
            outer_names, variable = body.names, ir.Variable(param.arg, item.type)
            body.names = outer_names | {param.arg: Local(variable)}
            try:
                return after([ir.Assign(variable, item)], body.value(key.body))
            finally:
                body.names = outer_names
        case ast.Attribute(value=table, attr="get") if body.value(table).type.name == "dict":
            return body.value(ast.copy_location(ast.Subscript(table, argument, ast.Load()), key))
        case ast.Attribute(value=ast.Name(id="str"), attr=method):
            bound = ast.copy_location(ast.Attribute(argument, method, ast.Load()), key)
            return body.value(ast.copy_location(ast.Call(bound, [], []), key))
    return body.value(ast.copy_location(ast.Call(key, [argument], []), key))
