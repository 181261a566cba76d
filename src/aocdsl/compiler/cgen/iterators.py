"""What Python calls a generator, or the built-in iterator that one of the library's stands for."""

from __future__ import annotations

from ..typed import nodes as tree
from ..typed.calls import Calls

IRREGULAR = {
    "dict_iterator": "dict_keyiterator",
    "frozenset_iterator": "set_iterator",
    "str_iterator": "str_ascii_iterator",
    "reversed list": "list_reverseiterator",
    "reversed range": "range_iterator",
}


def title_of(function: tree.Function, calls: Calls) -> str:
    """What comes before " at" in its text."""
    if not function.is_library:
        return f"generator object {function.path}{function.name}"
    name, kinds = calls.entered_by(function).name, [kind for param in function.params[:1] for kind in param.slot.type]
    walked = kinds[0].name if kinds else ""
    if name in ("iter", "__iter__"):
        name = f"{walked}_iterator"
    return f"{IRREGULAR.get(name) or IRREGULAR.get(f'{name} {walked}', name)} object"
