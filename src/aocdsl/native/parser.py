"""Writing Lark's LALR tables as C, a label for each state and each production.

What a reduction does is up to a `Builder`: it runs the action there and then, or adds a node to a tree.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from ..language.productions import END, Production, Symbol
from .builder import Builder
from .lexers import Lexers
from .unit import Unit


class ParserWriter:
    def __init__(self, unit: Unit, builder: Builder) -> None:
        self.unit, self.builder = unit, builder
        self.grammar = unit.spec.grammar
        self.tables = self.grammar.tables
        self.lexers = Lexers(unit, self.grammar)
        self.entered_by = {
            move: symbol for moves in self.tables.moves for symbol, move in moves.items() if isinstance(move, int)
        }
        # A terminal that any production keeps has a place among the children until its production is known.
        self.placed = {each.name for rule in self.grammar.productions for each in rule.children if each.is_terminal}

    def write(self) -> None:
        """Define `parse(m, is_live)`. When it is not live, it only checks the syntax."""
        states = range(len(self.tables.moves))
        reading = [state for state in states if state == 0 or self.entered_by[state] in self.grammar.terminals]
        names = self.lexers.write([self.grammar.lexers[state] for state in reading])
        lexer_of = {state: names[self.grammar.lexers[state]] for state in reading}
        used = {move for moves in self.tables.moves for move in moves.values() if isinstance(move, Production)}
        self.unit.define(
            "HOT void parse(Machine *m, int is_live)",
            # Between two checks the stacks can grow by at most one entry for each state.
            f"enum {{ SLACK = {len(states) + 2} }};",
            "Scanner scanner = {m->text, m->text + m->text_size, m->text, m->text}, *s = &scanner;",
            "Slot *top = NULL, *slots_end = NULL; Item *items = NULL;",
            "uint32_t count = 0, items_end = 0, start = NO_START, first = 0; int token = 0;",
            "MAKE_ROOM(); *top = (Slot){0};",
            *(line for state in states for line in self._state(state, lexer_of.get(state))),
            *(line for production in sorted(used) for line in self._reduction(production)),
            *(line for rule in sorted({production.rule for production in used}) for line in self._goto(rule)),
            f"mismatch: mismatch(m, top, s->start - s->text, token == {self.lexers.numbers[END]} ? s->previous - s->text : -1);",
            f"accept: m->is_parsed = 1; if (is_live) {{ {self.builder.accept()} }}",
        )

    def _state(self, state: int, lexer: str | None) -> list[str]:
        lines = [f"s{state}:"]
        if state in self._loop_heads:
            lines.append("CHECK_ROOM();")
        if state and lexer:
            lines.append(f"*++top = (Slot){{{state}, s->start - s->text, s->next - s->text, count}};")
            lines.append("count += is_live;" if self.entered_by[state] in self.placed else "")
        elif state:
            lines.append(f"*++top = (Slot){{{state}, start, 0, first}};")
        if lexer:
            lines.append(f"token = {lexer}(s);")
        if state == self.tables.final:
            lines.append(f"if (token == {self.lexers.numbers[END]}) goto accept;")
        by_target = defaultdict(list)
        for symbol, move in self.tables.moves[state].items():
            if symbol in self.lexers.numbers:
                by_target[f"s{move}" if isinstance(move, int) else f"r{move.number}"].append(
                    self.lexers.numbers[symbol]
                )
        cases = (f"{' '.join(f'case {n}:' for n in tokens)} goto {target};" for target, tokens in by_target.items())
        return [*lines, f"switch (token) {{ {' '.join(cases)} default: goto mismatch; }}"]

    def _reduction(self, production: Production) -> list[str]:
        symbols = production.symbols
        start = "NO_START"
        for index in reversed(range(len(symbols))):
            start = (
                f"earlier(top[{index + 1}].start, {start})"
                if self._may_be_empty(symbols[index])
                else f"top[{index + 1}].start"
            )
        work = [self.builder.reduce(production)]
        for index, symbol in enumerate(symbols):  # Places that this production turns out not to keep.
            if symbol.is_terminal and symbol.name in self.placed and not symbol.kept:
                work.insert(0, f"DROP_PLACE({index + 1}, {len(symbols)});")
        return [
            f"r{production.number}: top -= {len(symbols)}; start = {start}; first = {'top[1].first' if symbols else 'count'};",
            f"if (is_live) {{ {' '.join(work)} }}",
            f"{'CHECK_ROOM(); ' * production.is_spliced}goto g{self._rule_numbers[production.rule]};",
        ]

    def _goto(self, rule: str) -> list[str]:
        sources = defaultdict(list)
        for state, moves in enumerate(self.tables.moves):
            if rule in moves:
                sources[moves[rule]].append(state)
        *others, commonest = sorted(sources, key=lambda target: len(sources[target]))
        cases = (f"{' '.join(f'case {state}:' for state in sources[target])} goto s{target};" for target in others)
        return [f"g{self._rule_numbers[rule]}: switch (top->state) {{ {' '.join(cases)} default: goto s{commonest}; }}"]

    def _may_be_empty(self, symbol: Symbol) -> bool:
        return symbol.name in self.builder.empty_rules

    @cached_property
    def _rule_numbers(self) -> dict[str, int]:
        return {production.rule: production.number for production in self.grammar.productions}

    @cached_property
    def _loop_heads(self) -> set[int]:
        """States of which every cycle has one, so that only they need check the stacks: a cycle must step down somewhere."""
        forward = [[move for move in moves.values() if isinstance(move, int)] for moves in self.tables.moves]
        remaining = set(range(len(forward)))
        while leaves := {state for state in remaining if not remaining.intersection(forward[state])}:
            remaining -= leaves
        return {target for state in remaining for target in forward[state] if target <= state and target in remaining}
