"""What spares the runtime a walk of descriptors when it hashes, compares or counts a tuple.

    (cost, (x, y), name)        Its words are cost, x, y and name. The first three are ints, and the last is a text.

A *flat* tuple is compared as its items are, and so are the tuples in it. Its descriptor has masks of its words, by
which two are compared word by word. A dict or a set of them also gets a hash function that is written for its keys.
A generator's frame has the masks too, to be freed by.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..typed.types import BOOL, FLOAT, INT, STR, Type, is_counted, only

MOST_WORDS = 32  # The bits of a mask.


class Part(NamedTuple):
    """A value within a key."""

    type: Type
    offset: int  # Of its first word.
    items: list[Part] | None  # If it is a flat tuple.

    def leaves(self) -> Iterator[Part]:
        if self.items is None:
            yield self
        for item in self.items or ():
            yield from item.leaves()

    @property
    def form(self) -> str:
        abstract = only(self.type)
        if not abstract:
            return "tagged"
        if "builtins.complex" in abstract.kind.lineage and abstract.kind.form == "record":
            return "complex"
        return {BOOL: "int", INT: "int", FLOAT: "float", STR: "str"}.get(abstract.kind, abstract.kind.form)


def masks(leaves: list[Part]) -> dict[str, str]:
    """The members of a descriptor. It has the last two only if they cover all the references in its fields."""
    found = dict.fromkeys(("ints", "texts", "objects"), 0)
    for leaf in leaves:
        if leaf.form == "int" or is_counted(leaf.type):
            found[{"int": "ints", "str": "texts"}.get(leaf.form, "objects")] |= 1 << leaf.offset
    if any(leaf.form in ("tagged", "record") and is_counted(leaf.type) for leaf in leaves):
        found["texts"] = found["objects"] = 0
    return {name: hex(mask) for name, mask in found.items() if mask}


class HashWriter:
    """Each gives the same hash as the function of `runtime/hashing.h` that takes a value of any type."""

    def __init__(self, descriptor: Callable[[Type], str], key: Part, role: str) -> None:
        self._descriptor, self._key, self._role = descriptor, key, role

    def quick(self) -> list[str]:
        """As `mix_value`."""
        return ["uint64_t hash = 0;", *(f"hash = {self._mixed(leaf)};" for leaf in self._key.leaves()), "return hash;"]

    def pythons(self) -> list[str]:
        """As `python_hash`."""
        return [*self._hashed(self._key, "hash"), "return hash;"]

    def _mixed(self, leaf: Part) -> str:
        at = f"key + {leaf.offset}"
        match leaf.form:
            case "int" | "nothing":
                return f"mix(hash, key[{leaf.offset}])"
            case "str":
                return f"mix(hash, str_digest(m, key[{leaf.offset}]))"
            case "float":
                return f"mix_float(m, hash, float_in({at}))"
            case "complex":
                return f"mix_complex(m, hash, {at})"
        return f"mix_value(m, hash, {self._seen(leaf)})"

    def _hashed(self, part: Part, name: str) -> Iterator[str]:
        """Statements that declare a variable with its hash. A `__hash__` may have effects, so the order is fixed."""
        if part.items is None:
            at = part.offset
            known = {"int": f"int_hash(m, key[{at}])", "str": f"str_hash(m, key[{at}])"}
            known["complex"] = f"complex_hash(key + {at})"
            yield f"Int {name} = {known.get(part.form) or f'python_hash(m, {self._seen(part)})'};"
            return
        total = "XX_PRIME_5"
        for number, item in enumerate(part.items):
            yield from self._hashed(item, f"{name}_{number}")
            total = f"hash_lane({total}, {name}_{number})"
        yield f"Int {name} = tuple_hash({total}, {len(part.items)});"

    def _seen(self, leaf: Part) -> str:
        seen = f"seen({self._descriptor(leaf.type)}, key + {leaf.offset})"
        return f'within_key(m, "{self._role}", {self._descriptor(self._key.type)}, {seen})'
