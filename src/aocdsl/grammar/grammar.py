"""The Lark half of a language file. Its tables are made once; after that they come from the cache, without Lark."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING, Any

from ..support.cache import Cache
from ..support.errors import Place, inert
from ..support.source import Source
from .builders import builders, node_maker
from .indentation import Indenter
from .lalr import drive
from .lexing import Read, matcher, reader
from .patterns import timed_matcher
from .productions import END, MISALIGNED, Lexer, Options, Production, Symbol, Tables, Terminal, is_part
from .tree import Node, Reducer, TextNode, walk

if TYPE_CHECKING:
    from .earley import Earley

MOST_PRODUCTIONS_TO_TRY = 1000  # For more, Lark takes seconds to set up its Earley parser.


class Grammar:
    def __init__(
        self,
        source: Source,
        folder: str,
        read: Callable[[str], Source | None],
        options: Options | None = None,
        record: Any = None,
    ) -> None:
        """Load a grammar, whose relative imports are in `folder` and come through `read`. It may have its `record`."""
        self.source, self.options = source, options or Options()
        self.start = self.options.start
        self._folder, self._read = folder, read
        self.record = record = record or self._record()
        self.why_earley: str | None = record["why_earley"]
        self.terminals = {row[0]: Terminal(*row) for row in record["terminals"]}
        self.productions = list(map(Production.of_plain, record["productions"]))
        self.tables = Tables(record["rows"], self.productions)  # Earley has no rows.
        # Those that recur on both sides of an operator, and that no `left` or `right` settles.
        self.unsettled = [self.productions[number] for number in record["unsettled"]]
        self.lexers: dict[int, Lexer] = {}  # For each parser state in which a token is read.
        for states, *names in record["lexers"]:
            self.lexers |= dict.fromkeys(states, self._lexer(*names))
        self.written_labels: set[str] = record["labels"]  # Every rule and alias, also those that are never reached.
        self.endings: list[str] = record["endings"]  # What to try after a program's last line.
        self._read_token = reader(self.lexers, self.terminals, matcher)
        self.read_any = reader(self.lexers, self.terminals, matcher, skips=False)  # Gives ignored text as tokens too.
        self.try_reading = reader(self.lexers, self.terminals, timed_matcher, skips=False)  # For made-up texts.

    def parse(self, text: str, maker: Callable[[Production], Reducer] | None = None) -> Node:
        root = self.reduce(text, builders(self.productions, maker) if maker else self._builders)
        if isinstance(root, Node) and root.production.rule == self.start:
            return root
        # `?start` gave way to its one child, or `_start` to all of them, but a program is always a node.
        children = tuple(root) if isinstance(root, list) else (root,)
        spans = [
            (each.start, each.end) if isinstance(each, Node) else (each.start_pos, each.end_pos) for each in children
        ]
        whole = Production(-1, self.start, (), self.start, "", False)
        return Node(whole, children, spans[0][0], spans[-1][1]) if spans else Node(whole, (), -1, -1)

    def parse_from(self, start: str, source: Source, text: str) -> Any:
        """The tree of another text than the program, or a token if the rule gives way to one. `text` has an ending."""
        root = self.reduce(text, self._text_builders, start=start)
        for _, node in walk(root):
            if isinstance(node, TextNode):
                node.source, node.here = source, None
        return root

    def reduce(self, text: str, reducers: Sequence[Reducer | None], makes_tokens: bool = True, start: str = "") -> Any:
        """Parse a text with a reducer for each production, and give the start rule's value. Raises Mismatch.

        Reducers are called children first, from left to right. A missing one passes on its last symbol's value.
        """
        start = start or self.start
        if self.why_earley:
            return self.earley.reduce(self._reader(), text, reducers, start)
        return drive(self.tables, self._reader(), text, reducers, makes_tokens, self.options.starts.index(start))

    def check(self, text: str) -> None:
        """Raise Mismatch unless a text parses. Nothing is built."""
        self.reduce(text, [None] * len(self.productions), makes_tokens=False)

    def earley_accepts(self, text: str, seconds: float) -> bool:
        """Whether Earley would parse a text, with some ending, within so long."""
        if len(self.productions) > MOST_PRODUCTIONS_TO_TRY:
            return False
        return any(self.earley.accepts(self._timed_reader(), text + ending, seconds) for ending in self.endings)

    def indenter(self, read: Read) -> Indenter:
        assert self.options.indent
        return Indenter(read, self._read_token, matcher, self.options.indent, self.terminals)

    def ignores(self, text: str) -> bool:
        """Whether some text may stand between two tokens."""
        matches = (matcher(each.regex)(f"\0{text}\0", 1) for each in self.terminals.values() if each.ignored)
        return any(found and found[0].startswith(text) for found in matches)

    def is_reserved(self, text: str) -> bool:
        return any(each.reserved_by and re.fullmatch(each.regex, text) for each in self.terminals.values())

    @property
    def token_names(self) -> list[str]:
        """All that a lexer can give, in the order by which native code numbers them."""
        return [END, *sorted(self.terminals), *((*self.options.indent[1:], MISALIGNED) if self.options.indent else ())]

    @cached_property
    def earley(self) -> Earley:
        from .earley import Earley

        return Earley(self.terminals, self.productions, self.options)

    def _record(self) -> Any:
        """What `analyse` gives. It is filed by the rules alone, so an edit to code keeps it."""
        homes = [os.path.dirname(base.name) for base in self.source.files[:-1]]  # Where the bases import from.
        texts = list(map(_rules_of, self.source.files))
        elsewhere = [home if home != self._folder else "" for home in homes]
        cache, key = Cache(), ("tables", texts, elsewhere, tuple(self.options._replace(places={})), _makers())
        record, imports = cache.recall(key) or (None, {})
        if record is None or any(self._rules_at(path) != rules for path, rules in imports.items()):
            from .analysis import analyse
            from .loading import GrammarReader

            reader = GrammarReader(self.source, [*homes, self._folder], self._read)
            record = analyse(reader, self.options)
            paths = [path.removeprefix(self._folder + os.sep) for path in reader.imported]
            cache.remember(key, (record, {path: self._rules_at(path) for path in paths}))
        return record

    def place_of(self, name: str) -> Place:
        """Where a rule, an alias or a terminal is defined, or else first mentioned."""
        from .places import place_of

        return place_of(self.source, name, self.terminals.get(name))

    def show(self, production: Production) -> str:
        """An expansion, much as it was written."""

        def written(symbol: Symbol) -> str:
            terminal, is_anonymous = self.terminals.get(symbol.name), symbol.name.startswith("__")
            if terminal and terminal.literal and (is_anonymous or not symbol.kept):
                return f'"{terminal.literal}"'
            if not is_anonymous:
                return symbol.name
            return f"/{inert(terminal.regex)}/" if terminal else repetition(symbol.name)

        def repetition(rule: str) -> str:
            expansions = [each for each in self.productions if each.rule == rule and each.symbols]
            once = [each for each in expansions if each.symbols[0].name != rule]
            if is_part(rule):
                return f"({' | '.join(map(self.show, once))})"
            if not once:
                return "()"
            if len(once) == len(expansions):  # It is a part of a large `~`, and each symbol leads to what is repeated.
                return written(once[0].symbols[0]).removesuffix("~n") + "~n"
            text = " | ".join(map(self.show, once))
            return f"{text}+" if len(once) == len(once[0].symbols) == 1 else f"({text})+"

        return " ".join(map(written, production.symbols))

    @cached_property
    def _builders(self) -> list[Reducer | None]:
        return builders(self.productions)

    @cached_property
    def _text_builders(self) -> list[Reducer | None]:
        return builders(self.productions, partial(node_maker, kind=TextNode))

    def _reader(self) -> Read:
        """A reader of tokens. It serves only one text, since it may keep track of indentation."""
        return self.indenter(self._read_token).read if self.options.indent else self._read_token

    def _timed_reader(self) -> Read:
        """As `_reader`, but it gives up on a token that takes long to match."""
        read = reader(self.lexers, self.terminals, timed_matcher)
        return (
            Indenter(read, read, timed_matcher, self.options.indent, self.terminals).read
            if self.options.indent
            else read
        )

    def _lexer(self, names: tuple[str, ...], keywords: tuple[tuple[str, tuple[str, ...]], ...]) -> Lexer:
        find = self.terminals.__getitem__
        return Lexer(tuple(map(find, names)), tuple((name, tuple(map(find, words))) for name, words in keywords))

    def _rules_at(self, path: str) -> str | None:
        source = self._read(os.path.join(self._folder, path))
        return _rules_of(source) if source else None


def _rules_of(source: Source) -> str:
    """A file without its comments and blank lines, and so without its declarations."""
    return "\n".join(line for line in source.text.split("\n") if line.lstrip()[:2] not in ("//", ""))


def _makers() -> list[Any]:
    """Stamps of Python, Lark and this package, so that cached tables are not used after any of them changes."""
    lark = PathFinder.find_spec("lark")
    paths = [entry.path for entry in os.scandir(os.path.dirname(__file__)) if entry.name.endswith(".py")]
    paths = sorted(paths) + ([lark.origin] if lark and lark.origin else [])
    statuses = map(os.stat, filter(os.path.exists, paths))  # In an executable, Lark has no files.
    return [sys.version, *((status.st_mtime_ns, status.st_size) for status in statuses)]
