"""Telling which functions may recurse. Their calls count as steps and towards the depth, on both engines.

The answer may include too many, so long as every cycle of calls passes through one of them.
"""

from __future__ import annotations

import ast
from collections import defaultdict

from ..support.graphs import reachable
from .names import RERUN
from .syntax_trees import Function, all_nodes, attribute_stores, body_of, bound_name, decorator_names, own_nodes

# These built-ins call none of the file's functions, except special methods, which always count as recursive.
LEAF_FUNCTIONS = {
    *("abs", "bool", "chr", "divmod", "emit", "enumerate", "fail", "float", "int", "isinstance", "len", "ord", "print"),
    *("range", "repr", "reversed", "round", "str", "super", "type", "zip", "@here", "@pc"),
    *("all", "any", "dict", "list", "max", "min", "set", "sorted", "sum", "tuple", "Exception", "NamedTuple"),
}
PLAIN_DECORATORS = {"dataclass", "property", "staticmethod"}


def recursive_functions(nodes: list[ast.AST], statements: list[ast.stmt], uncounted: list[ast.AST]) -> set[Function]:
    """Among all of a module's `nodes`. Actions are `uncounted`, since calls of Blocks are counted already."""
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    as_values = {node.id for node in nodes if isinstance(node, ast.Name) and node not in callees}
    defs = [node for node in statements if isinstance(node, ast.FunctionDef)]
    # A top-level def that is only ever called by its name has known callers, so a call graph decides for it.
    call_graph = {node: _called_names(node) for node in defs if node.name not in as_values and not node.decorator_list}
    leaves = _leaves(nodes)
    calls = (node for node in nodes if isinstance(node, ast.Call))
    left_out = {*uncounted, *(each.args[0] for each in calls if getattr(each.func, "id", "") == RERUN)}
    inner = (node for node in nodes if isinstance(node, Function) and node not in left_out)
    return {node for node in inner if (_is_on_a_cycle(node, call_graph) if node in call_graph else node not in leaves)}


def _leaves(nodes: list[ast.AST]) -> set[ast.AST]:
    """The functions and classes that call only what cannot call them back. A call may mean any that has its name."""
    bodies = {node: own_nodes(body_of(node)) for node in nodes if isinstance(node, Function | ast.ClassDef)}
    meanings: dict[str, set[ast.AST]] = defaultdict(set)  # By `variable` or `.attribute`, all that gives it a value.
    members = [each for node, body in bodies.items() if isinstance(node, ast.ClassDef) for each in body]
    for prefix, binders in (("", nodes), (".", [*bodies, *members])):
        for node in filter(bound_name, binders):
            meanings[f"{prefix}{bound_name(node)}"].add(node)
    for store in attribute_stores(nodes):
        meanings[f".{store.attr}"].add(store)
    meanings.pop(".__init__", None)  # It is called for a base, and a class needs its bases already.

    def callees(called: ast.expr) -> set[ast.AST]:
        """An expression that cannot be followed stands for itself, and so never becomes a leaf."""
        if isinstance(called, ast.Attribute):
            return meanings[f".{called.attr}"]
        name = called.id if isinstance(called, ast.Name) else ""
        return meanings[name] or (set() if name in LEAF_FUNCTIONS else {called})

    needs: dict[ast.AST, set[ast.AST]] = {}
    for node, body in bodies.items():
        calls = [each for each in body if isinstance(each, ast.Call)]
        if _is_plain(node) and not any(each.arg in ("key", None) for call in calls for each in call.keywords):
            needs[node] = set().union(*map(callees, [*(call.func for call in calls), *getattr(node, "bases", ())]))
            needs[node] |= {each for each in body if bound_name(each) == "__init__"}

    leaves: set[ast.AST] = set()
    while more := {node for node in needs.keys() - leaves if needs[node] <= leaves}:
        leaves |= more

    # A property is called by reading an attribute, so one that leads to any such reading may recurse.
    defs = (node for node in bodies if isinstance(node, ast.FunctionDef))
    properties: set[ast.AST] = {node for node in defs if "property" in decorator_names(node)}
    names = set(map(bound_name, properties))
    readers = {node for node, body in bodies.items() if any(getattr(each, "attr", "") in names for each in body)}
    return leaves - {node for node in properties & leaves if readers & reachable([node], needs.__getitem__)}


def _is_plain(node: Function | ast.ClassDef) -> bool:
    """Whether nothing but its own code runs when it is called, and it is not a special method."""
    if isinstance(node, ast.Lambda | ast.AsyncFunctionDef):
        return isinstance(node, ast.Lambda)
    is_special = node.name.startswith("__") and node.name != "__init__"
    return decorator_names(node) <= PLAIN_DECORATORS and not is_special and not getattr(node, "keywords", None)


def _called_names(function: ast.FunctionDef) -> set[str]:
    called = (node.func for node in all_nodes([function]) if isinstance(node, ast.Call))
    return {each.id for each in called if isinstance(each, ast.Name)}


def _is_on_a_cycle(function: ast.FunctionDef, calls: dict[ast.FunctionDef, set[str]]) -> bool:
    def callees(name: str) -> set[str]:
        return {callee for each, called in calls.items() if each.name == name for callee in called}

    return function.name in reachable(calls[function], callees)
