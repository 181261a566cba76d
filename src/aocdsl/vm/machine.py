"""One job on the VM: making its world, taking that through the program's two passes, and answering about it."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from itertools import accumulate
from operator import index
from typing import Any, NoReturn, TypeVar

from ..grammar.productions import Mismatch
from ..grammar.tree import Node
from ..job.job import Impatient, Job
from ..job.room import room
from ..language.binding import Pass
from ..language.interface import NOWHERE
from ..language.names import ANSWER, ASSIGN, RERUN
from ..language.spec import Query, Spec
from ..text.errors import Error, RunError
from ..text.source import Source
from . import failures
from .anatomy import Anatomy, Opaque
from .builtins import BuiltIns, pythons_own
from .compiled import compiled
from .final_state import FinalState
from .fingerprints import fingerprint
from .here import Here, Sites
from .meter import MODULE_NAME, Failure, Halt, Meter
from .plans import Plan
from .program import Program
from .queries import Queries
from .repetition import Repeater
from .snapshots import Snapshot
from .stack import with_deep_stack, with_spare_frames
from .streams import as_host, redirected
from .terminal import HostFailure, Terminal
from .visitor import StepListener, Visitor
from .watchdog import Interrupted, Watchdog, host_handlers
from .world import World

T = TypeVar("T")

MOST_NESTED_RERUNS = 100


class Doubt(Exception):
    """A run was given up, because its program may have a syntax error."""


class VirtualMachine:
    def __init__(
        self, spec: Spec, job: Job, on_step: StepListener | None = None, given_state: Mapping[str, Any] | None = None
    ) -> None:
        """`given_state` are objects to use in place of those that the language would make."""
        self.spec, self.job, self.on_step = spec, job, on_step
        self.given_state = dict(given_state or {})
        self.meter = meter = Meter(job.limits.max_steps)
        keeps_output = bool(on_step) or "@output" in spec.mentions
        self.terminal = Terminal(job, meter, lambda: self.world.progress, lambda: self._program.settle(), keeps_output)
        self.is_running = False
        self.has_read_source = False  # Whether the run so far depends on the whole of the program's text.
        self.noted: list[RunError] | None = None  # What `error()` has noted, during the first pass.
        with room(meter.frames_needed):
            self.code = compiled(spec, counts_steps=job.limits.max_steps is not None)
        self._queries = Queries(self)
        names = pythons_own(meter, job.limits.max_memory) | spec.backends | self._own_built_ins()
        self._built_ins = BuiltIns(names, MODULE_NAME)
        self.anatomy = Anatomy(self._built_ins, job.is_repeatable)
        self._sites = Sites(job.source.text) if "@here" in spec.mentions else None
        self._first_pass, self.visitor = self._visitor("before", spec.before), self._visitor("on", spec.on)
        self._program: Program = Program(spec, job, self.visitor, is_watched=bool(on_step))
        self._plans: dict[object, Plan] = {}  # Of the statements that may run again.
        self._keeps_plans = spec.uses_pc or RERUN in spec.mentions
        self._starts: list[int] = []  # Of the statements, for the first pass.
        self._baseline: int | None = None
        self._reruns = 0
        self.world: World = self._new_world(job.params)

    # What every machine owes.

    def parse(self) -> None:
        self.guarded(self._program.prepare, has_state=False)

    def execute(self) -> None:
        if not (self._program.allows_gamble and not self.given_state and self._gamble()):
            self.parse()
            self.guarded(self._run)

    def evaluate(self, query: str) -> Any:
        return self.guarded(lambda: self.ask(query, self.spec.queries[query]))

    def state(self) -> dict[str, Any]:
        self.world.final.put_back()
        variables = self.world.variables
        return {name: variables[name] for name in self.spec.module.states if name in variables}

    def position(self) -> int:
        return int(self.meter.at)

    @property
    def is_spent(self) -> bool:
        return self.world.final.is_lost

    def guarded(self, work: Callable[[], T], has_state: bool = True) -> T:
        """Do some work within the job's limits, and turn whatever stops it into an error at the current place."""
        watchdog, spec = Watchdog(self.job, self.meter, lambda: not self._program.is_gamble), self.spec
        if has_state:
            watchdog.baseline = self._baseline = self._baseline or watchdog.before.resident
        may_move = has_state and spec.is_harmless and not spec.has_plugins and not self.given_state
        self.world.register()
        self.meter.forget_failure()
        self.meter.handlers = host_handlers()
        with room(self.meter.frames_needed):
            try:
                return with_deep_stack(lambda: watchdog.watch(lambda: self._set_up(work)), may_move, watchdog.abandon)
            except HostFailure as failure:
                raise failure.args[0] from failure.args[0].__cause__
            except BaseException as cause:
                if isinstance(cause, Interrupted) and watchdog.reason == "patience":
                    raise Impatient from None
                if isinstance(cause, Mismatch) or (isinstance(cause, Interrupted) and watchdog.reason == "doubt"):
                    raise Doubt from None
                if isinstance(cause, Error | KeyboardInterrupt | Impatient) or self.meter.is_from_handler(cause):
                    raise
                limit = watchdog.reason if isinstance(cause, Interrupted) else None
                error = failures.error_of(cause, spec, self.job, self.meter, limit)
                is_telling = isinstance(cause, Exception) and not limit and (spec.has_plugins or spec.edition > 1)
                raise self._with_noted(error) from (cause if is_telling else None)
            finally:
                self.meter.frames = None if not self.is_running else self.meter.frames
                self.world.withdraw()

    # The stages of a run, which the debugger also takes one by one.

    def tree(self) -> Node:
        return self._program.root or self.guarded(self._program.tree, has_state=False)

    def begin(self) -> None:
        """Run the top level, unless it has run."""
        if not self.world.has_begun:
            self.world.has_begun = True
            self.move_to(NOWHERE)
            exec(self.code.top_level, self.world.variables)

    def make_state(self) -> None:
        """Run the top level, make the state in order, and define the actions."""
        self.begin()
        world = self.world
        for name, code in self.code.states.items():
            self.move_to(self.spec.state_positions[name])
            is_given = name in self.given_state and not self._reruns
            world.variables[name] = self.given_state[name] if is_given else world.call(code)
        self.move_to(NOWHERE)
        world.actions = world.call(self.code.actions)
        self._use_actions()

    def check(self, program: list[Any], *roots: Node) -> None:
        """Take some trees of a program through the first pass, and raise what that finds."""
        if self.spec.before.actions:
            self.noted = []
            self._starts = list(accumulate(map(_start_of, program), max)) if self.spec.uses_pc else []
            try:
                for root in roots:
                    self._first_pass.plan_tree(root).run()
            except (Halt, SystemExit):
                if not self.noted:
                    self.noted = None
                    raise
            if self.noted:
                raise self._with_noted(None)
            self.noted = None

    def advance(self, program: list[Any], most: int = -1) -> None:
        """Run statements from `pc` on, until the run leaves them or so many have run."""
        progress, plans = self.world.progress, self._plans
        self.visitor.make_room()
        self.world.final.forget()
        with self.running():
            while most and 0 <= progress.pc < len(program) and not progress.is_halted:
                progress.next_pc = progress.pc + 1
                statement = program[progress.pc]
                if not (plan := plans.get(statement)):
                    plan = statement if isinstance(statement, Plan) else self.visitor.plan_tree(statement)
                    if self._keeps_plans:
                        plans[statement] = plan
                progress.value = plan.run()
                progress.pc, most = progress.next_pc, most - 1

    @contextmanager
    def running(self) -> Iterator[None]:
        """The part of a run that `halt()` and `exit()` end."""
        self.is_running = True
        try:
            yield
        except (Halt, SystemExit) as end:
            if (code := getattr(end, "code", None)) not in (None, 0):
                self.meter.stop = failure = Failure(f"exited with {code}" if isinstance(code, int) else str(code))
                self.meter.escaping = failure if self.meter.escaping is end else None
                raise failure.with_traceback(end.__traceback__) from None
            self.world.progress.is_halted, self.meter.stop = True, None
        finally:
            self.is_running = False

    def ask(self, name: str, query: Query) -> Any:
        """Answer a query from inside `guarded`, leaving the state as it is for the next."""
        with self.running():
            self.begin()
        self.move_to(query.position)
        return self._queries.ask(name, query)

    def another_world(self, changes: dict[str, Any]) -> World:
        return self._new_world(self.world.params | changes)

    @contextmanager
    def another_run(self, other: World) -> Iterator[None]:
        """Stand at the end of a fresh run, then come back to this one. After a failure, `at` says where."""
        self._program.prepare()
        world, was_quiet, at = self.world, self.terminal.is_quiet, self.meter.at
        notes = self._sites.swap_notes({}) if self._sites else {}
        self.world, self.terminal.is_quiet, self._keeps_plans = other, True, True
        self._reruns += 1
        try:
            if self._reruns > MOST_NESTED_RERUNS:
                self.meter.too_deep()
            self._run()
            self.meter.at = at
            yield
        finally:
            self._reruns -= 1
            self.world, self.terminal.is_quiet = world, was_quiet
            self._use_actions()
            if self._sites:
                self._sites.swap_notes(notes)

    def read(self, query: Query) -> Any:
        """Answer a query that is known to change nothing, at any step."""
        return self.world.call(self.code.query(query))

    def snapshot(self, asks: bool = True) -> Snapshot:
        return Snapshot([self.world.progress, *self._roots()], self.anatomy, asks)

    def restore(self, snapshot: Snapshot) -> None:
        self.noted, self.meter.depth_left = None, self.meter.depth_limit
        if self._sites:  # A node that was first met after the snapshot had no notes then.
            self._sites.swap_notes({})
        snapshot.restore()

    def adopt(self, source: Source) -> None:
        """Take a longer or a shorter version of the program for the whole."""
        self.job.source = source
        self._program = Program(self.spec, self.job, self.visitor, is_watched=bool(self.on_step))
        if self._sites:
            self._sites.adopt(source.text)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Treat a run that may be paused in an action as ended, so that it can be asked about, and then go on."""
        meter, was_running = self.meter, self.is_running
        readings = [getattr(meter, name) for name in Meter.__slots__]
        self.is_running, meter.depth_left = False, meter.depth_limit
        self.world.final.forget()
        try:
            yield
        finally:
            self.is_running = was_running
            self.world.final.forget()
            self.world.answers.clear()
            self.world.named.clear()
            for name, reading in zip(Meter.__slots__, readings, strict=True):
                setattr(meter, name, reading)

    def streams(self) -> AbstractContextManager[None]:
        """What gives this thread the run's own `sys.stdout` and `sys.stdin`."""
        if self.spec.edition == 1:
            return nullcontext()
        return redirected(self.terminal.stdout, self.terminal.stdin, not self.spec.is_harmless)

    def move_to(self, position: int) -> None:
        self.meter.at = self._sites.outside(position) if self._sites else position

    def _run(self) -> None:
        program = self._program
        self.world.final.put_back()
        with self.running():
            self.make_state()
            self.check(program.statements or [], *program.parts_to_check())
            if program.is_eager:
                program.run_eagerly()
        self.advance(program.statements or [])
        with self.running():
            self.world.finish()

    def _gamble(self) -> bool:
        """Run the program before its syntax is known to be right. False if it must be checked, and run afresh."""
        self._program.is_gamble, steps = True, self.meter.steps_left
        try:
            self.guarded(self._run)
        except Doubt:
            self.meter.steps_left, self.meter.iterations = steps, 0
            self.world = self._new_world(self.job.params)
            self.job.output.rewind()
            return False
        except RunError:
            self._program.is_gamble = False
            self.guarded(self._program.check, has_state=False)
            raise
        finally:
            self._program.is_gamble = False
        self.guarded(self._program.check, has_state=False)  # It may have halted.
        return True

    def _use_actions(self) -> None:
        self._first_pass.use(self.world.actions)
        self.visitor.use(self.world.actions)

    def _new_world(self, params: dict[str, Any]) -> World:
        final = FinalState(lambda: self.snapshot(asks=False))
        job = self.job
        return World(
            self.spec, self.code, self._built_ins, params, job.inputs, self.meter, final, job.output.write_error
        )

    def _visitor(self, word: str, actions: Pass) -> Visitor:
        numbers = {name.partition(" ")[2]: n for name, n in self.code.action_numbers.items() if name.startswith(word)}
        listener = self._tell_step if self.on_step and word == "on" else None
        return Visitor(self.spec.grammar, actions, numbers, self.meter, self._sites, listener)

    def _tell_step(self, node: Node, action: str, arguments: list[Any]) -> None:
        if self.on_step and self.is_running and not self._reruns:
            try:
                as_host(self.on_step, node, action, arguments)
            except Exception as error:
                self.meter.end(HostFailure(error))

    def _set_up(self, work: Callable[[], T]) -> T:
        spec = self.spec
        with ExitStack() as stack:
            stack.enter_context(self.streams())
            if self.meter.steps_left is not None and (spec.backends or not spec.is_harmless):
                stack.callback(sys.settrace, sys.gettrace())
                sys.settrace(self.meter.tracer(counts_library=not spec.is_harmless))
            value = with_spare_frames(work)
            self.meter.go_on()
            return value

    def _with_noted(self, error: RunError | None) -> RunError:
        errors = [
            *sorted(self.noted or [], key=lambda each: (each.line or 0, each.column or 0)),
            *filter(None, [error]),
        ]
        errors[0].others, errors[0].is_from_first_pass, self.noted = list(errors[1:]), self.noted is not None, None
        return errors[0]

    def _roots(self) -> list[Any]:
        return [*self.world.roots(), list(self._sites.heres.values()) if self._sites else None]

    def _fingerprint(self, body: object) -> list[Any]:
        spec, progress = self.spec, self.world.progress
        plugins = [cls for cls in spec.backends.values() if not cls.__module__.startswith("aocdsl.backends.")]
        is_described = spec.is_harmless and all(hasattr(cls, "snapshot") for cls in plugins)
        if not is_described and not self.job.is_repeatable():
            raise Opaque
        counts = [progress.emitted, progress.next_pc, progress.lines_read, progress.unread, progress.clocks_read]
        return fingerprint([counts, body, *self._roots()], self.anatomy)

    # The built-ins that steer a run.

    def _own_built_ins(self) -> dict[str, Any]:
        meter, terminal = self.meter, self.terminal
        repeater = Repeater(meter, self._fingerprint, is_exact=bool(self.on_step) or meter.steps_left is not None)

        def halt() -> NoReturn:
            meter.end(Halt() if self.is_running else Failure("halt() was reached after the run had ended"))

        def jump(offset: int) -> None:
            progress = self.world.progress
            progress.next_pc = progress.pc + index(offset)

        def pc() -> int:
            """The first pass has no counter, so there it is the index of the statement that holds the node."""
            if self.noted is None:
                return self.world.progress.pc
            return max(bisect_right(self._starts, int(meter.at)) - 1, 0)

        def error(message: object, at: Here | None = None) -> None:
            if self.noted is None:
                meter.end(Failure(str(message)))
            self.noted.append(self.job.failure(str(message), int(meter.at if at is None else at)))

        def source() -> str:
            self.has_read_source |= self.is_running and not self._reruns
            return self.job.source.text

        def assign(name: str, value: Any) -> Any:
            self.world.variables[name] = value
            return value

        def import_(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
            return self.world.import_(name, globals, fromlist, level)

        return {
            **{"halt": halt, "jump": jump, "error": error, ASSIGN: assign, "__import__": import_},
            **{ANSWER: self._queries.answer, RERUN: self._queries.rerun, "@output": terminal.output},
            "emit": lambda text: terminal.emit(text),
            "print": lambda *values, **options: terminal.print(*values, **options),
            "input": lambda prompt="": terminal.input(prompt),
            "repeat": lambda body, n: None if body is None else repeater(body, n),
            "rerun": lambda *_, **__: meter.end(Failure("rerun is written rerun(EXPR, PARAM=EXPR, ...)")),
            "@pc": pc,
            "@source": source,
        }


def _start_of(statement: Any) -> int:
    return int(statement.start if isinstance(statement, Node) else statement.start_pos)
