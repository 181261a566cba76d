"""The first pass: running the `before` actions, and collecting the errors that they note."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from ..grammar.tree import Node
from ..job.job import TextOffset
from ..job.tracebacks import in_order
from ..support.errors import RunError
from .closures import Closure
from .meter import Halt
from .visitor import Visitor


class FirstPass:
    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor
        self.noted: list[RunError] | None = None  # What `error()` has noted, while the pass is under way.
        self.pc_of_text = 0  # What `pc` was when `parse` was last called.
        self._starts: list[int] = []

    def run(self, roots: Iterable[Node | Closure], statements: Iterable[Any]) -> None:
        """Take some trees through the pass, and raise what it finds. `statements` are those that `pc` counts."""
        self.noted = []
        self._starts = list(accumulate(map(_start_of, statements), max))
        try:
            for root in roots:
                (root if isinstance(root, Closure) else self.visitor.compile_tree(root)).run()
        except (Halt, SystemExit):
            if not self.noted:
                self.noted = None
                raise
        if self.noted:
            raise self.ending_with(None)
        self.noted = None

    def run_on_text(self, root: Any, pc: int) -> list[RunError]:
        """Take the tree of a call of `parse` through a pass of its own, and give what that notes."""
        outer, self.noted, self.pc_of_text = self.noted, [], pc
        try:
            self.visitor.block_of(root)()
            return self.noted
        finally:
            self.noted = outer

    def statement_at(self, position: int) -> int:
        if isinstance(position, TextOffset):
            return self.pc_of_text
        return max(bisect_right(self._starts, position) - 1, 0)

    def ending_with(self, error: RunError | None) -> RunError:
        """The earliest error, which carries the others. The pass is over, if it was under way."""
        errors = in_order(self.noted or [])
        if error:
            errors.append(error)
        errors[0].others, errors[0].is_from_first_pass = [*errors[0].others, *errors[1:]], self.noted is not None
        self.noted = None
        return errors[0]


def _start_of(statement: Any) -> int:
    return int(statement.start if isinstance(statement, Node) else statement.start_pos)
