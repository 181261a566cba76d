"""Parsing with Lark's Earley parser, which takes any grammar, slowly."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import lark
from lark.exceptions import UnexpectedCharacters, UnexpectedInput, UnexpectedToken
from lark.grammar import NonTerminal, Rule, RuleOptions
from lark.parsers import earley, xearley
from lark.parsers.earley_forest import ForestSumVisitor, ForestToParseTree, TokenNode

from ..support.clock import thread_time
from .lexing import RawToken, Read, matcher
from .patterns import timed_match
from .precedence import Precedence
from .productions import END, NO_STATE, UNKNOWN, Mismatch, Options, Production, Terminal
from .tree import Reducer, Token

SPLIT_PENALTY = 1_000_000  # More than the priorities of rules come to.

TryPattern = Callable[[str, str, int], re.Match[str] | None]  # Tries a pattern on a text, at an offset.


class Derivation(NamedTuple):
    production: Production
    parts: list[Any]  # For each symbol, a `lark.Token` or another derivation.


class Earley:
    def __init__(self, terminals: Mapping[str, Terminal], productions: list[Production], options: Options) -> None:
        self._terminals, self._options = terminals, options
        self._callbacks = {rule: partial(Derivation, production) for rule, production in _rules(productions, options)}
        lexer_conf: Any = SimpleNamespace(
            lexer_type="basic" if options.indent else "dynamic",
            terminals=terminals.values(),
            terminals_by_name=terminals,
            ignore=[name for name, each in terminals.items() if each.ignored],
        )
        parser_conf: Any = SimpleNamespace(rules=list(self._callbacks), callbacks=self._callbacks, start=options.starts)
        # Indentation needs a stream of tokens. Otherwise Earley tries each terminal that could come next.
        parser_class = earley.Parser if options.indent else xearley.Parser
        self._parser: Any = parser_class(
            lexer_conf, parser_conf, lambda symbol, token: symbol.name == token.type, tree_class=None
        )
        self._reserved = {
            owner: [re.compile(each.regex) for each in terminals.values() if owner in each.reserved_by]
            for owner in options.keywords
        }

    def reduce(self, read: Read, text: str, reducers: Sequence[Reducer | None], start: str) -> Any:
        """Earley tries many readings, so the reducers are called only once it has chosen."""
        matches = _Matches(self._terminals)
        forest = self._forest(read, text, lambda regex, text, offset: matcher(regex)(text, offset), matches, start)
        splits = matches.splits()
        chooser = _Chooser(splits) if splits or self._parser.forest_sum_visitor else None
        builder: Any = ForestToParseTree
        return _replay(builder(lark.Tree, self._callbacks, chooser, True, False).transform(forest), reducers)

    def accepts(self, read: Read, text: str, seconds: float) -> bool:
        """Whether a text parses within some time."""
        deadline = thread_time() + seconds

        def time_left() -> float:
            if (left := deadline - thread_time()) <= 0:
                raise TimeoutError
            return left

        def match(regex: str, text: str, offset: int) -> re.Match[str] | None:
            return timed_match(regex, text, offset, time_left())

        def read_in_time(state: int, text: str, offset: int) -> RawToken:
            time_left()
            return read(state, text, offset)

        try:
            self._forest(read_in_time, text, match, _Matches(self._terminals), self._options.start)
        except (Mismatch, TimeoutError):
            return False
        return True

    def _forest(self, read: Read, text: str, match: TryPattern, matches: _Matches, start: str) -> Any:
        """All the readings of a text."""
        parser = copy(self._parser)
        stream = SimpleNamespace(lex=lambda _: _tokens(read, text)) if self._options.indent else text
        if not self._options.indent:
            parser.term_matcher = partial(self._match_once, match, matches)
        try:
            return parser.parse(stream, start)
        except UnexpectedInput as error:
            expected = sorted(map(str, getattr(error, "allowed", None) or getattr(error, "expected", None) or [END]))
            offset = error.pos_in_stream or 0
            if isinstance(error, UnexpectedCharacters | UnexpectedToken) and offset < len(text):
                found = error.token.type if isinstance(error, UnexpectedToken) else UNKNOWN
                raise Mismatch(offset, expected, None, found) from None
            raise Mismatch(len(text), expected, max(len(text.rstrip()) - 1, 0), END) from None

    def _match_once(
        self, match: TryPattern, matches: _Matches, symbol: Any, text: str, offset: int
    ) -> re.Match[str] | None:
        tried = matches.at(offset)
        if symbol.name not in tried:
            tried[symbol.name] = self.match(match, symbol.name, text, offset)
        return tried[symbol.name]

    def match(self, match: TryPattern, name: str, text: str, offset: int) -> re.Match[str] | None:
        """A reserved word matches only as a whole, and never as a name."""
        terminal = self._terminals.get(name)
        if not terminal or not (found := match(terminal.regex, text, offset)):
            return None
        names = (match(self._terminals[owner].regex, text, offset) for owner in terminal.reserved_by)
        if any(name and name.end() > found.end() for name in names):
            return None
        return None if any(word.fullmatch(found[0]) for word in self._reserved.get(terminal.name, ())) else found


def _rules(productions: list[Production], options: Options) -> Iterator[tuple[Rule, Production]]:
    """Lark's rules, each with the production that it stands for. Of equal readings, Lark takes the lowest order."""
    orders: Counter[str] = Counter()
    for name, production, names in Precedence(productions, options).unambiguous(options.starts):
        kinds = (lark.grammar.Terminal if symbol.is_terminal else NonTerminal for symbol in production.symbols)
        symbols: list[Any] = [kind(each) for kind, each in zip(kinds, names, strict=True)]
        yield (
            Rule(NonTerminal(name), symbols, orders[name], None, RuleOptions(priority=production.priority or None)),
            production,
        )
        orders[name] += 1


