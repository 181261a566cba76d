"""The C runtime as one text, so that a language's C is a single file that compiles anywhere."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

FOLDER = os.path.join(os.path.dirname(__file__), "runtime")
DIVIDE = "#define AOCDSL_WITH_EACH_LANGUAGE\n"  # See markers.h.
MARKERS = "static|INLINE|INLINABLE|OUTLINE|COLD|EXIT|ROUTINE|GENERATED|EXPORT"
FUNCTION = re.compile(rf"(?m)^({MARKERS}) [^(={{;]*?(\w+)\([^{{;=]*\) \{{(.*\}}$|(?s:.*?)^\}})")
DECLARED = re.compile(rf"(?m)^({MARKERS}) ([^(={{;]*?(\w+)\([^{{;=]*\))(?=;| \{{)")
DEFINITION = r"(?m)^((?:ROUTINE|OUTLINE|COLD|EXIT) [^{;]*) \{(?:.*\}$|(?s:.*?)^\})"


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
    declarations = re.sub(DEFINITION, r"\1;", common)
    return common, f"{declarations}#undef ROUTINE\n#define ROUTINE static\n{own}"
