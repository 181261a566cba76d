import copy
import functools
import itertools
import math
import re
import struct
from collections import deque
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple


class Point(NamedTuple):
    x: int
    y: int


def pair(n):
    return n, n + 1


def origin():
    return 0, (0, "a")


def others(items):
    return [[a is not b for a in items] for b in items]


def twice(value, test):
    return test(value, value)


others([pair(1), pair(1), pair(2)])
others([Point(1, 2), Point(1, 2)] * 2)
others([origin(), origin(), (0, (0, "b"))])
others([tuple([1, 2]), tuple([1, 2]), tuple([]), (), tuple(range(0))])
others([pair(1), None, "a", [], pair(1), 5, 5.0, True])
others([Fraction(1, 2), Fraction(1, 2)])
twice(pair(1), lambda a, b: (a is b, a is tuple(b), a is b[:], a is (*b,), id(a) == id(b), id(a) == id(pair(1))))
twice(pair(1), lambda a, b: (a is copy.copy(b), a is copy.deepcopy(b), {a: 1}[pair(1)], next(iter({b})) is a))
twice(([], 1), lambda a, b: (a is copy.copy(b), a is copy.deepcopy(b)))
len({id(each) for each in [pair(1), pair(1), None, len, 7, 7, 7.0, "text that is long", "other"]})
twice(Point(1, 2), lambda a, b: (a is b._replace(), sorted([b, Point(0, 0)])[1] is a, max([Point(1, 2), b]) is a))
twice(1000, lambda a, b: a is b + 0)  # refused
twice("ab", lambda a, b: a is "".join(b))  # refused
id(pair(1000)[1]) == id(pair(1000)[1])  # refused

twice(float("nan"), lambda a, b: (a == b, [a] == [b], a in [b], (1, a) == (1, b), len({a, b}), {a: 1}.get(b)))
twice(float("nan"), lambda a, b: (a in [float("nan")], [a, b, math.nan].count(a), len({a, float("nan")})))
twice(math.inf - math.inf, lambda a, b: ([a] == [b], a in [math.nan], [a] < [b], [0.0, a].index(b)))
(math.nan in [math.nan], [float("nan")] == [float("nan")], [each == math.nan for each in (math.nan, "", None, (), [])])
twice(complex(float("nan"), 1), lambda a, b: (a == b, a in [b], a in [complex(float("nan"), 1)], a in [b, ""]))
twice(complex(1, float("nan")), lambda a, b: (a == b, a in [b], a in ["", b]))
(struct.pack(">d", float("nan")), struct.pack(">d", float("-nan")))


class Tally:
    def __init__(self):
        self.items = []
        self.put = self.add

    def add(self, item):
        self.items.append(item)

    def __eq__(self, other):
        return copy.deepcopy([self.items, self.items]) == [other.items] * 2

    def count(self):
        return -1


def copied_method():
    first = Tally()
    second = copy.deepcopy(first)
    second.put(1)
    return first.items, second.items


@dataclass(frozen=True)
class Name:
    letters: tuple

    def __hash__(self):
        return hash(copy.deepcopy(self.letters))


def copied_keys():
    name, row = Name(tuple("ab")), [1]
    made = copy.deepcopy([row, {name: row}, {name}, row])
    return made, made[0] is made[3], made[0] is row


class Linked:
    def __init__(self):
        self.name, self.near = "a", {0} - {0}
        self.near.add(self)

    def __hash__(self):
        return hash(self.name)


copied_method()
copied_keys()
copy.deepcopy({Point(1, 2): [Point(3, 4)]})
[Tally()] == [Tally()]
copy.deepcopy([(each for each in "ab")])
copy.deepcopy(Linked())  # refused
list(copy.copy(iter([1, 2])))  # refused
copy.deepcopy([deque().append])[0](1)  # refused


def reset_later(n):
    power = 2**n
    n = 0
    return power, n


def lowered():
    n = 1

    def lower():
        nonlocal n
        n = -1

    lower()
    return 2**n


(reset_later(-1), lowered(), 2 ** Tally().count(), (lambda len: 2 ** len(0))(lambda _: -2))


class Shown:
    def __repr__(self):
        return "Shown()"

    def walk(self):
        yield self


def without_addresses(*values):
    return [re.sub("0x[0-9a-f]+", "", repr(each)) for each in values]


without_addresses(Shown().walk(), (n for n in "a"), map(str, "a"), zip("a", "b"), enumerate("a"), filter(None, "a"))
without_addresses(iter([1]), iter((1,)), iter("a"), iter({1}), iter({1: 1}), iter(range(1)), reversed([1]), reversed("a"))
without_addresses(Shown().walk, Shown.walk, [].append, "a".join, (1.5).is_integer, list.append, [Shown().walk])
without_addresses(iter({1: 1}.items()), iter({1: 1}.values()), itertools.chain("a"), itertools.cycle("a"))
repr(itertools.count(3))  # refused
repr([functools.partial(pair, 1)])  # refused
