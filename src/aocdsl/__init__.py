"""Run little instruction languages from one Lark grammar file each."""

from .api import Language, Run, load, loads
from .text.errors import EngineError, Error, LanguageError, LimitError, ParseError, ProgramError, RunError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .repl.console import interact
    from .repl.session import Session
else:

    def __getattr__(name):
        """The REPL brings in Lark and Rich, so it is imported when it is first named."""
        if name not in ("Session", "interact"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .repl import console

        return getattr(console, name)


__version__ = "0.1.0"

__all__ = [
    "EngineError",
    "Error",
    "Language",
    "LanguageError",
    "LimitError",
    "ParseError",
    "ProgramError",
    "Run",
    "RunError",
    "Session",
    "UsageError",
    "interact",
    "load",
    "loads",
]
