"""Calls of every kind, and what else follows a dot."""

from __future__ import annotations

import ast
import builtins
import math
import sys
from typing import Any

from ..support.errors import LanguageError, did_you_mean
from . import arguments, containers, folds, iteration, library, operators
from .body import Body, Part
from .scope import HINT, Function, Pending, Variable
from .types import (
    ANY,
    BLOCK,
    BOOL,
    INT,
    NEVER,
    NONE,
    STR,
    Type,
    is_generic,
    join_all,
    learn,
    mentions,
    substitute,
    tuple_of,
)

NEW_IN_EDITION_2 = ("error", "frame", "here")
OFTEN_IMPORTED = ("Counter", "defaultdict", "deque", "heappop", "heappush", "permutations", "product", "reduce")
INTERPRETER_PREFIXES = ("gi_", "cr_", "ag_", "tb_", "f_globals", "f_locals", "f_builtins", "f_back")


def call(body: Body, node: ast.Call, hint: Type | None) -> Type:
    callee = node.func
    if name := body.builtin(node):
        return _builtin(body, name, node, hint)
    args = body.spread(node.args)
    match callee:
        case ast.Attribute():
            return _method(body, callee, node, args, hint)
        case ast.Subscript(value=ast.Name() as generic) if isinstance(body.outer(generic), Type):
            return _construct(body, body.annotation(callee), node, args, hint)
        case ast.Name(id=name) if name not in body.names:
            meaning = body.outer(callee)
            if isinstance(meaning, Function):
                return arguments.call(body, meaning, node, args)
            if isinstance(meaning, Type):
                return _construct(body, meaning, node, args, hint)
            if meaning is None:
                raise undefined(body, callee, f"there is no function or backend called {name}", library.FUNCTIONS)
    return _block(body, body.value(callee), node, args, hint)


def undefined(body: Body, node: ast.Name, problem: str, others: set[str]) -> LanguageError:
    name = node.id
    if name in body.scope.action_names() and others is library.FUNCTIONS:
        return body.mistake(node, f"{problem}; an action cannot be called, so move its code into a def")
    if hasattr(builtins, name) or name in NEW_IN_EDITION_2:
        return body.refusal(node, problem)
    known = [*body.names, *body.scope.names(), *others]
    nearest = did_you_mean(name, (each for each in known if each[0].isupper() or not name[0].isupper()))
    is_module = name in sys.stdlib_module_names and not nearest
    if is_module or name in ("math", *OFTEN_IMPORTED) or (name not in ("e", "tau") and hasattr(math, name)):
        return body.mistake(node, f"{problem}; add the line `//@ edition 2`, and import it")
    plugin = "; a class of your own needs --plugin FILE.py" * name[0].isupper()
    return body.mistake(node, problem + (nearest or plugin))


def field(body: Body, owner: Type, node: ast.Attribute) -> Type:
    member = _member(body, owner, node)
    if isinstance(member, Type):
        return member
    if member or node.attr in library.methods(owner.name):
        raise body.mistake(node, f"{node.attr} is a method; call it, as in {node.attr}()")
    raise _missing(body, owner, node, "attribute")


def text_of(body: Body, type_: Type, node: ast.AST) -> Type:
    if mentions(type_, "set"):
        raise body.refusal(node, "a set has no order to be written in")
    if mentions(type_, "Block") or (type_.cls and all("__str__" not in vars(each) for each in type_.cls.__mro__[:-1])):
        raise body.refusal(node, f"a {type_} cannot be written as text")
    return STR


def _builtin(body: Body, name: str, node: ast.Call, hint: Type | None) -> Type:
    if name in library.ITERATORS:
        return iteration.as_list(body, node, hint)
    if name in library.FOLDS:
        return folds.call(body, name, node, hint)
    args = body.spread(node.args)
    match name, args, node.keywords:
        case "rerun", [question], _:
            return _rerun(body, node, question, hint)
        case "bool", [argument], []:
            body.condition(argument)
            return BOOL
        case "str", [argument], []:
            return text_of(body, body.value(argument), argument)
        case "pow", [base, exponent], []:
            return operators.power(body, node, base, exponent, [body.value(base), body.value(exponent)])
        case "divmod", [left, right], []:
            return tuple_of([operators.operate(body, "FloorDiv", [body.value(left), body.value(right)], node)] * 2)
        case "gcd" | "lcm", [_, _, _, *_], []:
            for argument in args:
                body.require(argument, body.value(argument), INT)
            return INT
        case "len", [argument], [] if iteration.lazy(body, argument) in ("range", *library.VIEWS):
            iteration.walk(body, argument)
            return INT
        case "len" | "abs", [argument], []:
            type_ = body.value(argument)
            if name == "len" and type_.cls:
                return containers.special(body, type_, "__len__", [], node)
            if type_ == ANY or (name == "len" and type_.name == "tuple"):
                return INT if name == "len" else ANY
            if found := arguments.apply(name, [type_]):
                return found
            raise body.mistake(node, f"{name}() does not work on {type_}")
    return arguments.call_builtin(body, name, node, args)


