"""A typed language as a whole."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from . import nodes as tree
from .types import GENERATOR, AbstractValue, Type, TypeVariable, abstracts_within


class Source(NamedTuple):
    """Where a child's value comes from. A Block has a kind for each of these, in its slot `SOURCES`."""

    token: str = ""  # "int", "float" or "str", for a token.
    action: Action | None = None


CALLING = (tree.Call, tree.Answer)
SOURCES = "sources"
IDENTITY_TESTS = ("_address", "_identical")


class Intake(NamedTuple):
    """How children become one argument of an action."""

    sources: tuple[Source, ...]
    conversion: str | None  # "int", "float" or "str", if the argument is annotated so.
    slot: TypeVariable
    is_block: bool


@dataclass(eq=False)
class Action:
    function: tree.Function
    intakes: list[Intake] = field(default_factory=list)
    rest: AbstractValue | None = None  # The list that `*rest` is.
    defaults: dict[int, tree.Variable] = field(default_factory=dict)


@dataclass(eq=False)
class Program:
    params: list[tree.Variable]  # As they were given, before the run makes its own copies.
    states: dict[str, tree.Variable]
    for_classes: dict[str, tree.Variable]  # What the file's classes need outside a run. See `language/classes.py`.
    start: list[tree.Function]  # What makes the constants of the library and of plugins, and then the top level.
    make_state: tree.Function
    actions: dict[str, Action]  # By the key of their productions.
    befores: dict[str, Action]
    queries: dict[str, tree.Function]
    value: tree.Variable  # That of `start`.
    outcome: Intake  # How that is taken. It has no sources if there never is one.
    raised: TypeVariable  # The exception that is on its way to a handler.
    uncaught: tree.Function  # Fails with the words for an exception, or comes back if that only ends the run.
    hooks: dict[tuple[AbstractValue, str], tree.Function]  # The special methods that the runtime's containers call.
    meetings: dict[int, AbstractValue]  # The operands of some of those hooks. See `infer/escapes.py`.

    @property
    def all_actions(self) -> list[Action]:
        return [*self.befores.values(), *self.actions.values()]

    @property
    def entries(self) -> list[tree.Function]:
        """The functions that the runtime calls."""
        acting = (action.function for action in self.all_actions)
        return [*self.start, self.make_state, *acting, *self.queries.values(), self.uncaught, *self.hooks.values()]

    def may_share_objects(self, type_: Type) -> bool:
        """Whether a result may hold an object that the run's variables hold too, and that a copy could be told from."""
        objects = {
            each for each in abstracts_within([type_]) if each.kind.form == "object" and not _is_collection(each)
        }
        nodes = [node for function in self.functions() for node in function.nodes] if objects else []
        tests = (node for node in nodes if isinstance(node, tree.Apply) and node.primitive.spelling in IDENTITY_TESTS)
        tested = {kind for node in tests for arg in node.args for kind in arg.type}
        objects = {abstract for abstract in objects if abstract.kind in tested or not _is_only_a_value(abstract)}
        variables = {
            node.variable for node in nodes if isinstance(node, tree.Assign) and node.variable.storage == "run"
        }
        held = abstracts_within(each.slot.type for each in variables) if objects else ()
        return any(abstract in objects or abstract.kind == GENERATOR for abstract in held)

    def functions(self) -> list[tree.Function]:
        """Every function that may be called, in an order that is always the same."""
        order = list(dict.fromkeys(self.entries))
        seen = set(order)
        for function in order:
            for node in function.nodes:
                if isinstance(node, CALLING) and node.function not in seen:
                    seen.add(node.function)
                    order.append(node.function)
        return order


def _is_collection(abstract: AbstractValue) -> bool:
    """A result gives one of these as a copy on the VM too, as it does a list."""
    return any(name.startswith("collections.") for name in abstract.kind.lineage[:1])


def _is_only_a_value(abstract: AbstractValue) -> bool:
    return abstract.kind.is_boxed and sum(bool(slot.type) for slot in abstract.slots.values()) == 1


def sources_of(block: Type) -> tuple[Source, ...]:
    return tuple(kind.meaning for abstract in block.values() for kind in abstract.slot(SOURCES).type)
