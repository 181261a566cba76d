"""Running actions during the parse, for a language that needs no node twice.

That rules out Blocks, `pc`, `here`, `before`, and a `rerun` in a loop or a function. Those get a tree: see `tree.py`.

An LR parser reduces children first, left to right, which is the VM's own order. No tree is built, so memory does not
grow with the program, and a rerun parses again. Actions may run before the parser reaches a syntax error, so
`check_syntax` in `runtime/steering.h` parses the whole text before anything that they do shows outside the run.
"""

from __future__ import annotations

from ...grammar.productions import Production
from ...language.signature import ChildKind
from ...language.spec import Spec
from ..cgen.unit import Unit
from ..cgen.variables import define_generated
from ..ir.instructions import BasicBlock, Operand, Procedure, Register, c_type
from ..typed.primitives import MOVE, Primitive
from ..typed.program import Action, Intake, Source
from .binder import ITEMS, binder
from .builder import Child, ParseBuilder
from .glue import MOVE_UNLESS_EMPTY, TOKEN_TYPES, UINT32, Bound, Glue

SLOTS = c_type("const Slot *")
ADDRESS_OF = Primitive("_address_of(items: address, index: int) -> address", "&{0}[{1}]")
FIRST_ITEM = Primitive("_first_item(items: address, slot: address) -> address", "&{0}[{1}->first]")
READ = {x: Primitive(f"_read(span: address) -> {x}", f"token_{x}(m, {{0}}->start, {{0}}->end)") for x in TOKEN_TYPES}
NOTHING, MISSING, TOKEN_KINDS, FIRST_VALUE = 0, 1, {"int": 2, "float": 3, "str": 4}, 5


