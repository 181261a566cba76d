"""Following the paths through a function, and what each test on the way tells about its locals."""

from __future__ import annotations

from ..lower import core
from ..typed import nodes as tree
from ..typed.types import BOOL, ITEM, NONE, PYTHON, Kind, Type, among, plain
from .calls import call_helper
from .classes import class_of, is_alias, is_class, is_of
from .context import (
    NOTHING,
    RULES,
    Context,
    Known,
    abstract_of,
    after,
    choose,
    infers,
    is_among,
    is_simple,
    joined,
    literal,
    negation,
)
from .faults import no_value
from .generators import finishing, resumable
from .primitives import may_catch
from .python import is_exact_in_python, is_left_to_python, made_here, wrapped
from .solver import Instantiation

# These may end a run or an iterator without failing, so they unwind even if nothing catches them.
ENDINGS = ("_Halt", "StopIteration", "SystemExit")
# The operations that CPython can do whole, and the operand that it must then be given as a Python object.
RECEIVERS = dict.fromkeys(("attribute", "binary", "by_name", "has", "in_place", "subscript", "type", "unary"), 0)
RECEIVERS |= {"in": 1, "store": 1}
Steps = list[tree.Stmt]
Outcomes = tuple[tree.Expr, Known | None, Known | None]  # A test, and what is known where it holds and where it fails.


def infer(instantiation: Instantiation) -> None:
    """Type a function's body from what is known so far."""
    context = Context(instantiation, call_helper)
    body = context.block(instantiation.code.body.statements)
    instantiation.function.body = body if context.known is None else [*body, *_finishing(context, literal(None))]


def _finishing(context: Context, value: tree.Expr) -> Steps:
    return _evaluated(storing) if (storing := finishing(context, value)) else []


@infers(core.Const)
def _const(context: Context, node: core.Const) -> tree.Expr:
    return literal(node.value)


@infers(core.Read)
def _read(context: Context, node: core.Read) -> tree.Expr:
    variable = context.instantiation.variable(node.local)
    kinds = (context.known or {}).get(variable)
    value = tree.Load(context.read(variable.slot) if kinds is None else among(variable.slot.type, kinds), variable)
    is_global = context.function.runs_once  # As Python sees it.
    return context.require_set(value, lambda: no_value(context, variable.name, "global" if is_global else "local"))


@infers(core.Op)
def _op(context: Context, node: core.Op) -> tree.Expr:
    details = () if node.detail is None else (node.detail,)

    def go_on(values: list[tree.Expr]) -> tree.Expr:
        if context.function.is_library:
            return RULES[node.name](context, *details, *values)  # type: ignore[no-any-return]
        at = RECEIVERS.get(node.name)
        if at is not None and is_left_to_python(context, values) and is_exact_in_python(values[at]):
            if not (receiver := wrapped(context, values[at])).type:
                return after(values[:at], receiver)
            values = [*values[:at], receiver, *values[at + 1 :]]
        return made_here(context, RULES[node.name](context, *details, *values))

    return context.with_operands(node, node.args, go_on)


@infers(core.Inline)
def _inline(context: Context, node: core.Inline) -> tree.Expr:
    body = context.block(node.body)
    value = tree.Const({}) if context.known is None else context.value(node.value)
    return tree.Inline(value.type, body, value)


@infers(core.Choose)
def _choose(context: Context, node: core.Choose) -> tree.Expr:
    test, *outcomes = condition(context, node.condition)
    branches, known = [], None
    for context.known, branch in zip(outcomes, (node.then, node.otherwise), strict=True):
        branches.append(tree.Const({}) if context.known is None else context.value(branch))
        known = joined(known, context.known)
    context.known = known
    return choose(test, *branches)


