"""Checking containers: writing them out, indexing them, and storing into them."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ...errors import LanguageError
from .. import ir
from ..primitives import dynamic
from ..types import DYNAMIC, INT, NEVER, NONE, STR, Type, fits, is_generic, join, list_of, tuple_of
from . import calls, folds
from .annotations import SAMPLES, well_formed
from .conversions import OMITTED, apply, keep, parts, perform, unshared, widen

if TYPE_CHECKING:
    from .body import Body


class UnknownContents(LanguageError):
    """An empty container whose type nothing around it tells."""


def storable(body: Body, node: ast.expr, hint: Type | None) -> ir.Expr:
    """A value to be kept, widened to the hint where it fits."""
    value = unshared(body.value(node, hint))
    if hint and hint != DYNAMIC and not is_generic(hint) and fits(value.type, hint):
        return widen(value, hint)
    if value.type == NEVER:
        raise body.error(node, "this never gives a value")
    return value


def alike(body: Body, nodes: list[ast.expr], hint: Type | None, allow_none: bool = False) -> list[ir.Expr]:
    """Check expressions that must share a type. An empty container takes its type from the others."""
    check = body.expr if allow_none else body.value
    values: dict[ast.expr, ir.Expr] = {}
    common = NEVER
    for is_last_pass in (False, True):
        for node in (node for node in nodes if node not in values):
            try:
                values[node] = value = check(node, hint if common == NEVER or not is_last_pass else common)
            except UnknownContents:
                if is_last_pass:
                    raise
                continue
            wider = join(common, value.type)
            if wider is None:
                raise body.error(node, f"expected {common}, like the others, but this is {value.type}")
            common = wider
    return [widen(unshared(values[node]), common) for node in nodes]


def empty(body: Body, kind: str, hint: Type | None, node: ast.AST) -> ir.Expr:
    if hint == DYNAMIC:
        hint = Type(kind, (DYNAMIC,) * (2 if kind == "dict" else 1))
    if hint is None or hint.name != kind or is_generic(hint):
        message = f"an empty {kind} needs an annotation, as in `name: {SAMPLES[kind]} = ...`"
        raise UnknownContents(message, body.scope.place(node))
    return ir.Display(hint, [])


def display(body: Body, node: ast.List | ast.Set | ast.Dict, hint: Type | None) -> ir.Expr:
    kind = type(node).__name__.lower()
    if isinstance(node, ast.Dict):
        columns = [[key for key in node.keys if key], node.values]
        if None in node.keys:
            raise body.refuse(node)
    else:
        columns = [node.elts]
    if not columns[0]:
        return empty(body, kind, hint, node)
    if isinstance(node, ast.List) and any(isinstance(item, ast.Starred) for item in node.elts):
        return _spread(body, node, hint)
    hints = hint.args if hint and hint.name == kind else [None] * len(columns)
    checked = []
    for column, inner in zip(columns, hints, strict=True):
        values = alike(body, column, inner)
        widens = inner and not is_generic(inner) and fits(values[0].type, inner)
        checked.append([widen(value, inner) for value in values] if inner and widens else values)
    type_ = well_formed(Type(kind, tuple(values[0].type for values in checked)), body.scope.place(node))
    return ir.Display(type_, [value for row in zip(*checked, strict=True) for value in row])


def _spread(body: Body, node: ast.List, hint: Type | None) -> ir.Expr:
    """`[*a, b]`."""
    statements: list[ir.Stmt] = []
    result: ir.Expr | None = None
    for item in node.elts:
        if isinstance(item, ast.Starred):
            piece = folds.to_list(body, item.value, hint)
        else:
            piece = display(body, ast.copy_location(ast.List([item], ast.Load()), item), hint)
        hint = hint if result else piece.type
        result = result or keep(ir.Display(piece.type, []), statements)
        statements.append(perform("list_extend", result, body.fit(piece, result.type, item)))
    assert result is not None
    return ir.Inline(result.type, [*statements, ir.Return(result)])


def as_list(body: Body, value: ir.Expr, node: ast.AST) -> ir.Expr:
    """A tuple's items as a list, where they have a type in common."""
    common: Type | None = NEVER
    for item in value.type.args:
        common = common and join(common, item)
    if common is None:
        raise body.error(node, f"the items of a {value.type} differ in type, so they can only be taken one by one")
    return ir.Display(list_of(common), [widen(part, common) for part in parts(value)])


