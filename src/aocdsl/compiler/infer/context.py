"""The context of one pass over one function: what is known at this point, and ways to build typed nodes.

An expression whose type is empty gives no value: it raises, is declined, or calls what has no known result yet.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from ..lower import core
from ..lower.namespace import span
from ..typed import nodes as tree
from ..typed.types import (
    BUILT_IN_KINDS,
    ITEM,
    NEVER,
    NONE,
    PYTHON,
    SLOT_NAMES,
    UNSET,
    AbstractValue,
    Kind,
    Type,
    TypeVariable,
    among,
    is_dynamic,
    join,
    of,
    plain,
    tuple_kind,
)
from .solver import Instantiation, Need

Handler = TypeVar("Handler", bound=Callable[..., Any])
Known = dict[tree.Variable, frozenset[Kind]]  # The locals that are narrower here than their slots.
RULES: dict[type | str, Callable[..., Any]] = {}
LITERAL_TYPES = {type_: plain(BUILT_IN_KINDS[type_.__name__]) for type_ in (bool, int, float, str)}
TRUTH, NOTHING = LITERAL_TYPES[bool], plain(NONE)


def infers(kind: type) -> Callable[[Handler], Handler]:
    """Register the rule for a kind of core node. It is given a context and the node."""
    return lambda handler: RULES.setdefault(kind, handler)  # type: ignore[return-value]


def operation(name: str, split: int | None = None) -> Callable[[Handler], Handler]:
    """Register the rule for an `Op`. It is given a context, the `Op`'s detail if it has one, and its typed arguments.

    With `split`, it is applied through `Context.dispatch`, for each kind of the argument at that position.
    """

    def register(rule: Handler) -> Handler:
        def dispatched(context: Context, *args: Any) -> tree.Expr:
            details = [each for each in args if not isinstance(each, tree.Expr)]
            return context.dispatch(args[len(details) :], split or 0, partial(rule, context, *details))

        return cast(Handler, RULES.setdefault(name, rule if split is None else dispatched))

    return register


class Context:
    def __init__(self, instantiation: Instantiation, call_helper: Callable[..., tree.Expr]) -> None:
        self._call_helper = call_helper
        self.instantiation, self.solver, self.function = instantiation, instantiation.solver, instantiation.function
        self.known: Known | None = {}  # None where no path leads.
        self.leaving: dict[tree.Label, Known | None] = {}  # What is known at the jumps out of each open block.
        self.site: Hashable = None  # What tells the calls and the new containers of this function apart.
        self.at = instantiation.call_site  # The user's code to report, if something is unsupported.
        self.origin = instantiation.origin  # Identifies that code's operation, also when inference starts again.
        self.discarded: core.Expr | None = None  # The expression of the current statement, whose value is unused.

    def value(self, node: core.Expr) -> tree.Expr:
        self.solver.spend(1)
        value: tree.Expr = RULES[type(node)](self, node)
        self._note_line([value], node)
        if not value.type:
            self.known = None
        return value

    def block(self, nodes: list[core.Stmt]) -> list[tree.Stmt]:
        typed: list[tree.Stmt] = []
        for node in nodes:
            if self.known is not None:
                typed += (steps := RULES[type(node)](self, node))
                self._note_line(steps, node)
        return typed

    def _note_line(self, typed: Iterable[tree.Node], node: tree.Node) -> None:
        if node.line and not self.instantiation.code.is_synthesised:
            for each in typed:
                each.line = each.line or node.line

    def with_operands(
        self, node: core.Op | core.Call, operands: list[core.Expr], go_on: Callable[[list[tree.Expr]], tree.Expr]
    ) -> tree.Expr:
        values: list[tree.Expr] = []
        for operand in operands:
            values.append(self.value(operand))
            if not values[-1].type:
                return after(values[:-1], values[-1])
        self.site, self.at = node, node.at or self.instantiation.call_site
        self.origin = _origin(node, node.at) if node.at else self.instantiation.origin
        if node.at and (Need.IN_PYTHON, self.origin) in self.solver.environment.objects:
            self.solver.operands.setdefault(self.origin, []).extend(each.type for each in values)
        return go_on(values)

    def library(self, name: str, module: str = "builtins") -> Kind:
        """The kind of one of the library's functions or classes."""
        return self.solver.environment.library(module, name)

    def helper(self, name: str, *values: tree.Expr) -> tree.Expr:
        """Call one of the library's built-ins."""
        return self._call_helper(self, name, list(values), [""] * len(values))

    def read(self, slot: TypeVariable) -> Type:
        """A slot's type so far. This function is inferred again if that widens."""
        return slot.read(self.instantiation.wake)

    def new_abstract(self, kind: Kind, names: Iterable[str] = ()) -> AbstractValue:
        """The abstract value of what is made at the current site, which is the same one on every pass."""
        key = self.site, kind
        if key not in self.instantiation.made:
            self.instantiation.made[key] = AbstractValue(kind, SLOT_NAMES.get(kind.form, names))
        self.instantiation.made[key].root.origins.add(self.origin)
        return self.instantiation.made[key]  # type: ignore[no-any-return]

    def make(self, kind: Kind, names: Sequence[str], values: Sequence[tree.Expr]) -> tree.Expr:
        abstract = self.new_abstract(kind, names)
        for name, value in zip(names, values, strict=True):
            abstract.slot(name).admit(value.type)
        return stopped(values) or tree.Make(of(abstract), list(values))

    def tuple(self, values: Sequence[tree.Expr]) -> tree.Expr:
        return self.make(tuple_kind(len(values)), [*map(str, range(len(values)))], values)

    def field(self, owner: tree.Expr, name: str) -> tree.Expr:
        return tree.Field(self.read(abstract_of(owner).slot(name)), owner, name)

    def fields(self, record: tree.Expr) -> list[tree.Expr]:
        return [self.field(record, name) for name in abstract_of(record).slots]

    def sequence(self, kind: Kind, values: Sequence[tree.Expr]) -> tree.Make:
        """A list, or a tuple on the heap."""
        abstract = self.new_abstract(kind)
        for value in values:
            abstract.slot(ITEM).admit(value.type)
        return tree.Make(of(abstract), list(values))

    def at_own_site(self, key: Hashable, work: Callable[[], tree.Expr]) -> tree.Expr:
        """Give some work a site of its own, so that its containers and calls keep their own types."""
        site, self.site = self.site, (self.site, key)
        value, self.site = work(), site
        return value

    def unsupported(self, reason: str) -> tree.Expr:
        """For what Python can do and the compiler cannot. CPython does the whole operation, or else it is refused."""
        place = self.at.place_of(self.at.node) if self.at else self.solver.environment.spec.source.beginning
        refusal = tree.Decline(NEVER, reason, place)
        if self.origin:
            self.solver.refused[refusal] = self.origin
        return refusal

    def split(self, value: tree.Expr, each: Callable[[tree.Expr], tree.Expr], apart: Container[Kind] = ()) -> tree.Expr:
        """Do something for each kind that a value may have. Whatever else `each` uses must be safe to repeat.

        A scalar that Python has given is taken for a Python object again, unless its kind is to be kept `apart`.
        """
        if len(value.type) <= 1:
            return each(value) if value.type else value
        if is_dynamic(value.type) and (
            together := [kind for kind in value.type if kind not in apart and kind != PYTHON]
        ):

            def grouped(loads: list[tree.Expr]) -> tree.Expr:
                wrapped = self.helper("_as_python", narrowed(loads[0], [*together, PYTHON]))
                in_python = once([wrapped], lambda kept: each(kept[0]))
                if not (others := value.type.keys() - {*together, PYTHON}):
                    return in_python
                return choose(is_among(loads[0], others), self.split(narrowed(loads[0], others), each), in_python)

            return once([value], grouped)

        def branches(load: tree.Expr) -> tree.Expr:
            self.solver.spend(len(load.type) + len(load.type) ** 2 // 20)  # Each arm's test looks at all the kinds.
            arms = [(kind, each(narrowed(load, [kind]))) for kind in load.type]
            working = [(kind, arm) for kind, arm in arms if not isinstance(arm, tree.Decline | tree.Fault)]
            failure = _failure_among(load, arms)
            if failure and len(working) == 1:
                kind, arm = working[0]
                return tree.Inline(arm.type, [tree.If(is_among(load, [kind]), [], [tree.Evaluate(failure)])], arm)
            result = failure or working.pop()[1]
            for kind, arm in reversed(working):
                result = choose(is_among(load, [kind]), arm, result)
            return result

        return once([value], lambda loads: branches(loads[0]))

    def dispatch(
        self, values: Sequence[tree.Expr], at: int, each: Callable[..., tree.Expr], apart: Container[Kind] = ()
    ) -> tree.Expr:
        """Evaluate some values once, and pass them to `each` for each kind that one of them may have."""
        return once(
            values, lambda loads: self.split(loads[at], lambda one: each(*loads[:at], one, *loads[at + 1 :]), apart)
        )

    def require_set(self, value: tree.Expr, otherwise: Callable[[], tree.Expr]) -> tree.Expr:
        """A variable's or a field's value, with a test that it is set. If it is not, `otherwise` gives one."""
        if UNSET not in value.type:
            return value

        def check(loads: list[tree.Expr]) -> tree.Expr:
            missing = otherwise()
            present = narrowed(loads[0], value.type.keys() - {UNSET})
            if missing.type or not present.type:
                return choose(is_among(loads[0], [UNSET]), missing, present)
            test = tree.If(is_among(loads[0], [UNSET]), [tree.Evaluate(missing)], [])
            return tree.Inline(present.type, [test], present)

        return once([value], check)


def _origin(node: core.Op | core.Call, at: core.Where) -> Hashable:
    """Lowering may make several operations of one piece of the source."""
    if isinstance(node, core.Op):
        return at.module, span(at.node), node.name
    callee = node.callee.value if isinstance(node.callee, core.Const) else None
    return at.module, span(at.node), node.method or (callee.name if isinstance(callee, Kind) else "")


def _failure_among(load: tree.Expr, arms: list[tuple[Kind, tree.Expr]]) -> tree.Expr | None:
    """The arms of a split that only fail, with those that fail alike made one."""
    alike: dict[Hashable, list[tuple[Kind, tree.Expr]]] = {}
    for kind, arm in arms:
        if isinstance(arm, tree.Decline | tree.Fault):
            alike.setdefault(getattr(arm, "key", None), []).append((kind, arm))
    result = None
    for group in alike.values():
        arm = group[0][1]
        result = choose(is_among(load, [kind for kind, _ in group]), arm, result) if result else arm
    return result


def literal(value: int | float | str | Kind | None) -> tree.Expr:
    if isinstance(value, Kind):
        return tree.Make(plain(value), []) if value.form == "record" else tree.Const(plain(value))
    return tree.Const(NOTHING if value is None else LITERAL_TYPES[type(value)], value)


def unforeseen() -> tree.Expr:
    """For where no run can get. One that does has met a bug in the compiler."""
    return tree.Fault(NEVER, "unforeseen", tree.Const(NEVER))


def kind_of(value: tree.Expr) -> Kind:
    (kind,) = value.type
    return kind


def abstract_of(value: tree.Expr) -> AbstractValue:
    (abstract,) = value.type.values()
    return abstract


def is_simple(value: tree.Expr) -> bool:
    """Whether it may be evaluated at any time within its expression, or not at all."""
    if isinstance(value, tree.Load):
        return value.variable.storage in ("local", "alias") and not value.variable.is_volatile
    return isinstance(value, tree.Const)


def once(values: Sequence[tree.Expr], go_on: Callable[[list[tree.Expr]], tree.Expr]) -> tree.Expr:
    """Evaluate some values in order, for use in any order and any number of times."""
    if stop := stopped(values):
        return stop
    if all(map(is_simple, values)):
        return go_on(list(values))
    aliases = [None if is_simple(each) else tree.Variable("", "alias", TypeVariable(each.type)) for each in values]
    result = go_on(
        [tree.Load(each.type, alias) if alias else each for each, alias in zip(values, aliases, strict=True)]
    )
    for value, alias in reversed([*zip(values, aliases, strict=True)]):
        result = tree.Let(result.type, alias, value, result) if alias else result
    return result


def stopped(values: Sequence[tree.Expr]) -> tree.Expr | None:
    """If one of some operands gives no value, an expression that evaluates them up to that one."""
    for index, value in enumerate(values):
        if not value.type:
            return after(values[:index], value)
    return None


def after(first: Sequence[tree.Expr], value: tree.Expr) -> tree.Expr:
    """Evaluate some expressions for their effects, and then give a value."""
    steps: list[tree.Stmt] = [tree.Evaluate(each) for each in first if not is_simple(each)]
    return tree.Inline(value.type, steps, value) if steps else value


def narrowed(load: tree.Expr, kinds: Iterable[Kind]) -> tree.Expr:
    return tree.Load(among(load.type, kinds), load.variable) if isinstance(load, tree.Load) else load


def is_among(value: tree.Expr, kinds: Iterable[Kind]) -> tree.Expr:
    """Test whether a value has one of some kinds. The test is a constant if its type settles that."""
    possible = tuple(among(value.type, kinds))
    if 0 < len(possible) < len(value.type):
        return tree.Is(TRUTH, value, possible)
    return after([value], literal(bool(possible))) if value.type else value


def choose(condition: tree.Expr, then: tree.Expr, otherwise: tree.Expr) -> tree.Expr:
    if isinstance(condition, tree.Const):
        return then if condition.value else otherwise
    return tree.Choose(join(then.type, otherwise.type), condition, then, otherwise) if condition.type else condition


def negation(test: tree.Expr) -> tree.Expr:
    return choose(test, literal(False), literal(True))


def joined(one: Known | None, other: Known | None) -> Known | None:
    """What is known where two paths join."""
    if one is None or other is None:
        return other if one is None else one
    return {variable: kinds | other[variable] for variable, kinds in one.items() if variable in other}