def condition(context: Context, node: core.Expr) -> Outcomes:
    if context.known is None:
        return tree.Const({}), None, None
    match node:
        case core.Choose():
            test, context.known, if_false = condition(context, node.condition)
            then = condition(context, node.then)
            context.known = if_false
            otherwise = condition(context, node.otherwise)
            return choose(test, then[0], otherwise[0]), joined(then[1], otherwise[1]), joined(then[2], otherwise[2])
        case core.Inline():
            body = context.block(node.body)
            test, if_true, if_false = condition(context, node.value)
            return tree.Inline(test.type, body, test), if_true, if_false
        case core.Op("truth", [core.Choose(then=core.Const(bool()), otherwise=core.Const(bool())) as inner]):
            return condition(context, inner)
        case core.Op(
            "truth", [core.Op("is" | "binary", [core.Op("type", [value]), core.Const(Kind() as kind)]) as test]
        ) | (core.Op("is", [core.Op("type", [value]), core.Const(Kind() as kind)]) as test):
            # The library does not know which values have these classes.
            is_plain = is_class(kind) and not any(map(kind.meaning.descends_from, ("type", "_OfFunctions")))
            if is_plain and not is_alias(kind) and test.detail in (None, "eq", "ne"):
                context.solver.compare(kind)
                typed = context.value(value)
                if PYTHON in typed.type and not context.function.is_library:
                    return _outcomes(context, context.value(node))
                is_exact = is_among(typed, [each for each in typed.type if class_of(context, each) is kind.meaning])
                verdict, if_true, if_false = _outcomes(context, is_exact)
                return (negation(verdict), if_false, if_true) if test.detail == "ne" else (verdict, if_true, if_false)
    verdict, if_true, if_false = _outcomes(context, context.value(node))
    match node:
        case core.Op("truth", [core.Read(local) | core.Inline(value=core.Read(local))]) if if_true is not None:
            variable = context.instantiation.variable(local)
            if_true[variable] = if_true.get(variable, frozenset(context.read(variable.slot))) - {NONE}
    return verdict, if_true, if_false


def _outcomes(context: Context, test: tree.Expr) -> Outcomes:
    if context.known is None or not test.type:
        return test, None, None
    return test, *_narrowed_by(test, context.known)


def _narrowed_by(test: tree.Expr, known: Known | None) -> tuple[Known | None, Known | None]:
    """What is known where a test holds, and where it fails."""
    match test:
        case _ if known is None:
            return None, None
        case tree.Inline(value=last) | tree.Let(body=last):
            return _narrowed_by(last, known)
        case tree.Const():
            return (known, None) if test.value else (None, known)
        case tree.Choose(condition=tree.Is(value=tree.Load(), kinds=kinds)) if kinds == (PYTHON,):
            in_python, native = _narrowed_by(test.condition, known)
            then, otherwise = _narrowed_by(test.then, in_python), _narrowed_by(test.otherwise, native)
            return joined(then[0], otherwise[0]), joined(then[1], otherwise[1])
        case tree.Is(value=tree.Load() as tested) | tree.Is(value=tree.Inline(value=tree.Load() as tested)):
            if tested.variable.storage == "local":
                held, variable = frozenset(test.kinds), tested.variable
                return known | {variable: held}, known | {variable: frozenset(tested.type) - held}
    return known, dict(known)


@infers(core.If)
def _if(context: Context, node: core.If) -> Steps:
    test, if_true, if_false = condition(context, node.condition)
    context.known = if_true
    then = context.block(node.then)
    known, context.known = context.known, if_false
    otherwise = context.block(node.otherwise)
    context.known = joined(known, context.known)
    if if_true is None or if_false is None:
        return [*_evaluated(test), *then, *otherwise]
    return [tree.If(test, then, otherwise)]


def _evaluated(value: tree.Expr) -> Steps:
    return [] if value.type and is_simple(value) else [tree.Evaluate(value)]


@infers(core.Do)
def _do(context: Context, node: core.Do) -> Steps:
    context.discarded = node.value
    return _evaluated(context.value(node.value))


@infers(core.Assign)
def _assign(context: Context, node: core.Assign) -> Steps:
    value = context.value(node.value)
    return [tree.Assign(_given(context, node.local, value.type), value)] if value.type else _evaluated(value)


def _given(context: Context, local: core.Local, type_: Type) -> tree.Variable:
    variable = context.instantiation.variable(local)
    variable.slot.admit(type_)
    if context.known is not None:
        context.known[variable] = frozenset(type_)
    return variable


