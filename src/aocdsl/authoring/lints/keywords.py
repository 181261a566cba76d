"""Keywords that make no difference to any action, since Lark leaves strings out of the tree."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from ...grammar.lark_details import Piece, Written, WrittenRule
from ...grammar.productions import Terminal, plain_name
from .finding import Finding
from .witnesses import Witnesses

SYNONYMS = [{",", ";", "\n", " ", "\t"}, {"a", "an"}, {"is", "are"}, {"has", "have"}]
NEGATIONS = {"-", "!", "~", "no", "not"}
LONGEST_ABBREVIATION = 4
FIX = (
    "write `!{}` to keep the word as an argument, or give each its own alternative and alias "
    "(the same alias, if they mean the same)"
)


def find_dropped_keywords(witnesses: Witnesses, written: Written, actions: Collection[str]) -> Iterator[Finding]:
    grammar = witnesses.grammar
    acting = {production.rule for production in grammar.productions if production.label in actions}
    below_actions = {plain_name(rule) for parent in acting for rule in witnesses.derivations.reach[parent]}
    for rule in (rule for rule in written.rules if not rule.keeps_tokens):
        seen = [top for top in rule.body.parts if (top.text or rule.name) in actions]
        seen += [top for top in rule.body.parts if not top.text and rule.name in below_actions and top not in seen]
        yield from _alike(witnesses, rule, [top for top in seen if not top.text])
        for part in (part for top in seen for part in top.walk()):
            if part.kind == "choice":
                yield from _alike(witnesses, rule, list(part.parts))
            elif part.kind == "repeat" and part.text == "?":
                yield from _negation(witnesses, rule, part)
    yield from _passed_over(witnesses, actions)


def _alike(witnesses: Witnesses, rule: WrittenRule, alternatives: list[Piece]) -> Iterator[Finding]:
    grammar = witnesses.grammar
    text = grammar.source.text
    by_children: dict[tuple[str, ...], list[list[Piece]]] = defaultdict(list)
    for alternative in alternatives:
        strings = [part for part in alternative.parts if part.kind == "literal" and text[part.span[0]] == '"']
        if strings:
            by_children[tuple(text[slice(*part.span)] for part in alternative.parts if part not in strings)].append(
                strings
            )
    for group in (group for group in by_children.values() if len(group) > 1):
        shared = set.intersection(*({part.text for part in strings} for strings in group))
        telling = [next((part for part in strings if part.text not in shared), strings[0]) for strings in group]
        terminals = _terminals(witnesses, telling)
        words = list(dict.fromkeys(terminal.literal or "" for terminal in terminals))
        if len(words) > 1 and not _mean_the_same(words):
            listed = " | ".join(text[slice(*part.span)] for part in telling)
            place, until = grammar.source.place(telling[0].span[0]), grammar.source.place(telling[-1].span[1])
            program = _program(witnesses, rule, terminals[1].name)
            message = f"the choice {listed} is dropped before any action sees it"
            yield Finding(message, place, FIX.format(rule.name), program, until=until)


def _mean_the_same(words: list[str]) -> bool:
    """Whether they are separators, or forms of one word, as `step` and `steps` are, and `fd` and `forward`."""
    forms = {word.lower() for word in words}
    longest = max(forms, key=len)

    def is_form(word: str) -> bool:
        # One letter more makes another instruction, as in `jz` and `jnz`.
        is_short = word.isalpha() and 1 < len(word) <= min(LONGEST_ABBREVIATION, len(longest) - 2)
        is_singular = len(word) > 2 and longest in (f"{word}s", f"{word}es")
        return word == longest or is_singular or (is_short and bool(re.match(".*".join(word), longest)))

    return any(forms <= group for group in SYNONYMS) or all(map(is_form, forms))


def _negation(witnesses: Witnesses, rule: WrittenRule, option: Piece) -> Iterator[Finding]:
    """Most optional words are only there to be read, but a negation changes the meaning."""
    leaves = [part for part in option.walk() if not part.parts]
    for terminal in _terminals(witnesses, leaves) if len(leaves) == 1 else ():
        if terminal.literal in NEGATIONS:
            yield Finding(
                f'the optional "{terminal.literal}" is dropped before any action sees it',
                witnesses.grammar.source.place(option.span[0]),
                "give the form that has it an alternative and an alias of its own",
                _program(witnesses, rule, terminal.name),
            )


def _passed_over(witnesses: Witnesses, actions: Collection[str]) -> Iterator[Finding]:
    """A `?rule` with one child makes no node. That is meant for a lone child and for one in brackets."""
    for production in witnesses.grammar.productions:
        rule, symbols, children = production.label, production.symbols, production.children
        is_lost = production.collapses and rule in actions and len(children) == 1 and not children[0].is_spliced
        if is_lost and symbols[0].kept != symbols[-1].kept:
            yield Finding(
                f"the action of {rule} is not called for `{witnesses.grammar.show(production)}`, "
                f"since ?{rule} gives way to its one child",
                witnesses.grammar.place_of(rule),
                "remove the `?`, or give that alternative an alias and an action",
                witnesses.program(witnesses.through(production)),
            )


def _terminals(witnesses: Witnesses, literals: list[Piece]) -> list[Terminal]:
    return [each for part in literals for each in witnesses.grammar.terminals.values() if each.regex == part.text]


def _program(witnesses: Witnesses, rule: WrittenRule, terminal: str) -> str | None:
    productions = (each for each in witnesses.grammar.productions if re.match(rf"(__)?{rule.name}(\b|_)", each.rule))
    uses = (each for each in productions if any(symbol.name == terminal for symbol in each.symbols))
    return next(filter(None, (witnesses.program(witnesses.through(each)) for each in uses)), None)
