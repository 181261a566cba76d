"""Starting threads with large stacks, for deep recursion on either engine."""

from __future__ import annotations

import _thread
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Only the part of a stack that is used takes memory, but all of it counts against `ulimit -v`.
STACK_SIZES = (255 << 20, 64 << 20, 4 << 20)

_starting = _thread.allocate_lock()


def start_with_large_stack(start: Callable[[int], object], is_one_of_many: bool) -> None:
    """Call `start`, which starts a thread and is told its stack's size. Raises RuntimeError if none can be started."""
    sizes = STACK_SIZES[1:] if is_one_of_many and address_space_cap() else STACK_SIZES
    with _starting:
        for size in sizes:
            usual = _thread.stack_size(size)
            try:
                start(size)
                return
            except RuntimeError:
                if size == sizes[-1]:
                    raise
            finally:
                _thread.stack_size(usual)


def address_space_cap() -> int | None:
    """The bytes that `ulimit -v` allows this process, if it has been set."""
    if sys.platform == "win32" or sys.platform == "emscripten":
        return None
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return cap if cap > 0 else None
