"""Matching a call's arguments to a signature."""

from __future__ import annotations

import ast

from .body import Body, Part
from .library import KEPT, Builtin, overloads
from .scope import Function
from .types import ANY, NAMED, Type, fits, learn, substitute


def call(body: Body, function: Function, node: ast.Call, args: list[ast.expr]) -> Type:
    """Check a call of a def or of a backend's method."""
    if function.is_open:
        return unchecked(body, node, args, function.returns or ANY)
    if function.returns is None:
        raise body.refusal(node, f"{function.name} is recursive, so its type must be written: `-> TYPE`")
    returns = _match(body, [function], node, args, keeps_all=True)[1]
    if function.is_unchecked:
        body.edits.change(node, lambda text: _promised(body, text, returns))
    return returns


def unchecked(body: Body, node: ast.Call, args: list[ast.expr], gives: Type = ANY) -> Type:
    for argument in (*args, *(keyword.value for keyword in node.keywords)):
        body.keep(argument, body.value(argument, ANY))
    return gives


def call_builtin(body: Body, name: str, node: ast.Call, args: list[ast.expr], owner: Type | None = None) -> Type:
    options = overloads(name, owner.name if owner else None)
    if not options:
        raise body.refusal(node, f"these arguments do not fit {name}()")
    args = [Part([owner], 0, None, node), *args] if owner else args
    function, returns = _match(body, [each.function for each in options], node, args, keeps_all=False)
    _pass_as_python_does(body, next(each for each in options if each.function is function), node, args)
    return returns


def apply(name: str, types: list[Type]) -> Type | None:
    """What an operator or a function gives for values of some types, if it takes them."""
    for function, _, _ in overloads(name):
        names = _names(function, len(types), [])
        if names is not None and (wanted := _wanted(function, names, types)):
            return wanted[-1]
    return None


def _match(
    body: Body, functions: list[Function], node: ast.Call, args: list[ast.expr], keeps_all: bool
) -> tuple[Function, Type]:
    """The first function that the arguments fit, and what it gives."""
    fault = body.mistake if keeps_all else body.refusal
    usage = " or ".join(map(str, functions))
    keywords = [keyword.arg or "**" for keyword in node.keywords]
    candidates = {each: names for each in functions if (names := _names(each, len(args), keywords)) is not None}
    if not candidates:
        raise fault(node, f"these arguments do not fit {usage}")
    nodes = [*args, *(keyword.value for keyword in node.keywords)]
    first, names = next(iter(candidates.items()))
    patterns = [first.params[name] for name in names]
    types: list[Type] = []
    for argument, pattern in zip(nodes, patterns, strict=True):
        types.append(body.value(argument, substitute(pattern, _bindings(patterns, types))))
    for function, names in candidates.items():
        if wanted := _wanted(function, names, types):
            for name, argument, given, type_ in zip(names, nodes, types, wanted, strict=False):
                if keeps_all or f"{function.name}.{name}" in KEPT:
                    body.keep(argument, given, type_)
            return function, wanted[-1]
    given_types = ", ".join(map(str, types["self" in first.params :]))
    raise body.refusal(node, f"({given_types}) does not fit {usage}")


def _names(function: Function, positional: int, keywords: list[str]) -> list[str] | None:
    """The param that each argument goes to, or None if they do not add up."""
    names = list(function.params)[:positional] + keywords
    is_complete = all(name in names or name in function.defaults for name in function.params)
    is_known = len(set(names) & set(function.params)) == positional + len(keywords)
    return names if is_complete and is_known else None


def _bindings(patterns: list[Type], types: list[Type]) -> dict[Type, Type]:
    """A container decides what T is, before an item that may only widen to it."""
    bindings: dict[Type, Type] = {}
    for pattern, type_ in sorted(zip(patterns, types, strict=False), key=lambda pair: not pair[0].args):
        learn(pattern, type_, bindings)
    return bindings


def _wanted(function: Function, names: list[str], types: list[Type]) -> list[Type] | None:
    """The types that the arguments take on and then that of the call, if they fit."""
    patterns = [function.params[name] for name in names]
    bindings = _bindings(patterns, types)
    wanted = [substitute(pattern, bindings) for pattern in (*patterns, function.returns or ANY)]
    return wanted if all(map(fits, types, wanted)) else None


def _pass_as_python_does(body: Body, builtin: Builtin, node: ast.Call, args: list[ast.expr]) -> None:
    """Python refuses `table.get(key, default=0)` and `items.sort(True)`."""
    params, defaults = list(builtin.function.params), builtin.function.defaults
    keywords = [str(keyword.arg) for keyword in node.keywords]
    if len(args) == len(params) and builtin.named and len(node.args) == 1:
        body.edits.wrap(args[-1], f"{builtin.named[0]}=")
    if not set(keywords) & set(builtin.unnamed):
        return
    if keywords == params[len(args) :][: len(keywords)]:
        for keyword in node.keywords:
            body.edits.forget(keyword)
            body.edits.change(keyword, lambda text: text.partition("=")[2].lstrip(" "))
    else:
        last = max(map(params.index, keywords))
        rest = [name if name in keywords else ast.unparse(defaults[name]) for name in params[len(args) : last + 1]]
        body.edits.wrap(node.func, f"(lambda *given, {', '.join(keywords)}: ", f"(*given, {', '.join(rest)}))")


def _promised(body: Body, text: str, type_: Type) -> str:
    """What unchecked Python returned, as its declared type: a NumPy integer serves as an int, and 3.5 does not."""
    if type_.name == "tuple":
        names = [body.edits.fresh(f"item{index}") for index in range(len(type_.args))]
        parts = [_promised(body, name, part) for name, part in zip(names, type_.args, strict=True)]
        return f"[({', '.join(parts)},) for [{', '.join(names)}] in [{text}]][0]"
    if type_.name in NAMED and type_.name.islower():
        return f"{body.edits.name('promised')}({text}, {body.edits.name(type_.name)})"
    return text
