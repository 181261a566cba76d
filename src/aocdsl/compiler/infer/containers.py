"""Displays, subscripts and unpacking. A tuple of known length is a record, whose items keep their own types."""

from __future__ import annotations

import ast
from functools import partial

from ...language.changing_lines import changing_lines
from ...language.module import Module
from ...support.graphs import reachable
from ..typed import nodes as tree
from ..typed.types import DICT, FLOAT, INT, ITEM, LIST, NONE, PYTHON, STR, Kind, abstracts_within
from .calls import call, method
from .classes import class_of, is_fixed_tuple, is_instance
from .context import Context, abstract_of, after, choose, is_among, kind_of, literal, once, operation
from .faults import fault, for_each_kind
from .lookup import held_container
from .operators import binary
from .python import made_here
from .spreading import entry

EXAMPLES: dict[str, float | str] = {"bool": False, "int": 0, "float": 0.0, "str": ""}
SHOWING = ("__format__", "__repr__", "__str__")
MOST_ITEMS_AS_CODE = 8  # A table of literals compiles faster than a call for each.
MOST_POSITIONS = 4


@operation("make")
def _make(context: Context, layout: tuple[Kind, list[str]], *values: tree.Expr) -> tree.Expr:
    return context.make(*layout, values)


@operation("tuple")
def _tuple(context: Context, *values: tree.Expr) -> tree.Expr:
    return context.tuple(values)


@operation("record")
def _record(context: Context, cls: tree.Expr, fields: tree.Expr) -> tree.Expr:
    made = kind_of(cls).meaning
    return once([fields], lambda kept: context.make(made.kind, made.record, context.fields(kept[0])))


@operation("sequence")
def _sequence(context: Context, kind: Kind, *values: tree.Expr) -> tree.Expr:
    made = context.sequence(kind, values)
    shapes = {_literal_shape(value) for value in values}
    if len(values) > MOST_ITEMS_AS_CODE and len(shapes) == 1 and None not in shapes:
        return tree.Table(made.type, list(values))
    return made


def _literal_shape(value: tree.Expr) -> object:
    if isinstance(value, tree.Make) and isinstance(kind_of(value).meaning, int):
        parts = tuple(map(_literal_shape, value.values))
        return None if None in parts else parts
    return kind_of(value) if isinstance(value, tree.Const) else None


@operation("subscript")
def _subscript(context: Context, special: str, *values: tree.Expr) -> tree.Expr:
    if special != "__getitem__" or not any(map(is_fixed_tuple, values[0].type)):
        return method(context, values[0], special, list(values[1:]))

    def item(owner: tree.Expr, index: tree.Expr) -> tree.Expr:
        if not is_fixed_tuple(kind_of(owner)):
            return method(context, owner, special, [index])
        parts = context.fields(owner)
        if isinstance(index, tree.Const) and isinstance(index.value, int) and -len(parts) <= index.value < len(parts):
            return parts[index.value]
        position = context.helper("_position_among", index, literal(len(parts)))
        if isinstance(index, tree.Const) or not parts:
            return after([position], fault(context, "()[0]"))
        return once([position], lambda kept: _selected(context, kept[0], parts))

    return context.dispatch(values, 0, item)


def _selected(context: Context, position: tree.Expr, parts: list[tree.Expr]) -> tree.Expr:
    result = parts[-1]
    for number in reversed(range(len(parts) - 1)):
        result = choose(binary(context, "eq", position, literal(number)), parts[number], result)
    return result


@operation("store")
def _store(context: Context, special: str, *values: tree.Expr) -> tree.Expr:
    return once(values, lambda loads: method(context, loads[1], special, [*loads[2:], loads[0]]))


@operation("unpack")
def _unpack(context: Context, shape: tuple[int, int | None, bool], value: tree.Expr) -> tree.Expr:
    """Give a record with one part for each target."""
    count, star, is_assignment = shape

    def from_record(record: tree.Expr) -> tree.Expr:
        parts = context.fields(record)
        if star is None:
            return context.tuple(parts)
        end = len(parts) - (count - star - 1)
        return context.tuple(
            [*parts[:star], made_here(context, _sequence(context, LIST, *parts[star:end])), *parts[end:]]
        )

    def from_list(items: tree.Expr, getter: str = "_item") -> tree.Expr:
        def item(index: int) -> tree.Expr:
            return method(context, items, "__getitem__", [literal(index)])

        if star is None:
            return context.tuple([context.helper(getter, items, literal(index)) for index in range(count)])
        middle = made_here(context, context.helper("_middle", items, literal(star), literal(count - star - 1)))
        return context.tuple([*map(item, range(star)), middle, *map(item, range(star + 1 - count, 0))])

    def of_one(one: tree.Expr) -> tree.Expr:
        kind, length = kind_of(one), len(abstract_of(one).slots)
        if kind.meaning == count and star is None:
            return one
        if is_fixed_tuple(kind) and (length == count if star is None else length >= count - 1):
            return once([one], lambda kept: from_record(kept[0]))
        if kind == PYTHON and star is None:
            return once([context.helper("_row_of", one, literal(count))], lambda kept: from_list(kept[0], "_next_of"))
        wanted = literal(count if star is None else count - 1), literal(star is not None), literal(is_assignment)
        if is_fixed_tuple(kind):
            exact = literal(length if kind.meaning == length else 0)
            return after([one], context.helper("_misfit", literal(length), *wanted, exact))
        return once([context.helper("_unpacked", one, *wanted)], lambda kept: from_list(kept[0]))

    return context.split(value, of_one)


