"""The types of a backend's members: what its annotations say, and what its code shows where that is edition 1's."""

from __future__ import annotations

import ast
import builtins
import inspect
import linecache
import math
from contextlib import suppress
from types import FunctionType
from typing import Any, TypeVar, get_args, get_origin

from ..support.errors import LanguageError, Place
from .edits import Edits
from .scope import Function, Scope, Variable
from .statements import Statements
from .types import ANY, NAMED, NONE, NotAType, Type, read_type, type_of_class, type_of_value

BUNDLED = __name__.rsplit(".", 2)[0] + ".backends."


class Backends:
    def __init__(self) -> None:
        self.fields: dict[Type, dict[str, Type]] = {}
        self.being_made: set[Type] = set()
        self._opaque: set[Type] = set()  # The classes whose `__init__` is not edition 1's code, so that none of it is.
        self._functions: dict[tuple[object, Type | None], Function] = {}
        self._definitions: dict[str, dict[tuple[str, int], ast.FunctionDef]] = {}

    def member(self, owner: Type, name: str) -> Function | Type | None:
        cls: Any = owner.cls
        if not cls.__module__.startswith(BUNDLED):
            self._fields_of(owner)
        found = inspect.getattr_static(cls, name, None)
        if isinstance(found, property):
            return self.function(found.fget, owner).returns or ANY
        if isinstance(found, staticmethod):
            return self.function(found.__func__, None)
        if callable(found) or isinstance(found, classmethod):
            return self.function(found, owner)
        if field := self._fields_of(owner).get(name):
            return field
        if owner not in self._opaque and found is not None:
            return type_of_value(found) or ANY
        code = [each.__code__ for base in cls.__mro__ for each in vars(base).values() if isinstance(each, FunctionType)]
        is_mentioned = not code or any(name in each.co_names for each in code)
        return ANY if is_mentioned or hasattr(cls, name) or hasattr(cls, "__getattr__") else None

    def function(self, python: Any, owner: Type | None) -> Function:
        if (python, owner) not in self._functions:
            name = getattr(python, "__name__", "")
            self._functions[python, owner] = function = Function(owner.name if owner and name == "__init__" else name)
            self._read_signature(function, python, owner)
            # Reading source takes time, and the bundled backends give what they say.
            if function.returns is None or not python.__module__.startswith(BUNDLED):
                function.is_unchecked = not self._check(function, python, owner)
        return self._functions[python, owner]

    def _read_signature(self, function: Function, python: Any, owner: Type | None) -> None:
        if not isinstance(python, FunctionType):
            function.is_open = True
            return
        scope, signature = _Module(self, python, owner), inspect.signature(python)
        for param in list(signature.parameters.values())[bool(owner) :]:
            function.is_open |= param.kind != param.POSITIONAL_OR_KEYWORD
            function.params[param.name] = scope.type_of(param.annotation)
            if param.default is not param.empty:
                function.defaults[param.name] = ast.Constant(None)
                function.is_open |= param.default is None
        if signature.return_annotation is not signature.empty:
            function.returns = scope.type_of(signature.return_annotation)

    def _check(self, function: Function, python: Any, owner: Type | None) -> bool:
        """Whether a function is edition 1's code. If so, its type and the fields that it sets become known."""
        node = self._syntax(python)
        with suppress(LanguageError):
            if node and owner not in self._opaque and not function.is_open and ANY not in function.params.values():
                me = {node.args.args[0].arg: owner} if owner and node.args.args else {}
                inner = Function(node.name, me | function.params, returns=function.returns)
                function.returns = Statements(_Module(self, python, owner), inner, "def").check_body(node)
                return True
        function.returns = function.returns or ANY
        return False

    def _fields_of(self, owner: Type) -> dict[str, Type]:
        if owner not in self.fields:
            cls: Any = owner.cls
            fields = self.fields.setdefault(owner, {})
            self.being_made.add(owner)
            for init in (vars(base).get("__init__") for base in reversed(cls.__mro__[:-1])):
                if isinstance(init, FunctionType) and self._syntax(init):
                    self._read_signature(function := Function("__init__"), init, owner)
                    if not self._check(function, init, owner):
                        fields.clear()
                        self._opaque.add(owner)
                        break
                elif isinstance(init, FunctionType):
                    scope = _Module(self, init, owner)
                    written = getattr(cls, "__dataclass_fields__", {})
                    fields |= {name: scope.type_of(each.type) for name, each in written.items()}
            self.being_made.remove(owner)
        return self.fields[owner]

    def _syntax(self, python: Any) -> ast.FunctionDef | None:
        if not isinstance(python, FunctionType):
            return None
        file = python.__code__.co_filename
        if file not in self._definitions:
            self._definitions[file] = {}
            linecache.checkcache(file)
            with suppress(SyntaxError, ValueError):
                for node in ast.walk(ast.parse("".join(linecache.getlines(file, python.__globals__)))):
                    if isinstance(node, ast.FunctionDef):
                        first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
                        self._definitions[file][node.name, first_line] = node
        return self._definitions[file].get((python.__name__, python.__code__.co_firstlineno))


