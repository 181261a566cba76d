"""Drop the checks for big ints where values are sure to be small.

    t1: int = len items
    t2: int = sub t1, 1         becomes         t2: int = small_sub t1, 1
    t3: bool = lt i, t2                         t3: bool = small_lt i, t2

The analysis finds how many bits each register's magnitude can have.
"""

from __future__ import annotations

from ..ir.instructions import Constant, Instruction, Operand, Procedure
from ..typed.primitives import BITWISE, SIGNS, Primitive
from ..typed.types import BOOL, INT, SMALL_BITS

UNBOUNDED = SMALL_BITS
# Counting by ones or twos from below 2**59 would take many years to leave the small ints.
COUNTER_BITS, STEP_BITS = 59, 2
# Of the primitives whose results are bounded by the size of memory, or of a character.
RESULT_BITS = {"len": 48, "ord": 21, ".bit_count": 48, ".bit_length": 48, ".count": 48, ".find": 48, "_find": 48}
RESULT_BITS |= {"_small": 48, "_size": 48, "_byte_at": 8, "_wrapping_add": COUNTER_BITS}
ORDERINGS = {f"_{name}": SIGNS[name] for name in ("lt", "le", "gt", "ge")}
ARITHMETIC = {"_add": "+", "_sub": "-", "_mul": "*"} | {f"_{name}": sign for name, sign in BITWISE.items()}
UNCHECKED = {
    name: Primitive(f"_small{name}(a: int, b: int) -> int", f"{{0}} {sign} {{1}}")
    for name, sign in (ORDERINGS | ARITHMETIC).items()
}
UNCHECKED["_neg"] = Primitive("_small_neg(a: int) -> int", "-{0}")
UNCHECKED["_rshift"] = Primitive("_small_rshift(a: int, count: int) -> int", "small_shift_right")


def drop_int_checks(procedure: Procedure) -> None:
    defining = [each for each in procedure.instructions() if each.target and each.target.type.keys() <= {INT, BOOL}]
    bits: dict[Operand | None, int] = dict.fromkeys(procedure.params, UNBOUNDED)
    bits |= {each.target: 0 for each in defining if each.target not in bits}

    def bits_of(operand: Operand) -> int:
        if isinstance(operand, Constant):
            return operand.value.bit_length() if isinstance(operand.value, int) else UNBOUNDED
        return 1 if operand.type.keys() == {BOOL} else bits.get(operand, UNBOUNDED)

    floor, has_grown = 0, True
    while has_grown:
        has_grown = False
        for each in defining:
            if (found := min(_result_bits(each, [*map(bits_of, each.args)]), UNBOUNDED)) > bits[each.target]:
                bits[each.target], has_grown = max(found, floor), True
        floor = COUNTER_BITS  # What grows again is in a loop.
    for each in defining:
        if (
            each.op == "primitive"
            and (name := each.detail.spelling) in UNCHECKED
            and {*each.detail.patterns} == {"int"}
        ):
            sizes = [*map(bits_of, each.args)]
            if (min(sizes) if name in ORDERINGS else bits[each.target]) < UNBOUNDED:
                each.detail = UNCHECKED[name]
    returned = [bits_of(each.args[0]) for each in procedure.instructions() if each.op == "return" and each.args]
    procedure.result_bits = max(returned, default=UNBOUNDED)


def _result_bits(instruction: Instruction, sizes: list[int]) -> int:
    if instruction.op == "copy":
        return sizes[0]
    if instruction.op == "call":
        return instruction.detail.result_bits or UNBOUNDED
    if instruction.op != "primitive":
        return UNBOUNDED
    match instruction.detail.spelling:
        case "_add" | "_sub":
            return max(sizes) + (max(sizes) != COUNTER_BITS or min(sizes) > STEP_BITS)
        case "_mul":
            return sum(sizes)
        case "_and" | "_or" | "_xor":
            return max(sizes) + 1
        case "_neg" | "_pos" | "abs" | "_floordiv" | "_rshift":
            return sizes[0] or 1
        case "_mod" | "_multiply_modulo" | "_unsigned_mod":
            return sizes[-1]
        case "_wrapping_and" | "_masked_product":
            masks = (size for size, arg in zip(sizes, instruction.args, strict=True) if isinstance(arg, Constant))
            return sizes[-1] if len(sizes) == 3 else min(masks, default=UNBOUNDED)
    return RESULT_BITS.get(instruction.detail.spelling, UNBOUNDED)
