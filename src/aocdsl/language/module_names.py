"""The `__name__` of a run's module, by which its classes are also told from those of libraries."""

from __future__ import annotations

import sys
from typing import Any

KEY_PREFIX = "aocdsl_language_"


class ModuleName(str):
    """Reads as the name of a file, and is looked up in `sys.modules` under a key of its own.

    Dataclasses and pickles find a class's module there, and a run of `json.lark` must not displace Python's `json`.
    """

    __slots__ = ()

    @property
    def key(self) -> str:
        return KEY_PREFIX + self.replace(".", "_")

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return other in (str(self), self.key) if type(other) is str else str.__eq__(self, other)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (self.key,)

    def __deepcopy__(self, memo: object) -> ModuleName:
        return self


def is_unused(name: str) -> bool:
    """Whether `import` would find no module of this name."""
    from importlib.util import find_spec

    return name.isidentifier() and name not in sys.modules and find_spec(name) is None


def is_own(definition: object) -> bool:
    """Whether a class or a function was defined by a run's code."""
    return type(getattr(definition, "__module__", None)) is ModuleName
