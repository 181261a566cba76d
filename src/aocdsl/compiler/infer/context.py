"""The context of one pass over one function: what is known at this point, and ways to build typed nodes.

An expression whose type is empty gives no value: it raises, declines, or calls something whose result is not known yet.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from ..lower import core
from ..typed import nodes as ir
from ..typed.types import (  # fmt: skip
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    SLOT_NAMES,
    STR,
    UNSET,
    Atom,
    Kind,
    Slot,
    Type,
    among,
    join,
    of,
    plain,
    tuple_kind,
)
from .solver import Instantiation

Handler = TypeVar("Handler", bound=Callable[..., Any])
Known = dict[ir.Variable, frozenset[Kind]]  # The locals that are narrower here than their slots.
RULES: dict[type | str, Callable[..., Any]] = {}
LITERAL_TYPES = {type_: plain(kind) for type_, kind in {bool: BOOL, int: INT, float: FLOAT, str: STR}.items()}
TRUTH, NOTHING = LITERAL_TYPES[bool], plain(NONE)


def infers(kind: type) -> Callable[[Handler], Handler]:
    """Register the rule for a kind of core node. It is given a context and the node."""
    return lambda handler: RULES.setdefault(kind, handler)  # type: ignore[return-value]


def operation(name: str) -> Callable[[Handler], Handler]:
    """Register the rule for an `Op`. It is given a context, the `Op`'s detail, and its typed arguments."""
    return lambda handler: RULES.setdefault(name, handler)  # type: ignore[return-value]


