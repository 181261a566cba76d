"""A run of a program, and the choice of the engine that answers each question about it.

Runs are repeatable, so changing engines is starting again: from the VM to native code when a job turns out to be
long, and back when native code cannot be exact. Output that was already written is not written twice.
"""

from __future__ import annotations

from _thread import RLock
from collections.abc import Mapping
from time import monotonic

from ..job.job import Handover, Impatient, Job
from ..language.interface import EXECUTED, NOTHING, PARSED
from ..text.errors import EngineError, Error, ParseError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, TypeVar

    from ..api import Language
    from ..job.job import Machine

    T = TypeVar("T")

ENGINES = ("auto", "vm", "native")
LARGE_PROGRAM_BYTES = 150_000  # Lark would take about as long over this as the compiler takes.
PATIENCE_SECONDS = 0.4
LEAST_COMPILE_SECONDS = 10  # Under a time limit, `auto` waits for a compiler that long, or this long if that is more.


class Run:
    """What became of a program."""

    def __init__(self, language: Language, job: Job, engine: str) -> None:
        if engine not in ENGINES:
            raise UsageError(f"the engine is one of {', '.join(ENGINES)}, not {engine!r}")
        self._language, self._job, self._choice = language, job, engine
        self._engine = "native" if engine == "native" else "vm"
        self._may_compile = engine == "auto"
        self._machine: Machine | None = None
        self._stage = NOTHING
        self._seconds_used = 0.0
        self._names = language.results
        self._answers: dict[str, Any] = {}
        self._lock = RLock()

    @property
    def results(self) -> Mapping[str, Any]:
        """The results by name. Each is computed when first read, and raises then if it fails."""
        return Results(lambda: self._names, self._answer)

    @property
    def output(self) -> str:
        """All that the program emitted."""
        return "".join(self._job.output.pieces)

    @property
    def state(self) -> dict[str, Any]:
        """The final state by name, with backends as instances of their classes."""
        if "" not in self._answers:
            self._answers[""] = State(self._ask(EXECUTED, lambda machine: machine.state()))
        return self._answers[""]  # type: ignore[no-any-return]

    @property
    def engine(self) -> str:
        """The engine that answered last: "vm" or "native"."""
        return self._engine

    def __repr__(self) -> str:
        return f"<Run of {self._language.name} on {self._engine}>"

    def _repr_html_(self) -> str:
        return State(self.state)._repr_html_()

    def _begin(self, names: Iterable[str] | None) -> None:
        """Run the program as far as the named results need, or to its end if none are named."""
        interface = self._job.interface
        if names is not None:
            self._names = list(dict.fromkeys(names))
            interface.check_results(self._names)
        if self._may_compile and self._language._builds.is_worth_it(self._job.source.size > LARGE_PROGRAM_BYTES):
            self._go_native()
        needs = (
            EXECUTED if names is None else max((interface.queries[name][0] for name in self._names), default=EXECUTED)
        )
        self._ask(needs, lambda _: None)

    def _answer(self, name: str) -> Any:
        with self._lock:
            if name not in self._answers:
                needs, changes_state = self._job.interface.queries[name]
                if changes_state and "" in self._answers:  # The caller holds the objects of this machine.
                    self._machine = None
                try:
                    self._answers[name] = self._ask(needs, lambda machine: machine.evaluate(name))
                except Error as error:
                    self._answers[name] = error
                # Every result is of the final state, so the next one gets a machine that this one has not touched.
                if changes_state:
                    self._machine = None
            if isinstance(self._answers[name], Error):
                raise self._answers[name]
            return self._answers[name]

    def _ask(self, needs: int, question: Callable[[Machine], T]) -> T:
        with self._lock:
            while True:
                try:
                    return self._attempt(needs, question)
                except Impatient:
                    self._machine = None
                    self._go_native()
                except Handover as handover:
                    self._machine = None
                    if self._choice == "native":
                        message = f"{handover.reason}; only the VM can do that, so use --engine auto or vm"
                        raise self._signed(EngineError(message, handover.place)) from None
                    self._engine, self._may_compile = "vm", False
                except BaseException as error:
                    if self._engine == "native" or self._is_pure():  # It may have stopped halfway through anything.
                        self._machine = None
                    raise self._signed(error) from error.__cause__

    def _attempt(self, needs: int, question: Callable[[Machine], T]) -> T:
        if self._machine is None:
            self._machine, self._stage = self._new_machine(), NOTHING
            self._job.output.rewind()
        machine, began = self._machine, monotonic()
        self._job.start_clock(self._seconds_used)
        self._job.give_up_at = began + PATIENCE_SECONDS if self._can_do_better() else float("inf")
        try:
            if self._stage < needs:
                machine.parse() if needs == PARSED else machine.execute()
                self._stage = needs
            return question(machine)
        finally:
            self._seconds_used += monotonic() - began

    def _new_machine(self) -> Machine:
        if self._engine == "native":
            return self._language._builds.machine(self._job)
        from ..vm.machine import VirtualMachine

        return VirtualMachine(self._language._spec, self._job)

    def _is_pure(self) -> bool:
        return self._language._spec.is_pure

    def _can_do_better(self) -> bool:
        """Whether to leave the VM if it takes long. Compiling must not eat the time that a limit allows."""
        is_hurried = self._job.deadline - monotonic() < 4 * PATIENCE_SECONDS
        return self._engine == "vm" and self._may_compile and self._is_pure() and not is_hurried

    def _go_native(self) -> None:
        is_long = self._seconds_used > 0 or self._job.source.size > LARGE_PROGRAM_BYTES
        try:
            self._language._builds.library(max(self._job.limits.timeout or float("inf"), LEAST_COMPILE_SECONDS))
            self._engine = "native"
        except EngineError as error:
            if is_long:
                self._may_compile = False
                self._job.notify(f"running on the VM, which is slower: {error}")
            return
        self._may_compile = False

    def _signed(self, error: BaseException) -> BaseException:
        if isinstance(error, ParseError):
            from ..grammar.diagnosis import diagnose

            diagnose(error, self._job.source, self._language._spec.grammar)
        if isinstance(error, Error):
            error.engine = self._engine
        return error


class Results(Mapping[str, "Any"]):
    """Results by name, each computed when it is read. The names are asked for each time, as a session's can change."""

    def __init__(self, names: Callable[[], list[str]], answer: Callable[[str], Any]) -> None:
        self._names, self._answer = names, answer

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._answer(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return repr(dict(self))


class State(dict[str, "Any"]):
    """A dict whose entries can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def _repr_html_(self) -> str:
        from ..render.notebook import state_html

        return state_html(self)
