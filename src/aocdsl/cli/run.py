"""`aocdsl run`."""

from __future__ import annotations

import atexit
import os
import sys

from ..console.printing import is_stuck, jsonable, print_json, result_line, start_progress, write
from ..engine.loaded import Loaded
from ..engine.run import ENGINES, Runner, new_job
from ..job.job import INTERRUPTED, Limits, Output
from ..support.errors import Error, ParseError, UsageError, inert, report
from ..support.source import Source
from . import options
from .arguments import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..console.progress import Progress
    from .backstop import Backstop
    from .pictures import Pictures

EXAMPLES = (
    "aocdsl run robot.lark input.txt",
    "aocdsl run robot.lark input.txt --set speed=2 --result distance",
    "echo forward 3 | aocdsl run robot.lark --json",
    "aocdsl run robot.lark input.txt --show --render replay.html",
)
UNITS = {"k": 10, "m": 20, "g": 30, "t": 40}


def configure(parser: ArgumentParser) -> None:
    options.add_language(parser)
    _add_options(parser)


def _add_options(parser: ArgumentParser) -> None:
    options.add_program(parser)
    options.add_settings(parser)
    options.add_repeatable(parser, "--result", "NAME", "compute only this result")
    options.add_inputs(parser)
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="what runs the program (default: auto)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--show", action="store_true", help="draw the final state in the terminal")
    parser.add_argument("--render", metavar="FILE", help="draw the final state (.png), or the run (.gif or .html)")
    parser.add_argument("--trace", metavar="FILE", help="write a line of JSON for each step")
    parser.add_argument("--profile", action="store_true", help="show where the time goes, by action, def and line")
    add_limits(parser)


def add_limits(parser: ArgumentParser) -> None:
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="stop after this long")
    parser.add_argument("--max-steps", metavar="N", type=int, help="stop after this many actions and loop iterations")
    parser.add_argument(
        "--max-memory", metavar="SIZE", type=size, help="the limit on state, such as 500M (default: 2G)"
    )


def show_help_of_language(words: list[str]) -> None:
    """If a language is named, as it is in `./robot.lark --help`, print its own help and exit. None of its code runs."""
    from ..console.usage import opening_comment, settings_table

    try:
        named = read([word for word in words if word not in ("--help", "-h")], configure, "").language
        spec = Loaded.find(named, {}, [], trust=True).spec
    except Error:
        return

    def configure_rest(parser: ArgumentParser) -> None:
        _add_options(parser)
        options.add_plugins(parser)

    title = named if os.access(named, os.X_OK) and os.path.isfile(named) else f"aocdsl run {named}"
    about = "\n\n".join(filter(None, [opening_comment(spec), settings_table(spec)]))
    read(["--help"], configure_rest, inert(title), about)


def size(text: str) -> int:
    """Read `500M` or `2GiB` as bytes."""
    number = text.lower().removesuffix("b").removesuffix("i")
    try:
        return int(float(number[:-1]) * 2 ** UNITS[number[-1]]) if number[-1:] in UNITS else int(number)
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a size such as 500M or 2G") from None


class RunPrinter:
    """Standard output: the program's own text, then the state and the results, each starting a line."""

    def __init__(self, is_json: bool) -> None:
        self.is_json = is_json
        self.is_mid_line = False
        self.progress: Progress | None = None
        self.backstop: Backstop | None = None
        self.results: dict[str, object] = {}  # Those for the JSON.

    def output(self, text: str) -> None:
        self.is_mid_line = not text.endswith("\n")
        write(sys.stdout, text, self.progress)

    def lines(self, text: str) -> None:
        self.output(f"\n{text}\n" if self.is_mid_line else f"{text}\n")

    def result(self, run: Runner, name: str) -> None:
        value = run.answer(name)
        if not self.is_json:
            self.lines(run.within_limits(lambda: result_line(name, value)))
            return
        self.results[name] = run.within_limits(lambda: jsonable(value))
        if self.backstop:
            self.backstop.note(name, self.results[name])

    def json(self, run: Runner, error: Error | None) -> None:
        job = run.job
        seed = job.inputs.seed if job.interface.is_random else None
        print_json(self.results, job.output.text, run.engine, error, seed)
        atexit.register(setattr, sys, "stdout", sys.stderr)  # A `__del__` may yet print.

    def picture(self, text: str) -> None:
        if not text:
            self.note("note: this language has no state to show")
        elif self.is_json:
            self.note(text)
        else:
            self.lines(text)

    def note(self, text: str) -> None:
        write(sys.stderr, f"\n{text}\n" if self.is_mid_line and sys.stdout.isatty() else f"{text}\n", self.progress)


def main(arguments: Namespace) -> int:
    return run_program(options.load_language(arguments), arguments)


def run_program(language: Loaded, arguments: Namespace) -> int:
    params = language.interface.read_settings(arguments.set)
    language.interface.check_results(arguments.result)
    limits = Limits(arguments.timeout, arguments.max_steps, arguments.max_memory)
    pictures, profile, engine = None, None, arguments.engine
    if arguments.show or arguments.render is not None or arguments.trace is not None:
        from .pictures import Pictures

        pictures = Pictures(arguments, language)
    printer = RunPrinter(arguments.json)
    output = Output() if arguments.json else Output(printer.output, keep=False)
    source = Source.read_program(arguments.program, language.interface.is_verbatim)
    if arguments.profile:
        from ..console.profile import Profile

        profile = Profile(language, engine, source, params)
        language, engine = profile.language, profile.engine
    job = new_job(language, source, params, limits, output, options.open_inputs(arguments, arguments.program != "-"))
    run = Runner(language, job, engine)
    job.notify = lambda advice: printer.note(f"note: {inert(advice)}")
    if limits.timeout is not None:
        from .backstop import Backstop

        printer.backstop = Backstop(run, limits.timeout, arguments.json)
    printer.progress = start_progress(run)
    try:
        try:
            if profile:
                profile.start()
            errors = _answers(run, arguments.result or None, pictures, printer)
        finally:
            if printer.progress:
                printer.progress.stop()
                printer.progress = None
            if printer.backstop:
                printer.backstop.stop()
            if profile:
                printer.note(profile.report())
    except KeyboardInterrupt:
        if arguments.json and not is_stuck(sys.stdout):
            printer.json(run, job.interruption or Error(INTERRUPTED))
        if job.interruption and not is_stuck(sys.stderr):
            printer.is_mid_line = True  # A terminal has echoed ^C.
            printer.note(report(job.interruption))
        raise
    if source.is_blank and not any(isinstance(error, ParseError) for error in errors):
        printer.note(f"note: the program in {inert(source.name)} is empty")
    if arguments.json:
        printer.json(run, errors[0] if errors else None)
    for error in errors:
        printer.note(report(error))
    return _status(job.exit_code) or (errors[0].exit_code if errors else 0)


def _status(code: int) -> int:
    """As in Python, a code that is too large for the system counts as -1."""
    return code if -(2**31) <= code < 2**31 else -1


def _answers(run: Runner, names: list[str] | None, pictures: Pictures | None, printer: RunPrinter) -> list[Error]:
    """Compute every result that can be, printing each as it comes."""
    try:
        if pictures:
            pictures.make(run, names, printer.picture)
        else:
            run.begin(names)
    except Error as error:
        return [error]
    errors = []
    for name in run.names:
        if printer.progress:
            printer.progress.result = name
        run.job.is_last_query = name == run.names[-1]
        try:
            printer.result(run, name)
        except Error as error:
            error.message = f"no {name}: {error.message}"
            errors.append(error)
    return errors
