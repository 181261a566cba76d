"""Desugaring calls of the library, such as `namedtuple` and `attrgetter`, into class statements and lambdas."""

from __future__ import annotations

import ast
from contextlib import suppress
from itertools import count
from keyword import iskeyword
from typing import Any, cast

from .namespace import HELPER
from .source import annotated, parsed, synthesised


def as_class(statement: ast.stmt) -> ast.stmt:
    """`Point = namedtuple("Point", "x y")`, the like with `NamedTuple` or `Enum`, and a class that extends one."""
    match statement:
        case ast.Assign([ast.Name(name)], ast.Call(maker, [ast.Constant(str(title)), names], keywords)):
            with suppress(ValueError, TypeError):
                made = _class(name, maker, names, keywords, statement)
                vars(made)["title"] = title
                return made
        case ast.ClassDef(bases=[ast.Call(maker, [ast.Constant(), names], keywords)], body=body):
            if ast.unparse(maker).lower().endswith("namedtuple") and not annotated(body):
                with suppress(ValueError, TypeError):
                    made = _class(statement.name, maker, names, keywords, statement)
                    made.body, made.decorator_list = [*made.body, *body], statement.decorator_list
                    return made
    return statement


def title_of(node: ast.AST) -> str:
    """The `__name__` of a class or a function, which need not be the name that it is stored under."""
    return str(vars(node).get("title") or getattr(node, "name", "<lambda>"))


def _class(name: str, maker: ast.expr, names: ast.expr, keywords: list[ast.keyword], at: ast.AST) -> ast.ClassDef:
    """The class statement that a call amounts to. Raises ValueError for any other call."""
    options = {each.arg: ast.literal_eval(each.value) for each in keywords}
    match base := ast.unparse(maker), names, list(options):
        case "namedtuple" | "collections.namedtuple", _, [] | ["defaults"]:
            fields, defaults = _names(_literal(names)), [f" = {each!r}" for each in options.get("defaults", ())]
            pairs = zip(fields, [""] * (len(fields) - len(defaults)) + defaults, strict=True)
            base, lines = f"{HELPER}NamedTuple", [f"{field}: object{default}" for field, default in pairs]
        case "NamedTuple" | "typing.NamedTuple", ast.List(elts=entries), []:
            fields = _names([ast.literal_eval(each.elts[0]) if isinstance(each, ast.Tuple) else "" for each in entries])
            lines = [f"{field}: object" for field in fields]
        case "Enum" | "IntEnum" | "enum.Enum" | "enum.IntEnum", _, [] | ["start"]:
            members = _names(given := _literal(names))
            values = given.values() if isinstance(given, dict) else count(options.get("start", 1))
            lines = [f"{member} = {value!r}" for member, value in zip(members, values, strict=False)]
        case _:
            raise ValueError(base)
    return cast(ast.ClassDef, parsed(f"class {name}({base}): {'; '.join(lines)}", at)[0])


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "split"), [], []):
            return text.split()
    return ast.literal_eval(node)


def _names(given: Any) -> list[str]:
    names = given.replace(",", " ").split() if isinstance(given, str) else list(given)
    if not names or not all(map(_is_name, names)):
        raise ValueError(given)
    return names


def _is_name(text: object) -> bool:
    return isinstance(text, str) and text.isidentifier() and not iskeyword(text)


def method_caller(call: ast.Call) -> ast.expr | None:
    """`methodcaller("split", ",")`."""
    name = getattr(call.args[0], "value", None)
    if not _is_name(name) or not all(each.arg for each in call.keywords):
        return None
    keywords = [str(each.arg) for each in call.keywords]
    passed = ", ".join(["*values", *(f"{each}={each}" for each in keywords)])
    maker = _lambda(f"lambda {', '.join(['*values', *keywords])}: lambda owner: owner.{name}({passed})", call)
    synthesised(maker.body)
    return ast.copy_location(ast.Call(maker, call.args[1:], call.keywords), call)


def attribute_getter(call: ast.Call) -> ast.expr | None:
    """`attrgetter("x", "y")`."""
    paths = [str(each.value) if isinstance(each, ast.Constant) else "" for each in call.args]
    if call.keywords or not all(_is_name(name) for path in paths for name in path.split(".")):
        return None
    return _lambda(f"lambda owner: ({', '.join(f'owner.{path}' for path in paths)})", call)


def _lambda(source: str, at: ast.AST) -> ast.Lambda:
    return synthesised(cast(ast.Lambda, cast(ast.Expr, parsed(source, at)[0]).value))
