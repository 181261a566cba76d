"""Passing a call's arguments to a function's code: keywords, defaults, `*items` and `**entries`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..lower import core
from ..typed import nodes as tree
from ..typed.types import DICT, TUPLE, Kind
from .arguments import bind
from .classes import is_fixed_tuple
from .context import Context, abstract_of, after, choose, decline, kind_of, literal, once, stopped
from .faults import arguments, fault, is_iterable, signature_of, wrong_arguments
from .primitives import call_instantiation

KEYWORDS = "keywords"
MOST_PRIMITIVE_ARGUMENTS = 4
MOST_GATHERED_APART = 24  # More go on the heap, or a function that wraps itself would make ever longer records.
Values = list[tree.Expr]
# What is passed on whole: under "*" and "**" for those params, and under "named" a dict that fills the open params.
Surplus = dict[str, tree.Expr]
Continuation = Callable[[Values, Sequence[str], Surplus], tree.Expr]


def call_code(
    context: Context, code: core.Code, values: Values, keywords: Sequence[str], closure: tree.Expr | None = None
) -> tree.Expr:
    held = [closure] if closure and code.held else []

    def default_of(param: core.Param) -> tree.Expr:
        if isinstance(param.default, core.Const):
            return literal(param.default.value)
        assert param.default and closure
        return context.field(closure, param.default)

    def arranged(loads: Values, names: Sequence[str], surplus: Surplus) -> tree.Expr:
        if "named" in surplus:
            return _with_entries(context, code, loads, names, surplus, arranged, default_of)
        if not (bound := bind(code.params, loads, names)):
            if code.is_library:
                return context.unsupported(f"{code.name}() is not compiled with these arguments")
            return wrong_arguments(context, code, names)
        context.solver.spend(len(loads))
        args = list(held)
        for param in code.params:
            if param.mode == "*":
                gather = context.tuple if len(bound.rest) <= MOST_GATHERED_APART else partial(context.sequence, TUPLE)
                args.append(surplus.get("*") or context.at_own_site(code, partial(gather, bound.rest)))
            elif param.mode == "**":
                collect = _keywords_of if code.is_library else _dict_of
                args.append(surplus.get("**") or collect(context, bound.named_rest))
            elif param.name in bound.given:
                args.append(bound.given[param.name])
            else:
                args.append(default_of(param))
        return stopped(args) or call_instantiation(context, code, args)

    is_plain = not any(keywords) and all(each.mode in ("positional", "either") for each in code.params)
    if is_plain and len(values) == len(code.params):
        return stopped(values) or call_instantiation(context, code, [*held, *values])
    return once(values, lambda loads: spread(context, code, loads, keywords, arranged, {}))


def _with_entries(
    context: Context,
    code: core.Code,
    values: Values,
    keywords: Sequence[str],
    surplus: Surplus,
    go_on: Continuation,
    default_of: Callable[[core.Param], tree.Expr],
) -> tree.Expr:
    """Fill the params that are still open from a dict, and give what is left of it to the function's own `**`."""
    entries, others = surplus["named"], {key: value for key, value in surplus.items() if key != "named"}
    filled = [each for each in code.params if each.mode in ("positional", "either")][: list(keywords).count("")]
    by_name = [each for each in code.params if each.mode in ("either", "keyword")]
    unfilled = [each for each in by_name if each not in filled and each.name not in keywords]

    def misfit() -> tree.Expr:
        return context.helper("_raise_for_call", literal(signature_of(code)), literal(arguments(keywords)), entries)

    def given(param: core.Param) -> tree.Expr:
        name = literal(param.name)
        is_given = context.helper("_has_key", entries, name)
        return choose(
            is_given, context.helper("_at_key", entries, name), default_of(param) if param.default else misfit()
        )

    def passed(kept: Values) -> tree.Expr:
        names = [*keywords, *(each.name for each in unfilled)]
        if not any(each.mode == "**" for each in code.params):
            return choose(context.helper("_has_keys", kept[0]), misfit(), go_on([*values, *kept[1:]], names, others))
        is_twice = context.helper("_has_any_key", kept[0], taken[1])
        return choose(is_twice, misfit(), go_on([*values, *kept[1:]], names, others | {"**": kept[0]}))

    taken = [
        context.at_own_site(each, partial(context.tuple, [literal(param.name) for param in params]))
        for each, params in enumerate((unfilled, by_name))
    ]
    rest = context.helper("_named_rest", entries, taken[0])
    return once([rest, *(context.at_own_site(each.name, partial(given, each)) for each in unfilled)], passed)


def _keywords_of(context: Context, entries: dict[str, tree.Expr]) -> tree.Expr:
    """The library's `**named` is a record, which keeps each value's type and can be passed on at no cost."""
    return context.make(Kind(KEYWORDS, "record", " ".join(entries)), list(entries), list(entries.values()))


def _dict_of(context: Context, entries: dict[str, tree.Expr]) -> tree.Expr:
    def filled(loads: Values) -> tree.Expr:
        pairs = (entry(context, key, value) for key, value in entries.items())
        return after([context.helper("_add_entry", loads[0], pair) for pair in pairs], loads[0])

    return once([context.make(DICT, [], [])], filled)


