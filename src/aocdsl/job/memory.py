"""How much memory the process holds, and how near that is to all that it can have."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import NamedTuple

from .threads import address_space_cap

MARGIN_BYTES = 24 << 20  # More than Python allocates between two checks, in pieces small enough to matter.
MOST_OF_THE_MACHINE = 0.8


class Usage(NamedTuple):
    reserved: int
    resident: int


def usage() -> Usage:
    """In bytes. macOS tells only the resident peak, and Windows nothing."""
    with suppress(OSError):
        descriptor = os.open("/proc/self/statm", os.O_RDONLY)
        page = os.sysconf("SC_PAGE_SIZE")
        try:
            return Usage(*(int(pages) * page for pages in os.read(descriptor, 100).split()[:2]))
        finally:
            os.close(descriptor)
    if sys.platform == "darwin":
        import resource

        return Usage(0, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return Usage(0, 0)


def is_running_out(earlier: Usage, now: Usage) -> bool:
    """Once it has run out, Python may loop for ever in trying to raise MemoryError, or the system may kill it."""
    if sys.platform == "win32" or now.resident - earlier.resident < MARGIN_BYTES:
        return False
    cap = address_space_cap()
    is_at_cap = cap is not None and cap < now.reserved + MARGIN_BYTES
    return is_at_cap or now.resident > MOST_OF_THE_MACHINE * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
