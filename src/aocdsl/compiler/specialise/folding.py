"""The primitives that are worked out beforehand for constant operands. Floats are left to the C compiler."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from ..ir.instructions import Constant, Instruction
from ..typed.primitives import NUMBERS, SIGNS, STRINGS
from ..typed.types import BOOL, INT, NONE, STR, is_big, only
from .path import Value

MEANINGS: dict[str, Callable[..., Any]] = {
    **{f"_{name}": getattr(operator, name) for name in (*SIGNS, "add", "sub", "neg", "pos")},
    "_wrapping_add": operator.add,
    "_range_next": lambda value, _, step: value + step,
    "_range_rounds": lambda *bounds: len(range(*bounds)),
    ".__getslice__": lambda text, *bounds: text[slice(*bounds)],
    **dict.fromkeys(["_small", "int"], int),
    "bool": bool,
    "len": len,
    "str": str,
}
FOLDED = {
    each: MEANINGS[each.spelling]
    for each in (*NUMBERS, *STRINGS)
    if each.spelling in MEANINGS and not each.raises and "float" not in each.signature
}


def folded(instruction: Instruction, args: Sequence[Value]) -> Constant | None:
    meaning, target = FOLDED.get(instruction.detail), instruction.target
    if not (meaning and target and all(map(_is_plain, args))):
        return None
    try:
        value = meaning(*(each.value for each in args if isinstance(each, Constant)))
    except (ValueError, OverflowError):  # It is for the run to fail.
        return None
    result = Constant(target.type, value)
    return result if _is_plain(result) else None


def _is_plain(value: Value) -> bool:
    if not isinstance(value, Constant) or not (abstract := only(value.type)):
        return False
    if abstract.kind == STR:
        return isinstance(value.value, str)
    return abstract.kind == NONE or (abstract.kind in (INT, BOOL) and not is_big(value.value))
