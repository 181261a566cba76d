"""The C runtime as one text, so that a language's C is a single file that compiles anywhere."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "runtime")
DIVIDE = "#define AOCDSL_WITH_EACH_LANGUAGE\n"  # See markers.h.
MARKERS = "static|INLINE|INLINABLE|OUTLINE|COLD|EXIT|ROUTINE|GENERATED|EXPORT"
FUNCTION = re.compile(rf"(?m)^({MARKERS}) [^(={{;]*?(\w+)\([^{{;=]*\) \{{(.*\}}$|(?s:.*?)^\}})")
DECLARED = re.compile(rf"(?m)^({MARKERS}) ([^(={{;]*?(\w+)\([^{{;=]*\))(?=;| \{{)")
COMPILED_ONCE = ("ROUTINE", "OUTLINE", "COLD", "EXIT")


def pasted(names: Iterable[str]) -> str:
    """These headers, each after those that it includes."""
    seen: set[str] = set()

    def text_of(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            text = file.read().replace("#pragma once\n", "")
        return re.sub('#include "(.*)"\n', lambda found: text_of(found[1]), text)

    return "".join(text_of(f"{name}.h") for name in names)


def split(code: str) -> tuple[str, str]:
    """A language's C as two files: the part that is the same for all languages, and the rest."""
    common, _, own = code.removeprefix("#define AOCDSL_LANGUAGE\n").partition(DIVIDE)
    declarations = FUNCTION.sub(lambda found: prototype(found) if found[1] in COMPILED_ONCE else found[0], common)
    return common, f"{declarations}#undef ROUTINE\n#define ROUTINE static\n{own}"


def prototype(function: re.Match[str]) -> str:
    """The declaration of what FUNCTION has found."""
    return f"{function[0].partition(' {')[0]};"
