"""Refusing an operator whose grouping nothing settles, since `9 - 4 - 2` would then be 7."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

from ..support.errors import LanguageError, Place
from .grammar import Grammar
from .places import ACCEPTED
from .productions import Production, plain_name
from .syntax_errors import quoted

OR_ELSE = "or `right` to group the other way; a later line binds tighter"


def unsettled_operators(grammar: Grammar, keys: Container[str]) -> Iterator[LanguageError]:
    """One error for each rule or alias that has an action, by its key. An `// accepted` on its line lets it pass."""
    by_label: dict[str, list[Production]] = {}
    for each in grammar.unsettled:
        if each.key in keys and not ACCEPTED.search(_place(grammar, each).text):
            by_label.setdefault(each.label, []).append(each)
    for label, productions in by_label.items():
        first = productions[0]
        if not ACCEPTED.search(grammar.place_of(first.rule).text):
            problem = f"nothing says how {label} groups, and `{grammar.show(first)}` recurs on both sides"
            yield LanguageError(f"{problem}; {_advice(grammar, productions)}", _place(grammar, first))


def _advice(grammar: Grammar, productions: list[Production]) -> str:
    first = productions[0]
    if first.rank:
        return f"for its rank to count, write {first.symbols[0].name} on both sides"
    operators = [_operator(grammar, each) for each in productions]
    if all(operators):
        return f"add the line `//@ left {' '.join(dict.fromkeys(operators))}`, {OR_ELSE}"
    if first.label != plain_name(first.rule):
        return f"add the line `//@ left {first.label.rpartition('__')[2]}`, {OR_ELSE}"
    return f"end the alternative with an alias such as `-> operation`, and add the line `//@ left operation`, {OR_ELSE}"


def _operator(grammar: Grammar, production: Production) -> str:
    """Its last operator as a `left` line names it, or nothing if that is a rule or a bare pattern."""
    terminals = [grammar.terminals[each.name] for each in production.symbols if each.name in grammar.terminals]
    if not terminals:
        return ""
    if terminals[-1].literal is not None:
        return quoted(terminals[-1].literal)
    return "" if terminals[-1].name.startswith("__") else terminals[-1].name


def _place(grammar: Grammar, production: Production) -> Place:
    """Where the alternative is written, if that can be found, and else its alias or its rule."""
    if production.label == plain_name(production.rule):
        symbols = r"[ \t]*".join(map(re.escape, grammar.show(production).split()))
        if found := re.search(
            rf"(?m)^[ \t]*(?:\||%extend[^:\n]*:)(?:.*\|)?[ \t]*({symbols})(?!\w)", grammar.source.text
        ):
            return grammar.source.place(found.start(1))
    return grammar.place_of(production.label)
