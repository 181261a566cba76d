"""Walking Python's syntax trees, and reading facts off single nodes. What a name means is for `scopes.py`."""

from __future__ import annotations

import ast
from collections.abc import Container, Iterable, Iterator
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_TOKEN_FIELDS = {"ctx", "op", "ops"}  # They hold nodes that the whole tree shares, such as `Load`.
_TOKENS_AND_BODY = {*_TOKEN_FIELDS, "body"}


def parts_of(node: ast.AST, left_out: Container[str] = _TOKEN_FIELDS) -> list[ast.AST]:
    """A node's children, without operators and contexts."""
    parts: list[ast.AST] = []
    for field in node._fields:
        if field in left_out:
            continue
        value = getattr(node, field, None)
        if type(value) is list:
            parts += [each for each in value if isinstance(each, ast.AST)]
        elif isinstance(value, ast.AST):
            parts.append(value)
    return parts


def all_nodes(trees: Iterable[ast.AST], skipped: Container[type] = ()) -> list[ast.AST]:
    """A quicker `ast.walk`, without operators, contexts and the bodies of the `skipped` kinds of node."""
    nodes = list(trees)
    for node in nodes:
        nodes += parts_of(node, _TOKENS_AND_BODY if type(node) in skipped else _TOKEN_FIELDS)
    return nodes


def own_nodes(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    """Every node that runs in the same call: nothing from the bodies of the functions and classes among them."""
    return all_nodes(nodes, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef))


def bound_name(node: ast.AST) -> str | None:
    """The variable that a node sets or deletes, if any."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return imported_name(node)
    if isinstance(node, ast.arg):
        return node.arg
    # Definitions, handlers, captures in patterns and type parameters have a `name`, and a mapping pattern a `rest`.
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return name if isinstance(name, str) else None


def imported_name(alias: ast.alias) -> str:
    """`os` for `import os.path`, and `p` for `import os.path as p`."""
    return alias.asname or alias.name.partition(".")[0]


def declared_globals(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def decorator_names(node: ast.FunctionDef | ast.ClassDef) -> set[str]:
    """`lru_cache` for both `@lru_cache` and `@functools.lru_cache(9)`."""
    return {last_name(each.func if isinstance(each, ast.Call) else each) for each in node.decorator_list}


def last_name(node: ast.AST | None) -> str:
    """`count` for both `count` and `itertools.count`, and nothing for any other node."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def attribute_stores(nodes: Iterable[ast.AST]) -> list[ast.Attribute]:
    """Those of some nodes that set or delete an attribute."""
    return [node for node in nodes if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)]


def imported_modules(nodes: Iterable[ast.AST], package: str | None = None) -> Iterator[str]:
    """The modules that some nodes may import. Relative imports count only if there is a `package` to start from.

    `from a import b` gives `a.b` too, which may be no module.
    """
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package is not None or not node.level):
            base = package.rsplit(".", node.level - 1)[0] if package and node.level else ""
            name = ".".join(filter(None, [base, node.module]))
            yield from (f"{name}.{alias.name}" for alias in node.names if alias.name != "*")
            yield name


def annotations_of(function: Function) -> list[ast.expr]:
    annotations = [*(each.annotation for each in arguments_of(function)), getattr(function, "returns", None)]
    return [each for each in annotations if each]


def inside(node: Comprehension) -> list[ast.expr]:
    """All of a comprehension but what its first `for` walks, which belongs to the scope around it."""
    parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
    parts += [part for clause in node.generators for part in (clause.target, *clause.ifs)]
    return parts + [clause.iter for clause in node.generators[1:]]


def body_of(node: Function | ast.ClassDef) -> list[Any]:
    return [node.body] if isinstance(node, ast.Lambda) else node.body


def arguments_of(function: Function) -> list[ast.arg]:
    args = function.args
    return [*args.posonlyargs, *args.args, *filter(None, [args.vararg]), *args.kwonlyargs, *filter(None, [args.kwarg])]


def defaults_of(function: Function) -> dict[str, ast.expr]:
    """By argument, in the order in which Python evaluates them."""
    args = function.args
    positional = [*args.posonlyargs, *args.args]
    pairs = [*zip(positional[len(positional) - len(args.defaults) :], args.defaults, strict=True)]
    return {each.arg: value for each, value in [*pairs, *zip(args.kwonlyargs, args.kw_defaults, strict=True)] if value}


def has_yield(body: Iterable[ast.AST]) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(body))


def is_generator(function: Function) -> bool:
    return has_yield(body_of(function))
