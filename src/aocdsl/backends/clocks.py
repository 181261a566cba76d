from __future__ import annotations

from math import lcm
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .canvas import Canvas

MOST_CANDIDATES = 1 << 16
TIMES_DRAWN = 60
MOST_CLOCKS_DRAWN = 48


class Clocks:
    """Periodic constraints on a time: clocks that each rule out, or insist on, one remainder."""

    def __init__(self) -> None:
        self._forbidden: dict[int, set[int]] = {}  # Remainders, by period.

    def forbid(self, period: int, remainder: int) -> None:
        """Rule out the times that leave `remainder` when divided by `period`."""
        self._remainders(period).add(remainder % period)

    def require(self, period: int, remainder: int) -> None:
        """Rule out all other times."""
        remainders = self._remainders(period)
        for offset in range(1, period):
            remainders.add((remainder + offset) % period)

    def allows(self, time: int) -> bool:
        """Whether no clock rules out a time."""
        return all(time % period not in remainders for period, remainders in self._forbidden.items())

    def first_allowed(self) -> int:
        """The earliest time from 0 on that no clock rules out. It is an error if there is none."""
        if self.allows(0):
            return 0
        # Sieve: the times that survive the clocks taken so far, within the cycle that those clocks share.
        cycle, candidates, whole_cycle = 1, [0], 1
        for period in sorted(self._forbidden):
            longer = lcm(cycle, period) if cycle < 2**60 // period else 0
            if longer and len(candidates) * (longer // cycle) <= MOST_CANDIDATES:
                remainders = self._forbidden[period]
                times = (start + time for start in range(0, longer, cycle) for time in candidates)
                candidates = [time for time in times if time % period not in remainders]
                cycle = longer
            whole_cycle = lcm(whole_cycle, period) if whole_cycle < 2**60 // period else 2**60
        start = 0
        while candidates and (start < whole_cycle or whole_cycle == 2**60):
            for time in candidates:
                if self.allows(start + time):
                    return start + time
            start += cycle
        raise ValueError("there is none, since the clocks rule out every time")

    def draw(self, canvas: Canvas) -> None:
        """A row for each period, with the times that it rules out, over a row of the times that are left."""
        periods, times = sorted(self._forbidden)[:MOST_CLOCKS_DRAWN], range(TIMES_DRAWN)
        rows = [[4 if time % period in self._forbidden[period] else 0 for time in times] for period in periods]
        if periods:
            canvas.pixels(rows)
            rest = ", ..." if len(self._forbidden) > len(periods) else ""
            canvas.text(f"times 0 to {times[-1]} ruled out by periods {', '.join(map(str, periods))}{rest}")
        canvas.pixels([[self.allows(time) for time in times]])
        canvas.text(f"allowed: {', '.join(str(time) for time in times if self.allows(time)) or 'none of these'}")

    def _remainders(self, period: int) -> set[int]:
        if period < 1:
            raise ValueError(f"a period must be positive, not {period}")
        return self._forbidden.setdefault(period, set())
