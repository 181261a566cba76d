"""The tokens of a language file, in its grammar and in its code. No text is too broken to have them."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from pygments.lexers.python import PythonLexer
from pygments.token import Token

from ...language.lines import MARKED
from ..draft import Draft, Span
from .layout import ACTIONS, Part, span_of

GRAMMAR = re.compile(
    r"""
      (?P<comment> (?://|\#).* )
    | (?P<string> "(?:\\.|[^"\\\n])*"?i? )
    | (?P<regexp> /(?:\\.|[^/\\\n])*/[imslux]* | /(?:\\.|[^/\\])*/[imslu]*x[imslu]* )
    | (?P<keyword> %\w* )
    | (?P<number> (?<!\w)-?[0-9]+ )
    | (?P<symbol> \w+ )
    | (?P<operator> ->|\.\.|[|?*+~!:] )
    """,
    re.VERBOSE,
)
PYTHON = {  # The first that fits.
    Token.Comment: "comment",
    Token.Literal.String.Interpol: "operator",
    Token.Literal.String: "string",
    Token.Literal.Number: "number",
    Token.Operator.Word: "keyword",
    Token.Operator: "operator",
    Token.Keyword: "keyword",
    Token.Name: "name",
}
LEXER = PythonLexer()


class Word(NamedTuple):
    span: Span
    kind: str  # A colour; or "name" in code, "symbol" in the grammar, and "action" for what follows `on` or `before`.


def words_of(draft: Draft, parts: list[Part]) -> list[Word]:
    words = [*_grammar_words(draft), *(word for part in parts for word in _part_words(draft, part))]
    covered = {line.number for part in parts for line in part.lines}
    for number, text in enumerate(draft.lines, 1):
        if mark := MARKED.match(text):
            end = draft.offset(number, mark.end())
            words.append(Word(Span(end - len("//@"), end), "comment"))
            if number not in covered and text[mark.end() :].strip():
                words.append(Word(Span(draft.offset(number, text.index("#")), draft.line_at(end).end), "comment"))
    return sorted(words)


def _grammar_words(draft: Draft) -> Iterator[Word]:
    text = "\n".join(" " * len(line) if MARKED.match(line) else line for line in draft.lines)
    return (Word(Span(*found.span()), str(found.lastgroup)) for found in GRAMMAR.finditer(text))


def _part_words(draft: Draft, part: Part) -> Iterator[Word]:
    start, own = part.span.start, []
    if part.word:
        own.append(Word(Span(start, start + len(part.word)), "keyword"))
    if part.word in (*ACTIONS, "parser") and part.name:
        own.append(Word(part.name, "keyword" if part.word == "parser" else "action"))
    for line in part.lines[1:] if part.word == "example" else ():
        span = span_of(draft, line.stripped())
        if part.is_quoted(line):
            own += Word(Span(span.start, span.start + 1), "operator"), Word(Span(span.start + 1, span.end), "string")
        elif re.match(r"""fails\s+["']""", draft[span]):
            own.append(Word(Span(span.start, span.start + len("fails")), "keyword"))
    yield from own

    # Pygments is shown the code where it stands, with blanks in place of all else.
    code = [char if char == "\n" else " " for char in draft[part.span]]
    for line in (part.lines[0].stripped(), *part.lines[1:]):
        span = span_of(draft, line)
        code[span.start - start : span.end - start] = line.text
    for span, _ in own:
        code[span.start - start : span.end - start] = " " * (span.end - span.start)
    yield from _python_words("".join(code), start)


def _python_words(code: str, start: int) -> Iterator[Word]:
    for kind, run in groupby(LEXER.get_tokens_unprocessed(code + "\n"), lambda token: _kind_of(token[1])):
        offsets, _, texts = zip(*run, strict=True)
        # A string may go on over lines, and over their marks. A module's name may have dots.
        for piece in re.finditer(r"\w+" if kind == "name" else r"\S(?:.*\S)?", "".join(texts)) if kind else ():
            span = Span(start + offsets[0] + piece.start(), start + offsets[0] + piece.end())
            yield Word(span, "keyword" if kind == "name" and keyword.iskeyword(piece[0]) else kind)


@cache
def _kind_of(token: Any) -> str:
    return next((kind for family, kind in PYTHON.items() if token in family), "")
