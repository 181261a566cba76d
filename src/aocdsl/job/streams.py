"""Making `sys.stdout` and `sys.stdin` the run's own in the thread that runs it, and the host's in every other."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOBase
from typing import Any, Protocol

NAMES = ("stdout", "stdin")


class RunOutput(TextIOBase):
    encoding = "utf-8"

    def __init__(self, emit: Callable[[Any], None], kind: type = str) -> None:
        self.__emit, self.__kind = emit, kind

    @property
    def buffer(self) -> RunOutput:
        return RunOutput(self.__emit, bytes)

    def write(self, text: Any) -> int:
        if self.__kind is bytes and not isinstance(text, str):
            text = bytes(memoryview(text))
        if not isinstance(text, self.__kind):
            raise TypeError(f"write() argument must be {self.__kind.__name__}, not {type(text).__name__}")
        self.__emit(text)
        return len(text)  # type: ignore[arg-type]

    def writable(self) -> bool:
        return True

    def reconfigure(self, **settings: object) -> None:
        """There is nothing to set: all text is taken, and none is held back."""


class RunInput(TextIOBase):
    encoding = "utf-8"

    def __init__(self, read: Callable[[int, bool], Any], read_bytes: Callable[[int, bool], bytes]) -> None:
        self.__read, self.__read_bytes = read, read_bytes

    @property
    def buffer(self) -> RunInput:
        return RunInput(self.__read_bytes, self.__read_bytes)

    def readline(self, size: int | None = -1, /) -> Any:
        return self.__read(-1 if size is None else size, True)

    def read(self, size: int | None = -1, /) -> Any:
        return self.__read(-1 if size is None else size, False)

    def readable(self) -> bool:
        return True

    def reconfigure(self, **settings: object) -> None:
        """There is nothing to set: the input has been decoded already."""


class Reading(Protocol):
    unread: str  # What is left of the last line of input.


class InputReader:
    """Reads any amount of an input that comes in lines."""

    def __init__(self, line: Callable[[], str], progress: Callable[[], Reading]) -> None:
        self._line, self._progress = line, progress

    def read(self, size: int, is_one_line: bool) -> str:
        progress = self._progress()
        pieces = [progress.unread]
        while not (pieces[-1] and is_one_line) and not 0 <= size <= sum(map(len, pieces)) and (line := self._line()):
            pieces.append(line)
        text = "".join(pieces)
        progress.unread = text[size:] if size >= 0 else ""
        return text[:size] if size >= 0 else text

    def read_bytes(self, size: int, is_one_line: bool) -> bytes:
        """If the size ends within a character, the rest of that is left for the next read."""
        if size < 0:
            return self.read(size, is_one_line).encode("utf-8", "surrogateescape")
        data = b""
        while len(data) < size and not (is_one_line and data.endswith(b"\n")):
            characters = max((size - len(data)) // 4, 1)  # Each takes at most four bytes.
            if not (text := self.read(characters, is_one_line)):
                break
            data += text.encode("utf-8", "surrogateescape")
        progress = self._progress()
        progress.unread = data[size:].decode("utf-8", "surrogateescape") + progress.unread
        return data[:size]


class _Switch:
    """Stands for one of the host's streams while any run is under way."""

    def __init__(self, name: str, hosts: Any) -> None:
        self.__name, self.__hosts = name, hosts

    def __getattr__(self, name: str) -> Any:
        return getattr(_streams().get(self.__name, self.__hosts), name)

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        return str(self.__getattr__("__next__")())

    def __enter__(self) -> _Switch:
        return self

    def __exit__(self, *_: object) -> None:
        """The stream is not the code's to close."""


_lock = threading.Lock()
_hosts: dict[str, Any] = {}
_by_thread: dict[int, dict[str, Any]] = {}
_adopters: list[tuple[set[int | None], dict[str, Any]]] = []  # The threads that were there before, and a run's streams.


def _streams() -> dict[str, Any]:
    thread = threading.get_ident()
    if thread in _by_thread:
        return _by_thread[thread]
    return next((streams for older, streams in _adopters if thread not in older), {})


def current(name: str, own: Any) -> Any:
    """A run's own stream, unless its code has put another in that place in `sys`."""
    stream = getattr(sys, name)
    return stream if _streams().get(name) is own and not isinstance(stream, _Switch) else own


@contextmanager
def redirected(stdout: RunOutput, stdin: RunInput, may_start_threads: bool) -> Iterator[None]:
    thread, streams = threading.get_ident(), {"stdout": stdout, "stdin": stdin}
    adopter = ({each.ident for each in threading.enumerate()}, streams) if may_start_threads else None
    with _lock:
        if not _by_thread:
            _hosts.update({name: getattr(sys, name) for name in NAMES})
            vars(sys).update({name: _Switch(name, stream) for name, stream in _hosts.items()})
        outer, _by_thread[thread] = _by_thread.get(thread), streams
        _adopters.extend(filter(None, [adopter]))
    try:
        yield
    finally:
        with _lock:
            _adopters[:] = [each for each in _adopters if each is not adopter]
            if outer is None:
                del _by_thread[thread]
            else:
                _by_thread[thread] = outer
            if not _by_thread:
                vars(sys).update(_hosts)


def is_redirected() -> bool:
    """Whether `sys.stdout` is as `redirected` left it."""
    return type(sys.stdout) is _Switch


def write_to_stdout(text: str) -> None:
    """Bytes that were emitted one by one, and are no whole character, go out as they are."""
    try:
        sys.stdout.write(text)
    except UnicodeEncodeError:
        data = text.encode(sys.stdout.encoding, "surrogateescape")
        sys.stdout.flush()
        sys.stdout.buffer.write(data)


def as_host(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call out of a run, to code that prints and reads for itself."""
    thread = threading.get_ident()
    if not _by_thread:
        return function(*arguments)
    streams, _by_thread[thread] = _by_thread.get(thread), {}
    try:
        return function(*arguments)
    finally:
        if streams is None:
            del _by_thread[thread]
        else:
            _by_thread[thread] = streams
