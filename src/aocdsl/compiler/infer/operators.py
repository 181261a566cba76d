"""Operators: a primitive where both operands have one, and otherwise their special methods, in Python's order."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial

from ..lower import core
from ..lower.constants import OPERATOR_NAMES, folded
from ..typed import nodes as tree
from ..typed.primitives import SIGNS
from ..typed.types import (
    BOOL,
    DICT,
    FLOAT,
    INT,
    NONE,
    NOT_IMPLEMENTED,
    PYTHON,
    STR,
    UNSET,
    Kind,
    abstracts_within,
    is_dynamic,
    without,
)
from .calls import method
from .classes import (
    MIRRORED,
    class_of,
    container_of,
    is_alias,
    is_bound,
    is_built_in,
    is_class,
    is_fixed_tuple,
    is_instance,
    is_of,
    is_users,
    library_class,
    member_of,
)
from .context import (
    Context,
    abstract_of,
    after,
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
from .counterparts import real_member
from .faults import fault, no_operator
from .lookup import has_method, held_container
from .primitives import expose, resolve
from .python import Copied, call_python, wrapped

OPERATORS = set(OPERATOR_NAMES.values())
OUTCOMES = {"lt": 1, "le": 3, "ge": 6, "gt": 4}  # As bits for less, equal and greater.
# What the operators of a built-in take, where that is more than its own class.
TAKES = {"float": ("float", "int"), "set": ("set", "frozenset")}
INT_ONLY = ("and", "lshift", "or", "rshift", "xor")
MOST_PAIRS_SPLIT = 6  # Equality of values with more kinds than this is left to the runtime.


@operation("truth")
def truth(context: Context, value: tree.Expr) -> tree.Expr:
    def of_one(one: tree.Expr) -> tree.Expr:
        kind = kind_of(one)
        if kind == BOOL:
            return one
        if kind == PYTHON:
            return context.helper("_is_true", one)
        if kind == NOT_IMPLEMENTED:
            return after([one], literal(True) if sys.version_info < (3, 14) else fault(context, "bool(a)", one))
        if is_instance(kind) and any(has_method(context, kind, name) for name in ("__bool__", "__len__")):
            return context.helper("_truth_of", one)
        is_true = kind != NONE and not (is_fixed_tuple(kind) and not abstract_of(one).slots)
        return resolve(context, "bool", [one], [""], lambda _: after([one], literal(is_true)))

    return context.helper("_is_true", value) if is_dynamic(value.type) else context.split(value, of_one)


@operation("unary")
def _unary(context: Context, name: str, value: tree.Expr) -> tree.Expr:
    return resolve(context, f"_{name}", [value], [""], lambda loads: method(context, loads[0], f"__{name}__", []))


@operation("binary")
def binary(context: Context, name: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    literals = [core.Const(each.value) if isinstance(each, tree.Const) else None for each in (left, right)]
    if known := folded(name, literals):
        return literal(known.value)
    if name == "pow" and isinstance(right, tree.Const) and isinstance(right.value, int) and right.value < 0:
        right = literal(float(right.value)) if left.type.keys() <= {INT, BOOL} else right
    if _is_dynamic(left, right):
        return once([left, right], lambda loads: _dynamic(context, name, loads[0], loads[1]))
    if name == "pow" and (_may_give_fraction(context, left, right) or _may_give_complex(context, left, right)):
        return context.dispatch([left, right], 0, partial(_power, context))
    return _binary(context, name, left, right)


@operation("natural")
def _natural(context: Context, operand: tree.Expr) -> tree.Expr:
    """Marks an operand of `**` that is not negative."""
    return operand


def _may_be_negative(context: Context, operand: tree.Expr, position: int) -> bool:
    """The library's own powers are of natural numbers."""
    if isinstance(operand, tree.Const):
        return isinstance(operand.value, int | float) and operand.value < 0
    written = getattr(context.site, "args", [])[position : position + 1]
    is_marked = any(getattr(each, "name", "") == "natural" for each in written)
    return not is_marked and (not context.function.is_library or context.function.name in ("pow", "ipow"))


def _may_give_fraction(context: Context, base: tree.Expr, exponent: tree.Expr) -> bool:
    return INT in exponent.type and bool(base.type.keys() & {INT, BOOL}) and _may_be_negative(context, exponent, 1)


