"""The values that `runtime/copying.c` could not copy as Python does. A language that may copy one is refused."""

from __future__ import annotations

from collections.abc import Iterator

from . import nodes as tree
from .calls import Calls
from .types import GENERATOR, KEY, AbstractValue, abstracts_within, of


def doubtful_copies(calls: Calls) -> Iterator[tuple[tree.Node, str]]:
    for node in calls.nodes:
        if isinstance(node, tree.Apply) and node.primitive.c == "list_append_copy":
            _, value, is_deep = node.args
            if isinstance(is_deep, tree.Const) and not is_deep.value:
                found = {_iterator(calls, each.root) for each in value.type.values()}
            else:
                tests = (_iterator, _built_in_method, _key_within_itself)
                found = {test(calls, each) for each in abstracts_within([value.type]) for test in tests}
            yield from ((node, f"copying is not compiled for {what}") for what in sorted(found) if what)


def _iterator(calls: Calls, abstract: AbstractValue) -> str:
    """A true generator only raises TypeError."""
    makers = calls.generators.get(abstract, []) if abstract.kind == GENERATOR else []
    return "a built-in iterator" if any(each.is_library for each in makers) else ""


def _built_in_method(calls: Calls, abstract: AbstractValue) -> str:
    """Python copies the object of a bound method only if the method is written in Python."""
    if not abstract.kind.name.startswith("bound "):
        return ""
    owners = (kind.meaning for kind in abstract.slot("self").type)
    return "a built-in's method" if any(getattr(each, "is_library", True) for each in owners) else ""


def _key_within_itself(calls: Calls, table: AbstractValue) -> str:
    """Its copy would be hashed before it had its fields."""
    keys = abstracts_within([table.slot(KEY).type]) if table.kind.form in ("dict", "set") else ()
    hashed = (of(each) for each in keys if (each, "__hash__") in calls.program.hooks)
    return "an object with a __hash__ that may be a key within itself" if table in abstracts_within(hashed) else ""
