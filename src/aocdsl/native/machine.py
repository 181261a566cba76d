"""One run in a compiled library, as `job.Machine`."""

from __future__ import annotations

import ctypes
import marshal
from time import monotonic

from ..job.alarm import within_limits
from ..job.job import BY_PROCESS, INTERRUPTED, Handover, Job
from ..language.interface import NOWHERE
from ..support.errors import Error, RunError
from .layout import Layout
from .threads import NativeThread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from mmap import mmap
    from typing import Any, TypeVar

    from ..language.spec import Spec
    from ..loader.record import LanguageRecord
    from .bridge import Bridge
    from .host import Host
    from .profiler import Profiler

    T = TypeVar("T")

URGENT = 2  # For `attention`, where 1 asks only that steps be counted.
POLL_SECONDS = 0.03
GRACE_SECONDS = 0.25  # How long native code has to stop, before its thread is abandoned.
MOST_HELD_BACK = 32 << 20  # Characters.
HostCallback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_int64)


class Handle:
    """A C `Machine`, with the bytes that it points into."""

    def __init__(self, library: ctypes.CDLL, job: Job, ending: str, record: LanguageRecord, spec: Callable[[], Spec]):
        self.library, self.job, self._record, self._spec = library, job, record, spec
        self.layout = Layout.of(library)
        self._profiler: Profiler | None = None
        self._host: Host | None = None
        self._bridge: Bridge | None = None
        self._is_writing = False
        self.failure: BaseException | None = None
        self.noted: list[RunError] = []  # What `error()` has noted in the first pass.
        self._pointer = None
        library.aocdsl_open.restype = ctypes.c_void_p
        address = library.aocdsl_open()
        if not address:
            raise MemoryError
        self._pointer = ctypes.c_void_p(address)
        if library.aocdsl_hashing() & BY_PROCESS:
            library.aocdsl_hash_like_python(self._pointer, _pythons_hash_function(), ctypes.c_int64(hash(None)))
        self.shared = shared = self.layout.machine_at(address)
        source, limits = job.source, job.limits
        has_ending = len(source.data) >= source.size + len(ending)
        self.text = source.data if has_ending else bytes(source.data) + ending.encode()
        shared.text, shared.text_size = _address(self.text), source.size + len(ending)
        shared.source_size, shared.is_ascii = source.size, source.is_ascii
        shared.steps_left = -1 if limits.max_steps is None else min(limits.max_steps, 2**62)
        shared.attention, shared.at, shared.memory_limit = limits.max_steps is not None, NOWHERE, limits.max_memory
        self._set_reply(b"".join(marshal.dumps(value, 2) for value in job.params.values()))

    def __del__(self) -> None:
        if self._pointer:
            self.library.aocdsl_close(self._pointer)

    def call(self, request: int) -> tuple[int, bytes]:
        """Make a request, and give its status and its reply."""
        self._thread = thread = NativeThread.take()
        shared, layout, callback = self.shared, self.layout, HostCallback(self._answer)
        shared.stack_bytes, shared.host = thread.stack_bytes, ctypes.c_void_p.from_buffer(callback).value or 0
        shared.must_stop, polls_since_stop = False, 0
        try:
            # The task holds this handle and its callback, so both outlive it even if it is left to end by itself.
            thread.start(lambda: self._serve(request, callback))
            while not thread.wait(POLL_SECONDS, self._within_limits):
                shared.must_stop, shared.attention = monotonic() > self.job.deadline, URGENT
                polls_since_stop = polls_since_stop + 1 if shared.must_stop and not self._is_writing else 0
                if polls_since_stop * POLL_SECONDS > GRACE_SECONDS:  # It waits for input, or for Python's library.
                    raise self.traced(self.job.over("time", self.position()))
                if not shared.cell_count:  # With no tree, the run has done with the text that it has passed.
                    self.job.source.drop_pages()
                # Specialised code does not count steps.
                if shared.cell_count and shared.steps_left < 0 and not shared.is_first_pass:
                    self.profiler().poll()
        except BaseException as error:
            shared.must_stop, shared.attention = True, URGENT
            if thread.wait(GRACE_SECONDS, lambda work: (False, "")):  # What it still delegates simply fails.
                thread.give_back()
                self.library.aocdsl_drain(self._pointer)
            if isinstance(error, KeyboardInterrupt):
                self.job.interruption = self.traced(self.job.failure(INTERRUPTED, self.position()))
            raise
        finally:
            if self._profiler:
                self._profiler.stop(is_still_wanted=not shared.must_stop)
        status, reply = thread.status, ctypes.string_at(shared.reply, shared.reply_size) if shared.reply else b""
        thread.give_back()
        if status not in (layout["DONE"], layout["MISMATCHED"]):
            self.library.aocdsl_drain(self._pointer)
        if failure := self.failure or (self._bridge and self._bridge.failure):
            raise failure
        return status, reply

    def position(self) -> int:
        at: int = self.shared.at
        return self.job.source.characters_before(at) if at > 0 else at

    def traced(self, error: RunError) -> RunError:
        """An error, with the frames and the action code at which the run has stopped."""
        if self.shared.trace_lines or self.shared.trace_frames:
            from .trace import explain

            explain(error, self.library, self.shared, self.job, self._spec(), self.position())
        return error

    def profiler(self) -> Profiler:
        """For a program whose tree has been built."""
        if self._profiler is None:
            from .profiler import Profiler

            self._profiler = Profiler(self.library, self.shared, self.text, self._record, self._spec)
        return self._profiler

    def _within_limits(self, work: Callable[[], T]) -> T:
        return within_limits(self.job, work, self.position)

    def _serve(self, request: int, callback: object) -> int:
        return int(self.library.aocdsl_call(self._pointer, ctypes.c_int64(request)))

    def _set_reply(self, data: bytes) -> None:
        self._reply = data
        self.shared.reply, self.shared.reply_size = _address(data), len(data)

    def _answer(self, operation: bytes, address: int, size: int) -> int:
        try:
            data = ctypes.string_at(address, size)
            is_output = self._is_writing = operation in (b"write", b"enter", b"leave")
            status, reply = self._write(operation, data) if is_output else self._compute(operation.decode(), data)
        except MemoryError:
            status, reply = self.layout["OVER_LIMIT"], b"memory"
        except Handover as handover:
            status, reply = self.layout["HANDED_OVER"], handover.reason.encode()
        except BaseException as error:  # It cannot pass through C.
            self.failure, status, reply = error, self.layout["STOPPED"], b""
        self._is_writing = False
        self._set_reply(reply)
        return status

    def _write(self, operation: bytes, data: bytes) -> tuple[int, bytes]:
        output, text = self.job.output, data.decode("utf-8", "surrogatepass")
        if operation == b"enter":
            output.enter(text)
        elif operation == b"leave":
            output.leave()
        else:
            output.write(text)
        if output.held and output.written > MOST_HELD_BACK:
            raise Handover("there is too much output to hold back", None)
        if output.keep and output.written > self.job.limits.max_memory:
            raise MemoryError
        return self.layout["DONE"], b""

    def _compute(self, operation: str, data: bytes) -> tuple[int, bytes]:
        if operation == "python":
            from .bridge import Bridge

            self._bridge = Bridge(self.job)
            return self.layout["DONE"], self._bridge.api(data.decode().split())
        if self._host is None:
            from .host import Host

            self._host = Host(self.job, self.noted, self._spec)
        host, question, is_list = self._host, marshal.loads(data), operation == "list"
        if host.may_take_long(question, len(data)):
            is_done, answer = self._thread.delegate(lambda: host.answer(question, is_list))
        else:
            is_done, answer = host.answer(question, is_list)
        if is_done:
            return self.layout["DONE"], marshal.dumps(answer, 2)
        return self.layout["FAILED"], answer.encode("utf-8", "surrogatepass")


