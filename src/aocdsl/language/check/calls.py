"""Checking calls: of defs, blocks, backends, methods and built-in functions."""

from __future__ import annotations

import ast
from functools import reduce
from typing import TYPE_CHECKING

from ...errors import did_you_mean
from .. import ir
from ..primitives import BY_SPELLING, MUTATING, dynamic
from ..types import BLOCK, BOOL, DYNAMIC, FLOAT, INT, NONE, STR, Type, is_data, is_generic, is_ordered, tuple_of
from . import expressions, folds, operators, overloads
from .conversions import TRUE, apply, integer, parts, share, widen

if TYPE_CHECKING:
    from .body import Body

ONLY_IN_LANGUAGES = ("emit", "fail", "halt", "jump", "repeat", "rerun")
FOLDS = ("all", "any", "dict", "enumerate", "list", "max", "min", "range", "reversed", "set", "sorted", "sum", "zip")
SPECIAL = (*FOLDS, "bool", "divmod", "rerun", "str")


def check(body: Body, node: ast.Call, hint: Type | None) -> ir.Expr:
    callee = node.func
    if name := builtin_name(body, callee):
        return _builtin(body, name, node, hint)
    if isinstance(callee, ast.Attribute):
        return _method(body, body.value(callee.value), callee, node, hint)
    if isinstance(callee, ast.Subscript) and isinstance(callee.value, ast.Name):
        if isinstance(body.outer(callee.value), Type):
            return _construct(body, body.annotation(callee), node, hint)
    elif isinstance(callee, ast.Name):
        meaning = body.outer(callee)
        if isinstance(meaning, ir.Function):
            return _function(body, meaning, node, [])
        if isinstance(meaning, Type):
            return _construct(body, meaning, node, hint)
        if meaning is None and callee.id not in body.names:
            known = [*body.scope.names(), *SPECIAL, *(name for name in BY_SPELLING if name[0] not in "._")]
            raise body.error(
                callee, f"there is no function or backend called {callee.id}{did_you_mean(callee.id, known)}"
            )
    return _block(body, body.value(callee), node, hint)


def builtin_name(body: Body, callee: ast.expr) -> str | None:
    """The built-in function that an expression names, if it names one."""
    match callee:
        case ast.Attribute(value=ast.Name() as module, attr=name) if body.outer(module) == "math":
            return name if name in BY_SPELLING else None
        case ast.Name(id=name) if name not in body.names and not (body.in_backend and name in ONLY_IN_LANGUAGES):
            meaning = body.outer(callee) or name
            if isinstance(meaning, str) and meaning[0] != "_" and (meaning in BY_SPELLING or meaning in SPECIAL):
                return meaning
    return None


def special_method(body: Body, owner: ir.Expr, name: str, args: list[ir.Expr], node: ast.AST) -> ir.Expr:
    """Call a method such as `__getitem__` with values that are already checked."""
    if not hasattr(owner.type.cls, name):
        raise body.error(node, f"{owner.type} has no {name} method")
    bare = ast.copy_location(ast.Call(ast.Name(name, ast.Load()), [], []), node)
    return _backend_method(body, owner, name, bare, args)


def check_visible(body: Body, owner: ir.Expr, node: ast.Attribute) -> None:
    """Keep language files away from Python's machinery."""
    hidden = ("__",) if body.in_backend else ("_", "gi_", "cr_", "ag_", "tb_", "f_globals", "f_builtins", "f_back")
    if node.attr.startswith(hidden[: None if owner.type == DYNAMIC else 1]):
        raise body.error(node, f"{node.attr} is private to {owner.type}")


def check_mutable(body: Body, owner: ir.Expr, node: ast.AST) -> None:
    while isinstance(owner, ir.Apply) and owner.primitive.name in ("list_at", "dict_at"):
        owner = owner.args[0]
    if isinstance(owner, ir.Inline) and isinstance(last := owner.body[-1], ir.Return):
        owner = last.value
    if isinstance(owner, ir.Load) and owner.variable.kind in ("param", "constant"):
        raise body.error(node, f"{owner.variable.name} is a {owner.variable.kind}, which cannot be changed")


