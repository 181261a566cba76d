"""A plugin that compiles."""

from dataclasses import dataclass, field
from math import floor
from typing import Generic, TypeVar

from aocdsl.backends.memory import Memory

T = TypeVar("T")
DECIMALS = 100


@dataclass
class Limit:
    most: int
    refused: list[int] = field(default_factory=list)


class Log(Generic[T]):
    def __init__(self, items: list[T]) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)


class Tally(Memory[int]):
    def count(self, value: int) -> None:
        self[value] += 1


class Gauge:
    def __init__(self, limit: int) -> None:
        self.limit = Limit(limit)
        self.log = Log[int]([])
        self.tally = Tally()

    @property
    def total(self) -> int:
        return sum(self.log.items)

    def record(self, value: int) -> None:
        if value > self.limit.most:
            raise ValueError(f"{value} is over the limit of {self.limit.most}")
        self.log.items.append(value)
        self.tally.count(value)

    def mean(self) -> float:
        return floor(DECIMALS * self.total / len(self.log)) / DECIMALS

    def draw(self, canvas) -> None:
        values = self.log.items
        canvas.pixels([value >= level for value in values] for level in (8, 4))
        canvas.ring(values)
        canvas.groups([values])
        canvas.stacks({"pile": values})
        canvas.lines([list(enumerate(values))], marker=(0, 0))
        canvas.table({"total": self.total})
        canvas.text(f"{len(values)} readings")
