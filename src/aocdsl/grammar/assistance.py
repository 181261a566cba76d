"""Colours and completion for a program that is being typed, in the REPL or in an editor."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

from .grammar import Grammar
from .lexing import matcher
from .productions import Terminal
from .scanner import Lexeme, Scan
from .spellings import spellings

Colour = Literal["comment", "keyword", "name", "number", "operator", "string"]

LONGEST_WORD = 30
NUMBER = re.compile(r"[-+]?(([0-9][0-9_.]*|\.[0-9]+)([eE][-+]?[0-9]+)?|0[xX][0-9a-fA-F_]+|0[bo][0-7_]+)")
STRING = re.compile(r"""[a-zA-Z]{0,2}(["'`]).*\1""", re.DOTALL)


@lru_cache(4096)
def colour(terminal: Terminal, text: str) -> Colour:
    """A grammar does not say what its tokens are for, so this goes by their looks and their names."""
    is_line_end = matcher(terminal.regex)("\n", 0) and not matcher(terminal.regex)("x", 0)
    if terminal.ignored or is_line_end or "COMMENT" in terminal.name:  # A line's end may take the comment before it.
        return "comment"
    if NUMBER.fullmatch(text):
        return "number"
    if spellings(terminal):
        return "keyword" if any(map(str.isalpha, text)) else "operator"
    if STRING.fullmatch(text) or "STRING" in terminal.name:
        return "string"
    return "name" if any(map(str.isalnum, text)) else "operator"


def guessed_lexemes(grammar: Grammar, text: str, offset: int) -> Iterator[Lexeme]:
    """Tokens for where the parser cannot follow, as after a syntax error: the longest match, and a keyword in a tie."""
    terminals = sorted(grammar.terminals.values(), key=lambda each: (-each.priority, not spellings(each)))
    matchers = [(terminal, matcher(terminal.regex)) for terminal in terminals]
    while offset < len(text):
        found = [Lexeme(offset, match.end(), each) for each, read in matchers if (match := read(text, offset))]
        if longest := max(found, key=lambda lexeme: lexeme.end, default=None):
            yield longest
        offset = max(offset + 1, longest.end if longest else 0)


def completions(grammar: Grammar, scan: Callable[[str], Scan], text: str) -> tuple[int, list[str]]:
    """What the parser would take in place of so many characters at the end of a text: the most that begin a token."""

    def accepted(before: str) -> list[str]:
        reading = scan(before)
        terminals = [grammar.terminals[name] for name in reading.expected if name in grammar.terminals]
        words = {word for terminal in terminals for word in spellings(terminal) if word.strip() and word.isprintable()}
        return sorted(words) if reading.stuck_at is None else []

    tail = re.split(r"\s", text[-LONGEST_WORD:])[-1]
    everything = {word.lower() for terminal in grammar.terminals.values() for word in spellings(terminal)}
    for length in range(len(tail), -1, -1):
        before, begun = text[: len(text) - length], tail[len(tail) - length :]
        if not any(word.startswith(begun.lower()) for word in everything):
            continue  # No word starts so, and there is no need to scan.
        words = [word for word in accepted(before) if word.lower().startswith(begun.lower())]
        if not begun and text[-1:].isalpha() and accepted(text + " "):
            words = [f" {word}" if word[0].isalpha() else word for word in words]
        if words and words != [begun]:
            return length, words
    return 0, []
