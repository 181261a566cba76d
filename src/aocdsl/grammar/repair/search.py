"""Looking for the reading of a text that has the fewest errors.

The idea is the CPCT+ of Diekmann and Tratt's "Don't Panic! Better, Fewer, Syntax Errors for LR Parsers": at an error,
find the fewest edits after which the parser takes three more tokens. Here none of those repairs is chosen. They all
read on, and the ones that get furthest are repaired again, so a repair that only puts the trouble off is not heard of.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from ..grammar import Grammar
from ..productions import Mismatch
from .budget import Budget
from .recognisers import ACCEPTED, Point, recogniser
from .repairs import TRAIL, Reading, repairs

MOST_ERRORS = 20
MOST_TIED = 3  # The readings that are repaired, of those that get stuck at one place.
MOST_PLACES = 3  # The places at which readings are repaired, in one round.
MOST_BEHIND = 1000  # Characters, between the furthest of those places and another.
MOST_RIVALS = 4  # The readings that are kept once they have all gone a long way.
FIRST_STRIDE, LONGEST_STRIDE = 16, 4096  # Characters


def search(grammar: Grammar, text: str, deadline: float) -> tuple[tuple[Mismatch, ...], bool]:
    """A text's errors, and whether those are all. Each round gives every reading one more."""
    errors: tuple[Mismatch, ...] = ()
    try:
        race = Race(grammar, text, Budget(deadline))
        readings = [Reading((race.parser.start,))]
        while True:
            ended = race.run(readings)
            if whole := [each for each in ended if each.point.state == ACCEPTED]:
                return whole[0].errors, True
            if len(errors) == MOST_ERRORS:
                return errors, False
            groups = race.leaders(ended)
            errors = groups[0][0].errors
            readings = [reading for group in groups for reading in repairs(race.parser, group, race.budget)]
    except TimeoutError:
        return errors, False


class Race:
    def __init__(self, grammar: Grammar, text: str, budget: Budget) -> None:
        self.parser, self.budget = recogniser(grammar, text, budget), budget

    def run(self, readings: list[Reading]) -> list[Reading]:
        """Take each reading as far as it goes. They keep abreast, so that those which meet can go on as one."""
        ended: list[Reading] = []
        horizon, stride = min((each.point.offset for each in readings), default=0), FIRST_STRIDE
        while readings := _distinct(readings)[: MOST_RIVALS if stride == LONGEST_STRIDE else None]:
            horizon, stride = horizon + stride, min(2 * stride, LONGEST_STRIDE)
            moved = [self._advance(each, horizon) for each in readings]
            ended += (each for each in moved if each.point.offset < horizon)
            readings = [each for each in moved if each.point.offset >= horizon]
        return _distinct(ended)

    def leaders(self, stuck: list[Reading]) -> list[list[Reading]]:
        """The readings that are worth repairing, each with its new error, and grouped by the place of that.

        Those that got furthest come first. They may only have dodged a real mistake, so a few others go on as well.
        """
        groups: dict[int, list[Reading]] = {}
        for reading in stuck:
            groups.setdefault(self.parser.peek(reading.point)[1], []).append(reading)
        furthest = max(groups)
        others = [offset for offset in groups if furthest - MOST_BEHIND <= offset < furthest]
        others.sort(key=lambda offset: (groups[offset][0].edits, -offset))
        places = [furthest, *others][:MOST_PLACES]
        return [[self._with_error(each) for each in groups[offset][:MOST_TIED]] for offset in places]

    def _advance(self, reading: Reading, horizon: int) -> Reading:
        trail, point, step = deque(reading.trail, TRAIL), reading.point, self.parser.step
        while point.offset < horizon and point.state != ACCEPTED and (after := step(point)):
            self.budget.spend()
            trail.append(point := after)
        return Reading(tuple(trail), reading.edits, reading.errors)

    def _with_error(self, reading: Reading) -> Reading:
        found, offset, _ = self.parser.peek(reading.point)
        last_token = None
        if offset == len(self.parser.text):
            starts = (self.parser.peek(point)[1] for point in reversed(reading.trail))
            last_token = next((start for start in starts if start < offset), 0)
        mismatch = Mismatch(offset, self.parser.expected(reading.point.state), last_token, found)
        return reading._replace(errors=(*reading.errors, mismatch))


def _distinct(readings: Iterable[Reading]) -> list[Reading]:
    """Those with the fewest edits first, and only one for each point."""
    by_point: dict[Point, Reading] = {}
    for reading in sorted(readings, key=lambda each: each.edits):
        by_point.setdefault(reading.point, reading)
    return list(by_point.values())
