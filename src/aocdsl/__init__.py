"""Run little instruction languages from one Lark grammar file each."""

from .api import Language, load, loads
from .errors import EngineError, Error, LanguageError, LimitError, ParseError, ProgramError, RunError, UsageError
from .run import Run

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
    "UsageError",
    "load",
    "loads",
]