class Context:
    def __init__(self, instantiation: Instantiation, call_helper: Callable[..., ir.Expr]) -> None:
        self._call_helper = call_helper
        self.instantiation, self.solver, self.function = instantiation, instantiation.solver, instantiation.function
        self.known: Known | None = {}  # None where no path leads.
        self.leaving: dict[ir.Label, Known | None] = {}  # What is known at the jumps out of each open block.
        self.site: Hashable = None  # What tells the calls and the new containers of this function apart.
        self.at = instantiation.call_site  # The user's code to report, if something is unsupported.
        self.is_tentative = instantiation.is_tentative
        self.discarded: core.Expr | None = None  # The expression of the current statement, whose value is unused.

    def value(self, node: core.Expr) -> ir.Expr:
        self.solver.spend(1)
        value: ir.Expr = RULES[type(node)](self, node)
        if not value.type:
            self.known = None
        return value

    def block(self, nodes: list[core.Stmt]) -> list[ir.Stmt]:
        typed: list[ir.Stmt] = []
        for node in nodes:
            if self.known is not None:
                typed += RULES[type(node)](self, node)
        return typed

    def with_operands(
        self, node: core.Op | core.Call, operands: list[core.Expr], go_on: Callable[[list[ir.Expr]], ir.Expr]
    ) -> ir.Expr:
        values: list[ir.Expr] = []
        for operand in operands:
            values.append(self.value(operand))
            if not values[-1].type:
                return after(values[:-1], values[-1])
        self.site, self.at = node, node.at or self.instantiation.call_site
        return go_on(values)

    def helper(self, name: str, *values: ir.Expr) -> ir.Expr:
        """Call one of the library's built-ins."""
        return self._call_helper(self, name, list(values), [""] * len(values))

    def read(self, slot: Slot) -> Type:
        """A slot's type so far. This function is inferred again if that widens."""
        return slot.read(self.instantiation.wake)

    def new_atom(self, kind: Kind, names: Iterable[str] = ()) -> Atom:
        """The atom of what is made at the current site, which is the same one on every pass."""
        key = self.site, kind
        if key not in self.instantiation.made:
            self.instantiation.made[key] = Atom(kind, SLOT_NAMES.get(kind.form, names))
        return self.instantiation.made[key]  # type: ignore[no-any-return]

    def make(self, kind: Kind, names: Sequence[str], values: Sequence[ir.Expr]) -> ir.Expr:
        atom = self.new_atom(kind, names)
        for name, value in zip(names, values, strict=True):
            atom.slot(name).admit(value.type)
        return stopped(values) or ir.Make(of(atom), list(values))

    def tuple(self, values: Sequence[ir.Expr]) -> ir.Expr:
        return self.make(tuple_kind(len(values)), [*map(str, range(len(values)))], values)

    def field(self, owner: ir.Expr, name: str) -> ir.Expr:
        return ir.Field(self.read(atom_of(owner).slot(name)), owner, name)

    def at_own_site(self, key: Hashable, work: Callable[[], ir.Expr]) -> ir.Expr:
        """Give some work a site of its own, so that its containers and calls keep their own types."""
        site, self.site = self.site, (self.site, key)
        value, self.site = work(), site
        return value

    def tentatively(self, key: Hashable, work: Callable[[], ir.Expr]) -> ir.Expr:
        """As `at_own_site`, for one of several cases that the run may well never meet."""
        was_tentative, self.is_tentative = self.is_tentative, True
        value, self.is_tentative = self.at_own_site(key, work), was_tentative
        return value

    def unsupported(self, reason: str) -> ir.Expr:
        """For what Python can do and the compiler cannot. It is refused at load, unless the run may never get here."""
        place = self.at.place_of(self.at.node) if self.at and not self.is_tentative else None
        return ir.Decline(NEVER, reason, place)

    def split(self, value: ir.Expr, each: Callable[[ir.Expr], ir.Expr]) -> ir.Expr:
        """Do something for each kind that a value may have. Whatever else `each` uses must be safe to repeat."""
        if len(value.type) <= 1:
            return each(value) if value.type else value

        def branches(load: ir.Expr) -> ir.Expr:
            self.solver.spend(len(load.type) + len(load.type) ** 2 // 20)  # Each arm's test looks at all the kinds.
            was_tentative = self.is_tentative
            self.is_tentative |= len(load.type.keys() - {NONE, UNSET}) > 1
            arms = [(kind, each(narrowed(load, [kind]))) for kind in load.type]
            self.is_tentative = was_tentative
            arms.sort(key=lambda arm: isinstance(arm[1], ir.Decline))
            count = sum(not isinstance(arm, ir.Decline) for _, arm in arms)
            refusals = [arm for _, arm in arms[count:]]
            result = next((arm for arm in refusals if getattr(arm, "place", None)), arms[-1][1])
            if count == 1:
                return ir.Inline(
                    arms[0][1].type, [ir.If(is_among(load, [arms[0][0]]), [], [ir.Evaluate(result)])], arms[0][1]
                )
            for kind, arm in reversed(arms[: min(count, len(arms) - 1)]):
                result = choose(is_among(load, [kind]), arm, result)
            return result

        return once([value], lambda loads: branches(loads[0]))

    def require_set(self, value: ir.Expr, otherwise: Callable[[], ir.Expr] | None = None) -> ir.Expr:
        """A variable's or a field's value, with a test that it is set. If it is not, `otherwise` gives one."""
        if UNSET not in value.type:
            return value

        def check(loads: list[ir.Expr]) -> ir.Expr:
            missing = otherwise() if otherwise else decline("a variable or a field is read before it is set")
            present = narrowed(loads[0], value.type.keys() - {UNSET})
            if missing.type or not present.type:
                return choose(is_among(loads[0], [UNSET]), missing, present)
            return ir.Inline(present.type, [ir.If(is_among(loads[0], [UNSET]), [ir.Evaluate(missing)], [])], present)

        return once([value], check)


def literal(value: int | float | str | Kind | None) -> ir.Expr:
    if isinstance(value, Kind):
        return ir.Make(plain(value), []) if value.form == "record" else ir.Const(plain(value))
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return decline("an integer needs more than 64 bits")
    return ir.Const(NOTHING if value is None else LITERAL_TYPES[type(value)], value)


def decline(reason: str) -> ir.Expr:
    """Hand the run to the VM if it gets here, mostly so that Python can word an error."""
    return ir.Decline(NEVER, reason)


def kind_of(value: ir.Expr) -> Kind:
    (kind,) = value.type
    return kind


def atom_of(value: ir.Expr) -> Atom:
    (atom,) = value.type.values()
    return atom


def is_simple(value: ir.Expr) -> bool:
    """Whether it may be evaluated at any time within its expression, or not at all."""
    if isinstance(value, ir.Load):
        return value.variable.storage in ("local", "alias") and not value.variable.is_volatile
    return isinstance(value, ir.Const)


def once(values: Sequence[ir.Expr], go_on: Callable[[list[ir.Expr]], ir.Expr]) -> ir.Expr:
    """Evaluate some values in order, for use in any order and any number of times."""
    if stop := stopped(values):
        return stop
    aliases = [None if is_simple(each) else ir.Variable("", "alias", Slot(each.type)) for each in values]
    result = go_on([ir.Load(each.type, alias) if alias else each for each, alias in zip(values, aliases, strict=True)])
    for value, alias in reversed([*zip(values, aliases, strict=True)]):
        result = ir.Let(result.type, alias, value, result) if alias else result
    return result


def stopped(values: Sequence[ir.Expr]) -> ir.Expr | None:
    """If one of some operands gives no value, an expression that evaluates them up to that one."""
    index = next((index for index, value in enumerate(values) if not value.type), None)
    return None if index is None else after(values[:index], values[index])


def after(first: Sequence[ir.Expr], value: ir.Expr) -> ir.Expr:
    """Evaluate some expressions for their effects, and then give a value."""
    steps: list[ir.Stmt] = [ir.Evaluate(each) for each in first if not is_simple(each)]
    return ir.Inline(value.type, steps, value) if steps else value


def narrowed(load: ir.Expr, kinds: Iterable[Kind]) -> ir.Expr:
    return ir.Load(among(load.type, kinds), load.variable) if isinstance(load, ir.Load) else load


def is_among(value: ir.Expr, kinds: Iterable[Kind]) -> ir.Expr:
    """Test whether a value has one of some kinds. The test is a constant if its type settles that."""
    possible = tuple(among(value.type, kinds))
    if 0 < len(possible) < len(value.type):
        return ir.Is(TRUTH, value, possible)
    return after([value], literal(bool(possible))) if value.type else value


def choose(condition: ir.Expr, then: ir.Expr, otherwise: ir.Expr) -> ir.Expr:
    if isinstance(condition, ir.Const):
        return then if condition.value else otherwise
    return ir.Choose(join(then.type, otherwise.type), condition, then, otherwise) if condition.type else condition


def negation(test: ir.Expr) -> ir.Expr:
    return choose(test, literal(False), literal(True))


def joined(one: Known | None, other: Known | None) -> Known | None:
    """What is known where two paths join."""
    if one is None or other is None:
        return other if one is None else one
    return {variable: kinds | other[variable] for variable, kinds in one.items() if variable in other}
