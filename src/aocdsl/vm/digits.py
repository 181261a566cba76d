"""Which programs may turn an int into text, or text into an int.

Python limits the digits of both, and a run does not. Lifting that limit would double the time of a short call, so only
these programs' calls do. When unsure, the answer is that they may. The words of a failure are not counted.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable

from ..grammar.tree import Node
from ..language.scopes import bound_names
from ..language.spec import Spec
from ..language.syntax_trees import all_nodes

CONVERTERS = {"ascii", "eval", "exec", "format", "int", "print", "repr", "str"}
NUMERIC_MODULES = {"bisect", "heapq", "itertools", "math", "operator", "random"}


class DigitsNeeded:
    def __init__(self, spec: Spec) -> None:
        module = spec.module
        converters = CONVERTERS | bound_names(node for node in module.statements if _converts([node]))

        def may_convert(code: list[ast.AST]) -> bool:
            return _converts(code) or bool(module.reach(code) & converters)

        self._is_for_all = may_convert([*spec.mutability.renewed, *module.states.values()]) or spec.parses
        actions = (*spec.on.actions.items(), *spec.before.actions.items())
        self._keys = {key for key, action in actions if may_convert([action.node])}

    def is_for(self, tree: Node) -> bool:
        pending = [tree] if self._keys else []
        while pending and pending[-1].production.key not in self._keys:
            pending += [child for child in pending.pop().children if isinstance(child, Node)]
        return self._is_for_all or bool(pending)


def _converts(code: Iterable[ast.AST]) -> bool:
    nodes = all_nodes(code)
    return any(map(_is_conversion, set(nodes).difference(all_nodes(filter(_is_failure, nodes)))))


def _is_failure(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="fail" | "error")):
            return True
    return False


def _is_conversion(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=str(text)):
            return "%" in text or "{" in text
        case ast.Import(names=names):
            return not NUMERIC_MODULES.issuperset(each.name for each in names)
        case ast.ImportFrom(module=name):
            return name not in NUMERIC_MODULES
    return isinstance(node, ast.JoinedStr)
