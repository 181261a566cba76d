"""A fuzzing run: rounds of Hypothesis, each steered by what ran in those before."""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import count
from time import monotonic
from typing import Any

import hypothesis
from hypothesis.errors import Unsatisfiable

from ...engine.loaded import Loaded
from ...support.errors import inert
from ..display import counted
from .observation import PROGRAM_NAME, RUN, Outcome
from .oracle import Counterexample, Oracle, Trial, is_compared
from .programs import GeneratedProgram, ProgramGenerator
from .vocabulary import Vocabulary

ROUND_SIZE = 30
BARREN_ROUNDS = 3  # With nothing new for this long, a small language has no more programs.
SHRINKING_SECONDS = 20.0
ENDINGS = {
    "value": "ran to the end",
    "error": "stopped with an error",
    "steps": "reached the step limit",
    "unknown": "ran out of time or memory",
    "syntax": "did not parse",
    "crash": "crashed",
}


class _TimeIsUp(BaseException):
    """Raised to leave Hypothesis when time is up, since it has no time limit of its own."""


class _Found(Exception):
    pass


class Campaign:
    def __init__(self, language: Loaded, settings: Mapping[str, Any], max_steps: int | None = None) -> None:
        """The examples lend their params, which are often the cheaper ones to run; `settings` override them."""
        self.oracle = Oracle(language, max_steps)
        spec = self.oracle.spec
        choices = [{**params, **settings} for params in [{}, *(test.params for test in spec.tests)]]
        distinct = {repr(params): params for params in choices}.values()
        self._sources = [(params, Vocabulary(spec, params)) for params in distinct]
        self._programs = ProgramGenerator(spec.grammar)
        self.counterexample: Counterexample | None = None
        self.endings: Counter[str] = Counter()  # How the runs ended, leaving out programs damaged on purpose.
        self.damaged = 0
        self.compared = 0
        self.valued: Counter[str] = Counter()  # By query: the programs on which it came to a value or an error.
        self._verdicts: dict[tuple[str, str], Counterexample | None] = {}
        self._deadline = 0.0
        self._quota = 0

    @property
    def tried(self) -> int:
        return self.endings.total() + self.damaged

    def run(self, seed: int, programs: int, seconds: float) -> None:
        barren = 0
        with closing(self.oracle.native), suppress(_TimeIsUp, _Found):
            self.oracle.warm_up()
            self._deadline, self._quota = monotonic() + seconds, programs
            for number in count():
                before = self.tried
                self._round(f"{seed} {number}", *self._sources[number % len(self._sources)])
                barren = barren + 1 if self.tried == before else 0
                if barren >= BARREN_ROUNDS * len(self._sources):
                    return

    def summary(self) -> Iterator[str]:
        endings = [
            f"{self.endings[kind]:,} {words}"
            for kind, words in ENDINGS.items()
            if self.endings[kind] or kind == "value"
        ]
        if self.damaged:
            endings.append(f"{self.damaged:,} damaged on purpose")
        yield ", ".join(endings)
        if self.oracle.why_no_native:
            yield f"the engines were not compared: {inert(self.oracle.why_no_native)}"
        else:
            yield f"the engines were compared on {counted(self.compared, 'program')}"
        for query in self.oracle.queries:
            label, unvalued = inert(self.oracle.label(query)), self.endings["value"] - self.valued[query]
            if query in self.oracle.properties:
                yield f"{label} was checked on {counted(self.valued[query], 'program')}"
            elif unvalued:
                yield f"{label} was too costly on {unvalued:,} of them, so its value was not compared there"
        if self.endings["value"] * 10 < self.endings.total() and not self.counterexample:
            yield "few programs ran to the end; add examples to draw tokens from, or try --set or --max-steps"

    def _round(self, seed: str, params: dict[str, Any], vocabulary: Vocabulary) -> None:
        vocabulary.refresh()

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=max(ROUND_SIZE // len(self._sources), 10) if self.tried < ROUND_SIZE else ROUND_SIZE,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(self._programs.strategy(vocabulary))
        def attempt(program: GeneratedProgram) -> None:
            if self._verdict(program, params, vocabulary):
                raise _Found

        with suppress(Unsatisfiable):
            attempt()

    def _verdict(
        self, program: GeneratedProgram, params: dict[str, Any], vocabulary: Vocabulary
    ) -> Counterexample | None:
        """Verdicts are remembered, so that a time limit cannot make one change while it is being shrunk."""
        self._check_budget()
        key = program.text, repr(params)
        if key not in self._verdicts:
            with _without_collection_hooks():
                trial = self.oracle.try_program(program.text, params)
                if not self.counterexample:
                    self._count(program, trial)
                vocabulary.learn(_tokens_that_ran(program, trial.vm[RUN]))
                if trial.counterexample:
                    self._keep(trial.counterexample)
                mended = None if trial.counterexample else self._mended(program.text, params, trial.vm[RUN])
            self._verdicts[key] = (
                self._verdict(GeneratedProgram(mended, []), params, vocabulary) if mended else trial.counterexample
            )
        return self._verdicts[key]

    def _check_budget(self) -> None:
        if monotonic() > self._deadline or (self.tried >= self._quota and not self.counterexample):
            raise _TimeIsUp

    def _mended(self, text: str, params: dict[str, Any], run: Outcome) -> str | None:
        """A failed program without the statements that fail, if it then runs.

        Where a statement needs others before it, as a pop needs a push, few long programs run by chance.
        """
        while (offset := _failure_offset(text, run)) is not None:
            self._check_budget()
            if not (text := self._programs.without_statement(text, offset)):
                return None
            run = self.oracle.run_on_vm(text, params)
            if run.kind == "value":
                return text
        return None

    def _keep(self, counterexample: Counterexample) -> None:
        if not self.counterexample:
            self._deadline = monotonic() + SHRINKING_SECONDS
        counterexamples = filter(None, [self.counterexample, counterexample])
        self.counterexample = min(counterexamples, key=lambda each: (len(each.request.text), each.request.text))

    def _count(self, program: GeneratedProgram, trial: Trial) -> None:
        self.compared += is_compared(RUN, trial.vm, trial.native)
        if program.is_damaged and trial.vm[RUN].kind == "syntax":
            self.damaged += 1
        else:
            self.endings[trial.vm[RUN].kind] += 1
        for query, outcome in trial.vm.items():
            is_property = query in self.oracle.properties
            self.valued[query] += outcome.kind == "value" or (outcome.kind == "error" and not is_property)


@contextmanager
def _without_collection_hooks() -> Iterator[None]:
    """Hypothesis times the garbage collector. A time limit that struck in its hook would print a traceback."""
    hooks = gc.callbacks.copy()
    gc.callbacks.clear()
    try:
        yield
    finally:
        gc.callbacks.extend(hooks)


def _failure_offset(text: str, run: Outcome) -> int | None:
    match run:
        case Outcome("error", _, (file, line, column)) if file == PROGRAM_NAME:
            return sum(len(each) + 1 for each in text.split("\n")[: line - 1]) + column - 1
    return None


def _tokens_that_ran(program: GeneratedProgram, run: Outcome) -> Iterator[tuple[str, str]]:
    """All of a program's tokens, or those before the instruction that failed."""
    end = len(program.text) if run.kind == "value" else _failure_offset(program.text, run) or 0
    offset = 0
    for slot, text in program.tokens:
        offset = program.text.find(text, offset) + len(text)
        if offset > end:
            return
        yield slot, text
