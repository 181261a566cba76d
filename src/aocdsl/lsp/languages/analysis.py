"""Checking a language file and running its examples, in a worker."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from ...authoring.examples import ExampleRunner, Fault
from ...authoring.lints import check, unsupported_features
from ...authoring.lints.finding import Finding
from ...engine.loaded import Loaded
from ...language.declarations import Example
from ...support import trusted_paths
from ...support.errors import Error, LanguageError, Place, UntrustedError
from ..draft import UNTITLED, Draft, Problem, ServerSetup, Severity, Span

if TYPE_CHECKING:
    from ...compiler.summary import Types


class Report(NamedTuple):
    summary: str
    failures: dict[int, list[Problem]]  # By the line of each example that was run.

    @property
    def is_well(self) -> bool:
        return bool(self.failures) and not any(self.failures.values())


def problems(setup: ServerSetup, draft: Draft) -> list[Problem]:
    """All that `aocdsl check` finds. None of the file's code runs."""
    try:
        loading = setup.load(draft.source(LanguageError), draft.folder)
    except Error as error:
        return [_problem(draft, Finding(error.message, error.place, severity="error"))]
    refusals = [fault for fault in loading.faults if isinstance(fault, UntrustedError)]
    # A refusal would keep back the lints that wait for a sound file, and none of them runs any code.
    loading.faults = [fault for fault in loading.faults if fault not in refusals]
    notes = (
        Finding(each.message, each.place) for each in refusals if not (loading.faults or _awaits_saving(draft, each))
    )
    return [
        *(_problem(draft, finding) for finding in check(loading)),
        *(_problem(draft, note)._replace(severity="information") for note in notes),
    ]


def compilers_view(setup: ServerSetup, draft: Draft) -> tuple[list[Problem], Types]:
    """What keeps a file off the native engine, and the types that the compiler infers."""
    from ...compiler.translate import survey

    try:
        spec = setup.load(draft.source(LanguageError), draft.folder).sound_spec()
    except Error:
        return [], {}
    found = survey(spec)
    notes = unsupported_features(found.unsupported)
    notes = [each._replace(message=f"{each.message}, so this runs on the VM") for each in notes]
    return [_problem(draft, note) for note in notes], found.types


def run_examples(setup: ServerSetup, draft: Draft, line: int | None) -> Report:
    """Run the example that starts on a line, or else all. The VM answers at once, and can show a failure's state."""
    try:
        runner = ExampleRunner(Loaded(draft.source(LanguageError), draft.folder, *setup))
    except Error as error:
        return Report(f"no example was run: {'save the file first' if _awaits_saving(draft, error) else error}", {})
    failures = {}
    for test in (test for test in runner.tests if line in (None, test.example.place.line)):
        verdict = runner.judge(test, "vm")
        failures[test.example.place.line] = [
            _failure(draft, test.example, fault, verdict.state) for fault in verdict.faults
        ]
    failed = sum(map(bool, failures.values()))
    return Report(f"{len(failures) - failed} passed, {failed} failed", failures)


def _awaits_saving(draft: Draft, error: Error) -> bool:
    """Whether a refusal is only for unsaved edits: trust covers a file's text on disk, and no other."""
    is_unsaved = isinstance(error, UntrustedError) and error.path is None
    return is_unsaved and draft.name != UNTITLED and bool(trusted_paths.covering(draft.name))


def _problem(draft: Draft, finding: Finding) -> Problem:
    lines = [finding.message]
    lines += [] if finding.program is None else [f"program: {finding.program!r}"]
    lines += [f"fix: {finding.fix}"] if finding.fix else []
    severity: Severity = "hint" if finding.severity == "note" else finding.severity
    place, end, message = finding.place, finding.end, "\n".join(lines)
    if place is None or end is None:
        return Problem(draft.line_at(0), message, severity)
    if place.file != draft.name:
        return Problem(_mention(draft, place), f"{place.file}:{place.line}: {message}", severity, place)
    return Problem(_visible(draft, Span(draft.offset_of(place), draft.offset_of(end))), message, severity)


def _failure(draft: Draft, example: Example, fault: Fault, state: str) -> Problem:
    """A failure in a result, or in other code, is shown at the head of its example."""
    place, message = fault.place, fault.message + fault.remarks + state
    numbers = [line.number for line in example.lines] + [claim.place.line for claim in example.claims]
    is_inside = place.file == draft.name and place.line in numbers
    start = draft.offset_of(place if is_inside else example.place)
    elsewhere = None if is_inside or place == example.place else place
    return Problem(_visible(draft, Span(start, draft.line_at(start).end)), message, "error", elsewhere)


def _visible(draft: Draft, span: Span) -> Span:
    """What is missing at the end of a line is shown on the word before it."""
    line = draft.line_at(span.start)
    before = re.search(r"(\w{1,80}|\S)\s*$", draft.text[line.start : span.start])
    return span if draft[span].strip() or not before else Span(*(line.start + each for each in before.span(1)))


def _mention(draft: Draft, place: Place) -> Span:
    """Where the draft imports another file or borrows from it, or else where it names the base that does."""
    folder, file = os.path.split(place.file)
    name = re.escape(os.path.basename(folder) if file == "__init__.py" else os.path.splitext(file)[0])
    found = re.search(rf"(?m)^\s*(?://@\s*(?:use|import|from)|%import)\b.*?\b({name})\b", draft.text)
    found = found or re.search(r"(?m)^\s*//@\s*extends\s+(\S+)", draft.text)
    return Span(*found.span(1)) if found else draft.line_at(0)
