"""Which primitives an exception may escape from, and the comparisons that the runtime must leave to compiled code.

The runtime compares numbers, strings and containers itself, and two objects of one class by that class's hook. Any
other two values *meet*: they go to one function for each operator, which does `a < b` as any code would. So does a
value that has no text of its own, for `repr`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from types import BuiltinFunctionType

from ..lower import core
from ..typed import nodes as tree
from ..typed.primitives import Effect, Primitive
from ..typed.types import (
    BOOL,
    DICT,
    FLOAT,
    INT,
    ITEM,
    KEY,
    LIST,
    NONE,
    PYTHON,
    SET,
    STR,
    UNSET,
    AbstractValue,
    Kind,
    Type,
    join,
    of,
    plain,
    tuple_kind,
)
from .classes import BASE, Method, class_of, container_of, is_fixed_tuple, is_instance, is_users
from .context import Context, abstract_of, kind_of, literal, operation
from .counterparts import real_function

# What `_raise_pending` in the library can raise, and the C functions that may ask for that whatever their types.
PENDING = ("AttributeError", "IndexError", "KeyError", "OverflowError", "TypeError", "ValueError", "ZeroDivisionError")
FAILING = {
    "ask_for_list": PENDING,
    "list_append_copy": ("TypeError",),
    "float_power": ("OverflowError", "ZeroDivisionError"),
    **dict.fromkeys(("float_round_to", "int_divide"), ("OverflowError",)),
    **dict.fromkeys(("float_ceil", "float_floor", "float_round", "float_to_int"), ("OverflowError", "ValueError")),
    **dict.fromkeys(("float_format", "int_format", "str_format"), ("OverflowError", "ValueError")),
    **dict.fromkeys(("float_cos", "float_sin", "list_move_items", "str_split"), ("ValueError",)),
}
SLICING = ("list_append_slice", "list_delete_slice", "list_set_slice", "str_slice")
SHOWN, LESS, EQUAL, GREATER = 0, 1, 2, 4  # As in `runtime/comparing.h`.
OPERATORS = {SHOWN: "repr", EQUAL: "eq", LESS: "lt", GREATER: "gt", LESS | EQUAL: "le", GREATER | EQUAL: "ge"}
NUMBERS = (BOOL, INT, FLOAT)
Pair = tuple[AbstractValue, AbstractValue]


def errors_of(primitive: Primitive, args: list[tree.Expr], met: list[AbstractValue]) -> tuple[str, ...]:
    """The classes that the runtime itself may raise. `met` has all that it may look at within the arguments."""
    if primitive.c in SLICING:
        step = args[len(primitive.patterns) - 1 - primitive.patterns[::-1].index("bound")]
        return () if step.type.keys() == {NONE} else ("ValueError",)
    if Effect.HASHES in primitive.effects and any(each.kind in (LIST, DICT, SET) for each in met):
        return ("TypeError",)
    return FAILING.get(primitive.c, ())


def arrange_meetings(context: Context, primitive: Primitive, args: list[tree.Expr], met: list[AbstractValue]) -> bool:
    """Compile what a primitive needs for the values that it may meet. Tells whether it needs anything."""
    effects, found = primitive.effects, list[tuple[int, Pair]]()
    if Effect.SHOWS in effects:
        found = [(SHOWN, (each, each)) for each in met if _lacks_text(each.kind)]
    elif Effect.ORDERS in effects and primitive.patterns[0] == "any":
        outcomes = getattr(args[2], "value", LESS)
        found = list(_meetings(context, args[0].type, args[1].type, outcomes, set()))
    elif Effect.ORDERS in effects:
        keys = context.read(abstract_of(args[primitive.patterns.index("seq")]).slot(ITEM))
        found = list(_meetings(context, keys, keys, LESS, set()))
    elif Effect.COMPARES in effects and any(_needs_help(each.kind, NONE, EQUAL) for each in met):
        first = args[0].type
        if primitive.patterns[0] != "any":
            first = context.read(abstract_of(args[0]).slot(KEY if Effect.HASHES in effects else ITEM))
        found = list(_meetings(context, first, first if Effect.HASHES in effects else args[1].type, EQUAL, set()))
    for how, pair in found:
        _arrange(context, how, pair)
    return bool(found)


def _arrange(context: Context, how: int, operands: Pair) -> None:
    solver, special = context.solver, "__repr__" if how == SHOWN else "__eq__"
    pair = solver.meetings.setdefault(how, AbstractValue(tuple_kind(2), ["0", "1"]))
    for name, abstract in zip(pair.slots, operands, strict=True):
        pair.slot(name).admit(join(plain(NONE), plain(BOOL), of(abstract)))  # The first two give it a tag.
    if (pair, special) not in solver.hooks:
        instantiation = solver.instantiate(context.library(f"_meet_{OPERATORS[how]}").meaning, [of(pair)])
        instantiation.call_site, solver.hooks[pair, special] = context.at, instantiation.function
        solver.enter(instantiation, [of(pair)])


def _lacks_text(kind: Kind) -> bool:
    if is_instance(kind):
        return not (kind.meaning.find("__repr__") or container_of(kind.meaning) or is_fixed_tuple(kind))
    is_code = isinstance(kind.meaning, core.Code | Method) or kind.name == "Block"
    return is_code or (kind.form == "nothing" and kind not in (NONE, UNSET))


def _meetings(
    context: Context, left: Type, right: Type, outcomes: int, seen: set[tuple[int, Pair]]
) -> Iterator[tuple[int, Pair]]:
    for pair in ((one.root, other.root) for one in list(left.values()) for other in list(right.values())):
        if (outcomes, pair) in seen:
            continue
        seen.add((outcomes, pair))
        if PYTHON in (pair[0].kind, pair[1].kind):
            if any(_answers_python(each.kind, outcomes) for each in pair):
                yield outcomes, pair
            continue
        if _needs_help(pair[0].kind, pair[1].kind, outcomes):
            yield outcomes, pair
            continue
        for inner, others in _parts(context, *pair, outcomes):
            for how in dict.fromkeys((EQUAL, outcomes if _is_sequence(pair[0].kind) or _has_box(pair) else EQUAL)):
                yield from _meetings(context, inner, others, how, seen)


def _answers_python(kind: Kind, outcomes: int) -> bool:
    """Whether a class that cannot cross has a say when it is compared with a Python object. See `is_same`."""
    if not is_instance(kind) or kind.is_boxed or is_fixed_tuple(kind) or kind.meaning.find("__python__"):
        return False
    return _decides(kind, "__eq__") and not kind.is_strict if outcomes == EQUAL else _decides(kind, "__lt__", "__gt__")


def _needs_help(one: Kind, other: Kind, outcomes: int) -> bool:
    """As `contents_equal` and `is_ordered` in the runtime decide."""
    if outcomes == EQUAL:
        deciding = [each for each in (one, other) if _decides(each, "__eq__") and not each.is_boxed]
        return one != other and not all(each.is_strict for each in deciding)
    if any(_decides(each, "__lt__", "__gt__") for each in (one, other)):
        return one != other or bool(outcomes & EQUAL)
    if one.is_boxed or other.is_boxed or (one in NUMBERS and other in NUMBERS) or one == other == STR:
        return False
    if _is_sequence(one) and _is_sequence(other):
        return (one == LIST) != (other == LIST)
    return not (one.form == other.form == "set")


def _parts(context: Context, one: AbstractValue, other: AbstractValue, outcomes: int) -> Iterator[tuple[Type, Type]]:
    """The types within two values that may be compared with each other."""
    if _has_box((one, other)):
        left, right = (context.read(each.slot(BASE)) if each.kind.is_boxed else of(each) for each in (one, other))
        yield left, right
        return
    forms = {one.kind.form, other.kind.form}
    are_sequences = _is_sequence(one.kind) and _is_sequence(other.kind)
    if are_sequences or forms in ({"dict"}, {"set"}):
        lefts, rights = ([context.read(slot) for slot in list(each.slots.values())] for each in (one, other))
        if len(forms) == 1:
            yield from zip(lefts, rights, strict=False)
        else:
            yield from ((left, right) for left in lefts for right in rights)


def _has_box(pair: Pair) -> bool:
    return any(each.kind.is_boxed for each in pair)


def _is_sequence(kind: Kind) -> bool:
    return kind.form == "list" or is_fixed_tuple(kind)


def _decides(kind: Kind, *specials: str) -> bool:
    """Whether a class has a hook for one of some comparisons."""
    if not is_instance(kind):
        return False
    if kind.is_boxed:
        return any(is_users(kind.meaning, special) for special in specials)
    own = (each for each in kind.meaning.ancestors if not (each.is_library and each.name in ("tuple", "complex")))
    return bool(container_of(kind.meaning)) or any(special in each.members for each in own for special in specials)


@operation("title", split=0)
def _title(context: Context, value: tree.Expr) -> tree.Expr:
    """How `repr` begins for an object that has no text of its own. After "at", its address follows."""
    kind = kind_of(value)
    made = kind.meaning
    if made is None and kind.name in ("Ellipsis", "NotImplemented"):
        return literal(kind.name)
    if isinstance(real := real_function(kind), BuiltinFunctionType | type):
        return literal(repr(real))
    if isinstance(made, core.Code):
        return literal(f"<function {made.path}{made.name} at ")
    if kind.name == "Block":
        return literal("<function Block at ")
    if isinstance(made, Method) and made.owner:
        path = _path_of_method(made.owner, made.name)
        return literal(f"<function {path} at " if path else f"<method {made.name!r} of {made.owner.name!r} objects>")
    if isinstance(made, Method):
        return context.split(context.field(value, "self"), partial(_bound_title, context, made.name))
    if is_instance(kind) and not (made.is_library or made.is_plugin):
        return literal(f"<{made.home}.{made.path}{made.name} object at ")
    if is_instance(kind) and made.is_library and made.name == "object":
        return literal("<object object at ")
    return context.unsupported(f"showing {kind.name} is not compiled")


def _bound_title(context: Context, name: str, owner: tree.Expr) -> tree.Expr:
    if path := _path_of_method(class_of(context, kind_of(owner)), name):
        return context.helper("_method_text", literal(path), owner)
    return context.helper("_built_in_method_text", literal(name), owner)


def _path_of_method(cls: core.Class, name: str) -> str:
    """Its `__qualname__`, unless it is the library's."""
    home = cls.owner_of(name)
    return f"{home.path}{home.name}.{name}" if home and not home.is_library else ""
