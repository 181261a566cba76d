"""Loops. A short one is unrolled. Through any other, objects stay virtual and stores stay pending.

Its body is evaluated once, on the guess that each object has the same shape at the end of a round as at its start.
Where that turns out wrong, the object is made ahead of the loop, and the evaluator tries again.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeGuard

from ..ir.builder import is_record
from ..ir.instructions import BasicBlock, Constant, Operand, Register
from ..typed.nodes import Variable
from ..typed.types import Type
from .folding import folded
from .footprints import Place
from .objects import list_operation
from .path import Fields, Key, Path, Value, Virtual, identity

MOST_ROUNDS_UNROLLED = 8  # Of a loop that is not over a known list.


def is_unrolled(loop: list[BasicBlock], path: Path) -> bool:
    """Whether its test alone shows that it is over a known list. Or else, if it calls nothing, that it is short or
    is following virtual objects."""
    *tests, last = loop[0].instructions
    calls = any(each.op in ("call", "run_block") for block in loop for each in block.instructions)
    trial, is_over_list, largest = path.fork(), False, 0
    if any(each.op == "is" and isinstance(path.value_of(each.args[0]), Virtual) for each in tests):
        return not calls
    for each in tests:
        args = [trial.value_of(arg) for arg in each.args]
        if each.op != "primitive" or not each.target or each.detail.spelling not in ("len", "bool", "_lt"):
            return False
        length = None if trial.is_choice(args[0]) else list_operation(trial, each, args)
        if not (known := length or folded(each, args)):
            return False
        trial.values[each.target], is_over_list = known, is_over_list or bool(length)
        largest = max([largest, *(abs(x.value) for x in args if isinstance(x, Constant) and isinstance(x.value, int))])
    if not tests or last.op != "branch" or not isinstance(trial.value_of(last.args[0]), Constant):
        return False
    return is_over_list or (largest <= MOST_ROUNDS_UNROLLED and not calls)


class LoopHead:
    def __init__(self, entry: Path, live: Sequence[Register], assigned: set[Register]) -> None:
        """`entry` is the path ahead of the loop."""
        entry.values = {each: entry.values[each] for each in live if each in entry.values}
        for each in assigned.intersection(entry.values):
            entry.materialised(entry.values[each])
        self._entry, self._ahead = entry, entry.fork()
        ahead = self._ahead
        self._variables = {x: self._variable(ahead.values.get(x), x.type) for x in live if x in assigned}
        ahead.values.update(self._variables)
        reached = ahead.virtuals_within([*ahead.values.values(), *ahead.pending.values()])
        self._fields = {each: self._varying(each) for each in ahead.objects if each in reached}
        ahead.objects.update(self._fields)
        ahead.stored = {x: value for x, value in ahead.stored.items() if isinstance(x, Variable) and x in ahead.pending}
        ahead.loaded, ahead.undoing = {}, None
        self.start = ahead.fork()
        self._first = self.start.block
        ahead.end("jump", successors=[self.start])

    def _variable(self, value: Value | None, type_: Type) -> Register:
        register = Register(type_)
        self._ahead.assign(register, self._ahead.materialised(value or Constant(type_, 0)))
        return register

    def _varying(self, virtual: Virtual) -> Fields:
        """Each field gets a variable, unless it is worth guessing that it stays the same."""
        ahead, fields = self._ahead, self._ahead.fields(virtual) or {}
        if is_record(virtual.type):
            return fields
        return {
            key: x if ahead.fields(x) is not None or is_block(x) else self._variable(x, virtual.field_type(key, x))
            for key, x in fields.items()
        }

    def close(self, back: Path | None) -> bool:
        """Join the end of a round to its start. If the guess was wrong, this mends the entry, and gives False."""
        if back:
            updates = self._updates(back)
            places = [each for each in self._ahead.pending if not self._is_kept(each, back)]
            objects = [each for each in self._fields if not self._has_shape(each, back)]
            if places or objects:
                self._entry.flush(*places)
                for each in objects:
                    self._entry.materialised(each)
                return False
            # By way of temporaries, since one variable may be another's next value.
            for variable, value in [(x, back.get(x.type, "copy", [value])) for x, value in updates]:
                back.assign(variable, value)
            back.end("jump")
            back.block.instructions[-1].successors = [self._first]
        self._entry.end("jump", successors=[self._ahead])
        return True

    def _updates(self, back: Path) -> list[tuple[Register, Operand]]:
        back.flush(*(each for each in list(back.pending) if each not in self._ahead.pending))
        pairs: list[tuple[Register, Value | None]] = [(x, back.values.get(each)) for each, x in self._variables.items()]
        for each, fields in self._fields.items():
            pairs += ((x, (back.fields(each) or {}).get(key)) for key, x in self._variables_in(each, fields))
        return [(x, back.operand(value, x.type)) for x, value in pairs if value and value is not x]

    def _variables_in(self, virtual: Virtual, fields: Fields) -> Iterable[tuple[Key, Register]]:
        before = self._entry.fields(virtual) or {}
        return ((key, x) for key, x in fields.items() if isinstance(x, Register) and x is not before[key])

    def _is_kept(self, place: Place, back: Path) -> bool:
        ahead = self._ahead
        if not isinstance(place, Variable):
            return identity(back.pending.get(place) or back.stored.get(place)) == identity(ahead.pending[place])
        views = (back.pending, ahead.pending), (back.stored, ahead.stored)
        return all(identity(one.get(place)) == identity(other.get(place)) for one, other in views)

    def _has_shape(self, virtual: Virtual, back: Path) -> bool:
        fields, now = self._fields[virtual], back.fields(virtual)
        if now is None or list(now) != list(fields):
            return False
        fixed = fields.keys() - dict(self._variables_in(virtual, fields)).keys()
        return all(identity(now[key]) == identity(fields[key]) for key in fixed)


def is_block(value: Value) -> TypeGuard[Constant]:
    """Whether it is known to be a certain Block."""
    return isinstance(value, Constant) and [kind.name for kind in value.type] == ["Block"]
