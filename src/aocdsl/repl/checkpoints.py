"""Saved states of a run, taken between its top-level statements.

They are few, and thin out with their distance from the present step. So a step back costs a few milliseconds of replay
however long the run has been, and a long leap costs a small part of its length.

A run cannot go on from the middle of a statement. But its state can be saved there, as a *glimpse*, which is enough to
show that step. The last few steps of a move get one, if they are far from a checkpoint.
"""

from __future__ import annotations

from time import thread_time
from typing import Any, NamedTuple

from ..grammar.tree import Node
from ..job.objects.snapshots import Snapshot
from ..vm.machine import VirtualMachine
from ..vm.meter import Frames

SHORTEST_INTERVAL = 0.005  # Seconds of running between two checkpoints.
INTERVAL_PER_COST = 6  # The interval is also at least this many times what the last checkpoint took to save.
MOST_CHECKPOINTS = 100
FEWEST_CHECKPOINTS = 4
MOST_WORDS = 16_000_000
MOST_GLIMPSES = 32
GLIMPSED_FROM = 0.01  # Seconds of running since a checkpoint.
GLIMPSE_SHARE = 0.25  # What all the glimpses may take, of the time that replaying would.


class Checkpoint(NamedTuple):
    machine: VirtualMachine
    snapshot: Snapshot
    steps: int
    last: Node | None
    entries: int  # How many entries had started to run.


class Glimpse(NamedTuple):
    checkpoint: Checkpoint
    upcoming: Node
    at: Any
    frames: Frames


class Checkpoints:
    """In the order of the run. Only the first may lack a part of the state."""

    def __init__(self) -> None:
        self.saved: list[Checkpoint] = []
        self.seconds_since = 0.0  # How long the run has gone on since the latest checkpoint.
        self.glimpses: dict[int, Glimpse] = {}  # By step.
        self._cost = self._glimpse_cost = 0.0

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

    def glimpse(self, machine: VirtualMachine, entries: int, upcoming: Node, stop_at: int, seconds: float) -> None:
        """Save the state before a step of a move, if the same can be afforded for all of its remaining steps.

        The run has been in its present statements for some `seconds`.
        """
        meter, began = machine.meter, thread_time()
        spared, left = self.seconds_since + seconds, stop_at - meter.actions
        if spared < GLIMPSED_FROM or (left - 1) * self._glimpse_cost > spared * GLIMPSE_SHARE:
            return
        snapshot = machine.snapshot(asks=False, most_words=MOST_WORDS // FEWEST_CHECKPOINTS)
        self._glimpse_cost = thread_time() - began
        if not snapshot.missing:
            checkpoint = Checkpoint(machine, snapshot, meter.actions, meter.last, entries)
            self.glimpses[meter.actions] = Glimpse(checkpoint, upcoming, meter.at, meter.frames)
        glimpses = self.glimpses.values()
        while len(glimpses) > MOST_GLIMPSES or sum(each.checkpoint.snapshot.size for each in glimpses) > MOST_WORDS:
            del self.glimpses[min(self.glimpses)]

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
