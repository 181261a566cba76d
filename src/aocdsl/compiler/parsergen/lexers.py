"""Writing a grammar's lexers as C: one for each set of terminals that some parser state looks for.

In a small grammar each DFA state is a label, and in a large one a row of a table. The text is followed by a newline or
a NUL, so a label tests for the end only on those two bytes.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from ...grammar.grammar import Grammar
from ...grammar.indentation import TAB_WIDTH, brackets
from ...grammar.productions import END, LINE_START, MISALIGNED, Lexer, Terminal
from ...grammar.syntax_errors import slashed
from ...support.errors import LanguageError
from ..cgen.layout import c_bytes
from ..cgen.unit import Unit
from .regexes import LAST_CODE, MOST_STATES, Characters, Look, Nfa, Step, Test, Untranslatable
from .tables import LexerTable

SENTINELS = (0, ord("\n"))
MOST_STATES_AS_LABELS = 120
MOST_INLINED_STATES = 400  # Counted for each place that reads a token.
MOST_RANGES_IN_A_RUN = 4
MOST_TESTS = 9  # With more ways out of a state than this, a jump through a table is quicker.
NO_TOKEN = -1


class Lexers:
    def __init__(self, unit: Unit, grammar: Grammar, is_tabled: bool) -> None:
        self.unit, self.grammar = unit, grammar
        self.numbers = {name: number for number, name in enumerate(grammar.token_names)}
        self._ignored = {self.numbers[name] for name, terminal in grammar.terminals.items() if terminal.ignored}
        self.nfa, self._has_classes = Nfa(), False
        self.starts = {terminal: self._add(terminal) for terminal in grammar.terminals.values()}
        table = LexerTable(self.nfa, self._classes[0])
        with suppress(Untranslatable):  # It is reported when the lexer is written.
            for lexer in () if is_tabled else dict.fromkeys(grammar.lexers.values()):
                table.start(self._threads(lexer))
        self._table = (
            LexerTable(self.nfa, self._classes[0]) if is_tabled or table.size > MOST_STATES_AS_LABELS else None
        )

    def write(self, uses: list[Lexer]) -> dict[Lexer, str]:
        """Define the lexers that parser states use, and give their names. In a small grammar they are inlined."""
        if self.grammar.options.indent:
            uses = [*uses, self.grammar.lexers[LINE_START]]
        bodies = {lexer: self._body(lexer) for lexer in dict.fromkeys(uses)}
        is_small = sum(line.endswith(":;") for lexer in uses for line in bodies[lexer]) <= MOST_INLINED_STATES
        is_small = is_small and not self.grammar.options.indent and not self._table  # These take a lexer's address.
        names = {lexer: self.unit.symbol(lexer, "lex") for lexer in bodies}
        for lexer, body in bodies.items():
            self.unit.define("INLINE" if is_small else "OUTLINE", "int", names[lexer], "Scanner *s", *body)
        if self._table:
            self.unit.declarations.append(self._table.definition(self._class_table()))
        return names

    def indenter(self) -> str:
        """C that sets up, in the parser, what `call` needs."""
        if not (names := self.grammar.options.indent):
            return ""
        nesting = brackets(self.grammar.terminals)
        changes = ", ".join(str(nesting.get(name, 0)) for name in self.numbers)
        peek = self.unit.symbol(self.grammar.lexers[LINE_START], "lex")
        settings = ", ".join(map(str, [*(self.numbers[name] for name in (*names, MISALIGNED)), TAB_WIDTH, peek]))
        return f"static const int8_t nesting[] = {{{changes}}}; Indenter indenter = {{nesting, {settings}}};"

    def call(self, lexer: str) -> str:
        """C that reads the next token."""
        return f"token = indented(m, s, &indenter, {lexer});" if self.grammar.options.indent else f"token = {lexer}(s);"

    def _add(self, terminal: Terminal) -> int:
        try:
            return self.nfa.add(terminal.regex, self.numbers[terminal.name])
        except (Untranslatable, RecursionError) as problem:
            raise self._obstacle(terminal, str(problem)) from None

    def _threads(self, lexer: Lexer) -> tuple[int, ...]:
        return tuple(self.starts[terminal] for terminal in lexer.terminals)

    def _obstacle(self, terminal: Terminal, problem: str) -> LanguageError:
        return LanguageError(f"the pattern {slashed(terminal.regex)} {problem}", self.grammar.place_of(terminal.name))

    def _body(self, lexer: Lexer) -> list[str]:
        by_number = {self.numbers[terminal.name]: terminal for terminal in lexer.terminals}
        keywords = dict(lexer.keywords)

        def finish(terminal: Terminal) -> str:
            number = self.numbers[terminal.name]
            if terminal.ignored:
                return "goto again;"
            words = keywords.get(terminal.name, ())
            known = "token" if self._table else number
            lines = [f"token = {self._retyper(words)}(s->start, p, {known});" if words else f"token = {known};"]
            for word in (terminal, *words):
                owners = (owner for owner in word.reserved_by if owner != terminal.name)
                lines += [self._unless_longer(word, owner, keywords[owner]) for owner in owners]
            return " ".join([*lines, "s->next = p; return token;"])

        ways = defaultdict(list)
        for number, terminal in by_number.items():
            ways[finish(terminal)].append(number)
        try:
            states = self._automaton(self._threads(lexer), "goto t{};".format)
        except Untranslatable as problem:
            raise self._obstacle(max(lexer.terminals, key=lambda each: len(each.regex)), str(problem)) from None
        return [
            "const Byte *p = s->next, *matched = p; int token;",
            "s->previous = s->start;",
            f"again: s->start = p; token = {NO_TOKEN};",
            *states,
            f"back: {'poll_stop(s->machine); p = matched' if self._table else 'BACK_UP()'}; switch (token) {{",
            *(f"{' '.join(f'case {each}: t{each}:' for each in numbers)} {way}" for way, numbers in ways.items()),
            f"}} return s->start == s->end ? (s->next = s->end, {self.numbers[END]}) : {NO_TOKEN};",
        ]

    def _unless_longer(self, word: Terminal, owner: str, reserved: tuple[Terminal, ...]) -> str:
        """C that gives up a reserved word if it is only the start of a name."""
        match = f"{self._matcher(self.starts[self.grammar.terminals[owner]])}(s->text, s->start, s->end)"
        name = f"s->next = matched; return {self._retyper(reserved)}(s->start, matched, {self.numbers[owner]});"
        return f"if (token == {self.numbers[word.name]} && (matched = {match}) && matched > p) {{ {name} }}"

    def _retyper(self, keywords: tuple[Terminal, ...]) -> str:
        """A function that gives the keyword that a token is, or else `token`."""

        def write(name: str) -> None:
            tests = [f"if ({self._is(word)}) return {self.numbers[word.name]};" for word in keywords]
            self.unit.define(
                "static", "int", name, "const Byte *p, const Byte *end, int token", *tests, "return token;"
            )

        return self.unit.symbol(keywords, "retype", write)

    def _is(self, keyword: Terminal) -> str:
        text = keyword.literal or ""
        data = text.encode("utf-8", "surrogatepass")
        if keyword.is_exact:
            return f"end - p == {len(data)} && !memcmp(p, {c_bytes(data)}, {len(data)})"
        if text and text.isascii():
            return f"end - p >= {len(data)} && is_folded(p, end, {c_bytes(data.lower())}, {len(data)})"
        return f"{self._matcher(self.starts[keyword])}(p, p, end) == end"

    def _matcher(self, start: int) -> str:
        """A function that gives the end of a pattern's match at `p`, or NULL."""

        def write(name: str) -> None:
            self.unit.define(
                *("static", "const Byte *", name, "const Byte *text, const Byte *p, const Byte *end"),
                "Scanner scanner = {.text = text, .end = end}, *s = &scanner; const Byte *matched = NULL; int token;",
                "if (!p) return NULL;",
                *self._automaton((start,), lambda _: "return p;"),
                "back: return matched;",
            )

        return self.unit.symbol(("matcher", start), "match", write)

    def _test(self, look: Look) -> str:
        return f"{self._matcher(look.start)}(s->text, step_back(s->text, p, {look.behind}), s->end)"

    def _automaton(self, threads: tuple[int, ...], finish: Callable[[int], str]) -> list[str]:
        """C that walks `p` along. It does `finish` at a match, or goes to `back` with the last one that it passed."""
        if self._table:
            return [f"matched = walk(&automaton, s->text, p, s->end, {self._table.start(threads)}, &token);"]
        states = [self.nfa.state(threads)]
        numbers = {states[0]: 0}

        def goto(state: Step | Test) -> str:
            if state not in numbers:
                if len(states) > MOST_STATES:
                    raise Untranslatable("needs too large an automaton")
                numbers[state] = len(states)
                states.append(state)
            return f"goto d{numbers[state]};"

        lines = []
        for number, state in enumerate(states):
            lines.append(f"d{number}:;")
            if isinstance(state, Test):
                lines.append(f"if ({self._test(state.look)}) {goto(state.if_true)} else {goto(state.if_false)}")
            else:
                lines += self._step(state, goto, "goto back;" if state.accepts is None else finish(state.accepts))
        return lines

    def _step(self, state: Step, goto: Callable[[Step | Test], str], stuck: str) -> list[str]:
        def target(is_in: Callable[[Characters], bool]) -> Step | Test | None:
            threads = tuple(following for characters, following in state.moves if is_in(characters))
            return self.nfa.state(threads) if threads else None

        by_byte = {byte: target(lambda each: byte in each.ascii) for byte in range(128)}  # noqa: B023
        by_class = [target(members.__contains__) for members in self._classes[0]]
        reachable = {each for each in (*by_byte.values(), *by_class) if each}
        lines = []
        if state.accepts is not None and any(isinstance(each, Test) or each.accepts is None for each in reachable):
            lines.append(f"matched = p, token = {state.accepts};")
        elif state.accepts is not None and reachable and all(_ends(each, state.accepts) for each in reachable):
            last = [byte for byte, following in by_byte.items() if following]
            if not any(by_class) and not {*last} & {*SENTINELS}:  # An optional last character needs no branch.
                return [f"p += {self._is_among(last)};", stuck]
        run = [byte for byte, following in by_byte.items() if following == state]
        if run and state.accepts not in self._ignored:  # Spaces mostly come singly.
            lines[:0] = _skip(run)
        cases: dict[str, list[int]] = defaultdict(list)
        for byte, following in by_byte.items():
            if following:
                way = f"p++; {goto(following)}"
                cases[f"if (p != s->end) {{ {way} }}" if byte in SENTINELS else way].append(byte)
        wide = [f"p += character_size(*p); {goto(each)}" if each else "break;" for each in by_class]
        if len(set(wide)) > 1:
            ways = " ".join(f"case {number}: {way}" for number, way in enumerate(wide))
            cases[f"switch (class_of(classes, {self._class_table()}, p)) {{ {ways} }}"] += range(128, 256)
        elif any(by_class):
            cases[wide[0]] += range(128, 256)
        if len(cases) > MOST_TESTS:
            labelled = (f"{_labels(bytes_)} {way} break;" for way, bytes_ in cases.items())
            return [*lines, "switch (*p) {", *labelled, "}", stuck]
        likeliest_first = sorted(cases.items(), key=lambda case: not 32 < case[1][-1] < 128)
        return [*lines, *(f"if ({self._is_among(bytes_)}) {{ {way} }}" for way, bytes_ in likeliest_first), stuck]

    def _is_among(self, bytes_: list[int]) -> str:
        """One test of `*p`. A switch would search the ranges, and so branch on differences that do not matter."""

        def write(name: str) -> None:
            members = ", ".join(f"[{first} ... {last}] = 1" for first, last in _ranges(bytes_))
            self.unit.define_data(name, f"Byte {name}[256]", f"{{{members}}}")

        if len(bytes_) == 1:
            return f"*p == {bytes_[0]}"
        if len(_ranges(bytes_)) == 1:
            return f"(Byte)(*p - {bytes_[0]}) < {len(bytes_)}"
        return f"{self.unit.symbol(('among', *bytes_), 'among', write)}[*p]"

    @cached_property
    def _classes(self) -> tuple[list[frozenset[Characters]], list[tuple[int, int]]]:
        """Non-ASCII characters that no pattern tells apart: the sets each class is in, and where each run starts."""
        alphabet = [each for each in self.nfa.alphabet() if each.others]
        edges = {edge for each in alphabet for first, last in each.others for edge in (first, last + 1)}
        classes: dict[frozenset[Characters], int] = {}
        runs: list[tuple[int, int]] = []
        by_membership: dict[tuple[bool, ...], int] = {}
        for code in sorted((edges | {128}) - {LAST_CODE + 1}):
            membership = tuple(_holds(each, code) for each in alphabet)
            if membership not in by_membership:
                members = frozenset(each for each, is_in in zip(alphabet, membership, strict=True) if is_in)
                by_membership[membership] = classes.setdefault(members, len(classes))
            runs.append((code, by_membership[membership]))
        return list(classes), runs

    def _class_table(self) -> int:
        """Declare the table of classes, and give its length."""
        runs = self._classes[1]
        if not self._has_classes:
            self._has_classes = True
            listed = ", ".join(f"{code}, {number}" for code, number in runs)
            self.unit.declarations.append(f"static const uint32_t classes[] = {{{listed}}};")
        return len(runs)


