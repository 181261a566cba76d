"""From a language to one C file."""

from __future__ import annotations

from ..language.spec import Spec
from ..text.errors import LanguageError


def code_obstacles(spec: Spec, queries: list[str]) -> list[LanguageError]:
    """What in a language's code keeps it off the native engine, whatever its grammar."""
    return [LanguageError("the compiler is being rebuilt", spec.source.place(0))]


obstacles = code_obstacles


def translate(spec: Spec, queries: list[str]) -> str:
    raise obstacles(spec, queries)[0]


def is_large(spec: Spec) -> bool:
    return False
