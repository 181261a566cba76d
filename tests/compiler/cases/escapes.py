# Exceptions from within the runtime, and values that only compiled code can compare or show.

import copy
import math
import re
from fractions import Fraction


def caught(work):
    try:
        return work()
    except Exception as error:
        return type(error).__name__, str(error)


def same(value):
    return [value][0]


class Touchy:
    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return 6 // self.n == other

    def __lt__(self, other):
        return 6 // self.n < 6 // other.n

    def __ge__(self, other):
        return self.n >= other.n

    def __hash__(self):
        if self.n < 0:
            raise KeyError(self.n)
        return 1

    def __repr__(self):
        return f"T{6 // self.n}"


class Plain:
    def method(self):
        pass


def half_sorted(items, reverse=False):
    caught(lambda: items.sort(reverse=reverse))
    return items


def stored(key):
    table = {(1, 2): 3}
    outcome = caught(lambda: table.setdefault(key, 4))
    return outcome, table


def with_step(step, count):
    items = [1, 2, 3, 4]
    items[::step] = [0] * count
    return items


def methods():
    one, other = Plain(), Plain()
    return [one.method].count(one.method), [one.method].count(other.method)


def without_addresses(text):
    return re.sub("0x[0-9a-f]+", "", text).replace(__name__, "")


caught(lambda: chr(same(-1)))
caught(lambda: ord(same("ab")))
caught(lambda: 1 << same(-1))
caught(lambda: 1 >> same(-1))
caught(lambda: int(same(math.inf)))
caught(lambda: round(same(math.nan)))
caught(lambda: math.floor(same(math.nan)))
caught(lambda: math.log(same(0.0)))
caught(lambda: math.sin(same(math.inf)))
caught(lambda: same(0.0) ** -1.0)
caught(lambda: format(same(1), "s"))
caught(lambda: f"{same('a'):d}")
caught(lambda: "{1}".format(same(1)))
caught(lambda: "{name}".format(same(1)))
caught(lambda: "%d" % same("a"))
caught(lambda: "a b".split(same("")))
caught(lambda: "abc"[:: same(0)])
caught(lambda: [1, 2][:: same(0)])
caught(lambda: with_step(2, 3))
caught(lambda: with_step(2, 2))
stored([1])
stored((1, [2]))
caught(lambda: {1, same([2])})
caught(lambda: hash((1, {})))
caught(lambda: {Touchy(1): 1, Touchy(-1): 2})
caught(lambda: {Touchy(1), Touchy(0)} and Touchy(0) in [Touchy(0)])
caught(lambda: sorted([Touchy(1), Touchy(0), Touchy(2)]))
caught(lambda: repr([1, [Touchy(1), Touchy(0)]])), repr([[Touchy(1)]])
caught(lambda: sorted([1, "a", 2]))
caught(lambda: sorted([None, None]))
caught(lambda: sorted([1j, 2j]))
caught(lambda: (1, "a") <= (1, 2))
caught(lambda: [[1]] > [(1,)])
caught(lambda: [Plain()] < [Plain()])
half_sorted([3, 1, 2, None, 0])
half_sorted([3, None, 1, 2, 0], True)
[Touchy(2), 5].index(3), [1, 2].count(Touchy(3)), [Touchy(2)] == [3]
[Touchy(1)] >= [Touchy(2)], [Touchy(3)] >= [Touchy(2)]
sorted([Fraction(1, 2), 1, 0.25]), (Fraction(2), 1) < (2, 2), 2 in {Fraction(2), 7}
sorted([2.0, math.nan, 1.0, 0.5]), sorted([(2.0, 1), (math.nan, 0), (1.0, 2)]), len({math.nan, 1.0})
sorted([{1, 2}, {1}, {3}])
methods()
without_addresses(repr([Plain(), same, Plain])).count("Plain"), without_addresses(str(Plain()))[-18:]
caught(lambda: float(same(10) ** 400)), caught(lambda: same(10) ** 400 * 0.5), caught(lambda: same(10) ** 400 / 3)
caught(lambda: copy.deepcopy([(n for n in [1])]) is None)
