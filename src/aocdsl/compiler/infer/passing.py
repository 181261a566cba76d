"""Passing a call's arguments to a function's code: keywords and defaults."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..lower import core
from ..typed import nodes as tree
from ..typed.types import TUPLE
from .arguments import bind
from .context import Context, choose, literal, once, stopped
from .faults import arguments, signature_of, wrong_arguments
from .primitives import call_instantiation
from .python import made_here
from .spreading import Continuation, Spreader, Surplus, Values, dict_of, keywords_of

MOST_GATHERED_APART = 24  # More go on the heap, or a function that wraps itself would make ever longer records.


def call_code(
    context: Context, code: core.Code, values: Values, keywords: Sequence[str], closure: tree.Expr | None = None
) -> tree.Expr:
    held = [closure] if closure and code.held else []

    def arranged(loads: Values, names: Sequence[str], surplus: Surplus) -> tree.Expr:
        if "named" in surplus:
            return _with_entries(context, code, loads, names, surplus, arranged, closure)
        if not (bound := bind(code.params, loads, names)):
            return wrong_arguments(context, code, names)
        context.solver.spend(len(loads))
        args = list(held)
        for param in code.params:
            if param.mode == "*":
                gather = context.tuple if len(bound.rest) <= MOST_GATHERED_APART else partial(context.sequence, TUPLE)
                args.append(surplus.get("*") or context.at_own_site(code, partial(gather, bound.rest)))
            elif param.mode == "**":
                collect = keywords_of if code.is_library else dict_of
                named = surplus.get("**") or collect(context, bound.named_rest)
                args.append(named if code.is_library else made_here(context, named))
            elif param.name in bound.given:
                args.append(bound.given[param.name])
            else:
                args.append(default_of(context, closure, param))
        return stopped(args) or call_instantiation(context, code, args)

    is_plain = not any(keywords) and all(each.mode in ("positional", "either") for each in code.params)
    if is_plain and len(values) == len(code.params):
        return stopped(values) or call_instantiation(context, code, [*held, *values])
    if "*" in keywords or "**" in keywords:
        return Spreader(context, code, signature_of(code), arranged).pass_on(values, keywords, {})
    return once(values, lambda loads: arranged(loads, keywords, {}))


def default_of(context: Context, closure: tree.Expr | None, param: core.Param) -> tree.Expr:
    if isinstance(param.default, core.Const):
        return literal(param.default.value)
    assert param.default and closure
    return context.field(closure, param.default)


def _with_entries(
    context: Context,
    code: core.Code,
    values: Values,
    keywords: Sequence[str],
    surplus: Surplus,
    go_on: Continuation,
    closure: tree.Expr | None,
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
        otherwise = default_of(context, closure, param) if param.default else misfit()
        return choose(is_given, context.helper("_at_key", entries, name), otherwise)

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
