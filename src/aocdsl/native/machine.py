"""One run in a compiled library, as `job.Machine`."""

from __future__ import annotations

import ctypes
import marshal
from time import monotonic

from ..job.job import BY_PROCESS, Handover, Job
from ..language.interface import NOWHERE
from ..support.errors import Error, RunError
from .threads import Worker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from .builds import Builds
    from .profiler import Watcher

    T = TypeVar("T")

# As in runtime/machine.h and runtime/control.h.
DONE, FAILED, OVER_LIMIT, HANDED_OVER, MISMATCHED, STOPPED = range(6)
PARSE, EXECUTE, STATE, LEAKS = -1, -2, -3, -4
ATTENTION, MUST_STOP, AT, REPLY, REPLY_SIZE, TEXT, TEXT_SIZE, SOURCE_SIZE, IS_ASCII = range(9)
STEPS_LEFT, MEMORY_LIMIT, STACK_BYTES, HOST, IS_FIRST_PASS, HAS_OBJECTS = range(9, 15)
CELLS, SPILLED, SPILLED_COUNT, CELL_COUNT, NOTES, NOTE_COUNT, TALLIES, IS_TALLYING = range(15, 23)
URGENT = 2  # More attention than counting steps asks for.

POLL_SECONDS = 0.03
MOST_HELD_BACK = 32 << 20  # Characters.
Shared = ctypes.c_int64 * (IS_TALLYING + 1)
Host = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_int64)


class Handle:
    """A C `Machine`, with the bytes that it points into."""

    def __init__(self, library: ctypes.CDLL, job: Job, ending: str, builds: Builds) -> None:
        self.library, self.job, self._builds = library, job, builds
        self._watcher: Watcher | None = None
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
        self.shared = shared = Shared.from_address(address)
        source, limits = job.source, job.limits
        self.text = source.data if len(source.data) >= source.size + len(ending) else source.data + ending.encode()
        shared[TEXT : IS_ASCII + 1] = [_address(self.text), source.size + len(ending), source.size, source.is_ascii]
        shared[STEPS_LEFT] = -1 if limits.max_steps is None else min(limits.max_steps, 2**62)
        shared[ATTENTION], shared[AT], shared[MEMORY_LIMIT] = limits.max_steps is not None, NOWHERE, limits.max_memory
        self._set_reply(b"".join(marshal.dumps(value, 2) for value in job.params.values()))

    def __del__(self) -> None:
        if self._pointer:
            self.library.aocdsl_close(self._pointer)

    def call(self, request: int) -> tuple[int, bytes]:
        """Make a request, and give its status and its reply."""
        worker, shared, host = Worker.hire(), self.shared, Host(self._answer)
        shared[STACK_BYTES], shared[HOST] = worker.stack_bytes, ctypes.c_void_p.from_buffer(host).value or 0
        shared[MUST_STOP] = False
        try:
            # The task holds this handle and its callback, so both outlive it even if it is left to end by itself.
            worker.start(lambda: self._serve(request, host))
            while not worker.wait(POLL_SECONDS):
                shared[MUST_STOP], shared[ATTENTION] = monotonic() > self.job.deadline, URGENT
                # Specialised code does not count steps.
                if shared[CELL_COUNT] and shared[STEPS_LEFT] < 0 and not shared[IS_FIRST_PASS]:
                    self.watcher().attend()
        except BaseException:
            shared[MUST_STOP], shared[ATTENTION] = True, URGENT
            if worker.wait(5 * POLL_SECONDS):
                worker.dismiss()
                self.library.aocdsl_drain(self._pointer)
            raise
        finally:
            if self._watcher:
                self._watcher.stop(is_still_wanted=not shared[MUST_STOP])
        status, reply = worker.status, ctypes.string_at(shared[REPLY], shared[REPLY_SIZE]) if shared[REPLY] else b""
        worker.dismiss()
        if status not in (DONE, MISMATCHED):
            self.library.aocdsl_drain(self._pointer)
        if self.failure:
            raise self.failure
        return status, reply

    def watcher(self) -> Watcher:
        """For a program whose tree has been built."""
        from .profiler import Watcher

        self._watcher = self._watcher or Watcher(self, self._builds)
        return self._watcher

    def _serve(self, request: int, host: object) -> int:
        return int(self.library.aocdsl_call(self._pointer, ctypes.c_int64(request)))

    def _set_reply(self, data: bytes) -> None:
        self._reply = data
        self.shared[REPLY], self.shared[REPLY_SIZE] = _address(data), len(data)

    def _answer(self, operation: bytes, address: int, size: int) -> int:
        try:
            data = ctypes.string_at(address, size)
            is_output = operation in (b"write", b"enter", b"leave")
            status, reply = self._write(operation, data) if is_output else self._compute(operation.decode(), data)
        except MemoryError:
            status, reply = OVER_LIMIT, b"memory"
        except Handover as handover:
            status, reply = HANDED_OVER, handover.reason.encode()
        except BaseException as error:  # It cannot pass through C.
            self.failure, status, reply = error, STOPPED, b""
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
        return DONE, b""

    def _compute(self, operation: str, data: bytes) -> tuple[int, bytes]:
        if not hasattr(self, "_host"):
            from .host import Answerer

            self._host = Answerer(self.job, self.noted, self._builds.spec)
        is_done, answer = self._host.answer(marshal.loads(data), is_list=operation == "list")
        return (DONE, marshal.dumps(answer, 2)) if is_done else (FAILED, answer.encode("utf-8", "surrogatepass"))


