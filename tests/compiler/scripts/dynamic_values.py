"""One variable holds every kind of value, as in an interpreter, and is put to uses that only some kinds allow."""

import contextlib
import math
import operator
from collections import Counter, OrderedDict, deque
from dataclasses import dataclass
from fractions import Fraction
from types import FunctionType


@dataclass
class Procedure:
    name: str

    def run(self):
        return self.name


def counting():
    yield 1


def attempt(use, *values):
    try:
        print(use(*values))
    except TypeError as error:
        print(str(error).rpartition("(unhashable")[2].removeprefix("unhashable").strip(")"))


FUNCTIONS = [len, zip, counting, lambda: 0, operator.add, list.append, Procedure.run, Procedure("a").run]
DATA = [None, True, 2, 2.5, "abc", Procedure("a"), [1], {1: 2}]
for one in FUNCTIONS + DATA:
    print(
        type(one).__name__,
        one in DATA or type(one),
        type(one) is FunctionType,
        [type(one) is type(each) for each in FUNCTIONS],
    )
print([each == Procedure("a") for each in [*FUNCTIONS, *DATA, counting()]])

for start in DATA:
    for stop in DATA[:5]:
        attempt(lambda first, last: "abc"[first:last], start, stop)
for method in (list.append, str.upper):
    for arguments in ([], [[1], 2, "a", None]):
        with contextlib.suppress(TypeError):
            print(method(*arguments))

attempt(lambda: {1: 2} < {1: 3})
attempt(lambda: OrderedDict(a=1) >= OrderedDict(a=1))
attempt(lambda: sorted([(1, {1: 2}), (1, {1: 3})]))
attempt(lambda: {Procedure("a")})
attempt(lambda: hash(Counter()))
attempt(lambda: deque() in {"a": 1})

NUMBERS = [Fraction(-7, 2), Fraction(2), Fraction(1, 3), -3, 4, True, 2.5]
for one in NUMBERS:
    for other in NUMBERS:
        print(repr(one // other), repr(one % other), divmod(one, other), repr(one**other))
    print(math.sqrt(abs(one)), repr(round(one, 1)), repr(round(one * 100, -1)))
    attempt(lambda number: round(number, "1"), one)
