"""The C runtime as text, to go ahead of a language's own. `runtime/markers.h` says how it is divided."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "runtime")
DIVIDE = "#define AOCDSL_WITH_EACH_LANGUAGE\n"
MARKERS = "ROUTINE|OUTLINE|COLD|EXIT"
FUNCTION = re.compile(rf"(?m)^({MARKERS}) [^(={{;]*?(\w+)\([^{{;=]*\) \{{(.*\}}$|(?s:.*?)^\}})")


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


def whole(names: Iterable[str]) -> str:
    return f"#define AOCDSL_LANGUAGE_PART\n#define AOCDSL_LANGUAGE\n#define AOCDSL_WHOLE\n{pasted(('tables', *names))}"


def common() -> str:
    return pasted(["tables", "control"]).partition(DIVIDE)[0]


def for_part(names: Iterable[str], part: int, count: int) -> str:
    shared, _, own = pasted(("tables", *names)).partition(DIVIDE)
    declarations = FUNCTION.sub(lambda found: f"{found[0].partition(' {')[0]};", shared)
    opening = "#define AOCDSL_WHOLE\n" if count == 1 else "#define AOCDSL_LATER_PART\n" if part else ""
    return f"#define AOCDSL_LANGUAGE_PART\n{opening}{declarations}#undef ROUTINE\n#define ROUTINE static\n{own}"
