"""Running actions during the parse, for languages that never go back: no Block and no `pc`.

An LR parser reduces children first, left to right, which is the VM's own order. No tree is built, so memory does not
grow with the program. A rerun parses again.
"""

from __future__ import annotations

from ..grammar.productions import Production
from ..ir.effects import UNBOUNDED
from ..ir.types import NONE, Type, fits
from ..language.shapes import Origin
from .builder import TOKEN_TYPES, UNLESS_SINGLE, Builder, Child
from .layout import has_value
from .unit import Unit

NOTHING, TOKEN, FIRST_VALUE = range(3)


class Streaming(Builder):
    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        actions = self.spec.actions
        returned = dict.fromkeys(each.function.returns for each in actions.values() if has_value(each.function.returns))
        self.kinds = {type_: kind for kind, type_ in enumerate(returned, FIRST_VALUE)}
        # A child with no value leaves no item, unless a `?rule` with an action has to count its children.
        self.keeps_all = any(
            each.collapses and each.key in actions and self._is_sometimes_single(each)
            for each in self.spec.grammar.productions
        )

    def declarations(self) -> list[str]:
        members = " ".join(f"{self.layout.c_type(type_)} v{kind};" for type_, kind in self.kinds.items())
        return [f"typedef struct {{ uint32_t kind; union {{ struct {{ uint32_t start, end; }}; {members} }}; }} Item;"]

    def reduce(self, production: Production) -> str:
        action = self.spec.actions.get(production.key)
        is_single = production.collapses and self.spec.shapes.counts(production) == {1}
        children = self.fixed_children(production, action) if action and not is_single and not self.keeps_all else None
        if action and children is not None:
            values = [self._value(child, child.wanted) for child in children if child.wanted]
            lines = self.call(action, values, "")
            return " ".join([self.set_move(production), *lines, self._give(action.function.returns)])
        tokens = " ".join(
            f"items[{slot}.first] = (Item){{{TOKEN}, .start = {slot}.start, .end = {slot}.end}};"
            for _, slot in self.kept_tokens(production)
        )
        if production.is_spliced or is_single:
            return tokens
        if not action:
            return f"{tokens} {UNLESS_SINGLE} count = first + pass_on(m, items + first, count - first);"
        returns = action.function.returns
        binding = f"{self.binder(production.key)}(m, items + first, count - first, start)"
        call = f"move_to(m, start); {self.layout.keeping(returns, binding)} {self._give(returns)}"
        condition = UNLESS_SINGLE if production.collapses and self.keeps_all else ""
        return f"{tokens} {condition} {{ {call} }}"

    def accept(self) -> str:
        return "if (count) drop(m, items);"

    def finish(self) -> None:
        define = self.unit.define
        drops = [
            f"case {kind}: {self.layout.release(type_, f'item->v{kind}')} break;" for type_, kind in self.kinds.items()
        ]
        define("static void drop(Machine *m, const Item *item)", "switch (item->kind) {", *drops, "}")
        define(
            "static uint32_t pass_on(Machine *m, Item *children, Int count)",
            "Int valued = 0;",
            f"for (Int i = 0; i < count; i++) if (children[i].kind != {NOTHING}) children[valued++] = children[i];",
            "if (valued == 1) return 1;",
            "for (Int i = 0; i < valued; i++) drop(m, children + i);",
            f"children->kind = {NOTHING}; return {self.keeps_all:d};",
        )
        check = "parse_program(m);" if self._must_check_syntax_first() else ""
        define("static void parse_program(Machine *m)", "if (!m->is_parsed) parse(m, 0);")
        define("static void run_program(Machine *m)", check, "parse(m, 1);")
        define("static void run_node(Machine *m, uint32_t node)")

    def pass_over(self, child: str) -> str:
        return f"if ({child}.kind == {NOTHING}) continue;" if self.keeps_all else ""

    def take(self, child: str, wanted: Type) -> str:
        def write(name: str) -> None:
            cases = [
                f"if (item->kind == {kind}) return {self.unit.conversion(type_, wanted, f'item->v{kind}')};"
                for type_, kind in self.kinds.items()
                if fits(type_, wanted)
            ]
            token = f"return token_{TOKEN_TYPES[wanted]}(m, item->start, item->end);" if wanted in TOKEN_TYPES else ""
            header = f"INLINE {self.layout.c_type(wanted)} {name}(Machine *m, const Item *item)"
            self.unit.define(header, *cases, token or "__builtin_unreachable();")

        return f"{self.unit.once(('take', wanted), 'take', write)}(m, &{child})"

    def _must_check_syntax_first(self) -> bool:
        """The VM parses a whole program before it runs any. That shows only if running prints, halts or may not end."""
        spec = self.spec
        if spec.action_facts & {"run_emit", "run_halt", UNBOUNDED}:
            return True
        reached = (each for action in spec.actions.values() for each in spec.effects.reach(action.function))
        return spec.can_nest and any(map(spec.effects.is_recursive, reached))

    def _is_sometimes_single(self, production: Production) -> bool:
        counts = self.spec.shapes.counts(production)
        return 1 in counts and len(counts) > 1

    def _value(self, child: Child, wanted: Type) -> str:
        if child.symbol.is_terminal:
            return f"token_{TOKEN_TYPES[wanted]}(m, {child.slot}.start, {child.slot}.end)"
        item = f"items[{child.slot}.first]"
        origins: set[Origin] = self.spec.shapes.origins(child.symbol)
        given, *others = {self.gives(origin) for origin in origins}
        if others or given == NONE:
            return self.take(item, wanted)
        return self.unit.conversion(given, wanted, f"{item}.v{self.kinds[given]}")

    def _give(self, returns: Type) -> str:
        if kind := self.kinds.get(returns):
            return f"count = first + 1; items[first].kind = {kind}; items[first].v{kind} = r;"
        return f"count = first + 1; items[first].kind = {NOTHING};" if self.keeps_all else "count = first;"
