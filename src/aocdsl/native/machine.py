"""One run in a compiled library, as `job.Machine`."""

from __future__ import annotations

import ctypes

from ..job.alarm import within_limits
from ..job.job import WORLD
from ..language.interface import NOWHERE
from ..support.errors import Error, RunError
from .handle import Handle
from .layout import Layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from ..job.job import Job
    from ..language.spec import Spec
    from ..loader.record import LanguageRecord

    T = TypeVar("T")


class NativeMachine:
    def __init__(self, library: ctypes.CDLL, job: Job, record: LanguageRecord, spec: Callable[[], Spec]) -> None:
        self.library, self.job, self._record, self._spec = library, job, record, spec
        self.queries = record.queries or job.interface.results
        self.layout = Layout.of(library)
        self.handle = self._new_handle(job.interface.endings[0])
        self.shares_state = False

    @property
    def is_spent(self) -> bool:
        return self.handle.is_spent

    def parse(self) -> None:
        self._start(self.layout["REQUEST_PARSE"])

    def execute(self) -> None:
        if self.handle.shared.has_effects:  # No action may run before the syntax is known to be right.
            self.parse()
            self._reply(*self.handle.call(self.layout["REQUEST_EXECUTE"]))
        else:
            self._start(self.layout["REQUEST_EXECUTE"])

    def evaluate(self, query: str) -> Any:
        return self.handle.evaluate(self.queries.index(query), self._value)

    def state(self) -> dict[str, Any]:
        """For a state that only Python's namespace has, native code gives that namespace."""
        state: dict[str, Any] = self._value(self.layout["REQUEST_STATE"])
        holders = {name: each if type(each) is dict and WORLD in each else state for name, each in state.items()}
        return {name: holder[name] for name, holder in holders.items() if name in holder}

    def value(self) -> Any:
        return self._value(self.layout["REQUEST_VALUE"])

    def guarded(self, work: Callable[[], T]) -> T:
        return within_limits(self.job, work, self.position)

    def _value(self, request: int) -> Any:
        reply, is_whole = self._reply(*self.handle.call(request)), request == self.layout["REQUEST_STATE"]
        is_state = is_whole or request == self.layout["REQUEST_VALUE"]
        self.shares_state |= is_state and bool(self.library.aocdsl_uses_python())
        purpose = "AS_STATE" if is_state else "AS_RESULT"
        return self.handle.take(reply, purpose, lambda values: values if is_whole else values[""])

    def position(self) -> int:
        """Any thread may ask, so this does not look among the texts of `parse`, which change as the run goes on."""
        at = self.handle.shared.at
        return self.handle.position_at(at) if at <= self.handle.shared.text_size else NOWHERE

    def _new_handle(self, ending: str) -> Handle:
        kind = Handle
        if self.library.aocdsl_uses_python():
            from .calling import CallingHandle as kind
        return kind(self.library, self.job, ending, self._record, self._spec)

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
            except RunError:
                # Actions may have run during the parse, but a syntax error anywhere comes first, as on the VM.
                if status == self.layout["STOPPED"] or request == self.layout["REQUEST_PARSE"]:
                    raise
                status, reply = self._new_handle(ending).call(self.layout["REQUEST_PARSE"])
                if status != self.layout["MISMATCHED"]:
                    raise
            mismatches.append(tuple(memoryview(reply).cast("q")))
            if source.data.find(b"\n", mismatches[-1][0], source.size) >= 0:
                break
        raise self._syntax_error(*mismatches[0])

    def _reply(self, status: int, reply: bytes) -> bytes:
        if status != self.layout["DONE"]:
            self.handle.raise_error(status, reply)
        return reply

    def _syntax_error(self, offset: int, last_token: int, token: int, *stack: int) -> Error:
        from ..grammar.productions import UNKNOWN, Mismatch, stack_of
        from ..grammar.syntax_errors import explain

        grammar, source = self._spec().grammar, self.job.source
        last = source.characters_before(last_token) if last_token >= 0 else None
        expected, found = grammar.tables.expected(stack_of(stack)), [*grammar.token_names, UNKNOWN][token]
        return explain(grammar, source, Mismatch(source.characters_before(offset), expected, last, found))
