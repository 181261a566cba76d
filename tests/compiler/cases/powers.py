import heapq
import json
import math
import operator
import statistics
from collections import deque
from dataclasses import dataclass
from decimal import Decimal


def root(x):
    return x**0.5


def raised(base, exponent):
    base **= exponent
    return base


def length(dx, dy):
    return (dx * dx + dy**2) ** 0.5


def caught(work):
    try:
        return work()
    except (ValueError, ArithmeticError) as error:
        return repr(error), str(error), error.args
    except LookupError as error:
        return repr(error)


class Loose:
    def __eq__(self, other):
        return other == 1


@dataclass
class Spot:
    x: int


class Plain:
    pass


[root(each) for each in (4, -4, 2.25, -2.25, 0, -math.inf, math.nan)]
[raised(-8, each) for each in (1 / 3, 2.0, 2, -1, -0.5, math.inf)]
((-8) ** 0.5, pow(-8.0, 1.5), operator.pow(-8, 0.5), list(map(pow, [-1, 1], [0.5, 0.5])), length(-3, 4.0))
(int(root(17)), round(root(2), 3), math.floor(root(8)), root(9) // 2, root(9) % 2, f"{root(2):.2f}", "%.1f" % root(3))
(sorted(map(root, [9, 4])), max(root(1), 3), sum(map(root, [1, 4])), root(16).is_integer(), heapq.nsmallest(1, [root(4)]))
(statistics.mean([root(4), root(16)]), json.dumps(root(4)), math.isclose(root(4), 2), {root(4): 1}[2], divmod(root(9), 2))
int(root(-1))
root(-1) < 1
caught(lambda: raised(2.0, 10000))
caught(lambda: "é".encode("ascii"))
caught(lambda: b"a\xff".decode())
caught(lambda: "é".encode("no such encoding"))
(Plain() in [Decimal(1)], (Plain(), 1) == (Decimal(1), 1), [Decimal(2), Plain(), 1].index(1))
([Loose()] == [Decimal(1)], [Loose()] == [Decimal(2)], [deque([1])] == [Decimal(1)])
(Loose() in [Decimal(1)], Decimal(2) in [Loose()], Decimal(1) == Spot(1), Spot(1) != Decimal(1))
Decimal(1) == Loose()  # interpreted
list(iter(iter([Decimal(1), Decimal(2)]).__next__, 2))
