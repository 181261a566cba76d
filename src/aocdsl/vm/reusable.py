"""A VM that serves one call of a `Program` after another, whichever of a language's programs each is of.

It keeps its world and the programs' closures, and renews only what a call can change. See `renewal.py`.
"""

from __future__ import annotations

import sys
from _thread import get_ident
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from ..grammar.tree import Node
from ..job.call_monitor import monitor
from ..job.decimals import DecimalContext
from ..job.inputs import Inputs
from ..job.job import MAX_DEPTH, Job, Limits
from ..job.recursion_limit import lift_limits, raise_recursion_limit, recursion_limit, restore_limits
from ..job.stack import USUAL_STACK_BYTES, overflow_check
from ..job.watchdog import host_handlers
from ..language.interface import EXACT_TYPES, NOWHERE
from ..language.spec import Spec
from ..support.source import Source
from .closures import NOTHING, VALUE, Closure, Sequence, SourceWriter
from .machine import VirtualMachine
from .meter import Meter
from .progress import RunProgress
from .renewal import Attributes, Renewal

FIRST_FRAMES = 400  # How many a call may take before Python's limit on them is raised.
FRAMES_AT_A_TIME = 4000
HELPERS_BETWEEN_BLOCKS = 16
CALLS_WHILE_COLD = 200  # A program is then written out, before any of its Blocks would be.
TALLEST = 1000  # A program that nests more deeply is given a large stack, as a run is.


@dataclass(slots=True)
class Prepared:
    """A program's closures on one machine."""

    whole: Closure  # All that a call does.
    run: Callable[[], Any]  # The same as a Block.
    frames: int  # The most that there are between one Block's call and the next.
    sites: dict[Any, Any]  # Those that the closures hold.
    needs_digits: bool
    calls_while_cold: int


class ParsedText:
    """A program, for any number of machines."""

    __slots__ = ("limits", "prepared", "source", "tree")

    def __init__(self, source: Source, tree: Node, limits: Limits) -> None:
        self.source, self.tree, self.limits = source, tree, limits
        self.prepared: dict[ReusableMachine, Prepared] = {}


