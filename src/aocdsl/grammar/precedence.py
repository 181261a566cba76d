"""How operators group, by the file's `left` and `right` lines.

Where one alternative could end and another go on, as after `a - b` in `a - b * c`, the one of higher rank gets the
operand between them. LALR applies that to its conflicts. Earley is given a grammar that lacks the other readings.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from ..support.errors import LanguageError, did_you_mean
from ..support.graphs import reachable
from .automaton import ParserState, nullable_rules
from .productions import Options, Production, Terminal, is_repetition


def ranked(
    productions: list[Production], terminals: Mapping[str, Terminal], labels: set[str], options: Options
) -> list[Production]:
    """The productions with their ranks. `terminals` and `labels` have all that the file defines, used or not."""
    ranks: dict[str, int] = {}
    for rank, (word, *operators) in enumerate(options.operators, 1):
        for operator in operators:
            try:
                names = _names_of(operator, productions, terminals, labels)
                if any(ranks.setdefault(name, rank) != rank for name in names):
                    raise ValueError(f"{operator} is ranked twice; to rank one use of it apart, name that use's alias")
            except ValueError as problem:
                if operator not in options.inherited:
                    raise LanguageError(str(problem), options.places.get(f"{word} {operator}")) from None
    repeated = {each.rule: each.symbols for each in reversed(productions) if is_repetition(each.rule)}

    def rank_of(production: Production) -> int:
        symbols = [each for symbol in production.symbols for each in repeated.get(symbol.name, [symbol])]
        names = [*(each.name for each in symbols if each.is_terminal), production.label.rpartition("__")[2]]
        return next((ranks[name] for name in reversed([*names, production.label]) if name in ranks), 0)

    return [each._replace(rank=rank_of(each)) for each in productions] if ranks else productions


def _names_of(
    operator: str, productions: list[Production], terminals: Mapping[str, Terminal], labels: set[str]
) -> list[str]:
    """The terminals or the alias that a line means by an operator."""
    if operator.startswith('"'):
        if names := [name for name, each in terminals.items() if each.literal == operator[1:-1]]:
            return names
        raise ValueError(f"no rule has the operator {operator}; if a terminal matches it, name that terminal")
    if operator not in terminals and operator not in labels:
        raise ValueError(
            f"there is no terminal or alias called {operator}{did_you_mean(operator, [*terminals, *labels])}"
        )
    own = [each for each in productions if operator in (each.rule, each.label)]
    if own and not any(each.label == operator and _has_operand(each) for each in own):
        raise ValueError(
            f"{operator} has no operand of its own, so it cannot be ranked; name the alias of an alternative"
        )
    return [operator]


def _has_operand(production: Production) -> bool:
    symbols = production.symbols
    return len(symbols) > 1 and not (symbols[0].is_terminal and symbols[-1].is_terminal)


class Precedence:
    def __init__(self, productions: list[Production], options: Options) -> None:
        self._productions, self._lines = productions, options.operators
        self._by_rule: dict[str, list[Production]] = defaultdict(list)
        for each in productions:
            self._by_rule[each.rule].append(each)
        nullable = nullable_rules(productions) if self._lines else set()

        def openings(production: Production) -> Iterator[str]:
            for symbol in production.symbols:
                yield symbol.name
                if symbol.name not in nullable:
                    break

        # What a symbol can begin with, end in, and stand for by itself. Each includes that symbol.
        self._firsts = self._closure(openings)
        self._lasts = self._closure(lambda each: [symbol.name for symbol in each.symbols[-1:]])
        self._units = self._closure(lambda each: [each.symbols[0].name] if len(each.symbols) == 1 else [])

    def ends_first(self, ending: Production, going_on: Production) -> bool | None:
        """Whether an alternative that could end does so, when another could go on. None if either has no rank."""
        if not ending.rank or not going_on.rank:
            return None
        if going_on.rule == ending.symbols[-1].name and is_repetition(going_on.rule):
            return False  # It is one more round of the alternative's own repeat.
        is_left = self._lines[ending.rank - 1][0] == "left"
        return ending.rank > going_on.rank or (ending.rank == going_on.rank and is_left)

    def reduces(self, state: ParserState, ending: Production, terminal: str) -> bool | None:
        """Whether to reduce in a shift/reduce conflict, or None if the ranks do not say.

        Of the alternatives that could go on, those that name the terminal itself count before the others. Where their
        ranks differ, as those of `is` and `is not` may, the highest counts.
        """
        if not ending.rank or not ending.symbols:
            return None
        unfinished = [(each, each.symbols[read].name) for each, read in state.kernel if read < len(each.symbols)]
        rivals = [each for each, following in unfinished if following == terminal] or [
            each for each, following in unfinished if terminal in self._firsts(following)
        ]
        return self.ends_first(ending, max(rivals, key=lambda each: each.rank)) if rivals else None

    def unsettled(self, is_lalr: bool) -> list[int]:
        """The numbers of the productions that recur on both sides of an operator, and could group either way."""
        found = []
        for each in self._productions:
            if len(each.symbols) > 2:
                first, last = each.symbols[0].name, each.symbols[-1].name
                # LALR must choose while its stack still has the right operand under the left one's name.
                is_settled = each.rank and (first == last or not is_lalr)
                if not is_settled and each.rule in self._units(last) and each.rule in self._units(first):
                    found.append(each.number)
        return found

    def unambiguous(self, starts: list[str]) -> list[tuple[str, Production, list[str]]]:
        """Rules in which operators group only as they should: each rule's name, a production, and its symbols' names.

        A rule gets a copy for each set of operators that must not stand at its edges. Those at the left edge would
        have to take the operand of the operator before them, and likewise at the right.
        """
        banned_left, banned_right = self._bans()
        names = {_RuleCopy(start): start for start in starts}
        copies = list(names)
        rules = []
        for copy in copies:  # The list grows.
            for production in self._by_rule.get(copy.rule, ()):
                if production not in copy.left and production not in copy.right:
                    symbols = []
                    for index, symbol in enumerate(production.symbols):
                        at = production.number, index
                        inner = self._operand(copy, production, index, banned_left[at], banned_right[at])
                        if inner not in names:
                            names[inner] = f"{symbol.name} {len(names)}" if inner.left or inner.right else symbol.name
                            copies.append(inner)
                        symbols.append(names[inner])
                    rules.append((names[copy], production, symbols))
        # A copy may be left with no production, and then nothing can use it.
        remaining = {name for copy, name in names.items() if copy.rule in self._by_rule}
        while empty := remaining - {name for name, _, _ in rules}:
            rules = [rule for rule in rules if empty.isdisjoint(rule[2])]
            remaining -= empty
        return rules

    def _operand(
        self, copy: _RuleCopy, production: Production, index: int, left: set[Production], right: set[Production]
    ) -> _RuleCopy:
        """The copy for one symbol of a production, which shares an edge with it if it is the first or the last."""
        name = production.symbols[index].name
        # An operator that is banned at one edge needs no ban at the other, and that keeps the copies few.
        if index == 0:
            left = left | {each for each in copy.left - right if each.rule in self._firsts(name)}
        if index == len(production.symbols) - 1:
            right = right | {each for each in copy.right - left if each.rule in self._lasts(name)}
        return _RuleCopy(name, frozenset(left), frozenset(right))

    def _bans(self) -> tuple[_Bans, _Bans]:
        left: _Bans = defaultdict(set)
        right: _Bans = defaultdict(set)
        operators = [each for each in self._productions if _has_operand(each)] if self._lines else []
        for ending in operators:
            size = len(ending.symbols)
            for going_on in operators if ending.rank else (each for each in operators if each.rank):
                ends_first = self.ends_first(ending, going_on)  # With no answer LALR goes on, and so does this.
                first, last = going_on.symbols[0].name, ending.symbols[-1].name
                if ending.rule in self._lasts(first) and going_on.rule in self._firsts(last):
                    if ends_first:
                        left[ending.number, size - 1].add(going_on)
                    else:
                        right[going_on.number, 0].add(ending)
                elif going_on is ending and is_repetition(last) and ending.rule in self._lasts(first):
                    right[ending.number, 0].add(ending)  # One long repeat is read in place of two.
                is_longer = going_on.symbols[size:] and going_on.symbols[:size] == ending.symbols
                if is_longer and ends_first is False and ending.rule in self._lasts(last):  # As a dangling else is.
                    right[going_on.number, size - 1].add(ending)
        return left, right

    def _closure(self, step: Callable[[Production], Iterable[str]]) -> Callable[[str], set[str]]:
        def successors(name: str) -> Iterator[str]:
            return (other for each in self._by_rule.get(name, ()) for other in step(each))

        return cache(lambda name: reachable([name], successors))


_Bans = dict[tuple[int, int], set[Production]]  # By a production's number and the index of one of its symbols.


class _RuleCopy(NamedTuple):
    """A rule, without some operators at its left edge and at its right."""

    rule: str
    left: frozenset[Production] = frozenset()
    right: frozenset[Production] = frozenset()
