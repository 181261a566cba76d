"""Containers that are written out, and their items."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable

from . import arguments, iteration
from .body import Body
from .iteration import item_hint
from .scope import HINT, Function, UnknownContents
from .types import ANY, INT, NEVER, SAMPLES, STR, Type, fits, is_generic, list_of, tuple_of

FOLDED: dict[type, Callable[[int, int], int]] = {ast.Sub: operator.sub, ast.Pow: pow, ast.LShift: operator.lshift}


def constant(node: ast.expr | None) -> int | None:
    """The value of an expression that edition 1 took for an integer constant."""
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()) if (inner := constant(node.operand)) is not None:
            return -inner if isinstance(node.op, ast.USub) else inner
        case ast.BinOp() if type(node.op) in FOLDED and (right := constant(node.right)) is not None:
            if (left := constant(node.left)) is not None and (isinstance(node.op, ast.Sub) or 0 <= right <= 64):
                return FOLDED[type(node.op)](left, right) if abs(left) < 2**64 else None
    return None


def empty(body: Body, kind: str, hint: Type | None, node: ast.AST) -> Type:
    if hint == ANY:
        return Type(kind, (ANY,) * (2 if kind == "dict" else 1))
    if hint is None or hint.name != kind or is_generic(hint):
        message = f"an empty {kind} needs an annotation, as in `name: {SAMPLES[kind]} = ...`{HINT}"
        raise UnknownContents(message, body.scope.place(node))
    return hint


def display(body: Body, node: ast.List | ast.Set, hint: Type | None) -> Type:
    kind = type(node).__name__.lower()
    if not node.elts:
        return empty(body, kind, hint, node)
    if not any(isinstance(item, ast.Starred) for item in node.elts):
        return body.container(kind, [_column(body, node.elts, item_hint(kind, hint))], node)
    first: Type | None = None  # It decides the type of the others.
    for item in node.elts:
        inner = first or item_hint(hint.name if hint and hint.args else kind, hint)
        if isinstance(item, ast.Starred):
            sets: iteration.Sets = "any order" if kind == "set" else "refused"
            whole = iteration.listed(body, item.value, list_of(inner) if inner else None, sets)
        else:
            whole = list_of(_column(body, [item], inner))
        first = first or whole.args[0]
        body.require(item, whole, list_of(first))
    return body.container(kind, [first or NEVER], node)


def dict_display(body: Body, node: ast.Dict, hint: Type | None) -> Type:
    def of_pairs(keys: list[ast.expr], values: list[ast.expr]) -> Type:
        args = [_column(body, keys, item_hint("dict", hint)), _column(body, values, item_hint("dict", hint, 1))]
        return body.container("dict", args, node)

    if all(node.keys):
        return of_pairs(list(filter(None, node.keys)), node.values) if node.keys else empty(body, "dict", hint, node)
    pieces: list[Type] = []  # With `**`, the first decides the type of the others.
    for key, value in zip(node.keys, node.values, strict=True):
        pieces.append(of_pairs([key], [value]) if key else body.value(value, hint))
        hint = pieces[0]
        body.require(node, pieces[-1], hint)
    if pieces[0].name not in ("dict", ANY.name):
        raise body.mistake(node, f"only a dict can follow **, not a {pieces[0]}")
    return pieces[0]


def tuple_display(body: Body, node: ast.Tuple, hint: Type | None) -> Type:
    if not (items := body.spread(node.elts)):
        raise body.refusal(node)
    hints = hint.args if hint and hint.name == "tuple" and len(hint.args) == len(items) else [None] * len(items)
    pairs = zip(items, hints, strict=True)
    return tuple_of(
        [body.keep(item, body.value(item, inner), None if inner == ANY else inner) for item, inner in pairs]
    )


def item(body: Body, node: ast.Subscript, owner: Type, is_stored: bool = False) -> Type:
    """The type of `owner[...]`. A key that may be stored widens."""
    inside = node.slice
    if isinstance(inside, ast.Slice):
        return _slice(body, node, inside, owner)
    if owner.cls:
        return special(body, owner, "__getitem__", [inside], node)
    if owner == ANY:
        body.value(inside)
        return ANY
    if owner.name not in ("list", "str", "dict", "tuple"):
        raise body.mistake(node, f"a {owner} cannot be indexed")
    wanted = owner.args[0] if owner.name == "dict" else INT
    body.require(inside, key := body.value(inside, wanted), wanted)
    if is_stored and owner.name == "dict":
        body.widen(inside, key, wanted)
    if owner.name != "tuple":
        return STR if owner == STR else owner.args[-1]
    if (index := constant(inside)) is None:
        common = iteration.common_item(body, owner, node)
        body.edits.widen(node, owner.args, common)
        return common
    if not -len(owner.args) <= index < len(owner.args):
        raise body.mistake(node, f"a {owner} has no item {index}")
    return owner.args[index]


def special(body: Body, owner: Type, name: str, args: list[ast.expr], node: ast.expr) -> Type:
    """Check the use of a backend's method such as `__getitem__`."""
    method = body.scope.member(owner, name)
    if not isinstance(method, Function):
        raise body.mistake(node, f"{owner} has no {name} method")
    bare = ast.copy_location(ast.Call(node, [], []), node)
    type_ = arguments.call(body, method, bare, args)
    changes = body.edits.changes.pop(bare, None)
    if changes and name == "__getitem__" and isinstance(getattr(node, "ctx", None), ast.Load):
        body.edits.changes[node] += changes
    return type_


def _column(body: Body, nodes: list[ast.expr], hint: Type | None) -> Type:
    common = body.alike(nodes, hint)
    if hint is None or not fits(common, hint):
        return common
    for node in nodes:
        body.widen(node, common, hint)
    return hint


def _slice(body: Body, node: ast.Subscript, inside: ast.Slice, owner: Type) -> Type:
    if owner.name not in ("list", "str", "tuple", ANY.name):
        raise (body.refusal if owner.cls else body.mistake)(node, f"a {owner} cannot be sliced")
    bounds = [inside.lower, inside.upper, inside.step]
    for bound in filter(None, bounds):
        body.require(bound, body.value(bound), INT)
    if owner.name != "tuple":
        return owner
    if any(bound and constant(bound) is None for bound in bounds) or constant(inside.step) == 0:
        raise body.refusal(inside, "a tuple is sliced only by constants, since its length is part of its type")
    if not (chosen := owner.args[slice(*map(constant, bounds))]):
        raise body.refusal(inside, f"a {owner} has no such items")
    return tuple_of(chosen)
