"""Native calls of a `Program`: the structs of `runtime/calls.h`, and what that leaves to Python."""

from __future__ import annotations

import _thread
import ctypes
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import c_int64, c_void_p, py_object
from functools import partial
from itertools import count
from typing import Any, NoReturn

from ..job.call_monitor import monitor
from ..job.inputs import Inputs
from ..job.job import Job
from ..job.objects.graph import ATOMS
from ..job.recursion_limit import recursion_limit
from ..job.watchdog import Interrupted
from ..language.interface import EXACT_TYPES
from ..language.spec import Spec
from ..loader.record import LanguageRecord
from ..support.errors import Error
from ..support.source import Source
from .bridge import Bridge
from .calling import CallingHandle
from .handle import HostCallback, address_of
from .values import LastingRebuilder

START_SECONDS = 2e-5  # Between two looks for a thread that is starting.

_leases = count(1)
_never_free = c_void_p(ctypes.PYFUNCTYPE(c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))())
ctypes.pythonapi.PyThread_acquire_lock(_never_free, True)


def _struct(number: int, *fields: str) -> Callable[[ctypes.CDLL], Any]:
    """What makes one of the structs, with a word for each of its first fields and room for the others."""
    kind: Any = type("Struct", (ctypes.Structure,), {"_fields_": [(name, c_int64) for name in fields], "__slots__": ()})
    return lambda library: kind.from_buffer(bytearray(library.aocdsl_size_of(number)))


_new_pool = _struct(0, "host", "settle", "params", "param_count", "max_steps", "generation")
_new_program = _struct(1, "host", "pool", "text", "text_size", "source_size", "is_ascii")
_new_slot = _struct(
    2, "lease", "ticked_lease", "thread", "is_seen", "is_registered", "is_stopped", "is_announced",
    "host", "rebuilder", "m", "program",
)  # fmt: skip


def _pointer(struct: Any) -> c_void_p:
    return c_void_p(ctypes.addressof(struct))


class NativePool:
    """The slots that serve a language's programs, if those have the same limits."""

    def __init__(self, library: ctypes.CDLL, record: LanguageRecord, spec: Spec, new_job: Callable[[], Job]) -> None:
        self.with_gil = ctypes.PyDLL(None, handle=library._handle)  # noqa: SLF001
        self.with_gil.aocdsl_callable.restype = py_object
        self._new_slot = partial(CallSlot, library, record, spec, new_job)
        self._slots: list[CallSlot] = []
        self._parser, self._parsing = self._new_slot(), threading.Lock()
        self._interface = spec.interface
        self._params = [each for name, param in spec.params.items() for each in _param(name, *param)]
        self._addresses = (c_int64 * len(self._params))(*(0 if each is ABSENT else id(each) for each in self._params))
        self.shared = shared = _new_pool(library)
        shared.host, shared.params, shared.param_count = id(self), ctypes.addressof(self._addresses), len(spec.params)

        def program(**given: Any) -> tuple[Any, ...]:
            """Native code has this convert the params, or refuse them."""
            return tuple(spec.interface.settle(given).values())

        self._settle = program
        shared.settle, shared.max_steps = id(program), self._parser.shared.steps_left

    def function(self, source: Source) -> Callable[..., Any] | None:
        """What takes a program's calls. None if its tree cannot be built."""
        for ending in self._interface.endings:
            program = NativeProgram(self, source, ending)
            with self._parsing:
                status = self.with_gil.aocdsl_prepare(_pointer(self._parser.call_status), _pointer(program.shared))
                self._parser.failure = None
            if status == self._parser.layout["DONE"]:
                owner = py_object((ctypes.addressof(program.shared), program))
                return self.with_gil.aocdsl_callable(owner)  # type: ignore[no-any-return]
        return None

    # What native code calls.

    def new_slot(self) -> int:
        self._slots.append(slot := self._new_slot())
        return ctypes.addressof(slot.call_status)


ABSENT = object()


def _param(name: str, type_name: str, default: Any) -> tuple[Any, ...]:
    """The fields of a `Param`."""
    if type_name == "object":
        return sys.intern(name), default if type(default) in ATOMS else ABSENT, ABSENT, ABSENT
    if type_name in EXACT_TYPES:
        return sys.intern(name), default, EXACT_TYPES[type_name], ABSENT
    return sys.intern(name), default, list, EXACT_TYPES[type_name.removeprefix("list[").removesuffix("]")]


