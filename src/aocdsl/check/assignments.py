"""Checking assignments, with unpacking spelled out."""

from __future__ import annotations

import ast
from itertools import product
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.types import BOOL, FLOAT, INT, NEVER, NONE, Type, fits, list_of, placeholder, tuple_of
from . import containers, folds, iteration, members, operators
from .conversions import OMITTED, apply, integer, is_settled, keep, parts, perform, unshared
from .flow import Local

if TYPE_CHECKING:
    from .body import Body


def plain(body: Body, node: ast.Assign, out: list[ir.Stmt]) -> None:
    first = node.targets[0]
    hint = _current_type(body, first)
    if isinstance(first, ast.Subscript) and isinstance(first.slice, ast.Slice) and len(node.targets) == 1:
        value = folds.to_list(body, node.value, hint, copy=False)
    else:
        value = body.value(node.value, hint)
    if len(node.targets) > 1:
        value = keep(unshared(value), out)
    for target in node.targets:
        assign(body, target, value, out)


def annotated(body: Body, node: ast.AnnAssign, out: list[ir.Stmt]) -> None:
    type_ = body.annotation(node.annotation)
    if type_ in (NONE, NEVER):
        raise body.error(node.annotation, f"nothing can hold {type_}")
    if isinstance(node.target, ast.Name):
        body.declared[node.target.id] = type_
    if node.value:
        assign(body, node.target, body.expect(node.value, type_), out, declared=type_)


def augmented(body: Body, node: ast.AugAssign, out: list[ir.Stmt]) -> None:
    """`target += value`, with the target's parts evaluated once. Lists and sets change in place."""

    def once(value: ir.Expr) -> ir.Expr:
        return value if is_settled(value) else keep(value, out)

    def updated(current: ir.Expr) -> ir.Expr:
        if current.type.name not in ("list", "set"):
            return operators.combine(body, node.op, current, body.value(node.value), node)
        containers.check_mutable(body, current, node)
        current = keep(current, out)
        out.extend(_update_in_place(body, current, node))
        return current

    target = node.target
    if isinstance(target, ast.Subscript):
        owner = body.value(target.value)
        containers.check_mutable(body, owner, node)
        owner = once(owner)
        inside = [once(key) for key in containers.keys(body, owner, target)]
        value = keep(updated(containers.item(body, owner, inside, target)), out)
        out.append(containers.store(body, owner, inside, value, target))
    elif isinstance(target, ast.Attribute):
        owner = once(body.value(target.value))
        value = updated(members.field(body, owner, target))
        out.append(members.set_field(body, owner, target, value, None))
    else:
        assign(body, target, updated(body.value(target)), out)


def bind_loop_target(body: Body, target: ast.expr, found: iteration.Walk, out: list[ir.Stmt], is_private: bool) -> None:
    """Give a loop's item to its target. A comprehension's names are private: they hide any others."""
    first = len(out)
    assign(body, target, found.item, out, is_private)
    moves = [move for move in out[first:] if isinstance(move, ir.Assign)]
    if len({move.variable for move in moves}) < len(out) - first:
        return  # The order of the assignments may show.
    # Where a cursor's item only moves to a local, the cursor can fill that local itself.
    for cursor, move in product(found.cursors, moves):
        if isinstance(move.value, ir.Load) and move.value.variable is cursor.variable and move.variable.kind == "local":
            cursor.variable = move.variable
            out.remove(move)


def assign(
    body: Body,
    target: ast.expr,
    value: ir.Expr,
    out: list[ir.Stmt],
    is_private: bool = False,
    declared: Type | None = None,
) -> None:
    if value.type == NEVER:
        raise body.error(target, "this is never given a value")
    match target:
        case ast.Name(id=name) if is_private:
            body.names[name] = local = Local(ir.Variable(name, value.type))
            out.append(ir.Assign(local.variable, value))
        case ast.Name():
            out.append(_set_name(body, target, value))
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            for inner, item in zip(targets, _unpack(body, target, targets, value, out), strict=True):
                assign(body, inner.value if isinstance(inner, ast.Starred) else inner, item, out, is_private)
        case ast.Subscript():
            value = value if is_settled(value) else keep(value, out)
            owner = body.value(target.value)
            out.append(containers.store(body, owner, containers.keys(body, owner, target), value, target))
        case ast.Attribute():
            value = value if is_settled(value) or isinstance(target.value, ast.Name) else keep(value, out)
            out.append(members.set_field(body, body.value(target.value), target, value, declared))
        case _:
            raise body.refuse(target)


