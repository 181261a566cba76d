"""The context of lowering: what each name means at one point of the code."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from ..typed.nodes import Label, Line, Node, Variable
from ..typed.primitives import BY_SPELLING
from ..typed.types import CELL, UNSET, Kind
from . import core
from .namespace import HELPER, Meaning, Namespace

Lowerer = TypeVar("Lowerer", bound=Callable[..., Any])
Lowered = TypeVar("Lowered", bound=Node)
LOWERERS: dict[type | str, Callable[..., Any]] = {}


def lowers(*kinds: type | str) -> Callable[[Lowerer], Lowerer]:
    """A kind of node that Python 3.11 lacks is given by its name."""

    def register(lowerer: Lowerer) -> Lowerer:
        LOWERERS.update({getattr(ast, each, each) if isinstance(each, str) else each: lowerer for each in kinds})
        return lowerer

    return register


class Unsupported(Exception):
    """Raised by a lowerer, and turned into an "unsupported" operation at the node that it was lowering."""


class Binding(NamedTuple):
    local: core.Local
    is_cell: bool = False


@dataclass
class Cleanup:
    """An open `finally`. Each jump out of it leaves a block of its own, after which it runs and the jump goes on."""

    exits: list[tuple[Label, Callable[[], list[core.Stmt]]]] = field(default_factory=list)


class LoopLabels(NamedTuple):
    after: Label
    again: Label


@dataclass
class Scope:
    module: Namespace
    names: dict[str, Binding | Meaning] = field(default_factory=dict)
    owner: core.Class | None = None  # The class that `super()` starts after.
    path: str = ""  # What goes before the name of a class that is defined here, in its `__qualname__`.
    nodes: Sequence[ast.AST] = ()  # Those of the function that is being lowered.
    is_managed: bool = False  # Whether it is the generator of a `contextmanager`, which is never left unfinished.
    receiver: str = ""  # The name of a method's first argument.
    enclosing: tuple[Cleanup | LoopLabels, ...] = ()
    handled: core.Local | None = None  # What a bare `raise` raises.
    handled_name: str | None = None  # The variable that is sure to hold that.
    handled_outside: core.Local | None = None  # What the caller is handling, in a language that keeps track of that.
    holders: dict[core.Local, core.Local] = field(default_factory=dict)  # See `generators.py`.
    function: Scope | None = None  # For a class's body: the scope that its methods see.

    def but(self, **changes: Any) -> Scope:
        return replace(self, **changes)

    def value(self, node: ast.expr) -> core.Expr:
        try:
            return self.on_line(LOWERERS.get(type(node), _unknown)(self, node), node)  # type: ignore[no-any-return]
        except Unsupported as reason:
            return self.unsupported(node, str(reason))

    def values(self, nodes: Iterable[ast.expr]) -> list[core.Expr]:
        return [self.value(node) for node in nodes]

    def block(self, nodes: Iterable[ast.stmt]) -> list[core.Stmt]:
        lowered: list[core.Stmt] = []
        for node in nodes:
            try:
                lowered += self.close_dropped(node)
                lowered += [self.on_line(each, node) for each in LOWERERS.get(type(node), _unknown)(self, node)]
            except Unsupported as reason:
                lowered.append(core.Do(self.unsupported(node, str(reason))))
        return lowered

    def test(self, node: ast.expr) -> core.Expr:
        """An expression's truth. `and`, `or` and `not` stay in sight, so that inference can learn from them."""
        match node:
            case ast.BoolOp(op=op, values=[first, *rest]) if rest:
                half = len(node.values) // 2  # Balanced, so that a long chain is not a deep one.
                left, right = (self.test(ast.BoolOp(op, part)) for part in (node.values[:half], node.values[half:]))
                return core.Choose(left, right, core.Const(False)) if isinstance(op, ast.And) else either(left, right)
            case ast.BoolOp(values=[first]):
                return self.test(first)
            case ast.UnaryOp(op=ast.Not()):
                return negated(self.test(node.operand))
        value = self.value(node)
        if isinstance(value, core.Const) and not isinstance(value.value, Kind):
            return core.Const(bool(value.value))
        return self.on_line(self.op("truth", node, value), node)

    def on_line(self, lowered: Lowered, node: ast.AST) -> Lowered:
        """Note the line that a traceback shows. As in CPython, a method's call is on the line of its name."""
        if self.module.counts_steps and not lowered.line and not isinstance(lowered, core.Const):  # Those are shared.
            named = node.func if isinstance(node, ast.Call) else node
            number = getattr(named, "end_lineno" if isinstance(named, ast.Attribute) else "lineno", None)
            lowered.line = Line(self.module.name, number) if number else None
        return lowered

    def where(self, node: ast.AST) -> core.Where | None:
        return None if self.module.is_library else core.Where(self.module.name, self.module.place, node)

    def op(self, name: str, at: ast.AST, *args: core.Expr, detail: Any = None) -> core.Op:
        return core.Op(name, list(args), detail, self.where(at))

    def unsupported(self, at: ast.AST, reason: str) -> core.Op:
        return self.op("unsupported", at, core.Const(reason))

    def helper(self, name: str, at: ast.AST, *args: core.Expr) -> core.Call:
        """A call of one of the library's built-ins, even if the code shadows its name."""
        return self.call(self.built_in(name, at), at, *args)

    def built_in(self, name: str, at: ast.AST) -> core.Expr:
        return self.reading(self.module.helper(name), at)

    def call(self, callee: core.Expr, at: ast.AST, *args: core.Expr) -> core.Call:
        return self.method(callee, "", at, *args)

    def method(self, owner: core.Expr, name: str, at: ast.AST, *args: core.Expr) -> core.Call:
        return core.Call(owner, list(args), [""] * len(args), self.where(at), name)

    def meaning(self, name: str) -> Binding | Meaning | None:
        return self.names.get(name) or self.module.own(name) or self.module.built_in(name)

    def built_in_name(self, node: ast.expr) -> str | None:
        """The name that an expression is, unless the code has its own meaning for that."""
        if not isinstance(node, ast.Name) or node.id in self.names:
            return None
        return node.id.removeprefix(HELPER) if self.module.name == "builtins" or not self.module.own(node.id) else None

    def is_built_in(self, node: ast.expr, *names: str) -> bool:
        return getattr(node, "id", "").removeprefix(HELPER) in names and bool(self.built_in_name(node))

    def load(self, name: str, at: ast.AST) -> core.Expr:
        meaning = self.meaning(name)
        if not meaning:
            return self.unsupported(at, f"the name {name} is not one that compiles")
        if name not in self.names and (is_defined := self.module.is_defined_yet(name)):
            refusal = core.Do(self.op("undefined", at, detail=name))
            return core.Inline([core.If(self.reading(is_defined, at), [], [refusal])], self.reading(meaning, at))
        return self.reading(meaning, at)

    def note_defined(self, name: str, at: ast.AST) -> list[core.Stmt]:
        is_defined = self.module.is_defined_yet(name)
        return [self.set_global(is_defined, core.Const(True), at)] if is_defined else []

    def reading(self, meaning: Binding | Meaning, at: ast.AST) -> core.Expr:
        if isinstance(meaning, Binding):
            read = core.Read(meaning.local)
            return self.op("field", at, read, detail="value") if meaning.is_cell else read
        if isinstance(meaning, Variable):
            return self.op("global", at, detail=meaning)
        return self.unsupported(at, f"{name} is not compiled") if (name := uncompiled(meaning)) else meaning

    def store(self, name: str, value: core.Expr, at: ast.AST) -> list[core.Stmt]:
        """Assign to a name. One that means a constant is not stored."""
        match self.meaning(name):
            case Binding(local, is_cell=False) if holder := self.holders.get(local):
                until_now = core.Do(self.helper("_keep_alive", at, core.Read(holder)))
                held = core.Const(None) if isinstance(value, core.Const) else self.op("holding", at, core.Read(local))
                return [core.Assign(local, value), until_now, core.Assign(holder, held)]
            case Binding(local, is_cell=False):
                return [core.Assign(local, value)]
            case Binding(local):
                return [core.Do(self.op("set_field", at, value, core.Read(local), detail="value"))]
            case Variable() as variable:
                return [self.set_global(variable, value, at)]
        return [] if isinstance(value, core.Const) else [core.Do(value)]

    def set_global(self, variable: Variable, value: core.Expr, at: ast.AST) -> core.Stmt:
        return core.Do(self.op("set_global", at, value, detail=variable))

    def declare(self, names: Iterable[str], cells: Iterable[str], at: ast.AST) -> list[core.Stmt]:
        """Make some names local, and give the statements that make the cells among them."""
        shared = set(cells)
        bindings = {name: Binding(core.Local(name, source=object()), name in shared) for name in sorted(names)}
        self.names = {**self.names, **bindings}
        return [
            core.Assign(local, self.op("make", at, core.Const(UNSET), detail=(CELL, ["value"])))
            for local, is_cell in bindings.values()
            if is_cell
        ]

    def with_type_params(self, node: ast.AST) -> Scope:
        """The scope inside `def first[T]` or `class Box[T]`, where `T` is of use only in annotations."""
        names = [each.name for each in getattr(node, "type_params", ())]
        return self.but(names=self.names | dict.fromkeys(names, self.module.helper("_Alias"))) if names else self

    def only_once(self, at: ast.AST, reason: str) -> list[core.Stmt]:
        """Refuse the language if a run may get here twice."""
        return [core.Do(self.op("once", at, detail=reason))]

    def close_dropped(self, at: ast.AST) -> list[core.Stmt]:
        """Close the generators that nothing holds any more. See `generators.py`."""
        return [core.Do(self.helper("_close_dropped", at))] if self.module.closes_generators else []

    def tick(self, at: ast.AST) -> core.Stmt:
        """Count a round of a loop, so that the limits hold."""
        return core.Do(self.helper("_step" if self.module.counts_steps else "_iterate", at))


def _unknown(scope: Scope, node: ast.AST) -> None:
    raise Unsupported(f"{type(node).__name__} is not compiled")


def uncompiled(meaning: core.Const) -> str:
    inner = meaning.value.meaning if isinstance(meaning.value, Kind) else None
    return inner.name if isinstance(inner, core.Uncompiled) else ""


def primitive(spelling: str, otherwise: core.Code | None = None) -> core.Const | None:
    return core.Const(core.Builtin(spelling, otherwise).kind) if spelling in BY_SPELLING else None


def kept(value: core.Expr, steps: list[core.Stmt]) -> Callable[[], core.Expr]:
    """Add a step that stores a value in a temporary, and give a function that reads it."""
    if isinstance(value, core.Const):
        return lambda: value
    local = core.Local("kept")
    steps.append(core.Assign(local, value))
    return lambda: core.Read(local)


def either(first: core.Expr, second: core.Expr) -> core.Expr:
    return core.Choose(first, core.Const(True), second)


def negated(test: core.Expr) -> core.Expr:
    return core.Choose(test, core.Const(False), core.Const(True))
