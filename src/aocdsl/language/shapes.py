"""Which children can reach which arguments, worked out from the grammar for every program at once.

A child's *origin* says where its value comes from: a token, an action, or nowhere. A rule can expand to endlessly
many lists of children, so each question is asked by running a small automaton over all of them, to a fixed point.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Set
from typing import Literal, NamedTuple, TypeVar

from ..grammar.productions import Missing, Production, Symbol
from .signature import WITHOUT_VALUE, ChildKind, Signature

State = TypeVar("State", bound=Hashable)
# How far binding has come: the children so far (2 stands for more), the arguments that they filled, and whether one
# of them could give a value if it had an action.
Progress = tuple[int, int, bool]


class Origin(NamedTuple):
    kind: Literal["token", "action", "nothing", "several"]
    name: str = ""  # The terminal, the action's key, or the label of a node that has no action.

    @property
    def has_value(self) -> bool:
        return self.kind in ("token", "action")


NOTHING = Origin("nothing")
MOST_CHILDREN = 12


class Misfit(Exception):
    """An action's arguments do not fit some expansion of its rule."""

    def __init__(self, production: Production, problem: str, lacking: frozenset[str] = frozenset()) -> None:
        self.production = production
        self.problem = problem
        self.lacking = lacking  # The nodes that have no action yet, if giving them one could mend it.


