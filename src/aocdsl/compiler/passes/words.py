"""Do masked arithmetic in machine words, so that it makes no big ints.

    t1: int = mul x, 6364136223846793005            t1: uint64_t = wrapping_mul x, 6364136223846793005
    t2: int = and t1, 18446744073709551615    ->    t2: uint64_t = wrapping_and t1, 18446744073709551615
    x = copy t2                                     x = copy t2

A register becomes a word if no use needs more than its low 64 bits, or if its value is sure to fit in them.
"""

from __future__ import annotations

from collections import defaultdict

from ..ir.builder import INTEGER
from ..ir.instructions import Constant, Instruction, Operand, Procedure, Register, c_type
from ..typed.primitives import SIGNS, Primitive
from ..typed.types import BOOL, INT, SMALL_BITS

WORD = c_type("uint64_t")
WORD_BITS, ALL_BITS = 64, 65
BITS_IN_A_HANDLE = 32  # See runtime/handles.h.
LOW_WORD = Primitive("_low_word(a: int) -> word", "low_word")
FROM_WORD = Primitive("_from_word(a: word) -> int", "int_from_word")


def _binary(name: str, sign: str) -> Primitive:
    return Primitive(f"_wrapping_{name}(a: word, b: word) -> word", f"(uint64_t){{0}} {sign} (uint64_t){{1}}")


# The low bits of these depend only on the low bits of those operands that are words.
WRAPPING = {
    **{f"_{name}": _binary(name, sign) for name, sign in {"add": "+", "sub": "-", "mul": "*"}.items()},
    **{f"_{name}": _binary(name, sign) for name, sign in {"and": "&", "or": "|", "xor": "^"}.items()},
    "_neg": Primitive("_wrapping_neg(a: word) -> word", "-(uint64_t){0}"),
    "_invert": Primitive("_wrapping_invert(a: word) -> word", "~(uint64_t){0}"),
    "_lshift": Primitive("_wrapping_lshift(a: word, count: int) -> word", "word_shift_left"),
}
# These are right if such operands fit in words.
UNSIGNED = {
    **{name: WRAPPING[name] for name in ("_and", "_or", "_xor")},
    **{f"_{name}": _binary(name, sign) for name, sign in SIGNS.items()},
    "_rshift": Primitive("_unsigned_rshift(a: word, count: int) -> word", "word_shift_right"),
    "_mod": Primitive("_unsigned_mod(a: word, b: int) -> int", "word_modulo"),
}
MASKED_PRODUCT = Primitive("_masked_product(a: word, b: word, mask: word) -> word", "(uint64_t){0} * {1} & {2}")


def use_words(procedure: Procedure) -> None:
    instructions = [*procedure.instructions()]
    masks = {each: mask for each in instructions if each.op == "primitive" and (mask := _mask(each)) is not None}
    if masks:
        _Words(procedure, instructions, masks).rewrite()


def _name(instruction: Instruction) -> str:
    """Of an operation on ints."""
    if not instruction.target or not instruction.target.type.keys() <= {INT, BOOL}:
        return ""
    if instruction.op == "primitive" and {*instruction.detail.patterns} == {"int"}:
        return str(instruction.detail.spelling)
    return "copy" if instruction.op == "copy" and INT in instruction.target.type else ""


def _mask(instruction: Instruction) -> int | None:
    """The bits that `& constant` or `% 2**k` keeps, if they are within a word."""
    if instruction.detail.spelling not in ("_and", "_mod", "_multiply_modulo") or not (name := _name(instruction)):
        return None
    for operand in instruction.args if name == "_and" else instruction.args[-1:]:
        if isinstance(operand, Constant) and isinstance(value := operand.value, int):
            mask = value if name == "_and" else value - 1
            if 0 <= mask < 1 << WORD_BITS and (name == "_and" or not mask & value):
                return mask
    return None