class _Matches:
    """Watches the terminals that are tried, for those that match only the start of what another does."""

    def __init__(self, terminals: Mapping[str, Terminal]) -> None:
        self._terminals, self._offset = terminals, 0
        self._tried: dict[str, re.Match[str] | None] = {}
        self._splits: set[tuple[int, str]] = set()

    def at(self, offset: int) -> dict[str, re.Match[str] | None]:
        """What has been tried at an offset. The parser never goes back to an earlier one."""
        if offset != self._offset:
            self.splits()
            self._offset, self._tried = offset, {}
        return self._tried

    def splits(self) -> set[tuple[int, str]]:
        """The offset and terminal of each match that is shorter than one of the same priority or higher."""
        found = [(self._terminals[name], match.end()) for name, match in self._tried.items() if match]
        for terminal, end in found:
            if any(other_end > end and other.priority >= terminal.priority for other, other_end in found):
                self._splits.add((self._offset, terminal.name))
        return self._splits


class _Chooser(ForestSumVisitor):
    """Scores the readings. One that splits fewer tokens, as `4` and `.25` do `4.25`, wins whatever its priorities."""

    def __init__(self, splits: set[tuple[int, str]]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._splits = splits

    def visit_packed_node_out(self, node: Any) -> None:
        super().visit_packed_node_out(node)  # type: ignore[no-untyped-call]
        if isinstance(node.right, TokenNode) and (node.right.token.start_pos, node.right.token.type) in self._splits:
            node.priority -= SPLIT_PENALTY


def _tokens(read: Read, text: str) -> Iterator[lark.Token]:
    """A text's tokens. Unknown text becomes a token that no rule accepts, so the parser stops there."""
    name, start, end = read(NO_STATE, text, 0)
    while name != END:
        yield lark.Token(name, text[start:end], start, end_pos=end)
        name, start, end = read(NO_STATE, text, end)


def _replay(root: Derivation, reducers: Sequence[Reducer | None]) -> Any:
    """Call the reducers as an LALR parser would have."""
    end = 0
    # Each entry: a production, its parts to come, the values of those that came, and the starts of those with text.
    stack: list[tuple[Production, Iterator[Any], list[Any], list[int]]] = [(root.production, iter(root.parts), [], [])]
    while True:
        production, parts, values, starts = stack[-1]
        if isinstance(part := next(parts, None), Derivation):
            stack.append((part.production, iter(part.parts), [], []))
        elif part is not None:
            values.append(Token(str(part.type), part.value, part.start_pos))
            starts.append(part.start_pos)
            end = part.start_pos + len(part.value)
        else:
            value = values[-1] if values else None
            if reduce := reducers[production.number]:
                children = tuple(each for each, symbol in zip(values, production.symbols, strict=True) if symbol.kept)
                value = reduce(children, starts[0] if starts else end, end)
            stack.pop()
            if not stack:
                return value
            stack[-1][2].append(value)
            stack[-1][3].extend(starts[:1])
