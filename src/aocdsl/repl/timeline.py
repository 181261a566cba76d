"""A run on the VM that can be carried on with more entries, paused before any step, and taken back.

The run is a coroutine, which pauses in the VM's hook before each step. To go back, it restores a checkpoint and
replays from there. It can also pause before a line of the language's code, in an action or in a result.
"""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from math import inf
from time import thread_time
from types import FrameType
from typing import Any

from ..grammar.tree import Node
from ..job.recursion_limit import recursion_limit
from ..support.errors import ParseError, ProgramError, UsageError
from ..vm.machine import VirtualMachine
from .checkpoints import MOST_GLIMPSES, SHORTEST_INTERVAL, Checkpoint, Checkpoints, Glimpse
from .code_lines import LineWatch, follow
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
        self.upcoming: Node | FrameType | None = None  # The action, or the line of code, that the run is paused before.
        self.results_due: list[Callable[[], None]] = []  # Each examines a result, once the program has ended.
        self.is_asked = False  # Whether what is printed comes from a question, and is no part of the run's output.
        self.can_restart = not (setup.given_state or inherited)
        self._given = {**setup.given_state, **(inherited or {})}
        self._printed = io.StringIO(newline="")
        self._coroutine: Coroutine | None = None
        self._begun = 0  # How many of the entries have started to run.
        self._program: list[Any] = []  # The statements of the entries that have started.
        self._stop_at = END
        self._running_since = 0.0  # When the present statements began, by the clock of the run's thread.
        self._watch: Watch | None = None
        self._line_watch: LineWatch | None = None
        self._examined: tuple[ExitStack, int] | None = None  # What ends an examination, and the program's steps.
        self.job.start_clock()
        self._start()

    @property
    def steps(self) -> int:
        return self._examined[1] if self._examined else self.machine.meter.actions

    @property
    def frame(self) -> FrameType | None:
        """The call in which the run is paused before a line of code."""
        return self.upcoming if isinstance(self.upcoming, FrameType) else None

    @property
    def is_in_result(self) -> bool:
        return self._examined is not None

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
        self.results_due.clear()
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

    def forward(self, steps: int = END, watch: Watch | None = None, line_watch: LineWatch | None = None) -> None:
        """Take some steps. If one fails, go back to just before it, or end the run where that would repeat effects."""
        step, is_in_result = min(self.steps + steps, END), self.is_in_result
        began = self.steps - 1 if self.frame else self.steps
        if self.upcoming and not self._coroutine:  # This is only a glimpse.
            if not (watch or line_watch) and step in self.checkpoints.glimpses:
                return self._show(self.checkpoints.glimpses[step])
            self.replay(self.steps)
        self.job.start_clock()
        try:
            return self._move(step, watch, line_watch)
        except BaseException:
            if not (self.upcoming or is_in_result):
                self._recover(max(self.steps - 1, began))
            raise

    def examine(self, work: Callable[[], None], ending: ExitStack, line_watch: LineWatch) -> None:
        """Do some work after the program's end, such as computing a result, in a way that can pause."""
        self._examined, self._coroutine = (ending, self.steps), self._new_coroutine(work)
        self.forward(line_watch=line_watch)

    def back(self, steps: int) -> None:
        step = max(self.steps - steps, self.checkpoints.saved[0].steps)
        if reason := self.why_unreachable(self.checkpoints.latest(step, END)):
            raise UsageError(f"stepping back is unavailable: {reason}")
        self.results_due.clear()
        if step in self.checkpoints.glimpses:
            self._show(self.checkpoints.glimpses[step])
        else:
            self.replay(step)

    def replay(self, step: int, may_restart: bool = True) -> None:
        """Go to a step that has been reached before, and so needs no time limit."""
        self.close()
        self.checkpoints.glimpses.clear()
        self.job.deadline = self.job.tier_up_at = inf
        checkpoint = self.checkpoints.latest(step, len(self.entries))
        try:
            if checkpoint.snapshot.missing and self.can_restart and may_restart:
                self._start()
            else:
                self._restore(checkpoint)
            self.adopt(self.setup)
            self._move(step)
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
        self.machine.terminal.is_quiet, self.machine.is_running, self.upcoming = False, False, None
        examined, self._examined = self._examined, None
        if examined:
            examined[0].close()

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

    def _show(self, glimpse: Glimpse) -> None:
        self.close()
        self.job.start_clock()
        self._restore(glimpse.checkpoint)
        self.upcoming, self.machine.is_running = glimpse.upcoming, True
        self.machine.meter.at, self.machine.meter.frames = glimpse.at, glimpse.frames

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

    def _move(self, step: int, watch: Watch | None = None, line_watch: LineWatch | None = None) -> None:
        machine = self.machine
        has_ended = not (self._coroutine or self._has_statements()) and self._begun == len(self.entries)
        if has_ended or (isinstance(self.upcoming, Node) and self.steps >= step):
            return
        self._stop_at, self._watch, self._line_watch = step, watch, line_watch
        machine.meter.watched_from = 0 if watch else step - MOST_GLIMPSES
        coroutine = self._coroutine = self._coroutine or self._new_coroutine(self._play)
        with recursion_limit(machine.meter.frames_needed):
            try:
                machine.guarded(coroutine.resume)
            finally:
                try:  # If the wait was cut short, the run pauses at its next step.
                    self._stop_at = machine.meter.watched_from = 0
                    coroutine.wait()
                finally:
                    self._watch = self._line_watch = None
                    if not coroutine.is_paused:
                        self.close()

    def _new_coroutine(self, work: Callable[[], None]) -> Coroutine:
        def followed() -> None:
            follow(self._line_watch, self._before_line)
            work()

        return Coroutine(followed, self.machine.streams)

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
            self._running_since = thread_time()
            if self._has_statements():
                machine.advance(self._program, 1 if is_near_pause else batch)
            else:
                self._begin(self.entries[self._begun])
            seconds = thread_time() - self._running_since
            checkpoints.seconds_since += seconds
            batch = 2 * batch if seconds < SHORTEST_INTERVAL / 4 else max(batch // 4, 1)

    def _begin(self, entry: Entry) -> None:
        self._begun += 1
        self._program += entry.statements
        self.machine.world.progress.value = None
        with self.machine.running():
            self.machine.check(self._program, *entry.checked)

    def _before_step(self, node: Node, *_: object) -> None:
        if 0 <= self._stop_at - self.steps <= MOST_GLIMPSES and not self.setup.is_live:
            self.checkpoints.glimpse(
                self.machine, self._begun, node, self._stop_at, thread_time() - self._running_since
            )
        if self.steps >= self._stop_at or (self._watch and self._watch(node)):
            self._pause(node)

    def _before_line(self, frame: FrameType) -> None:
        with self.machine.world.without_answers():  # Or a look at the state would undo what a result has done so far.
            self._pause(frame)

    def _pause(self, upcoming: Node | FrameType) -> None:
        follow(None, self._before_line)
        self.upcoming = upcoming
        try:
            Coroutine.current().pause()
        finally:
            self.upcoming = None
        follow(self._line_watch, self._before_line)

    def _print(self, text: str) -> None:
        """Output that is made again, after going back, is not passed on again."""
        if self.is_asked:
            self.listener(text)
        elif self.machine.world.progress.emitted > self._printed.tell():
            self._printed.write(text)
            self.listener(text)


def missing_methods(classes: set[str]) -> str:
    return f"{' and '.join(sorted(classes))} would need snapshot() and restore() methods" if classes else ""