class _Words:
    def __init__(self, procedure: Procedure, instructions: list[Instruction], masks: dict[Instruction, int]) -> None:
        self._procedure, self._masks = procedure, masks
        self._names = {each: _name(each) for each in instructions}
        # How many bits a value can have, with all for one that may be negative, and how many its uses need.
        self._widths: dict[Operand, int] = defaultdict(int, dict.fromkeys(procedure.params, ALL_BITS))
        self._needs: dict[Operand | None, int] = defaultdict(int)
        while any([self._widen(each) for each in instructions]):  # noqa: C419
            pass
        while any([self._spread_need(each) for each in reversed(instructions)]):  # noqa: C419
            pass

    def rewrite(self) -> None:
        replacements = {each: found for each in self._names if (found := self._replacement(each))}
        giving = {each for each, found in replacements.items() if found.returns == "word"}
        giving |= {each for each, name in self._names.items() if name == "copy"}
        others = {each.target for each in self._names if each not in giving}.union(self._procedure.params)
        for register in {each.target for each in giving} - others:
            is_wide = register and SMALL_BITS < self._width(register) <= WORD_BITS
            if register and INT in register.type and (is_wide or self._needs[register] <= WORD_BITS):
                register.type = WORD
        for block in self._procedure.blocks:
            old, block.instructions = block.instructions, []
            for instruction in old:
                self._convert_operands(instruction, replacements.get(instruction), block.instructions)
                block.instructions.append(instruction)

    def _width(self, operand: Operand) -> int:
        if isinstance(operand, Register):
            return self._widths[operand]
        value = operand.value
        return min(value.bit_length(), ALL_BITS) if isinstance(value, int) and value >= 0 else ALL_BITS

    def _widen(self, instruction: Instruction) -> bool:
        if not (target := instruction.target):
            return False
        name, args, width = self._names[instruction], instruction.args, ALL_BITS
        if BOOL in target.type and len(target.type) == 1:
            width = 1
        elif instruction in self._masks:
            width = self._masks[instruction].bit_length()
        elif name in ("copy", "_or", "_xor", "_and"):
            width = (min if name == "_and" else max)(map(self._width, args))
        elif name == "_rshift":
            width = self._width(args[0])
        has_grown = width > self._widths[target]
        self._widths[target] = max(width, self._widths[target])
        return has_grown

    def _bits_needed(self, instruction: Instruction) -> int:
        """Of the operands that are taken as words."""
        if instruction in self._masks:
            return self._masks[instruction].bit_length()
        name = self._names[instruction]
        is_int = instruction.target and BOOL not in instruction.target.type
        return self._needs[instruction.target] if is_int and (name == "copy" or name in WRAPPING) else ALL_BITS

    def _spread_need(self, instruction: Instruction) -> bool:
        has_grown, bits = False, self._bits_needed(instruction)
        for position, arg in enumerate(instruction.args):
            needed = ALL_BITS if position and self._names[instruction] == "_lshift" else bits
            if needed > self._needs[arg]:
                self._needs[arg], has_grown = needed, True
        return has_grown

    def _replacement(self, instruction: Instruction) -> Primitive | None:
        name = self._names[instruction]
        if instruction in self._masks:
            return MASKED_PRODUCT if name == "_multiply_modulo" else WRAPPING["_and"]
        if name in WRAPPING and self._bits_needed(instruction) <= WORD_BITS:
            return WRAPPING[name]
        if not (found := UNSIGNED.get(name)):
            return None
        widths = [
            self._width(arg) for arg, taken in zip(instruction.args, found.patterns, strict=True) if taken == "word"
        ]
        return found if (min if name == "_and" else max)(widths) <= WORD_BITS else None

    def _convert_operands(
        self, instruction: Instruction, replacement: Primitive | None, before: list[Instruction]
    ) -> None:
        args, bits = [*instruction.args], self._bits_needed(instruction)
        is_copy_to_word = instruction.op == "copy" and instruction.target and instruction.target.type is WORD
        if instruction in self._masks and self._names[instruction] != "_and":
            args[-1] = Constant(INTEGER, self._masks[instruction])
        for position, arg in enumerate(args):
            if not (replacement.patterns[position] == "word" if replacement else is_copy_to_word):
                if arg.type is WORD:
                    args[position] = converted = Register(INTEGER)
                    before.append(Instruction("primitive", [arg], converted, FROM_WORD))
            elif isinstance(arg, Constant):
                args[position] = Constant(WORD, int(arg.value or 0) % (1 << WORD_BITS))
            elif arg.type is not WORD and bits > BITS_IN_A_HANDLE and self._width(arg) > SMALL_BITS:
                args[position] = converted = Register(WORD)
                before.append(Instruction("primitive", [arg], converted, LOW_WORD))
        instruction.args, instruction.detail = args, replacement or instruction.detail
