"""A file's Python, resolved: a language's own, that of a file which it borrows from, or a module beside it."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from ..support.errors import LanguageError
from ..support.graphs import reachable
from .code import CodeReader, compile_python
from .declarations import Declarations
from .names import ANSWER, Resolver
from .recursion import recursive_functions
from .rewriting import placed, thunk
from .scopes import bound_names, module_names
from .syntax_trees import Function, all_nodes

DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom


class Module:
    def __init__(self, name: str, reader: CodeReader, statements: list[ast.stmt], resolver: Resolver) -> None:
        self.name, self.reader, self.resolver = name, reader, resolver
        self.title = name  # Its `__name__`.
        self.path = reader.source.name  # Its `__file__`.
        self.is_package = False
        self.is_trusted = False  # If not, it runs confined.
        self.objections: list[LanguageError] = []  # Why it is not harmless.
        self.home = ""  # The prefix under which `Spec.modules` has the modules in this one's folder.
        self.statements: list[ast.stmt] = [resolver.statement(node) for node in statements]
        self.states: dict[str, ast.expr] = {}
        self.actions: dict[str, ast.FunctionDef] = {}
        self.befores: dict[str, ast.FunctionDef] = {}
        self.results: dict[str, ast.expr] = {}
        self.compiled: dict[bool, Any] = {}  # What the VM has made of it, which is freed with it.

    @classmethod
    def of_python(cls, name: str, reader: CodeReader, statements: list[ast.stmt]) -> Module:
        return cls(name, reader, statements, Resolver(module_names(statements)))

    @classmethod
    def of_language(cls, name: str, declared: Declarations, lenders: Mapping[str, str]) -> Module:
        """`lenders` gives the name of the module that each `use` means, which becomes an import from it."""
        statements = _with_imports(declared, lenders)
        bound = module_names(statements, [*declared.actions.values(), *declared.befores.values()])
        definitions = bound_names(node for node in statements if isinstance(node, DEFINITIONS))
        variables = {*declared.params, *declared.states, *(bound - definitions)}
        resolver = Resolver(bound | variables, variables, declared.states, declared.results)
        resolver.known_from, resolver.shadowed_from = declared.known_from, declared.shadowed_from
        module = cls(name, declared, statements, resolver)
        module.title = os.path.splitext(os.path.basename(declared.source.name))[0].strip("<>")
        module.states = {name: resolver.expression(each.value) for name, each in declared.states.items()}
        module.actions = {name: resolver.action(node) for name, node in declared.actions.items()}
        module.befores = {name: resolver.action(node) for name, node in declared.befores.items()}
        module.results = {name: resolver.expression(each.value, name) for name, each in declared.results.items()}
        return module

    @property
    def running(self) -> list[ast.AST]:
        """The code that runs after the top level and before the results: states' values, and actions."""
        return [*self.states.values(), *self.befores.values(), *self.actions.values()]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Every node of its top level, states, actions and results."""
        return all_nodes([*self.statements, *self.running, *self.results.values()])

    @cached_property
    def recursive(self) -> set[Function]:
        return recursive_functions(self.nodes, self.statements, [*self.running, *self.results.values()])

    @property
    def mentions(self) -> set[str]:
        """Every global and built-in that is named anywhere."""
        return self.resolver.named_in_reruns.union(*self.resolver.mentions.values())

    def reach(self, trees: Iterable[ast.AST]) -> set[str]:
        """The globals and built-ins that some resolved code names, itself or through the defs and results it names."""

        def named_in(code: Iterable[ast.AST]) -> set[str]:
            return {name for tree in code for name in self.resolver.mentions[tree]}

        return reachable(named_in(trees), lambda name: named_in(self._definitions.get(name, ())))

    def reach_of_name(self, name: str) -> set[str]:
        return self.reach(self._definitions.get(name, ()))

    def names_results(self, query: ast.expr) -> bool:
        return any(name.startswith(ANSWER) for name in self.reach([query]))

    @property
    def reruns_name_results(self) -> bool:
        """Whether the first argument of any `rerun` may name a result, directly or through a def."""
        asked = self.resolver.named_in_reruns
        return any(name.startswith(ANSWER) for name in asked.union(*map(self.reach_of_name, asked)))

    def faults(self, expressions: Iterable[ast.expr] = ()) -> Iterator[LanguageError]:
        """The errors that Python finds only as it compiles, such as a `break` outside a loop."""
        values = [*self.states.values(), *self.results.values(), *expressions]
        pieces: list[ast.stmt] = [*self.actions.values(), *self.befores.values()]
        pieces += [placed(ast.Expr(thunk(value)), value) for value in values]
        if compile_fault([*self.statements, *pieces], self.reader):
            found = (compile_fault([node], self.reader) for node in [*self.statements, *pieces])
            yield from [*filter(None, found)] or filter(None, [compile_fault(self.statements, self.reader)])

    @cached_property
    def _definitions(self) -> dict[str, list[ast.AST]]:
        """For each global and each result, the code that defines it."""
        definitions: dict[str, list[ast.AST]] = {f"{ANSWER} {name}": [value] for name, value in self.results.items()}
        for node in self.statements:
            for name in bound_names([node]):
                definitions.setdefault(name, []).append(node)
        return definitions


def compile_fault(statements: list[ast.stmt], reader: CodeReader) -> LanguageError | None:
    try:
        compile_python(statements, reader.source.name)
    except SyntaxError as error:
        return LanguageError(error.msg, reader.source.place_at(error.lineno or 1, error.offset or 1))
    return None


def _with_imports(declared: Declarations, lenders: Mapping[str, str]) -> list[ast.stmt]:
    """What is borrowed arrives after the leading defs, so that two files can borrow from each other."""
    statements = list(declared.statements)
    imports: list[ast.stmt] = []
    for name, use in declared.uses.items():
        if name in lenders:
            at = ast.Pass(lineno=use.line, col_offset=0, end_lineno=use.line, end_col_offset=0)
            imports.append(placed(ast.ImportFrom(lenders[name], [ast.alias(name)], 0), at))
    leading = next((index for index, node in enumerate(statements) if not _is_inert(node)), len(statements))
    statements[leading:leading] = imports
    return statements


def _is_inert(node: ast.stmt) -> bool:
    """Whether running a statement calls none of the file's code."""
    match node:
        case ast.FunctionDef(decorator_list=[]):
            return not any(isinstance(each, ast.Call) for each in ast.walk(node.args))
        case ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant()):
            return True
    return False
