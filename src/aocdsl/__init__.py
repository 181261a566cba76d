"""Run little instruction languages from one Lark grammar file each."""

from .support import __version__ as __version__
from .support.errors import (
    EngineError,
    Error,
    LanguageError,
    LimitError,
    ParseError,
    ProgramError,
    RunError,
    UsageError,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .api import Language, Program, Run, load, loads
    from .repl.console import interact
    from .repl.session import Session
else:

    def __getattr__(name):
        """The rest is imported when it is first named, since the command line needs none of it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name in ("Session", "interact"):
            from .repl import console as home
        else:
            from . import api as home
        return getattr(home, name)

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "EngineError",
    "Error",
    "Language",
    "LanguageError",
    "LimitError",
    "ParseError",
    "Program",
    "ProgramError",
    "Run",
    "RunError",
    "Session",
    "UsageError",
    "interact",
    "load",
    "loads",
]
