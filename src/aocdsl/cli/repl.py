"""`aocdsl repl`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ..engine.loaded import Loaded
from ..job.job import Limits
from ..support.errors import UsageError
from ..support.folders import state_folder
from ..support.source import Source
from . import options

EXAMPLES = (
    "aocdsl repl robot.lark --set speed=2",
    "aocdsl repl robot.lark input.txt",
    "printf 'forward 3\\n:results\\n' | aocdsl repl robot.lark",
)


def configure(parser: ArgumentParser) -> None:
    options.add_language(parser)
    parser.add_argument("program", metavar="PROGRAM", nargs="?", help="a file to step through")
    options.add_settings(parser)
    options.add_inputs(parser)
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="stop an entry or a command after this long")


def main(arguments: Namespace) -> int:
    if arguments.program == "-":
        raise UsageError("the program must be a file, since commands come from standard input")
    return open_repl(options.load_language(arguments), arguments, Limits(arguments.timeout))


def open_repl(language: Loaded, arguments: Namespace, limits: Limits) -> int:
    from ..repl.console import Console, converse
    from ..repl.conversation import Conversation
    from ..repl.setup import JoinedEntries, Setup

    params = language.interface.read_settings(arguments.set)
    source = None if arguments.program is None else Source.read(arguments.program)
    source = source and source.verbatim_if(language.interface.is_verbatim)
    if source and source.is_blank:
        raise UsageError(f"{source.name} is empty; leave it out to type a program")
    program = JoinedEntries((source.text,), arguments.program) if source else JoinedEntries()
    inputs = options.open_inputs(arguments, is_stdin_free=False)
    conversation = Conversation(Setup(language, params, {}, limits, program, inputs), Console())
    if arguments.program:
        conversation.own_files.add(os.path.realpath(arguments.program))
    converse(conversation, os.path.join(state_folder(), "history", language.name))
    return 0
