"""The fields that keep what their object was made with. What is in one lives at least as long as the object does.

A field is *fixed* if only plain initialisers set it. Such an `__init__` is called only for a new object, and does
nothing with that but set fields, or hand it to another of its kind. So nothing can have read the field yet.
"""

from __future__ import annotations

from collections import Counter

from . import nodes as tree
from .calls import Calls
from .effects import initialised
from .types import FRAMES, AbstractValue


class FixedFields:
    def __init__(self, calls: Calls) -> None:
        selves = {each: variable for each in calls.functions if (variable := initialised(each))}
        starts = [node for node in calls.nodes if isinstance(node, tree.Call) and node.function in selves]
        plain = {each for each, variable in selves.items() if _only_fills(each, variable)}
        while True:
            fresh = calls.new_objects | {selves[each] for each in plain}
            impure = {node.function for node in starts if _loaded(node.args[0]) not in fresh}
            leaked = {_loaded(node.args[0]) for node in starts if node.function not in plain}
            if not (dropped := {each for each in plain if each in impure or selves[each] in leaked}):
                break
            plain -= dropped
        filled = {selves[each] for each in plain}
        stores = (x for x in calls.nodes if isinstance(x, tree.SetField) and _loaded(x.owner) not in filled)
        self._changing = {(owner.root, node.name) for node in stores for owner in node.owner.type.values()}

    def is_fixed(self, owner: AbstractValue, name: str) -> bool:
        return owner.kind.form == "object" and owner.kind not in FRAMES and (owner.root, name) not in self._changing


def _loaded(node: tree.Node) -> tree.Variable | None:
    return node.variable if isinstance(node, tree.Load) else None


def _only_fills(function: tree.Function, own: tree.Variable) -> bool:
    uses = Counter(map(_loaded, function.nodes))
    for node in function.nodes:
        if isinstance(node, tree.SetField):
            uses[_loaded(node.owner)] -= 1
        elif isinstance(node, tree.Call) and initialised(node.function):
            uses[_loaded(node.args[0])] -= 1
    return not uses[own]
