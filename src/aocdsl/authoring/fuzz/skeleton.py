"""A language's grammar, rewritten to be good for making programs from.

Choosing evenly among a rule's expansions gives lists that are nearly always short, and nesting that often never ends.
So repetitions get more weight and branching gets less, and rules are copied for each depth, with only the shortest
way out at the last.

Each place where a terminal stands becomes a terminal of its own, a *slot*, since a row wants other numbers than a
distance does.
"""

from __future__ import annotations

from math import ceil

from lark import Lark

from ...grammar.grammar import Grammar
from ...grammar.productions import START, Production, Terminal, is_repetition
from ...support.errors import LanguageError
from ..derivations import Derivations

DEEPEST = 3
REPETITION_WEIGHT = 8
LEAN_WEIGHT = 4  # How much likelier a recursive rule's least branching expansions are than its others.
STATEMENT_END = "STATEMENT_END"
LAYOUT = LINE_END, INDENT, DEDENT = "LINE_END", "BLOCK_START", "BLOCK_END"  # For the terminals of `indent`.


class Skeleton:
    def __init__(self, grammar: Grammar) -> None:
        self.slots: dict[str, Terminal] = {}
        self._grammar = grammar
        self._derivations = Derivations(grammar)
        if START not in self._derivations.shortest:
            raise LanguageError("no program is in this language, since start never ends", grammar.place_of(START))
        self._order = {rule: number for number, rule in enumerate(self._derivations.shortest)}
        self._names: dict[tuple[str, int], str] = {}
        self._pending: list[tuple[str, int]] = []
        lines = [f"start: {self._name(START, 0)}"]
        while self._pending:
            lines += self._definitions(*self._pending.pop())
        self.marks = [mark for mark in (STATEMENT_END, *LAYOUT) if any(mark in line for line in lines)]
        lines.append(f"%declare {' '.join([STATEMENT_END, *LAYOUT, *self.slots])}")
        self.lark = Lark("\n".join(lines), parser=None, lexer="basic")

    def _name(self, rule: str, depth: int) -> str:
        if (rule, depth) not in self._names:
            self._names[rule, depth] = f"rule{len(self._names)}"
            self._pending.append((rule, depth))
        return self._names[rule, depth]

    def _definitions(self, rule: str, depth: int) -> list[str]:
        """An expansion is weighted by giving it several names. Hypothesis shrinks towards the first."""
        shortest = self._derivations.shortest[rule]
        others = [each for each in self._derivations.by_rule[rule] if each != shortest and depth < DEEPEST]
        productions = list(filter(self._derivations.can_end, [shortest, *others]))
        weights = self._weights(productions, depth)
        bodies = [self._body(each, depth) for each in productions for _ in range(weights[each])]
        names = [f"{self._name(rule, depth)}_{number}" for number in range(len(bodies))]
        return [f"{self._name(rule, depth)}: {' | '.join(names)}", *map("{}: {}".format, names, bodies)]

    def _weights(self, productions: list[Production], depth: int) -> dict[Production, int]:
        rule, reach = productions[0].rule, self._derivations.reach
        rules = {each: [symbol.name for symbol in each.symbols if not symbol.is_terminal] for each in productions}
        branches = {each: sum(rule in reach[name] for name in names) for each, names in rules.items()}
        lean = [each for each in productions if branches[each] == min(branches.values())]
        if is_repetition(rule) or len(lean) == len(productions):
            weight = REPETITION_WEIGHT if depth == 0 else 1
            return {each: weight if any(map(is_repetition, rules[each])) else 1 for each in productions}
        weight = ceil((LEAN_WEIGHT + depth) * (len(productions) - len(lean)) / len(lean))
        return {each: weight if each in lean else 1 for each in productions}

    def _body(self, production: Production, depth: int) -> str:
        words = []
        for index, symbol in enumerate(production.symbols):
            if not symbol.is_terminal:
                words.append(self._name(symbol.name, min(DEEPEST, depth + self._nests(production.rule, symbol.name))))
            elif symbol.name in (layout := self._grammar.options.indent or ()):
                words.append(LAYOUT[layout.index(symbol.name)])
            elif symbol.name in self._grammar.terminals:
                words.append(f"SLOT_{production.number}_{index}")
                self.slots[words[-1]] = self._grammar.terminals[symbol.name]
        is_statement = production.rule.startswith(f"__{START}_") and not production.symbols[-1].is_terminal
        is_statement = is_statement and not any(symbol.is_terminal for symbol in production.symbols)
        return " ".join([*words, STATEMENT_END] if is_statement else words)

    def _nests(self, rule: str, child: str) -> bool:
        if child == rule:
            return not is_repetition(rule)
        return self._order[child] > self._order[rule] and rule in self._derivations.reach[child]
