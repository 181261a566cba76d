"""LALR stacks by number, so that two are compared at once however deep they are."""

from __future__ import annotations

from ..productions import Stack, Tables


class Stacks:
    """Equal stacks have the same number, and the parser starts with number 0."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._stacks: list[Stack] = [(0, None)]
        self._by_identity = {id(self._stacks[0]): 0}
        self._by_parts: dict[tuple[int, int], int] = {}  # By the top state, and the number of the stack beneath it.

    def lexer_state(self, number: int) -> int:
        return self._stacks[number][0]

    def expected(self, number: int) -> list[str]:
        return self._tables.expected(self._stacks[number])

    def shift(self, number: int, terminal: str) -> int | None:
        if (stack := self._tables.shift(self._stacks[number], terminal)) is None:
            return None
        new_states = []
        while id(stack) not in self._by_identity:
            state, stack = stack
            new_states.append(state)
        number = self._by_identity[id(stack)]
        for state in reversed(new_states):
            number = self._push(state, number)
        return number

    def _push(self, state: int, below: int) -> int:
        number = self._by_parts.setdefault((state, below), len(self._stacks))
        if number == len(self._stacks):
            self._stacks.append((state, self._stacks[below]))
            self._by_identity[id(self._stacks[number])] = number
        return number
