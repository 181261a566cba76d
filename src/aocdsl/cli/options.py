"""Arguments that several commands share."""

from __future__ import annotations

import os

from ..engine.loaded import Loaded
from ..job.inputs import Inputs
from ..support import catalog
from ..support.errors import Error, UntrustedError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable


def add_language(parser: ArgumentParser) -> None:
    parser.add_argument("language", metavar="LANGUAGE", help="a .lark file, or a name from `aocdsl list`")
    add_plugins(parser)


def add_program(parser: ArgumentParser) -> None:
    parser.add_argument("program", metavar="PROGRAM", nargs="?", default="-", help="a file (default: standard input)")


def add_plugins(parser: ArgumentParser) -> None:
    add_repeatable(parser, "--plugin", "FILE.py", "offer a file's public classes as backends")
    add_repeatable(parser, "--backend", "NAME=OTHER", "use another backend in place of one")
    parser.add_argument("--trust", action="store_true", help="run a file that is not harmless, with all your rights")


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument("--input", metavar="FILE", help="the lines that the program reads")
    parser.add_argument("--seed", metavar="N", type=int, help="fix the random numbers (default: a fresh seed)")


def open_inputs(arguments: Namespace, is_stdin_free: bool) -> Inputs:
    """What the program reads: `--input`, or else standard input if that holds neither the program nor commands."""
    path = arguments.input or ("-" if is_stdin_free else None)
    if path == "-" and not is_stdin_free:
        raise UsageError("standard input is in use, so --input must be a file")
    try:
        return Inputs(
            open(0 if path == "-" else path, "rb", closefd=path != "-").readline if path else str, arguments.seed
        )
    except OSError as error:
        if arguments.input is None:  # Standard input is closed, which is no fault unless it is read.
            return Inputs(seed=arguments.seed)
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def add_settings(parser: ArgumentParser) -> None:
    add_repeatable(parser, "--set", "NAME=VALUE", "give a param a value; a list is written 1,2,3")


def add_repeatable(parser: ArgumentParser, flag: str, metavar: str, purpose: str) -> None:
    parser.add_argument(flag, metavar=metavar, action="append", default=[], help=f"{purpose} (repeatable)")


def add_start(parser: ArgumentParser) -> None:
    parser.add_argument("--start", metavar="RULE", default="start", help="the rule that a program must match")


def backend_swaps(arguments: Namespace) -> dict[str, str]:
    swaps = {}
    for swap in arguments.backend:
        used, equals, replacement = swap.partition("=")
        if not equals:
            raise UsageError(f"--backend is written NAME=OTHER, as in Grid=SparseGrid, not {swap}")
        swaps[used] = replacement
    return swaps


def load_language(arguments: Namespace, name: str | None = None, start: str = "start") -> Loaded:
    swaps = backend_swaps(arguments)
    try:
        return asking_for_trust(
            lambda: Loaded.find(name or arguments.language, swaps, arguments.plugin, arguments.trust, start)
        )
    except Error:
        if name is None:
            _refuse_swapped(arguments.language, getattr(arguments, "program", None) or "-")
        raise


def asking_for_trust(load: Callable[[], Loaded]) -> Loaded:
    while True:
        try:
            return load()
        except UntrustedError as refusal:
            from .trust import is_granted_at_terminal

            if not is_granted_at_terminal(refusal):
                raise


def _refuse_swapped(first: str, second: str) -> None:
    def is_language(word: str) -> bool:
        return word.lower().endswith(catalog.SUFFIX) or word in catalog.bundled()

    if is_language(second) and not is_language(first) and (first == "-" or os.path.isfile(first)):
        raise UsageError(f"the arguments are swapped; the language comes first, then the program: {second} {first}")
