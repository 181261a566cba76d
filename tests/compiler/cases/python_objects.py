import bisect
import heapq
import math
import os.path
import re
import struct
import sys
import tempfile
import unicodedata
from collections import Counter, UserDict, UserList, defaultdict, deque, namedtuple
from contextlib import closing, suppress
from copy import deepcopy
from csv import reader
from dataclasses import astuple, dataclass, is_dataclass, replace
from datetime import date, timedelta
from decimal import Decimal, InvalidOperation
from functools import partial
from operator import call
from pathlib import PurePosixPath
from textwrap import *
from typing import NamedTuple


def through(value):
    """The same value, after it has been to Python."""
    return UserList([value])[0]


Pair = namedtuple("Pair", "x y", defaults=[0])

class Place(NamedTuple):
    """It has no code."""
    x: int
    name: str = "here"

@dataclass(frozen=True, order=True)
class Node:
    x: int
    near: tuple = ()

def matched(value):
    match value:
        case Pair(x, y) | Node(x, near=y): return x, y

# A class that is only fields is made by Python, if its instances go there.
[through(Pair(1)), through(Place(2)).name, through(Node(1)) < Node(2), isinstance(through(Pair(1, 2)), Pair), Node(1)]
[matched(through(each)) for each in (Pair(1), Node(2), Place(3))], {Place(1): 2}[1, "here"], Pair(1)._replace(y=2)
[replace(Node(1), x=2), astuple(Node(1)), is_dataclass(Node(1)), re.error.__name__]

def grown(items):
    seen = []
    for item in items:
        seen.append(item)
        if item < 3: items.append(item + 2)
        if item == 4: del items[1:]
    return seen, items[-1], len(items)

# Rows are read by index, and a method is remembered for one class.
[grown(through([1])), grown(through([2, 4, 5])), grown(UserList([2])), through((1, 2))[-1], len(through(())), [*through((1, 2))]]
through((1, 2))[-3]
through([1])[1]
[each.index(1) for each in (through([0, 1]), through((1,)), UserList([5, 5, 1]), through([1]))]
[through(sign * n) + 0 for n in (0, 255, 256, 257, 2**30 - 1, 2**30, 2**61, 2**63) for sign in (1, -1)]

# What Python gives keeps its say.
((through(Decimal(1)), 1) < (2, 0), [through(Decimal(1))] >= [1, 0], "%03d %x %.1f" % (Decimal(7), through(31), Decimal(2)))
(lambda pair: through(pair) is pair)((1, len("ab")))  # refused

# Numbers, strings and tuples cross both ways.
[through(1), through(2.5), through(None), through(True), through("é"), through("x" * 300)[-3:], through((1, ("a", 2.0)))]
[through(b"ab"), through(range(3)), through(1j), through(frozenset([1])), through(slice(1, 2)), through("\udc80")]
(through(3) + 4, 2 * through(2.5), through(7) // through(2), through("a") + through("b"), through(2) ** through(-1))
(through(3) < 4, through(3) == "3", through(3.0) == through(3), -through(3), abs(through(-2)), not through(""))
(int(through("12")) + 1, float(through(2)), str(through(1)), len(through("abc")), round(through(2.567), 1))
(divmod(through(7), 2), pow(through(2), 5, 7), chr(through(97)), ord(through("a")), hex(through(255)))
([10, 20, 30][through(1)], "abcd"[through(1) : through(None)], list(range(through(3))), "a" * through(2))
(through(None) is None, through(1) is None, isinstance(through(1), int), isinstance(through("x" * 300), str))
(type(through(())) is tuple, type(through(1)) is int, type(through(1)).__name__, callable(through(len)))
through(1) + "a"
through(None).missing
through(1)()

# Modules, members and built-ins that have no compiled form.
(os.path.basename("/a/b"), struct.unpack("<2h", struct.pack("<2h", 1, -2)), unicodedata.name("a"))
(math.nextafter(1, 2), sys.maxunicode, shorten("one two three", 10), bytes(memoryview(b"ab")))
("é".encode("utf-16"), "a b".expandtabs(tabsize=2), (5).__format__("b"), b"a b".title())
f"{Decimal('1.10') + 2:>8} {date(2020, 2, 28) + timedelta(days=2)!r} {PurePosixPath('a') / 'b'}"
(sum(Decimal(n) for n in range(4)), max(Decimal(1), 2), sorted([Decimal(2), 1, 2.5]), min(through((3, 1))))
(list(reader(["a,b", "1,2"])), dict(through((("a", 1),))), set(through((1, 1))), tuple(through("ab")))
("-".join(through(("a", "b"))), "ab".startswith(through(("x", "a"))), "a" in through("abc"), through("a") in "abc")
(list(zip(through((1, 2)), through("ab"))), list(enumerate(through((5,)))), list(map(int, through(("1", "2")))))
(Counter(UserDict(a=2))["a"], list(deque(through((1, 2)))), list(reversed(through((1, 2)))))
date(*(2020, 1), **{"day": 2})
date(2020, 13, 1)


# Python objects are keys and members beside native values that equal them.
def keyed():
    table = {1: "one", "a": "letter", (1, "b"): "pair"}
    table[Decimal(2)] = "two"
    return table[Decimal(1)], table[2], table[through((1, "b"))], table == {1: "one"}, Decimal(1) in {1, 2}, table

keyed()
([Decimal(1)] == [1], (Decimal(1), 2) < (1, 3), [1, 2].index(Decimal(2)), hash(Decimal(5)), {Decimal(1): 0} == {1: 0})


# A container that Python keeps or changes is the same container.
def kept_list():
    items = [1]
    held = through(items)
    items.append(2)
    held.append(3)
    return items, held is items

def nested():
    rows = [[0] * 2 for _ in range(2)]
    first = rows[0]
    through(rows)[0][1] = 5
    return first, rows

def made_by_the_library():
    words, groups = "b a".split(), defaultdict(list)
    groups["k"].append(1)
    through(words).sort()
    through(groups["k"]).append(2)
    return words, groups["k"]

def tables():
    table, members, queue = {"a": 1}, {1}, deque([1])
    through(table)["b"] = 2
    through(members).add(2)
    through(queue).append(2)
    return table, members, queue, {**table, "c": 3}

def heap():
    items = through([5, 1])
    heapq.heapify(items)
    heapq.heappush(items, 0)
    bisect.insort(items, 9)
    return heapq.heappop(items), items

kept_list()
nested()
made_by_the_library()
tables()
heap()


# Syntax.
def unpacked():
    a, (b, c), *rest = through((1, (2, 3), 4, 5))
    return a, b, c, rest

def too_many():
    a, b = through((1, 2, 3))

def changed():
    items = UserList([1, 2, 3])
    items[0] += 1
    items[1:] = [7]
    del items[0]
    items += [8]
    items.note = "n"
    return items, items.note, hasattr(items, "other"), getattr(items, "other", 0)

def matched(value):
    match value:
        case [first, *_]:
            return first
        case {"k": found}:
            return found
        case str():
            return "text"

def iterated():
    iterator = iter(through((1, 2, 3)))
    return next(iterator), list(iterator), next(iterator, None)

def file_written():
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "notes")
        with open(path, "w") as file:
            print("one", 2, file=file)
        return file.closed, [line.split() for line in open(path)]