def _builtin(body: Body, name: str, node: ast.Call, hint: Type | None) -> ir.Expr:
    if name in FOLDS:
        return folds.call(body, name, node, hint)
    match name, node.args, node.keywords:
        case "rerun", [question], _:
            return _rerun(body, question, node, hint)
        case "bool", [argument], []:
            return body.condition(argument)
        case "str", [argument], []:
            return expressions.text_of(body, body.value(argument), argument)
        case "pow", [base, exponent], []:
            return operators.combine(body, ast.Pow(), body.value(base), body.value(exponent), node)
        case "divmod", [left, right], []:
            (a, a_again), (b, b_again) = share(body.value(left)), share(body.value(right))
            quotient = operators.combine(body, ast.FloorDiv(), a, b, node)
            remainder = operators.combine(body, ast.Mod(), a_again, b_again, node)
            return ir.Display(tuple_of([quotient.type, remainder.type]), [quotient, remainder])
        case "gcd" | "lcm", [_, _, _, *_] as arguments, []:
            return reduce(lambda a, b: apply(f"int_{name}", INT, a, b), [body.expect(each, INT) for each in arguments])
        case "len" | "int" | "float" | "abs" | "round", [argument], []:
            return _on_one_value(body, name, body.value(argument), node)
    if name not in BY_SPELLING:
        raise body.error(node, f"these arguments do not fit {name}()")
    return overloads.call_primitive(body, name, node, [])


def _on_one_value(body: Body, name: str, value: ir.Expr, node: ast.Call) -> ir.Expr:
    if value.type == DYNAMIC:
        return ir.Apply({"abs": DYNAMIC, "float": FLOAT}.get(name, INT), dynamic(f"{name}({{0}})"), [value])
    if name == "len" and value.type.cls:
        return special_method(body, value, "__len__", [], node)
    if name == "len" and value.type.name == "tuple":
        return ir.Inline(INT, [ir.Evaluate(value), ir.Return(integer(len(value.type.args)))])
    if found := overloads.first_that_fits(name, [value]):
        return found
    raise body.error(node, f"{name}() does not work on {value.type}")


def _rerun(body: Body, question: ast.expr, node: ast.Call, hint: Type | None) -> ir.Expr:
    if body.function.kind != "query":
        raise body.error(node, "rerun() belongs in a result")
    params, values = [], []
    for keyword in node.keywords:
        param = body.scope.lookup(keyword.arg or "", body.scope.place(keyword))
        if not isinstance(param, ir.Variable) or param.kind != "param":
            raise body.error(
                keyword, f"{keyword.arg} is not a param{did_you_mean(keyword.arg or '', body.scope.names())}"
            )
        params.append(param)
        value = body.expect(keyword.value, param.type)
        values.append(apply("list_copy", value.type, value) if param.type.name == "list" else value)
    answer = body.value(question, hint)
    return ir.Rerun(answer.type, params, values, answer)


def _function(body: Body, function: ir.Function, node: ast.Call, given: list[ir.Expr]) -> ir.Expr:
    body.checker.require_return_type(function, body.scope.place(node))
    signature = overloads.of_function(function)
    usage = signature.show(function.name)
    return overloads.call(body, [signature], usage, node, given, lambda _, type_, args: ir.Call(type_, function, args))


def _block(body: Body, block: ir.Expr, node: ast.Call, hint: Type | None) -> ir.Expr:
    if block.type == DYNAMIC:
        return _dynamic_call(body, "{0}", [block], node)
    if block.type.name != "Block":
        raise body.error(node, f"a {block.type} cannot be called")
    if node.args or node.keywords:
        raise body.error(node, "a block takes no arguments")
    gives = block.type.args[0]
    if hint == NONE:  # Called as a statement.
        gives = NONE
    elif block.type == BLOCK:
        gives = body.checker.plain_block_value(hint, body.scope.place(node))
    return apply("run_block", gives, block)


def _construct(body: Body, type_: Type, node: ast.Call, hint: Type | None) -> ir.Expr:
    if is_generic(type_) and hint and hint.cls is type_.cls and not is_generic(hint):
        type_ = hint
    if is_generic(type_):
        type_ = body.checker.infer_arguments(type_, node, body.value)
    if is_generic(type_):
        raise body.error(node, f"say what this {type_.name} holds, as in {type_.name}[int]()")
    init = body.checker.backend(type_).init
    signature = overloads.of_function(init)
    if not init.params:  # Its signature cannot be read.
        return _dynamic_call(body, "{0}", [ir.Class(DYNAMIC, type_)], node, type_)
    signature.params.pop(init.params[0].name)
    usage = signature.show(type_.name)
    return overloads.call(body, [signature], usage, node, [], lambda _, __, args: ir.New(type_, init, args))


