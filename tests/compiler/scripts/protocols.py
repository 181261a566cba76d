"""What Python does behind a class, a function or a generator."""

import functools
from abc import ABCMeta, abstractmethod
from collections import ChainMap, deque, namedtuple
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, InitVar, asdict, dataclass, field, replace
from datetime import date  # noqa: F401
from enum import Enum
from numbers import Number
from typing import TypedDict


def maker():
    return lambda: 0


def counted(function):
    def inner(*values):
        inner.calls += 1
        return function(*values)

    inner.calls = 0
    return inner


def remembering(n):
    if not hasattr(remembering, "seen"):
        remembering.seen = []
    remembering.seen.append(n)
    return remembering.seen


one, other = maker(), maker()
print(one is other, one == one, len({one, other, one}), [one, other].index(other), maker is maker)
size = counted(len)
print(size("ab"), size([]), size.calls, remembering(1), remembering(2))


class Noisy:
    def __str__(self):
        print("<asked>", end="")
        return "noisy"


class Pieces:
    def write(self, text):
        print(repr(text), end=";")


print(1, Noisy(), 2, *[Noisy()], sep="|")
print("a", 2, file=Pieces())
print(*[], next(iter(()), ...) is Ellipsis)


def summing(*numbers):
    yield from numbers
    return sum(numbers)


def twice():
    first = yield from summing(1, 2)
    nothing = yield from [7]
    yield first, nothing
    return (yield from summing(4))


def silent():
    yield from summing(1)


def last_words(generator):
    try:
        while True:
            print(next(generator), end=" ")
    except StopIteration as stop:
        return stop.value, stop.args


ended = summing(5)
print(last_words(twice()), last_words(silent()), last_words(ended), last_words(ended), last_words(summing()))


@contextmanager
def section(title):
    print("open", title)
    try:
        yield title.upper()
    except KeyError as error:
        print("swallowed", error)
    finally:
        print("close", title)


def leaving():
    for title in "ab":
        with section(title) as shown, nullcontext(1) as number:
            if title == "b":
                return shown, number
            raise KeyError(shown)


print(leaving())
try:
    with section("outer"), section("inner"):
        raise ValueError("through")
except ValueError as error:
    print(error)


def attempt(work):
    try:
        return work()
    except TypeError:
        return "type"
    except AttributeError:
        return "attribute"


for value in (1, "s", None, [2], Noisy()):
    print(attempt(lambda: value + 1), attempt(lambda: len(value)), attempt(lambda: value.upper()), end=" ")
    print(attempt(lambda: value < 2), attempt(lambda: list(value)), attempt(lambda: value[0]), attempt(lambda: value.x))

REGISTERED = []


def register(cls):
    REGISTERED.append(cls.__name__)
    return cls


class Shape(metaclass=ABCMeta):
    kinds = {}

    def __init_subclass__(cls, sign="?", **others):
        super().__init_subclass__(**others)
        Shape.kinds[sign] = cls

    @abstractmethod
    def rank(self): ...

    def __lt__(self, other):
        return self.rank() < other.rank()


@register
class Dot(Shape, sign="."):
    def rank(self):
        return 2


class Dash(Shape):
    def rank(self):
        return 1


class Interned:
    made = {}

    def __new__(cls, key):
        if key not in cls.made:
            cls.made[key] = super().__new__(cls)
        return cls.made[key]

    def __init__(self, key):
        self.uses = getattr(self, "uses", 0) + 1


class Registers:
    def __init__(self, **values):
        self.values = values

    def __getattr__(self, name):
        return self.values.get(name, abs)


print([type(each).__name__ for each in sorted(Shape.kinds[sign]() for sign in ".?.")], REGISTERED)
print(Interned(1) is Interned(1), Interned(1).uses, Registers(a=4).a, Registers().size(-3))


@dataclass(kw_only=True)
class Named:
    a: int = 1


@dataclass
class Mixed(Named):
    b: int
    scale: InitVar[int] = 1
    _: KW_ONLY
    c: list = field(default_factory=list)

    def __post_init__(self, scale):
        self.b *= scale


@functools.total_ordering
class Version:
    def __init__(self, number):
        self.number = number

    def __eq__(self, other):
        return self.number == other.number

    def __ge__(self, other):
        return self.number >= other.number


class Entry(TypedDict, total=False):
    size: int


print(Mixed(2, 3, c=[1]), asdict(Mixed(b=5, a=2)), replace(Named(), a=4), Entry(size=1))
print([(a < b, a <= b, a > b) for a in [Version(2)] for b in map(Version, (1, 2, 3))])


def local_classes(limit):
    Pair = namedtuple("Pair", "a b")
    seen = []

    class Turn(Enum):
        LEFT = 1

    class Walker:
        def step(self, by):
            seen.append(Pair(min(by, limit), Turn.LEFT))

    Walker().step(9)
    limit = 1
    Walker().step(9)
    return seen


print(local_classes(5))


class Stacked:
    @staticmethod
    @functools.cache
    def double(n):
        return 2 * n

    @classmethod
    @functools.cache
    def title(cls):
        return cls.__name__

    five = property(lambda self: 5)

    @property
    def size(self):
        return 1


class Larger(Stacked):
    @property
    def size(self):
        return super().size + super().five


def renamed():
    pass


renamed.__name__ = "other"
print(Stacked.double(2), Larger().double(3), Larger.title(), Stacked().title(), Larger().size, renamed.__name__)
print(attempt(lambda: [1]["a"]), attempt(lambda: renamed(1)), attempt(lambda: remembering(*[1, 2])))
print(
    replace(Named(), **{"a": 9}),
    dict({"a": 1}, **{"b": 2}),
    [deque([1])] == [deque([1.0])],
    type(summing()) is not list,
)


class Countdown(Iterator):
    left = 2

    def __next__(self):
        self.left -= 1
        if self.left < 0:
            raise StopIteration
        return self.left


for value in (1, 2.5, "s", [], {}, (), deque(), ChainMap(), Countdown(), maker, summing(), Version(1), None, Dot):
    tests = [isinstance(value, Callable), isinstance(value, Hashable), isinstance(value, Iterable | Number)]
    tests += (
        isinstance(value, Iterator),
        isinstance(value, Mapping),
        isinstance(value, Sequence),
        isinstance(value, Sized),
    )
    print(*map(int, tests), sep="", end=" ")
print(list(Countdown()))
