"""Backends that compile."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from math import cos
from typing import Generic, TypeVar

from aocdsl.backends.memory import Memory

T = TypeVar("T")
Point = tuple[int, int]
NAMES = {0: "north", 90: "east", 180: "south", 270: "west"}
FULL_TURN = 360


class OverLimit(Exception):
    pass


class Gauge:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.reset()

    def reset(self) -> None:
        self.readings: list[int] = []

    def record(self, value: int) -> None:
        """Keep a reading."""
        if value > self.limit:
            raise OverLimit(f"{value} is over the limit of {self.limit}")
        self.readings.append(value)

    @property
    def mean(self) -> float:
        return sum(self.readings) / len(self)

    def __len__(self) -> int:
        return len(self.readings)

    def __getitem__(self, index: int) -> int:
        return self.readings[index]

    def __contains__(self, value: int) -> bool:
        return value in self.readings

    def __str__(self) -> str:
        return f"{len(self)} of up to {self.limit}"

    def draw(self, canvas, **style):
        canvas.plot(map(float, self.readings), **style)


class DampedGauge(Gauge):
    def __init__(self, limit: int, by: int = 4) -> None:
        super().__init__(limit)
        self.by = by

    def record(self, value: int) -> None:
        super().record(value // self.by)


class Queue(Generic[T]):
    __slots__ = ("_items",)

    def __init__(self, items: list[T]) -> None:
        self._items = items

    def push(self, item: T) -> None:
        self._items.append(item)

    def replace(self, item: T) -> list[T]:
        """Start again with one item, and give those that were there."""
        return self._items + self._restart(item)

    def _restart(self, item: T) -> list[T]:
        self.__init__([item])
        return []

    def pop(self) -> T:
        return self._items.pop(0)


class Tally(Memory[int]):
    def most(self) -> int:
        return max(self.values())


class Counter:
    STEP = 10
    count = 0

    def count_one(self) -> None:
        self.count += self.STEP

    @staticmethod
    def doubled(n: int) -> int:
        return 2 * n


@dataclass
class Account:
    owner: str
    balance: float = 0.0
    history: list[int] = field(default_factory=list)

    def pay(self, amount: int) -> None:
        self.balance += amount
        self.history.append(amount)


class Compass:
    def __init__(self) -> None:
        self._degrees = 0

    @property
    def heading(self) -> int:
        return self._degrees

    @heading.setter
    def heading(self, degrees: int) -> None:
        self._degrees = degrees % FULL_TURN

    def name(self) -> str:
        return NAMES.get(self.heading, "between")

    def offset(self, distance: int) -> Point:
        angle = _radians(self.heading)
        return round(distance * math.sin(angle)), round(distance * cos(angle))


def _radians(degrees: float) -> float:
    return degrees * 2 * math.pi / FULL_TURN
