"""Questions about a value's class: `type`, `isinstance`, `issubclass`, and what `raise` and `except` accept."""

from __future__ import annotations

from enum import EnumType
from functools import partial
from typing import Any

from ..lower import core
from ..typed import nodes as tree
from ..typed.types import NONE, PYTHON, Kind
from .calls import call
from .classes import class_of, is_alias, is_class, is_fixed_tuple, is_of, library_class
from .context import NOTHING, Context, abstract_of, choose, is_among, kind_of, literal, narrowed, operation
from .counterparts import examples_of, real_class, real_function
from .faults import fault
from .lookup import type_of
from .python import Copied, built_in, call_python, note_inspected, real_name

SEQUENCES = ("array", "deque", "list", "range", "tuple")  # What a sequence pattern matches.
RAISABLE = ("BaseException", "_Halt")
# The abstract classes that take in any class with certain methods.
BY_METHODS = {
    "Callable": ("__call__",),
    "Collection": ("__contains__", "__iter__", "__len__"),
    "Container": ("__contains__",),
    "Hashable": ("__hash__",),
    "Iterable": ("__iter__",),
    "Iterator": ("__iter__", "__next__"),
    "Sized": ("__len__",),
}


@operation("type", split=0)
def _type(context: Context, value: tree.Expr) -> tree.Expr:
    if PYTHON in value.type:
        return context.helper("_as_python", built_in(context, "type", value))
    return type_of(context, abstract_of(value))


def classes_in(context: Context, classes: tree.Expr, takes_unions: bool = True) -> list[core.Class] | None:
    """The classes that the second argument of `isinstance` names, if those are always the same."""
    if len(classes.type) != 1:
        return None
    if is_class(kind := kind_of(classes)) and not is_alias(kind):
        context.solver.compare(kind)
        return [kind.meaning]
    if not (is_fixed_tuple(kind) or (takes_unions and is_of(kind, "_Union"))):
        return None
    parts: list[Any] = [classes_in(context, part, takes_unions) for part in context.fields(classes)]
    return None if None in parts else [cls for part in parts for cls in part]


def _testable(context: Context, classes: tree.Expr) -> list[core.Class] | None:
    wanted = classes_in(context, classes)
    return None if any(map(_is_unknowable, wanted or ())) else wanted


def _is_unknowable(cls: core.Class) -> bool:
    """`NamedTuple` is no class in Python, and `ABC` also stands for `metaclass=ABCMeta` here."""
    return cls.descends_from("_Unknowable") or _is_named(cls, "NamedTuple") or _is_named(cls, "ABC")


def _is_named(cls: core.Class, name: str) -> bool:
    return cls.is_library and cls.name == name


def _inherits(cls: core.Class, base: core.Class) -> bool:
    return base in cls.ancestors or _is_named(base, "object")


@operation("isinstance", split=1)
def _isinstance(context: Context, value: tree.Expr, classes: tree.Expr) -> tree.Expr:
    if _has_python(context, classes):
        return _by_python_classes(context, value, classes)
    if (wanted := _testable(context, classes)) is None:
        return context.unsupported("isinstance is not compiled with this as its class")
    native = [kind for kind in value.type if kind != PYTHON]
    verdict = is_among(value, [kind for kind in native if any(_is_a(context, kind, cls) for cls in wanted)])
    real = [cls for cls in wanted if real_name(cls.own_kind)] if PYTHON in value.type else []
    if real and (all(cls.descends_from("BaseException") for cls in real) or not note_inspected(context, value)):
        in_python = context.tuple([literal(cls.own_kind) for cls in real])
        asked = _ask(context, "isinstance", narrowed(value, [PYTHON]), in_python)
        verdict = choose(is_among(value, [PYTHON]), asked, verdict)
    return verdict


def _has_python(context: Context, classes: tree.Expr) -> bool:
    is_tuple = len(classes.type) == 1 and is_fixed_tuple(kind_of(classes))
    return PYTHON in classes.type or (is_tuple and any(_has_python(context, each) for each in context.fields(classes)))


def _by_python_classes(context: Context, value: tree.Expr, classes: tree.Expr) -> tree.Expr:
    """A native value is asked about by its class, since it need not cross for that."""
    if PYTHON not in classes.type:
        verdict = literal(False)
        for number, part in reversed([*enumerate(context.fields(classes))]):
            test = context.at_own_site(number, partial(_isinstance, context, value, part))
            verdict = choose(test, literal(True), verdict)
        return verdict

    def of_one(one: tree.Expr) -> tree.Expr:
        if kind_of(one) == PYTHON or kind_of(one) == NONE:
            return _ask(context, "isinstance", one, classes)
        return _ask(context, "issubclass", context.helper("_base_class", one), classes)

    return context.split(value, of_one)


