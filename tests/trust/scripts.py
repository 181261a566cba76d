"""Python scripts as language files, and the ordinary ones that must never need trust."""

import sys
from textwrap import dedent


def language(script, grammar='start: "go"'):
    return "".join(f"//@ {line}\n" for line in [*dedent(script).strip().split("\n")]) + grammar + "\n"


ORDINARY = {
    "modules": """
        from __future__ import annotations
        import bisect, hashlib, heapq, itertools as it, json, math, operator, re, statistics, string, sys, time
        import collections.abc
        from ast import literal_eval
        from collections import Counter, OrderedDict, defaultdict, deque
        from fractions import Fraction
        from functools import cmp_to_key, partial, reduce
        sys.setrecursionlimit(5000)
        heap = [3, 1, 2]
        heapq.heapify(heap)
        bisect.insort(heap, 9)
        print(heap, math.comb(5, 2), list(it.pairwise("abc")), Counter("hello").most_common(1), Fraction(2).numerator)
        print(reduce(operator.mul, [2, 3]), sorted([1, 2], key=cmp_to_key(lambda a, b: b - a)), partial(max, 1)(0))
        print(re.compile("(?P<n>a+)", re.I | re.M).sub(r"<\\g<n>>", "bAa"), re.match("a", "a").span(), string.digits)
        print(json.loads("[1]"), literal_eval("(1, 2)"), hashlib.md5(b"a").hexdigest(), statistics.median([1, 5, 2]))
        print(isinstance(deque(), collections.abc.Sequence), time.perf_counter() > 0, sys.maxsize > 0)
        print(defaultdict(Counter)[0], OrderedDict(a=1).popitem(), "é".encode("utf-16").decode("utf-16"))
        from pprint import pprint
        pprint(reduce(operator.__and__, [{1, 2}, {1}]))
        sys.stdout.write("written\\n")
        print("printed", file=sys.stdout, flush=True)
    """,
    "stars": """
        from math import *
        from itertools import *
        from re import *
        print(pow(2, 3), list(chain([e > 2], [1])), compile("a").pattern)
    """,
    "classes": """
        from abc import ABC, ABCMeta, abstractmethod
        from functools import cached_property, total_ordering
        class Shape(ABC):
            made = 0
            kinds = []
            def __init_subclass__(cls, sides=0, **rest):
                super().__init_subclass__(**rest)
                cls.sides = sides
                Shape.kinds.append(cls.__name__)
            def __init__(self):
                type(self).made += 1
            @abstractmethod
            def area(self): ...
        class Named(metaclass=ABCMeta):
            __slots__ = ("name",)
        @total_ordering
        class Square(Shape, sides=4):
            def __init__(self, side):
                Shape.__init__(self)
                self._side = self.__first = side
            def area(self): return self._side * self.__first
            @cached_property
            def twice(self): return self + self
            @property
            def side(self): return self._side
            @side.setter
            def side(self, side): self._side = side
            def __add__(self, other): return self.__class__(self._side + other._side)
            __radd__ = __add__
            def __eq__(self, other): return type(other) is type(self) and self._side == other._side
            def __lt__(self, other): return self.area() < other.area()
            def __repr__(self): return f"{self.__class__.__name__}({self._side})"
        class Vector(tuple):
            def __new__(cls, *parts): return super().__new__(cls, parts)
        class Failure(Exception):
            def __init__(self, line):
                super(Failure, self).__init__("at {0.real:>{1}}".format(line, 3))
                self.line = line
        square = Square(2)
        square.side = 3
        Square.__neg__ = lambda self: -self.side
        print(square.twice, square >= Square(1), Square.made, Shape.kinds, Square.sides, -square, Vector(1, 2))
        print(Failure(7), type(3).__name__, list(map(type, [1.0])), hasattr(square, "__add__"), isinstance(int, type))
        print({int: "whole"}[type(1)], type(int) is type, type(Square).__name__ in ("ABCMeta", "type"))
    """,
    "records": """
        from collections import defaultdict, namedtuple
        from copy import copy, deepcopy
        from dataclasses import asdict, astuple, dataclass, field, replace
        from typing import Any, Callable, ClassVar, Generic, List, NamedTuple, Optional, Protocol, Type, TypeVar
        T = TypeVar("T")
        Point = namedtuple("Point", "x y")
        Pair = NamedTuple("Pair", [("left", int), ("right", int)])
        class Step(NamedTuple):
            register: str
            by: int = 1
        class Box(Generic[T]):
            kind: Optional[Type["Box"]] = None
            maker: type[int] | None = None
        class Sized(Protocol):
            def size(self) -> int: ...
        @dataclass(frozen=True, order=True, slots=True)
        class Get:
            obj: Any
            names: List[str] = field(default_factory=list)
            def __post_init__(self): object.__setattr__(self, "names", sorted(self.names))
        @dataclass
        class Tree:
            count: ClassVar[int] = 0
            root: Get
            marks: dict
        tree = Tree(Get(Point(1, 2), ["b", "a"]), defaultdict(list, a=[Get(0)]))
        twin = deepcopy(tree)
        twin.marks["a"].append(1)
        print(tree, copy(tree) == tree, replace(tree.root, obj=5).obj, asdict(tree.root), astuple(tree.root))
        print(asdict(tree.root, dict_factory=list), astuple(tree.root, tuple_factory=list))
        print(Point(1, 2)._replace(x=3)._asdict(), Point._fields, Pair(1, 2).left, Step("a").register, Box[int]().kind)
        for value in (tree.root, Step("r"), 5):
            match value:
                case Get(obj=Point(x, _)): print(x)
                case Step(name, by): print(name, by)
                case int(n): print(n)
    """,
    "enums": """
        from enum import Enum, Flag, IntEnum, StrEnum, auto, unique
        @unique
        class Kind(Enum):
            PLUS = "+"
            @classmethod
            def _missing_(cls, value): return cls.PLUS
        class Level(IntEnum):
            LOW = 1
        class Word(StrEnum):
            AND = auto()
        class Mixed(str, Enum):
            A = "a"
        class Side(Flag):
            LEFT = auto()
            RIGHT = auto()
        Way = Enum("Way", "UP DOWN", start=0)
        print(Kind("?"), Kind["PLUS"].value, list(Way), Level.LOW, f"{Word.AND}", Mixed.A, Side.LEFT | Side.RIGHT)
        print(isinstance(Level.LOW, Enum), isinstance(Way.UP, Kind), list(Kind.__members__), Enum("E", {"A": 1}).A)
    """,
    "functions": """
        from contextlib import contextmanager, suppress
        from functools import cache, lru_cache, wraps
        def counted(function):
            @wraps(function)
            def wrapper(*arguments):
                wrapper.calls += 1
                return function(*arguments)
            wrapper.calls = 0
            return wrapper
        @counted
        @lru_cache(maxsize=None)
        def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
        @contextmanager
        def scope(name):
            yield name
        def echo():
            while True: print((yield))
        listener = echo()
        next(listener), listener.send(1), listener.close()
        with scope("s") as name, suppress(KeyError):
            print(fib(10), fib.calls, fib.__name__, name, __name__ != "")
            {}[0]
    """,
    "words that Python uses too": """
        class Token:
            def __init__(self, type, obj): self.type, self.obj, self.f_score = type, obj, 0
        class Machine:
            def __init__(self): self.globals, self.locals, self.register = {}, {}, [0]
            def evaluate(self, token): return self._evaluate(token)
            def _evaluate(self, token): return self.format(token.obj) + str(self.register)
            def format(self, value): return format(value, "03")
            def eval(self): return 1
            __call__ = eval
        def run(): return eval(2)
        TABLE = dict(run=run)
        def eval(n): return n and eval(n - 1)
        open, vars = [1], {}
        for dir in "NS": open.append(dir)
        print(Machine().evaluate(Token("n", 7)), Machine()(), run(), open, vars, [exec for exec in "a"])
        print((lambda compile, help: compile + help)(1, 2))
    """,
    "formats": """
        CELL, MESSAGES = "{:>3}", {"bad": "{0.real} at {line}"}
        class Printer:
            row = "{0:.2f}|{0.imag}"
            def __init__(self, format): self.style = format
            def format(self, value): return self.row.format(value)
        class Loud(str):
            def format(self, *values): return super().format(*values).upper()
        print(Printer(1).format(1.5), CELL.format(2), MESSAGES["bad"].format(1, line=2), Loud("a{}").format("b"))
        print(("{:>%d}" % 4).format(1), str.format("{}", 1), list(map(CELL.format, "a")))
        print(MESSAGES["bad"][-6:].format_map({"line": 1}), getattr(CELL, "format")(3))
    """,
    "attributes by name": """
        import math, operator
        from operator import attrgetter, methodcaller
        class Machine:
            key = attrgetter("a")
            def __init__(self):
                for name in "ab": setattr(self, name, 1)
                setattr(self, "_hidden", 3)
            def _op_add(self): return self.a + self.b
            def do_it(self): return self._hidden
            def run(self, name): return hasattr(self, name) and getattr(self, name)()
        m, word = Machine(), "add"
        print(getattr(m, "a"), getattr(m, "z", None), getattr(m, "_op_" + word)(), getattr(m, f"do_{'it'}")())
        print(m.run("do_it"), m.run("+"), getattr(operator, word)(1, 2), getattr(math, word, 0), m.key(m))
        print(attrgetter("a.real", "b")(m), methodcaller("split", ",", maxsplit=1)("a,b,c"))
        cpu = Machine()
        print([getattr(1j, axis) for axis in ("real", "imag")], getattr(cpu, word[0]))
        class Fast(Machine): pass
        print([cls.__name__ for cls in Machine.__subclasses__()])
        delattr(m, "a")
        print(hasattr(m, "a"), getattr(m, "__class__").__name__, getattr(m, "format", 5))
    """,
    "docstrings": """
        def named(function):
            def wrapper(): pass
            wrapper.__doc__, wrapper.__name__ = function.__doc__, function.__name__
            return wrapper
        @named
        def add():
            "Adds."
        class A:
            __doc__ = "An A."
        print(add.__doc__, add.__name__, A.__doc__, A().__doc__, __doc__ is None or 1 > 0)
    """,
    "copying": """
        import copy
        class Node:
            def __init__(self, rules): self.rules, self.links, self.parent = rules, [], None
            def __deepcopy__(self, memo):
                if id(self) in memo: return memo[id(self)]
                memo[id(self)] = twin = Node(self.rules)
                memo[id(self.rules)] = self.rules
                twin.parent = memo.get(id(self.parent))
                twin.links = copy.deepcopy(self.links, memo)
                return twin
        root, leaf = Node([1]), Node([2])
        root.links, leaf.parent = [root, leaf, root.rules], root
        twin, again = copy.deepcopy([root, root])
        print(twin is again is twin.links[0] is twin.links[1].parent, twin is root, twin.links[2] is root.rules)
    """,
    "fields": """
        from dataclasses import MISSING, dataclass, fields
        @dataclass
        class Point:
            x: int
            y: int = 2
        point = Point(1)
        print([(each.name, each.default is MISSING, getattr(point, each.name)) for each in fields(point)])
    """,
    "more modules": """
        import calendar, cmath, csv, datetime, decimal, difflib, html, io, json, keyword, re, shlex, struct, time
        import codecs, typing
        from contextlib import ExitStack, closing
        pair = struct.Struct("<hb")
        print(pair.unpack(pair.pack(1, 2)), pair.format, pair.size, bytes(memoryview(b"abc")[1:]))
        with decimal.localcontext():
            decimal.setcontext(decimal.ExtendedContext)
            decimal.getcontext().prec = 30
            print(decimal.Decimal(1) / 7, decimal.Decimal(1) / 0, decimal.ExtendedContext.prec)
        print(datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC), cmath.tanh(1j), cmath.log10(10), cmath.infj)
        with ExitStack() as stack:
            text = stack.enter_context(closing(io.StringIO()))
            csv.writer(text, quoting=csv.QUOTE_ALL).writerows([["a", "b"], [1, "x,y"]])
            print(list(csv.DictReader(text.getvalue().splitlines())), json.load(io.StringIO("[1]")))
        print(calendar.monthrange(2024, 2)[1], calendar.day_name[0], calendar.month_abbr[1:3], calendar.month(2024, 2))
        print(typing.get_args(typing.Literal["a"]), typing.get_origin(list[int]), typing.TextIO.__name__)
        print(difflib.get_close_matches("prnt", keyword.kwlist + ["print"]), shlex.split("a 'b c'"), html.escape("<"))
        print(codecs.encode("a", "rot13"))
        print(re.Scanner([("a", lambda _, word: word)]).scan("aab"), time.strftime("%Y", time.gmtime(0)))
    """,
}
if sys.version_info >= (3, 14):
    ORDINARY["t-strings"] = """
        import string.templatelib
        from string.templatelib import Interpolation, convert
        width, name = 5, "x"
        text = t"a {name!r:>{width}} b"
        print(isinstance(text, string.templatelib.Template), text.strings, text.interpolations[0].expression)
        print([format(convert(p.value, p.conversion), p.format_spec) for p in text if isinstance(p, Interpolation)])
    """
