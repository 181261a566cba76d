"""What code finds outside itself, in a language file or in a plugin's module, and the kinds of fault in it."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..language.declarations import ADD_THE_LINE
from ..support.errors import LanguageError, Place
from .edits import Edits
from .types import Type

HINT = f"; {ADD_THE_LINE}"


class Pending(LanguageError):
    """A type is needed that may be known once other actions have been checked."""


class UnknownContents(LanguageError):
    """An empty container whose type nothing around it tells."""


class Variable(NamedTuple):
    kind: str  # "param", "state", "result", or a plugin's "constant".
    type: Type


@dataclass(eq=False)
class Function:
    name: str
    params: dict[str, Type] = field(default_factory=dict)
    defaults: dict[str, ast.expr] = field(default_factory=dict)
    returns: Type | None = None  # None while it is being inferred.
    reaches: set[str | Function] = field(default_factory=set)  # The built-ins, states and functions that it names.
    is_open: bool = False  # Whether it takes any arguments at all, since its signature cannot be read.
    is_unchecked: bool = False  # Whether it is Python that may not give what it says.

    def __str__(self) -> str:
        params = (f"{name}: {type_}{' = ...' * (name in self.defaults)}" for name, type_ in self.params.items())
        return f"{self.name}({', '.join(param for param in params if not param.startswith('self:'))})"

    def reached(self) -> set[str | Function]:
        """All that it names, itself or through other functions."""
        found: set[str | Function] = set()
        waiting = [self]
        while waiting:
            new = waiting.pop().reaches - found
            found |= new
            waiting += [each for each in new if isinstance(each, Function)]
        return found


class BlockArgument(NamedTuple):
    type: Type
    values: set[Type]  # What its blocks give in Python, which is NONE for one that has no value.


@dataclass
class Blocks:
    """What is known of a file's blocks. One that has been stored could be any of them."""

    plain_types: set[Type] = field(default_factory=set)  # What each argument that is a plain `Block` gives.
    arguments: dict[ast.arg, BlockArgument] = field(default_factory=dict)
    may_guess: bool = False  # Whether no more will become known.
    calls: dict[ast.Call, tuple[Type, Type]] = field(default_factory=dict)  # The block's type, and the value's.
    absences: set[ast.expr] = field(default_factory=set)  # Where None is given as a block.


class Scope(ABC):
    is_plugin = False

    def __init__(self, edits: Edits) -> None:
        self.edits = edits
        self.blocks = Blocks()

    @abstractmethod
    def lookup(self, name: str, node: ast.AST) -> Variable | Function | Type | None: ...

    @abstractmethod
    def named_type(self, name: str) -> Type | None: ...

    @abstractmethod
    def redefines(self, name: str) -> bool:
        """Whether calling a built-in function's name calls something else. A state called `max` is no such thing."""

    @abstractmethod
    def member(self, owner: Type, name: str) -> Function | Type | None:
        """A backend's method, or the type of its field."""

    @abstractmethod
    def place(self, node: ast.AST) -> Place: ...

    def answer(self, name: str, asker: str, node: ast.AST) -> Variable | None:
        """The result that a name means in some kind of code, if it means one."""
        return None

    def shadows(self, name: str) -> bool:
        """Whether a built-in's name means something of the file's own."""
        return False

    def names(self) -> Iterable[str]:
        return ()

    def action_names(self) -> Collection[str]:
        return ()

    def declare_field(self, owner: Type, name: str, type_: Type) -> None:
        """Note that a backend's field is assigned, which in `__init__` is what makes it."""
        return
