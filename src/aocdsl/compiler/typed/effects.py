"""Whether a piece of code may release a value or raise an exception, through everything that it calls."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from . import nodes as tree
from .calls import Calls, runs_blocks
from .primitives import Effect
from .types import Type, is_counted


class Effects(NamedTuple):
    may_raise: bool
    may_release: bool  # A reference that an object or a variable of the run holds.
    runs_code: bool  # Whether that may happen in a callee. A mere store is done with its operands by then.


NO_EFFECTS = Effects(False, False, False)


def changed_by(node: tree.Node) -> Type:
    """The type of the object that a node itself changes, if it changes one."""
    match node:
        case tree.SetField(owner=changed) | tree.For(source=changed):
            return changed.type
        case tree.Apply() if Effect.MUTATES in node.primitive.effects:
            return node.args[0].type
    return {}


class EffectAnalysis:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._raising = calls.with_callers(each for each in calls.functions if any(map(_raises, each.nodes)))
        self._releasing = calls.with_callers(filter(self._has_release, calls.functions))
        self.of_actions = self.of_calling(*(action.function for action in calls.program.all_actions))

    def of_calling(self, *functions: tree.Function) -> Effects:
        may_release = not self._releasing.isdisjoint(functions)
        return Effects(not self._raising.isdisjoint(functions), may_release, may_release)

    def of(self, node: tree.Node) -> Effects:
        """Of a node itself, without its operands."""
        if runs_blocks(node):
            return self.of_actions
        may_raise, runs_code, _ = self.of_calling(*self._calls.called_by([node], through_blocks=False))
        if isinstance(node, tree.Apply):
            may_raise = _raises(node) or (may_raise and node.calls_hooks)
        return Effects(may_raise, runs_code or self._releases(node), runs_code)

    def may_catch(self, statements: list[tree.Stmt]) -> bool:
        """Whether an exception may be raised and handled while they run."""
        nodes = tree.walk(statements)
        return any(isinstance(x, tree.Try) for x in nodes) or not self._catching.isdisjoint(
            self._calls.called_by(nodes)
        )

    @cached_property
    def _catching(self) -> set[tree.Function]:
        return self._calls.leading_to(lambda node: isinstance(node, tree.Try))

    def _has_release(self, function: tree.Function) -> bool:
        own = initialised(function)
        return any(self._releases(node, own) for node in function.nodes)

    def _releases(self, node: tree.Node, new: tree.Variable | None = None) -> bool:
        """Filling a new object frees nothing that was borrowed before it was made."""
        if filled := _filled(node):
            if not isinstance(filled, tree.Load):
                return True
            return filled.variable is not new and filled.variable not in self._calls.new_objects
        match node:
            case tree.Apply(primitive=primitive, args=args) if Effect.RELEASES in primitive.effects:
                return _any_counted(slot.type for abstract in args[0].type.values() for slot in abstract.slots.values())
            case tree.Assign(variable=variable):
                return variable.storage == "run" and is_counted(variable.slot.type)
        return isinstance(node, tree.Rerun | tree.Answer)


def _raises(node: tree.Node) -> bool:
    if isinstance(node, tree.Apply):
        return node.is_guarded or Effect.RAISES in node.primitive.effects
    return isinstance(node, tree.Rerun) or (
        (isinstance(node, tree.Raise) and node.can_be_caught) and not node.is_again
    )  # That only passes one on.


def _any_counted(types: Iterable[Type]) -> bool:
    return any(map(is_counted, types))


def initialised(function: tree.Function) -> tree.Variable | None:
    """The `self` of an `__init__`."""
    if function.name != "__init__" or not function.params or function.generator:
        return None
    is_kept = all(
        node.variable is not function.params[0] for node in function.nodes if isinstance(node, tree.Assign | tree.For)
    )
    return function.params[0] if is_kept else None


def _filled(node: tree.Node) -> tree.Expr | None:
    """The object in which a node may replace a reference."""
    if isinstance(node, tree.SetField):
        return node.owner if _any_counted(each.slot(node.name).type for each in node.owner.type.values()) else None
    if isinstance(node, tree.Call) and node.function.name == "__init__" and node.args:
        return node.args[0] if any(kind.form == "object" for kind in node.args[0].type) else None
    return None
