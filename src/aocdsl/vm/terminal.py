"""A run's output and input, as its code meets them: `emit`, `print`, `output`, `input` and the streams of `sys`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..job import wording
from ..job.job import Job, Stop, joined
from ..job.streams import InputReader, RunInput, RunOutput, as_host, current, is_redirected
from .meter import Failure, Meter
from .progress import RunProgress

PLAIN = frozenset({str, int, float, bool})


class HostFailure(Stop):
    """The host's own code raised while it took output or gave input, which is no fault of the program."""


class RunTerminal:
    def __init__(
        self, job: Job, meter: Meter, progress: Callable[[], RunProgress], check: Callable[[], None], keeps_output: bool
    ) -> None:
        """`check` is called before anything is written or read, and raises if the program has a syntax error."""
        self._check = check
        self.is_quiet = False
        reader = InputReader(self._line, progress)
        self.stdout, self.stdin = RunOutput(self.emit), RunInput(reader.read, reader.read_bytes)
        self._job, self._meter, self._progress, self._keeps_output = job, meter, progress, keeps_output

    def emit(self, text: str | bytes) -> None:
        if not isinstance(text, str):
            if not isinstance(text, bytes | bytearray):
                raise TypeError(f"emit() takes text or bytes, not {type(text).__name__}; use str() or print()")
            text = text.decode("utf-8", "surrogateescape")
        progress = self._progress()
        progress.emitted += len(text)
        if self._keeps_output:
            progress.pieces.append(text)
        self._write(text, is_error=False)

    def write_error(self, text: str) -> None:
        self._progress().errors_written += len(text)
        self._write(text, is_error=True)

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """What is written meanwhile belongs to the top level or to a result, whoever has caused that to run."""
        self._job.output.enter(name)
        try:
            yield
        finally:
            self._job.output.leave()

    def _write(self, text: str, is_error: bool) -> None:
        if not self.is_quiet:
            try:
                self._check()
                as_host(self._job.output.write, text, is_error)
            except Exception as error:
                self._meter.end(HostFailure(error))

    def print(self, *values: object, **options: Any) -> None:
        """Python's own, but a line of plain values is passed on in one piece."""
        if not options and is_redirected() and PLAIN.issuperset(map(type, values)):
            self.emit(" ".join(map(str, values)) + "\n")
        else:
            print(*values, **options)

    def output(self) -> str:
        pieces = self._progress().pieces
        pieces[:] = [joined(pieces)]
        return pieces[0]

    def input(self, prompt: object = "") -> str:
        current("stdout", self.stdout).write(str(prompt))
        if not (line := current("stdin", self.stdin).readline()):
            raise EOFError("EOF when reading a line")
        return str(line).removesuffix("\n")

    def _line(self) -> str:
        progress = self._progress()
        try:
            self._check()
            line: str = as_host(self._job.read_line, progress.lines_read)
        except UnicodeError:
            self._meter.end(Failure(wording.not_text(progress.lines_read + 1)))
        except Exception as error:
            self._meter.end(HostFailure(error))
        progress.lines_read += bool(line)
        return line
