"""The functions that consume an iterable."""

from __future__ import annotations

import ast

from . import containers, iteration
from .body import Body, Part
from .flow import Local
from .iteration import item_hint
from .types import ANY, BOOL, FLOAT, INT, NUMBERS, Type, join, list_of, tuple_of

KEYWORDS = {"sorted": ("key", "reverse"), "min": ("key", "default"), "max": ("key", "default"), "sum": ("start",)}

Options = dict[str | None, ast.expr]


def call(body: Body, name: str, node: ast.Call, hint: Type | None) -> Type:
    options: Options = {keyword.arg: keyword.value for keyword in node.keywords}
    match name, node.args:
        case "min" | "max", [ast.Starred(value=items) as star]:  # Python would not take a list of one item.
            body.edits.forget(star)
            body.edits.change(star, lambda text: text[1:])
            args = [items]
        case _:
            args = body.spread(node.args)
    if all(option in KEYWORDS.get(name, ()) for option in options):
        match name, args:
            case "list" | "set" | "dict", [] | [ast.List(elts=[])]:
                return containers.empty(body, name, hint, args[0] if args else node)
            case "list", [items]:
                return iteration.listed(body, items, hint)
            case "set", [items]:
                item = iteration.each(body, items, "any order")
                return body.container("set", [iteration.widen_items(body, items, item, item_hint("set", hint))], items)
            case "dict", [items]:
                return _dict(body, items, hint)
            case "sorted", [items]:
                return _sorted(body, node, items, options, hint)
            case "any" | "all", [ast.GeneratorExp() as items]:
                with iteration.clauses(body, items, "sorted"):
                    body.condition(items.elt)
                return BOOL
            case "any" | "all", [items]:
                iteration.walk(body, items, "any order")
                return BOOL
            case "sum", [items, *start] if len(start) + len(options) <= 1:
                return _sum(body, node, items, next(iter([*start, *options.values()]), None))
            case "min" | "max", [items]:
                item = iteration.each(body, items, "refused" if "key" in options else "any order")
                return _extreme(body, node, item, options)
            case "min" | "max", [_, _, *_] if "default" not in options:
                return _extreme(body, node, body.alike(args, None), options)
    raise body.refusal(node, f"these arguments do not fit {name}()")


def sort(body: Body, node: ast.Call, item: Type) -> None:
    """Check the `key` and `reverse` of a call that sorts."""
    options: Options = {keyword.arg: keyword.value for keyword in node.keywords}
    if reverse := options.pop("reverse", None):
        body.condition(reverse)
        if isinstance(reverse, ast.BoolOp) or body.value(reverse) not in (BOOL, INT):
            body.edits.call(reverse, "bool")
    iteration.require_ordered(body, _rank(body, options.pop("key", None), item), node)
    if options:
        raise body.mistake(node, "sorting takes a key and reverse")


def _dict(body: Body, items: ast.expr, hint: Type | None) -> Type:
    if (table := body.value(items)).name == "dict" or table == ANY:
        return table
    pair = iteration.each(body, items)
    if pair.name != "tuple" or len(pair.args) != 2:
        raise body.refusal(items, "dict() takes pairs of a key and a value")
    hints = [item_hint("dict", hint, index) for index in range(2)]
    wanted = [
        inner if inner and join(part, inner) == inner else part for part, inner in zip(pair.args, hints, strict=True)
    ]
    return body.container("dict", list(iteration.widen_items(body, items, pair, tuple_of(wanted)).args), items)


def _sorted(body: Body, node: ast.Call, items: ast.expr, options: Options, hint: Type | None) -> Type:
    if isinstance(items, ast.GeneratorExp | ast.ListComp):
        whole = iteration.comprehension(body, items, hint, "sorted")
    elif "key" in options:  # Ties keep the order that the items come in.
        whole = list_of(
            iteration.widen_items(body, items, iteration.walk(body, items, "sorted"), item_hint("list", hint))
        )
    else:
        whole = iteration.listed(body, items, hint, "any order")
    sort(body, node, whole.args[0])
    return whole


def _sum(body: Body, node: ast.Call, items: ast.expr, start: ast.expr | None) -> Type:
    item = iteration.each(body, items, "any order")
    first = body.value(start, item) if start else INT
    total = join(first, item)
    if total is None or not (total in (*NUMBERS, ANY) or total.name == "list"):
        raise (body.refusal if total else body.mistake)(items, f"sum() cannot add {item} to {first}")
    if total == FLOAT:
        iteration.each(body, items, "sorted")  # The order of floats shows in their sum.
    total = INT if total == BOOL else total
    if start:
        body.widen(start, first, total)
    else:
        body.edits.widen(node, [first], total)  # The sum of no floats was 0.0.
    return total


def _extreme(body: Body, node: ast.Call, item: Type, options: Options) -> Type:
    rank = _rank(body, options.get("key"), item)
    if rank.name != "set":
        iteration.require_ordered(body, rank, node)
    if "default" not in options:
        return item
    default = body.value(options["default"], item)
    common = join(item, default) or item
    body.require(node.args[0], default, common)
    body.keep(options["default"], default, common)
    body.edits.widen(node, [item], common)
    return common


def _rank(body: Body, key: ast.expr | None, item: Type) -> Type:
    """What a `key=` gives for an item. It is a lambda, or anything that can be called."""
    if key is None:
        return item
    body.edits.forget(key)
    argument = Part([item], 0, None, key)
    match key:
        case ast.Lambda(args=ast.arguments(args=[param])):
            with body.private_names():
                body.names[param.arg] = Local(item)
                return body.value(key.body)
        case ast.Attribute(value=table, attr="get") if (owner := body.value(table)).name == "dict":
            body.require(key, item, owner.args[0])
            return owner.args[1]
        case ast.Attribute(value=ast.Name(id="str"), attr=method):
            call = ast.Call(ast.copy_location(ast.Attribute(argument, method, ast.Load()), key), [], [])
        case _:
            call = ast.Call(key, [argument], [])
    rank = body.value(ast.copy_location(call, key))
    body.edits.forget(call)
    if (wanted := argument.types[0]) != item:
        name = body.edits.fresh("each")
        body.edits.change(key, lambda text: f"lambda {name}: {text}({body.edits.widened(name, [item], wanted)})")
    return rank
