"""`Language.parse` by a compiled library. See `runtime/lark_trees.h`."""

from __future__ import annotations

import ctypes
import sys
from array import array
from typing import Any

import lark

from ..grammar.grammar import Grammar
from ..grammar.lark_tree import Node
from ..grammar.productions import Production
from ..support.source import Source
from .layout import Layout

NO_MOVE = -(2**31)
TOKEN_FIELDS = ("type", "value", "start_pos", "line", "column", "end_line", "end_column", "end_pos")
NODE_FIELDS = ("data", "children", "_meta", "start", "end")


class TreeParser:
    def __init__(self, library: ctypes.CDLL, grammar: Grammar) -> None:
        self._library, self._start, self._endings = library, grammar.start, [each.encode() for each in grammar.endings]
        self._idle: list[int] = []  # Machines, which hold the parser's stacks.
        pointer = ctypes.c_void_p
        prototype = ctypes.PYFUNCTYPE(ctypes.py_object, pointer, pointer, ctypes.c_char_p, ctypes.c_int64)
        self._parse = prototype(("aocdsl_tree", library))
        self._held: list[object] = []  # What the tables point to.
        self._tables = self._tables_of(grammar)

    def __del__(self) -> None:
        for machine in self._idle:
            self._library.aocdsl_close(ctypes.c_void_p(machine))

    def parse(self, source: Source) -> Node | None:
        """None if there is a syntax error, for which the VM's parser has the words."""
        try:
            machine = self._idle.pop()
        except IndexError:
            machine = Layout.of(self._library).new_machine()
        try:
            text = bytes(source.data[: source.size])
            for ending in self._endings:
                outcome = self._parse(machine, self._tables, text + ending, len(text) + len(ending))
                if type(outcome) is not int:
                    return self._around(outcome) if type(outcome) is list else outcome
                if text.find(b"\n", outcome) >= 0:
                    break
            return None
        finally:
            self._idle.append(machine)

    def _around(self, children: list[Any]) -> Node:
        """`?start` gave way to its one child, or `_start` to all of them, but a program is always a node."""
        if not children:
            return Node(self._start, [])
        first, last = children[0], children[-1]
        start = first.start if isinstance(first, Node) else first.start_pos
        return Node(self._start, children, None, start, last.end if isinstance(last, Node) else last.end_pos)

    def _tables_of(self, grammar: Grammar) -> int:
        """The address of a `TreeTables`."""
        productions, tokens = grammar.productions, grammar.token_names
        columns = {name: number for number, name in enumerate([*tokens, *sorted({each.rule for each in productions})])}
        moves = array("i", [NO_MOVE]) * (len(grammar.tables.moves) * len(columns))
        for state, row in enumerate(grammar.tables.moves):
            for name, move in row.items():
                moves[state * len(columns) + columns[name]] = move

        def words_of(each: Production) -> list[int]:
            is_kept = self._address(array("b", (symbol.kept for symbol in each.symbols)))
            traits = each.is_spliced, each.collapses, each.rule == grammar.start
            return [len(each.symbols), columns[each.rule], *traits, self._address(each.label), is_kept]

        kept = {symbol.name for each in productions for symbol in each.children}
        rows = array("q", (word for each in productions for word in words_of(each)))
        names = tuple(name if name in kept else None for name in tokens)
        fields = (tuple(map(sys.intern, each)) for each in (TOKEN_FIELDS, NODE_FIELDS))
        others = map(self._address, (rows, names, lark.Token, Node, *fields))
        return self._address(array("q", [self._address(moves), len(columns), *others]))

    def _address(self, thing: object) -> int:
        """The address of an object, or of an array's items."""
        self._held.append(thing)
        return thing.buffer_info()[0] if isinstance(thing, array) else id(thing)