class NativeMachine:
    def __init__(self, library: ctypes.CDLL, job: Job, queries: list[str], builds: Builds) -> None:
        self.library, self.job, self.queries, self.builds = library, job, queries, builds
        self.handle = Handle(library, job, job.interface.endings[0], builds)
        self.is_spent = False  # Whether a query may have changed the state, which the next must not see.

    def parse(self) -> None:
        self._start(PARSE)

    def execute(self) -> None:
        self._start(EXECUTE)

    def evaluate(self, query: str) -> Any:
        number = self.queries.index(query)
        self.is_spent |= bool(self.library.aocdsl_is_changing(number))
        return self._value(number)

    def state(self) -> dict[str, Any]:
        return self._value(STATE)  # type: ignore[no-any-return]

    def guarded(self, work: Callable[[], T]) -> T:
        return work()

    def _value(self, request: int) -> Any:
        value = marshal.loads(self._reply(*self.handle.call(request)))
        if not self.handle.shared[HAS_OBJECTS]:
            return value
        from .values import rebuilt

        return rebuilt(value, self.builds.spec().backends.values(), self.job)

    def position(self) -> int:
        at = self.handle.shared[AT]
        return self.job.source.characters_before(at) if at > 0 else at

    def _start(self, request: int) -> None:
        """Make a request that reads the program, with a final newline if the grammar demands one."""
        source = self.job.source
        mismatches: list[tuple[int, ...]] = []
        for ending in self.job.interface.endings:
            if mismatches:
                self.handle = Handle(self.library, self.job, ending, self.builds)
            status, reply = self.handle.call(request)
            try:
                if status != MISMATCHED:
                    self._reply(status, reply)
                    return
            except (RunError, Handover):
                # Actions may have run during the parse, but a syntax error anywhere comes first, as on the VM.
                if status == STOPPED or request == PARSE:
                    raise
                status, reply = Handle(self.library, self.job, ending, self.builds).call(PARSE)
                if status != MISMATCHED:
                    raise
            mismatches.append(marshal.loads(reply))
            if source.data.find(b"\n", mismatches[-1][0], source.size) >= 0:
                break
        raise self._syntax_error(*mismatches[0])

    def _reply(self, status: int, reply: bytes) -> bytes:
        if status == DONE:
            return reply
        text, position = reply.decode("utf-8", "surrogatepass"), self.position()
        if status == HANDED_OVER:
            raise Handover(text, self.job.place(position))
        errors = sorted(self.handle.noted, key=lambda each: (each.line or 0, each.column or 0))
        if text or not errors or status != FAILED:
            errors.append(
                self.job.failure(text, position) if status == FAILED else self.job.over(text or "time", position)
            )
        errors[0].others, errors[0].is_from_first_pass = list(errors[1:]), bool(self.handle.shared[IS_FIRST_PASS])
        raise errors[0]

    def _syntax_error(self, offset: int, last_token: int, token: int, *stack: int) -> Error:
        from ..grammar.productions import UNKNOWN, Mismatch, stack_of
        from ..grammar.syntax_errors import explain

        grammar, source = self.builds.spec().grammar, self.job.source
        last = source.characters_before(last_token) if last_token >= 0 else None
        expected, found = grammar.tables.expected(stack_of(stack)), [*grammar.token_names, UNKNOWN][token]
        return explain(grammar, source, Mismatch(source.characters_before(offset), expected, last, found))


def _pythons_hash_function() -> ctypes.c_void_p:
    """The C function with which this process hashes strings and bytes. It needs no GIL."""
    get_definition = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p))(("PyHash_GetFuncDef", ctypes.pythonapi))
    return ctypes.c_void_p(get_definition()[0])


def _address(data: bytes) -> int:
    return ctypes.c_void_p.from_buffer(ctypes.c_char_p(data)).value or 0