def subscript(body: Body, node: ast.Subscript) -> ir.Expr:
    owner = body.value(node.value)
    if owner.type.name == "tuple":
        try:
            return _pick(body, owner, node)
        except ValueError:
            owner = as_list(body, owner, node)
    return item(body, owner, keys(body, owner, node), node)


def keys(body: Body, owner: ir.Expr, node: ast.Subscript) -> list[ir.Expr]:
    """What is between the brackets: a key, or a slice's three bounds."""
    inside = node.slice
    if isinstance(inside, ast.Slice):
        if owner.type.name not in ("list", "str", DYNAMIC.name):
            raise body.error(node, f"a {owner.type} cannot be sliced")
        return [body.expect(bound, INT) if bound else OMITTED for bound in (inside.lower, inside.upper, inside.step)]
    if owner.type.cls or owner.type == DYNAMIC:
        return [body.value(inside)]
    if owner.type.name not in ("list", "str", "dict"):
        raise body.error(node, f"a {owner.type} cannot be indexed")
    return [body.expect(inside, owner.type.args[0] if owner.type.name == "dict" else INT)]


def item(body: Body, owner: ir.Expr, inside: list[ir.Expr], node: ast.AST) -> ir.Expr:
    if owner.type.cls:
        return calls.special_method(body, owner, "__getitem__", inside, node)
    if owner.type == DYNAMIC:
        return ir.Apply(DYNAMIC, dynamic("{0}[{1}]" if len(inside) == 1 else "{0}[{1}:{2}:{3}]"), [owner, *inside])
    if len(inside) > 1:
        return apply(f"{owner.type.name}_slice", owner.type, owner, *inside)
    return apply(f"{owner.type.name}_at", STR if owner.type == STR else owner.type.args[-1], owner, *inside)


def store(body: Body, owner: ir.Expr, inside: list[ir.Expr], value: ir.Expr, node: ast.AST) -> ir.Stmt:
    if owner.type.cls:
        return ir.Evaluate(calls.special_method(body, owner, "__setitem__", [*inside, value], node))
    if owner.type.name not in ("list", "dict", DYNAMIC.name):
        raise body.error(node, f"a {owner.type} cannot be changed")
    calls.check_mutable(body, owner, node)
    wanted = owner.type if len(inside) > 1 or owner.type == DYNAMIC else owner.type.args[-1]
    if len(inside) > 1:
        return perform("list_set_slice", owner, body.fit(value, wanted, node), *inside)
    return perform(
        "dict_set" if owner.type.name == "dict" else "list_set", owner, *inside, body.fit(value, wanted, node)
    )


def delete(body: Body, node: ast.Subscript) -> ir.Stmt:
    owner = body.value(node.value)
    if owner.type.name not in ("list", "dict"):
        raise body.error(node, f"nothing can be deleted from a {owner.type}")
    calls.check_mutable(body, owner, node)
    inside = keys(body, owner, node)
    if len(inside) > 1:
        return ir.Evaluate(apply("list_delete_slice", NONE, owner, *inside))
    return ir.Evaluate(apply(f"{owner.type.name}_pop", owner.type.args[-1], owner, *inside))


def _pick(body: Body, owner: ir.Expr, node: ast.Subscript) -> ir.Expr:
    """Index or slice a tuple by constants, or raise ValueError."""
    inside = node.slice
    indices = range(len(owner.type.args))
    try:
        if not isinstance(inside, ast.Slice):
            index = indices[ast.literal_eval(inside)]
            return ir.Part(owner.type.args[index], owner, index)
        bounds = (bound and ast.literal_eval(bound) for bound in (inside.lower, inside.upper, inside.step))
        chosen = indices[slice(*bounds)]
    except (IndexError, TypeError, ValueError) as error:
        if isinstance(error, ValueError) and not isinstance(inside, ast.Slice):
            raise
        chosen = range(0)
    if not chosen:
        raise body.error(node, f"a {owner.type} has no such items")
    statements: list[ir.Stmt] = []
    every = parts(keep(owner, statements))
    picked = ir.Display(tuple_of(every[index].type for index in chosen), [every[index] for index in chosen])
    return ir.Inline(picked.type, [*statements, ir.Return(picked)])
