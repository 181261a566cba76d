"""The two ways in which the REPL holds a run: finished, on whichever engine was quickest, or stepped."""

from __future__ import annotations

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from itertools import accumulate
from math import inf
from typing import Any

from ..errors import LimitError, UsageError
from ..interface import EXECUTED
from ..job import Limits, Output
from ..language.effects import RERUNS
from ..language.spec import Spec
from ..language.tree import Node
from ..run import Run
from ..vm.operations import explain
from .setup import Listener, Setup
from .stepper import Stepper, Watch
from .timeline import Timeline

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
        language = self.setup.language._with_claims({EXPRESSION: expression})
        return _begin(self.setup._replace(language=language), [EXPRESSION]).results[EXPRESSION]


class Stepped:
    """A run on the stepper. It begins with its state made and no statements."""

    def __init__(self, setup: Setup, listener: Listener) -> None:
        self.setup = setup
        self.listener = listener
        self._printed = io.StringIO()
        self.machine = Stepper(setup.language._spec, setup.job(self._print), setup.given_state)
        self.machine.job.start_clock()
        self.machine.guarded(self.machine.make_state)
        self.timeline = Timeline(self.machine)

    @classmethod
    def paused(cls, setup: Setup, listener: Listener) -> Stepped:
        """A run that stands before the first step of the program."""
        run = cls(setup, listener)
        run.machine.parse()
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
        self.machine.job.output.written = self._printed.seek(self._printed.truncate(self.machine.emitted))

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
        is_harmless = not spec.interface.queries[EXPRESSION][1] and spec.is_pure
        return Condition(self.machine, self._asker(spec), nullcontext if is_harmless else self._untouched)

    def arriving_at(self, lines: set[int]) -> Watch:
        """A watch that pauses when the run comes to one of these lines, from another or by going round again."""
        machine, line_of = self.machine, self.line_of
        began, first, current = machine.steps, machine.upcoming, line_of(machine.at)

        def arrives(node: Node) -> bool:
            nonlocal first, current
            line = line_of(machine.at)
            if line == current and (node is not first or machine.steps == began):
                return False
            first, current = node, line
            return line in lines

        return arrives

    @cached_property
    def line_of(self) -> Callable[[int], int]:
        ends = list(accumulate(len(line) + 1 for line in self.machine.job.source.text.split("\n")))
        return lambda offset: bisect_right(ends, offset) + 1

    def _print(self, text: str) -> None:
        self._printed.write(text)
        self.listener(text)

    def _asker(self, spec: Spec) -> Stepper:
        """A second machine, for questions about the state of this one."""
        asker = Stepper(spec, self.setup.job(), self.setup.given_state)
        asker.is_quiet = True
        asker.share(self.machine)
        if asker.root is None and RERUNS in spec.effects.of(*spec.queries.values()) and self.setup.program.pieces:
            asker.parse()
        return asker

    def _answer(self, spec: Spec, query: str) -> Any:
        asker = self._asker(spec)
        asker.job.start_clock()
        is_idle = not self.setup.program.pieces and not self.setup.is_live
        if RERUNS in spec.effects.of(spec.queries[query]):
            asker.parse()
        elif is_idle:  # Nobody wants to wait for an answer about nothing.
            asker.job.limits = Limits(PATIENCE_WITHOUT_A_PROGRAM)
            asker.job.start_clock()
        try:
            with self._untouched():
                return _detached(asker.evaluate(query))
        except LimitError:
            if is_idle:
                raise UsageError("there is no program yet") from None
            raise

    @contextmanager
    def _untouched(self) -> Iterator[None]:
        """A question may pop a stack or draw a random number, and the run must not notice."""
        snapshot = self.machine.snapshot(with_backends=False)
        try:
            yield
        finally:
            snapshot.restore()


class Condition:
    """A watch that pauses, after at least one step, once an expression holds."""

    def __init__(self, machine: Stepper, asker: Stepper, guard: Callable[[], AbstractContextManager[None]]) -> None:
        self._machine, self._asker, self._guard = machine, asker, guard
        self._began = machine.steps
        self.problem = ""  # Why it could not be computed the last time. It may name what does not exist yet.

    def __call__(self, _: Node | None = None) -> bool:
        if self._machine.steps == self._began:
            return False
        self._asker.share(self._machine)
        try:
            with self._guard():
                holds, self.problem = bool(self._asker.ask(EXPRESSION)), ""
        except Exception as error:
            holds, self.problem = False, explain(error)
        return holds


def _begin(setup: Setup, names: list[str] | None, listener: Listener | None = None) -> Run:
    run = setup.language._prepare(setup.program.source, setup.params, "auto", setup.limits, Output(listener))
    run._begin(names)
    return run


def _detached(value: Any) -> Any:
    """A value that later steps cannot change."""
    if type(value) is dict:
        return {key: _detached(item) for key, item in value.items()}
    return type(value)(map(_detached, value)) if type(value) in (list, tuple, set) else value
