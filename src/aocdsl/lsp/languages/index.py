"""What each name in a language file means: which rule, state or variable it is, and whether it defines that."""

from __future__ import annotations

import ast
import builtins
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...backends import BUNDLED
from ...language.declarations import Declarations
from ...language.names import ANSWER, BUILT_IN_NAMES, Resolver
from ...language.rewriting import Rewriter
from ...language.scopes import module_names
from ...language.syntax_trees import imported_name
from ..draft import Draft, Span
from .layout import DEFINITIONS, Part
from .words import Word

RULE, TERMINAL, GLOBAL, RESULT, MEMBER = "rule", "terminal", "global", "result", "member"

DEFINED = re.compile(
    r"(?m)^[ \t]*(?:%override[ \t]+)?[?!]*(\w+)(?:\{[^}\n]*\})?[ \t]*(?:\.[ \t]*-?\d+[ \t]*)?:|->[ \t]*(\w+)"
)
DIRECTIVE = re.compile(r"(?m)^[ \t]*%(?:declare|import[ \t]*[\w.]*(?=[ \t]*\()|import[ \t]*[\w.]*\.(?!.*->))(.*)")
MODULE_PATH = re.compile(r"(\s*//@)?\s*(from|import)\s+[\w.]*")
ASSIGNED = re.compile(r" *=(?!=)")
BINDERS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.ExceptHandler | ast.MatchAs | ast.MatchStar


class Meaning(NamedTuple):
    space: object  # One of the five above, or the node whose scope a local belongs to. Members go by name alone.
    name: str


class Mention(NamedTuple):
    span: Span
    meaning: Meaning
    defines: str | None = None  # As what: a declaration's word, "rule", "alias", "argument", "class", "def" and so on.


class Index:
    def __init__(self, draft: Draft, own: Declarations, whole: Declarations, parts: list[Part], words: list[Word]):
        """`whole` also has what the file inherits."""
        names = [word.span for word in words if word.kind == "name"]
        found = {each.span: each for each in _guesses(draft, whole, parts, names)}
        known = {each.meaning.name for each in found.values() if each.defines and each.meaning.space == GLOBAL}
        found |= _Walker(draft, own, whole, known, names).found
        found |= {each.span: each for each in _grammar_mentions(draft, parts, words)}
        self.mentions = sorted(found.values(), key=lambda each: each.span)
        self._by_meaning: dict[Meaning, list[Mention]] = {}
        for mention in self.mentions:
            self._by_meaning.setdefault(mention.meaning, []).append(mention)

    def at(self, offset: int) -> Mention | None:
        return next((each for each in self.mentions if each.span.holds(offset)), None)

    def of(self, meaning: Meaning) -> list[Mention]:
        return self._by_meaning.get(meaning, [])

    def definitions(self, meaning: Meaning) -> list[Mention]:
        """A variable is defined by its declaration, or else where it is first given a value."""
        found = [each for each in self.of(meaning) if each.defines]
        return [each for each in found if each.defines != "variable"] or found[:1]

    def kind(self, meaning: Meaning) -> str | None:
        return next((each.defines for each in self.definitions(meaning)), None)

    def is_built_in(self, meaning: Meaning) -> bool:
        is_known = meaning.name in BUILT_IN_NAMES or meaning.name in BUNDLED
        return meaning.space == GLOBAL and is_known and not self.kind(meaning)


def is_built_in_class(name: str) -> bool:
    return name == "Block" or name in BUNDLED or isinstance(getattr(builtins, name, None), type)


def _grammar_mentions(draft: Draft, parts: list[Part], words: list[Word]) -> Iterator[Mention]:
    defined = {found.start(found.lastindex or 1): found.lastindex == 2 for found in DEFINED.finditer(draft.text)}
    listed = [Span(*found.span(1)) for found in DIRECTIVE.finditer(draft.text)]
    settings = [part.span for part in parts if part.word in ("keywords", "indent", "left", "right")]
    actions = {part.name: part.word for part in parts}
    for span, kind in words:
        if kind in ("symbol", "action") or (kind == "name" and any(each.holds(span.start) for each in settings)):
            space = TERMINAL if draft[span].lstrip("_")[:1].isupper() else RULE
            if kind == "action":
                defines = actions[span]
            elif span.start in defined or any(each.holds(span.start) for each in listed):
                defines = "alias" if defined.get(span.start) and space == RULE else space
            else:
                defines = None
            yield Mention(span, Meaning(space, draft[span]), defines)


