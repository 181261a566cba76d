"""Which calls the partial evaluator looks into. Each costs time, so it does only where it may learn something."""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.graph import cloned
from ..ir.instructions import Constant, Instruction, Procedure
from ..passes.inlining import LARGEST_INLINED
from ..passes.outlining import outline_cold_code
from ..typed.nodes import Variable
from ..typed.primitives import ENTER, LEAVE
from ..typed.types import NEVER
from .flow import Flow
from .footprints import Footprint
from .path import Path, Value, Virtual

LARGEST = 400
LARGEST_OF_THE_LIBRARY = 20


def must_inline(callee: Procedure) -> bool:
    """Whether it leaves its caller a level deeper, which the evaluator has to count."""
    details = {id(each.detail) for each in callee.instructions()}
    return id(ENTER) in details and id(LEAVE) not in details


def as_leaf(action: Procedure) -> Procedure:
    """A copy for the C compiler to inline at each node, with only what usually runs."""
    leaf = cloned(action)
    outline_cold_code(leaf)
    leaf.must_inline = True
    return leaf


def is_worth_inlining(
    path: Path, call: Instruction, callee: Flow, footprint: Footprint, args: Sequence[Value], is_eager: bool
) -> bool:
    source = callee.procedure
    if source.generator or not callee.is_reducible or source.size > LARGEST:
        return False
    if any(isinstance(each, Virtual) for each in args) or footprint.runs_blocks:
        return True
    if any(isinstance(place, Variable) and place in footprint.touches for place in path.pending):
        return True
    if source.linkage == "COLD" or (source.is_library and source.linkage == "OUTLINE"):
        return False
    constants = [each for each in args if isinstance(each, Constant)]
    if source.is_library:
        return source.size <= LARGEST_OF_THE_LIBRARY and source.result != NEVER and (bool(constants) or is_eager)
    if is_eager or "node" in footprint.touches or (call.may_raise and source.result == NEVER):
        return True
    has_tags = any(len(each.type) > 1 for each in source.params) or len(source.result) > 1
    has_name = footprint.finds_keys and any(isinstance(each.value, str) for each in constants)
    is_constant = len(constants) == len(args) and not footprint.touches
    if footprint.allocates:
        return source.is_action and has_name and source.size <= LARGEST_INLINED
    return source.size <= LARGEST_INLINED and (has_tags or has_name or is_constant)
