"""Which children can reach which arguments, worked out from the grammar for every program at once.

A child's *origin* says where its value comes from: a token, an action, or nowhere. A rule can expand to endlessly
many lists of children, so each question is asked by running a small automaton over all of them, to a fixed point.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Literal, NamedTuple, TypeVar

from ..grammar.productions import Production, Symbol

State = TypeVar("State", bound=Hashable)


class Origin(NamedTuple):
    kind: Literal["token", "action", "nothing", "several"]
    name: str = ""  # Of the terminal or the action's key; for "several", of the rule.

    @property
    def has_value(self) -> bool:
        return self.kind in ("token", "action")


NOTHING = Origin("nothing")


class Signature(NamedTuple):
    """What binding needs to know of an action."""

    blocks: tuple[bool, ...]  # Whether each argument is a Block; `*rest` is the last.
    required: int
    has_rest: bool
    gives_value: bool

    @property
    def fixed(self) -> int:
        return len(self.blocks) - self.has_rest

    def takes_block(self, position: int) -> bool:
        """Whether the child that comes after `position` arguments have been filled stays unevaluated."""
        return self.blocks[min(position, self.fixed)] if position < self.fixed or self.has_rest else False


def signature_of(action: ast.FunctionDef) -> Signature:
    def written(argument: ast.arg) -> str:
        return ast.unparse(argument.annotation).strip("'") if argument.annotation else ""

    arguments = action.args
    blocks = [_is_block(written(argument)) for argument in arguments.args]
    if arguments.vararg:
        blocks.append(_is_block(written(arguments.vararg).removeprefix("list[")))
    returned = [node.value for node in ast.walk(action) if isinstance(node, ast.Return) and node.value]
    outcomes = [action.returns] if action.returns else returned
    gives_value = any(not (isinstance(each, ast.Constant) and each.value is None) for each in outcomes)
    return Signature(tuple(blocks), len(arguments.args) - len(arguments.defaults), bool(arguments.vararg), gives_value)


def _is_block(annotation: str) -> bool:
    return re.match(r"Block\b", annotation) is not None


class Misfit(Exception):
    """An action's arguments do not fit some expansion of its rule."""

    def __init__(self, production: Production, problem: str) -> None:
        self.production = production
        self.problem = problem


class Shapes:
    def __init__(self, productions: list[Production], signatures: dict[str, Signature]) -> None:
        self.productions = productions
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
        return self._run(production, 0, lambda count, symbol: [min(count + 1, 2)])

    def gives(self, production: Production) -> set[Origin]:
        several = Origin("several", production.label)

        def step(state: tuple[int, Origin], symbol: Symbol) -> Iterable[tuple[int, Origin]]:
            count, passed = state
            for child in self.origins(symbol):
                if child.has_value and passed.has_value:
                    yield min(count + 1, 2), several
                elif passed == several or passed.has_value or child == NOTHING:
                    yield min(count + 1, 2), passed
                else:
                    yield min(count + 1, 2), child

        signature = self.signatures.get(production.key)
        own = Origin("action", production.key) if signature and signature.gives_value else NOTHING
        ends = self._run(production, (0, NOTHING), step)
        return {passed if not signature or (production.collapses and count == 1) else own for count, passed in ends}

    def bind(self, key: str) -> list[set[Origin]]:
        """The origins of each argument of an action."""
        signature = self.signatures[key]
        arguments: list[set[Origin]] = [set() for _ in signature.blocks]
        for production in self.productions:
            if production.key == key and not (production.collapses and self.counts(production) == {1}):
                self._bind(production, signature, arguments)
        return arguments

    def _bind(self, production: Production, signature: Signature, arguments: list[set[Origin]]) -> None:
        skipped: list[Origin] = []

        def step(state: tuple[int, int], symbol: Symbol) -> Iterable[tuple[int, int]]:
            count, position = min(state[0] + 1, 2), state[1]
            origins = self.origins(symbol)
            for child in origins:
                if child.has_value or signature.takes_block(position):
                    if position < signature.fixed or signature.has_rest:
                        arguments[min(position, signature.fixed)].add(child)
                    yield count, min(position + 1, signature.fixed + 1)
                    continue
                if child.kind == "several" and (position < signature.fixed or signature.has_rest):
                    skipped.append(child)
                    if any(other.has_value for other in origins) or position >= signature.required:
                        raise Misfit(production, _several(child))
                yield count, position

        ends = self._run(production, (0, 0), step)
        filled = [position for count, position in ends if not (production.collapses and count == 1)]
        if filled and min(filled) < signature.required:
            problem = f"can have only {_values(min(filled))}, and the action needs {signature.required}"
            raise Misfit(production, _several(skipped[0]) if skipped else problem)
        if filled and max(filled) > signature.fixed and not signature.has_rest:
            raise Misfit(production, f"can have more than the {_values(signature.fixed)} that the action takes")

    def _run(
        self, production: Production, first: State, step: Callable[[State, Symbol], Iterable[State]]
    ) -> set[State]:
        """The states in which an automaton can end, after reading the children of a production."""
        spliced: dict[tuple[str, State], set[State]] = {}

        def through(symbols: list[Symbol], start: State) -> set[State]:
            states = {start}
            for symbol in symbols:
                if symbol.is_spliced:
                    states = {end for state in states for end in spliced.setdefault((symbol.name, state), set())}
                else:
                    states = {end for state in states for end in step(state, symbol)}
            return states

        while True:
            before = len(spliced) + sum(map(len, spliced.values()))
            for (rule, state), known in list(spliced.items()):
                for expansion in self._by_rule[rule]:
                    known |= through(expansion.children, state)
            ends = through(production.children, first)
            if before == len(spliced) + sum(map(len, spliced.values())):
                return ends


def _values(count: int) -> str:
    return f"{count} value{'' if count == 1 else 's'}"


def _several(origin: Origin) -> str:
    return (
        f"needs a value from {origin.name}, which can have several children with values; give {origin.name} an action"
    )
