"""Earley's item sets as values, so that a search can go on from any of them. Lark's parser cannot be resumed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..productions import END, NO_STATE, Production
from .budget import Budget

ROOT = "$ROOT"


class Item(NamedTuple):
    rule: str
    rest: tuple[str, ...]  # The symbols that are still to come.
    origin: int | None  # The number of the set in which it began. None is the set that holds it.


class Charts:
    """Each set has a number. It keeps only the items that wait for something, so that equal futures share one."""

    def __init__(self, productions: list[Production], start: str, budget: Budget) -> None:
        self._budget = budget
        self._predictions: dict[str, list[Item]] = defaultdict(list)
        for each in productions:
            self._predictions[each.rule].append(Item(each.rule, tuple(symbol.name for symbol in each.symbols), None))
        self._numbers: dict[frozenset[Item], int] = {}
        self._waiting: list[dict[str, list[Item]]] = []  # For each set, its items by their next symbol.
        self._close([Item(ROOT, (start, END), None)])

    def lexer_state(self, number: int) -> int:
        return NO_STATE

    def expected(self, number: int) -> list[str]:
        return sorted(name for name in self._waiting[number] if name not in self._predictions)

    def shift(self, number: int, terminal: str) -> int | None:
        return self.join([(number, terminal)]) if terminal in self._waiting[number] else None

    def join(self, scans: Iterable[tuple[int, str]]) -> int:
        """The set that several tokens lead to, each from a set of its own, when they end at the same place."""
        return self._close([item for number, terminal in scans for item in self._moved(number, terminal)])

    def _moved(self, number: int, symbol: str) -> list[Item]:
        return [
            Item(rule, rest[1:], number if origin is None else origin)
            for rule, rest, origin in self._waiting[number].get(symbol, ())
        ]

    def _close(self, pending: list[Item]) -> int:
        seen: set[Item] = set()
        waiting: dict[str, list[Item]] = defaultdict(list)
        empty_rules: set[str] = set()
        while pending:
            self._budget.spend()
            if (item := pending.pop()) in seen:
                continue
            seen.add(item)
            if item.rest:
                symbol = item.rest[0]
                if symbol not in waiting:
                    pending += self._predictions.get(symbol, ())
                waiting[symbol].append(item)
                if symbol in empty_rules:
                    pending.append(item._replace(rest=item.rest[1:]))
            elif item.origin is None:
                empty_rules.add(item.rule)
                pending += (each._replace(rest=each.rest[1:]) for each in waiting.get(item.rule, ()))
            else:
                pending += self._moved(item.origin, item.rule)
        number = self._numbers.setdefault(frozenset(item for item in seen if item.rest), len(self._waiting))
        if number == len(self._waiting):
            self._waiting.append(waiting)
        return number
