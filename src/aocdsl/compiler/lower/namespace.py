"""A module, as its own code sees it. `modules/` has the three kinds."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

from ...language.module import Module
from ...language.spec import Spec
from ...support.errors import Place
from ..typed.nodes import Variable
from ..typed.types import Kind
from . import core

HELPER = "_library_"  # With this prefix, a name means the library's built-in even where the file shadows it.
CLOSING = "closing"  # Among a registry's objects if some generator must be closed when it is dropped.
ENDING_EARLY = "ending early"  # Among them if the run may end before its state is made, and then be asked for results.
CHAINING = "chaining"  # Among them if some code asks which exception is being handled, or which one led to another.
NAMED = "named"  # Among them, with a name, if text that is used as code or as an attribute's name may have it.
LOCALS = "(locals)"  # Among a scope's names. See `evaluation.py`.
Meaning = core.Const | Variable


@dataclass(eq=False, repr=False, kw_only=True)
class SharedVariable(Variable):
    """A global that the code which CPython runs has too. Each value that it is given is also put in a namespace."""

    namespace: Variable
    is_pythons: bool  # Whether that code may assign it, so that its value is only there.


class ModuleRegistry(Protocol):
    spec: Spec
    shared_names: set[str]  # All that are NAMED.
    main_namespace: Variable  # The globals of the language's own file, for the statements that CPython runs.
    lasting: dict[Variable, Place]  # The data of plugins.
    starters: list[core.Code]  # What makes the constants of the library and of plugins.
    is_trusted: bool  # Whether all of its files are.
    parses_in_modules: bool  # Whether any but the language's own file names `parse`.
    objects: set[Hashable]  # The origins of the functions and local classes that need an identity.
    recursive: dict[Hashable, int]  # A number for each function that may recurse, by its origin.

    def library(self, name: str) -> Namespace: ...
    def built_in(self, name: str) -> Meaning | None: ...


class Namespace(ABC):
    is_library = False
    counts_steps = False
    written: Module | None = None  # For a language's own code.

    def __init__(self, name: str, registry: ModuleRegistry) -> None:
        self.name, self.registry = name, registry
        self.classes: dict[ast.ClassDef, core.Class] = {}
        self.title = name  # Its `__name__`.
        self._meanings: dict[str, Meaning | None] = {}

    @abstractmethod
    def place(self, node: ast.AST) -> Place: ...

    @abstractmethod
    def resolve(self, name: str) -> Meaning | None:
        """What one of its own names means. It is asked once, and only for the names that something uses."""

    def own(self, name: str) -> Meaning | None:
        if name not in self._meanings:
            self._meanings[name] = self.resolve(name)
        return self._meanings[name]

    def built_in(self, name: str) -> Meaning | None:
        if name == "__name__":
            return core.Const(self.title)
        if name.startswith(HELPER):
            return self.helper(name.removeprefix(HELPER))
        return None if name.startswith("_") else self.registry.built_in(name)

    def helper(self, name: str) -> Meaning:
        meaning = self.registry.library("builtins").own(name)
        assert meaning, name
        return meaning

    def may_recurse(self, function: ast.AST) -> bool:
        return False

    def origin(self, function: ast.AST) -> Hashable:
        return self.name, span(function)

    def needs_object(self, function: ast.AST) -> bool:
        return bool(self.registry.objects) and self.origin(function) in self.registry.objects

    @property
    def closes_generators(self) -> bool:
        return CLOSING in self.registry.objects and not self.is_library

    @property
    def chains_exceptions(self) -> bool:
        return CHAINING in self.registry.objects and not self.is_library

    def defines(self, method: str) -> bool:
        """Whether it has a def of this name, at any depth."""
        return False

    def is_defined_yet(self, name: str) -> Variable | None:
        """For a class that may be used before its statement has run: the flag that says whether it has."""
        return None

    def latest_binder(self, name: ast.expr) -> ast.stmt | None:
        """The statement that last set a name which the top level reads, if that is always the same one."""
        return None

    def import_path(self, name: str) -> str:
        """The full name of what a name means, if one import gives it its only value."""
        return ""

    def imported(self, name: str, level: int = 0) -> Namespace:
        return self.registry.library(name)

    def submodule(self, name: str) -> Namespace | None:
        """One of the modules in a package beside the file."""
        return None

    def globals_for_text(self) -> Variable | None:
        """The dict that `eval` is given, in a language's own code."""
        return None

    def as_value(self) -> core.Const:
        return core.Const(Kind(f"module {self.name}", "nothing", self))

    def start(self) -> list[core.Stmt]:
        """What importing it does."""
        return []


def span(node: ast.AST) -> tuple[object, ...]:
    return type(node), *(getattr(node, name, None) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset"))
