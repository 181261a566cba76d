"""How far a run must get before a query can be answered. When unsure, it is to the end.

Whatever code can change counts as state: a top-level list, a class, a cache, the random generator.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping
from functools import cached_property

from .interface import EXECUTED, NOTHING, PARSED
from .module import Module
from .names import RERUN
from .scopes import all_nodes, bound_names

OF_THE_RUN = {"@pc", "@output", "@here", "input"}
CHANGING_MODULES = ("random", "time", "sys")
READERS = {"all", "any", "enumerate", "len", "list", "max", "min", "reversed", "set", "sorted", "sum", "tuple", "zip"}
CONSTANT_NODES = ast.Constant | ast.Tuple | ast.UnaryOp | ast.BinOp | ast.operator | ast.unaryop | ast.expr_context


class Needs:
    def __init__(self, module: Module, lists: Collection[str], others: Mapping[str, Module]) -> None:
        """`lists` are the params that are lists, and `others` the modules that an import may name."""
        self._module, self._lists, self._others = module, lists, others

    def of(self, query: ast.expr) -> int:
        module = self._module
        reached = module.reach([query])
        if self._imports_late:
            return EXECUTED
        if reached & self.changeable:  # It may hold anything that the top level has made.
            if module.reach(module.running) & {*self.changeable, "input"}:
                return EXECUTED
            reached |= module.reach(node for node in module.statements if not _is_plain_def(node))
        if reached & {*module.states, *OF_THE_RUN}:
            return EXECUTED
        return PARSED if RERUN in reached else NOTHING

    @cached_property
    def changeable(self) -> set[str]:
        """The top-level names whose values may be other after some code has run."""
        module = self._module
        nodes = all_nodes([*module.statements, *module.running])
        found = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        stores = (node for node in nodes if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load))
        found |= {node.value.id for node in stores if isinstance(node.value, ast.Name)} & {*module.resolver.top_level}
        found |= self._defs_with_attributes()
        only_read = {each for node in nodes for each in _read_by(node)}
        handled = {node.id for node in nodes if isinstance(node, ast.Name) and node not in only_read}
        found |= handled.intersection(self._lists)
        for node in module.statements:
            found |= set() if self._is_steady(node) else bound_names([node])
        return found - module.states.keys()

    @cached_property
    def _imports_late(self) -> bool:
        """Whether a function imports a module that can change, which no name of the top level then stands for."""
        module = self._module
        nodes = (node for tree in (*module.statements, *module.running) for node in ast.walk(tree))
        imports = (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
        return not all(node in module.statements or self._is_steady(node) for node in imports)

    def _defs_with_attributes(self) -> set[str]:
        """Those whose attributes a result reads, since code may have set them through another name."""
        module = self._module
        nodes = (node for tree in (*module.statements, *module.results.values()) for node in ast.walk(tree))
        owners = {
            node.value.id for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        }
        return owners & bound_names(node for node in module.statements if _is_plain_def(node))

    def _is_steady(self, node: ast.stmt) -> bool:
        match node:
            case ast.Import():
                return all(self._is_steady_module(alias.name) for alias in node.names)
            case ast.ImportFrom():
                return self._is_steady_module(node.module or "")
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                return _is_constant(value)
        return _is_plain_def(node)

    def _is_steady_module(self, name: str) -> bool:
        name = name if name in self._others else self._module.home + name
        if name not in self._others:
            return name.removeprefix(self._module.home) not in CHANGING_MODULES
        others = {key: module for key, module in self._others.items() if key != name}
        lender = self._others[name]
        needs = Needs(lender, (), others)
        return not (needs.changeable or needs._imports_late or "input" in lender.mentions)


def _is_plain_def(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return False
    return all(map(_is_constant, filter(None, [*node.args.defaults, *node.args.kw_defaults])))


def _is_constant(value: ast.expr) -> bool:
    return all(isinstance(node, CONSTANT_NODES) for node in ast.walk(value))


def _read_by(node: ast.AST) -> list[ast.expr]:
    """The operands that a node neither changes nor keeps, if they are flat lists."""
    match node:
        case ast.For(iter=value) | ast.comprehension(iter=value) | ast.FormattedValue(value=value):
            return [value]
        case ast.Subscript(value=value, ctx=ast.Load()) | ast.Starred(value=value, ctx=ast.Load()):
            return [value]
        case ast.BinOp() | ast.Compare():
            return [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        case ast.Call(func=ast.Name(id=name)) if name in READERS:
            return node.args
    return []
