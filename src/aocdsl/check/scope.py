"""What the names in a language file mean. Each declaration is checked when it is first needed."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterable
from typing import Any

from ..files import catalog
from ..ir import nodes as ir
from ..ir.types import BOOL, FLOAT, INT, NONE, STR, Type, fits, is_data, list_of, type_of_value
from ..job.job import declaration_position
from ..language.declarations import Declarations, Definition, Use
from ..language.plugins import Registry
from ..text.errors import LanguageError, Place, did_you_mean
from ..text.source import Source
from .annotations import backend_type, read_type
from .checker import Checker
from .expressions import RUN_NAMES

PARAM_TYPES = [type_ for scalar in (INT, FLOAT, BOOL, STR) for type_ in (scalar, list_of(scalar))]


class Library:
    """What the files of one language share."""

    def __init__(self, registry: Registry, read: Callable[[str], Source | None]) -> None:
        self.checker = Checker()
        self.registry = registry
        self.read = read
        self.places: list[Place] = []
        self._borrowed: dict[str, FileScope] = {}

    def position(self, place: Place) -> int:
        self.places.append(place)
        return declaration_position(len(self.places) - 1)

    def borrow(self, use: Use, folder: str) -> FileScope:
        file = use.language.removesuffix(catalog.SUFFIX) + catalog.SUFFIX
        for path in (os.path.normpath(os.path.join(home, file)) for home in (folder, catalog.bundled_folder())):
            if path not in self._borrowed and (source := self.read(path)):
                self._borrowed[path] = FileScope(self, Declarations(source), os.path.dirname(path), is_borrowed=True)
            if path in self._borrowed:
                return self._borrowed[path]
        raise LanguageError(f"there is no {file} beside this file or among the bundled languages", use.place)


class FileScope:
    def __init__(self, library: Library, declarations: Declarations, folder: str, is_borrowed: bool = False) -> None:
        self.library = library
        self.declarations = declarations
        self.folder = folder
        self.is_borrowed = is_borrowed
        self.defaults: dict[ir.Variable, Any] = {}
        self._functions: dict[Definition, ir.Function] = {}  # Of states and results.
        self._variables: dict[str, ir.Variable] = {}
        self._open: set[object] = set()

    def lookup(self, name: str, place: Place) -> ir.Variable | ir.Function | Type | None:
        declared = self.declarations
        if name in declared.defs:
            return self.library.checker.definition(declared.defs[name], self)
        if name in declared.uses:
            return self._once(name, name, place, lambda: self._borrow(name, declared.uses[name]))
        if name not in declared.params and name not in declared.states:
            return self.named_type(name)
        if self.is_borrowed:
            raise LanguageError(f"a borrowed def cannot touch {name}, which is not a def", place)
        return self.variable(name, place)

    def answer(self, name: str, asker: ir.Function, place: Place) -> ir.Expr | None:
        """Where a result shares its name with a state, only claims mean the result."""
        declared = self.declarations
        is_claim = asker.kind == "query" and asker.name not in declared.results
        is_hidden = name in declared.params or name in declared.states or name in RUN_NAMES
        if name not in declared.results or (is_hidden and not is_claim):
            return None
        if asker.kind != "query":
            raise LanguageError(f"{name} is a result, which only results and examples can use", place)
        function = self.result(name, place)
        return ir.Answer(function.returns, function)

    def redefines(self, name: str) -> bool:
        return name in self.declarations.defs or name in self.declarations.uses

    def named_type(self, name: str) -> Type | None:
        cls = self.library.registry.find(name)
        return backend_type(cls) if cls else None

    def names(self) -> Iterable[str]:
        declared = self.declarations
        yield from (*declared.params, *declared.states, *declared.results, *declared.defs, *declared.uses)
        yield from self.library.registry.names()

    def place(self, node: ast.AST) -> Place:
        return self.declarations.place(node)

    def variable(self, name: str, place: Place) -> ir.Variable:
        if name not in self._variables:
            if name in self.declarations.params:
                self._variables[name] = self._param(self.declarations.params[name])
            else:
                type_ = self._annotation(self.declarations.states[name]) or self.state(name, place).returns
                self._variables[name] = ir.Variable(name, type_, "state")
        return self._variables[name]

    def state(self, name: str, place: Place) -> ir.Function:
        """The function that makes a state."""
        return self._function(self.declarations.states[name], "state", place)

    def result(self, name: str, place: Place) -> ir.Function:
        """The function that computes a result."""
        definition = self.declarations.results[name]
        function = self._function(definition, "query", place)
        if not is_data(function.returns):
            message = f"a result is made of numbers, text and containers, not {function.returns}"
            raise LanguageError(message, definition.place)
        return function

    def literal(self, node: ast.expr, wanted: Type | None) -> tuple[Type, Any]:
        """A param's value."""
        place = self.place(node)
        try:
            value = ast.literal_eval(node)
        except (ValueError, TypeError):
            raise LanguageError("a param's value must be a literal, such as 5 or [1, 2]", place) from None
        type_ = wanted or type_of_value(value)
        if type_ is None and value == []:
            raise LanguageError("an empty list needs an annotation, as in `name: list[int] = []`", place)
        if type_ is None or type_ not in PARAM_TYPES:
            raise LanguageError("a param is an int, a float, a bool, a str or a list of one of them", place)
        try:
            return type_, _converted(value, type_)
        except (TypeError, OverflowError):
            raise LanguageError(f"expected {type_}, but this is {type_of_value(value) or 'not'}", place) from None

    def _param(self, definition: Definition) -> ir.Variable:
        type_, value = self.literal(definition.value, self._annotation(definition))
        variable = ir.Variable(definition.name, type_, "param")
        self.defaults[variable] = value
        return variable

    def _function(self, definition: Definition, kind: ir.FunctionKind, place: Place) -> ir.Function:
        def define() -> ir.Function:
            wanted = self._annotation(definition)
            function = self.library.checker.expression(definition.name, definition.value, self, kind, wanted)
            function.position = self.library.position(definition.place)
            return function

        if definition not in self._functions:
            self._functions[definition] = self._once(definition, definition.name, place, define)
        return self._functions[definition]

    def _annotation(self, definition: Definition) -> Type | None:
        return read_type(definition.annotation, self.named_type, self.place) if definition.annotation else None

    def _borrow(self, name: str, use: Use) -> ir.Function:
        other = self.library.borrow(use, self.folder)
        offered = [*other.declarations.defs, *other.declarations.uses]
        if name not in offered:
            raise LanguageError(f"{use.language} has no def called {name}{did_you_mean(name, offered)}", use.place)
        function = other.lookup(name, use.place)
        assert isinstance(function, ir.Function)
        return function

    def _once(self, key: object, name: str, place: Place, define: Callable[[], ir.Function]) -> ir.Function:
        if key in self._open:
            raise LanguageError(f"{name} is defined in terms of itself", place)
        self._open.add(key)
        try:
            return define()
        finally:
            self._open.remove(key)


class ExpressionScope:
    """A file's names, seen from an expression that is not in the file, so that faults point into its own text."""

    def __init__(self, scope: FileScope, place: Callable[[ast.AST], Place]) -> None:
        self.lookup, self.answer, self.redefines = scope.lookup, scope.answer, scope.redefines
        self.named_type, self.names, self.place = scope.named_type, scope.names, place


def _converted(value: Any, type_: Type) -> Any:
    if type_.args and isinstance(value, list):
        return [_converted(item, type_.args[0]) for item in value]
    if not fits(type_of_value(value) or NONE, type_):
        raise TypeError
    return float(value) if type_ == FLOAT else int(value) if type_ == INT else value
