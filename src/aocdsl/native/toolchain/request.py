"""What a workshop is asked to make."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ...support.errors import EngineError, LanguageError
from . import compilers, libraries

if TYPE_CHECKING:
    from ...compiler.specialise.profile import Profile
    from ...language.spec import Spec

# What a caller tells its workshop afterwards. If the caller goes while it is waiting, so does the workshop.
WAITING, NOT_WAITING = b"1", b"0"


class Translation(NamedTuple):
    code: str
    flags: list[str]
    weights: dict[str, int]  # Of the functions that may be shared out among compilers.
    digest: str  # What the library is filed under, which is right whatever went into the C.

    @classmethod
    def of(cls, spec: Spec, queries: list[str] | None) -> Translation:
        from ...compiler.translate import translate

        try:
            code, weights, is_large, is_huge = translate(spec, queries or spec.results)
            flags = compilers.flags(is_large, is_huge)
        except (LanguageError, RecursionError) as obstacle:
            reason = obstacle.message if isinstance(obstacle, LanguageError) else "its code is nested too deeply"
            error = EngineError(f"this language cannot be compiled: {reason}", getattr(obstacle, "place", None))
            error.exit_code = LanguageError.exit_code
            raise error from None
        return cls.of_code(code, flags, weights)

    @classmethod
    def of_code(cls, code: str, flags: list[str], weights: dict[str, int]) -> Translation:
        from hashlib import sha256

        return cls(code, flags, weights, sha256(repr((code, flags, libraries.platform())).encode()).hexdigest())


class Specialisation(NamedTuple):
    load: Callable[[], Spec]
    profile: Profile

    def translation(self) -> Translation:
        from ...compiler.translate import specialise

        code = specialise(self.load(), self.profile)
        if code is None:
            raise EngineError("there is nothing to specialise")
        return Translation.of_code(code, compilers.flags(is_large=False, is_hot=True), {})


class Order(NamedTuple):
    name: str  # Orders of one name make the same library.
    cache_folder: str
    seconds: float
    commands: list[list[str]]
    work: Translation | Specialisation | Callable[[], Spec]  # The C, or a way to load the language and write it there.
    shortcut: tuple[Any, dict[str, Any]] | None  # A key, and the record to file under it once it has its build.


class Made(NamedTuple):
    build: libraries.Build
    data: bytes


class Outdated(EngineError):
    """The language's files are no longer those that its caller read."""
