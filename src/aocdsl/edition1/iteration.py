"""Whatever a loop can walk. Outside a loop, edition 1 made a list of each thing that is lazy in Python."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from .body import Body
from .edits import differs
from .flow import Local
from .library import ITERATORS, VIEWS
from .types import ANY, INT, STR, Type, fits, is_generic, is_ordered, join_all, list_of, tuple_of

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Sets = Literal["refused", "sorted", "any order"]  # What becomes of a set, whose order must not show.


def lazy(body: Body, node: ast.expr) -> str | None:
    """The name of the function or method that a node calls, if Python's does not give a list as edition 1's did."""
    match node:
        case ast.Call(func=ast.Attribute(attr=name, value=owner), args=[], keywords=[]) if name in (*VIEWS, "encode"):
            return name if body.value(owner).name == ("dict" if name in VIEWS else "str") else None
    builtin = body.builtin(node)
    return builtin if builtin in ITERATORS else None


def walk(body: Body, node: ast.expr, sets: Sets = "refused") -> Type:
    """The type of an iterable's items."""
    body.edits.forget(node)
    if isinstance(node, ast.Call) and (name := lazy(body, node)):
        return _walk_lazy(body, name, node)
    return items_of(body, body.value(node), node, sets)


def each(body: Body, node: ast.expr, sets: Sets = "refused") -> Type:
    """Like `walk`, for what took the items of a generator expression one at a time."""
    if not isinstance(node, ast.GeneratorExp):
        return walk(body, node, sets)
    with clauses(body, node, "refused" if sets == "refused" else "sorted"):
        return body.value(node.elt)


def items_of(body: Body, whole: Type, node: ast.expr, sets: Sets = "refused") -> Type:
    if whole.name == "tuple":
        common = common_item(body, whole, node)
        body.widen(node, whole, tuple_of([common] * len(whole.args)))
        return common
    if whole.name == "set" and sets == "refused":
        raise body.refusal(node, "a set is iterated only through sorted(), so that its order is always the same")
    if whole.name == "set" and sets == "sorted":
        require_ordered(body, whole.args[0], node)
        body.edits.call(node, "sorted")
    if whole in (STR, ANY):
        return whole
    if whole.cls and hasattr(whole.cls, "__iter__"):
        return ANY
    if whole.name not in ("list", "dict", "set"):
        raise (body.refusal if whole.cls else body.mistake)(node, f"a {whole} cannot be iterated")
    return whole.args[0]


def common_item(body: Body, whole: Type, node: ast.AST) -> Type:
    if common := join_all(whole.args):
        return common
    raise body.refusal(node, f"the items of a {whole} differ in type, so they can only be taken one by one")


def require_ordered(body: Body, item: Type, node: ast.AST) -> None:
    if not is_ordered(item):
        raise body.mistake(node, f"a {list_of(item)} cannot be sorted")


def as_list(body: Body, node: ast.Call, hint: Type | None) -> Type:
    """The value of a call that is lazy in Python."""
    item = walk(body, node)
    wanted = widen_items(body, node, item, item_hint("list", hint))
    if node not in body.edits.changes:
        body.edits.call(node, "list")
    return list_of(wanted)


def listed(body: Body, node: ast.expr, hint: Type | None, sets: Sets = "refused") -> Type:
    """The list of an iterable's items, for something that takes them all before it does anything else."""
    if isinstance(node, ast.GeneratorExp):
        return comprehension(body, node, hint)
    if isinstance(node, ast.ListComp | ast.List):
        return body.value(node, hint)
    return list_of(widen_items(body, node, walk(body, node, sets), item_hint("list", hint)))


def widen_items(body: Body, node: ast.expr, item: Type, wanted: Type | None) -> Type:
    """Widen the items of an iterable to a type that they fit, if they do."""
    if wanted is None or not fits(item, wanted):
        return item
    if differs(item, wanted):
        if isinstance(node, ast.GeneratorExp):
            body.widen(node.elt, item, wanted)
        else:
            body.edits.widen(node, [list_of(item)], list_of(wanted))
    return wanted


def item_hint(kind: str, hint: Type | None, index: int = 0) -> Type | None:
    return hint.args[index] if hint and hint.name == kind and not is_generic(hint.args[index]) else None


def comprehension(body: Body, node: Comprehension, hint: Type | None, sets: Sets = "refused") -> Type:
    kind = "dict" if isinstance(node, ast.DictComp) else "set" if isinstance(node, ast.SetComp) else "list"
    elements = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
    hints = [item_hint(kind, hint, index) for index in range(len(elements))]
    with clauses(body, node, "sorted" if kind == "set" else sets):
        args = [body.keep(each, body.value(each, inner), inner) for each, inner in zip(elements, hints, strict=True)]
    return body.container(kind, args, node)


