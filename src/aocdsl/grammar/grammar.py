"""The Lark half of a language file. Only this and `lark_details` touch Lark's internals."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from lark import Lark, Token
from lark.exceptions import GrammarError, UnexpectedCharacters, UnexpectedInput, UnexpectedToken
from lark.lexer import _regexp_has_newline

from ..text.errors import Error, LanguageError, Place
from ..text.source import Source
from .faults import definition, explain, explain_collision, find
from .productions import END, START, Lexer, Options, Production, Symbol, Tables, Terminal, plain_name
from .tree import Node


class Mismatch(Exception):
    """Where a text leaves the grammar, and the terminals that could have come there."""

    def __init__(self, offset: int, expected: list[str], last_token: int | None = None) -> None:
        self.offset = offset
        self.expected = expected
        self.last_token = last_token  # Where it starts, if the text ended too early.


class Grammar:
    def __init__(
        self, source: Source, folder: str, read: Callable[[str], Source | None], options: Options | None = None
    ) -> None:
        """Load a grammar, whose relative imports are in `folder` and come through `read`."""
        self.source, self.options = source, options or Options()
        self.why_earley: str | None = None
        self._folder, self._read = folder, read
        self._lark = self._load()
        self.terminals = {terminal.name: self._terminal(terminal) for terminal in self._lark.terminals}
        self._check_patterns()
        self._production_of = {rule: _production(number, rule) for number, rule in enumerate(self._lark.rules)}
        self.productions = list(self._production_of.values())
        builders = self._lark._callbacks
        builders.update({rule: _builder(production) for rule, production in self._production_of.items()})

    def parse(self, text: str) -> Node:
        try:
            root = self._lark.parse(text)
        except UnexpectedInput as error:
            raise self._mismatch(error, text) from None
        if not isinstance(root, _Spliced):
            return root  # type: ignore[return-value]
        # `?start` gave way to its one child, but a program is always a node.
        whole = Node(START, list(root), None, root.start)
        whole.production = Production(-1, START, (), START, "", False)
        return whole

    def expected(self, stack: list[int]) -> list[str]:
        """The terminals that the parser accepts when it has these states on its stack."""
        names = (name for name in self.tables.moves[stack[-1]] if name in self.terminals or name == END)
        return [name for name in names if self.tables.accepts(stack, name)]

    @cached_property
    def tables(self) -> Tables:
        table = self._parse_table
        numbers = self._state_numbers
        moves = [
            {
                symbol: numbers[target] if isinstance(target, int) else self._production_of[target]
                for symbol, (_, target) in sorted(table.states[state].items())
            }
            for state in numbers
        ]
        return Tables(moves, numbers[table.end_states[START]])

    @cached_property
    def lexers(self) -> list[Lexer]:
        """The lexer of each parser state."""

        def describe(lexer: Any) -> Lexer:
            terminals = tuple(self.terminals[terminal.name] for terminal in lexer.scanner.terminals)
            keywords = [
                (name, tuple(self.terminals[terminal.name] for terminal in retype.scanner.terminals))
                for name, retype in sorted(lexer.callback.items())
            ]
            return Lexer(terminals, tuple(keywords))

        frontend: Any = self._lark.parser
        return [describe(frontend.lexer.lexers[state]) for state in self._state_numbers]

    @cached_property
    def written_labels(self) -> set[str]:
        """Every rule and alias, also those that `start` never reaches."""
        definitions = self._lark.grammar.rule_defs
        aliases = (node.children[1] for _, _, tree, _ in definitions for node in tree.find_data("alias"))
        return {str(name) for name, *_ in definitions} | {str(getattr(alias, "name", alias)) for alias in aliases}

    @cached_property
    def endings(self) -> list[str]:
        """What to try after a program's last line: nothing, or a newline if the grammar may want one."""
        if self._always_ends_in_a_newline():
            return ["\n", ""]
        may_want_one = any(
            re.search(r"(\n|\\n)\)*$", terminal.regex) or (not terminal.ignored and _regexp_has_newline(terminal.regex))
            for terminal in self.terminals.values()
        )
        return ["", "\n"] if may_want_one else [""]

    def place_of(self, name: str) -> Place:
        """Where a rule, an alias or a terminal is defined, or else first mentioned."""
        word = re.escape(plain_name(name))
        terminal = self.terminals.get(name)
        written = re.escape(terminal.literal or terminal.regex) if terminal else word
        return find(self.source, definition(word), rf"->\s*({word})\b", rf"\b({word})\b", f"({written})")

    def show(self, production: Production) -> str:
        """An expansion, much as it was written."""

        def written(symbol: Symbol) -> str:
            terminal, is_anonymous = self.terminals.get(symbol.name), symbol.name.startswith("__")
            if terminal and terminal.literal and (is_anonymous or not symbol.kept):
                return f'"{terminal.literal}"'
            return symbol.name if not is_anonymous else f"/{terminal.regex}/" if terminal else "..."

        return " ".join(map(written, production.symbols))

    def _always_ends_in_a_newline(self) -> bool:
        """Whether a program can only end in a terminal for line ends, so that trying without one would be wasted."""
        last, before = {START}, set[str]()
        while last != before:
            before = set(last)
            last |= {each.symbols[-1].name for each in self.productions if each.rule in last and each.symbols}
        if any(each.rule in last - {START} and not each.symbols for each in self.productions):
            return False
        patterns = [re.compile(terminal.regex) for terminal in self.terminals.values() if terminal.name in last]
        others = [chr(code) for code in range(ord(" "), ord("~") + 1)]
        is_only_newlines = (each.fullmatch("\n") and not any(map(each.fullmatch, others)) for each in patterns)
        return bool(patterns) and all(is_only_newlines)

    @property
    def _parse_table(self) -> Any:
        frontend: Any = self._lark.parser
        return frontend.parser._parse_table

    @cached_property
    def _state_numbers(self) -> dict[int, int]:
        """Lark numbers its states differently in each process; this numbers them in the order they are reached."""
        table = self._parse_table
        order = [table.start_states[START]]
        numbers = {order[0]: 0}
        for state in order:
            for _, (_, target) in sorted(table.states[state].items()):
                if isinstance(target, int) and target not in numbers:
                    numbers[target] = len(order)
                    order.append(target)
        return numbers

    def _load(self) -> Lark:
        options: dict[str, Any] = {
            "maybe_placeholders": False,
            "source_path": os.path.join(self._folder, "language.lark"),
            "import_paths": [self._import],
        }
        try:
            try:
                return Lark(self.source.text, parser="lalr", **options)
            except GrammarError as error:
                if not str(error).startswith("Reduce/Reduce"):
                    raise
                self.why_earley = explain_collision(error)
                return Lark(self.source.text, parser="earley", **options)
        except Error:
            raise
        except OSError as error:
            name = os.path.basename(error.filename or "")
            place = find(self.source, rf"(%import.*{re.escape(name.removesuffix('.lark'))})")
            raise LanguageError(f"cannot import {name}: {error.strerror}", place) from None
        except Exception as error:  # Lark also lets out assertions and errors of `re`.
            raise explain(self.source, error) from None

    def _check_patterns(self) -> None:
        """Lark puts each pattern in a group of a larger one, but only once there is a program to read."""
        for terminal in self.terminals.values():
            try:
                if not self.why_earley and re.search(r"\\[1-9]|\(\?[a-z]+\)", terminal.regex):
                    re.compile(f"({terminal.regex})")
            except re.error as error:
                advice = "name a group that is referred to, and put flags after the last slash"
                message = f"Lark cannot use this pattern ({error.msg}); {advice}"
                raise LanguageError(message, self.place_of(terminal.name)) from None

    def _import(self, folder: object, path: str) -> tuple[str, str]:
        if isinstance(folder, str) and (source := self._read(os.path.join(folder, path))):
            return source.name, source.text
        raise FileNotFoundError(path)

    def _terminal(self, terminal: Any) -> Terminal:
        pattern = terminal.pattern
        literal = pattern.value if pattern.type == "str" else None
        ignored = terminal.name in self._lark.ignore_tokens
        return Terminal(
            str(terminal.name), pattern.to_regexp(), literal, "i" in pattern.flags, ignored, terminal.priority
        )

    def _mismatch(self, error: UnexpectedInput, text: str) -> Mismatch:
        if self.why_earley:
            expected = sorted(getattr(error, "allowed", None) or getattr(error, "expected", None) or [END])
        else:
            expected = self.expected([self._state_numbers[state] for state in error.state.state_stack])
        if isinstance(error, UnexpectedCharacters) or (isinstance(error, UnexpectedToken) and error.token.type != END):
            return Mismatch(error.pos_in_stream or 0, expected)
        last_token = error.token.start_pos if isinstance(error, UnexpectedToken) else len(text.rstrip()) - 1
        return Mismatch(len(text), expected, max(last_token or 0, 0))


