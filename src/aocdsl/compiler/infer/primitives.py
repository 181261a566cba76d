"""Choosing among the rows of `ir/primitives.py`, and what applying one tells about types."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from functools import cache

from ..lower import core
from ..typed import nodes as ir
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
    Atom,
    Kind,
    Slot,
    Type,
    of,
    plain,
)
from .arguments import bind
from .classes import BASE, MIRRORED, boxed_kind, container_of, is_instance, is_users, library_class, member_of
from .context import Context, atom_of, kind_of, literal, once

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
Otherwise = Callable[[list[ir.Expr]], ir.Expr]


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
    specials = [MIRRORED.get(name, f"r{name}")] if position else [name, *["len"] * (name == "bool")]
    return kind if any(member_of(kind.meaning, f"__{each}__") for each in specials) else held


def has_rows(spelling: str, receiver: Kind) -> bool:
    return any(_fits(patterns_of(row)[0], receiver) for row in BY_SPELLING.get(spelling, ()))


def resolve(
    context: Context, spelling: str, values: list[ir.Expr], keywords: Sequence[str], otherwise: Otherwise
) -> ir.Expr:
    """Apply the first row that fits, for each kind of the arguments on which that depends."""
    for row in BY_SPELLING.get(spelling, ()):
        if not (bound := bind(params_of(row), range(len(values)), keywords)):
            continue
        pairs = [
            (bound.given.get(param.name), pattern)
            for param, pattern in zip(params_of(row), patterns_of(row), strict=True)
        ]
        given = [(index, pattern) for index, pattern in pairs if index is not None]
        if not all(
            any(_fits(pattern, _passed_as(spelling, index, kind)) for kind in values[index].type)
            for index, pattern in given
        ):
            continue
        mixed = next((index for index, pattern in given if pattern in ADMITTED and len(values[index].type) > 1), None)

        def for_each_kind(loads: list[ir.Expr], at: int = mixed or 0) -> ir.Expr:
            return context.split(
                loads[at],
                lambda one: resolve(context, spelling, [*loads[:at], one, *loads[at + 1 :]], keywords, otherwise),
            )

        def applied(loads: list[ir.Expr], row: Primitive = row, given: dict[str, int] = bound.given) -> ir.Expr:
            params = params_of(row)
            args = [loads[given[each.name]] if each.name in given else literal(each.default.value) for each in params]  # type: ignore[union-attr]
            return _apply(context, row, args)

        if mixed is not None:
            return once(values, for_each_kind)
        return once(values, applied) if any(keywords) else applied(values)
    return otherwise(values)


def may_catch(context: Context, cls: core.Class) -> bool:
    caught = context.read(context.world.caught)
    return any(each.own_kind in caught for each in (*cls.ancestors, library_class(context, "_Unwinding")))


def _apply(context: Context, row: Primitive, args: list[ir.Expr]) -> ir.Expr:
    for index, pattern in enumerate(patterns_of(row)):
        if pattern in ADMITTED and kind_of(args[index]).is_boxed:
            args = [*args[:index], context.field(args[index], BASE), *args[index + 1 :]]
    if row.raises and not context.instance.is_careful and may_catch(context, library_class(context, row.raises)):
        return call_careful(context, row, args)
    wanted: list[Slot] = []
    looked_at: list[Type] = []
    for pattern, arg in zip(patterns_of(row), args, strict=True):
        if pattern in SLOTS:
            wanted.append(atom_of(args[0]).slot(SLOTS[pattern]))
            wanted[-1].admit(arg.type)
        else:
            wanted.append(Slot(RESULTS.get(pattern, arg.type)))
        if pattern in ("like", "likeset"):
            name = ITEM if pattern == "like" else KEY
            atom_of(args[0]).slot(name).admit(context.read(atom_of(arg).slot(name)))
        if row.effects & Effect.HASHES and pattern in ("dict", "set", "anyset"):
            looked_at.append(context.read(atom_of(arg).slot(KEY)))
        elif pattern in ("any", "seq"):
            looked_at.append(arg.type)
    for effect, special in HOOKS.items():
        if effect in row.effects:
            request_hooks(context, looked_at, special)
    returns = row.returns
    result = context.read(atom_of(args[0]).slot(SLOTS[returns])) if returns in SLOTS else RESULTS[returns]
    return ir.Apply(result, row, args, wanted)


def call_careful(context: Context, row: Primitive, args: list[ir.Expr]) -> ir.Expr:
    code: core.Code = kind_of(literal(context.world.language.library("careful", row.c).value)).meaning  # type: ignore[union-attr]
    return call_copy(context, code, args, is_careful=True)


def call_copy(context: Context, code: core.Code, args: list[ir.Expr], is_careful: bool = False) -> ir.Expr:
    """Call some code with exactly its params."""
    types = [arg.type for arg in args]
    callee = context.world.instance(code, types, context.instance, context.site)
    callee.is_careful |= is_careful
    if code.is_library:
        callee.blame, callee.is_tentative = context.at, context.is_tentative
    context.world.enter(callee, types)
    function = callee.function
    return ir.Call(of(function.generator) if function.generator else context.read(function.result), function, args)


def request_hooks(context: Context, types: list[Type], special: str) -> None:
    """Compile a special method for each class that the runtime may meet within some values."""
    seen: set[Atom] = set()
    hooked: dict[Kind, Atom] = {}
    pending = [atom for type_ in types for atom in type_.values()]
    while pending:
        if (atom := pending.pop().root) in seen:
            continue
        seen.add(atom)
        cls = atom.kind.meaning
        if special != "__repr__":
            context.world.compare(atom.kind)
        if boxed_kind(atom.kind) and special != "__repr__":  # The runtime itself looks at what it holds.
            pending += context.read(atom.slot(BASE)).values()
            if special == "__lt__" and (is_users(cls, "__lt__") or is_users(cls, "__gt__")):
                hook(context, atom, special)
        elif is_instance(atom.kind) and (_defines(cls, special) or container_of(cls)):
            if special in ("__eq__", "__lt__"):  # A hook takes two values of one type.
                hooked.setdefault(atom.kind, atom).unite(atom)
            hook(context, atom, special)
        elif atom.kind.form in ("list", "dict", "set", "record"):
            pending += (inner for slot in list(atom.slots.values()) for inner in context.read(slot).values())


def _defines(cls: core.Class, special: str) -> bool:
    """Tuples and complex numbers are compared and hashed by the runtime itself."""
    names = (special, "__gt__") if special == "__lt__" else (special,)
    owners = (each for each in cls.ancestors if any(name in each.members for name in names))
    return any(not (each.is_library and each.name in ("tuple", "complex")) or special == "__repr__" for each in owners)


def hook(context: Context, atom: Atom, special: str) -> None:
    world = context.world
    if (atom, special) not in world.hooks:
        code: core.Code = world.language.library("builtins", f"_hook_{special.strip('_')}").value.meaning  # type: ignore[union-attr]
        instance = world.instance(code, [of(atom)] * len(code.params), context.instance, (atom, special))
        instance.is_tentative, world.hooks[atom, special] = True, instance.function
        world.enter(instance, [of(atom)] * len(code.params))
