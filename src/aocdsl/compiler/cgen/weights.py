"""What each instruction costs the C compiler, in statements and branches. `link/costs.py` adds these up."""

from __future__ import annotations

from ..ir.builder import is_record
from ..ir.instructions import Instruction

OPS = {"call": 2, "store": 4, "retain": 2, "release": 4, "reserve": 35, "run_block": 16, "run_known": 6, "jump": 0}
MAKING = {"record": 1, "list": 35}  # Anything else on the heap takes ALLOCATION.
ALLOCATION = 20
# The functions of the runtime that are inlined, and are heavier than the usual few statements.
PRIMITIVES = {
    **{"dict_at": 70, "dict_contains": 65, "dict_entry": 65, "dict_set": 115, "dict_set_default": 90},
    **{"set_add": 100, "set_contains": 100, "set_has": 100, "set_discard": 120},
    **{"list_append": 15, "list_contains": 45, "list_count": 35, "list_index": 70, "list_pop": 10, "list_set": 40},
    **{"str_at": 20, "str_character_at": 10, "str_concat": 8, "str_ord": 12, "str_repeat": 25},
    **{"value_equal": 30, "hash_as_int": 25, "value_ordered": 25, "list_precedes": 25, "list_swap": 20},
}
USUAL_PRIMITIVE = 3
HEAVY_PRIMITIVE = 60


def is_heavy(instruction: Instruction, is_cold: bool) -> bool:
    return instruction.op == "primitive" and weight_of(instruction, is_cold) >= HEAVY_PRIMITIVE


def weight_of(instruction: Instruction, is_cold: bool) -> int:
    op, looking = instruction.op, int(instruction.may_raise)
    if op == "primitive":
        is_apart = is_cold and instruction.detail.cold_c
        return looking + (USUAL_PRIMITIVE if is_apart else PRIMITIVES.get(instruction.detail.c, USUAL_PRIMITIVE))
    if op == "make" and instruction.target:
        return MAKING.get(next(iter(instruction.target.type)).form, ALLOCATION) + len(instruction.args)
    if op == "box" and is_record(instruction.args[0].type):
        return ALLOCATION
    return looking + (1 if is_cold else OPS.get(op, 1))
