"""Making requests of a language that uses Python objects. See `runtime/hosting.h`.

It runs on the caller's own thread, and is watched as the VM is. Only the main thread's signals can stop a regex or end
a sleep, and some libraries care which thread they are on. Native code calls the host at every tick, so that signals
are handled although no Python is running.
"""

from __future__ import annotations

import _thread
import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from ..job import memory
from ..job.decimals import DecimalContext
from ..job.job import ITERATIONS_PER_STEP, MAX_DEPTH, Job, Stop
from ..job.recursion_limit import frames_for, recursion_limit
from ..job.stack import overflow_check, with_deep_stack, with_spare_frames
from ..job.streams import InputReader, RunInput, RunOutput, as_host, redirected
from ..job.watchdog import Interrupted, Watchdog
from ..support.collector import collector_prompt
from .bridge import Bridge, RunEnded
from .final_state import HeldObjects
from .handle import Handle
from .values import classes_of

if TYPE_CHECKING:
    from ..job.forking import Fork
    from ..language.spec import Spec
    from ..loader.record import LanguageRecord

T = TypeVar("T")

TREE_BYTES_A_BYTE = 8  # Of a program. Its tree is not state, but the watchdog sees only the size of the process.
UNSURE = "!"  # As in compiler/typed/reading.py.
ANOTHER_THREAD = -1  # From `aocdsl_emit`.

_api = ctypes.PyDLL(None, handle=ctypes.pythonapi._handle)  # noqa: SLF001  (a copy, whose result types are ours to set)
_api.PyThread_allocate_lock.restype = ctypes.c_void_p


class _ForkNeeded(Exception):
    """A query is about to call Python for the first time, and could change what cannot be put back."""


