"""Asking for a result or an expression. A question may pop a stack or draw a random number; the run must not notice."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from math import inf
from time import monotonic
from types import FrameType
from typing import Any, TypeVar

from ..engine.loaded import Loaded
from ..engine.run import Runner
from ..grammar.tree import Node
from ..job.job import TierUp
from ..job.objects.copies import detached
from ..job.recursion_limit import recursion_limit
from ..job.wording import explain
from ..language.interface import EXECUTED
from ..language.spec import Query, Spec
from ..support.errors import UsageError
from ..vm.meter import Failure
from .code_lines import LineWatch, variables_of
from .setup import Setup
from .timeline import END, Timeline

T = TypeVar("T")

EXPRESSION = "the expression"  # The name of its query, which no result can have.
SECONDS_WITHOUT_A_PROGRAM = 2.0
ARITHMETIC = ast.Name | ast.Constant | ast.Tuple | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop
READING = (
    ARITHMETIC | ast.BoolOp | ast.boolop | ast.Compare | ast.cmpop | ast.IfExp | ast.Attribute | ast.List | ast.Slice
)
READERS = ("abs", "bool", "float", "int", "isinstance", "len", "round", "str", "@output", "@pc", "@source")


def answer(run: Timeline, language: Loaded, name: str) -> Any:
    """From the state at hand, unless that takes long and native code can run the whole program instead.

    `language` is the run's, perhaps with further queries.
    """
    answers = []

    def ask() -> None:
        machine, spec = run.machine, language.spec
        with _untouched(run, spec, name), _asking(run, spec), machine.aside():
            answers.append(machine.guarded(lambda: machine.ask(name, spec.queries[name])))

    run.job.start_clock()
    if run.setup.is_live or (run.upcoming and language.interface.queries[name] == EXECUTED):
        ask()
    elif not run.setup.program.pieces:  # With no program, a slow query is given up and not compiled.
        run.job.tier_up_at = monotonic() + SECONDS_WITHOUT_A_PROGRAM
        try:
            ask()
        except TierUp:
            raise UsageError("there is no program yet") from None
        finally:
            run.job.tier_up_at = inf
    elif not Runner(language, run.job, "auto").yields_to(ask):
        return answer_afresh(run.setup._replace(language=language), name)
    return answers[0]


def answer_at_line(run: Timeline, expression: str, frame: FrameType) -> Any:
    """An expression that can also name the variables of the call that is paused."""
    machine, variables = run.machine, variables_of(frame)
    spec = machine.spec.with_queries({EXPRESSION: expression}, list(variables))
    query = spec.queries[EXPRESSION]
    run.job.start_clock()
    with _untouched(run, spec, EXPRESSION, variables), _asking(run, spec), machine.aside():
        machine.meter.at = query.position
        return machine.guarded(lambda: detached(machine.read(query)(**variables), machine.graph.lent))


def examine(run: Timeline, name: str, show: Callable[[Any], None], line_watch: LineWatch) -> None:
    """Compute a result of a run that has ended, which may pause in its code. `show` is given the value."""
    machine, spec, ending = run.machine, run.machine.spec, ExitStack()
    for context in (_untouched(run, spec, name), _asking(run, spec), machine.aside()):
        ending.enter_context(context)
    run.examine(lambda: show(machine.ask(name, spec.queries[name])), ending, line_watch)


def answer_afresh(setup: Setup, name: str) -> Any:
    runner = Runner(setup.language, setup.job(), "auto")
    runner.begin([name])
    return runner.answer(name)


def within_limits(run: Timeline, work: Callable[[], T]) -> T:
    """Do something with the run's values that may call their code, as printing or drawing them does."""
    machine = run.machine
    run.job.start_clock()
    with _asking(run, machine.spec), machine.aside():
        return machine.guarded(work)


class Condition:
    """A watch of steps or of lines, which pauses once an expression holds."""

    def __init__(self, run: Timeline, expression: str) -> None:
        @cache
        def query_over(*variables: str) -> tuple[Query, bool]:
            spec = run.machine.spec.with_queries({EXPRESSION: expression}, list(variables))
            return spec.queries[EXPRESSION], _only_reads(spec, EXPRESSION)

        query_over(*(variables_of(run.frame) if run.frame else ()))  # A faulty expression is refused at once.
        self._run, self._query_over = run, query_over
        self.problem = ""  # Why it could not be computed the last time. It may name what does not exist yet.

    def __call__(self, upcoming: Node | FrameType | None = None) -> bool:
        variables = variables_of(upcoming) if isinstance(upcoming, FrameType) else {}
        try:
            query, only_reads = self._query_over(*variables)
            test = self._run.machine.read(query)
            holds = bool(test(**variables)) if only_reads else self._holds_aside(test, variables)
        except (Exception, Failure) as error:
            self.problem = str(error) if isinstance(error, Failure) else explain(error)
            return False
        self.problem = ""
        return holds

    def _holds_aside(self, test: Callable[..., Any], variables: dict[str, Any]) -> bool:
        machine, inputs = self._run.machine, self._run.setup.inputs
        snapshot, known = machine.snapshot(asks=False, others=variables.values()), inputs.extent
        was_quiet, machine.terminal.is_quiet = machine.terminal.is_quiet, True
        try:
            with machine.aside(), machine.streams():
                return bool(test(**variables))
        finally:
            machine.terminal.is_quiet = was_quiet
            snapshot.restore()
            inputs.forget_beyond(known)


@contextmanager
def _asking(run: Timeline, spec: Spec) -> Iterator[None]:
    """Use the interface that has the added query, so that a failure in it can be given its place."""
    job, usual, was_asked = run.job, run.job.interface, run.is_asked
    job.interface, run.is_asked = spec.interface, True
    try:
        yield
    finally:
        job.interface, run.is_asked = usual, was_asked


@contextmanager
def _untouched(run: Timeline, spec: Spec, name: str, variables: Mapping[str, Any] | None = None) -> Iterator[None]:
    if _only_reads(spec, name):
        yield
        return
    snapshot, known = run.machine.snapshot(asks=False, others=(variables or {}).values()), run.setup.inputs.extent
    try:
        yield
    finally:
        run.setup.inputs.forget_beyond(known)
        with recursion_limit(run.machine.meter.frames_needed):
            snapshot.restore()
        if snapshot.missing and not (run.setup.is_live or run.frame):
            run.replay(run.steps if run.upcoming else END)


def _only_reads(spec: Spec, name: str) -> bool:
    """Whether a query can change nothing, short of a special method that does."""

    def is_read(node: ast.AST) -> bool:
        match node:
            case ast.Call(func=ast.Name(id=function)):
                return function in READERS and function not in spec.module.resolver.top_level
            case ast.Subscript():
                return "collections" not in spec.imports  # A look into a defaultdict adds to it.
        return isinstance(node, READING | ast.expr_context)

    value = spec.queries[name].value
    return all(map(is_read, ast.walk(value.body if isinstance(value, ast.Lambda) else value)))
