"""What both engines are given, and what they owe."""

from __future__ import annotations

import sys
from _thread import RLock
from time import monotonic

from ..language.interface import NOWHERE
from ..support.errors import LimitError, Place, RunError, UsageError
from .inputs import Inputs
from .threads import address_space_cap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol, TypeVar

    from ..language.interface import Interface
    from ..support.source import Source

    T = TypeVar("T")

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

        def value(self) -> Any:
            """The value of `start`, or None."""

        def guarded(self, work: Callable[[], T]) -> T:
            """Do something that may call the language's code, as `str` of one of its objects does."""

        @property
        def is_spent(self) -> bool:
            """Whether a query may have left the state changed."""

        @property
        def shares_state(self) -> bool:
            """Whether `state` gives any of the run's own objects, and not only copies."""

        def position(self) -> int:
            """Where the run is now; see `Job.place`."""

    class Classes(Protocol):
        """The classes of a language's file, for the values that native code gives."""

        def own_class(self, name: str) -> tuple[type, list[str]] | None: ...

        def set_variables(self, values: dict[str, Any]) -> bool: ...

        def guarded(self, work: Callable[[], T]) -> T: ...

        def interpreted(self) -> Any:
            """What runs those of their statements that native code leaves to CPython. See `vm/interpreted.py`."""

    class NativeRun(Protocol):
        """A run in a compiled library, as those statements see it."""

        shared: Any

        def out_of_steps(self) -> Stop: ...


MAX_DEPTH = 10_000
DEFAULT_MEMORY = 2 << 30
BY_PROCESS, BY_ADDRESS = 1, 2  # What the hashes that a compiled language can show depend on.
TOP_LEVEL = "^"  # Its part of the output, as in runtime/control.h.
INTERRUPTED = "interrupted"
WORLD = "@world"  # Marks the globals of the statements that CPython runs for native code.
ITERATIONS_PER_STEP = 10_000  # Of loops in backends and built-ins.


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

    def too_deep(self, depth: int) -> str:
        return f"calls are nested more than {depth:,} deep"

    def message(self, limit: str) -> str:
        if limit == "time":
            return f"stopped at the time limit of {self.timeout:g} s"
        if limit == "steps":
            return f"stopped at the limit of {self.max_steps:,} steps"
        if limit == "depth":
            return self.too_deep(MAX_DEPTH)
        if limit == "stack":
            return "calls are nested too deeply for Python's C stack, which those through a built-in or @cache take"
        if limit == "size":
            return "there is not enough memory for this program's AST; the native engine needs far less"
        if (cap := address_space_cap()) and cap <= self.max_memory:
            return f"the run needs more than this process's memory limit of {cap >> 20:,} MiB (see ulimit -v)"
        return f"the run needs more than the memory limit of {self.max_memory / 2**20:,g} MiB (see --max-memory)"


def joined(pieces: list[str]) -> str:
    """Some output, with the bytes that were emitted one by one put together into their characters."""
    text = "".join(pieces)
    try:
        return text if text.isascii() else text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
    except UnicodeError:
        return text


class Output:
    """The program's standard output and standard error, passed on once however often the run is started again.

    It comes in parts: the top level's, the run's own, and one for each result. A part is the same text each time that
    it is written, so what has been passed on already is skipped.
    """

    def __init__(self, listener: Callable[[str], object] | None = None, keep: bool = True) -> None:
        self.listener = listener
        self.error_listener: Callable[[str], object] = lambda text: sys.stderr.write(text)
        self.keep = keep
        self.pieces: list[str] = []
        self.writing = RLock()  # Held so that no interruption falls between a write and its count.
        self.written = 0
        self.is_muted = False  # While the VM is being left, for a run that would not print the same again.
        self._passed_on: dict[tuple[str, bool], int] = {}  # How much has been, by part and stream.
        self._open: list[tuple[str, list[int]]] = []  # The parts under way, and how far each stream has got in them.

    @property
    def text(self) -> str:
        """All that was kept."""
        return joined(self.pieces)

    @property
    def is_empty(self) -> bool:
        return not self._passed_on

    def rewind(self, part: str = "") -> None:
        """Expect a part from its beginning. Until this is first called, as in the REPL, nothing is skipped."""
        self._open = [(part, [0, 0])]

    def enter(self, part: str) -> None:
        """Begin a part in the middle of another."""
        if self._open:
            self._open.append((part, [0, 0]))

    def leave(self) -> None:
        if len(self._open) > 1:
            self._open.pop()

    def write(self, text: str, is_error: bool = False) -> None:
        with self.writing:
            self._pass_on(text, is_error)  # An interruption sent during the wait for the lock arrives as this begins.

    def write_error(self, text: str) -> None:
        self.write(text, is_error=True)

    def _pass_on(self, text: str, is_error: bool) -> None:
        if self.is_muted:
            return
        if self._open:
            part, reached = self._open[-1]
            start, reached[is_error] = reached[is_error], reached[is_error] + len(text)
            if text := text[self._passed_on.get((part, is_error), 0) - start :]:
                self._passed_on[part, is_error] = reached[is_error]
        if not text:
            return
        if is_error:
            self.error_listener(text)
            return
        self.written += len(text)
        if self.keep:
            self.pieces.append(text)
        if self.listener:
            self.listener(text)