def _ends(state: Step | Test, token: int) -> bool:
    return isinstance(state, Step) and state.accepts == token and not state.moves


def _skip(run: list[int]) -> list[str]:
    """C that passes a run of some ASCII bytes at once, if they or the others are quick to describe."""
    inside, outside = _ranges(run), _ranges(sorted({*range(128)} - {*run}))
    fewer = min(inside, outside, key=len)
    test = " | ".join(f"(word == {a})" if a == b else f"WITHIN(word, {a}, {b})" for a, b in fewer)
    stops = f"~({test})" if fewer is inside else f"{test or 0} | (word < 0)"
    return [f"SKIP_RUN({stops})"] if len(fewer) <= MOST_RANGES_IN_A_RUN else []


def _holds(characters: Characters, code: int) -> bool:
    index = bisect_right(characters.others, (code, LAST_CODE))
    return index > 0 and characters.others[index - 1][1] >= code


def _ranges(bytes_: list[int]) -> list[tuple[int, int]]:
    members = set(bytes_)
    firsts = [byte for byte in bytes_ if byte - 1 not in members]
    return list(zip(firsts, [byte for byte in bytes_ if byte + 1 not in members], strict=True))


def _labels(bytes_: list[int]) -> str:
    return " ".join(f"case {a}:" if a == b else f"case {a} ... {b}:" for a, b in _ranges(bytes_))
