"""The typed tree: what inference gives, and the IR is built from.

Nothing in it is looked up at run time. An operation on a value of several kinds has become a test of its kind, with
a branch for each. A value may have a narrower type than the place it goes to, and is then boxed.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, dataclass_transform

from ...support.errors import Place
from .primitives import COLD, CURRENT_NODE, Primitive
from .types import AbstractValue, Kind, Type, TypeVariable, join, plain


@dataclass(eq=False, repr=False)
class Variable:
    """Its storage says where it lives.

    local      in one call of a function
    alias      in one expression: it is the temporary of a `Let`
    run        a global of the language, which a `rerun` starts afresh
    machine    the value that was given for a param, which outlasts a `rerun`
    """

    name: str
    storage: Literal["local", "alias", "run", "machine"] = "local"
    slot: TypeVariable = field(default_factory=TypeVariable)
    is_volatile: bool = False  # Whether it is assigned in the middle of an expression that may have read it.
    source: object = None  # As `core.Local` has it. A temporary has none.


def run_variable(name: str, *kinds: Kind) -> Variable:
    """A variable of the run. `kinds` are those that it has before anything is assigned to it."""
    return Variable(name, "run", TypeVariable(join(*map(plain, kinds))))


class Label:
    """Names a `Block`."""


class Line(NamedTuple):
    """Of the language's own code, which a traceback shows."""

    module: str
    number: int


@dataclass_transform(eq_default=False)
class Node:
    """A node of this tree or of the core. Each subclass is a dataclass, whose instances are compared by identity."""

    line: Line | None = None  # If it has none, it is on that of the node around it.

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` makes one up, which slows the import.
        dataclass(cls, eq=False, repr=False)


def walk(nodes: Iterable[Node]) -> list[Node]:
    """Some nodes and all below them, in the order in which they are written."""
    found: list[Node] = []
    pending: list[object] = [list(nodes)]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            found.append(item)
            pending += reversed(vars(item).values())
        elif type(item) is list:
            pending += reversed(item)
    return found


class Expr(Node):
    type: Type


class Const(Expr):
    """A number or a string, or else the one value of its kind."""

    value: int | float | str | None = None


class Load(Expr):
    """Its type is narrower than its variable's where a test has shown that."""

    variable: Variable


class Let(Expr):
    """Evaluate `value` once, for `body` to load as often as it likes."""

    alias: Variable
    value: Expr
    body: Expr


class Is(Expr):
    value: Expr
    kinds: tuple[Kind, ...]


class Apply(Expr):
    primitive: Primitive
    args: list[Expr]
    wanted: list[TypeVariable]  # What each argument is passed as.
    is_guarded: bool = False  # Whether a handler may be waiting for an exception from within the runtime.
    calls_hooks: bool = False  # Such a guard is also needed if those may raise.
    raising: Expr | None = None  # Makes an exception of an error of the runtime's own.


class Call(Expr):
    """The call of a generator function makes a generator, and runs nothing."""

    function: Function
    args: list[Expr]


class Make(Expr):
    """A new record, object or empty container, with values for its first slots."""

    values: list[Expr]


class Table(Expr):
    """A long list of literals, all of one shape."""

    rows: list[Expr]


class Field(Expr):
    owner: Expr
    name: str


class Choose(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


class Inline(Expr):
    """Statements, and then a value."""

    body: list[Stmt]
    value: Expr


class RunBlock(Expr):
    block: Expr
    is_discarded: bool


class Answer(Expr):
    """A result's value, computed at most once in a run."""

    function: Function


class Rerun(Expr):
    params: list[Variable]
    values: list[Expr]
    question: Expr


class Decline(Expr):
    """What native code cannot do. It keeps the language off this engine."""

    reason: str
    place: Place


class Once(Expr):
    """It does nothing, but keeps the language off this engine if a run may get here twice."""

    reason: str
    place: Place


class Fault(Expr):
    """Raising one of Python's own errors. Faults with equal keys do the same, so one can stand for the others."""

    key: Hashable
    body: Expr


class Stmt(Node):
    pass


class Assign(Stmt):
    variable: Variable
    value: Expr


class SetField(Stmt):
    owner: Expr
    name: str
    value: Expr


class Evaluate(Stmt):
    value: Expr


class If(Stmt):
    condition: Expr
    then: list[Stmt]
    otherwise: list[Stmt]


class Block(Stmt):
    """`break`, `continue` and `elif` all leave one of these."""

    label: Label
    body: list[Stmt]


class Leave(Stmt):
    label: Label


class Loop(Stmt):
    body: list[Stmt]


class For(Stmt):
    """A loop over a generator."""

    variable: Variable
    source: Expr
    body: list[Stmt]


class Yield(Stmt):
    value: Expr


class Return(Stmt):
    value: Expr


class Raise(Stmt):
    value: Expr
    can_be_caught: bool
    is_again: bool  # Whether a handler is passing it on, so that it keeps its place.


class Try(Stmt):
    body: list[Stmt]
    variable: Variable
    handler: list[Stmt]


@dataclass(eq=False, repr=False)
class Function:
    """One compiled copy of a def, for one shape of arguments."""

    name: str
    params: list[Variable]
    result: TypeVariable = field(default_factory=TypeVariable)
    body: list[Stmt] = field(default_factory=list)
    generator: AbstractValue | None = None
    is_library: bool = False
    runs_once: bool = False
    place: Place | None = None
    path: str = ""  # What goes before its name in its `__qualname__`.

    @property
    def is_eager(self) -> bool:
        """Whether it is a generator that runs up to its first loop when it is made, as `iter(items)` would have."""
        return bool(self.generator) and (self.is_library or self.name == "<genexpr>")

    @cached_property
    def gives_here(self) -> bool:
        """Whether it is the one that finds the current node's `here`, which lasts as long as the run."""
        return self.is_library and self.applies(CURRENT_NODE)

    @property
    def is_cold(self) -> bool:
        """Whether it is best kept out of its callers."""
        return self.runs_once or (self.is_library and self.applies(COLD))

    def applies(self, primitive: Primitive) -> bool:
        return any(isinstance(each, Apply) and each.primitive is primitive for each in self.nodes)

    @cached_property
    def nodes(self) -> list[Node]:
        """Once its body is final."""
        return walk(self.body)
