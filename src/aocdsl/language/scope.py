"""What the names in a language file mean. Each declaration is checked when it is first needed."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterable
from typing import Any

from .. import catalog
from ..errors import LanguageError, Place, did_you_mean
from ..job import declaration_position
from ..source import Source
from . import ir
from .check.annotations import backend_type, read_type
from .check.checker import Checker
from .declarations import Declarations, Definition, Use
from .plugins import Registry
from .types import BOOL, FLOAT, INT, STR, Type, fits, is_data, list_of, type_of_value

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
        self.functions: dict[str, ir.Function] = {}  # Of states and results.
        self._variables: dict[str, ir.Variable] = {}
        self._open: set[str] = set()

    def lookup(self, name: str, place: Place) -> ir.Variable | ir.Function | ir.Expr | Type | None:
        declared = self.declarations
        if name in declared.defs:
            return self.library.checker.definition(declared.defs[name], self)
        if name in declared.uses:
            return self._once(name, place, lambda: self._borrow(name, declared.uses[name]))
        if name not in declared.params and name not in declared.states and name not in declared.results:
            return self.named_type(name)
        if self.is_borrowed:
            raise LanguageError(f"a borrowed def cannot touch {name}, which is not a def", place)
        if name in declared.results:
            function = self.function(name, place)
            return ir.Answer(function.returns, function)
        return self.variable(name, place)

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
                type_ = self._annotation(self.declarations.states[name]) or self.function(name, place).returns
                self._variables[name] = ir.Variable(name, type_, "state")
        return self._variables[name]

    def function(self, name: str, place: Place) -> ir.Function:
        """The function that makes a state or computes a result."""
        if name not in self.functions:
            self.functions[name] = self._once(name, place, lambda: self._define(name))
        return self.functions[name]

    def literal(self, node: ast.expr, wanted: Type | None) -> tuple[Type, Any]:
        """A param's value."""
        try:
            value = ast.literal_eval(node)
        except (ValueError, TypeError):
            raise LanguageError("a param's value must be a literal, such as 5 or [1, 2]", self.place(node)) from None
        type_ = wanted or type_of_value(value)
        if type_ is None and value == []:
            raise LanguageError("an empty list needs an annotation, as in `name: list[int] = []`", self.place(node))
        if type_ is None or type_ not in PARAM_TYPES:
            raise LanguageError("a param is an int, a float, a bool, a str or a list of one of them", self.place(node))
        item_type = type_.args[0] if type_.args else type_
        items = value if type_.args and isinstance(value, list) else [value]
        if isinstance(value, list) != bool(type_.args) or not all(
            fits(type_of_value(x) or type_, item_type) for x in items
        ):
            raise LanguageError(f"expected {type_}, but this is {type_of_value(value) or 'not'}", self.place(node))
        items = [float(item) if item_type == FLOAT else int(item) if item_type == INT else item for item in items]
        return type_, items if type_.args else items[0]

    def _param(self, definition: Definition) -> ir.Variable:
        type_, value = self.literal(definition.value, self._annotation(definition))
        variable = ir.Variable(definition.name, type_, "param")
        self.defaults[variable] = value
        return variable

    def _define(self, name: str) -> ir.Function:
        is_state = name in self.declarations.states
        definition = (self.declarations.states if is_state else self.declarations.results)[name]
        kind: ir.FunctionKind = "state" if is_state else "query"
        function = self.library.checker.expression(name, definition.value, self, kind, self._annotation(definition))
        function.position = self.library.position(definition.place)
        if not is_state and not is_data(function.returns):
            raise LanguageError(
                f"a result is made of numbers, text and containers, not {function.returns}", definition.place
            )
        return function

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

    def _once(self, name: str, place: Place, define: Callable[[], ir.Function]) -> ir.Function:
        if name in self._open:
            raise LanguageError(f"{name} is defined in terms of itself", place)
        self._open.add(name)
        try:
            return define()
        finally:
            self._open.remove(name)
