"""`eval`, `exec`, `globals` and `locals`, which need variables that Python can find by name.

    eval("old * 19")            is given a dict of the locals, which holds `old`, and the module's namespace

Sharing a container with Python slows all its uses, so only the names that the text can spell are shared. Each call
marks its text with those that are not, and inference starts again if it turns out to need some. See
`typed/provenance.py` for that, and `modules/interpreted.py` for the namespace.
"""

from __future__ import annotations

import ast
import re
import sys
from typing import NamedTuple

from ...language.computed_names import ASSIGNING, EVALUATORS, REFLECTING
from ...language.names import BUILT_IN_NAMES, RUN_FUNCTIONS
from ...language.scopes import bound_names, table_of
from ...language.syntax_trees import Comprehension, Function, all_nodes, inside
from . import core
from .captures import captured_by
from .namespace import LOCALS
from .scope import Binding, Scope, Unsupported


class ByName(NamedTuple):
    """A call of `getattr`, `hasattr` or `setattr` whose name is computed."""

    function: str
    pattern: re.Pattern[str]  # It matches all that the name can be.
    shared: set[str]  # The special attributes that it is compiled for.

    @classmethod
    def of(cls, scope: Scope, function: str, name: ast.expr) -> ByName:
        return cls(function, re.compile(_pattern_of(name), re.DOTALL), scope.module.registry.shared_names)


def _pattern_of(text: ast.expr) -> str:
    match text:
        case ast.Constant(str(literal)):
            return re.escape(literal)
        case ast.JoinedStr(parts):
            return "".join(map(_pattern_of, parts))
        case ast.BinOp(left, ast.Add(), right):
            return _pattern_of(left) + _pattern_of(right)
        case ast.BinOp(ast.Constant(str(start)), ast.Mod()) | ast.Call(
            ast.Attribute(ast.Constant(str(start)), "format")
        ):
            return re.split(r"\W", start)[0] + ".*"
    return ".*"


class Peek(core.Read):
    """Reads a local that may have no value."""


def evaluator(scope: Scope, name: str, node: ast.AST) -> core.Expr:
    """What one of the EVALUATORS means at one place."""
    module, shared = scope.module, scope.module.registry.shared_names
    if not (module.written and (own_globals := module.globals_for_text())) or scope.function:
        raise Unsupported(f"{name}() is not compiled in a plugin, or in the body of a class")
    own, frame = _locals_at(scope, node)
    built_ins = {*RUN_FUNCTIONS, *REFLECTING, *module.registry.spec.backends, "Block", "__file__"}
    undefined = set(filter(str.isidentifier, module.written.mentions)) - BUILT_IN_NAMES  # Text may define these.
    others = {*module.written.resolver.top_level, *undefined, *ASSIGNING}
    names = {*own} if name in ("locals", "vars") and frame else {*own, *others, *built_ins}
    elsewhere = _locals_of_callers([*module.written.nodes, *scope.nodes], node)
    if elsewhere & shared:
        raise Unsupported(f"{name} is stored here, so its text cannot have the local {min(elsewhere & shared)}")
    names |= elsewhere
    offers = (_tuple(scope, node, core.Const(each), _offer(scope, each, node)) for each in own if each in shared)
    given = [
        core.Const(name),
        scope.reading(own_globals, node),
        _tuple(scope, node, frame, *offers) if frame else core.Const(None),
        *(core.Const(" ".join(sorted(each - shared))) for each in (names, built_ins)),
    ]
    return scope.helper("_evaluator" if name in ("eval", "exec") else "_reflector", node, *given)


def keeping_locals(scope: Scope, at: ast.AST) -> list[core.Stmt]:
    """What a function starts with if it has any of the EVALUATORS. Before Python 3.13, they share one dict."""
    names = (each for each in scope.nodes if isinstance(each, ast.Name) and each.id in EVALUATORS)
    if scope.module.is_library or not any(scope.is_built_in(each, *EVALUATORS) for each in names):
        return []
    scope.names[LOCALS] = kept = Binding(core.Local(LOCALS))
    return [core.Assign(kept.local, scope.helper("_Frame", at))]


def _locals_at(scope: Scope, node: ast.AST) -> tuple[list[str], core.Expr | None]:
    """The locals that Python has there, and what keeps their dict. There is none at the top level."""
    names = [name for name in scope.names if name.isidentifier()]
    frames = Comprehension if sys.version_info < (3, 12) else ast.GeneratorExp
    around = [each for each in scope.nodes if isinstance(each, frames) and node in all_nodes(inside(each))]
    if around:
        visible = captured_by(around[-1]) | bound_names(clause.target for clause in around[-1].generators)
        names = [name for name in names if name in visible]
    kept = scope.names.get(LOCALS)
    if isinstance(kept, Binding) and not around and sys.version_info < (3, 13):
        return names, core.Read(kept.local)
    is_top_level = isinstance(kept, core.Const) and not names
    return names, None if is_top_level else scope.helper("_Frame", node)


def _locals_of_callers(nodes: list[ast.AST], node: ast.AST) -> set[str]:
    """After `run = eval`, the text has the locals of whichever function calls `run`."""
    calls = (each for each in nodes if isinstance(each, ast.Call))
    if any(node in (call.func, *call.args, *(each.value for each in call.keywords)) for call in calls):
        return set()
    return {name for each in nodes if isinstance(each, Function) for name in table_of(each).locals}


def _offer(scope: Scope, name: str, at: ast.AST) -> core.Expr:
    """A local's value in a tuple, which is empty if it has none."""
    match meaning := scope.names[name]:
        case Binding(local, is_cell):
            return scope.op("offer_cell" if is_cell else "offer", at, Peek(local))
    return _tuple(scope, at, scope.reading(meaning, at))


def _tuple(scope: Scope, at: ast.AST, *items: core.Expr) -> core.Expr:
    return scope.helper("_arguments", at, *items)
