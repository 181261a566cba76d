"""All that one engine makes of one program, as plain data to compare."""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Literal, NamedTuple

from ...engine.loaded import Loaded
from ...engine.run import Runner, new_job
from ...job.inputs import Inputs, reader_of
from ...job.job import Limits
from ...job.order import in_order
from ...support.errors import EngineError, LimitError, ParseError, ProgramError
from ...support.source import Source
from ..display import show
from ..examples import SEED

RUN, OUTPUT = "the run", "output"  # Asked about like results, before them.
PROGRAM_NAME = "<program>"
DEEPEST = 20
MEMORY = 256 << 20
HANG_SECONDS = 120  # Native code that outlasts its own time limit by this, a compile included, is not coming back.


class Request(NamedTuple):
    text: str
    params: dict[str, Any]
    queries: list[str]
    max_steps: int | None
    seconds: float  # For the run, and again for each query.
    input: tuple[str, ...] = ()


class Outcome(NamedTuple):
    """An answer. It is "unknown" if time or memory ran out, which says nothing of what the engine would answer."""

    kind: Literal["value", "syntax", "error", "steps", "unknown", "crash"]
    value: Any = None  # Or the message.
    where: tuple[str, int, int] | None = None  # File, line and column.

    def agrees_with(self, other: Outcome) -> bool:
        return self.kind == other.kind and self.where == other.where and _same(self.value, other.value)

    def __str__(self) -> str:
        if self.kind == "value":
            return show(self.value)
        return ("".join(f"{part}:" for part in self.where or ()) + f" error: {self.value}").lstrip()


Observation = dict[str, Outcome]


def observe(language: Loaded, engine: str, request: Request) -> Observation:
    limits, inputs = Limits(request.seconds, request.max_steps, MEMORY), Inputs(reader_of(request.input), SEED)
    job = new_job(language, Source.of(request.text, PROGRAM_NAME), request.params, limits, inputs=inputs)
    run = Runner(language, job, engine)

    def exit_code() -> int:
        run.begin()
        return job.exit_code

    seen = {RUN: _outcome(exit_code, limits)}
    if seen[RUN].kind in ("value", "error", "steps"):
        seen[OUTPUT] = Outcome("value", job.output.text)
    for query in request.queries if seen[RUN].kind == "value" else []:
        run.seconds_used = 0
        seen[query] = _outcome(partial(_answer, run, query), limits)
    return seen


def _answer(run: Runner, query: str) -> Any:
    value = run.answer(query)
    return run.within_limits(lambda: _as_data(value))


def _as_data(value: Any, depth: int = 0) -> Any:
    """A value that can pass between processes, with the language's own objects as they are shown."""
    kind = type(value)
    if value is None or kind in (bool, int, float, complex, str, bytes):
        return value
    if kind is dict and depth < DEEPEST:
        return {_as_data(key, depth + 1): _as_data(item, depth + 1) for key, item in value.items()}
    if kind in (list, tuple, set, frozenset) and depth < DEEPEST:
        return kind(_as_data(item, depth + 1) for item in value)
    return show(value)


class NativeObserver:
    """Runs native code in another process, where there is `fork`, so that a crash can be reported and shrunk."""

    def __init__(self, language: Loaded) -> None:
        self._language = language
        self._worker: tuple[Any, Connection] | None = None

    def observe(self, request: Request) -> Observation:
        if "fork" not in multiprocessing.get_all_start_methods():
            return observe(self._language, "native", request)
        process, connection = self._worker = self._worker or self._start()
        try:
            connection.send(request)
            if connection.poll(request.seconds * (len(request.queries) + 1) + HANG_SECONDS):
                return connection.recv()  # type: ignore[no-any-return]
            fate = "did not stop at its time limit"
        except (EOFError, OSError):
            process.join()
            fate = f"died: {signal.strsignal(-process.exitcode) if process.exitcode < 0 else 'it exited'}"
        self.close()
        return {RUN: Outcome("crash", f"the process {fate}")}

    def close(self) -> None:
        if self._worker:
            process, connection = self._worker
            process.kill()
            process.join()
            connection.close()
            self._worker = None

    def _start(self) -> tuple[Any, Connection]:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=self._serve, args=(theirs, ours), daemon=True)
        process.start()
        theirs.close()
        return process, ours

    def _serve(self, connection: Connection, parents_end: Connection) -> None:
        parents_end.close()
        try:
            while True:
                connection.send(observe(self._language, "native", connection.recv()))
        except (EOFError, OSError, KeyboardInterrupt):
            return


def _outcome(question: Callable[[], Any], limits: Limits) -> Outcome:
    try:
        return Outcome("value", question())
    except EngineError as error:
        return Outcome("crash", error.message)
    except ProgramError as error:
        where = error.place[:3] if error.place else None
        if not isinstance(error, LimitError) or error.message == limits.message("depth"):
            return Outcome("syntax" if isinstance(error, ParseError) else "error", error.message, where)
        is_steps = limits.max_steps is not None and error.message == limits.message("steps")
        return Outcome("steps" if is_steps else "unknown", error.message, where)
    except Exception as error:
        return Outcome("crash", f"{type(error).__name__}: {error}")


def _same(one: Any, other: Any) -> bool:
    """Stricter than `==`: 1 is not True, 0.0 is not -0.0, and a dict has an order."""
    if type(one) is not type(other):
        return False
    if isinstance(one, dict | set):
        return _same(*(list(each.items()) if isinstance(each, dict) else in_order(each) for each in (one, other)))
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    return repr(one) == repr(other) if isinstance(one, float) else bool(one == other)
