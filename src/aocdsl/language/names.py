"""Desugaring what the notation adds to Python, once, for both engines. What comes out is plain Python.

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

from .rewriting import call, placed, thunk
from .scopes import ScopedRewriter, SymbolTable
from .signature import is_block
from .syntax_trees import arguments_of, defaults_of

ANSWER, RERUN, ASSIGN = "@answer", "@rerun", "@assign"
PARSE = "@parse"  # Among the mentions of code that names the built-in `parse`.
CHANGING_NAMES = ("pc", "output", "source", "here")
RUN_FUNCTIONS = ("emit", "fail", "halt", "jump", "repeat", "rerun", "error", "frame", "input", "parse")
MATH_NAMES = ("atan2", "ceil", "cos", "floor", "gcd", "lcm", "pi", "sin", "sqrt")
BUILT_IN_NAMES = frozenset({*vars(builtins), *CHANGING_NAMES, *RUN_FUNCTIONS, *MATH_NAMES, "Block"})


class Resolver(ScopedRewriter):
    def __init__(
        self,
        top_level: Collection[str],
        variables: Collection[str] = (),
        states: Collection[str] = (),
        results: Collection[str] = (),
    ) -> None:
        """`top_level` are all the names that the file binds, and `variables` those that are not its defs or imports."""
        self.top_level, self.variables, self.states, self.results = top_level, variables, states, results
        self.known_from: dict[str, int] = {}  # Above its line here, as in a base, a state or a result hides nothing.
        self.shadowed_from: dict[str, int] = {}  # Above its line here, a result's name is not yet a global's too.
        self.mentions: dict[ast.AST, set[str]] = {}  # The globals and built-ins that each resolved tree names.
        self.named_in_reruns: set[str] = set()  # The globals that are named in the first argument of a `rerun`.
        self.starts: list[ast.expr] = []  # What calls of `parse` give as the rule to start from.
        self._mentioned: set[str] = set()
        self._query: str | None = None
        self._optional_blocks: set[str] = set()
        # For each function, the states that it assigns, for which it is given a `global` statement.
        self._assigned_states: dict[ast.AST | None, list[str]] = {}

    def statement(self, node: ast.stmt) -> Any:
        return self._resolve(node, None)

    def action(self, node: ast.FunctionDef) -> Any:
        optional = {name for name, value in defaults_of(node).items() if _is_none(value)}
        self._optional_blocks = optional & {each.arg for each in arguments_of(node) if is_block(each)}
        try:
            return self._resolve(node, None)
        finally:
            self._optional_blocks = set()

    def expression(self, node: ast.expr, query: str | None = None) -> Any:
        """`query` is the name of the result or the claim that the expression is the value of, if any."""
        return self._resolve(node, query)

    def _resolve(self, node: ast.AST, query: str | None) -> ast.AST:
        self._query, self._mentioned = query, set()
        resolved: ast.AST = self.rewrite(node)
        self.mentions[resolved] = self._mentioned
        return resolved

    def prepare(self, tables: list[SymbolTable]) -> None:
        """Make a state global in each function that assigns it, unless an argument or an outer local hides it."""
        for table in tables:
            if table.kind == "function":
                line = getattr(table.node, "lineno", 0)
                states = (name for name in table.locals if name in self.states and self._has_global(name, line))
                known = (name for name in states if line >= self.known_from.get(name, 0))
                assigned = [name for name in known if _is_state(name, table)]
                self._assigned_states[table.node] = sorted(assigned)
                table.globals.update(assigned)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.stmt:
        if states := self._assigned_states[self.original]:
            position = 0 if ast.get_docstring(node, clean=False) is None else 1
            node.body.insert(position, placed(ast.Global(states), node))
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        """Python refuses an annotation on a global."""
        if self.scope.parent and isinstance(node.target, ast.Name) and node.target.id in self.scope.globals:
            return placed(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        """Only a def can hold a `global` statement, so elsewhere a state is assigned by a call."""
        name, function = node.target.id, self.scope
        while function.parent and function.kind != "function":
            function = function.parent
        is_in_def = isinstance(function.node, ast.FunctionDef | ast.AsyncFunctionDef)
        if name in self.states and self.scope.is_global(name) and not is_in_def:
            return call(ASSIGN, node, ast.Constant(name), node.value)
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        name = node.id
        if not self.scope.is_global(name):
            return node
        if isinstance(node.ctx, ast.Load) and self._means_result(name, getattr(node, "lineno", 0)):
            self._mentioned.add(f"{ANSWER} {name}")
            return call(ANSWER, node, ast.Constant(name))
        if name == "parse" and name not in self.top_level:
            self._mentioned.add(PARSE)
        is_changing = isinstance(node.ctx, ast.Load) and name in CHANGING_NAMES and name not in self.top_level
        self._mentioned.add(f"@{name}" if is_changing else name)
        return call(f"@{name}", node) if is_changing else node

    def visit(self, node: Any) -> Any:
        """These calls are rewritten before their parts, since the call decides what a name in it means."""
        match node:
            case ast.Call(func=ast.Name(id="rerun"), args=[question]) if self._is_built_in("rerun", node):
                mentioned, self._mentioned = self._mentioned, set()
                question = thunk(self.visit(question))
                self.named_in_reruns |= self._mentioned
                self._mentioned = mentioned | {RERUN}
                return placed(ast.Call(ast.Name(RERUN, ast.Load()), [question], self.visit(node.keywords)), node)
            case ast.Call(ast.Name(name), lineno=line) if name in self.results and self._has_other_meaning(name, line):
                if self.scopes[node].is_global(name):
                    self._mentioned.add(name)
                return placed(ast.Call(node.func, self.visit(node.args), self.visit(node.keywords)), node)
            case ast.Call(func=ast.Name(id="parse")) if self._is_built_in("parse", node) and "*" not in self.top_level:
                self.starts += [*node.args[1:2], *(each.value for each in node.keywords if each.arg == "start")]
            case ast.Call(func=ast.Name(id=name), args=[], keywords=[]) if name in self._optional_blocks:
                is_absent = ast.Compare(node.func, [ast.Is()], [ast.Constant(None)])
                return placed(ast.IfExp(is_absent, ast.Constant(None), super().visit(node)), node)
        return super().visit(node)

    def _is_built_in(self, name: str, at: ast.AST) -> bool:
        return name not in self.top_level and self.scopes[at].is_global(name)

    def _has_other_meaning(self, name: str, line: int) -> bool:
        return self._has_global(name, line) or (name in BUILT_IN_NAMES and name != "parse")

    def _has_global(self, name: str, line: int) -> bool:
        return name in self.top_level and line >= self.shadowed_from.get(name, 0)

    def _is_being_computed(self, result: str) -> bool:
        """The code of `result a, b = EXPR` goes by the name `a, b,`."""
        return self._query in self.results and result in str(self._query).replace(",", "").split()

    def _means_result(self, name: str, line: int) -> bool:
        """Whether a global name stands for a result. That is in doubt only if the name has another meaning too.

        Then examples and properties mean the result. Another result means it unless a variable has the name, or it
        comes from a base that lacks this one. All other code takes the other meaning.
        """
        if name not in self.results:
            return False
        is_inherited = self._query in self.results and line < self.known_from.get(name, 0)
        if self._query is None or is_inherited or self._is_being_computed(name):
            return not self._has_other_meaning(name, line)
        is_variable = name in self.variables and self._has_global(name, line)
        return self._query not in self.results or not (is_variable or name in CHANGING_NAMES)


def _is_state(name: str, function: SymbolTable) -> bool:
    """Whether a function's assignments to the name of a state are meant for that state."""
    outer = function.parent
    while outer and outer.kind == "class":
        outer = outer.parent
    is_argument = any(isinstance(node, ast.arg) for node in function.bindings[name])
    return not is_argument and (outer is None or outer.is_global(name))


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None
