"""`parse`: reading a further text with the language's own grammar. `compiler/stdlib/builtins/texts.py` is its twin."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..grammar import syntax_errors
from ..grammar.grammar import Grammar
from ..job.tracebacks import in_order
from ..support.errors import Error, ParseError
from ..support.source import Source

MISTAKES = "@mistakes"  # Of a SyntaxError from `parse`: all that is wrong with the text.


def tree_of(grammar: Grammar, text: object, start: str, filename: str) -> Any:
    if not isinstance(text, str):
        raise TypeError(f"parse() takes a str, not {type(text).__name__}")
    if start not in grammar.options.starts:
        raise ValueError(f"parse() can start from {start} only where that is written out in a call")
    try:
        return syntax_errors.parse_text(grammar, Source(filename, text).verbatim_if(grammar.options.verbatim), start)
    except ParseError as error:
        mistake = syntax_error([error.with_traceback(None)])
    raise mistake


def syntax_error(errors: Iterable[Error]) -> SyntaxError:
    mistakes = in_order(errors)
    first = mistakes[0]
    error = SyntaxError(first.message, (first.file, first.line, first.column, first.place and first.place.text))
    vars(error)[MISTAKES] = mistakes
    return error
