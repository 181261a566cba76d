"""The LALR(1) automaton of a grammar, before its conflicts are settled.

The lookaheads are found as DeRemer and Pennello do, with each set of terminals as the bits of an integer. Lark's own
analysis takes minutes over a few thousand rules, and has no place for the ranks of operators.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from .productions import END, Production, Symbol

MOST_ITEMS = 2_000_000  # In all states together.

Item = tuple[int, int]  # A production's number, and how many of its symbols have been read.


class TooLarge(Exception):
    """The automaton would have more than MOST_ITEMS items."""


class ParserState(NamedTuple):
    """States are numbered as they are reached, so the same in every process. The starts' come first."""

    kernel: list[tuple[Production, int]]  # The productions that are under way, and how many symbols each has read.
    transitions: dict[str, int]
    reductions: list[tuple[Production, frozenset[str]]]  # Each with the terminals before which it can end.

    def ending_before(self, terminal: str) -> list[Production]:
        """The productions that can end here. A rule's priority puts it before the others."""
        found = [production for production, following in self.reductions if terminal in following]
        highest = max((each.priority for each in found), default=0)
        return [each for each in found if each.priority == highest]

    def conflicts(self) -> list[str]:
        """The terminals before which there is more than one thing to do."""
        contested: set[str] = set()
        for index, (_, following) in enumerate(self.reductions):
            contested.update(filter(following.__contains__, self.transitions))
            for _, others in self.reductions[:index]:
                contested |= following & others
        return sorted(contested)


def automaton(productions: list[Production], starts: list[str]) -> list[ParserState]:
    builder = _Builder(productions, starts)
    return [
        ParserState(
            [(productions[number], read) for number, read in kernel if number < builder.root], moves, reductions
        )
        for kernel, moves, reductions in zip(builder.kernels, builder.transitions, builder.reductions(), strict=True)
    ]


def nullable_rules(productions: Iterable[Production]) -> set[str]:
    """The rules that can match empty text."""
    candidates = [each for each in productions if not any(symbol.is_terminal for symbol in each.symbols)]
    users = defaultdict(list)
    for each in candidates:
        for symbol in each.symbols:
            users[symbol.name].append(each)
    nullable: set[str] = set()
    for each in candidates:  # The list grows, as each rule that is found gives its users another try.
        if each.rule not in nullable and all(symbol.name in nullable for symbol in each.symbols):
            nullable.add(each.rule)
            candidates += users[each.rule]
    return nullable


