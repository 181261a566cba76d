"""Raising what Python raises for a mistake, in its words.

A mistake is named by a line of Python that makes it, such as `a + b`. That is run on stand-ins for the operands, which
gives the exception. Where an operand may have many kinds, the run asks for the words itself, so that the code stays
small. Where the stand-ins raise nothing, the mistake is the library's, and the operation is declined.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import prod

from ...job import wording
from ...job.stand_ins import error_of, message_of
from ..lower import core
from ..typed import nodes as tree
from ..typed.primitives import Primitive
from ..typed.types import INT, NEVER, Kind, TypeVariable, plain
from .classes import library_class
from .context import Context, abstract_of, choose, decline, kind_of, literal, once, operation
from .counterparts import STAND_INS, left_out, python_has, stand_in
from .primitives import may_catch

MOST_WORDED = 4  # With more combinations of kinds than this, a fault does not get a message for each.
TAG = Primitive("_tag(value: tagged) -> int", "{0}.tag")
TAG_OF_KIND = Primitive("_tag_of_kind(kind: tag) -> int", "{0}")
TAGGED = Kind("the kinds whose stand-ins are found by their tags", "nothing")
# The mistake that is made when the library finds no such attribute, perhaps only in one of its functions.
MISTAKES = {
    **{f"__{name}__": f"{name}(a)" for name in ("abs", "float", "int", "iter", "len", "next", "round")},
    **{"__neg__": "-a", "__pos__": "+a", "__invert__": "~a", "__call__": "a()", "__enter__": "with a: pass"},
    **{"__getitem__": "a[0]", "__setitem__": "a[0] = 0", "__delitem__": "del a[0]"},
    **{"__getslice__": "a[:]", "__setslice__": "a[:] = ()", "__delslice__": "del a[:]"},
    **{"__iter__ _members": "iter(a)", "__len__ _members": "len(a)", "__reversed__ _members": "reversed(a)"},
    **{"_unpacked __iter__": "_, _ = a", "_is_among __iter__": "0 in a", "_bytes_in __iter__": "bytes(a)"},
    **{"join __iter__": "''.join(a)", "__setslice__ __iter__": "[][:] = a"},
    **{"reduce __iter__": "real('functools', 'reduce')(len, a)"},
}
ITERATING = ("iter", "_append_all", "__init__")  # The library's functions that iterate on behalf of their callers.
RAISED = (AssertionError, AttributeError, IndexError, NameError, NotImplementedError, OverflowError)
RAISED += (RuntimeError, TypeError, UnboundLocalError, ValueError, ZeroDivisionError)
_error_of = lru_cache(maxsize=4096)(error_of)


def fault(context: Context, code: str, *operands: tree.Expr, reason: str = "", only: type = Exception) -> tree.Expr:
    """Raise what `code` raises, with `a` and `b` for the operands. Each has one kind, and is not evaluated."""
    kinds = [*map(kind_of, operands)]
    stand_ins = [each for kind in kinds if (each := stand_in(context, kind))]
    error = _error_of(code, tuple(stand_ins)) if len(stand_ins) == len(kinds) else None
    if error is None or type(error) not in RAISED or not isinstance(error, only):
        return decline(reason or f"`{code}` is not compiled for {' and '.join(kind.name for kind in kinds)}")
    cls = library_class(context, type(error).__name__)
    is_caught = may_catch(context, cls)
    variables = [each.variable for each in operands if isinstance(each, tree.Load) and _is_steady(each.variable)]
    counts = [len(each.slot.type) for each in variables]
    # A handler may be waiting in a loop, where asking for the words would be slow.
    if prod(counts) <= MOST_WORDED or (is_caught and prod(counts) == max(counts)):
        words = message_of(error) if is_caught else wording.explain(error)
        body = (
            context.helper("_raise", literal(cls.own_kind), literal(words))
            if is_caught
            else context.helper("_fail", literal(words))
        )
        return tree.Fault(NEVER, (cls, words), body)
    tags = [_tag(context, each) for each in operands]
    body = context.helper("_raise_by_tags", literal(cls.own_kind), literal(code), *[*tags, literal(0)][:2])
    return tree.Fault(
        NEVER, (cls, code, *(getattr(each, "variable", None) or kind_of(each) for each in operands)), body
    )


def _is_steady(variable: tree.Variable) -> bool:
    return variable.storage in ("local", "alias")


def _tag(context: Context, value: tree.Expr) -> tree.Expr:
    """The tag of whichever kind a value turns out to have."""
    _tagged(context).admit(plain(kind_of(value)))
    if isinstance(value, tree.Load) and len(whole := context.read(value.variable.slot)) > 1:
        return tree.Apply(plain(INT), TAG, [tree.Load(whole, value.variable)], [value.variable.slot])
    return _tag_of_kind(kind_of(value))


def _tag_of_kind(kind: Kind) -> tree.Expr:
    return tree.Apply(plain(INT), TAG_OF_KIND, [tree.Const(type_ := plain(kind))], [TypeVariable(type_)])


def _tagged(context: Context) -> TypeVariable:
    return context.solver.abstract(TAGGED, []).slot("kinds")


@operation("stand_in_by_tag")
def _stand_in_by_tag(context: Context, tag: tree.Expr) -> tree.Expr:
    found = literal("")
    for kind in context.read(_tagged(context)):
        found = choose(context.helper("_eq", tag, _tag_of_kind(kind)), literal(stand_in(context, kind)), found)
    return found


@operation("stand_in", split=0)
def _stand_in(context: Context, value: tree.Expr) -> tree.Expr:
    """For the library to put in some code that it gives to `_raise_about`."""
    return literal(stand_in(context, kind_of(value)) or "object()")


@operation("fault")
def _fault(context: Context, code: tree.Const, *operands: tree.Expr) -> tree.Expr:
    def each_kind(done: list[tree.Expr], rest: list[tree.Expr]) -> tree.Expr:
        if not rest:
            return fault(context, str(code.value), *done)
        return context.split(rest[0], lambda one: each_kind([*done, one], rest[1:]))

    return once(operands, lambda loads: each_kind([], loads))


@operation("wrong_type", split=0)
def _wrong_type(context: Context, value: tree.Expr, name: tree.Const, annotations: tree.Const) -> tree.Expr:
    """An argument of the library's function does not fit its annotation. The real function is given one like it."""
    code, wanted = context.instantiation.code, dict(each.split("=") for each in str(annotations.value).split())
    variables = context.function.params[-len(code.params) :]
    position = [each.name for each in code.params].index(str(name.value))
    given = []
    for index, (param, variable) in enumerate(zip(code.params, variables, strict=True)):
        kind = next(iter(context.read(variable.slot)), None)
        text = (
            "a"
            if index == position
            else STAND_INS.get(wanted.get(param.name, "")) or (kind and stand_in(context, kind))
        )
        if index == position or (
            param.mode not in ("*", "**") and (param.default is None or (index < position and param.mode != "keyword"))
        ):
            given.append(f"{param.name}={text}" if param.mode == "keyword" else str(text))
    callee = _real_callee(code)
    if code.params[0].name in ("self", "cls"):
        receiver = given.pop(0)
        callee = callee if code.name in ("__init__", "__new__") else f"({receiver}).{code.name}"
    is_public = callee and not code.name.endswith("slice__") and (code.name[0] != "_" or code.name.endswith("__"))
    plain_check = {"int": "[].pop(a)", "float": "real('math', 'sqrt')(a)"}.get(wanted[str(name.value)], "")
    mistake = (
        f"{callee}({', '.join(given)})" if is_public else "[][a:]" if code.name.endswith("slice__") else plain_check
    )
    reason = f"{code.name}() is not compiled for this type of {name.value}"
    return fault(context, mistake, value, reason=reason, only=TypeError)  # Any other error may depend on the value.


