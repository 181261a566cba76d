"""Reading the functions of Python modules.

A function that is action code gets a body, like a def. Any other keeps only its signature and an obstacle: the VM calls
the Python itself, and the native engine can say why it will not compile.
"""

from __future__ import annotations

import ast
import builtins
import linecache
import math
from collections.abc import Iterable
from types import FunctionType
from typing import TYPE_CHECKING, Any

from ..ir import nodes as ir
from ..ir.types import DYNAMIC, UNKNOWN, Type
from ..text.errors import LanguageError, Place
from .annotations import backend_type, read_type, type_of_class
from .functions import FROM_MATH

if TYPE_CHECKING:
    from .backends import Backend
    from .checker import Checker

Definition = ast.FunctionDef | ast.ClassDef


class Modules:
    """The syntax and the checked form of plugins' functions."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self._files: dict[str, list[Definition]] = {}
        self._functions: dict[tuple[object, Type | None], ir.Function] = {}

    def definitions(self, file: str, namespace: dict[str, Any]) -> list[Definition]:
        """Every function and class in a module's source, or none if that cannot be read."""
        if file not in self._files:
            linecache.checkcache(file)
            try:
                self._files[file] = list(_definitions(ast.parse("".join(linecache.getlines(file, namespace))).body))
            except (SyntaxError, ValueError):
                self._files[file] = []
        return self._files[file]

    def syntax(self, python: object) -> ast.FunctionDef | None:
        if not isinstance(python, FunctionType) or hasattr(python, "__wrapped__"):
            return None
        code = python.__code__
        if set(code.co_freevars) - {"__class__"}:
            return None
        for node in self.definitions(code.co_filename, python.__globals__):
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            if isinstance(node, ast.FunctionDef) and (node.name, first_line) == (python.__name__, code.co_firstlineno):
                return node
        return None

    def function(self, name: str, python: Any, owner: Backend | None = None) -> ir.Function:
        """A helper or a method. It has no params at all if even its signature is beyond the checker."""
        owner_type = owner.type if owner else None
        if (python, owner_type) not in self._functions:
            function = ir.Function(name, "backend", [], UNKNOWN, original=python, owner=owner_type)
            self._functions[python, owner_type] = function
            self.checker.plugin_functions.append(function)
            try:
                self._define(function, python, owner)
            except LanguageError as error:
                function.obstacle = error
                function.returns = DYNAMIC if function.returns == UNKNOWN else function.returns
        return self._functions[python, owner_type]

    def _define(self, function: ir.Function, python: Any, owner: Backend | None) -> None:
        node = owner.syntax(python) if owner else self.syntax(python)
        if node is None:
            title = f"{owner.type.name}.{function.name}" if owner else function.name
            advice = "; use a plain tuple or a dataclass" if owner and issubclass(owner.cls, tuple) else ""
            raise LanguageError(f"{title} is not a plain Python function with source{advice}", place_of(python))
        scope = ModuleScope(self.checker, python, owner)
        self.checker.require_plain_arguments(node, scope)
        obstacles = _read_signature(function, node, scope, owner)
        if owner and owner.obstacle:
            obstacles.append(owner.obstacle)
        try:
            if obstacles:
                raise obstacles[0]
            self.checker.define(function, node, scope, at_once=bool(owner and owner.gets_fields_from(node)))
        except LanguageError:
            if len(function.defaults) < len(node.args.defaults):
                function.params.clear()
            raise


class ModuleScope:
    """The names that a plugin's function sees."""

    def __init__(self, checker: Checker, python: FunctionType, owner: Backend | None) -> None:
        self.checker = checker
        self.namespace = python.__globals__
        is_generated = python.__code__.co_filename == "<string>"
        self.file = self.namespace.get("__file__", "") if is_generated else python.__code__.co_filename
        self.owner = owner

    def lookup(self, name: str, place: Place) -> ir.Function | ir.Expr | Type | str | None:
        if name not in self.namespace:
            return None
        value = self.namespace[name]
        if value is math:
            return "math"
        if isinstance(value, type) and (type_ := self.named_type(name)):
            return type_
        if isinstance(value, FunctionType) and self.checker.modules.syntax(value):
            helper = self.checker.modules.function(name, value)
            if helper.obstacle:
                raise helper.obstacle
            return helper
        if constant := self.checker.constant(name, value):
            return constant
        raise LanguageError(f"{name} is neither a constant of a type that action code has, nor a plain function", place)

    def answer(self, name: str, asker: ir.Function, place: Place) -> None:
        return None

    def redefines(self, name: str) -> bool:
        usual = getattr(math if name in FROM_MATH else builtins, name, None)
        return self.namespace.get(name, usual) is not usual

    def named_type(self, name: str) -> Type | None:
        if self.owner and name in self.owner.arguments:
            return self.owner.arguments[name]
        value = self.namespace.get(name, self.owner.cls if self.owner and name == self.owner.cls.__name__ else None)
        if alias := type_of_class(value, self.owner.arguments if self.owner else {}):
            return alias
        is_plain_class = type(value) is type and value.__module__ not in ("builtins", "typing", "collections")
        return backend_type(value) if is_plain_class and isinstance(value, type) else None

    def names(self) -> Iterable[str]:
        return self.namespace

    def place(self, node: ast.AST) -> Place:
        line = getattr(node, "lineno", 1)
        return Place(self.file, line, getattr(node, "col_offset", 0) + 1, linecache.getline(self.file, line).rstrip())


def place_of(python: object) -> Place | None:
    code = getattr(python, "__code__", None)
    if code is None:
        return None
    text = linecache.getline(code.co_filename, code.co_firstlineno).rstrip()
    return Place(code.co_filename, code.co_firstlineno, len(text) - len(text.lstrip()) + 1, text)


def _read_signature(
    function: ir.Function, node: ast.FunctionDef, scope: ModuleScope, owner: Backend | None
) -> list[LanguageError]:
    """Give a function its params and its type. Each that action code does not have is dynamic, and an obstacle."""
    obstacles: list[LanguageError] = []

    def read(annotation: ast.expr | None, what: ast.AST) -> Type:
        try:
            if annotation is None:
                raise LanguageError(f"this argument of {function.name} has no type", scope.place(what))
            return read_type(annotation, scope.named_type, scope.place)
        except LanguageError as error:
            obstacles.append(error)
            return DYNAMIC

    for index, argument in enumerate(node.args.args):
        type_ = owner.type if owner and index == 0 else read(argument.annotation, argument)
        function.params.append(ir.Variable(argument.arg, type_))
    if node.returns:
        function.returns = read(node.returns, node)
    return obstacles


def _definitions(statements: Iterable[ast.AST]) -> Iterable[Definition]:
    for statement in statements:
        if isinstance(statement, Definition):
            yield statement
        for block in ("body", "orelse"):
            yield from _definitions(getattr(statement, block, []))
