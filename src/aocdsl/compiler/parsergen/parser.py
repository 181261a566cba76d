"""Writing Lark's LALR tables as C: a label for each state and each production, or for a large grammar, data.

What a reduction does is up to a `ParseBuilder`: it runs the action there and then, or adds a node to a tree.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from ...grammar.productions import ACCEPT, Production, Symbol
from ...support.errors import LanguageError
from ..cgen.layout import c_bytes
from .builder import ParseBuilder
from .lexers import NO_TOKEN, Lexers
from .tables import listed

MOST_CASES = 4  # For more tokens than this, a table is quicker to compile and to run.
MOST_STATES_TO_INLINE = 40
MOST_STATES_AS_LABELS = 150  # A larger parser goes by tables, which take twice as long but cost the compiler nothing.
MOST_MOVES = 8_000_000  # States times symbols. The C compiler would need gigabytes for a larger table.
WEIGHT_OF_A_REDUCTION = 15
# What is parsed: a text, its size, the position of its start, and the parser's first state. See `runtime/texts.h`.
ONLY_THE_PROGRAM = "const Byte *text = m->text; Int size = m->text_size; enum { base, first_state = 0 };"
ANY_TEXT = """Int base = m->texts.start, first_state = base ? m->texts.state : 0;
const Byte *text = base ? m->texts.bytes : m->text; Int size = base ? m->texts.size : m->text_size;"""
REDUCING = "Machine *m, Slot *top, Item *items, uint32_t start, uint32_t end, uint32_t first, uint32_t count"


class ParserWriter:
    def __init__(self, builder: ParseBuilder) -> None:
        self.unit, self.builder, self.grammar = builder.unit, builder, builder.spec.grammar
        self.tables = self.grammar.tables
        self.is_tabled = len(self.tables.moves) > MOST_STATES_AS_LABELS
        self.lexers = Lexers(self.unit, self.grammar, self.is_tabled)
        self.entered_by = {move: symbol for moves in self.tables.moves for symbol, move in moves.items() if move > 0}
        # A terminal that any production keeps has a place among the children until its production is known.
        self.placed = {each.name for rule in self.grammar.productions for each in rule.children if each.is_terminal}
        self.leading = {symbol.name for each in self.grammar.productions for symbol in self._leaders(each)}

    def write(self) -> None:
        """Define `parse(m, is_live)`. When it is not live, it only checks the syntax."""
        states = range(len(self.tables.moves))
        reading = [state for state in states if state in self.grammar.lexers]
        names = self.lexers.write([self.grammar.lexers[state] for state in reading])
        lexer_of = {state: names[self.grammar.lexers[state]] for state in reading}
        used = {self.grammar.productions[~move] for moves in self.tables.moves for move in moves.values() if move < 0}
        moving = self._by_tables if self.is_tabled else self._by_labels
        most_missing = max(len(each.missing) for each in used)
        self.unit.define(
            *("GENERATED", "SHARED void", "parse", "Machine *m, int is_live"),
            # Between two checks the stacks can grow by at most one entry for each state, and its missing children.
            f"enum {{ SLACK = {(len(states) + 2) * (1 + most_missing)} }};",
            ANY_TEXT if self.builder.spec.parses else ONLY_THE_PROGRAM,
            "Scanner scanner = {text, text + size, text, text, text, m}, *s = &scanner;",
            "Slot *top = NULL, *slots_end = NULL; Item *items = NULL;",
            "uint32_t count = 0, items_end = 0; int token = 0;",
            self.lexers.indenter(),
            "MAKE_ROOM(); *top = (Slot){first_state, .end = base};",
            *moving([lexer_of.get(state) for state in states], sorted(used)),
            "mismatch: if (base) return (void)(m->texts.mismatch = s->start - s->text);",
            "mismatch(m, top, s->start - s->text, s->start == s->end ? s->previous - s->text : -1, token);",
            f"accept: m->is_parsed = 1; if (is_live) {{ {self.builder.accept()} }}",
        )
        self._write_scan(lexer_of)

    def _write_scan(self, lexer_of: dict[int, str]) -> None:
        """Define `scan`, which gives the tokens to the parser of `runtime/lark_trees.h`."""
        cases = defaultdict(list)
        for state, lexer in lexer_of.items():
            cases[lexer].append(f"case {state}:")
        self.unit.define(
            *("GENERATED", "SHARED __attribute__((cold)) void", "scan", "Machine *m, LarkTree *tree"),
            "Scanner scanner = {m->text, m->text + m->text_size, m->text, m->text, m->text, m}, *s = &scanner;",
            self.lexers.indenter(),
            "for (int state = 0, token = 0; state >= 0;",
            "state = take_token(tree, token, s->start - s->text, s->next - s->text)) switch (state) {",
            *(f"{' '.join(states)} {self.lexers.call(lexer)} break;" for lexer, states in cases.items()),
            "}",
        )

    def _by_tables(self, lexers: list[str | None], used: list[Production]) -> list[str]:
        rules = sorted({production.rule for production in used})
        columns = {name: number for number, name in enumerate([None, *self.lexers.numbers, *rules])}
        if len(self.tables.moves) * len(columns) > MOST_MOVES:
            raise LanguageError("the grammar needs too large a table", self.grammar.place_of("start"))
        moves = listed(listed(moves.get(name or "", "NO_MOVE") for name in columns) for moves in self.tables.moves)
        rows = (
            f"[{each.number}] = {listed([len(each.symbols), columns[each.rule], self._reducer(each) or 0])}"
            for each in used
        )
        return [
            f"static const int moves[][{len(columns)}] = {moves};",
            f"static const struct {{ int size, column; uint32_t (*reduce)({REDUCING}); }} rules[] = {listed(rows)};",
            f"static int (*const lexers[])(Scanner *) = {listed(each or 0 for each in lexers)};",
            f"static const Byte is_placed[] = {listed(int(name in self.placed) for name in self.lexers.numbers)};",
            f"shifted: {self.lexers.call('lexers[top->state]')}",
            "reduced: CHECK_ROOM();",
            f"int move = moves[top->state][token - {NO_TOKEN}];",
            "while (move < 0 && move != NO_MOVE && rules[~move].size == 1 && !rules[~move].reduce && !m->must_stop)",
            f"move = moves[top->state = moves[top[-1].state][rules[~move].column]][token - {NO_TOKEN}];",
            "if (move > 0) {",
            "*++top = (Slot){move, base + (s->start - s->text), base + (s->next - s->text), count};",
            "count += is_live && is_placed[token]; goto shifted; }",
            "if (move == NO_MOVE) goto mismatch;",
            "if (move == ACCEPT) goto accept;",
            "top -= rules[~move].size;",
            "uint32_t end = cover(top, rules[~move].size, count);",
            "if (is_live && rules[~move].reduce)",
            "count = rules[~move].reduce(m, top, items, top[1].start, end, top[1].first, count);",
            "top[1].state = moves[top->state][rules[~move].column], top[1].end = end, top++; goto reduced;",
        ]

    def _by_labels(self, lexers: list[str | None], used: list[Production]) -> list[str]:
        return [
            *(f"if (first_state == {state}) goto s{state};" for state in range(1, len(self.grammar.options.starts))),
            *(line for state, lexer in enumerate(lexers) for line in self._state(state, lexer)),
            *(line for production in used for line in self._reduction(production)),
            *(line for rule in sorted({production.rule for production in used}) for line in self._goto(rule)),
        ]

    def _state(self, state: int, lexer: str | None) -> list[str]:
        """Push the symbol that led here, read a token if that was one, and branch on the token."""
        lines = [f"s{state}:", "CHECK_ROOM();" if state in self._loop_heads else ""]
        symbol = self.entered_by.get(state)
        if lexer and (symbol in self.placed or symbol in self.leading or (symbol and self.unit.module.uses_here)):
            span = "base + (s->start - s->text), base + (s->next - s->text)"
            lines.append(f"*++top = (Slot){{{state}, {span}, count}};")
            lines.append("count += is_live;" if symbol in self.placed else "")
        elif symbol:  # A reduction has left the rest of the slot as it should be, and mere punctuation needs no more.
            lines.append(f"(++top)->state = {state};")
        if lexer:
            lines.append(self.lexers.call(lexer))
        return [*lines, *self._branch(state)]

    def _branch(self, state: int) -> list[str]:
        numbers, moves = self.lexers.numbers, self.tables.moves[state]
        if len(only := set(moves.values())) == 1 and (move := only.pop()) < 0:
            return [f"goto {_label(move)};"]  # A wrong token is met in the next state, which expects just the same.
        targets = {name: _label(move) for name, move in moves.items() if name in numbers}
        by_target = defaultdict(list)
        for name, target in targets.items():
            by_target[target].append(numbers[name])
        lines, cases = [], []
        for target, tokens in by_target.items():
            if len(tokens) > MOST_CASES:
                members = c_bytes(bytes(token in tokens for token in range(NO_TOKEN, len(numbers))))
                lines.append(f"if ({members}[token - {NO_TOKEN}]) goto {target};")
            else:
                cases.append(f"{' '.join(f'case {token}:' for token in tokens)} goto {target};")
        return [*lines, f"switch (token) {{ {' '.join(cases)} default: goto mismatch; }}"]

    def _reduction(self, production: Production) -> list[str]:
        """The rule takes over the slot of its first symbol."""
        size = len(production.symbols)
        taking = f"top -= {size};" if size else "top[1] = (Slot){0, NO_START, top->end, count};"
        lines = [f"r{production.number}:", taking]
        for nth in range(2, len(self._leaders(production)) + 1):
            lines.append(f"top[1].start = earlier(top[1].start, top[{nth}].start);")
        end = "0" if size else "top->end"
        for nth in range(1, size + 1) if self.unit.module.uses_here else ():
            end = f"later(top[{nth}].end, {end})"
        if reducer := self._reducer(production):
            arguments = f"m, top, items, top[1].start, {end}, top[1].first, count"
            lines.append(f"if (is_live) count = {reducer}({arguments});")
        return [
            *lines,
            f"top[1].end = {end};" if self.unit.module.uses_here and size > 1 else "",
            "CHECK_ITEMS();" if production.is_spliced and size > 1 else "",
            f"goto g{self._rule_numbers[production.rule]};",
        ]

    def _leaders(self, production: Production) -> tuple[Symbol, ...]:
        """The symbols that a production's text may start with."""
        solid = (nth for nth, each in enumerate(production.symbols, 1) if each.name not in self.builder.empty_rules)
        return production.symbols[: next(solid, None)]

    def _reducer(self, production: Production) -> str | None:
        """A reduction's work as a function. The compiler's time grows faster than a function, so few are inlined."""
        work = [self.builder.reduce(production)]
        for nth, symbol in reversed(list(enumerate(production.symbols, 1))):
            if symbol.is_terminal and symbol.name in self.placed and not symbol.kept:
                work.insert(-1, f"DROP_PLACE({nth}, {len(production.symbols)});")
        linkage = "INLINE" if len(self.tables.moves) <= MOST_STATES_TO_INLINE else "OUTLINE"

        def write(name: str) -> None:
            self.unit.define(linkage, "uint32_t", name, REDUCING, *work, "return count;", weight=WEIGHT_OF_A_REDUCTION)

        return self.unit.symbol(tuple(work), "reduce", write) if any(work) else None

    def _goto(self, rule: str) -> list[str]:
        sources = defaultdict(list)
        for state, moves in enumerate(self.tables.moves):
            if rule in moves:
                sources[moves[rule]].append(state)
        *others, commonest = sorted(sources, key=lambda target: len(sources[target]))
        cases = (f"{' '.join(f'case {state}:' for state in sources[target])} goto s{target};" for target in others)
        return [f"g{self._rule_numbers[rule]}: switch (top->state) {{ {' '.join(cases)} default: goto s{commonest}; }}"]

    @cached_property
    def _rule_numbers(self) -> dict[str, int]:
        return {production.rule: production.number for production in self.grammar.productions}

    @cached_property
    def _loop_heads(self) -> set[int]:
        """The states that check the stacks. Every cycle has one, since it must step down in number somewhere."""
        forward = [[move for move in moves.values() if move > 0] for moves in self.tables.moves]
        remaining = set(range(len(forward)))
        while leaves := {state for state in remaining if not remaining.intersection(forward[state])}:
            remaining -= leaves
        return {target for state in remaining for target in forward[state] if target <= state and target in remaining}


def _label(move: int) -> str:
    return "accept" if move == ACCEPT else f"s{move}" if move > 0 else f"r{~move}"
