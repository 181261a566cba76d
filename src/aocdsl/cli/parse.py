"""`aocdsl parse`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ..grammar.tree import outline
from ..support.errors import inert
from ..support.source import Source
from . import options

EXAMPLES = ("aocdsl parse robot.lark input.txt", "echo forward 3 | aocdsl parse robot.lark")


def configure(parser: ArgumentParser) -> None:
    options.add_language(parser)
    options.add_program(parser)
    options.add_start(parser)


def main(arguments: Namespace) -> int:
    language, source = options.load_language(arguments, start=arguments.start), Source.read(arguments.program)
    sys.stdout.writelines(line + "\n" for line in outline(language.parse(source)))
    if source.is_blank:
        print(f"note: the program in {inert(source.name)} is empty", file=sys.stderr)
    return 0
