"""Arguments that several commands share."""

from __future__ import annotations

import os

from ..api import Language, load
from ..files import catalog
from ..text.errors import Error, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace


def add_language(parser: ArgumentParser) -> None:
    parser.add_argument("language", metavar="LANGUAGE", help="a .lark file, or a name from `aocdsl list`")
    add_plugins(parser)


def add_program(parser: ArgumentParser) -> None:
    parser.add_argument("program", metavar="PROGRAM", nargs="?", default="-", help="a file (default: standard input)")


def add_plugins(parser: ArgumentParser) -> None:
    add_repeatable(parser, "--plugin", "FILE.py", "offer a file's public classes as backends")
    add_repeatable(parser, "--backend", "NAME=OTHER", "use another backend in place of one")


def add_settings(parser: ArgumentParser) -> None:
    add_repeatable(parser, "--set", "NAME=VALUE", "give a param a value; a list is written 1,2,3")


def add_repeatable(parser: ArgumentParser, flag: str, metavar: str, purpose: str) -> None:
    parser.add_argument(flag, metavar=metavar, action="append", default=[], help=f"{purpose} (repeatable)")


def load_language(arguments: Namespace, name: str | None = None) -> Language:
    swaps = {}
    for swap in arguments.backend:
        used, equals, replacement = swap.partition("=")
        if not equals:
            raise UsageError(f"--backend is written NAME=OTHER, as in Grid=SparseGrid, not {swap}")
        swaps[used] = replacement
    try:
        return load(name or arguments.language, backends=swaps, plugins=arguments.plugin)
    except Error:
        if name is None:
            _refuse_swapped(arguments.language, getattr(arguments, "program", None) or "-")
        raise


def _refuse_swapped(first: str, second: str) -> None:
    def is_language(word: str) -> bool:
        return word.lower().endswith(catalog.SUFFIX) or word in catalog.bundled()

    if is_language(second) and not is_language(first) and (first == "-" or os.path.isfile(first)):
        raise UsageError(f"the arguments are swapped; the language comes first, then the program: {second} {first}")
