"""A language's Python as code objects, made once and shared by all of its runs."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import Any
from weakref import WeakKeyDictionary

from ..language.code import compile_python
from ..language.module import Module
from ..language.rewriting import placed, thunk
from ..language.spec import Query, Spec
from ..language.syntax_trees import arguments_of
from ..support.source import Source
from ..trust.confinement import confined
from .bulk import Bulk
from .instrument import Instrumenter


def compiled(spec: Spec, counts_steps: bool) -> Compiled:
    variants: dict[bool, Compiled] = spec.module.compiled
    if counts_steps not in variants:
        variants[counts_steps] = Compiled(spec, counts_steps)
    return variants[counts_steps]


class Compiled:
    """The code of a top level runs in its namespace. All other code here is that of a function with no arguments."""

    def __init__(self, spec: Spec, counts_steps: bool) -> None:
        module, self._counts_steps = spec.module, counts_steps
        self._takes_objects = bool(spec.object_params)
        self._source = source = spec.source
        self._instrument = instrument = self._instrumenter(module, cache(lambda: Bulk(spec)))
        self.top_level = _compile(instrument(module.statements), source)
        self.modules = {key: self._module(each) for key, each in spec.modules.items()}
        self.states = {name: _function(instrument(thunk(value)), source) for name, value in module.states.items()}
        passes = (("on", module.actions), ("before", module.befores))
        actions = [_action(word, instrument(node)) for word, nodes in passes for node in nodes.values()]
        self.action_trees = actions
        self.action_numbers = {node.name: number for number, node in enumerate(actions)}
        self.actions = _function(_listing(actions), source)
        self._queries: WeakKeyDictionary[ast.expr, CodeType] = WeakKeyDictionary()
        self._changing: dict[str, set[int]] = {}

    def query(self, query: Query) -> CodeType:
        if query.value not in self._queries:
            self._queries[query.value] = _function(self._instrument(thunk(query.value)), query.reader.source)
        return self._queries[query.value]

    def changing_lines(self, spec: Spec, query: Query) -> dict[str, set[int]]:
        """By file, the lines that may change the state: in the language's code, and in one more query."""
        if not self._changing:
            found: dict[str, set[int]] = {name: set() for name in sources_by_file(spec)}
            for module in spec.all_modules:
                trees = [*module.statements, *module.running, *map(thunk, module.results.values())]
                _add_changing(found, trees, module, module.reader.source)
            self._changing = found
        if query.value in spec.module.results.values():
            return self._changing
        found = {query.reader.source.name: set()} | {name: set(lines) for name, lines in self._changing.items()}
        _add_changing(found, [thunk(query.value)], spec.module, query.reader.source)
        return found

    def statements(self, some: list[ast.stmt], module: Module | None = None) -> CodeType:
        """A part of the top level, or of that of some module."""
        if module:
            return _compile(self._instrumenter(module)(some), module.reader.source)
        return _compile(self._instrument(some), self._source)

    def _module(self, module: Module) -> CodeType:
        return _compile(self._instrumenter(module)(module.statements), module.reader.source)

    def _instrumenter(self, module: Module, bulk: Callable[[], Bulk] | None = None) -> Callable[[Any], Any]:
        instrument = Instrumenter(module, self._counts_steps, bulk).rewrite
        return instrument if module.is_trusted else lambda tree: confined(instrument(tree), self._takes_objects)


def _add_changing(found: dict[str, set[int]], trees: list[ast.AST], module: Module, source: Source) -> None:
    from ..language.changing_lines import changing_lines

    for place in map(source.place_at, changing_lines(trees, module)):
        found[place.file].add(place.line)


def _action(word: str, node: ast.FunctionDef) -> ast.FunctionDef:
    """Its name is one that no code can call. `*rest` is a list, so it becomes an argument that is passed by name."""
    node.name, node.returns, args = f"{word} {node.name}", None, node.args
    for argument in arguments_of(node):
        argument.annotation = None
    if args.vararg:
        args.kwonlyargs, args.kw_defaults = [args.vararg, *args.kwonlyargs], [None, *args.kw_defaults]
        args.vararg = None
    return node


def _listing(actions: list[ast.FunctionDef]) -> ast.stmt:
    """A function that defines the actions and gives them."""
    outer = ast.parse("def actions(): pass").body[0]
    assert isinstance(outer, ast.FunctionDef)
    names = ast.List([ast.Name(node.name, ast.Load()) for node in actions], ast.Load())
    outer.body = [*actions, placed(ast.Return(names), outer)]
    return outer


def _function(node: ast.stmt | ast.expr, source: Source) -> CodeType:
    module = _compile([placed(ast.Expr(node), node) if isinstance(node, ast.expr) else node], source)
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def file_name(source: Source) -> str:
    """What Python knows a text by. The top level of a language with a base runs on through several files."""
    return f"{source.name} and its bases" if source.files[1:] else source.name


def sources_by_file(spec: Spec) -> dict[str, Source]:
    """All of a language's texts, by the names that its code objects know them by."""
    texts = [each.reader.source for each in (*spec.modules.values(), spec.module)]
    return {file_name(each): each for text in texts for each in (text, *text.files)}


def _compile(statements: list[ast.stmt], source: Source) -> CodeType:
    code = compile_python(statements, file_name(source))
    return _in_own_files(code, source) if source.files[1:] else code


def _in_own_files(code: CodeType, source: Source) -> CodeType:
    """Give each function the file and the lines that it was written on, for Python's own tracebacks and warnings."""
    inner = tuple(_in_own_files(each, source) if isinstance(each, CodeType) else each for each in code.co_consts)
    if code.co_name in ("<module>", "actions"):
        return code.replace(co_consts=inner)
    place = source.place_at(code.co_firstlineno)
    return code.replace(co_consts=inner, co_filename=place.file, co_firstlineno=place.line)
