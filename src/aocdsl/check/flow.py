"""What each local name means at a point in a function.

A name may be given values of different types; each type gets a variable of its own. Where paths meet, numbers widen
to a common type, and a name whose types cannot meet is unusable until it is assigned again.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..ir import nodes as ir
from ..ir.types import Type, join
from .conversions import widen


class Clash(NamedTuple):
    one: Type
    other: Type


class Local(NamedTuple):
    variable: ir.Variable
    is_certain: bool = True


Names = dict[str, Local | Clash]


class Edge(NamedTuple):
    """A path into a meeting point. Conversions go into `statements`, before `jump` or else at the end."""

    names: Names
    statements: list[ir.Stmt]
    jump: ir.Stmt | None = None


class Loop(NamedTuple):
    breaks: list[Edge]
    continues: list[Edge]
    broke: ir.Variable | None  # For a loop with an `else`.


def meet(edges: list[Edge], variable_for: Callable[[str, Type], ir.Variable]) -> Names:
    merged: Names = {}
    for name in dict.fromkeys(name for edge in edges for name in edge.names):
        meanings = [edge.names[name] for edge in edges if name in edge.names]
        merged[name] = _common(name, meanings, len(meanings) == len(edges), variable_for)
    return merged


def convert_along(edges: list[Edge], merged: Names) -> None:
    """Move the values that arrive by each edge into the variables that hold them from here on."""
    for edge in edges:
        for name, arriving in edge.names.items():
            target = merged[name]
            if isinstance(arriving, Local) and isinstance(target, Local) and arriving.variable is not target.variable:
                move = ir.Assign(target.variable, widen(ir.load(arriving.variable), target.variable.type))
                edge.statements.insert(edge.statements.index(edge.jump) if edge.jump else len(edge.statements), move)


def _common(
    name: str, meanings: list[Local | Clash], everywhere: bool, variable_for: Callable[[str, Type], ir.Variable]
) -> Local | Clash:
    locals_ = [meaning for meaning in meanings if isinstance(meaning, Local)]
    if len(locals_) < len(meanings):
        return next(meaning for meaning in meanings if isinstance(meaning, Clash))
    common = locals_[0].variable.type
    for local in locals_:
        wider = join(common, local.variable.type)
        if wider is None:
            return Clash(common, local.variable.type)
        common = wider
    for local in locals_:
        if not local.is_certain and local.variable.type != common:
            return Clash(local.variable.type, common)
    return Local(variable_for(name, common), everywhere and all(local.is_certain for local in locals_))
