"""An object whose calls go straight to an engine's function, with no Python on the way."""

from __future__ import annotations

from _functools import partial  # type: ignore[import-not-found]  # `functools` takes a millisecond to import.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

HAS_VECTORCALL = 1 << 11
WORDS_BEFORE_FLAGS = 18  # In `PyTypeObject`, between `ob_size` and `tp_flags`.


class Callee(partial):  # type: ignore[misc]
    """A `partial` with no arguments is CPython's quickest way to pass a call on."""

    __slots__ = ("_functions", "engine")
    engine: str  # The one that takes its calls now: "vm" or "native".
    _functions: list[Callable[..., Any]]

    def __new__(cls, *_: object) -> Any:
        callee = super().__new__(cls, print)
        callee._functions = []
        return callee

    def give_to(self, engine: str, function: Callable[..., Any]) -> None:
        self._functions.append(function)  # A call of the last one may be under way.
        self.__setstate__((function, (), None, vars(self) or None))
        self.engine = engine

    def __get__(self, *_: object) -> Callee:
        """Stay unbound as a class's attribute, where newer Pythons make a method of a `partial`."""
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Program cannot be copied or pickled; compile its text again")


def speed_up_calls(cls: type[Callee]) -> None:
    """Give a subclass of `partial` the vectorcall flag, which it inherits from Python 3.12 on.

    Without it, each call packs its keywords into a dict, and a short native call takes 1.3 to 1.6 times as long. The
    flags are written only if they are found where 3.11 keeps them.
    """
    if not cls.__flags__ & HAS_VECTORCALL:
        import ctypes

        flags = ctypes.c_ulong.from_address(id(cls) + object.__basicsize__ + 8 * (1 + WORDS_BEFORE_FLAGS))
        if flags.value == cls.__flags__ and cls.__call__ is partial.__call__:
            flags.value |= HAS_VECTORCALL
