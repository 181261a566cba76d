from abc import abstractmethod
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from functools import partial
from itertools import count
from typing import NamedTuple, Protocol

x = "global"
unshared = "global"
level = 1

def shadowed(unshared):
    class Local:
        y = unshared
        unshared = 0
    return Local.y

class Outer:
    x = "outer"
    level = level + 1
    class Inner:
        y = x

def global_past_a_class():
    class x: pass
    def inner():
        global x
        return x
    return inner()

class Returning:
    def __init__(self, value): return value

class Base:
    def __init__(self): self.stored = 0
    @property
    def size(self): return self.stored
    @size.setter
    def size(self, value): self.stored = value
    length = size
    @staticmethod
    def twice(value): return value * 2
    double = twice
    @classmethod
    def title(cls): return cls.__name__
    label = title

class ReadOnly(Base):
    @property
    def size(self): return 9

class Unmanaged(Base):
    size = 5

def resized(value):
    value.size = 7
    return value.size, value.stored

def lengthened(value):
    value.length = 7
    return value.size

def final(method):
    return lambda self: "wrapped"

class OwnDecorator:
    @final
    def method(self): return "bare"

class Root:
    def __init__(self): self.root = [1]

class Left(Root):
    def __init__(self):
        super().__init__()
        self.left = 1

class Right(Root):
    def __init__(self): pass

class Diamond(Left, Right): pass

def leave_empty(self): pass

class Replaced(Root):
    __init__ = leave_empty

class Ordered:
    @property
    def action(self):
        print("action")
        return abs

def argument():
    print("argument")
    return -1

class Shape(Protocol):
    @abstractmethod
    def area(self): pass

class Unfinished(Shape): pass

@dataclass
class Numbered:
    number: int = field(default_factory=count().__next__)
    made: int = next(count(5))

@dataclass
class Renumbered(Numbered):
    made: int
    list: object = field(default_factory=list)

@dataclass(frozen=True)
class Frozen:
    value: int

class Thaw:
    def __init__(self, frozen): frozen.value = 2

class Color(Enum):
    RED = 1
    _HIDDEN = 2

def keywords(a=0, b=0): return a, b

def early():
    try: return Late.__name__
    except NameError: return "not yet"

class Stranger:
    def method(self): return super(Root, self).__init__()

def own_special():
    root = Root()
    root.__call__ = lambda: "own"
    return root.__call__()



class Counted: total = 0
class Middle(Counted): pass

class Bottom(Middle):
    def inherited(self): return super().total
    def __private(self): pass
    def names(self): return self.__private.__name__, self.alias.__name__
    alias = inherited

def set_in_between():
    Middle.total = 7
    return Bottom().inherited()

def made_with(value):
    class Local: pass
    Local.value = value
    return Local

@dataclass(slots=True)
class Slotted:
    value: int = 1

class Pair(NamedTuple):
    first: int

class Nesting:
    class Side(Enum):
        LEFT = auto()
        RIGHT = auto()

class Fallback:
    def __getattr__(self, name): return lambda: name

class Documented: __doc__ = "text"
class Undocumented(Documented): pass

class Sized:
    def __len__(self):
        print("len")
        return 1
    def __iter__(self):
        print("iter")
        return iter([1])

class Pairing:
    def __init__(self):
        self.first = 1
        self.second = [2]

class Peeking(Pairing):
    @property
    def first(self): return 0
    @first.setter
    def first(self, value): print(getattr(self, "second", "unset"))

def delete_item(value): del value[0]

class Access(Flag):
    READ = auto()
    WRITE = auto()
    BOTH = READ | WRITE
    RUN = auto()
    VIEW = READ

class Stacked(Base):
    @classmethod
    @property
    def value(cls): return 1
    @classmethod
    def unbound(cls): return super().twice(2), super().__init__(cls())

class Late: pass

shadowed("argument"), Outer.Inner.y, Outer.level, level, global_past_a_class()
Returning(1) is None
Returning(None) is None
Base().length, Base().double(2), ReadOnly().label(), lengthened(Base())
resized(Base()), resized(Unmanaged())
resized(ReadOnly())
OwnDecorator().method()
hasattr(Diamond(), "root"), hasattr(Left(), "root"), hasattr(Replaced(), "root")
hasattr(object.__new__(Root), "root"), hasattr(Root(), "root")
Ordered().action(argument())
Unfinished() is None
Numbered(), Numbered(), Renumbered(), Numbered.made
Thaw(Frozen(1)) is None
list(Color)
partial(keywords, a=1)(a=2)
keywords(**[])
keywords(**{"a": 1}), keywords(*[1], **{"b": 2})
early()
Stranger().method()
own_special()
set_in_between()  # interpreted
Bottom().names()
[each.value for each in (made_with(1), made_with(2))]  # interpreted
Slotted(), hasattr(Slotted, "value")
Slotted.value == 1  # interpreted
Pair(1)._replace(second=1)
Nesting.Side.RIGHT, Nesting.Side(1)
Fallback().__len__()
Documented.__doc__
Undocumented.__doc__  # interpreted
list(Sized()), [*Sized()]
Peeking().second
delete_item(Fallback())
list(Access), Access.BOTH, Access.VIEW, list(Access.__members__)
Stacked.value == 1  # interpreted
Stacked.unbound()
