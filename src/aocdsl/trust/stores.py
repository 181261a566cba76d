"""Finding the stores that need no check of their own, as the second does in `point.x = 1; point.y = 2`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..language.scopes import table_of
from ..language.syntax_trees import all_nodes, own_nodes

BLOCKS = ast.For | ast.While | ast.If | ast.Try | ast.With


def repeated_stores(function: ast.FunctionDef) -> list[ast.Attribute]:
    """Those that follow a store through the same local variable, in one row of assignments."""
    blocks = [function.body, *(node.body for node in own_nodes(function.body) if isinstance(node, BLOCKS))]
    found = [each for block in blocks for each in _repeated_in(block)]
    if not found:
        return []
    steady = {name for name in table_of(function).locals if "__" not in name}  # A mangled one has two spellings.
    for node in all_nodes([function]):  # These can assign a variable in the middle of a statement.
        if isinstance(node, ast.Nonlocal):
            steady -= {*node.names}
        elif isinstance(node, ast.NamedExpr):
            steady.discard(node.target.id)
    return [store for name, store in found if name in steady]


def _repeated_in(block: list[ast.stmt]) -> Iterator[tuple[str, ast.Attribute]]:
    checked: set[str] = set()
    for statement in block:
        for target in _targets(statement):
            if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                if target.value.id in checked:
                    yield target.value.id, target
                checked.add(target.value.id)
            else:
                checked.clear()


def _targets(node: ast.AST) -> list[ast.AST]:
    """In the order in which they are assigned. Any other statement stands for itself."""
    match node:
        case ast.Assign(targets=parts) | ast.Tuple(elts=parts):
            return [target for part in parts for target in _targets(part)]
        case ast.AugAssign(target=target):
            return [target]
    return [node]
