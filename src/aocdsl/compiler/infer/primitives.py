"""Choosing a primitive of `typed/primitives.py` for some arguments, and what applying it tells about types."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from functools import cache

from ..lower import core
from ..typed import nodes as tree
from ..typed.primitives import BY_SPELLING, Effect, Primitive
from ..typed.types import (  # fmt: skip
    BOOL,
    DICT,
    FLOAT,
    FROZENSET,
    INT,
    ITEM,
    KEY,
    LIST,
    NEVER,
    NONE,
    SET,
    STR,
    TUPLE,
    VALUE,
    AbstractValue,
    Kind,
    Type,
    TypeVariable,
    of,
    plain,
)
from .arguments import bind
from .classes import BASE, MIRRORED, boxed_kind, container_of, is_instance, is_users, library_class, member_of
from .context import Context, abstract_of, kind_of, literal, once

ADMITTED: dict[str, tuple[Kind, ...]] = {
    **{"bool": (BOOL,), "int": (BOOL, INT), "float": (BOOL, INT, FLOAT), "str": (STR,), "bound": (NONE, BOOL, INT)},
    **{"list": (LIST,), "seq": (LIST, TUPLE), "like": (LIST, TUPLE), "dict": (DICT,)},
    **{"set": (SET,), "anyset": (SET, FROZENSET), "likeset": (SET, FROZENSET)},
}
SLOTS = {"T": ITEM, "K": KEY, "V": VALUE}
RESULTS = {"Never": NEVER} | {kind.name: plain(kind) for kind in (NONE, BOOL, INT, FLOAT, STR)}
HOOKS = {Effect.COMPARES: "__eq__", Effect.ORDERS: "__lt__", Effect.HASHES: "__hash__", Effect.SHOWS: "__repr__"}
# The only arguments of primitives that Python takes by name.
BY_KEYWORD = {
    "int": ("base",),
    "pow": ("base", "exp", "mod"),
    "round": ("number", "ndigits"),
}
Otherwise = Callable[[list[tree.Expr]], tree.Expr]


@cache
def params_of(primitive: Primitive) -> list[core.Param]:
    found = re.findall(r"(\w+): \w+(?: = ([-\w]+))?", primitive.signature)
    by_keyword = BY_KEYWORD.get(primitive.spelling, ())
    return [
        core.Param(
            name, "either" if name in by_keyword else "positional", core.Const(ast.literal_eval(text)) if text else None
        )
        for name, text in found
    ]


patterns_of = cache(lambda primitive: primitive.patterns)


def _fits(pattern: str, kind: Kind) -> bool:
    return kind in ADMITTED[pattern] if pattern in ADMITTED else pattern != "Block" or kind.name == "Block"


def _passed_as(spelling: str, position: int, kind: Kind) -> Kind:
    """An instance of a subclass of int or str stands for its value, unless its class has a method for the purpose."""
    if not kind.is_boxed or not (held := boxed_kind(kind)) or held == TUPLE:
        return kind
    name = spelling.lstrip("._")
    specials = [MIRRORED.get(name, f"r{name}")] if position else ["bool", "len"] if name == "bool" else [name]
    return kind if any(member_of(kind.meaning, f"__{each}__") for each in specials) else held


def has_primitive(spelling: str, receiver: Kind) -> bool:
    return any(_fits(patterns_of(primitive)[0], receiver) for primitive in BY_SPELLING.get(spelling, ()))


def resolve(
    context: Context, spelling: str, values: list[tree.Expr], keywords: Sequence[str], otherwise: Otherwise
) -> tree.Expr:
    """Apply the first primitive that fits, for each kind of the arguments on which that depends."""
    for primitive in BY_SPELLING.get(spelling, ()):
        if not (bound := bind(params_of(primitive), range(len(values)), keywords)):
            continue
        pairs = [
            (bound.given.get(param.name), pattern)
            for param, pattern in zip(params_of(primitive), patterns_of(primitive), strict=True)
        ]
        given = [(index, pattern) for index, pattern in pairs if index is not None]
        if not all(
            any(_fits(pattern, _passed_as(spelling, index, kind)) for kind in values[index].type)
            for index, pattern in given
        ):
            continue
        mixed = next((index for index, pattern in given if pattern in ADMITTED and len(values[index].type) > 1), None)

        def for_each_kind(loads: list[tree.Expr], at: int = mixed or 0) -> tree.Expr:
            return context.split(
                loads[at],
                lambda one: resolve(context, spelling, [*loads[:at], one, *loads[at + 1 :]], keywords, otherwise),
            )

        def applied(
            loads: list[tree.Expr], primitive: Primitive = primitive, given: dict[str, int] = bound.given
        ) -> tree.Expr:
            params = params_of(primitive)
            args = [loads[given[each.name]] if each.name in given else literal(each.default.value) for each in params]  # type: ignore[union-attr]
            return _apply(context, primitive, args)

        if mixed is not None:
            return once(values, for_each_kind)
        return once(values, applied) if any(keywords) else applied(values)
    return otherwise(values)


def may_catch(context: Context, cls: core.Class) -> bool:
    """Whether any handler, `finally` or `with` in the language might see an exception of this class."""
    caught = context.read(context.solver.caught)
    return any(each.own_kind in caught for each in (*cls.ancestors, library_class(context, "_Unwinding")))


def _apply(context: Context, primitive: Primitive, args: list[tree.Expr]) -> tree.Expr:
    for index, pattern in enumerate(patterns_of(primitive)):
        if pattern in ADMITTED and kind_of(args[index]).is_boxed:
            args = [*args[:index], context.field(args[index], BASE), *args[index + 1 :]]
    if (
        primitive.raises
        and not context.instantiation.is_checked
        and may_catch(context, library_class(context, primitive.raises))
    ):
        return _call_checked(context, primitive, args)
    wanted: list[TypeVariable] = []
    looked_at: list[Type] = []
    for pattern, arg in zip(patterns_of(primitive), args, strict=True):
        if pattern in SLOTS:
            wanted.append(abstract_of(args[0]).slot(SLOTS[pattern]))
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
    for effect, special in HOOKS.items():
        if effect in primitive.effects:
            request_hooks(context, looked_at, special)
    returns = primitive.returns
    result = context.read(abstract_of(args[0]).slot(SLOTS[returns])) if returns in SLOTS else RESULTS[returns]
    return tree.Apply(result, primitive, args, wanted)


def _call_checked(context: Context, primitive: Primitive, args: list[tree.Expr]) -> tree.Expr:
    """Call the checked operation that raises an exception where the primitive would end the run."""
    code: core.Code = kind_of(literal(context.solver.environment.library("checked", primitive.c).value)).meaning  # type: ignore[union-attr]
    return call_instantiation(context, code, args, is_checked=True)


def call_instantiation(context: Context, code: core.Code, args: list[tree.Expr], is_checked: bool = False) -> tree.Expr:
    """Call some code with exactly its params."""
    types = [arg.type for arg in args]
    callee = context.solver.instantiate(code, types, context.instantiation, context.site)
    callee.is_checked |= is_checked
    if code.is_library:
        callee.call_site, callee.is_tentative = context.at, context.is_tentative
    context.solver.enter(callee, types)
    function = callee.function
    return tree.Call(of(function.generator) if function.generator else context.read(function.result), function, args)


def request_hooks(context: Context, types: list[Type], special: str) -> None:
    """Compile a special method for each class that the runtime may meet within some values."""
    seen: set[AbstractValue] = set()
    hooked: dict[Kind, AbstractValue] = {}
    pending = [abstract for type_ in types for abstract in type_.values()]
    while pending:
        if (abstract := pending.pop().root) in seen:
            continue
        seen.add(abstract)
        cls = abstract.kind.meaning
        if special != "__repr__":
            context.solver.compare(abstract.kind)
        if boxed_kind(abstract.kind) and special != "__repr__":  # The runtime itself looks at what it holds.
            pending += context.read(abstract.slot(BASE)).values()
            if special == "__lt__" and (is_users(cls, "__lt__") or is_users(cls, "__gt__")):
                hook(context, abstract, special)
        elif is_instance(abstract.kind) and (_defines(cls, special) or container_of(cls)):
            if special in ("__eq__", "__lt__"):  # A hook takes two values of one type.
                hooked.setdefault(abstract.kind, abstract).unite(abstract)
            hook(context, abstract, special)
        elif abstract.kind.form in ("list", "dict", "set", "record"):
            pending += (inner for slot in list(abstract.slots.values()) for inner in context.read(slot).values())


def _defines(cls: core.Class, special: str) -> bool:
    """Tuples and complex numbers are compared and hashed by the runtime itself."""
    names = (special, "__gt__") if special == "__lt__" else (special,)
    owners = (each for each in cls.ancestors if any(name in each.members for name in names))
    return any(not (each.is_library and each.name in ("tuple", "complex")) or special == "__repr__" for each in owners)


def hook(context: Context, abstract: AbstractValue, special: str) -> None:
    """Compile a special method in a form that the runtime's containers can call."""
    solver = context.solver
    if (abstract, special) not in solver.hooks:
        code: core.Code = solver.environment.library("builtins", f"_hook_{special.strip('_')}").value.meaning  # type: ignore[union-attr]
        instantiation = solver.instantiate(
            code, [of(abstract)] * len(code.params), context.instantiation, (abstract, special)
        )
        instantiation.is_tentative, solver.hooks[abstract, special] = True, instantiation.function
        solver.enter(instantiation, [of(abstract)] * len(code.params))
