"""Ending `aocdsl run` at its time limit when a call into C holds the GIL and takes no signals.

No Python can run in this process then. But faulthandler's timer is a thread in C, which writes a traceback and exits
with 1. A heartbeat keeps putting that timer off. If it does fire, a forked child reads the traceback and prints the
error in the usual form. The socket between them is too small for a traceback, so the exit waits for that report.
"""

from __future__ import annotations

import _socket
import _thread
import faulthandler
import marshal
import os
import sys
from time import monotonic

from ..console.printing import print_json
from ..support.errors import LimitError, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, BinaryIO

    from ..engine.run import Runner
    from ..support.errors import Place

HEARTBEAT_SECONDS = 0.2
GRACE_SECONDS = 1.0  # Past the time limit, with no Python having run.


class Backstop:
    def __init__(self, run: Runner, timeout: float, is_json: bool) -> None:
        """It forks, so make it before the run starts any thread."""
        self._run, self._timeout = run, timeout
        self._journal: BinaryIO | None = None  # What the JSON would hold so far.
        self._child = 0
        self._file: Any = sys.stderr  # Where there is no child, the traceback itself is the report.
        if is_json:
            from tempfile import TemporaryFile

            try:
                self._journal = TemporaryFile(buffering=0)  # noqa: SIM115
                run.job.output.listener = lambda text: self.note(None, text)
            except OSError:
                pass
        if sys.platform != "win32":
            self._fork(is_json)
        self._stopping, self._arming = _thread.allocate_lock(), _thread.allocate_lock()
        self._stopping.acquire()
        self._is_stopped = False
        self._arm()
        _thread.start_new_thread(self._beat, ())

    def note(self, result: str | None, value: object) -> None:
        """Keep a result for the child, or with no name, a piece of output."""
        if self._journal:
            import json

            try:
                self._journal.write(marshal.dumps((result, json.dumps(value) if result else str.__str__(value))))
            except OSError:  # A full disk is no reason to stop the run.
                self._journal = None

    def stop(self) -> None:
        with self._arming:
            self._is_stopped = True
            faulthandler.cancel_dump_traceback_later()
        self._stopping.release()
        if self._child:
            try:
                os.kill(self._child, 9)
                os.waitpid(self._child, 0)
            except OSError:  # The language's own code has waited for it.
                pass

    def _beat(self) -> None:
        while not self._stopping.acquire(timeout=HEARTBEAT_SECONDS):
            self._arm()

    def _arm(self) -> None:
        left = min(max(self._run.job.deadline - monotonic(), 0), self._timeout, 1e6)
        with self._arming:
            if not self._is_stopped:
                faulthandler.dump_traceback_later(left + GRACE_SECONDS, file=self._file, exit=True)

    def _fork(self, is_json: bool) -> None:
        try:
            ours, theirs = _socket.socketpair()
            ours.setsockopt(_socket.SOL_SOCKET, _socket.SO_SNDBUF, 1)
            self._child = os.fork()
        except OSError:
            return
        if self._child:
            self._file = ours
            theirs.close()
            return
        try:
            ours.close()
            with open(theirs.fileno(), encoding="ascii") as traceback:
                if traceback.readline():
                    self._report(traceback, is_json)
                    traceback.read()  # Or the parent's next write would raise SIGPIPE.
        finally:
            os._exit(0)

    def _report(self, traceback: Iterable[str], is_json: bool) -> None:
        job = self._run.job
        place = self._innermost_place(traceback)
        error = LimitError(job.limits.message("time"), place or job.place(0))
        if is_json:
            import json

            notes = self._notes()
            job.output.pieces = [text for result, text in notes if result is None]
            results = {result: json.loads(text) for result, text in notes if result}
            seed = job.inputs.seed if job.interface.is_random else None
            print_json(results, job.output.text, "vm" if place else self._run.engine, error, seed)
            sys.stdout.flush()
        print(report(error), file=sys.stderr, flush=True)

    def _innermost_place(self, traceback: Iterable[str]) -> Place | None:
        """The line of the language, or of a base, that is running. Frames read `  File "name", line 3 in function`."""
        from ..job.tracebacks import place_of_code

        files = self._run.language.spec.source.files
        sources = {f'  File "{each.name.encode("ascii", "backslashreplace").decode()}"': each for each in files}
        for frame in traceback:
            file, _, rest = frame.rpartition(", line ")
            if file in sources and (line := rest.partition(" ")[0]).isdigit():
                return place_of_code(sources[file], int(line))
            if frame.endswith(" in launch\n"):  # The outermost frame of the last thread.
                break
        return None

    def _notes(self) -> list[tuple[str | None, str]]:
        notes = []
        if self._journal:
            self._journal.seek(0)
            with open(self._journal.fileno(), "rb", closefd=False) as journal:
                while journal.peek():
                    notes.append(marshal.load(journal))
        return notes
