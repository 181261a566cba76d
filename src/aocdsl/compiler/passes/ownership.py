"""Which registers own a counted reference, and which only borrow one. `refcounts.py` goes by this.

    def last(link):          The caller holds `link`, and nothing here releases anything. So all that is reached from
        while link.next:     there stays alive: the variable only borrows, and the result is only lent.
            link = link.next
        return link

A register may borrow from one that owns, which is then kept alive for as long. What is borrowed out of an object or a
variable of the run is *fragile*: it lasts only until something may replace it there. Nothing does in a fixed field.
No part is borrowed from an owner that has a finaliser, which would then run late.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..ir.builder import is_record
from ..ir.graph import live_in, live_out
from ..ir.instructions import Constant, Instruction, Operand, Procedure, Register
from ..typed.finalisers import has_finaliser
from ..typed.primitives import Effect


class Loan(NamedTuple):
    owners: frozenset[Register] = frozenset()  # What must be kept alive for its sake.
    is_fragile: bool = False


STEADY = Loan()


def counted(operands: Sequence[Operand]) -> list[Register]:
    return [each for each in operands if each.is_counted and isinstance(each, Register)]


def passes_on(instruction: Instruction) -> bool:
    """Whether a result is made of the very references that the operands are, so that it can take them over."""
    op, target = instruction.op, instruction.target
    if op == "box":
        return not is_record(instruction.args[0].type)
    if op in ("make", "unbox") and target:
        return is_record(target.type) == (op == "make")
    return op == "copy"


def _is_whole(instruction: Instruction) -> bool:
    """Whether a result holds all that the operands do, so that keeping them alive for its sake cannot show."""
    return instruction.op == "unbox" or passes_on(instruction)


def lenders(instruction: Instruction) -> tuple[Sequence[Operand], bool] | None:
    """The operands that hold a result, and whether that is fragile. None if it comes with a reference of its own."""
    op, args = instruction.op, instruction.args
    if op == "here" or _is_whole(instruction):
        return args, False
    if op in ("load", "answer"):
        return args, not (instruction.is_fixed or (args and is_record(args[0].type)))
    if op == "primitive" and Effect.LENDS in instruction.detail.effects:
        return args[:1], True
    if op == "call":
        if instruction.detail.lends is None:  # It is recursive, and this call has to know now.
            instruction.detail.lends = False
        return (args, True) if instruction.detail.lends else None
    return None


class Ownership:
    def __init__(self, procedure: Procedure) -> None:
        self.loans: dict[Register, Loan] = dict.fromkeys(procedure.params, STEADY)  # All other registers own.
        self._assignments: list[tuple[Instruction, Register, list[Register]]] = []  # With the operands that die there.
        self._at_risk: set[Register] = set()  # Live while something may be released.
        self._paused: set[Register] = set()  # Live while a generator is paused, when anything may happen.
        self._outliving: dict[Register, set[Register]] = {}  # Live where each register is assigned.
        self._variables: set[Register] = set()  # Assigned more than once.
        self._scan(procedure)
        self._decide()

    def held_for(self, operands: Sequence[Operand]) -> list[Register]:
        """The owning registers that some operands are, or borrow from."""
        held: list[Register] = []
        for each in counted(operands):
            loan = self.loans.get(each)
            held += [each] if loan is None else loan.owners
        return held

    def _scan(self, procedure: Procedure) -> None:
        blocks = procedure.blocks
        live_at = live_in(blocks, lambda each: counted(each.args))
        # Inference can rule out paths that the graph still has. A variable that seems unset on one starts as zero.
        if unset := live_at[blocks[0]].difference(procedure.params):
            used = dict.fromkeys(arg for each in procedure.instructions() for arg in counted(each.args) if arg in unset)
            blocks[0].instructions[:0] = [Instruction("copy", [Constant(each.type, 0)], each) for each in used]
        for block in reversed(blocks):
            live = live_out(block, live_at)
            for instruction in reversed(block.instructions):
                self._step_back(instruction, live)
        self._assignments.reverse()

    def _step_back(self, instruction: Instruction, live: set[Register]) -> None:
        target, args = instruction.target, counted(instruction.args)
        if target:
            live.discard(target)
        if instruction.may_release:
            self._at_risk.update(live, args if instruction.runs_code else ())
        elif instruction.op in ("start", "yield"):
            self._paused |= live
        if target and target.is_counted:
            self._assignments.append((instruction, target, [each for each in args if each not in live]))
            if target in self._outliving:
                self._variables.add(target)
            self._outliving.setdefault(target, set()).update(args, live if instruction.op in ("copy", "box") else ())
        live.update(args)

    def _decide(self) -> None:
        """Variables start out borrowing, and this goes round until none has to take on more."""
        loans, has_changed = self.loans, True
        loans.update(dict.fromkeys(self._variables, STEADY))
        while has_changed:
            has_changed = False
            for instruction, target, dying in self._assignments:
                loan = self._loan(instruction, target, dying)
                if target in self._variables:
                    if target not in loans or loan in (STEADY, loans[target]):
                        continue
                    has_changed = True
                    if loan and loan.owners:  # On another path, those might hold nothing yet.
                        loan = None
                if loan is None:
                    loans.pop(target, None)
                else:
                    loans[target] = loan

    def _loan(self, instruction: Instruction, target: Register, dying: list[Register]) -> Loan | None:
        """What an instruction's result would borrow, unless it has to own."""
        if not (lent := lenders(instruction)) or target in self._paused:
            return None
        operands, is_fragile = lent
        owners: frozenset[Register] = frozenset()
        for each in counted(operands):
            if loan := self.loans.get(each):
                owners, is_fragile = owners | loan.owners, is_fragile or loan.is_fragile
            elif each in dying and passes_on(instruction):
                return None  # Taking the reference over costs nothing.
            else:
                owners |= {each}
        if not _is_whole(instruction) and any(has_finaliser(each.type) for each in owners):
            return None
        if (is_fragile and target in self._at_risk) or any(target in self._outliving.get(x, ()) for x in owners):
            return None
        return Loan(owners, is_fragile)