class StreamBuilder(ParseBuilder):
    def __init__(self, unit: Unit, spec: Spec) -> None:
        super().__init__(unit, spec)
        actions = self.run.actions
        valued = (bound.action for bound in actions.values() if bound.signature.gives_value)
        self.kinds: dict[Action, int] = {action: kind for kind, action in enumerate(valued, FIRST_VALUE)}
        # A child with no value leaves no item, unless a `?rule` with an action has to count its children.
        self.keeps_all = any(
            each.collapses and each.key in actions and self._is_sometimes_single(each)
            for each in self.spec.grammar.productions
        )
        self._binders: dict[Bound, Procedure] = {}
        members = " ".join(
            f"{unit.layout.c_type(each.function.result.type)} v{kind};" for each, kind in self.kinds.items()
        )
        unit.declarations += [
            f"typedef struct {{ uint32_t kind; union {{ struct {{ uint32_t start, end; }}; {members} }}; }} Item;",
            f"#define IS_MISSING(item) ((item).kind == {MISSING})",
        ]

    def reduce(self, production: Production) -> str:
        bound = self.run.actions.get(production.key)
        is_single = production.collapses and self.run.shapes.counts(production) == {1}
        children = self.fixed_children(self.run, production) if bound and not is_single and not self.keeps_all else None
        if bound and children is not None:
            return self._give(bound, self._fixed_call(bound, production, children), "top, items, start")
        tokens = " ".join(
            f"items[{slot}.first] = (Item){{{TOKEN_KINDS[self.token_type(symbol.name)]}, "
            f".start = {slot}.start, .end = {slot}.end}};"
            for symbol, slot in self.kept_tokens(production)
        )
        if is_single:
            return f"{tokens} DROP_MISSING(first);" if self.has_gapped_child(self.run, production) else tokens
        tokens += self.placing_missing(self.run, production)
        if production.is_spliced:
            return tokens
        unless_single = self.unless_single(self.run, production)
        if not bound:
            return f"{tokens} {unless_single} count = first + pass_on(m, items + first, count - first);"
        if bound not in self._binders:
            self._binders[bound] = binder(self.module, bound, self, MOVE_UNLESS_EMPTY)
        call = self._give(bound, self._binders[bound], "items + first, count - first, start")
        condition = unless_single if production.collapses and self.keeps_all else ""
        return f"{tokens} {condition} {{ move_to(m, start); {call} }}"

    def accept(self) -> str:
        keeping = self.keeping_value(ITEMS, "items")
        return f"if (count && items->kind > {MISSING}) {keeping}" if keeping else "if (count) drop(m, items);"

    def finish(self) -> None:
        define, release = self.unit.define, self.unit.layout.release
        drops = (
            f"case {kind}: {release(each.function.result.type, f'item->v{kind}')} break;"
            for each, kind in self.kinds.items()
        )
        define("static", "void", "drop", "Machine *m, const Item *item", "switch (item->kind) {", *drops, "}")
        define(
            *("static", "uint32_t", "pass_on", "Machine *m, Item *children, Int count"),
            "Int valued = 0;",
            f"for (Int i = 0; i < count; i++) if (children[i].kind != {NOTHING}) children[valued++] = children[i];",
            "if (valued == 1) return 1;",
            "for (Int i = 0; i < valued; i++) drop(m, children + i);",
            f"children->kind = {NOTHING}; return {self.keeps_all:d};",
        )
        define_generated(self.unit, "parse_program", "if (!m->is_parsed) parse(m, 0);")
        define_generated(self.unit, "prepare_program", "m->is_speculating = !m->is_parsed;")
        define_generated(self.unit, "run_program", "parse(m, 1);")
        define_generated(self.unit, "run_node", params="Machine *m, uint32_t node")
        for evaluator in self.module.evaluators[1:]:  # There are no Blocks, so none of these is ever called.
            result = self.unit.layout.c_type(evaluator.wanted)
            define("static", result, self.unit.evaluator(evaluator), "Machine *m, uint32_t node", "unforeseen(m);")

    def missing_item(self, kind: ChildKind) -> str | None:
        """Only a Block would take a child that has no value."""
        return f"(Item){{{MISSING}}}" if kind.has_value else None

    def is_kind(self, kind: ChildKind, child: str) -> str:
        if kind.is_missing:
            return f"IS_MISSING({child})" if kind.has_value else "0"
        return f"{child}.kind > {MISSING}" if kind.has_value else f"{child}.kind == {NOTHING}"

    def child(self, glue: Glue, items: Operand, index: Operand) -> Operand:
        return glue.apply(ADDRESS_OF, items, index, gives=ITEMS)

    def pass_over(self, glue: Glue, child: Operand) -> None:
        """It has run already, and has no value."""

    def take(self, glue: Glue, intake: Intake, child: Operand) -> Operand:
        value, taken = Register(intake.slot.type), BasicBlock()
        for source in intake.sources[:-1]:
            with glue.when(glue.test(f"{{0}}->kind == {self._kind(source)}", child)):
                glue.assign(value, self._value(glue, intake, source, child))
                glue.end("jump", successors=[taken])
        for source in intake.sources[-1:]:
            glue.assign(value, self._value(glue, intake, source, child))
        glue.enter(taken)
        return value

    def _kind(self, source: Source) -> int:
        return self.kinds[source.action] if source.action else TOKEN_KINDS[source.token]

    def _value(self, glue: Glue, intake: Intake, source: Source, child: Operand) -> Operand:
        """A token is read now. An action's value has been waiting, and its reference is taken over."""
        if source.action:
            taking = Primitive("_take(item: address) -> any", f"{{0}}->v{self._kind(source)}")
            value = glue.apply(taking, child, gives=source.action.function.result.type)
        else:
            read = intake.conversion or source.token
            value = glue.apply(READ[read], child, gives=TOKEN_TYPES[read])
        return glue.annotated(value, intake.conversion, intake.slot.type)

    def _fixed_call(self, bound: Bound, production: Production, children: list[Child]) -> Procedure:
        name = f"reduce_{bound.action.function.name}"
        glue = Glue(self.module, name, bound.result, "INLINE", top=SLOTS, items=ITEMS, start=UINT32)
        (top, items, start), values = glue.params, []
        glue.apply(MOVE_UNLESS_EMPTY if self.may_be_empty(production) else MOVE, start)
        for symbol, depth, position in children:
            if position is None:
                continue
            slot, intake = glue.apply(ADDRESS_OF, top, depth, gives=SLOTS), bound.action.intakes[position]
            if symbol.is_terminal:
                value = self._value(glue, intake, Source(self.token_type(symbol.name)), slot)
            else:
                value = self.take(glue, intake, glue.apply(FIRST_ITEM, items, slot, gives=ITEMS))
            values.append((position, value))
        return glue.finish_with_action(bound, glue.arguments(bound, values))

    def _is_sometimes_single(self, production: Production) -> bool:
        counts = self.run.shapes.counts(production)
        return 1 in counts and len(counts) > 1

    def _give(self, bound: Bound, procedure: Procedure, args: str) -> str:
        """C that calls an action by way of a procedure, and leaves its value as an item."""
        work = f"{self.unit.layout.c_type(bound.result)} r = {self.unit.entry(procedure)}(m, {args});"
        if self.module.effects.of_calling(bound.action.function).may_raise:
            work += " if (UNLIKELY(m->raised.tag)) leave_parser(m);"
        if kind := self.kinds.get(bound.action):
            return f"{work} count = first + 1; items[first].kind = {kind}; items[first].v{kind} = r;"
        return (
            f"{work} count = first + 1; items[first].kind = {NOTHING};" if self.keeps_all else f"{work} count = first;"
        )