def make_eager(body: Body, node: ast.expr) -> None:
    """Turn a generator expression into a list comprehension."""
    if isinstance(node, ast.GeneratorExp):
        body.edits.change(node, lambda text: f"[{text if node in body.edits.bare_generators else text[1:-1]}]")


@contextmanager
def clauses(body: Body, node: Comprehension, sets: Sets = "refused") -> Iterator[None]:
    """Be among the names that a comprehension binds."""

    def bind(target: ast.expr, type_: Type) -> None:
        if isinstance(target, ast.Name):
            body.names[target.id] = Local(type_)
        elif isinstance(target, ast.Tuple | ast.List):
            for inner, item in unpack(body, target, type_):
                bind(inner, item)
        else:
            body.value(target)

    body.edits.forget(node)
    with body.private_names():
        for clause in node.generators:
            if clause.is_async:
                raise body.refusal(node)
            item = walk(body, clause.iter, sets)
            bind(clause.target, widen_items(body, clause.iter, item, as_unpacked(clause.target, item)))
            for test in clause.ifs:
                body.condition(test)
        yield


def unpack(body: Body, node: ast.Tuple | ast.List, whole: Type) -> list[tuple[ast.expr, Type]]:
    """Each target, with the type of its value."""
    stars = sum(isinstance(target, ast.Starred) for target in node.elts)
    if stars > 1:
        raise body.mistake(node, "only one of these can have a star")
    if whole.name == "tuple" and not stars:
        if len(whole.args) != len(node.elts):
            raise body.mistake(node, f"a {whole} cannot be unpacked into {len(node.elts)} names")
        return list(zip(node.elts, whole.args, strict=True))
    item = common_item(body, whole, node) if whole.name == "tuple" else items_of(body, whole, node)
    return [(each.value, list_of(item)) if isinstance(each, ast.Starred) else (each, item) for each in node.elts]


def as_unpacked(target: ast.expr, whole: Type) -> Type:
    """The type that a value widens to in being unpacked: with a star, a tuple's items take on one type."""
    if not isinstance(target, ast.Tuple | ast.List) or whole.name != "tuple":
        return whole
    if any(isinstance(inner, ast.Starred) for inner in target.elts):
        return tuple_of(join_all(whole.args) or item for item in whole.args)
    return tuple_of(map(as_unpacked, target.elts, whole.args)) if len(target.elts) == len(whole.args) else whole


def _walk_lazy(body: Body, name: str, node: ast.Call) -> Type:
    if isinstance(node.func, ast.Attribute):
        whole = body.value(node.func.value)
        if name == "encode":
            return INT
        return tuple_of(whole.args) if name == "items" else whole.args[VIEWS.index(name)]
    match name, node.args, [keyword.arg for keyword in node.keywords]:
        case "range", _, [] if 1 <= len(bounds := body.spread(node.args)) <= 3:
            for bound in bounds:
                body.require(bound, body.value(bound), INT)
            return INT
        case "range", _, _:
            raise body.mistake(node, "range() takes a stop, or a start, a stop and perhaps a step")
        case ("enumerate", [items], [] | ["start"]) | ("enumerate", [items, _], []):
            item = walk(body, items)
            for start in (*node.args[1:], *(keyword.value for keyword in node.keywords)):
                body.expect(start, INT)
            return tuple_of([INT, item])
        case "zip", [ast.Starred(value=rows)], []:
            return _columns(body, node, listed(body, rows, None).args[0])
        case "zip", [_, *_] as columns, []:
            return tuple_of([walk(body, column) for column in columns])
        case "reversed", [items], []:
            if lazy(body, items) == "range":
                return walk(body, items)
            item = items_of(body, whole := body.value(items), items)
            if whole.name not in ("list", "str", "tuple"):
                body.edits.call(items, "list")
            return item
    raise body.refusal(node, f"these arguments do not fit {name}()")


def _columns(body: Body, node: ast.Call, row: Type) -> Type:
    """`zip(*rows)` gave lists, since the length of its tuples is not known."""
    cell = common_item(body, row, node) if row.name == "tuple" else items_of(body, row, node)
    given = [list_of(each) for each in row.args] if row.name == "tuple" else []

    def change(text: str) -> str:
        column = body.edits.fresh("column")
        cells = body.edits.widened(column, given, list_of(cell))
        return f"[{cells if cells != column else body.edits.name('list') + f'({column})'} for {column} in {text}]"

    body.edits.change(node, change)
    return list_of(cell)
