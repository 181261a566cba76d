"""The command of a built language. It is `aocdsl run` with a flag for each param, or else the REPL."""

from __future__ import annotations

import sys

from .. import cli
from ..engine.loaded import Loaded
from ..engine.run import ENGINES
from ..job.job import Limits
from ..loader.carried import Carried
from . import arguments, run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser
    from typing import Any, NoReturn

# What `run` looks for, where this command does not have the flag.
ABSENT: dict[str, Any] = {
    **dict.fromkeys(["input", "seed", "render", "trace"]),
    **dict.fromkeys(["show", "profile", "version"], False),
    **{"set": [], "result": [], "engine": "auto"},
}


def launch() -> NoReturn:
    cli.launch(_dispatch)


def _dispatch(words: list[str]) -> int:
    carried = Carried()
    language = Loaded.of_carried(carried)
    given = arguments.read(words, lambda parser: _configure(parser, carried, language), carried.name, carried.about)
    vars(given).update(ABSENT | vars(given))
    if given.version:
        print(carried.name, carried.version)
        return 0
    if given.program is None and sys.stdin is not None and sys.stdin.isatty() and not given.json:
        from .repl import open_repl

        return open_repl(language, given, Limits(given.timeout, given.max_steps, given.max_memory))
    given.program = "-" if given.program is None else given.program
    return run.run_program(language, given)


def _configure(parser: ArgumentParser, carried: Carried, language: Loaded) -> None:
    def add_unless_taken(flag: str, **options: Any) -> None:
        if all(flag != each[0] for each in carried.flags):
            parser.add_argument(flag, **options)

    purpose = "a file (default: standard input, or the REPL at a terminal)"
    parser.add_argument("program", metavar="PROGRAM", nargs="?", help=purpose)
    for flag, setting, metavar, purpose in carried.flags:
        options: dict[str, Any] = {"dest": "set", "default": [], "help": purpose.replace("%", "%%")}
        if metavar:
            parser.add_argument(flag, action="append", type=setting.__add__, metavar=metavar, **options)
        else:
            parser.add_argument(flag, action="append_const", const=setting, **options)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    run.add_limits(parser)
    if names := language.interface.result_names:
        purpose = f"compute only this result: {', '.join(names)} (repeatable)"
        add_unless_taken("--result", metavar="NAME", action="append", default=[], help=purpose)
    add_unless_taken("--input", metavar="FILE", help="the lines that the program reads")
    if language.interface.is_random:
        add_unless_taken("--seed", metavar="N", type=int, help="fix the random numbers (default: a fresh seed)")
    add_unless_taken("--engine", choices=ENGINES, default="auto", help="what runs the program (default: auto)")
    add_unless_taken("--version", action="store_true", help="show the version")
