from __future__ import annotations

import enum
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, total_ordering
from typing import ClassVar, NamedTuple


class Suit(enum.Enum):
    CUPS = enum.auto()
    SWORDS = enum.auto()


@total_ordering
@dataclass(frozen=True)
class Card:
    made: ClassVar[list[str]] = []
    rank: int
    suit: Suit = Suit.CUPS
    marks: tuple[str, ...] = field(default=(), compare=False)

    def __lt__(self, other):
        return self.rank < other.rank

    def __format__(self, spec):
        return f"{self.rank}{spec}{self.suit.name.title()}"


class Point(NamedTuple):
    x: int
    y: int = 0


class Shape(ABC):
    @abstractmethod
    def area(self): ...

    @cached_property
    def twice(self):
        """Worked out once."""
        print("working")
        return 2 * self.area()


class Square(Shape):
    def __init__(self, side):
        self.__side = side

    def area(self):
        return self.__side * self.__side


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("gone", self.name)


def pair():
    return Noisy("a"), Noisy("b")


@cache
def paths(n):
    return 1 if n < 2 else paths(n - 1) + paths(n - 2)


hand = [Card(9), replace(Card(3), suit=Suit.SWORDS), Card(7)]
print(sorted(hand), f"{max(hand): of }", Card(1) >= Card(2))
square = Square(3)
print(square.twice, square.twice, vars(square), Shape.twice.__doc__, paths(300))
for thing in (Point(1), Point(2, 2), hand[1], {"k": 1, "rest": 2}, [1, 2, 3]):
    match thing:
        case Point(x, 0):
            print("on the axis", x)
        case Card(rank, Suit.SWORDS):
            print("sword", rank)
        case {"k": 1, **others}:
            print(others)
        case [first, *more]:
            print(first, more)
first, second = pair()
del first
print("between")
del second
