"""One run on the VM: its state, the loop that carries out plans, and the built-ins that steer it."""

from __future__ import annotations

import gc
import math
from collections.abc import Callable, Mapping
from itertools import count
from time import perf_counter
from typing import Any, NoReturn, TypeVar

from ..check.typed import Spec
from ..grammar import syntax_errors
from ..grammar.tree import Node
from ..ir.types import Type
from ..job.job import MAX_DEPTH, NOWHERE, Impatient, Job
from ..text.errors import Error
from . import operations
from .fingerprints import Opaque, fingerprint
from .operations import Failure, Sizing
from .pycode import module_of
from .values import Block, as_promised, as_wanted, copied
from .visitor import Visitor
from .watchdog import Interrupted, Watchdog, room

T = TypeVar("T")

# Called before each action with its node, its name and its arguments.
StepListener = Callable[[Node, str, list[Any]], None]

FEWEST_REPEATS_TO_SKIP = 16
OF_ONE_RUN = ("params", "answers", "pieces", "emitted", "pc", "next_pc", "is_running", "is_quiet", "given_state")


class Halt(BaseException):
    pass


class OverLimit(BaseException):
    pass


class VirtualMachine:
    pc: int

    def __init__(
        self, spec: Spec, job: Job, on_step: StepListener | None = None, given_state: Mapping[str, Any] | None = None
    ) -> None:
        """`given_state` are objects to use in place of those that the language would make."""
        self.spec, self.job = spec, job
        self.on_step = on_step
        self.given_state = dict(given_state or {})
        self.at = NOWHERE
        self.depth = 0
        self.steps_left = job.limits.max_steps
        self.is_quiet = False
        self.root: Node | None = None
        self._baseline: int | None = None
        self._planned: tuple[Node | None, list[Block]] | None = None
        self._look_seconds = 0.0
        self._began = perf_counter()
        module = module_of(spec, self.steps_left is not None, bool(given_state))
        sizing = Sizing(job.limits.max_memory)
        self.globals: dict[str, Any] = vars(operations) | module.objects
        self.globals |= {name: getattr(sizing, name) for name in vars(Sizing) if not name.startswith("_")}
        self.globals |= {"machine": self, "math": math, "count": count, "as_promised": as_promised}
        exec(module.code, self.globals)
        self._names = module.names
        actions = {key: self._global(action.function) for key, action in spec.actions.items()}
        self.visitor = Visitor(spec, actions, self.call)
        self._reset(job.params)

    def parse(self) -> Node:
        if self.root is None:
            self.root = self.guarded(lambda: syntax_errors.parse(self.spec.grammar, self.job.source), has_state=False)
        return self.root

    def execute(self) -> None:
        self.parse()
        self.guarded(lambda: self._run(self.statements()))

    def evaluate(self, query: str) -> Any:
        function = self.spec.queries[query]
        self.at, self.depth, self.is_quiet = function.position, 0, True
        return self.guarded(lambda: copied(self.answer(self._global(function)), function.returns))

    def state(self) -> dict[str, Any]:
        return {state.name: self._global(state) for state in self.spec.states if self._names[state] in self.globals}

    def position(self) -> int:
        return self.at

    def guarded(self, work: Callable[[], T], has_state: bool = True) -> T:
        """Do some work within the job's limits, and turn whatever stops it into an error at the current place."""
        watchdog = Watchdog(self.job)
        if has_state:
            watchdog.baseline = self._baseline = self._baseline or watchdog.before.resident
        try:
            with room(self.spec.can_nest):
                return watchdog.watch(work)
        except Interrupted:
            if watchdog.reason == "patience":
                raise Impatient from None
            raise self.job.over(watchdog.reason or "time", self.at) from None
        except OverLimit as over:
            raise self.job.over(str(over), self.at) from None
        except (MemoryError, RecursionError) as error:
            raise self.job.over("memory" if isinstance(error, MemoryError) else "depth", self.at) from None
        except Exception as error:
            if isinstance(error, Error) or error is self.job.output.failure:
                raise
            cause = None if self.spec.is_pure else error
            raise self.job.failure(operations.explain(error), self.at) from cause

    def call(self, block: Block | None, wanted: Type | None = None) -> Any:
        """Run a block, and give its value as the wanted type."""
        if block is None:
            return None if wanted is None else operations.fail("this block gives no value")
        at = self.at
        self.descend()
        value = self.perform(block)
        self.depth -= 1
        self.at = at
        gives = block.plan.gives
        return value if wanted is None or gives == wanted else as_wanted(value, gives, wanted)

    def perform(self, block: Block) -> Any:
        """Carry out a block's plan, and give the value that it leaves, if any."""
        stack: list[Any] = []
        counts, listener = self.steps_left is not None, None if self.is_quiet else self.on_step
        for call, arguments, gaps, rest, start, gives_value, node in (block.plan or self._plan(block)).steps:
            if start >= 0:
                self.at = start
            if gaps:
                arguments = arguments.copy()
                for index, is_popped, convert in gaps:
                    value = stack.pop() if is_popped else arguments[index]
                    arguments[index] = convert(value) if convert else value
            if rest is not None:
                arguments = [*arguments[:rest], arguments[rest:]]
            if counts and node:
                self.tick()
            if listener and node:
                listener(node, self.spec.actions[node.production.key].function.name, arguments)
            if gives_value:
                stack.append(call(arguments))
            else:
                call(arguments)
        return stack.pop() if stack else None

    def tick(self) -> None:
        if self.steps_left is not None:
            if self.steps_left == 0:
                raise OverLimit("steps")
            self.steps_left -= 1

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise OverLimit("depth")

    def emit(self, text: str) -> None:
        self.emitted += len(text)
        if self.spec.reads_output:
            self.pieces.append(text)
        if not self.is_quiet:
            self.job.output.write(text)

    def output(self) -> str:
        self.pieces[:] = ["".join(self.pieces)]
        return self.pieces[0]

    def halt(self) -> NoReturn:
        if not self.is_running:
            raise Failure("halt() was reached after the run had ended")
        raise Halt

    def jump(self, offset: int) -> None:
        self.next_pc = self.pc + offset

    def repeat(self, body: Block, times: int) -> None:
        """Run a block, skipping whole cycles. The state is compared with the first one seen and with a recent one."""
        marks: list[tuple[int, object]] = []
        done, gap, is_looking = 0, 1, times >= FEWEST_REPEATS_TO_SKIP and self.spec.can_compare_states
        while done < times:
            if is_looking and self._has_looked_enough():
                gap *= 2
            elif is_looking:
                gap = max(1, gap // 2)
                current = self._fingerprint()
                if period := next((done - when for when, mark in marks if mark == current), 0):
                    times, is_looking = done + (times - done) % period, False
                elif not marks or done >= 2 * marks[-1][0]:
                    marks[1:] = [(done, current)]
            for _ in range(min(gap, times - done)):
                self.tick()
                self.call(body)
                done += 1

    def answer(self, query: Callable[[], Any]) -> Any:
        if query not in self.answers:
            self.answers[query] = query()
        return self.answers[query]

    def rerun(self, changes: dict[str, Any], question: Callable[[], T]) -> T:
        """Answer a question about a fresh run, then come back to this one. After a failure, `at` says where."""
        attributes, variables, at = {name: getattr(self, name) for name in OF_ONE_RUN}, dict(self.globals), self.at
        try:
            self._reset(self.params | changes)
            self.is_quiet, self.given_state = True, {}
            self._run(self._statements_to_rerun())
            self.at = at
            return question()
        finally:
            vars(self).update(attributes)
            self.globals.update(variables)

    def _reset(self, params: dict[str, Any]) -> None:
        self.params = params
        self.globals |= {self._names[param]: params[param.name] for param in self.spec.params}
        self.answers: dict[object, Any] = {}
        self.pieces: list[str] = []
        self.emitted = 0
        self.pc = self.next_pc = 0
        self.is_running = False

    def make_state(self) -> None:
        for state, function in self.spec.states.items():
            self.at = function.position
            is_given = state.name in self.given_state
            self.globals[self._names[state]] = self.given_state[state.name] if is_given else self._global(function)()
        self.at = NOWHERE

    def statements(self) -> list[Block]:
        root = self.root
        assert root is not None
        has_statements = self.spec.uses_pc and root.production.key not in self.spec.actions
        return [Block(child, self.call) for child in (root.children if has_statements else [root])]

    def _statements_to_rerun(self) -> list[Block]:
        """These are kept with their plans, since a search may run them thousands of times."""
        if self._planned is None or self._planned[0] is not self.root:
            self._planned = self.root, self.statements()
        return self._planned[1]

    def _run(self, statements: list[Block]) -> None:
        self.make_state()
        depth, self.is_running = self.depth, True
        try:
            while 0 <= self.pc < len(statements):
                self.next_pc = self.pc + 1
                self.perform(statements[self.pc])
                self.pc = self.next_pc
        except Halt:
            self.depth = depth
        self.is_running = False

    def _plan(self, block: Block) -> Any:
        """Walk a block, without the garbage collector going over a large tree again and again."""
        is_large = block.child is self.root or len(getattr(block.child, "children", ())) > 1000
        collecting = is_large and gc.isenabled()
        if collecting:
            gc.disable()
        try:
            block.plan = self.visitor.plan(block.child)
        finally:
            if collecting:
                gc.enable()
        return block.plan

    def _has_looked_enough(self) -> bool:
        """Looking for a cycle may take half of a run's time; under a step limit, any time, so as to be repeatable."""
        return self.steps_left is None and self._look_seconds > (perf_counter() - self._began) / 2

    def _fingerprint(self) -> object:
        began = perf_counter()
        plain = {type_.cls for type_ in self.spec.backends if type_.cls}
        try:
            return fingerprint([self.emitted, self.next_pc, *self.state().values()], plain)
        except Opaque:
            return object()
        finally:
            self._look_seconds += perf_counter() - began

    def _global(self, thing: object) -> Any:
        return self.globals[self._names[thing]]
