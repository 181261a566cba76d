"""Whether a run can show a hash that differs from one process to the next, by `hash()` or by the order of a set.

Where it cannot, native code hashes strings in its own, quicker way. When unsure, the answer is that it can.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...job.job import BY_ADDRESS, BY_PROCESS
from ...support.graphs import reachable
from . import nodes as tree
from .calls import Calls
from .primitives import CONTAINER_PATTERNS, Effect
from .types import BOOL, FLOAT, INT, KEY, NONE, STR, UNSET, AbstractValue, Type, abstracts_within, holds_python


def shown_hashing(calls: Calls) -> int:
    """BY_PROCESS if a hash of text or of None may show, and BY_ADDRESS if an object's address may."""
    return _Analysis(calls).shown()


class _Analysis:
    def __init__(self, calls: Calls) -> None:
        self._calls, self._hooks = calls, calls.program.hooks
        self._seen: set[AbstractValue] = set()
        self._found = 0

    def shown(self) -> int:
        for node in self._applied(self._calls.functions):
            for shown in _shown_sets(node):
                self._add_type(shown.slot(KEY).type)
            if self._calls.uses_python and _hashes_python(node):  # Its hash must agree with that of an equal string.
                self._found |= BY_PROCESS
        # What a `__hash__` computes shows only where the hash of its own object does.
        hashers = {function for (_, name), function in self._hooks.items() if name == "__hash__"}
        self._add_hashes(each for each in self._calls.program.entries if each not in hashers)
        return self._found

    def _applied(self, functions: Iterable[tree.Function]) -> Iterator[tree.Apply]:
        return (node for each in functions for node in each.nodes if isinstance(node, tree.Apply))

    def _add_hashes(self, entries: Iterable[tree.Function]) -> None:
        """Those that some functions compute, or the functions that they call."""
        for node in self._applied(reachable(entries, self._calls.direct.__getitem__)):
            match node.primitive.spelling:
                case "_hash":
                    self._add_type(node.args[0].type)
                case "_hash_bytes":
                    self._found |= BY_PROCESS
                case "_address":
                    self._found |= BY_ADDRESS

    def _add_type(self, type_: Type) -> None:
        for abstract in (each.root for each in type_.values()):
            if abstract not in self._seen:
                self._seen.add(abstract)
                self._add_abstract(abstract)

    def _add_abstract(self, abstract: AbstractValue) -> None:
        kind = abstract.kind
        if hook := self._hooks.get((abstract, "__hash__")):
            self._add_hashes([hook])
        elif kind in (STR, NONE) or "enum.Enum" in kind.lineage:
            self._found |= BY_PROCESS
        elif kind.is_boxed or kind.form in ("record", "list", "set"):
            for slot in list(abstract.slots.values())[: 1 if kind.is_boxed else None]:
                self._add_type(slot.type)
        elif kind not in (BOOL, INT, FLOAT, UNSET) and kind.form != "dict":
            self._found |= BY_ADDRESS


def _hashes_python(node: tree.Apply) -> bool:
    if Effect.HASHES not in node.primitive.effects:
        return False
    (hashed, *_) = node.args
    is_table = node.primitive.patterns[0] in CONTAINER_PATTERNS
    return holds_python([each.slot(KEY).type for each in hashed.type.values()] if is_table else [hashed.type])


def _shown_sets(node: tree.Apply) -> list[AbstractValue]:
    """The sets whose order a primitive reveals."""
    match node.primitive.spelling:
        case "_next_entry" | "_take":
            return [abstract for abstract in node.args[0].type.values() if abstract.kind.form == "set"]
        case "_next_to_sort":
            return [each for each in node.args[0].type.values() if not _is_totally_ordered(each.slot(KEY).type)]
        case "_ask":  # A template may show them.
            return [abstract for abstract in _in_containers(node.args[1].type) if abstract.kind.form == "set"]
        case "repr":
            return [abstract for abstract in _in_containers(node.args[0].type) if abstract.kind.form == "set"]
    return []


def _is_totally_ordered(type_: Type) -> bool:
    """Whether different values never tie, so that sorting leaves no trace of the order in which they came."""
    return all(
        abstract.kind.form in ("word", "str", "list", "record") and not abstract.kind.lineage
        for abstract in _in_containers(type_)
    )


def _in_containers(type_: Type) -> set[AbstractValue]:
    """The abstract values of a type and of its items. An object is shown and compared by its own methods."""
    return abstracts_within([type_], is_entered=lambda kind: kind.form != "object" or kind.is_boxed)
