"""`lower/synthesis.py` gives each enum its `_members` and `_by_name`, and calls `_enrol`."""

from types import MappingProxyType as _Proxy


class auto:
    pass


class Enum:
    def __new__(cls, value):
        for member in cls._members:
            if member is value or member.value == value:
                return member
        found = cls._missing_(value)
        if found is None:
            raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        return found if isinstance(found, cls) else _misfit_member(cls, found)

    @classmethod
    def _missing_(cls, value):
        return None

    @classmethod
    def _next_value(cls, name):
        return max((_index(each.value) for each in cls._members), default=0) + 1

    @classmethod
    def _made(cls, name, value):
        member = ops.new(cls, value)
        member.name, member.value = name, ops.container(member) if isinstance(member, int | float | str) else value
        return member

    @classmethod
    def _enrol(cls, name, given):
        if ops.is_def(given) or isinstance(given, _Descriptor):
            ops.unsupported("an enum is not compiled with a function as a member's value")
        value = cls._next_value(name) if isinstance(given, auto) else given
        member = cls._made(name, value)
        if ops.defines(member, "__init__"):
            member.__init__(*value) if isinstance(value, tuple) else member.__init__(value)
        for other in cls._members:
            if other.value == member.value:
                return cls._by_name.setdefault(name, other)
        cls._members.append(member)
        return cls._by_name.setdefault(name, member)

    @classmethod
    def _proxy(cls):
        return _Proxy(cls._by_name)

    @property
    def _name_(self):
        return self.name

    @property
    def _value_(self):
        return self.value

    def __str__(self):
        return f"{type(self).__name__}.{self.name}"

    def __repr__(self):
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"

    def __format__(self, spec):
        return format(str(self), spec)


def _misfit_member(cls, found):
    raise TypeError(f"error in {cls.__name__}._missing_: returned {found!r} instead of None or a valid member")


def unique(enumeration):
    ops.unsupported("unique is compiled only as a decorator")


class _ShownAsValue:
    def __str__(self):
        return str(self.value)

    def __format__(self, spec):
        return format(self.value, spec) if spec else str(self)


class IntEnum(_ShownAsValue, Enum, int):
    pass


class StrEnum(_ShownAsValue, Enum, str):
    @classmethod
    def _next_value(cls, name):
        return name.lower()


class Flag(Enum):
    """Its `_members` are those of one bit. `_by_value` has the others too, each made when it is first needed."""

    def __new__(cls, value):
        bits = value.value if isinstance(value, cls) else _index(value)
        if bits not in cls._by_value:
            if bits & ~cls._all_bits():
                members = [(name, each.value) for name, each in cls._by_name.items()]
                words = _host_list("", "flag", cls.__name__, issubclass(cls, int), members, bits)
                name, kept = words[0], int(words[1])
            else:
                name, kept = "|".join([each.name for each in cls._members if each.value & bits]), bits
            cls._by_value[bits] = cls._by_value.setdefault(kept, cls._made(name or None, kept))
        return cls._by_value[bits]

    @classmethod
    def _all_bits(cls):
        return sum(each.value for each in cls._members)

    @classmethod
    def _next_value(cls, name):
        return 1 << max(cls._by_value, default=0).bit_length()

    @classmethod
    def _enrol(cls, name, given):
        bits = cls._next_value(name) if isinstance(given, auto) else _index(given)
        if bits not in cls._by_value:
            cls._by_value[bits] = member = cls._made(name, bits)
            if bits > 0 and bits.bit_count() == 1:
                cls._members.append(member)
            if ops.defines(member, "__init__"):
                ops.unsupported("a flag is not compiled with its own __init__")
        return cls._by_name.setdefault(name, cls._by_value[bits])

    def _takes(self, other):
        return isinstance(other, int) if isinstance(self, int) else isinstance(other, type(self))

    def __or__(self, other):
        return type(self)(self.value | _bits(other)) if self._takes(other) else NotImplemented

    def __and__(self, other):
        return type(self)(self.value & _bits(other)) if self._takes(other) else NotImplemented

    def __xor__(self, other):
        return type(self)(self.value ^ _bits(other)) if self._takes(other) else NotImplemented

    __ror__ = __or__
    __rand__ = __and__
    __rxor__ = __xor__

    def __invert__(self):
        return type(self)(~self.value if isinstance(self, int) else self._all_bits() & ~self.value)

    def __contains__(self, other):
        if not isinstance(other, type(self)):
            raise TypeError(
                f"unsupported operand type(s) for 'in': '{type(other).__qualname__}' and '{type(self).__qualname__}'"
            )
        return other.value & self.value == other.value

    def __iter__(self):
        for member in self._members:
            if member.value & self.value:
                yield member

    def __len__(self):
        return self.value.bit_count()

    def __bool__(self):
        return self.value != 0

    def __str__(self):
        return f"{type(self).__name__}({self.value})" if self.name is None else super().__str__()

    def __repr__(self):
        return f"<{type(self).__name__}: {self.value}>" if self.name is None else super().__repr__()


class IntFlag(_ShownAsValue, Flag, int):
    pass


def _bits(flag):
    return flag.value if isinstance(flag, Flag) else _index(flag)
