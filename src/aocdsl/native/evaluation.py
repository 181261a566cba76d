"""`eval` and `exec` for native code, whose variables are in no frame. See `compiler/lower/evaluation.py`."""

# There is no import from `__future__` here, since the text would inherit it.
import builtins
import math
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any

from ..language.names import HIDDEN_FROM_EVAL, MATH_NAMES

# A variable's value in a tuple, which is empty if it has none. None if it is not shared.
Offer = tuple[Any, ...] | None
LookUp = Callable[[str, bool], tuple[Any, ...]]  # For a global. With True, it ends the run, refusing the name.

BUILT_INS = vars(builtins) | {name: getattr(math, name) for name in MATH_NAMES}


class Globals(dict[str, Any]):
    """Each is fetched when it is used, so a lambda that the text makes sees later values too."""

    __slots__ = ("look_up", "starred")
    look_up: LookUp
    starred: tuple[str, ...]  # The modules of `from module import *`.

    def __missing__(self, name: str) -> Any:
        if found := self.look_up(name, False):
            return found[0]
        for module in map(import_module, reversed(self.starred)):
            if name in getattr(module, "__all__", vars(module)) and not name.startswith("_"):
                return getattr(module, name)
        if name in HIDDEN_FROM_EVAL:
            self.look_up(name, True)
        raise KeyError(name)


class Locals:
    __slots__ = ("_globals", "_offers")

    def __init__(self, offers: dict[str, Offer], globals_: Globals) -> None:
        self._offers, self._globals = offers, globals_

    def __getitem__(self, name: str) -> Any:
        offer = self._offers.get(name, ())
        if offer is None:
            self._globals.look_up(name, True)
        return offer[0] if offer else self._globals[name]

    def __setitem__(self, name: str, value: Any) -> None:
        """At the top level, `:=` would have to set one of the file's globals."""
        self._globals.look_up(name, True)


class GivenLocals:
    """Python reads the globals behind a mapping of locals as a plain dict, so this asks for them itself."""

    def __init__(self, given: Any, globals_: Globals) -> None:
        self._given, self._globals = given, globals_

    def __getitem__(self, name: str) -> Any:
        try:
            return self._given[name]
        except KeyError:
            return self._globals[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._given[name] = value


def evaluate(source: Any, look_up: LookUp, starred: tuple[str, ...], own: Any, given: Any) -> Any:
    """With the file's globals, and either the caller's `own` locals or the `given` ones."""
    names = Globals(__builtins__=BUILT_INS)
    names.look_up, names.starred = look_up, starred
    locals_: Any = Locals(dict(own), names) if given is None else GivenLocals(given, names)
    return eval(_expression(source) if type(source) is str else source, names, locals_)


def run(how: str, source: Any, globals_: Any, locals_: Any) -> Any:
    """`eval` or `exec`, with namespaces that the caller gave."""
    if globals_ is None:  # Python would take this module's.
        raise TypeError("globals must be a dict")
    if isinstance(globals_, dict):
        globals_.setdefault("__builtins__", BUILT_INS)
    if how == "exec":
        return exec(source, globals_, locals_)
    return eval(_expression(source) if type(source) is str else source, globals_, locals_)


@lru_cache(maxsize=1024)
def _expression(text: str) -> CodeType:
    return compile(text.lstrip(" \t"), "<string>", "eval")
