"""Naming the likely cause of an error: the wrong file, a word processor's characters, a slip of the shift key.

Only the start of a file and the text around the error are looked at, so a large file costs no more than a small one.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches

from ..support.errors import Error, LanguageError, ParseError, Place
from ..support.source import Source
from .grammar import Grammar
from .patterns import try_match
from .productions import Terminal
from .repair import later_errors
from .syntax_errors import describe, quoted

NEARBY = 80
SAMPLE_BYTES = 2000
EARLEY_BYTES = 20_000
EARLEY_SECONDS = 0.3

GRAMMAR = re.compile(r"^(//@ *(param|state|on|result|extends) |\??start[ \t]*:.*\S|%import |%ignore )", re.M)
RULE = re.compile(r"^[ \t]*[?!]*[A-Za-z_]\w*(\{[\w, \t]*\})?[ \t]*(\.[ \t]*[-+]?\d+[ \t]*)?:", re.M)
COLOR_CODES = "this file holds a terminal's colour codes; save it without them"
FENCE = re.compile(r"\s*```")
FENCED = "this starts with a Markdown code fence; remove the ``` lines"

# What word processors and web pages put in place of plain characters: its name, and what was meant.
STAND_INS = {
    **dict.fromkeys("\u201c\u201d\u201e\u201f", ("a curly quote", '"')),
    **dict.fromkeys("\u2018\u2019\u201a\u201b", ("a curly quote", "'")),
    **dict.fromkeys("\u00a0\u2007\u202f", ("a no-break space", " ")),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", ("a typographic dash", "-")),
    "\u00d7": ("a multiplication sign", "x"),
    "\u2190": ("an arrow", "<-"),
    "\u2192": ("an arrow", "->"),
    "\u2194": ("an arrow", "<->"),
    "\ufeff": ("a byte-order mark", ""),
}


def diagnose(error: ParseError, source: Source, grammar: Grammar, deadline: float = float("inf")) -> None:
    """Give a program's first syntax error the later ones, and each its cause. `deadline` is by `monotonic`."""
    add_cause(error, source, grammar)
    head = _head_of(source)
    if not error.others and not _wrong_kind_of_file(head) and "\x1b[" not in head:  # Or all would have that one cause.
        error.others = [*later_errors(error, source, grammar, deadline)]
        for other in error.others:
            _add(other, _slip(other, grammar))


def add_cause(error: ParseError, source: Source, grammar: Grammar) -> None:
    """Add the cause of a syntax error to its message, if one can be seen."""
    if error.place and (head := _head_of(source)).strip():
        cause = _wrong_kind_of_file(head) or _slip(error, grammar)
        _add(error, cause or (COLOR_CODES if "\x1b[" in head else _needs_earley(source, grammar)))


def diagnose_language(error: LanguageError, source: Source) -> None:
    """Add the cause to the message of a language file that does not load, if the file itself is the trouble."""
    place, head = error.place, _head_of(source)
    if place is None or place.file != source.name:
        return
    if source.is_blank:
        error.message = "the language file is empty"
    elif FENCE.match(head):
        _add(error, FENCED)
    elif GRAMMAR.search(source.text) or RULE.search(source.text):
        _add(error, _odd_character(place, whole_line=True))
    else:
        error.message = "this is not a language file: it has no grammar rules; is it a program?"


def _add(error: Error, cause: str | None) -> None:
    if cause and cause not in error.message:
        error.message += f"; {cause}"


def _slip(error: Error, grammar: Grammar) -> str | None:
    assert error.place
    terminals = [terminal for terminal in grammar.terminals.values() if not terminal.ignored]
    slip = _odd_character(error.place) or _wrong_case(error.place, terminals)
    if slip or "ends too early" in error.message:
        return slip
    expected = [terminal for terminal in terminals if describe(terminal) in error.message.partition("expected ")[2]]
    return _near_miss(error.place, expected)


def _head_of(source: Source) -> str:
    return source.data[: min(source.size, SAMPLE_BYTES)].decode("utf-8", "ignore")


