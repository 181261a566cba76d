"""Finding every syntax error of a program, by repairing each one and reading on."""

from __future__ import annotations

from ...support.errors import ParseError
from ...support.source import Source
from ..grammar import Grammar
from ..syntax_errors import explain
from .budget import MOST_STEPS
from .search import search

CUT_SHORT = "the search for syntax errors stopped here, so there may be more"


def later_errors(first: ParseError, source: Source, grammar: Grammar, deadline: float) -> list[ParseError]:
    """The errors that follow the one at which an engine stopped."""
    if first.place is None or first.place.line > MOST_STEPS:  # The search would not get as far as the first.
        return []
    attempts = []
    for ending in grammar.endings:
        mismatches, is_all = search(grammar, source.text + ending, deadline)
        errors = [explain(grammar, source, each) for each in mismatches]
        if len(errors) < 2 or errors[0].place != first.place:
            return []
        if not is_all:
            errors[-1].context.append(CUT_SHORT)
        attempts.append(errors[1:])
        if source.text.find("\n", mismatches[-1].offset) >= 0:
            break  # Another ending could mend only the last line.
    return min(attempts, key=len)