def _guesses(draft: Draft, declared: Declarations, parts: list[Part], names: list[Span]) -> Iterator[Mention]:
    """By looks alone, for what no syntax tree holds: the heads of declarations, and code that does not parse."""
    for part in parts:
        for span in names[bisect_left(names, (part.span.start,)) : bisect_left(names, (part.span.end,))]:
            name, before = draft[span], draft.text[max(part.span.start, draft.line_at(span.start).start) : span.start]
            if part.word in DEFINITIONS and span == part.name:
                yield Mention(span, Meaning(RESULT if part.word == "result" else GLOBAL, name), part.word)
            elif part.word == "result" and re.fullmatch(r"result\s[\w\s,*()]*", before) and "," in before:
                yield Mention(span, Meaning(RESULT, name), part.word)
            elif part.word == "hide" and name in declared.results and name not in declared.states:
                yield Mention(span, Meaning(RESULT, name))
            elif part.word == "use" and ":" in before:
                yield Mention(span, Meaning(GLOBAL, name), "use")
            elif part.word in ("use", "extends") or MODULE_PATH.fullmatch(before):
                yield Mention(span, Meaning(span, name), "import")
            elif not part.word and before.strip() in ("def", "class"):
                yield Mention(span, Meaning(GLOBAL, name), before.strip())
            elif before.endswith("."):
                yield Mention(span, Meaning(MEMBER, name), "variable" if ASSIGNED.match(draft.text, span.end) else None)
            else:
                yield Mention(span, Meaning(GLOBAL, name))


class _Walker(Resolver):
    """Goes through the code as the loader does, and notes what each name resolves to."""

    def __init__(self, draft: Draft, declared: Declarations, whole: Declarations, known: set[str], names: list[Span]):
        self._actions = [*declared.actions.values(), *declared.befores.values()]
        variables = {*whole.params, *whole.states}
        top_level = known | variables | module_names(whole.statements, self._actions)
        super().__init__(top_level, variables, whole.states, whole.results)
        self.found: dict[Span, Mention] = {}
        self._draft, self._names = draft, names
        askers = {id(each.value): name for name, each in declared.results.items()}
        claims = [*declared.properties, *(claim for example in declared.examples for claim in example.claims)]
        askers |= {id(claim.value): "a claim" for claim in claims}
        for tree in declared.trees():
            asker = askers.get(id(tree))
            if isinstance(tree, ast.Call) and "," in (asker or "") and asker in declared.results:
                tree = tree.args[0]  # Of `result a, b = EXPR`, only the expression is as it was written.
            self.expression(tree, asker) if isinstance(tree, ast.expr) else self.rewrite(tree)

    def visit(self, node: Any) -> Any:
        match node:
            case ast.Attribute():
                end = self._draft.offset(node.end_lineno or 0, node.end_col_offset or 0)
                is_stored = isinstance(node.ctx, ast.Store)
                self._note(Span(end - len(node.attr), end), Meaning(MEMBER, node.attr), "variable" if is_stored else "")
            case ast.alias():
                self._bind(imported_name(node), node, "import")
            case ast.arg():
                self._bind(node.arg, node, "argument")
            case ast.Global() | ast.Nonlocal():
                for name in node.names:
                    self._bind(name, node, "")
            case ast.Call():
                self._note_keywords(node)
            case _ if isinstance(node, BINDERS) and node.name and node not in self._actions:
                kind = "class" if isinstance(node, ast.ClassDef) else "def" if hasattr(node, "args") else "variable"
                self._bind(node.name, node, kind)
        copy = Rewriter.visit(self, node)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in self.results:
            self._bind(node.func.id, node, "")  # A result is never called, so this is a function of the same name.
        return copy

    def visit_Name(self, node: ast.Name) -> ast.expr:
        resolved = super().visit_Name(node)
        is_result = isinstance(resolved, ast.Call) and getattr(resolved.func, "id", "") == ANSWER
        meaning = Meaning(RESULT, node.id) if is_result else self._meaning(node.id, self.original)
        self._note(self._find(node.id, node), meaning, "variable" if isinstance(node.ctx, ast.Store) else "")
        return node

    def _note_keywords(self, call: ast.Call) -> None:
        """Those of `rerun` are params. Any other belongs to the function that is called."""
        space = GLOBAL if getattr(call.func, "id", "") == "rerun" else call
        for keyword in call.keywords:
            if keyword.arg:
                self._note(self._find(keyword.arg, keyword), Meaning(space, keyword.arg), "")

    def _meaning(self, name: str, at: ast.AST) -> Meaning:
        owner = self.scopes[at].owner(name)
        return Meaning({"module": GLOBAL, "class": MEMBER}.get(owner.kind, owner.node), name)

    def _bind(self, name: str, node: ast.AST, defines: str) -> None:
        self._note(self._find(name, node), self._meaning(name, node), defines)

    def _find(self, name: str, node: Any) -> Span | None:
        """The first word in a node that is the name. The tree has no place for the name of a def, or after an `as`."""
        start = self._draft.offset(node.lineno, node.col_offset)
        end = self._draft.offset(node.end_lineno, node.end_col_offset)
        names = self._names
        spans = (names[index] for index in range(bisect_left(names, (start,)), bisect_left(names, (end,))))
        return next((span for span in spans if self._draft[span] == name), None)

    def _note(self, span: Span | None, meaning: Meaning, defines: str) -> None:
        if span and self._draft[span] == meaning.name:
            self.found[span] = Mention(span, meaning, defines or None)
