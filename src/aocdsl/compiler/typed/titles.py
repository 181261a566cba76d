"""What Python calls a generator, or the built-in iterator that one of the library's stands for."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from . import nodes as tree
from .calls import Calls
from .primitives import Effect
from .types import AbstractValue, Kind, abstracts_within, only

IRREGULAR = {
    "dict_iterator": "dict_keyiterator",
    "_Keys_iterator": "dict_keyiterator",
    "_Items_iterator": "dict_itemiterator",
    "_Values_iterator": "dict_valueiterator",
    "frozenset_iterator": "set_iterator",
    "str_iterator": "str_ascii_iterator",
    "deque_iterator": "_collections._deque_iterator",
    "OrderedDict_iterator": "odict_iterator",
    "finditer": "callable_iterator",
    "reversed deque": "_collections._deque_reverse_iterator",
    "reversed dict": "dict_reversekeyiterator",
    "reversed _Keys": "dict_reversekeyiterator",
    "reversed _Items": "dict_reverseitemiterator",
    "reversed _Values": "dict_reversevalueiterator",
    "reversed list": "list_reverseiterator",
    "reversed range": "range_iterator",
}
WITH_TEXTS = {"count", "repeat", "partial", "attrgetter", "itemgetter", "methodcaller"}  # These show their arguments.


def title_of(function: tree.Function, calls: Calls) -> str:
    """What comes before " at" in its text."""
    if not function.is_library:
        return f"generator object {function.path}{function.name}"
    maker = calls.entered_by(function)
    name = "chain" if maker.path == "chain." else maker.name
    walked = next((kind.name for param in function.params[:1] for kind in param.slot.type), "")
    if function.name == "_until":
        name = "callable_iterator"
    elif name in ("iter", "__iter__"):
        name = f"{walked}_iterator"
    elif hasattr(itertools, name):
        name = f"itertools.{name}"
    return f"{IRREGULAR.get(name) or IRREGULAR.get(f'{name} {walked}', name)} object"


def doubtful_texts(calls: Calls) -> Iterator[tuple[tree.Node, str]]:
    """Where something is sure to be shown whose text native code lacks. Among other values, it has a plainer one."""

    def makers(abstract: AbstractValue) -> set[str]:
        names = {calls.entered_by(each).name for each in calls.generators.get(abstract.root, ()) if each.is_library}
        code = abstract.kind.meaning
        return {code.path.partition(".")[0]} if getattr(code, "is_library", False) and code.path else names

    for node in calls.nodes:
        if isinstance(node, tree.Apply) and Effect.SHOWS in node.primitive.effects:
            rows = (each for each in abstracts_within([node.args[0].type], is_entered=_is_row) if _is_row(each.kind))
            types = [node.args[0].type, *(slot.type for each in rows for slot in each.slots.values())]
            for shown in filter(None, map(only, types)):
                if len(names := makers(shown)) == 1 and names <= WITH_TEXTS:
                    yield node, f"showing what {min(names)}() gives is not compiled"


def _is_row(kind: Kind) -> bool:
    return kind.name in ("list", "tuple")
