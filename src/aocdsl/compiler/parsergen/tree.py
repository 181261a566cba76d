"""Parsing into a compact tree and then running that, for languages with blocks or jumps. See `runtime/tree.h`.

Each way of calling an action is an operation with a C function of its own, and tokens are read once, as it is built.
"""

from __future__ import annotations

from typing import NamedTuple

from ...grammar.productions import Production
from ...language.signature import ChildKind
from ...language.spec import Spec
from ..cgen.unit import Unit
from ..cgen.variables import define_generated
from ..ir.builder import INTEGER
from ..ir.from_tree import CHECK_STACK
from ..ir.instructions import Operand, Procedure
from ..typed.primitives import MOVE, Effect, Primitive
from ..typed.program import Intake
from .attributes import NodeAttributes
from .binder import ITEMS, binder
from .builder import Child, ParseBuilder, Stage
from .evaluators import NUMBER_OF, EvaluatorWriter
from .glue import MOVE_TO_NODE, MOVE_UNLESS_EMPTY, NODE, UINT32, Bound, Glue

CHILDREN_OF = Primitive("_children_of(node: address) -> address", "{0} + 3")
CALL_SPECIALISED = Primitive("_call_specialised(node: int) -> any", "CALL_ACTION({type}, {0})", Effect.RUNS_BLOCKS)
Argument = tuple[int | None, str]  # What a child fills, and the type of the token in its cell if that holds no node.


class Operation(NamedTuple):
    code: str
    procedure: Procedure
    bound: Bound
    shape: tuple[Argument, ...] | None  # Of its children, if that is always the same.


