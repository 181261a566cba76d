"""A large grammar's automata as data for `runtime/tables.h`. As `goto`s they would take most of the compiler's time."""

from __future__ import annotations

from collections.abc import Iterable

from .regexes import MOST_STATES, Characters, Nfa, Step, Test, Untranslatable

FIRST_MOVE = 5  # In a row, after what a state accepts and what it tests.


def listed(values: Iterable[object]) -> str:
    return f"{{{','.join(map(str, values))}}}"


class LexerTable:
    """The states of all the lexers, a row each. Characters that no pattern tells apart share a column."""

    def __init__(self, nfa: Nfa, wide_classes: list[frozenset[Characters]]) -> None:
        self._nfa, alphabet = nfa, nfa.alphabet()
        by_byte = [frozenset(each for each in alphabet if byte in each.ascii) for byte in range(128)]
        self._columns = [*wide_classes, *dict.fromkeys(by_byte)]
        self._columns_of = {
            each: [at for at, members in enumerate(self._columns) if each in members] for each in alphabet
        }
        self._byte_columns = [FIRST_MOVE + self._columns.index(members, len(wide_classes)) for members in by_byte]
        self._numbers: dict[Step | Test, int] = {}
        self._states: list[Step | Test] = []
        self._rows = [[0] * (FIRST_MOVE + len(self._columns))]  # State 0 is a dead end.

    @property
    def size(self) -> int:
        return len(self._states)

    def start(self, threads: tuple[int, ...]) -> int:
        """Where a state's row begins. It is added with all that it leads to."""
        most, number = len(self._states) + MOST_STATES, self._number(self._nfa.state(threads))
        while len(self._rows) <= len(self._states):
            if len(self._states) > most:
                raise Untranslatable("needs too large an automaton")
            self._rows.append(self._row(self._states[len(self._rows) - 1]))
        return number

    def definition(self, classes: int) -> str:
        rows = listed(each for row in self._rows for each in row)
        members = f"lexer_rows, classes, {classes}, {listed(self._byte_columns)}"
        return f"static const uint32_t lexer_rows[] = {rows};\nstatic const Automaton automaton = {{{members}}};"

    def _number(self, state: Step | Test) -> int:
        if state not in self._numbers:
            self._states.append(state)
            self._numbers[state] = len(self._states) * len(self._rows[0])
        return self._numbers[state]

    def _row(self, state: Step | Test) -> list[int]:
        if isinstance(state, Test):
            look, if_true, if_false = map(self._number, (self._nfa.state((state.look.start,)), *state[1:]))
            return [0, look, state.look.behind, if_true, if_false, *[0] * len(self._columns)]
        threads: list[tuple[int, ...]] = [()] * len(self._columns)
        for characters, to in state.moves:
            for column in self._columns_of[characters]:
                threads[column] += (to,)
        targets = {each: self._number(self._nfa.state(each)) if each else 0 for each in dict.fromkeys(threads)}
        moves = (targets[each] for each in threads)
        return [0 if state.accepts is None else state.accepts + 1, 0, 0, 0, 0, *moves]
