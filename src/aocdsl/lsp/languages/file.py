"""One version of a language file, as the server reads it. Each view of it is made when it is first asked for."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ...grammar.grammar import Grammar
from ...job.recursion_limit import recursion_limit
from ...language.binding import Pass
from ...language.code import is_python, parse_python
from ...language.declarations import Declarations
from ...language.extension import with_bases
from ...support.errors import Error, LanguageError
from ...support.source import Source
from ..draft import Draft
from .index import Index, Meaning
from .layout import ACTIONS, Part, parts_of
from .words import Word, words_of

if TYPE_CHECKING:
    from ...compiler.summary import Types

FRAMES_TO_READ = 10_000
MOST_FILES_KEPT = 8


class LanguageFile:
    def __init__(self, draft: Draft, former: LanguageFile | None = None) -> None:
        self.draft = draft
        self.types: Types = {}  # What the compiler has inferred. It is empty until the compiler answers.
        self.last_grammar: Grammar | None = former.last_grammar if former else None

    @cached_property
    def declarations(self) -> Declarations:
        """The declarations that have no fault."""
        with recursion_limit(FRAMES_TO_READ), suppress(Error, RecursionError):
            return Declarations(self.draft.source())
        return Declarations(Source.of("", self.draft.name))

    @cached_property
    def with_bases(self) -> Declarations:
        """Those, and what it inherits. Their trees count lines from the start of the furthest base."""
        if self.declarations.base:
            with recursion_limit(FRAMES_TO_READ), suppress(Error, RecursionError):
                return with_bases(self.draft.source(), self.draft.folder, read)
        return self.declarations

    @cached_property
    def bases(self) -> list[LanguageFile]:
        """The nearest first."""
        return [file_of(each) for each in reversed(self.with_bases.source.files[:-1])]

    def home_of(self, meaning: Meaning) -> LanguageFile:
        """The file that defines a name: this one, unless it only uses or assigns what a base has defined."""
        for file in (self, *self.bases):
            if any(each.defines not in ("variable", *ACTIONS) for each in file.index.definitions(meaning)):
                return file
        return next((file for file in (self, *self.bases) if file.index.definitions(meaning)), self)

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.draft)

    @cached_property
    def words(self) -> list[Word]:
        return words_of(self.draft, self.parts)

    @cached_property
    def index(self) -> Index:
        with recursion_limit(FRAMES_TO_READ):
            return Index(self.draft, self.declarations, self.with_bases, self.parts, self.words)

    @cached_property
    def grammar(self) -> Grammar | None:
        """The grammar or, while a rule is half written, the last one that loaded."""
        with suppress(Error, RecursionError):
            declared = self.with_bases
            self.last_grammar = Grammar(declared.source, self.draft.folder, read, declared.grammar_options)
        return self.last_grammar

    @cached_property
    def actions(self) -> dict[str, dict[str, ast.FunctionDef]]:
        """The actions, by `on` or `before` and then by name, with the bases'. A half-written one is a head."""
        found = {"on": dict(self.declarations.actions), "before": dict(self.declarations.befores)}
        for part in self.parts:
            if part.word in ACTIONS and part.name and (name := self.draft[part.name]) not in found[part.word]:
                found[part.word] |= _head_of(name, self.draft.text[part.name.end : part.span.end])
        return {word: self.bases[0].actions[word] | own for word, own in found.items()} if self.bases else found

    @cached_property
    def passes(self) -> dict[str, Pass]:
        """The `on` pass and the `before` pass. There are none without a grammar."""
        return {word: self.pass_with(word, {}) for word in ACTIONS} if self.grammar else {}

    def pass_with(self, word: str, more: dict[str, ast.FunctionDef]) -> Pass:
        assert self.grammar
        return Pass(self.grammar, self.actions[word] | more, self.declarations.place, is_first=word == "before")

    def part_at(self, offset: int) -> Part | None:
        return next((part for part in self.parts if part.span.holds(offset)), None)


def file_of(source: Source) -> LanguageFile:
    """A file that the edited one draws on. It is read again only if it has changed, or if it draws on others."""
    file = _file_of(source.name, source.text)
    return LanguageFile(file.draft) if file.declarations.base else file


@lru_cache(MOST_FILES_KEPT)
def _file_of(path: str, text: str) -> LanguageFile:
    return LanguageFile(Draft(path, text))


def read(path: str) -> Source | None:
    with suppress(Error):
        return Source.read(path, LanguageError)
    return None


def action_of(name: str, arguments: str, body: str) -> ast.FunctionDef:
    """An action that the file does not hold, to see how it would bind."""
    action = parse_python(f"def _({arguments}): {body}").body[0]
    assert isinstance(action, ast.FunctionDef)
    action.name = name
    return action


def _head_of(name: str, text: str) -> dict[str, ast.FunctionDef]:
    head = re.match(r"\s*\((.*?)\)\s*(->.*?)?:", text)
    if not head or not is_python(f"def _({head[1]}): pass"):
        return {}
    return {name: action_of(name, head[1], "return None" if re.search(r"\breturn +\S", text) else "pass")}
