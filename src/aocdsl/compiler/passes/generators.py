"""Turn each generator that is left into a state machine.

    def count(n):          count(n) makes a frame that holds `n`, and each resumption jumps to
        while n:           the start, the first time,
            yield n
            n -= 1         or to here, after the yield.

Its procedure runs up to `start`, and makes a *frame*: an object with a field for each register that is live across a
pause. A second procedure resumes it, by a switch on the frame's state. At a pause the live registers move into the
frame, and on resuming they move out again, so a frame holds exactly the references that freeing it must release.
"""

from __future__ import annotations

from collections.abc import Iterable

from ..ir.builder import INTEGER, TRUTH, Builder
from ..ir.from_tree import CHECK_STACK
from ..ir.graph import Cloner, live_in
from ..ir.instructions import BasicBlock, Constant, Instruction, Operand, Procedure, Register, c_type
from ..typed.primitives import MUST_BE_CLOSED, Primitive
from ..typed.types import CLOSING_FRAME, LIBRARY_FRAME, OWN_FRAME, AbstractValue, of
from .simplify import straighten

GIVE = Primitive("_give(place: address, item: kept) -> None", "*(__typeof__({1}) *){0} = {1}")
ALREADY_EXECUTING = Primitive("_already_executing() -> Never", "generator_already_executing")
FINISHED, RUNNING, FIRST_PAUSE = range(3)  # A frame's states. Each pause has one of its own.
STATE = "at"  # Fields are laid out in the order of their names, and the runtime finds this one first.


def must_be_closed(generator: Procedure) -> bool:
    return any(each.detail is MUST_BE_CLOSED for each in generator.instructions())


def build_state_machine(procedure: Procedure) -> None:
    if procedure.generator:
        machine = _StateMachine(procedure)
        procedure.resuming = machine.resuming()
        machine.rewrite_maker()


class _StateMachine:
    def __init__(self, generator: Procedure) -> None:
        kind = CLOSING_FRAME if must_be_closed(generator) else LIBRARY_FRAME if generator.is_library else OWN_FRAME
        self._generator, self._frame = generator, AbstractValue(kind)
        self._frame.slot(STATE).admit(INTEGER)
        pauses = [block for op in ("start", "yield") for block in generator.blocks if block.instructions[-1].op == op]
        live_at = live_in(generator.blocks)
        targets = dict.fromkeys(each.target for each in generator.instructions() if each.target and each.target.type)
        self._states = {block: number for number, block in enumerate(pauses, FIRST_PAUSE)}
        self._saved = {block: [each for each in targets if each in live_at[block.successors[0]]] for block in pauses}
        kept = dict.fromkeys(each for saved in self._saved.values() for each in saved)
        self._fields = {each: f"r{number}" for number, each in enumerate(kept)}
        for register, field in self._fields.items():
            self._frame.slot(field).admit(register.type)

    def resuming(self) -> Procedure:
        generator, cloner = self._generator, Cloner(self._generator.blocks)
        frame, place = Register(of(self._frame), "frame"), Register(c_type("void *"), "item")
        procedure = Procedure(f"resume_{generator.name}", [frame, place], TRUTH, [], "static", lends=False)
        procedure.is_library, procedure.stage = generator.is_library, generator.stage + 1
        builder = Builder(procedure)
        self._dispatch(builder, frame, cloner)
        for block, clone in cloner.blocks.items():
            last = clone.instructions[-1]
            if last.op == "start":
                last.op = "jump"
            elif last.op == "yield":
                giving = [Instruction("primitive", [place, item], detail=GIVE) for item in last.args]
                saving = self._pause(block, frame, map(cloner.register, self._saved[block]))
                clone.instructions[-1:] = [*giving, *saving, _return(Constant(TRUTH, bool(giving)))]
            elif last.op in ("return", "propagate"):
                clone.instructions[-1:] = [_set_state(frame, FINISHED), _return(Constant(TRUTH, False))]
        procedure.blocks += cloner.blocks.values()
        straighten(procedure)
        return procedure

    def rewrite_maker(self) -> None:
        for block in self._generator.blocks:
            op, frame = block.instructions[-1].op, Register(of(self._frame), "frame")
            if op in ("start", "return"):
                saving = self._pause(block, frame, self._saved[block]) if op == "start" else []
                block.instructions[-1:] = [Instruction("make", target=frame), *saving, _return(frame)]
        straighten(self._generator)

    def _dispatch(self, builder: Builder, frame: Register, cloner: Cloner) -> None:
        cases = [BasicBlock() for _ in range(FIRST_PAUSE + len(self._states))]
        builder.apply(CHECK_STACK)
        builder.end("switch", [builder.get(INTEGER, "load", [frame], STATE)], cases)
        builder.enter(cases[FINISHED])
        builder.return_(Constant(TRUTH, False))
        builder.enter(cases[RUNNING])
        builder.apply(ALREADY_EXECUTING)
        builder.end("unreachable")
        for block, state in self._states.items():
            builder.enter(cases[state])
            builder.add(_set_state(frame, RUNNING))
            for each in self._saved[block]:
                builder.add(Instruction("restore", [frame], cloner.register(each), self._fields[each]))
            builder.end("jump", successors=[cloner.blocks[block.successors[0]]])

    def _pause(self, block: BasicBlock, frame: Register, values: Iterable[Register]) -> list[Instruction]:
        places = zip(values, self._saved[block], strict=True)
        saving = [Instruction("save", [frame, value], detail=self._fields[each]) for value, each in places]
        return [*saving, _set_state(frame, self._states[block])]


def _set_state(frame: Register, state: int) -> Instruction:
    return Instruction("save", [frame, Constant(INTEGER, state)], detail=STATE)


def _return(value: Operand) -> Instruction:
    return Instruction("return", [value])
