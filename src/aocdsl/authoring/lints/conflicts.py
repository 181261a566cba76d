"""Places where one token of lookahead does not tell the parser what to do."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ...grammar.grammar import Grammar
from ...grammar.precedence import Precedence
from ...grammar.productions import Production, is_repetition
from ...grammar.syntax_errors import describe_all
from ...support.errors import Place
from .finding import Finding
from .witnesses import Witnesses

MOST_TRIED = 40
OR_ACCEPT = "if this is what you mean, end the line with `// accepted`"
RANKS = 'rank each operator with `left` or `right`, the loosest first, as in `//@ left "+" "-"`'


class Point(NamedTuple):
    path: list[str]
    terminal: str  # The one that comes next.
    ending: list[Production]  # Those that could end here.


def find_conflicts(witnesses: Witnesses) -> Iterator[Finding]:
    if not witnesses.grammar.options.earley:
        yield from _reduce_conflicts(witnesses) if witnesses.grammar.why_earley else _shift_conflicts(witnesses)


def _shift_conflicts(witnesses: Witnesses) -> Iterator[Finding]:
    """Those that no `left` or `right` settles. The parser then reads on."""
    grammar = witnesses.grammar
    precedence = Precedence(grammar.productions, grammar.options)
    points: dict[str, list[Point]] = defaultdict(list)
    for number, paths in witnesses.paths.items():
        state = witnesses.states[number]
        for terminal in filter(state.transitions.__contains__, state.conflicts()):
            for production in state.ending_before(terminal):
                if precedence.reduces(state, production, terminal) is None:
                    points[_owner(production)] += [Point(path, terminal, [production]) for path in paths]
    for owner, found in points.items():
        following = describe_all(grammar, sorted({point.terminal for point in found}))
        is_operator = any(_is_operator(witnesses, point.ending[0]) for point in found)
        outcome = ", so operators group to the right" if is_operator else ""
        yield Finding(
            f"shift/reduce conflict: before {following}, {owner} could either end or go on; it always goes on{outcome}",
            grammar.place_of(owner),
            RANKS if is_operator else f"end {owner} with a token of its own, or put a separator after it; {OR_ACCEPT}",
            _program(witnesses, found),
        )


def _reduce_conflicts(witnesses: Witnesses) -> Iterator[Finding]:
    grammar = witnesses.grammar
    points: dict[tuple[str, ...], list[Point]] = defaultdict(list)
    for number, paths in witnesses.paths.items():
        for terminal in witnesses.states[number].conflicts():
            if len(productions := witnesses.states[number].ending_before(terminal)) > 1:
                points[tuple(dict.fromkeys(map(_owner, productions)))] += [
                    Point(path, terminal, productions) for path in paths
                ]
    for owners, found in points.items():
        rivals = " or ".join(owners) if owners[1:] else f"either of two parts of {owners[0]}"
        following = describe_all(grammar, sorted({point.terminal for point in found}))
        yield Finding(
            f"reduce/reduce conflict: before {following}, the same text could be {rivals}; "
            "so this grammar needs Earley, which is slow and keeps it off the native engine",
            _last_place(grammar, owners),
            "use one rule for that text in both places, or put the token that tells them apart first; "
            "or accept it, with `//@ parser earley`",
            _program(witnesses, found),
        )


def _program(witnesses: Witnesses, points: list[Point]) -> str | None:
    """LALR merges states, so at some of a conflict's points there is no real choice. Those are the last resort."""

    def is_real(point: Point) -> bool:
        reduced = ([*point.path[: len(point.path) - len(each.symbols)], each.rule] for each in point.ending)
        return all(witnesses.ending(path, point.terminal) is not None for path in reduced)

    for path, terminal, _ in chain(filter(is_real, points[:MOST_TRIED]), points[:MOST_TRIED]):
        ending = witnesses.ending(path, terminal)
        if ending is not None and (program := witnesses.program(witnesses.expand(path) + ending)) is not None:
            return program
    return None


def _owner(production: Production) -> str:
    """The rule or alias that the author wrote, for a production that Lark may have made."""
    if is_repetition(production.rule):
        return re.sub(r"^__|_(star|plus|part|repeat_\w+)_\d+$", "", production.rule)
    return production.label


def _is_operator(witnesses: Witnesses, production: Production) -> bool:
    """Whether it ends in its own rule, which can also start with itself."""
    rule = production.rule
    openings = {each.symbols[0].name for each in witnesses.derivations.by_rule[rule] if each.symbols}
    return len(production.symbols) > 1 and production.symbols[-1].name == rule and rule in openings


def _last_place(grammar: Grammar, names: tuple[str, ...]) -> Place:
    return max(map(grammar.place_of, names))
