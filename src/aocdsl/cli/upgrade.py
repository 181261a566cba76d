"""`aocdsl upgrade`."""

from __future__ import annotations

import codecs
import os
import re
import sys
from argparse import ArgumentParser, Namespace

from ..edition1.layout import lines_in_edition_2
from ..engine.loading import Loading
from ..language.declarations import Declarations
from ..support.destination import Destination
from ..support.errors import Error, LanguageError, UsageError, inert, report
from ..support.source import Source
from . import options

EXAMPLES = ("aocdsl upgrade robot.lark", "aocdsl upgrade tank.lark --plugin gauge.py")
STAND_IN_GRAMMAR = "\nstart:"  # For a file that has only defs to lend.


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a language file, which is changed in place")
    options.add_plugins(parser)


def main(arguments: Namespace) -> int:
    status = 0
    for path in arguments.files:
        try:
            status = max(status, _upgrade(path, arguments))
        except Error as error:
            print(report(error), file=sys.stderr)
            status = max(status, error.exit_code)
    return status


def _upgrade(path: str, arguments: Namespace) -> int:
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise UsageError(f"upgrade changes a file in place, and {path} is not one")
    source = Source.read(path, LanguageError)
    if Declarations(source).edition > 1:
        print(inert(f"{path} is already in edition 2"))
        return 0
    extra = "" if re.search(r"(?m)^(?!\s*//)\s*\S", source.text) else STAND_IN_GRAMMAR
    folder = os.path.dirname(os.path.abspath(path))
    whole = Source.of(source.text + extra, path)
    loading = Loading(whole, folder, options.backend_swaps(arguments), arguments.plugin, arguments.trust)
    if loading.faults:
        for fault in loading.faults:
            print(report(fault), file=sys.stderr)
        print(inert(f"{path} is unchanged, since it does not load in edition 1"), file=sys.stderr)
        return LanguageError.exit_code
    upgraded, old = loading.sound_spec().declarations, source.text.split("\n")
    lines = lines_in_edition_2(upgraded)
    del lines[len(old) : len(old) + bool(extra)]
    with Destination("upgrade", path, {}) as file, open(path, "rb") as original:
        file.write(_in_the_manner_of(original.read(), lines, len(old)))
        file.commit()
    changed = sum(before != after for before, after in zip(old, upgraded.source.text.split("\n"), strict=False))
    outcome = f"{changed} line{'s' * (changed > 1)} changed to keep its results" if changed else "its code is unchanged"
    print(inert(f"{path} is now in edition 2; {outcome}"))
    return 0


def _in_the_manner_of(original: bytes, lines: list[list[str]], old_count: int) -> bytes:
    """The new text as UTF-8, with the byte-order mark and the line ends that the file had."""
    ends = [end.decode() for end in re.findall(rb"\r\n?|\n", original.replace(b"\0", b""))]
    usual = ends[0] if ends else "\n"
    between = [*ends[: old_count - 1], *[usual] * (len(lines) - old_count), "".join(ends[old_count - 1 :])]
    text = "".join(usual.join(line) + end for line, end in zip(lines, between, strict=False))
    return codecs.BOM_UTF8 * original.startswith(codecs.BOM_UTF8) + text.encode("utf-8", "surrogatepass")
