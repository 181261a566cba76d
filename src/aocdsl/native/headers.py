"""The C runtime as one text, so that a language's C is a single file that compiles anywhere."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

FOLDER = os.path.join(os.path.dirname(__file__), "runtime")
DIVIDE = "#define AOCDSL_WITH_EACH_LANGUAGE\n"  # See markers.h.
DEFINITION = r"(?m)^((?:ROUTINE|OUTLINE|COLD|EXIT) [^{;]*) \{(?:.*\}$|(?s:.*?)^\})"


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


def split(code: str) -> tuple[str, str]:
    """A language's C as two files: the part that is the same for all languages, and the rest."""
    common, _, own = code.removeprefix("#define AOCDSL_LANGUAGE\n").partition(DIVIDE)
    declarations = re.sub(DEFINITION, r"\1;", common)
    return common, f"{declarations}#undef ROUTINE\n#define ROUTINE static\n{own}"
