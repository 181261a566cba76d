"""The one family of exceptions, and the one routine that prints them."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing `typing` would add a fifth to a warm run.
if TYPE_CHECKING:
    from collections.abc import Iterable

EXCERPT_WIDTH = 100


class Place(tuple[str, int, int, str]):
    """A spot in a file, counted from 1, with the text of its line. A `namedtuple` would add a tenth to a warm run."""

    __slots__ = ()

    def __new__(cls, file: str, line: int, column: int, text: str) -> Place:
        return super().__new__(cls, (file, line, column, text))

    def __getnewargs__(self) -> tuple[object, ...]:
        return tuple(self)

    @property
    def file(self) -> str:
        return self[0]

    @property
    def line(self) -> int:
        return self[1]

    @property
    def column(self) -> int:
        return self[2]

    @property
    def text(self) -> str:
        return self[3]

    def at_column(self, column: int) -> Place:
        return Place(self.file, self.line, column, self.text)


class Error(Exception):
    """Anything that aocdsl refuses or fails to do. `file`, `line` and `column` are None where it has no place."""

    exit_code = 1
    is_from_first_pass = False

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.engine: str | None = None
        self.place = place
        self.context: list[str] = []  # Lines for under the excerpt: open frames, and the action code that failed.
        self.others: list[Error] = []  # The later syntax errors, or the later errors of the first pass.

    @property
    def file(self) -> str | None:
        return self.place.file if self.place else None

    @property
    def line(self) -> int | None:
        return self.place.line if self.place else None

    @property
    def column(self) -> int | None:
        return self.place.column if self.place else None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.message}" if self.place else self.message


class UsageError(Error):
    """The request is wrong: an unknown name, a value of the wrong type, a file that cannot be opened."""

    exit_code = 2


class LanguageError(Error):
    """The language file is at fault."""

    exit_code = 3


class UntrustedError(LanguageError):
    """Some code is neither harmless nor trusted. `path` is the file whose trust would let it run, if there is one."""

    def __init__(self, reason: str, place: Place | None = None, path: str | None = None, advice: str = "") -> None:
        super().__init__(f"{reason}, so this needs your trust\n{advice}", place)
        self.reason, self.path = reason, path


class ProgramError(Error):
    """The program or its run is at fault."""


class ParseError(ProgramError):
    """The program is not in the language."""


class RunError(ProgramError):
    """An action or a result failed."""


class LimitError(RunError):
    """The run reached its limit of time, steps, depth or memory."""


class EngineError(Error):
    """The native engine was asked for, and the language cannot be compiled or there is no compiler."""


def report(error: Error, severity: str = "error") -> str:
    """Lay out an error for a terminal: its place, its message, the line and a caret, and what led there."""
    place = error.place
    message = "\n".join(inert(line) for line in error.message.split("\n"))
    heading = f"{severity}: {message}"
    lines = [f"{inert(place.file)}:{place.line}:{place.column}: {heading}", excerpt(place)] if place else [heading]
    return "\n".join([*lines, *(f"  {line}" for line in error.context), *map(report, error.others)])


def excerpt(place: Place, width: int = EXCERPT_WIDTH) -> str:
    """Show a place's line, trimmed to `width` characters around the spot, over a caret."""
    from unicodedata import combining, east_asian_width

    spot = place.column - 1
    start = max(0, min(spot - width // 2, len(place.text) - width))
    end = start + width
    before = ("..." if start else "") + inert(place.text[start:spot].replace("\t", " "))
    after = inert(place.text[spot:end].replace("\t", " ")) + ("..." if end < len(place.text) else "")
    cells = sum(0 if combining(char) else 2 if east_asian_width(char) in "WF" else 1 for char in before)
    return f"  {before}{after}\n  {' ' * cells}^"


def inert(text: str) -> str:
    """Spell out the characters that a terminal would obey or hide."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A suffix for a message, naming the known word nearest to `word`, or nothing."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return f"; did you mean {by_lower_case[nearest[0]]}?" if nearest else ""
