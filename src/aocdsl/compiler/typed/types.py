"""Types, as inference finds them.

A *kind* is what `isinstance` can tell: int, list, a pair, one class, one function. An *abstract value* is a kind with
*slots* for what its values hold, such as a list's items or an object's fields. A *type* is a set of abstract values,
at most one of each kind. A value whose type has just one is unboxed; any other carries a tag that names its kind.

Each slot is a *type variable*, which only widens. Where two abstract values of one kind meet they become one, so a
container never has to be converted.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Literal, NamedTuple, Self

from ...support.graphs import reachable

Form = Literal["nothing", "word", "str", "record", "list", "dict", "set", "object", "generator"]
Reader = Callable[[], None]  # Called when a slot that it has read widens.


class Kind(NamedTuple):
    name: str
    form: Form  # How it is stored. A value of form "nothing" is known from its kind alone; a "record" is a struct.
    meaning: Any = None  # The core's class, function or module, or a tuple's length.
    lineage: tuple[str, ...] = ()  # Of a class's instances: `module.name` for the class and each of its ancestors.
    is_strict: bool = False  # Whether its `__eq__` is false for every other class.
    is_boxed: bool = False  # Whether it is compared and hashed as its first field, as a subclass of int or str is.


class Mergeable:
    """Something that may be found to be one with others, of which a single one then stands for all."""

    merged_into: Any = None

    @property
    def root(self) -> Self:
        member = self
        while member.merged_into:
            member.merged_into = member.merged_into.merged_into or member.merged_into
            member = member.merged_into
        return member


class AbstractValue(Mergeable):
    has_finaliser = False  # `finalisers.py` sets this once inference is over.

    def __init__(self, kind: Kind, names: Iterable[str] = ()) -> None:
        self.kind = kind
        self.own_slots = {name: TypeVariable() for name in names}
        self.origins: set[Hashable] = set()  # The sites in the user's code that make its values.

    @property
    def slots(self) -> dict[str, TypeVariable]:
        return self.root.own_slots

    def slot(self, name: str) -> TypeVariable:
        slots = self.slots
        return slots.get(name) or slots.setdefault(name, TypeVariable())

    def unite(self, other: AbstractValue) -> None:
        kept, gone = self.root, other.root
        if kept is not gone:
            gone.merged_into = kept
            kept.origins |= gone.origins
            for name, slot in list(gone.own_slots.items()):
                kept.slots.setdefault(name, slot).unite(slot)


Type = dict[Kind, AbstractValue]  # Never changed once made.
NEVER: Type = {}  # Of what gives no value, or has given none so far.


class TypeVariable(Mergeable):
    """The type of a place that holds values: a variable, a field, a container's items, a function's result."""

    def __init__(self, type_: Type = NEVER) -> None:
        self.own_type = type_
        self.readers: dict[Reader, None] = {}

    @property
    def type(self) -> Type:
        return self.root.own_type

    def read(self, reader: Reader) -> Type:
        root = self.root
        root.readers[reader] = None
        return root.own_type

    def admit(self, type_: Type) -> None:
        for kind, abstract in type_.items():
            root = self.root
            if kind in root.own_type:
                root.own_type[kind].unite(abstract)
            else:
                root.own_type = {**root.own_type, kind: abstract}
                root.notify()

    def unite(self, other: TypeVariable) -> None:
        kept, gone = self.root, other.root
        if kept is not gone:
            gone.merged_into = kept
            if kept.own_type.keys() - gone.own_type.keys():
                gone.notify()
            kept.admit(gone.own_type)
            self.root.readers.update(gone.readers)

    def notify(self) -> None:
        for reader in self.readers:
            reader()


UNSET = Kind("unset", "nothing")  # Of a variable or a field that has no value yet.
NONE = Kind("None", "nothing")
NOT_IMPLEMENTED = Kind("NotImplemented", "nothing")
BOOL, INT, FLOAT = (Kind(name, "word") for name in ("bool", "int", "float"))
SMALL_BITS = 61  # An int that needs more is kept as a handle. See runtime/handles.h.
STR = Kind("str", "str")
LIST = Kind("list", "list")
TUPLE = Kind("tuple", "list")  # Of a length that is known only at run time.
DICT = Kind("dict", "dict")
SET, FROZENSET = Kind("set", "set"), Kind("frozenset", "set")
GENERATOR = Kind("generator", "generator")
PYTHON = Kind("python", "object")  # Any object of CPython's, held through a wrapper.
# What one generator is made of: its state and its variables. The library's stand for Python's built-in iterators.
FRAMES = LIBRARY_FRAME, OWN_FRAME, CLOSING_FRAME = [Kind("generator", "object", each) for each in range(3)]
CELL = Kind("cell", "object")  # Holds a variable that a closure shares.
BUILT_IN_KINDS = {kind.name: kind for kind in (BOOL, INT, FLOAT, STR, LIST, TUPLE, DICT, SET, FROZENSET)}
DYNAMIC_KINDS = {NONE, BOOL, INT, FLOAT, STR, PYTHON}

ITEM, KEY, VALUE = "item", "key", "value"
SERIAL = "(serial)"  # The last slot of a record whose identity shows. See `identity.py`.
SLOT_NAMES = {"list": (ITEM,), "dict": (KEY, VALUE), "set": (KEY,), "generator": (ITEM,)}


def tuple_kind(length: int) -> Kind:
    return Kind("tuple", "record", length)


def block_kind(conversion: str | None) -> Kind:
    return Kind("Block", "word", conversion or "")


def of(abstract: AbstractValue) -> Type:
    return {abstract.kind: abstract}


def plain(kind: Kind) -> Type:
    """The type of a kind that has no slots."""
    return {kind: AbstractValue(kind)}


def only(type_: Type) -> AbstractValue | None:
    """The one abstract value of a type whose values are unboxed."""
    return next(iter(type_.values())) if len(type_) == 1 else None


def is_dynamic(type_: Type) -> bool:
    """Whether it is what Python gives: a Python object, or one of the scalars that are unpacked from one."""
    return PYTHON in type_ and type_.keys() <= DYNAMIC_KINDS


def holds_python(types: Iterable[Type]) -> bool:
    return any(abstract.kind == PYTHON for abstract in abstracts_within(types))


def is_counted(type_: Type) -> bool:
    """Whether values are, or hold, counted references."""
    for kind, abstract in type_.items():
        if kind.form == "record" and len(type_) == 1:
            return any(is_counted(slot.type) for slot in abstract.slots.values())
        if kind.form not in ("nothing", "word"):
            return True
    return False


def join(*types: Type) -> Type:
    slot = TypeVariable()
    for type_ in types:
        slot.admit(type_)
    return slot.type


def among(type_: Type, kinds: Iterable[Kind]) -> Type:
    wanted = set(kinds)
    return {kind: abstract for kind, abstract in type_.items() if kind in wanted}


def without(type_: Type, *kinds: Kind) -> Type:
    return {kind: abstract for kind, abstract in type_.items() if kind not in kinds}


def shape(type_: Type) -> Hashable:
    """What tells one compiled copy of a function from another."""
    return next(iter(type_)) if len(type_) == 1 else None


def abstracts_within(
    types: Iterable[Type],
    read: Callable[[TypeVariable], Type] = lambda slot: slot.type,
    is_entered: Callable[[Kind], bool] = lambda kind: True,
) -> set[AbstractValue]:
    """The abstract values of some types, and of all that their values may hold."""

    def roots(types: Iterable[Type]) -> list[AbstractValue]:
        return [abstract.root for type_ in types for abstract in type_.values()]

    return reachable(roots(types), lambda each: roots(map(read, each.slots.values())) if is_entered(each.kind) else ())


def spelled(type_: Type, outer: tuple[AbstractValue, ...] = ()) -> str:
    """A type much as an annotation would give it."""

    def spell(abstract: AbstractValue) -> str:
        kind = abstract.kind
        if kind.form not in SLOT_NAMES and not isinstance(kind.meaning, int):
            return kind.name
        if abstract in outer:
            return "..."
        names = [ITEM] if kind == GENERATOR else [each for each in abstract.slots if each != SERIAL]
        parts = [spelled(abstract.slot(each).type, (*outer, abstract)) for each in names]
        return f"{kind.name}[{', '.join(parts)}{', ...' if kind == TUPLE else ''}]"

    return " | ".join(sorted(spell(abstract.root) for abstract in type_.values())) or "Never"


def is_ending(kind: Kind) -> bool:
    """Whether it is an exception with which a run may end, and not fail."""
    return "builtins._Halt" in kind.lineage or "builtins.SystemExit" in kind.lineage


def is_big(value: object) -> bool:
    return isinstance(value, int) and not -(1 << SMALL_BITS) <= value < 1 << SMALL_BITS
