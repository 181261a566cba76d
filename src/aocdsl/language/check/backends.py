"""Reading Python classes as backends.

A method that is action code gets a body, like a def. Any other keeps only its signature and an obstacle: the VM calls
the Python itself, and the native engine can say why it will not compile.
"""

from __future__ import annotations

import ast
import builtins
import linecache
import math
from collections.abc import Callable, Iterable
from functools import cached_property
from types import FunctionType
from typing import TYPE_CHECKING, Any

from ...errors import LanguageError, Place
from .. import ir
from ..types import DYNAMIC, NONE, UNKNOWN, Type
from .annotations import backend_type, read_type

if TYPE_CHECKING:
    from .checker import Checker


class Modules:
    """The syntax and the checked form of plugins' functions."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self._syntax: dict[str, dict[int, ast.FunctionDef]] = {}
        self._functions: dict[tuple[object, Type | None], ir.Function] = {}

    def syntax(self, python: object) -> ast.FunctionDef | None:
        if not isinstance(python, FunctionType) or python.__closure__ or hasattr(python, "__wrapped__"):
            return None
        file = python.__code__.co_filename
        if file not in self._syntax:
            linecache.checkcache(file)
            try:
                tree = ast.parse("".join(linecache.getlines(file, python.__globals__)))
            except (SyntaxError, ValueError):
                tree = ast.parse("")
            self._syntax[file] = {
                min(each.lineno for each in (node, *node.decorator_list)): node for node in _definitions(tree.body)
            }
        node = self._syntax[file].get(python.__code__.co_firstlineno)
        return node if node and node.name == python.__name__ else None

    def function(self, name: str, python: Any, owner: Backend | None = None) -> ir.Function:
        """A helper or a method. It has no params at all if even its signature is beyond the checker."""
        key = (python, owner and owner.type)
        if key not in self._functions:
            self._functions[key] = function = ir.Function(name, "backend", [], UNKNOWN, original=python)
            function.owner = owner.type if owner else None
            self.checker.plugin_functions.append(function)
            if owner and name == "__init__":
                owner.init = function
            try:
                self._define(function, python, owner)
            except LanguageError as error:
                function.obstacle = error
                function.returns = DYNAMIC if function.returns == UNKNOWN else function.returns
        return self._functions[key]

    def _define(self, function: ir.Function, python: Any, owner: Backend | None) -> None:
        node = self.syntax(python)
        if node is None:
            place = _place_of(python)
            title = f"{owner.type.name}.{function.name}" if owner else function.name
            raise LanguageError(f"{title} is not a plain Python function with source: it may use super()", place)
        scope = ModuleScope(self.checker, python, owner)
        arguments = node.args
        self.checker.require_plain_arguments(node, scope)
        obstacles: list[LanguageError] = []

        def read(annotation: ast.expr | None, what: ast.AST) -> Type:
            try:
                if annotation is None:
                    raise LanguageError(f"this argument of {function.name} has no type", scope.place(what))
                return read_type(annotation, scope.named_type, scope.place)
            except LanguageError as error:
                obstacles.append(error)
                return DYNAMIC

        for index, argument in enumerate(arguments.args):
            type_ = owner.type if owner and index == 0 else read(argument.annotation, argument)
            function.params.append(ir.Variable(argument.arg, type_))
        if node.returns:
            function.returns = read(node.returns, node)
        if owner and function is not owner.init and owner.init.obstacle:
            obstacles.append(owner.init.obstacle)
        try:
            if obstacles:
                raise obstacles[0]
            gives_the_fields = owner is not None and function is owner.init
            self.checker.define(function, node, scope, at_once=gives_the_fields)
        except LanguageError:
            if len(function.defaults) < len(arguments.defaults):
                function.params.clear()
            raise


class Backend:
    """A class, with its type variables filled in."""

    init: ir.Function

    def __init__(self, checker: Checker, type_: Type) -> None:
        assert type_.cls is not None
        self.checker = checker
        self.type = type_
        self.cls: Any = type_.cls
        self.fields: dict[str, Type] = {}

    def check_init(self) -> None:
        self._inherit_arguments()
        if self.cls.__init__ is object.__init__ and self.cls.__new__ is object.__new__:
            self.init = ir.Function("__init__", "backend", [ir.Variable("self", self.type)], NONE)
            return
        self.method("__init__")
        hooks = [name for name in ("__new__", "__setattr__", "__getattribute__") if self._overrides(name)]
        if hooks and not self.init.obstacle:
            self.init.obstacle = LanguageError(f"{self.type.name} defines {hooks[0]}", _place_of(self.cls.__init__))
        if self.init.obstacle:
            self.fields.clear()

    def init_patterns(self) -> dict[str, Type]:
        """The types of the constructor's arguments, in terms of the class's type variables."""
        self._inherit_arguments()
        node = self.checker.modules.syntax(self.cls.__init__)
        patterns = {}
        for argument in node.args.args[1:] if node else []:
            scope = ModuleScope(self.checker, self.cls.__init__, self)
            try:
                patterns[argument.arg] = read_type(
                    argument.annotation or ast.Constant(None), scope.named_type, scope.place
                )
            except LanguageError:
                patterns[argument.arg] = DYNAMIC
        return patterns

    def method(self, name: str) -> ir.Function:
        python = next((vars(base)[name] for base in self.cls.__mro__ if name in vars(base)), None)
        return self.checker.modules.function(name, python, self)

    def getter(self, name: str) -> ir.Function | None:
        attribute = getattr(self.cls, name, None)
        return self.checker.modules.function(name, attribute.fget, self) if isinstance(attribute, property) else None

    def field_type(self, name: str) -> Type | None:
        if self.init.obstacle and not callable(getattr(self.cls, name, None)):
            return DYNAMIC if name in self._attribute_names or not self._attribute_names else None
        return self.fields.get(name)

    def public_names(self) -> list[str]:
        return [name for name in (*self.fields, *dir(self.cls)) if not name.startswith("_")]

    @cached_property
    def uncertain_fields(self) -> set[str]:
        """The fields that something might read before `__init__` has set them."""
        me, pending = self.init.params[0], set(self.fields)
        for statement in self.init.body:
            nodes = list(statement.walk())
            uses = sum(isinstance(node, ir.Load) and node.variable is me for node in nodes)
            writes = sum(isinstance(node, ir.SetField) and _is(node.owner, me) for node in nodes)
            reads = [node.name for node in nodes if isinstance(node, ir.Field) and _is(node.owner, me)]
            if uses > writes + len(reads) or pending & set(reads) or isinstance(statement, ir.Return):
                break
            if isinstance(statement, ir.If | ir.For | ir.While) and any(isinstance(node, ir.Return) for node in nodes):
                break
            if isinstance(statement, ir.SetField) and _is(statement.owner, me):
                pending.discard(statement.name)
        return pending

    @cached_property
    def _attribute_names(self) -> set[str]:
        """Every name that the class's code mentions, as a check on spelling. It is empty if the code is not Python."""
        members = [member for base in self.cls.__mro__[:-1] for member in vars(base).values()]
        names = {name for member in members if isinstance(member, FunctionType) for name in member.__code__.co_names}
        return names | set(dir(self.cls)) if names and not hasattr(self.cls, "__getattr__") else set()

    def _overrides(self, name: str) -> bool:
        return getattr(self.cls, name) is not getattr(object, name)

    def _inherit_arguments(self) -> None:
        """Find what each type variable stands for, also in `class Tape(Memory[int])`."""
        self.arguments = {
            variable.name[1:]: given
            for variable, given in zip(backend_type(self.cls).args, self.type.args, strict=True)
        }
        for base in getattr(self.cls, "__orig_bases__", ()):
            variables = getattr(getattr(base, "__origin__", None), "__parameters__", ())
            for variable, given in zip(variables, getattr(base, "__args__", ()), strict=False):
                inherited = Type(given.__name__) if given in (int, float, bool, str) else None
                if found := inherited or self.arguments.get(getattr(given, "__name__", "")):
                    self.arguments.setdefault(variable.__name__, found)