class _Builder:
    def __init__(self, productions: list[Production], starts: list[str]) -> None:
        """Each start gets a production that is only itself. Those are numbered from `root` on."""
        self._productions, self._starts, self.root = productions, starts, len(productions)
        bodies = [*(each.symbols for each in productions), *((Symbol(start, False, True),) for start in starts)]
        self._bodies = [[symbol.name for symbol in symbols] for symbols in bodies]
        self._by_rule: dict[str, list[int]] = {}
        for each in productions:
            self._by_rule.setdefault(each.rule, []).append(each.number)
        self._nullable = nullable_rules(productions)
        self._predict = cache(self._prediction)
        self.kernels: list[tuple[Item, ...]] = [((number, 0),) for number in range(self.root, len(bodies))]
        self.transitions: list[dict[str, int]] = []
        self._predicted: list[list[str]] = []  # For each state, the rules that can begin there, outermost first.
        self._add_states()

    def _add_states(self) -> None:
        numbers, items = {kernel: number for number, kernel in enumerate(self.kernels)}, 0
        for kernel in self.kernels:  # The list grows.
            advanced: dict[str, tuple[Item, ...]] = {}
            for number, read in kernel:
                if read < len(body := self._bodies[number]):
                    advanced[body[read]] = (*advanced.get(body[read], ()), (number, read + 1))
            rules, begun, size = self._predict(tuple(name for name in advanced if name in self._by_rule))
            if (items := items + len(kernel) + size) > MOST_ITEMS:
                raise TooLarge
            targets = begun | {name: tuple(sorted(each + begun.get(name, ()))) for name, each in advanced.items()}
            moves = {}
            for name in sorted(targets):
                moves[name] = numbers.setdefault(targets[name], len(numbers))
                if moves[name] == len(self.kernels):
                    self.kernels.append(targets[name])
            self.transitions.append(moves)
            self._predicted.append(rules)

    def _prediction(self, awaited: tuple[str, ...]) -> tuple[list[str], dict[str, tuple[Item, ...]], int]:
        """The rules that can begin where these are awaited, their items after each first symbol, and their count."""
        rules, seen, begun, size = list(awaited), set(awaited), defaultdict(list), 0
        for rule in rules:
            size += len(self._by_rule[rule])
            for number in self._by_rule[rule]:
                for first in self._bodies[number][:1]:
                    begun[first].append((number, 1))
                    if first in self._by_rule and first not in seen:
                        seen.add(first)
                        rules.append(first)
        return rules, {name: tuple(sorted(items)) for name, items in begun.items()}, size

    def reductions(self) -> list[list[tuple[Production, frozenset[str]]]]:
        transitions = self.transitions
        terminals = [END, *sorted({name for body in self._bodies for name in body} - self._by_rule.keys())]
        reads = self._reads({name: 1 << index for index, name in enumerate(terminals)})
        # A goto is a transition on a rule. What follows one also follows the rules in which its productions end.
        gotos = [(state, rule) for state, rules in enumerate(self._predicted) for rule in rules]
        numbers = {goto: number for number, goto in enumerate(gotos)}
        follows = [reads[transitions[state][rule]] for state, rule in gotos]
        for state, start in enumerate(self._starts):
            follows[numbers[state, start]] |= 1  # The bit of END.
        heirs: list[list[int]] = [[] for _ in gotos]
        lookbacks: dict[tuple[int, int], list[int]] = defaultdict(list)
        tails = list(map(self._tail, self._bodies))
        for goto, (origin, rule) in enumerate(gotos):
            for number in self._by_rule[rule]:
                state = origin
                for index, name in enumerate(self._bodies[number]):
                    if index >= tails[number]:
                        heirs[goto].append(numbers[state, name])
                    state = transitions[state][name]
                lookbacks[state, number].append(goto)
        _propagate(follows, heirs, range(len(gotos)))

        @cache  # Most sets recur, and so are kept once.
        def names(bits: int) -> frozenset[str]:
            return frozenset(
                name for name, digit in zip(terminals, reversed(f"{bits:b}"), strict=False) if digit == "1"
            )

        found: list[list[tuple[Production, frozenset[str]]]] = [[] for _ in transitions]
        for (state, number), sources in sorted(lookbacks.items()):
            following = 0
            for goto in sources:
                following |= follows[goto]
            found[state].append((self._productions[number], names(following)))
        return found

    def _reads(self, bits: dict[str, int]) -> list[int]:
        """For each state, the terminals that it can take next, also after rules that match nothing."""
        reads = [sum(bits[name] for name in moves if name in bits) for moves in self.transitions]
        heirs: list[list[int]] = [[] for _ in reads]
        for state, rules in enumerate(self._predicted):
            for rule in self._nullable.intersection(rules):
                heirs[self.transitions[state][rule]].append(state)
        _propagate(reads, heirs, range(len(reads))[::-1])
        return reads

    def _tail(self, body: list[str]) -> int:
        """The index from which on each symbol is a rule that the production can end in."""
        index = len(body)
        while index and body[index - 1] in self._by_rule:
            index -= 1
            if body[index] not in self._nullable:
                break
        return index


def _propagate(sets: list[int], heirs: list[list[int]], order: Sequence[int]) -> None:
    """Add each set to those of its heirs, until none changes. It takes one round if `order` has heirs last."""
    pending, is_pending = deque(order), [True] * len(sets)
    while pending:
        is_pending[giver := pending.popleft()] = False
        for heir in heirs[giver]:
            if (joined := sets[heir] | sets[giver]) != sets[heir]:
                sets[heir] = joined
                if not is_pending[heir]:
                    is_pending[heir] = True
                    pending.append(heir)
