"""Checking what follows a dot: the fields and methods of backends, and the methods of built-in types."""

from __future__ import annotations

import ast
from types import FunctionType
from typing import TYPE_CHECKING

from ..ir import nodes as ir
from ..ir.primitives import BY_SPELLING, MUTATING, dynamic
from ..ir.types import BOOL, DYNAMIC, INT, STR, Type, is_data, is_ordered
from ..text.errors import did_you_mean
from . import advice, calls, containers, folds, overloads
from .conversions import Checked, after, keep, parts, some, widen

if TYPE_CHECKING:
    from .body import Body

VIEWS = ("keys", "values", "items")
INTERPRETER_PREFIXES = ("gi_", "cr_", "ag_", "tb_", "f_globals", "f_locals", "f_builtins", "f_back")


def field(body: Body, owner: ir.Expr, node: ast.Attribute) -> ir.Expr:
    name = node.attr
    _check_visible(body, owner, node)
    if owner.type == DYNAMIC:
        return ir.Apply(DYNAMIC, dynamic(f"{{0}}.{name}"), [owner])
    if not owner.type.cls:
        is_method = name in _method_names(owner.type)
        raise body.error(node, _uncalled(name) if is_method else f"{owner.type} has no attribute {name}")
    backend = body.checker.backend(owner.type)
    if getter := backend.accessor(name, "fget"):
        if not getter.params:
            return ir.Apply(DYNAMIC, dynamic(f"{{0}}.{name}"), [owner])
        body.checker.require_return_type(getter, body.scope.place(node))
        return ir.Call(getter.returns, getter, [owner])
    if type_ := backend.field_type(name):
        return ir.Field(type_, owner, name)
    if callable(getattr(owner.type.cls, name, None)):
        raise body.error(node, _uncalled(name))
    if constant := backend.constant(name, for_own_code=body.in_backend):
        return after([ir.Evaluate(owner)], constant)
    if not body.in_backend and backend.may_have(name):
        return ir.Apply(DYNAMIC, dynamic(f"{{0}}.{name}"), [owner])
    raise body.error(node, f"{owner.type} has no attribute {name}{did_you_mean(name, backend.public_names())}")


def set_field(body: Body, owner: ir.Expr, node: ast.Attribute, value: ir.Expr, declared: Type | None) -> ir.Stmt:
    name = node.attr
    _check_visible(body, owner, node)
    wanted = DYNAMIC if owner.type == DYNAMIC else None
    if owner.type.cls:
        backend = body.checker.backend(owner.type)
        if setter := backend.accessor(name, "fset"):
            if len(setter.params) != 2:
                return ir.Evaluate(ir.Apply(DYNAMIC, dynamic(f"setattr({{0}}, {name!r}, {{1}})"), [owner, value]))
            return ir.Evaluate(ir.Call(setter.returns, setter, [owner, body.fit(value, setter.params[1].type, node)]))
        if backend.is_being_made and isinstance(owner, ir.Load) and [owner.variable] == body.function.params[:1]:
            backend.fields.setdefault(name, declared or value.type)
        wanted = backend.field_type(name)
    if wanted is None:
        raise body.error(node, f"{owner.type} has no field {name}; fields are first set in __init__")
    return ir.SetField(owner, name, body.fit(value, wanted, node))


def call(body: Body, callee: ast.Attribute, node: ast.Call, hint: Type | None) -> ir.Expr:
    name = callee.attr
    match callee.value:
        case ast.Call(func=ast.Name(id="super"), args=[]) if body.function.owner:
            return _inherited(body, body.function.owner, name, node)
    owner = body.value(callee.value)
    _check_visible(body, owner, callee)
    if owner.type == DYNAMIC:
        return calls.unchecked(body, f"{{0}}.{name}", [owner], node)
    if not owner.type.cls:
        return _of_built_in(body, widen(owner, INT) if owner.type == BOOL else owner, callee, node, hint)
    backend = body.checker.backend(owner.type)
    if callable(getattr(owner.type.cls, name, None)):
        return _of_backend(body, owner, name, node, [])
    if not backend.field_type(name) and not backend.may_have(name):
        raise body.error(callee, f"{owner.type.name} has no method {name}{did_you_mean(name, backend.public_names())}")
    return calls.block(body, field(body, owner, callee), node, hint)


