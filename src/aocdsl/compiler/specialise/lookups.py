"""Inline caches for a dict's lookups with a constant key.

    t1 = contains fields, 'x'                   t0 = cached_entry fields, 'x'
    t2 = getitem fields, 'x'        becomes     t1 = is_found t0
                                                t2 = value_found fields, t0, 'x'

Each place remembers the number of the entry that it last found, and tries that first. Dicts that were filled in the
same order, as the instances of a class or the calls of a function are, have their keys at the same numbers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..ir.builder import INTEGER
from ..ir.instructions import Constant, Instruction, Operand
from ..typed.primitives import DICTS, Effect, Primitive
from .path import Path, Value, identity

CACHED_ENTRY = Primitive("_cached_entry(table: dict, key: K) -> int", "dict_cached_entry")
IS_FOUND = Primitive("_is_found(entry: int) -> bool", "{0} >= 0")
VALUE_FOUND = Primitive("_value_found(table: dict, entry: int, key: K) -> V", "dict_value_found", Effect.LENDS)
SET_FOUND = Primitive(
    "_set_found(table: dict, entry: int, key: K, value: V) -> None", "dict_set_found", Effect.MUTATES | Effect.RELEASES
)
BY_ENTRY = {"dict_at": VALUE_FOUND, "dict_set": SET_FOUND}


def cached(path: Path, instruction: Instruction, args: Sequence[Value]) -> Operand | Instruction | None:
    """A lookup's result, or an instruction that needs no search in its place. None if it is no such lookup."""
    primitive = instruction.detail
    if primitive not in DICTS or primitive.c not in ("dict_contains", "dict_entry", *BY_ENTRY):
        return None
    table, key = path.materialised(args[0]), args[1]
    if not (isinstance(key, Constant) and isinstance(key.value, str) and len(instruction.args[1].type) == 1):
        return None
    lookup, bare = ("heap", identity(table), key.value), path.converted(table, instruction.args[0].type)
    entry = path.loaded[lookup] = path.loaded.get(lookup) or path.apply(CACHED_ENTRY, bare, key, gives=INTEGER)
    if primitive.c == "dict_entry":
        return entry
    if primitive.c in BY_ENTRY:
        values = [path.operand(value, each.type) for value, each in zip(args[2:], instruction.args[2:], strict=True)]
        return replace(instruction, detail=BY_ENTRY[primitive.c], args=[bare, entry, key, *values])
    assert instruction.target
    test = *lookup, IS_FOUND
    path.loaded[test] = path.loaded.get(test) or path.apply(IS_FOUND, entry, gives=instruction.target.type)
    return path.loaded[test]
