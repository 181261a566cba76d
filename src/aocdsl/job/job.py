"""What both engines are given, and what they owe."""

from __future__ import annotations

import sys
from _thread import RLock
from time import monotonic

from ..text.errors import LimitError, Place, RunError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol

    from ..language.interface import Interface
    from ..text.source import Source

    class Machine(Protocol):
        """One run of one program, on either engine."""

        def parse(self) -> object:
            """Check the program's syntax."""

        def execute(self) -> None:
            """Parse the program if need be, make the state and run."""

        def evaluate(self, query: str) -> Any:
            """Compute a result or an assertion."""

        def state(self) -> dict[str, Any]:
            """The state as Python objects, by name."""

        def position(self) -> int:
            """Where the run is now; see `Job.place`."""


MAX_DEPTH = 10_000
DEFAULT_MEMORY = 2 << 30
NOWHERE = -1


def declaration_position(index: int) -> int:
    """Turn an index of `Interface.places` into a position, or back. Positions from 0 up are offsets in the program."""
    return NOWHERE - 1 - index


class Limits:
    def __init__(self, timeout: float | None = None, max_steps: int | None = None, max_memory: int | None = None):
        for name, value in (("timeout", timeout), ("max_memory", max_memory)):
            if value is not None and not (isinstance(value, int | float) and value > 0):
                raise UsageError(f"{name} must be a positive number, not {value!r}")
        if max_steps is not None and not (isinstance(max_steps, int) and max_steps >= 0):
            raise UsageError(f"max_steps must be a whole number, not {max_steps!r}")
        self.timeout = timeout
        self.max_steps = max_steps
        self.max_memory = int(min(max_memory or DEFAULT_MEMORY, 1 << 60))

    def message(self, limit: str) -> str:
        if limit == "time":
            return f"stopped at the time limit of {self.timeout:g} s"
        if limit == "steps":
            return f"stopped at the limit of {self.max_steps:,} steps"
        if limit == "depth":
            return f"calls are nested more than {MAX_DEPTH:,} deep"
        if limit == "size":
            return "there is not enough memory for this program's AST; the native engine needs far less"
        if cap := _cap_on_memory(self.max_memory):
            return f"the run needs more than this process's memory limit of {cap >> 20:,} MiB (see ulimit -v)"
        return f"the run needs more than the memory limit of {self.max_memory / 2**20:,g} MiB (see --max-memory)"


def _cap_on_memory(limit: int) -> int | None:
    """The system's cap on this process, if that is met before a limit of the run's own."""
    if sys.platform == "win32":
        return None
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return cap if 0 <= cap <= limit else None


class Output:
    """The program's output, passed on once however often the run is started again."""

    def __init__(self, listener: Callable[[str], object] | None = None, keep: bool = True) -> None:
        self.listener = listener
        self.keep = keep
        self.pieces: list[str] = []
        self.writing = RLock()  # Held so that no interruption falls between a write and its count.
        self.written = 0
        self.failure: Exception | None = None  # The listener's own, which is no fault of the program.
        self._repeated = 0

    def rewind(self) -> None:
        self._repeated = self.written

    def write(self, text: str) -> None:
        with self.writing:
            self._pass_on(text)  # An interruption sent during the wait for the lock arrives as this call begins.

    def _pass_on(self, text: str) -> None:
        if self._repeated:
            text, self._repeated = text[self._repeated :], max(0, self._repeated - len(text))
        if text:
            self.written += len(text)
            if self.keep:
                self.pieces.append(text)
            try:
                if self.listener:
                    self.listener(text)
            except Exception as error:
                self.failure = error
                raise


class Job:
    """A program with its params, its limits and somewhere to write."""

    def __init__(self, interface: Interface, source: Source, params: dict[str, Any], limits: Limits, output: Output):
        self.interface = interface
        self.source = source
        self.params = params
        self.limits = limits
        self.output = output
        self.deadline = float("inf")
        self.give_up_at = float("inf")  # When the VM is to raise Impatient.
        self.tree_bytes = 0  # What the VM's AST takes, as far as could be measured.
        self.notify: Callable[[str], object] = lambda advice: None

    def start_clock(self, seconds_used: float = 0) -> None:
        if self.limits.timeout is not None:
            self.deadline = monotonic() + self.limits.timeout - seconds_used

    def place(self, position: int) -> Place:
        if position < NOWHERE:
            return self.interface.place(declaration_position(position))
        return self.source.place(max(position, 0))

    def failure(self, message: str, position: int) -> RunError:
        return RunError(message, self.place(position))

    def over(self, limit: str, position: int) -> LimitError:
        return LimitError(self.limits.message(limit), self.place(position))


class Handover(Exception):
    """Native code met something that it cannot do exactly."""

    def __init__(self, reason: str, place: Place | None) -> None:
        self.reason = reason
        self.place = place


class Impatient(BaseException):
    """The VM has been at a job for long enough that compiling is the quicker way."""