def special(body: Body, owner: ir.Expr, name: str, args: list[ir.Expr], node: ast.AST) -> ir.Expr:
    """Call a method such as `__getitem__` with values that are already checked."""
    if not hasattr(owner.type.cls, name):
        raise body.error(node, f"{owner.type} has no {name} method")
    bare = ast.copy_location(ast.Call(ast.Name(name, ast.Load()), [], []), node)
    return _of_backend(body, owner, name, bare, args)


def _uncalled(name: str) -> str:
    return f"{name} is a method; call it, as in {name}()"


def _check_visible(body: Body, owner: ir.Expr, node: ast.Attribute) -> None:
    """Keep language files away from Python's machinery."""
    if body.in_backend:
        is_method = isinstance(getattr(owner.type.cls, node.attr, None), FunctionType)
        is_hidden = node.attr.startswith("__") and not is_method
    else:
        is_hidden = node.attr.startswith(("_", *INTERPRETER_PREFIXES) if owner.type == DYNAMIC else "_")
    if is_hidden:
        raise body.error(node, f"{node.attr} is private to {owner.type}")


def _of_backend(body: Body, owner: ir.Expr, name: str, node: ast.Call, given: list[ir.Expr]) -> ir.Expr:
    method = body.checker.backend(owner.type).method(name)
    if method.owner is None and not method.obstacle:  # A static method.
        return after([ir.Evaluate(owner)], calls.function(body, method, node, given))
    if method.owner and method.params:
        return calls.function(body, method, node, [owner, *given])
    return calls.unchecked(body, f"{{0}}.{name}", [owner, *given], node)


def _inherited(body: Body, owner: Type, name: str, node: ast.Call) -> ir.Expr:
    """`super().name(...)`."""
    method = body.checker.backend(owner).inherited(name, body.function)
    if method.obstacle:
        raise method.obstacle
    return calls.function(body, method, node, [ir.load(body.function.params[0])])


def _method_names(type_: Type) -> list[str]:
    marker = f"(self: {type_.name}"
    listed = [spelling[1:] for spelling, rows in BY_SPELLING.items() if any(marker in row.signature for row in rows)]
    return [*listed, *VIEWS] if type_.name == "dict" else listed


def _of_built_in(body: Body, owner: ir.Expr, callee: ast.Attribute, node: ast.Call, hint: Type | None) -> ir.Expr:
    name, known = callee.attr, _method_names(owner.type)
    if name not in known:
        raise body.error(callee, f"{owner.type} has no method {name}{advice.on_method(owner.type, name, known)}")
    if name in VIEWS:
        if node.args or node.keywords:
            raise body.error(node, f"{name}() takes no arguments")
        return folds.to_list(body, node, hint)
    if any(primitive.name in MUTATING for primitive in BY_SPELLING[f".{name}"]):
        containers.check_mutable(body, owner, node)

    def primitive(receiver: ir.Expr, args: list[ast.expr]) -> ir.Expr:
        return overloads.call_primitive(body, f".{name}", calls.with_arguments(node, args), [receiver])

    match name, node.args:
        case "join" | "extend", [items]:
            listed = folds.to_list(body, items, owner.type if name == "extend" else None, copy=False)
            return primitive(owner, [Checked(listed, items)])
        case "split" | "strip", [ast.Constant(value=None), *rest]:
            return primitive(owner, rest)
        case "startswith" | "endswith", [options] if (choices := body.value(options)).type.name == "tuple":
            statements: list[ir.Stmt] = []
            owner, choices = keep(owner, statements), keep(choices, statements)
            return after(statements, some([primitive(owner, [Checked(each, options)]) for each in parts(choices)]))
        case "sort", [] if any(keyword.arg == "key" for keyword in node.keywords):
            return folds.sort(body, owner, node)
        case "get", [_] if not node.keywords:
            raise body.error(node, "get() needs a default, since action code has no None")
        case "sort", _ if not is_ordered(owner.type):
            raise body.error(node, f"a {owner.type} cannot be sorted")
        case "count" | "index" | "remove", _ if owner.type != STR and not is_data(owner.type):
            raise body.error(node, f"the items of a {owner.type} cannot be compared")
    return primitive(owner, node.args)
