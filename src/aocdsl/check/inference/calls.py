"""Calls: of functions, of methods and of classes. Each is settled for every kind that its callee may have."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from ...ir import nodes as ir
from ...ir.program import SOURCES, Source
from ...ir.types import BOOL, DICT, FLOAT, INT, STR, UNSET, Kind, Type, join, of, plain
from .. import core
from .arguments import bind
from .classes import (
    BASE,
    BUILT_IN_KINDS,
    Method,
    class_of,
    container_of,
    is_built_in,
    is_class,
    is_fixed_tuple,
    is_instance,
    is_users,
    lacking,
    library_class,
    member_of,
)  # fmt: skip
from .context import NOTHING, Context, after, atom_of, choose, decline, kind_of, literal, once, stopped
from .rows import call_copy, has_rows, hook, may_catch, resolve

KEYWORDS = "keywords"
Values = list[ir.Expr]
TOKEN_KINDS = {"int": INT, "float": FLOAT, "str": STR}
WIDENED = {"int": (BOOL,), "float": (BOOL, INT)}


def call(context: Context, callee: ir.Expr, values: Values, keywords: Sequence[str] = ()) -> ir.Expr:
    keywords = keywords or [""] * len(values)
    return once(
        [callee, *values], lambda loads: context.split(loads[0], lambda one: _call(context, one, loads[1:], keywords))
    )


def helper(context: Context, name: str, *values: ir.Expr) -> ir.Expr:
    """Call one of the library's built-ins."""
    meaning: Any = context.world.language.library("builtins", name)
    return stopped(values) or _call(context, literal(meaning.value), list(values), [""] * len(values))


def _call(context: Context, callee: ir.Expr, values: Values, keywords: Sequence[str]) -> ir.Expr:
    kind = kind_of(callee)
    meaning = kind.meaning
    if isinstance(meaning, core.Code):
        return call_code(context, meaning, values, keywords, callee)
    if isinstance(meaning, core.Builtin):
        return _call_rows(context, meaning.spelling, values, keywords, meaning.otherwise)
    if isinstance(meaning, Method):
        bound = [context.field(callee, "self")] if kind.form == "record" else []
        if not bound and list(keywords) == ["*"]:
            return helper(context, "_on_first", callee, values[0])
        if not bound and (not values or keywords[0]):
            return context.obstacle("a method is compiled only with its object as the first argument")
        owner, *rest = *bound, *values
        owner = owner if bound else held_container(context, owner)  # As in `list.append(self, item)`.
        return method(context, owner, meaning.name, rest, keywords[1 - len(bound) :], of_class=True)
    if is_class(kind):
        return _construct(context, meaning, values, keywords)
    if kind.name == "Block" and not values:
        sources = [each.meaning for each in context.read(atom_of(callee).slot(SOURCES))]
        is_discarded = context.discarded is context.site
        run = ir.RunBlock(NOTHING if is_discarded else given_by(sources, meaning, context.read), callee, is_discarded)
        is_watched = may_catch(context, library_class(context, "RecursionError"))
        return after([helper(context, "_require_depth")], run) if is_watched else run
    return method(context, callee, "__call__", values, keywords)


def given_by(sources: Sequence[Source], conversion: str | None, read: Callable[..., Type]) -> Type:
    """The type of what some children give, once an annotation has converted it."""
    types = []
    for source in sources:
        if source.token:
            types.append(plain(TOKEN_KINDS[conversion or source.token]))
            continue
        for kind, atom in (
            read(source.action.function.result) if source.action else {} if conversion else NOTHING
        ).items():
            types.append(
                plain(TOKEN_KINDS[conversion]) if conversion and kind in WIDENED.get(conversion, ()) else of(atom)
            )
    return join(*types)


def _call_rows(
    context: Context, spelling: str, values: Values, keywords: Sequence[str], code: core.Code | None
) -> ir.Expr:
    def otherwise(loads: Values) -> ir.Expr:
        if spelling == "len" and len(loads) == 1 and any(map(is_fixed_tuple, loads[0].type)):
            return context.split(loads[0], lambda one: _length(context, one))
        if code:
            return call_code(context, code, loads, keywords)
        return after(loads, decline(f"{spelling.strip('._')}() is given the wrong arguments"))

    if any(keyword in ("*", "**") for keyword in keywords):
        return _spread(
            context, None, values, keywords, lambda loads, names: _call_rows(context, spelling, loads, names, code)
        )
    return resolve(context, spelling, values, keywords, otherwise)


