"""Checking one function: its names, and the ways in to the modules that check each kind of syntax."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

from ..ir import nodes as ir
from ..ir.types import NONE, Type, fits
from ..text.errors import LanguageError, Place
from . import advice, expressions, statements
from .annotations import read_type
from .conversions import unshared, widen
from .flow import Local, Loop, Names

if TYPE_CHECKING:
    from .checker import Checker


class Scope(Protocol):
    """What is outside a function: a language file, or a plugin's module."""

    def lookup(self, name: str, place: Place) -> ir.Variable | ir.Function | ir.Expr | Type | str | None:
        """A name's meaning. A string is the name of a module."""

    def answer(self, name: str, asker: ir.Function, place: Place) -> ir.Expr | None:
        """The result that a name means, if it means one."""

    def redefines(self, name: str) -> bool:
        """Whether calling a built-in function's name calls something else."""

    def named_type(self, name: str) -> Type | None: ...

    def names(self) -> Iterable[str]: ...

    def place(self, node: ast.AST) -> Place: ...


class Body:
    def __init__(self, checker: Checker, scope: Scope, function: ir.Function) -> None:
        self.checker = checker
        self.scope = scope
        self.function = function
        self.names: Names = {param.name: Local(param) for param in function.params}
        self.declared: dict[str, Type] = {}
        self.is_reachable = True
        self.loops: list[Loop] = []
        self.returned: dict[ast.stmt, ir.Return] | None = None  # Collected while the return type is inferred.
        self._variables = {(param.name, param.type): param for param in function.params}

    @property
    def in_backend(self) -> bool:
        return self.function.kind == "backend"

    def block(self, nodes: list[ast.stmt], out: list[ir.Stmt] | None = None) -> list[ir.Stmt]:
        out = [] if out is None else out
        for node in nodes:
            statements.check(self, node, out)
        return out

    def expr(self, node: ast.expr, hint: Type | None = None) -> ir.Expr:
        """Check an expression. The hint settles what empty containers hold, and binds nothing."""
        return expressions.check(self, node, hint)

    def value(self, node: ast.expr, hint: Type | None = None) -> ir.Expr:
        value = self.expr(node, hint)
        if value.type == NONE:
            raise self.error(node, _no_value(node, value))
        return value

    def expect(self, node: ast.expr, wanted: Type) -> ir.Expr:
        return self.fit(self.value(node, wanted), wanted, node)

    def fit(self, value: ir.Expr, wanted: Type, node: ast.AST) -> ir.Expr:
        if not fits(value.type, wanted):
            raise self.error(node, f"expected {wanted}, but this is {value.type}")
        return widen(unshared(value), wanted)

    def condition(self, node: ast.expr) -> ir.Expr:
        return expressions.condition(self, node)

    def annotation(self, node: ast.expr) -> Type:
        return read_type(node, self.scope.named_type, self.scope.place)

    def variable_for(self, name: str, type_: Type) -> ir.Variable:
        return self._variables.setdefault((name, type_), ir.Variable(name, type_))

    def outer(self, node: ast.Name) -> ir.Variable | ir.Function | ir.Expr | Type | str | None:
        """What a name means outside the function, unless a local hides it."""
        return None if node.id in self.names else self.scope.lookup(node.id, self.scope.place(node))

    def error(self, node: ast.AST, message: str) -> LanguageError:
        return LanguageError(message, self.scope.place(node))

    def refuse(self, node: ast.AST) -> LanguageError:
        return self.error(node, f"action code does not allow this: {_shortened(node)}{advice.on_syntax(node)}")


def _no_value(node: ast.expr, value: ir.Expr) -> str:
    if isinstance(node, ast.Constant):
        return "action code has no None"
    is_block = isinstance(value, ir.Apply) and value.primitive.name == "run_block"
    return f"{_shortened(node)} gives no value{'; if its block has one, say which, as in Block[int]' * is_block}"


def _shortened(node: ast.AST) -> str:
    text = ast.unparse(node).split("\n")[0]
    return text if len(text) <= 40 else text[:37] + "..."