class ReusableMachine(VirtualMachine):
    def __init__(self, spec: Spec, job: Job, renewal: Renewal) -> None:
        super().__init__(spec, job)
        self.thread = self.is_seen = self.is_stopped = self.is_registered = 0
        self.reason: str | None = None
        self._renewal, self._variables = renewal, self.world.variables
        self._types = {name: EXACT_TYPES.get(kind) for name, (kind, _) in spec.params.items()}
        self._objects = set(spec.object_params)
        self._states = [
            StateMaking(self.meter, self._variables, name, spec.state_positions[name], code)
            for name, code in renewal.states
        ]
        self._action_names = [f"@a{number}" for number in self.code.action_numbers.values()]
        self._built_ins.of(spec.module)["@BaseException"] = BaseException
        self._has_sites = "@here" in spec.mentions
        self._is_counted = job.limits.max_steps is not None
        has_progress = renewal.needs_streams or spec.uses_pc or {"sys", "time"} & spec.imports
        self._needs_cleanup = bool(has_progress or self._has_sites or self._is_counted or renewal.needs_cleanup)
        self._is_set_up = False  # Whether the whole top level has run, and the actions are defined.
        self._is_top_level_fresh = False  # Whether that was in the call under way.
        self._attributes = Attributes([])
        # What the latest call was of.
        self._text: ParsedText | None = None
        self._prepared, self._work = Prepared(NOTHING, tuple, 1, {}, False, 0), self._run_while_cold
        self._first_depth, self._needs_digits = 0, False
        # What the call under way has been given beyond that.
        self._more_depth, self._has_lifted_limits = 0, False
        self._is_stack_full: Callable[[], bool] = bool
        self.meter.deepen, self.meter.handlers, self.is_running = self._deepen, host_handlers(), True
        self.world.withdraw()
        self._variables |= renewal.idle_values
        if not renewal.needs_streams:  # Nothing reads the output, so it need not pass through the terminal.
            for module in spec.all_modules:
                self._built_ins.of(module).update(print=print, emit=_direct_emit(self.terminal.emit))

    def call(self, text: ParsedText, params: dict[str, Any]) -> Any:
        variables, renewal = self._variables, self._renewal
        if renewal.copied_params or not self._objects.issuperset(params):
            params = self._settled(params)
        if text is not self._text:
            self._switch_to(text)
        try:
            try:
                self.is_seen, self.thread = 0, get_ident()
                if not self.is_registered:
                    monitor.register(self)
                    self.is_registered = True
                if self._needs_digits:
                    lift_limits()
                    self._has_lifted_limits = True
                variables |= params
                value = self._work()
                if self.meter.stop:
                    raise self.meter.stop
                return value
            finally:
                self.thread = 0
        except BaseException as cause:
            return self._end(cause)
        finally:
            variables |= renewal.idle_values
            if self._has_lifted_limits:
                self._has_lifted_limits = False
                restore_limits()
                if self._more_depth:
                    self._more_depth, self.meter.depth_left, self.meter.depth_limit = 0, self._first_depth, MAX_DEPTH
            if self._needs_cleanup:
                self._clean_up()

    def parsed(self, source: Source, limits: Limits) -> ParsedText:
        self._text, self.job.limits = None, limits
        self.adopt(source)
        self.job.start_clock()
        return ParsedText(self.job.source, self.tree(), limits)

    # As `job.call_monitor.CallSlot`.

    @property
    def call_status(self) -> ReusableMachine:
        return self

    @property
    def watched(self) -> Meter:
        return self.meter

    def end_lease(self) -> None:
        """There is nothing to stop, since the VM needs no ticks."""

    # Before a call.

    def _settled(self, given: dict[str, Any]) -> dict[str, Any]:
        for name, value in given.items():
            if type(value) is not self._types.get(name) and name not in self._objects:
                if type(value) is not int or self._types.get(name) is not float:
                    return self.job.interface.settle(given)
                given[name] = float(value)
        for name in self._renewal.copied_params:
            if name not in given:
                return self.job.interface.settle(given)
        return given

    def _switch_to(self, text: ParsedText) -> None:
        job, meter, renewal = self.job, self.meter, self._renewal
        job.source, job.limits, meter.steps_left = text.source, text.limits, text.limits.max_steps
        if self._has_sites:
            self._sites.clear()
            self.adopt(text.source)
        self._prepared = prepared = text.prepared.get(self) or text.prepared.setdefault(self, self._prepare(text.tree))
        if prepared.sites:
            self._sites.update(prepared.sites)
        meter.depth_left = self._first_depth = FIRST_FRAMES // prepared.frames
        self._needs_digits = prepared.needs_digits
        self._text, self._work = (
            text,
            self._run_while_cold if prepared.calls_while_cold > 0 or not self._is_set_up else prepared.run,
        )
        if prepared.frames > TALLEST or self.spec.goes_deep:
            self._work = partial(self._as_a_run, self._work)
        elif renewal.needs_surroundings:
            self._work = partial(self._surrounded, self._work)

    def _prepare(self, tree: Node) -> Prepared:
        spec, visitor, first, renewal = self.spec, self.visitor, self.first_pass.visitor, self._renewal
        visitor.tallest = first.tallest = 0
        statements = spec.statements(tree) if spec.uses_pc else []
        steps: list[Closure] = [Step(self._run_top_level)] if renewal.top_level else []
        steps += self._states
        if renewal.has_defaults:
            steps.append(Step(self._renew_actions))
        with recursion_limit():
            if spec.before.actions:
                steps.append(Step(partial(self.first_pass.run, [first.compile_tree(tree)], statements)))
            if spec.uses_pc:
                steps.append(Step(partial(self._jump_among, [*map(visitor.compile_tree, statements)])))
            else:
                steps.append(visitor.compile_tree(tree))
        frames = max(visitor.tallest, first.tallest) + HELPERS_BETWEEN_BLOCKS
        whole = Sequence(steps, VALUE, steps[-1])
        return Prepared(
            whole, visitor.as_block(whole), frames, dict(self._sites), renewal.digits.is_for(tree), CALLS_WHILE_COLD
        )

    # A call.

    def _run_while_cold(self) -> Any:
        prepared = self._prepared
        if not self._is_set_up:
            self.world.has_begun = False
            self._defining(self.begin)
            self._attributes = Attributes([self._variables[name] for name in self._renewal.modifiable])
            self._is_set_up, self._is_top_level_fresh = True, bool(self._renewal.top_level)
            if not self._renewal.has_defaults:
                self._renew_actions()
            self._text = None
        prepared.calls_while_cold -= 1
        if not prepared.calls_while_cold:
            with recursion_limit(FRAMES_AT_A_TIME + sys.getrecursionlimit()):
                prepared.run = self._renewal.inliner.block(prepared.whole, self._variables)
            self._text = None
        return prepared.run()

    def _run_top_level(self) -> None:
        is_fresh, self._is_top_level_fresh, self.meter.at = self._is_top_level_fresh, False, NOWHERE
        if not is_fresh:
            self._defining(partial(exec, self._renewal.top_level or "", self._variables))

    def _defining(self, work: Callable[[], None]) -> None:
        if self._is_set_up and not self._renewal.defines_classes:
            return work()
        self.world.register()
        try:
            return work()
        finally:
            self.world.withdraw()

    def _renew_actions(self) -> None:
        self.meter.at = NOWHERE
        self._define_actions()
        self._built_ins.of(self.spec.module).update(zip(self._action_names, self.world.actions, strict=True))

    def _jump_among(self, statements: list[Closure]) -> None:
        progress = self.world.progress
        while 0 <= progress.pc < len(statements):
            progress.next_pc = progress.pc + 1
            statements[progress.pc].run()
            progress.pc = progress.next_pc

    def _surrounded(self, work: Callable[[], Any]) -> Any:
        """Do some work with the streams, decimal context and counting of a whole run, where the language needs them."""
        spec = self.spec
        with ExitStack() as stack:
            if self._renewal.needs_streams:
                stack.enter_context(self.streams())
            if "decimal" in spec.imports:
                stack.enter_context(DecimalContext())
            if self._is_counted:
                stack.enter_context(self._supervisor.counting_loops())
            value = work()
            if {"atexit", "threading"} & spec.imports:
                self.world.finish()
            return value

    def _as_a_run(self, work: Callable[[], Any]) -> Any:
        """Do some work as a whole run does: on a large stack, and under a watchdog of its own."""

        def to_the_end() -> Any:
            with self.running():
                return work()

        self._lift()
        self.thread, self._more_depth = 0, MAX_DEPTH + 1 - self._first_depth
        self.meter.depth_left += self._more_depth
        raise_recursion_limit(self.meter.frames_needed + self._prepared.frames)
        self.job.start_clock()
        try:
            return self.guarded(to_the_end)
        finally:
            self.is_running = True

    def _lift(self) -> None:
        if not self._has_lifted_limits:
            lift_limits()
            self._has_lifted_limits = True

    def _deepen(self) -> bool:
        """Depth is given out in parts, so that a shallow call changes no limit and a deep one minds the stack."""
        frames, given = self._prepared.frames, self._first_depth + self._more_depth
        if not self._more_depth:
            self._lift()
            self._is_stack_full = overflow_check(USUAL_STACK_BYTES)
        more = min(FRAMES_AT_A_TIME // frames, MAX_DEPTH + 1 - given)  # The whole program is a Block too.
        if more <= 0:
            return False
        if self._is_stack_full():
            raise RecursionError
        raise_recursion_limit(FRAMES_AT_A_TIME + (given + more) * frames)
        self._more_depth += more
        self.meter.depth_left += more
        return True

    # After a call.

    def _end(self, cause: BaseException) -> None:
        """Come back if the call has only halted, and otherwise raise its error."""
        reason, self.reason = self.reason, None
        try:
            with self.running():
                raise cause
        except BaseException as failure:
            self.job.start_clock()
            self.meter.handlers = host_handlers()
            self._supervisor.fail(failure, reason)
        finally:
            self.meter.forget_failure()
            self.meter.frames = self.first_pass.noted = self.job.interruption = None
            self.meter.at, self.meter.depth_left, self.is_running = NOWHERE, self._first_depth, True

    def _clean_up(self) -> None:
        world, renewal = self.world, self._renewal
        world.progress = RunProgress()
        self.job.inputs.forget_beyond((0, 0))
        if renewal.modifiable and self._attributes.have_changed():
            self._is_set_up, self._text = False, None
        if renewal.has_defaults:
            world.actions = []
        for name in renewal.deleted:
            self._variables.pop(name, None)
        for key in renewal.modules:
            world.modules.pop(key, None)
        for here in self._sites.every():
            vars(here).clear()
        if renewal.is_seeded and (random := world.modules.get("random")):
            random.seed(Inputs().seed)
        if self._is_counted:
            self.meter.steps_left, self.meter.iterations = self.job.limits.max_steps, 0


class Step(Closure):
    """Something that the machine does as part of each call."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work

    def run(self) -> None:
        self._work()

    def write(self, writer: SourceWriter) -> str:
        return writer.keep(f"{writer.constant(self._work)}()")


class StateMaking(Closure):
    def __init__(self, meter: Meter, variables: dict[str, Any], name: str, position: int, code: CodeType) -> None:
        self._meter, self._variables, self._name, self._position = meter, variables, name, position
        self._value = FunctionType(code, variables)

    def run(self) -> None:
        self._meter.at = self._position
        self._variables[self._name] = self._value()
        self._meter.at = NOWHERE

    def write(self, writer: SourceWriter) -> str:
        variables, name, value = map(writer.constant, (self._variables, self._name, self._value))
        writer.lines += [f"meter.at = {self._position}", f"{variables}[{name}] = {value}()", f"meter.at = {NOWHERE}"]
        return "None"


def _direct_emit(emit_any: Callable[[Any], None]) -> Callable[[Any], None]:
    def emit(text: Any) -> None:
        if type(text) is str and text.isascii():
            sys.stdout.write(text)
        else:
            emit_any(text)

    return emit
