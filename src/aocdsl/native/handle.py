"""A machine in a compiled library: making requests of it on another thread, and answering its own."""

from __future__ import annotations

import ctypes
from _weakref import ref
from time import monotonic

from ..job.alarm import within_limits
from ..job.job import BY_ADDRESS, BY_PROCESS, INTERRUPTED, Job, TextOffset
from ..language.interface import NOWHERE
from ..support.errors import EngineError, RunError
from .layout import Layout
from .threads import NativeThread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from mmap import mmap
    from typing import Any, NoReturn, TypeVar

    from ..language.spec import Spec
    from ..loader.record import LanguageRecord
    from ..support.source import Source
    from .bridge import Bridge
    from .host import Host
    from .profiler import Profiler

    T = TypeVar("T")

POLL_SECONDS = 0.03
FIRST_POLL_SECONDS = 0.005  # It takes up the code that an earlier run of the program has had made.
GRACE_SECONDS = 0.25  # How long native code has to stop, before its thread is abandoned.
INTERNAL_ERROR = "internal error: the compiler has not foreseen what this run does; --engine vm avoids that"
HostCallback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_int64)


class Handle:
    """A C `Machine`, with the bytes that it points into."""

    def __init__(self, library: ctypes.CDLL, job: Job, ending: str, record: LanguageRecord, spec: Callable[[], Spec]):
        self.library, self.job, self._record, self._spec = library, job, record, spec
        self.layout = Layout.of(library)
        self._profiler: Profiler | None = None
        self._host: Host | None = None
        self._functions: dict[bytes, Callable[..., Any]] = {}  # Native code borrows these, and `_answered`.
        self._answered: object = None
        self._bridge: Bridge | None = None
        self._thread: NativeThread | None = None
        self._is_writing = self._is_abandoned = False
        self.is_spent = False  # Whether a query or a failure may have changed the state, which the next must not see.
        self.is_repeatable = not (self.layout.reaches_outside or self.layout.hashing & BY_ADDRESS)
        self.failure: BaseException | None = None
        self.noted: list[RunError] = []  # What `error()` has noted in the first pass.
        self._pointer = None
        address = self.layout.new_machine()
        self._pointer = ctypes.c_void_p(address)
        if self.layout.hashing & BY_PROCESS:
            library.aocdsl_hash_like_python(self._pointer, _pythons_hash_function(), ctypes.c_int64(hash(None)))
        self.shared = shared = self.layout.machine_at(address)
        source, limits = job.source, job.limits
        has_ending = len(source.data) >= source.size + len(ending)
        self.text = source.data if has_ending else bytes(source.data) + ending.encode()
        shared.text, shared.text_size = address_of(self.text), source.size + len(ending)
        shared.source_size, shared.is_ascii = source.size, source.is_ascii
        shared.steps_left = -1 if limits.max_steps is None else min(limits.max_steps, 2**62)
        shared.attention, shared.at, shared.memory_limit = limits.max_steps is not None, NOWHERE, limits.max_memory
        handle = ref(self)  # A cycle would keep the machine's memory until the next collection.
        self._callback = HostCallback(lambda *request: Handle._answer(handle(), *request))  # type: ignore[arg-type]
        shared.host = ctypes.c_void_p.from_buffer(self._callback).value
        self._params = tuple(job.params.values())
        shared.params = id(self._params) + tuple.__basicsize__  # Where its items are.

    def __del__(self) -> None:
        if self._pointer:
            self.library.aocdsl_close(self._pointer)

    def call(self, request: int) -> tuple[int, bytes]:
        """Make a request, and give its status and its reply."""
        shared, layout = self.shared, self.layout
        shared.must_stop = False
        is_still_wanted, status = False, None
        try:
            status = self._run(request)
            is_still_wanted = status != layout["STOPPED"]
        except KeyboardInterrupt:
            self.job.interruption = self.traced(self.job.failure(INTERRUPTED, self.position()))
            raise
        finally:
            self.is_spent |= status != layout["DONE"]
            if self._profiler:
                self._profiler.stop(is_still_wanted)
        reply = ctypes.string_at(shared.reply, shared.reply_size) if shared.reply else b""
        if status not in (layout["DONE"], layout["MISMATCHED"]):
            self.library.aocdsl_drain(self._pointer)
        self._raise_failure()
        return status, reply

    def take(self, reply: bytes, purpose: str, use: Callable[[dict[str, Any]], T]) -> T:
        """Use the values that a reply gives, as Python objects. See `Purpose` in `runtime/conversion.h`."""

        def walk(rebuilder: Any = None, stack_bytes: int = 0) -> Any:
            how = self.layout[purpose], rebuilder, bool(rebuilder and rebuilder.classes), stack_bytes
            return self.layout.take(self._pointer, reply, len(reply), *how)

        try:
            values = walk()
        except RecursionError:
            values = None
        if values is not None:
            return use(values)
        from .values import rebuilt

        return rebuilt(walk, lambda: self._spec().backends.values(), self.job, use)  # type: ignore[no-any-return]

    def evaluate(self, number: int, value_of: Callable[[int], T]) -> T:
        """Have `value_of` make the request for a query. A run that cannot be repeated is put back afterwards."""
        is_changing = bool(self.library.aocdsl_is_changing(number))
        if self.is_repeatable or self.job.is_last_query:
            self.is_spent |= is_changing
            return self._ask(number, value_of)
        value_of(self.layout["REQUEST_BEGIN"])
        if not self._with_machine(lambda: self.library.aocdsl_save(self._pointer, is_changing)):
            raise self.job.over("memory", self.position())
        has_failed = True
        try:
            value = self._ask(number, value_of)
            has_failed = False
            return value
        finally:
            if not self._is_abandoned:
                self._put_back(has_failed)

    def _ask(self, number: int, value_of: Callable[[int], T]) -> T:
        return value_of(number)

    def _put_back(self, has_failed: bool) -> None:
        self._with_machine(lambda: self.library.aocdsl_put_back(self._pointer, has_failed))
        self.is_spent = False

    def _with_machine(self, work: Callable[[], T]) -> T:
        return work()

    def _run(self, request: int) -> int:
        if not (thread := NativeThread.take()):
            raise self.job.over("memory", self.position())
        self._thread = thread
        shared, urgent, polls_since_stop = self.shared, self.layout["URGENT"], 0
        shared.stack_bytes = thread.stack_bytes
        try:
            # The task holds this handle, which so outlives it even if it is left to end by itself.
            thread.start(lambda: self._serve(request))
            seconds = FIRST_POLL_SECONDS
            while not thread.wait(seconds, self._within_limits):
                seconds = POLL_SECONDS
                shared.must_stop, shared.attention = monotonic() > self.job.deadline, urgent
                polls_since_stop = polls_since_stop + 1 if shared.must_stop and not self._is_writing else 0
                if polls_since_stop * POLL_SECONDS > GRACE_SECONDS:  # It waits for input, or for Python's library.
                    raise self.traced(self.job.over("time", self.position()))
                self._poll()
        except BaseException:
            shared.must_stop, shared.attention = True, urgent
            if thread.wait(GRACE_SECONDS, lambda work: (False, "")):  # What it still delegates simply fails.
                thread.give_back()
                self.library.aocdsl_drain(self._pointer)
            else:
                self._is_abandoned = True
            raise
        status = thread.status
        thread.give_back()
        return status

    def _poll(self) -> None:
        """Free the pages of text that a long request has read, or let the profiler specialise it."""
        shared = self.shared
        if not shared.cell_count:  # With no tree, the run has done with the text that it has passed.
            self.job.source.drop_pages()
        elif shared.steps_left < 0 and not shared.is_first_pass:  # Specialised code does not count steps.
            self.profiler().poll()

    def _raise_failure(self) -> None:
        """Raise what has stopped the run from within Python, if anything has."""
        failure, self.failure = self.failure, None
        if self._bridge:
            failure, self._bridge.failure = failure or self._bridge.failure, None
        if failure:
            raise failure

    def raise_error(self, status: int, reply: bytes) -> NoReturn:
        """Raise the error that a failed request's status and reply stand for."""
        text, position = reply.decode("utf-8", "surrogatepass"), self.position()
        if status == self.layout["UNFORESEEN"]:
            raise EngineError(INTERNAL_ERROR, self.job.place(position))
        bridge = self._bridge
        if bridge and bridge.interpreted and bridge.cause and (limit := bridge.interpreted.limit_of(bridge.cause)):
            status, text, bridge.cause = self.layout["OVER_LIMIT"], limit, None
        errors = sorted(self.noted, key=lambda each: (each.line or 0, each.column or 0))
        if status != self.layout["FAILED"]:
            errors.append(self.traced(self.job.over(text or "time", position)))
            if text == "depth":
                errors[-1].message = self.job.limits.too_deep(self.shared.depth_limit)
        elif text or not errors:
            errors.append(self.traced(self.job.failure(text, position)))
        errors[0].others += errors[1:]
        errors[0].is_from_first_pass = bool(self.shared.is_first_pass)
        raise errors[0] from self._take_cause()

    def _take_cause(self) -> BaseException | None:
        """The Python exception that the run has failed with, if there is one."""
        if self._bridge is None:
            return None
        cause, self._bridge.cause = self._bridge.cause, None
        return cause if isinstance(cause, Exception) else None

    def position(self) -> int:
        return self.position_at(self.shared.at)

    def position_at(self, at: int) -> int:
        """Native code counts bytes, and goes on from the program's text through those that `parse` was given."""
        source, start = self.text_around(at)
        if source is not self.job.source:
            return TextOffset.of(source, source.characters_before(at - start))
        return source.characters_before(at) if at > 0 else at

    def text_around(self, at: int) -> tuple[Source, int]:
        """The text that a native position is in, and the position at which that text starts."""
        if at <= self.shared.text_size:
            return self.job.source, 0
        from .texts import text_around

        return text_around(self.library, self.shared, at)

    def traced(self, error: RunError) -> RunError:
        """An error, with the frames and the action code at which the run has stopped."""
        bridge = self._bridge
        innermost, callers = (bridge.innermost, bridge.callers) if bridge else ([], {})
        if self.shared.trace_lines or self.shared.trace_frames or innermost:
            from .trace import explain

            explain(error, self.library, self.shared, self.job, self._spec(), self.position_at, innermost, callers)
        if self._host and self._host.blamed:
            from ..job.tracebacks import blame_text

            blame_text(error, self._host.blamed)
            self._host.blamed = []
        return error

    def profiler(self) -> Profiler:
        """Call this only once the program's tree has been built."""
        if self._profiler is None:
            from .profiler import Profiler

            self._profiler = Profiler(self.library, self.shared, self.text, self._record, self._spec)
        return self._profiler

    def _within_limits(self, work: Callable[[], T]) -> T:
        return within_limits(self.job, work, self.position)

    def _serve(self, request: int) -> int:
        return int(self.library.aocdsl_call(self._pointer, ctypes.c_int64(request)))

    def _set_reply(self, data: bytes) -> None:
        self._reply = data
        self.shared.reply, self.shared.reply_size = address_of(data), len(data)

    def _answer(self, operation: bytes, address: int, size: int) -> int:
        try:
            data = ctypes.string_at(address, size)
            is_output = self._is_writing = operation in (b"write", b"enter", b"leave")
            status, reply = self._write(operation, data) if is_output else self._compute(operation.decode(), data)
        except MemoryError:
            status, reply = self.layout["OVER_LIMIT"], b"memory"
        except BaseException as error:  # It cannot pass through C.
            self.failure, status, reply = error, self.layout["STOPPED"], b""
        self._is_writing = False
        self._set_reply(reply)
        return status

    def _read_line(self) -> str:
        try:
            line = self.job.read_line(self.shared.run_lines_read)
        except UnicodeError:
            from ..job.wording import not_text

            raise self.traced(self.job.failure(not_text(self.shared.run_lines_read + 1), self.position())) from None
        self.shared.run_lines_read += bool(line)
        return line

    def _write(self, operation: bytes, data: bytes) -> tuple[int, bytes]:
        output, text = self.job.output, data.decode("utf-8", "surrogatepass")
        if operation == b"enter":
            output.enter(text)
        elif operation == b"leave":
            output.leave()
        else:
            output.write(text)
        if output.keep and output.written > self.job.limits.max_memory:
            raise MemoryError
        return self.layout["DONE"], b""

    def _compute(self, operation: str, data: bytes) -> tuple[int, bytes]:
        """Answer a question of native code's that needs Python. See `runtime/host.c`."""
        if self._host is None:
            # Python 3.11 waits at exit for whichever thread first imported this, and this one never ends.
            self._interruptibly(lambda: __import__("threading"))
            from .host import Host

            self._host = Host(self.job, self.noted, self._spec, self._read_line, self._interruptibly, self)
        if operation == "find":
            function, is_about_run = self._host.find(data.decode())
            function = self._functions.setdefault(data, self._as_host(function) if is_about_run else function)
            return self.layout["DONE"], (id(function) + is_about_run).to_bytes(8, "little")
        given: Any = ctypes.py_object.from_buffer_copy(data).value
        if operation == "failed":
            ctypes.pythonapi.Py_DecRef(ctypes.py_object(given))
            self._answered = given
        else:
            attempt = self._host.attempt
            self._answered = self._interruptibly(
                lambda: self.take(data[8:], "AS_TEXT", lambda values: attempt(given, values))
            )
        if isinstance(error := self._answered, BaseException):
            self._answered = None
            return self.layout["FAILED"], self._host.explain(error).encode("utf-8", "surrogatepass")
        return self.layout["DONE"], id(self._answered).to_bytes(8, "little")

    def _interruptibly(self, work: Callable[[], T]) -> T:
        """From within a request: do some work on the caller's thread, where a signal can stop it."""
        return self._thread.delegate(work) if self._thread else work()

    def _as_host(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return function


def _pythons_hash_function() -> ctypes.c_void_p:
    """The C function with which this process hashes strings and bytes. It needs no GIL."""
    get_definition = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p))(("PyHash_GetFuncDef", ctypes.pythonapi))
    return ctypes.c_void_p(get_definition()[0])


def address_of(data: bytes | mmap) -> int:
    if not isinstance(data, bytes):
        return ctypes.addressof(ctypes.c_char.from_buffer(data))
    return ctypes.c_void_p.from_buffer(ctypes.c_char_p(data)).value or 0
