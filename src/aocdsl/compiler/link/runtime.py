"""The C runtime as text, to go ahead of a language's own. `runtime/markers.h` says how it is divided."""

from __future__ import annotations

import os
from collections.abc import Iterable

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "runtime")
SOURCES = sorted(name for name in os.listdir(FOLDER) if name.endswith(".c"))
INCLUDE = '#include "'


def whole(headers: Iterable[str]) -> str:
    """All that a language needs, in its own file."""
    seen: set[str] = set()
    shared = _pasted(SOURCES, seen)
    return f"#define AOCDSL_LANGUAGE\n#define AOCDSL_WHOLE\n#define ROUTINE static\n{shared}{_pasted(headers, seen)}"


def common() -> str:
    """What is compiled once for all languages."""
    return _pasted(SOURCES, set())


def for_part(headers: Iterable[str], part: int, count: int) -> str:
    """For one of the files of a language that is linked with the common part."""
    seen: set[str] = set()
    role = "#define AOCDSL_WHOLE\n" if count == 1 else "#define AOCDSL_LATER_PART\n" if part else ""
    shared = _pasted((name.removesuffix(".c") + ".h" for name in SOURCES), seen)
    return f"#define AOCDSL_LANGUAGE\n{role}{shared}#undef ROUTINE\n#define ROUTINE static\n{_pasted(headers, seen)}"


def _pasted(names: Iterable[str], seen: set[str]) -> str:
    """Some files, with what they include in place, so that the C needs no other file to compile."""
    lines = []
    for name in (each for each in names if each not in seen):
        seen.add(name)
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            for line in file:
                if line.startswith(INCLUDE):
                    lines.append(_pasted([line.split('"')[1]], seen))
                elif line != "#pragma once\n":
                    lines.append(line)
    return "".join(lines)
