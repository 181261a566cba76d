"""Checking containers: writing them out, indexing them, and storing into them."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, Any

from ..ir import nodes as ir
from ..ir.primitives import dynamic
from ..ir.types import DYNAMIC, INT, NEVER, NONE, STR, Type, fits, is_generic, join, join_all, list_of, tuple_of
from ..text.errors import LanguageError
from . import folds, members
from .annotations import SAMPLES, well_formed
from .conversions import OMITTED, Checked, after, apply, keep, parts, perform, unshared, widen

if TYPE_CHECKING:
    from .body import Body


class UnknownContents(LanguageError):
    """An empty container whose type nothing around it tells."""


def check_mutable(body: Body, owner: ir.Expr, node: ast.AST) -> None:
    while isinstance(owner, ir.Apply) and owner.primitive.name in ("list_at", "dict_at"):
        owner = owner.args[0]
    if isinstance(owner, ir.Inline) and isinstance(last := owner.body[-1], ir.Return):
        owner = last.value
    if isinstance(owner, ir.Load) and owner.variable.kind in ("param", "constant"):
        raise body.error(node, f"{owner.variable.name} is a {owner.variable.kind}, which cannot be changed")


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
        if None in node.keys:
            return _spread_dict(body, node, hint)
        columns = [[key for key in node.keys if key], node.values]
    else:
        columns = [node.elts]
    if not columns[0]:
        return empty(body, kind, hint, node)
    if any(isinstance(item, ast.Starred) for item in columns[0]):
        items = _spread_list(body, columns[0], list_of(hint.args[0]) if hint and hint.args else None, kind)
        return items if kind == "list" else folds.gather(body, kind, Checked(items, node), hint)
    hints = hint.args if hint and hint.name == kind else [None] * len(columns)
    checked = []
    for column, inner in zip(columns, hints, strict=True):
        values = alike(body, column, inner)
        widens = inner and not is_generic(inner) and fits(values[0].type, inner)
        checked.append([widen(value, inner) for value in values] if inner and widens else values)
    type_ = well_formed(Type(kind, tuple(values[0].type for values in checked)), body.scope.place(node))
    return ir.Display(type_, [value for row in zip(*checked, strict=True) for value in row])


def tuple_display(body: Body, node: ast.Tuple, hint: Type | None) -> ir.Expr:
    items = spread_tuples(body, node.elts)
    hints = hint.args if hint and hint.name == "tuple" and len(hint.args) == len(items) else [None] * len(items)
    values = [storable(body, item, inner) for item, inner in zip(items, hints, strict=True)]
    return ir.Display(tuple_of(value.type for value in values), values)


def spread_tuples(body: Body, nodes: list[ast.expr]) -> list[ast.expr]:
    """Put the items of each `*tuple` in its place."""
    spread: list[ast.expr] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            spread.append(node)
        elif (value := body.value(node.value)).type.name == "tuple":
            spread += [Checked(part, node) for part in parts(value)]
        else:
            raise body.error(node, f"only a tuple can be spread here, since a {value.type} has no fixed length")
    return spread


def _spread_list(body: Body, nodes: list[ast.expr], hint: Type | None, kind: str) -> ir.Expr:
    """The items of `[*a, b]` or `{*a, b}`, as a list."""
    pieces = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            pieces.append(folds.to_list(body, node.value, hint, any_order=kind == "set"))
        else:
            pieces.append(display(body, ast.copy_location(ast.List([node], ast.Load()), node), hint))
        hint = pieces[0].type
    statements: list[ir.Stmt] = []
    result = keep(ir.Display(pieces[0].type, []), statements)
    for piece, node in zip(pieces, nodes, strict=True):
        statements.append(perform("list_extend", result, body.fit(piece, result.type, node)))
    return after(statements, result)


def _spread_dict(body: Body, node: ast.Dict, hint: Type | None) -> ir.Expr:
    """`{**a, key: value}`."""
    pieces = []
    for key, value in zip(node.keys, node.values, strict=True):
        pieces.append(body.value(ast.copy_location(ast.Dict([key], [value]), key) if key else value, hint))
        hint = pieces[0].type
    if pieces[0].type.name != "dict":
        raise body.error(node, f"only a dict can follow **, not a {pieces[0].type}")
    statements: list[ir.Stmt] = []
    result = keep(ir.Display(pieces[0].type, []), statements)
    for piece in pieces:
        pair = ir.Variable("", tuple_of(result.type.args))
        cursor = ir.Cursor(pair, "items", [body.fit(piece, result.type, node)])
        statements.append(ir.For([cursor], [perform("dict_set", result, *parts(ir.load(pair)))]))
    return after(statements, result)


def as_list(body: Body, value: ir.Expr, node: ast.AST) -> ir.Expr:
    """A tuple's items as a list, where they have a type in common."""
    common = join_all(value.type.args)
    if common is None:
        raise body.error(node, f"the items of a {value.type} differ in type, so they can only be taken one by one")
    return ir.Display(list_of(common), [widen(part, common) for part in parts(value)])


