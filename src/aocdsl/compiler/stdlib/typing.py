"""Annotations are never evaluated, so most of these need only exist."""

from collections.abc import (  # noqa: F401
    Callable,
    Collection,
    Container,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    MutableMapping,
    MutableSequence,
    Sequence,
    Sized,
)

TYPE_CHECKING = False
NamedTuple = _library_NamedTuple


class Generic:
    pass


class Protocol(_Unknowable):
    pass


class TypedDict(_Unknowable):
    def __new__(cls, entries=(), /, **named):
        return dict(entries, **named)


AbstractSet = Annotated = Any = AnyStr = BinaryIO = ChainMap = ClassVar = Counter = DefaultDict = Deque = _Alias
Dict = Final = FrozenSet = Generator = IO = ItemsView = KeysView = List = Literal = Match = MutableSet = _Alias
Never = NoReturn = NotRequired = Optional = OrderedDict = Pattern = Required = Reversible = Self = Set = _Alias
SupportsAbs = SupportsFloat = SupportsIndex = SupportsInt = TextIO = Tuple = Type = TypeAlias = TypeGuard = _Alias
Union = ValuesView = _Alias


def TypeVar(name, *constraints, bound=None, covariant=False, contravariant=False):
    return _Alias


def ParamSpec(name):
    return _Alias


def cast(typ, val):
    return val


def final(definition, /):
    return definition


def overload(func):
    return lambda *values, **named: ops.fault("real('typing', 'overload')(len)()")


def runtime_checkable(cls):
    return cls


def assert_never(arg, /):
    shown = repr(arg)
    raise AssertionError(
        f"Expected code to be unreachable, but got: {shown if len(shown) <= 100 else shown[:100] + '...'}"
    )


def NewType(name, tp):
    return lambda value: value