@infers(core.Block)
def _block(context: Context, node: core.Block) -> Steps:
    body = context.block(node.body)
    if body and isinstance(last := body[-1], tree.Leave) and last.label is node.label:
        body.pop()
    is_left = node.label in context.leaving
    context.known = joined(context.known, context.leaving.pop(node.label, None))
    return [tree.Block(node.label, body)] if is_left else body


@infers(core.Leave)
def _leave(context: Context, node: core.Leave) -> Steps:
    context.leaving[node.label], context.known = joined(context.leaving.get(node.label), context.known), None
    return [tree.Leave(node.label)]


def _known_throughout(context: Context, node: core.Stmt) -> Known:
    """What stays known throughout a statement: the facts about the locals that it does not assign."""
    changed = set(map(context.instantiation.variable, node.assigned_once_split))
    return {variable: kinds for variable, kinds in (context.known or {}).items() if variable not in changed}


@infers(core.Loop)
def _loop(context: Context, node: core.Loop) -> Steps:
    context.known = _known_throughout(context, node)
    body, context.known = context.block(node.body), None
    return [tree.Loop(body)]


@infers(core.For)
def _for(context: Context, node: core.For) -> Steps:
    source = context.value(node.iterable)
    context.site = node
    source = resumable(context, source)
    if not source.type:
        context.known = None
        return _evaluated(source)
    items, known = context.read(abstract_of(source).slot(ITEM)), _known_throughout(context, node)
    context.known = dict(known) if items else None
    variable = _given(context, node.local, items)
    body, context.known = context.block(node.body), known
    return [tree.For(variable, source, body)]


@infers(core.Yield)
def _yield(context: Context, node: core.Yield) -> Steps:
    value = context.value(node.value)
    assert context.function.generator
    context.function.generator.slot(ITEM).admit(value.type)
    return [tree.Yield(value)] if value.type else _evaluated(value)


@infers(core.Return)
def _return(context: Context, node: core.Return) -> Steps:
    value, context.known = context.value(node.value), None
    if value.type and (storing := _finishing(context, value)):
        context.function.result.admit(NOTHING)
        return [*storing, tree.Return(literal(None))]
    context.function.result.admit(value.type)
    if context.function.is_library and BOOL in value.type:
        for truth in _truths(value):
            context.instantiation.truths.admit(plain(Kind(str(truth), "nothing", truth)))
    return [tree.Return(value)] if value.type else _evaluated(value)


def _truths(value: tree.Expr) -> list[bool]:
    """Those that a value may have."""
    match value:
        case tree.Inline(value=inner) | tree.Let(body=inner):
            return _truths(inner)
        case tree.Choose():
            return [*_truths(value.then), *_truths(value.otherwise)]
        case tree.Const():
            return [bool(value.value)] if value.type else []
    return [False, True]


@infers(core.Raise)
def _raise(context: Context, node: core.Raise) -> Steps:
    value, context.known = context.value(node.value), None
    if not value.type:
        return _evaluated(value)
    classes = [kind.meaning for kind in value.type]
    can_be_caught = PYTHON in value.type or any(
        may_catch(context, cls) or any(map(cls.descends_from, ENDINGS)) for cls in classes
    )
    context.solver.thrown.admit(value.type)
    context.solver.raised.admit(value.type if can_be_caught else {})
    return [tree.Raise(value, can_be_caught, node.is_again)]


@infers(core.Try)
def _try(context: Context, node: core.Try) -> Steps:
    kinds = context.read(context.solver.raised)
    if node.is_for_stop and not any(kind == PYTHON or is_of(kind, "StopIteration") for kind in kinds):
        return context.block(node.body)
    at_handler = _known_throughout(context, node)
    body = context.block(node.body)
    if not (raised := context.read(context.solver.raised)):
        return body
    known, context.known = context.known, at_handler
    variable = _given(context, node.local, raised)
    handler = context.block(node.handler)
    context.known = joined(known, context.known)
    return [tree.Try(body, variable, handler)]
