"""`eval` without a namespace, whose text may name the caller's locals and the file's globals.

    eval("old * 19")            old is a number, which any text may have
    eval(f"cells[{n}] + 1")     cells is a list that a literal names, so it is made as a Python object

Sharing a container or a function with Python slows all its uses, so only those that the file seems to mean for the text
are shared. Text that names another ends the run, so `auto` keeps a program that may on the VM (`../outside.py`).
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator

from ...language.module import Module
from ...language.scopes import all_nodes
from ..typed.nodes import Variable
from . import core
from .live_ranges import split_live_ranges
from .scope import Binding, Scope, Unsupported


class Peek(core.Read):
    """Reads a local that may have no value."""


def evaluator(scope: Scope, node: ast.AST) -> core.Expr:
    """What the name `eval` means at one place."""
    module, written = scope.module, scope.module.written
    if not written:
        raise Unsupported("eval() is not compiled in a plugin")
    meant = _meant_for_text(written)

    def offer(within: Scope, name: str) -> core.Expr:
        match meaning := within.meaning(name):
            case Binding(local, is_cell):
                return scope.op("offer_cell" if is_cell else "offer", node, Peek(local), detail=(name, name in meant))
            case Variable():
                return scope.op("offer_global", node, detail=(meaning, (name, name in meant)))
        return scope.op("offer", node, meaning, detail=(name, name in meant)) if meaning else core.Const(None)

    def look_up() -> core.Body:
        wanted = core.Local("name")
        steps: list[core.Stmt] = []
        for name in sorted(filter(str.isidentifier, written.resolver.top_level)):
            is_wanted = scope.helper("_is_called", node, core.Read(wanted), core.Const(name))
            steps.append(core.If(is_wanted, [core.Return(offer(Scope(module), name))]))
        return split_live_ranges([wanted], [*steps, core.Return(_tuple(scope, node))])

    own = (_tuple(scope, node, core.Const(name), offer(scope, name)) for name in scope.names if name.isidentifier())
    imports = (each for each in written.statements if isinstance(each, ast.ImportFrom))
    starred = (core.Const(each.module) for each in imports if each.names[0].name == "*")
    code = core.Code("the globals", [core.Param("name", "either")], look_up)
    return scope.helper(
        "_evaluator", node, _tuple(scope, node, *own), core.Const(code.kind), _tuple(scope, node, *starred)
    )


def _tuple(scope: Scope, at: ast.AST, *items: core.Expr) -> core.Expr:
    return scope.helper("_arguments", at, *items)


def _meant_for_text(written: Module) -> set[str]:
    """The words of the literals that are given to `eval` or look like code, and the names that no code uses."""
    nodes = written.nodes
    calls = (each for each in nodes if isinstance(each, ast.Call) and getattr(each.func, "id", "") == "eval")
    given = _literals(all_nodes([each for call in calls for each in call.args[:1]]))
    texts = " ".join([*given, *filter(_is_formula, _literals(nodes))])
    used = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}
    return {*re.findall(r"\w+", texts), *(name for name in written.resolver.top_level if name not in used)}


def _literals(nodes: list[ast.AST]) -> Iterator[str]:
    """An f-string is given whole too, with a name in place of each field."""
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            yield "".join(str(each.value) if isinstance(each, ast.Constant) else "_" for each in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def _is_formula(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return not isinstance(ast.parse(text.strip(), mode="eval").body, ast.Name)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