def _real_callee(code: core.Code) -> str:
    """An expression for what one of the library's functions stands for, or else nothing."""
    path = (code.path + code.name).removesuffix(".__init__").removesuffix(".__new__")
    return "" if path.startswith("_") or "<" in path or "._" in path else f"real({code.module!r}, {path!r})"


def lacking(context: Context, value: tree.Expr, cls: core.Class, name: str) -> tree.Expr:
    """A search of a class for an attribute of a value has found nothing."""
    if owner := left_out(cls, name):
        return context.unsupported(f"{owner.name}.{name} is not compiled")
    mistake, reason = f"getattr(a, {name!r})", f"{cls.name} has no attribute {name}"
    if not context.function.is_library and is_written(context.site, name):
        field = abstract_of(value).slots.get(name)
        if python_has(context, kind_of(value), name) is not False and not (field and field.type):
            return context.unsupported(f"the attribute {name} of this is not compiled")
    elif known := _mistake(context, name):
        mistake = known
    elif context.function.is_library and name.startswith("_"):
        return decline(reason)
    return fault(context, mistake, value, reason=reason)


def _mistake(context: Context, name: str) -> str | None:
    asker = context.instantiation
    while asker.caller and asker.code.name in ITERATING:
        asker = asker.caller
    return (asker.code.is_library and MISTAKES.get(f"{asker.code.name} {name}")) or MISTAKES.get(name)