class TreeBuilder(ParseBuilder):
    runtime: tuple[str, ...] = ("tables.h", "tree.h")

    def __init__(self, unit: Unit, spec: Spec) -> None:
        super().__init__(unit, spec)
        self.first = Stage.of(spec.before, self.module.program.befores)
        self.attributes = NodeAttributes(self.module)
        self.operations: dict[object, Operation] = {}
        if spec.parses:
            self.runtime = ("texts.h", *self.runtime)

    def move(self, bound: Bound) -> Primitive:
        """What goes to a node. One whose action reads `here` has its number in place of its start."""
        return MOVE_TO_NODE if self.is_numbered(bound) else MOVE_UNLESS_EMPTY

    def is_numbered(self, bound: Bound | None) -> bool:
        return bool(bound and self.module.calls.reads_node(bound.action.function))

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
        return f"{'*(base ? &m->texts.root : &m->root)' if self.spec.parses else 'm->root'} = items[0];"

    def missing_item(self, kind: ChildKind) -> str:
        return "MISSING_WITH_VALUE" if kind.has_value else "MISSING_WITHOUT_VALUE"

    def is_kind(self, kind: ChildKind, child: str) -> str:
        if kind.is_missing:
            return f"{child} == {self.missing_item(kind)}"
        has_value = f"has_value(*CELLS({child}))"
        return has_value if kind.has_value else f"(!IS_MISSING({child}) && !{has_value})"

    def child(self, glue: Glue, items: Operand, index: Operand) -> Operand:
        return glue.cell(items, index)

    def pass_over(self, glue: Glue, child: Operand) -> None:
        glue.evaluated(self.module.discarding, child)

    def take(self, glue: Glue, intake: Intake, child: Operand) -> Operand:
        if intake.is_block:
            return glue.as_block(child, intake.conversion)
        return glue.evaluated(self.module.evaluator(intake.sources, intake.conversion, intake.slot.type), child)

    def finish(self) -> None:
        unit, running = self.unit, ["run_statements(m);" if self.spec.uses_pc else "run_node(m, m->root);"]
        if keeping := self.keeping_value(UINT32, "m->root"):
            running = [f"if (has_value(*CELLS(m->root))) {keeping} else run_node(m, m->root);"]
        EvaluatorWriter(unit, [(each.procedure, each.bound) for each in self.operations.values()]).write()
        define_generated(unit, "parse_program", f"build_trees(m, {bool(self.first.actions):d});")
        define_generated(unit, "prepare_program", "parse_program(m);")
        if self.first.actions:
            publishing = self.attributes.publishing()
            running[:0] = ["run_first_pass(m);", f"{unit.entry(publishing)}(m);" if publishing else ""]
        define_generated(unit, "run_program", *running)

    def _token(self, name: str, slot: str) -> str:
        return f"token_node(m, OP_{self.token_type(name).upper()}, &{slot})"

    def _read_at_once(self, bound: Bound, child: Child) -> str:
        """A token's type, if it surely has the wanted one. If it may not, that is an error only once it is reached."""
        if not child.symbol.is_terminal or child.position is None or bound.signature.blocks[child.position]:
            return ""
        given = self.token_type(child.symbol.name)
        wanted = bound.signature.conversions[child.position] or given
        return wanted if wanted == "str" or self.is_number(child.symbol.name, wanted) else ""

    def _fixed_node(self, bound: Bound, production: Production, children: list[Child]) -> str:
        shape = tuple((child.position, self._read_at_once(bound, child)) for child in children)
        operation = self._operation(bound, shape, self.may_be_empty(production))
        node = f"new_node(m, items + first, {operation}, {1 + len(children)})"
        cells = ", ".join(
            [self._start(bound), *(self._cell(child, read) for child, (_, read) in zip(children, shape, strict=True))]
        )
        return f"Cell cells[] = {{{cells}}}; memcpy({node} + 1, cells, sizeof cells); count = first + 1;"

    def _cell(self, child: Child, read: str) -> str:
        slot = f"top[{child.depth}]"
        if read:
            return f"pack_{read}(m, {slot}.start, {slot}.end)"
        return self._token(child.symbol.name, slot) if child.symbol.is_terminal else f"items[{slot}.first]"

    def _operation(self, bound: Bound, shape: tuple[Argument, ...] | None, may_be_empty: bool = True) -> str:
        """The operation that calls an action with children of this shape, or with any."""
        if (key := (bound, shape, may_be_empty)) not in self.operations:
            is_instruction = self.spec.uses_pc and not bound.signature.gives_value  # It belongs in the dispatch loop.
            name = f"run_{bound.action.function.name}"
            glue = Glue(self.module, name, bound.result, "INLINE" if is_instruction else "static", node=NODE)
            if any(bound.signature.blocks[: bound.signature.fixed]):
                self._unless_specialised(glue)
            if shape is None:
                self._call_by_binder(glue, bound)
            else:
                self._call_by_shape(glue, bound, shape, may_be_empty)
            self.operations[key] = Operation(f"FIRST_ACTION + {len(self.operations)}", glue.procedure, bound, shape)
        return self.operations[key].code

    def _unless_specialised(self, glue: Glue) -> None:
        """An action that takes Blocks may be a loop that has been specialised as a whole."""
        number, effects = glue.apply(NUMBER_OF, glue.params[0], gives=INTEGER), self.module.effects.of_actions
        with glue.when(glue.test("IS_SPECIALISED({0})", number)):
            glue.return_(glue.apply(CALL_SPECIALISED, number, gives=glue.procedure.result, effects=effects))

    def _call_by_binder(self, glue: Glue, bound: Bound) -> None:
        (node,), binding = glue.params, binder(self.module, bound, self, self.move(bound))
        glue.apply(CHECK_STACK)
        args = [glue.apply(CHILDREN_OF, node, gives=ITEMS), glue.cell(node, 2), glue.cell(node, 1)]
        glue.return_(glue.call(binding, args, self.module.effects.of_actions))

    def _call_by_shape(self, glue: Glue, bound: Bound, shape: tuple[Argument, ...], may_be_empty: bool) -> None:
        (node,), values = glue.params, list[tuple[int, Operand]]()
        if any(position is not None and not read and not bound.signature.blocks[position] for position, read in shape):
            glue.apply(CHECK_STACK)
        for index, (position, read) in enumerate(shape, 2):
            cell = glue.cell(node, index)
            if position is None:
                self.pass_over(glue, cell)
            elif read:
                values.append((position, glue.unpacked(cell, read)))
            else:
                if self.may_be_unreadable(bound.action.intakes[position]):
                    glue.apply(self.move(bound), glue.cell(node, 1))
                values.append((position, self.take(glue, bound.action.intakes[position], cell)))
        args = glue.arguments(bound, values)
        glue.apply(self.move(bound) if may_be_empty or self.is_numbered(bound) else MOVE, glue.cell(node, 1))
        glue.finish_with_action(bound, args)
