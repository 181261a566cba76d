"""Writing the source of the methods that Python would generate, and reading it back as syntax."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from ...language.rewriting import NodeT
from ...language.scopes import bound_names
from ...language.syntax_trees import all_nodes
from .namespace import HELPER

ORDERINGS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def parsed(source: str, at: ast.AST) -> list[ast.stmt]:
    tree = ast.parse(source)
    for node in all_nodes(tree.body):
        ast.copy_location(node, at)
    return tree.body


def missing_from(body: list[ast.stmt], at: ast.AST, source: str) -> list[ast.stmt]:
    """Those of some definitions whose names a class's body does not bind itself."""
    defined = bound_names(body)
    return [synthesised(each) for each in parsed(source, at) if not bound_names([each]) & defined]


def synthesised(node: NodeT) -> NodeT:
    vars(node)["is_synthesised"] = True
    return node


def is_synthesised(node: ast.AST) -> bool:
    return "is_synthesised" in vars(node)


def shown(title: str, names: Iterable[str]) -> str:
    """An f-string that gives `Point(x=1, y=2)`. `title` is the attribute that names the class."""
    fields = ", ".join(f"{name}={{self.{name}!r}}" for name in names)
    return f"f'{{{HELPER}type(self).{title}}}({fields})'"


def annotated(body: list[ast.stmt]) -> list[ast.AnnAssign]:
    return [each for each in body if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name)]


def name_of(field: ast.AnnAssign) -> str:
    return ast.unparse(field.target)