def _may_give_complex(context: Context, base: tree.Expr, exponent: tree.Expr) -> bool:
    is_whole = isinstance(exponent, tree.Const) and isinstance(exponent.value, float) and exponent.value.is_integer()
    if FLOAT not in exponent.type or is_whole:
        return False
    return bool(base.type.keys() & {INT, FLOAT}) and _may_be_negative(context, base, 0)


def _power(context: Context, base: tree.Expr, exponent: tree.Expr) -> tree.Expr:
    """An int to a negative power is worked out in floats, and a negative number to a fractional one is complex."""
    is_fraction = _may_give_fraction(context, base, exponent)
    result = _binary(context, "pow", base, context.helper("_as_exponent", exponent) if is_fraction else exponent)
    if not _may_give_complex(context, base, exponent):
        return result
    fraction = narrowed(exponent, [FLOAT])
    test = choose(is_among(exponent, [FLOAT]), context.helper("_is_complex_power", base, fraction), literal(False))
    return choose(test, context.helper("_complex_power", base, fraction), result)


def _binary(context: Context, name: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    is_many = (
        PYTHON not in left.type | right.type
        and name in ("eq", "ne")
        and len(left.type) * len(right.type) > MOST_PAIRS_SPLIT
    )
    if is_many and not any(
        is_instance(kind) and (has_method(context, kind, "__eq__") or has_method(context, kind, f"__{name}__"))
        for kind in left.type | right.type
    ):
        return _signed(name, context.helper("_equal", left, right))

    def by_methods(one: tree.Expr, others: tree.Expr) -> tree.Expr:
        return context.split(others, lambda other: _pair(context, name, one, other), others.type)

    return resolve(
        context,
        f"_{name}",
        [left, right],
        ["", ""],
        lambda values: context.dispatch(values, 0, by_methods, values[0].type),
    )


def _is_dynamic(*operands: tree.Expr) -> bool:
    """Whether one operand is what Python gives, and the other has no method of the file's own."""
    kinds = [kind for each in operands for kind in each.type]
    return any(is_dynamic(each.type) for each in operands) and not any(map(_is_users, kinds))


def _is_users(kind: Kind) -> bool:
    return is_instance(kind) and not kind.meaning.is_library


def _dynamic(context: Context, name: str, left: tree.Expr, right: tree.Expr, prefix: str = "") -> tree.Expr:
    """Numbers and strings are tried natively, and all else is left to CPython."""
    sequences = [kind for kind in left.type if kind.form in ("list", "str")] if name == "mul" and not prefix else []
    if sequences and not is_dynamic(left.type) and INT in right.type:  # As in `[0] * width`.
        in_python = context.at_own_site(name, lambda: _in_python(context, name, left, right))
        return choose(is_among(right, [INT]), binary(context, name, left, narrowed(right, [INT])), in_python)
    result = _in_python(context, prefix + name, left, right)
    is_mixed = is_dynamic(left.type) != is_dynamic(right.type)
    pairs = [(INT, INT)] if name in INT_ONLY else [(INT, INT), (FLOAT, FLOAT)]
    if is_mixed and name not in INT_ONLY:
        pairs += [(INT, FLOAT), (FLOAT, INT)]
    if name in ("add", "eq", "ne"):
        pairs.append((STR, STR))
    for one, other in reversed(pairs if name not in ("matmul", "pow") else []):
        if one in left.type and other in right.type:
            test = choose(is_among(left, [one]), is_among(right, [other]), literal(False))
            result = choose(test, binary(context, name, narrowed(left, [one]), narrowed(right, [other])), result)
    return result


def _in_python(context: Context, name: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    """No library's operator keeps a list that it is given, though its result may hold the same items."""
    is_in_place = name not in OPERATORS
    copied = Copied.EVERYTHING if name in SIGNS else Copied.OUTERMOST
    methods = SIGNS if name in SIGNS else [how + (name[1:] if is_in_place else name) for how in ("", "i", "r")]
    if any(f"__{each}__" in context.solver.environment.interpreted_names for each in methods):
        copied = Copied.NOTHING
    if is_in_place:
        left = (
            wrapped(context, left)
            if any(kind.form not in ("nothing", "word", "str") and kind != PYTHON for kind in left.type)
            else left
        )
    return call_python(
        context, f"operator.{name}_" if name in ("and", "or") else f"operator.{name}", [left, right], (), copied
    )


def _signed(name: str, is_equal: tree.Expr) -> tree.Expr:
    return is_equal if name == "eq" else negation(is_equal)


def _family(context: Context, kind: Kind) -> str | None:
    """The built-in whose comparisons a value uses, or None for an instance of a class with its own."""
    cls = class_of(context, kind)
    if is_instance(kind) and not (is_fixed_tuple(kind) and not any(is_users(cls, f"__{each}__") for each in SIGNS)):
        return None
    return "tuple" if cls.descends_from("tuple") else {"frozenset": "set"}.get(cls.name, cls.name)


def _compares(family: str | None, operator: str) -> bool:
    """Whether it is a comparison that the runtime does for two of a built-in container."""
    return operator in ("eq", "ne") if family == "dict" else operator in SIGNS and family in ("list", "tuple", "set")


def _pair(context: Context, name: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    """An operator on operands of one kind each, for which there is no primitive."""
    if PYTHON in left.type | right.type:
        return _pair_with_python(context, name, left, right)
    if name in ("eq", "ne") and is_bound(kind_of(left)) and kind_of(left) == kind_of(right):
        return _signed(name, _identical(context, context.field(left, "self"), context.field(right, "self")))
    families = _family(context, kind_of(left)), _family(context, kind_of(right))
    if families[0] == families[1] and _compares(families[0], name):
        if name in ("eq", "ne"):
            return _signed(name, context.helper("_equal", left, right))
        ordered = context.helper("_ordered", left, right, literal(OUTCOMES[name]))
        if families[0] in ("list", "tuple") and _may_give_odd_verdict(context, left, right):
            return context.helper("_verdict_of_items", literal(context.library(name, "operator")), left, right)
        return ordered
    if name == "or" and _make_a_union(kind_of(left), kind_of(right)):
        none, union = literal(library_class(context, "NoneType").own_kind), library_class(context, "_Union")
        return context.make(
            union.kind, union.record or (), [none if NONE in each.type else each for each in (left, right)]
        )

    def last_resort() -> tree.Expr:
        if name in ("eq", "ne"):
            return _signed(name, _identical(context, left, right))
        return no_operator(context, name, left, right)

    reflected = f"__{MIRRORED.get(name, 'r' + name)}__"
    first, second = (f"__{name}__", left, right), (reflected, right, left)
    if _goes_first(context, kind_of(right), kind_of(left), reflected, name in MIRRORED):
        first, second = second, first
    elif name not in MIRRORED and is_instance(kind_of(left)) and kind_of(left) == kind_of(right):
        return _attempt(context, *first, last_resort)
    return _attempt(context, *first, lambda: _attempt(context, *second, last_resort))


def _may_give_odd_verdict(context: Context, *sequences: tree.Expr) -> bool:
    """Python gives what the comparison of two items gives, where the runtime keeps only its truth."""
    if context.function.is_library and context.function.name not in OUTCOMES:
        return False
    kinds = {each.kind for each in abstracts_within([each.type for each in sequences], context.read)}
    return PYTHON in kinds or (bool(context.read(context.solver.verdicts)) and any(map(_is_users, kinds)))


@operation("verdict")
def _verdict(context: Context, outcome: tree.Expr) -> tree.Expr:
    """The truth of what a comparison gives, for the runtime."""
    if not is_dynamic(outcome.type):
        context.solver.verdicts.admit(without(outcome.type, BOOL))
    return truth(context, outcome)


def _pair_with_python(context: Context, name: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    def is_plain(operand: tree.Expr) -> bool:
        """Whether it is to Python as any object is: its `__eq__`, if it has one, has had its say or would have none."""
        if name not in ("eq", "ne") or not _is_users(kind := kind_of(operand)):
            return False
        if not has_method(context, kind, "__eq__"):
            return True
        is_only_fields = kind.form == "object" and not container_of(kind.meaning)
        return is_only_fields and (kind.is_strict or operand is left)

    def in_python() -> tree.Expr:
        operands = [call_python(context, "object", []) if is_plain(each) else each for each in (left, right)]
        return _in_python(context, name, *operands)

    return _attempt(context, f"__{name}__", left, right, in_python) if _is_users(kind_of(left)) else in_python()


def _make_a_union(*kinds: Kind) -> bool:
    """As `int | None` does."""
    return {*kinds} != {NONE} and all(is_class(kind) or kind == NONE or is_of(kind, "_Union") for kind in kinds)


def _goes_first(context: Context, right: Kind, left: Kind, reflected: str, is_comparison: bool) -> bool:
    """A subclass on the right is asked first: always in a comparison, and otherwise if its method is its own."""
    sub, base = class_of(context, right), class_of(context, left)
    return (
        (not sub.is_library or (base.name == "dict" and not is_comparison))
        and base in sub.ancestors[1:]
        and (is_comparison or sub.find(reflected) is not base.find(reflected))
    )


def _attempt(
    context: Context, special: str, owner: tree.Expr, other: tree.Expr, otherwise: Callable[[], tree.Expr]
) -> tree.Expr:
    """Call a special method, and go on if there is none or it gives NotImplemented.

    Each operand has one kind, but for the `other` of an in-place method.
    """
    kind, name = kind_of(owner), special[2:-2]
    cls = class_of(context, kind)
    is_in_place = name not in OPERATORS and name.removeprefix("r") not in OPERATORS
    if not is_in_place and _is_for_numbers(context, special, kind, kind_of(other)):
        numbers = [held_container(context, each) for each in (owner, other)]
        is_reflected = name not in OPERATORS
        return binary(context, name[1:], *reversed(numbers)) if is_reflected else binary(context, name, *numbers)
    if name == "ne" and not cls.find(special) and cls.find("__eq__"):
        if not (is_users(cls, "__eq__") and real_member(cls, special)):  # `object.__ne__` inverts `__eq__`.
            result = method(context, owner, "__eq__", [other])
            return _unless_not_implemented(result, cls, lambda given: negation(truth(context, given)), otherwise)
        if any(each.is_library and not is_built_in(each) and "__eq__" in each.members for each in cls.ancestors):
            return context.unsupported(f"!= is not compiled for {cls.name}, which defines __eq__ but inherits __ne__")
    if name in SIGNS and not cls.find(special):
        if (base := container_of(cls)) and _is_known_to(base, class_of(context, kind_of(other)), name):
            return context.helper(f"_container_{name}", owner, other)
        if is_fixed_tuple(kind) and class_of(context, kind_of(other)).descends_from("tuple"):
            plain = [context.helper("_on_heap", each) for each in (owner, other)]
            return stopped(plain) or binary(context, name, *plain)
    if not has_method(context, kind, special):
        return otherwise()
    result = method(context, owner, special, [other])
    return _unless_not_implemented(result, cls, lambda given: given, otherwise)


def _is_for_numbers(context: Context, special: str, owner: Kind, other: Kind) -> bool:
    """Whether a special method of int or float takes an operand, where either is an instance of a subclass."""
    if not (owner.is_boxed or other.is_boxed):
        return False
    cls, operand = class_of(context, owner), class_of(context, other)
    home = cls.owner_of(special)
    is_taken = any(
        cls.descends_from(each) and any(map(operand.descends_from, TAKES.get(each, [each])))
        for each in ("float", "int")
    )
    return is_taken and (not home or is_built_in(home)) and real_member(cls, special) is not None


def _is_known_to(base: Kind, other: core.Class, comparison: str) -> bool:
    """Whether a built-in's comparison deals with another class, or leaves it to one of the file's reflected methods."""
    if base == DICT and not _compares("dict", comparison):
        return False
    has_own = is_users(other, f"__{MIRRORED[comparison]}__") or (comparison == "ne" and is_users(other, "__eq__"))
    return not has_own or any(map(other.descends_from, TAKES.get(base.name, [base.name])))


def _unless_not_implemented(
    result: tree.Expr, cls: core.Class, use: Callable[[tree.Expr], tree.Expr], otherwise: Callable[[], tree.Expr]
) -> tree.Expr:
    """Use what a special method gives, unless that is NotImplemented."""
    if NOT_IMPLEMENTED not in result.type:
        return use(result)
    if not (given := result.type.keys() - {NOT_IMPLEMENTED}):
        return otherwise() if cls.is_library else after([result], otherwise())
    return once([result], lambda kept: choose(is_among(kept[0], given), use(narrowed(kept[0], given)), otherwise()))


@operation("in_place")
def _in_place(context: Context, name: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    special, reflected = f"__i{name}__", f"__r{name}__"
    if is_dynamic(left.type) and _is_dynamic(left, right):
        return once([left, right], lambda loads: _dynamic(context, name, loads[0], loads[1], "i"))
    if PYTHON not in left.type and not any(has_method(context, kind, special) for kind in left.type):
        return binary(context, name, left, right)

    def by_own_method(owner: tree.Expr, other: tree.Expr) -> tree.Expr:
        result = _attempt(context, special, owner, other, lambda: binary(context, name, owner, other))
        cls = class_of(context, kind_of(owner))
        gives_its_container = (
            container_of(cls) and has_method(context, cls.kind, special) and not member_of(cls, special)
        )
        return after([result], owner) if gives_its_container and result.type else result

    def on(owner: tree.Expr, other: tree.Expr) -> tree.Expr:
        def reflected_first(one: tree.Expr) -> tree.Expr:
            if not is_users(class_of(context, kind_of(one)), reflected):
                return by_own_method(owner, one)
            return _attempt(context, reflected, one, owner, lambda: by_own_method(owner, one))

        if kind_of(owner) == PYTHON:
            return _in_python(context, f"i{name}", owner, other)
        # A sequence's own `+=` and `*=` are Python's last resort.
        cls = class_of(context, kind_of(owner))
        is_sequence = cls.is_library and cls.name in ("array", "bytearray", "deque", "list")
        if is_sequence and PYTHON in other.type:
            is_its_own = context.helper("_class_has", other, literal(reflected))
            return choose(is_its_own, binary(context, name, owner, other), by_own_method(owner, other))
        if is_sequence and any(is_users(class_of(context, kind), reflected) for kind in other.type):
            return context.split(other, reflected_first)
        return by_own_method(owner, other)

    return context.dispatch([left, right], 0, on, left.type)


@operation("false_value")
def _false_value(context: Context, value: tree.Expr) -> tree.Expr:
    """A value that has just tested false. Saying so of a bool spares the C compiler some work."""
    return literal(False) if value.type.keys() == {BOOL} else value


@operation("product_modulo")
def _product_modulo(context: Context, *values: tree.Expr) -> tree.Expr:
    """`a * b % m` fits in 64 bits even where `a * b` does not."""
    if all(value.type.keys() == {INT} for value in values):
        return context.helper("_multiply_modulo", *values)
    product = context.at_own_site("product", lambda: binary(context, "mul", *values[:2]))
    return binary(context, "mod", product, values[2]) if product.type else product


@operation("is")
def _identical(context: Context, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    if any(map(is_alias, left.type | right.type)) and any(map(is_class, left.type)) and any(map(is_class, right.type)):
        return after([left, right], context.unsupported("comparing a subscripted class is not compiled"))
    for kind in left.type.keys() & right.type.keys():
        context.solver.compare(kind)
    for one, other in ((left, right), (right, left)):
        if PYTHON in one.type and _may_be_copied_tuple(context, other):
            return after([left, right], context.unsupported("a tuple is copied as it goes to Python; compare with =="))
        if PYTHON in one.type and any(map(_may_be_in_python, other.type)):
            for abstract in other.type.values():
                expose(context, abstract)
            return context.helper("_identical", left, right)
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


def _may_be_copied_tuple(context: Context, value: tree.Expr) -> bool:
    if context.function.is_library and context.function.name not in ("is_", "is_not"):
        return False
    return any(kind in value.type for kind in context.read(context.solver.kept_tuples))


def _may_be_in_python(kind: Kind) -> bool:
    """Whether a Python object may be the very same as a value of this kind. None and the bools are always unpacked."""
    return kind not in (NONE, BOOL, UNSET) and not kind.name.startswith("class _")


def _is_same_bool(context: Context, is_left_mixed: bool, loads: list[tree.Expr]) -> tree.Expr:
    mixed, truth = loads if is_left_mixed else loads[::-1]
    return choose(is_among(mixed, [BOOL]), binary(context, "eq", narrowed(mixed, [BOOL]), truth), literal(False))


@operation("in", split=1)
def _in(context: Context, item: tree.Expr, whole: tree.Expr) -> tree.Expr:
    if has_method(context, kind_of(whole), "__contains__"):
        return truth(context, method(context, whole, "__contains__", [item]))
    return context.helper("_is_among", item, whole)
