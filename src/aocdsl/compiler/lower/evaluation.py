"""Names that come as text: the variables of `eval` without a namespace, and the attributes of `getattr`.

    eval("old * 19")            old is a number, which any text may have
    eval(f"cells[{n}] + 1")     cells is a list that a literal names, so it is made as a Python object

Sharing a container or a function with Python slows all its uses, and a special attribute such as `__class__` widens
the types of all the others. So only those that the file seems to mean are compiled, and a program that may name another
is kept on the VM (`../outside.py`). In a file that reads text as it runs, `eval` is given every variable.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from ...language.module import Module
from ...language.syntax_trees import all_nodes
from ..typed.nodes import Variable
from . import core
from .live_ranges import split_live_ranges
from .scope import Binding, Scope, Unsupported


class ByName(NamedTuple):
    """A call of `getattr`, `hasattr` or `setattr` whose name is computed."""

    function: str
    pattern: re.Pattern[str]  # It matches all that the name can be.
    spelled: set[str]  # The words in the file's strings.

    @classmethod
    def of(cls, scope: Scope, function: str, name: ast.expr) -> ByName:
        written = scope.module.written
        spelled = re.findall(r"\w+", " ".join(_literals(written.nodes))) if written else ()
        return cls(function, re.compile(_pattern_of(name), re.DOTALL), {*spelled})

    def is_meant(self, name: str) -> bool:
        is_assembled = "__" in self.pattern.pattern or "_____" in self.spelled  # As by `f"__{name}__"`.
        return name in self.spelled or (is_assembled and name.startswith("__"))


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
    sources = [each for call in calls for each in call.args[:1]]
    words = {getattr(each, field, None) for each in nodes for field in ("id", "attr")}
    built_ins = written.mentions - {*written.resolver.top_level}
    reads_text = built_ins & {"input", "open"} or words & {"read_text", "stdin"}
    if reads_text and not all(isinstance(each, ast.Constant) for each in sources):
        return {
            *filter(None, words),
            *written.resolver.top_level,
            *(each.arg for each in nodes if isinstance(each, ast.arg)),
        }
    given = _literals(all_nodes(sources))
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
