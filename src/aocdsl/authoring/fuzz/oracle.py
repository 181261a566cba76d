"""Trying one program: whether anything crashes, the properties hold and the engines agree."""

from __future__ import annotations

import ast
import json
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple

from ...engine.loaded import Loaded
from ...job.job import Limits
from ...support.errors import EngineError, Error, Place, inert, report
from ...vm.machine import VirtualMachine
from ..display import details
from ..examples import job_of
from .observation import OUTPUT, RUN, NativeObserver, Observation, Outcome, Request, observe
from .vocabulary import LIKELY

FEWEST_STEPS = 10_000
MOST_STEPS = 10_000_000
FEWEST_SECONDS = 0.5
MOST_SECONDS = 10.0
INPUT_SIZES = (0, 1, 8, 8, 8, 8)
MOST_TIMEOUTS = 2  # How often a query may run out of time, with never an answer, before it is no longer asked.


class Counterexample(NamedTuple):
    message: str
    place: Place | None
    details: dict[str, str]
    request: Request
    title: str
    assertion: str | None

    def example(self) -> str:
        """An example block that shows it, to paste into the language file."""
        params = ", ".join(f"{name}={_literal(value)}" for name, value in self.request.params.items())
        body = [f"| {line}" if line else "|" for line in self.request.text.split("\n") if self.request.text]
        body += [f"< {line}" for line in self.request.input]
        head = f"//@ example {_literal(self.title)}{f' ({params})' if params else ''}:"
        return "\n".join([head, *(f"//@   {line}" for line in [*body, *filter(None, [self.assertion])])])

    def __str__(self) -> str:
        example = "\n".join("\t".join(map(inert, line.split("\t"))) for line in self.example().split("\n"))
        return f"{report(Error(self.message, self.place))}{details('found', self.details)}\n\n{example}"


class Trial(NamedTuple):
    vm: Observation
    native: Observation  # Empty if there is no native engine.
    counterexample: Counterexample | None


