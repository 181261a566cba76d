"""What the library asks for, to call Python and to be called by it. See `stdlib/builtins/python.py`."""

from __future__ import annotations

from functools import partial

from ..lower import core
from ..typed import nodes as tree
from ..typed.types import GENERATOR, NOT_IMPLEMENTED, PYTHON, Kind, is_dynamic
from .calls import method
from .classes import Method, class_of, is_class, is_instance
from .context import Context, abstract_of, is_among, kind_of, literal, operation
from .faults import written_params
from .passing import default_of
from .primitives import call_instantiation, hook
from .python import Copied, call_python, crossed, get_attribute, real_name, wrapped

COPIED = {"_python": Copied.NOTHING, "_python_taking_items": Copied.OUTERMOST, "_python_copying": Copied.EVERYTHING}


@operation("python")
def _python(context: Context, call: tuple[str, str, list[str]], *values: tree.Expr) -> tree.Expr:
    how, name, keywords = call
    may_be_files_own = name == "operator.contains" and "__contains__" in context.solver.environment.interpreted_names
    return call_python(context, name, list(values), keywords, Copied.NOTHING if may_be_files_own else COPIED[how])


@operation("imported")
def _imported(context: Context, how: str, *names: tree.Expr) -> tree.Expr:
    """A module or one of its members, as the file may see it."""
    if not context.solver.environment.may_reach_python:
        return context.unsupported("Python objects are not compiled where only some of the files are trusted")
    return call_python(context, how, [*names, literal(context.solver.environment.is_trusted)])


@operation("is_python")
def _is_python(context: Context, value: tree.Expr) -> tree.Expr:
    """Whether a value is a Python object, or is of the type that Python gives and so may as well be taken for one."""
    return is_among(value, value.type if is_dynamic(value.type) else [PYTHON])


@operation("crossed")
def _crossed(context: Context, value: tree.Expr) -> tree.Expr:
    return crossed(context, value, Copied.NOTHING)


@operation("as_python", split=0)
def _as_python(context: Context, value: tree.Expr) -> tree.Expr:
    """What stands in Python for a value that the runtime cannot convert."""
    return wrapped(context, context.at_own_site(kind := kind_of(value), partial(_counterpart, context, value, kind)))


def _counterpart(context: Context, value: tree.Expr, kind: Kind) -> tree.Expr:
    meaning = kind.meaning
    if found := real_name(kind):
        return _imported(context, "member", *map(literal, found))
    if kind == NOT_IMPLEMENTED or kind.name == "Ellipsis":
        return _imported(context, "member", literal("builtins"), literal(kind.name))
    if isinstance(meaning, Method) and meaning.owner and meaning.owner.is_library:
        return get_attribute(context, literal(meaning.owner.own_kind), meaning.name)
    if isinstance(meaning, core.Code):
        return context.helper("_function_in_python", value)
    if kind == GENERATOR:
        return context.helper("_generator_in_python", value)
    if class_of(context, kind).find("__python__"):
        return method(context, value, "__python__", [])
    if isinstance(meaning, Method) or kind.name == "Block" or (is_instance(kind) and meaning.find("__call__")):
        return context.helper("_callable_in_python", value)
    assert is_class(kind) or kind.form in ("nothing", "word"), kind
    return call_python(context, "object", [])  # It is only ever compared.


@operation("base_class", split=0)
def _base_class(context: Context, value: tree.Expr) -> tree.Expr:
    """The nearest class of a value's that Python has too."""
    ancestors = (each.own_kind for each in class_of(context, kind_of(value)).ancestors)
    return literal(next(filter(real_name, ancestors), context.library("object")))


@operation("signature")
def _signature(context: Context, function: tree.Expr) -> tree.Expr:
    """A def's name, its parameters as Python source, and then its defaults."""
    code: core.Code = kind_of(function).meaning
    optional = [param for param in code.params if param.default]
    defaults = [default_of(context, function, param) for param in optional]
    written = written_params(code, lambda param: f"__defaults[{optional.index(param)}]")
    return context.tuple([literal(code.name), literal(written), *defaults])


@operation("called_back")
def _called_back(context: Context, function: tree.Expr) -> tree.Expr:
    """Call a def with the arguments of the callback, which has one for each parameter."""
    code: core.Code = kind_of(function).meaning
    arguments = [context.helper("_argument", literal(index)) for index in range(len(code.params))]
    return call_instantiation(context, code, [function, *arguments] if code.held else arguments)


@operation("callback")
def _callback(context: Context, closure: tree.Expr) -> tree.Expr:
    hook(context, abstract_of(closure).root, "__call__")
    return context.helper("_new_callback", closure)
