"""`aocdsl build`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from ..distribution.parcel import gather
from ..distribution.publishing import publish
from ..support.cache import BUILD_FOLDER_PREFIX
from ..support.errors import UsageError, inert
from . import options

EXAMPLES = ("aocdsl build robot.lark --wheel", "aocdsl build robot.lark --exe --name walk --out ~/bin")

# Each is a flag, and a module of `distribution` whose `build` gives a file or a folder that it has made.
FORMS = {
    "wheel": "a package that installs a command, and a module with the language in it",
    "exe": "one file that runs with no Python installed",
    "html": "a playground for browsers, in static files",
}


def configure(parser: ArgumentParser) -> None:
    options.add_language(parser)
    for form, purpose in FORMS.items():
        parser.add_argument(f"--{form}", action="store_true", help=purpose)
    parser.add_argument("--name", help="what to call it (default: the file's name)")
    parser.add_argument("--version", default="0.1.0", help="its version (default: 0.1.0)")
    parser.add_argument("--out", metavar="FOLDER", default="dist", help="where to put it (default: dist)")
    options.add_repeatable(parser, "--include", "FILE", "take along a file that the language's code opens")


def main(arguments: Namespace) -> int:
    forms = [form for form in FORMS if getattr(arguments, form)]
    if not forms:
        raise UsageError(f"say what to build: {', '.join(f'--{form}' for form in FORMS)}")
    language = options.load_language(arguments)
    parcel = gather(language, arguments.name, arguments.version, arguments.include)
    sources = [language.path, *language.spec.files, *arguments.plugin, *arguments.include]
    with TemporaryDirectory(prefix=BUILD_FOLDER_PREFIX) as temporary:
        products = []
        for form in forms:
            (folder := Path(temporary, form)).mkdir()
            products.append(import_module(f"..distribution.{form}", __package__).build(parcel, folder))
        for product in products:
            print(inert(f"wrote {publish(product, Path(arguments.out), filter(os.path.exists, sources))}"))
    return 0
