"""Tiny programs that bring the parser to some point."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain

from ...grammar.automaton import automaton
from ...grammar.grammar import Grammar
from ...grammar.productions import END, Lexer, Production, Symbol
from ..derivations import Derivations
from ..specimens import join_tokens, layout, specimens, tree_of

MOST_SEARCHED = 2000
MOST_EMPTY_RULES = 6  # In a row. An ambiguous grammar may allow endlessly many.
MOST_PATHS_TRIED = 40
PATHS_EACH = 4
SPELLINGS = 4


class Witnesses:
    """A *path* is the symbols on the parser's stack; a *sentence* is the terminals of a whole program."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.derivations = Derivations(grammar)
        self.states = automaton(grammar.productions, grammar.options.starts)
        self._finishes: dict[int, dict[tuple[str, int], list[str]]] = {}
        self._tokens = set(grammar.token_names)

    @cached_property
    def paths(self) -> dict[int, list[list[str]]]:
        """For each state, the few ways to it that take the fewest tokens."""
        paths: dict[int, list[list[str]]] = {}
        offers: list[tuple[int, int, list[str], int]] = [(0, 0, [], 0)]
        while offers:
            length, depth, path, state = heapq.heappop(offers)
            if len(paths.setdefault(state, [])) < PATHS_EACH:
                paths[state].append(path)
                for name, target in self.states[state].transitions.items():
                    if name in self._tokens or name in self.derivations.shortest:
                        heapq.heappush(offers, (length + len(self.expand([name])), depth + 1, [*path, name], target))
        return paths

    @cached_property
    def paths_by_lexer(self) -> dict[int, list[list[str]]]:
        """The ways to the points at which a token is read. One state of the tables stands for all with its lexer."""
        grammar, paths = self.grammar, dict[int, list[list[str]]]()
        first_users: dict[Lexer, int] = {}
        for path in () if grammar.why_earley else chain.from_iterable(self.paths.values()):
            state = 0
            for name in path:
                state = self.states[state].transitions[name]
            if state in grammar.lexers:
                paths.setdefault(first_users.setdefault(grammar.lexers[state], state), []).append(path)
        return paths

    def sentences(self, paths: list[list[str]], terminal: str) -> Iterator[tuple[list[str], int]]:
        """Sentences in which a terminal follows one of these paths, each with where it stands."""
        for path in paths[:MOST_PATHS_TRIED]:
            if (ending := self.ending(path, terminal)) is not None:
                before = self.expand(path)
                yield before + ending, len(before)

    def expand(self, names: list[str]) -> list[str]:
        return self.derivations.terminals(tuple(Symbol(name, name in self._tokens, True) for name in names))

    def ending(self, path: list[str], first: str) -> list[str] | None:
        """The fewest terminals that finish a program after a path, if it can go on with the terminal `first`."""
        stack = [0]
        for name in path:
            stack.append(self.states[stack[-1]].transitions[name])
        offers: list[tuple[int, list[str], tuple[int, ...]]] = [(0, [], tuple(stack))]
        seen: set[tuple[tuple[int, ...], bool]] = set()
        while offers and len(seen) < MOST_SEARCHED:
            _, added, states = heapq.heappop(offers)
            if (states, bool(added)) in seen or len(states) > len(stack) + MOST_EMPTY_RULES:
                continue
            seen.add((states, bool(added)))
            if states == (0, self.states[0].transitions[self.grammar.start]) and (added or first == END):
                return added
            for more, after in self._moves(states, None if added else first):
                heapq.heappush(offers, (len(added + more), added + more, after))
        return None

    def _moves(self, stack: tuple[int, ...], first: str | None) -> Iterator[tuple[list[str], tuple[int, ...]]]:
        """Finish one of the rules that are under way. Until `first` is taken, no other terminal may be."""
        state = self.states[stack[-1]]
        if first in state.transitions:
            yield [first], (*stack, state.transitions[first])
        reductions = filter(self.derivations.can_end, state.ending_before(first or ""))
        ways = {(each.rule, len(each.symbols)): [] for each in reductions} if first else self._ways_to_finish(stack[-1])
        for (rule, read), terminals in ways.items():
            below = stack[: len(stack) - read]
            yield terminals, (*below, self.states[below[-1]].transitions[rule])

    def _ways_to_finish(self, state: int) -> dict[tuple[str, int], list[str]]:
        """By rule, and by how many of its symbols have been read, the fewest terminals that finish it."""
        if state not in self._finishes:
            items = ((each, read) for each, read in self.states[state].kernel if self.derivations.can_end(each))
            ways = [((each.rule, read), self.derivations.terminals(each.symbols[read:])) for each, read in items]
            self._finishes[state] = dict(sorted(ways, key=lambda way: (len(way[1]), way[1]), reverse=True))
        return self._finishes[state]

    def through(self, production: Production, middle: list[str] | None = None) -> list[str] | None:
        """The shortest sentence that uses a production, with `middle` as its terminals if given."""
        if not (around := self.derivations.around(production)):
            return None
        return around[0] + (self.derivations.terminals(production.symbols) if middle is None else middle) + around[1]

    def spellings(self, sentence: list[str], given: Mapping[int, str] = {}) -> Iterator[str]:
        """Texts for a sentence, the plainest first. `given` are the texts of some of its tokens."""
        if not self._tokens.issuperset(sentence):
            return
        given = {**layout(self.grammar, sentence), **given}
        options = [
            [given[at]] if at in given else specimens(self.grammar.terminals[name].regex)
            for at, name in enumerate(sentence)
        ]
        gap = " " if self.grammar.ignores(" ") else ""
        for choice in range(SPELLINGS if all(options) else 0):
            tokens = [texts[choice % len(texts)] for texts in options]
            if not any(char.isspace() for token in tokens for char in token):
                yield gap.join(tokens)
            yield join_tokens(tokens, gap)

    def program(self, sentence: list[str] | None) -> str | None:
        """A text for a sentence that really parses, if one is found."""
        texts = self.spellings(sentence) if sentence is not None else ()
        return next((text.rstrip("\n") for text in texts if tree_of(self.grammar, text)), None)
