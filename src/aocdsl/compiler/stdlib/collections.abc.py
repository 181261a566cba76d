"""What `isinstance` makes of these is in `infer/class_tests.py`."""

from abc import ABC, abstractmethod


class Callable(ABC):
    @abstractmethod
    def __call__(self):
        pass


class Container(ABC):
    @abstractmethod
    def __contains__(self, item):
        pass


class Hashable(ABC):
    @abstractmethod
    def __hash__(self):
        pass


class Iterable(ABC):
    @abstractmethod
    def __iter__(self):
        pass


class Iterator(Iterable):
    def __iter__(self):
        return self

    @abstractmethod
    def __next__(self):
        pass


class Sized(ABC):
    @abstractmethod
    def __len__(self):
        pass


class Collection(Sized, Iterable, Container):
    pass


_define("class {0}(_Sealed): pass", "Mapping", "MutableMapping", "MutableSequence", "Sequence")


Generator = ItemsView = KeysView = MappingView = MutableSet = Reversible = Set = ValuesView = _Alias
