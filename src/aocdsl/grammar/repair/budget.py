"""The bound on a search's work."""

from __future__ import annotations

from time import monotonic

from ...support.clock import thread_time

MOST_STEPS = 1_500_000
MOST_SECONDS = 20  # Of processor time.
STEPS_BETWEEN_CLOCKS = 100


class Budget:
    """Work is counted in steps, about one a token, so that every machine finds the same errors.

    The clocks are for a run's time limit, and for steps that are slow, as with a pattern that backtracks.
    """

    def __init__(self, deadline: float) -> None:
        self._steps = 0
        self._began, self._deadline = thread_time(), deadline

    def spend(self) -> None:
        """Count a step. Raises TimeoutError."""
        if self._steps % STEPS_BETWEEN_CLOCKS == 0 and self._is_spent():
            raise TimeoutError
        self._steps += 1

    def _is_spent(self) -> bool:
        return self._steps >= MOST_STEPS or thread_time() > self._began + MOST_SECONDS or monotonic() > self._deadline