def _length(context: Context, value: ir.Expr) -> ir.Expr:
    is_fixed = is_fixed_tuple(kind_of(value))
    return after([value], literal(len(atom_of(value).slots))) if is_fixed else helper(context, "len", value)


def call_code(
    context: Context, code: core.Code, values: Values, keywords: Sequence[str], closure: ir.Expr | None = None
) -> ir.Expr:
    def default_of(param: core.Param) -> ir.Expr:
        if isinstance(param.default, str) and closure:
            return context.field(closure, param.default)
        return (
            literal(param.default.value) if isinstance(param.default, core.Const) else decline("an argument is missing")
        )

    def arranged(loads: Values, names: Sequence[str], surplus: dict[str, ir.Expr]) -> ir.Expr:
        if "named" in surplus:
            return _with_entries(context, code, loads, names, surplus, arranged, default_of)
        if not (bound := bind(code.params, loads, names)):
            if code.is_library:
                return context.obstacle(f"{code.name}() is not compiled with these arguments")
            return decline(f"{code.name}() is given the wrong arguments")
        args: Values = [closure] if closure and code.held else []
        for param in code.params:
            if param.mode == "*":
                args.append(surplus.get("*") or context.apart(code, lambda: context.tuple(bound.rest)))
            elif param.mode == "**":
                args.append(
                    surplus.get("**") or (_keywords_of if code.is_library else _dict_of)(context, bound.named_rest)
                )
            elif param.name in bound.given:
                args.append(bound.given[param.name])
            else:
                args.append(default_of(param))
        return stopped(args) or call_copy(context, code, args)

    if (
        not any(keywords)
        and len(values) == len(code.params)
        and all(each.mode in ("positional", "either") for each in code.params)
    ):
        return stopped(values) or call_copy(context, code, [*([closure] if closure and code.held else []), *values])
    return once(values, lambda loads: _spread(context, code, loads, keywords, arranged, {}))


def _with_entries(
    context: Context,
    code: core.Code,
    values: Values,
    keywords: Sequence[str],
    surplus: dict[str, ir.Expr],
    go_on: Callable[[Values, Sequence[str], dict[str, ir.Expr]], ir.Expr],
    default_of: Callable[[core.Param], ir.Expr],
) -> ir.Expr:
    """Fill the params that are still open from a dict, and give what is left of it to the function's own `**`."""
    entries, others = surplus["named"], {key: value for key, value in surplus.items() if key != "named"}
    filled = [each for each in code.params if each.mode in ("positional", "either")][: list(keywords).count("")]
    by_name = [each for each in code.params if each.mode in ("either", "keyword")]
    unfilled = [each for each in by_name if each not in filled and each.name not in keywords]

    def entry(param: core.Param) -> ir.Expr:
        name = literal(param.name)
        is_given = method(context, entries, "__contains__", [name])
        return choose(is_given, method(context, entries, "__getitem__", [name]), default_of(param))

    def passed(kept: Values) -> ir.Expr:
        names = [*keywords, *(each.name for each in unfilled)]
        if not any(each.mode == "**" for each in code.params):
            return after([helper(context, "_require_empty", kept[0])], go_on([*values, *kept[1:]], names, others))
        return go_on([*values, *kept[1:]], names, others | {"**": kept[0]})

    taken = [
        context.apart(each, partial(context.tuple, [literal(param.name) for param in params]))
        for each, params in enumerate((unfilled, by_name))
    ]
    rest = helper(context, "_named_rest", entries, *taken)
    return once([rest, *(context.apart(each.name, partial(entry, each)) for each in unfilled)], passed)


def _keywords_of(context: Context, entries: dict[str, ir.Expr]) -> ir.Expr:
    """The library's `**named` is a record, which keeps each value's type and can be passed on at no cost."""
    return context.make(Kind(KEYWORDS, "record", " ".join(entries)), list(entries), list(entries.values()))


def _dict_of(context: Context, entries: dict[str, ir.Expr]) -> ir.Expr:
    def filled(loads: Values) -> ir.Expr:
        stores = [method(context, loads[0], "__setitem__", [literal(key), value]) for key, value in entries.items()]
        return after(stores, loads[0])

    return once([context.make(DICT, [], [])], filled)


