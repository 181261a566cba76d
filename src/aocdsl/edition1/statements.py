"""Statements, and the paths through them."""

from __future__ import annotations

import ast
from typing import NamedTuple

from . import assignments, flow, iteration
from .edits import operand
from .expressions import Expressions
from .flow import Local, Names, Store
from .scope import Function, Scope
from .types import ANY, NEVER, NONE, Type, join


class Loop(NamedTuple):
    breaks: list[Names]
    continues: list[Names]


class Statements(Expressions):
    def __init__(self, scope: Scope, function: Function, kind: str) -> None:
        super().__init__(scope, function, kind)
        self.names = {name: Local(type_, frozenset([Store(type_)])) for name, type_ in function.params.items()}
        self.is_reachable = True
        self.returned: dict[ast.Return, Type] = {}
        self.dead_ends: set[ast.Expr] = set()  # The likes of `fail(...)`.
        self._loops: list[Loop] = []

    def check_body(self, node: ast.FunctionDef) -> Type:
        """Check a function, and give its type, which is inferred unless it is known."""
        self.block(node.body)
        returns = self.function.returns or self._common_return_type()
        if self.is_reachable and returns not in (NONE, ANY):
            raise self.refusal(node, f"{node.name} can end without returning its {returns}")
        self.finish()
        return returns

    def block(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            self.edits.forget(node)
            self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass():
                pass
            case ast.Expr():
                if self._for_its_effects(node.value) == NEVER:
                    self.dead_ends.add(node)
                    self.is_reachable = False
            case ast.Assign():
                assignments.plain(self, node)
            case ast.AnnAssign():
                assignments.annotated(self, node)
            case ast.AugAssign():
                assignments.augmented(self, node)
            case ast.Delete():
                for target in node.targets:
                    if not isinstance(target, ast.Subscript):
                        raise self.refusal(node)
                    assignments.delete(self, target)
            case ast.If():
                self._if(node)
            case ast.While() | ast.For():
                self._loop(node)
            case ast.Break() | ast.Continue():
                if not self._loops:
                    raise self.mistake(node, f"{ast.unparse(node)} is outside a loop")
                breaks, continues = self._loops[-1]
                (breaks if isinstance(node, ast.Break) else continues).append(dict(self.names))
                self.is_reachable = False
            case ast.Return():
                self._return(node)
            case ast.Raise() | ast.Assert() if self.scope.is_plugin:
                self.is_reachable &= isinstance(node, ast.Assert)
            case _:
                raise self.refusal(node)

    def _for_its_effects(self, node: ast.expr) -> Type:
        """Check an expression whose value is dropped, so that its parts need none, as in `x and jump(2)`."""
        match node:
            case ast.BoolOp(values=[*tests, last]):
                for test in tests:
                    self.condition(test)
                self._for_its_effects(last)
            case ast.IfExp():
                self.condition(node.test)
                self._for_its_effects(node.body)
                self._for_its_effects(node.orelse)
            case ast.ListComp():
                with iteration.clauses(self, node):
                    self._for_its_effects(node.elt)
            case _ if not isinstance(node, ast.Constant):
                return self.expr(node, NONE)
        return NONE

    def _branch(self, names: Names, nodes: list[ast.stmt]) -> list[Names]:
        """Check one way through a statement, and give the names after it, if it gets that far."""
        self.names, self.is_reachable = dict(names), True
        self.block(nodes)
        return [self.names] if self.is_reachable else []

    def _rejoin(self, paths: list[Names], was_reachable: bool) -> None:
        self.names = flow.meet(paths) if paths else self.names
        self.is_reachable = was_reachable and bool(paths)

    def _if(self, node: ast.If) -> None:
        """Each `elif` is taken in a loop, since there may be one for each of hundreds of opcodes."""
        before, was_reachable = self.names, self.is_reachable
        paths: list[Names] = []
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
            self.names = before
            self.condition(branch.test)
            paths += self._branch(before, branch.body)
            rest = branch.orelse
        self._rejoin(paths + self._branch(before, rest), was_reachable)

    def _loop(self, node: ast.While | ast.For) -> None:
        """Check a loop again until the names at its head agree with those that come round to it."""
        entry = head = self.names
        was_reachable = self.is_reachable
        while True:
            self._loops.append(Loop([], []))
            if isinstance(node, ast.While):
                self.names = dict(head)
                self.condition(node.test)
            else:
                self._next_item(node, entry, head)
            paths = self._branch(self.names, node.body)
            breaks, continues = self._loops.pop()
            merged = flow.meet([entry, head, *paths, *continues, *breaks])
            if all(merged[name] == head[name] for name in head):
                break
            head = {name: merged[name] for name in head}
        is_endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and bool(node.test.value)
        if node.orelse:
            self._rejoin([merged] * bool(breaks) + self._branch(merged, node.orelse), was_reachable)
        else:
            self.names, self.is_reachable = merged, was_reachable and (bool(breaks) or not is_endless)

    def _next_item(self, node: ast.For, entry: Names, head: Names) -> None:
        self.names = dict(entry)
        is_lazy = isinstance(node.iter, ast.GeneratorExp) and len(node.iter.generators) == 1
        item = (iteration.each if is_lazy else iteration.walk)(self, node.iter)
        item = iteration.widen_items(self, node.iter, item, iteration.as_unpacked(node.target, item))
        self.names = dict(head)
        if widenings := assignments.assign(self, node.target, item, None):
            self.edits.wrap(node.iter, "")
            self.edits.change(node.iter, lambda text: self._converted_items(node.target, widenings, operand(text)))

    def _converted_items(self, target: ast.expr, widenings: assignments.Widenings, items: str) -> str:
        """A generator that gives a loop's targets the types that they hold."""

        def spelled(node: ast.expr, is_converted: bool) -> str:
            if isinstance(node, ast.Tuple | ast.List):
                return f"({', '.join(spelled(inner, is_converted) for inner in node.elts)},)"
            if isinstance(node, ast.Starred):
                return "*" + spelled(node.value, is_converted)
            name = self.edits.fresh(f"item{list(ast.walk(target)).index(node) or ''}")
            given, wanted = widenings.get(node, (NONE, NONE))
            return self.edits.widened(name, [given], wanted) if is_converted else name

        return f"({spelled(target, True)} for {spelled(target, False)} in {items})"

    def _return(self, node: ast.Return) -> None:
        wanted = self.function.returns
        self.returned[node] = given = self.expr(node.value, wanted) if node.value else NONE
        if wanted:
            self.require(node.value or node, given, wanted)
            if node.value:
                self.keep(node.value, given, wanted)
        self.is_reachable = False

    def _common_return_type(self) -> Type:
        common = NEVER
        for node, given in self.returned.items():
            if not (wider := join(common, given)):
                raise self.refusal(node, f"this returns {given}, but another return gives {common}")
            common = wider
        for node, given in self.returned.items():
            if node.value:
                self.keep(node.value, given, common)
        return NONE if common == NEVER else common
