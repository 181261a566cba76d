"""Parsing into a compact tree and then running that, for languages with blocks or jumps. See `runtime/tree.h`.

Each way of calling an action is an operation with a C function of its own, and tokens are read once, as it is built.
"""

from __future__ import annotations

from typing import NamedTuple

from ..grammar.productions import START, Production
from ..ir.types import FLOAT, INT, STR, Type, fits
from .builder import TOKEN_TYPES, UNLESS_SINGLE, Builder, Child
from .layout import c_bytes, has_value
from .unit import Unit

Argument = tuple[Type | None, bool]  # What a child becomes, and whether its cell holds that or a node.


class Operation(NamedTuple):
    code: str
    function: str
    returns: Type


class Tree(Builder):
    runtime = ("tree",)

    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        self.operations: dict[str, Operation] = {}

    def reduce(self, production: Production) -> str:
        action = self.spec.actions.get(production.key)
        counts = self.spec.shapes.counts(production)
        is_statement_list = production.rule == START and self.spec.uses_pc and not action
        is_single = counts == {1} and (production.collapses or not action) and not is_statement_list
        children = self.fixed_children(production, action) if action and not is_single else None
        if action and children is not None:
            return self._fixed_node(production, children)
        tokens = " ".join(
            f"items[{slot}.first] = {self._token(symbol.name, slot)};" for symbol, slot in self.kept_tokens(production)
        )
        if production.is_spliced or is_single:
            return tokens
        run = "items + first, count - first"
        node = f"plain_node(m, {run})"
        if action:
            node = f"parent_node(m, {self._operation(production.key, None)}, start, count - first, {run})"
        may_give_way = (production.collapses or not action) and not is_statement_list
        return f"{tokens} {UNLESS_SINGLE if may_give_way else ''} items[first] = {node}, count = first + 1;"

    def accept(self) -> str:
        return "m->root = items[0];"

    def pass_over(self, child: str) -> str:
        return f"if (!has_value(*CELLS({child}))) {{ run_node(m, {child}); continue; }}"

    def take(self, child: str, wanted: Type) -> str:
        return f"{self.unit.giver(wanted)}(m, {child})"

    def finish(self) -> None:
        define, layout = self.unit.define, self.layout
        cases, valued = ["case OP_SEQUENCE: case OP_PASS: run_nodes(m, n + 3, n[1]); break;"], []
        for operation, function, returns in self.operations.values():
            work = f"{layout.keeping(returns, f'{function}(m, n)')} {layout.release(returns, 'r')}"
            cases.append(f"case {operation}: {{ {work} }} break;")
            if has_value(returns):
                valued.append(f"case {operation}: return 1;")
        define("INLINE void dispatch(Machine *m, const Cell *n)", "switch (*n) {", *cases, "}")
        tokens = "return operation >= OP_PASS && operation < FIRST_ACTION;"
        define("static int has_value(Cell operation)", "switch (operation) {", *valued, "}", tokens)
        running = "run_statements(m);" if self.spec.uses_pc else "run_node(m, m->root);"
        define("static void run_program(Machine *m)", "parse_program(m);", running)
        self.unit.finish()
        for wanted, name in self.unit.wanted_of_nodes.items():
            self._write_giver(wanted, name)

    def _write_giver(self, wanted: Type, name: str) -> None:
        cases = [
            f"case {operation}: return {self.unit.conversion(returns, wanted, f'{function}(m, n)')};"
            for operation, function, returns in self.operations.values()
            if has_value(returns) and fits(returns, wanted)
        ]
        if kind := TOKEN_TYPES.get(wanted):
            cases += [f"case OP_{other.upper()}:" for other in (*TOKEN_TYPES.values(), "unread") if other != kind]
            cases += [f"return early_{kind}(m, n[1], n[2]);", f"case OP_{kind.upper()}: return unpack_{kind}(m, n[3]);"]
        c_type, complaint = self.layout.c_type(wanted), c_bytes(f"this block gives no {wanted}".encode())
        self.unit.define(
            f"OUTLINE {c_type} {name}_passed(Machine *m, const Cell *n)",
            f"{c_type} r = {name}(m, before_passing(m, n, {complaint}));",
            "return after_passing(m, n), r;",
        )
        self.unit.define(
            f"INLINABLE {c_type} {name}(Machine *m, uint32_t node)",
            "const Cell *n = CELLS(node);",
            *("switch (*n) {", *cases, "}"),
            f"return {name}_passed(m, n);",
        )

    def _token(self, name: str, slot: str) -> str:
        return f"token_node(m, OP_{TOKEN_TYPES[self.token_type(name)].upper()}, &{slot})"

    def _is_read_at_once(self, child: Child) -> bool:
        """Whether a token surely has the wanted type. If it may not, that is an error only once it is reached."""
        given = self.token_type(child.symbol.name)
        return child.symbol.is_terminal and (child.wanted in (STR, given) or (given, child.wanted) == (INT, FLOAT))

    def _fixed_node(self, production: Production, children: list[Child]) -> str:
        shape = tuple((child.wanted, self._is_read_at_once(child)) for child in children)
        node = f"new_node(m, items + first, {self._operation(production.key, shape)}, {1 + len(children)})"
        cells = ", ".join(["start", *map(self._cell, children)])
        return f"Cell cells[] = {{{cells}}}; memcpy({node} + 1, cells, sizeof cells); count = first + 1;"

    def _cell(self, child: Child) -> str:
        if child.wanted and self._is_read_at_once(child):
            return f"pack_{TOKEN_TYPES[child.wanted]}(m, {child.slot}.start, {child.slot}.end)"
        return self._token(child.symbol.name, child.slot) if child.symbol.is_terminal else f"items[{child.slot}.first]"

    def _operation(self, key: str, shape: tuple[Argument, ...] | None) -> str:
        """The operation that calls an action with children of this shape, or with any."""
        action = self.spec.actions[key]
        returns = action.function.returns

        def write(name: str) -> None:
            if shape is None:
                lines = ["check_stack(m);", f"return {self.binder(key)}(m, n + 3, n[2], n[1]);"]
            else:
                lines = [*self._fixed_call(key, shape), "return r;" if has_value(returns) else ""]
            self.unit.define(f"INLINABLE {self.layout.c_type(returns)} {name}(Machine *m, const Cell *n)", *lines)

        function = self.unit.once((key, shape), "operation", write)
        new = Operation(f"FIRST_ACTION + {len(self.operations)}", function, returns)
        return self.operations.setdefault(function, new).code

    def _fixed_call(self, key: str, shape: tuple[Argument, ...]) -> list[str]:
        action = self.spec.actions[key]
        may_be_empty = any(each.key == key and self._may_be_empty(each) for each in self.spec.grammar.productions)
        move = "move_to(m, n[1]);" if may_be_empty else "m->at = n[1];"
        lines: list[str] = []
        values: list[str] = []
        for index, (wanted, is_read) in enumerate(shape, 2):
            if wanted is None:
                lines.append(f"run_node(m, n[{index}]);")
                continue
            if is_read:
                value = f"unpack_{TOKEN_TYPES[wanted]}(m, n[{index}])"
            elif action.signature.takes_block(len(values)):
                value = f"n[{index}]"
            else:
                value = self.take(f"n[{index}]", wanted)
                lines.append("check_stack(m);")
            lines.append(f"{self.layout.c_type(wanted)} c{index} = {value};")
            values.append(f"c{index}")
        return [*lines, *self.call(action, values, move)]
