"""A compiled generator, as Python sees it."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any, NoReturn

Resume = Callable[[Any, BaseException | None], tuple[bool, Any]]


class CompiledGenerator(Generator[Any, Any, Any]):
    """Dropping it closes nothing, since native code may hold the generator too."""

    def __init__(self, resume: Resume) -> None:
        """`resume` sends a value or throws an error. It gives whether the generator yields, and the item or result."""
        self._resume = resume

    def __next__(self) -> Any:
        """As `send(None)`, with two calls fewer for each item."""
        has_yielded, value = self._resume(None, None)
        return value if has_yielded else _stop(value)

    def send(self, value: Any) -> Any:
        return self._item(value, None)

    def throw(self, error: Any, value: Any = None, traceback: Any = None) -> Any:
        if isinstance(error, type):
            error = value if isinstance(value, error) else error() if value is None else error(value)
        return self._item(None, error)

    def _item(self, sent: Any, error: BaseException | None) -> Any:
        has_yielded, value = self._resume(sent, error)
        return value if has_yielded else _stop(value)


def _stop(result: Any) -> NoReturn:
    raise StopIteration if result is None else StopIteration(result)
