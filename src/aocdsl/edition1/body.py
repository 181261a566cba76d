"""The checking of one function or expression: its names, and what every kind of syntax asks of a value."""

from __future__ import annotations

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from ..support.errors import LanguageError
from .edits import differs
from .flow import Local, Names, widen_locals
from .library import FUNCTIONS, OF_A_RUN
from .scope import HINT, Function, Scope, UnknownContents, Variable
from .types import NEVER, NONE, NotAType, Type, fits, flaw, is_generic, join, read_type, tuple_of


class Part(ast.expr):
    """A value that has no text of its own: an item of `*whole`, or what a `key=` is called with."""

    _fields = ()

    def __init__(self, types: list[Type], index: int, whole: ast.expr | None, place: ast.AST) -> None:
        self.types, self.index, self.whole = types, index, whole
        ast.copy_location(self, place)


class Body(ABC):
    def __init__(self, scope: Scope, function: Function, kind: str) -> None:
        """`kind` is "action", "def", "state", "result" or "claim"."""
        self.scope, self.function, self.kind = scope, function, kind
        self.edits = scope.edits
        self.names: Names = {}
        self.declared: dict[str, Type] = {}
        self.reads: dict[ast.Name, Local] = {}
        self.updates: dict[ast.Name, tuple[ast.expr, Type]] = {}
        self.assigned: set[ast.Name] = set()
        self._outer_names: set[str] = set()

    @abstractmethod
    def expr(self, node: ast.expr, hint: Type | None = None) -> Type:
        """Check an expression. The hint settles what a container that is written out holds."""

    def value(self, node: ast.expr, hint: Type | None = None) -> Type:
        type_ = self.expr(node, hint)
        if type_ == NONE:
            is_none = isinstance(node, ast.Constant)
            raise self.refusal(node, "edition 1 has no None" if is_none else f"{shortened(node)} gives no value")
        return type_

    def condition(self, node: ast.expr) -> None:
        """Check an expression of which only the truth matters, so that `and` and `or` may mix types."""
        if isinstance(node, ast.BoolOp):
            self.edits.forget(node)
            for value in node.values:
                self.condition(value)
        else:
            self.value(node)

    def expect(self, node: ast.expr, wanted: Type) -> None:
        """Check a value that is kept as a type."""
        self.require(node, given := self.value(node, wanted), wanted)
        self.keep(node, given, wanted)

    def require(self, node: ast.AST, given: Type, wanted: Type) -> None:
        if not fits(given, wanted):
            raise self.refusal(node, f"expected {wanted}, but this is {given}")

    def keep(self, node: ast.expr, given: Type, wanted: Type | None = None) -> Type:
        """Spell out what happens to a value that is kept: it widens to a type that it fits, and a param is copied."""
        if given.name == "list" and self.is_param(node) and node not in self.edits.changes:
            self.edits.wrap(node, "", ".copy()")
        if wanted is None or is_generic(wanted) or not fits(given, wanted):
            return given
        self.widen(node, given, wanted)
        return wanted

    def widen(self, node: ast.expr, given: Type, wanted: Type) -> None:
        if not differs(given, wanted):
            return
        if isinstance(node, Part):
            before = tuple_of(node.types)
            node.types[node.index] = wanted
            if node.whole:
                self.edits.widen(node.whole, [before], tuple_of(node.types))
        elif isinstance(node, ast.Tuple) and not any(isinstance(item, ast.Starred) for item in node.elts):
            for item, item_given, item_wanted in zip(node.elts, given.args, wanted.args, strict=True):
                self.widen(item, item_given, item_wanted)
        else:
            self.edits.widen(node, [given], wanted)

    def alike(self, nodes: list[ast.expr], hint: Type | None, may_be_none: bool = False) -> Type:
        """Check values that must share a type. An empty container takes its type from the others."""
        check = self.expr if may_be_none else self.value
        types: dict[ast.expr, Type] = {}
        common = NEVER
        for is_last_pass in (False, True):
            for node in (node for node in nodes if node not in types):
                try:
                    types[node] = check(node, common if is_last_pass and common != NEVER else hint)
                except UnknownContents:
                    if is_last_pass:
                        raise
                    continue
                if not (wider := join(common, types[node])):
                    raise self.refusal(node, f"expected {common}, like the others, but this is {types[node]}")
                common = wider
        for node in nodes:
            self.keep(node, types[node], common)
        return common

    def spread(self, nodes: list[ast.expr]) -> list[ast.expr]:
        """Put the items of each `*tuple` in its place."""
        spread: list[ast.expr] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                spread.append(node)
            elif (whole := self.value(node.value)).name == "tuple":
                types = list(whole.args)
                spread += [Part(types, index, node.value, node) for index in range(len(types))]
            else:
                raise self.refusal(node, f"only a tuple can be spread here, since a {whole} has no fixed length")
        return spread

    def annotation(self, node: ast.expr) -> Type:
        try:
            type_ = read_type(node, self.scope.named_type)
        except NotAType as fault:
            raise self.refusal(fault.node, fault.message) from None
        self.edits.forget(node)
        self.edits.change(node, self._evaluable)
        return type_

    def container(self, kind: str, args: list[Type], node: ast.AST) -> Type:
        if problem := flaw(type_ := Type(kind, tuple(args))):
            raise self.refusal(node, problem) if "None" in problem else self.mistake(node, problem)
        return type_

    def outer(self, node: ast.Name) -> Variable | Function | Type | None:
        """What a name means outside the function, unless a local hides it."""
        if node.id in self.names:
            return None
        meaning = self.scope.lookup(node.id, node)
        if isinstance(node.ctx, ast.Load):
            self._outer_names.add(node.id)
        if isinstance(meaning, Function | Variable):
            self.function.reaches.add(meaning if isinstance(meaning, Function) else f"{meaning.kind} {node.id}")
        return meaning

    def is_param(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and isinstance(found := self.outer(node), Variable) and found.kind == "param"

    def require_mutable(self, owner: ast.expr, node: ast.AST) -> None:
        if isinstance(owner, ast.Name) and self.is_param(owner):
            raise self.mistake(node, f"{owner.id} is a param, which cannot be changed")

    def builtin(self, node: ast.expr) -> str | None:
        """The built-in function that a node calls, if it is such a call."""
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="math"), attr=name)) if self.scope.is_plugin:
                return name if name in FUNCTIONS else None
            case ast.Call(func=ast.Name(id=name) as callee) if name in FUNCTIONS and name not in self.names:
                if self.scope.redefines(name) or (self.scope.is_plugin and name in OF_A_RUN):
                    return None
                self.function.reaches.add(name)
                self.edits.forget(callee)
                self.edits.change(callee, self.edits.name)
                return name
        return None

    @contextmanager
    def private_names(self) -> Iterator[None]:
        """The scope of a comprehension or a lambda."""
        outer, self.names = self.names, dict(self.names)
        try:
            yield
        finally:
            self.names = outer

    def finish(self) -> None:
        """Make the changes that depend on the whole of the code."""
        widen_locals(self.reads, self.updates, self.edits)
        # A local hid an outer name only from its assignment on. In Python it does so throughout.
        shadows = self._outer_names & {node.id for node in self.assigned}
        for node in {*self.assigned, *(node for node, local in self.reads.items() if local.stores)}:
            if node.id in shadows:
                self.edits.changes[node].insert(0, self.edits.fresh)

    def mistake(self, node: ast.AST, message: str) -> LanguageError:
        """A fault in any edition."""
        return LanguageError(message, self.scope.place(node))

    def refusal(self, node: ast.AST, message: str | None = None) -> LanguageError:
        """Python that edition 2 would run."""
        return self.mistake(node, (message or f"edition 1 does not allow this: {shortened(node)}") + HINT)

    def _evaluable(self, annotation: str) -> str:
        """Python evaluates an annotation, so one that it could not is put in quotes."""
        annotation = re.sub(r"\b(List|Set|Dict|Tuple)(?=\[)", lambda found: found[0].lower(), annotation)
        is_unknown = any(
            word in ("Never", "NoReturn") or self.scope.shadows(word) for word in re.findall(r"\w+", annotation)
        )
        return f'"{annotation}"' if is_unknown and not re.search(r"['\"\n]", annotation) else annotation


def shortened(node: ast.AST) -> str:
    text = ast.unparse(node).split("\n")[0].removesuffix(":")
    return text if len(text) <= 40 else text[:37] + "..."
