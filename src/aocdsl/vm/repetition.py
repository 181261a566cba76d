"""`repeat`: running a block many times, and skipping whole cycles once the state recurs."""

from __future__ import annotations

from collections.abc import Callable
from operator import index
from time import perf_counter
from typing import Any

from ..job.objects.graph import Opaque
from .meter import Meter

FEWEST_REPEATS_TO_SKIP = 16
FREE_MARKS = 100_000


class Repeater:
    def __init__(self, meter: Meter, fingerprint: Callable[[object], list[Any]], is_exact: bool) -> None:
        """Comparing states may take half of a run's time. If it `is_exact`, the budget is by rounds, not by a clock."""
        self._meter, self._fingerprint, self._is_exact = meter, fingerprint, is_exact
        self._began = perf_counter()
        self._seconds = self._latest_seconds = 0.0  # What all looks at the state have taken, and the latest one.

    def __call__(self, body: Callable[[], object], times: int) -> None:
        """The state is compared with the first one seen and with a recent one, as in Brent's algorithm."""
        marks: list[tuple[int, list[Any]]] = []
        done, gap, looked, is_looking = 0, 1, 0, (times := index(times)) >= FEWEST_REPEATS_TO_SKIP
        since = perf_counter()
        while done < times:
            if is_looking and self._has_looked_enough(looked, done, since):
                gap *= 2
            elif is_looking and (current := self._look(body)) is None:
                is_looking = False
            elif is_looking and current is not None:
                gap, looked, since = max(1, gap // 2), looked + len(current), perf_counter()
                if period := next((done - when for when, mark in marks if mark == current), 0):
                    times, is_looking = done + (times - done) % period, False
                elif not marks or done >= 2 * marks[-1][0]:
                    marks[1:] = [(done, current)]
            for _ in range(min(gap, times - done) if is_looking else times - done):
                self._meter.tick()
                body()
                done += 1

    def _has_looked_enough(self, marks: int, rounds: int, since: float) -> bool:
        """Inner loops can use up the run's budget, so a loop also earns a look by running for as long as one takes."""
        if self._is_exact:
            return marks > FREE_MARKS + 100 * rounds
        now = perf_counter()
        return self._seconds > (now - self._began) / 2 and self._latest_seconds > now - since

    def _look(self, body: object) -> list[Any] | None:
        began = perf_counter()
        try:
            return self._fingerprint(body)
        except Opaque:
            return None
        finally:
            self._latest_seconds = perf_counter() - began
            self._seconds += self._latest_seconds
