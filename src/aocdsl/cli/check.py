"""`aocdsl check`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from ..authoring.display import counted
from ..authoring.files import language_files
from ..authoring.lints import check
from ..files import catalog
from ..text.errors import Error, LanguageError, inert, report
from ..text.source import Source
from . import options

EXAMPLES = ("aocdsl check robot.lark", "aocdsl check languages/", "aocdsl check tank.lark --plugin gauge.py")


def configure(parser: ArgumentParser) -> None:
    purpose = "a language or a folder (default: the languages here, or else the bundled ones)"
    parser.add_argument("files", metavar="FILE", nargs="*", help=purpose)
    options.add_plugins(parser)


def main(arguments: Namespace) -> int:
    status, backends = 0, dict(swap.partition("=")[::2] for swap in arguments.backend)
    for file in language_files(arguments.files):
        try:
            findings = check(Source.read(catalog.find(file), LanguageError), backends, arguments.plugin)
        except Error as error:
            print(report(error), file=sys.stderr)
            status = max(status, error.exit_code)
            continue
        for finding in findings:
            print(finding, end="\n\n")
        counts = Counter(finding.severity for finding in findings)
        summary = ", ".join(counted(count, severity) for severity, count in sorted(counts.items()))
        print(f"{inert(os.path.basename(file).removesuffix(catalog.SUFFIX))}: {summary or 'no problems'}", flush=True)
        status = max(status, LanguageError.exit_code if counts["error"] else 0)
    return status
