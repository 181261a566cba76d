"""A checked language: all that the engines and the tools need to know of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..grammar.grammar import Grammar
from ..ir import nodes as ir
from ..ir.effects import RERUNS, Effects, Facts, subjects, types_within
from ..ir.types import Type
from ..language.declarations import Declarations, Example
from ..language.interface import EXECUTED, NOTHING, PARSED, Interface
from ..language.shapes import Shapes
from ..text.errors import LanguageError, Place
from .actions import Action
from .backends import Backend


class Test(NamedTuple):
    """An example, checked."""

    example: Example
    params: dict[str, Any]
    queries: list[str]  # One for each of its claims.


@dataclass(eq=False, repr=False)
class Spec:
    declarations: Declarations
    grammar: Grammar
    shapes: Shapes
    params: dict[ir.Variable, Any]  # With their defaults.
    constants: dict[ir.Variable, ir.Expr]
    states: dict[ir.Variable, ir.Function]  # With the functions that make them.
    actions: dict[str, Action]  # By the key of their productions.
    results: list[str]
    queries: dict[str, ir.Function]  # Results, then the claims of examples and of `always`, then any extras.
    tests: list[Test]
    properties: list[str]  # A query for each `always`.
    backends: dict[Type, Backend]
    snapshots: dict[Type, ir.Function]  # For the backends that say how they are compared.
    plugin_functions: list[ir.Function]
    places: list[Place]
    files: dict[str, bytes | None]  # Each other file that was looked for, with what it held.
    is_all_bundled: bool
    with_queries: Callable[[dict[str, str]], Spec]  # The same language with more queries, from their expressions.

    @cached_property
    def effects(self) -> Effects:
        return Effects(action.function for action in self.actions.values())

    @cached_property
    def action_facts(self) -> Facts:
        return self.effects.of(*(action.function for action in self.actions.values()))

    @cached_property
    def fields(self) -> dict[Type, dict[str, Type]]:
        return {type_: backend.fields for type_, backend in self.backends.items()}

    def reached(self, queries: list[str]) -> list[ir.Function]:
        """Every function that a run and these queries may call, in an order that is always the same."""
        order = [*self.states.values(), *(action.function for action in self.actions.values())]
        order += [*(self.queries[name] for name in queries), *self.snapshots.values()]
        seen = set(order)
        for function in order:
            for node in function.walk():
                if (callee := ir.callee_of(node)) and callee not in seen:
                    seen.add(callee)
                    order.append(callee)
        return order

    def obstacles(self, queries: list[str]) -> list[LanguageError]:
        """What keeps the backends that a run and these queries use from being translated."""
        if not any(function.obstacle for function in self.plugin_functions):
            return []
        functions = self.reached(queries)
        found = [function.obstacle for function in functions if function.obstacle]
        nodes = (node for function in functions for node in function.walk())
        if any(isinstance(node, ir.Apply) and node.primitive.name == "dynamic" for node in nodes):
            found += [each.obstacle for each in self.plugin_functions if each.obstacle and not each.params]
        return list(dict.fromkeys(found))

    @cached_property
    def is_pure(self) -> bool:
        """Whether a run touches nothing but its own state, so that it can be abandoned and started again."""
        return not self.obstacles(self.results)

    @cached_property
    def can_compare_states(self) -> bool:
        """Whether all that the actions change is in fields, or is covered by a `snapshot` method."""
        reached = {each for action in self.actions.values() for each in self.effects.reach(action.function)}
        held = {type_ for state in self.states for type_ in types_within(state.type, self.fields)}
        unseen = {each for each in reached if each.obstacle}
        unseen |= {each for each in self.plugin_functions if each.obstacle and not each.params}
        return all(each.owner in held and hasattr(each.owner and each.owner.cls, "snapshot") for each in unseen)

    @cached_property
    def _primitives(self) -> set[str]:
        nodes = (node for function in self.reached(list(self.queries)) for node in function.walk())
        return {node.primitive.name for node in nodes if isinstance(node, ir.Apply)}

    @cached_property
    def uses_pc(self) -> bool:
        return bool(self._primitives & {"run_pc", "run_jump"})

    @cached_property
    def reads_output(self) -> bool:
        return "run_output" in self._primitives

    @cached_property
    def has_blocks(self) -> bool:
        return any(True in action.signature.blocks for action in self.actions.values())

    @cached_property
    def can_nest(self) -> bool:
        return self.has_blocks or any(map(self.effects.is_recursive, self.reached(list(self.queries))))

    @cached_property
    def interface(self) -> Interface:
        return Interface(
            {param.name: (str(param.type), default) for param, default in self.params.items()},
            self.results,
            {name: self._demands(query) for name, query in self.queries.items()},
            [(place.file, place.line, place.column, place.text) for place in self.places],
            self.grammar.endings,
        )

    def _demands(self, query: ir.Function) -> tuple[int, bool]:
        """How far the run must get before a query, and whether the query may leave the state changed."""
        facts = self.effects.of(query)
        read = [state for state in subjects(facts, "reads") if isinstance(state, ir.Variable)]
        held = {type_ for state in read for type_ in types_within(state.type, self.fields)}
        mutated = set(subjects(facts, "mutates"))
        changes = bool(held & mutated or list(subjects(facts, "assigns")) or "run_emit" in facts)
        # Another result's value is kept by the machine too.
        answers = (each.returns for each in self.effects.reach(query) if each.kind == "query" and each is not query)
        spoils = any(types_within(type_, self.fields) & mutated for type_ in answers)
        if read or changes or facts & {"run_output", "run_pc"}:
            return EXECUTED, (changes or spoils) and self.is_pure
        return PARSED if RERUNS in facts else NOTHING, spoils and self.is_pure
