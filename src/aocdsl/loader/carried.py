"""What a built language's private copy of this package carries: the language's files, and what was made from them.

`distribution/runtime.py` writes it. It stands in for the cache, which a user may not have. A warm run loads this.
"""

from __future__ import annotations

import marshal
import os
import sys

from ..support.cache import processor
from ..support.catalog import PACKAGE
from ..support.errors import EngineError, LanguageError, Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "carried"  # Within the package.
MANIFEST, COMPILED, TABLES = "manifest", "compiled", "tables"
MARSHAL_VERSION = 2  # Which every Python reads.


def target() -> tuple[object, ...]:
    """What native code and a grammar's tables are made for."""
    return sys.platform, processor(), sys.implementation.cache_tag, getattr(sys, "abiflags", "")


class Carried:
    def __init__(self) -> None:
        manifest = _read(MANIFEST)
        self.name: str = manifest["name"]
        self.version: str = manifest["version"]
        self.about: str = manifest["about"]
        self.flags: list[tuple[str, str, str, str]] = manifest["flags"]  # See `console.usage.Flag`.
        self.trust: bool = manifest["trust"]
        self.backends: dict[str, str] = manifest["backends"]
        self.main, *self.plugins = (_path(each) for each in (manifest["main"], *manifest["plugins"]))
        self._compiled: dict[str, Any] = _read(COMPILED)
        self.is_compiled_for_here = self._compiled.get("target") == target()

    @property
    def stamp(self) -> object:
        """What tells this build from any other."""
        return self._compiled["stamp"]

    def grammar_record(self) -> object:
        return _read(TABLES)

    def fields(self, is_for_calls: bool) -> dict[str, Any]:
        """As those of a `LanguageRecord`."""
        interface = self._compiled["interface"]
        places = [(_restored(file), *rest) for file, *rest in interface["places"]]
        return {"files": {}, "interface": interface | {"places": places}, "build": self.build(is_for_calls)}

    def build(self, is_for_calls: bool, code: str | None = None) -> tuple[str, int, int] | None:
        """The library, if there is one. Given some C, it is the library only if it was made from just that."""
        library = self._compiled["libraries"].get(is_for_calls)
        if library is None or (code is not None and digest_of(code) != library["digest"]):
            return None
        return _path(FOLDER, library["file"]), 0, 0

    def refusal(self, is_for_calls: bool) -> EngineError | None:
        """Why there is no library, if the compiler refused the language."""
        if is_for_calls not in self._compiled["refusals"]:
            return None
        message, place = self._compiled["refusals"][is_for_calls]
        error = EngineError(message, place and Place(_restored(place[0]), *place[1:]))
        error.exit_code = LanguageError.exit_code
        return error


def digest_of(code: str) -> bytes:
    from hashlib import sha256

    return sha256(code.encode()).digest()


def _path(*names: str) -> str:
    return os.path.normpath(os.path.join(PACKAGE, *names))


def _restored(file: str) -> str:
    """Undo `catalog.portable`."""
    return PACKAGE + file if file.startswith(os.sep) else file


def _read(name: str) -> Any:
    with open(_path(FOLDER, name), "rb") as file:
        return marshal.loads(file.read())
