"""One job on the VM: making its world, taking that through the program's two passes, and answering about it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from math import inf
from typing import Any, TypeVar

from ..grammar.tree import Node
from ..job.decimals import DecimalContext
from ..job.job import TOP_LEVEL, Job
from ..job.objects.fingerprints import fingerprint
from ..job.objects.graph import ObjectGraph, Opaque, lent_objects
from ..job.objects.snapshots import Snapshot
from ..job.recursion_limit import recursion_limit
from ..job.streams import as_host
from ..language.binding import Pass
from ..language.interface import NOWHERE
from ..language.names import RERUN
from ..language.spec import Query, Spec
from ..support.errors import RunError
from ..support.source import Source
from .builtins import BuiltIns, pythons_own
from .closures import Closure
from .compiled import compiled
from .final_state import FinalState
from .first_pass import FirstPass
from .here import Here, Sites, position_of
from .meter import Failure, Halt, Meter
from .program import ParsedProgram
from .progress import RunProgress
from .queries import QueryEvaluator
from .repetition import Repeater
from .steering import steering
from .supervisor import SpeculationFailed, Supervisor
from .terminal import HostFailure, RunTerminal
from .texts import syntax_error, tree_of
from .visitor import StepListener, Visitor
from .world import World

T = TypeVar("T")

MOST_NESTED_RERUNS = 100


class VirtualMachine:
    shares_state = True

    def __init__(
        self,
        spec: Spec,
        job: Job,
        on_step: StepListener | None = None,
        given_state: Mapping[str, Any] | None = None,
        meter: Meter | None = None,
    ) -> None:
        """`given_state` are objects to use in place of those that the language would make."""
        self.spec, self.job, self.on_step = spec, job, on_step
        self.given_state = dict(given_state or {})
        self.meter = meter = meter or Meter(job.limits.max_steps)
        keeps_output = bool(on_step) or "@output" in spec.mentions
        self.terminal = RunTerminal(
            job, meter, lambda: self.world.progress, lambda: self._program.settle(), keeps_output
        )
        self.is_running = False
        self.has_read_source = False  # Whether the run so far depends on the whole of the program's text.
        with recursion_limit(meter.frames_needed):
            self.code = compiled(spec, counts_steps=job.limits.max_steps is not None)
        self._sites = Sites(job.source)
        self.first_pass, self.visitor = FirstPass(self._visitor("before", spec.before)), self._visitor("on", spec.on)
        self._supervisor = Supervisor(spec, job, meter, self.terminal, self.first_pass)
        repeater = Repeater(meter, self._fingerprint, is_exact=bool(on_step) or meter.steps_left is not None)
        names = pythons_own(meter, job.limits.max_memory) | spec.backends | steering(self, repeater)
        if not spec.parses and not spec.mentions.isdisjoint(("eval", "exec")):
            del names["parse"]  # Native code could not give it to their text.
        self._built_ins = BuiltIns(names | {"@sites": self._sites})
        self.graph = ObjectGraph(self._built_ins.are, job.is_repeatable, (Here, RunProgress))
        self.queries = QueryEvaluator(self)
        self._program: ParsedProgram = ParsedProgram(spec, job, self.visitor, is_watched=bool(on_step))
        self._closures: dict[object, Closure] = {}  # Of the statements that may run again.
        self._keeps_closures = spec.uses_pc or RERUN in spec.mentions
        self._reruns = 0
        self.world: World = self._new_world(job.params)

    # The `job.Machine` protocol, which native code implements too.

    def parse(self) -> None:
        self.guarded(self._program.prepare, has_state=False)

    def execute(self) -> None:
        if not (self._program.allows_speculation and not self.given_state and self._speculate()):
            self.parse()
            self.guarded(self._run)

    def evaluate(self, query: str) -> Any:
        return self.guarded(lambda: self.ask(query, self.spec.queries[query]))

    def state(self) -> dict[str, Any]:
        self.world.final.put_back()
        variables = self.world.variables
        return {name: variables[name] for name in self.spec.module.states if name in variables}

    def value(self) -> Any:
        self.world.final.put_back()
        return self.world.progress.value if self._program.gives_value else None

    def position(self) -> int:
        return position_of(self.meter.at)

    @property
    def is_spent(self) -> bool:
        return self.world.final.is_lost

    def guarded(self, work: Callable[[], T], has_state: bool = True) -> T:
        """Do some work within the job's limits, and turn whatever stops it into an error at the current place."""
        may_move = has_state and self.spec.is_sealed and not self.given_state
        self.world.register()
        try:
            return self._supervisor.oversee(work, has_state, may_move, lambda: not self._program.is_speculating)
        finally:
            self.meter.frames = self.meter.frames if self.is_running else None
            self.world.withdraw()

    # The stages of a run, which the debugger also takes one by one.

    def tree(self) -> Node:
        return self._program.root or self.guarded(self._program.tree, has_state=False)

    def begin(self) -> None:
        """Run the top level, unless it has run."""
        if not self.world.has_begun:
            self.world.has_begun = True
            self.meter.at = NOWHERE
            with self.terminal.part(TOP_LEVEL):
                exec(self.code.top_level, self.world.variables)

    def make_state(self) -> None:
        """Run the top level, make the state in order, and define the actions."""
        self.begin()
        world = self.world
        for name, code in self.code.states.items():
            self.meter.at = self.spec.state_positions[name]
            is_given = name in self.given_state and not self._reruns
            world.variables[name] = self.given_state[name] if is_given else world.call(code)
        self.meter.at = NOWHERE
        self._define_actions()

    def check(self, program: list[Any], *roots: Node) -> None:
        """Take some trees of a program through the first pass, and raise what that finds."""
        if self.spec.before.actions:
            self.first_pass.run(roots, program if self.spec.uses_pc else ())

    def advance(self, program: list[Any], most: int = -1) -> None:
        """Run statements from `pc` on, until it leaves the program or `most` of them have run."""
        progress, closures = self.world.progress, self._closures
        self.visitor.allow_nesting()
        self.world.final.forget()
        with self.running():
            while most and 0 <= progress.pc < len(program) and not progress.is_halted:
                progress.next_pc = progress.pc + 1
                statement = program[progress.pc]
                if not (closure := closures.get(statement)):
                    closure = statement if isinstance(statement, Closure) else self.visitor.compile_tree(statement)
                    if self._keeps_closures:
                        closures[statement] = closure
                progress.value = closure.run()
                progress.pc, most = progress.next_pc, most - 1

    @contextmanager
    def running(self) -> Iterator[None]:
        """The part of a run that `halt()` and `exit()` end."""
        self.is_running = True
        try:
            yield
        except (Halt, SystemExit) as end:
            if not isinstance(code := getattr(end, "code", None), int | None):
                self.meter.stop = failure = Failure(str(code))
                raise failure.with_traceback(end.__traceback__) from None
            self.world.progress.is_halted, self.meter.stop = True, None
            if not self._reruns:
                self.job.exit_code = int(code or 0)
        finally:
            self.is_running = False

    def ask(self, name: str, query: Query) -> Any:
        """Answer a query from inside `guarded`, leaving the state as it is for the next."""
        with self.running():
            self.begin()
        self.meter.at, self.graph.lent = query.position, lent_objects(self.job.lent)
        return self.queries.ask(name, query)

    def another_world(self, changes: dict[str, Any]) -> World:
        return self._new_world(self.world.params | changes)

    @contextmanager
    def another_run(self, other: World) -> Iterator[None]:
        """Run the program afresh in another world, which is the current one until the `with` ends."""
        self._program.prepare()
        world, was_quiet, at = self.world, self.terminal.is_quiet, self.meter.at
        notes = self._sites.swap_notes({})
        self.world, self.terminal.is_quiet, self._keeps_closures = other, True, True
        self._reruns += 1
        try:
            if self._reruns > MOST_NESTED_RERUNS:
                self.meter.too_deep()
            with DecimalContext():
                self._run()
                self.meter.at = at
                yield
        finally:
            self._reruns -= 1
            self.world, self.terminal.is_quiet = world, was_quiet
            self._use_actions()
            self._sites.swap_notes(notes)

    def read(self, query: Query) -> Any:
        """Answer a query that is known to change nothing, at any step."""
        return self.world.call(self.code.query(query))

    def snapshot(self, asks: bool = True, others: Iterable[Any] = (), most_words: float = inf) -> Snapshot:
        self.graph.lent = lent_objects(self.job.lent)
        return Snapshot([self.world.progress, *self._roots(), *others], self.graph, asks, most_words)

    def restore(self, snapshot: Snapshot) -> None:
        self.first_pass.noted = None
        self.meter.reset_depth()
        self._sites.swap_notes({})  # A node that was first met after the snapshot had no notes then.
        snapshot.restore()

    def adopt(self, source: Source) -> None:
        """Replace the program's text, as the REPL does when an entry is added or undone."""
        self.job.source = source = source.verbatim_if(self.job.interface.is_verbatim)
        self._program = ParsedProgram(self.spec, self.job, self.visitor, is_watched=bool(self.on_step))
        self._sites.adopt(source)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Let queries be asked of a run that may be paused in an action, and restore its meter afterwards."""
        meter, was_running = self.meter, self.is_running
        readings = [getattr(meter, name) for name in Meter.__slots__]
        self.is_running = False
        meter.reset_depth()
        try:
            with self.world.without_answers():
                yield
        finally:
            self.is_running = was_running
            for name, reading in zip(Meter.__slots__, readings, strict=True):
                setattr(meter, name, reading)

    def streams(self) -> AbstractContextManager[None]:
        return self._supervisor.streams()

    def read_source(self) -> str:
        self.has_read_source |= self.is_running and not self._reruns
        return self.job.source.text

    def parse_text(self, text: str, start: str, filename: str, pc: int) -> Callable[[], Any]:
        root = tree_of(self.spec.grammar, text, start, filename)
        self._define_actions()
        if self.spec.before.actions and (errors := self.first_pass.run_on_text(root, pc)):
            raise syntax_error(errors)
        return self.visitor.block_of(root)

    def _run(self) -> None:
        program = self._program
        self.world.final.put_back()
        if self.world.progress.is_halted:  # By the top level, which an earlier result has needed.
            return
        with self.running():
            self.make_state()
            self.check(program.statements or [], *program.parts_to_check())
            if program.is_eager:
                self.world.progress.value = program.run_eagerly()
        self.advance(program.statements or [])
        with self.running():
            self.world.finish()

    def _speculate(self) -> bool:
        """Run the program before its syntax is known to be right. False if it must be checked, and run afresh."""
        self._program.is_speculating, steps = True, self.meter.steps_left
        try:
            self.guarded(self._run)
        except SpeculationFailed:
            self.meter.steps_left, self.meter.iterations = steps, 0
            self.world = self._new_world(self.job.params)
            self.job.output.rewind()
            return False
        except RunError:
            self._program.is_speculating = False
            self.guarded(self._program.check, has_state=False)
            raise
        finally:
            self._program.is_speculating = False
        self.guarded(self._program.check, has_state=False)  # It may have halted.
        return True

    def _define_actions(self) -> None:
        """A call of `parse` needs them, and so may have had them defined before the state was made."""
        if not self.world.actions:
            self.world.actions = self.world.call(self.code.actions)
            self._use_actions()

    def _use_actions(self) -> None:
        self.first_pass.visitor.use(self.world.actions)
        self.visitor.use(self.world.actions)

    def _new_world(self, params: dict[str, Any]) -> World:
        final = FinalState(lambda: self.snapshot(asks=False))
        job = self.job
        return World(
            self.spec, self.code, self._built_ins, params, job.inputs, self.meter, final, self.terminal.write_error
        )

    def _visitor(self, word: str, actions: Pass) -> Visitor:
        numbers = {name.partition(" ")[2]: n for name, n in self.code.action_numbers.items() if name.startswith(word)}
        listener = self._tell_step if self.on_step and word == "on" else None
        sites = self._sites if "@here" in self.spec.mentions else None
        return Visitor(self.spec.grammar, actions, numbers, self.meter, sites, listener)

    def _tell_step(self, node: Node, action: str, arguments: list[Any]) -> None:
        if self.on_step and self.is_running and not self._reruns:
            try:
                as_host(self.on_step, node, action, arguments)
            except Exception as error:
                self.meter.end(HostFailure(error))

    def _roots(self) -> list[Any]:
        return [*self.world.roots(), self._sites.every()]

    def _fingerprint(self, body: object) -> list[Any]:
        spec, progress = self.spec, self.world.progress
        plugins = [cls for cls in spec.backends.values() if not cls.__module__.startswith("aocdsl.backends.")]
        is_described = spec.is_harmless and not spec.object_params and all(hasattr(cls, "snapshot") for cls in plugins)
        if not is_described and not self.job.is_repeatable():
            raise Opaque
        counts = [progress.emitted, progress.errors_written, progress.lines_read, progress.unread, progress.clocks_read]
        return fingerprint([counts, progress.next_pc, body, *self._roots()], self.graph)