def held_to_the_end():
    folder = tempfile.TemporaryDirectory()
    name = folder.name
    return os.path.isdir(name)

def let_go_when_assigned():
    with tempfile.TemporaryDirectory() as folder:
        file = open(f"{folder}/a", "w")
        file.write("flushed")
        file = open(f"{folder}/a")
        return file.read()

unpacked()
too_many()
changed()
[matched(through(each)) for each in ((1, 2), UserDict(k=3), "a", 4)]
iterated()
file_written()
held_to_the_end()
let_go_when_assigned()


# Compiled functions and generators are called by Python.
def scaled(value, /, factor=2, *more, offset=0, **named):
    return value * factor + offset, more, named

def counter():
    count = 0
    def add(step):
        nonlocal count
        count += step
    call(add, 2)
    call(add, 3)
    return count, through(add) is through(add)

class Tally:
    def __init__(self): self.total = 0
    def add(self, step): self.total += step

def bound():
    tally = Tally()
    call(tally.add, 4)
    return tally.total

(call(scaled, 3), call(scaled, 3, 3, 4, offset=1, other=2), through(scaled).__defaults__, through(scaled).__name__)
call(scaled)
counter()
bound()
(UserList(n * n for n in range(3)), call(partial(scaled, 1), 5), call(int, "7"), call(str.upper, "a"))
isinstance(through(Tally()), Tally)  # interpreted


# Exceptions cross both ways.
class Own(ValueError):
    def __init__(self, code):
        super().__init__(f"code {code}")
        self.code = code

def raises(code):
    raise Own(code)

def comes_back():
    try:
        call(raises, 7)
    except Own as error:
        return error.code

def caught_by_python():
    with suppress(OSError), closing(tempfile.TemporaryFile()):
        open("/no/such/file")
    return "went on"

def from_python():
    found = []
    for work in (lambda: Decimal("x"), lambda: struct.pack("h", "x"), lambda: UserDict()["k"], lambda: 1 // through(0)):
        try:
            work()
        except (InvalidOperation, KeyError) as error:
            found.append(type(error).__name__)
        except struct.error as error:
            found.append(str(error))
        except ArithmeticError:
            found.append("arithmetic")
    return found

def raised_here():
    try:
        raise OSError(2, "gone")
    except FileNotFoundError as error:
        return error.errno

comes_back()
caught_by_python()
from_python()
raised_here()


def averaging():
    total = count = 0
    try:
        while (value := (yield total / (count or 1))) != "stop":
            total, count = total + value, count + 1
    except KeyError:
        yield "reset"
    return count

def delegating(inner):
    try: print("result", (yield from inner))
    except ValueError: yield "not for the inner one"

def driven(generator, *values):
    return [generator.throw(each) if isinstance(each, Exception) else generator.send(each) for each in values]

def until_empty(items):
    while True: yield next(items)

def cause_of(action):
    try: action()
    except InvalidOperation as error: return repr(error.__cause__), repr(error.__context__)

def invalid():
    try: [][0]
    except IndexError: raise InvalidOperation from KeyError(1)

# Values and exceptions pass in and out of generators, whichever side they are on.
driven(closing(averaging()).thing, None, 2, 4, KeyError())
list(delegating(closing(each for each in "ab").thing))
driven(delegating(closing(averaging()).thing), None, 2, 4, "stop")
driven(delegating(closing(averaging()).thing), None, 2, KeyError())
driven(delegating(through(range(3))), None, ValueError())
list(until_empty(iter(through(range(2)))))
cause_of(invalid)


# What is made from Python's numbers stays native.
def starred():
    first, *rest = [1, 2, 3]
    through(rest).append(4)
    return rest

[[0] * through(2), "ab" * through(2), [1, 2, 3][through(1) :], "5".zfill(through(3))]
starred()
deepcopy({"a": UserList([[1]]), "b": [Decimal(1)]})
b"" % (), b"=%d=" % 1, bytearray(b"%s") % b"a"
