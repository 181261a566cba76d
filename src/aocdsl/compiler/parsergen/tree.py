"""Parsing into a compact tree and then running that, for languages with blocks or jumps. See `runtime/tree.h`.

Each way of calling an action is an operation with a C function of its own, and tokens are read once, as it is built.
"""

from __future__ import annotations

from typing import NamedTuple

from ...grammar.productions import Production
from ...language.signature import ChildKind
from ..cgen.frame import Frame, Value
from ..cgen.unit import Unit
from ..typed.program import Intake
from ..typed.types import block_kind, plain
from .attributes import Notes
from .builder import TOKEN_TYPES, Bound, Builder, Call, Child, Stage
from .evaluators import Givers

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
        self.notes = Notes(unit)
        self.operations: dict[str, Operation] = {}

    def move(self, bound: Bound, start: str) -> str:
        """C that goes to a node. One whose action reads `here` has its number in place of its start."""
        return f"{'move_to_node' if self.is_numbered(bound) else 'move_to'}(m, {start});"

    def is_numbered(self, bound: Bound | None) -> bool:
        return bool(bound and self.unit.calls.reads_node(bound.action.function))

    def _start(self, bound: Bound) -> str:
        return "number" if self.is_numbered(bound) else "start"

    def reduce(self, production: Production) -> str:
        work = self._reduce(self.run, production)
        if self.first.actions and (first := self._reduce(self.first, production)) != work:
            work = f"if (m->is_first_pass) {{ {first} }} else {{ {work} }}"
        is_numbered = any(self.is_numbered(stage.actions.get(production.key)) for stage in (self.first, self.run))
        return f"Cell number = number_node(m, start, end); {work}" if is_numbered else work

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
        if is_single and not production.is_spliced:
            return f"{tokens} DROP_MISSING(first);" if self.has_gapped_child(stage, production) else tokens
        tokens += self.placing_missing(stage, production)
        if production.is_spliced:
            return tokens
        run = "items + first, count - first"
        if is_numbered:
            tokens += f" number_statements(m, {run});"
        node = (
            f"parent_node(m, {self._operation(bound, None)}, {self._start(bound)}, count - first, {run})"
            if bound
            else f"plain_node(m, {run})"
        )
        may_give_way = (production.collapses or not bound) and not is_statement_list
        condition = self.unless_single(stage, production) if may_give_way else ""
        return f"{tokens} {condition} items[first] = {node}, count = first + 1;"

    def accept(self) -> str:
        return "m->root = items[0];"

    def missing_item(self, kind: ChildKind) -> str:
        return "MISSING_WITH_VALUE" if kind.has_value else "MISSING_WITHOUT_VALUE"

    def is_kind(self, kind: ChildKind, child: str) -> str:
        if kind.is_missing:
            return f"{child} == {self.missing_item(kind)}"
        has_value = f"has_value(*CELLS({child}))"
        return has_value if kind.has_value else f"(!IS_MISSING({child}) && !{has_value})"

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
        define = self.unit.define
        Givers(self.unit, [(each.function, each.bound) for each in self.operations.values()]).write()
        define("static void parse_program(Machine *m)", f"build_trees(m, {bool(self.first.actions):d});")
        define("static void prepare_program(Machine *m)", "parse_program(m);")
        running = "run_statements(m);" if self.spec.uses_pc else "run_node(m, m->root);"
        define(
            "static void run_program(Machine *m)",
            *["run_first_pass(m);", *self.notes.keeping()] * bool(self.first.actions),
            running,
        )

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
            [self._start(bound), *(self._cell(child, read) for child, (_, read) in zip(children, shape, strict=True))]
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
                    f"return {self.binder(bound, self.move(bound, 'start'))}(m, n + 3, n[2], n[1]);",
                ]
            else:
                move = self.move(bound, "n[1]") if may_be_empty or self.is_numbered(bound) else "m->at = n[1];"
                lines = self._fixed_call(bound, shape).lines(move)
            c_type = self.layout.c_type(bound.result)
            opening = f"UNLESS_SPECIALISED({c_type}, n);" * any(bound.signature.blocks[: bound.signature.fixed])
            self.unit.define(f"static {c_type} {name}(Machine *m, const Cell *n)", opening, *lines)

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
                call.lend(position, Value(f"unpack_{read}(m, n[{index}])", TOKEN_TYPES[read]))
            else:
                self.take(call, position, f"n[{index}]")
        self.fill_defaults(call, (position for position, _ in shape))
        return call
