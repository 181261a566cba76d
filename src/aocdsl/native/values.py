"""Turning what native code dumps into the objects that the VM would have.

An instance arrives as a list or a tuple of an Ellipsis, its class and its fields' names in one string, and its fields.
So does a dict or a set whose keys may be instances, with its type's name and all that it holds. A deep value
arrives in pieces, each of which is made empty where it is needed and filled later, so that nothing recurses deeply.
"""

from __future__ import annotations

import ctypes
import sys
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from functools import cached_property
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from ..job.fields import FACTORIES
from ..job.job import Handover, Job
from ..job.recursion_limit import recursion_limit
from .final_state import is_unchanging

BASE = "(base)"
UNSET = StopIteration
REBUILT: dict[str, Callable[[dict[str, Any]], Any]] = {
    "builtins.bytearray": lambda fields: bytearray(fields["_data"]),
    "builtins.bytes": lambda fields: bytes(fields["_data"]),
    "builtins.range": lambda fields: range(fields["start"], fields["stop"], fields["step"]),
    "collections.ChainMap": lambda fields: ChainMap(*fields["maps"]),
    "collections.Counter": lambda fields: Counter(fields[BASE]),
    "collections.OrderedDict": lambda fields: OrderedDict(fields[BASE]),
    "collections.defaultdict": lambda fields: defaultdict(fields["default_factory"], fields[BASE]),
    "collections.deque": lambda fields: deque(fields["_items"], fields["maxlen"]),
    "fractions.Fraction": lambda fields: import_module("fractions").Fraction(**fields),
}
TABLES = {kind.__name__: kind for kind in (dict, set, frozenset)}
MOST_FRAMES = 6000
TOO_DEEP = "a value is nested very deeply in containers that cannot be filled later"
HEAP_TYPE = 1 << 9  # The flag of a class that was made by a `class` statement.


class FinishedBlock:
    """Stands for a block of a native run, which cannot be called from Python."""

    def __repr__(self) -> str:
        return "<Block>"


class FinishedCode:
    """Stands for a function, a class or a generator in the state of a run that the VM cannot make again."""

    def __repr__(self) -> str:
        return "<compiled code>"


def rebuilt(dumped: Any, backends: Callable[[], Iterable[type]], job: Job, is_state: bool, has_effects: bool) -> Any:
    """The state has the run's own Python objects, and a result has copies of them.

    If the run `has_effects`, no VM can give its state instead, so that has stand-ins for what cannot be rebuilt.
    """
    try:
        with recursion_limit(MOST_FRAMES):
            return Rebuilder(backends, lambda _: None, is_state).build(dumped)
    except RecursionError:
        raise Handover(TOO_DEEP, None) from None
    except UnknownClass:
        if not job.new_classes:
            raise
    job.classes = classes = job.classes or job.new_classes(job)

    def build() -> Any:
        try:
            return Rebuilder(backends, classes.own_class, is_state, is_state and has_effects).build(dumped), None
        except Handover as handover:  # The VM would take it for a failure of the language's code.
            return None, handover
        except RecursionError:
            return None, Handover(TOO_DEEP, None)

    value, handover = classes.guarded(build)
    if handover:
        raise handover
    return value


class UnknownClass(Handover):
    pass