def is_iterable(context: Context, kind: Kind) -> bool:
    """True where that is not known."""
    text = stand_in(context, kind)
    return not text or _error_of("iter(a)", (text,)) is None


def no_operator(
    context: Context, name: str, left: tree.Expr | Kind, right: tree.Expr | Kind, is_in_place: bool = False
) -> tree.Expr:
    """All the special methods have given NotImplemented."""
    left, right = (tree.Const(plain(each)) if isinstance(each, Kind) else each for each in (left, right))
    reason = f"{kind_of(left).name} and {kind_of(right).name} have no operator {name}"
    return fault(
        context, f"real('operator', '__{'i' if is_in_place else ''}{name}__')(a, b)", left, right, reason=reason
    )


def wrong_arguments(context: Context, code: core.Code, keywords: Sequence[str]) -> tree.Expr:
    if code.is_synthesised and code.name == "_replace":
        fields = [each.name for each in code.params[1:]]
        return fault(
            context, f"real('collections', 'namedtuple')('_', {fields})(*{fields})._replace({arguments(keywords[1:])})"
        )
    return fault(context, f"{signature_of(code)}\nf({arguments(keywords)})")


def signature_of(code: core.Code) -> str:
    """Statements that define `f` to take the arguments that some code takes. Empty if Python has no such function."""
    if code.is_library:
        callee = f"real({code.module!r}, {code.path + code.name!r})"
        return f"f = {callee}" if _real_callee(code) and not code.path else ""
    listed, modes = [], [each.mode for each in code.params]
    for index, (name, mode, default) in enumerate(code.params):
        if mode == "keyword" and not {"*", "keyword"} & {*modes[:index]}:
            listed.append("*")
        listed.append(mode + name if mode in ("*", "**") else name if default is None else f"{name}=0")
        if mode == "positional" and "positional" not in modes[index + 1 :]:
            listed.append("/")
    name = "__init__" if code.is_synthesised and code.name == "__changed__" else code.name  # As `replace` calls it.
    return f"def f({', '.join(listed)}): pass\nf.__qualname__, f.__module__ = {code.path + name!r}, {code.module!r}"


def arguments(keywords: Sequence[str]) -> str:
    """The text of as many arguments, with a comma after each."""
    return "".join(f"**{{{each!r}: 0}}, " if each else "0, " for each in sorted(keywords, key=bool))


def type_error(context: Context, reason: str) -> tree.Expr:
    return fault(context, "giving('__init__', 0)")


def is_written(site: object, name: str) -> bool:
    """Whether the code itself spells out an attribute's name."""
    return (isinstance(site, core.Call) and site.method == name) or (
        isinstance(site, core.Op) and site.name == "attribute" and site.detail == name
    )


def is_named(context: Context, error: str) -> bool:
    """Whether some `except` names this class of exception, or a base of it."""
    caught = context.read(context.solver.caught)
    return any(each.own_kind in caught for each in library_class(context, error).ancestors)
