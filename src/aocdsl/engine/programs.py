"""What a language's `Program`s share: the machines that take their calls, and the one build that makes all native."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from ..grammar.tree import Node
from ..job.decimals import DecimalContext
from ..job.job import Job, Limits, Output
from ..job.streams import write_to_stdout
from ..support.errors import EngineError, Error, ParseError, UsageError
from ..support.source import Source
from ..vm.early_errors import EarlyCheck
from ..vm.renewal import Renewal
from ..vm.reusable import ParsedText, ReusableMachine
from .callee import Callee
from .loaded import Loaded
from .run import ENGINES, Runner, new_job

if TYPE_CHECKING:
    from ..native.calls import NativePool

TALLEST = 3000  # Of a tree that native code runs on its caller's stack.
NO_TEXT = Source("<program>", "")


class Pool(NamedTuple):
    """For the programs whose limits need the same of a VM."""

    idle: list[ReusableMachine]
    renewal: Renewal
    early_check: EarlyCheck | None


class Programs:
    def __init__(self, language: Loaded) -> None:
        self.language = language.for_calls()
        self._pools: dict[object, Pool] = {}
        self._native_pools: WeakValueDictionary[object, NativePool] = WeakValueDictionary()  # By their limits.
        self._latest_pool: NativePool | None = None
        self._lock = threading.Lock()
        self._waiting: WeakKeyDictionary[Callee, ParsedText] = WeakKeyDictionary()  # For the library.
        self._builder = 0  # The process in which a thread has been started to get that.
        self._has_library = self.language.builds.is_ready()

    def parsed(self, source: Source, limits: Limits) -> ParsedText:
        pool = self._pool(limits)
        machine = self._take(pool, source, limits)
        try:
            text = machine.parsed(source, limits)
            if pool.early_check:
                pool.early_check.check(self._job(source, limits), text.tree)
            return text
        except Error as error:
            if isinstance(error, ParseError):
                self.language.diagnose(error, machine.job.source, machine.job.deadline)
            raise
        finally:
            pool.idle.append(machine)

    def install(self, program: Callee, text: ParsedText, engine: str) -> None:
        """Give a program the function that takes its calls."""
        if engine not in ENGINES:
            raise UsageError(f"the engine is one of {', '.join(ENGINES)}, not {engine!r}")
        builds = self.language.builds
        if engine == "native":
            self._has_library = builds.wait()
        with self._lock:
            if engine == "native" or (engine == "auto" and self._is_native(text)):
                program.give_to("native", self._natively(text))
                return
            program.give_to("vm", self._on_vm(text))
            if engine == "auto":
                self._waiting[program] = text
                if self._builder != os.getpid():
                    self._builder = os.getpid()
                    threading.Thread(target=self._build, name="aocdsl build", daemon=True).start()

    def _is_native(self, text: ParsedText) -> bool:
        """Whether `auto` gives a program's calls to native code."""
        return self._has_library and not self.language.builds.gives_code() and not self._needs_more_names(text)

    def _needs_more_names(self, text: ParsedText) -> bool:
        """Whether `eval` or `getattr` may need what only a whole run sets up, which takes longer than the VM would."""
        return self.language.builds.interprets() or bool(self.language.missing_names(text.source, None))

    def _build(self) -> None:
        """On a thread of its own: wait for the library, and move the programs that are on the VM to it."""
        builds = self.language.builds
        with suppress(EngineError):  # They stay where they are.
            while compilation := builds.start():
                release = partial(compilation.release, is_still_wanted=True)
                atexit.register(release)  # So that the next process finds the build.
                compilation.is_over.wait()
                atexit.unregister(release)
        with self._lock:
            self._has_library, waiting, self._waiting = (
                builds.is_ready(),
                list(self._waiting.items()),
                WeakKeyDictionary(),
            )
        for program, text in waiting:
            with self._lock:
                if self._is_native(text):
                    program.give_to("native", self._natively(text))

    def _natively(self, text: ParsedText) -> Callable[..., Any]:
        spec, limits = self.language.spec, text.limits
        if spec.goes_deep or spec.parses or _is_tall(text) or self._needs_more_names(text):
            return partial(self._as_a_run, text)
        key = limits.timeout, limits.max_steps, limits.max_memory
        if not (pool := self._native_pools.get(key)):
            pool = self._native_pools[key] = self.language.builds.pool(partial(self._job, NO_TEXT, limits))
        self._latest_pool = pool  # For a host that drops each program before it compiles the next.
        function = pool.function(text.source) or partial(self._as_a_run, text)
        return partial(_with_own_decimals, function) if "decimal" in spec.imports else function

    def _as_a_run(self, text: ParsedText, /, **params: Any) -> Any:
        """For what needs a large stack, or a tree of its own."""
        job = new_job(self.language, text.source, params, text.limits, Output(write_to_stdout, keep=False))
        runner = Runner(self.language, job, "native")
        runner.begin()
        return runner.value()

    def _on_vm(self, text: ParsedText) -> Callable[..., Any]:
        pool = self._pool(text.limits)
        idle = pool.idle

        def program(**params: Any) -> Any:
            try:
                machine = idle.pop()
            except IndexError:
                machine = self._take(pool, text.source, text.limits)
            try:
                return machine.call(text, params)
            except Error as error:
                error.engine = error.engine or "vm"
                raise
            finally:
                idle.append(machine)

        return program

    def _pool(self, limits: Limits) -> Pool:
        spec, counts_steps = self.language.spec, limits.max_steps is not None
        if (key := (limits.max_memory, counts_steps, limits.timeout is None)) not in self._pools:
            early_check = EarlyCheck(spec, counts_steps) if spec.before.actions else None
            self._pools.setdefault(key, Pool([], Renewal(spec, counts_steps), early_check))
        return self._pools[key]

    def _take(self, pool: Pool, source: Source, limits: Limits) -> ReusableMachine:
        try:
            return pool.idle.pop()
        except IndexError:
            return ReusableMachine(self.language.spec, self._job(source, limits), pool.renewal)

    def _job(self, source: Source, limits: Limits) -> Job:
        job = new_job(self.language, source, {}, limits, Output(write_to_stdout, keep=False))
        job.start_clock()
        return job


def _is_tall(text: ParsedText) -> bool:
    level = [text.tree] if text.source.size > TALLEST else []
    for _ in range(TALLEST):
        if not (level := [child for node in level for child in node.children if isinstance(child, Node)]):
            return False
    return True


def _with_own_decimals(function: Callable[..., Any], /, **params: Any) -> Any:
    with DecimalContext():
        return function(**params)
