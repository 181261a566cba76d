"""The program so far, its run, and its earlier versions. A change that fails leaves all three as they were.

The results are those of one program. An entry carries the run on where that means the same, and otherwise the whole
program runs afresh. A live setup cannot be run again unasked, and is always carried on.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar
from weakref import ref

from ..engine.run import Runner
from ..job.inputs import Inputs
from ..job.job import Limits
from ..job.objects.snapshots import Snapshot
from ..support.errors import ProgramError, UsageError
from . import entries, live, questions
from .checkpoints import MOST_WORDS, Checkpoint
from .entries import Entry
from .finished import FinishedRun
from .questions import EXPRESSION
from .setup import JoinedEntries, Setup
from .timeline import END, Timeline, missing_methods
from .transcript import Echo, Listener

T = TypeVar("T")

MOST_UNDONE = 1000
MOST_STEPS_WHEN_EMPTY = 100_000


class UndoPoint(NamedTuple):
    """What `:undo` needs in order to go back to before an entry."""

    setup: Setup
    known: tuple[int, int]  # How much of its inputs had been read.
    run: Callable[[], Timeline | FinishedRun | None]  # Only a live one is kept, since any other can be made again.
    entries: int
    mark: Checkpoint | None  # Of a live run.


class Workspace:
    def __init__(self, setup: Setup, listener: Listener, note: Callable[[str], object]) -> None:
        """A setup that has a program begins paused before it."""
        self._listener, self._note, self._note_once = listener, note, cache(note)
        self._first_program = setup.program
        self._history: deque[UndoPoint] = deque(maxlen=MOST_UNDONE)
        self.run: Timeline | FinishedRun = self._begun(setup)
        self._origin = self._given_objects()

    @property
    def setup(self) -> Setup:
        return self.run.setup

    @property
    def paused(self) -> Timeline | None:
        return self.run if isinstance(self.run, Timeline) and self.run.upcoming else None

    def close(self) -> None:
        if isinstance(self.run, Timeline):
            self.run.close()

    # Questions.

    def result(self, name: str) -> Any:
        run = self.run
        return run.result(name) if isinstance(run, FinishedRun) else questions.answer(run, run.setup.language, name)

    def evaluate(self, expression: str) -> Any:
        if self.paused and (frame := self.paused.frame):
            return questions.answer_at_line(self.paused, expression, frame)
        run, language = self.run, self.setup.language.with_claims({EXPRESSION: expression})
        return run.evaluate(language) if isinstance(run, FinishedRun) else questions.answer(run, language, EXPRESSION)

    def within_limits(self, work: Callable[[], T]) -> T:
        run = self.run
        return run.runner.within_limits(work) if isinstance(run, FinishedRun) else questions.within_limits(run, work)

    def stepped(self) -> Timeline:
        """The run on the VM, which for a finished one means taking all of its steps again."""
        if isinstance(self.run, FinishedRun):
            self.run = self._paused(self.setup, self.run.printed, END)
        return self.run

    # Changes.

    def enter(self, entry: str, gap: str | None, name: str, context: int) -> Any:
        """Add an entry after a gap, or with no gap start again from it. Run to the end, and give the entry's value.

        The program from the offset `context` on is enough to parse the entry by.
        """
        old = self.setup
        if old.is_live and self.paused:
            self.paused.forward()
        is_replacing = gap is None and bool(old.program.pieces)
        program = JoinedEntries((entry,), name) if gap is None else JoinedEntries((*old.program.pieces, gap, entry))
        setup = old.starting_again(program) if is_replacing else old._replace(program=program)
        point = self._undo_point()
        try:
            if is_replacing:
                self._replace(setup)
            elif not self._carry_on(setup, point, context):
                self._take(self._ended(setup, self._shown()))
        except BaseException:
            old.inputs.forget_beyond(point.known)
            raise
        self._remember(point)
        return self._value(len(program.text) - len(entry))

    def undo(self) -> None:
        if not self._history:
            raise UsageError("there is nothing to undo")
        earlier = self._history[-1]
        run, setup = earlier.run(), self.setup._replace(program=earlier.setup.program, inputs=earlier.setup.inputs)
        if isinstance(run, Timeline) and earlier.mark and (reason := run.why_unreachable(earlier.mark)):
            raise UsageError(f"undo is unavailable: {reason}")
        if isinstance(run, Timeline) and (earlier.mark or run is self.run):
            self._take(run)
            self._history.pop()
            run.take_back(setup, earlier.entries, earlier.mark)
        else:
            self._take(self._ended(setup, None))
            self._history.pop()
        setup.inputs.forget_beyond(earlier.known)

    def reset(self) -> None:
        point = None if self.setup.is_live else self._undo_point()
        self._restore_given_objects()
        self._take(self._begun(self.setup.starting_again(self._first_program)))
        if not point:
            self._history.clear()
        elif point.setup.program != self._first_program:
            self._history.append(point)

    def change(self, setup: Setup) -> None:
        """Take another language or other params, and come to the same place in the run."""
        run, was_live = self.run, self.setup.is_live
        if not setup.program.pieces or (self.paused and not self.paused.steps):
            self._take(self._begun(setup))
        elif was_live and self.paused:
            raise UsageError("the steps so far have had effects and cannot be replayed; use :continue or :reset first")
        elif was_live:
            self._take(live.carried_on(self.stepped(), setup))
            self._note("earlier entries have had effects and were not replayed; this applies from now on")
        elif self.paused:
            self._take(self._paused(setup, run.printed, self.paused.steps))
        else:
            self._take(self._ended(setup, run.printed))
        if was_live or setup.is_live:
            self._history.clear()

    def _take(self, run: Timeline | FinishedRun) -> None:
        if run is not self.run:
            self.close()
            self.run = run

    # Making runs. Output is passed on where it differs from what was `shown`, or not at all if that is None.

    def _begun(self, setup: Setup) -> Timeline | FinishedRun:
        return self._paused(setup, "", 0) if setup.program.pieces else self._ended(setup, "")

    def _paused(self, setup: Setup, shown: str, steps: int) -> Timeline:
        run = Timeline(setup, Echo(shown, self._listener))
        try:
            run.entries.append(run.whole())
            run.forward(steps)
        except BaseException:
            run.close()
            raise
        run.listener = run.listener if run.upcoming else self._listener
        return run

    def _ended(self, setup: Setup, shown: str | None) -> Timeline | FinishedRun:
        listener: Listener = (lambda text: None) if shown is None else Echo(shown, self._listener)
        if setup.program.pieces and not setup.is_live and self._is_native(setup):
            return FinishedRun(setup, listener)
        run = Timeline(setup, listener)
        if not setup.program.pieces and _runs_when_empty(setup):
            run.listener = lambda text: None
            run.run(run.whole())
        elif setup.program.pieces and not _on_the_vm(run, lambda: run.run(run.whole())):
            return FinishedRun(setup, Echo(run.printed, listener))
        run.listener = self._listener
        return run

    def _shown(self) -> str:
        """The output that the user has seen. What an empty program prints is never shown."""
        return self.run.printed if self.setup.program.pieces or not self.stepped().steps else ""

    def _is_native(self, setup: Setup) -> bool:
        """Whether the program extends one that was too slow for the VM, and so would be too slow as well."""
        pieces = self.setup.program.pieces
        return isinstance(self.run, FinishedRun) and setup.program.pieces[: len(pieces)] == pieces

    def _carry_on(self, setup: Setup, point: UndoPoint, context: int) -> bool:
        """Run just the last entry, if that gives what the whole program would, or if nothing else may be done."""
        run = self.run
        if isinstance(run, FinishedRun) or run.upcoming or not (entry := self._addition(run, setup, context)):
            return False
        printed, is_done = "", False
        try:
            run.adopt(setup)
            is_done = _on_the_vm(run, lambda: run.run(entry))
            printed = "" if is_done else run.printed
        finally:
            if not is_done:
                run.take_back(point.setup, point.entries, point.mark, may_restart=not point.mark)
                if point.mark and (reason := missing_methods(point.mark.snapshot.missing)):
                    self._note(f"what the entry did before it stopped is not taken back: {reason}")
        if not is_done:
            self._take(FinishedRun(setup, Echo(printed, self._listener)))
        return True

    def _addition(self, run: Timeline, setup: Setup, context: int) -> Entry | None:
        spec, earlier, text = run.machine.spec, run.setup.program.text, setup.program.text
        if not setup.is_live and (run.machine.has_read_source or entries.passes_meet(spec)):
            return None
        if not earlier:
            return Entry.of(spec, setup.language.parse(setup.program.source)) if setup.is_live else None
        entry = questions.within_limits(run, lambda: entries.added(spec, earlier, text[len(earlier) :], context))
        if setup.is_live and (not entry or run.machine.has_read_source):
            entry = entry or entries.apart(spec, text, len(text) - len(setup.program.pieces[-1]))
            self._note_once("entries with effects run one at a time, so results may differ from those of one program")
        return entry

    def _replace(self, setup: Setup) -> None:
        before = self._given_objects()
        if setup.is_live:
            setup.language.parse(setup.program.source)
        try:
            self._restore_given_objects()
            self._take(self._ended(setup, ""))
        except BaseException:
            if before:
                self.within_limits(before.restore)
            raise

    def _value(self, boundary: int) -> Any:
        run = self.run
        if isinstance(run, FinishedRun) or not entries.echoes(run.machine.spec):
            return None
        progress, last = run.machine.world.progress, run.entries[-1].statements[-1:]
        is_from_entry = last and entries.end_of(last[0]) > boundary and not progress.is_halted
        return progress.value if is_from_entry else None

    # History.

    def _undo_point(self) -> UndoPoint:
        run, setup = self.run, self.setup
        count = len(run.entries) if isinstance(run, Timeline) else 0
        if setup.is_live:
            return UndoPoint(setup, setup.inputs.extent, lambda: run, count, self.stepped().mark())
        return UndoPoint(setup, setup.inputs.extent, ref(run), count, None)

    def _remember(self, point: UndoPoint) -> None:
        run, mark = point.run(), point.mark
        if isinstance(run, Timeline) and mark and run.why_unreachable(mark):
            self._history.clear()
        self._history.append(point)
        while mark and len(self._history) > 1 and len(self._history) * mark.snapshot.size > MOST_WORDS:
            self._history.popleft()

    def _given_objects(self) -> Snapshot | None:
        if not (objects := list(self.setup.given_state.values())):
            return None
        return self.within_limits(lambda: Snapshot(objects, self.stepped().machine.graph))

    def _restore_given_objects(self) -> None:
        if self._origin and self._origin.missing:
            self._note(f"the host's objects stay as they are: {missing_methods(self._origin.missing)}")
        elif self._origin:
            self.within_limits(self._origin.restore)


def _on_the_vm(run: Timeline, work: Callable[[], None]) -> bool:
    """Do some work on the VM, and give False if native code should take over. An entry's value needs the VM."""
    engine = "vm" if run.setup.is_live or entries.echoes(run.machine.spec) else "auto"
    return Runner(run.setup.language, run.job, engine).yields_to(work)


def _runs_when_empty(setup: Setup) -> bool:
    """Whether the empty program has statements, and runs them without failing, reading input or taking long."""
    trial = setup._replace(limits=Limits(max_steps=MOST_STEPS_WHEN_EMPTY), inputs=Inputs(seed=setup.inputs.seed))
    try:
        if not Entry.of(setup.language.spec, setup.language.parse(setup.program.source)).statements or setup.is_live:
            return False
        Runner(setup.language, trial.job(), "vm").begin()
    except ProgramError:
        return False
    return not trial.inputs.lines
