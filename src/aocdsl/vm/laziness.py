"""Which of a file's expressions may be lazy iterators, such as `count()`, that C code could draw on for ever.

This goes by names alone. A wrong yes only costs a guard's call, and a wrong no leaves an operation unguarded.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..language.module import Module
from ..language.syntax_trees import arguments_of, last_name, own_nodes

LAZY_FUNCTIONS = frozenset(
    {
        *("enumerate", "filter", "iter", "map", "range", "reversed", "zip"),
        *("accumulate", "batched", "chain", "combinations", "combinations_with_replacement", "compress", "count"),
        *("cycle", "dropwhile", "filterfalse", "from_iterable", "groupby", "islice", "pairwise", "permutations"),
        *("product", "repeat", "starmap", "takewhile", "zip_longest"),
    }
)


class LazyNames:
    def __init__(self, module: Module) -> None:
        self._functions, self._variables = set(LAZY_FUNCTIONS), set[str]()
        flows = [(self._variables, name, value) for name, value in module.states.items()]
        flows += self._flows(module.nodes)
        while found := [(names, name) for names, name, value in flows if name not in names and self.may_be_lazy(value)]:
            for names, name in found:
                names.add(name)

    def may_be_lazy(self, node: ast.expr | None) -> bool:
        match node:
            case ast.Call(func=ast.Name(id="@drain" | "@method" | "@search"), args=[function, *_]):  # Already guarded.
                return self.may_be_lazy(ast.Call(function, [], []))
            case ast.Call(func=ast.Attribute(attr="count", value=owner)):  # Usually the method of a sequence.
                return last_name(owner) in self._functions
            case ast.Call(func=function):
                return last_name(function) in self._functions
            case ast.IfExp():
                return self.may_be_lazy(node.body) or self.may_be_lazy(node.orelse)
            case ast.NamedExpr():
                return self.may_be_lazy(node.value)
        return last_name(node) in self._variables

    def _flows(self, nodes: list[ast.AST]) -> Iterator[tuple[set[str], str, ast.expr]]:
        """Each name that is given a value, with the set that it joins if the value may be lazy."""
        functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            match node:
                case ast.alias(name=name, asname=alias) if name in LAZY_FUNCTIONS or name == "itertools":
                    self._functions.add(alias or name)
                case ast.Assign(targets=targets, value=value):
                    yield from ((self._variables, name, value) for name in map(last_name, targets) if name)
                case ast.AnnAssign(value=ast.expr() as value) | ast.NamedExpr(value=value) if last_name(node.target):
                    yield self._variables, last_name(node.target), value
                case ast.FunctionDef():
                    returns = (each.value for each in own_nodes(node.body) if isinstance(each, ast.Return))
                    yield from ((self._functions, node.name, value) for value in returns if value)
                case ast.Call(func=function) if last_name(function) in functions:
                    names = [each.arg for each in arguments_of(functions[last_name(function)]) if each.arg != "self"]
                    yield from ((self._variables, name, value) for name, value in zip(names, node.args, strict=False))