def _spread(
    context: Context,
    code: core.Code | None,
    values: Values,
    keywords: Sequence[str],
    go_on: Callable[..., ir.Expr],
    *more: Any,
) -> ir.Expr:
    """Turn `*items` and `**entries` into plain arguments. What a function gathers again is passed on whole."""
    index = next((index for index, keyword in enumerate(keywords) if keyword in ("*", "**")), None)
    if index is None:
        return go_on(values, keywords, *more)
    params = code.params if code else []
    modes, others = [param.mode for param in params], [*keywords[:index], *keywords[index + 1 :]]

    def replaced(loads: Values, items: Values, surplus: dict[str, ir.Expr], given: Sequence[str] = ()) -> ir.Expr:
        names = [*keywords[:index], *(given or [""] * len(items)), *keywords[index + 1 :]]
        extra = [more[0] | surplus] if more else []
        return once(
            items,
            lambda parts: _spread(context, code, [*loads[:index], *parts, *loads[index + 1 :]], names, go_on, *extra),
        )

    def starred(loads: Values, items: ir.Expr) -> ir.Expr:
        if is_fixed_tuple(kind_of(items)):
            return replaced(loads, [context.field(items, name) for name in atom_of(items).slots], {})
        open_params = [each for each in params if each.mode in ("positional", "either") and each.name not in others]
        count = len(open_params) - others.count("")
        if not code:
            return context.obstacle("this use of * in a call is not compiled")
        if "*" in others or ("*" in modes and "" in keywords[index:]):
            following = loads[index + 1] if keywords[index + 1] else context.tuple([loads[index + 1]])
            joined = context.apart(len(loads), lambda: helper(context, "_joined", items, following))
            fewer = [*loads[:index], joined, *loads[index + 2 :]], [*keywords[: index + 1], *keywords[index + 2 :]]
            return once(fewer[0], lambda kept: _spread(context, code, kept, fewer[1], go_on, *more))

        def by_length(kept: Values) -> ir.Expr:
            optional = len(open_params) if "**" in others else sum(each.default is not None for each in open_params)
            result = decline("a call with * leaves some arguments out, or has too many")
            for length in range(max(count - optional, 0), count + 1):
                parts = [helper(context, "_item", kept[0], literal(i)) for i in range(length)]
                fits = helper(context, "_has_length", kept[0], literal(length))
                result = choose(fits, context.apart(length, partial(replaced, loads, parts, {})), result)
            return result

        if "*" not in modes:
            return once([helper(context, "_joined", items, context.tuple([]))], by_length)
        first = index + min(count, 0)  # Plain arguments from here on are gathered too.
        gathered = helper(context, "_gathered", context.tuple(loads[first:index]), items, literal(max(count, 0)))

        def passed(kept: Values) -> ir.Expr:
            parts = [helper(context, "_item", context.field(kept[0], "0"), literal(i)) for i in range(count)]
            return replaced(loads, parts, {"*": context.field(kept[0], "1")})

        return once([gathered], passed)

    def entries(loads: Values) -> ir.Expr:
        if any(kind.name == KEYWORDS for kind in loads[index].type):
            return context.split(
                loads[index],
                lambda one: replaced(
                    loads, [context.field(one, name) for name in atom_of(one).slots], {}, list(atom_of(one).slots)
                ),
            )
        taken = [each.name for each in params if each.mode in ("either", "keyword")]
        is_taken_whole = "**" not in modes or (code and not code.is_library and {*others} <= {"", *taken})
        if more and is_taken_whole and "**" not in others and "named" not in more[0]:
            return replaced(loads, [], {"named": loads[index]})
        return after([helper(context, "_require_empty", loads[index])], replaced(loads, [], {}))

    if keywords[index] == "**":
        return once(values, entries)
    return once(values, lambda loads: context.split(loads[index], lambda one: starred(loads, one)))


def method(
    context: Context, owner: ir.Expr, name: str, values: Values, keywords: Sequence[str] = (), of_class: bool = False
) -> ir.Expr:
    """`of_class` passes over a field of that name, as a method that was bound earlier does."""
    keywords = keywords or [""] * len(values)
    if len(owner.type) == 1 and has_rows(f".{name}", kind_of(owner)):
        code = getattr(class_of(context, kind_of(owner)).find(name), "code", None)
        return stopped(values) or _call_rows(context, f".{name}", [owner, *values], ["", *keywords], code)

    def on(receiver: ir.Expr, loads: Values) -> ir.Expr:
        kind = kind_of(receiver)
        if has_rows(f".{name}", kind):
            return method(context, receiver, name, loads, keywords)
        if not (of_class and is_instance(kind)) and _holds(context, receiver, name):
            return call(context, attribute(context, receiver, name), loads, keywords)
        return inherited(context, receiver, name, loads, keywords)

    return once([owner, *values], lambda loads: context.split(loads[0], lambda one: on(one, loads[1:])))


