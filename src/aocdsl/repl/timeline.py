"""A run on the VM that can be carried on with more entries, paused before any step, and taken back.

The run is a coroutine, which pauses in the VM's hook before each step. To go back, it restores a checkpoint and
replays from there.
"""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import inf
from time import thread_time
from typing import Any

from ..grammar.tree import Node
from ..job.recursion_limit import recursion_limit
from ..support.errors import ParseError, ProgramError, UsageError
from ..vm.machine import VirtualMachine
from .checkpoints import SHORTEST_INTERVAL, Checkpoint, Checkpoints
from .coroutine import Coroutine
from .entries import Entry
from .setup import Setup
from .transcript import Listener

Watch = Callable[[Node], bool]  # Asked before each step, with its node, whether to pause there.

END = sys.maxsize  # A step that no run reaches.
NEARBY_STEPS = 16


class Timeline:
    def __init__(self, setup: Setup, listener: Listener, inherited: Mapping[str, Any] | None = None) -> None:
        """Begin with the state made, or `inherited` from another run, and with no entries."""
        self.setup, self.listener = setup, listener
        self.job = setup.job(self._print)
        self.job.is_last_query = True  # The REPL restores the state after a query, so the VM need not.
        self.entries: list[Entry] = []
        self.checkpoints = Checkpoints()
        self.upcoming: Node | None = None  # The action that the run is paused before.
        self.is_asked = False  # Whether what is printed comes from a question, and is no part of the run's output.
        self.can_restart = not (setup.given_state or inherited)
        self._given = {**setup.given_state, **(inherited or {})}
        self._printed = io.StringIO(newline="")
        self._coroutine: Coroutine | None = None
        self._begun = 0  # How many of the entries have started to run.
        self._program: list[Any] = []  # The statements of the entries that have started.
        self._stop_at = END
        self._watch: Watch | None = None
        self.job.start_clock()
        self._start()

    @property
    def steps(self) -> int:
        return self.machine.meter.actions

    @property
    def state(self) -> dict[str, Any]:
        return self.machine.state()

    @property
    def printed(self) -> str:
        """The output up to the furthest step that was ever reached."""
        return self._printed.getvalue()

    @property
    def output(self) -> str:
        return self.printed[: self.machine.world.progress.emitted]

    # Entries.

    def whole(self) -> Entry:
        """The setup's program as one entry."""
        try:
            return Entry.of(self.machine.spec, self.machine.tree())
        except ParseError as error:
            self.setup.language.diagnose(error, self.job.source)
            raise

    def adopt(self, setup: Setup) -> None:
        self.setup = setup
        self.machine.adopt(setup.program.source)

    def run(self, entry: Entry) -> None:
        """Run an entry on the caller's thread. After a failure, only `take_back` puts things in order."""
        self.entries.append(entry)
        self._stop_at = self.machine.meter.watched_from = END
        self.machine.guarded(self._play)

    def skip(self, entry: Entry, pc: int, earlier: Timeline) -> None:
        """Start from the end of an entry that an earlier timeline has run, without running it again."""
        self.entries, self._begun, self._program = [entry], 1, list(entry.statements)
        progress, theirs = self.machine.world.progress, earlier.machine.world.progress
        vars(progress).update(vars(theirs), pc=pc, pieces=list(theirs.pieces))
        self.machine.meter.actions, self.can_restart = earlier.steps, False
        self._printed = io.StringIO(earlier.output, newline="")
        self._printed.seek(0, io.SEEK_END)
        self.mark()

    def mark(self) -> Checkpoint:
        """Save the state at the end of the entries, which is from now on as far as `back` goes."""
        self.checkpoints.saved.clear()
        return self.machine.guarded(lambda: self.checkpoints.save(self.machine, self._begun))

    def take_back(self, setup: Setup, count: int, mark: Checkpoint | None, may_restart: bool = True) -> None:
        """Go back to the end of the first `count` entries. Without `may_restart`, restore only what `mark` saved."""
        del self.entries[count:]
        self.setup = setup
        if mark:
            self.checkpoints.saved[:] = [mark]
        self.replay(END, may_restart)
        if not self.upcoming:
            self._forget_later_output()

    # Steps.

    def forward(self, steps: int = END, watch: Watch | None = None) -> None:
        """Take some steps. If one fails, go back to just before it, or end the run where that would repeat effects."""
        began = self.steps
        self.job.start_clock()
        try:
            self._move(min(began + steps, END), watch)
        except BaseException:
            if not self.upcoming:
                self._recover(max(self.steps - 1, began))
            raise

    def back(self, steps: int) -> None:
        step = max(self.steps - steps, self.checkpoints.saved[0].steps)
        if reason := self.why_unreachable(self.checkpoints.latest(step, END)):
            raise UsageError(f"stepping back is unavailable: {reason}")
        self.replay(step)

    def replay(self, step: int, may_restart: bool = True) -> None:
        """Go to a step that has been reached before, and so needs no time limit."""
        self.close()
        self.job.deadline = self.job.tier_up_at = inf
        checkpoint = self.checkpoints.latest(step, len(self.entries))
        try:
            if checkpoint.snapshot.missing and self.can_restart and may_restart:
                self._start()
            else:
                self._restore(checkpoint)
            self.adopt(self.setup)
            self._move(step, None)
        except BaseException:
            if not self.upcoming and self.setup.is_live:
                self._end()
            elif not self.upcoming and (earlier := max(self.steps - 1, 0)) < step:
                self.replay(earlier)
            raise

    def why_unreachable(self, checkpoint: Checkpoint) -> str:
        """Why the run cannot return to a checkpoint, or nothing if it can."""
        missing = checkpoint.snapshot.missing
        if self.can_restart:  # A plugin's object may stand for something that a new one would not put back.
            missing = missing & {cls.__name__ for cls in self.machine.spec.backends.values() if self.setup.is_live}
        return missing_methods(missing)

    def close(self) -> None:
        """Drop whatever is under way, and its thread with it."""
        coroutine, self._coroutine = self._coroutine, None
        if coroutine:
            self._stop_at = self.machine.meter.watched_from = 0
            self.machine.terminal.is_quiet = True
            coroutine.abandon()
            self.machine.terminal.is_quiet, self.upcoming = False, None

    def _start(self) -> None:
        self.machine = machine = VirtualMachine(self.setup.language.spec, self.job, self._before_step, self._given)
        self._begun, self._program = 0, []

        def make_state() -> None:
            with machine.running():
                machine.make_state()

        machine.guarded(make_state)
        self.mark()

    def _restore(self, checkpoint: Checkpoint) -> None:
        self.machine = machine = checkpoint.machine
        machine.meter.actions, machine.meter.last, self._begun = checkpoint.steps, checkpoint.last, checkpoint.entries
        self._program = [each for entry in self.entries[: self._begun] for each in entry.statements]
        machine.guarded(lambda: machine.restore(checkpoint.snapshot))

    def _recover(self, step: int) -> None:
        checkpoint = self.checkpoints.latest(step, END)
        if self.setup.is_live and (checkpoint.steps != step or checkpoint.snapshot.missing):
            self._end()  # Getting back there would run something again.
        else:
            with suppress(ProgramError):
                self.replay(step)
            self._forget_later_output()  # A step that asked for input must show its prompt again.

    def _forget_later_output(self) -> None:
        self._printed.seek(self._printed.truncate(self.machine.world.progress.emitted))

    def _end(self) -> None:
        self._begun, self._program = len(self.entries), [each for entry in self.entries for each in entry.statements]
        self.machine.world.progress.pc = len(self._program)

    def _move(self, step: int, watch: Watch | None) -> None:
        machine = self.machine
        if self.steps >= step if self.upcoming else not self._has_statements() and self._begun == len(self.entries):
            return
        self._stop_at, self._watch, machine.meter.watched_from = step, watch, 0 if watch else step
        coroutine = self._coroutine = self._coroutine or Coroutine(self._play, machine.streams)
        with recursion_limit(machine.meter.frames_needed):
            try:
                machine.guarded(coroutine.resume)
            finally:
                try:  # If the wait was cut short, the run pauses at its next step.
                    self._stop_at = machine.meter.watched_from = 0
                    coroutine.wait()
                finally:
                    self._watch = None
                    if not coroutine.is_paused:
                        self.close()

    def _has_statements(self) -> bool:
        progress = self.machine.world.progress
        return 0 <= progress.pc < len(self._program) and not progress.is_halted

    def _play(self) -> None:
        machine, checkpoints, batch, is_live = self.machine, self.checkpoints, 1, self.setup.is_live
        while self._has_statements() or self._begun < len(self.entries):
            # Near a pause, a checkpoint before each statement spares a step back from having effects again.
            is_near_pause = is_live and self._stop_at - self.steps <= NEARBY_STEPS
            if is_near_pause or checkpoints.is_due:
                checkpoints.save(machine, self._begun)
            began = thread_time()
            if self._has_statements():
                machine.advance(self._program, 1 if is_near_pause else batch)
            else:
                self._begin(self.entries[self._begun])
            seconds = thread_time() - began
            checkpoints.seconds_since += seconds
            batch = 2 * batch if seconds < SHORTEST_INTERVAL / 4 else max(batch // 4, 1)

    def _begin(self, entry: Entry) -> None:
        self._begun += 1
        self._program += entry.statements
        self.machine.world.progress.value = None
        with self.machine.running():
            self.machine.check(self._program, *entry.checked)

    def _before_step(self, node: Node, *_: object) -> None:
        if self.steps >= self._stop_at or (self._watch and self._watch(node)):
            self.upcoming = node
            try:
                Coroutine.current().pause()
            finally:
                self.upcoming = None

    def _print(self, text: str) -> None:
        """Output that is made again, after going back, is not passed on again."""
        if self.is_asked:
            self.listener(text)
        elif self.machine.world.progress.emitted > self._printed.tell():
            self._printed.write(text)
            self.listener(text)


def missing_methods(classes: set[str]) -> str:
    return f"{' and '.join(sorted(classes))} would need snapshot() and restore() methods" if classes else ""
