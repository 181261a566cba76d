"""Writing out a program that is called often, with the code of its simple actions in place of their calls.

    v1 = a3(k[0])               v1 = record[k[0]]
    v2 = a7(v1, 500)            v2 = v1 > 500

The code then needs a world's variables as its globals, so it is only for a machine that keeps one world. Its own names
begin with @, as all of the machine's do.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import lru_cache
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from ..job.tracebacks import Call
from ..language.rewriting import Rewriter
from ..language.spec import Spec
from ..language.syntax_trees import all_nodes, arguments_of
from .blocks import BLOCK, Block, body_of, innermost
from .closures import CLOSURE_FILE, Closure, SourceWriter

LINE_BITS = 16  # An inlined line's number has that of its action above it.
MOST_NODES = 80  # Of an action.
MOST_BLOCKS = 100  # Of a program. Any others stay as they are.
NEED_A_FRAME = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension, ast.Return),
    *(ast.Yield, ast.YieldFrom, ast.Try, ast.TryStar, ast.With, ast.Match, ast.Import, ast.ImportFrom, ast.AnnAssign),
)
SEE_THE_FRAME = {"breakpoint", "dir", "eval", "exec", "locals", "vars"}


class Inlinable(NamedTuple):
    number: int
    arguments: list[str]
    statements: list[ast.stmt]
    value: ast.expr
    assigned: list[str]  # The globals.


class Inliner:
    """It is made once for a language, of its actions as they were compiled."""

    def __init__(self, actions: list[ast.FunctionDef]) -> None:
        found = (_inlinable(number, node) for number, node in enumerate(actions))
        self._actions = {f"@a{each.number}": each for each in found if each}
        self._code_of = lru_cache(256)(self._compiled)

    def block(self, closure: Closure, variables: dict[str, Any]) -> Callable[[], Any]:
        """A Block that runs a closure. The built-ins of the `variables` must have each action, as `@a0` and so on."""
        budget = MOST_BLOCKS

        def written(closure: Closure) -> Callable[[], Any]:
            nonlocal budget
            budget, writer = budget - 1, SourceWriter()
            value = writer.value_of(closure)
            constants = (
                written(body_of(each).closure) if isinstance(each, Block) and budget > 0 else each
                for each in writer.constants
            )
            code = self._code_of(("k = body", *writer.lines, f"return {value}"))
            return FunctionType(code, variables, closure=(CellType(tuple(constants)),))

        return written(closure)

    def _compiled(self, lines: tuple[str, ...]) -> CodeType:
        tree = _Hiding().visit(ast.parse(BLOCK.format("\n            ".join(lines))))
        function = tree.body[0].body[0]
        attempt = next(each for each in function.body if isinstance(each, ast.Try))
        assigned: list[str] = []
        attempt.body = [new for old in attempt.body for new in self._inlined(old, assigned)]
        if assigned:
            function.body.insert(0, ast.Global(sorted(set(assigned))))
        return innermost(compile(ast.fix_missing_locations(tree), CLOSURE_FILE, "exec"))

    def _inlined(self, statement: ast.stmt, assigned: list[str]) -> list[ast.stmt]:
        match statement:
            case ast.Assign(targets, ast.Call(ast.Name(name), positional, named)) if name in self._actions:
                action = self._actions[name]
            case _:
                return [statement]
        given = dict(zip(action.arguments, positional, strict=False)) | {str(each.arg): each.value for each in named}
        if len(given) < len(action.arguments):
            return [statement]
        steps: list[ast.stmt] = []
        for argument, value in given.items():
            if not isinstance(value, ast.Name):  # A literal too, since Python warns of `1 is x` and the like.
                steps.append(ast.Assign([ast.Name(f"@@{argument}", ast.Store())], value))
                given[argument] = ast.Name(f"@@{argument}", ast.Load())
        assigned += action.assigned
        filling = _Filling(given, action.number)
        return [*steps, *filling.visit(action.statements), ast.Assign(targets, filling.visit(action.value))]


def inlined_call(spec: Spec, line: int) -> list[Call]:
    """The action that a line of such code stands for, if it does."""
    number, line = divmod(line, 1 << LINE_BITS)
    if not number:
        return []
    names = [*(f"on {name}" for name in spec.module.actions), *(f"before {name}" for name in spec.module.befores)]
    return [(names[number - 1], spec.source, line)]


def _inlinable(number: int, action: ast.FunctionDef) -> Inlinable | None:
    """It must have no variables but its arguments, and return only at its end."""
    statements = [each for each in action.body if not isinstance(each, ast.Global)]
    assigned = [name for each in action.body if isinstance(each, ast.Global) for name in each.names]
    last = statements.pop() if statements and isinstance(statements[-1], ast.Return) else None
    value = getattr(last, "value", None) or ast.Constant(None)
    nodes = all_nodes([*statements, value])
    names = [each for each in nodes if isinstance(each, ast.Name)]
    is_simple = (
        len(nodes) <= MOST_NODES
        and not action.args.kwarg
        and not any(isinstance(each, (*NEED_A_FRAME, ast.Global)) for each in nodes)
        and (action.end_lineno or action.lineno) < 1 << LINE_BITS
        and all(
            each.id not in SEE_THE_FRAME and (isinstance(each.ctx, ast.Load) or each.id in assigned) for each in names
        )
    )
    arguments = [each.arg for each in arguments_of(action)]
    return Inlinable(number, arguments, statements, value, assigned) if is_simple else None


class _Hiding(Rewriter):
    def visit_Name(self, node: ast.Name) -> ast.Name:
        node.id = "@" + node.id
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.arg = "@" + node.arg
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        node.name = f"@{node.name}"
        return node


class _Filling(Rewriter):
    """Copies an action's code with the names of its arguments' values, on lines that tell whose code it is."""

    def __init__(self, given: dict[str, Any], number: int) -> None:
        self._given, self._offset = given, (number + 1) << LINE_BITS

    def visit(self, node: Any) -> Any:
        copy = super().visit(node)
        if isinstance(copy, ast.expr | ast.stmt | ast.keyword) and hasattr(copy, "lineno"):
            copy.lineno, copy.end_lineno = copy.lineno + self._offset, (copy.end_lineno or copy.lineno) + self._offset
        return copy

    def visit_Name(self, node: ast.Name) -> ast.Name:
        node.id = self._given[node.id].id if node.id in self._given else node.id
        return node
