"""Putting off SIGTERM and SIGHUP for the moments when dying would leave something behind.

At all other times they keep their default action, which needs no help from Python and so is never late.
"""

from __future__ import annotations

import signal

SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class DeferredSignals:
    """A signal that would have ended the process within this block ends it just after. Handlers are left alone."""

    def __init__(self) -> None:
        self.pending = 0
        self._caught: list[int] = []

    def __enter__(self) -> DeferredSignals:
        try:
            for number in SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    signal.signal(number, self._note)
                    self._caught.append(number)
        except ValueError:
            pass  # Only the main thread can catch signals.
        return self

    def __exit__(self, *_: object) -> None:
        for number in self._caught:
            signal.signal(number, signal.SIG_DFL)
        if self.pending:
            signal.raise_signal(self.pending)

    def _note(self, number: int, _: object) -> None:
        self.pending = number
