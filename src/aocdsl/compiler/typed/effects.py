"""Whether a piece of code may release a value or raise an exception, through everything that it calls."""

from __future__ import annotations

from functools import cached_property

from . import nodes as ir
from .calls import Calls, runs_blocks
from .primitives import Effect
from .types import Type

RELEASES, RAISES, NONE = Effect.RELEASES, Effect.RAISES, Effect.NONE


def is_shared(type_: Type) -> bool:
    """Whether values are, or hold, counted references."""
    for kind, atom in type_.items():
        if kind.form == "record" and len(type_) == 1:
            return any(is_shared(slot.type) for slot in atom.slots.values())
        if kind.is_on_heap or kind.form in ("str", "record"):
            return True
    return False


def changed_by(node: ir.Node) -> Type:
    """The type of the object that a node itself changes, if it changes one."""
    match node:
        case ir.SetField(owner=changed) | ir.For(source=changed):
            return changed.type
        case ir.Apply() if Effect.MUTATES in node.primitive.effects:
            return node.args[0].type
    return {}


class Effects:
    def __init__(self, calls: Calls) -> None:
        self._calls, functions = calls, calls.functions
        self._of_trees: dict[ir.Node, Effect] = {}
        self._new = {
            node.alias
            for nodes in self._calls.nodes.values()
            for node in nodes
            if isinstance(node, ir.Let) and isinstance(node.value, ir.Make)
        }
        self._effects = {each: self._own(nodes, _initialised(each)) for each, nodes in self._calls.nodes.items()}
        callers: dict[ir.Function, list[ir.Function]] = {function: [] for function in functions}
        for function, callees in self._calls.callees.items():
            for callee in callees:
                callers[callee].append(function)
        pending = list(functions)
        while pending:
            effects = self._effects[callee := pending.pop()]
            for caller in callers[callee] if effects else ():
                if effects not in self._effects[caller]:
                    self._effects[caller] |= effects
                    pending.append(caller)

    def of(self, *functions: ir.Function) -> Effect:
        effects = NONE
        for function in functions:
            effects |= self._effects[function]
        return effects

    def of_nodes(self, *trees: ir.Node) -> Effect:
        effects = NONE
        for tree in trees:
            if tree not in self._of_trees:
                self._of_trees[tree] = self._own([tree]) | self.of_callees(tree) | self.of_nodes(*ir.children(tree))
            effects |= self._of_trees[tree]
        return effects

    def _own(self, nodes: list[ir.Node], initialised: ir.Variable | None = None) -> Effect:
        """Filling a new object frees nothing that was borrowed before it was made."""
        filled = (getattr(each, "variable", 0) for each in map(_filled, nodes) if each)
        refills = any(each not in self._new and each is not initialised for each in filled)
        return _own_effects(nodes) | RELEASES if refills else _own_effects(nodes)

    def of_callees(self, node: ir.Node) -> Effect:
        effects = self.of(*self._calls.called_by([node], through_blocks=False))
        return effects | self.of_actions if runs_blocks(node) else effects

    def of_resuming(self, generator: Type) -> Effect:
        return self.of(*self._calls.resumed(generator))

    @cached_property
    def of_actions(self) -> Effect:
        return self.of(*(action.function for action in self._calls.program.all_actions))


def _initialised(function: ir.Function) -> ir.Variable | None:
    """The `self` of an `__init__`."""
    if function.name != "__init__" or not function.params or function.generator:
        return None
    is_kept = all(
        node.variable is not function.params[0] for node in function.nodes if isinstance(node, ir.Assign | ir.For)
    )
    return function.params[0] if is_kept else None


def _filled(node: ir.Node) -> ir.Expr | None:
    """The object in which a node may replace a reference."""
    if isinstance(node, ir.SetField) and any(is_shared(each.slot(node.name).type) for each in node.owner.type.values()):
        return node.owner
    if isinstance(node, ir.Call) and node.function.name == "__init__" and node.args:
        return node.args[0] if any(kind.form == "object" for kind in node.args[0].type) else None
    return None


def _own_effects(nodes: list[ir.Node]) -> Effect:
    effects = NONE
    for node in nodes:
        match node:
            case ir.Apply(primitive=primitive) if RELEASES in primitive.effects:
                if any(is_shared(slot.type) for atom in node.args[0].type.values() for slot in atom.slots.values()):
                    effects |= RELEASES
            case ir.Assign(variable=variable) if variable.storage == "run" and is_shared(variable.slot.type):
                effects |= RELEASES
            case ir.Raise(can_be_caught=True):
                effects |= RAISES
            case ir.Rerun() | ir.Answer():
                effects |= RELEASES
    return effects
