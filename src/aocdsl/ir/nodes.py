"""Checked code: the small typed tree that each engine translates.

The checker spells everything else in these terms. Comprehensions, `sum`, `any` and the like become loops inside an
`Inline`; unpacking and chained comparisons become temporaries; operators, functions and methods become `Apply`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from ..text.errors import LanguageError
from .types import Type

if TYPE_CHECKING:
    from .primitives import Primitive

FunctionKind = Literal["action", "def", "query", "state", "backend"]
CursorKind = Literal["range", "count", "each", "values", "items"]


@dataclass(eq=False, repr=False)
class Variable:
    name: str
    type: Type
    kind: Literal["local", "param", "state", "constant"] = "local"
    may_be_unset: bool = False


class Node:
    def walk(self) -> Iterator[Node]:
        """This node and all below it."""
        pending: list[object] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, Node):
                yield item
                pending.extend(vars(item).values())
            elif isinstance(item, list):
                pending.extend(item)


@dataclass(eq=False, repr=False)
class Expr(Node):
    type: Type


@dataclass(eq=False, repr=False)
class Const(Expr):
    """A number or a string. None stands for an omitted bound, or an absent block."""

    value: int | float | str | None


@dataclass(eq=False, repr=False)
class Load(Expr):
    variable: Variable


@dataclass(eq=False, repr=False)
class Bind(Expr):
    """A value, also kept in a temporary for a later part of the same expression."""

    variable: Variable
    value: Expr


@dataclass(eq=False, repr=False)
class Apply(Expr):
    primitive: Primitive
    args: list[Expr]


@dataclass(eq=False, repr=False)
class Call(Expr):
    function: Function
    args: list[Expr]


@dataclass(eq=False, repr=False)
class New(Expr):
    """A new backend object. `init` also takes the object, before `args`."""

    init: Function
    args: list[Expr]


@dataclass(eq=False, repr=False)
class Class(Expr):
    """A plugin's class itself, for the VM to call when its signature cannot be read."""

    backend: Type


@dataclass(eq=False, repr=False)
class Field(Expr):
    owner: Expr
    name: str


@dataclass(eq=False, repr=False)
class Display(Expr):
    """A tuple, list or set written out, or a dict with keys and values alternating."""

    items: list[Expr]


@dataclass(eq=False, repr=False)
class Part(Expr):
    """An item of a tuple."""

    owner: Expr
    index: int


@dataclass(eq=False, repr=False)
class Choose(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(eq=False, repr=False)
class Inline(Expr):
    """Statements as an expression: a `Return` among them gives its value."""

    body: list[Stmt]


@dataclass(eq=False, repr=False)
class Answer(Expr):
    """A result's value, computed at most once in a run."""

    function: Function


@dataclass(eq=False, repr=False)
class Rerun(Expr):
    params: list[Variable]
    values: list[Expr]
    question: Expr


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
class While(Stmt):
    condition: Expr
    body: list[Stmt]
    is_written: bool = False  # Whether the author wrote this loop. If not, it stands for a built-in.


@dataclass(eq=False, repr=False)
class Cursor(Node):
    """One sequence that a loop walks. A range has three operands; a count, its start; the rest, their container."""

    variable: Variable
    kind: CursorKind
    operands: list[Expr]
    backwards: bool = False


@dataclass(eq=False, repr=False)
class For(Stmt):
    """A loop whose cursors advance together, until one ends."""

    cursors: list[Cursor]
    body: list[Stmt]
    is_written: bool = False


class Break(Stmt):
    pass


class Continue(Stmt):
    pass


@dataclass(eq=False, repr=False)
class Return(Stmt):
    value: Expr


@dataclass(eq=False, repr=False)
class Function:
    """An action, a def, a query (a result or an assertion), the making of a state, or a plugin's function."""

    name: str
    kind: FunctionKind
    params: list[Variable]
    returns: Type
    defaults: dict[str, Expr] = field(default_factory=dict)
    body: list[Stmt] = field(default_factory=list)
    position: int = 0  # Of a query or a state: where its failures point.
    original: Callable[..., Any] | None = None  # Of a plugin's function: the Python that it came from.
    owner: Type | None = None  # Of a method.
    obstacle: LanguageError | None = None  # Why a plugin's function has no body.

    def walk(self) -> Iterator[Node]:
        for node in (*self.body, *self.defaults.values()):
            yield from node.walk()


def load(variable: Variable) -> Load:
    return Load(variable.type, variable)


def callee_of(node: Node) -> Function | None:
    return node.function if isinstance(node, Call | Answer) else node.init if isinstance(node, New) else None