@operation("each", split=1)
def _each(context: Context, function: tree.Expr, items: tree.Expr) -> tree.Expr:
    """`tuple(map(function, items))`, in which the items of a record stay apart."""
    if not is_fixed_tuple(kind_of(items)):
        return context.helper("_mapped", function, items)
    parts = enumerate(context.fields(items))
    return context.tuple(
        [context.at_own_site(number, partial(call, context, function, [part])) for number, part in parts]
    )


@operation("entries", split=0)
def _entries(context: Context, named: tree.Expr) -> tree.Expr:
    """The library's `**named`, as a tuple of pairs."""
    if kind_of(named) == DICT:  # The call had a `**` of its own.
        return context.helper("_pairs_of", named)
    return context.tuple([entry(context, name, context.field(named, name)) for name in abstract_of(named).slots])


@operation("is_written_as")
def _is_written_as(context: Context, index: tree.Const, choices: tree.Const) -> tree.Expr:
    """Whether an argument of the user's call is a literal, and prints as one of some words."""
    node = context.at.node if context.at else None
    given = [*node.args, *(each.value for each in node.keywords)] if isinstance(node, ast.Call) else []
    written = given[int(index.value or 0)] if given else None
    return literal(isinstance(written, ast.Constant) and str(written.value) in str(choices.value).split())


@operation("positions", split=0)
def _positions(context: Context, pools: tree.Expr, name: tree.Const) -> tree.Expr:
    """`(0, 1, ...)`, as long as the tuples that a function of itertools gives, or None if the user's call does not say.

    The length is the argument called `name`, times the count of `pools`. If there are none, it is the second argument.
    """
    node, caller = context.at and context.at.node, context.instantiation.caller
    if not isinstance(node, ast.Call) or not caller or caller.code.is_library or _is_spread(node):
        return literal(None)
    given = [each.value for each in node.keywords if each.arg == name.value]
    if NONE in pools.type:
        given, times = [*given, *node.args[1:], ast.Constant(None)], 1
    else:
        given, times = [*given, ast.Constant(1)], len(node.args)
    count = given[0].value if isinstance(given[0], ast.Constant) else None
    if type(count) is not int or not 0 < count * times <= MOST_POSITIONS:
        return literal(None)
    return context.tuple([literal(position) for position in range(count * times)])


def _is_spread(node: ast.Call) -> bool:
    return any(isinstance(each, ast.Starred) for each in node.args) or any(not each.arg for each in node.keywords)


@operation("by_kinds")
def _by_kinds(context: Context, function: tree.Expr, *values: tree.Expr) -> tree.Expr:
    """Call one of the library's functions with one kind of each value, so that all its tests of them are settled."""
    return once(values, lambda loads: for_each_kind(context, loads, lambda *each: call(context, function, [*each])))


@operation("example")
def _example(context: Context, items: tree.Expr) -> tree.Expr:
    """Some value of the type of a param's items."""
    (kind,) = abstract_of(items).slot(ITEM).type
    return literal(EXAMPLES[kind.name])


@operation("are_scalars")
def _are_scalars(context: Context, values: tree.Expr) -> tree.Expr:
    """Whether a tuple is sure to hold some ints, floats and strings, and nothing else."""
    slots = [slot for abstract in values.type.values() for slot in abstract.slots.values()]
    kinds = {kind for slot in slots for kind in context.read(slot)}
    return literal(bool(kinds) and kinds <= {INT, FLOAT, STR} and all(each.slots for each in values.type.values()))


@operation("shown_as_copy")
def _shown_as_copy(context: Context, values: tree.Expr) -> tree.Expr:
    """Python fills in a computed template from copies, so showing one must change nothing."""
    kinds = {each.kind for each in abstracts_within([values.type], context.read) if is_instance(each.kind)}
    modules = {each.name: each for each in context.solver.environment.spec.all_modules}
    for cls in (each for kind in kinds for each in kind.meaning.ancestors if each.source and each.module in modules):
        if _changes_when_shown(cls.source, modules[cls.module]):
            return context.unsupported(f"a computed template is not compiled for {cls.name}, which changes when shown")
    return values


def _changes_when_shown(cls: ast.ClassDef, module: Module) -> bool:
    defs = [each for each in (*module.statements, *cls.body) if isinstance(each, ast.FunctionDef)]

    def named_by(function: ast.FunctionDef) -> list[ast.FunctionDef]:
        words = {getattr(each, "id", None) or getattr(each, "attr", None) for each in ast.walk(function)}
        return [each for each in defs if each.name in words]

    return bool(changing_lines(reachable((each for each in defs if each.name in SHOWING), named_by), module))


@operation("is_fixed")
def _is_fixed(context: Context, value: tree.Expr) -> tree.Expr:
    return is_among(value, filter(is_fixed_tuple, value.type))


@operation("text", split=0)
def _text(context: Context, value: tree.Expr, mistake: tree.Const) -> tree.Expr:
    """The plain value of a str. Anything else raises what the mistake does."""
    if kind_of(value) == PYTHON:
        return context.helper("_str_of", value)
    is_text = class_of(context, kind_of(value)).descends_from("str")
    return held_container(context, value) if is_text else fault(context, str(mistake.value), value)


@operation("holds_only")
def _holds_only(context: Context, items: tree.Expr, names: tree.Const) -> tree.Expr:
    """Whether each item is of one of the built-in classes that are named, and not of a subclass."""
    slots = [slot for each in items.type.values() for slot in each.slots.values()]
    kinds = {kind for slot in slots for kind in context.read(slot)}
    return literal(all(not kind.lineage and kind.name in str(names.value).split() for kind in kinds))


@operation("container")
def _container(context: Context, value: tree.Expr) -> tree.Expr:
    return held_container(context, value)