class NativeProgram:
    """It owns a program's tree, and all that a call of that needs."""

    __slots__ = ("_pool", "_text", "shared", "source")

    def __init__(self, pool: NativePool, source: Source, ending: str) -> None:
        self._pool, self.source, self._text = pool, source, bytes(source.data[: source.size]) + ending.encode()
        shared = _new_program(pool.with_gil)
        shared.host, shared.pool, shared.text = id(self), ctypes.addressof(pool.shared), address_of(self._text)
        shared.text_size, shared.source_size, shared.is_ascii = len(self._text), source.size, source.is_ascii
        self.shared = shared

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        """It may have been interrupted as it was made, and at exit this module's names may be gone."""
        if hasattr(self, "shared") and not is_exiting():
            self._pool.with_gil.aocdsl_free_program(_pointer(self.shared))


class CallSlot(CallingHandle):
    """A machine that native code uses for one call after another. It is a `job.call_monitor.CallSlot`."""

    _bridge: Bridge

    def __init__(self, library: ctypes.CDLL, record: LanguageRecord, spec: Spec, new_job: Callable[[], Job]) -> None:
        self.call_status = _new_slot(library)
        super().__init__(library, new_job(), "", record, lambda: spec)
        self.reason: str | None = None
        self._lifted = ExitStack()
        self._answers = self._answer_directly, HostCallback(self._answer)  # Native code borrows them.
        self.shared.python_host = id(self._answers[0])
        self.shared.host = c_void_p.from_buffer(self._answers[1]).value
        self._rebuilder = LastingRebuilder(lambda: spec.backends.values(), self.job)
        self.call_status.rebuilder = id(self._rebuilder)
        self.call_status.host, self.call_status.m = id(self), ctypes.addressof(self.shared)
        self._with_gil.aocdsl_open_slot(_pointer(self.call_status))

    @property
    def watched(self) -> CallSlot:
        return self

    def end_lease(self) -> None:
        self.call_status.lease = 0

    # What native code calls.

    def value(self, address: int, size: int) -> Any:
        """The value of `start`, if it is too much for the rebuilder alone."""
        self._announce()
        self._rebuilder.forget()
        return self.take(ctypes.string_at(address, size), "AS_STATE", lambda values: values[""])

    def fail(self, status: int) -> NoReturn:
        self._announce()
        shared, reason, self.reason, self.stop = self.shared, self.reason, None, None
        reply = ctypes.string_at(shared.reply, shared.reply_size) if shared.reply else b""
        self.library.aocdsl_drain(self._pointer)
        try:
            try:
                self._raise_failure()
            except (Interrupted, MemoryError) as stop:
                if not (reason or isinstance(stop, MemoryError)):
                    raise  # It is for a run that has made this call.
                reason = reason or "memory"
            if reason:
                status, reply = self.layout["OVER_LIMIT"], reason.encode()
            self.raise_error(status, reply)
        except Error as error:
            error.engine = error.engine or "native"
            raise
        finally:
            self._bridge.forget_functions()
            self._rebuilder.forget()

    def pause(self) -> None:
        """See `leave_slot`."""

    def lower(self) -> None:
        """Python's limit on digits is lifted from when a call gives it a long int until the call ends."""
        self._lifted.close()

    def _register(self) -> None:
        """A call that holds the GIL needs ticks to let the monitor run. The next call redoes this if need be."""
        call_status = self.call_status
        monitor.register(self)
        call_status.lease = lease = next(_leases)
        _thread.start_new_thread(self._tick, (lease,))
        while call_status.ticked_lease != lease:
            time.sleep(START_SECONDS)
        call_status.is_registered = True

    def _tick(self, lease: int) -> None:
        how = ctypes.pythonapi.PyThread_acquire_lock_timed, _never_free
        self.library.aocdsl_tick_slot(_pointer(self.call_status), c_int64(lease), *how)

    def _announce(self) -> None:
        """Make the job that of the call under way."""
        if not self.call_status.is_announced:
            self.call_status.is_announced = True
            program: Any = py_object.from_address(self.call_status.program).value
            self.job.source, self.job.inputs = program.source, Inputs()
            self.noted.clear()
            if not self.call_status.is_seen:
                self.job.start_clock()

    def _answer_directly(self, operation: bytes, address: int, size: int) -> int:
        if operation == b"register":
            self._register()
        elif operation == b"lift":
            self._lifted.enter_context(recursion_limit())
        elif operation == b"forget":
            self._bridge.forget_functions()
        else:
            return super()._answer_directly(operation, address, size)
        return self.layout["DONE"]

    def _poll(self) -> None:
        """A tree that many machines share is not specialised."""

    def _as_host(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def answer(*arguments: Any) -> Any:
            self._announce()
            return function(*arguments)

        return answer