def subscript(body: Body, node: ast.Subscript) -> ir.Expr:
    owner = body.value(node.value)
    if owner.type.name == "tuple":
        if isinstance(node.slice, ast.Slice):
            return _tuple_slice(body, owner, node.slice)
        index = body.expect(node.slice, INT)
        if isinstance(index, ir.Const) and isinstance(index.value, int):
            if not -len(owner.type.args) <= index.value < len(owner.type.args):
                raise body.error(node, f"a {owner.type} has no item {index.value}")
            return ir.Part(owner.type.args[index.value], owner, index.value % len(owner.type.args))
        return item(body, as_list(body, owner, node), [index], node)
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
        return members.special(body, owner, "__getitem__", inside, node)
    if owner.type == DYNAMIC:
        return ir.Apply(DYNAMIC, dynamic("{0}[{1}]" if len(inside) == 1 else "{0}[{1}:{2}:{3}]"), [owner, *inside])
    if len(inside) > 1:
        return apply(f"{owner.type.name}_slice", owner.type, owner, *inside)
    return apply(f"{owner.type.name}_at", STR if owner.type == STR else owner.type.args[-1], owner, *inside)


def store(body: Body, owner: ir.Expr, inside: list[ir.Expr], value: ir.Expr, node: ast.AST) -> ir.Stmt:
    if owner.type.cls:
        return ir.Evaluate(members.special(body, owner, "__setitem__", [*inside, value], node))
    if owner.type.name not in ("list", "dict", DYNAMIC.name):
        raise body.error(node, f"a {owner.type} cannot be changed")
    check_mutable(body, owner, node)
    wanted = owner.type if len(inside) > 1 or owner.type == DYNAMIC else owner.type.args[-1]
    if len(inside) > 1:
        return perform("list_set_slice", owner, body.fit(value, wanted, node), *inside)
    primitive = "dict_set" if owner.type.name == "dict" else "list_set"
    return perform(primitive, owner, *inside, body.fit(value, wanted, node))


def delete(body: Body, node: ast.Subscript) -> ir.Stmt:
    owner = body.value(node.value)
    if owner.type.name not in ("list", "dict"):
        raise body.error(node, f"nothing can be deleted from a {owner.type}")
    check_mutable(body, owner, node)
    inside = keys(body, owner, node)
    if len(inside) > 1:
        return ir.Evaluate(apply("list_delete_slice", NONE, owner, *inside))
    return ir.Evaluate(apply(f"{owner.type.name}_pop", owner.type.args[-1], owner, *inside))


def _tuple_slice(body: Body, owner: ir.Expr, node: ast.Slice) -> ir.Expr:
    bounds = [body.expect(bound, INT) if bound else OMITTED for bound in (node.lower, node.upper, node.step)]
    constants: list[Any] = [bound.value for bound in bounds if isinstance(bound, ir.Const)]
    if len(constants) < len(bounds) or constants[2] == 0:
        raise body.error(node, "a tuple is sliced only by constants, since its length is part of its type")
    statements: list[ir.Stmt] = []
    chosen = parts(keep(owner, statements))[slice(*constants)]
    if not chosen:
        raise body.error(node, f"a {owner.type} has no such items")
    return after(statements, ir.Display(tuple_of(part.type for part in chosen), chosen))
