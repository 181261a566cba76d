import copy
import heapq
import math
from array import array
from collections import ChainMap, Counter, OrderedDict
from enum import Flag, IntFlag
from fractions import Fraction
from functools import cache, partial
from io import StringIO
from itertools import accumulate, chain, starmap, takewhile
from types import SimpleNamespace

try: import array as optional
except ImportError: raise


def told(work):
    try: return work()
    except Exception as error: return type(error).__name__, str(error)

# Python's iterators go on after an exception, and after their end.

def asked(iterator, times=5): return [told(lambda: next(iterator)) for _ in range(times)]
def sixth(n): return 6 // n
def own(): yield 1; yield 1 // 0; yield 3

class Refilled:
    def __init__(self): self.waiting = [1]
    def __iter__(self): return self
    def __next__(self):
        if not self.waiting: raise StopIteration
        return self.waiting.pop()

def refilled(wrap):
    source = Refilled()
    iterator = wrap(source)
    before = list(iterator)
    source.waiting.append(2)
    return before, list(iterator)

def left_by(wrap):
    letters = iter("abcde")
    iterator = wrap(letters)
    return list(iterator), list(iterator), list(letters)

def in_one_loop():
    seen = []
    try:
        for pair in enumerate(map(sixth, [1, 0, 2])): seen.append(pair)
    except ZeroDivisionError: seen.append("stopped")
    return seen

asked(map(sixth, [1, 0, 2])), asked(filter(sixth, [0, 2, 9]))
asked(enumerate(map(sixth, [0, 1, 0, 2]))), asked(map(str, map(sixth, [0, 1, 0, 2])))
asked(zip("abcd", map(sixth, [1, 0, 2]))), asked(zip(map(sixth, [1, 0, 2]), "abcd"))
asked(chain(map(sixth, [0, 1]), [7])), asked(accumulate([1, "a", 2])), asked(starmap(pow, [(0, -1), (2, 2)]))
asked(takewhile(sixth, [0, 1, 7, 1])), asked(map(str, own())), asked(enumerate(sixth(n) for n in (1, 0, 2)))
asked(map(next, [iter("a"), iter(""), iter("b")])), asked(zip("abc", "a", strict=True))
refilled(lambda items: map(str, items)), refilled(enumerate), refilled(lambda items: zip("abcd", items))
left_by(lambda items: enumerate(zip(items, "x"))), left_by(lambda items: map(max, items, "x"))
in_one_loop()

# Attributes by computed names.

class Bag:
    size = 0
    def __init__(self, **named):
        for name, value in named.items(): setattr(self, name, value)
    def __len__(self): return 0

def bags(first, second):
    one = Bag(colour="red", size=2, **{first: 1})
    two = copy.copy(one)
    setattr(two, second, 5)
    return one.colour, one.size, getattr(two, first), getattr(two, second), hasattr(one, second), getattr(one, second, 0)

bags("left", "right"), [hasattr(Bag(), name) for name in ("__len__", "__class__", "__x__", "size")]
[told(lambda: getattr(Bag(), name)) for name in ("size", "absent", "__absent__")], told(lambda: Bag().colour)

class Shown:
    count = 0
    def __repr__(self):
        self.count += 1
        return "Shown"

class Loud(str):
    def __str__(self): return "!"

class Endless:
    def __len__(self): return 10**30

[getattr(Bag(), name).__name__ for name in ["__class__"]], [getattr(Bag(), "si" + name) for name in ["ze"]]
[getattr(Bag(), "__" + name)() for name in ["init_subclass__"]]  # interpreted
[template % Shown() for template in ["%r"]]  # interpreted
told(lambda: (each for each in "a").throw(123)), print(1, 2, sep=Loud("-"), end=Loud("."))

(lambda one, two: (one.__len__ == one.__len__, one.__len__ != two.__len__, len({two.__len__, two.__len__})))(Bag(), Bag())
(lambda items: len({items.append, items.append, items.pop, [].append}))([])

# Sizes beyond a machine word.

