"""One thing that `aocdsl check` has to say."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from ...grammar.places import ACCEPTED
from ...language.code import NodePlace
from ...support.errors import Error, Place, inert, report

# What a place points at, where nothing says more: a string, a regex, a name or number, or else one character.
TOKEN = re.compile(r"""(["'/])(?:\\.|(?!\1)[^\\])+\1|%?\w+|.?""")


class Finding(NamedTuple):
    """An error keeps the language from loading. With a warning it runs, but perhaps not as its author meant.

    A note says what keeps it off the native engine.
    """

    message: str
    place: Place | None
    fix: str = ""
    program: str | None = None  # A tiny program that shows the problem.
    severity: Literal["error", "warning", "note"] = "warning"
    until: Place | None = None  # Just after what it is about, if that is more than one token.

    @property
    def end(self) -> Place | None:
        """Just after the text that it is about."""
        if self.until or not self.place:
            return self.until
        if isinstance(self.place, NodePlace) and self.place.end:
            line, column = self.place.end  # Of a node that goes on over lines, the first is enough.
            return self.place.at_column(column if line == self.place.line else len(self.place.text) + 1)
        token = TOKEN.match(self.place.text, self.place.column - 1)
        return self.place.at_column(token.end() + 1) if token else self.place

    @property
    def is_accepted(self) -> bool:
        """Whether a comment at the end of its line silences it."""
        return self.severity == "warning" and bool(self.place and ACCEPTED.search(self.place.text))

    def __str__(self) -> str:
        lines = [report(Error(self.message, self.place), self.severity)]
        if self.program is not None:
            is_plain = self.program.isprintable() and self.program == self.program.strip() != ""
            lines.append(f"  program: {inert(self.program if is_plain else repr(self.program))}")
        if self.fix:
            lines.append(f"  fix: {inert(self.fix)}")
        return "\n".join(lines)
