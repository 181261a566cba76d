"""The classes at the root of everything, and the built-ins that ask about any object."""


class object:
    pass


class NoneType:
    pass


class _Record:
    pass


class _Unknowable:
    """A class of which `isinstance` cannot be told, such as an abstract one."""


class _Sealed:
    """A class that the file's own cannot inherit from."""


class _Alias(_Unknowable, _Sealed):
    """Stands for one that is of use only in annotations."""


class _ABSENT:
    pass


class _function:
    pass


class _Opaque:
    """The class of a module, of `...` and of NotImplemented."""


class _Union(_Record):
    """`int | None`."""

    first: object
    second: object

    def __python__(self):
        first, second = ops.each(lambda part: None if part is NoneType else part, (self.first, self.second))
        return _python("operator.or_", first, second)

    def __eq__(self, other):
        return _python("operator.eq", self, other) if isinstance(other, _Union) else NotImplemented

    def __hash__(self):
        return hash(self.__python__())

    def __repr__(self):
        return repr(self.__python__())


class type:
    """The methods of classes themselves. Only enums have a use for most of them."""

    def __new__(cls, value):
        return type(value)

    def __str__(self):
        return ops.class_text(self)

    def __iter__(self):
        yield from self._members

    def __reversed__(self):
        yield from reversed(self._members)

    def __len__(self):
        return len(self._members)

    def __contains__(self, member):
        return member in self._members if hasattr(member, "_members") else _has_value(self, member)

    def __getitem__(self, key):
        return self._by_name[key] if hasattr(self, "_by_name") else ops.fault("a[0]", self)


def _has_value(cls, value):
    if ops.python_version() < 312 or not hasattr(cls, "_members"):
        ops.fault("b in a", cls, value)
    return any(each.value == value for each in cls._members)


class NamedTuple(tuple):
    def __new__(cls, *values, **named):
        ops.unsupported("NamedTuple() is compiled only as `Name = NamedTuple(...)`, with its fields written out")


Ellipsis = _ELLIPSIS


def _record(cls, *fields):
    return ops.record(cls, fields)


def _index(value):
    return +ops.container(value) if isinstance(value, int) else ops.fault("[].pop(a)", value)


def _word(value, is_index=False):
    """A size or a count, which CPython takes in a machine word."""
    number = _index(value)
    _require_word(number, is_index)
    return number


def _out_of_range(index, complaint) -> Never:
    _cold()
    raise IndexError(complaint if -(2**63) <= index < 2**63 else "cannot fit 'int' into an index-sized integer")


def _is_index(value):
    return isinstance(value, int)


def _text(value):
    return ops.container(value) if isinstance(value, str) else ops.fault("''.partition(a)", value)


def isinstance(value, classes, /):
    return isinstance(value, classes)


def issubclass(cls, classes, /):
    return ops.issubclass(cls, classes)


def callable(value, /):
    if isinstance(value, _function | type | Block | staticmethod):
        return True
    return ops.defines(value, "__call__")


def id(value, /):
    return _address(value)


def hash(value, /):
    return _hash(value)
