"""Resolving the little that the notation adds to Python, once, for both engines. What comes out is plain Python.

    total += n                 in a function, with `state total`    global total; total += n
    part1                      with `result part1`                  @answer("part1")
    rerun(score, seed=n)                                            @rerun(lambda: score, seed=n)
    pc, output, source, here                                        @pc(), @output(), @source(), @here()
    otherwise()                with `otherwise: Block = None`       None if otherwise is None else otherwise()
    lambda: (total := 0)                                            lambda: @assign("total", 0)

No code can spell a name that starts with @, so none can hide these.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Collection
from typing import Any

from .scopes import Function, Rewriter, Scope, arguments_of, body_of, bound_names, call, declared_names, placed, thunk
from .shapes import is_block

ANSWER, RERUN, ASSIGN = "@answer", "@rerun", "@assign"
CHANGING_NAMES = ("pc", "output", "source", "here")
RUN_FUNCTIONS = ("emit", "fail", "halt", "jump", "repeat", "rerun", "error", "frame", "input")
MATH_NAMES = ("atan2", "ceil", "cos", "floor", "gcd", "lcm", "pi", "sin", "sqrt")
BUILT_IN_NAMES = frozenset({*vars(builtins), *CHANGING_NAMES, *RUN_FUNCTIONS, *MATH_NAMES, "Block"})


class Resolver(Rewriter):
    def __init__(
        self,
        top_level: Collection[str],
        variables: Collection[str] = (),
        states: Collection[str] = (),
        results: Collection[str] = (),
    ) -> None:
        """`top_level` are all the names that the file binds, and `variables` those that are not its defs or imports."""
        super().__init__()
        self.top_level, self.variables, self.states, self.results = top_level, variables, states, results
        self.mentions: dict[ast.AST, set[str]] = {}  # The globals and built-ins that each resolved tree names.
        self.asked_elsewhere: set[str] = set()  # Those that only a rerun's question names, which are another run's.
        self._mentioned: set[str] = set()
        self._asker: str | None = None
        self._optional_blocks: set[str] = set()

    def statement(self, node: ast.stmt) -> Any:
        return self._resolve(node, None)

    def action(self, node: ast.FunctionDef) -> Any:
        args = node.args
        defaults = [*zip(reversed(args.args), reversed(args.defaults), strict=False)]
        defaults += [(each, value) for each, value in zip(args.kwonlyargs, args.kw_defaults, strict=True) if value]
        self._optional_blocks = {each.arg for each, value in defaults if is_block(each) and _is_none(value)}
        try:
            return self._resolve(node, None)
        finally:
            self._optional_blocks = set()

    def expression(self, node: ast.expr, asker: str | None = None) -> Any:
        """`asker` is the name of the query that this is, if it is one."""
        return self._resolve(node, asker)

    def _resolve(self, node: ast.AST, asker: str | None) -> ast.AST:
        self._asker, self._mentioned = asker, set()
        resolved: ast.AST = self.visit(node)
        self.mentions[resolved] = self._mentioned
        return resolved

    def scope_of(self, node: Function | ast.ClassDef) -> Scope:
        scope = super().scope_of(node)
        if not isinstance(node, ast.ClassDef):
            own = {each.arg for each in arguments_of(node)} | declared_names(body_of(node), ast.Nonlocal)
            outer_functions = [each for each in self.scopes if not isinstance(each.node, ast.ClassDef)]
            own |= {name for each in outer_functions for name in each.local - each.outer}
            scope.outer.update(name for name in bound_names(body_of(node)) - own if name in self.states)
        return scope

    def finish_scope(self, node: Any, scope: Scope) -> None:
        if not isinstance(node, ast.Lambda) and (states := scope.outer - declared_names(node.body, ast.Global)):
            after_docstring = ast.get_docstring(node, clean=False) is not None
            node.body.insert(after_docstring, placed(ast.Global(sorted(states)), node))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        """Python refuses an annotation on a global."""
        if self.scopes and isinstance(node.target, ast.Name) and node.target.id in self.scopes[-1].outer:
            return placed(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        owner = next((each.node for each in reversed(self.scopes) if isinstance(each.node, Function)), None)
        name = node.target.id
        if name in self.states and self.is_global(name) and (owner is None or isinstance(owner, ast.Lambda)):
            return call(ASSIGN, node, ast.Constant(name), node.value)
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        name = node.id
        if not self.is_global(name):
            return node
        if isinstance(node.ctx, ast.Load) and self._means_result(name):
            self._mentioned.add(f"{ANSWER} {name}")
            return call(ANSWER, node, ast.Constant(name))
        is_changing = isinstance(node.ctx, ast.Load) and name in CHANGING_NAMES and name not in self.top_level
        self._mentioned.add(f"@{name}" if is_changing else name)
        return call(f"@{name}", node) if is_changing else node

    def visit(self, node: Any) -> Any:
        """Calls are looked at before their parts, since those are what they mean."""
        match node:
            case ast.Call(func=ast.Name(id="rerun"), args=[question]) if self._is_built_in("rerun"):
                mentioned, self._mentioned = self._mentioned, set()
                question = thunk(self.visit(question))
                self.asked_elsewhere |= self._mentioned
                self._mentioned = mentioned | {RERUN}
                return placed(ast.Call(ast.Name(RERUN, ast.Load()), [question], self.visit(node.keywords)), node)
            case ast.Call(func=ast.Name(id=name)) if name in self.results and self._has_other_meaning(name):
                self._mentioned.update([name] * self.is_global(name))
                return placed(ast.Call(node.func, self.visit(node.args), self.visit(node.keywords)), node)
            case ast.Call(func=ast.Name(id=name), args=[], keywords=[]) if name in self._optional_blocks:
                is_absent = ast.Compare(node.func, [ast.Is()], [ast.Constant(None)])
                return placed(ast.IfExp(is_absent, ast.Constant(None), super().visit(node)), node)
        return super().visit(node)

    def _is_built_in(self, name: str) -> bool:
        return name not in self.top_level and self.is_global(name)

    def _has_other_meaning(self, name: str) -> bool:
        return name in self.top_level or name in BUILT_IN_NAMES

    def _means_result(self, name: str) -> bool:
        """Where a result shares its name with a variable, only examples and properties mean the result."""
        if name not in self.results:
            return False
        if self._asker is None or self._asker == name:
            return not self._has_other_meaning(name)
        return self._asker not in self.results or not (name in self.variables or name in CHANGING_NAMES)


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None
