"""The operations of `stdlib/builtins/texts.py`, which tell it about the language."""

from __future__ import annotations

from ..typed import nodes as tree
from ..typed.primitives import Primitive
from ..typed.types import TypeVariable
from .context import Context, literal, operation

AS_BLOCK = Primitive("_as_block(node: int) -> any", "{0}")


@operation("parsing")
def _parsing(context: Context, name: tree.Const) -> tree.Expr:
    spec = context.solver.environment.spec
    rows = {"starts": spec.grammar.options.starts, "endings": spec.grammar.endings}
    if name.value in rows:
        return context.tuple(list(map(literal, rows[str(name.value)])))
    facts = {
        "is_used": spec.parses,
        "is_verbatim": spec.grammar.options.verbatim,
        "has_first_pass": spec.before.actions,
    }
    return literal(bool(facts[str(name.value)]))


@operation("parsed_block")
def _parsed_block(context: Context, root: tree.Expr) -> tree.Expr:
    return tree.Apply(context.solver.environment.parsed_block, AS_BLOCK, [root], [TypeVariable(root.type)])


@operation("define_actions")
def _define_actions(context: Context) -> tree.Expr:
    function = context.solver.environment.defining_actions
    return tree.Call(context.read(function.result), function, [])
