"""Which children can reach which arguments, worked out from the grammar for every program at once.

A child's *origin* says where its value comes from: a token, an action, or nowhere. A rule can expand to endlessly
many lists of children, so each question is asked by running a small automaton over all of them, to a fixed point.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Set
from typing import Literal, NamedTuple, TypeVar

from ..grammar.productions import Production, Symbol
from .scopes import own_nodes

State = TypeVar("State", bound=Hashable)


class Origin(NamedTuple):
    kind: Literal["token", "action", "nothing", "several"]
    name: str = ""  # The terminal, the action's key, or the label of a node that has no action.

    @property
    def has_value(self) -> bool:
        return self.kind in ("token", "action")


NOTHING = Origin("nothing")
MOST_CHILDREN = 12


class Signature(NamedTuple):
    """What binding needs to know of an action. Its arguments come as the `fixed` ones, `*rest`, then those `after`."""

    blocks: tuple[bool, ...]  # Whether each argument is a Block.
    required: int  # Of the fixed ones.
    has_rest: bool
    gives_value: bool
    conversions: tuple[str | None, ...]  # For each argument: "int", "float" or "str" if it is annotated so.
    after: tuple[str, ...]  # The names of the arguments after `*rest`, which take the last children.
    required_after: int

    @property
    def fixed(self) -> int:
        return len(self.blocks) - self.has_rest - len(self.after)

    def takes_block(self, position: int) -> bool:
        """Whether the child that comes after `position` arguments have been filled stays unevaluated."""
        return self.blocks[min(position, self.fixed)] if position < self.fixed or self.has_rest else False


def signature_of(action: ast.FunctionDef) -> Signature:
    args = action.args
    fixed, after = [*args.posonlyargs, *args.args], args.kwonlyargs if args.vararg else []
    written = [*map(_annotation, fixed), *map(_item_annotation, filter(None, [args.vararg])), *map(_annotation, after)]
    conversions = (re.fullmatch(r"(?:Block\[)?(int|float|str)\]?", text) for text in written)
    return Signature(
        tuple(map(_names_block, written)),
        len(fixed) - len(args.defaults),
        bool(args.vararg),
        any(isinstance(node, ast.Return) and node.value for node in own_nodes(action.body)),
        tuple(found[1] if found else None for found in conversions),
        tuple(each.arg for each in after),
        sum(default is None for default in args.kw_defaults) if after else 0,
    )


def is_block(argument: ast.arg) -> bool:
    return _names_block(_annotation(argument))


def _annotation(argument: ast.arg) -> str:
    """As it is written, less what says that the argument may be missing."""
    text = ast.unparse(argument.annotation).strip("'") if argument.annotation else ""
    return re.sub(r"^(?:typing\.)?Optional\[(.*)\]$", r"\1", text).removesuffix(" | None")


def _item_annotation(rest: ast.arg) -> str:
    """`*rest: list[int]` is taken to mean what Python writes as `*rest: int`."""
    return re.sub(r"^[lL]ist\[(.*)\]$", r"\1", _annotation(rest))


def _names_block(annotation: str) -> bool:
    return re.match(r"Block\b", annotation) is not None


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
        for production in productions:
            self._by_rule[production.rule].append(production)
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

    def counts(self, production: Production) -> set[int]:
        """How many children a production can have, where 2 stands for more as well."""
        return self._run(production, 0, lambda counts, symbol: {min(count + 1, 2) for count in counts})

    def children(self, label: str) -> tuple[list[set[Symbol]], set[int]]:
        """What can stand at each place among a node's children, and how many there can be, up to MOST_CHILDREN."""
        places: dict[int, set[Symbol]] = defaultdict(set)

        def step(counts: Set[int], symbol: Symbol) -> set[int]:
            for count in counts:
                places[min(count, MOST_CHILDREN - 1)].add(symbol)
            return {min(count + 1, MOST_CHILDREN) for count in counts}

        counts: set[int] = set()
        for each in self.productions:
            if each.label == label and not (each.collapses and self.counts(each) == {1}):
                counts |= self._run(each, 0, step) - ({1} if each.collapses else set())
        return [places[index] for index in range(max(counts, default=0))], counts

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
        for production in self.productions:
            if production.key == key and not (production.collapses and self.counts(production) == {1}):
                try:
                    self._bind(production, signature, arguments)
                except Misfit as misfit:
                    misfits.append(misfit)
        return arguments, misfits

    def _bind(self, production: Production, signature: Signature, arguments: list[set[Origin]]) -> None:
        fixed, needed = signature.fixed, signature.required + signature.required_after
        lacking: set[str] = set()
        is_hole = False

        def step(state: tuple[int, int, bool], symbol: Symbol) -> Iterable[tuple[int, int, bool]]:
            nonlocal is_hole
            count, position, awaits = min(state[0] + 1, 2), state[1], state[2]
            origins, has_room = self.origins(symbol), position < fixed or signature.has_rest
            for child in origins:
                if child.has_value or signature.takes_block(position):
                    for index in [position] if position < fixed else range(fixed, len(arguments)):
                        arguments[index].add(child)
                    yield count, min(position + 1, fixed + len(signature.after) + 1), awaits
                    continue
                if child.name and has_room:
                    lacking.add(child.name)
                    is_wanted = any(other.has_value for other in origins) or position >= signature.required
                    if child.kind == "several" and is_wanted:
                        is_hole = True
                        self.holes.add((production.key, child.name))
                yield count, position, awaits or bool(child.name and has_room)

        # A Block after `*rest` takes one of the last children whether or not that has a value.
        needed -= sum(signature.blocks[fixed + 1 :][: signature.required_after]) * (not signature.takes_block(fixed))
        ends = self._run(
            production, (0, 0, False), lambda states, child: {end for each in states for end in step(each, child)}
        )
        filled = [(position, awaits) for count, position, awaits in ends if not (production.collapses and count == 1)]
        if any(position > fixed for position, _ in filled) and not signature.has_rest and not self.drops_surplus:
            raise Misfit(production, f"can have more than the {_values(fixed)} that the action takes")
        if short := sorted(position for position, awaits in filled if position < needed and not awaits):
            raise Misfit(production, f"can have only {_values(short[0])}, and the action needs {needed}")
        if is_hole or any(position < needed for position, _ in filled):
            raise Misfit(production, f"needs a value from {' and '.join(sorted(lacking))}", frozenset(lacking))

    def _run(
        self, production: Production, first: State, step: Callable[[Set[State], Symbol], set[State]]
    ) -> set[State]:
        """The states in which an automaton can end, after reading the children of a production."""
        spliced: dict[tuple[str, frozenset[State]], set[State]] = {}

        def through(symbols: list[Symbol], start: Set[State]) -> set[State]:
            states = set(start)
            for symbol in symbols:
                if not symbol.is_spliced:
                    states = step(states, symbol) if states else states
                elif states:
                    states = set(spliced.setdefault((symbol.name, frozenset(states)), set()))
            return states

        while True:
            before = len(spliced) + sum(map(len, spliced.values()))
            for (rule, states), known in list(spliced.items()):
                for expansion in self._by_rule[rule]:
                    known |= through(expansion.children, states)
            ends = through(production.children, {first})
            if before == len(spliced) + sum(map(len, spliced.values())):
                return ends


def _values(count: int) -> str:
    return f"{count} value{'' if count == 1 else 's'}"
