"""`aocdsl run`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ..errors import Error, inert, report
from ..job import Limits, Output
from ..run import ENGINES, Run
from ..source import Source
from . import options
from .printing import print_json, result_line

EXAMPLES = (
    "aocdsl run screen.lark input.txt",
    "aocdsl run dance input.txt --set dancers=abcde --result part1",
    "echo ne,ne,s | aocdsl run hex --json",
)
UNITS = {"k": 10, "m": 20, "g": 30, "t": 40}


def configure(parser: ArgumentParser) -> None:
    options.add_language(parser)
    options.add_program(parser)
    options.add_settings(parser)
    options.add_repeatable(parser, "--result", "NAME", "compute only this result")
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="what runs the program (default: auto)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="stop after this long")
    parser.add_argument("--max-steps", metavar="N", type=int, help="stop after this many actions and loop iterations")
    parser.add_argument(
        "--max-memory", metavar="SIZE", type=size, help="the limit on state, such as 500M (default: 2G)"
    )


def size(text: str) -> int:
    """Read `500M` or `2GiB` as bytes."""
    number = text.lower().removesuffix("b").removesuffix("i")
    try:
        return int(float(number[:-1]) * 2 ** UNITS[number[-1]]) if number[-1:] in UNITS else int(number)
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"{text!r} is not a size such as 500M or 2G") from None


class Printer:
    """Standard output: the program's own text, then results, each starting a line."""

    def __init__(self) -> None:
        self.is_mid_line = False

    def output(self, text: str) -> None:
        sys.stdout.write(text)
        sys.stdout.flush()
        self.is_mid_line = not text.endswith("\n")

    def result(self, name: str, value: object) -> None:
        self.output("\n" * self.is_mid_line + result_line(name, value) + "\n")

    def note(self, text: str) -> None:
        print("\n" * (self.is_mid_line and sys.stdout.isatty()) + text, file=sys.stderr)


def main(arguments: Namespace) -> int:
    language = options.load_language(arguments)
    params = language._interface.read_settings(arguments.set)
    language._interface.check_results(arguments.result)
    limits = Limits(arguments.timeout, arguments.max_steps, arguments.max_memory)
    printer = Printer()
    output = Output() if arguments.json else Output(printer.output, keep=False)
    run = language._prepare(Source.read(arguments.program), params, arguments.engine, limits, output)
    run._job.notify = lambda advice: printer.note(f"note: {inert(advice)}")
    results, errors = _answers(run, arguments.result or None, None if arguments.json else printer)
    if arguments.json:
        print_json(results, run.output, run.engine, errors[0] if errors else None)
    for error in errors:
        printer.note(report(error))
    return errors[0]._exit_code if errors else 0


def _answers(run: Run, names: list[str] | None, printer: Printer | None) -> tuple[dict[str, object], list[Error]]:
    """Compute every result that can be, printing each as it comes."""
    try:
        run._begin(names)
    except Error as error:
        return {}, [error]
    results, errors = {}, []
    for name in run.results:
        try:
            results[name] = run.results[name]
        except Error as error:
            error.message = f"no {name}: {error.message}"
            errors.append(error)
        else:
            if printer:
                printer.result(name, results[name])
    return results, errors
