"""Where a run is, and how much it has used. Instrumented code reads and writes this directly."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Container
from types import CodeType, FrameType, TracebackType
from typing import Any, NoReturn

from ..job.job import ITERATIONS_PER_STEP, MAX_DEPTH, Stop
from ..job.recursion_limit import frames_for, raise_recursion_limit
from ..language.interface import NOWHERE
from ..language.module_names import ModuleName

DEEPEST = 1_000_000
FIRST_DEPTH = 250  # Python keeps the ints up to this ready, so counting with them allocates nothing.

Frames = tuple[str, Any, "Frames"] | None  # A label, where it was opened, and the frames around it.


class Halt(Stop):
    pass


class Failure(Stop):
    """`fail()`, or the machine's own refusal, in its final words."""


class OverLimit(Stop):
    pass


class Meter:
    __slots__ = (
        *("at", "depth_held", "depth_left", "depth_limit", "frames", "handlers", "held_up"),
        *("iterations", "passed_over", "steps_left", "stop", "under_way", "unpacked", "unwinding", "unwound"),
        *("actions", "deepen", "last", "watched_from"),
    )

    def __init__(self, max_steps: int | None) -> None:
        self.at: Any = NOWHERE  # A position, or a node or a `Here`, which `position_of` turns into one.
        self.frames: Frames = None
        self.depth_limit = MAX_DEPTH
        self.reset_depth()
        self.deepen: Callable[[], bool] | None = None  # Takes the place of `depth_held`, and says if it had any to add.
        self.steps_left = max_steps
        self.iterations = 0
        self.under_way: Counter[int] = Counter()
        self.handlers: Container[CodeType] = ()  # The code of the host's signal handlers.
        # A watched run counts its actions, and reports only those from number `watched_from` on.
        self.actions = self.watched_from = 0
        self.last: Any = None  # The node of the latest action.
        self.forget_failure()

    def reset_depth(self) -> None:
        self.depth_left, self.depth_held = FIRST_DEPTH, self.depth_limit - FIRST_DEPTH

    def forget_failure(self) -> None:
        self.stop: Stop | None = None
        self.unpacked: object = None
        self.passed_over: object = None  # A target for the other values of the same assignment.
        self.unwinding: BaseException | None = None  # The latest exception to leave a frame.
        self.unwound: Frames = None  # The frames that were open when it was raised.
        self.held_up: list[tuple[BaseException | None, Frames]] = []  # The same, for those in its context.

    def unwind(self, error: BaseException) -> None:
        """Note the open frames, before an exception closes them. One that a cleanup has held up has done so already."""
        frames = self.frames_at(error) if self.held_up else self.frames
        if error.__context__:
            waiting = _contexts(error)
            self.held_up = [each for each in (*self.held_up, (self.unwinding, self.unwound)) if id(each[0]) in waiting]
        self.unwinding, self.unwound = error, frames

    def frames_at(self, error: BaseException) -> Frames:
        known = [(self.unwinding, self.unwound), *self.held_up]
        return next((frames for each, frames in known if each is error), self.frames)

    def end(self, stop: Stop) -> NoReturn:
        self.stop, stop.at = stop, self.at
        raise stop

    def tick(self) -> bool:
        if self.steps_left is not None:
            if self.steps_left == 0:
                self.end(OverLimit("steps"))
            self.steps_left -= 1
        return True

    def iterate(self) -> None:
        """Count an iteration of a loop that is not in the file."""
        self.iterations += 1
        if self.iterations % ITERATIONS_PER_STEP == 0:
            self.tick()

    def enter(self, function: int) -> None:
        """Count a call of a function that may recurse. It is a step if the function is running already."""
        self.under_way[function] += 1
        if self.under_way[function] > 1:
            self.tick()

    def leave(self, function: int) -> None:
        self.under_way[function] -= 1

    @property
    def frames_needed(self) -> int:
        return frames_for(self.depth_limit)

    def allow_depth(self, limit: int) -> None:
        """`sys.setrecursionlimit`. It only ever raises the limit, which is what scripts call it for."""
        more = max(min(limit, DEEPEST), self.depth_limit) - self.depth_limit
        self.depth_limit += more
        self.depth_left += more
        raise_recursion_limit(self.frames_needed)

    def too_deep(self) -> None:
        """`depth_left` has run out. It is given out in parts, so there may be more."""
        if not (self.deepen() if self.deepen else self._give_held_depth()):
            raise RecursionError("maximum recursion depth exceeded")

    def _give_held_depth(self) -> bool:
        held, self.depth_held = self.depth_held, 0
        self.depth_left += held
        return held > 0

    def caught(self, is_in_finally: bool = False) -> None:
        """Begin an `except` clause, unless what it has caught is not the code's to catch."""
        error = sys.exception()
        if error and (is_uncatchable(error) or (self.handlers and self.is_from_handler(error))):
            raise
        if self.stop:
            frame = sys._getframe(1)  # noqa: SLF001
            if not self._is_cleaning_up(frame if is_in_finally else frame.f_back):
                raise self.stop

    def _is_cleaning_up(self, frame: FrameType | None) -> bool:
        """Whether `halt` or `fail` is held up by a cleanup, in this frame or one of its callers. That may finish."""
        traceback = self.stop.__traceback__ if isinstance(self.stop, Halt | Failure) else None
        while traceback and frame and frame is not traceback.tb_frame:
            frame = frame.f_back
        return bool(traceback and frame)

    def not_swallowed(self) -> None:
        """As `go_on`, after a `with` or a `finally`, which may be part of a cleanup for the stop."""
        if not (isinstance(self.stop, Halt | Failure) and sys.exception() is self.stop):
            self.go_on()

    def go_on(self) -> None:
        """Raise the stop again, after a statement that may have swallowed it."""
        if self.stop:
            raise self.stop

    def is_from_handler(self, error: BaseException) -> bool:
        traceback = error.__traceback__
        while traceback and traceback.tb_frame.f_code not in self.handlers:
            traceback = traceback.tb_next
        return traceback is not None


def _contexts(error: BaseException) -> set[int]:
    """The ids of the exceptions that were being handled when it was raised."""
    found: set[int] = set()
    while error.__context__ and id(error := error.__context__) not in found:
        found.add(id(error))
    return found


def is_uncatchable(error: BaseException) -> bool:
    return isinstance(error, Stop) or (isinstance(error, KeyboardInterrupt | MemoryError) and not is_deliberate(error))


def is_deliberate(error: BaseException) -> bool:
    """Whether it comes from a `raise` in the language's own code."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and is_at_raise(last)


def is_at_raise(entry: TracebackType) -> bool:
    """Whether an entry of a traceback is a `raise` in the language's own code."""
    from opcode import opmap

    is_own = type(entry.tb_frame.f_globals.get("__name__")) is ModuleName
    return is_own and entry.tb_frame.f_code.co_code[entry.tb_lasti] == opmap["RAISE_VARARGS"]
