import math
from abc import ABC
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, partial
from operator import attrgetter, methodcaller
from typing import NamedTuple

Numbers = list[int]


def function(): pass
def generator(): yield 1

class Plain:
    shared = 1
    def __init__(self): self.own = 2
    def method(self): pass
    @property
    def broken(self): raise AttributeError("broken")
    @property
    def loud(self):
        print("read")
        return 3

class Abstract(ABC): pass
class Slotted: __slots__ = ("a",)
class Color(Enum): RED = 1
class Point(NamedTuple): x: int
class NotIterable: __iter__ = None

class Equal:
    def __eq__(self, other): return True

class Rehashed(Equal):
    __hash__ = lambda self: 1

class Fallback:
    def __getattr__(self, name):
        if name == "known": return 1
        raise AttributeError(name)

@dataclass
class Data:
    x: int = field(default=3)

def tagged(method):
    method.tag = "tag"
    return method

class Tagged:
    @tagged
    def method(self): pass
    def untagged(self): pass

def assign_to_deque(): deque().extra = 1
def assign_to_object(): object().extra = 1
def assign_to_member(): Color.RED.value = 2
def assign_to_enum(): Color.RED = 2

def assign_class():
    plain = Plain()
    plain.__class__ = Abstract
    return type(plain).__name__

def assign_factory():
    table = defaultdict(int)
    table.default_factory = list
    return table[0]