def _production(number: int, rule: Any) -> Production:
    symbols = tuple(
        Symbol(str(symbol.name), symbol.is_term, not (symbol.is_term and symbol.filter_out))
        for symbol in rule.expansion
    )
    if rule.options.keep_all_tokens:
        symbols = tuple(symbol._replace(kept=True) for symbol in symbols)
    name, template = str(rule.origin.name), rule.options.template_source
    label = str(rule.alias or template or name)
    key = f"{label} in {name}" if template else label
    return Production(number, name, symbols, label, key, bool(rule.options.expand1 and not rule.alias))


class _Spliced(list[Any]):
    """Children on their way to a parent, with the start of the text that they came from."""

    __slots__ = ("start",)
    start: int


def _builder(production: Production) -> Callable[[list[Any]], Any]:
    """Shape the tree as Lark does, but note where each node starts, filtered tokens included."""
    kept = [index for index, symbol in enumerate(production.symbols) if symbol.kept]
    label, is_spliced, collapses = production.label, production.is_spliced, production.collapses

    def build(parts: list[Any]) -> Any:
        start = -1
        for part in parts:
            start = (part.start_pos or 0) if type(part) is Token else part.start
            if start >= 0:
                break
        children: Any = []
        for index in kept:
            part = parts[index]
            if type(part) is not _Spliced:
                children.append(part)
            elif children:
                children += part
            else:
                children = part  # Taken over, not copied, so that a long list grows in linear time.
        if is_spliced or (collapses and len(children) == 1):
            spliced = children if type(children) is _Spliced else _Spliced(children)
            spliced.start = start
            return spliced
        node = Node(label, children, None, start)
        node.production = production
        return node

    return build
