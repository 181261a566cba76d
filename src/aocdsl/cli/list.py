"""`aocdsl list`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..language.declarations import Declarations
from ..support import catalog
from ..support.source import Source

EXAMPLES = ("aocdsl list",)


def configure(parser: ArgumentParser) -> None:
    pass


def main(arguments: Namespace) -> int:
    from ast import unparse

    for name, path in catalog.bundled().items():
        source = Source.read(path)
        declared = Declarations(source)
        params = ", ".join(f"{param}={unparse(each.value)}" for param, each in declared.params.items())
        details = [
            f"{title}: {text}" for title, text in (("params", params), ("results", ", ".join(declared.results))) if text
        ]
        print(f"{name:12}{source.text.splitlines()[0].lstrip('/ ')}")
        if details:
            print(f"{'':12}{'; '.join(details)}")
    return 0
