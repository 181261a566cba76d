"""The program so far, its run, and its earlier versions. A change that fails leaves all three as they were.

Ordinarily each change runs the whole program afresh, which is why the results are those of one program whatever the
language does. A live setup cannot be run twice, and is carried on instead.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from ..grammar import syntax_errors
from ..job.job import Limits
from ..text.errors import ProgramError, UsageError
from . import live
from .runs import Finished, Stepped
from .setup import Program, Setup
from .snapshots import Snapshot
from .timeline import MOST_WORDS, obstacle_to
from .transcript import Echo, Listener

MOST_UNDONE = 1000
MOST_STEPS_WHEN_EMPTY = 100_000


class Workspace:
    def __init__(self, setup: Setup, listener: Listener, note: Callable[[str], object]) -> None:
        """A setup that has a program begins paused before it."""
        self._listener, self._note = listener, note
        self._first_program = setup.program
        self._history: deque[Program | live.Mark] = deque(maxlen=MOST_UNDONE)
        self._has_warned = False
        self.run: Finished | Stepped = self._begun(setup)
        self._origin = self.stepped().machine.guarded(self._given_objects) if setup.given_state else None

    @property
    def setup(self) -> Setup:
        return self.run.setup

    @property
    def is_paused(self) -> bool:
        return isinstance(self.run, Stepped) and not self.run.timeline.is_over

    def enter(self, entry: str, gap: str | None, name: str = Program().name) -> None:
        """Add an entry after a gap, or with no gap start again from it, and run to the end."""
        old = self.setup.program
        program = Program((entry,), name) if gap is None else Program((*old.pieces, gap + entry))
        setup = self.setup._replace(program=program)
        if setup.is_live:
            self._enter_live(setup, entry)
        else:
            self.run = Finished(setup, Echo("" if gap is None else self.run.printed, self._listener))
            self._history.append(old)

    def undo(self) -> None:
        if not self._history:
            raise UsageError("there is nothing to undo")
        earlier = self._history[-1]
        if isinstance(earlier, Program):
            self.run = self._ended(self.setup._replace(program=earlier), lambda text: None)
        elif earlier.obstacle:
            raise UsageError(f"undo is unavailable: {earlier.obstacle}")
        else:
            earlier.return_to(self.stepped())
        self._history.pop()

    def reset(self) -> None:
        old = self.setup.program
        self._restore_given_objects()
        self.run = self._begun(self.setup._replace(program=self._first_program))
        if self.setup.is_live:
            self._history.clear()
        elif old != self._first_program:
            self._history.append(old)

    def change(self, setup: Setup) -> None:
        """Take another language or other params, and come to the same place in the run."""
        run, was_live = self.run, self.setup.is_live
        has_run = not isinstance(run, Stepped) or run.machine.steps > 0
        if not has_run and (self.is_paused or not setup.program.pieces):
            self.run = self._begun(setup)
        elif was_live and self.is_paused:
            raise UsageError("the steps so far have had effects and cannot be replayed; use :continue or :reset first")
        elif was_live:
            self.run = live.handed_over(self.stepped(), setup)
            self._note("earlier entries have had effects and were not replayed; this applies from now on")
        elif self.is_paused or setup.is_live:
            successor = Stepped.paused(setup, Echo(run.printed, self._listener))
            successor.forward(self.stepped().machine.steps if self.is_paused else float("inf"))
            self.run = successor
        else:
            self.run = self._ended(setup, Echo(run.printed, self._listener))
        if was_live or setup.is_live:
            self._history.clear()

    def stepped(self) -> Stepped:
        """The run on the stepper, which for a finished one means taking all of its steps again."""
        if isinstance(self.run, Finished):
            run = Stepped.paused(self.setup, Echo(self.run.printed, self._listener))
            run.forward()
            self.run = run
        return self.run

    def _begun(self, setup: Setup) -> Finished | Stepped:
        if setup.program.pieces:
            return Stepped.paused(setup, self._listener)
        return self._ended(setup, lambda text: None)

    def _ended(self, setup: Setup, listener: Listener) -> Finished | Stepped:
        """With no program, there is only the state as it is made, unless the language runs an empty one."""
        if setup.program.pieces or (not setup.is_live and _runs_when_empty(setup)):
            return Finished(setup, listener)
        return Stepped(setup, self._listener)

    def _enter_live(self, setup: Setup, entry: str) -> None:
        run = self.stepped()
        if len(setup.program.pieces) == 1:
            setup.language._parse(setup.program.source)
        elif self.is_paused:
            run.forward()
        mark = live.Mark(run)
        is_replacing = len(setup.program.pieces) == 1 and bool(run.setup.program.pieces)
        try:
            if is_replacing:
                self._start_again(run)
            live.carry_on(run, setup, entry)
        except BaseException:
            has_run = run.setup is setup
            mark.return_to(run)
            if mark.obstacle and has_run:
                self._note(f"what the entry did before it stopped is not taken back: {mark.obstacle}")
            raise
        self._remember(mark)
        if len(setup.program.pieces) > 1 and not self._has_warned and live.spans_entries(run.machine.spec):
            self._has_warned = True
            self._note("entries with effects run one at a time, so results may differ from those of one whole program")

    def _start_again(self, run: Stepped) -> None:
        machine = run.machine
        self._restore_given_objects()
        machine.abandon()
        machine.given_state, machine.pieces = dict(run.setup.given_state), []
        machine.guarded(machine.make_state)

    def _given_objects(self) -> Snapshot:
        return Snapshot([], list(self.setup.given_state.values()), self.stepped().machine.plain, asks=True)

    def _restore_given_objects(self) -> None:
        if self._origin and self._origin.missing:
            self._note(f"the host's objects stay as they are: {obstacle_to(self._origin, self.stepped().machine)}")
        elif self._origin:
            self.stepped().machine.guarded(self._origin.restore)

    def _remember(self, mark: live.Mark) -> None:
        if mark.obstacle:
            self._history.clear()
        self._history.append(mark)
        while len(self._history) > 1 and len(self._history) * mark.snapshot.size > MOST_WORDS:
            self._history.popleft()


def _runs_when_empty(setup: Setup) -> bool:
    try:
        syntax_errors.parse(setup.language._spec.grammar, setup.program.source)
        Finished(setup._replace(limits=Limits(max_steps=MOST_STEPS_WHEN_EMPTY)))
    except ProgramError:
        return False
    return True
