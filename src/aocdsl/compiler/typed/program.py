"""A checked language as a whole."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from . import nodes as ir
from .types import GENERATOR, Atom, Slot, Type, atoms_within


class Source(NamedTuple):
    """Where a child's value comes from. A Block's atom has a kind for each of these, in its slot `SOURCES`."""

    token: str = ""  # "int", "float" or "str", for a token.
    action: Action | None = None


SOURCES = "sources"
IDENTITY_TESTS = ("_address", "_identical")


class Intake(NamedTuple):
    """How children become one argument of an action."""

    sources: tuple[Source, ...]
    conversion: str | None  # "int", "float" or "str", if the argument is annotated so.
    slot: Slot
    is_block: bool


@dataclass(eq=False)
class Action:
    function: ir.Function
    intakes: list[Intake] = field(default_factory=list)
    rest: Atom | None = None  # The list that `*rest` is.
    defaults: dict[int, ir.Variable] = field(default_factory=dict)


@dataclass(eq=False)
class Program:
    params: list[ir.Variable]  # As they were given, before the run makes its own copies.
    states: dict[str, ir.Variable]
    start: list[ir.Function]  # What makes the constants of the library and of plugins, and then the top level.
    make_state: ir.Function
    actions: dict[str, Action]  # By the key of their productions.
    befores: dict[str, Action]
    queries: dict[str, ir.Function]
    raised: Slot  # The exception that is on its way to a handler.
    uncaught: ir.Function  # Fails with the words for an exception, or comes back if that only ends the run.
    hooks: dict[tuple[Atom, str], ir.Function]  # The special methods that the runtime's containers call.
    is_guarded: bool  # Whether a handler might notice a failure that the runtime cannot raise as an exception.

    @property
    def all_actions(self) -> list[Action]:
        return [*self.befores.values(), *self.actions.values()]

    @property
    def entries(self) -> list[ir.Function]:
        """The functions that the runtime calls."""
        acting = (action.function for action in self.all_actions)
        return [*self.start, self.make_state, *acting, *self.queries.values(), self.uncaught, *self.hooks.values()]

    def may_share_objects(self, type_: Type) -> bool:
        """Whether a result may hold an object that the run's variables hold too, and that a copy could be told from."""
        objects = {atom for atom in atoms_within([type_]) if atom.kind.form == "object" and not _is_collection(atom)}
        nodes = [node for function in self.functions() for node in ir.walk(function.body)] if objects else []
        tests = (node for node in nodes if isinstance(node, ir.Apply) and node.primitive.spelling in IDENTITY_TESTS)
        tested = {kind for node in tests for arg in node.args for kind in arg.type}
        objects = {atom for atom in objects if atom.kind in tested or not _is_only_a_value(atom)}
        variables = {node.variable for node in nodes if isinstance(node, ir.Assign) and node.variable.storage == "run"}
        held = atoms_within(each.slot.type for each in variables) if objects else ()
        return any(atom in objects or atom.kind == GENERATOR for atom in held)

    def functions(self) -> list[ir.Function]:
        """Every function that may be called, in an order that is always the same."""
        order = list(dict.fromkeys(self.entries))
        seen = set(order)
        for function in order:
            for node in function.nodes:
                if isinstance(node, ir.Call | ir.Answer) and node.function not in seen:
                    seen.add(node.function)
                    order.append(node.function)
        return order


def _is_collection(atom: Atom) -> bool:
    """A result gives one of these as a copy on the VM too, as it does a list."""
    return any(name.startswith("collections.") for name in atom.kind.lineage[:1])


def _is_only_a_value(atom: Atom) -> bool:
    return atom.kind.is_boxed and sum(bool(slot.type) for slot in atom.slots.values()) == 1


def sources_of(block: Type) -> tuple[Source, ...]:
    return tuple(kind.meaning for atom in block.values() for kind in atom.slot(SOURCES).type)
