"""Offering a variable to the text of `eval`. See `lower/evaluation.py`.

An offer is the value in a tuple, an empty tuple if there is no value, or None if the value is not shared.
"""

from __future__ import annotations

from ..lower.evaluation import Peek
from ..typed import nodes as tree
from ..typed.types import NONE, PYTHON, UNSET, Kind, abstracts_within
from .context import Context, infers, kind_of, literal, operation
from .python import OF_THE_RUN, call_python, real_name

PLAIN = {NONE.name, PYTHON.name, "bool", "bytes", "complex", "float", "Fraction", "int", "range", "str", "tuple"}
Offered = tuple[str, bool]  # A name, and whether the file seems to mean it for the text.


@infers(Peek)
def _peek(context: Context, node: Peek) -> tree.Expr:
    variable = context.instantiation.variable(node.local)
    return tree.Load(context.read(variable.slot), variable)


@operation("offer", split=0)
def _offer(context: Context, offered: Offered, value: tree.Expr) -> tree.Expr:
    (name, is_meant), kind = offered, kind_of(value)
    if kind == UNSET:
        return context.tuple([])
    if hasattr(module := kind.meaning, "own") and module.is_library and module.name not in OF_THE_RUN:
        value = call_python(context, "imported", [literal(module.name), literal(True), literal(True)])
    elif not is_meant and not all(_is_plain(each.kind) for each in abstracts_within([value.type], context.read)):
        return context.helper("_hides", literal(name))
    return context.at_own_site(kind, lambda: context.tuple([value]))


@operation("offer_cell")
def _offer_cell(context: Context, offered: Offered, cell: tree.Expr) -> tree.Expr:
    return context.split(context.field(cell, "value"), lambda one: _offer(context, offered, one))


@operation("offer_global")
def _offer_global(context: Context, detail: tuple[tree.Variable, Offered]) -> tree.Expr:
    variable, offered = detail
    return context.split(tree.Load(context.read(variable.slot), variable), lambda one: _offer(context, offered, one))


def _is_plain(kind: Kind) -> bool:
    """Whether a value crosses to Python at no cost to its other uses."""
    is_built_in = kind.name in PLAIN and getattr(kind.meaning, "is_library", True)
    return is_built_in or isinstance(kind.meaning, int) or real_name(kind) is not None


@operation("require_trust")
def _require_trust(context: Context) -> tree.Expr:
    if context.solver.environment.is_trusted:
        return literal(None)
    return context.unsupported("this is compiled only where all the files are trusted")
