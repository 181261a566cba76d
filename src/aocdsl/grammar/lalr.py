"""The loop that runs LALR tables. Every token of a program goes through it, so it is written for speed."""

from __future__ import annotations

from collections.abc import Sequence
from sys import intern
from typing import Any

from .lexing import Read
from .productions import ACCEPT, Mismatch, Production, Tables, stack_of
from .tree import Reducer, Token


def drive(
    tables: Tables, read: Read, text: str, reducers: Sequence[Reducer | None], makes_tokens: bool, state: int = 0
) -> Any:
    """Parse a text from a state, calling each production's reducer when it ends, and give the last one's value."""
    moves, find_move, new = tables.known_moves, tables.move, object.__new__
    # Reversed, so that the move `~number` is an index.
    reductions = [_reduction(production, reducers[production.number]) for production in reversed(tables.productions)]
    kept = {symbol.name for each in tables.productions for symbol in each.children} if makes_tokens else set()
    # The top of the stack is a state, with the value and the start of the symbol that led to it. The rest is `below`.
    start = end = last_token = 0
    value: Any = None
    below: Any = None
    while True:
        name, token_start, token_end = read(state, text, end)
        while (move := moves[state].get(name) or find_move(state, name)) is not None and move < 0:
            rule, reduce, keeps_last, keeps_others = reductions[move]
            if keeps_others is None:  # It has no symbols, so it stands on top of the stack.
                below, start = (state, value, start, below), max(token_start, end)
                value = reduce and reduce((), start, end)
            elif reduce:
                children = (value,) if keeps_last else ()
                for keeps in keeps_others:
                    _, child, start, below = below
                    if keeps:
                        children = (child,) + children  # noqa: RUF005  (unpacking takes twice as long)
                value = reduce(children, start, end)
            elif keeps_others:
                for _ in keeps_others:
                    _, _, start, below = below
            state = moves[below[0]][rule]
        if not move:
            if move == ACCEPT:
                return value
            raise _mismatch(tables, state, below, name, token_start, last_token if token_start == len(text) else None)
        below = state, value, start, below
        state, start, end = move, token_start, token_end
        if name in kept:
            value = new(Token)  # Calling a class takes twice as long.
            value.type, value.value, value.start_pos = name, intern(text[start:end]), start
        if start < end:
            last_token = start


def _reduction(
    production: Production, reduce: Reducer | None
) -> tuple[str, Reducer | None, bool, tuple[bool, ...] | None]:
    """Its rule, its reducer, whether its last symbol is a child, and whether each other is, from right to left."""
    keeps = tuple(symbol.kept for symbol in reversed(production.symbols))
    return production.rule, reduce, any(keeps[:1]), keeps[1:] if keeps else None


def _mismatch(tables: Tables, state: int, below: Any, found: str, offset: int, last_token: int | None) -> Mismatch:
    states = [state]
    while below:
        state, _, _, below = below
        states.append(state)
    return Mismatch(offset, tables.expected(stack_of(reversed(states))), last_token, found)
