"""Splitting a local into its live ranges, so that unrelated values get variables of their own.

    line = "1 2"            line1 = "1 2"
    line = line.split()     line2 = line1.split()

Assignments belong together only if some read may see either. So reusing a name costs no boxing, and this also finds
the reads that may come before any assignment.
"""

from __future__ import annotations

from typing import Any

from ..typed.nodes import Label
from ..typed.types import Mergeable
from . import core


class Definition(Mergeable):
    """An assignment, the lack of one, or a meeting of paths that bring different ones."""

    def __init__(self, *parts: Definition, is_unset: bool = False) -> None:
        self.parts = list(parts)
        self.is_unset = is_unset
        self.local: core.Local | None = None

    def gather(self) -> None:
        """Something reads this, so all that lead to it are one variable."""
        pending = [self]
        while pending:
            definition = pending.pop()
            parts, definition.parts = definition.parts, []
            pending += parts
            if definition.root is not self.root:
                self.root.is_unset |= definition.root.is_unset
                definition.root.merged_into = self.root


Reaching = dict[core.Local, Definition] | None  # None where no path leads.


def split_live_ranges(params: list[core.Local], statements: list[core.Stmt], is_generator: bool = False) -> core.Body:
    analysis, given = ReachingDefinitions(), {param: Definition() for param in params}
    analysis.reaching = dict(given)
    analysis.walk(statements)
    for node, definition in analysis.uses:
        if isinstance(node, core.Read):
            definition.gather()

    def renamed(local: core.Local, definition: Definition) -> core.Local:
        root = definition.root
        root.local = root.local or core.Local(local.name, root.is_unset, local.is_volatile, local.source)
        return root.local

    for node, definition in analysis.uses:
        node.local = renamed(node.local, definition)
    return core.Body([renamed(*pair) for pair in given.items()], statements, is_generator)


class ReachingDefinitions:
    """Finds the definitions that reach each read."""

    def __init__(self) -> None:
        self.reaching: Reaching = {}
        self.uses: list[tuple[Any, Definition]] = []
        self._leaving: dict[Label, Reaching] = {}
        self._attempts: list[dict[core.Local, Definition]] = []  # What each open `Try` may bring to its handler.

    def walk(self, nodes: list[Any]) -> None:
        for node in nodes:
            if self.reaching is not None:
                self._visit(node, self.reaching)

    def _visit(self, node: Any, reaching: dict[core.Local, Definition]) -> None:
        match node:
            case core.Read():
                self.uses.append((node, reaching.get(node.local) or Definition(is_unset=True)))
            case core.Op():
                self.walk(node.args)
            case core.Call():
                self.walk([node.callee, *node.args])
            case core.Inline():
                self.walk([*node.body, node.value])
            case core.Do() | core.Yield():
                self.walk([node.value])
            case core.Assign():
                self.walk([node.value])
                self._assign(node)
            case core.Choose():
                self._branch(node.condition, [node.then], [node.otherwise])
            case core.If():
                self._branch(node.condition, node.then, node.otherwise)
            case core.Block():
                self.walk(node.body)
                self.reaching = _joined(self.reaching, self._leaving.pop(node.label, None))
            case core.Leave():
                self._leaving[node.label], self.reaching = _joined(self._leaving.get(node.label), reaching), None
            case core.Return() | core.Raise():
                self.walk([node.value])
                self.reaching = None
            case core.Loop() | core.For():
                self._loop(node)
            case core.Try():
                self._try(node)

    def _assign(self, node: core.Assign | core.For | core.Try) -> None:
        if self.reaching is not None:
            self.reaching[node.local] = definition = Definition()
            self.uses.append((node, definition))
            for meetings in self._attempts:
                meetings.get(node.local, Definition()).parts.append(definition)

    def _branch(self, condition: core.Expr, then: list[Any], otherwise: list[Any]) -> None:
        if_true, if_false = self._test(condition)
        self.reaching = if_true
        self.walk(then)
        after, self.reaching = self.reaching, if_false
        self.walk(otherwise)
        self.reaching = _joined(after, self.reaching)

    def _test(self, condition: core.Expr) -> tuple[Reaching, Reaching]:
        if isinstance(condition, core.Const):
            return (self.reaching, None) if condition.value else (None, self.reaching)
        if not isinstance(condition, core.Choose):
            self.walk([condition])
            return self.reaching, None if self.reaching is None else dict(self.reaching)
        self.reaching, if_false = self._test(condition.condition)
        then = self._test(condition.then)
        self.reaching = if_false
        otherwise = self._test(condition.otherwise)
        return _joined(then[0], otherwise[0]), _joined(then[1], otherwise[1])

    def _meetings(self, node: core.Stmt) -> dict[core.Local, Definition]:
        reaching = self.reaching or {}
        return {local: Definition(reaching.get(local) or Definition(is_unset=True)) for local in node.assigned()}

    def _loop(self, node: core.Loop | core.For) -> None:
        self.walk([node.iterable] if isinstance(node, core.For) else [])
        if self.reaching is None:
            return
        meetings = self._meetings(node)
        at_head = self.reaching | meetings
        self.reaching = dict(at_head)
        if isinstance(node, core.For):
            self._assign(node)
        self.walk(node.body)
        for local, meeting in meetings.items() if self.reaching is not None else ():
            meeting.parts.append(self.reaching[local])
        self.reaching = at_head if isinstance(node, core.For) else None

    def _try(self, node: core.Try) -> None:
        self._attempts.append(self._meetings(node))
        before = dict(self.reaching or {})
        self.walk(node.body)
        after, self.reaching = self.reaching, before | self._attempts.pop()
        self._assign(node)
        self.walk(node.handler)
        self.reaching = _joined(after, self.reaching)


def _joined(one: Reaching, other: Reaching) -> Reaching:
    if one is None or other is None:
        return other if one is None else one
    met = {}
    for local in one | other:
        first, second = one.get(local) or Definition(is_unset=True), other.get(local) or Definition(is_unset=True)
        met[local] = first if first is second else Definition(first, second)
    return met
