"""Reading the frames and the action code of a run that has stopped. See `compiler/runtime/trace.h`."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any

from ..job.job import Job
from ..job.tracebacks import Call, Frame, add_traceback
from ..language.spec import Spec
from ..support.errors import RunError


def explain(error: RunError, library: ctypes.CDLL, shared: Any, job: Job, spec: Spec, position: int) -> None:
    frames, calls = list(_frames(library, shared, job)), _calls(library, shared, spec)
    add_traceback(error, job, position, frames, calls, bool(shared.is_own_message))


def _calls(library: ctypes.CDLL, shared: Any, spec: Spec) -> Iterator[Call]:
    library.aocdsl_lines.restype = ctypes.c_char_p
    first, *rows = library.aocdsl_lines().decode().split("\n")
    bits, table = int(first), {int(number): rest for number, *rest in (row.split("\t") for row in rows)}
    sources = {module.name: module.reader.source for module in spec.modules.values()}
    sources[spec.module.name] = spec.source
    stacked = (ctypes.c_uint64 * shared.trace_callers).from_address(shared.callers_bytes)
    for word in [shared.trace_lines % 2**64, *reversed(stacked)]:
        is_stacked = "0"
        while row := table.get(word % 2**bits):
            name, module, line, is_stacked = row
            yield name, sources[module], int(line)
            word >>= bits
        if is_stacked == "0":
            return


def _frames(library: ctypes.CDLL, shared: Any, job: Job) -> Iterator[Frame]:
    library.aocdsl_frame.restype = ctypes.c_void_p
    size, at = ctypes.c_int64(), ctypes.c_int64()
    positions: dict[int, int] = {}
    for index in reversed(range(shared.trace_frames)):
        label = library.aocdsl_frame(ctypes.byref(shared), index, ctypes.byref(size), ctypes.byref(at))
        if at.value not in positions:
            positions[at.value] = job.source.characters_before(at.value) if at.value > 0 else at.value
        yield ctypes.string_at(label, size.value).decode("utf-8", "surrogatepass"), positions[at.value]
