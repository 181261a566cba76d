"""Reading the frames and the action code of a run that has stopped. See `compiler/runtime/trace.h`."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from ..job.job import Job
from ..job.tracebacks import Call, Frame, add_traceback
from ..language.spec import Spec
from ..support.catalog import portable
from ..support.errors import RunError
from ..support.source import Source

CALLED_BACK = 1  # In place of a line's number. See `runtime/callbacks.c`.


def explain(
    error: RunError,
    library: ctypes.CDLL,
    shared: Any,
    job: Job,
    spec: Spec,
    position_at: Callable[[int], int],
    innermost: list[Call],
    callers: dict[int, list[Call]],
) -> None:
    """The last two are the calls that CPython was running. See `Bridge`."""
    frames, calls = list(_frames(library, shared, position_at)), [*innermost, *_calls(library, shared, spec, callers)]
    add_traceback(error, job, position_at(shared.at), frames, calls, bool(shared.is_own_message))


def line_sampler(library: ctypes.CDLL, spec: Spec) -> Callable[[], tuple[Source, int] | None]:
    """What gives the line that a profiled library is on. See `compiler/passes/sampling.py`."""
    library.aocdsl_sampled.restype = ctypes.POINTER(ctypes.c_int64)
    lines = {number: call[1:] for number, (call, _) in _table(library, spec)[1].items()}
    sampled = library.aocdsl_sampled()
    return lambda: lines.get(sampled[0])


def _table(library: ctypes.CDLL, spec: Spec) -> tuple[int, dict[int, tuple[Call, bool]]]:
    """The bits of a line's number. For each number, the line and whether its callers are on the stack."""
    library.aocdsl_lines.restype = ctypes.c_char_p
    bits, *rows = library.aocdsl_lines().decode().split("\n")
    sources = {portable(module.name): module.reader.source for module in spec.modules.values()}
    sources[spec.module.name] = spec.source
    return int(bits), {
        int(number): ((name, sources[module], int(line)), is_stacked == "1")
        for number, name, module, line, is_stacked in (row.split("\t") for row in rows)
    }


def _calls(library: ctypes.CDLL, shared: Any, spec: Spec, callers: dict[int, list[Call]]) -> Iterator[Call]:
    bits, table = _table(library, spec)
    stacked = (ctypes.c_uint64 * shared.trace_callers).from_address(shared.callers_bytes)
    for height, word in reversed([*enumerate([*stacked, shared.trace_lines % 2**64])]):
        is_stacked = False
        while row := table.get(word % 2**bits):
            call, is_stacked = row
            yield call
            word >>= bits
        if word == CALLED_BACK:
            yield from callers.get(height - 1, ())
        elif not is_stacked:
            return


def _frames(library: ctypes.CDLL, shared: Any, position_at: Callable[[int], int]) -> Iterator[Frame]:
    library.aocdsl_frame.restype = ctypes.c_void_p
    size, at = ctypes.c_int64(), ctypes.c_int64()
    positions: dict[int, int] = {}
    for index in reversed(range(shared.trace_frames)):
        label = library.aocdsl_frame(ctypes.byref(shared), index, ctypes.byref(size), ctypes.byref(at))
        if at.value not in positions:
            positions[at.value] = position_at(at.value)
        yield ctypes.string_at(label, size.value).decode("utf-8", "surrogatepass"), positions[at.value]
