"""The typed tree: what inference gives, and the IR is built from.

Nothing in it is looked up at run time. An operation on a value of several kinds has become a test of its kind, with
a branch for each. A value may have a narrower type than the place it goes to, and is then boxed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ...support.errors import Place
from .primitives import COLD, CURRENT_NODE, Primitive
from .types import AbstractValue, Kind, Type, TypeVariable


@dataclass(eq=False, repr=False)
class Variable:
    name: str
    storage: Literal["local", "alias", "run", "machine"] = "local"  # A rerun starts those of the run afresh.
    slot: TypeVariable = field(default_factory=TypeVariable)
    is_volatile: bool = False  # Whether it is assigned in the middle of an expression that may have read it.


class Label:
    """Names a `Block`."""


class Node:
    pass


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """Some nodes and all below them, in the order in which they are written."""
    pending: list[object] = [list(nodes)]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending.extend(reversed(vars(item).values()))
        elif isinstance(item, list):
            pending.extend(reversed(item))


def children(node: Node) -> list[Node]:
    parts = (each for part in vars(node).values() for each in (part if isinstance(part, list) else [part]))
    return [each for each in parts if isinstance(each, Node)]


@dataclass(eq=False, repr=False)
class Expr(Node):
    type: Type


@dataclass(eq=False, repr=False)
class Const(Expr):
    """A number or a string, or else the one value of its kind."""

    value: int | float | str | None = None


@dataclass(eq=False, repr=False)
class Load(Expr):
    """Its type is narrower than its variable's where a test has shown that."""

    variable: Variable


@dataclass(eq=False, repr=False)
class Let(Expr):
    """Evaluate `value` once, for `body` to load as often as it likes."""

    alias: Variable
    value: Expr
    body: Expr


@dataclass(eq=False, repr=False)
class Is(Expr):
    value: Expr
    kinds: tuple[Kind, ...]


@dataclass(eq=False, repr=False)
class Apply(Expr):
    primitive: Primitive
    args: list[Expr]
    wanted: list[TypeVariable]  # What each argument is passed as.


@dataclass(eq=False, repr=False)
class Call(Expr):
    """The call of a generator function makes a generator, and runs nothing."""

    function: Function
    args: list[Expr]


@dataclass(eq=False, repr=False)
class Make(Expr):
    """A new record, object or empty container, with values for its first slots."""

    values: list[Expr]


@dataclass(eq=False, repr=False)
class Table(Expr):
    """A long list of literals, all of one shape."""

    rows: list[Expr]


@dataclass(eq=False, repr=False)
class Field(Expr):
    owner: Expr
    name: str


@dataclass(eq=False, repr=False)
class Choose(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(eq=False, repr=False)
class Inline(Expr):
    """Statements, and then a value."""

    body: list[Stmt]
    value: Expr


@dataclass(eq=False, repr=False)
class RunBlock(Expr):
    block: Expr
    is_discarded: bool


@dataclass(eq=False, repr=False)
class Answer(Expr):
    """A result's value, computed at most once in a run."""

    function: Function


@dataclass(eq=False, repr=False)
class Rerun(Expr):
    params: list[Variable]
    values: list[Expr]
    question: Expr


@dataclass(eq=False, repr=False)
class Decline(Expr):
    """Where native code cannot go on. With a place it keeps the language off this engine; without, only the run."""

    reason: str
    place: Place | None = None


class Stmt(Node):
    pass


@dataclass(eq=False, repr=False)
class Assign(Stmt):
    variable: Variable
    value: Expr


@dataclass(eq=False, repr=False)
class SetField(Stmt):
    owner: Expr
    name: str
    value: Expr


@dataclass(eq=False, repr=False)
class Evaluate(Stmt):
    value: Expr


@dataclass(eq=False, repr=False)
class If(Stmt):
    condition: Expr
    then: list[Stmt]
    otherwise: list[Stmt]


@dataclass(eq=False, repr=False)
class Block(Stmt):
    """`break`, `continue` and `elif` all leave one of these."""

    label: Label
    body: list[Stmt]


@dataclass(eq=False, repr=False)
class Leave(Stmt):
    label: Label


@dataclass(eq=False, repr=False)
class Loop(Stmt):
    body: list[Stmt]


@dataclass(eq=False, repr=False)
class For(Stmt):
    """A loop over a generator."""

    variable: Variable
    source: Expr
    body: list[Stmt]


@dataclass(eq=False, repr=False)
class Yield(Stmt):
    value: Expr


@dataclass(eq=False, repr=False)
class Return(Stmt):
    value: Expr


@dataclass(eq=False, repr=False)
class Raise(Stmt):
    value: Expr
    can_be_caught: bool
    is_again: bool  # Whether a handler is passing it on, so that it keeps its place.


@dataclass(eq=False, repr=False)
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

    @property
    def is_eager(self) -> bool:
        """Whether it is a generator that runs up to its first loop when it is made, as `iter(items)` would have."""
        return bool(self.generator) and (self.is_library or self.name == "<genexpr>")

    @cached_property
    def gives_here(self) -> bool:
        """Whether it is the one that finds the current node's `here`, which lasts as long as the run."""
        return self._applies(CURRENT_NODE)

    @property
    def is_cold(self) -> bool:
        """Whether it is best kept out of its callers."""
        return self.runs_once or self._applies(COLD)

    def _applies(self, primitive: Primitive) -> bool:
        return self.is_library and any(isinstance(each, Apply) and each.primitive is primitive for each in self.nodes)

    @cached_property
    def nodes(self) -> list[Node]:
        """Once its body is final."""
        return list(walk(self.body))
