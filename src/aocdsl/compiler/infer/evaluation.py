"""Giving locals to the text of `eval`. See `lower/evaluation.py`."""

from __future__ import annotations

from functools import partial

from ..lower.evaluation import Peek
from ..typed import nodes as tree
from ..typed.types import UNSET
from .context import Context, infers, kind_of, literal, operation


@infers(Peek)
def _peek(context: Context, node: Peek) -> tree.Expr:
    variable = context.instantiation.variable(node.local)
    return tree.Load(context.read(variable.slot), variable)


@operation("offer", split=0)
def _offer(context: Context, value: tree.Expr) -> tree.Expr:
    kind = kind_of(value)
    return context.at_own_site(kind, partial(context.tuple, [] if kind == UNSET else [value]))


@operation("offer_cell")
def _offer_cell(context: Context, cell: tree.Expr) -> tree.Expr:
    return context.split(context.field(cell, "value"), partial(_offer, context))


@operation("require_trust")
def _require_trust(context: Context) -> tree.Expr:
    if context.solver.environment.is_trusted:
        return literal(None)
    return context.unsupported("this is compiled only where all the files are trusted")