hasattr(function, "__call__"), hasattr(len, "__call__"), hasattr(lambda: 0, "__call__")
hasattr(Plain, "__call__"), hasattr(Plain(), "__call__"), hasattr(Plain().method, "__call__"), hasattr(1, "__call__")
hasattr([].append, "__call__"), hasattr(partial(len), "__call__"), hasattr(cache(function), "__call__")
hasattr(function, "__code__"), hasattr(function, "__name__"), hasattr(function, "arity"), hasattr(len, "__code__")
hasattr(len, "__name__"), hasattr(zip, "__next__"), hasattr(math.sqrt, "arity")
hasattr(partial(len), "func")  # refused
hasattr(partial(len), "__name__")  # refused
partial(len).__name__  # refused
len.__name__, zip.__name__, math.sqrt.__name__, function.__name__
Plain().method.__name__
getattr(len, "__name__", "none"), getattr(Plain(), "__name__", "none"), getattr(1, "__name__", "none")
hasattr(Plain().method, "__self__")  # interpreted
hasattr(Plain().method, "arity")
hasattr(generator(), "__next__"), hasattr(generator(), "__len__"), hasattr(generator(), "items")
hasattr(generator(), "close")  # refused
hasattr(zip(), "send")  # refused
hasattr(iter([]), "__length_hint__")  # refused
hasattr({}.keys(), "__iter__"), hasattr({}.items(), "__len__")
hasattr({}.keys(), "mapping")
hasattr([], "__getslice__"), hasattr([], "sort"), hasattr((), "sort"), hasattr("", "casefold"), hasattr(1, "real")
hasattr(1, "__iter__"), hasattr("", "__iter__"), hasattr(None, "__bool__"), hasattr(1.0, "__index__")
hasattr(deque(), "rotate"), hasattr(Counter(), "total"), hasattr(OrderedDict(), "sort"), hasattr(range(1), "start")
hasattr(Plain, "mro"), hasattr(Plain(), "mro"), hasattr(Plain, "own"), hasattr(Plain, "loud"), hasattr(Plain, "__len__")
hasattr(Abstract, "register"), hasattr(Abstract(), "register"), hasattr(Abstract(), "_cache")
Plain.mro() is None  # interpreted
hasattr(Plain(), "broken"), getattr(Plain(), "broken", 5), hasattr(Plain(), "loud"), getattr(Plain(), "own", 5)
hasattr(Fallback(), "known"), hasattr(Fallback(), "other"), getattr(Fallback(), "other", 7)
hasattr(Plain(), "__dict__"), hasattr(Slotted(), "__dict__"), hasattr(1, "__dict__")  # interpreted
hasattr(Plain(), "__eq__"), hasattr(Plain(), "__lt__"), hasattr(Plain(), "__add__")
hasattr(Slotted, "a"), hasattr(Slotted(), "a")
hasattr(Slotted(), "__slots__")  # interpreted
hasattr(Data(), "__dataclass_fields__")  # interpreted
hasattr(Data, "x"), Data.x
hasattr(Point, "x"), hasattr(Point(1), "x"), hasattr(Point(1), "_fields"), hasattr(Point(1), "y")
hasattr(Point(1), "_field_defaults")
hasattr(Color, "__len__"), hasattr(Color, "RED"), hasattr(Color, "BLUE"), hasattr(Color.RED, "value")
hasattr(ValueError(), "args"), hasattr(ValueError(), "message"), hasattr(ValueError(), "__cause__")
hasattr(math, "pi")
getattr(Tagged().method, "tag", None), getattr(Tagged().untagged, "tag", None), hasattr(Tagged.method, "tag")
getattr(Plain(), "own", default=1)  # refused
hasattr(Plain(), "own", 1)  # refused
isinstance(Plain.loud, property)  # interpreted
callable(Plain.loud)  # interpreted
callable(function), callable(Plain), callable(Plain()), callable(math), callable(None), callable(str.upper)
issubclass(int, object), issubclass(Plain, object), issubclass(bool, (str, int)), issubclass(int, str | None)
issubclass(5, int)
isinstance(zip, type), isinstance(function, type), isinstance(Color, type), isinstance(len, type)
isinstance([], list[int])  # refused
isinstance(1, int | None), isinstance(None, str | int | None), isinstance(1.0, (str | int, float))
isinstance(int | None, tuple)
(1, 2) | None
None | None
repr(int | None), int | str == str | int, len({int | str, str | int})
isinstance(NotIterable(), Iterable)
isinstance(Equal(), Hashable)
isinstance(Rehashed(), Hashable)
Equal.__hash__ is None
hash(Equal())
isinstance(Point(1), NamedTuple)  # refused
type(NotImplemented).__name__
type(...) is object
type(math).__name__  # refused
type(Color).__name__  # interpreted
type(Abstract) is type  # interpreted
type(Plain) is type, type(int).__name__
function.__class__.__name__
Plain[int] is Plain
Numbers("ab"), defaultdict(Numbers)[1], deque[int]([1]), Numbers.__name__, Numbers is None, Numbers == 1
isinstance(Numbers, type), isinstance(Numbers, Hashable), callable(Numbers), str(list), isinstance([], list)
list[int] == list  # refused
list[int] != list[str]  # refused
list is Numbers  # refused
type([]) is Numbers  # refused
list in [Numbers]  # refused
[list] == [Numbers]  # refused
len({list, Numbers})  # refused
{list: 1}.get(Numbers)  # refused
issubclass(Numbers, list)  # refused
repr([Numbers])  # refused
str(Numbers)  # refused
isinstance([], Numbers)  # refused
type(Numbers) is type  # refused
assign_to_deque()  # refused
assign_to_object()  # refused
assign_to_member()  # interpreted
assign_to_enum()  # interpreted
assign_class()  # interpreted
assign_factory()
str.count([1], 1)
set.union(frozenset(), {1})
str.upper("a"), list(map(str.strip, [" a"])), dict.get(Counter("aa"), "a"), int.bit_length(True)
list.count is tuple.count
[].append == [].append
isinstance(Tagged().method, Hashable), isinstance({}.values(), Hashable), isinstance({}.keys(), Hashable)
isinstance(generator(), Iterable), isinstance(cache(function), Hashable), isinstance(function, Iterable)
getattr(cache(tagged(lambda: 0)), "tag", None)  # refused
callable(staticmethod(function)), callable(property(function))
str(dict[str, int])  # refused
hasattr(deque(), "_items")
getattr(b"a", "_data", None)
[len, zip, abs, sorted, ..., NotImplemented, None]

class Keyed: key, shout = attrgetter("shared"), methodcaller("upper")

Keyed().key(Plain()), Keyed().shout("a")
type(attrgetter("a")).__name__  # refused
