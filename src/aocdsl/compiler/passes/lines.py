"""Say which line the code is on, ahead of whatever may fail.

    t1 = add n, 1                           t1 = add n, 1
    t2 = getitem items, t1      becomes     set_lines 7
    t3 = floordiv t2, n                     t2 = getitem items, t1
                                            t3 = floordiv t2, n

A callee that is shown adds its own line to its caller's, and leaves it there. The library's code puts its caller's line
back after such a call. See `runtime/trace.h`.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.builder import INTEGER
from ..ir.from_tree import RUN_AGAIN, START_AFRESH
from ..ir.graph import predecessors
from ..ir.instructions import BasicBlock, Constant, Instruction, Operand, Procedure, Register
from ..ir.lines import GET_LINES, SET_LINES, STEP_ON_LINE, WORD_BITS
from ..typed.primitives import STEP, Effect, Primitive

NEST = Primitive("_nest(outer: int, bits: int, inner: int) -> int", "(Word){0} << {1} | {2}")
STACK = Primitive("_stack_lines() -> None", "stack_lines")
# For the commonest failures, whose tests the C compiler can merge with these.
IF_TOO_DEEP = Primitive("_set_lines_if_deep(lines: int) -> None", "SET_LINES_IF(m->depth >= m->depth_limit, {0})")
IF_OUTSIDE = Primitive(
    "_set_lines_if_outside(lines: int, items: kept, index: int) -> None",
    "SET_LINES_IF((uint64_t){2} >= (uint64_t){1}->length, {0})",
)
UNSTACK = Primitive("_unstack_lines() -> None", "m->trace.callers--")

FAILING_OPS = frozenset({"append", "answer", "reserve", "resume", "run_block", "run_known", "throw"})
MOVING_OPS = frozenset({"answer", "evaluate", "resume", "run_block", "run_known"})
PAUSES, EXITS = ("start", "yield"), ("return", "propagate", "start", "yield")
# The functions of the runtime that no failure is worth blaming on. A primitive that is a mere expression has none.
HARMLESS = {
    *("check_stack", "leave_function", "open_frame", "poll_stop", "generator_is_own", "generator_state"),
    *("copy_popped", "restore_popped"),
    *("int_abs", "int_add", "int_and", "int_invert", "int_negate", "int_or", "int_subtract", "int_xor"),
    *("int_bit_count", "int_bit_length", "int_from_word", "low_word", "range_next", "range_rounds"),
    *(
        "dict_cached_entry",
        "list_holds",
        "dict_key",
        "dict_next",
        "dict_previous",
        "dict_value",
        "list_item",
        "set_key",
        "set_next",
    ),
    *("str_character_at", "str_ends_with", "str_length", "str_starts_with"),
}
HARMLESS_BY_A_CONSTANT = {  # If the last operand is a positive one.
    *("float_divide", "float_floor_divide", "float_modulo", "int_floor_divide", "int_modulo", "int_multiply"),
    *("int_multiply_modulo", "int_shift_right", "small_shift_right", "word_modulo", "word_shift_left"),
    "word_shift_right",
}
Lines = tuple[int, ...]


def mark_lines(procedure: Procedure) -> None:
    """Callees must come first. One that has not been through this pass is recursive, and is taken to do anything."""
    if not procedure.tracing:
        return
    instructions = list(procedure.instructions())
    can_fail = any(may_fail(each) or each.detail is STEP for each in instructions)
    moves_line = any(_moves_line(each) or (each.lines and may_fail(each)) for each in instructions)
    if moves_line or any(each.lines for each in instructions if each.detail is STEP):
        _Marker(procedure).mark()
    procedure.may_fail, procedure.moves_line = can_fail, moves_line


def may_fail(instruction: Instruction) -> bool:
    op, detail = instruction.op, instruction.detail
    if op == "primitive":
        if detail.c in HARMLESS_BY_A_CONSTANT and isinstance(last := instruction.args[-1], Constant):
            return not (isinstance(last.value, int | float) and last.value > 0)
        calls_runtime = detail.c.isidentifier() or detail.returns == "Never" or detail in (START_AFRESH, RUN_AGAIN)
        return calls_runtime and detail is not STEP and detail.c not in HARMLESS
    if op == "make":
        return bool(instruction.target) and all(kind.form != "record" for kind in instruction.target.type)  # type: ignore[union-attr]
    if op == "throw":
        return not detail  # One that is passed on keeps its lines.
    return bool(detail.may_fail) if op in ("call", "here") else op in FAILING_OPS


def _moves_line(instruction: Instruction) -> bool:
    if instruction.op == "primitive":
        return Effect.RUNS_BLOCKS in instruction.detail.effects or instruction.detail is RUN_AGAIN
    return instruction.detail.moves_line if instruction.op == "call" else instruction.op in MOVING_OPS


def _starts_lines(instruction: Instruction) -> bool:
    """Whether it calls an action, say, which sets all the lines itself."""
    return instruction.op == "call" and instruction.detail.tracing == "starts" and instruction.detail.moves_line


class _Marker:
    def __init__(self, procedure: Procedure) -> None:
        self._procedure = procedure
        self._callers = Register(INTEGER, "callers")  # The lines as they were on entry.
        self._is_within_callers = procedure.tracing in ("nests", "hidden")

    def mark(self) -> None:
        procedure = self._procedure
        known = self._known_on_entry()
        for block in procedure.blocks:
            block.instructions = self._marked(block, known[block])
        for block in list(procedure.blocks):
            if (last := block.instructions[-1]).op in PAUSES:
                last.successors = [self._entrance(last.successors[0])]
                procedure.blocks.insert(procedure.blocks.index(block) + 1, last.successors[0])
        procedure.blocks.insert(0, self._entrance(procedure.blocks[0]))

    def _known_on_entry(self) -> dict[BasicBlock, Lines | None]:
        """The lines that are set on every path to each block, if they are the same."""
        blocks = self._procedure.blocks
        sources, at_start = predecessors(blocks), () if self._is_within_callers else None
        before: dict[BasicBlock, Lines | None] = {}
        after: dict[BasicBlock, Lines | None] = {}
        has_changed = True
        while has_changed:
            has_changed = False
            for block in blocks:
                ways_in = {after[each] for each in sources[block] if each in after}
                if block is blocks[0]:
                    ways_in.add(at_start)
                known = ways_in.pop() if len(ways_in) == 1 else None
                if block not in before or (before[block] is not None and before[block] != known):
                    before[block], has_changed = None if block in before else known, True
                    known = before[block]
                    for each in block.instructions:
                        known = at_start if each.op in PAUSES else _after(each, known)
                    after[block] = known
        return before

    def _marked(self, block: BasicBlock, known: Lines | None) -> list[Instruction]:
        marked: list[Instruction] = []
        for each in block.instructions:
            if each.detail is STEP and each.lines != known:  # It seldom fails, so it sets the lines only then.
                each.detail, each.args = STEP_ON_LINE, [self._word(each.lines, marked)]
            elif each.lines != known and may_fail(each) and not _starts_lines(each):
                setting, operands = _setting(each)
                marked.append(_applied(setting, self._word(each.lines, marked), *operands))
            elif each.op in EXITS and self._procedure.tracing == "stacks":
                marked.append(_applied(UNSTACK))
            marked.append(each)
            known = _after(each, known)
        return marked

    def _word(self, lines: Lines, instructions: list[Instruction]) -> Operand:
        """Any instruction that is needed to work it out is added to the others."""
        width = lines[0].bit_length() if lines else 0
        packed = sum(number << width * place for place, number in enumerate(reversed(lines))) % 2**WORD_BITS
        if not self._is_within_callers:
            return Constant(INTEGER, packed)
        if not lines:
            return self._callers
        bits, word = Constant(INTEGER, min(width * len(lines), WORD_BITS)), Register(INTEGER)
        instructions.append(Instruction("primitive", [self._callers, bits, Constant(INTEGER, packed)], word, NEST))
        return word

    def _entrance(self, block: BasicBlock) -> BasicBlock:
        entering = [_applied(STACK)] if self._procedure.tracing == "stacks" else []
        if self._is_within_callers:
            lines = Register(INTEGER)
            entering = [Instruction("primitive", (), lines, GET_LINES), Instruction("copy", [lines], self._callers)]
        return BasicBlock([*entering, Instruction("jump", successors=[block])], is_cold=block.is_cold)


def _after(instruction: Instruction, known: Lines | None) -> Lines | None:
    if _moves_line(instruction):
        return None
    if not may_fail(instruction) or instruction.lines == known:
        return known
    return instruction.lines if _setting(instruction)[0] is SET_LINES else None


def _setting(instruction: Instruction) -> tuple[Primitive, Sequence[Operand]]:
    """How to set the lines for an instruction, and the operands of its own that this needs."""
    if instruction.op == "primitive" and instruction.detail.c in ("list_at", "list_set"):
        return IF_OUTSIDE, instruction.args[:2]
    return IF_TOO_DEEP if instruction.op == "run_known" else SET_LINES, ()


def _applied(primitive: Primitive, *args: Operand) -> Instruction:
    return Instruction("primitive", args, None, primitive)
