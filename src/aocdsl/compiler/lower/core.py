"""The core: what is left of Python once its sugar is spelled out. It has no types yet."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ...support.errors import Place
from ..typed.nodes import Label, Node, Variable, run_variable, walk
from ..typed.types import UNSET, Form, Kind

UNCHANGING = ("float", "int", "str", "tuple")  # The built-ins with no state of their own that a class may inherit from.
INTERNAL_MODULES = ("checked", "stops")  # The library's modules that Python does not have.


@dataclass(eq=False, repr=False)
class Local:
    name: str
    may_be_unset: bool = False
    is_volatile: bool = False  # Whether `:=` assigns it, perhaps while an expression is reading it.
    source: object = None  # What the live ranges of one variable of the source have in common.


class Expr(Node):
    pass


class Const(Expr):
    """A number, a string or None. A kind stands for its only value: a class, a function, a module or `()`."""

    value: int | float | str | Kind | None


class Read(Expr):
    local: Local


class Op(Expr):
    """One of the operations that `infer/` registers, on arguments that are evaluated in order."""

    name: str
    args: list[Expr]
    detail: Any = None
    at: Where | None = None


class Call(Expr):
    callee: Expr
    args: list[Expr]
    keywords: list[str] = field(default_factory=list)  # For each argument: "", a name, "*" or "**".
    at: Where | None = None
    method: str = ""  # If given, it is this attribute of `callee` that is called.
    imported: str = ""  # Where the callee comes from, such as `numpy.array`, if an import says so.


class Choose(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


class Inline(Expr):
    body: list[Stmt]
    value: Expr


class Stmt(Node):
    def assigned(self) -> set[Local]:
        return {node.local for node in walk([self]) if isinstance(node, Assign | For | Try)}

    assigned_once_split = cached_property(assigned)  # Locals are final once their live ranges have been split.


class Assign(Stmt):
    local: Local
    value: Expr


class Do(Stmt):
    value: Expr


class If(Stmt):
    condition: Expr
    then: list[Stmt]
    otherwise: list[Stmt] = field(default_factory=list)


class Block(Stmt):
    label: Label
    body: list[Stmt]


class Leave(Stmt):
    label: Label


class Loop(Stmt):
    body: list[Stmt]


class For(Stmt):
    local: Local
    iterable: Expr
    body: list[Stmt]


class Yield(Stmt):
    value: Expr


class Return(Stmt):
    value: Expr


class Raise(Stmt):
    value: Expr
    is_again: bool = False  # Whether a handler is passing it on, so that it keeps its place.


class Try(Stmt):
    body: list[Stmt]
    local: Local
    handler: list[Stmt]
    is_for_stop: bool = False  # Whether it is needed only in a language that catches a StopIteration.


class Where(NamedTuple):
    """A spot in the user's code, whose place is worked out only if it is reported."""

    module: str
    place_of: Callable[[ast.AST], Place]
    node: ast.AST


class Param(NamedTuple):
    name: str
    mode: Literal["positional", "either", "keyword", "*", "**"] = "either"
    default: Const | str | None = None  # A constant, or the slot of the closure that holds it.


class Body(NamedTuple):
    params: list[Local]  # A closure's first is the closure itself.
    statements: list[Stmt]
    is_generator: bool = False


@dataclass(eq=False, repr=False)
class Code:
    """A function's code. Its body is lowered only if something calls it."""

    name: str
    params: list[Param]
    lower: Callable[[], Body]
    held: list[str] = field(default_factory=list)  # The slots of its closure, if it needs one.
    is_library: bool = False
    is_copied: bool = False  # Whether each call gets a copy of its own, so that its callers' types never mix.
    runs_once: bool = False
    place: Place | None = None  # Of the def, unless it is the library's.
    origin: Hashable = None  # Identifies the file's def or lambda when inference starts again.
    module: str = ""
    path: str = ""  # What goes before its name in its `__qualname__`.
    is_made_once: bool = False  # Whether its def is at the top level, and so runs once.
    is_managed: bool = False  # Whether it is the generator of a `contextmanager`.
    is_synthesised: bool = False  # Whether Python writes it, as it does a dataclass's `__init__`.

    @property
    def is_getter(self) -> bool:
        """Whether it is a lambda that stands for an `attrgetter` or a `methodcaller`, which is no function."""
        return self.is_synthesised and self.name == "<lambda>" and not self.is_library

    @cached_property
    def body(self) -> Body:
        return self.lower()

    @cached_property
    def kind(self) -> Kind:
        return Kind(f"def {self.name}", "object" if self.held else "nothing", self)


class Member(NamedTuple):
    """Something that a class's body defines."""

    role: Literal["method", "staticmethod", "classmethod", "property", "cached", "constant", "variable"]
    code: Code | None = None
    variable: Variable | None = None