def _ask(context: Context, function: str, *values: tree.Expr) -> tree.Expr:
    return context.helper("_is_true", call_python(context, function, list(values), copied=Copied.EVERYTHING))


def _is_a(context: Context, kind: Kind, wanted: core.Class) -> bool:
    if is_alias(kind) and not context.function.is_library:  # The library takes it for its class.
        return isinstance(list[int], real_class(wanted) or ())
    cls = class_of(context, kind)
    if _inherits(cls, wanted):
        return True
    if _is_named(wanted, "type"):
        return isinstance(real_function(kind), type)
    if not _is_abstract(wanted):
        return False
    real = real_class(wanted) or ()
    if is_class(kind):
        return issubclass(EnumType if kind.meaning.descends_from("Enum") else type, real)
    if examples := examples_of(kind, cls):
        return all(isinstance(each, real) for each in examples)
    if wanted.name in BY_METHODS:
        return all(_has_method(context, cls, name) for name in BY_METHODS[wanted.name])
    return any(issubclass(each, real) for each in map(real_class, cls.ancestors) if each)


def _is_abstract(cls: core.Class) -> bool:
    return cls.is_library and cls.module in ("collections.abc", "numbers")


def _has_method(context: Context, cls: core.Class, name: str) -> bool:
    """A class can withdraw a special method by setting it to None."""
    for each in cls.ancestors:
        if (real := real_class(each)) and any(name in vars(base) for base in real.__mro__[:-1]):
            return getattr(real, name) is not None
        if member := each.members.get(name):
            return not member.variable or NONE not in context.read(member.variable.slot)
    return name == "__hash__"


@operation("issubclass", split=0)
def _issubclass(context: Context, subclass: tree.Expr, classes: tree.Expr) -> tree.Expr:
    if PYTHON in subclass.type or _has_python(context, classes):
        return _ask(context, "issubclass", subclass, classes)
    kind, wanted = kind_of(subclass), _testable(context, classes)
    if wanted is None or any(map(_is_abstract, wanted)):
        return context.unsupported("issubclass is not compiled with this as its class")
    if not is_class(kind):
        return fault(context, "issubclass(0, int)")
    if is_alias(kind) or kind.meaning.descends_from("_Alias"):
        return context.unsupported("issubclass is not compiled for a subscripted class")
    return literal(any(_inherits(kind.meaning, cls) for cls in wanted))


@operation("once")
def _once(context: Context, reason: str) -> tree.Expr:
    assert context.at
    return tree.Once(NOTHING, reason, context.at.place_of(context.at.node))


@operation("is_sequence")
def _is_sequence(context: Context, value: tree.Expr) -> tree.Expr:
    kinds = [kind for kind in value.type if any(map(class_of(context, kind).descends_from, SEQUENCES))]
    if PYTHON not in value.type:
        return is_among(value, kinds)
    return context.split(
        value, lambda one: _ask(context, "is_sequence", one) if PYTHON in one.type else is_among(one, kinds)
    )


@operation("exception", split=0)
def _exception(context: Context, value: tree.Expr) -> tree.Expr:
    """What `raise` makes of its operand."""
    kind = kind_of(value)
    if kind == PYTHON:
        return context.helper("_as_python", call_python(context, "raised", [value]))
    if not isinstance(kind.meaning, core.Class) or is_alias(kind) or not any(map(kind.meaning.descends_from, RAISABLE)):
        return fault(context, "raise 0")
    return call(context, value, []) if is_class(kind) else value


@operation("catches")
def _catches(context: Context, classes: tree.Expr) -> tree.Expr:
    """Note the classes that a handler waits for."""
    caught = classes_in(context, classes, takes_unions=False)
    if _has_python(context, classes):  # Which classes those are shows only as the code runs.
        caught = [library_class(context, "Exception")]
    if caught is None:
        return context.unsupported("an except is compiled only with classes that are always the same")
    if not all(cls.descends_from("BaseException") or cls.name in ("_Halt", "_Unwinding") for cls in caught):
        return context.unsupported("an except is compiled only with classes of exceptions")
    for cls in caught:
        context.solver.caught.admit(literal(cls.own_kind).type)
    return literal(None)
