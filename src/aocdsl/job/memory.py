"""How much memory the process holds, and how near that is to all that it can have."""

from __future__ import annotations

import os
import sys
from collections import deque
from typing import NamedTuple

from .threads import address_space_cap

if sys.platform != "win32" and sys.platform != "emscripten":
    import resource

WORD_BYTES = 8
BYTES_PER_ITEM: dict[type, int] = {list: WORD_BYTES, tuple: WORD_BYTES, deque: WORD_BYTES}
BYTES_PER_ITEM |= {str: 1, bytes: 1, bytearray: 1}
MARGIN_BYTES = 24 << 20  # More than Python allocates between two checks, in pieces small enough to matter.
MOST_OF_THE_MACHINE = 0.8


class Usage(NamedTuple):
    reserved: int
    resident: int
    peak: int  # The most that has ever been resident.

    def most_since(self, earlier: Usage) -> int:
        """This also notices a huge value that was made and freed between two checks."""
        return self.peak if self.peak > earlier.peak else self.resident


def usage() -> Usage:
    """In bytes. macOS tells only the resident peak, and browsers nothing."""
    if sys.platform == "emscripten":
        return Usage(0, 0, 0)
    if sys.platform == "win32":
        import ctypes

        counters = (ctypes.c_size_t * 9)()  # A PROCESS_MEMORY_COUNTERS, whose first word is two smaller fields.
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(ctypes.c_void_p(-1), counters, ctypes.sizeof(counters))
        return Usage(0, resident=counters[2], peak=counters[1])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if sys.platform == "darwin":
        return Usage(0, peak, peak)
    try:
        descriptor = os.open("/proc/self/statm", os.O_RDONLY)
        try:
            reserved, resident, *_ = os.read(descriptor, 100).split()
        finally:
            os.close(descriptor)
    except OSError:
        return Usage(0, 0, 0)
    page = resource.getpagesize()
    return Usage(int(reserved) * page, int(resident) * page, peak << 10)


def is_running_out(earlier: Usage, now: Usage) -> bool:
    """Once it has run out, Python may loop for ever in trying to raise MemoryError, or the system may kill it."""
    if sys.platform == "win32" or now.resident - earlier.resident < MARGIN_BYTES:
        return False
    cap = address_space_cap()
    is_at_cap = cap is not None and cap < now.reserved + MARGIN_BYTES
    return is_at_cap or now.resident > MOST_OF_THE_MACHINE * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
