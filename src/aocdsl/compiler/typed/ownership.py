"""Which variables and results need no counted reference of their own.

def last(link):          This function releases nothing, and its caller holds `link`. So all that it reaches from
    while link.next:     there stays alive: the variable only borrows, and the result is only lent.
        link = link.next
    return link
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from . import nodes as ir
from .effects import Effects, is_shared
from .primitives import Effect
from .program import Program
from .types import Type


class Loans:
    """What one function borrows."""

    def __init__(self, ownership: Ownership, function: ir.Function) -> None:
        self._ownership, nodes = ownership, function.nodes
        self._aliases = {node.alias: node.value for node in nodes if isinstance(node, ir.Let)}
        self._is_quiet = Effect.RELEASES not in ownership.effects.of_nodes(*function.body)
        assignments = [node for node in nodes if isinstance(node, ir.Assign) and node.variable.storage == "local"]
        bound = {node.variable for node in nodes if isinstance(node, ir.For | ir.Try)}
        self.assigned = bound | {node.variable for node in assignments}
        self.reads = Counter(node.variable for node in nodes if isinstance(node, ir.Load))
        # A generator's variables outlast the call that made it.
        candidates = () if function.generator else {*function.params, *self.assigned} - bound
        self.borrowed = {each for each in candidates if not each.is_volatile and not _may_box(each.slot.type)}
        while owning := {
            node.variable for node in assignments if node.variable in self.borrowed and not self.outlasts(node.value)
        }:
            self.borrowed -= owning

    def outlasts(self, node: ir.Expr) -> bool:
        """Whether something else holds a value until the function returns."""
        if not is_shared(node.type):
            return True
        if _may_box(node.type):
            return False
        match node:
            case ir.Load(variable=variable) if variable.storage == "alias":
                return self.outlasts(self._aliases[variable])
            case ir.Load(variable=variable):
                return variable in self.borrowed if variable.storage == "local" else self._is_quiet
            case ir.Let(body=last) | ir.Inline(value=last):
                return self.outlasts(last)
            case ir.Choose():
                return self.outlasts(node.then) and self.outlasts(node.otherwise)
            case ir.Field():
                is_fixed = all(kind.form == "record" for kind in node.owner.type)
                return (is_fixed or self._is_quiet) and self.outlasts(node.owner)
            case ir.Apply():
                return Effect.LENDS in node.primitive.effects and self._is_quiet and self.outlasts(node.args[0])
            case ir.Call(function=callee):
                is_lent = self._is_quiet and self._ownership.lends(callee) and all(map(self.outlasts, node.args))
                return callee.is_steady or is_lent
        return isinstance(node, ir.Const)


class Ownership:
    def __init__(self, program: Program, effects: Effects) -> None:
        self.effects = effects
        self._loans: dict[ir.Function, Loans] = {}
        self._lends = dict.fromkeys(program.entries, False)

    def loans(self, function: ir.Function) -> Loans:
        if function not in self._loans:
            self._loans[function] = Loans(self, function)
        return self._loans[function]

    def lends(self, function: ir.Function) -> bool:
        """Whether its result is held by its arguments or by the run's variables, as an item is by its list."""
        if function not in self._lends:
            self._lends[function] = False  # For its calls of itself.
            self._lends[function] = function.is_steady or self._may_lend(function)
        return self._lends[function]

    def _may_lend(self, function: ir.Function) -> bool:
        result = function.result.type
        if function.generator or function.runs_once or Effect.RELEASES in self.effects.of(function):
            return False
        if not is_shared(result) or _may_box(result, *(param.slot.type for param in function.params)):
            return False
        returned: Iterable[ir.Expr] = (node.value for node in function.nodes if isinstance(node, ir.Return))
        return all(map(self.loans(function).outlasts, returned))


def _may_box(*types: Type) -> bool:
    """A record that gets a tag is copied to the heap, and nothing else holds that copy."""
    return any(len(type_) > 1 and any(kind.form == "record" for kind in type_) for type_ in types)
