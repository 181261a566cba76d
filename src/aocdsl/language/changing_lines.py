"""The lines of code that may change an object which their own call has not made.

    def reach(start):
        seen = {start}
        seen.add(0)            `seen` only ever holds a new object
        edges[0].append(1)     this line may change something

It takes the objects to be Python's containers or instances of the file's classes, which `vm/read_only.py` checks.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable

from .module import Module
from .rewriting import are_paired
from .syntax_trees import Function, all_nodes, bound_name, declared_globals

CHANGING_METHODS = frozenset(
    {
        *("add", "append", "appendleft", "clear", "discard", "extend", "extendleft", "insert", "move_to_end", "pop"),
        *("popitem", "popleft", "remove", "resize", "reverse", "rotate", "setdefault", "sort", "subtract", "update"),
        *("difference_update", "intersection_update", "symmetric_difference_update", "cache_clear"),
    }
)
# These change their first argument.
CHANGING_FUNCTIONS = frozenset({"heapify", "heappop", "heappush", "heappushpop", "heapreplace", "insort"})
MAKERS = {"Counter", "bytearray", "defaultdict", "deque", "dict", "len", "list", "set", "sorted"}
NEW = ast.List | ast.Set | ast.Dict | ast.Tuple | ast.ListComp | ast.SetComp | ast.DictComp | ast.Constant
IN_PLACE = ast.Add | ast.Sub | ast.Mult | ast.BitOr | ast.BitAnd | ast.BitXor  # For some container.
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def changing_lines(trees: Iterable[ast.AST], module: Module) -> set[int]:
    """The numbers of such lines in the functions among some of a module's trees."""
    functions = [node for node in all_nodes(trees, FUNCTIONS) if isinstance(node, Function)]
    found = (node for function in functions for node in _Call(function, module).changes())
    return {line for node in found for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)}


class _Call:
    """A call of a function, with those of the functions inside it."""

    def __init__(self, function: Function, module: Module) -> None:
        self._nodes = nodes = all_nodes([function])
        self._globals = declared_globals(nodes)
        bindings = Counter(name for node in nodes if (name := bound_name(node)))
        self._makers = MAKERS - bindings.keys() - ({*module.resolver.top_level} - _from_collections(module))
        for node in nodes:
            bindings.subtract(self._given_new(node))
        if getattr(function, "name", "") == "__init__":
            bindings.subtract(each.arg for each in function.args.args[:1])
        self._new = {name for name, others in bindings.items() if not others} - {*module.resolver.top_level}

    def changes(self) -> list[ast.expr | ast.stmt]:
        calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        harmless = {call.func for call in calls if self._is_harmless(call)}
        nodes = (node for node in self._nodes if isinstance(node, ast.expr | ast.stmt))
        return [node for node in nodes if node not in harmless and self._may_change(node)]

    def _is_harmless(self, call: ast.Call) -> bool:
        match call:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super"), []), "__init__")):
                return "self" in self._new
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [first, *_]) if name in CHANGING_FUNCTIONS:
                return self._holds_new(first)
        return False

    def _may_change(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name, ast.Load()):
                return name in CHANGING_FUNCTIONS
            case ast.Attribute(owner, name, ast.Load()):
                is_special = name.startswith("__") and name.endswith("__") and name != "__name__"
                is_unknown = is_special or name in CHANGING_FUNCTIONS or name == "cache_info"
                return is_unknown or (name in CHANGING_METHODS and not self._holds_new(owner))
            case ast.Attribute(owner) | ast.Subscript(owner, ctx=ast.Store() | ast.Del()):
                return not self._holds_new(owner)
            case ast.AugAssign(target, operator, value):
                is_counting = isinstance(value, ast.Constant) and type(value.value) in (int, float)
                is_plain = not isinstance(operator, IN_PLACE) or (is_counting and not isinstance(operator, ast.Mult))
                return not (is_plain or self._holds_new(target))
        return isinstance(node, ast.Import | ast.ImportFrom) or bound_name(node) in self._globals

    def _holds_new(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id in self._new

    def _given_new(self, node: ast.AST) -> list[str]:
        """The variables that a statement binds to a new object, or to the one that they held."""
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if are_paired(targets, values):
                pairs = zip(targets, values, strict=True)
                return [each.id for each, value in pairs if isinstance(each, ast.Name) and self._is_new(value)]
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                return [name] if self._is_new(value) else []
            case ast.AugAssign(ast.Name(name)):
                return [name]
        return []

    def _is_new(self, value: ast.expr | None) -> bool:
        match value:
            case ast.Call(ast.Name(name)):
                return name in self._makers
            case ast.BinOp(ast.List(), ast.Mult() | ast.Add()):
                return True
        return isinstance(value, NEW)


def _from_collections(module: Module) -> set[str]:
    imports = (node for node in module.statements if isinstance(node, ast.ImportFrom) and node.module == "collections")
    return {alias.name for node in imports for alias in node.names if not alias.asname}