def _holds(context: Context, owner: ir.Expr, name: str) -> bool:
    """Whether a name may be the owner's own, and not its class's."""
    kind, atom = kind_of(owner), atom_of(owner)
    if name.startswith("__"):
        return is_class(kind) and kind.meaning.find(name) is not None
    if is_instance(kind):
        return bool(context.read(atom.slot(name))) if kind.form == "object" else name in atom.slots
    return is_class(kind) or hasattr(kind.meaning, "own")


def inherited(
    context: Context,
    receiver: ir.Expr,
    name: str,
    values: Values,
    keywords: Sequence[str],
    start: core.Class | None = None,
) -> ir.Expr:
    """Call what an object's class gives it. `start` is the class that `super()` was used in."""
    kind = kind_of(receiver)
    cls = kind.meaning if start and is_class(kind) else class_of(context, kind)
    member = member_of(cls, name, start)
    if not start and _added(context, cls, name):
        return call(context, attribute(context, receiver, name), values, keywords)
    if name.endswith("slice__") and is_users(cls, by_item := name.replace("slice", "item"), start):
        return inherited(
            context, receiver, by_item, [helper(context, "slice", *values[:3]), *values[3:]], keywords[2:], start
        )
    if member and member.code and member.role in ("method", "classmethod", "staticmethod"):
        first = {"method": [receiver], "classmethod": [literal(cls.own_kind)]}.get(member.role, [])
        return call_code(context, member.code, [*first, *values], [*[""] * len(first), *keywords])
    if member:
        return call(context, _member(context, receiver, name, member), values, keywords)
    if name == "__getitem__" and container_of(cls) == DICT and cls.find("__missing__"):
        return helper(context, "_value_or_missing", receiver, *values)
    if container_of(cls):
        return method(context, context.field(receiver, BASE), name, values, keywords)
    return literal(None) if name == "__init__" and not values else lacking(context, cls, name)


def _added(context: Context, cls: core.Class, name: str) -> list[ir.Variable]:
    """The variables set on a class or its ancestors from outside, which would hide what their bodies define."""
    nearer = takewhile(lambda each: not each.is_library and name not in each.members, cls.ancestors)
    return [variable for each in nearer if len(context.read((variable := each.added_variable(name)).slot)) > 1]


def held_container(context: Context, value: ir.Expr) -> ir.Expr:
    """What an instance of a subclass of list, dict or set keeps its items in. Anything else stands for itself."""
    return context.split(
        value, lambda one: context.field(one, BASE) if container_of(class_of(context, kind_of(one))) else one
    )


def has_method(context: Context, kind: Kind, name: str) -> bool:
    cls = class_of(context, kind)
    container = container_of(cls)
    return has_rows(f".{name}", container or kind) or cls.find(name) is not None


def attribute(context: Context, owner: ir.Expr, name: str, otherwise: Callable[[], ir.Expr] | None = None) -> ir.Expr:
    """Of an owner that has one kind, and is safe to repeat."""
    kind, atom = kind_of(owner), atom_of(owner)
    cls = kind.meaning if is_class(kind) else class_of(context, kind)
    member = member_of(cls, name)

    def of_class(hiding: Sequence[ir.Variable] | None = None) -> ir.Expr:
        if hiding := _added(context, cls, name) if hiding is None else hiding:
            return _variable(context, owner, hiding[0], partial(of_class, hiding[1:]))
        if member and (member.role != "method" or not is_built_in(cls)):
            return _member(context, owner, name, member)
        if has_method(
            context, BUILT_IN_KINDS[cls.name] if is_built_in(cls) else cls.kind if is_class(kind) else kind, name
        ):
            return _bound(context, owner, name)
        missing = lacking(context, cls, name)
        return otherwise() if otherwise and "no attribute" in getattr(missing, "reason", "") else missing

    if hasattr(kind.meaning, "own"):
        return named(context, kind.meaning.own(name)) or context.obstacle(f"{kind.meaning.name}.{name} is not compiled")
    if name == "__name__" and isinstance(kind.meaning, core.Class | core.Code) and not is_instance(kind):
        return literal(kind.meaning.name)
    if name == "__qualname__" and is_class(kind):
        return literal(cls.path + cls.name)
    if name == "__class__":
        return literal(class_of(context, kind).own_kind)
    if is_instance(kind) and kind.form == "record" and name in atom.slots:
        return context.field(owner, name)
    if is_instance(kind) and kind.form == "object" and not (member and member.role == "property"):
        value = context.field(owner, name)
        if value.type or (name in cls.sure_fields and not member):
            return context.assured(value, of_class)
    return of_class()