class _Module(Scope):
    """What a plugin's function sees. It runs as it is written, so the changes to it are dropped."""

    is_plugin = True

    def __init__(self, backends: Backends, python: FunctionType, owner: Type | None) -> None:
        super().__init__(Edits(""))
        self.backends, self.python, self.owner = backends, python, owner
        self.variables: dict[str, Type] = {}  # What each type variable stands for, also in `class Tape(Memory[int])`.
        if owner and owner.cls:
            self.variables = dict(zip(map(str, type_of_class(owner.cls).args), owner.args, strict=True))
            for base in (base for cls in owner.cls.__mro__ for base in vars(cls).get("__orig_bases__", ())):
                for variable, given in zip(
                    getattr(get_origin(base), "__parameters__", ()), get_args(base), strict=False
                ):
                    self.variables.setdefault(variable.__name__, self.type_of(given))

    def type_of(self, annotation: object) -> Type:
        """The type that an annotation stands for, as text or as an object."""
        if isinstance(annotation, str):
            with suppress(NotAType):
                return read_type(ast.Constant(annotation), self.named_type)
        if isinstance(annotation, TypeVar):
            return self.variables.get(annotation.__name__, ANY)
        cls = get_origin(annotation) or annotation
        args = tuple(map(self.type_of, get_args(annotation)))
        if cls in (list, set, dict, tuple) and args and ANY not in args:
            return Type(cls.__name__, args)
        if cls in (int, float, bool, str):
            return NAMED[cls.__name__]
        if type(cls) is type and cls.__module__ not in ("builtins", "typing", "collections", "inspect", "types"):
            return Type(cls.__name__, args, cls) if len(args) == len(type_of_class(cls).args) else ANY
        return NONE if annotation is None else ANY

    def named_type(self, name: str) -> Type | None:
        if self.owner and self.owner.cls and name == self.owner.name:
            return type_of_class(self.owner.cls)
        value = self.python.__globals__.get(name, ...)
        if type(value) is type and type_of_class(value).args:
            return type_of_class(value)
        found = self.variables.get(name) or (ANY if isinstance(value, str) else self.type_of(value))
        return None if found == ANY else found

    def lookup(self, name: str, node: ast.AST) -> Variable | Function | Type | None:
        value = self.python.__globals__.get(name)
        if name == "super":
            return Function(name, returns=ANY)
        if isinstance(value, FunctionType):
            helper = self.backends.function(value, None)
            return None if helper.is_unchecked else helper
        if isinstance(value, type):
            return self.named_type(name)
        constant = type_of_value(set(value) if isinstance(value, frozenset) else value)
        return constant and Variable("constant", constant)

    def redefines(self, name: str) -> bool:
        return self.python.__globals__.get(name) not in (None, getattr(builtins, name, None), getattr(math, name, None))

    def member(self, owner: Type, name: str) -> Function | Type | None:
        return self.backends.member(owner, name)

    def declare_field(self, owner: Type, name: str, type_: Type) -> None:
        if owner == self.owner and owner in self.backends.being_made:
            self.backends.fields[owner].setdefault(name, type_)

    def place(self, node: ast.AST) -> Place:
        return Place(self.python.__code__.co_filename, getattr(node, "lineno", 1), 1, "")
