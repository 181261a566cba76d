"""Telling which functions may recurse. Their calls count as steps and towards the depth, on both engines.

The answer may include too many, so long as every cycle of calls passes through one of them.
"""

from __future__ import annotations

import ast

from ..support.graphs import reachable
from .names import RERUN
from .syntax_trees import Function, all_nodes, body_of, own_nodes

# These built-ins call none of the file's functions, except special methods, which always count as recursive.
LEAF_FUNCTIONS = {
    *("abs", "bool", "chr", "divmod", "emit", "enumerate", "fail", "float", "int", "isinstance", "len", "ord", "print"),
    *("range", "repr", "reversed", "round", "str", "super", "type", "zip", "@here", "@pc"),
}


def recursive_functions(nodes: list[ast.AST], statements: list[ast.stmt], uncounted: list[ast.AST]) -> set[Function]:
    """Among all of a module's `nodes`. Actions are `uncounted`, since calls of Blocks are counted already."""
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    as_values = {node.id for node in nodes if isinstance(node, ast.Name) and node not in callees}
    defs = [node for node in statements if isinstance(node, ast.FunctionDef)]
    # A top-level def that is only ever called by its name has known callers, so a call graph decides for it.
    call_graph = {node: _called_names(node) for node in defs if node.name not in as_values and not node.decorator_list}
    own_names = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)} - {"__init__"}
    own_names |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}

    def is_leaf(function: Function) -> bool:
        """Whether it calls only what cannot call it back."""
        name = getattr(function, "name", "")
        if (name.startswith("__") and name != "__init__") or getattr(function, "decorator_list", None):
            return False
        called = (node.func for node in own_nodes(body_of(function)) if isinstance(node, ast.Call))
        return all(
            (isinstance(each, ast.Name) and each.id in LEAF_FUNCTIONS and each.id not in own_names)
            or (isinstance(each, ast.Attribute) and each.attr not in own_names and each.attr != "sort")
            for each in called
        )

    calls = (node for node in nodes if isinstance(node, ast.Call))
    left_out = {*uncounted, *(each.args[0] for each in calls if getattr(each.func, "id", "") == RERUN)}
    inner = (node for node in nodes if isinstance(node, Function) and node not in left_out)
    return {node for node in inner if (_is_on_a_cycle(node, call_graph) if node in call_graph else not is_leaf(node))}


def _called_names(function: ast.FunctionDef) -> set[str]:
    called = (node.func for node in all_nodes([function]) if isinstance(node, ast.Call))
    return {each.id for each in called if isinstance(each, ast.Name)}


def _is_on_a_cycle(function: ast.FunctionDef, calls: dict[ast.FunctionDef, set[str]]) -> bool:
    def callees(name: str) -> set[str]:
        return {callee for each, called in calls.items() if each.name == name for callee in called}

    return function.name in reachable(calls[function], callees)
