"""The C runtime as one text, so that a language's C is a single file that compiles anywhere."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

FOLDER = os.path.join(os.path.dirname(__file__), "runtime")


def pasted(names: Iterable[str]) -> str:
    """These headers, each after those that it includes."""
    seen: set[str] = set()

    def lines(name: str) -> Iterator[str]:
        if name in seen:
            return
        seen.add(name)
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            for line in file:
                if line.startswith('#include "'):
                    yield from lines(line.split('"')[1])
                elif line != "#pragma once\n":
                    yield line

    return "".join(line for name in names for line in lines(f"{name}.h"))