class Oracle:
    def __init__(self, language: Loaded, max_steps: int | None = None) -> None:
        self.language = language.with_claims()
        self.spec = self.language.spec
        self.properties = dict(zip(self.spec.properties, self.spec.declarations.properties, strict=True))
        self.queries = [*self.spec.result_names, *self.properties]
        steps, self.seconds = self._budget()
        self.max_steps = steps if max_steps is None else Limits(max_steps=max_steps).max_steps
        self.native = NativeObserver(self.language)
        self.why_no_native: str | None = None
        try:
            self.language.builds.wait()
        except EngineError as error:
            self.why_no_native = error.message
        self._timeouts: Counter[tuple[str, str]] = Counter()
        self._answered: set[tuple[str, str]] = set()

    def warm_up(self) -> None:
        """Build the native code that counts steps, so that the time for trying programs is not spent on it."""
        if not self.why_no_native:
            self.native.observe(Request("", {}, [], 0, self.seconds))

    def try_program(self, text: str, params: dict[str, Any]) -> Trial:
        keys = {query: (query, repr(params)) for query in self.queries}
        queries = [query for query, key in keys.items() if key in self._answered or self._timeouts[key] < MOST_TIMEOUTS]
        request = Request(text, params, queries, self.max_steps, self.seconds, self._input_for(text))
        vm = observe(self.language, "vm", request)
        self._timeouts.update(keys[query] for query in queries if query in vm and vm[query].kind == "unknown")
        self._answered.update(keys[query] for query in queries if query in vm and vm[query].kind == "value")
        natives = [] if self.why_no_native else list(self._native_runs(request, vm))
        counterexamples = [*self._crashes(request, "the VM", vm), *self._broken_properties(request, vm)]
        for asked, native in natives:
            counterexamples += [*self._crashes(asked, "native code", native), *self._disagreements(asked, vm, native)]
        return Trial(vm, natives[-1][1] if natives else {}, next(iter(counterexamples), None))

    def run_on_vm(self, text: str, params: dict[str, Any]) -> Outcome:
        request = Request(text, params, [], self.max_steps, self.seconds, self._input_for(text))
        return observe(self.language, "vm", request)[RUN]

    def label(self, query: str) -> str:
        return f'always "{self.properties[query].title}"' if query in self.properties else query

    def _input_for(self, text: str) -> tuple[str, ...]:
        """Some lines like those of the examples, which are the same whenever this program is tried."""
        spec = self.spec
        if "input" not in spec.mentions - {*spec.module.resolver.top_level} and "sys" not in spec.imports:
            return ()
        chooser, known = random.Random(text), [line for test in spec.tests for line in test.example.inputs]
        return tuple(
            chooser.choice(chooser.choice([known or LIKELY, LIKELY])) for _ in range(chooser.choice(INPUT_SIZES))
        )

    def _native_runs(self, request: Request, vm: Observation) -> Iterator[tuple[Request, Observation]]:
        """Code that counts steps is not the code that users run, so whatever ends is also run without a limit."""
        request = request._replace(
            queries=[each for each in request.queries if each in vm and vm[each].kind != "unknown"]
        )
        if vm[RUN].kind not in ("steps", "unknown"):
            free = request._replace(
                max_steps=None, queries=[each for each in request.queries if vm[each].kind != "steps"]
            )
            yield free, self.native.observe(free)
        yield request, self.native.observe(request)

    def _crashes(self, request: Request, engine: str, seen: Observation) -> Iterator[Counterexample]:
        for query, outcome in seen.items():
            if outcome.kind == "crash":
                message = f"{engine} crashed on {self.label(query)}: {outcome.value}"
                yield Counterexample(message, None, {}, request, "nothing crashes", self._assertion(query, outcome))

    def _broken_properties(self, request: Request, vm: Observation) -> Iterator[Counterexample]:
        results = {name: vm[name] for name in self.spec.result_names if name in vm}
        failures = [outcome.value for outcome in results.values() if outcome.kind == "error"]
        # A result's own error is no fault of a property, and one that ran out of time may have been about to fail.
        unsettled = {*self.spec.result_names} - {name for name in results if results[name].kind in ("value", "error")}
        for query, claim in self.properties.items():
            names = {node.id for node in ast.walk(claim.value) if isinstance(node, ast.Name)}
            match vm.get(query):
                case Outcome("value", False):
                    problem = "does not hold"
                case Outcome("error", message) if message not in failures and not names & unsettled:
                    problem = f"cannot be worked out: {message}"
                case _:
                    continue

            values = {name: str(outcome) for name, outcome in results.items()}
            assertion = ast.unparse(claim.value)
            yield Counterexample(f"{self.label(query)} {problem}", claim.place, values, request, claim.title, assertion)

    def _disagreements(self, request: Request, vm: Observation, native: Observation) -> Iterator[Counterexample]:
        for query in (query for query in vm if is_compared(query, vm, native)):
            # The engines may count the loops inside backends and `parse` a little differently.
            has_inner_loops = self.spec.backends or self.spec.parses
            is_approximate = has_inner_loops and "steps" in (vm[query].kind, native[query].kind, vm[RUN].kind)
            if not is_approximate and not vm[query].agrees_with(native[query]):
                limit = f", with --max-steps {request.max_steps}" if request.max_steps is not None else ""
                message = f"the engines disagree on {self.label(query)}{limit}; this is a bug in aocdsl"
                values = {"vm": str(vm[query]), "native": str(native[query])}
                yield Counterexample(
                    message, None, values, request, "the engines agree", self._assertion(query, vm[query])
                )

    def _assertion(self, query: str, outcome: Outcome) -> str | None:
        if query in self.properties:
            return ast.unparse(self.properties[query].value)
        if outcome.kind in ("syntax", "error"):
            return f"fails {_literal(outcome.value)}"
        if query == RUN:
            return None
        return f"{query} == {_literal(outcome.value) if outcome.kind == 'value' else query}"

    def _budget(self) -> tuple[int, float]:
        """Steps and seconds for a program: little, unless the language's own examples take more just to run."""
        steps, seconds = FEWEST_STEPS, FEWEST_SECONDS
        for test in (test for test in self.spec.tests if test.example.fails is None):
            job = job_of(self.language, test, Limits(MOST_SECONDS, MOST_STEPS))
            machine, began = VirtualMachine(self.spec, job), monotonic()
            job.start_clock()
            with suppress(Error):
                machine.execute()
                steps = max(steps, 2 * (MOST_STEPS - (machine.meter.steps_left or 0)))
                seconds = max(seconds, 4 * (monotonic() - began))
        return steps, min(seconds, MOST_SECONDS)


def is_compared(query: str, vm: Observation, native: Observation) -> bool:
    """Whether both engines gave an answer, so that the two must be equal."""
    if query == OUTPUT and not is_compared(RUN, vm, native):
        return False
    return all(query in seen and seen[query].kind not in ("unknown", "crash") for seen in (vm, native))


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=not value.isprintable()) if isinstance(value, str) else repr(value)
