"""Running a language's examples, and explaining those that fail."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from ..engine.loaded import Loaded
from ..engine.run import Runner, new_job
from ..job.inputs import Inputs, reader_of
from ..job.job import Job, Limits
from ..language.declarations import Claim, Example
from ..language.interface import NOTHING
from ..language.names import ANSWER
from ..language.spec import ResolvedExample
from ..support.errors import EngineError, Error, LimitError, ParseError, Place, ProgramError, inert, report
from ..support.source import Source
from ..vm.machine import VirtualMachine
from .display import details, show

ENGINES = ("vm", "native")
DEFAULT_TIMEOUT = 10.0
PROGRAM_NAME = "<example>"
SEED = 0


class Fault(NamedTuple):
    """One reason why an example failed."""

    message: str
    place: Place
    remarks: str = ""  # Further lines, each with the newline before it.

    def __str__(self) -> str:
        return report(Error(self.message, self.place)) + self.remarks


class Verdict(NamedTuple):
    """How an example fared on one engine. It is "unable" if that engine cannot run it at all."""

    status: Literal["passed", "failed", "unable"]
    explanation: str = ""
    state: str = ""  # The state when the run failed, as text. Only the VM can show it.
    faults: tuple[Fault, ...] = ()  # The faults that `explanation` describes.


class ExampleRunner:
    def __init__(self, language: Loaded, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.language = language.with_claims()
        self.spec = self.language.spec
        self.tests = self.spec.tests
        self.limits = Limits(timeout)

    def judge(self, test: ResolvedExample, engine: str) -> Verdict:
        try:
            return self._judge(test, engine)
        except EngineError as error:
            return Verdict("unable", error.message)

    def _judge(self, test: ResolvedExample, engine: str) -> Verdict:
        example = test.example
        run = Runner(self.language, job_of(self.language, test, self.limits), engine)
        try:
            run.begin(test.queries if test.queries and example.fails is None else None)
            if self._leaves_program_unread(test):
                self.language.parse(run.job.source)
        except ProgramError as error:
            if not _is_expected(error, example):
                return _failed(_unexpected(error, example))._replace(state=self._state_at_failure(test, engine, error))
            faults = list(self._false_claims_of_failure(test, run.job.output.text))
            return _failed(faults) if faults else Verdict("passed")
        faults = [*self._false_claims(test, run), *self._missing_failure(example, run)]
        return _failed(faults, _final_state(run)) if faults else Verdict("passed")

    def _leaves_program_unread(self, test: ResolvedExample) -> bool:
        """Whether no claim needs the program, although none is about a result that takes any text."""
        if not test.queries or any(self.spec.interface.queries[query] > NOTHING for query in test.queries):
            return False
        return not any(self.spec.module.names_results(self.spec.queries[query].value) for query in test.queries)

    def _false_claims(self, test: ResolvedExample, run: Runner) -> Iterator[Fault]:
        for claim, query in zip(test.example.claims, test.queries, strict=True):
            try:
                holds = run.answer(query)
            except ProgramError as error:
                yield Fault("this assertion could not be worked out", claim.place)
                yield from _located(error, test.example)
                continue
            if not holds:
                values = self._actual_values(test, claim, run.engine)
                yield Fault("this assertion is false", claim.place, details("actual values", values))

    def _false_claims_of_failure(self, test: ResolvedExample, output: str) -> Iterator[Fault]:
        """A run that fails has no final state, but it has its output."""
        for claim, query in zip(test.example.claims, test.queries, strict=True):
            reached = self.spec.module.reach([self.spec.queries[query].value])
            if any(name in self.spec.module.states or name.startswith(ANSWER) for name in reached):
                yield Fault("the run fails as expected, so only its `output` can be checked", claim.place)
                continue
            machine = VirtualMachine(self.spec, job_of(self.language, test, self.limits))
            machine.job.start_clock()
            try:
                machine.guarded(machine.begin)
                machine.world.progress.pieces[:] = [output]
                if not machine.evaluate(query):
                    values = details("actual values", {"output": show(output)})
                    yield Fault("this assertion is false", claim.place, values)
            except ProgramError as error:
                yield Fault(f"this assertion could not be worked out: {error.message}", claim.place)

    def _missing_failure(self, example: Example, run: Runner) -> Iterator[Fault]:
        """The program ran, so an error that the example expects has to come from a result."""
        if example.fails is None:
            return
        values, others = {}, []
        for name in self.spec.result_names:
            try:
                values[name] = _shown(run, run.answer(name))
            except ProgramError as error:
                if _is_expected(error, example):
                    return
                others.append(error)
        if others:
            yield from _unexpected(others[0], example)
        else:
            message = f"expected an error that says {example.fails!r}, but there was none"
            yield Fault(message, example.place, details("results", values))

    def _actual_values(self, test: ResolvedExample, claim: Claim, engine: str) -> dict[str, str]:
        spec = self.spec
        names = {*spec.result_names, *spec.module.resolver.variables}
        parts = {f"part {text}": text for text in map(ast.unparse, _telling_parts(claim.value, names))}
        values = {}
        with suppress(Error):
            language = self.language.with_claims(parts)
            run = Runner(language, job_of(language, test, self.limits), engine)
            run.begin(parts)
            for query, text in parts.items():
                with suppress(Error):
                    values[text] = _shown(run, run.answer(query))
        return values

    def _state_at_failure(self, test: ResolvedExample, engine: str, error: Error) -> str:
        """A failed run keeps no state, so this runs the program again on a machine that can be looked into."""
        if engine != "vm" or isinstance(error, ParseError | LimitError) or not self.language.is_repeatable():
            return ""
        machine = VirtualMachine(self.spec, job_of(self.language, test, self.limits))
        machine.job.start_clock()
        with suppress(Error):
            machine.execute()
        state = self.spec.interface.visible(machine.state())
        with suppress(Error):
            return details("final state", machine.guarded(lambda: {name: show(each) for name, each in state.items()}))
        return ""


def job_of(language: Loaded, test: ResolvedExample, limits: Limits) -> Job:
    inputs = Inputs(reader_of(test.example.inputs), SEED)
    return new_job(language, program_of(test.example), test.params, limits, inputs=inputs)


def program_of(example: Example) -> Source:
    return Source.of("\n".join(line.text for line in example.lines), PROGRAM_NAME)


def failure_report(example: Example, verdicts: dict[str, Verdict]) -> str:
    """What went wrong with an example, said once if the engines agree."""
    engines_by_fault: dict[str, list[str]] = {}
    for engine, verdict in verdicts.items():
        if verdict.status == "failed":
            engines_by_fault.setdefault(verdict.explanation, []).append(engine)
    return "\n".join(
        f"{heading(example)} failed on {' and '.join(engines)}\n{fault}{verdicts[engines[0]].state}"
        for fault, engines in engines_by_fault.items()
    )


def heading(example: Example) -> str:
    return inert(f'{example.place.file}:{example.place.line}: example "{example.title}"')


def _telling_parts(node: ast.expr, names: set[str]) -> Iterator[ast.expr]:
    """The parts of an assertion whose values explain why it is false."""
    match node:
        case ast.BoolOp(values=operands):
            for operand in operands:
                yield from _telling_parts(operand, names)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield from _telling_parts(operand, names)
        case _:
            operands = [node.left, *node.comparators] if isinstance(node, ast.Compare) else [node]
            yield from (operand for operand in operands if not _is_literal(operand))
            owners = {each.value for each in ast.walk(node) if isinstance(each, ast.Attribute | ast.Subscript)}
            found = (each for each in ast.walk(node) if isinstance(each, ast.Name) and each not in owners)
            yield from (each for each in found if each.id in names)


def _is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True


def _is_expected(error: Error, example: Example) -> bool:
    return example.fails is not None and any(example.fails in each.message for each in (error, *error.others))


def _unexpected(error: Error, example: Example) -> list[Fault]:
    wanted = "" if example.fails is None else f" (expected an error that says {example.fails!r})"
    hint = "\n  if the program is right, `aocdsl check` may find the fault in the grammar"
    return _located(error, example, wanted, hint if isinstance(error, ParseError) and not wanted else "")


def _located(error: Error, example: Example, wanted: str = "", hint: str = "") -> list[Fault]:
    """An error in an example's program, shown where that program stands in the language file."""
    place = error.place or example.place
    if place.file == PROGRAM_NAME:
        if place.line > len(example.lines):
            place = example.place
        else:
            line = example.lines[place.line - 1]
            place = Place(example.place.file, line.number, line.offset + place.column, " " * line.offset + line.text)
    fault = Fault(error.message + wanted, place, "".join(f"\n  {line}" for line in error.context) + hint)
    return [fault, *(each for other in error.others for each in _located(other, example))]


def _failed(faults: list[Fault], ending: str = "") -> Verdict:
    return Verdict("failed", "\n".join(map(str, faults)) + ending, faults=tuple(faults))


def _shown(run: Runner, value: object) -> str:
    return run.within_limits(lambda: show(value))


def _final_state(run: Runner) -> str:
    try:
        state = {name: _shown(run, value) for name, value in run.job.interface.visible(run.state()).items()}
    except Error:  # The assertions may not have needed a program that runs.
        return ""
    output = run.job.output.text
    return details("final state", state | ({"output": show(output)} if output else {}))
