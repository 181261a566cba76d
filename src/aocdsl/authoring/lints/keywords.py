"""Choices between keywords that no action can tell apart, since Lark leaves strings out of the tree."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from ...language.lark_details import Definition, Part, Written
from .finding import Finding
from .witnesses import Witnesses

SEPARATORS = {",", ";", "\n", " ", "\t"}
FIX = (
    "write `!{}` to keep the word as an argument, or give each its own alternative and alias "
    "(the same alias, if they mean the same)"
)


def find_dropped_keywords(witnesses: Witnesses, written: Written, actions: Collection[str]) -> Iterator[Finding]:
    grammar = witnesses.grammar
    acting = {production.rule for production in grammar.productions if production.label in actions}
    below_actions = {rule.partition("{")[0] for parent in acting for rule in witnesses.derivations.reach[parent]}
    for rule in (rule for rule in written.rules if not rule.keeps_tokens):
        for label, choice in _choices(rule):
            if label in actions or (label == rule.name and label in below_actions):
                yield from _alike(witnesses, rule, choice)


def _choices(rule: Definition) -> Iterator[tuple[str, list[Part]]]:
    """Each set of alternatives that make the same node, with that node's name."""
    yield rule.name, [top for top in rule.body.parts if not top.text]
    for top in rule.body.parts:
        yield from ((top.text or rule.name, list(part.parts)) for part in top.walk() if part.kind == "choice")


def _alike(witnesses: Witnesses, rule: Definition, alternatives: list[Part]) -> Iterator[Finding]:
    grammar = witnesses.grammar
    text = grammar.source.text
    by_children: dict[tuple[str, ...], list[list[Part]]] = defaultdict(list)
    for alternative in alternatives:
        strings = [part for part in alternative.parts if part.kind == "literal" and text[part.span[0]] == '"']
        if strings:
            by_children[tuple(text[slice(*part.span)] for part in alternative.parts if part not in strings)].append(
                strings
            )
    for group in (group for group in by_children.values() if len(group) > 1):
        shared = set.intersection(*({part.text for part in strings} for strings in group))
        telling = [next((part for part in strings if part.text not in shared), strings[0]) for strings in group]
        terminals = [each for part in telling for each in grammar.terminals.values() if each.regex == part.text]
        words = list(dict.fromkeys(terminal.literal or "" for terminal in terminals))
        if len(words) > 1 and not _mean_the_same(words):
            listed = " | ".join(text[slice(*part.span)] for part in telling)
            place = grammar.source.place(telling[0].span[0])
            message = f"the choice {listed} is dropped before any action sees it"
            yield Finding(message, place, FIX.format(rule.name), _program(witnesses, rule, terminals[1].name))


def _mean_the_same(words: list[str]) -> bool:
    """Whether they are separators, or abbreviations of one word, as `fd` is of `forward`."""
    longest = max(words, key=len).lower()
    abbreviate = (len(word) > 1 and word.isalpha() and re.match(".*".join(word.lower()), longest) for word in words)
    return set(words) <= SEPARATORS or all(abbreviate)


def _program(witnesses: Witnesses, rule: Definition, terminal: str) -> str | None:
    productions = (each for each in witnesses.grammar.productions if re.match(rf"(__)?{rule.name}(\b|_)", each.rule))
    uses = (each for each in productions if any(symbol.name == terminal for symbol in each.symbols))
    return next(filter(None, (witnesses.program(witnesses.through(each)) for each in uses)), None)
