"""`aocdsl test`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from ..authoring import coverage
from ..authoring.display import counted
from ..authoring.examples import DEFAULT_TIMEOUT, ENGINES, ExampleRunner, Verdict, failure_report, heading, program_of
from ..authoring.files import language_files
from ..engine.loaded import Loaded
from ..support.errors import Error, inert, report
from . import options

EXAMPLES = ("aocdsl test robot.lark", "aocdsl test languages/ --engine vm", "aocdsl test tank.lark --plugin gauge.py")


def configure(parser: ArgumentParser) -> None:
    purpose = "a language or a folder (default: the languages here, or else the bundled ones)"
    parser.add_argument("files", metavar="FILE", nargs="*", help=purpose)
    options.add_plugins(parser)
    parser.add_argument("--engine", choices=ENGINES, help="use only this engine (default: both)")
    parser.add_argument("--coverage", action="store_true", help="list the alternatives that no example reaches")
    purpose = f"fail an example that takes longer (default: {DEFAULT_TIMEOUT:g})"
    parser.add_argument("--timeout", metavar="SECONDS", type=float, default=DEFAULT_TIMEOUT, help=purpose)


def main(arguments: Namespace) -> int:
    status = 0
    for file in language_files(arguments.files):
        try:
            status = max(status, _test(options.load_language(arguments, file), arguments))
        except Error as error:
            print(report(error), file=sys.stderr)
            status = max(status, error.exit_code)
        sys.stdout.flush()
    return status


def _test(language: Loaded, arguments: Namespace) -> int:
    runner = ExampleRunner(language, arguments.timeout)
    engines = [arguments.engine] if arguments.engine else ENGINES
    outcomes: list[dict[str, Verdict]] = []
    for test in runner.tests:
        outcomes.append({engine: runner.judge(test, engine) for engine in engines})
        if failures := failure_report(test.example, outcomes[-1]):
            print(failures, end="\n\n", flush=True)
    _note_unable(runner, outcomes)
    reach = coverage.measure(language.spec.grammar, (program_of(test.example).text for test in runner.tests))
    tallies = {engine: Counter[str](outcome[engine].status for outcome in outcomes) for engine in engines}
    if arguments.coverage:
        for rule, name, place in reach.missed:
            print(report(Error(f"no example reaches {name} in rule {rule}", place), "note"))
    reached = f"{reach.total - len(reach.missed)} of {counted(reach.total, 'alternative')} reached"
    print(f"{inert(language.name)}: {_summary(tallies) if outcomes else 'no examples'}; {reached}")
    # An example that native code cannot run is a failure if no other engine was asked to run it.
    return int(any(tally["failed"] or (tally["unable"] and arguments.engine) for tally in tallies.values()))


def _note_unable(runner: ExampleRunner, outcomes: list[dict[str, Verdict]]) -> None:
    headings: dict[str, list[str]] = {}
    for test, outcome in zip(runner.tests, outcomes, strict=True):
        if "native" in outcome and outcome["native"].status == "unable":
            headings.setdefault(outcome["native"].explanation, []).append(heading(test.example))
    for reason, (first, *others) in headings.items():
        subject = f"{first} and {len(others)} more were" if others else f"{first} was"
        print(f"{subject} not run on native: {inert(reason)}")


def _summary(tallies: dict[str, Counter[str]]) -> str:
    first, *others = tallies.values()
    if all(tally == first for tally in others):
        tallies = {" and ".join(tallies): first}
    words = {"passed": "passed", "failed": "failed", "unable": "not run"}
    return "; ".join(
        ", ".join(f"{tally[status]} {word}" for status, word in words.items() if tally[status]) + f" on {engine}"
        for engine, tally in tallies.items()
    )