def _needs_earley(source: Source, grammar: Grammar) -> str | None:
    if grammar.why_earley or source.size > EARLEY_BYTES or not grammar.earley_accepts(source.text, EARLEY_SECONDS):
        return None
    return (
        "the grammar allows this, but not as LALR reads it, a token at a time: "
        "add `//@ parser earley`, which is slower, or see `aocdsl check`"
    )


def _wrong_kind_of_file(head: str) -> str | None:
    if FENCE.match(head):
        return FENCED
    return "this is a language file, not a program" if GRAMMAR.search(head) else None


def _odd_character(place: Place, whole_line: bool = False) -> str | None:
    """Look at the word where the error is, or on to the line's end after a quote that may have lost its partner."""
    spot = place.column - 1
    before, after = place.text[max(0, spot - NEARBY) : spot], place.text[spot : spot + NEARBY]
    if not whole_line:
        before, after = before.rpartition(" ")[2], after if after[:1] in "\"'" else after.partition(" ")[0]
    if "\x1b[" in before + after:
        return COLOR_CODES
    for char in after + before[::-1]:
        if unicodedata.combining(char):
            return f"this line has an accent stored apart from its letter (U+{ord(char):04X}); type the letter again"
        if found := _stand_in(char):
            name, meant = found
            fix = "delete it" if not meant else "type a plain space" if meant == " " else f"type a plain {meant}"
            return f"this line has {name} (U+{ord(char):04X}); {fix}"
    return None


def _stand_in(char: str) -> tuple[str, str] | None:
    if char.isascii():
        return None if char.isprintable() or char.isspace() else ("a control character", "")
    if char in STAND_INS:
        return STAND_INS[char]
    name, plain = f"the character {unicodedata.name(char, '').lower()}".strip(), unicodedata.normalize("NFKC", char)
    if unicodedata.category(char) == "Cf":
        return "an invisible character", ""
    return (name, " ") if char.isspace() else (name, plain) if plain.isascii() else None


def _wrong_case(place: Place, terminals: list[Terminal]) -> str | None:
    """A keyword in the wrong case may have passed for a name, so the words before the error count too."""
    keywords = {keyword for terminal in terminals for keyword in _keywords(terminal)}
    by_lower_case = {keyword.lower(): keyword for keyword in sorted(keywords)}
    for word, is_at_error in _words(place):
        if word not in keywords and word.lower() in by_lower_case and (is_at_error or len(word) > 1):
            return _suggest(by_lower_case[word.lower()])
    return None


def _near_miss(place: Place, expected: list[Terminal]) -> str | None:
    """What was expected and is spelled much like the word at the error, or would match it in another case."""
    word = next((word for word, is_at_error in _words(place) if is_at_error), "")
    keywords = {keyword.lower(): keyword for terminal in expected for keyword in _keywords(terminal)}
    if len(word) > 2 and (close := get_close_matches(word.lower(), keywords, n=1, cutoff=0.7)):
        return _suggest(keywords[close[0]]) if keywords[close[0]] != word else None
    rest = place.text[place.column - 1 : place.column + NEARBY]
    cased = [terminal for terminal in expected if not try_match(terminal.regex, rest)]
    for terminal in cased if word and rest[:1].isalpha() else []:
        for recased in (rest.lower(), rest.upper()):
            match = try_match(terminal.regex, recased)
            if match and match[0] and not rest.startswith(match[0]) and len(word) <= len(match[0]) + 1:
                return _suggest(match[0])
    return None


def _suggest(text: str) -> str:
    return f"did you mean {quoted(text)}?"


def _keywords(terminal: Terminal) -> list[str]:
    """The words of a literal, or of a choice among literals, unless their case is free."""
    choice = re.fullmatch(r"(?:\(\?:)?(\w+(?:\|\w+)*)\)?", terminal.regex)
    text = terminal.literal or (choice[1] if choice else "")
    return [] if terminal.regex.startswith("(?i") else re.findall(r"[^\W\d_]+", text)


def _words(place: Place) -> Iterator[tuple[str, bool]]:
    """The words of the line up to the error, nearest first, and whether each holds the error."""
    spot = place.column - 1
    words = re.compile(r"[^\W\d_]+").finditer(place.text, max(0, spot - NEARBY), spot + NEARBY)
    return ((word[0], word.end() > spot) for word in reversed(list(words)) if word.start() <= spot)
