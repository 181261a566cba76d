"""Choosing the lexer of each parser state: which terminals it tries, in what order, and which are keywords."""

from __future__ import annotations

import re
import string
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from .patterns import matches_whole
from .productions import LINE_START, NO_STATE, Options, Row, Terminal
from .refusals import can_join

# The states that use a lexer, the terminals that it tries, and for some of those the keywords that they may be.
LexerRecord = tuple[list[int], tuple[str, ...], tuple[tuple[str, tuple[str, ...]], ...]]


def with_keywords(
    terminals: dict[str, Terminal], words: Mapping[str, list[str]], owners: Collection[str]
) -> dict[str, Terminal]:
    """Make whole words of the quoted words that the terminal of a `keywords` could match. `words` are each one's."""

    def marked(terminal: Terminal) -> Terminal:
        regex, reserved_by = terminal.regex, []
        for owner in owners:
            name = terminals[owner].regex
            for word in words[terminal.name]:
                forms = [word, word.lower(), word.upper()] if "(?i" in terminal.regex else [word]
                if any(matches_whole(name, form) for form in forms):
                    reserved_by.append(owner)
                elif last := next(filter(None, (_last_name(name, form) for form in forms)), None):
                    regex = _with_boundary(regex, word, _boundary(name, last))
        return terminal._replace(regex=regex, reserved_by=tuple(dict.fromkeys(reserved_by)))

    return {name: each if each.ignored or name in owners else marked(each) for name, each in terminals.items()}


def _last_name(name: str, word: str) -> str | None:
    """The last word of a keyword that has several, if it could be a name."""
    last = re.split(r"\W", word)[-1]
    is_phrase = last and last != word and (re.match(r"\w", word) or re.search(r"\s", word))
    return last if is_phrase and matches_whole(name, last) else None


def _boundary(name: str, word: str) -> str:
    """A lookahead that fails where a name would go on after a word. It is found by trying the name's pattern."""
    characters = string.ascii_letters + string.digits + string.punctuation
    single = [each for each in characters if matches_whole(name, word + each)]
    ways = [_one_of(single)] if single else []
    for mark in sorted(set(string.punctuation) - set(single)):  # As the hyphen of `[a-z]+(-[a-z]+)*` does.
        if matches_whole(name, word + mark + word[0]):
            ways.append(
                re.escape(mark) + _one_of([each for each in characters if matches_whole(name, word + mark + each)])
            )
    if matches_whole(name, word + "é"):
        ways.append(r"[^\W\x00-\x7f]")
    return f"(?!{'|'.join(ways)})" if ways else ""


def _one_of(characters: list[str]) -> str:
    return f"[{''.join(map(re.escape, characters))}]"


def _with_boundary(regex: str, word: str, boundary: str) -> str:
    """Add a lookahead to one word of a pattern that is a quoted word or a choice of them."""
    return re.sub(rf"{re.escape(re.escape(word))}(?=[|)]|\(\?!|$)", lambda found: found[0] + boundary, regex)


class LexerChooser:
    def __init__(self, terminals: Mapping[str, Terminal], patterns: Mapping[str, Any], options: Options) -> None:
        """`patterns` are Lark's own, by which it orders the terminals."""
        self._terminals, self._patterns, self._options = terminals, patterns, options
        self._places = {name: place for place, name in enumerate(sorted(terminals, key=self._rank))}
        self._reserved = {
            owner: [name for name, each in terminals.items() if owner in each.reserved_by] for owner in options.keywords
        }
        self._takes_whole = cache(matches_whole)

    def lexers(self, rows: list[Row]) -> list[LexerRecord]:
        return [(states, *self._lexer(names)) for names, states in self._wants(rows).items()]

    def _rank(self, name: str) -> tuple[int, bool, int, int, str]:
        """Lark's order, except that a keyword of several words comes before the name that would take its first."""
        terminal, pattern = self._terminals[name], self._patterns[name]
        is_phrase = terminal.regex != pattern.to_regexp()
        return -terminal.priority, not is_phrase, -pattern.max_width, -len(pattern.value), name

    def _wants(self, rows: list[Row]) -> dict[frozenset[str], list[int]]:
        """The states that look for each set of terminals. A token is read at the start, and just after another."""
        terminals, layout = self._terminals, self._options.indent or ()
        always = frozenset([*(name for name, each in terminals.items() if each.ignored), *layout[:1]])

        @cache
        def wanted(shifted: frozenset[str], *lookaheads: frozenset[str]) -> frozenset[str]:
            return frozenset(filter(terminals.__contains__, always.union(shifted, *lookaheads)))

        def wanted_in(state: int) -> frozenset[str]:
            shifts, reductions = rows[state]
            return wanted(frozenset(shifts), *(following for _, following in reductions))

        def entered_by(names: Collection[str]) -> set[int]:
            return {move for shifts, _ in rows for name, move in shifts.items() if move > 0 and name in names}

        # Earley needs its lexer only for `indent`. Otherwise that is for guesses, and may leave out what would clash.
        joined = frozenset(name for name, each in terminals.items() if can_join(each.regex) or (layout and not rows))
        states: dict[frozenset[str], list[int]] = defaultdict(list, {joined: [NO_STATE]})
        for state in sorted({*range(len(self._options.starts))} | entered_by({*terminals, *layout})) if rows else ():
            states[wanted_in(state)].append(state)
        if layout:
            at_line_start = joined & always.union(*map(wanted_in, entered_by(layout))) if rows else joined
            states[at_line_start | always].append(LINE_START)
        return states

    def _lexer(self, names: Collection[str]) -> tuple[tuple[str, ...], tuple[tuple[str, tuple[str, ...]], ...]]:
        order = [self._terminals[name] for name in sorted(names, key=self._places.__getitem__)]
        words = [(each, each.literal) for each in order if each.literal is not None]
        keywords = {
            each.name: [
                word.name
                for word, text in words
                if word.priority == each.priority and self._takes_whole(each.regex, text)
            ]
            for each in order
            if each.literal is None
        }
        flags = {name: self._patterns[name].flags for name in names}
        covered = {word for name, taken in keywords.items() for word in taken if flags[word] <= flags[name]}
        for owner, reserved in self._reserved.items():
            # Of two terminals for one word, the one that this state can take comes first.
            at_hand = [each.name for each in order if owner in each.reserved_by]
            if at_hand or owner in names:
                keywords[owner] = list(dict.fromkeys([*keywords.get(owner, []), *at_hand, *reserved]))
        tried = tuple(each.name for each in order if each.name not in covered)
        return tried, tuple((name, tuple(taken)) for name, taken in sorted(keywords.items()) if taken)
