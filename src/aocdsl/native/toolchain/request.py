"""What a build worker is asked to make, and what it replies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ...job.stack import with_spare_frames
from ...support.cache import platform
from ...support.errors import EngineError, LanguageError
from . import compilers, libraries

if TYPE_CHECKING:
    from ...compiler.link.files import CFiles
    from ...compiler.specialise.profile import Profile
    from ...compiler.translate import Translation
    from ...language.spec import Spec
    from ...support.source import Source

# What a caller tells its worker afterwards. If the caller dies while it is waiting, the worker ends too.
WAITING, NOT_WAITING = b"1", b"0"


class CSource(NamedTuple):
    files: CFiles
    flags: list[str]

    @classmethod
    def of(cls, spec: Spec, queries: list[str] | None) -> CSource:
        from ...compiler.translate import translate

        try:
            files, is_large, is_huge = with_spare_frames(lambda: translate(spec, queries or spec.results))
            flags = compilers.flags(is_large, is_huge)
        except (LanguageError, RecursionError) as cause:
            reason = cause.message if isinstance(cause, LanguageError) else "its code is nested too deeply"
            error = EngineError(f"this language cannot be compiled: {reason}", getattr(cause, "place", None))
            error.exit_code = LanguageError.exit_code
            raise error from None
        return cls(files, flags)

    def digest(self) -> str:
        """What the library is filed under, which is right whatever went into the C."""
        from hashlib import sha256

        return sha256(f"{self.flags}{platform()}{self.files.whole()}".encode()).hexdigest()


class LanguageFile(NamedTuple):
    """A language for the worker to load, as its caller did."""

    source: Source
    folder: str
    trust: bool
    is_for_calls: bool
    shared_names: tuple[str, ...]

    def load(self) -> Spec:
        from ...loader.loading import Loading

        spec = Loading(self.source, self.folder, {}, [], self.trust).sound_spec().sharing(self.shared_names)
        return spec.for_calls() if self.is_for_calls else spec


class Specialisation(NamedTuple):
    language: LanguageFile
    profile: Profile

    def source(self) -> CSource:
        from ...compiler.translate import specialise

        return self.of(with_spare_frames(lambda: specialise(self.language.load(), self.profile)))

    @staticmethod
    def of(translation: Translation | None) -> CSource:
        if translation is None:
            raise EngineError("there is nothing to specialise")
        return CSource(translation.files, compilers.flags(translation.is_large, is_hot=True))


class BuildRequest(NamedTuple):
    name: str  # Requests of one name make the same library.
    cache_folder: str
    seconds: float
    commands: list[list[str]]
    work: CSource | Specialisation | LanguageFile  # The C, or what the worker is to translate.
    record: tuple[Any, dict[str, Any]] | None  # A key, and the fields to store under it along with the build.


class BuildResult(NamedTuple):
    build: libraries.Build
    data: bytes


class StaleLanguage(EngineError):
    """The language's files are no longer those that its caller read."""
