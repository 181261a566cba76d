"""A run of a program, and the engine that answers each question about it. `race.py` has the policy of `auto`.

A run goes from the VM to native code by starting again, when its job turns out to be long. Output that was already
written is not written twice. A run that may have an effect outside itself is never started again, so it has one
machine, which answers every question.

A run that can show an object's address, as by the order of a set, is another run when it is started again. So it leaves
the VM only if it has shown nothing.
"""

from __future__ import annotations

from _thread import RLock
from time import monotonic

from ..job.alarm import within_limits
from ..job.job import Job, Limits, Output, TierUp
from ..language.interface import EXECUTED, NOTHING, PARSED
from ..support.errors import Error, LimitError, ParseError, UsageError
from .history import History
from .race import Race

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any, TypeVar

    from ..job.inputs import Inputs
    from ..job.job import Classes, Machine
    from ..support.source import Source
    from ..vm.machine import VirtualMachine
    from ..vm.visitor import StepListener
    from .loaded import Loaded

    T = TypeVar("T")

ENGINES = ("auto", "vm", "native")


def new_job(
    language: Loaded,
    program: Source,
    params: Mapping[str, object],
    limits: Limits,
    output: Output | None = None,
    inputs: Inputs | None = None,
) -> Job:
    job = Job(language.interface, program, language.interface.settle(params), limits, output or Output(), inputs)

    def new_classes(job: Job) -> Classes:
        from ..vm.definitions import ClassDefinitions

        return ClassDefinitions(language.spec, job)

    job.is_repeatable = lambda: job.inputs.is_complete and language.is_repeatable()
    job.new_classes, job.lent = new_classes, language.interface.lent(params)
    return job


def _nothing(machine: Machine) -> None:
    """The question to ask when the program only has to run."""