class Shapes:
    def __init__(
        self, productions: list[Production], signatures: dict[str, Signature], drops_surplus: bool = False
    ) -> None:
        self.productions = productions
        self.drops_surplus = drops_surplus  # Whether an action may take fewer values than it is offered.
        self.holes: set[tuple[str, str]] = set()  # An action's key, and a child whose value it cannot do without.
        self.signatures = signatures  # By key.
        self._by_rule: dict[str, list[Production]] = defaultdict(list)
        self._by_key: dict[str, list[Production]] = defaultdict(list)
        for production in productions:
            self._by_rule[production.rule].append(production)
            self._by_key[production.key].append(production)
        self._origins: dict[str, set[Origin]] = defaultdict(set)
        changed = True
        while changed:
            changed = False
            for production in reversed(productions):
                found = set() if production.is_spliced else self.gives(production)
                if not found <= self._origins[production.rule]:
                    self._origins[production.rule] |= found
                    changed = True

    def origins(self, symbol: Symbol) -> set[Origin]:
        return {Origin("token", symbol.name)} if symbol.is_terminal else self._origins[symbol.name]

    def kind_of(self, missing: Missing) -> ChildKind:
        has_value = any(origin.has_value for symbol in missing.symbols for origin in self.origins(symbol))
        return ChildKind(has_value, is_missing=True)

    def counts(self, production: Production) -> set[int]:
        """How many children a production can have, where 2 stands for more as well."""
        return self._run(production, 0, lambda counts, symbol: {min(count + 1, 2) for count in counts})

    def children(self, label: str) -> tuple[list[set[Symbol]], int]:
        """What can stand at each of a node's first MOST_CHILDREN places, and how many of those are always filled."""
        places: dict[int, set[Symbol]] = defaultdict(set)
        unfilled: set[int] = set()

        def step(counts: Set[int], symbol: Symbol) -> set[int]:
            for count in counts:
                places[min(count, MOST_CHILDREN - 1)].add(symbol)
            return {min(count + 1, MOST_CHILDREN) for count in counts}

        def skip(counts: Set[int], missing: Missing) -> set[int]:
            unfilled.update(counts)
            return {min(count + 1, MOST_CHILDREN) for count in counts}

        counts: set[int] = set()
        for each in self.productions:
            if each.label == label and not (each.collapses and self.counts(each) == {1}):
                counts |= self._run(each, 0, step, skip) - ({1} if each.collapses else set())
        return [places[index] for index in range(max(counts, default=0))], min(counts | unfilled, default=0)

    def gives(self, production: Production) -> set[Origin]:
        several = Origin("several", production.label)

        def step(states: Set[tuple[int, Origin]], symbol: Symbol) -> set[tuple[int, Origin]]:
            """In a large grammar both sets hold hundreds of origins, so this does not go through their pairs."""
            children = self.origins(symbol)
            kinds, has_values = {each.kind for each in children}, {each.has_value for each in children}
            after: set[tuple[int, Origin]] = set()
            replaced: set[tuple[int, bool]] = set()  # Where a child takes over, and whether even an empty one does.
            for count, passed in ((min(count + 1, 2), passed) for count, passed in states):
                if passed.has_value or passed == several:
                    after |= {(count, several if has_value else passed) for has_value in has_values}
                    continue
                replaced.add((count, passed == NOTHING))
                if passed != NOTHING and "nothing" in kinds:
                    after.add((count, passed))
            for count, takes_any in replaced:
                after |= {(count, child) for child in children if takes_any or child.kind != "nothing"}
            return after

        signature = self.signatures.get(production.key)
        own = Origin("action", production.key) if signature and signature.gives_value else NOTHING
        if signature and not production.collapses:
            return {own}
        first = NOTHING if signature or production.children else Origin("nothing", production.label)
        ends = self._run(production, (0, first), step)
        return {passed if not signature or (production.collapses and count == 1) else own for count, passed in ends}

    def bind(self, key: str) -> tuple[list[set[Origin]], list[Misfit]]:
        """The origins of each argument of an action, and the expansions that its arguments do not fit."""
        signature = self.signatures[key]
        arguments: list[set[Origin]] = [set() for _ in signature.blocks]
        misfits = []
        for production in self._by_key[key]:
            if not (production.collapses and self.counts(production) == {1}):
                try:
                    self._bind(production, signature, arguments)
                except Misfit as misfit:
                    misfits.append(misfit)
        return arguments, misfits

    def _bind(self, production: Production, signature: Signature, arguments: list[set[Origin]]) -> None:
        fixed, required_last = signature.fixed, [each for each in signature.required if each > signature.fixed]
        # The fixed arguments are served first, so those after `*rest` get a child only once these all have one.
        needed = fixed + len(required_last) if required_last else len(signature.required)
        if not signature.fits(fixed, WITHOUT_VALUE):  # A Block after `*rest` also takes a child that has no value.
            needed -= sum(signature.blocks[each] for each in required_last)
        lacking: set[str] = set()
        is_hole = False

        def step(state: Progress, symbol: Symbol) -> Iterable[Progress]:
            nonlocal is_hole
            count, position, awaits = min(state[0] + 1, 2), state[1], state[2]
            origins, has_room = self.origins(symbol), position < fixed or signature.has_rest
            for child in origins:
                if child.has_value or signature.fits(min(position, fixed), WITHOUT_VALUE):
                    for index in [position] if position < fixed else range(fixed, len(arguments)):
                        arguments[index].add(child)
                    yield count, min(position + 1, fixed + len(signature.after) + 1), awaits
                    continue
                if child.name and has_room:
                    lacking.add(child.name)
                    is_optional = position >= fixed or signature.defaults[position]
                    if child.kind == "several" and (is_optional or any(other.has_value for other in origins)):
                        is_hole = True
                        self.holes.add((production.key, child.name))
                yield count, position, awaits or bool(child.name and has_room)

        def take(states: Set[Progress], symbol: Symbol) -> set[Progress]:
            return {after for state in states for after in step(state, symbol)}

        def skip(states: Set[Progress], missing: Missing) -> set[Progress]:
            kind = self.kind_of(missing)
            return {(count, at + 1 if signature.fits(at, kind) else at, awaits) for count, at, awaits in states}

        ends = self._run(production, (0, 0, False), take, skip)
        filled = [(position, awaits) for count, position, awaits in ends if not (production.collapses and count == 1)]
        if any(position > fixed for position, _ in filled) and not signature.has_rest and not self.drops_surplus:
            raise Misfit(production, f"can have more than the {_values(fixed)} that the action takes")
        if short := sorted(position for position, awaits in filled if position < needed and not awaits):
            raise Misfit(production, f"can have only {_values(short[0])}, and the action needs {needed}")
        if is_hole or any(position < needed for position, _ in filled):
            raise Misfit(production, f"needs a value from {' and '.join(sorted(lacking))}", frozenset(lacking))

    def _run(
        self,
        production: Production,
        first: State,
        step: Callable[[Set[State], Symbol], set[State]],
        skip: Callable[[Set[State], Missing], set[State]] | None = None,
    ) -> set[State]:
        """The states in which an automaton can end, after the children of a production. `skip` reads a missing one."""
        spliced: dict[tuple[str, frozenset[State], bool], set[State]] = {}

        def through(expansion: Production, start: Set[State], heeds_missing: bool) -> set[State]:
            states = set(start)
            for index, child in expansion.as_written():
                if not states:
                    break
                if isinstance(child, Missing):
                    states = skip(states, child) if skip and heeds_missing else states
                elif child.is_spliced:
                    key = child.name, frozenset(states), heeds_missing and index in expansion.inherits
                    states = set(spliced.setdefault(key, set()))
                else:
                    states = step(states, child)
            return states

        while True:
            before = len(spliced) + sum(map(len, spliced.values()))
            for (rule, states, heeds_missing), known in list(spliced.items()):
                for expansion in self._by_rule[rule]:
                    known |= through(expansion, states, heeds_missing)
            ends = through(production, {first}, True)
            if before == len(spliced) + sum(map(len, spliced.values())):
                return ends


def _values(count: int) -> str:
    return f"{count} value{'' if count == 1 else 's'}"
