"""Count references.

    def pair(text: str) -> list[str]:       An argument is borrowed from the caller. A register that owns gives its
        t1 = upper text                     reference to an instruction that stores it, if that is its last use. It is
        retain text                         otherwise released after its last use, or on the edge where it dies.
        t2 = make text, t1
        return t2

Nothing is released on a path that can only end the run, since all memory goes with the machine, unless it has
a finaliser.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..ir.graph import dead_ends, live_in, live_out
from ..ir.instructions import BasicBlock, Instruction, Operand, Procedure, Register
from ..typed.finalisers import has_finaliser
from ..typed.primitives import Effect
from ..typed.types import is_counted
from .ownership import Ownership, counted, lenders, passes_on
from .simplify import straighten


def count_references(procedure: Procedure) -> None:
    """Callees must come first, so that it is known which of them lend."""
    _Counting(procedure).run()


def _worth_releasing(registers: Iterable[Register], is_doomed: bool) -> Iterable[Register]:
    return [each for each in registers if has_finaliser(each.type)] if is_doomed else registers


class _Counting:
    def __init__(self, procedure: Procedure) -> None:
        self._procedure, self._ownership = procedure, Ownership(procedure)
        if procedure.lends is None:
            procedure.lends = self._can_lend()
        self._live_at = live_in(procedure.blocks, lambda each: self._ownership.held_for(each.args))
        self._doomed = dead_ends(procedure.blocks, ("unreachable",))
        self._order = {each.target: number for number, each in enumerate(procedure.instructions())}
        self._cleanups: dict[tuple[Register, BasicBlock], BasicBlock] = {}

    def run(self) -> None:
        procedure = self._procedure
        for block in list(procedure.blocks):
            live, is_doomed = live_out(block, self._live_at), block in self._doomed
            groups = [self._counted(each, live, is_doomed) for each in reversed(block.instructions)]
            block.instructions = [each for group in reversed(groups) for each in group]
        if len(procedure.blocks) > len(self._live_at):
            straighten(procedure)

    def _can_lend(self) -> bool:
        """Whether its result is held by its arguments or by the run's variables, as an item is by its list."""
        procedure = self._procedure
        if procedure.generator or not is_counted(procedure.result):
            return False
        returned = [arg for each in procedure.instructions() if each.op == "return" for arg in each.args]
        return not self._ownership.held_for(returned) and not any(each.may_release for each in procedure.instructions())

    def _counted(self, instruction: Instruction, live: set[Register], is_doomed: bool) -> list[Instruction]:
        """An instruction with its counting. This steps back over it, given the owners that are live after it."""
        target, held_for = instruction.target, self._ownership.held_for
        owned = [target] if target and target.is_counted and target not in self._ownership.loans else []
        if not (owned or counted(instruction.args) or (live and len(instruction.successors) > 1)):
            return [instruction]
        unused = [each for each in owned if each not in live]
        live.difference_update(owned)
        used = held_for(instruction.args)
        dying = set(used) - live
        taken = self._taken(instruction, bool(owned), dying)
        still_needed = held_for([each for each in instruction.args if each not in taken])
        before = []
        for each in counted(taken):
            if each in dying and each not in still_needed:
                dying.remove(each)
            else:
                before.append(Instruction("retain", [each]))
        after = [Instruction("retain", owned)] if owned and not taken and lenders(instruction) else []
        if instruction.op in ("return", "yield"):
            before += self._releases(dying)
        elif instruction.successors:
            self._count_on_edges(instruction, live | dying, owned, after)
            after = []
        else:
            after += self._releases(_worth_releasing([*dying, *unused], is_doomed))
        live.update(used)
        return [*before, instruction, *after]

    def _taken(self, instruction: Instruction, is_owned: bool, dying: set[Register]) -> Sequence[Operand]:
        """The operands whose references an instruction takes over."""
        op, args = instruction.op, instruction.args
        if passes_on(instruction):  # An unboxed value is cheaper to retain than its box.
            return args if is_owned and (op != "unbox" or args[0] in dying) else ()
        if op in ("make", "box", "throw", "yield") or (op == "return" and not self._procedure.lends):
            return args
        if op in ("store", "push"):
            return args[-1:]
        return args[:1] if op == "primitive" and Effect.TAKES_FIRST in instruction.detail.effects else ()

    def _count_on_edges(
        self, last: Instruction, held: set[Register], result: list[Register], retaining: list[Instruction]
    ) -> None:
        """Release, on the way to each successor, what it has no use for. Only the first gets the result."""
        successors = []
        for number, successor in enumerate(last.successors):
            unwanted = held.union(() if number else result) - self._live_at[successor]
            is_cold = last.may_raise and number == len(last.successors) - 1
            for each in self._in_order(_worth_releasing(unwanted, successor in self._doomed)):
                successor = self._cleanup(each, successor, is_cold)
            successors.append(self._block(retaining, successor) if retaining and not number else successor)
        last.successors = successors

    def _cleanup(self, register: Register, following: BasicBlock, is_cold: bool) -> BasicBlock:
        """Edges share these, so the ways out of a long function take room only in proportion to it."""
        if (register, following) not in self._cleanups:
            self._cleanups[register, following] = self._block(self._releases([register]), following, is_cold)
        cleanup = self._cleanups[register, following]
        cleanup.is_cold = cleanup.is_cold and is_cold
        return cleanup

    def _block(self, instructions: list[Instruction], following: BasicBlock, is_cold: bool = False) -> BasicBlock:
        block = BasicBlock([*instructions, Instruction("jump", successors=[following])], is_cold=is_cold)
        self._procedure.blocks.append(block)
        return block

    def _releases(self, registers: Iterable[Register]) -> list[Instruction]:
        return [Instruction("release", [each]) for each in self._in_order(registers)]

    def _in_order(self, registers: Iterable[Register]) -> list[Register]:
        return sorted(registers, key=self._order.__getitem__)
