"""A compiled generator, as Python sees it."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any

Resume = Callable[[Any, BaseException | None], tuple[bool, Any]]


class CompiledGenerator(Generator[Any, Any, Any]):
    """Dropping it closes nothing, since native code may hold the generator too."""

    def __init__(self, resume: Resume) -> None:
        """`resume` sends a value or throws an error. It gives whether the generator yields, and the item or result."""
        self._resume = resume

    def send(self, value: Any) -> Any:
        return self._item(value, None)

    def throw(self, error: Any, value: Any = None, traceback: Any = None) -> Any:
        if isinstance(error, type):
            error = value if isinstance(value, error) else error() if value is None else error(value)
        return self._item(None, error)

    def _item(self, sent: Any, error: BaseException | None) -> Any:
        has_yielded, value = self._resume(sent, error)
        if has_yielded:
            return value
        raise StopIteration if value is None else StopIteration(value)