def named(context: Context, meaning: core.Const | ir.Variable | None) -> ir.Expr | None:
    if isinstance(meaning, ir.Variable):
        return context.assured(ir.Load(context.read(meaning.slot), meaning))
    return literal(meaning.value) if meaning else None


def _member(context: Context, owner: ir.Expr, name: str, member: core.Member) -> ir.Expr:
    is_own = is_class(kind_of(owner))
    if member.variable:
        return _variable(context, owner, member.variable)
    assert member.code
    if member.role == "classmethod":
        cls = kind_of(owner).meaning
        return helper(context, "_bound", literal(member.code.kind), literal(cls.own_kind))
    if is_own or member.role == "staticmethod":
        return literal(member.code.kind)
    if member.role == "method":
        return _bound(context, owner, name)
    value = call_code(context, member.code, [owner], [""])
    if member.role == "property":
        return value
    return once([value], lambda kept: after([set_field(context, owner, name, kept[0])], kept[0]))


def _variable(
    context: Context, owner: ir.Expr, variable: ir.Variable, otherwise: Callable[[], ir.Expr] | None = None
) -> ir.Expr:
    value = context.assured(ir.Load(context.read(variable.slot), variable), otherwise)
    return value if is_class(kind_of(owner)) else context.split(value, lambda one: _binding(context, one, owner))


def _binding(context: Context, value: ir.Expr, owner: ir.Expr) -> ir.Expr:
    """A function that is found in a class takes the object that it was found through."""
    kind = kind_of(value)
    is_function = isinstance(kind.meaning, core.Code) or (is_instance(kind) and kind.meaning.descends_from("_function"))
    return helper(context, "_bound", value, owner) if is_function else value


def _bound(context: Context, owner: ir.Expr, name: str) -> ir.Expr:
    if is_class(kind_of(owner)):
        return literal(Kind(f"method {name}", "nothing", Method(name)))
    return context.make(Kind(f"bound {name}", "record", Method(name)), ["self"], [owner])


def set_field(context: Context, owner: ir.Expr, name: str, value: ir.Expr) -> ir.Expr:
    slot, cls = atom_of(owner).slot(name), kind_of(owner).meaning
    context.world.fields.admit(plain(Kind(name, "nothing", cls)))
    is_sure = not isinstance(cls, core.Class) or name == BASE or name in cls.sure_fields
    slot.admit(
        value.type if is_sure or (name == "args" and cls.descends_from("BaseException")) else plain(UNSET) | value.type
    )
    return ir.Inline(NOTHING, [ir.SetField(owner, name, value)], literal(None))


def _construct(context: Context, cls: core.Class, values: Values, keywords: Sequence[str]) -> ir.Expr:
    def by_new(loads: Values) -> ir.Expr:
        if cls.is_abstract:
            return after(loads, decline(f"{cls.name} is abstract"))
        if member := member_of(cls, "__new__"):
            itself = literal(cls.own_kind)
            return call(context, _member(context, itself, "__new__", member), [itself, *loads], ["", *keywords])
        return once(
            loads,
            lambda kept: once([new_object(context, cls)], lambda made: _initialise(context, made[0], kept, keywords)),
        )

    is_plain_call = is_built_in(cls) and not {"*", "**"} & {*keywords}
    return resolve(context, cls.name, values, keywords, by_new) if is_plain_call else by_new(values)


def new_object(context: Context, cls: core.Class) -> ir.Expr:
    if is_built_in(cls):
        return context.make(BUILT_IN_KINDS[cls.name], [], [])
    is_shared = not cls.is_library or cls.descends_from("BaseException")
    atom = context.world.atom(cls.kind) if is_shared else context.new_atom(cls.kind)
    if cls.find("snapshot" if cls.is_plugin else "__snapshot__") and context.world.language.repeats:
        hook(context, atom, "snapshot")
    return ir.Make(of(atom), [])


def _initialise(context: Context, made: ir.Expr, values: Values, keywords: Sequence[str]) -> ir.Expr:
    cls = class_of(context, kind_of(made))
    steps = []
    if container := container_of(cls):
        steps.append(set_field(context, made, BASE, context.make(container, [], [])))
    if cls.descends_from("BaseException"):
        positional = [(value, keyword) for value, keyword in zip(values, keywords, strict=True) if keyword in ("", "*")]
        gather: Any = context.world.language.library("builtins", "_arguments")
        args = call_code(
            context, gather.value.meaning, [value for value, _ in positional], [each for _, each in positional]
        )
        steps.append(stopped([args]) or set_field(context, made, "args", args))
    steps.append(inherited(context, made, "__init__", values, keywords))
    return stopped(steps) or after(steps, made)
