"""`aocdsl lsp`."""

from __future__ import annotations

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from importlib.util import find_spec

from ..support import catalog
from ..support.errors import UsageError
from . import options

EXAMPLES = ("aocdsl lsp", "aocdsl lsp --language robot.lark")
LIBRARIES = ("pygls", "jedi", "pygments")


def configure(parser: ArgumentParser) -> None:
    purpose = "serve programs in this language, a .lark file or a name from `aocdsl list` (default: language files)"
    parser.add_argument("--language", metavar="FILE", help=purpose)
    options.add_plugins(parser)
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)  # Some editors pass it. It is always so.


def main(arguments: Namespace) -> int:
    if not all(map(find_spec, LIBRARIES)):
        raise UsageError(
            "the language server needs pygls and Jedi; in a checkout of aocdsl, run `pip install '.[lsp]'`"
        )
    from ..lsp.draft import ServerSetup

    setup = ServerSetup(options.backend_swaps(arguments), list(map(os.path.abspath, arguments.plugin)), arguments.trust)
    if arguments.language is None:
        from ..lsp.languages.server import LanguageFileServer

        return LanguageFileServer(setup).serve()
    from ..lsp.programs.server import ProgramServer

    return ProgramServer(setup, os.path.abspath(catalog.find(arguments.language))).serve()
