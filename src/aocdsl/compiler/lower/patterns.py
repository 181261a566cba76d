"""`match`, as tests that each leave for the next case."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ..typed.nodes import Label
from . import core
from .constants import constant, meaning_of
from .scope import Scope, Unsupported, kept, lowers, negated

Subject = Callable[[], core.Expr]
SELF_MATCHING = ("bool", "bytes", "dict", "float", "frozenset", "int", "list", "set", "str", "tuple")


@lowers(ast.Match)
def _match(scope: Scope, node: ast.Match) -> list[core.Stmt]:
    steps: list[core.Stmt] = []
    is_name = isinstance(node.subject, ast.Name) and not any(case.guard for case in node.cases)
    subject = (lambda: scope.value(node.subject)) if is_name else kept(scope.value(node.subject), steps)
    done = Label()
    for case in node.cases:
        matcher = Matcher(scope, {})
        matcher.match(case.pattern, subject)
        for name, local in matcher.captured.items():
            matcher.steps += scope.store(name, core.Read(local), case.pattern)
        if case.guard:
            matcher.require(scope.test(case.guard))
        steps.append(core.Block(matcher.failed, [*matcher.steps, *scope.block(case.body), core.Leave(done)]))
    return [core.Block(done, steps)]


class Matcher:
    def __init__(self, scope: Scope, captured: dict[str, core.Local]) -> None:
        self.scope, self.captured = scope, captured  # Names are bound only once the whole pattern has matched.
        self.steps: list[core.Stmt] = []
        self.failed = Label()

    def require(self, test: core.Expr) -> None:
        self.steps.append(core.If(test, [], [core.Leave(self.failed)]))

    def capture(self, name: str | None, value: core.Expr) -> None:
        if name:
            self.steps.append(core.Assign(self.captured.setdefault(name, core.Local(name)), value))

    def match(self, node: ast.pattern, subject: Subject) -> None:
        scope = self.scope
        match node:
            case ast.MatchValue():
                is_equal = scope.op("binary", node, subject(), scope.value(node.value), detail="eq")
                self.require(scope.op("truth", node, is_equal))
            case ast.MatchSingleton():
                self.require(scope.op("is", node, subject(), core.Const(node.value)))
            case ast.MatchAs():
                if node.pattern:
                    self.match(node.pattern, subject)
                self.capture(node.name, subject())
            case ast.MatchOr():
                self._any(node, subject)
            case ast.MatchSequence():
                self._sequence(node, subject)
            case ast.MatchMapping():
                self._mapping(node, subject)
            case ast.MatchClass():
                self._instance(node, subject)

    def _part(self, node: ast.pattern, value: core.Expr) -> None:
        self.match(node, kept(value, self.steps))

    def _any(self, node: ast.MatchOr, subject: Subject) -> None:
        matched = Label()
        attempts: list[core.Stmt] = []
        for pattern in node.patterns:
            attempt = Matcher(self.scope, self.captured)
            attempt.match(pattern, subject)
            attempts.append(core.Block(attempt.failed, [*attempt.steps, core.Leave(matched)]))
        self.steps.append(core.Block(matched, [*attempts, core.Leave(self.failed)]))

    def _sequence(self, node: ast.MatchSequence, subject: Subject) -> None:
        scope, count = self.scope, len(node.patterns)
        star = next((index for index, each in enumerate(node.patterns) if isinstance(each, ast.MatchStar)), None)
        self.require(scope.op("is_sequence", node, subject()))
        length, least = scope.helper("len", node, subject()), core.Const(count if star is None else count - 1)
        self.require(scope.op("binary", node, length, least, detail="eq" if star is None else "ge"))
        parts = kept(scope.op("unpack", node, subject(), detail=(count, star, False)), self.steps)
        for index, pattern in enumerate(node.patterns):
            part = scope.op("field", node, parts(), detail=str(index))
            if isinstance(pattern, ast.MatchStar):
                self.capture(pattern.name, part)
            else:
                self._part(pattern, part)

    def _mapping(self, node: ast.MatchMapping, subject: Subject) -> None:
        scope = self.scope
        self.require(scope.op("isinstance", node, subject(), scope.built_in("_Mapping", node)))
        entries = kept(scope.helper("_matched_entries", node, subject()), self.steps)
        keys = [kept(scope.value(key), self.steps) for key in node.keys]
        for key in keys:
            self.require(scope.op("in", node, key(), entries()))
        for key, pattern in zip(keys, node.patterns, strict=True):
            self._part(pattern, scope.op("subscript", node, entries(), key(), detail="__getitem__"))
        if node.rest:
            self.capture(node.rest, scope.helper("_without_keys", node, entries(), *(key() for key in keys)))

    def _in_python(self, node: ast.MatchClass, subject: Subject) -> None:
        """The class is a Python object, so CPython takes the subject apart."""
        scope, patterns = self.scope, [*node.patterns, *node.kwd_patterns]
        prefixes = [*("" for _ in node.patterns), *(f"{name}=" for name in node.kwd_attrs)]
        written = core.Const(", ".join(f"{prefix}parts{index}" for index, prefix in enumerate(prefixes)))
        parts = kept(scope.helper("_matched_parts", node, subject(), scope.value(node.cls), written), self.steps)
        self.require(negated(scope.op("is", node, parts(), core.Const(None))))
        for index, pattern in enumerate(patterns):
            self._part(pattern, scope.op("subscript", node, parts(), core.Const(index), detail="__getitem__"))

    def _instance(self, node: ast.MatchClass, subject: Subject) -> None:
        scope, cls = self.scope, meaning_of(constant(self.scope, node.cls))
        if not isinstance(cls, core.Class):
            return self._in_python(node, subject)
        self.require(scope.op("isinstance", node, subject(), scope.value(node.cls)))
        names, patterns = node.kwd_attrs, node.kwd_patterns
        if len(node.patterns) == 1 and cls.is_library and cls.name in SELF_MATCHING:
            self.match(node.patterns[0], subject)
        elif node.patterns:
            order = next((each.match_args for each in cls.ancestors if each.match_args), [])
            if len(order) < len(node.patterns):
                raise Unsupported(f"{cls.name} does not take so many patterns")
            names, patterns = [*order[: len(node.patterns)], *names], [*node.patterns, *patterns]
        if len({*names}) < len(names):
            raise Unsupported("a class pattern names an attribute twice")
        absent, parts = scope.built_in("_ABSENT", node), []
        for name in names:  # Python gets all the attributes before it matches any.
            parts.append(kept(scope.op("attribute", node, subject(), absent, detail=name), self.steps))
            self.require(negated(scope.op("is", node, parts[-1](), absent)))
        for pattern, part in zip(patterns, parts, strict=True):
            self.match(pattern, part)
