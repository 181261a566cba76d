"""Reading tokens as Lark's contextual lexer does: each parser state looks only for the terminals that it can take."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from .productions import END, UNKNOWN, Lexer, Terminal

RawToken = tuple[str, int, int]  # A terminal's name, and the offsets at which its text starts and ends.
Read = Callable[[int, str, int], RawToken]  # Gives the next token, for a parser state, a text and an offset.
Match = Callable[[str, int], re.Match[str] | None]  # Tries one pattern on a text, at an offset.
Compile = Callable[[str], Match]
Settle = Callable[[str, int, int], RawToken]  # Says what a match in a text, from a start to an end, really is.


def pattern_of(terminals: Iterable[Terminal]) -> str:
    return "|".join(f"(?P<{terminal.name}>{terminal.regex})" for terminal in terminals) or "(?!)"


def reader(
    lexers: Mapping[int, Lexer], terminals: Mapping[str, Terminal], compile_: Compile, skips: bool = True
) -> Read:
    """Read with each state's lexer, which is compiled when it is first needed. Ignored text is passed if it `skips`."""
    ignored = {name for name, terminal in terminals.items() if terminal.ignored and skips}
    compiled: dict[int, tuple[Match, dict[str, Settle]]] = {}

    def read(state: int, text: str, offset: int) -> RawToken:
        try:
            match, classifiers = compiled[state]
        except KeyError:
            match, classifiers = compiled[state] = (
                compile_(pattern_of(lexers[state].terminals)),
                settlers(lexers[state]),
            )
        while found := match(text, offset):
            name: str = found.lastgroup  # type: ignore[assignment]
            if name not in ignored:
                return (
                    classifiers[name](text, offset, found.end()) if name in classifiers else (name, offset, found.end())
                )
            offset = found.end()
        return END if offset == len(text) else UNKNOWN, offset, offset

    @cache
    def settlers(lexer: Lexer) -> dict[str, Settle]:
        keywords = dict(lexer.keywords)
        ambiguous = (
            each for each in lexer.terminals if not each.ignored and (each.name in keywords or each.reserved_by)
        )
        return {terminal.name: _settler(terminal.name, keywords, terminals) for terminal in ambiguous}

    return read


def _settler(name: str, keywords: Mapping[str, tuple[Terminal, ...]], terminals: Mapping[str, Terminal]) -> Settle:
    """A name may turn out to be a keyword, and a reserved word to be only the start of a longer name."""
    classify = _classifier(name, keywords.get(name, ()))

    def settle(text: str, start: int, end: int) -> RawToken:
        found = classify(text[start:end])
        for owner in terminals[found].reserved_by:
            if owner != name and (longer := matcher(terminals[owner].regex)(text, start)) and longer.end() > end:
                return _classifier(owner, keywords[owner])(longer[0]), start, longer.end()
        return found, start, end

    return settle


@cache
def _classifier(name: str, keywords: tuple[Terminal, ...]) -> Callable[[str], str]:
    """Gives the first keyword that a text is, or else `name`. Most are plain words, which need no pattern."""

    def first(text: str, candidates: Iterable[Terminal]) -> str:
        for each in candidates:
            if each.literal == text or (not each.is_exact and re.fullmatch(each.regex, text)):
                return each.name
        return name

    exact = {each.literal: first(each.literal, keywords) for each in keywords if each.literal is not None}
    if all(each.is_exact for each in keywords):
        return lambda text: exact.get(text, name)
    match = re.compile(pattern_of(each for each in keywords if not each.is_exact)).fullmatch
    return lambda text: exact.get(text) or (str(found.lastgroup) if (found := match(text)) else name)


@cache
def matcher(regex: str) -> Match:
    return re.compile(regex).match
