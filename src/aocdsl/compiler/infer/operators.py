"""Operators: a primitive where both operands have one, and otherwise their special methods, in Python's order."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..lower import core
from ..lower.constants import folded
from ..typed import nodes as ir
from ..typed.primitives import SIGNS
from ..typed.types import BOOL, FLOAT, INT, NONE, NOT_IMPLEMENTED, STR, Kind
from .calls import has_method, method
from .classes import MIRRORED, class_of, container_of, is_class, is_fixed_tuple, is_instance, is_users
from .context import (  # fmt: skip
    Context,
    after,
    atom_of,
    choose,
    is_among,
    is_simple,
    kind_of,
    literal,
    narrowed,
    negation,
    once,
    operation,
    stopped,
)
from .faults import no_operator
from .primitives import resolve

OUTCOMES = {"lt": 1, "le": 3, "ge": 6, "gt": 4}  # As bits for less, equal and greater.
SCALARS = (BOOL, INT, FLOAT, STR)
MOST_PAIRS_SPLIT = 6  # Equality of values with more kinds than this is left to the runtime.


@operation("truth")
def truth(context: Context, _: None, value: ir.Expr) -> ir.Expr:
    def of_one(one: ir.Expr) -> ir.Expr:
        kind = kind_of(one)
        if kind == BOOL:
            return one
        if is_instance(kind) and any(has_method(context, kind, name) for name in ("__bool__", "__len__")):
            return context.helper("_truth_of", one)
        is_true = kind != NONE and not (is_fixed_tuple(kind) and not atom_of(one).slots)
        return resolve(context, "bool", [one], [""], lambda _: after([one], literal(is_true)))

    return context.split(value, of_one)


@operation("unary")
def _unary(context: Context, name: str, value: ir.Expr) -> ir.Expr:
    return resolve(context, f"_{name}", [value], [""], lambda loads: method(context, loads[0], f"__{name}__", []))


@operation("binary")
def binary(context: Context, name: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    literals = [core.Const(each.value) if isinstance(each, ir.Const) else None for each in (left, right)]
    if known := folded(name, literals):
        return literal(known.value)
    if name == "pow" and isinstance(right, ir.Const) and isinstance(right.value, int) and right.value < 0:
        right = literal(float(right.value)) if left.type.keys() <= {INT, BOOL} else right
    is_many = name in ("eq", "ne") and len(left.type) * len(right.type) > MOST_PAIRS_SPLIT
    if is_many and not any(
        is_instance(kind) and has_method(context, kind, "__eq__") for kind in left.type | right.type
    ):
        return _signed(name, context.helper("_equal", left, right))

    def by_methods(loads: list[ir.Expr]) -> ir.Expr:
        return context.split(
            loads[0], lambda one: context.split(loads[1], lambda other: _pair(context, name, one, other))
        )

    return resolve(context, f"_{name}", [left, right], ["", ""], lambda values: once(values, by_methods))


def _signed(name: str, is_equal: ir.Expr) -> ir.Expr:
    return is_equal if name == "eq" else negation(is_equal)


def _family(context: Context, kind: Kind) -> str | None:
    """Values of two built-in families are never equal. An instance of another class has none."""
    cls = class_of(context, kind)
    if is_instance(kind) and not (is_fixed_tuple(kind) and not any(is_users(cls, f"__{each}__") for each in SIGNS)):
        return None
    return "tuple" if cls.descends_from("tuple") else {"frozenset": "set"}.get(cls.name, cls.name)


def _pair(context: Context, name: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    families = _family(context, kind_of(left)), _family(context, kind_of(right))
    if name in SIGNS and families[0] == families[1] in ("list", "tuple", "dict", "set"):
        if name in ("eq", "ne"):
            return _signed(name, context.helper("_equal", left, right))
        return context.helper("_ordered", left, right, literal(OUTCOMES[name]))
    if name == "or" and all(
        is_class(kind) or kind == NONE or is_fixed_tuple(kind) for kind in (kind_of(left), kind_of(right))
    ):
        return context.helper("_either_class", left, right)

    def last_resort() -> ir.Expr:
        if name == "ne" and any(has_method(context, kind_of(each), "__eq__") for each in (left, right)):
            return negation(truth(context, None, _pair(context, "eq", left, right)))
        if name in ("eq", "ne"):
            return _signed(name, _identical(context, left, right))
        return no_operator(context, name, kind_of(left), kind_of(right))

    reflected = f"__{MIRRORED.get(name, 'r' + name)}__"
    first, second = (f"__{name}__", left, right), (reflected, right, left)
    if _goes_first(context, kind_of(right), kind_of(left), reflected, name in MIRRORED):
        first, second = second, first
    elif name not in MIRRORED and is_instance(kind_of(left)) and kind_of(left) == kind_of(right):
        return _attempt(context, *first, last_resort)
    return _attempt(context, *first, lambda: _attempt(context, *second, last_resort))


def _goes_first(context: Context, right: Kind, left: Kind, reflected: str, is_comparison: bool) -> bool:
    """A subclass on the right is asked first: always in a comparison, and otherwise if its method is its own."""
    sub, base = class_of(context, right), class_of(context, left)
    return (
        not sub.is_library
        and base in sub.ancestors[1:]
        and (is_comparison or sub.find(reflected) is not base.find(reflected))
    )


def _attempt(
    context: Context, special: str, owner: ir.Expr, other: ir.Expr, otherwise: Callable[[], ir.Expr]
) -> ir.Expr:
    """Call a special method, and go on if there is none or it gives NotImplemented."""
    kind = kind_of(owner)
    if container_of(cls := class_of(context, kind)) and not cls.find(special) and special.strip("_") in SIGNS:
        return context.helper(f"_container{special.rstrip('_')[1:]}", owner, other)
    is_inherited = is_fixed_tuple(kind) and special.strip("_") in SIGNS and not cls.find(special)
    if is_inherited and class_of(context, kind_of(other)).descends_from("tuple"):
        plain = [context.helper("_on_heap", each) for each in (owner, other)]
        return stopped(plain) or binary(context, special.strip("_"), *plain)
    if not has_method(context, kind, special):
        return otherwise()
    result = method(context, owner, special, [other])
    if NOT_IMPLEMENTED not in result.type:
        return result
    if len(result.type) == 1 and cls.is_library:
        return otherwise()
    given = result.type.keys() - {NOT_IMPLEMENTED}
    return once([result], lambda kept: choose(is_among(kept[0], given), narrowed(kept[0], given), otherwise()))


@operation("in_place")
def _in_place(context: Context, name: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    if not any(has_method(context, kind, f"__i{name}__") for kind in left.type):
        return binary(context, name, left, right)

    def on(owner: ir.Expr, other: ir.Expr) -> ir.Expr:
        result = _attempt(context, f"__i{name}__", owner, other, lambda: binary(context, name, owner, other))
        is_wrapper = container_of(cls := class_of(context, kind_of(owner))) and f"__i{name}__" not in cls.members
        return after([result], owner) if is_wrapper and result.type else result

    return once([left, right], lambda loads: context.split(loads[0], lambda one: on(one, loads[1])))


@operation("product_modulo")
def _product_modulo(context: Context, _: None, *values: ir.Expr) -> ir.Expr:
    """`a * b % m` fits in 64 bits even where `a * b` does not."""
    if all(value.type.keys() == {INT} for value in values):
        return context.helper("_multiply_modulo", *values)
    product = context.apart("product", lambda: binary(context, "mul", *values[:2]))
    return binary(context, "mod", product, values[2]) if product.type else product


@operation("is")
def _identical(context: Context, *values: ir.Expr | None) -> ir.Expr:
    left, right = (value for value in values if value)
    for kind in left.type.keys() & right.type.keys():
        context.world.compare(kind)
    for one, other in ((left, right), (right, left)):
        if len(other.type) == 1 and kind_of(other).form == "nothing" and is_simple(other):
            return is_among(one, other.type)
        if other.type.keys() == {BOOL} and BOOL in one.type and len(one.type) > 1:
            return once([left, right], partial(_is_same_bool, context, one is left))
    if len(left.type) == len(right.type) == 1 and kind_of(left).form == "nothing":
        return after([left, right], literal(kind_of(left) == kind_of(right)))
    if not left.type.keys() & right.type.keys() and not any(map(is_fixed_tuple, left.type | right.type)):
        return after([left, right], literal(False))
    return context.helper("_identical", left, right)


def _is_same_bool(context: Context, is_left_mixed: bool, loads: list[ir.Expr]) -> ir.Expr:
    mixed, truth = loads if is_left_mixed else loads[::-1]
    return choose(is_among(mixed, [BOOL]), binary(context, "eq", narrowed(mixed, [BOOL]), truth), literal(False))


@operation("in")
def _in(context: Context, _: None, *values: ir.Expr) -> ir.Expr:
    def within(item: ir.Expr, whole: ir.Expr) -> ir.Expr:
        if has_method(context, kind_of(whole), "__contains__"):
            return truth(context, None, method(context, whole, "__contains__", [item]))
        return context.helper("_is_among", item, whole)

    return once(values, lambda loads: context.split(loads[1], lambda one: within(loads[0], one)))
