"""Displays, subscripts and unpacking. A tuple of known length is a record, whose items keep their own types."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..typed import nodes as ir
from ..typed.types import ITEM, LIST, Kind
from .calls import call, method
from .classes import is_fixed_tuple
from .context import Context, after, atom_of, choose, decline, is_among, kind_of, literal, once, operation
from .lookup import held_container
from .operators import binary

EXAMPLES: dict[str, float | str] = {"bool": False, "int": 0, "float": 0.0, "str": ""}
MOST_ITEMS_AS_CODE = 8  # A table of literals compiles faster than a call for each.


@operation("make")
def _make(context: Context, layout: tuple[Kind, list[str]], *values: ir.Expr) -> ir.Expr:
    return context.make(*layout, values)


@operation("tuple")
def _tuple(context: Context, _: Any, *values: ir.Expr) -> ir.Expr:
    return context.tuple(values)


@operation("record")
def _record(context: Context, _: None, cls: ir.Expr, fields: ir.Expr) -> ir.Expr:
    made = kind_of(cls).meaning
    return once([fields], lambda kept: context.make(made.kind, made.record, _parts(context, kept[0])))


@operation("sequence")
def _sequence(context: Context, kind: Kind, *values: ir.Expr) -> ir.Expr:
    made = context.make(kind, [], [])
    for value in values:
        atom_of(made).slot(ITEM).admit(value.type)
    shapes = {_literal_shape(value) for value in values}
    if len(values) > MOST_ITEMS_AS_CODE and len(shapes) == 1 and None not in shapes:
        return ir.Table(made.type, list(values))
    return ir.Make(made.type, list(values))


def _literal_shape(value: ir.Expr) -> object:
    if isinstance(value, ir.Make) and isinstance(kind_of(value).meaning, int):
        parts = tuple(map(_literal_shape, value.values))
        return None if None in parts else parts
    return kind_of(value) if isinstance(value, ir.Const) else None


def _parts(context: Context, record: ir.Expr) -> list[ir.Expr]:
    return [context.field(record, name) for name in atom_of(record).slots]


@operation("subscript")
def _subscript(context: Context, special: str, *values: ir.Expr) -> ir.Expr:
    if special != "__getitem__" or not any(map(is_fixed_tuple, values[0].type)):
        return method(context, values[0], special, list(values[1:]))

    def item(owner: ir.Expr, index: ir.Expr) -> ir.Expr:
        if not is_fixed_tuple(kind_of(owner)):
            return method(context, owner, special, [index])
        parts = _parts(context, owner)
        if isinstance(index, ir.Const) and isinstance(index.value, int) and -len(parts) <= index.value < len(parts):
            return parts[index.value]
        position = context.helper("_position_among", index, literal(len(parts)))
        if isinstance(index, ir.Const) or not parts:
            return after([position], decline("an index is out of range"))
        return once([position], lambda kept: _selected(context, kept[0], parts))

    return once(values, lambda loads: context.split(loads[0], lambda one: item(one, loads[1])))


def _selected(context: Context, position: ir.Expr, parts: list[ir.Expr]) -> ir.Expr:
    result = parts[-1]
    for number in reversed(range(len(parts) - 1)):
        result = choose(binary(context, "eq", position, literal(number)), parts[number], result)
    return result


@operation("store")
def _store(context: Context, special: str, *values: ir.Expr) -> ir.Expr:
    return once(values, lambda loads: method(context, loads[1], special, [*loads[2:], loads[0]]))


@operation("unpack")
def _unpack(context: Context, shape: tuple[int, int | None, bool], value: ir.Expr) -> ir.Expr:
    """Give a record with one part for each target."""
    count, star, is_assignment = shape

    def from_record(record: ir.Expr) -> ir.Expr:
        parts = _parts(context, record)
        if star is None:
            return context.tuple(parts)
        end = len(parts) - (count - star - 1)
        return context.tuple([*parts[:star], _sequence(context, LIST, *parts[star:end]), *parts[end:]])

    def from_list(items: ir.Expr) -> ir.Expr:
        def item(index: int) -> ir.Expr:
            return method(context, items, "__getitem__", [literal(index)])

        if star is None:
            return context.tuple([context.helper("_item", items, literal(index)) for index in range(count)])
        middle = context.helper("_middle", items, literal(star), literal(count - star - 1))
        return context.tuple([*map(item, range(star)), middle, *map(item, range(star + 1 - count, 0))])

    def of_one(one: ir.Expr) -> ir.Expr:
        kind, length = kind_of(one), len(atom_of(one).slots)
        if kind.meaning == count and star is None:
            return one
        if is_fixed_tuple(kind) and (length == count if star is None else length >= count - 1):
            return once([one], lambda kept: from_record(kept[0]))
        wanted = literal(count if star is None else count - 1), literal(star is not None), literal(is_assignment)
        if is_fixed_tuple(kind):
            return after(
                [one],
                context.helper("_misfit", literal(length), *wanted, literal(length if kind.meaning == length else 0)),
            )
        return once([context.helper("_unpacked", one, *wanted)], lambda kept: from_list(kept[0]))

    return context.split(value, of_one)


@operation("each")
def _each(context: Context, _: None, *values: ir.Expr) -> ir.Expr:
    """`tuple(map(function, items))`, in which the items of a record stay apart."""

    def over(function: ir.Expr, items: ir.Expr) -> ir.Expr:
        if not is_fixed_tuple(kind_of(items)):
            return context.helper("_mapped", function, items)
        parts = enumerate(_parts(context, items))
        return context.tuple(
            [context.at_own_site(number, partial(call, context, function, [part])) for number, part in parts]
        )

    return once(values, lambda loads: context.split(loads[1], lambda one: over(loads[0], one)))


@operation("entries")
def _entries(context: Context, _: None, named: ir.Expr) -> ir.Expr:
    """The library's `**named`, as a tuple of pairs."""

    def pairs(one: ir.Expr) -> ir.Expr:
        names = atom_of(one).slots
        return context.tuple(
            [
                context.at_own_site(name, partial(context.tuple, [literal(name), context.field(one, name)]))
                for name in names
            ]
        )

    return once([named], lambda loads: context.split(loads[0], pairs))


@operation("example")
def _example(context: Context, _: None, items: ir.Expr) -> ir.Expr:
    """Some value of the type of a param's items."""
    (kind,) = atom_of(items).slot(ITEM).type
    return literal(EXAMPLES[kind.name])


@operation("is_fixed")
def _is_fixed(context: Context, _: None, value: ir.Expr) -> ir.Expr:
    return is_among(value, filter(is_fixed_tuple, value.type))


@operation("container")
def _container(context: Context, _: None, value: ir.Expr) -> ir.Expr:
    return held_container(context, value)