class Runner:
    def __init__(self, language: Loaded, job: Job, engine: str) -> None:
        if engine not in ENGINES:
            raise UsageError(f"the engine is one of {', '.join(ENGINES)}, not {engine!r}")
        self.language, self.job = language, job
        self.engine = "native" if engine == "native" else "vm"  # The one that answered last.
        self.names = job.interface.shown_results
        self.seconds_used = 0.0  # Of the time limit.
        self._history = History(language, job)
        # It lasts while the VM may yet be left.
        self._race = Race(language, job, self._history) if engine == "auto" else None
        self._machine: Machine | None = None
        self._stage = NOTHING
        self._has_run_natively = self._has_all_names = False
        self._answers: dict[str, Any] = {}
        self._lock = RLock()

    def begin(self, names: Iterable[str] | None = None) -> None:
        """Run the program as far as the named queries need, or to its end if none are named."""
        interface = self.job.interface
        if names is not None:
            self.names = list(dict.fromkeys(names))
            interface.check_results(self.names)
        while self._race and self._race.begins_natively():
            if self._shares_more():
                self._race = Race(self.language, self.job, self._history)
            else:
                self._go_native()
        needs = max((interface.queries[name] for name in self.names if names is not None), default=EXECUTED)
        self._ask(needs, _nothing)
        self._note_times()

    def watch(self, on_step: StepListener) -> VirtualMachine:
        """Have the program run on the VM, which alone can be watched. `run_watched` then takes the steps."""
        from ..vm.machine import VirtualMachine

        self._machine = machine = VirtualMachine(self.language.spec, self.job, on_step)
        return machine

    def run_watched(self) -> None:
        """The results may still come from native code, or from a VM that is not slowed by being watched."""
        engine, race, self.engine, self._race = self.engine, self._race, "vm", None
        try:
            self._attempt(EXECUTED, _nothing)
        except Error as error:
            raise self._signed(error) from error.__cause__
        if engine == "native":
            self._wait_for_library()
            if not self.language.builds.reaches_outside():
                self.engine, self._machine = engine, None
        elif race and self.job.is_repeatable():
            self._race = race
            if self.job.output.is_empty:
                self._machine = None

    def yields_to(self, work: Callable[[], object]) -> bool:
        """Do some work on the caller's own VM. False if it was interrupted, since native code is ready for it."""
        self.job.start_clock()
        if self._race:
            self._race.has_answered = True
        try:
            self._raced(work)
        except TierUp:
            return False
        return True

    def answer(self, name: str) -> Any:
        """A result or a claim, computed once."""
        if name in self.job.interface.parts:
            return self._part(*self.job.interface.parts[name])
        with self._lock:
            if name not in self._answers:
                try:
                    self._answers[name] = self._ask(self.job.interface.queries[name], self._question(name))
                except Error as error:
                    self._answers[name] = error
                self._note_answer()
                self._note_times()
            if isinstance(self._answers[name], Error):
                raise self._answers[name]
            return self._answers[name]

    def state(self, is_given_away: bool = False) -> dict[str, Any]:
        """The final state. If it `is_given_away` to someone who may change it, later results get another."""
        with self._lock:
            state: dict[str, Any] = self._ask(EXECUTED, lambda machine: machine.state())
            self._note_answer()
            if is_given_away:
                self._give_away()
            return state

    def value(self) -> Any:
        """The value of `start`. It may be part of the state."""
        with self._lock:
            value = self._ask(EXECUTED, lambda machine: machine.value())
            self._note_answer()
            if not isinstance(value, int | float | str | None):
                self._give_away()
            return value

    def within_limits(self, work: Callable[[], T]) -> T:
        """Do something with the run's values that may call their code, as printing or drawing them does."""
        if self.job.classes and (self._machine is None or self.engine == "native"):
            return self.job.classes.guarded(work)
        return self._machine.guarded(work) if self._machine else within_limits(self.job, work, self.position)

    def position(self) -> int:
        machine = self._machine
        return machine.position() if machine else 0

    def _part(self, whole: str, index: int) -> Any:
        """One of several results that are computed together. Each gets its own error, for a caller to reword."""
        try:
            return self.answer(whole)[index]
        except Error as error:
            from copy import copy

            raise copy(error) from error.__cause__

    def _question(self, name: str) -> Callable[[Machine], Any]:
        def evaluate(machine: Machine) -> Any:
            self.job.output.rewind(name)
            return machine.evaluate(name)

        return evaluate

    def _give_away(self) -> None:
        if self._machine and self._machine.shares_state and self._may_start_again():
            self._machine = None

    def _note_answer(self) -> None:
        if self._race:
            self._race.has_answered = True

    def _note_times(self) -> None:
        """Once all the results are known."""
        if self._answers.keys() >= set(self.names):
            if self._race and self._race.has_failed:
                self._history.forget()
            else:
                self._history.note()

    def _ask(self, needs: int, question: Callable[[Machine], Any]) -> Any:
        with self._lock:
            while True:
                try:
                    return self._attempt(needs, question)
                except TierUp:
                    self._go_native()
                except BaseException as error:
                    if isinstance(error, LimitError) and self._race and self._race.is_second_try_due():
                        self._go_native()
                        continue
                    if self._stage < needs and self._may_start_again():  # It has stopped halfway.
                        self._machine = None
                    raise self._signed(error) from error.__cause__

    def _attempt(self, needs: int, question: Callable[[Machine], T]) -> T:
        if self._machine and self._machine.is_spent and self._may_start_again():
            self._machine = None
        if self._machine is None:
            self._machine, self._stage = self._new_machine(), NOTHING
        machine, began = self._machine, monotonic()
        self.job.start_clock(self.seconds_used)

        def work() -> T:
            if self._stage < needs:
                self.job.output.rewind()
                machine.parse() if needs == PARSED else machine.execute()
                self._stage = needs
            return question(machine)

        try:
            return self._raced(work)
        finally:
            self.seconds_used += (seconds := monotonic() - began)
            self._history.seconds[self.engine] += seconds

    def _may_start_again(self) -> bool:
        if self.engine == "vm":
            return self.job.is_repeatable()
        return not (
            self._has_run_natively and self.language.builds.is_ready() and self.language.builds.reaches_outside()
        )

    def _shares_more(self) -> bool:
        """Turn to another library if the job may give `eval` or `getattr` a name that the loaded one lacks."""
        if not self._has_all_names:
            if missing := self.language.missing_names(self.job.source, self.job.params):
                self.language = self.language.sharing(missing)
            self._has_all_names = not missing
        return not self._has_all_names

    def _wait_for_library(self) -> None:
        while self.language.builds.wait(on_wait=self.job.begin_waiting) and self._shares_more():
            pass
        self.job.is_waiting = False

    def _new_machine(self) -> Machine:
        if self.engine == "native":
            self._wait_for_library()
            self._has_run_natively = True
            return self.language.builds.machine(self.job)
        from ..vm.machine import VirtualMachine

        return VirtualMachine(self.language.spec, self.job)

    def _raced(self, work: Callable[[], T]) -> T:
        if self._race is None:
            return work()
        with self._race:
            return work()

    def _go_native(self) -> None:
        assert self._race is not None
        self.seconds_used -= self._race.seconds_lost
        self._machine, self.engine, self._race = None, "native", None

    def _signed(self, error: BaseException) -> BaseException:
        if isinstance(error, ParseError):
            self.language.diagnose(error, self.job.source, self.job.deadline)
        if isinstance(error, Error):
            error.engine = self.engine
        return error
