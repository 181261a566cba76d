"""Choosing a primitive of `typed/primitives.py` for some arguments, and what applying it tells about types."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import starmap
from typing import NamedTuple

from ..lower import core
from ..typed import nodes as tree
from ..typed.calls import HOOKED
from ..typed.primitives import BY_SPELLING, SLOT_PATTERNS, Effect, Primitive
from ..typed.types import (
    BOOL,
    DICT,
    DYNAMIC_KINDS,
    FLOAT,
    FROZENSET,
    INT,
    ITEM,
    KEY,
    LIST,
    NEVER,
    NONE,
    PYTHON,
    SET,
    STR,
    TUPLE,
    UNSET,
    AbstractValue,
    Kind,
    Type,
    TypeVariable,
    is_dynamic,
    join,
    of,
    plain,
)
from .arguments import bind
from .classes import (
    BASE,
    MIRRORED,
    Method,
    boxed_kind,
    container_of,
    is_alias,
    is_bound,
    is_instance,
    is_users,
    library_class,
    member_of,
)
from .context import Context, abstract_of, after, kind_of, literal, once
from .escapes import arrange_meetings, errors_of

ADMITTED: dict[str, tuple[Kind, ...]] = {
    **{"bool": (BOOL,), "int": (BOOL, INT), "float": (BOOL, INT, FLOAT), "str": (STR,), "bound": (NONE, BOOL, INT)},
    **{"list": (LIST,), "seq": (LIST, TUPLE), "like": (LIST, TUPLE), "dict": (DICT,)},
    **{"set": (SET,), "anyset": (SET, FROZENSET), "likeset": (SET, FROZENSET), "python": (PYTHON,)},
}
RESULTS = {"Never": NEVER} | {kind.name: plain(kind) for kind in (NONE, BOOL, INT, FLOAT, STR, PYTHON)}
RESULTS["dynamic"] = join(*map(plain, sorted(DYNAMIC_KINDS)))
# The only arguments of primitives that Python takes by name.
BY_KEYWORD = {"int": ("base",), "pow": ("base", "exp", "mod"), "round": ("number", "ndigits")}
WHOLE_DIVISIONS = ("int_floor_divide", "int_modulo", "int_multiply_modulo")
Otherwise = Callable[[list[tree.Expr]], tree.Expr]


class Overload(NamedTuple):
    """A primitive, for one way of writing a call."""

    primitive: Primitive
    patterns: dict[int, str]  # What each of the call's arguments must fit, by its position.
    sources: list[int | core.Const]  # For each param: the position of its argument, or its default.


@cache
def _overloads(spelling: str, keywords: tuple[str, ...]) -> list[Overload]:
    overloads = []
    for primitive in BY_SPELLING.get(spelling, ()):
        declared = re.findall(r"(\w+): (\w+)(?: = ([-\w]+))?", primitive.signature)
        defaults = {name: core.Const(ast.literal_eval(text)) for name, _, text in declared if text}
        params = [
            core.Param(name, "either" if name in BY_KEYWORD.get(spelling, ()) else "positional", defaults.get(name))
            for name, _, _ in declared
        ]
        if bound := bind(params, range(len(keywords)), keywords):
            patterns = {bound.given[name]: pattern for name, pattern, _ in declared if name in bound.given}
            sources: dict[str, int | core.Const] = {**defaults, **bound.given}
            overloads.append(Overload(primitive, patterns, [sources[each.name] for each in params]))
    return overloads


def _fits(pattern: str, kind: Kind) -> bool:
    return kind in ADMITTED[pattern] if pattern in ADMITTED else pattern != "Block" or kind.name == "Block"


def _passed_as(spelling: str, position: int, kind: Kind) -> Kind:
    """An instance of a subclass of int or str stands for its value, unless its class has a method for the purpose."""
    if kind == PYTHON and position and spelling.startswith("."):  # As an index, it is asked for its `__index__`.
        return INT
    if not kind.is_boxed or not (held := boxed_kind(kind)) or held == TUPLE:
        return kind
    name = spelling.lstrip("._")
    specials = [MIRRORED.get(name, f"r{name}")] if position else ["bool", "len"] if name == "bool" else [name]
    return kind if any(member_of(kind.meaning, f"__{each}__") for each in specials) else held


def has_primitive(spelling: str, receiver: Kind) -> bool:
    return any(_fits(primitive.patterns[0], receiver) for primitive in BY_SPELLING.get(spelling, ()))


def resolve(
    context: Context, spelling: str, values: list[tree.Expr], keywords: Sequence[str], otherwise: Otherwise
) -> tree.Expr:
    """Apply the first primitive that fits, for each kind of the arguments on which that depends."""

    def fits(index: int, pattern: str) -> bool:
        return any(_fits(pattern, _passed_as(spelling, index, kind)) for kind in values[index].type)

    overloads = _overloads(spelling, tuple(keywords))
    fitting = (each for each in overloads if all(starmap(fits, each.patterns.items())))
    if not (found := next(fitting, None)):
        return otherwise(values)
    primitive, patterns, sources = found
    for index, pattern in patterns.items():
        is_index = pattern == "int" and spelling.startswith(".") and index and is_dynamic(values[index].type)
        if pattern in ADMITTED and len(values[index].type) > 1 and not is_index:
            apart = {kind for each in overloads for kind in ADMITTED.get(each.patterns.get(index, ""), ())} - {BOOL}
            return context.dispatch(
                values, index, lambda *each: resolve(context, spelling, [*each], keywords, otherwise), apart
            )

    def applied(loads: list[tree.Expr]) -> tree.Expr:
        args = [literal(each.value) if isinstance(each, core.Const) else loads[each] for each in sources]
        return _apply(context, primitive, args)

    return once(values, applied) if any(keywords) else applied(values)


def may_catch(context: Context, cls: core.Class) -> bool:
    """Whether any handler, `finally` or `with` in the language might see an exception of this class."""
    caught = context.read(context.solver.caught)
    return any(each.own_kind in caught for each in (*cls.ancestors, library_class(context, "_Unwinding")))


def _apply(context: Context, primitive: Primitive, args: list[tree.Expr]) -> tree.Expr:
    for index, pattern in enumerate(primitive.patterns):
        if pattern in ("int", "bound") and PYTHON in args[index].type:
            args = [*args[:index], context.helper("_int_of", args[index]), *args[index + 1 :]]
        elif pattern in ADMITTED and kind_of(args[index]).is_boxed:
            args = [*args[:index], context.field(args[index], BASE), *args[index + 1 :]]
        if pattern == "float" and INT in args[index].type and _may_overflow(context, args[index]):
            checked = context.at_own_site(index, partial(context.helper, "_fitting_a_float", args[index]))
            args = [*args[:index], checked, *args[index + 1 :]]
    if (at := primitive.size_at) and not (context.function.is_library or _is_modest(args[at])):
        args = [*args[:at], context.helper("_word", args[at], literal(primitive.spelling == "_mul")), *args[at + 1 :]]
    is_unchecked = primitive.raises and not context.instantiation.is_checked and not _cannot_fail(primitive, args)
    if is_unchecked and may_catch(context, library_class(context, primitive.raises)):
        # The checked operation raises an exception where the primitive would end the run.
        return call_instantiation(context, context.library(primitive.c, "checked").meaning, args, is_checked=True)
    wanted: list[TypeVariable] = []
    looked_at: list[Type] = []
    for pattern, arg in zip(primitive.patterns, args, strict=True):
        if pattern in SLOT_PATTERNS:
            wanted.append(abstract_of(args[0]).slot(SLOT_PATTERNS[pattern]))
            wanted[-1].admit(arg.type)
        else:
            wanted.append(TypeVariable(RESULTS.get(pattern, arg.type)))
        if pattern in ("like", "likeset"):
            name = ITEM if pattern == "like" else KEY
            abstract_of(args[0]).slot(name).admit(context.read(abstract_of(arg).slot(name)))
        if primitive.effects & Effect.HASHES and pattern in ("dict", "set", "anyset"):
            looked_at.append(context.read(abstract_of(arg).slot(KEY)))
        elif pattern in ("any", "seq"):
            looked_at.append(arg.type)
    hooked = (
        _hook_all(context, looked_at, special) for special, effect in HOOKED.items() if effect in primitive.effects
    )
    met = list(dict.fromkeys(abstract for each in hooked for abstract in each))
    if any(is_alias(each.kind) for each in met):
        return after(args, context.unsupported("comparing or showing a subscripted class is not compiled"))
    if Effect.RAISES in primitive.effects:
        for exceptions in (context.solver.thrown, context.solver.raised):
            exceptions.admit(RESULTS["python"])
    returns = primitive.returns
    result = (
        context.read(abstract_of(args[0]).slot(SLOT_PATTERNS[returns]))
        if returns in SLOT_PATTERNS
        else RESULTS[returns]
    )
    return _with_escapes(context, tree.Apply(result, primitive, args, wanted), met)


def _cannot_fail(primitive: Primitive, args: list[tree.Expr]) -> bool:
    """As a shift or a division by a positive constant cannot."""
    if not (primitive.c.startswith("int_shift") or primitive.c in WHOLE_DIVISIONS):
        return False
    return isinstance(last := args[-1], tree.Const) and isinstance(last.value, int) and last.value > 0


def _may_overflow(context: Context, number: tree.Expr) -> bool:
    """Whether a handler could see that an int is too large for a float."""
    return not _is_modest(number) and may_catch(context, library_class(context, "OverflowError"))


def _is_modest(number: tree.Expr) -> bool:
    return isinstance(number, tree.Const) and isinstance(number.value, int) and abs(number.value) < 2**63


def _with_escapes(context: Context, node: tree.Apply, met: list[AbstractValue]) -> tree.Apply:
    """Note the ways in which an exception may come out of the runtime."""
    errors = errors_of(node.primitive, node.args, met)
    has_meetings = arrange_meetings(context, node.primitive, node.args, met)
    node.calls_hooks = has_meetings or any((each.root, name) in context.solver.hooks for each in met for name in HOOKED)
    if any(may_catch(context, library_class(context, name)) for name in errors):
        node.is_guarded, node.raising = True, context.helper("_raise_pending")
    if any(each.kind == PYTHON for each in met) and context.read(context.solver.caught):
        node.is_guarded = True
        for exceptions in (context.solver.thrown, context.solver.raised):
            exceptions.admit(plain(PYTHON))
    return node


def call_instantiation(context: Context, code: core.Code, args: list[tree.Expr], is_checked: bool = False) -> tree.Expr:
    """Call some code with exactly its params."""
    types = [arg.type for arg in args]
    callee = context.solver.instantiate(code, types, context.instantiation, context.site)
    callee.is_checked |= is_checked
    if code.is_library:
        callee.call_site = context.at
        callee.origin = context.origin if callee.caller else None  # One that is shared belongs to no one site.
    context.solver.enter(callee, types)
    function = callee.function
    call = tree.Call(of(function.generator) if function.generator else context.read(function.result), function, args)
    if code.is_library and call.type.keys() == {BOOL} and len(truths := context.read(callee.truths)) == 1:
        return after([call], literal(next(iter(truths)).meaning))  # As `callable(x)` is settled by the kind of `x`.
    return call


def _hook_all(context: Context, types: list[Type], special: str) -> dict[AbstractValue, None]:
    """Compile a special method for each class that the runtime may meet within some values. Gives all that it meets."""
    seen: dict[AbstractValue, None] = {}
    hooked: dict[Kind, AbstractValue] = {}
    pending = [abstract for type_ in types for abstract in type_.values()]
    while pending:
        if (abstract := pending.pop().root) in seen:
            continue
        seen[abstract] = None
        cls = abstract.kind.meaning
        if special != "__repr__":
            context.solver.compare(abstract.kind)
        if boxed_kind(abstract.kind) and special != "__repr__":  # The runtime itself looks at what it holds.
            pending += context.read(abstract.slot(BASE)).values()
            if special == "__lt__" and (is_users(cls, "__lt__") or is_users(cls, "__gt__")):
                hook(context, abstract, special)
        elif is_bound(abstract.kind) and special == "__hash__":  # It goes by its object's address.
            hook(context, abstract, special)
        elif is_instance(abstract.kind) and (_defines(cls, special) or container_of(cls)):
            if special in ("__eq__", "__lt__"):  # A hook takes two values of one type.
                hooked.setdefault(abstract.kind, abstract).unite(abstract)
            hook(context, abstract, special)
        elif abstract.kind.form in ("list", "dict", "set", "record"):
            pending += (inner for slot in list(abstract.slots.values()) for inner in context.read(slot).values())
    if special != "__repr__" and any(each.kind == PYTHON for each in seen):  # Python may be asked to compare them.
        for abstract in seen:
            expose(context, abstract)
    return seen


def expose(context: Context, abstract: AbstractValue) -> None:
    """Compile what the runtime needs to make a Python object of a value."""
    kind, constants = abstract.kind, context.solver.constants
    if kind.form == "nothing" and kind not in (NONE, UNSET):
        constants.slot("0").admit(join(RESULTS["None"], RESULTS["bool"], of(abstract)))  # So that it has a tag.
        hook(context, constants, "constant")
    elif isinstance(kind.meaning, core.Code | Method) or (is_instance(kind) and has_counterpart(kind.meaning)):
        hook(context, abstract, "__python__")


def has_counterpart(cls: core.Class) -> bool:
    """Whether its instances cross to Python as a copy, or as a function that calls them."""
    return bool(cls.find("__python__") or (cls.is_library and cls.find("__call__")))


def _defines(cls: core.Class, special: str) -> bool:
    """Tuples and complex numbers are compared and hashed by the runtime itself."""
    names = (special, "__gt__") if special == "__lt__" else (special,)
    owners = (each for each in cls.ancestors if any(name in each.members for name in names))
    return any(not (each.is_library and each.name in ("tuple", "complex")) or special == "__repr__" for each in owners)


def hook(context: Context, abstract: AbstractValue, special: str) -> None:
    """Compile a special method in a form that the runtime's containers can call."""
    solver = context.solver
    if (abstract, special) not in solver.hooks:
        code = context.library(f"_hook_{special.strip('_')}").meaning
        instantiation = solver.instantiate(
            code, [of(abstract)] * len(code.params), context.instantiation, (abstract, special)
        )
        instantiation.call_site, solver.hooks[abstract, special] = context.at, instantiation.function
        solver.enter(instantiation, [of(abstract)] * len(code.params))
