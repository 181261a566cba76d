"""Finding the dicts that may lose keys and gain others while a loop goes over them.

    for name in names: try_without(name)        which takes the name out, and then puts it back

What the loop does next depends on when CPython's own table happens to be rebuilt, so Python makes such a dict.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...support.graphs import reachable
from . import nodes as tree
from .calls import Calls
from .types import DICT, AbstractValue, abstracts_within, of

LOSING, GAINING, WALKING = {"dict_delete", "dict_clear"}, {"dict_set", "dict_set_default", "dict_clone"}, "_version"
DICTS_OF_THE_LIBRARY = {("collections.Counter",), ("collections.defaultdict",)}  # An OrderedDict always raises.


def rekeyed_dicts(calls: Calls) -> set[AbstractValue]:
    def reached(functions: Iterable[tree.Function]) -> Iterator[tree.Node]:
        return (node for function in reachable(functions, calls.callees.__getitem__) for node in function.nodes)

    if not (doubtful := _operands(calls.nodes, LOSING) & _operands(calls.nodes, {WALKING})):
        return set()
    found: set[AbstractValue] = set()
    loops = (node for each in calls.functions if not each.is_library for node in each.nodes if type(node) is tree.For)
    for loop in loops:
        if walked := doubtful & _operands(reached(calls.resumed(loop.source.type)), {WALKING}):
            nodes = [*_before_next_round(loop.body)]
            nodes += reached(calls.called_by(nodes))
            found |= walked & _operands(nodes, LOSING) & _operands(nodes, GAINING)
    made = (each.root for node in calls.nodes if isinstance(node, tree.Make) for each in node.type.values())
    holders = (each for each in made if each.kind.lineage[:1] in DICTS_OF_THE_LIBRARY)
    return found | {each for each in holders if found & abstracts_within([of(each)], is_entered=each.kind.__eq__)}


def _operands(nodes: Iterable[tree.Node], names: set[str]) -> set[AbstractValue]:
    """The dicts that some primitives are applied to."""
    applied = (node for node in nodes if isinstance(node, tree.Apply))
    types = (node.args[0].type for node in applied if node.primitive.c in names or node.primitive.spelling in names)
    return {each[DICT].root for each in types if DICT in each}


def _before_next_round(body: list[tree.Stmt]) -> Iterator[tree.Node]:
    """The nodes of a loop's body, without the branches that are sure to leave the loop."""
    nodes = tree.walk(body)
    inner = {node.label for node in nodes if isinstance(node, tree.Block)}
    branches = [each for node in nodes if isinstance(node, tree.If) for each in (node.then, node.otherwise)]
    branches += (node.body for node in body if isinstance(node, tree.Block))
    left_out: set[tree.Node] = set()
    for branch in [body, *filter(None, branches)]:
        within = tree.walk(branch)
        own = {node.label for node in within if isinstance(node, tree.Block)}
        goes_on = any(isinstance(node, tree.Leave) and node.label in inner - own for node in within)
        if branch and isinstance(branch[-1], tree.Return | tree.Leave) and not goes_on:
            left_out.update(within)
    return (node for node in nodes if node not in left_out)
