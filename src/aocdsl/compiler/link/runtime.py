"""The C runtime as text, to go ahead of a language's own. `runtime/markers.h` says how it is divided."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cache

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "runtime")
SOURCES = sorted(name for name in os.listdir(FOLDER) if name.endswith(".c"))
COMMON_PARTS = 6
INCLUDE = re.compile(r'#include "(.*)".*\n')


def whole(headers: Iterable[str]) -> str:
    """All that a language needs, in its own file."""
    seen: set[str] = set()
    shared = _pasted(SOURCES, seen)
    return f"{_defined('WHOLE', 'PARSER_PART')}#define ROUTINE static\n{shared}{_pasted(headers, seen)}"


@cache
def common() -> list[str]:
    """What is compiled once for all languages, as a few files for as many cores."""
    return [_pasted(SOURCES[first::COMMON_PARTS], set()) for first in range(COMMON_PARTS)]


def markers() -> str:
    return _pasted(["markers.h"], set())


def for_part(headers: Iterable[str], *roles: str) -> str:
    """For one of the files of a language that is linked with the common parts."""
    seen: set[str] = set()
    shared = _pasted((name.removesuffix(".c") + ".h" for name in SOURCES), seen)
    return f"{_defined(*roles)}{shared}#undef ROUTINE\n#define ROUTINE static\n{_pasted(headers, seen)}"


def _defined(*roles: str) -> str:
    return "".join(f"#define AOCDSL_{role}\n" for role in ("LANGUAGE", *roles))


def _pasted(names: Iterable[str], seen: set[str]) -> str:
    """Some files, with what they include in place, so that the C needs no other file to compile."""
    texts = []
    for name in (each for each in names if each not in seen):
        seen.add(name)
        pieces = _pieces(name).copy()
        pieces[1::2] = [_pasted([included], seen) for included in pieces[1::2]]
        texts += pieces
    return "".join(texts)


@cache
def _pieces(name: str) -> list[str]:
    """A file's text, parted by the names of the files that it includes."""
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return INCLUDE.split(file.read().replace("#pragma once\n", ""))
