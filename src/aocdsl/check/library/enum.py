"""The checker gives each enum its `_members` and `_by_name`, and calls `_enrol`; see `lowering/synthesis.py`."""


class auto:
    pass


class Enum:
    def __new__(cls, value):
        for member in cls._members:
            if member is value or member.value == value:
                return member
        raise ValueError(f"{value!r} is not a valid {cls.__name__}")

    @classmethod
    def _enrol(cls, name, given):
        value = max((each.value for each in cls._members), default=0) + 1 if isinstance(given, auto) else given
        member = ops.new(cls)
        member.name, member.value = name, value
        if ops.defines(member, "__init__"):
            member.__init__(*value) if isinstance(value, tuple) else member.__init__(value)
        for other in cls._members:
            if other.value == value:
                return cls._by_name.setdefault(name, other)
        cls._members.append(member)
        return cls._by_name.setdefault(name, member)

    def __str__(self):
        return f"{type(self).__name__}.{self.name}"

    def __repr__(self):
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"


def unique(enumeration):
    ops.obstacle("unique is compiled only as a decorator")


class IntEnum(Enum, int):
    """An object that does all as its value does. The library reaches that through `+member`."""

    def __pos__(self):
        return self.value if type(self.value) is int else ops.decline("an IntEnum's value is not an int")

    __int__ = __pos__
    __hash__ = __pos__

    def __float__(self):
        return float(+self)

    def __bool__(self):
        return +self != 0

    def __neg__(self):
        return -(+self)

    def __str__(self):
        return str(+self)

    def __format__(self, spec):
        return format(+self, spec)

    def __eq__(self, other):
        return +self == other

    def __lt__(self, other):
        return +self < other

    def __le__(self, other):
        return +self <= other

    def __gt__(self, other):
        return +self > other

    def __ge__(self, other):
        return +self >= other

    def __add__(self, other):
        return +self + other

    def __sub__(self, other):
        return +self - other

    def __mul__(self, other):
        return +self * other

    def __truediv__(self, other):
        return +self / other

    def __floordiv__(self, other):
        return +self // other

    def __mod__(self, other):
        return +self % other

    def __lshift__(self, other):
        return +self << other

    def __rshift__(self, other):
        return +self >> other

    def __radd__(self, other):
        return other + +self

    def __rsub__(self, other):
        return other - +self

    def __rlshift__(self, other):
        return other << +self

    __rmul__ = __mul__
