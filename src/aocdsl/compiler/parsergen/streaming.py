"""Running actions during the parse, for languages that never go back: no Block and no `pc`.

An LR parser reduces children first, left to right, which is the VM's own order. No tree is built, so memory does not
grow with the program. A rerun parses again. The syntax is checked apart only if need be: see `check_syntax`.
"""

from __future__ import annotations

from ...grammar.productions import Production
from ...language.signature import ChildKind
from ..cgen.frame import Frame, Value
from ..cgen.unit import Unit
from ..typed.primitives import Effect
from ..typed.program import Action, Intake
from .builder import TOKEN_TYPES, Bound, Builder, Call, Child, annotated

NOTHING, MISSING, TOKEN_KINDS, FIRST_VALUE = 0, 1, {"int": 2, "float": 3, "str": 4}, 5


class Streaming(Builder):
    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        actions = self.run.actions
        valued = (bound.action for bound in actions.values() if bound.signature.gives_value)
        self.kinds: dict[Action, int] = {action: kind for kind, action in enumerate(valued, FIRST_VALUE)}
        # A child with no value leaves no item, unless a `?rule` with an action has to count its children.
        self.keeps_all = any(
            each.collapses and each.key in actions and self._is_sometimes_single(each)
            for each in self.spec.grammar.productions
        )

    def declarations(self) -> list[str]:
        members = " ".join(
            f"{self.layout.c_type(each.function.result.type)} v{kind};" for each, kind in self.kinds.items()
        )
        return [
            f"typedef struct {{ uint32_t kind; union {{ struct {{ uint32_t start, end; }}; {members} }}; }} Item;",
            f"#define IS_MISSING(item) ((item).kind == {MISSING})",
        ]

    def reduce(self, production: Production) -> str:
        bound = self.run.actions.get(production.key)
        is_single = production.collapses and self.run.shapes.counts(production) == {1}
        children = self.fixed_children(self.run, production) if bound and not is_single and not self.keeps_all else None
        if bound and children is not None:
            return self._give(bound, f"{self._fixed_call(bound, production, children)}(m, top, items, start)")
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
        call = self._give(bound, f"{self.binder(bound, 'move_to(m, start);')}(m, items + first, count - first, start)")
        condition = unless_single if production.collapses and self.keeps_all else ""
        return f"{tokens} {condition} {{ move_to(m, start); {call} }}"

    def accept(self) -> str:
        return "if (count) drop(m, items);"

    def finish(self) -> None:
        define, release = self.unit.define, self.layout.release
        drops = (
            f"case {kind}: {release(each.function.result.type, f'item->v{kind}')} break;"
            for each, kind in self.kinds.items()
        )
        define("static void drop(Machine *m, const Item *item)", "switch (item->kind) {", *drops, "}")
        define(
            "static uint32_t pass_on(Machine *m, Item *children, Int count)",
            "Int valued = 0;",
            f"for (Int i = 0; i < count; i++) if (children[i].kind != {NOTHING}) children[valued++] = children[i];",
            "if (valued == 1) return 1;",
            "for (Int i = 0; i < valued; i++) drop(m, children + i);",
            f"children->kind = {NOTHING}; return {self.keeps_all:d};",
        )
        define("static void parse_program(Machine *m)", "if (!m->is_parsed) parse(m, 0);")
        define("static void prepare_program(Machine *m)", "m->is_speculating = !m->is_parsed;")
        define("static void run_program(Machine *m)", "parse(m, 1);")
        define("static void run_node(Machine *m, uint32_t node)")
        for name, giver in self.unit.givers.items():
            define(f"static {self.layout.c_type(giver.wanted)} {name}(Machine *m, uint32_t node)", "unforeseen(m);")

    def missing_item(self, kind: ChildKind) -> str | None:
        """Only a Block would take a child that has no value."""
        return f"(Item){{{MISSING}}}" if kind.has_value else None

    def is_kind(self, kind: ChildKind, child: str) -> str:
        if kind.is_missing:
            return f"IS_MISSING({child})" if kind.has_value else "0"
        return f"{child}.kind > {MISSING}" if kind.has_value else f"{child}.kind == {NOTHING}"

    def pass_over(self, call: Call, child: str) -> None:
        pass

    def take(self, call: Call, position: int, child: str) -> None:
        sources = call.action.intakes[position].sources
        for index, source in enumerate(sources):
            kind = self.kinds[source.action] if source.action else TOKEN_KINDS[source.token]
            with call.frame.scope(
                f"{'else ' * bool(index)}{f'if ({child}.kind == {kind})' * (index < len(sources) - 1)}"
            ):
                if source.action:
                    self._fill(call, position, Value(f"{child}.v{kind}", source.action.function.result.type))
                else:
                    self._fill_from_token(call, position, source.token, child)

    def _fill(self, call: Call, position: int, owned: Value) -> None:
        def value(frame: Frame, intake: Intake) -> Value:
            return annotated(
                frame, frame.hold(frame.temporary(owned.type, owned.code)), intake.conversion, intake.slot.type
            )

        call.fill(position, value)

    def _fill_from_token(self, call: Call, position: int, token: str, span: str) -> None:
        read = call.signature.conversions[position] or token
        self._fill(call, position, Value(f"token_{read}(m, {span}.start, {span}.end)", TOKEN_TYPES[read]))

    def _fixed_call(self, bound: Bound, production: Production, children: list[Child]) -> str:
        def write(name: str) -> None:
            call = Call(self.unit, bound, str(sum(child.position == bound.signature.fixed for child in children)))
            call.frame.line("move_to(m, start);" if self.may_be_empty(production) else "m->at = start;")
            for symbol, slot, position in children:
                if position is not None and symbol.is_terminal:
                    self._fill_from_token(call, position, self.token_type(symbol.name), slot)
                elif position is not None:
                    self.take(call, position, f"items[{slot}.first]")
            self.fill_defaults(call, (child.position for child in children))
            arguments = "Machine *m, const Slot *top, const Item *items, uint32_t start"
            self.unit.define(f"INLINE {self.layout.c_type(bound.result)} {name}({arguments})", *call.lines(""))

        return self.unit.once(("call", production.number), "F", write)

    def _is_sometimes_single(self, production: Production) -> bool:
        counts = self.run.shapes.counts(production)
        return 1 in counts and len(counts) > 1

    def _give(self, bound: Bound, call: str) -> str:
        work = f"{self.layout.c_type(bound.result)} r = {call};"
        work += " if (UNLIKELY(m->raised.tag)) leave_parser(m);" * (
            Effect.RAISES in self.unit.effects.of(bound.action.function)
        )
        if kind := self.kinds.get(bound.action):
            return f"{work} count = first + 1; items[first].kind = {kind}; items[first].v{kind} = r;"
        return (
            f"{work} count = first + 1; items[first].kind = {NOTHING};" if self.keeps_all else f"{work} count = first;"
        )
