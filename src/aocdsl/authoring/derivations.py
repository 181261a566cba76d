"""What a grammar's rules can lead to, and the shortest ways there."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from ..grammar.grammar import Grammar
from ..grammar.productions import Production, Symbol
from ..support.graphs import reachable


class Derivations:
    def __init__(self, grammar: Grammar) -> None:
        self.productions, self.start = grammar.productions, grammar.start
        self.by_rule: dict[str, list[Production]] = defaultdict(list)
        for production in self.productions:
            self.by_rule[production.rule].append(production)
        # For each rule that can end, its shortest expansion, which leads only to rules that were settled before it.
        self.shortest: dict[str, Production] = {}
        self._terminals: dict[str, list[str]] = {}
        while ready := [each for each in self.productions if each.rule not in self.shortest and self.can_end(each)]:
            best = min(ready, key=lambda production: len(self.terminals(production.symbols)))
            self.shortest[best.rule], self._terminals[best.rule] = best, self.terminals(best.symbols)

    def can_end(self, production: Production) -> bool:
        return all(symbol.is_terminal or symbol.name in self.shortest for symbol in production.symbols)

    def terminals(self, symbols: tuple[Symbol, ...]) -> list[str]:
        """The fewest terminals that some symbols can come to."""
        return [name for each in symbols for name in ([each.name] if each.is_terminal else self._terminals[each.name])]

    def around(self, production: Production) -> tuple[list[str], list[str]] | None:
        """The fewest terminals before and after a production in a whole program."""
        return self._contexts.get(production.rule) if self.can_end(production) else None

    @cached_property
    def reach(self) -> dict[str, set[str]]:
        """The rules that each rule leads to, in one step or more."""
        uses = {
            rule: {symbol.name for each in expansions for symbol in each.symbols if not symbol.is_terminal}
            for rule, expansions in self.by_rule.items()
        }
        return {rule: reachable(used, uses.__getitem__) for rule, used in uses.items()}

    @cached_property
    def _contexts(self) -> dict[str, tuple[list[str], list[str]]]:
        settled: dict[str, tuple[list[str], list[str]]] = {}
        offers: list[tuple[str, list[str], list[str]]] = [(self.start, [], [])]
        while offers := [offer for offer in offers if offer[0] not in settled]:
            rule, before, after = min(offers, key=lambda offer: len(offer[1]) + len(offer[2]))
            settled[rule] = before, after
            for symbols in (each.symbols for each in self.by_rule[rule] if self.can_end(each)):
                offers += [
                    (symbol.name, before + self.terminals(symbols[:at]), self.terminals(symbols[at + 1 :]) + after)
                    for at, symbol in enumerate(symbols)
                    if not symbol.is_terminal
                ]
        return settled
