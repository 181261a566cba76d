"""What Python would answer with a TypeError or an AttributeError.

The run is handed back, so that Python can word it, unless a handler waits for it and there is no doubt of it.
"""

from __future__ import annotations

import operator

from ..lower import core
from ..typed import nodes as tree
from ..typed.types import Kind
from .classes import class_of, is_built_in, library_class
from .context import Context, abstract_of, decline, kind_of
from .counterparts import left_out, python_has, real_class

# The special methods whose lack is a TypeError in whatever syntax or built-in asks for them.
PROTOCOLS = ("__abs__", "__call__", "__float__", "__getitem__", "__int__", "__iter__", "__len__", "__neg__")


def lacking(context: Context, value: tree.Expr, cls: core.Class, name: str) -> tree.Expr:
    """A search of a class for an attribute of a value has found nothing."""
    if owner := left_out(cls, name):
        return context.unsupported(f"{owner.name}.{name} is not compiled")
    if not context.function.is_library and is_written(context.site, name):
        is_absent = python_has(context, kind_of(value), name) is False
        field = abstract_of(value).slots.get(name)
        if not is_absent and not (field and field.type):
            return context.unsupported(f"the attribute {name} of this is not compiled")
        if is_absent and _is_first(context.site) and is_named(context, "AttributeError"):
            return context.helper("_raise_AttributeError")
    elif name in PROTOCOLS and is_named(context, "TypeError") and _is_whole(cls):
        return context.helper("_raise_TypeError")
    return decline(f"{cls.name} has no attribute {name}")


def no_operator(context: Context, name: str, left: Kind, right: Kind) -> tree.Expr:
    if is_named(context, "TypeError"):
        classes = class_of(context, left), class_of(context, right)
        if all(map(_is_whole, classes)) and _is_refused(name, *classes):
            return context.helper("_raise_TypeError")
    return decline(f"{left.name} and {right.name} have no operator {name}")


def type_error(context: Context, reason: str) -> tree.Expr:
    return context.helper("_raise_TypeError") if is_named(context, "TypeError") else decline(reason)


def is_written(site: object, name: str) -> bool:
    """Whether the code itself spells out an attribute's name."""
    return (isinstance(site, core.Call) and site.method == name) or (
        isinstance(site, core.Op) and site.name == "attribute" and site.detail == name
    )


def _is_first(site: object) -> bool:
    """Whether a call's arguments have no effects. Python fails on a missing method before it evaluates them."""
    return not isinstance(site, core.Call) or all(isinstance(each, core.Const | core.Read) for each in site.args)


def is_named(context: Context, error: str) -> bool:
    """Whether some `except` names this class of exception, or a base of it."""
    caught = context.read(context.solver.caught)
    return any(each.own_kind in caught for each in library_class(context, error).ancestors)


def _is_whole(cls: core.Class) -> bool:
    """Whether all that a class has in Python is known."""
    if cls.is_library:
        return is_built_in(cls) or cls.name == "NoneType"
    return not any(each.is_library and each.name not in ("ABC", "Generic") for each in cls.ancestors)


def _is_refused(name: str, *classes: core.Class) -> bool:
    """Whether Python raises a TypeError. A plain object stands for one of the file's, whose methods have all failed."""
    try:
        getattr(operator, f"__{name}__")(*((real_class(each) or object)() for each in classes))
    except TypeError:
        return True
    except ArithmeticError:
        pass
    return False
