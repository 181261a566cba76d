"""The standard streams as a file that is not trusted sees them. A real one leads to the class that opens files.

The real stream is held in a closure, where no attribute leads.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self


class _Stream:
    """Closing or reconfiguring one does nothing, since it is the host's."""

    closed, encoding, errors = False, "utf-8", "surrogateescape"

    def close(self) -> None:
        pass

    def reconfigure(self, **settings: object) -> None:
        pass

    def flush(self) -> None:
        pass

    def readable(self) -> bool:
        return hasattr(self, "read")

    def writable(self) -> bool:
        return hasattr(self, "write")

    def seekable(self) -> bool:
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        pass


def output_stream(real: Any) -> object:
    class Output(_Stream):
        def write(self, text: Any) -> object:
            return real.write(text)

        def writelines(self, lines: Iterable[Any]) -> None:
            for line in lines:
                self.write(line)

        def flush(self) -> None:
            real.flush()

        def isatty(self) -> bool:
            return bool(real.isatty())

    class BinaryOutput(Output):
        def write(self, data: Any) -> object:
            """It goes through the text stream, which keeps it in order with what is printed."""
            written = bytes(memoryview(data))
            real.write(written.decode(self.encoding, self.errors))
            return len(written)

    class TextOutput(Output):
        buffer = BinaryOutput()

    return TextOutput()


def input_stream(real: Any) -> object:
    """It gives what `input` would."""

    class Input(_Stream):
        def read(self, size: int | None = -1) -> object:
            return real.read(size)

        def readline(self, size: int | None = -1) -> object:
            return real.readline(size)

        def readlines(self, hint: int | None = -1) -> object:
            return real.readlines(hint)

        def __iter__(self) -> Self:
            return self

        def __next__(self) -> object:
            return next(real)

        def isatty(self) -> bool:
            return bool(real.isatty())

        @cached_property
        def buffer(self) -> object:
            return input_stream(real.buffer)

    return Input()
