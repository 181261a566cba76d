"""Parsing with Lark's Earley parser, which takes any grammar, slowly."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from time import thread_time
from types import SimpleNamespace
from typing import Any, NamedTuple

import lark
from lark.exceptions import UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from .lexing import Read, matcher
from .productions import END, NO_STATE, UNKNOWN, Mismatch, Options, Production, Terminal
from .tree import Reducer, Token


class Derivation(NamedTuple):
    production: Production
    parts: list[Any]  # For each symbol, a `lark.Token` or another derivation.


class Earley:
    def __init__(
        self, loaded: Any, terminals: Mapping[str, Terminal], productions: list[Production], options: Options
    ) -> None:
        self._parser, self._terminals, self._options = loaded.parser.parser, terminals, options
        self._parser.callbacks = {
            rule: partial(Derivation, production) for rule, production in zip(loaded.rules, productions, strict=True)
        }
        self._reserved = {
            owner: [re.compile(each.regex) for each in terminals.values() if owner in each.reserved_by]
            for owner in options.keywords
        }

    def reduce(self, read: Read, text: str, reducers: Sequence[Reducer | None]) -> Any:
        """Earley tries many readings, so the reducers are called only once it has chosen."""
        return _replay(self._derive(read, text, lambda: None), reducers)

    def accepts(self, read: Read, text: str, seconds: float) -> bool:
        """Whether a text parses within some time."""
        deadline = thread_time() + seconds

        def watch() -> None:
            if thread_time() > deadline:
                raise Mismatch(0, [])

        try:
            self._derive(read, text, watch)
        except Mismatch:
            return False
        return True

    def _derive(self, read: Read, text: str, watch: Callable[[], None]) -> Derivation:
        parser = copy(self._parser)
        # Indentation needs a stream of tokens. Otherwise Earley tries each terminal that could come next.
        stream = SimpleNamespace(lex=lambda _: _tokens(read, text, watch)) if self._options.indent else text
        if not self._options.indent:
            parser.term_matcher = partial(self._match, watch)
        try:
            return parser.parse(stream, self._options.start)  # type: ignore[no-any-return]
        except UnexpectedInput as error:
            expected = sorted(map(str, getattr(error, "allowed", None) or getattr(error, "expected", None) or [END]))
            offset = error.pos_in_stream or 0
            if isinstance(error, UnexpectedCharacters | UnexpectedToken) and offset < len(text):
                found = error.token.type if isinstance(error, UnexpectedToken) else UNKNOWN
                raise Mismatch(offset, expected, None, found) from None
            raise Mismatch(len(text), expected, max(len(text.rstrip()) - 1, 0), END) from None

    def _match(self, watch: Callable[[], None], symbol: Any, text: str, offset: int) -> re.Match[str] | None:
        """A reserved word matches only as a whole, and never as a name."""
        watch()
        terminal = self._terminals.get(symbol.name)
        if not terminal or not (found := matcher(terminal.regex)(text, offset)):
            return None
        names = (matcher(self._terminals[owner].regex)(text, offset) for owner in terminal.reserved_by)
        if any(name and name.end() > found.end() for name in names):
            return None
        return None if any(word.fullmatch(found[0]) for word in self._reserved.get(terminal.name, ())) else found


def _tokens(read: Read, text: str, watch: Callable[[], None]) -> Iterator[lark.Token]:
    """Nothing takes a token for unknown text, so the parser stops at it."""
    name, start, end = read(NO_STATE, text, 0)
    while name != END:
        watch()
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