class NativeMachine:
    def __init__(self, library: ctypes.CDLL, job: Job, record: LanguageRecord, spec: Callable[[], Spec]) -> None:
        self.library, self.job, self._record, self._spec = library, job, record, spec
        self.queries = record.queries or job.interface.results
        self.layout = Layout.of(library)
        self.handle = self._new_handle(job.interface.endings[0])
        self.is_spent = False  # Whether a query may have changed the state, which the next must not see.

    def parse(self) -> None:
        self._start(self.layout["REQUEST_PARSE"])

    def execute(self) -> None:
        self._start(self.layout["REQUEST_EXECUTE"])

    def evaluate(self, query: str) -> Any:
        number = self.queries.index(query)
        self.is_spent |= bool(self.library.aocdsl_is_changing(number))
        return self._value(number)

    def state(self) -> dict[str, Any]:
        return self._value(self.layout["REQUEST_STATE"])  # type: ignore[no-any-return]

    def guarded(self, work: Callable[[], T]) -> T:
        return within_limits(self.job, work, self.position)

    def _value(self, request: int) -> Any:
        value = marshal.loads(self._reply(*self.handle.call(request)))
        if not self.handle.shared.has_objects:
            return value
        from .values import rebuilt

        return rebuilt(value, self._spec().backends.values(), self.job)

    def position(self) -> int:
        return self.handle.position()

    def _new_handle(self, ending: str) -> Handle:
        return Handle(self.library, self.job, ending, self._record, self._spec)

    def _start(self, request: int) -> None:
        """Make a request that reads the program, with a final newline if the grammar demands one."""
        source = self.job.source
        mismatches: list[tuple[int, ...]] = []
        for ending in self.job.interface.endings:
            if mismatches:
                self.handle = self._new_handle(ending)
            status, reply = self.handle.call(request)
            try:
                if status != self.layout["MISMATCHED"]:
                    self._reply(status, reply)
                    return
            except (RunError, Handover):
                # Actions may have run during the parse, but a syntax error anywhere comes first, as on the VM.
                if status == self.layout["STOPPED"] or request == self.layout["REQUEST_PARSE"]:
                    raise
                status, reply = self._new_handle(ending).call(self.layout["REQUEST_PARSE"])
                if status != self.layout["MISMATCHED"]:
                    raise
            mismatches.append(marshal.loads(reply))
            if source.data.find(b"\n", mismatches[-1][0], source.size) >= 0:
                break
        raise self._syntax_error(*mismatches[0])

    def _reply(self, status: int, reply: bytes) -> bytes:
        if status == self.layout["DONE"]:
            return reply
        text, position = reply.decode("utf-8", "surrogatepass"), self.position()
        if status == self.layout["HANDED_OVER"]:
            raise Handover(text, self.job.place(position))
        errors = sorted(self.handle.noted, key=lambda each: (each.line or 0, each.column or 0))
        if status != self.layout["FAILED"]:
            errors.append(self.handle.traced(self.job.over(text or "time", position)))
            if text == "depth":
                errors[-1].message = self.job.limits.too_deep(self.handle.shared.depth_limit)
        elif text or not errors:
            errors.append(self.handle.traced(self.job.failure(text, position)))
        errors[0].others, errors[0].is_from_first_pass = list(errors[1:]), bool(self.handle.shared.is_first_pass)
        raise errors[0]

    def _syntax_error(self, offset: int, last_token: int, token: int, *stack: int) -> Error:
        from ..grammar.productions import UNKNOWN, Mismatch, stack_of
        from ..grammar.syntax_errors import explain

        grammar, source = self._spec().grammar, self.job.source
        last = source.characters_before(last_token) if last_token >= 0 else None
        expected, found = grammar.tables.expected(stack_of(stack)), [*grammar.token_names, UNKNOWN][token]
        return explain(grammar, source, Mismatch(source.characters_before(offset), expected, last, found))


def _pythons_hash_function() -> ctypes.c_void_p:
    """The C function with which this process hashes strings and bytes. It needs no GIL."""
    get_definition = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p))(("PyHash_GetFuncDef", ctypes.pythonapi))
    return ctypes.c_void_p(get_definition()[0])


def _address(data: bytes | mmap) -> int:
    if not isinstance(data, bytes):
        return ctypes.addressof(ctypes.c_char.from_buffer(data))
    return ctypes.c_void_p.from_buffer(ctypes.c_char_p(data)).value or 0