class ModuleScope:
    """The names that a plugin's function sees."""

    def __init__(self, checker: Checker, python: FunctionType, owner: Backend | None) -> None:
        self.checker = checker
        self.namespace = python.__globals__
        self.file = python.__code__.co_filename
        self.owner = owner

    def lookup(self, name: str, place: Place) -> ir.Function | ir.Expr | Type | str | None:
        if name not in self.namespace:
            return None
        value = self.namespace[name]
        if value is math or any(getattr(home, name, None) is value for home in (builtins, math) if callable(value)):
            return "math" if value is math else name
        if isinstance(value, type):
            return self.named_type(name)
        if isinstance(value, FunctionType) and self.checker.modules.syntax(value):
            helper = self.checker.modules.function(name, value)
            if helper.obstacle:
                raise helper.obstacle
            return helper
        if constant := self.checker.constant(name, value):
            return constant
        raise LanguageError(f"{name} is neither a constant of a type that action code has, nor a plain function", place)

    def named_type(self, name: str) -> Type | None:
        if self.owner and name in self.owner.arguments:
            return self.owner.arguments[name]
        value = self.namespace.get(name, self.owner.cls if self.owner and name == self.owner.cls.__name__ else None)
        is_plain_class = type(value) is type and value.__module__ not in ("builtins", "typing")
        return backend_type(value) if is_plain_class and isinstance(value, type) else None

    def names(self) -> Iterable[str]:
        return self.namespace

    def place(self, node: ast.AST) -> Place:
        line = getattr(node, "lineno", 1)
        return Place(self.file, line, getattr(node, "col_offset", 0) + 1, linecache.getline(self.file, line).rstrip())


def _definitions(statements: Iterable[ast.AST]) -> Iterable[ast.FunctionDef]:
    for statement in statements:
        if isinstance(statement, ast.FunctionDef):
            yield statement
        for block in ("body", "orelse"):
            yield from _definitions(getattr(statement, block, []))


def _is(value: ir.Expr, variable: ir.Variable) -> bool:
    return isinstance(value, ir.Load) and value.variable is variable


def _place_of(python: Callable[..., object]) -> Place | None:
    code = getattr(python, "__code__", None)
    if code is None:
        return None
    return Place(
        code.co_filename, code.co_firstlineno, 1, linecache.getline(code.co_filename, code.co_firstlineno).rstrip()
    )
