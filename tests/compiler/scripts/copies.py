from collections import Counter, defaultdict, deque
from copy import copy, deepcopy
from dataclasses import asdict, astuple, dataclass, field, replace
from enum import IntEnum, auto
from functools import wraps


class Turn(IntEnum):
    LEFT = -1
    AHEAD = auto()
    RIGHT = auto()


@dataclass
class Cart:
    turn: Turn
    trail: list = field(default_factory=list)


class Node:
    def __init__(self, value):
        self.value, self.next = value, self


class Fibonacci(dict):
    def __missing__(self, n):
        self[n] = n if n < 2 else self[n - 1] + self[n - 2]
        return self[n]


def counted(function):
    @wraps(function)
    def wrapper(*args):
        wrapper.calls += 1
        return function(*args)

    wrapper.calls = 0
    return wrapper


@counted
def halvings(n):
    return 1 + halvings(n // 2) if n else 0


rows = [[0] * 2] * 2
deep, shallow = deepcopy(rows), copy(rows)
deep[0][0], shallow[0][1] = 1, 5
print(rows, deep, shallow, id(rows) == id(shallow))

ring = Node("a long first value")
ring.next = Node("second")
ring.next.next = ring
twin = deepcopy(ring)
print(twin.next.next is twin, twin is ring, twin.value, copy(ring).next is ring.next)

mixed = {"tuple": (2, [3]), "set": {9, 1, 17, 25}, "none": None, "queue": deque([Counter("aa")], 3)}
print(deepcopy(mixed), deepcopy(mixed) == mixed, {1: 2} | defaultdict(int))

cart = Cart(Turn.LEFT, [(0, 0)])
other = deepcopy(cart)
other.trail.append((0, 1))
print(cart, astuple(other), asdict(other), replace(cart, turn=Turn(1)), other.turn is Turn.LEFT)
print(Turn.RIGHT + 1, 2 * Turn.LEFT, "abc"[Turn.LEFT], sorted(Turn)[0] < 0, f"{Turn.RIGHT:02}", list(Turn.__members__))
print(Fibonacci()[30], halvings(100), halvings.calls, halvings.__name__)
