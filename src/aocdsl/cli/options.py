"""Arguments that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..api import Language, load
from ..errors import UsageError


def add_language(parser: ArgumentParser) -> None:
    parser.add_argument("language", metavar="LANGUAGE", help="a .lark file, or the name of a bundled language")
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
    return load(name or arguments.language, backends=swaps, plugins=arguments.plugin)
