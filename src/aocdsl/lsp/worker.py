"""A warm process that does one piece of work at a time. Unlike a thread, it can be stopped whatever it is doing."""

from __future__ import annotations

import asyncio
import faulthandler
import gc
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from subprocess import PIPE, Popen
from time import monotonic
from typing import Any, BinaryIO, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Reply = tuple[Any, str | None]  # A value, or else what went wrong.

GRACE_SECONDS = 1.0  # Work that nobody waits for may last this long in all, since a new process would cost as much.


class WorkerFailure(Exception):
    """The work gave no answer. The message ends a sentence that begins with what the work was."""


class WorkerProcess:
    def __init__(self, seconds: float) -> None:
        """`seconds` is how long a piece of work may take."""
        self._seconds = seconds
        self._turn = asyncio.Lock()
        self._process: Popen[bytes] | None = None
        self._exchange: asyncio.Task[Reply] | None = None
        self._began = 0.0

    async def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Work that is cancelled while it waits for its turn is never begun."""
        async with self._turn:
            if self._exchange and not self._exchange.done():
                await asyncio.wait([self._exchange], timeout=max(0, self._began + GRACE_SECONDS - monotonic()))
                if not self._exchange.done():
                    self.stop()
            if self._process is None or self._process.poll() is not None:
                # -P keeps the current directory off the path: it may be a stranger's folder, with a pickle.py in it.
                self._process = Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE)
            self._began = monotonic()
            self._exchange = asyncio.create_task(self._ask(self._process, (function, arguments, self._seconds)))
            value: T
            value, failure = await asyncio.shield(self._exchange)
        if failure:
            raise WorkerFailure(failure)
        return value

    def stop(self) -> None:
        """End the process. The next call starts another."""
        if self._process:
            _end(self._process)

    async def _ask(self, process: Popen[bytes], request: object) -> Reply:
        try:
            return await asyncio.to_thread(_exchange, process, request)
        except asyncio.CancelledError:  # The server is ending, and would wait for the thread.
            _end(process)
            raise
        except (EOFError, OSError, pickle.UnpicklingError):
            _end(process)
            is_late = monotonic() - self._began >= self._seconds
            return None, f"took more than {self._seconds:g} s" if is_late else "was cut short"


def private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Take standard input and output away from all other code, which then reads nothing and writes to the log."""
    streams = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams


def _exchange(process: Popen[bytes], request: object) -> Reply:
    assert process.stdin and process.stdout
    pickle.dump(request, process.stdin)
    process.stdin.flush()
    reply: Reply = pickle.load(process.stdout)
    return reply


def _end(process: Popen[bytes]) -> None:
    process.kill()
    process.wait()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server handles Ctrl-C, and this ends when its input closes.
    gc.set_threshold(100_000)
    requests, replies = private_streams()
    while True:
        function, arguments, seconds = pickle.load(requests)
        faulthandler.dump_traceback_later(seconds, exit=True)  # It works inside a regex, and with the server gone.
        try:
            reply = pickle.dumps((function(*arguments), None))
        except Exception as error:
            traceback.print_exc()
            reply = pickle.dumps((None, f"met a fault in aocdsl itself: {error!r}"))
        faulthandler.cancel_dump_traceback_later()
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        _serve()
