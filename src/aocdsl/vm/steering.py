"""The built-ins that steer a run, or ask about it."""

from __future__ import annotations

from collections.abc import Callable
from operator import index
from typing import TYPE_CHECKING, Any, NoReturn

from ..language.names import ANSWER, ASSIGN, RERUN
from .here import Here, position_of
from .meter import Failure, Halt

if TYPE_CHECKING:
    from typing import Protocol

    from ..job.job import Job
    from .first_pass import FirstPass
    from .meter import Meter
    from .queries import QueryEvaluator
    from .terminal import RunTerminal
    from .world import World

    class SteeringHost(Protocol):
        job: Job
        meter: Meter
        terminal: RunTerminal
        first_pass: FirstPass
        queries: QueryEvaluator
        world: World
        is_running: bool

        def read_source(self) -> str: ...
        def parse_text(self, text: str, start: str, filename: str, pc: int) -> Callable[[], Any]: ...


def steering(host: SteeringHost, repeat: Callable[[Callable[[], object], int], None]) -> dict[str, Any]:
    meter, terminal = host.meter, host.terminal

    def halt() -> NoReturn:
        meter.end(Halt() if host.is_running else Failure("halt() was reached after the run had ended"))

    def jump(offset: int) -> None:
        progress = host.world.progress
        progress.next_pc = progress.pc + index(offset)

    def pc() -> int:
        """The first pass has no counter, so there it is the index of the statement that holds the node."""
        if host.first_pass.noted is None:
            return host.world.progress.pc
        return host.first_pass.statement_at(position_of(meter.at))

    def error(message: object, at: Here | int | None = None) -> None:
        if at is not None and not isinstance(at, Here):
            at = host.job.line_start(index(at), position_of(meter.at))
        if host.first_pass.noted is None:
            meter.at = meter.at if at is None else at
            meter.end(Failure(str(message)))
        host.first_pass.noted.append(host.job.failure(str(message), position_of(meter.at if at is None else at)))

    def parse(text: str, start: str = "start", filename: str = "<text>") -> Callable[[], Any]:
        return host.parse_text(text, start, str(filename), pc())

    def assign(name: str, value: Any) -> Any:
        host.world.variables[name] = value
        return value

    def answer(name: str) -> Any:
        return host.queries.answer(name)

    def rerun(question: Any, /, **changes: Any) -> Any:
        return host.queries.rerun(question, **changes)

    def import_(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        return host.world.import_(name, globals, fromlist, level)

    return {
        **{"halt": halt, "jump": jump, "error": error, "parse": parse, ASSIGN: assign, "__import__": import_},
        **{ANSWER: answer, RERUN: rerun, "@output": terminal.output},
        "emit": lambda text: terminal.emit(text),
        "print": lambda *values, **options: terminal.print(*values, **options),
        "input": lambda prompt="": terminal.input(prompt),
        "repeat": lambda body, n: None if body is None else repeat(body, n),
        "rerun": lambda *_, **__: meter.end(Failure("rerun is written rerun(EXPR, PARAM=EXPR, ...)")),
        "@pc": pc,
        "@source": host.read_source,
    }
