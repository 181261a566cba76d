"""Operations on generators. Each costs nothing in a language that does not use what it is for."""

from __future__ import annotations

from ..lower.namespace import CLOSING
from ..typed import nodes as tree
from ..typed.primitives import NEXT_DROPPED
from ..typed.types import GENERATOR, ITEM, NONE, PYTHON, of, without
from .calls import method
from .class_tests import classes_in
from .classes import class_of, library_class
from .context import NOTHING, Context, abstract_of, after, choose, is_among, kind_of, literal, narrowed, once, operation
from .primitives import may_catch

IS_OWN = "is own"  # A slot of generators, which is empty if all of them stand for Python's built-in iterators.
IS_DEF = "is def"  # Another, which is empty if the rest are generator expressions.
# These iterators of Python's end with the StopIteration of the one within them, and so with what a generator returns.
PASSING_ON = (
    *("_delegated", "_drained", "_zip_by_index", "_zip_many", "_zip_two", "accumulate", "compress", "dropwhile"),
    *("enumerate", "filter", "filterfalse", "islice", "map", "starmap", "takewhile", "zip"),
)


@operation("iterator")
def resumable(context: Context, iterable: tree.Expr) -> tree.Expr:
    """The generator that a loop resumes for its items."""

    def checked(iterator: tree.Expr) -> tree.Expr:
        if kind_of(iterator) != GENERATOR:
            return context.helper("_drained", iterator)
        if _may_be_shared(context, iterator) and may_catch(context, library_class(context, "ValueError")):
            return context.helper("_idle", iterator)
        return iterator

    return context.split(iterable, lambda one: context.split(_iterator(context, one), checked))


def finishing(context: Context, value: tree.Expr) -> tree.Expr | None:
    """What stores a generator's result for its StopIteration, if any generator in the language returns a value."""
    function = context.function
    if not function.generator or (function.is_library and function.name in PASSING_ON):
        return None
    context.solver.returned.admit(without(value.type, NONE))
    context.site = "the end"
    return context.helper("_keep_returned", value) if context.read(context.solver.returned) else None


def _iterator(context: Context, iterable: tree.Expr) -> tree.Expr:
    if kind_of(iterable) == GENERATOR:
        return iterable
    has_method = class_of(context, kind_of(iterable)).find("__iter__")
    return method(context, iterable, "__iter__", []) if has_method else context.helper("iter", iterable)


def _may_be_shared(context: Context, generator: tree.Expr) -> bool:
    """Whether it may be one of the file's generators that other code holds too."""
    return not _is_new(generator) and bool(context.read(abstract_of(generator).slot(IS_OWN)))


def _is_new(generator: tree.Expr) -> bool:
    match generator:
        case tree.Let(body=inner) | tree.Inline(value=inner):
            return _is_new(inner)
        case tree.Choose():
            return _is_new(generator.then) and _is_new(generator.otherwise)
        case tree.Call() if generator.function.generator:
            return True
    return not generator.type


@operation("own_generator")
def _own_generator(context: Context) -> tree.Expr:
    assert context.function.generator
    context.function.generator.slot(IS_OWN).admit(NOTHING)
    if not context.function.is_eager:
        context.function.generator.slot(IS_DEF).admit(NOTHING)
    return literal(None)


@operation("may_be_def")
def _may_be_def(context: Context, generator: tree.Expr) -> tree.Expr:
    return literal(bool(context.read(abstract_of(generator).slot(IS_DEF))))


@operation("delegate")
def _delegate(context: Context, is_managed: bool, iterable: tree.Expr) -> tree.Expr:
    """What a `yield from` loops over. That is the iterator itself, unless something may have to be passed to it."""

    def iterator_of(one: tree.Expr) -> tree.Expr:
        return context.helper("_python_iter", one) if kind_of(one) == PYTHON else _iterator(context, one)

    iterator = context.split(iterable, iterator_of)
    if not iterator.type:
        return iterator
    is_generator = iterator.type.keys() == {GENERATOR}
    if is_generator:
        sees_close = _may_be_shared(context, iterator)
    else:
        classes = (class_of(context, kind) for kind in iterator.type)
        sees_close = any(cls.find("close") or cls.find("__getattr__") for cls in classes)
    noting = [_sees_close(context)] if sees_close and not is_managed else []
    may_return = bool(context.read(context.solver.returned)) and not _is_new(iterator)
    if is_generator and not may_return and not context.read(context.solver.sent):
        return after(noting, iterator)
    return after(noting, context.helper("_delegated", iterator))


@operation("sends")
def _sends(context: Context) -> tree.Expr:
    """Note that the language sends or throws something into a generator."""
    context.solver.sent.admit(NOTHING)
    return literal(None)


@operation("resumed")
def _resumed(context: Context) -> tree.Expr:
    return context.helper("_resumed") if context.read(context.solver.sent) else literal(None)


@operation("any_own_throw")
def _any_own_throw(context: Context) -> tree.Expr:
    nodes = (node for module in context.solver.environment.spec.all_modules for node in module.nodes)
    return literal(any(getattr(node, "name", None) == "throw" for node in nodes))


@operation("any_sends")
def _any_sends(context: Context) -> tree.Expr:
    return literal(bool(context.read(context.solver.sent)))


@operation("generators_return")
def _generators_return(context: Context) -> tree.Expr:
    return literal(bool(context.read(context.solver.returned)))


@operation("may_return")
def _may_return(context: Context, value: tree.Expr) -> tree.Expr:
    """Note a value that an iterator may end with."""
    context.solver.returned.admit(without(value.type, NONE))
    return value


@operation("returned")
def _returned(context: Context) -> tree.Expr:
    return context.helper("_returned") if context.read(context.solver.returned) else literal(None)


@operation("sees_close")
def _sees_close(context: Context, classes: tree.Expr | None = None) -> tree.Expr:
    """Mark a generator as one that must be closed when it is dropped, unless only a handler for other classes waits."""
    closing = library_class(context, "GeneratorExit").ancestors
    if classes and not any(cls in closing for cls in classes_in(context, classes) or ()):
        return literal(None)
    assert context.function.generator
    context.solver.wanted_objects.add(CLOSING)
    context.solver.abstract(GENERATOR, [ITEM]).unite(context.function.generator)
    return context.helper("_must_be_closed")


@operation("next_dropped")
def _next_dropped(context: Context) -> tree.Expr:
    return tree.Apply(of(context.solver.abstract(GENERATOR, [ITEM])), NEXT_DROPPED, [], [])


@operation("holding")
def _holding(context: Context, value: tree.Expr) -> tree.Expr:
    """A value if it could hold a generator, and otherwise None."""
    kinds = [kind for kind in value.type if kind.form not in ("nothing", "word", "str")]
    if not kinds:
        return after([value], literal(None))
    return once([value], lambda loads: choose(is_among(loads[0], kinds), narrowed(loads[0], kinds), literal(None)))
