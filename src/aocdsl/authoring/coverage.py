"""Which alternatives of a grammar some programs reach.

Alternatives are counted as they were written, each side of a `|` once, not as the many expansions that Lark makes of
them. Each rule is turned into a regex over its symbols with a group for each alternative, and matched against the
symbols that the parser found under that rule.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..grammar.grammar import Grammar
from ..grammar.lark_details import Piece, Written, WrittenRule, deriver
from ..grammar.productions import plain_name
from ..support.errors import Place
from .derivations import Derivations

FIRST_LETTER = 0x100  # Symbols are spelled with letters that mean nothing to `re`.


class Alternative(NamedTuple):
    rule: str
    name: str  # Its alias, or else its first token.
    place: Place


class Coverage(NamedTuple):
    total: int
    missed: list[Alternative]


def measure(grammar: Grammar, programs: Iterable[str]) -> Coverage:
    """A base's rules are left out. So are those that `start` never leads to, which `aocdsl check` reports."""
    spelling = _Spelling(grammar)
    sentences: dict[tuple[str, str], set[str]] = {}
    derive = deriver(grammar)
    for program in programs:
        attempts = (derive(program + ending) for ending in grammar.endings)
        for production, names in next(filter(None, attempts), []):
            sentences.setdefault((plain_name(production.rule), production.label), set()).add(spelling.of(names))
    total, missed = 0, []
    for rule in _live_rules(grammar):
        for top in rule.body.parts:
            groups: list[Piece] = []
            regex = re.compile(spelling.alternative(top, rule, groups))
            matches = filter(None, map(regex.fullmatch, sentences.get((rule.name, top.text or rule.name), ())))
            reached = {index for match in matches for index, text in enumerate(match.groups()) if text is not None}
            total += len(groups)
            for index, part in enumerate(groups):
                if index not in reached:
                    place = grammar.source.place(max(part.span[0], rule.offset))
                    missed.append(Alternative(rule.name, part.text or _opening(grammar, part), place))
    return Coverage(total, missed)


def _live_rules(grammar: Grammar) -> Iterator[WrittenRule]:
    live = set(map(plain_name, [grammar.start, *Derivations(grammar).reach[grammar.start]]))
    source = grammar.source
    return (
        rule for rule in Written(grammar).rules if rule.name in live and source.place(rule.offset).file == source.name
    )


def _opening(grammar: Grammar, alternative: Piece) -> str:
    leaves = [part for part in alternative.walk() if part.kind not in ("choice", "sequence", "repeat")]
    if not leaves:
        return "the empty alternative"
    first = grammar.source.text[slice(*leaves[0].span)]
    return f"{first} ..." if len(leaves) > 1 else first


class _Spelling:
    def __init__(self, grammar: Grammar) -> None:
        self.terminals = grammar.terminals
        self.letters: dict[str, str] = {}

    def of(self, names: Iterable[str]) -> str:
        return "".join(
            self.letters.setdefault(plain_name(name), chr(FIRST_LETTER + len(self.letters))) for name in names
        )

    def alternative(self, part: Piece, rule: WrittenRule, groups: list[Piece]) -> str:
        groups.append(part)
        return f"({self._regex(part, rule, groups)})"

    def _regex(self, part: Piece, rule: WrittenRule, groups: list[Piece]) -> str:
        if part.kind == "choice" and len(part.parts) > 1:
            return f"(?:{'|'.join(self.alternative(each, rule, groups) for each in part.parts)})"
        if part.kind in ("choice", "sequence"):
            return "".join(self._regex(each, rule, groups) for each in part.parts)
        if part.kind == "repeat":
            return f"(?:{self._regex(part.parts[0], rule, groups)}){part.text}"
        if part.kind == "literal":
            return f"(?:{'|'.join(self.of(name for name, each in self.terminals.items() if each.regex == part.text))})"
        return "." if part.kind == "range" or part.text in rule.parameters else self.of([part.text])
