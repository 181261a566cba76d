from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .canvas import Canvas

MERSENNE_31 = 2**31 - 1


class Lcg:
    """A linear congruential generator: each value is `(value * multiplier + increment) % modulus`."""

    def __init__(self, seed: int, multiplier: int, modulus: int, increment: int = 0) -> None:
        if modulus < 1:
            raise ValueError(f"a modulus must be positive, not {modulus}")
        self.value = seed % modulus
        self.multiplier = multiplier % modulus
        self.modulus = modulus
        self.increment = increment % modulus

    def next(self) -> int:
        """The next value."""
        product = self.value * self.multiplier + self.increment
        self.value = _fold(product) if self.modulus == MERSENNE_31 else product % self.modulus
        return self.value

    def next_multiple(self, factor: int) -> int:
        """The next value that is a multiple of `factor`."""
        for _ in range(self.modulus):
            if self.next() % factor == 0:
                return self.value
        raise ValueError(f"this generator never gives a multiple of {factor}")

    def draw(self, canvas: Canvas) -> None:
        canvas.pixels([[self.value >> bit & 1 for bit in reversed(range((self.modulus - 1).bit_length()))]])
        canvas.text(f"{self.value}, then (x * {self.multiplier} + {self.increment}) % {self.modulus}")


def _fold(product: int) -> int:
    """The commonest modulus needs no division: 2**31 leaves 1, so the high bits add to the low ones."""
    folded = (product & MERSENNE_31) + (product >> 31)
    return folded - MERSENNE_31 if folded >= MERSENNE_31 else folded
