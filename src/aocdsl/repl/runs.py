"""The two ways in which the REPL holds a run: finished, on whichever engine was quickest, or stepped."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from math import inf
from time import monotonic
from typing import Any

from ..check.typed import Spec
from ..engine.race import LARGE_PROGRAM_BYTES, PATIENCE_SECONDS
from ..engine.run import Run
from ..grammar.diagnosis import diagnose
from ..grammar.tree import Node
from ..ir.effects import RERUNS
from ..job.job import Impatient, Output
from ..language.interface import EXECUTED
from ..render.locator import Locator
from ..text.errors import ParseError, UsageError
from ..vm.operations import explain
from .setup import Setup
from .stepper import Stepper, Watch
from .timeline import Timeline
from .transcript import Listener

EXPRESSION = "the expression"  # The name of its query, which no result can have.
PATIENCE_WITHOUT_A_PROGRAM = 2.0


class Finished:
    """A whole run, just as `aocdsl run` makes it."""

    def __init__(self, setup: Setup, listener: Listener | None = None) -> None:
        self.setup = setup
        self._run = _begin(setup, None, listener)
        self.state: dict[str, Any] = self._run.state
        self.output = self.printed = self._run.output

    def result(self, name: str) -> Any:
        return self._run.results[name]

    def evaluate(self, expression: str) -> Any:
        """On the state that is at hand if that is quick, and otherwise by a run of its own, which may compile."""
        language = self.setup.language._with_claims({EXPRESSION: expression})
        spec = language._spec
        if not spec.effects.of(spec.queries[EXPRESSION]) & {RERUNS, "run_block", "run_pc"}:
            asker = _asker(self.setup, spec)
            asker.share(self.state, [self.output])
            asker.job.give_up_at = monotonic() + PATIENCE_SECONDS
            with suppress(Impatient), _untouched(asker):
                return asker.evaluate(EXPRESSION)
        return _begin(self.setup._replace(language=language), [EXPRESSION]).results[EXPRESSION]


class Stepped:
    """A run on the stepper. It begins with its state made and no statements."""

    def __init__(self, setup: Setup, listener: Listener) -> None:
        self.setup = setup
        self.listener = listener
        self._printed = io.StringIO()
        spec = setup.language._spec
        self.machine = Stepper(spec, setup.job(spec, self._print), setup.given_state)
        self.locator = Locator(self.machine.job.source.text)
        self.machine.job.start_clock()
        self.machine.guarded(self.machine.make_state)
        self.timeline = Timeline(self.machine)

    @classmethod
    def paused(cls, setup: Setup, listener: Listener) -> Stepped:
        """A run that stands before the first step of the program."""
        source = setup.program.source
        source.refuse_documents(setup.language._source)
        run = cls(setup, listener)
        try:
            run.machine.parse()
        except ParseError as error:
            diagnose(error, source, setup.language._spec.grammar)
            raise
        run.machine.program = run.machine.statements()
        run.timeline = Timeline(run.machine)
        return run

    @property
    def state(self) -> dict[str, Any]:
        return self.machine.state()

    @property
    def printed(self) -> str:
        """The output up to the furthest step that was ever reached."""
        return self._printed.getvalue()

    @property
    def output(self) -> str:
        return self.printed[: self.machine.emitted]

    def forget_later_output(self) -> None:
        """For when the steps that were taken back will never be taken again."""
        self._printed.seek(self._printed.truncate(self.machine.emitted))

    def forward(self, steps: float = inf, watch: Watch | None = None) -> None:
        self.machine.job.start_clock()
        self.timeline.forward(steps, watch)

    def back(self, steps: int) -> None:
        self.timeline.back_to(max(self.machine.steps - steps, self.timeline.first_step))

    def result(self, name: str) -> Any:
        reads_state = self.setup.language._interface.queries[name][0] == EXECUTED
        if not self.setup.is_live and self.machine.root and (self.timeline.is_over or not reads_state):
            return _begin(self.setup, [name]).results[name]
        return self._answer(self.machine.spec, name)

    def evaluate(self, expression: str) -> Any:
        return self._answer(self.machine.spec.with_queries({EXPRESSION: expression}), EXPRESSION)

    def until(self, expression: str) -> Condition:
        spec = self.machine.spec.with_queries({EXPRESSION: expression})
        return Condition(self.machine, self._asker(spec, EXPRESSION))

    def arriving_at(self, lines: set[int]) -> Watch:
        """A watch that pauses when the run comes to one of these lines, from another or by going round again."""
        machine, line_of = self.machine, self.locator.line_of
        began, first, current = machine.steps, machine.upcoming, line_of(machine.at)

        def arrives(node: Node) -> bool:
            nonlocal first, current
            line = line_of(machine.at)
            if line == current and (node is not first or machine.steps == began):
                return False
            first, current = node, line
            return line in lines

        return arrives

    def _print(self, text: str) -> None:
        """Output that is made again, after going back, is not passed on again."""
        if self.machine.emitted > self._printed.tell():
            self._printed.write(text)
            self.listener(text)

    def _asker(self, spec: Spec, query: str) -> Stepper:
        asker = _asker(self.setup, spec)
        asker.share(self.state, self.machine.pieces, self.machine.pc)
        if RERUNS in spec.effects.of(spec.queries[query]):
            asker.parse()
        return asker

    def _answer(self, spec: Spec, query: str) -> Any:
        asker = self._asker(spec, query)
        if not self.setup.program.pieces and not self.setup.is_live:  # Nobody would wait for an answer about nothing.
            asker.job.give_up_at = monotonic() + PATIENCE_WITHOUT_A_PROGRAM
        try:
            with _untouched(self.machine):
                return asker.evaluate(query)
        except Impatient:
            raise UsageError("there is no program yet") from None


class Condition:
    """A watch that pauses, after at least one step, once an expression holds."""

    def __init__(self, machine: Stepper, asker: Stepper) -> None:
        self._machine, self._asker = machine, asker
        self._began = machine.steps
        self._is_harmless = asker.spec.is_pure and not asker.spec.interface.queries[EXPRESSION][1]
        self.problem = ""  # Why it could not be computed the last time. It may name what does not exist yet.

    def __call__(self, _: Node) -> bool:
        return self._machine.steps != self._began and self.holds()

    def holds(self) -> bool:
        machine = self._machine
        self._asker.share(machine.state(), machine.pieces, machine.pc)
        try:
            with nullcontext() if self._is_harmless else _untouched(machine):
                holds, self.problem = bool(self._asker.ask(EXPRESSION)), ""
        except Exception as error:
            holds, self.problem = False, explain(error)
        return holds


def _begin(setup: Setup, names: list[str] | None, listener: Listener | None = None) -> Run:
    """Like `auto`, except that meeting the language again is no reason to keep a typist waiting for the compiler."""
    language, source = setup.language, setup.program.source
    run = language._prepare(source, setup.params, "auto", setup.limits, Output(listener))
    run._job.notify = setup.advise
    is_built = language._builds._library or language._builds._shortcut
    parsed_so_far = source.size * (1 if names else (len(setup.program.pieces) + 1) // 2)
    if is_built or parsed_so_far > LARGE_PROGRAM_BYTES:
        run._go_native()
    if names:
        run._names = names
    else:
        run._ask(EXECUTED, lambda _: None)
    return run


def _asker(setup: Setup, spec: Spec) -> Stepper:
    """A second machine, for questions about the state of a run. Its language may have further queries."""
    asker = Stepper(spec, setup.job(spec), setup.given_state)
    asker.is_quiet = True
    asker.job.start_clock()
    return asker


@contextmanager
def _untouched(machine: Stepper) -> Iterator[None]:
    """A question may pop a stack or draw a random number, and the run must not notice."""
    snapshot = machine.snapshot(with_backends=False)
    try:
        yield
    finally:
        snapshot.restore()
