"""Turning what stopped a run into an error: its place in the program, the open frames, and the action code."""

from __future__ import annotations

from itertools import zip_longest
from types import FrameType

from ..job import wording
from ..job.alarm import within_limits
from ..job.job import INTERRUPTED, Job
from ..job.tracebacks import Call, Frame, add_traceback, blame_text
from ..language.spec import Spec
from ..support.errors import RunError
from .blocks import place_left
from .closures import CLOSURE_FILE
from .compiled import sources_by_file
from .here import position_of
from .inlining import inlined_call
from .meter import Failure, Frames, Meter, OverLimit, is_at_raise, is_deliberate
from .texts import MISTAKES

LIMITS: dict[type, str] = {MemoryError: "memory", RecursionError: "depth"}
Way = list[tuple[FrameType, int]]  # The frames that an exception has left, outermost first, each with its line.


def error_of(cause: BaseException, spec: Spec, job: Job, meter: Meter, limit: str | None) -> RunError:
    """`limit` is the one for which the run was stopped from outside, if it was."""
    way = _since_raised(cause)
    at = next((left for frame, _ in reversed(way) if (left := place_left(frame)) is not None), meter.at)
    position = position_of(cause.at if isinstance(cause, Failure) and cause.at is not None else at)
    if not is_deliberate(cause):
        limit = str(cause) if isinstance(cause, OverLimit) else LIMITS.get(type(cause), limit)
    if limit == "depth" and is_out_of_c_stack(cause, meter):
        limit = "stack"
    if limit:
        error: RunError = job.over(limit, position)
    elif isinstance(cause, KeyboardInterrupt):
        error = job.failure(INTERRUPTED, position)
    else:  # The message may quote a huge value.
        error = job.failure(within_limits(job, lambda: message_of(cause, spec, meter), lambda: position), position)
    if limit == "depth":
        error.message = job.limits.too_deep(meter.depth_limit)
    frames = open_frames(meter.frames_at(cause))
    add_traceback(error, job, position, frames, _action_code(way, spec), isinstance(cause, Failure))
    if MISTAKES in vars(cause):
        blame_text(error, vars(cause)[MISTAKES])
    return error


def _since_raised(cause: BaseException) -> Way:
    """An exception that was kept and raised afresh still has its earlier ways in its traceback. They are left out."""
    way: Way = []
    traceback = cause.__traceback__
    while traceback:
        frame, following = traceback.tb_frame, traceback.tb_next
        way.append((frame, traceback.tb_lineno or 0))
        if is_at_raise(traceback) and not (following and following.tb_frame is frame):
            break
        traceback = following
    return way


def is_out_of_c_stack(cause: BaseException, meter: Meter) -> bool:
    """Whether a RecursionError is CPython's own, and came before the run's limit on depth."""
    from traceback import walk_tb

    codes = [frame.f_code for frame, _ in walk_tb(cause.__traceback__)]
    calls = sum(not code.co_name.startswith("<") and code.co_filename != CLOSURE_FILE for code in codes)
    return calls < meter.depth_limit and codes[-1] is not Meter.too_deep.__code__


def open_frames(frames: Frames) -> list[Frame]:
    """Innermost first."""
    opened = []
    while frames:
        label, at, frames = frames
        opened.append((label, position_of(at)))
    return opened


def message_of(cause: BaseException, spec: Spec, meter: Meter) -> str:
    if isinstance(cause, Failure):
        return str(cause)
    message = wording.explain(cause)
    if message.endswith("to unpack, not more") and isinstance(meter.unpacked, list | tuple | str):
        return message.replace("more", str(len(meter.unpacked)))
    return message + wording.hint(cause, spec)


def _action_code(way: Way, spec: Spec) -> list[Call]:
    """The calls since the action that failed, innermost first."""
    sources = sources_by_file(spec)
    calls: list[tuple[FrameType, int]] = []
    inlined: list[Call] = []
    for (frame, line), following in zip_longest(way, (frame.f_code for frame, _ in way[1:])):
        if frame.f_code.co_filename == CLOSURE_FILE and following is not Meter.too_deep.__code__:
            calls, inlined = [], inlined_call(spec, line)
        elif frame.f_code.co_filename in sources:
            if calls and calls[-1][0] is frame:  # It was raised again, by a handler of the same call.
                calls.pop()
            calls.append((frame, line or frame.f_code.co_firstlineno))
    return [
        (frame.f_code.co_name, sources[frame.f_code.co_filename], line) for frame, line in reversed(calls)
    ] + inlined