def entry(context: Context, key: str, value: tree.Expr) -> tree.Expr:
    return context.at_own_site(key, partial(context.tuple, [literal(key), value]))


def spread(
    context: Context,
    code: core.Code | None,
    values: Values,
    keywords: Sequence[str],
    go_on: Continuation,
    surplus: Surplus,
) -> tree.Expr:
    """Turn `*items` and `**entries` into plain arguments. What a function gathers again is passed on whole."""
    index = next((index for index, keyword in enumerate(keywords) if keyword in ("*", "**")), None)
    if index is None:
        return go_on(values, keywords, surplus)
    params = code.params if code else []
    modes, others = [param.mode for param in params], [*keywords[:index], *keywords[index + 1 :]]

    def again(loads: Values, names: Sequence[str], more: Surplus) -> tree.Expr:
        return spread(context, code, loads, names, go_on, surplus | more)

    def replaced(loads: Values, items: Values, more: Surplus) -> tree.Expr:
        names = [*keywords[:index], *[""] * len(items), *keywords[index + 1 :]]
        return once(items, lambda parts: again([*loads[:index], *parts, *loads[index + 1 :]], names, more))

    def starred(loads: Values, items: tree.Expr) -> tree.Expr:
        if is_fixed_tuple(kind_of(items)):
            return replaced(loads, context.fields(items), {})
        if code and not is_iterable(context, kind_of(items)) and (signature := signature_of(code)):
            return fault(context, f"{signature}\nf({arguments(keywords[:index])}*a)", items)
        open_params = [each for each in params if each.mode in ("positional", "either") and each.name not in others]
        count = (len(open_params) if code else MOST_PRIMITIVE_ARGUMENTS) - others.count("")
        if "*" in others or ("*" in modes and "" in keywords[index:]):
            following = loads[index + 1] if keywords[index + 1] else context.tuple([loads[index + 1]])
            joined = context.at_own_site(len(loads), lambda: context.helper("_joined", items, following))
            fewer = [*loads[:index], joined, *loads[index + 2 :]], [*keywords[: index + 1], *keywords[index + 2 :]]
            return once(fewer[0], lambda kept: again(kept, fewer[1], {}))

        optional = len(open_params) if "**" in others else sum(each.default is not None for each in open_params)
        optional = optional if code else MOST_PRIMITIVE_ARGUMENTS

        def by_length(kept: Values) -> tree.Expr:
            if code and "**" not in others and (signature := signature_of(code)):
                given = literal(signature), literal(arguments(others))
                result = context.helper("_raise_for_count", *given, context.helper("len", kept[0]))
            else:
                result = decline("a call with * leaves some arguments out, or has too many")
            for length in range(max(count - optional, 0), count + 1):
                parts = [context.helper("_item", kept[0], literal(i)) for i in range(length)]
                fits = context.helper("_has_length", kept[0], literal(length))
                result = choose(fits, context.tentatively(length, partial(replaced, loads, parts, {})), result)
            return result

        def with_surplus(kept: Values) -> tree.Expr:
            assert code
            plain = context.tuple(loads[index + min(count, 0) : index])  # These are gathered too.
            call = literal(signature_of(code)), literal(arguments(others))
            return once([context.helper("_gathered", plain, kept[0], literal(max(count, 0)), *call)], passed)

        def passed(kept: Values) -> tree.Expr:
            parts = [context.helper("_item", context.field(kept[0], "0"), literal(i)) for i in range(count)]
            return replaced(loads, parts, {"*": context.field(kept[0], "1")})

        def either(kept: Values) -> tree.Expr:
            return choose(context.helper("_is_longer", kept[0], literal(count)), with_surplus(kept), by_length(kept))

        if "*" in modes and not (optional and count > 0):
            return with_surplus([items])
        return once([context.helper("_joined", items, context.tuple([]))], either if "*" in modes else by_length)

    def overridden(loads: Values, named: tree.Expr) -> tree.Expr:
        """Among the library's keywords the later wins, as it does in a `partial`."""
        later = list(abstract_of(named).slots)
        before = [at for at in range(index) if keywords[at] not in later]
        parts = [*(loads[at] for at in before), *context.fields(named), *loads[index + 1 :]]
        names = [*(keywords[at] for at in before), *later, *keywords[index + 1 :]]
        return once(parts, lambda kept: again(kept, names, {}))

    def entries(loads: Values) -> tree.Expr:
        if any(kind.name == KEYWORDS for kind in loads[index].type):
            return context.split(loads[index], partial(overridden, loads))
        taken = [each.name for each in params if each.mode in ("either", "keyword")]
        is_taken_whole = "**" not in modes or (code and not code.is_library and {*others} <= {"", *taken})
        if code and is_taken_whole and "**" not in others and "named" not in surplus:
            return replaced(loads, [], {"named": loads[index]})
        return after([context.helper("_require_empty", loads[index])], replaced(loads, [], {}))

    if keywords[index] == "**":
        return once(values, entries)
    return once(values, lambda loads: context.split(loads[index], lambda one: starred(loads, one)))
