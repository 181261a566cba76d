"""Adding instructions to a procedure. What cannot be reached is left out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..typed.effects import NO_EFFECTS, Effects
from ..typed.primitives import Primitive
from ..typed.types import BOOL, FLOAT, INT, Type, only, plain
from .instructions import VOID, BasicBlock, Constant, Instruction, Op, Operand, Procedure, Register

INTEGER, TRUTH = plain(INT), plain(BOOL)


class Emitter(ABC):
    """Adds instructions that go straight on."""

    lines: tuple[int, ...] = ()  # For the instructions that are added.

    @abstractmethod
    def add(self, instruction: Instruction) -> None: ...

    def do(self, op: Op, args: Sequence[Operand], detail: Any = None, effects: Effects = NO_EFFECTS) -> None:
        self.add(Instruction(op, args, None, detail, (), *effects))

    def get(
        self, type_: Type, op: Op, args: Sequence[Operand], detail: Any = None, effects: Effects = NO_EFFECTS
    ) -> Register:
        """Assign a new temporary."""
        target = Register(type_)
        if op in ("copy", "box", "make") and target.is_counted and not _allocates(op, type_, args):
            target.is_counted = any(each.is_counted for each in args)
        self.add(Instruction(op, args, None if type_ is VOID else target, detail, (), *effects))
        return target

    def apply(
        self, primitive: Primitive, *args: Operand | int, gives: Type = VOID, effects: Effects = NO_EFFECTS
    ) -> Register:
        operands = [Constant(INTEGER, each) if isinstance(each, int) else each for each in args]
        target = Register(gives)
        self.add(Instruction("primitive", operands, None if gives is VOID else target, primitive, (), *effects))
        return target

    def call(self, callee: Procedure, args: Sequence[Operand], effects: Effects) -> Register:
        passed = [self.converted(arg, param.type) for arg, param in zip(args, callee.params, strict=True)]
        return self.get(callee.result, "call", passed, callee, effects)

    def assign(self, target: Register, value: Operand) -> None:
        if value is not target:
            self.add(Instruction("copy", [self.converted(value, target.type)], target))

    def converted(self, value: Operand, wanted: Type) -> Operand:
        """A value as a wider type, or as a narrower one that it is known to have."""
        if value.type is wanted:
            return value
        if not value.type or not wanted:
            return Constant(wanted, 0)
        given, bare = only(value.type), only(wanted)
        if given and bare and bare.kind == FLOAT and given.kind in (INT, BOOL):
            return self.get(wanted, "float", [value])
        if given and not bare:
            return self.get(wanted, "box", [value])
        if bare and not given:
            return self.get(wanted, "unbox", [value])
        if is_same_type(value.type, wanted):
            return value
        return Constant(wanted, value.value) if isinstance(value, Constant) else self.get(wanted, "copy", [value])


class Builder(Emitter):
    def __init__(self, procedure: Procedure, is_cold: bool = False) -> None:
        self.procedure, self.is_cold = procedure, is_cold
        self._handler: BasicBlock | None = None
        self._block: BasicBlock | None = None  # None after a way out, until a block is entered.
        self._reached = {(entry := BasicBlock())}
        self.enter(entry)

    def enter(self, block: BasicBlock) -> None:
        """Go on in a block, which the current one falls into."""
        self.end("jump", successors=[block])
        if block in self._reached:
            block.handler, block.is_cold = self._handler, self.is_cold
            self.procedure.blocks.append(block)
            self._block = block

    def add(self, instruction: Instruction) -> None:
        if self._block:
            instruction.lines = self.lines
            self._block.instructions.append(instruction)
            self._reached.update(instruction.successors)
            if self._handler and (instruction.may_raise or instruction.op == "propagate"):
                self._reached.add(self._handler)

    def end(self, op: Op, args: Sequence[Operand] = (), successors: Sequence[BasicBlock] = ()) -> None:
        self.finish(Instruction(op, args, successors=successors))

    def finish(self, last: Instruction) -> None:
        self.add(last)
        self._block = None

    def return_(self, value: Operand | None = None) -> None:
        result = self.procedure.result
        self.end("return", [] if value is None or result is VOID else [self.converted(value, result)])

    @contextmanager
    def when(self, test: Operand) -> Iterator[None]:
        then, after = BasicBlock(), BasicBlock()
        self.end("branch", [test], [then, after])
        self.enter(then)
        yield
        self.enter(after)

    def either(self, test: Operand, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        after = BasicBlock()
        with self.when(test):
            then()
            self.end("jump", successors=[after])
        otherwise()
        self.enter(after)

    @contextmanager
    def while_(self, test: Callable[[], Operand]) -> Iterator[None]:
        self.enter(head := BasicBlock())
        with self.when(test()):
            yield
            self.end("jump", successors=[head])

    @contextmanager
    def counting(self, count: Operand) -> Iterator[Register]:
        """A loop whose index goes from 0 up to a count."""
        index = self.counter(0)
        with self.while_(lambda: self.test("{0} < {1}", index, count)):
            yield index
            self.increment(index)

    def counter(self, first: Operand | int) -> Register:
        counter = Register(INTEGER)
        self.assign(counter, Constant(INTEGER, first) if isinstance(first, int) else first)
        return counter

    def test(self, c: str, *args: Operand | int) -> Register:
        """A condition in C, with {0} for the first operand."""
        return self.apply(Primitive("_test() -> bool", c), *args, gives=TRUTH)

    def increment(self, counter: Register, amount: Operand | int = 1) -> None:
        self.assign(counter, self.apply(PLUS, counter, amount, gives=INTEGER))

    @contextmanager
    def catching(self, handler: BasicBlock) -> Iterator[None]:
        """Send the exceptions of some code to a handler, which the caller enters later."""
        with self.handled_by(handler):
            self.enter(BasicBlock())
            yield
        self.enter(BasicBlock())

    @contextmanager
    def handled_by(self, handler: BasicBlock) -> Iterator[None]:
        """The same, for the blocks that are entered meanwhile."""
        outer, self._handler, handler.is_handler = self._handler, handler, True
        yield
        self._handler = outer


PLUS = Primitive("_plus(a: int, b: int) -> int", "{0} + {1}")  # For counters, which cannot overflow.


def _allocates(op: Op, type_: Type, args: Sequence[Operand]) -> bool:
    if op == "box":
        return is_record(args[0].type)
    return op == "make" and not is_record(type_)


def is_same_type(one: Type, other: Type) -> bool:
    if one.keys() != other.keys():
        return False
    return all(abstract.root is other[kind].root or not abstract.slots for kind, abstract in one.items())


def is_record(type_: Type) -> bool:
    """Whether values are bare structs."""
    return len(type_) == 1 and next(iter(type_)).form == "record"