def _rerun(body: Body, node: ast.Call, question: ast.expr, hint: Type | None) -> Type:
    if body.kind not in ("result", "claim"):
        raise body.mistake(node, "rerun() belongs in a result")
    for keyword in node.keywords:
        name = keyword.arg or "**"
        param = body.scope.lookup(name, keyword)
        if not isinstance(param, Variable) or param.kind != "param":
            raise body.mistake(keyword, f"{name} is not a param{did_you_mean(name, set(body.scope.names()) - {name})}")
        body.expect(keyword.value, param.type)
    return body.value(question, hint)


def _member(body: Body, owner: Type, node: ast.Attribute) -> Function | Type | None:
    if not body.scope.is_plugin and node.attr.startswith(("_", *INTERPRETER_PREFIXES) if owner == ANY else "_"):
        raise body.mistake(node, f"{node.attr} is private to {owner}")
    return ANY if owner == ANY else body.scope.member(owner, node.attr) if owner.cls else None


def _missing(body: Body, owner: Type, node: ast.Attribute, noun: str) -> LanguageError:
    problem = f"{owner} has no {noun} {node.attr}"
    cls: Any = owner.cls or getattr(builtins, owner.name, None)
    if hasattr(cls, node.attr):
        return body.mistake(node, f"{problem} in edition 1{HINT}")
    known = [*dir(cls), *getattr(getattr(cls.__init__, "__code__", None), "co_names", ())]
    return body.mistake(node, problem + did_you_mean(node.attr, (name for name in known if name[0] != "_")))


def _method(body: Body, callee: ast.Attribute, node: ast.Call, args: list[ast.expr], hint: Type | None) -> Type:
    name = callee.attr
    body.edits.forget(callee)
    owner = body.value(callee.value)
    member = _member(body, owner, callee)
    if isinstance(member, Function):
        return arguments.call(body, member, node, args)
    if member:
        return _block(body, member, node, args, hint)
    owner = INT if owner == BOOL else owner
    if name not in library.methods(owner.name):
        raise _missing(body, owner, callee, "method")
    if name in library.CHANGING:
        body.require_mutable(callee.value, node)
    match name, args:
        case "keys" | "values" | "items" | "encode", _:
            if args or node.keywords:
                raise (body.refusal if owner == STR else body.mistake)(node, f"{name}() takes no arguments")
            return iteration.as_list(body, node, hint)
        case "join" | "extend", [items]:
            args = [Part([iteration.listed(body, items, owner)], 0, None, items)]
            if name == "extend":  # The generator may read the list that it extends.
                iteration.make_eager(body, items)
        case "split" | "strip", [ast.Constant(value=None), *rest]:
            args = rest
        case "startswith" | "endswith", [options] if (choices := body.value(options)).name == "tuple":
            args = [Part([iteration.common_item(body, choices, options)], 0, None, options)]
        case "sort", []:
            folds.sort(body, node, owner.args[0])
            return NONE
        case "get", [_] if not node.keywords:
            raise body.refusal(node, "get() needs a default, since edition 1 has no None")
    return arguments.call_builtin(body, name, node, args, owner)


def _block(body: Body, callee: Type, node: ast.Call, args: list[ast.expr], hint: Type | None) -> Type:
    if callee == ANY:
        return arguments.unchecked(body, node, args)
    if callee.name != "Block":
        raise (body.refusal if callee.cls else body.mistake)(node, f"a {callee} cannot be called")
    if args or node.keywords:
        raise body.mistake(node, "a block takes no arguments")
    blocks = body.scope.blocks
    gives = NONE if hint == NONE else callee.args[0]  # With that hint, it is a statement.
    if callee == BLOCK and hint != NONE:  # It gives the one type that the language's blocks give, if there is one.
        common = join_all(blocks.plain_types)
        if common == NEVER and not blocks.may_guess:
            raise Pending(f"say what this block gives, as in Block[int]{HINT}", body.scope.place(node))
        gives = common or (hint if hint and not is_generic(hint) else NONE)
    blocks.calls[node] = callee, NONE if gives == NEVER else gives
    return blocks.calls[node][1]


def _construct(body: Body, type_: Type, node: ast.Call, args: list[ast.expr], hint: Type | None) -> Type:
    def init() -> Function:
        found = body.scope.member(type_, "__init__")
        assert isinstance(found, Function)
        return found

    if is_generic(type_) and hint and hint.cls is type_.cls and not is_generic(hint):
        type_ = hint
    if is_generic(type_):
        patterns = init().params
        bindings: dict[Type, Type] = {}
        given = dict(zip(patterns, args, strict=False)) | {str(each.arg): each.value for each in node.keywords}
        for name in (name for name in given if name in patterns):
            learn(patterns[name], body.value(given[name]), bindings)
        type_ = substitute(type_, bindings)
    if is_generic(type_):
        raise body.refusal(node, f"say what this {type_.name} holds, as in {type_.name}[int]()")
    arguments.call(body, init(), node, args)
    return type_