class Rebuilder:
    def __init__(
        self,
        backends: Callable[[], Iterable[type]],
        own_class: Callable[[str], tuple[type, list[str]] | None],
        is_state: bool,
        may_stand_in: bool = False,
    ) -> None:
        """`own_class` gives a class of the language's file, with the names that its code gives to fields, in order."""
        self._backends, self._own_class, self._is_state = backends, own_class, is_state
        self._may_stand_in = may_stand_in
        self._built: dict[Any, Any] = {}  # By the identity of what was dumped, so that shared objects stay shared.
        self._open: set[int] = set()  # The instances whose fields are not all there yet.
        self._pieces: tuple[Any, ...] = ()
        self._unfilled: deque[Callable[[], None]] = deque()
        self._waiting: object = None  # The piece that is being made.

    @cached_property
    def _known(self) -> dict[str, type]:
        return {f"{cls.__module__}.{cls.__name__}": cls for cls in self._backends()}

    @cached_property
    def _homes(self) -> set[str]:
        return {cls.__module__ for cls in self._known.values()}

    def build(self, value: Any) -> Any:
        kind = type(value)
        if kind not in (list, tuple, dict, set, frozenset):
            return value
        if id(value) in self._built:
            return self._built[id(value)]
        if kind in (list, tuple) and value and value[0] is Ellipsis:
            return self._marked(value)
        return self._container(
            value, kind, (each for entry in value.items() for each in entry) if kind is dict else value
        )

    def _container(self, value: Any, kind: Any, parts: Iterable[Any]) -> Any:
        items = map(self.build, parts)
        if kind is tuple:
            return kind(items)
        if kind is frozenset:
            return kind(map(self._key, items))
        made = self._built[id(value)] = kind()
        if kind is dict:
            self._fill(value, lambda: made.update((self._key(key), next(items)) for key in items))
        else:
            self._fill(value, lambda: made.extend(items) if kind is list else made.update(map(self._key, items)))
        return made

    def _fill(self, value: Any, fill: Callable[[], None]) -> None:
        self._unfilled.append(fill) if value is self._waiting else fill()

    def _from_pieces(self, pieces: tuple[Any, ...]) -> Any:
        self._pieces = pieces
        top = self.build(pieces[0])
        self._fill_all()
        return top

    def _fill_all(self) -> None:
        while self._unfilled:
            self._unfilled.popleft()()

    def _key(self, key: Any) -> Any:
        if self._unfilled and type(key).__flags__ & HEAP_TYPE and _has_own_hash(key):
            self._fill_all()  # Its hash may read any of them.
        if isinstance(key, tuple):
            for part in key if self._open or self._unfilled else ():
                self._key(part)
        elif id(key) in self._open and _has_own_hash(key):
            raise Handover("an object is asked for that is a key within itself", None)
        return key

    def _marked(self, value: Any) -> Any:
        name, *names = value[1].split(",")
        if name == "Block":
            return self._built.setdefault((value[2],), FinishedBlock())
        if name == "Code":
            if not self._is_state:
                raise Handover("a function, a class or a generator is asked for", None)
            return FinishedCode()
        if name == "Pieces":
            return self._from_pieces(value[2:])
        if name == "Later":
            self._waiting = piece = self._pieces[value[2]]
            return self.build(piece)
        if name == "Python":
            return self._python_object(value[2])
        if name == "type":
            return FACTORIES[value[2]]
        if name in TABLES:
            return self._container(value, TABLES[name], value[2:])
        fields = {key: item for key, item in zip(names, value[2:], strict=True) if item is not UNSET}
        if name in REBUILT:
            return self._whole(value, REBUILT[name], fields)
        module, _, title = name.rpartition(".")
        cls = self._known.get(name) or getattr(sys.modules.get(module) if module in self._homes else None, title, None)
        if cls and cls.__new__ is object.__new__:
            return self._filled(value, object.__new__(cls), fields)
        if cls or not (found := self._own_class(name)):
            if self._may_stand_in:
                return self._filled(value, type(title, (SimpleNamespace,), {})(), fields)
            raise UnknownClass(f"an instance of {title} is asked for", None)
        cls, order = found
        if type(value) is tuple:
            return self._whole(value, lambda built: tuple.__new__(cls, built.values()), fields)
        return self._own(value, cls, {key: fields[key] for key in (*order, *fields) if key in fields})

    def _python_object(self, address: int) -> Any:
        held = ctypes.cast(address, ctypes.py_object).value
        if self._is_state or is_unchanging(type(held)):
            return held
        if address not in self._built:
            from ..job.objects.copies import detached

            self._built[address] = detached(held)
        return self._built[address]

    def _whole(self, value: Any, make: Callable[[dict[str, Any]], Any], fields: dict[str, Any]) -> Any:
        """What can be made only from its finished parts."""
        if id(value) in self._open:
            raise Handover("a container is asked for that holds itself", None)
        self._open.add(id(value))
        waiting = len(self._unfilled)
        parts = {key: self.build(item) for key, item in fields.items()}
        while len(self._unfilled) > waiting:
            self._unfilled.pop()()
        made = self._built[id(value)] = make(parts)
        self._open.remove(id(value))
        return made

    def _own(self, value: Any, cls: Any, fields: dict[str, Any]) -> Any:
        if hasattr(cls, "__members__"):
            return self._whole(value, lambda built: _member(cls, built), fields)
        base: Any = next(each for each in cls.__mro__ if not each.__flags__ & HEAP_TYPE)
        is_plain = all(each.__module__ != "collections" for each in cls.__mro__)
        if not is_plain or base not in (object, tuple, *FACTORIES):
            raise Handover(f"an instance of {cls.__name__} is asked for", None)
        if base is object:
            return self._filled(value, object.__new__(cls), fields)

        def around(built: dict[str, Any]) -> Any:
            made = base.__new__(cls, built[BASE])
            if base in (dict, list, set):
                base.__init__(made, built[BASE])
            return made

        return self._filled(value, self._whole(value, around, {BASE: fields.pop(BASE)}), fields)

    def _filled(self, value: Any, made: Any, fields: dict[str, Any]) -> Any:
        def fill() -> None:
            for key, item in fields.items():
                object.__setattr__(made, key, self.build(item))
            self._open.remove(id(made))

        self._built[id(value)] = made
        self._open.add(id(made))
        self._fill(value, fill)
        return made


def _has_own_hash(value: object) -> bool:
    return any("__hash__" in vars(each) for each in type(value).__mro__[:-1])


def _member(cls: Any, fields: dict[str, Any]) -> Any:
    member = cls(fields["value"])
    if any(getattr(member, name, UNSET) != field for name, field in fields.items() if name != BASE):
        raise Handover("a member of an enum is asked for that has been changed", None)
    return member