def _method(body: Body, owner: ir.Expr, callee: ast.Attribute, node: ast.Call, hint: Type | None) -> ir.Expr:
    name, kind = callee.attr, owner.type.name
    check_visible(body, owner, callee)
    if owner.type == DYNAMIC:
        return _dynamic_call(body, f"{{0}}.{name}", [owner], node)
    if owner.type.cls:
        backend = body.checker.backend(owner.type)
        if not callable(getattr(owner.type.cls, name, None)):
            if not backend.field_type(name):
                raise body.error(callee, f"{kind} has no method {name}{did_you_mean(name, backend.public_names())}")
            return _block(body, expressions.field(body, owner, callee), node, hint)
        return _backend_method(body, owner, name, node, [])
    if kind == "dict" and name in ("keys", "values", "items"):
        return folds.to_list(body, node, hint)
    if owner.type == BOOL:
        owner, kind = widen(owner, INT), "int"
    known = [spelling[1:] for spelling, rows in BY_SPELLING.items() if any(f"(self: {kind}" in row[1] for row in rows)]
    if name not in known:
        raise body.error(callee, f"{owner.type} has no method {name}{did_you_mean(name, known)}")
    result = _container_method(body, owner, name, node)
    if any(primitive.name in MUTATING for primitive in BY_SPELLING[f".{name}"]):
        check_mutable(body, owner, node)
    return result


def _container_method(body: Body, owner: ir.Expr, name: str, node: ast.Call) -> ir.Expr:
    def with_first(value: ir.Expr, receiver: ir.Expr = owner) -> ir.Expr:
        rest = ast.copy_location(ast.Call(node.func, node.args[1:], node.keywords), node)
        return overloads.call_primitive(body, f".{name}", rest, [receiver, value])

    match name, node.args:
        case "join" | "extend", [items]:
            return with_first(folds.to_list(body, items, owner.type if name == "extend" else None, copy=False))
        case "startswith" | "endswith", [ast.Tuple() as options]:
            first, again = share(owner)
            values = parts(body.value(options))
            tests = [with_first(value, again if index else first) for index, value in enumerate(values)]
            return reduce(lambda rest, test: ir.Choose(BOOL, test, TRUE, rest), reversed(tests))
        case "sort", [] if any(keyword.arg == "key" for keyword in node.keywords):
            return folds.sort(body, owner, node)
        case "get", [_] if not node.keywords:
            raise body.error(node, "get() needs a default, since action code has no None")
        case "sort", _ if not is_ordered(owner.type):
            raise body.error(node, f"a {owner.type} cannot be sorted")
        case "count" | "index" | "remove", _ if owner.type != STR and not is_data(owner.type):
            raise body.error(node, f"the items of a {owner.type} cannot be compared")
    return overloads.call_primitive(body, f".{name}", node, [owner])


def _backend_method(body: Body, owner: ir.Expr, name: str, node: ast.Call, given: list[ir.Expr]) -> ir.Expr:
    method = body.checker.backend(owner.type).method(name)
    if method.params:
        return _function(body, method, node, [owner, *given])
    return _dynamic_call(body, f"{{0}}.{name}", [owner, *given], node)


def _dynamic_call(body: Body, callee: str, given: list[ir.Expr], node: ast.Call, gives: Type = DYNAMIC) -> ir.Expr:
    """A call that nothing can check. `callee` is Python, in which `{0}` is the first of `given`."""
    if any(keyword.arg is None for keyword in node.keywords):
        raise body.refuse(node)
    values = [*given, *(body.value(each, DYNAMIC) for each in (*node.args, *(item.value for item in node.keywords)))]
    labels = [""] * (len(values) - len(node.keywords)) + [f"{keyword.arg}=" for keyword in node.keywords]
    arguments = ", ".join(f"{label}{{{index}}}" for index, label in enumerate(labels) if index)
    return ir.Apply(gives, dynamic(f"{callee}({arguments})"), values)
