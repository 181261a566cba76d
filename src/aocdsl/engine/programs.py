"""What a language's `Program`s share: the machines that take their calls, and the one build that makes all native."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol

from ..job.job import Job, Limits, Output
from ..job.streams import write_to_stdout
from ..support.errors import Error, ParseError, UsageError
from ..support.source import Source
from ..vm.early_errors import EarlyCheck
from ..vm.renewal import Renewal
from ..vm.reusable import ParsedText, ReusableMachine
from .loaded import Loaded
from .run import ENGINES, Runner, new_job


class Callee(Protocol):
    """A `Program`, whose function is replaced when it changes engines."""

    __call__: Callable[..., Any]
    engine: str


class Pool(NamedTuple):
    """For the programs whose limits need the same of a VM."""

    idle: list[ReusableMachine]
    renewal: Renewal
    early_check: EarlyCheck | None


class Programs:
    def __init__(self, language: Loaded) -> None:
        self.language = language
        self._pools: dict[object, Pool] = {}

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
        if engine == "native":
            program.__call__, program.engine = partial(self._run_natively, text), "native"
        else:
            program.__call__, program.engine = self._on_vm(text), "vm"

    def _run_natively(self, text: ParsedText, /, **params: Any) -> Any:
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
