from collections import namedtuple
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Shape:
    made = 0

    def __init__(self, name):
        self.name = name
        Shape.made += 1

    def area(self):
        raise NotImplementedError

    def __str__(self):
        return f"{self.name} of {self.area():.1f}"


class Square(Shape):
    def __init__(self, side):
        super().__init__("square")
        self.side = side

    def area(self):
        return self.side**2

    @property
    def double(self):
        return Square(2 * self.side)


class Circle(Shape):
    def area(self):
        return 3.14

    @classmethod
    def unit(cls):
        return cls("circle")


for shape in [Square(2), Square(1.5).double, Circle.unit()]:
    print(shape, isinstance(shape, Square), hasattr(shape, "side"), Shape.made)


@dataclass(frozen=True, order=True)
class Vector:
    x: int
    y: int = 0

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, times):
        return Vector(times * self.x, times * self.y)


@dataclass
class Node:
    value: int
    children: list = field(default_factory=list)


root = Node(1)
root.children.append(Node(2))
print(Vector(1) + 2 * Vector(1, 1), sorted({Vector(2), Vector(1), Vector(2)}), root, root == Node(1, [Node(2)]))

Point = namedtuple("Point", "x y")


class Edge(NamedTuple):
    weight: float
    ends: tuple = ()


class Colour(Enum):
    RED = auto()
    GREEN = auto()


x, y = point = Point(1, y=2)
print(point, x + point.y, point == (1, 2), {point: 1}[1, 2], point._replace(x=5), min(Edge(2.5), Edge(1, (0, 1))))
print(Colour.RED, [each.name for each in Colour], Colour(2), Colour["RED"].value, {Colour.GREEN: 1})

for subject in [0, "text", [1, 2, 3], (1, 2), Point(0, 7), Vector(3, 4), {"key": 5}, None, Colour.RED, 2.5]:
    match subject:
        case 0 | None:
            print("nothing")
        case str(text):
            print("text", text)
        case Point(0, height):
            print("on the axis", height)
        case [head, *tail] if len(tail) > 1:
            print("long", head, tail)
        case (a, b) | Vector(x=a, y=b):
            print("pair", a, b)
        case {"key": found}:
            print("mapping", found)
        case Colour.RED:
            print("red")
        case _:
            print("other")


class Link:
    def __init__(self, value):
        self.value = value
        self.next = self.previous = self


ring = Link(0)
for value in range(1, 300):
    link = Link(value)
    link.next, link.previous = ring.next, ring
    ring.next.previous = ring.next = link
    ring = Link(value) if value % 7 == 0 else ring
print(ring.value, ring.next.value)


class Countdown:
    def __init__(self, start):
        self.left = start

    def __iter__(self):
        return self

    def __next__(self):
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.left


class Stack(list):
    def top(self):
        return self[-1]


stack = Stack([1])
stack.append(2)
stack += [3]
print(
    list(Countdown(3)), 1 in Countdown(3), stack.top(), len(stack), stack, stack == [1, 2, 3], 1j * (2 + 1j), {0j: 1}[0]
)


class Tree:
    @dataclass
    class Leaf:
        value: int

    class Empty(Exception):
        pass

    def first(self, values):
        if not values:
            raise Tree.Empty
        return self.Leaf(values[0])


def made_within():
    @dataclass
    class Local:
        size: int

    return Local(1)


try:
    print(Tree().first([4]), made_within(), Tree().first([]))
except Tree.Empty as error:
    print(Tree().first([4]), made_within(), repr(error), isinstance(Tree.Leaf(1), Tree.Leaf))
