"""What a grammar defines or declares to no effect."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...grammar.grammar import Grammar
from ...grammar.lark_details import Written
from ...grammar.places import find
from ...grammar.productions import plain_name
from ..derivations import Derivations
from .finding import Finding


def find_unused_rules(grammar: Grammar, written: Written, derivations: Derivations) -> Iterator[Finding]:
    live = {plain_name(rule) for rule in derivations.by_rule}
    endless = derivations.by_rule.keys() - derivations.shortest.keys()
    for rule in written.rules:
        place = grammar.source.place(rule.offset)
        if rule.name not in live:
            yield Finding(
                f"rule {rule.name} is unused: {grammar.start} never leads to it",
                place,
                "use it in a rule, or remove it",
            )
        elif rule.name in endless and rule.name in derivations.reach[rule.name]:
            yield Finding(
                f"rule {rule.name} never ends, so nothing matches it", place, "add an alternative that ends it"
            )
    bodies = [*(each.body for each in (*written.rules, *written.terminals)), *written.ignores]
    mentioned = {part.text for body in bodies for part in body.walk()}
    for terminal in written.terminals:
        if terminal.name not in mentioned and terminal.name not in grammar.terminals:
            place = grammar.source.place(terminal.offset)
            yield Finding(f"terminal {terminal.name} is unused", place, "use it in a rule, or remove it")


def find_unsupplied_terminals(grammar: Grammar) -> Iterator[Finding]:
    used = {symbol.name for each in grammar.productions for symbol in each.symbols if symbol.is_terminal}
    for name in sorted(used - set(grammar.token_names)):
        is_layout = "DENT" in name and not grammar.options.indent
        yield Finding(
            f"{name} is declared, but nothing supplies it, so what needs it never matches",
            find(grammar.source, rf"%declare\b.*?\b({re.escape(name)})\b", rf"\b({re.escape(name)})\b"),
            "name your terminals in `//@ indent NEWLINE INDENT DEDENT`" if is_layout else "give it a pattern instead",
        )