class TextOffset(int):
    """A position in a text that `parse` was given. It keeps that text, which nothing else need do."""

    source: Source

    @classmethod
    def of(cls, source: Source, offset: int) -> TextOffset:
        position = cls(offset)
        position.source = source
        return position

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TextOffset) and (self.source, int(self)) == (other.source, int(other))

    __hash__ = int.__hash__


class Job:
    """A program with its params, its limits, its input and somewhere to write."""

    def __init__(
        self,
        interface: Interface,
        source: Source,
        params: dict[str, Any],
        limits: Limits,
        output: Output,
        inputs: Inputs | None = None,
    ) -> None:
        self.interface = interface
        self.source = source.verbatim_if(interface.is_verbatim)
        self.params = params
        self.lent: list[object] = []  # The host's own objects among the params, which are never copied or put back.
        self.limits = limits
        self.output = output
        self.inputs = inputs or Inputs()
        self.is_repeatable: Callable[[], bool] = lambda: False  # Whether it touches nothing but its own state.
        self.new_classes: Callable[[Job], Classes] | None = None
        self.classes: Classes | None = None  # Once a value has needed them.
        self.is_last_query = False  # Whether nothing will ask about the state after the next query.
        self.exit_code = 0  # What the program gave to `sys.exit`.
        self.deadline = float("inf")
        self.tier_up_at = float("inf")  # When the VM is to raise TierUp.
        self.interruption: RunError | None = None  # Where the run was when Ctrl-C stopped it.
        self.tree_bytes = 0  # What the VM's AST takes, as far as could be measured.
        self.notify: Callable[[str], object] = lambda advice: None
        self.is_waiting = False  # Whether the run is waiting for the compiler.
        self.is_reading = False  # The VM is not interrupted to tier up during a read, which could lose a line.

    def read_line(self, number: int) -> str:
        self.is_reading = True
        try:
            if monotonic() > self.tier_up_at:  # It may have been told already.
                raise TierUp
            return self.inputs.line(number)
        finally:
            self.is_reading = False

    def begin_waiting(self) -> None:
        self.is_waiting = True

    def start_clock(self, seconds_used: float = 0) -> None:
        if self.limits.timeout is not None:
            self.deadline = monotonic() + self.limits.timeout - seconds_used

    def place(self, position: int) -> Place:
        if position < NOWHERE:
            return self.interface.place(position)
        return self.source_at(position).place(max(position, 0))

    def source_at(self, position: int) -> Source:
        return position.source if isinstance(position, TextOffset) else self.source

    def line_start(self, line: int, near: int) -> int:
        """The position of a line, in the text that another position is in."""
        source = self.source_at(near)
        offset = source.characters_before(source.line_start(line))
        return offset if source is self.source else TextOffset.of(source, offset)

    def failure(self, message: str, position: int) -> RunError:
        return RunError(message, self.place(position))

    def over(self, limit: str, position: int) -> LimitError:
        return LimitError(self.limits.message(limit), self.place(position))


class Stop(BaseException):
    """What ends a run whatever its code catches."""

    at: Any = None  # Where the VM was when it raised this, since a cleanup may run other nodes.


class TierUp(BaseException):
    """Interrupts the VM when the native build is ready, so that the run starts again in native code."""
