"""Parsing into a compact tree and then running that, for languages with blocks or jumps. See `runtime/tree.h`.

Each way of calling an action is an operation with a C function of its own, and tokens are read once, as it is built.
"""

from __future__ import annotations

from typing import NamedTuple

from ..grammar.productions import Production
from ..ir.program import Intake
from ..ir.types import NONE, block_kind, plain
from .builder import TOKEN_TYPES, UNLESS_SINGLE, Bound, Builder, Call, Child, Stage, annotated
from .frame import Frame, Value
from .unit import Giver, Unit

Argument = tuple[int | None, str]  # What a child fills, and the type of the token in its cell if that holds no node.


class Operation(NamedTuple):
    code: str
    function: str
    bound: Bound
    shape: tuple[Argument, ...] | None  # Of its children, if that is always the same.


class Tree(Builder):
    runtime = ("tree",)

    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        self.first = Stage.of(self.spec.before, unit.program.befores)
        self.operations: dict[str, Operation] = {}
        self.move = "move_to_node(m, {});" if unit.uses_here else "move_to(m, {});"
        unit.write_giver = self._write_giver

    def reduce(self, production: Production) -> str:
        work = self._reduce(self.run, production)
        if self.first.actions and (first := self._reduce(self.first, production)) != work:
            work = f"if (m->is_first_pass) {{ {first} }} else {{ {work} }}"
        is_numbered = self.unit.uses_here and any(production.key in stage.actions for stage in (self.first, self.run))
        return f"start = number_node(m, start, end); {work}" if is_numbered else work

    def _reduce(self, stage: Stage, production: Production) -> str:
        bound, counts = stage.actions.get(production.key), self.run.shapes.counts(production)
        is_statement_list = production.rule == self.spec.grammar.start and self.spec.uses_pc and not bound
        is_single = counts == {1} and (production.collapses or not bound) and not is_statement_list
        is_numbered = stage is self.first and production.rule == self.spec.grammar.start and self.spec.uses_pc
        children = self.fixed_children(stage, production) if bound and not is_single and not is_numbered else None
        if bound and children is not None:
            return self._fixed_node(bound, production, children)
        tokens = " ".join(
            f"items[{slot}.first] = {self._token(symbol.name, slot)};" for symbol, slot in self.kept_tokens(production)
        )
        if production.is_spliced or is_single:
            return tokens
        run = "items + first, count - first"
        tokens += f" number_statements(m, {run});" * is_numbered
        node = (
            f"parent_node(m, {self._operation(bound, None)}, start, count - first, {run})"
            if bound
            else f"plain_node(m, {run})"
        )
        may_give_way = (production.collapses or not bound) and not is_statement_list
        return f"{tokens} {UNLESS_SINGLE if may_give_way else ''} items[first] = {node}, count = first + 1;"

    def accept(self) -> str:
        return "m->root = items[0];"

    def has_value(self, child: str) -> str:
        return f"has_value(*CELLS({child}))"

    def pass_over(self, call: Call, child: str) -> None:
        call.frame.line(f"run_node(m, {child});")
        call.look_for_exception()

    def take(self, call: Call, position: int, child: str) -> None:
        def value(frame: Frame, intake: Intake) -> Value:
            if intake.is_block:
                return Value(f"(Int){child}", plain(block_kind(intake.conversion)))
            giver = self.unit.giver(intake.sources, intake.conversion, intake.slot.type)
            return frame.hold(frame.temporary(intake.slot.type, f"{giver}(m, {child})"))

        call.fill(position, value)
        if not call.signature.blocks[position]:
            call.look_for_exception()

    def finish(self) -> None:
        define, layout = self.unit.define, self.layout
        cases, valued = ["case OP_SEQUENCE: case OP_PASS: run_nodes(m, n + 3, n[1]); break;"], []
        cases += ["case OP_SET_PC: m->run.pc = n[1]; break;"] * bool(self.first.actions)
        for operation, function, bound, _ in self.operations.values():
            work = f"{layout.c_type(bound.result)} r = {function}(m, n); {layout.release(bound.result, 'r')}"
            cases.append(f"case {operation}: {{ {work} }} break;")
            valued += [f"case {operation}: return 1;"] * bound.signature.gives_value
        define("INLINE void dispatch(Machine *m, const Cell *n)", "switch (*n) {", *cases, "}")
        tokens = "return operation >= OP_PASS && operation < FIRST_ACTION;"
        define("static int has_value(Cell operation)", "switch (operation) {", *valued, "}", tokens)
        define("static void parse_program(Machine *m)", f"build_trees(m, {bool(self.first.actions):d});")
        define("static void prepare_program(Machine *m)", "parse_program(m);")
        running = "run_statements(m);" if self.spec.uses_pc else "run_node(m, m->root);"
        define(
            "static void run_program(Machine *m)",
            "run_first_pass(m);" * bool(self.first.actions),
            running,
        )

    def write_ways(self) -> None:
        """Once all the givers are known."""
        listed = f"static void *const ways[] = {{{', '.join(self.unit.ways)}}};"
        self.unit.define("static void *const *all_ways(void)", listed, "return ways;")

    def _write_giver(self, name: str, giver: Giver) -> None:
        sources, conversion, wanted = giver
        frame, c_type = Frame(self.layout), self.layout.c_type(wanted)

        def give(header: str, value: Value) -> None:
            if not conversion and self.layout.c_type(value.type) == c_type and value.type:
                return frame.line(f"{header} return {value.code};")
            with frame.scope(header):
                made = frame.hold(frame.temporary(value.type, value.code))
                frame.line(f"r = {frame.take(annotated(frame, made, conversion, wanted), wanted)};")
            frame.line("return r;")

        for operation, function, bound, _ in self.operations.values():
            if any(source.action is bound.action for source in sources):
                give(f"case {operation}:", Value(f"{function}(m, n)", bound.result))
        tokens = sorted({source.token for source in sources if source.token})
        for token in tokens:
            read = conversion or token
            code = f"unpack_{read}(m, n[3])" if read == token else f"early_{read}(m, n[1], n[2])"
            give(f"case OP_{token.upper()}:", Value(code, TOKEN_TYPES[read]))
        frame.line("case OP_UNREAD:")
        for token in (each for each in tokens if each != "str"):
            read = conversion or token
            with frame.scope(f"if (n[3] == OP_{token.upper()})"):
                give("", Value(f"early_{read}(m, n[1], n[2])", TOKEN_TYPES[read]))
        frame.line(f"case OP_PASS: return {self._passing(name, c_type)}(m, n);")
        frame.line("default: run_node(m, node); if (m->raised.tag) return r;")
        if NONE in wanted and not conversion:
            give("", Value(str(self.layout.tag(NONE)), plain(NONE)))
        header = f"INLINABLE {c_type} {name}(Machine *m, uint32_t node)"
        opening = f"const Cell *n = CELLS(node); {c_type} r = {{0}};"
        self.unit.define(header, opening, "switch (*n) {", *frame.lines, "}", 'hand_over(m, "a block gives no value");')

    def _passing(self, giver: str, c_type: str) -> str:
        def write(name: str) -> None:
            self.unit.define(
                f"OUTLINE {c_type} {name}(Machine *m, const Cell *n)",
                f"uint32_t child = before_passing(m, n); {c_type} r = {{0}};",
                f"if (!m->raised.tag) r = {giver}(m, child);",
                "return after_passing(m, n), r;",
            )

        return self.unit.once(("passing", giver), "F", write)

    def _token(self, name: str, slot: str) -> str:
        return f"token_node(m, OP_{self.token_type(name).upper()}, &{slot})"

    def _read_at_once(self, bound: Bound, child: Child) -> str:
        """A token's type, if it surely has the wanted one. If it may not, that is an error only once it is reached."""
        if not child.symbol.is_terminal or child.position is None or bound.signature.blocks[child.position]:
            return ""
        given = self.token_type(child.symbol.name)
        wanted = bound.signature.conversions[child.position] or given
        return wanted if wanted in ("str", given) or (given, wanted) == ("int", "float") else ""

    def _fixed_node(self, bound: Bound, production: Production, children: list[Child]) -> str:
        shape = tuple((child.position, self._read_at_once(bound, child)) for child in children)
        operation = self._operation(bound, shape, self.may_be_empty(production))
        node = f"new_node(m, items + first, {operation}, {1 + len(children)})"
        cells = ", ".join(
            ["start", *(self._cell(child, read) for child, (_, read) in zip(children, shape, strict=True))]
        )
        return f"Cell cells[] = {{{cells}}}; memcpy({node} + 1, cells, sizeof cells); count = first + 1;"

    def _cell(self, child: Child, read: str) -> str:
        if read:
            return f"pack_{read}(m, {child.slot}.start, {child.slot}.end)"
        return self._token(child.symbol.name, child.slot) if child.symbol.is_terminal else f"items[{child.slot}.first]"

    def _operation(self, bound: Bound, shape: tuple[Argument, ...] | None, may_be_empty: bool = True) -> str:
        """The operation that calls an action with children of this shape, or with any."""

        def write(name: str) -> None:
            if shape is None:
                lines = [
                    "check_stack(m);",
                    f"return {self.binder(bound, self.move.format('start'))}(m, n + 3, n[2], n[1]);",
                ]
            else:
                move = self.move.format("n[1]") if may_be_empty or self.unit.uses_here else "m->at = n[1];"
                lines = self._fixed_call(bound, shape).lines(move)
            c_type = self.layout.c_type(bound.result)
            opening = f"UNLESS_SPECIALISED({c_type}, n);" * any(bound.signature.blocks[: bound.signature.fixed])
            self.unit.define(f"INLINABLE {c_type} {name}(Machine *m, const Cell *n)", opening, *lines)

        function = self.unit.once((bound, shape, may_be_empty), "F", write)
        return self.operations.setdefault(
            function, Operation(f"FIRST_ACTION + {len(self.operations)}", function, bound, shape)
        ).code

    def _fixed_call(self, bound: Bound, shape: tuple[Argument, ...]) -> Call:
        call = Call(self.unit, bound, str(sum(position == bound.signature.fixed for position, _ in shape)))
        is_deep = any(
            position is not None and not read and not bound.signature.blocks[position] for position, read in shape
        )
        call.frame.line("check_stack(m);" * is_deep)
        for index, (position, read) in enumerate(shape, 2):
            if position is None:
                self.pass_over(call, f"n[{index}]")
            elif read:
                unpacked = f"unpack_{read}(m, n[{index}])"
                call.fill(position, lambda frame, _: frame.hold(frame.temporary(TOKEN_TYPES[read], unpacked)))  # noqa: B023
            else:
                self.take(call, position, f"n[{index}]")
        self.fill_defaults(call, (position for position, _ in shape))
        return call
