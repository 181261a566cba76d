"""The one generic visitor. It walks an AST children first, with an explicit stack, and knows no language.

A walk gives a plan: the actions to call, in order, each with its tokens already read. Values pass between them on a
stack. A block or a statement that runs a million times is walked once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..check.actions import Action
from ..check.typed import Spec
from ..grammar.tree import Node, Token
from ..ir.types import NONE, Type
from .values import READERS, Block, widener

Converter = Callable[[Any], Any] | None
Gives = Token | Type | None  # A token that is still unread, the type of a value on the stack, or nothing.


class Step(NamedTuple):
    call: Callable[[list[Any]], Any]
    arguments: list[Any]
    gaps: list[tuple[int, bool, Converter]]  # An argument's index, whether it is popped, and its conversion.
    rest: int | None  # The index from which arguments are gathered in a list.
    start: int
    gives_value: bool
    node: Node | None  # None where no action is called.


class Plan(NamedTuple):
    steps: list[Step]
    gives: Gives


class Visitor:
    def __init__(self, spec: Spec, callables: dict[str, Callable[[list[Any]], Any]], run: Callable[[Block], Any]):
        self.actions = {key: (action, callables[key]) for key, action in spec.actions.items()}
        self.run = run

    def plan(self, root: Node | Token) -> Plan:
        steps: list[Step] = []
        outcome: list[Any] = []
        # Each entry: a node, its action, the children still to visit, and what the visited ones gave.
        stack: list[tuple[Any, Any, Iterator[Any], list[Any]]] = [(None, None, iter([root]), outcome)]
        while True:
            node, bound, children, given = stack[-1]
            takes_blocks = bound and True in bound[0].signature.blocks
            for child in children:
                if takes_blocks and bound[0].signature.takes_block(len(given)):
                    given.append(Block(child, self.run))
                elif type(child) is Token:
                    given.append(child)
                else:
                    stack.append((child, self.actions.get(child.production.key), iter(child.children), []))
                    break
            else:
                stack.pop()
                if not stack:
                    return Plan(steps, outcome[0] if outcome else None)
                gives = self._call(node, bound[0], bound[1], given, steps) if bound else _pass_on(given, steps)
                if gives is not None:
                    stack[-1][3].append(gives)

    def _call(self, node: Node, action: Action, call: Any, given: list[Any], steps: list[Step]) -> Gives:
        gaps: list[tuple[int, bool, Converter]] = []
        unread: list[tuple[int, bool, Converter]] = []
        for index, item in enumerate(given):
            wanted = action.wants(index)
            if type(item) is Token:
                try:
                    given[index] = READERS[wanted](item.value)
                except ValueError:  # It is not a number, which is an error only if the action is reached.
                    given[index] = item.value
                    unread.append((index, False, READERS[wanted]))
            elif type(item) is Type:
                gaps.append((index, True, widener(item, wanted)))
        signature, returns = action.signature, action.function.returns
        given += [None] * (signature.fixed - len(given))
        rest = signature.fixed if signature.has_rest else None
        steps.append(Step(call, given, gaps[::-1] + unread, rest, node.start, signature.gives_value, node))
        return returns if signature.gives_value and returns != NONE else None


def _pass_on(given: list[Any], steps: list[Step]) -> Gives:
    """A node with no action gives its one value, or drops them all."""
    if len(given) == 1:
        return given[0]  # type: ignore[no-any-return]
    if gaps := [(0, True, None) for item in given if type(item) is Type]:
        steps.append(Step(len, [None], list(gaps), None, -1, False, None))
    return None
