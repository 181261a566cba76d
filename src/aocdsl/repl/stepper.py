"""A VM whose whole run is plain data, so that it can pause before any action, be saved, and be put back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..check.typed import Spec
from ..grammar.tree import Node
from ..ir.types import Type
from ..job.job import Job
from ..vm.machine import FEWEST_REPEATS_TO_SKIP, Halt, VirtualMachine
from ..vm.values import Block, as_wanted
from .resumable import REPEAT, RETURN, RUN_BLOCK, UNSET, add_resumables
from .snapshots import Snapshot, plain_classes

# Asked before each action, with its node, whether to pause there.
Watch = Callable[[Node], bool]

REGISTERS = ("frames", "value", "steps", "last", "upcoming", "at", "depth", "pc", "next_pc", "is_halted", "emitted")
FREE_LOOKING = 100_000


class Stepper(VirtualMachine):
    def __init__(self, spec: Spec, job: Job, given_state: Mapping[str, Any]) -> None:
        super().__init__(spec, job, given_state=given_state)
        self.program: list[Block] = []
        self.frames: list[_Plan | _Code | _Repeat] = []
        self.value: Any = None  # What the last frame to end gave.
        self.steps = 0
        self.last: tuple[Node, int] | None = None  # The action that was called last, and its position.
        self.upcoming: Node | None = None  # The one that the run is paused before.
        self.is_halted = False
        self.stop_at: float = 0
        self.watch: Watch | None = None
        resumables = add_resumables(spec, self.globals, bool(given_state))
        self.resumables = {self._global(function): resumable for function, resumable in resumables.items()}
        self.plain = plain_classes(spec) | {_Plan, _Code, _Repeat}
        if given_state:  # A host's object may be of a subclass, whose own methods are then the ones to call.
            for function in spec.plugin_functions:
                if function.owner and function.name != "__init__" and function in self._names:
                    self.globals[self._names[function]] = _method(function.name, function.original)

    def advance(self, stop_at: float, watch: Watch | None = None) -> None:
        """Run until `stop_at` steps have been taken, `watch` says to pause, or the program ends."""
        self.stop_at, self.watch, self.upcoming, self.is_running = stop_at, watch, None, True
        frames = self.frames
        try:
            while frames or (not self.is_halted and 0 <= self.pc < len(self.program)):
                if not frames:
                    self.next_pc = self.pc + 1
                    frames.append(_Plan(self, self.program[self.pc], None))
                while frames:
                    frames[-1].resume(self)
                    if self.upcoming:
                        return
                self.pc = self.next_pc
        except Halt:
            self.abandon()
            self.is_halted = True
        finally:
            self.is_running = False

    def abandon(self) -> None:
        """Drop whatever is under way."""
        self.frames, self.depth, self.upcoming = [], 0, None

    def snapshot(self, with_backends: bool = True) -> Snapshot:
        """The run as it is now. Without `with_backends`, no object is asked for its own snapshot."""
        slots = [(vars(self), (*REGISTERS, "pieces")), (self.globals, [self._names[each] for each in self.spec.states])]
        constants = [self._global(each) for each in self.spec.constants]
        return Snapshot(slots, constants, self.plain, with_backends)

    def share(self, state: Mapping[str, Any], pieces: list[str], pc: int = 0) -> None:
        """Stand where another run does, on the very same objects, to be asked about it."""
        for each in self.spec.states:
            self.globals[self._names[each]] = state[each.name]
        self.pieces, self.pc, self.answers = pieces, pc, {}

    def ask(self, query: str) -> Any:
        """Like `evaluate`, from inside `guarded`."""
        return self._global(self.spec.queries[query])()

    def run_block(self, block: Block | None, wanted: Type | None) -> None:
        if block is None:
            self.value = self.call(block, wanted)
        else:
            self.descend()
            self.frames.append(_Plan(self, block, wanted))

    def run_code(self, code: Any, arguments: list[Any], is_recursive: bool = False) -> None:
        if is_recursive:
            self.descend()
        self.frames.append(_Code(code, (*arguments, *[UNSET] * (code.width - len(arguments))), is_recursive))


class _Plan:
    """A statement or a block that is under way: `VirtualMachine.call` and `perform`, with their variables kept here."""

    __slots__ = ("block", "caller_at", "index", "is_waiting", "stack", "wanted")

    def __init__(self, machine: Stepper, block: Block, wanted: Type | None) -> None:
        if block.plan is None:
            machine._plan(block)
        self.block, self.wanted, self.caller_at = block, wanted, machine.at
        self.index = 0
        self.stack: list[Any] = []
        self.is_waiting = False  # For the value of an action that has a frame of its own.

    def resume(self, machine: Stepper) -> None:
        steps, stack = self.block.plan.steps, self.stack
        if self.is_waiting:
            self.is_waiting = False
            stack.append(machine.value)
        for index in range(self.index, len(steps)):
            call, arguments, gaps, rest, start, gives_value, node = steps[index]
            if start >= 0:
                machine.at = start
            if node:
                if machine.steps >= machine.stop_at or (machine.watch and machine.watch(node)):
                    self.index, machine.upcoming = index, node
                    return
                machine.steps += 1
                machine.last = node, machine.at
            if gaps:
                arguments = arguments.copy()
                for gap, is_popped, convert in gaps:
                    value = stack.pop() if is_popped else arguments[gap]
                    arguments[gap] = convert(value) if convert else value
            if rest is not None:
                arguments = [*arguments[:rest], arguments[rest:]]
            if call in machine.resumables:
                self.index, self.is_waiting = index + 1, gives_value
                machine.run_code(machine.resumables[call], arguments)
                return
            if gives_value:
                stack.append(call(arguments))
            else:
                call(arguments)
        machine.frames.pop()
        if machine.frames:
            machine.depth -= 1
            machine.at = self.caller_at
            value, gives, wanted = stack.pop() if stack else None, self.block.plan.gives, self.wanted
            machine.value = value if wanted is None or gives == wanted else as_wanted(value, gives, wanted)


class _Code:
    """An action or a def that is waiting for a block."""

    __slots__ = ("code", "is_recursive", "label", "variables")

    def __init__(self, code: Any, variables: tuple[Any, ...], is_recursive: bool) -> None:
        self.code, self.label, self.variables, self.is_recursive = code, 0, variables, is_recursive

    def resume(self, machine: Stepper) -> None:
        self.label, self.variables, request, operands = self.code(self.label, self.variables, machine.value)
        if request == RUN_BLOCK:
            machine.run_block(*operands)
        elif request == RETURN:
            machine.frames.pop()
            machine.depth -= self.is_recursive
            machine.value = operands
        elif request == REPEAT:
            machine.frames.append(_Repeat(machine, *operands))
        else:
            machine.run_code(*operands)


class _Repeat:
    """`repeat`. The VM rations its search for a cycle by the clock; this does by steps, so that a replay is exact."""

    __slots__ = ("body", "done", "gap", "is_looking", "looked", "marks", "times")

    def __init__(self, machine: Stepper, body: Block, times: int) -> None:
        self.body, self.times, self.done = body, times, 0
        self.is_looking = times >= FEWEST_REPEATS_TO_SKIP and machine.spec.can_compare_states
        self.marks: list[tuple[int, Callable[[object], bool]]] = []
        self.gap, self.looked = 1, machine.steps

    def resume(self, machine: Stepper) -> None:
        if self.is_looking and self.done % self.gap == 0:
            self._look(machine)
        if self.done < self.times:
            self.done += 1
            machine.run_block(self.body, None)
        else:
            machine.frames.pop()
            machine.value = None

    def _look(self, machine: Stepper) -> None:
        current = machine._fingerprint()
        if period := next((self.done - when for when, matches in self.marks if matches(current)), 0):
            self.times, self.is_looking = self.done + (self.times - self.done) % period, False
        elif not self.marks or self.done >= 2 * self.marks[-1][0]:
            # In a function, since a snapshot does not look inside one.
            self.marks[1:] = [(self.done, lambda other: other == current)]
        marks = current if isinstance(current, list) else []
        self.looked += sum(len(mark) if isinstance(mark, tuple | frozenset) else 1 for mark in marks)
        if self.looked > FREE_LOOKING + 2 * (machine.steps + self.done):
            self.gap *= 2


def _method(name: str, original: Any) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        method = getattr(type(arguments[0]), name, None) if arguments else None
        return (method if callable(method) else original)(*arguments)

    return call
