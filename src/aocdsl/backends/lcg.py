from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .canvas import Canvas

MERSENNE_31 = 2**31 - 1
LONGEST_LOOK_AHEAD = 4096


class Lcg:
    """A linear congruential generator: each value is `(value * multiplier + increment) % modulus`."""

    def __init__(self, seed: int, multiplier: int, modulus: int, increment: int = 0) -> None:
        if modulus < 1:
            raise ValueError(f"a modulus must be positive, not {modulus}")
        self.value = seed % modulus
        self.multiplier = multiplier % modulus
        self.modulus = modulus
        self.increment = increment % modulus
        # Multiples found in advance. They are valid only until something but `next_multiple` changes the generator.
        self._ahead: list[int] = []
        self._taken = self._reach = 0
        self._latest = -1
        self._setting = (0, 0, 0, 0)

    def next(self) -> int:
        """The next value."""
        self.value = _reduce(self.value * self.multiplier + self.increment, self.modulus)
        return self.value

    def next_multiple(self, factor: int) -> int:
        """The next value that is a multiple of `factor`."""
        if factor == 1:  # A constant factor leaves no more than this step in native code.
            self.next()
            return self.value
        if self._taken == len(self._ahead) or not self._is_streak(factor):
            if not self._can_sift(factor):
                return self._step_to_multiple(factor)
            self._look_ahead(factor)
        self.value = self._latest = value = self._ahead[self._taken]
        self._taken += 1
        return value

    def draw(self, canvas: Canvas) -> None:
        canvas.pixels([[self.value >> bit & 1 for bit in reversed(range((self.modulus - 1).bit_length()))]])
        canvas.text(f"{self.value}, then (x * {self.multiplier} + {self.increment}) % {self.modulus}")

    def _is_streak(self, factor: int) -> bool:
        multiplier, modulus, increment, asked = self._setting
        is_same = multiplier == self.multiplier and modulus == self.modulus and increment == self.increment
        return is_same and asked == factor and self._latest == self.value

    def _look_ahead(self, factor: int) -> None:
        """Find a batch of multiples. The batch grows as long as they keep being asked for."""
        self._reach = min(2 * self._reach + 1, LONGEST_LOOK_AHEAD) if self._is_streak(factor) else 0
        self._setting = (self.multiplier, self.modulus, self.increment, factor)
        self._ahead, self._taken = self._sift(factor), 0
        if not self._ahead:
            self._ahead.append(self._step_to_multiple(factor))

    def _can_sift(self, factor: int) -> bool:
        """Only the commonest kind is worth a loop of its own. A subclass may have another `next`."""
        is_common = self.modulus == MERSENNE_31 and self.increment == 0 and 0 <= self.multiplier < MERSENNE_31
        return is_common and factor > 0 and factor & (factor - 1) == 0 and type(self) is Lcg

    def _sift(self, factor: int) -> list[int]:
        """No processor can guess which value is a multiple, so this loop does not branch on that.

        The masks change nothing, but show a C compiler that no product overflows.
        """
        value, multiplier, low_bits = self.value, self.multiplier & MERSENNE_31, factor - 1
        found, count = [0] * self._reach, 0
        for _ in range(self._reach):
            found[count] = value = _reduce((value & MERSENNE_31) * multiplier, MERSENNE_31)
            count += value & low_bits == 0
        return found[:count]

    def _step_to_multiple(self, factor: int) -> int:
        for _ in range(self.modulus):
            if self.next() % factor == 0:
                return self.value
        raise ValueError(f"this generator never gives a multiple of {factor}")


def _reduce(product: int, modulus: int) -> int:
    if modulus != MERSENNE_31:
        return product % modulus
    # The commonest modulus seldom needs a division: 2**31 leaves 1, so the high bits add to the low ones.
    folded = (product & MERSENNE_31) + (product >> 31)
    return folded % MERSENNE_31 if folded >= MERSENNE_31 else folded
