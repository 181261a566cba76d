"""Backends whose types edition 1 took from their annotations and their code."""

import statistics
from dataclasses import dataclass
from fractions import Fraction

from aocdsl.backends.memory import Memory


class Scale:
    def __init__(self, factor: float) -> None:
        self.factor = factor
        self.weights: list[float] = []

    def add(self, weight: float):
        self.weights.append(weight)

    def count(self):
        return len(self.weights)

    def median(self) -> float:
        return statistics.median([1, 2, 3])

    def half(self, n: int) -> int:
        return Fraction(n, 2)


class Loose:
    def __init__(self, first):
        self.total = 0
        self.items = [first]

    def name(self):
        return "loose"


@dataclass
class Point:
    x: float


class Tape(Memory[float]):
    pass
