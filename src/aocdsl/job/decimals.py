"""A run's own context for `decimal`, so that `getcontext().prec = 50` reaches neither the host nor another run."""

from __future__ import annotations

import sys
from typing import Any


class DecimalContext:
    """The thread's context during each `with`. It starts as a new script's does, and is kept from one to the next."""

    def __init__(self) -> None:
        self._own: Any = None
        self._hosts: Any = None
        self._depth = 0

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth == 1:
            self._hosts = _swap(self._own)

    def __exit__(self, *failure: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._own = _swap(self._hosts)


def _swap(context: Any) -> Any:
    """Set the thread's context, or a new one for None, and give the old one. Most runs never import `decimal`."""
    decimal: Any = sys.modules.get("decimal")
    if not hasattr(decimal, "setcontext"):
        return None
    old = decimal.getcontext()
    decimal.setcontext(context or decimal.Context())
    return old
