"""Moving through a run. Going back is restoring an earlier checkpoint and replaying from there.

Checkpoints are few, and thin out with their distance from the present step, so a step back costs about a thousand steps
forward however long the run has been, and a long leap costs a small part of its length.
"""

from __future__ import annotations

from math import inf

from ..ir.effects import types_within
from ..text.errors import UsageError
from .snapshots import Snapshot
from .stepper import Stepper, Watch

SHORTEST_INTERVAL = 1000  # Steps between checkpoints. It grows with the state, to keep their cost a small share.
WORDS_PER_STEP = 32
MOST_CHECKPOINTS = 100
FEWEST_CHECKPOINTS = 4
MOST_WORDS = 16_000_000


class Timeline:
    def __init__(self, machine: Stepper) -> None:
        """Start where the machine stands."""
        self.machine = machine
        self.first_step = machine.steps
        self.checkpoints: dict[int, Snapshot] = {}
        self.obstacle = ""  # Why there is no going back.
        self._interval = SHORTEST_INTERVAL
        machine.guarded(lambda: machine.advance(machine.steps))
        machine.guarded(self._save)

    @property
    def is_over(self) -> bool:
        return self.machine.upcoming is None

    def forward(self, steps: float = inf, watch: Watch | None = None, recovers: bool = True) -> None:
        """Take some steps. If one fails or is interrupted, stand before it again, or else end the run."""
        machine, began = self.machine, self.machine.steps
        try:
            machine.guarded(lambda: self._run_to(began + steps, watch))
        except BaseException:
            if machine.upcoming is None and (self.obstacle or not recovers):
                machine.abandon()
                machine.is_halted = True
            elif machine.upcoming is None:
                self.back_to(max(machine.steps - 1, began))
            raise

    def back_to(self, step: int) -> None:
        """Stand after so many steps, which have been taken before."""
        if self.obstacle:
            raise UsageError(f"stepping back is unavailable: {self.obstacle}")
        checkpoint = self.checkpoints[max(each for each in self.checkpoints if each <= step)]
        self.machine.job.deadline = inf
        try:
            self.machine.guarded(checkpoint.restore)
            self.machine.guarded(lambda: self._run_to(step, None))
        except KeyboardInterrupt:
            checkpoint.restore()
            raise

    def _run_to(self, step: float, watch: Watch | None) -> None:
        machine = self.machine
        while machine.steps < step and not self.is_over:
            stop_at = step if self.obstacle else min(step, machine.steps + self._interval)
            machine.advance(stop_at, watch)
            self._save()
            if machine.steps < stop_at:
                break

    def _save(self) -> None:
        if self.obstacle or self.machine.steps in self.checkpoints:
            return
        snapshot = self.machine.snapshot()
        self.obstacle = obstacle_to(snapshot, self.machine)
        self.checkpoints[self.machine.steps] = snapshot
        self._interval = max(SHORTEST_INTERVAL, snapshot.size // WORDS_PER_STEP)
        while len(self.checkpoints) > FEWEST_CHECKPOINTS and (
            len(self.checkpoints) > MOST_CHECKPOINTS
            or sum(each.size for each in self.checkpoints.values()) > MOST_WORDS
        ):
            del self.checkpoints[self._least_missed()]

    def _least_missed(self) -> int:
        """The checkpoint whose loss leaves the smallest gap for its distance from here."""
        now, steps = self.machine.steps, sorted(self.checkpoints)
        neighbours = zip(steps, steps[1:], steps[2:], strict=False)
        return min(((after - before) / abs(now - step), step) for before, step, after in neighbours if step != now)[1]


def obstacle_to(snapshot: Snapshot, machine: Stepper) -> str:
    """Why restoring a snapshot would not undo everything, if it would not."""
    if snapshot.missing:
        return f"{' and '.join(sorted(snapshot.missing))} would need snapshot() and restore() methods"
    spec = machine.spec
    held = {type_ for state in spec.states for type_ in types_within(state.type, spec.fields)}
    reached = (each for action in spec.actions.values() for each in spec.effects.reach(action.function))
    unseen = sorted(each.name for each in reached if each.obstacle and each.owner not in held)
    return f"no snapshot() method covers what {unseen[0]} does" if unseen else ""
