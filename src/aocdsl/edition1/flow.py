"""What each local name holds at a point in a function.

Where paths meet, numbers widen to a common type, and a name whose types cannot meet is unusable until it is assigned
again. Python widens nothing there, so the value is converted where it is assigned, or failing that where it is read.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from typing import NamedTuple

from .edits import Edits
from .types import Type, join


class Store(NamedTuple):
    """One assignment to a name, with a type that its value may have in Python."""

    type: Type
    value: ast.expr | None = None  # Unless no expression stands for just this value.


class Local(NamedTuple):
    type: Type
    stores: frozenset[Store] = frozenset()


class Clash(NamedTuple):
    one: Type
    other: Type


Names = dict[str, Local | Clash]


def meet(paths: list[Names]) -> Names:
    merged: Names = {}
    for names in paths:
        for name, new in names.items():
            old = merged.setdefault(name, new)
            if isinstance(old, Local) and isinstance(new, Local):
                common = join(old.type, new.type)
                merged[name] = Local(common, old.stores | new.stores) if common else Clash(old.type, new.type)
            elif isinstance(new, Clash) and isinstance(old, Local):
                merged[name] = new
    return merged


def widen_locals(reads: dict[ast.Name, Local], updates: dict[ast.Name, tuple[ast.expr, Type]], edits: Edits) -> None:
    """`updates` has the operand and its type for each name that is read by the likes of `+=`."""
    read_as: dict[Store, set[Type]] = defaultdict(set)
    for local in reads.values():
        for store in local.stores:
            read_as[store].add(local.type)
    held = {store: store.type for store in read_as}
    for store, types in read_as.items():
        if store.value and len(types) == 1:
            held[store] = types.pop()
            edits.widen(store.value, [store.type], held[store])
    for node, local in reads.items():
        given = {held[store] for store in local.stores} - {local.type}
        if node not in updates:
            edits.widen(node, given, local.type, at_first=True)
        elif given and not local.type.args:  # A wide operand widens the other.
            operand, type_ = updates[node]
            edits.widen(operand, [type_], join(type_, local.type) or type_)