def _set_name(body: Body, target: ast.Name, value: ir.Expr) -> ir.Stmt:
    name = target.id
    outer = None if body.in_backend else body.outer(target)
    if isinstance(outer, ir.Variable):
        if outer.kind == "param":
            raise body.error(target, f"{name} is a param, which cannot be changed")
        if (value.type, outer.type) == (FLOAT, INT):
            raise body.error(target, f"{name} is an int, but this is a float; declare it as `state {name}: float`")
        return ir.Assign(outer, body.fit(value, outer.type, target))
    if name == "pc" and name not in body.names and not body.in_backend:
        raise body.error(target, "pc cannot be assigned; use jump(offset)")
    variable = body.variable_for(name, body.declared.get(name, value.type))
    body.names[name] = Local(variable)
    return ir.Assign(variable, body.fit(value, variable.type, target))


def _unpack(body: Body, node: ast.expr, targets: list[ast.expr], value: ir.Expr, out: list[ir.Stmt]) -> list[ir.Expr]:
    """A value for each target, all evaluated before any is assigned."""
    stars = [index for index, target in enumerate(targets) if isinstance(target, ast.Starred)]
    if len(stars) > 1:
        raise body.refuse(node)
    if value.type.name == "tuple" and not stars:
        if len(value.type.args) != len(targets):
            raise body.error(node, f"a {value.type} cannot be unpacked into {len(targets)} names")
        if isinstance(value, ir.Display):
            return [item if _is_loop_item(item) else keep(item, out) for item in value.items]
        return parts(keep(value, out))
    if value.type.name != "list":
        found = iteration.over(body, value, node)
        value = keep(ir.Display(list_of(found.item.type), []), out)
        out.append(ir.For(found.cursors, [perform("list_append", value, found.item)]))
    items = keep(value, out)
    out.append(perform("list_unpack", items, integer(len(targets) - len(stars)), ir.Const(BOOL, bool(stars))))
    values = []
    for index in range(len(targets)):
        from_end = index - len(targets)
        if index in stars:
            stop = integer(from_end + 1) if from_end < -1 else OMITTED
            values.append(apply("list_slice", items.type, items, integer(index), stop, OMITTED))
        else:
            position = integer(from_end if stars and index > stars[0] else index)
            values.append(apply("list_at", items.type.args[0], items, position))
    return [keep(each, out) for each in values]


def _is_loop_item(value: ir.Expr) -> bool:
    return all(
        isinstance(node, ir.Display) or (isinstance(node, ir.Load) and not node.variable.name) for node in value.walk()
    )


def _update_in_place(body: Body, current: ir.Expr, node: ast.AugAssign) -> list[ir.Stmt]:
    if current.type.name == "list" and isinstance(node.op, ast.Add):
        more = folds.to_list(body, node.value, current.type, copy=False)
        return [perform("list_extend", current, body.fit(more, current.type, node.value))]
    other = body.value(node.value, current.type)
    statements: list[ir.Stmt] = []
    if not (isinstance(node.op, ast.BitOr) and fits(other.type, current.type)):
        other = keep(operators.combine(body, node.op, current, other, node), statements)
        statements.append(perform("list_clear" if current.type.name == "list" else "dict_clear", current))
    if current.type.name == "list":
        return [*statements, perform("list_extend", current, other)]
    found = iteration.over(body, other, node, any_order=True)
    return [*statements, ir.For(found.cursors, [perform("set_add", current, found.item)])]


def _current_type(body: Body, target: ast.expr) -> Type | None:
    """The type that a target has now, as a hint for its new value."""
    match target:
        case ast.Name(id=name):
            meaning = body.names.get(name) or (None if body.in_backend else body.outer(target))
            variable = meaning.variable if isinstance(meaning, Local) else meaning
            return body.declared.get(name) or (variable.type if isinstance(variable, ir.Variable) else None)
        case ast.Subscript(value=owner, slice=inside):
            type_ = body.value(owner).type
            return type_ if isinstance(inside, ast.Slice) else type_.args[-1] if type_.args and not type_.cls else None
        case ast.Attribute(value=owner, attr=name):
            type_ = body.value(owner).type
            return body.checker.backend(type_).field_type(name) if type_.cls else None
        case ast.Tuple(elts=targets):
            types = [_current_type(body, inner) for inner in targets]
            return tuple_of(type_ if type_ and type_.args else placeholder("T") for type_ in types)
    return None
