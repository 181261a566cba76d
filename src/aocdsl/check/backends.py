"""Reading Python classes as backends: their fields, their methods and what their type variables stand for."""

from __future__ import annotations

import ast
from contextlib import suppress
from functools import cached_property
from types import FunctionType
from typing import TYPE_CHECKING, Any

from ..ir import nodes as ir
from ..ir.types import CONTAINERS, DYNAMIC, FLOAT, NONE, Type, mentions, type_of_value
from ..text.errors import LanguageError
from .annotations import backend_type, read_type, type_of_class
from .conversions import literal
from .dataclass_init import dataclass_init
from .modules import ModuleScope, place_of

if TYPE_CHECKING:
    from .checker import Checker

HOOKS = ("__new__", "__setattr__", "__getattribute__")  # With one of these, a field may not be what it seems.


class Backend:
    """A class, with its type variables filled in."""

    init: ir.Function

    def __init__(self, checker: Checker, type_: Type) -> None:
        assert type_.cls is not None
        self.checker = checker
        self.type = type_
        self.cls: Any = type_.cls
        self.arguments = _type_arguments(type_)
        self.fields: dict[str, Type] = {}
        self.obstacle: LanguageError | None = None  # Why its fields are not known.
        self.is_being_made = False

    def check_init(self) -> None:
        """Find the fields: those that `__init__` sets, and class attributes that serve as their first values."""
        defaults = self._field_defaults()
        self.fields = {name: value.type for name, value in defaults.items()}
        self.is_being_made = True
        takes_arguments = self._overrides("__init__") or self._overrides("__new__")
        self.init = self.method("__init__") if takes_arguments else self._no_init()
        self.is_being_made = False
        if hooks := [name for name in HOOKS if self._overrides(name)]:
            obstacle = LanguageError(f"{self.type.name} defines {hooks[0]}", place_of(self.cls.__init__))
            self.init.obstacle = self.init.obstacle or obstacle
        self.obstacle = self.init.obstacle
        if self.obstacle:
            self.fields.clear()
            for function in self.checker.plugin_functions:
                if function.owner == self.type:
                    function.obstacle = function.obstacle or self.obstacle
        else:
            self.init.body[:0] = [ir.SetField(ir.load(self.init.params[0]), *field) for field in defaults.items()]

    def init_patterns(self) -> dict[str, Type]:
        """The types of the constructor's arguments, in terms of the class's type variables."""
        node = self.syntax(self.cls.__init__)
        patterns = {}
        for argument in node.args.args[1:] if node else []:
            scope = ModuleScope(self.checker, self.cls.__init__, self)
            patterns[argument.arg] = DYNAMIC
            with suppress(LanguageError):
                if argument.annotation:
                    patterns[argument.arg] = read_type(argument.annotation, scope.named_type, scope.place)
        return patterns

    def syntax(self, python: object) -> ast.FunctionDef | None:
        modules = self.checker.modules
        return modules.syntax(python) or (dataclass_init(self.cls, modules) if python is self.cls.__init__ else None)

    def gets_fields_from(self, method: ast.FunctionDef) -> bool:
        """Whether a method that has just been reached must be checked now, for the fields that it sets."""
        if not self.is_being_made:
            return False
        return method.name == "__init__" or any(store.attr not in self.fields for store in _stores(method))

    def method(self, name: str) -> ir.Function:
        """A method, which has no owner if it is static."""
        python = next((vars(base)[name] for base in self.cls.__mro__ if name in vars(base)), None)
        if isinstance(python, staticmethod):
            return self.checker.modules.function(name, python.__func__)
        return self.checker.modules.function(name, python, self)

    def inherited(self, name: str, caller: ir.Function) -> ir.Function:
        """The method that `super()` finds from within another."""
        bases = self.cls.__mro__
        home = next((index for index, base in enumerate(bases) if vars(base).get(caller.name) is caller.original), None)
        later = [] if home is None else bases[home + 1 :]
        python = next((vars(base)[name] for base in later if name in vars(base)), None)
        return self._no_init() if python is object.__init__ else self.checker.modules.function(name, python, self)

    def accessor(self, name: str, kind: str) -> ir.Function | None:
        """A property's `fget` or `fset`."""
        attribute = getattr(self.cls, name, None)
        python = getattr(attribute, kind) if isinstance(attribute, property) else None
        return self.checker.modules.function(name, python, self) if python else None

    def field_type(self, name: str) -> Type | None:
        if self.obstacle and not callable(getattr(self.cls, name, None)):
            return DYNAMIC if self.may_have(name) or not self._mentioned else None
        return self.fields.get(name)

    def constant(self, name: str, for_own_code: bool) -> ir.Expr | None:
        """A class attribute. Python that was not checked may change a container, so a language cannot trust one."""
        value = None if name in self._assigned else self.checker.constant(name, getattr(self.cls, name, None))
        may_change = value and mentions(value.type, *CONTAINERS) and name in self._mentioned
        return None if may_change and not for_own_code else value

    def may_have(self, name: str) -> bool:
        """Whether Python may find an attribute that is not a field."""
        is_known = name in (self._mentioned if self.obstacle else self._assigned) or hasattr(self.cls, name)
        return is_known or name in getattr(self.cls, "__dataclass_fields__", ()) or hasattr(self.cls, "__getattr__")

    def public_names(self) -> list[str]:
        return [name for name in (*self.fields, *self._assigned, *dir(self.cls)) if not name.startswith("_")]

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
    def _functions(self) -> list[FunctionType]:
        members = [member for base in self.cls.__mro__[:-1] for member in vars(base).values()]
        members += [each for member in members if isinstance(member, property) for each in (member.fget, member.fset)]
        members += [member.__func__ for member in members if isinstance(member, staticmethod | classmethod)]
        return [member for member in members if isinstance(member, FunctionType)]

    @cached_property
    def _mentioned(self) -> set[str]:
        """Every name in the class's code, as a check on spelling. It is empty if the code is not Python."""
        return {name for function in self._functions for name in function.__code__.co_names}

    @cached_property
    def _stores(self) -> list[ast.Attribute]:
        nodes = map(self.checker.modules.syntax, self._functions)
        return [store for node in nodes if node for store in _stores(node)]

    @cached_property
    def _assigned(self) -> set[str]:
        return {store.attr for store in self._stores}

    def _field_defaults(self) -> dict[str, ir.Expr]:
        """The `count = 0` of a class whose methods say `self.count += 1`, and never `Class.count += 1`."""
        defaults = {}
        for name in sorted(name for name in dir(self.cls) if not name.startswith("__")):
            value = getattr(self.cls, name, None)
            type_ = type_of_value(value)
            owners = type_ and {ast.unparse(store.value) for store in self._stores if store.attr == name}
            if type_ and owners == {"self"} and not mentions(type_, *CONTAINERS):
                is_float = getattr(self.cls, "__annotations__", {}).get(name) in (float, "float")
                defaults[name] = literal(value, FLOAT if is_float else type_)
        return defaults

    def _no_init(self) -> ir.Function:
        return ir.Function("__init__", "backend", [ir.Variable("self", self.type)], NONE)

    def _overrides(self, name: str) -> bool:
        return getattr(self.cls, name) is not getattr(object, name)


def _type_arguments(type_: Type) -> dict[str, Type]:
    """What each type variable stands for, also in `class Tape(Memory[int])`."""
    assert type_.cls is not None
    variables = backend_type(type_.cls).args
    arguments = {variable.name[1:]: given for variable, given in zip(variables, type_.args, strict=True)}
    for base in (base for cls in type_.cls.__mro__ for base in vars(cls).get("__orig_bases__", ())):
        parameters = getattr(getattr(base, "__origin__", None), "__parameters__", ())
        for parameter, given in zip(parameters, getattr(base, "__args__", ()), strict=False):
            if found := type_of_class(given, arguments):
                arguments.setdefault(parameter.__name__, found)
    return arguments


def _stores(method: ast.FunctionDef) -> list[ast.Attribute]:
    return [node for node in ast.walk(method) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)]


def _is(value: ir.Expr, variable: ir.Variable) -> bool:
    return isinstance(value, ir.Load) and value.variable is variable
