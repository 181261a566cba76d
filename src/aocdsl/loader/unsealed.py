"""What the end of a process owes to code that may have reached outside its run."""

from __future__ import annotations

import atexit
import gc
from io import BufferedRandom, BufferedWriter, TextIOWrapper

BUFFERED = {*map(id, (TextIOWrapper, BufferedWriter, BufferedRandom))}  # A metaclass may make classes unhashable.


class Unsealed:
    count = 0  # Of the languages in this process that may have brought in such code.


@atexit.register
def flush_files() -> bool:
    """Write out the files that were left open, and say whether there are any.

    A script's are closed with its module. A run's are in cycles, where Python may close a file before its buffer.
    """
    has_any = False
    for file in (each for each in gc.get_objects() if id(type(each)) in BUFFERED) if Unsealed.count else ():
        try:
            if file.writable() and file.seekable() and file.fileno() > 2:  # A pipe could block.
                has_any = True
                file.flush()
        except (OSError, ValueError):  # It is closed, say.
            pass
    return has_any
