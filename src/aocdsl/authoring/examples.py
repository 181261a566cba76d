"""Running a language's examples, and explaining those that fail."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from ..api import Language
from ..check.typed import Test
from ..engine.run import Run
from ..job.job import Job, Limits, Output
from ..language.declarations import Claim, Example
from ..text.errors import EngineError, Error, LanguageError, LimitError, ParseError, Place, ProgramError, inert, report
from ..text.source import Source
from ..vm.machine import VirtualMachine
from .display import details, show

ENGINES = ("vm", "native")
DEFAULT_TIMEOUT = 10.0
PROGRAM_NAME = "<example>"


class Verdict(NamedTuple):
    """How an example fared on one engine. It is "unable" if that engine cannot run it at all."""

    status: Literal["passed", "failed", "unable"]
    explanation: str = ""
    state: str = ""  # When the run itself failed, which only the VM can show.


class ExampleRunner:
    def __init__(self, language: Language, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.language = language._with_claims()
        self.tests = self.language._spec.tests
        self.limits = Limits(timeout)

    def judge(self, test: Test, engine: str) -> Verdict:
        try:
            return self._judge(test, engine)
        except EngineError as error:
            return Verdict("unable", error.message)

    def _judge(self, test: Test, engine: str) -> Verdict:
        example = test.example
        try:
            run = self._run(self.language, test, engine, test.queries if example.fails is None else [])
        except ProgramError as error:
            if not _is_expected(error, example):
                return Verdict("failed", _unexpected(error, example), self._state_at_failure(test, engine, error))
            if example.claims:
                problem = "this cannot be checked, since the run fails as expected"
                return Verdict("failed", _fault(problem, example.claims[0].place))
            return Verdict("passed")
        faults = [*self._false_claims(test, run), *self._missing_failure(example, run)]
        return Verdict("failed", "\n".join(faults) + _final_state(run)) if faults else Verdict("passed")

    def _run(self, language: Language, test: Test, engine: str, queries: list[str]) -> Run:
        """Run as far as these queries need, or to the end if there are none. Any query can be asked afterwards."""
        run = language._prepare(program_of(test.example), test.params, engine, self.limits, Output())
        run._begin(queries or None)
        return run

    def _false_claims(self, test: Test, run: Run) -> Iterator[str]:
        for claim, query in zip(test.example.claims, test.queries, strict=True):
            try:
                holds = run._answer(query)
            except ProgramError as error:
                yield _fault("this assertion could not be worked out", claim.place)
                yield _located(error, test.example)
                continue
            if not holds:
                values = self._actual_values(test, claim, run.engine)
                yield _fault("this assertion is false", claim.place) + details("actual values", values)

    def _missing_failure(self, example: Example, run: Run) -> Iterator[str]:
        """The program ran, so an error that the example expects has to come from a result."""
        if example.fails is None:
            return
        values, others = {}, []
        for name in self.language.results:
            try:
                values[name] = show(run._answer(name))
            except ProgramError as error:
                if _is_expected(error, example):
                    return
                others.append(error)
        if others:
            yield _unexpected(others[0], example)
        else:
            message = f"expected an error that says {example.fails!r}, but there was none"
            yield _fault(message, example.place) + details("results", values)

    def _actual_values(self, test: Test, claim: Claim, engine: str) -> dict[str, str]:
        spec = self.language._spec
        names = {*spec.results, *spec.declarations.states, *spec.declarations.params}
        parts = {}
        for text in dict.fromkeys(map(ast.unparse, _telling_parts(claim.value, names))):
            with suppress(LanguageError):  # Not every part has a type by itself.
                spec.with_queries({f"part {text}": text})
                parts[f"part {text}"] = text
        values = {}
        with suppress(Error):
            run = self._run(self.language._with_claims(parts), test, engine, list(parts))
            for query, text in parts.items():
                with suppress(Error):
                    values[text] = show(run._answer(query))
        return values

    def _state_at_failure(self, test: Test, engine: str, error: Error) -> str:
        """A failed run keeps no state, so this runs the program again on a machine that can be looked into."""
        if engine != "vm" or isinstance(error, ParseError | LimitError):
            return ""
        spec = self.language._spec
        job = Job(spec.interface, program_of(test.example), spec.interface.settle(test.params), self.limits, Output())
        job.start_clock()
        machine = VirtualMachine(spec, job)
        with suppress(Error):
            machine.execute()
        return details("final state", {name: show(value) for name, value in machine.state().items()})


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
    return example.fails is not None and example.fails in error.message


def _unexpected(error: Error, example: Example) -> str:
    wanted = "" if example.fails is None else f" (expected an error that says {example.fails!r})"
    hint = "\n  if the program is right, `aocdsl check` may find the fault in the grammar"
    return _located(error, example, wanted) + hint * (isinstance(error, ParseError) and not wanted)


def _located(error: Error, example: Example, remark: str = "") -> str:
    """An error in an example's program, shown where that program stands in the language file."""
    place = error.place or example.place
    if place.file == PROGRAM_NAME:
        if place.line > len(example.lines):
            place = example.place
        else:
            line = example.lines[place.line - 1]
            place = Place(example.place.file, line.number, line.offset + place.column, " " * line.offset + line.text)
    return _fault(error.message + remark, place)


def _fault(message: str, place: Place) -> str:
    return report(Error(message, place))


def _final_state(run: Run) -> str:
    try:
        state = {name: show(value) for name, value in run.state.items()}
    except Error:  # The assertions may not have needed a program that runs.
        return ""
    return details("final state", state | ({"output": show(run.output)} if run.output else {}))