class DataField(NamedTuple):
    """One field of a dataclass."""

    name: str
    is_param: bool
    is_shown: bool
    is_compared: bool
    is_keyword_only: bool
    is_init_var: bool
    default: str = ""  # The source of a literal.
    otherwise: str = ""  # For any other default: the source with which `__init__` gets it.
    has_factory: bool = False


@dataclass(eq=False, repr=False)
class Class:
    name: str
    module: str
    is_library: bool
    is_plugin: bool
    path: str  # What goes before its name in its `__qualname__`.
    home: str = ""  # Its `__module__`.
    ancestors: list[Class] = field(default_factory=list)  # Itself first, in the order that names are looked up.
    members: dict[str, Member] = field(default_factory=dict)  # A property's setter is under `NAME=`.
    nested: dict[str, Const] = field(default_factory=dict)  # The classes in its body.
    record: list[str] | None = None  # The fields, if its instances never change and so need not be on the heap.
    sure_fields: set[str] = field(default_factory=set)  # Those that are set before anything can read them.
    fields: list[DataField] = field(default_factory=list)  # Of a dataclass.
    init_keeps_self: bool = False  # Whether its `__init__` shows the new object to no other code.
    match_args: list[str] = field(default_factory=list)
    abstract: set[str] = field(default_factory=set)  # The members that are marked `abstractmethod`.
    added: dict[str, Variable] = field(default_factory=dict)  # What is set on it after its body has run.
    slots: set[str] | None = None  # Its own `__slots__`.
    setup: list[Stmt] = field(default_factory=list)  # What its statement does when it runs.
    is_strict: bool = False  # Whether its `__eq__` is false for every other class.
    is_frozen: bool = False
    is_protocol: bool = False
    source: ast.ClassDef | None = None
    origin: Hashable = None  # Identifies its statement, if that is in a function.

    @cached_property
    def kind(self) -> Kind:
        """The kind of its instances."""
        lineage = tuple(f"{each.module}.{each.name}" for each in self.ancestors)
        owner = next((each for each in self.ancestors if "__eq__" in each.members), self)
        form: Form = "object" if self.record is None else "record"
        return Kind(self.name, form, self, lineage, owner.is_strict, self.is_boxed)

    @property
    def is_boxed(self) -> bool:
        """Whether its instances are objects that each hold an int, a float, a string or a tuple."""
        return self.record is None and any(each.is_library and each.name in UNCHANGING for each in self.ancestors[1:])

    @cached_property
    def own_kind(self) -> Kind:
        """The kind of the class itself, as a value."""
        return Kind(f"class {self.name}", "nothing", self)

    @cached_property
    def alias_kind(self) -> Kind:
        """The kind of `list[int]` and the like, which act as the class does but are not it. Subscripts are not kept."""
        return Kind(f"alias of {self.name}", "nothing", self)

    def descends_from(self, library_class: str) -> bool:
        return any(each.is_library and each.name == library_class for each in self.ancestors)

    @property
    def is_abstract(self) -> bool:
        owners = {name: each for each in reversed(self.ancestors) for name in each.members}
        is_checked = self.descends_from("ABC") or self.descends_from("Protocol")
        return self.is_protocol or (is_checked and any(name in each.abstract for name, each in owners.items()))

    def added_variable(self, name: str) -> Variable:
        return self.added.setdefault(name, run_variable(f"{self.name}.{name}", UNSET))

    def has_room_for(self, name: str) -> bool:
        """Whether `__slots__` let its instances have a field."""
        own = [each.slots for each in self.ancestors if not each.is_library]
        return (
            not own
            or self.descends_from("BaseException")
            or any(each is None or {name, "__dict__"} & each for each in own)
        )

    def find(self, name: str, after: Class | None = None) -> Member | None:
        owner = self.owner_of(name, after)
        return owner.members[name] if owner else None

    def owner_of(self, name: str, after: Class | None = None) -> Class | None:
        return next((each for each in self.searched(after) if name in each.members), None)

    def searched(self, after: Class | None = None) -> list[Class]:
        """Where a name is looked up. With `after`, that starts as `super()` does in that ancestor."""
        return self.ancestors[self.ancestors.index(after) + 1 :] if after else self.ancestors


class Uncompiled(NamedTuple):
    """The meaning of a name that can be imported, and is unsupported only where it is used."""

    name: str


class Builtin(NamedTuple):
    """A built-in that has primitives, with the library's def for the arguments that they do not take."""

    spelling: str
    otherwise: Code | None = None

    @property
    def kind(self) -> Kind:
        return Kind(f"def {self.spelling}", "nothing", self)
