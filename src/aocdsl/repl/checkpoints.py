"""Saved states of a run, taken between its top-level statements.

They are few, and thin out with their distance from the present step. So a step back costs a few milliseconds of replay
however long the run has been, and a long leap costs a small part of its length.
"""

from __future__ import annotations

from time import thread_time
from typing import NamedTuple

from ..grammar.tree import Node
from ..job.objects.snapshots import Snapshot
from ..vm.machine import VirtualMachine

SHORTEST_INTERVAL = 0.005  # Seconds of running between two checkpoints.
INTERVAL_PER_COST = 6  # The interval is also at least this many times what the last checkpoint took to save.
MOST_CHECKPOINTS = 100
FEWEST_CHECKPOINTS = 4
MOST_WORDS = 16_000_000


class Checkpoint(NamedTuple):
    machine: VirtualMachine
    snapshot: Snapshot
    steps: int
    last: Node | None
    entries: int  # How many entries had started to run.


class Checkpoints:
    """In the order of the run. Only the first may lack a part of the state."""

    def __init__(self) -> None:
        self.saved: list[Checkpoint] = []
        self.seconds_since = 0.0  # How long the run has gone on since the latest checkpoint.
        self._cost = 0.0

    @property
    def is_due(self) -> bool:
        return self.seconds_since >= max(SHORTEST_INTERVAL, INTERVAL_PER_COST * self._cost)

    def save(self, machine: VirtualMachine, entries: int) -> Checkpoint:
        began, saved = thread_time(), self.saved
        checkpoint = Checkpoint(machine, machine.snapshot(), machine.meter.actions, machine.meter.last, entries)
        self._cost, self.seconds_since = thread_time() - began, 0
        if not (saved and checkpoint.snapshot.missing):
            saved.append(checkpoint)
        while len(saved) > FEWEST_CHECKPOINTS and (
            len(saved) > MOST_CHECKPOINTS or sum(each.snapshot.size for each in saved) > MOST_WORDS
        ):
            del saved[min(range(1, len(saved) - 1), key=self._loss_without)]
        return checkpoint

    def latest(self, steps: int, entries: int) -> Checkpoint:
        """The last checkpoint at or before a step and an entry. Later ones are dropped."""
        saved = self.saved
        while len(saved) > 1 and (saved[-1].steps > steps or saved[-1].entries > entries):
            saved.pop()
        self.seconds_since = 0
        return saved[-1]

    def _loss_without(self, index: int) -> float:
        """The gap that dropping a checkpoint would leave, divided by its distance from the present step."""
        before, this, after = self.saved[index - 1 : index + 2]
        return (after.steps - before.steps) / (self.saved[-1].steps - this.steps + 1)