HUGE = 2**63
[told(each) for each in (lambda: len(range(HUGE)), lambda: len(Endless()))]
bool(range(HUGE)), range(HUGE)[-1], range(HUGE)[5:][:2], len(range(HUGE - 1)), [] * (HUGE - 1), "" * -HUGE
[told(each) for each in (lambda: [1] * HUGE, lambda: "" * HUGE, lambda: bytearray(HUGE), lambda: "a".ljust(HUGE))]
[told(each) for each in (lambda: [].insert(HUGE, 1), lambda: [1].pop(HUGE), lambda: b"a"[HUGE], lambda: (1, 2)[HUGE])]

# Calls with * and **.

def gathering(first, second=0, **others): return first, second, others
def exact(first, second): return first, second

@cache
def remembered(n, base=0): return n + base

def counts(function, most): return [told(lambda: function(*[1] * count)) for count in range(most)]

gathering(**{"first": 1}, **{"z": 2}), gathering(1, x=1, **{"second": 2, "y": 3}, w=4)
told(lambda: gathering(1, x=1, **{"x": 2}))[1][-20:], told(lambda: exact(*[1, 2, 3], **{}))
remembered(1, **{"base": 2}), partial(gathering, 1, second=2, x=1)(**{"second": 3}), Counter(**{"a": 2})
"{a}{b}".format(**{"a": 1, "b": 2}), SimpleNamespace(**{"a": 1})
counts(abs, 7), counts([1].index, 6), counts("a".center, 4)[3], counts(divmod, 4)

# The library.

class Mode(IntFlag):
    READ = 1
    RUN = 4

class Side(Flag):
    LEFT = 1
    BOTH = 3

def filled(items, value):
    items.append(value)
    return items

Mode(9), Mode(8), ~Mode.READ, Mode(-1), Mode.RUN | 2, list(Mode(13)), Mode(9) is Mode(9)
Side.BOTH, Side(3), told(lambda: Side(8)), Side.LEFT in Side.BOTH
array("d", [1]), array("B", b"ab"), array("bh"[1], [2]), bytes(array("h", [1])), filled(array("Q"), 2**64 - 1)
told(lambda: filled(array("b"), 128)), told(lambda: filled(array("I"), -1)), told(lambda: array("i")[0])
told(lambda: array("i").pop()), told(lambda: array("i", [1]).pop(1)), told(lambda: array("i").extend(array("b")))
Fraction(1, 4) ** 0.5, Fraction(1, 2) + 1j, Fraction(7, 2) // 1.0, Fraction(7, 2) % 1.5, Fraction(1) == 1 + 0j
told(lambda: Fraction(1) < None), told(lambda: Fraction(1.5, 2)), told(lambda: "a" - Fraction(1))
SimpleNamespace(a=1) == SimpleNamespace(a=1), {1: 2}.values() == {1: 2}.values(), ChainMap({1: 2}).keys() == {1}
math.copysign(1, math.nan), math.copysign(1, -math.nan)
"a".__eq__(1), [1].__lt__((2,)), [1].__mul__(2)

def written():
    with StringIO() as file:
        file.write("a")
        return file.getvalue(), file

written()[0], written()[1].closed, type(hash({}.values())), optional.array("d", [1])
dir()  # refused

def moved(**how):
    table = OrderedDict(a=1, b=2, c=3)
    table.move_to_end("b", **how)
    return table

RANKED = [(n * 7919 % 13, n) for n in range(99)]

moved(), moved(last=False), [told(lambda: float(text)) for text in ("1.e-3", "e5", "1e-", "-1.5e+2")]
[(heapq.nsmallest(n, RANKED, key=min), heapq.nlargest(n, RANKED, key=min)) for n in (1, 3, 50)]

class Vague:
    def __init__(self, n): self.n = n
    def __lt__(self, other): return max(other.n - self.n, 0)

def swapped(table):
    for key in table:
        del table[key]
        table[key + 10] = 0

[each.n for each in sorted(map(Vague, [2, 1, 3]))], heapq.nsmallest(1, [(0, Vague(2)), (1, Vague(1))])[0][0]
[(told(lambda: swapped(table)), table) for table in [dict.fromkeys(range(size)) for size in range(1, 7)]]
told(lambda: swapped(Counter(range(3))))
(Vague(1),) < (Vague(2),)

# A class whose statement runs once.

def counted_once(start):
    class Local:
        total = start
    return Local.total

counted_once(3)
[counted_once(n) for n in (1, 2)]  # interpreted
