"""`aocdsl new`."""

from __future__ import annotations

import os
import shlex
from argparse import ArgumentParser, Namespace

from ..authoring.drafts import STARTER, from_sample
from ..support.catalog import SUFFIX
from ..support.destination import Destination
from ..support.errors import UsageError, inert
from ..support.source import Source

EXAMPLES = ("aocdsl new robot --from input.txt", "aocdsl new robot")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the language's name; the file will be NAME.lark")
    parser.add_argument("--from", dest="sample", metavar="SAMPLE", help="a program to infer the grammar from")


def main(arguments: Namespace) -> int:
    path = arguments.name.removesuffix(SUFFIX) + SUFFIX
    if os.path.basename(path) == SUFFIX:
        raise UsageError("the language needs a name, as in `aocdsl new robot`")
    _require_absent(path)
    with Destination("new", path, {}) as file:
        draft = from_sample(Source.read(arguments.sample)) if arguments.sample is not None else None
        file.write((draft.text if draft else STARTER).encode())
        _require_absent(path)  # Reading the sample can take any time.
        file.commit()
    if draft:
        print(inert(draft.summary))
    print(inert(f"wrote {path}; fill in its actions, then try `aocdsl test {shlex.quote(path)}`"))
    return 0


def _require_absent(path: str) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} already exists; choose another name, or remove it first")
