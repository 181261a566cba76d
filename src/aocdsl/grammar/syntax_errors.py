"""Parsing a program, and saying in the user's own words why it failed. Both engines' failures are worded here."""

from __future__ import annotations

import gc
import re
from json import dumps

from ..text.errors import ParseError
from ..text.source import Source
from .grammar import Grammar, Mismatch
from .productions import END, Terminal
from .tree import Node

MOST_LISTED = 12
NOUNS = {"INT": "an integer", "NUMBER": "a number", "FLOAT": "a number", "DECIMAL": "a number"}


def parse(grammar: Grammar, source: Source) -> Node:
    """Parse a program, with a final newline if the grammar demands one."""
    mismatches: list[Mismatch] = []
    collecting = gc.isenabled()
    gc.disable()  # Halves the time of a large parse.
    try:
        for ending in grammar.endings:
            try:
                return grammar.parse(source.text + ending)
            except Mismatch as mismatch:
                mismatches.append(mismatch)
                if source.text.find("\n", mismatch.offset) >= 0:
                    break
    finally:
        if collecting:
            gc.enable()
    raise explain(grammar, source, mismatches[0])


def explain(grammar: Grammar, source: Source, mismatch: Mismatch) -> ParseError:
    wanted = describe_all(grammar, mismatch.expected)
    if not source.text.strip():
        return ParseError(f"the program is empty; expected {wanted}", source.place(0))
    if mismatch.last_token is not None:
        return ParseError(f"the program ends too early; expected {wanted} next", source.place(mismatch.last_token))
    found = re.match(r"\w{1,30}|.?", source.text[mismatch.offset : mismatch.offset + 30])
    what = dumps(found[0], ensure_ascii=False) if found and found[0] else "end of line"
    return ParseError(f"unexpected {what}; expected {wanted}", source.place(mismatch.offset))


def describe_all(grammar: Grammar, names: list[str]) -> str:
    words = sorted({describe(grammar.terminals[name]) for name in names if name in grammar.terminals})
    if len(words) > MOST_LISTED:
        words[MOST_LISTED:] = [f"one of {len(words) - MOST_LISTED} more"]
    if END in names:
        words.append("the end of the program")
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "nothing"


def describe(terminal: Terminal) -> str:
    """A terminal as its author wrote it."""
    if terminal.literal == "\n" or (re.fullmatch(terminal.regex, "\n") and not re.fullmatch(terminal.regex, " ")):
        return "a new line"
    if terminal.literal is not None:
        return dumps(terminal.literal, ensure_ascii=False)
    if terminal.name.startswith("__ANON"):
        return f"/{terminal.regex}/"
    name = terminal.name.rpartition("__")[2].lstrip("_")
    if noun := NOUNS.get(name.removeprefix("SIGNED_")):
        return noun
    if choice := re.fullmatch(r"\(\?:(\w+(?:\|\w+)+)\)", terminal.regex):
        return f"{name} ({', '.join(map(dumps, choice[1].split('|')))})"
    return f"{name} (/{terminal.regex}/)" if len(terminal.regex) <= 16 else name
