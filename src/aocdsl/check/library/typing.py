"""Annotations are never evaluated, so these need only exist. This stands for `collections.abc` too."""

TYPE_CHECKING = False
NamedTuple = _library_NamedTuple


class _Alias(_Unknowable):
    pass


class Iterable(_Unknowable):
    pass


class Generic:
    pass


class Protocol(_Unknowable):
    pass


Any = Callable = ClassVar = Collection = Counter = DefaultDict = Deque = Dict = Final = FrozenSet = _Alias
Generator = Hashable = Iterator = List = Literal = Mapping = MutableMapping = Never = NoReturn = _Alias
Optional = Self = Sequence = Set = Sized = Tuple = Type = TypeAlias = Union = _Alias
AbstractSet = Annotated = AnyStr = Container = MutableSequence = MutableSet = OrderedDict = Reversible = _Alias


def TypeVar(name, *constraints, bound=None, covariant=False, contravariant=False):
    return _Alias


def cast(annotation, value):
    return value


def final(definition):
    return definition


def NewType(name, tp):
    return lambda value: value
