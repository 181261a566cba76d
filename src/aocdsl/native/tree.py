"""Parsing into a compact tree and then running that, for languages with blocks or jumps. See `runtime/parsing.h`.

Each way of calling an action is an operation with a C function of its own, and tokens are read once, as it is built.
"""

from __future__ import annotations

from ..language.check.actions import Action
from ..language.productions import START, Production
from ..language.types import FLOAT, INT, STR, Type, fits
from .builder import TOKEN_TYPES, Builder, Child
from .layout import c_bytes, has_value
from .unit import Unit

Argument = tuple[Type | None, bool]  # What a child becomes, and whether its cell holds that or a node.


class Tree(Builder):
    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        self.operations: dict[tuple[str, tuple[Argument, ...] | None], tuple[str, Type]] = {}

    def declarations(self) -> list[str]:
        valued = ", ".join(f"{has_value(returns):d}" for _, returns in self.operations.values())
        return ["typedef uint32_t Item;", f"static const char HAS_VALUE[] = {{0, 0, 1, 1, 1, 1, 1, {valued}}};"]

    def reduce(self, production: Production) -> str:
        action = self.spec.actions.get(production.key)
        counts = self.spec.shapes.counts(production)
        is_statement_list = production.rule == START and self.spec.uses_pc and not action
        is_single = counts == {1} and (production.collapses or not action) and not is_statement_list
        children = self.fixed_children(production, action) if action and not is_single else None
        if action and children is not None:
            return self._fixed_node(production, action, children)
        tokens = " ".join(
            f"items[{slot}.first] = {self._token(symbol.name, slot)};"
            for symbol, slot in self.kept(production)
            if symbol.is_terminal
        )
        if production.is_spliced or is_single:
            return tokens
        if action:
            node = f"parent_node(m, {self._operation(production.key, None)}, start, count - first, items + first, count - first)"
        else:
            node = "plain_node(m, items + first, count - first)"
        may_pass = production.collapses if action else True
        return f"{tokens} {'if (count != first + 1)' * (may_pass and not is_statement_list)} items[first] = {node}, count = first + 1;"

    def accept(self) -> str:
        return "m->root = items[0];"

    def pass_over(self, child: str) -> str:
        return f"if (!HAS_VALUE[*CELLS({child})]) {{ run_node(m, {child}); continue; }}"

    def take(self, child: str, wanted: Type) -> str:
        return f"{self.unit.giver(wanted)}(m, {child})"

    def finish(self) -> None:
        define = self.unit.define
        define(
            "static uint32_t plain_node(Machine *m, const Item *children, Int count)",
            "Int valued = 0, last = 0;",
            "for (Int i = 0; i < count; i++) if (HAS_VALUE[*CELLS(children[i])]) valued++, last = i;",
            "return parent_node(m, valued == 1 ? OP_PASS : OP_SEQUENCE, count, last, children, count);",
        )
        define(
            "static void parse_program(Machine *m)",
            "uint32_t absent;",
            "if (!m->is_parsed) new_node(m, &absent, OP_ABSENT, 0), parse(m, 1);",
            "free(m->items.bytes), m->items = (Buffer){0};",
        )
        self._write_runners()
        self.unit.finish()
        for wanted in self.unit.wanted_of_nodes:
            self._write_giver(wanted)

    def _write_runners(self) -> None:
        """The one dispatch is inlined into each loop over statements, where it is the innermost loop of a run."""
        define = self.unit.define
        cases = [
            f"case FIRST_ACTION + {number}: {{ {self.layout.c_type(returns)} r = {name}(m, n); {self.layout.release(returns, 'r')} }} break;"
            if has_value(returns)
            else f"case FIRST_ACTION + {number}: {name}(m, n); break;"
            for number, (name, returns) in enumerate(self.operations.values())
        ]
        sequence = "case OP_SEQUENCE: case OP_PASS: run_nodes(m, n + 3, n[1]); break;"
        define("INLINE void dispatch(Machine *m, const Cell *n)", "switch (*n) {", sequence, *cases, "}")
        define(
            "HOT void run_nodes(Machine *m, const Cell *nodes, Int count)",
            "check_stack(m);",
            "for (Int i = 0; i < count; i++) dispatch(m, CELLS(nodes[i]));",
        )
        define(
            "static void run_node(Machine *m, uint32_t node)",
            "const Cell *n = CELLS(node);",
            "if (*n == OP_SEQUENCE) run_nodes(m, n + 3, n[1]); else run_nodes(m, &node, 1);",
        )
        statements = [
            "const Cell *root = CELLS(m->root), *statements = *root < FIRST_ACTION ? root + 3 : &m->root;",
            "uint64_t count = *root < FIRST_ACTION ? root[1] : 1;",
            "for (Int pc = 0; (uint64_t)pc < count; m->run.pc = pc = m->run.next_pc) {",
            "    m->run.next_pc = pc + 1;",
            "    dispatch(m, CELLS(statements[pc]));",
            "}",
        ]
        body = statements if self.spec.uses_pc else ["run_node(m, m->root);"]
        define("HOT void run_program(Machine *m)", "parse_program(m);", *body)

    def _write_giver(self, wanted: Type) -> None:
        name, c_type = self.unit.giver(wanted), self.layout.c_type(wanted)
        cases = [
            f"case FIRST_ACTION + {number}: return {self.unit.conversion(returns, wanted, f'{function}(m, n)')};"
            for number, (function, returns) in enumerate(self.operations.values())
            if has_value(returns) and fits(returns, wanted)
        ]
        if wanted in TOKEN_TYPES:
            kind = TOKEN_TYPES[wanted]
            others = " ".join(
                f"case OP_{other.upper()}:" for other in [*TOKEN_TYPES.values(), "long_int"] if other != kind
            )
            cases += [
                f"case OP_{kind.upper()}: return unpack_{kind}(m, n[3]);",
                f"{others} return token_{kind}(m, n[1], n[2]);",
            ]
        self.unit.define(
            f"OUTLINE {c_type} {name}_rarely(Machine *m, const Cell *n)",
            "if (*n != OP_PASS) {",
            "    run_node(m, n - CELLS(0));",
            f'    fail(m, HAS_VALUE[*n] ? {c_bytes(f"this block gives no {wanted}".encode())} : "this block gives no value");',
            "}",
            "run_nodes(m, n + 3, n[2]);",
            f"{c_type} r = {name}(m, n[3 + n[2]]);",
            "run_nodes(m, n + 4 + n[2], n[1] - n[2] - 1);",
            "return r;",
        )
        header = f"static inline {c_type} {name}(Machine *m, uint32_t node)"
        self.unit.define(
            header, "const Cell *n = CELLS(node);", "switch (*n) {", *cases, "}", f"return {name}_rarely(m, n);"
        )

    def _token(self, name: str, slot: str) -> str:
        return f"token_node(m, OP_{TOKEN_TYPES[self.token_type(name)].upper()}, &{slot})"

    def _is_read_at_once(self, child: Child) -> bool:
        """Whether a token surely has the wanted type. If it may not, that is an error only once it is reached."""
        given = self.token_type(child.symbol.name)
        return child.symbol.is_terminal and (child.wanted in (STR, given) or (given, child.wanted) == (INT, FLOAT))

    def _fixed_node(self, production: Production, action: Action, children: list[Child]) -> str:
        cells = []
        for child in children:
            if child.wanted and self._is_read_at_once(child):
                cells.append(f"pack_{TOKEN_TYPES[child.wanted]}(m, {child.slot}.start, {child.slot}.end)")
            else:
                cells.append(
                    self._token(child.symbol.name, child.slot)
                    if child.symbol.is_terminal
                    else f"items[{child.slot}.first]"
                )
        shape = tuple((child.wanted, self._is_read_at_once(child)) for child in children)
        return (
            f"Cell cells[] = {{{', '.join(['start', *cells])}}};"
            f" memcpy(new_node(m, items + first, {self._operation(production.key, shape)}, {1 + len(cells)}) + 1, cells, sizeof cells);"
            " count = first + 1;"
        )

    def _operation(self, key: str, shape: tuple[Argument, ...] | None) -> str:
        """The operation that calls an action with children of this shape, or with any."""
        action = self.spec.actions[key]
        returns = action.function.returns

        def write(name: str) -> None:
            if shape is None:
                lines = ["check_stack(m);", f"return {self.binder(key)}(m, n + 3, n[2], n[1]);"]
            else:
                lines = [*self._fixed_call(key, shape), "return r;" * has_value(returns)]
            self.unit.define(f"static inline {self.layout.c_type(returns)} {name}(Machine *m, const Cell *n)", *lines)

        self.operations.setdefault((key, shape), (self.unit.once((key, shape), "operation", write), returns))
        return f"FIRST_ACTION + {list(self.operations).index((key, shape))}"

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
                lines.append(f"check_stack(m); {move}")
            lines.append(f"{self.layout.c_type(wanted)} c{index} = {value};")
            values.append(f"c{index}")
        return [*lines, *self.call(action, values, move)]
