"""Sorting children into an action's arguments at run time, for a node whose children vary.

It takes the steps of `Signature.assign`, with the answers of `Signature.fits` written in.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Protocol

from ...language.signature import CHILD_KINDS, ChildKind
from ..ir.builder import INTEGER
from ..ir.instructions import BasicBlock, Operand, Procedure, Register, c_type
from ..ir.module import Module
from ..typed.primitives import Primitive
from ..typed.program import Intake
from ..typed.types import of
from .glue import UINT32, Bound, Glue

ITEMS = c_type("const Item *")


class Children(Protocol):
    """How children are held: as a tree's nodes, or as values on the parser's stack."""

    def is_kind(self, kind: ChildKind, child: str) -> str:
        """C that tells whether an item is a child of some kind."""

    def child(self, glue: Glue, items: Operand, index: Operand) -> Operand: ...

    def take(self, glue: Glue, intake: Intake, child: Operand) -> Operand:
        """A child's value, for an argument."""

    def may_be_unreadable(self, intake: Intake) -> bool: ...

    def pass_over(self, glue: Glue, child: Operand) -> None:
        """Do what becomes of a child that is no argument."""


def binder(module: Module, bound: Bound, children: Children, move: Primitive) -> Procedure:
    """It takes a run of items, their count, and the operand for `move`."""
    return _Binder(module, bound, children, move).build()


class _Binder(Glue):
    def __init__(self, module: Module, bound: Bound, children: Children, move: Primitive) -> None:
        name = f"bind_{bound.action.function.name}"
        super().__init__(module, name, bound.result, "INLINABLE", items=ITEMS, count=INTEGER, start=UINT32)
        self._bound, self._signature, self._children, self._move = bound, bound.signature, children, move
        self._items, self._count, self._start = self.params
        self._index = self.counter(0)
        self._args = [Register(param.slot.type, param.name) for param in bound.action.function.params]

    def build(self) -> Procedure:
        for position in range(self._signature.fixed):
            self._bind_fixed(position)
        self._bind_others()
        self.apply(self._move, self._start)
        return self.finish_with_action(self._bound, [*self._args])

    def _bind_fixed(self, position: int) -> None:
        place = self._items, self._index, self._count
        fits = self._is_accepted(partial(self._signature.fits, position), "{1}")
        with self.while_(lambda: self.test(f"{{1}} < {{2}} && !{fits}", *place)):
            self._pass_over()
        is_there = self.test("{1} < {2} && !IS_MISSING({0}[{1}])", *place)
        self.either(is_there, partial(self._take, position), partial(self._go_without, position))
        self.increment(self._index, self.test("{1} < {2}", *place))

    def _bind_others(self) -> None:
        """`*rest` and the arguments after it, which first pick their children from the right."""
        signature, index, end = self._signature, self._index, self.counter(self._count)
        takers: dict[int, Callable[[], Operand]] = {
            position: partial(self.test, "{0} == {1}", index, last) for position, last in self._pick_last(end).items()
        }
        if rest := self._bound.action.rest:
            self._rest = self.get(of(rest), "reserve", [self._count])
            joins = self._is_accepted(partial(signature.fits, signature.fixed), "{1}")
            takers[signature.fixed] = partial(self.test, f"{{1}} < {{2}} && {joins}", self._items, index, end)
        with self.while_(lambda: self.test("{0} < {1}", index, self._count)):
            taken = BasicBlock()
            for position, is_its_child in takers.items():
                with self.when(is_its_child()):
                    self._take(position)
                    self.increment(index)
                    self.end("jump", successors=[taken])
            self._pass_over()
            self.enter(taken)
        if rest:
            self.assign(self._args[signature.fixed], self._rest)

    def _pick_last(self, end: Register) -> dict[int, Register]:
        """The index of the child for each argument after `*rest`, or -1. `end` moves left past them."""
        signature, picked = self._signature, {}
        if not signature.after:
            return {}
        spare, place = self.counter(0), (self._items, self._index, end)
        with self.counting(self._count) as each:
            is_spare = self._is_accepted(signature.is_spare, "{2}")
            self.increment(spare, self.test(f"{{2}} >= {{1}} && {is_spare}", self._items, self._index, each))
        for position in reversed(signature.last):
            picked[position] = self.counter(-1)
            with self.when(self.test("{0} >= {1}", spare, signature.spare_needed(position))):
                fits = self._is_accepted(partial(signature.fits, position), "{2} - 1")
                with self.while_(partial(self.test, f"{{2}} > {{1}} && !{fits}", *place)):
                    self.increment(end, -1)
                with self.when(self.test("{2} > {1}", *place)):
                    self.increment(end, -1)
                    self.assign(picked[position], end)
            with self.when(self.test("{0} < 0", picked[position])):
                self._go_without(position)
        return dict(sorted(picked.items()))

    def _take(self, position: int) -> None:
        if self._children.may_be_unreadable(self._bound.action.intakes[position]):
            self.apply(self._move, self._start)
        child = self._children.child(self, self._items, self._index)
        value = self._children.take(self, self._bound.action.intakes[position], child)
        if position == self._signature.fixed and self._signature.has_rest:
            self.do("push", [self._rest, self.converted(value, self._bound.action.intakes[position].slot.type)])
        else:
            self.assign(self._args[position], value)

    def _pass_over(self) -> None:
        self._children.pass_over(self, self._children.child(self, self._items, self._index))
        self.increment(self._index)

    def _go_without(self, position: int) -> None:
        if self._signature.defaults[position]:
            self.assign(self._args[position], self.default(self._bound, position))
        else:
            self.end("unreachable")  # The load has made sure that the children fit.

    def _is_accepted(self, accepts: Callable[[ChildKind], bool], index: str) -> str:
        """C that tells whether the item at an index of operand 0 is of a kind that is accepted."""
        tests = [self._children.is_kind(kind, f"{{0}}[{index}]") for kind in CHILD_KINDS if accepts(kind)]
        return f"({' || '.join(tests) or 0})"
