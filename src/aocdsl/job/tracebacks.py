"""The lines under a failure: the open frames and the action code, which are the same on both engines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ..language.interface import NOWHERE
from ..support import catalog
from ..support.errors import Error, Place, RunError, inert
from ..support.source import Source
from .job import Job

LONGEST_CYCLE = 8
MOST_LINES = 24

AnyError = TypeVar("AnyError", bound=Error)
Frame = tuple[str, int]  # A label, and the position in the program at which it was opened.
Call = tuple[str, Source, int]  # A function's name, its file and the line that it is on.


def add_traceback(
    error: RunError, job: Job, position: int, frames: list[Frame], calls: Iterable[Call], is_own_message: bool
) -> None:
    """Frames and calls come innermost first. A bundled language's own message is all that its user needs."""
    code = _placed(calls)
    if is_own_message and all(map(catalog.is_bundled, {place.file for _, place in code})):
        code = []
    if position == NOWHERE and code:  # It is in the top level, which belongs to no instruction.
        error.place = code[-1][1]
    error.context = frame_lines(frames, job.place) + _lines_of(code)


def code_lines(calls: Iterable[Call]) -> list[str]:
    return _lines_of(_placed(calls))


def _lines_of(code: list[tuple[str, Place]]) -> list[str]:
    lines = {
        (name, place): f"{_at(place)}: in {name}: {inert(place.text[place.column - 1 :].rstrip())}"
        for name, place in set(code)
    }
    return folded([lines[call] for call in code])


def in_order(errors: Iterable[AnyError]) -> list[AnyError]:
    return sorted(errors, key=lambda each: (each.line or 0, each.column or 0))


def blame_text(error: RunError, mistakes: Sequence[Error]) -> None:
    """For a SyntaxError from `parse` that nothing has caught: move the error from that call into the text."""
    first, call = mistakes[0], [f"{_at(error.place)}: in parse"] if error.place else []
    error.message, error.place, error.args = first.message, first.place, first.args
    error.context, error.others = [*call, *error.context], [*mistakes[1:]]


def _placed(calls: Iterable[Call]) -> list[tuple[str, Place]]:
    places: dict[tuple[Source, int], Place] = {}
    found: list[tuple[str, Place]] = []
    for name, source, line in reversed(list(calls)):
        place = places.get((source, line)) or places.setdefault((source, line), place_of_code(source, line))
        if not (name.startswith("<") and found and found[-1][1] == place):  # A comprehension or a lambda on that line.
            found.append(("the file" if name.startswith("<") else name, place))
    return found[::-1]


def frame_lines(frames: list[Frame], place: Callable[[int], Place]) -> list[str]:
    lines = {(label, at): f"{_at(place(at))}: in {inert(label)}" for label, at in set(frames[:1000] + frames[-1000:])}
    return folded([lines.get(each) or f"in {inert(each[0])}" for each in frames])


def folded(lines: list[str]) -> list[str]:
    """Lines, with each run of repeats of a few given once, and with the middle left out if there are still many."""
    kept, index = [], 0
    while index < len(lines):
        for length in range(1, LONGEST_CYCLE + 1):
            cycle, end = lines[index : index + length], index + length
            while lines[end : end + length] == cycle:
                end += length
            if (more := (end - index) // length - 1) >= 3:
                kept += [
                    *cycle,
                    f"... {'the line' if length == 1 else f'the {length} lines'} above, {more:,} more times",
                ]
                index = end
                break
        else:
            kept.append(lines[index])
            index += 1
    half = MOST_LINES // 2
    return kept if len(kept) <= MOST_LINES else [*kept[:half], f"... {len(kept) - 2 * half:,} more", *kept[-half:]]


def _at(place: Place) -> str:
    return f"{inert(place.file.removeprefix(catalog.CARRIED_FILES))}:{place.line}"


def place_of_code(source: Source, line: int) -> Place:
    """Where the Python on a line starts."""
    text = source.place_at(line).text
    return source.place_at(line, len(text) - len(text.lstrip().removeprefix("//@").lstrip()) + 1)
