"""Turning a call's `*items` and `**entries` into plain arguments.

    f(*pair)        f(pair[0], pair[1]), since the length of the tuple is known
    f(*row)         a test of the length of `row`, and a call for each that `f` takes
    f(**a, **b)     one dict, from which `passing.py` fills the open parameters

What the function gathers again, in its own `*` or `**`, is passed on whole.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ..lower import core
from ..typed import nodes as tree
from ..typed.types import DICT, KEY, Kind
from .classes import is_fixed_tuple
from .context import Context, abstract_of, after, choose, kind_of, literal, once
from .faults import arguments, fault, is_iterable

KEYWORDS = "keywords"
MOST_PRIMITIVE_ARGUMENTS = 4
Values = list[tree.Expr]
# What is passed on whole: under "*" and "**" for those params, and under "named" a dict that fills the open params.
Surplus = dict[str, tree.Expr]
Continuation = Callable[[Values, Sequence[str], Surplus], tree.Expr]


class Call(NamedTuple):
    """Arguments that have been evaluated, of which the one `at` this index is the next to be spread."""

    values: Values
    keywords: Sequence[str]
    surplus: Surplus
    at: int

    @property
    def others(self) -> list[str]:
        return [*self.keywords[: self.at], *self.keywords[self.at + 1 :]]


class Spreader:
    def __init__(self, context: Context, code: core.Code | None, signature: str, go_on: Continuation) -> None:
        """A primitive has no `code`. The `signature` is from `faults.py`, for the words of an error."""
        self._context, self._code, self._signature, self._go_on = context, code, signature, go_on
        self._params = code.params if code else []
        self._modes = [param.mode for param in self._params]

    def pass_on(self, values: Values, keywords: Sequence[str], surplus: Surplus) -> tree.Expr:
        index = next((index for index, keyword in enumerate(keywords) if keyword in ("*", "**")), None)

        def evaluated(loads: Values) -> tree.Expr:
            if index is None:
                return self._go_on(loads, keywords, surplus)
            call = Call(loads, keywords, surplus, index)
            if keywords[index] == "**":
                return self._entries(call)
            return self._context.split(loads[index], partial(self._items, call))

        return once(values, evaluated)

    def _replaced(self, call: Call, items: Values, **surplus: tree.Expr) -> tree.Expr:
        values, keywords, _, index = call
        names = [*keywords[:index], *[""] * len(items), *keywords[index + 1 :]]
        return self.pass_on([*values[:index], *items, *values[index + 1 :]], names, call.surplus | surplus)

    def _items(self, call: Call, items: tree.Expr) -> tree.Expr:
        context, gathers = self._context, "*" in self._modes
        if is_fixed_tuple(kind_of(items)):
            return self._replaced(call, context.fields(items))
        if not is_iterable(context, kind_of(items)):
            return fault(context, f"{self._signature}\nf({arguments(call.keywords[: call.at])}*a)", items)
        if "*" in call.others or (gathers and "" in call.keywords[call.at :]):
            return self._joined_to_next(call, items)
        fewest, most = self._lengths(call.others)
        if gathers and (fewest == most or most <= 0):
            return self._with_surplus(call, items, most)

        def listed(kept: Values) -> tree.Expr:
            if not gathers:
                return self._by_length(call, kept[0], fewest, most)
            is_longer = context.helper("_is_longer", kept[0], literal(most))
            return choose(
                is_longer, self._with_surplus(call, kept[0], most), self._by_length(call, kept[0], fewest, most)
            )

        return once([context.helper("_joined", items, context.tuple([]))], listed)

    def _lengths(self, others: list[str]) -> tuple[int, int]:
        """The fewest and the most items that the parameters take, beside the other arguments."""
        if not self._code:
            return 0, MOST_PRIMITIVE_ARGUMENTS - others.count("")
        unnamed = [each for each in self._params if each.mode in ("positional", "either") and each.name not in others]
        most = len(unnamed) - others.count("")
        return most - sum("**" in others or each.default is not None for each in unnamed), most

    def _joined_to_next(self, call: Call, items: tree.Expr) -> tree.Expr:
        context, (values, keywords, surplus, index) = self._context, call
        following = values[index + 1] if keywords[index + 1] else context.tuple([values[index + 1]])
        joined = context.at_own_site(len(values), lambda: context.helper("_joined", items, following))
        names = [*keywords[: index + 1], *keywords[index + 2 :]]
        return self.pass_on([*values[:index], joined, *values[index + 2 :]], names, surplus)

    def _by_length(self, call: Call, items: tree.Expr, fewest: int, most: int) -> tree.Expr:
        context = self._context
        result = context.helper("_raise_for_count", *self._described(call), context.helper("len", items))
        for length in range(max(fewest, 0), most + 1):
            fits = context.helper("_has_length", items, literal(length))
            spread = partial(self._replaced, call, self._first(items, length))
            result = choose(fits, context.at_own_site(length, spread), result)
        return result

    def _with_surplus(self, call: Call, items: tree.Expr, count: int) -> tree.Expr:
        """With a negative count, as many of the plain arguments are gathered too."""
        context = self._context

        def passed(kept: Values) -> tree.Expr:
            listed, rest = context.fields(kept[0])
            return self._replaced(call, self._first(listed, count), **{"*": rest})

        plain = context.tuple(call.values[call.at + min(count, 0) : call.at])
        return once([context.helper("_gathered", plain, items, literal(max(count, 0)), *self._described(call))], passed)

    def _first(self, items: tree.Expr, count: int) -> Values:
        return [self._context.helper("_item", items, literal(index)) for index in range(count)]

    def _described(self, call: Call) -> Values:
        """The function and the other arguments, as code."""
        return [literal(self._signature), literal(arguments([each for each in call.others if each != "**"]))]

    def _entries(self, call: Call) -> tree.Expr:
        context, entries = self._context, call.values[call.at]
        if any(kind.name == KEYWORDS for kind in entries.type):
            return context.split(entries, partial(self._overridden, call))
        if (not self._code or self._code.is_library) and is_always_empty(context, entries):
            return self._replaced(call, [])
        if not self._code:
            return context.unsupported("this is not compiled with ** among its arguments")
        return self._merged(call)

    def _overridden(self, call: Call, named: tree.Expr) -> tree.Expr:
        """Among the library's keywords the later wins, as it does in a `partial`."""
        (values, keywords, surplus, index), later = call, list(abstract_of(named).slots)
        before = [at for at in range(index) if keywords[at] not in later]
        parts = [*(values[at] for at in before), *self._context.fields(named), *values[index + 1 :]]
        return self.pass_on(parts, [*(keywords[at] for at in before), *later, *keywords[index + 1 :]], surplus)

    def _merged(self, call: Call) -> tree.Expr:
        """Make one dict of all the `**`, and of the keywords that are gathered or may be overridden."""
        context, given = self._context, list(zip(call.values, call.keywords, strict=True))
        taken = {"", *(each.name for each in self._params if each.mode in ("either", "keyword"))}
        later_wins = context.function.is_library
        merged = None
        for at, (value, keyword) in enumerate(given):
            if keyword and (later_wins or keyword not in taken):
                more = context.at_own_site(at, partial(self._as_dict, value, keyword))
                how = literal(self._signature), literal(later_wins)
                merged = context.helper("_both_named", merged, more, *how) if merged else more
        kept = [(value, keyword) for value, keyword in given if not keyword or (keyword in taken and not later_wins)]
        values, keywords = [value for value, _ in kept], [keyword for _, keyword in kept]
        assert merged
        return once([merged], lambda loads: self._go_on(values, keywords, call.surplus | {"named": loads[0]}))

    def _as_dict(self, value: tree.Expr, keyword: str) -> tree.Expr:
        def of_one(one: tree.Expr) -> tree.Expr:
            if kind_of(one).name != KEYWORDS:
                return one
            return dict_of(self._context, dict(zip(abstract_of(one).slots, self._context.fields(one), strict=True)))

        if keyword != "**":
            return dict_of(self._context, {keyword: value})
        return self._context.split(value, of_one) if any(kind.name == KEYWORDS for kind in value.type) else value


def is_always_empty(context: Context, entries: tree.Expr) -> bool:
    return entries.type.keys() == {DICT} and not context.read(abstract_of(entries).slot(KEY))


def keywords_of(context: Context, entries: dict[str, tree.Expr]) -> tree.Expr:
    """The library's `**named` is a record, which keeps each value's type and can be passed on at no cost."""
    return context.make(Kind(KEYWORDS, "record", " ".join(entries)), list(entries), list(entries.values()))


def dict_of(context: Context, entries: dict[str, tree.Expr]) -> tree.Expr:
    def filled(loads: Values) -> tree.Expr:
        pairs = (entry(context, key, value) for key, value in entries.items())
        return after([context.helper("_add_entry", loads[0], pair) for pair in pairs], loads[0])

    return once([context.make(DICT, [], [])], filled)


def entry(context: Context, key: str, value: tree.Expr) -> tree.Expr:
    return context.at_own_site(key, partial(context.tuple, [literal(key), value]))
