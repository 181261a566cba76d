"""Which values may have a *finaliser*: code that runs when they are freed.

A Python object may, such as a file that is flushed, and so may a generator that is paused inside a `try`. Such a value,
and whatever holds one, must be freed just when CPython would. Any other can go at its last use, or long after it.
"""

from __future__ import annotations

from collections import defaultdict

from ...support.graphs import reachable
from . import nodes as tree
from .calls import Calls
from .primitives import MUST_BE_CLOSED
from .types import PYTHON, AbstractValue, Type, abstracts_within


def has_finaliser(type_: Type) -> bool:
    return PYTHON in type_ or any(abstract.root.has_finaliser for abstract in type_.values())


def mark_finalisers(calls: Calls) -> None:
    if not (calls.uses_python or calls.uses(MUST_BE_CLOSED)):
        return
    abstracts = abstracts_within(type_ for function in calls.functions for type_ in _types_in(function))
    found = [abstract for abstract in abstracts if abstract.kind == PYTHON]
    holders: dict[AbstractValue, set[AbstractValue]] = defaultdict(set)
    for holder in abstracts | calls.generators.keys():
        held = [slot.type for slot in holder.slots.values()]
        for function in calls.generators.get(holder, ()):
            held += _types_in(function)
            if function.applies(MUST_BE_CLOSED):
                found.append(holder)
        for abstract in (abstract for type_ in held for abstract in type_.values()):
            holders[abstract.root].add(holder)
    for abstract in reachable(found, holders.__getitem__):
        abstract.has_finaliser = True


def _types_in(function: tree.Function) -> list[Type]:
    values = [node.type for node in function.nodes if isinstance(node, tree.Expr)]
    return [*values, *(param.slot.type for param in function.params)]
