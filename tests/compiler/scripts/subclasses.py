"""Classes that inherit from int, float, str and tuple, and the enums that do."""

import operator
from collections import Counter, namedtuple
from enum import Enum, Flag, IntEnum, IntFlag, StrEnum, auto
from fractions import Fraction


class Symbol(str):
    pass


class Loud(str):
    def __str__(self):
        return self.upper() + "!"

    def __add__(self, other):
        return Loud(super().__add__(other))


class Backwards(int):
    def __lt__(self, other):
        return int(self) > int(other)

    def __repr__(self):
        return f"Backwards({int(self)})"


class Metres(float):
    def __new__(cls, size, label="m"):
        made = super().__new__(cls, size)
        made.label = label
        return made


class Vector(tuple):
    def __new__(cls, *parts):
        return tuple.__new__(cls, parts)

    def __add__(self, other):
        return Vector(*(a + b for a, b in zip(self, other, strict=True)))


class Point(namedtuple("Base", "x y")):
    __slots__ = ()

    def size(self):
        return abs(self.x) + abs(self.y)


name = Symbol("a long enough name")
table = {"a long enough name": 1, Symbol("b"): 2}
print(name, repr(name), [name], table[name], table["b"], name == "x", "b" < name, name[2:6], len(name), name * 2)
print(type(name + "x").__name__, "-".join([name, "z"]), int(Symbol("12")), f"{name:>20}|{name}", bool(Symbol("")))
print(isinstance(name, str), isinstance("a", Symbol), "long" in name, name in ["a long enough name"], name.split())
print(Loud("a") + "b", f"{Loud('a')}", "b" + Loud("a"), sorted([Symbol("c"), "b", Symbol("a")]), "%s." % Loud("q"))
print(sorted(map(Backwards, [1, 3, 2])), Backwards(2) + 1, -Backwards(2), "abc"[Backwards(1)], 1 > Backwards(3))
print(Backwards(5).bit_length(), Backwards(5).real, Fraction(1, 2) + Backwards(1), divmod(Backwards(7), 2))
print(Backwards(5), f"{Backwards(5)} {Backwards(5):03}", float(Backwards(2)), [0] * Backwards(2), {5: 1}[Backwards(5)])
print(Metres(2.5), Metres(2, "km").label, Metres(2.5) * 2, round(Metres(2.5)), Metres(1) == 1, int(Metres(3.5)))
x, y = Vector(1, 2) + (3, 4)
print(x, y, Vector(1, 2), Vector(1, 2) == (1, 2), (1, 2) < Vector(1, 3), {(1, 2): "v"}[Vector(1, 2)], Vector(5, 6)[1:])
print({Vector(3, 1), Vector(1, 2), (3, 1)}, hash(Vector(1, 2)) == hash((1, 2)), (0,) + Vector(1), len(Vector()))
print(Point(1, -2), Point(1, -2).size(), Point._fields, Point(1, 2)._fields)


class Code(IntEnum):
    ADD = 1
    MUL = 2
    STOP = 99


class Word(StrEnum):
    UP = auto()
    DOWN = "d"


class Level(str, Enum):
    LOW = "low"
    HIGH = "high"

    @classmethod
    def _missing_(cls, value):
        return cls.LOW if value == "" else None


class Side(Flag):
    N = auto()
    E = auto()
    S = auto()
    BOTH = 5
    W = auto()


class Mode(IntFlag):
    R = 4
    W = 2
    X = 1


sizes = {Code.ADD: 3, 2: 4}
print(sizes[1], sizes[Code.MUL], Code(99), repr(Code(1)), Code.ADD + 1, 3 & Code.MUL, [7, 8][Code.ADD], {Code.MUL, 1})
print(sorted([Code.STOP, 5, Code.ADD]), f"{Code.MUL:03}", Code.ADD in (1, 5), list(range(Code.MUL)), Code.STOP / 2)
print(Word.UP, repr(Word("d")), Word.UP == "up", Word.DOWN.upper(), f"{Word.UP:>4}", "".join(Word), Word.UP.value)
print(Level.LOW, f"{Level.HIGH} {Level.LOW:>12}", Counter([Level.LOW, "low"]), Level(""), Level.LOW + "er")
print(Level.__members__, repr(Word.__members__), "UP" in Word.__members__, list(Code.__members__.items()))
print(
    Side.N | Side.E, repr(Side.E | Side.W), Side(0), repr(Side(0)), ~Side.N, Side.N | Side.S, list(Side), Side.W.value
)
print(Side.N in Side.BOTH, list(Side(7)), len(Side(3)), bool(Side.N & Side.E), Side(3) is Side.E | Side.N, Side(3).name)
print(
    Mode.R | Mode.X, repr(Mode.R | 1), repr(2 | Mode.X), Mode.R + 1, Mode(6) == 6, repr(Mode(7) ^ Mode.W), repr(~Mode.R)
)
print(
    (1).__add__(2),
    (1).__add__(2.0) is NotImplemented,
    float.__le__(1.5, 2),
    (7).__rmod__(9),
    "a".__lt__("b"),
    (5).__str__(),
)


class Wrapping(dict):
    def __missing__(self, key):
        return "."

    def __getitem__(self, key):
        return dict.__getitem__(self, key % 5)


class Aliased(Enum):
    A = B = 7
    C: int = 8


class Longer(Point):
    def __gt__(self, other):
        return self.size() > other.size()


Renamed = namedtuple("Other", "a b".split())
Numbered = Enum("Numbered", "A B", start=0)
print(Wrapping({2: "#"})[7], Wrapping()[1], Aliased.B, list(Aliased), Renamed(1, 2), Numbered(0))
print(Longer(-5, 0) > Longer(1, 1), Longer(1, 2) < Longer(1, 3), Longer(1, 2) == (1, 2), Longer(1, 2)._replace(x=4))
print([getattr(Point(3, 4), name) for name in "xy"], [getattr(Aliased, name) for name in "AC"])


class Pile(list):
    push = list.append
    larger = max
    combine = operator.add


pile = Pile()
pile.push(1)
print(pile, pile.larger([0], [-1]), pile.combine(1, 2), bool.__or__(*(each for each in (True, False))))
