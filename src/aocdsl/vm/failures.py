"""Turning what stopped a run into an error: its place in the program, the open frames, and the action code."""

from __future__ import annotations

from collections.abc import Callable
from types import FrameType

from ..job import wording
from ..job.alarm import within_limits
from ..job.job import INTERRUPTED, Job
from ..language.interface import NOWHERE
from ..language.names import BUILT_IN_NAMES
from ..language.spec import Spec
from ..support import catalog
from ..support.errors import Place, RunError, did_you_mean, inert
from ..support.source import Source
from .closures import CLOSURE_FILE
from .meter import Failure, Frames, Meter, OverLimit, is_deliberate

LONGEST_CYCLE = 8
MOST_LINES = 24
LIMITS: dict[type, str] = {MemoryError: "memory", RecursionError: "depth"}


def error_of(cause: BaseException, spec: Spec, job: Job, meter: Meter, limit: str | None) -> RunError:
    """`limit` is the one for which the run was stopped from outside, if it was."""
    position = int(meter.escaped_at if meter.escaping is cause else meter.at)
    code = _action_code(cause, spec)
    if isinstance(cause, Failure) and catalog.is_bundled(spec.source.name):
        code = []  # Its own message is all that the user of a bundled language needs.
    if not is_deliberate(cause):
        limit = str(cause) if isinstance(cause, OverLimit) else LIMITS.get(type(cause), limit)
    if limit == "depth" and _is_out_of_c_stack(cause, meter):
        limit = "stack"
    if limit:
        error: RunError = job.over(limit, position)
    elif isinstance(cause, KeyboardInterrupt):
        error = job.failure(INTERRUPTED, position)
    else:  # The message may quote a huge value.
        error = job.failure(within_limits(job, lambda: _message(cause, spec, meter), lambda: position), position)
    if limit == "depth":
        error.message = job.limits.too_deep(meter.depth_limit)
    if position == NOWHERE and code:  # It is in the top level, which belongs to no instruction.
        error.place = code[0][1]
    error.context = frame_lines(meter.unwound if meter.unwinding is cause else meter.frames, job.place)
    lines = {
        (name, place): f"{_at(place)}: in {name}: {inert(place.text[place.column - 1 :].rstrip())}"
        for name, place in set(code)
    }
    error.context += folded([lines[call] for call in reversed(code)])
    return error


def _is_out_of_c_stack(cause: BaseException, meter: Meter) -> bool:
    """Whether a RecursionError is CPython's own, and came before the run's limit on depth."""
    from traceback import walk_tb

    codes = [frame.f_code for frame, _ in walk_tb(cause.__traceback__)]
    calls = sum(not code.co_name.startswith("<") and code.co_filename != CLOSURE_FILE for code in codes)
    return calls < meter.depth_limit and codes[-1] is not Meter.too_deep.__code__


def frame_lines(frames: Frames, place: Callable[[int], Place]) -> list[str]:
    """The open frames, innermost first."""
    opened = []
    while frames:
        label, at, frames = frames
        opened.append((label, int(at)))
    lines = {(label, at): f"{_at(place(at))}: in {inert(label)}" for label, at in set(opened[:1000] + opened[-1000:])}
    return folded([lines.get(each) or f"in {inert(each[0])}" for each in opened])


def folded(lines: list[str]) -> list[str]:
    """Lines, with each run of repeats of a few given once, and with the middle left out if there are still many."""
    kept, index = [], 0
    while index < len(lines):
        for length in range(1, LONGEST_CYCLE + 1):
            cycle, end = lines[index : index + length], index + length
            while lines[end : end + length] == cycle:
                end += length
            if (more := (end - index) // length - 1) >= 3:
                kept += [
                    *cycle,
                    f"... {'the line' if length == 1 else f'the {length} lines'} above, {more:,} more times",
                ]
                index = end
                break
        else:
            kept.append(lines[index])
            index += 1
    half = MOST_LINES // 2
    return kept if len(kept) <= MOST_LINES else [*kept[:half], f"... {len(kept) - 2 * half:,} more", *kept[-half:]]


def _at(place: Place) -> str:
    return f"{inert(place.file)}:{place.line}"


def _message(cause: BaseException, spec: Spec, meter: Meter) -> str:
    if isinstance(cause, Failure):
        return str(cause)
    message = wording.explain(cause)
    if message.endswith("to unpack, not more") and isinstance(meter.unpacked, list | tuple | str):
        return message.replace("more", str(len(meter.unpacked)))
    if type(cause) is NameError and cause.name:
        hint = did_you_mean(cause.name, [*spec.module.resolver.top_level, *BUILT_IN_NAMES], cutoff=0.75)
        if cause.name in spec.module.actions:
            hint = "; an action cannot be called, so move its code into a def"
        elif cause.name in spec.module.states:
            hint = "; the state is made after the top level has run, in the order of its lines"
        elif not hint and cause.name[0].isupper():
            hint = "; a class from a file of your own needs an import or --plugin"
        message += hint
    if type(cause) is UnboundLocalError:
        name = message.partition(" ")[0]
        if name in spec.module.resolver.variables and name not in spec.module.states:
            message += f"; a function can assign the file's {name} only if it is a `state`, or after `global {name}`"
    return message


def _action_code(cause: BaseException, spec: Spec) -> list[tuple[str, Place]]:
    """The calls from the action that failed on, each with its function's name and its line."""
    sources = {each.reader.source.name: each.reader.source for each in spec.modules.values()}
    sources[spec.source.name] = spec.source
    calls: list[tuple[FrameType, int]] = []
    traceback = cause.__traceback__
    while traceback:
        frame = traceback.tb_frame
        following = traceback.tb_next and traceback.tb_next.tb_frame.f_code
        if frame.f_code.co_filename == CLOSURE_FILE and following is not Meter.too_deep.__code__:
            calls.clear()
        elif frame.f_code.co_filename in sources:
            if calls and calls[-1][0] is frame:  # It was raised again, by a handler of the same call.
                calls.pop()
            calls.append((frame, traceback.tb_lineno or frame.f_code.co_firstlineno))
        traceback = traceback.tb_next
    places: dict[tuple[str, int], Place] = {}
    found: list[tuple[str, Place]] = []
    for frame, line in calls:
        file, name = frame.f_code.co_filename, frame.f_code.co_name
        place = places.get((file, line)) or places.setdefault((file, line), place_of_code(sources[file], line))
        if not (name.startswith("<") and found and found[-1][1] == place):  # A comprehension or a lambda on that line.
            found.append(("the file" if name.startswith("<") else name, place))
    return found


def place_of_code(source: Source, line: int) -> Place:
    """Where the Python on a line starts."""
    text = source.place_at(line).text
    return source.place_at(line, len(text) - len(text.lstrip().removeprefix("//@").lstrip()) + 1)
