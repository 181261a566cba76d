"""The ways past one error, each of a few edits. A parser may notice a mistake late, so they can start before it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..productions import Mismatch
from .budget import Budget
from .edits import boundaries, edits
from .recognisers import ACCEPTED, Point, Recogniser

PROOF = 3  # The tokens that the parser must take after a repair.
SKIP_COST = 4  # In edits. No other repair has so many.
TRAIL = 24  # How many tokens before the error a repair may start.
NEAR = 2  # The same, for a repair whose first edit does not get past the error.
MOST_SITES = 40  # The places at which each further edit is tried.
LONG_LINE = 20  # Tokens
LONGEST_SKIP = 120  # Characters


class Reading(NamedTuple):
    """One way to have read the text so far."""

    trail: tuple[Point, ...]  # Its last few points.
    edits: int = 0
    errors: tuple[Mismatch, ...] = ()

    @property
    def point(self) -> Point:
        return self.trail[-1]

    def earlier(self, count: int) -> list[Reading]:
        """As it was at each of its last few points, the latest first."""
        return [Reading(self.trail[:end], self.edits, self.errors) for end in range(len(self.trail), 0, -1)[:count]]

    def edited(self, path: list[Point], count: int) -> Reading:
        return Reading((*self.trail, *path), self.edits + count, self.errors)


def repairs(parser: Recogniser, stuck: list[Reading], budget: Budget) -> list[Reading]:
    """Readings that get past the place at which these are stuck. If none can, the last line is given up."""
    is_at_end = stuck[0].errors[-1].last_token is not None  # Whatever the end lacks, that is one mistake.
    if not is_at_end and (found := _Repairer(parser, stuck, budget).repairs()):
        return found
    return [stuck[0].edited([Point(len(parser.text), ACCEPTED)], 1 if is_at_end else 2 * SKIP_COST)]


class _Repairer:
    def __init__(self, parser: Recogniser, stuck: list[Reading], budget: Budget) -> None:
        self._parser, self._budget = parser, budget
        self._error = stuck[0].errors[-1].offset
        newline = parser.text.find("\n", self._error)
        self._line_end = len(parser.text) if newline < 0 else newline
        self._is_at_line_start = "\n" in parser.text[stuck[0].point.offset : self._error]
        self._near = stuck[0].trail[-NEAR - 1 :][0].offset
        self._starts = [start for each in stuck for start in each.earlier(TRAIL)]
        self._seen = {each.point for each in self._starts}
        self._proven: list[Reading] = []
        self._on_later_lines: list[Reading] = []  # These may be stuck at the next mistake, so they need no proof.

    def repairs(self) -> list[Reading]:
        sites = self._try_all(self._edits(self._starts), 1)
        if not self._is_one_edit_enough():
            needs_more = not self._proven
            sites = self._try_all(self._edits(sites), 1)
            if needs_more:
                self._try_all(self._edits(sites), 1)
                self._try_all(self._edits(self._try_all(self._skips(), SKIP_COST)), 1)
        return self._proven + self._on_later_lines

    def _is_one_edit_enough(self) -> bool:
        """If one clears the line, more would only hide later mistakes, as by opening a block for a stray `}`."""
        if self._on_later_lines and self._is_at_line_start:  # As when two lines in a row lack their `;`.
            return True
        return any(self._clears_line(each.point) for each in self._proven)

    def _clears_line(self, point: Point) -> bool:
        for _ in range(LONG_LINE):
            self._budget.spend()
            if point.state == ACCEPTED or self._is_on_later_line(point):
                return True
            if not (after := self._parser.step(point)):
                return False
            point = after
        return True

    def _edits(self, sites: list[Reading]) -> Iterator[tuple[Reading, Point]]:
        return ((site, point) for site in sites for point in edits(self._parser, site.point, self._line_end))

    def _skips(self) -> Iterator[tuple[Reading, Point]]:
        """Leave out a stretch around the error, up to the whole of its line."""
        text = self._parser.text
        ends = boundaries(text, self._error, min(self._line_end, self._error + LONGEST_SKIP))
        for end in (*ends, self._line_end, min(self._line_end + 1, len(text))):
            for start in self._starts:
                yield start, self._parser.skip(start.point, max(end, start.point.offset))

    def _try_all(self, changes: Iterator[tuple[Reading, Point]], cost: int) -> list[Reading]:
        """Gives the sites for one more edit, starting with those after the changes that did most good."""
        unproven = []
        for site, point in changes:
            path = self._try(site, point, cost)
            if path and (site.point.offset >= self._near or path[-1].offset > self._error):
                unproven.append((site, path))
        unproven.sort(key=lambda each: -each[1][-1].offset)
        sites = (each for site, path in unproven for each in site.edited(path, cost).earlier(len(path)))
        return list(islice((each for each in sites if self._near <= each.point.offset <= self._line_end), MOST_SITES))

    def _try(self, site: Reading, point: Point | None, cost: int) -> list[Point]:
        """Read on from an edit, and keep it if it is a repair. Gives the points on the way, if it needs more work."""
        path: list[Point] = []
        taken = 0
        while point:
            self._budget.spend()
            if path and point.offset > max(self._error, path[-1].offset):
                taken += 1
            if not taken:
                if point in self._seen:
                    return []
                self._seen.add(point)
            path.append(point)
            if taken == PROOF or point.state == ACCEPTED:
                self._proven.append(site.edited(path, cost))
                return []
            point = self._parser.step(point)
        if self._is_on_later_line(path[-1]):
            self._on_later_lines.append(site.edited(path, cost))
        return path

    def _is_on_later_line(self, point: Point) -> bool:
        if point.offset <= self._error and self._error < self._line_end:
            return False
        return (
            self._line_end < self._parser.peek(point)[1] < len(self._parser.text) or point.offset > self._line_end + 1
        )
