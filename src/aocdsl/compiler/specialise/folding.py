"""Working out beforehand the expressions that depend only on a node's notes, such as `here.depth is None`."""

from __future__ import annotations

from ..typed import nodes as ir
from ..typed.types import BOOL, plain

HERE = ir.Const({})  # Stands for the node's own `here`.


class Folding:
    def __init__(self, notes: dict[str, ir.Const]) -> None:
        self._notes = notes
        self._aliases: dict[ir.Variable, ir.Const | None] = {}

    def constant(self, node: ir.Expr) -> ir.Const | None:
        """An expression's value, if that is known and evaluating it does nothing else."""
        known = self._known(node) if self._notes else None
        return known if known and known.type and known.type.keys() <= node.type.keys() else None

    def branch(self, node: ir.If) -> list[ir.Stmt] | None:
        test = self.constant(node.condition)
        return None if test is None else node.then if test.value else node.otherwise

    def _known(self, node: ir.Expr) -> ir.Const | None:
        match node:
            case ir.Const():
                return node if node.type else None
            case ir.Call():
                return HERE if node.function.is_steady else None
            case ir.Load():
                return self._aliases.get(node.variable)
            case ir.Let():
                value = self._aliases[node.alias] = self._known(node.value)
                return value and self._known(node.body)
            case ir.Field():
                return self._notes.get(node.name) if self._known(node.owner) is HERE else None
            case ir.Is() if value := self.constant(node.value):
                return ir.Const(plain(BOOL), any(kind in node.kinds for kind in value.type))
            case ir.Choose() if test := self.constant(node.condition):
                return self._known(node.then if test.value else node.otherwise)
            case ir.Inline() if all(isinstance(each, ir.If) and self.branch(each) == [] for each in node.body):
                return self._known(node.value)
        return None
