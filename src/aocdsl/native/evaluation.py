"""`eval` and `exec` for native code, whose variables are in no frame. See `compiler/lower/evaluation.py`."""

# There is no import from `__future__` here, since the text would inherit it.
import builtins
import math
from functools import lru_cache
from types import CodeType
from typing import Any

from ..language.names import MATH_NAMES

BUILT_INS = vars(builtins) | {name: getattr(math, name) for name in MATH_NAMES}


def namespace(title: str) -> dict[str, Any]:
    """For a module whose text needs nothing of the VM's."""
    return {"__name__": title, "__builtins__": BUILT_INS}


def updated(names: dict[str, Any] | None, offers: tuple[tuple[str, tuple[Any, ...]], ...]) -> dict[str, Any]:
    """A function's locals. Each value is in a tuple, which is empty if there is none."""
    names = {} if names is None else names
    for name, offer in offers:
        if offer:
            names[name] = offer[0]
        else:
            names.pop(name, None)
    return names


def run(how: str, source: Any, globals_: Any, locals_: Any) -> Any:
    if how == "exec":
        return exec(source, globals_, locals_)
    return eval(_expression(source) if type(source) is str else source, globals_, locals_)


def run_apart(how: str, source: Any, globals_: Any, locals_: Any, callers: dict[str, Any]) -> Any:
    """With the globals that the caller gave, which get its built-ins."""
    if isinstance(globals_, dict):
        globals_.setdefault("__builtins__", callers["__builtins__"])
    return run(how, source, globals_, locals_)


@lru_cache(maxsize=1024)
def _expression(text: str) -> CodeType:
    return compile(text.lstrip(" \t"), "<string>", "eval")
