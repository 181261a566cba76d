"""Assignments. A state, an item, a field and an annotated local each have a type, to which their values widen."""

from __future__ import annotations

import ast

from . import calls, containers, iteration, operators
from .body import Body, Part
from .edits import differs
from .flow import Local, Store
from .scope import Function, Variable
from .types import ANY, FLOAT, INT, NEVER, NONE, Type, placeholder, tuple_of

Widenings = dict[ast.expr, tuple[Type, Type]]  # Each target whose value must widen: from what, and to what.


def plain(body: Body, node: ast.Assign) -> None:
    first, *others = node.targets
    hint = _current_type(body, first)
    if isinstance(first, ast.Subscript) and isinstance(first.slice, ast.Slice) and not others:
        given = iteration.listed(body, node.value, hint)
    else:
        given = body.keep(node.value, body.value(node.value, hint))
        given = body.keep(node.value, given, iteration.as_unpacked(first, given))
    widenings: Widenings = {}
    for target in node.targets:
        widenings |= assign(body, target, given, None if others else node.value)
    if widenings.keys() == set(node.targets) and len(set(widenings.values())) == 1:
        body.widen(node.value, *widenings[first])
        return
    for target, (narrow, wide) in widenings.items():
        _convert_afterwards(body, node, ast.unparse(target), narrow, wide)


def annotated(body: Body, node: ast.AnnAssign) -> None:
    type_ = body.annotation(node.annotation)
    if type_ in (NONE, NEVER):
        raise body.refusal(node.annotation, f"nothing can hold {type_}")
    if isinstance(node.target, ast.Name):
        body.declared[node.target.id] = type_
    if node.value:
        body.expect(node.value, type_)
        assign(body, node.target, type_, node.value)


def augmented(body: Body, node: ast.AugAssign) -> None:
    target, name = node.target, type(node.op).__name__
    current = body.value(target)
    if current.name in ("list", "set"):
        body.require_mutable(target, node)
    if current.name == "list" and name == "Add":
        body.require(node.value, iteration.listed(body, node.value, current), current)
        iteration.make_eager(body, node.value)
        type_ = current
    else:
        operand = body.value(node.value, current if current.name in ("list", "set") else None)
        if name == "Pow":
            type_ = operators.power(body, node, target, node.value, [current, operand])
        else:
            type_ = operators.operate(body, name, [current, operand], node)
        if isinstance(target, ast.Name):
            body.updates[target] = node.value, operand
    assign(body, target, type_, None)


def delete(body: Body, node: ast.Subscript) -> None:
    owner = body.value(node.value)
    if owner.name not in ("list", "dict", ANY.name):
        raise (body.refusal if owner.cls else body.mistake)(node, f"nothing can be deleted from a {owner}")
    body.require_mutable(node.value, node)
    containers.item(body, node, owner)


def assign(body: Body, target: ast.expr, given: Type, value: ast.expr | None) -> Widenings:
    """Give a target a value, and widen it there if it is written out."""
    if given == NEVER:
        raise body.refusal(target, "this is never given a value")
    if isinstance(target, ast.Tuple | ast.List):
        pairs = iteration.unpack(body, target, given)
        values: list[ast.expr | None] = [None] * len(pairs)
        if isinstance(value, ast.Tuple) and not any(isinstance(each, ast.Starred) for each in value.elts + target.elts):
            values = [*value.elts]
        found = [assign(body, *pair, inner) for pair, inner in zip(pairs, values, strict=True)]
        return {inner: types for each in found for inner, types in each.items()}
    wanted = _destination(body, target, given)
    body.require(target, given, wanted)
    if isinstance(target, ast.Name) and not _variable(body, target):
        body.edits.forget(target)
        body.assigned.add(target)
        body.names[target.id] = Local(wanted, frozenset([Store(wanted, value)]))
    if value:
        body.widen(value, given, wanted)
    return {target: (given, wanted)} if differs(given, wanted) and not value else {}


def _destination(body: Body, target: ast.expr, given: Type) -> Type:
    """The type that a target holds."""
    match target:
        case ast.Name(id=name):
            if not (variable := _variable(body, target)):
                if name == "pc" and name not in body.names and not body.scope.is_plugin:
                    raise body.refusal(target, "edition 1 has no local called pc")
                return body.declared.get(name, given)
            body.require_mutable(target, target)
            if (given, variable.type) == (FLOAT, INT):
                raise body.refusal(target, f"{name} is an int, but this is a float")
            return variable.type
        case ast.Subscript():
            owner = body.value(target.value)
            if owner.cls and not isinstance(target.slice, ast.Slice):
                value = Part([given], 0, None, target)
                containers.special(body, owner, "__setitem__", [target.slice, value], target)
                return value.types[0]
            if owner.name not in ("list", "dict", ANY.name):
                raise body.mistake(target, f"a {owner} cannot be changed")
            body.require_mutable(target.value, target)
            return containers.item(body, target, owner, is_stored=True)
        case ast.Attribute(attr=name):
            owner = body.value(target.value)
            body.scope.declare_field(owner, name, given)
            if owner != ANY and not (owner.cls and isinstance(body.scope.member(owner, name), Type)):
                raise body.mistake(target, f"{owner} has no field {name}; fields are first set in __init__")
            return calls.field(body, owner, target)
    raise body.refusal(target)


def _variable(body: Body, target: ast.Name) -> Variable | None:
    """The state or the param that assigning to a name means."""
    outer = None if body.scope.is_plugin else body.outer(target)
    return outer if isinstance(outer, Variable) else None


def _current_type(body: Body, target: ast.expr) -> Type | None:
    """The type that a target has now, as a hint for its new value."""
    match target:
        case ast.Name(id=name):
            meaning = body.names.get(name) or _variable(body, target)
            return body.declared.get(name) or (meaning.type if isinstance(meaning, Local | Variable) else None)
        case ast.Subscript():
            owner = body.value(target.value)
            if isinstance(target.slice, ast.Slice) or owner == ANY:
                return owner
            return owner.args[-1] if owner.args and not owner.cls else None
        case ast.Attribute():
            owner = body.value(target.value)
            member = body.scope.member(owner, target.attr) if owner.cls else ANY if owner == ANY else None
            return None if isinstance(member, Function) else member
        case ast.Tuple(elts=targets):
            types = [_current_type(body, inner) for inner in targets]
            return tuple_of(type_ if type_ and type_.args else placeholder("T") for type_ in types)
    return None


def _convert_afterwards(body: Body, node: ast.Assign, target: str, given: Type, wanted: Type) -> None:
    body.edits.change(node, lambda text: f"{text}; {target} = {body.edits.widened(target, [given], wanted)}")
