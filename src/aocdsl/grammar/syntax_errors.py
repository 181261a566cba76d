"""Parsing a program, and saying in the user's own words why it failed. Both engines' failures are worded here."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ..support.collector import collector_paused
from ..support.errors import ParseError, inert
from ..support.source import Source
from .grammar import Grammar
from .productions import END, MISALIGNED, Mismatch, Terminal
from .tree import Node

MOST_LISTED = 12
NOUNS = {"INT": "an integer", "NUMBER": "a number", "FLOAT": "a number", "DECIMAL": "a number"}

Outcome = TypeVar("Outcome")


def parse(grammar: Grammar, source: Source) -> Node:
    return read(grammar, source, grammar.parse)


def parse_text(grammar: Grammar, source: Source, start: str) -> Any:
    """For the built-in `parse`."""
    return read(grammar, source, partial(grammar.parse_from, start, source))


def read(grammar: Grammar, source: Source, parse: Callable[[str], Outcome]) -> Outcome:
    """Parse a program in some way, with a final newline if the grammar demands one."""
    with collector_paused():  # It halves the time of a large parse.
        return _with_an_ending(grammar, source, parse)[1]


def check(grammar: Grammar, source: Source) -> str:
    """Check a program's syntax, and give its text with the ending that the grammar wants."""
    return _with_an_ending(grammar, source, grammar.check)[0]


def _with_an_ending(grammar: Grammar, source: Source, read: Callable[[str], Outcome]) -> tuple[str, Outcome]:
    mismatches: list[Mismatch] = []
    for ending in grammar.endings:
        try:
            return (text := source.text + ending), read(text)
        except Mismatch as mismatch:
            mismatches.append(mismatch.with_traceback(None))  # A traceback would keep the half-built tree.
            if source.text.find("\n", mismatch.offset) >= 0:
                break
    raise explain(grammar, source, mismatches[0])


def explain(grammar: Grammar, source: Source, mismatch: Mismatch) -> ParseError:
    text, offset, wanted = source.text, mismatch.offset, describe_all(grammar, mismatch.expected)
    if not text.strip():
        return ParseError(f"the program is empty; expected {wanted}", source.place(0))
    if mismatch.last_token is not None:
        return ParseError(f"the program ends too early; expected {wanted} next", source.place(mismatch.last_token))
    _, indent, dedent = grammar.options.indent or ("", "", "")
    if mismatch.found in (indent, dedent, MISALIGNED):  # These start where their line does.
        while text.startswith((" ", "\t"), offset):
            offset += 1
    if mismatch.found == MISALIGNED:
        return ParseError("this line's indentation matches none of the blocks that it is in", source.place(offset))
    if mismatch.found == indent:
        return ParseError("unexpected indent: no block starts here", source.place(offset))
    what = quoted(word[0]) if (word := re.match(r"\w+|.", text[offset : offset + 30])) else "end of line"
    is_reserved = word and grammar.is_reserved(word[0]) and set(grammar.options.keywords) & set(mismatch.expected)
    note = f"; {what} is a reserved word" if is_reserved else ""
    return ParseError(f"unexpected {what}; expected {wanted}{note}", source.place(offset))


def describe_all(grammar: Grammar, names: list[str]) -> str:
    words = sorted({describe(grammar.terminals[name]) for name in names if name in grammar.terminals})
    if len(words) > MOST_LISTED:
        words[MOST_LISTED:] = [f"one of {len(words) - MOST_LISTED} more"]
    _, indent, dedent = grammar.options.indent or ("", "", "")
    others = {indent: "an indented block", dedent: "the end of the block", END: "the end of the program"}
    words += [word for name, word in others.items() if name in names]
    if not words:
        words = [f"{name} (which is declared, but which nothing supplies)" for name in names] or ["nothing"]
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(text: str) -> str:
    from json import dumps

    return dumps(text, ensure_ascii=False)


def slashed(regex: str) -> str:
    """A pattern as `/regex/`. Control characters are escaped again, since Lark has unescaped them."""
    return f"/{inert(regex)}/"


def describe(terminal: Terminal) -> str:
    """A terminal as its author wrote it."""
    if terminal.literal == "\n" or (re.fullmatch(terminal.regex, "\n") and not re.fullmatch(terminal.regex, " ")):
        return "a new line"
    if terminal.literal is not None:
        return quoted(terminal.literal)
    if terminal.name.startswith("__ANON"):
        return slashed(terminal.regex)
    name = terminal.name.rpartition("__")[2].lstrip("_")
    if noun := NOUNS.get(name.removeprefix("SIGNED_")):
        return noun
    if choice := re.fullmatch(r"\(\?:(\w+(?:\|\w+)+)\)", terminal.regex):
        return f"{name} ({', '.join(map(quoted, choice[1].split('|')))})"
    return f"{name} ({slashed(terminal.regex)})" if len(terminal.regex) <= 16 else name