class CallingHandle(Handle):
    at = 0  # The watchdog needs it only for the VM.

    def __init__(self, library: ctypes.CDLL, job: Job, ending: str, record: LanguageRecord, spec: Callable[[], Spec]):
        self._lent: list[Any] = []  # Between requests, this owns the Python objects that the machine holds.
        super().__init__(library, job, ending, record, spec)
        self.stop: Stop | None = None
        self.unread = ""
        self._with_gil = ctypes.PyDLL(None, handle=library._handle)  # noqa: SLF001
        self._held: HeldObjects | None = None  # During a query.
        self._is_incomplete = False  # Whether the latest query may have changed an object that could not be saved.
        self._decimals = DecimalContext()
        self._baseline: int | None = None
        self._iterations = 0
        self._query = b""
        self._open_results: list[bytes] = []
        job.tree_bytes = max(job.tree_bytes, TREE_BYTES_A_BYTE * job.source.size)
        self.shared.has_effects = library.aocdsl_reaches_outside()
        self._fork: Fork | None = None
        self._fork_if_needed: Fork | None = None
        if self.shared.has_effects:
            from ..job.forking import Fork

            self._fork = Fork(job)
        # A language that the cache remembers has no plugins, so it need not be loaded to find them.
        self._bridge = Bridge(job, lambda: {} if record.fields else spec().backends)
        self._bridge.connect(self.shared)
        if library.aocdsl_interprets():
            self._bridge.interpreted = classes_of(job).interpreted()

    def __del__(self) -> None:
        self._reclaim()
        super().__del__()

    def evaluate(self, number: int, value_of: Callable[[int], T]) -> T:
        """A run with effects is forked for a query that may change what cannot be put back."""
        try:
            return self._evaluate(number, value_of, None if self.job.is_last_query else self._fork)
        except _ForkNeeded as needed:
            from ..job.forking import NotSendable

            try:
                self.job.output.rewind(self._query.decode())  # It may have printed already.
                return self._evaluate_in(needed.args[0], lambda: self._evaluate(number, value_of))
            except NotSendable:
                self.job.output.rewind(self._query.decode())
                return self._evaluate(number, value_of)

    def _evaluate(self, number: int, value_of: Callable[[int], T], fork: Fork | None = None) -> T:
        self._fork_if_needed = fork
        try:
            return super().evaluate(number, value_of)
        finally:
            self.is_spent |= self._is_incomplete

    def _ask(self, number: int, value_of: Callable[[int], T]) -> T:
        self._held = held = HeldObjects(self._objects, self.job.lent, partial(self._only_reads, number))
        self._query, self._open_results = (self._record.queries or self.job.interface.results)[number].encode(), []
        self.shared.is_watched = not self.job.is_last_query or self.library.aocdsl_names_results()
        try:
            return value_of(number)
        finally:
            self._held, self.shared.is_watched = None, False
            with self._decimals:
                held.put_back()
            self._is_incomplete = held.is_incomplete

    def _only_reads(self, number: int) -> bool:
        """Whether a query needs no snapshot. That is worked out only where the VM is loaded."""
        if not (self._bridge and self._bridge.interpreted):
            return False
        self.library.aocdsl_names_read.restype = ctypes.c_char_p
        names = self.library.aocdsl_names_read().decode().split("\n")[number].split()
        return UNSURE not in names and self._bridge.interpreted.only_reads(self._query.decode(), self._objects(), names)

    def _put_back(self, has_failed: bool) -> None:
        assert self._bridge
        self._bridge.forget_functions()
        super()._put_back(has_failed)

    def _evaluate_in(self, fork: Fork, evaluate: Callable[[], T]) -> T:
        def work() -> tuple[Any, Exception | None, int]:
            try:
                return evaluate(), None, self.shared.steps_left
            except Exception as error:
                return None, error, self.shared.steps_left

        value, error, self.shared.steps_left = self._within_limits(lambda: fork.call(work, self._objects()))
        if error:
            raise error
        return value  # type: ignore[no-any-return]

    def _with_machine(self, work: Callable[[], T]) -> T:
        """Save the machine or put it back. The memory that this takes or frees is not the run's state."""
        self._reclaim()
        before = memory.usage().resident
        try:
            return work()
        finally:
            self._baseline = self._baseline and self._baseline + memory.usage().resident - before
            self._lend()

    def _objects(self) -> list[Any]:
        objects: list[Any] = []
        self._with_gil.aocdsl_list_objects(self._pointer, ctypes.py_object(objects))
        return objects

    def _lend(self) -> None:
        """An exception that the machine holds leads back to it through its frames, so Python has to see that cycle."""
        self.shared.is_watched = False  # The request is over, so nothing may call the host.
        if objects := self._objects():
            self._lent = objects
            self._with_gil.aocdsl_lend_objects(self._pointer, True)

    def _reclaim(self) -> None:
        if self._lent:
            self._with_gil.aocdsl_lend_objects(self._pointer, False)
            self._lent = []

    def _run(self, request: int) -> int:
        shared, answer, watchdog = self.shared, self._answer_directly, Watchdog(self.job, self)
        watchdog.baseline = self._baseline = self._baseline or watchdog.before.resident
        bridge = self._bridge
        assert bridge
        shared.python_host, self.stop, bridge.innermost = id(answer), None, []

        def serve() -> int:
            status = self._serve(request)
            self._raise_failure()
            self._go_on()
            return status

        def watched(stack_bytes: int) -> int:
            shared.stack_bytes = stack_bytes
            with self._streams(), self._decimals, collector_prompt(), ExitStack() as stack:
                self._reclaim()
                stack.callback(self._lend)
                self._start_ticking(stack, answer)
                if bridge.interpreted:
                    stack.enter_context(bridge.interpreted.serving(self))
                    if self._spec().goes_deep:
                        watchdog.is_stack_full = overflow_check(stack_bytes)
                if shared.steps_left >= 0 and shared.has_effects:
                    from ..job.tracing import counting_loops

                    stack.enter_context(counting_loops(self._iterate, counts_library=True))
                return watchdog.watch(lambda: with_spare_frames(serve))

        try:
            with recursion_limit(frames_for(MAX_DEPTH)):
                return with_deep_stack(watched, not shared.has_effects, False, watchdog.abandon)
        except BaseException as stop:
            self.library.aocdsl_drain(self._pointer)
            self.failure = bridge.failure = None  # A second interruption may have overtaken the first.
            if not isinstance(stop, Interrupted | MemoryError):
                raise
            self._set_reply(b"memory" if isinstance(stop, MemoryError) else (watchdog.reason or "steps").encode())
            return self.layout["OVER_LIMIT"]

    def _go_on(self) -> None:
        """Raise the stop again, in case a library has swallowed it."""
        if self.stop:
            raise self.stop

    def _start_ticking(self, stack: ExitStack, answer: object) -> None:
        """The thread holds `answer`, and so keeps the machine open for as long as it writes to it."""
        lock = ctypes.c_void_p(_api.PyThread_allocate_lock())
        has_begun, is_ticking = _thread.allocate_lock(), _thread.allocate_lock()
        stack.callback(_api.PyThread_free_lock, lock)
        _api.PyThread_acquire_lock(lock, True)
        has_begun.acquire()

        def tick(answer: object) -> None:
            with is_ticking:
                has_begun.release()
                self.library.aocdsl_tick(self._pointer, _api.PyThread_acquire_lock_timed, lock)

        try:
            _thread.start_new_thread(tick, (answer,))
        except RuntimeError:  # There is no room for its stack.
            raise MemoryError from None
        stack.callback(is_ticking.acquire)
        stack.callback(_api.PyThread_release_lock, lock)
        has_begun.acquire()

    def _iterate(self) -> None:
        self._iterations += 1
        if self._iterations % ITERATIONS_PER_STEP == 0:
            if self.shared.steps_left == 0:
                raise self.out_of_steps()
            self.shared.steps_left -= 1

    def out_of_steps(self) -> Stop:
        self.stop = stop = Interrupted()
        return stop

    def _answer_directly(self, operation: bytes, address: int, size: int) -> int:
        """What this raises comes back as the operation `raised`. The first three leave a half-read reply as it is."""
        if operation == b"raised":
            self.failure = ctypes.cast(address, ctypes.py_object).value
        elif operation == b"tick":
            self._go_on()
            self._poll()
        elif operation == b"touch":
            assert self._held
            self._held.touch()
            if self._fork_if_needed and self._held.is_incomplete and self._fork_if_needed.is_safe():
                raise _ForkNeeded(self._fork_if_needed)
        else:
            if self._held and operation in (b"enter", b"leave"):
                self._pass_result(self._held, ctypes.string_at(address, size) if operation == b"enter" else None)
            status: int = as_host(self._answer, operation, address, size)
            return status
        return self.layout["DONE"]

    def _as_host(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return partial(as_host, function)

    def _pass_result(self, held: HeldObjects, entered: bytes | None) -> None:
        """Enter a named result, or leave one. The query's own value has to be taken before anything is put back."""
        if entered is not None:
            self._open_results.append(entered)
        if (self._open_results.pop() if entered is None else entered) != self._query:
            held.leave() if entered is None else held.enter()
            self.shared.is_watched = True

    # The streams of `sys`, for Python code.

    def _streams(self) -> Any:
        reader = self._reader()
        stdin = RunInput(partial(self._read, reader.read), partial(self._read, reader.read_bytes))
        return redirected(RunOutput(self._emit), stdin, bool(self.shared.has_effects))

    def _reader(self) -> InputReader:
        return InputReader(super()._read_line, lambda: self)

    def _read_line(self) -> str:
        return self._reader().read(-1, True)

    def _read(self, read: Callable[[int, bool], T], size: int, is_one_line: bool) -> T:
        self._reenter(None, 0)
        try:
            return as_host(read, size, is_one_line)  # type: ignore[no-any-return]
        except Exception as error:  # It is the host's, and no fault of the program.
            self.failure = error
            raise RunEnded from None

    def _emit(self, text: str | bytes) -> None:
        text = text if isinstance(text, str) else text.decode("utf-8", "surrogateescape")
        if not self._reenter(text.encode("utf-8", "surrogatepass"), len(text)) and not self.shared.run_is_quiet:
            as_host(self.job.output.write, text)

    def _reenter(self, data: bytes | None, length: int) -> bool:
        """False on a thread that may not touch the machine."""
        sizes = ctypes.c_int64(len(data or b"")), ctypes.c_int64(length)
        status: int = self._with_gil.aocdsl_emit(self._pointer, data, *sizes)
        if status > 0:
            raise RunEnded
        return status != ANOTHER_THREAD
