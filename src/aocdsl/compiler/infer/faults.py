"""Raising what Python raises for a mistake, in its words.

A mistake is named by a line of Python that makes it, such as `a + b`. That is run on stand-ins for the operands, which
gives the exception. Where an operand may have many kinds, the run asks for the words itself, so that the code stays
small. Where the stand-ins raise nothing, the mistake is the library's, and the operation is not compiled.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import prod
from typing import Literal

from ...job import wording
from ...job.stand_ins import error_of, message_of
from ..lower import core
from ..typed import nodes as tree
from ..typed.primitives import Primitive
from ..typed.types import GENERATOR, INT, NEVER, PYTHON, Kind, TypeVariable, plain
from .classes import class_of, is_instance, library_class
from .context import Context, abstract_of, choose, kind_of, literal, once, operation, unforeseen
from .counterparts import STAND_INS, left_out, python_has, real_function, stand_in
from .primitives import may_catch

MOST_WORDED = 4  # With more combinations of kinds than this, a fault does not get a message for each.
TAG = Primitive("_tag(value: tagged) -> int", "{0}.tag")
TAG_OF_KIND = Primitive("_tag_of_kind(kind: tag) -> int", "{0}")
# The mistake that is made when the library finds no such attribute, perhaps only in one of its functions.
MISTAKES = {
    **{f"__{name}__": f"{name}(a)" for name in ("abs", "float", "int", "iter", "len", "next", "round")},
    **{"__neg__": "-a", "__pos__": "+a", "__invert__": "~a", "__call__": "a()", "__enter__": "with a: pass"},
    **{"__getitem__": "a[0]", "__setitem__": "a[0] = 0", "__delitem__": "del a[0]"},
    **{"__getslice__": "a[:]", "__setslice__": "a[:] = ()", "__delslice__": "del a[:]"},
    **{"__iter__ _members": "iter(a)", "__len__ _members": "len(a)", "__reversed__ _members": "reversed(a)"},
    **{"_unpacked __iter__": "_, _ = a", "_is_among __iter__": "0 in a", "_bytes_in __iter__": "bytes(a)"},
    **{"join __iter__": "''.join(a)", "__setslice__ __iter__": "[][:] = a"},
    **{"_append_all __iter__": "[*a]", "reduce __iter__": "real('functools', 'reduce')(len, a)"},
}
ITERATING = (
    "iter",
    "_append_all",
    "_fill",
    "__init__",
)  # The library's functions that iterate on behalf of their callers.
RAISED: tuple[type, ...] = (AssertionError, AttributeError, IndexError, NameError, NotImplementedError, OverflowError)
RAISED += (RuntimeError, TypeError, UnboundLocalError, ValueError, ZeroDivisionError)
MISCOUNT = r"\btakes |\bexpected (\w+ ){1,3}argument|\bmissing (\d+ )?required"
_error_of = lru_cache(maxsize=4096)(error_of)


def fault(context: Context, code: str, *operands: tree.Expr, reason: str = "", only: type = Exception) -> tree.Expr:
    """Raise what `code` raises, with `a` and `b` for the operands. Each has one kind, and is not evaluated."""
    iterators = [_named_iterator(context, each) for each in operands]
    found = (name or stand_in(context, kind_of(each)) for name, each in zip(iterators, operands, strict=True))
    stand_ins = tuple(filter(None, found))
    error = _error_of(code, stand_ins) if len(stand_ins) == len(operands) else None
    if isinstance(error, ZeroDivisionError) and "0" not in code:  # It is only that a stand-in happens to be zero.
        error = None
    if error is None or type(error) not in RAISED or not isinstance(error, only):
        kinds = " and ".join(kind_of(each).name for each in operands)
        return context.unsupported(reason or f"this is not compiled for {kinds or 'these values'}")
    cls = library_class(context, type(error).__name__)
    is_caught = may_catch(context, cls)
    variables = [each.variable for each in operands if isinstance(each, tree.Load) and _is_steady(each.variable)]
    counts = [len(each.slot.type) for each in variables]
    # A handler may be waiting in a loop, where asking for the words would be slow.
    if prod(counts) <= MOST_WORDED or (is_caught and prod(counts) == max(counts)) or any(iterators):
        if is_caught:
            body = context.helper("_raise", literal(cls.own_kind), literal(words := message_of(error)))
        else:
            words = wording.explain(error) + wording.hint(error, context.solver.environment.spec)
            body = context.helper("_fail", literal(words))
        return tree.Fault(NEVER, (cls, words), body)
    first, second, *_ = *(_tag(context, each) for each in operands), literal(0)
    body = context.helper("_raise_by_tags", literal(cls.own_kind), literal(code), first, second)
    return tree.Fault(
        NEVER, (cls, code, *(getattr(each, "variable", None) or kind_of(each) for each in operands)), body
    )


def _named_iterator(context: Context, value: tree.Expr) -> str | None:
    """A stand-in for a generator of the library's that is a class in Python, as `map` is."""
    if kind_of(value) != GENERATOR:
        return None
    root = abstract_of(value).root
    makers = {real_function(code.kind) for each, code in context.solver.iterators if each.root is root}
    if len(makers) != 1 or not isinstance(maker := makers.pop(), type):
        return None
    name = f"{maker.__module__}.{maker.__name__}".removeprefix("builtins.")
    return f"instance({name!r}, methods=('__iter__', '__next__'))"


def _is_steady(variable: tree.Variable) -> bool:
    return variable.storage in ("local", "alias")


def _tag(context: Context, value: tree.Expr) -> tree.Expr:
    """The tag of whichever kind a value turns out to have."""
    context.solver.faulty.admit(plain(kind_of(value)))
    if isinstance(value, tree.Load) and len(whole := context.read(value.variable.slot)) > 1:
        return tree.Apply(plain(INT), TAG, [tree.Load(whole, value.variable)], [value.variable.slot])
    return _tag_of_kind(kind_of(value))


def _tag_of_kind(kind: Kind) -> tree.Expr:
    return tree.Apply(plain(INT), TAG_OF_KIND, [tree.Const(type_ := plain(kind))], [TypeVariable(type_)])


@operation("stand_in_by_tag")
def _stand_in_by_tag(context: Context, tag: tree.Expr) -> tree.Expr:
    found = literal("")
    for kind in context.read(context.solver.faulty):
        found = choose(context.helper("_eq", tag, _tag_of_kind(kind)), literal(stand_in(context, kind)), found)
    return found


@operation("stand_in", split=0)
def _stand_in(context: Context, value: tree.Expr) -> tree.Expr:
    """For the library to put in some code that it gives to `_raise_about`."""
    text = stand_in(context, kind_of(value))
    return literal(text) if text else context.unsupported(f"this is not compiled for {kind_of(value).name}")


@operation("fault")
def _fault(context: Context, code: tree.Const, *operands: tree.Expr) -> tree.Expr:
    return once(operands, lambda loads: for_each_kind(context, loads, partial(fault, context, str(code.value))))


def for_each_kind(context: Context, loads: list[tree.Expr], go_on: Callable[..., tree.Expr]) -> tree.Expr:
    if not loads:
        return go_on()
    return context.split(loads[0], lambda one: for_each_kind(context, loads[1:], partial(go_on, one)))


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
    has_field = bool((field := abstract_of(value).slots.get(name)) and field.type)
    if not context.function.is_library and is_written(context.site, name):
        if python_has(context, kind_of(value), name) is not False and not has_field:
            return context.unsupported(f"the attribute {name} of {kind_of(value).name} is not compiled")
        return unset_attribute(context, value, name)
    if known := _mistake(context, name):
        mistake = known
    elif context.function.is_library and (has_field or (name.startswith("_") and not name.endswith("__"))):
        return unforeseen()  # The library sets its own fields before it reads them.
    return fault(context, mistake, value, reason=reason)


def unset_attribute(context: Context, owner: tree.Expr, name: str) -> tree.Expr:
    """An attribute that may be set elsewhere is read, so this must not keep a language from compiling."""
    mistake, text = f"getattr(a, {name!r})", stand_in(context, kind := kind_of(owner))
    if is_instance(kind) and any(name in (each.slots or ()) for each in kind.meaning.ancestors):
        cls = kind.meaning  # From 3.14, the message for an empty slot names the module too.
        body = {"__slots__": [name], "__module__": cls.home, "__qualname__": cls.path + cls.name}
        mistake = f"getattr(type({cls.name!r}, (), {body})(), {name!r})"
    is_known = text and isinstance(_error_of(mistake, (text,)), AttributeError)
    if is_known:
        return fault(context, mistake, owner)
    error = literal(library_class(context, "AttributeError").own_kind)
    return context.helper("_raise", error, literal(f"{kind.name!r} object has no attribute {name!r}"))


def _mistake(context: Context, name: str) -> str | None:
    asker = context.instantiation
    while asker.caller and asker.caller.code.is_library and asker.code.name in ITERATING:
        asker = asker.caller
    return (asker.code.is_library and MISTAKES.get(f"{asker.code.name} {name}")) or MISTAKES.get(name)


def is_iterable(context: Context, kind: Kind) -> bool:
    """True where that is not known."""
    text = stand_in(context, kind)
    return not text or _error_of("iter(a)", (text,)) is None


def no_operator(context: Context, name: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    """All the special methods have given NotImplemented."""
    is_in_place = isinstance(site := context.site, core.Op) and site.name == "in_place"
    mistake = f"real('operator', '__{'i' if is_in_place else ''}{name}__')(a, b)"
    reason = f"the operator {name} is not compiled for {kind_of(left).name} and {kind_of(right).name}"
    if name == "mod" and class_of(context, kind_of(left)).descends_from("_Bytes"):  # It depends on the template.
        return context.unsupported(reason)
    return fault(context, mistake, left, right, reason=reason, only=TypeError)


def no_primitive(context: Context, spelling: str, values: Sequence[tree.Expr], keywords: Sequence[str]) -> tree.Expr:
    """No primitive takes some arguments, and the library has no def for the others."""
    name = spelling.lstrip("._")
    reason = f"{spelling.strip('._')}() is not compiled with these arguments"

    def mistake_with(loads: list[tree.Expr], mixed: list[int]) -> str:
        kinds = [next(iter(each.type)) for each in loads]
        texts = ["ab"[mixed.index(at)] if at in mixed else stand_in(context, kind) for at, kind in enumerate(kinds)]
        given = [f"{keyword}={text}" if keyword else str(text) for keyword, text in zip(keywords, texts, strict=True)]
        if spelling == ".__getslice__":
            return "" if None in texts else f"({given[0]})[{':'.join(given[1:])}]"
        if spelling.startswith("."):
            callee = f"({given.pop(0)}){spelling}"
        else:
            callee = f"real('math', {name!r})" if spelling.startswith("_") else name
        return "" if None in texts else f"{callee}({', '.join(given)})"

    def called(loads: list[tree.Expr], mixed: list[int], *operands: tree.Expr) -> tree.Expr:
        return fault(context, mistake_with(loads, mixed), *operands, reason=reason, only=TypeError)

    def for_all(loads: list[tree.Expr]) -> tree.Expr:
        mixed = [at for at, each in enumerate(loads) if len(each.type) > 1]
        if len(mixed) > 2 and re.search(MISCOUNT, str(_error_of(mistake_with(loads, []), ()))):
            return called(loads, [])
        if len(mixed) > 2 or any(PYTHON in each.type for each in loads):
            return context.unsupported(reason)
        return for_each_kind(context, [loads[at] for at in mixed], partial(called, loads, mixed))

    return once(values, for_all)


def no_value(context: Context, name: str, scope: Literal["global", "local", "free"]) -> tree.Expr:
    """A variable is read before it is set."""
    mistakes = {
        "global": f"exec({name!r}, {{'__builtins__': {{}}}})",
        "local": f"def f():\n {name}\n {name} = 0\nf()",
        "free": f"def f():\n (lambda: {name})()\n {name} = 0\nf()",
    }
    if not name.isidentifier():
        return unforeseen()
    if scope == "global" and hasattr(builtins, name):
        return context.unsupported(f"the built-in {name} may be read before the file gives that name a value")
    return fault(context, mistakes[scope])


@operation("undefined")
def _undefined(context: Context, name: str) -> tree.Expr:
    return no_value(context, name, "global")


def not_settable(context: Context, owner: tree.Expr, cls: core.Class, name: str, is_property: bool) -> tree.Expr:
    """An attribute is set on an instance that has no room for it, or whose property has no setter."""
    home = cls.owner_of(name)
    if cls.is_library or (home and home.is_library):
        made = "a"
    elif name in (cls.record or ()):
        made = f"real('collections', 'namedtuple')('_', [{name!r}])(0)"
    else:
        members = f"{name!r}: {'property()' if is_property else 0}" if home or is_property else ""
        body = f"{{'__slots__': (), '__qualname__': {cls.path + cls.name!r}, {members}}}"
        made = f"type({cls.name!r}, (), {body})()"
    if (
        cls.record is not None
        and not home
        and name not in cls.record
        and any(each.source for each in cls.ancestors[1:] if not each.is_library)
    ):
        made = ""  # A subclass of a named tuple has a `__dict__`.
    return fault(
        context, made and f"setattr({made}, {name!r}, 0)", owner, reason=f"setting {name} of this is not compiled"
    )


def not_instantiable(context: Context, cls: core.Class) -> tree.Expr:
    if cls.is_protocol:
        return fault(context, "class P(real('typing', 'Protocol')): pass\nP()")
    owners = {name: each for each in reversed(cls.ancestors) for name in each.members}
    names = [name for name, each in owners.items() if name in each.abstract]
    members = f"dict.fromkeys({names}, real('abc', 'abstractmethod')(lambda: 0))"
    return fault(context, f"real('abc', 'ABCMeta')({cls.name!r}, (), {members})()")


def wrong_arguments(context: Context, code: core.Code, keywords: Sequence[str]) -> tree.Expr:
    if code.is_synthesised and code.name == "_replace":
        fields = [each.name for each in code.params[1:]]
        return fault(
            context, f"real('collections', 'namedtuple')('_', {fields})(*{fields})._replace({arguments(keywords[1:])})"
        )
    mistake = f"{signature_of(code)}\nf({arguments(keywords)})"
    is_miscount = _real_callee(code) and re.search(MISCOUNT, str(_error_of(mistake, ())))
    if code.is_library and not is_miscount:  # Python's own function may take more than the library's.
        return context.unsupported(f"{code.name}() is not compiled with these arguments")
    return fault(context, mistake)


def signature_of(code: core.Code) -> str:
    """Statements that define `f` to take the arguments that some code takes."""
    if code.is_library and (callee := _real_callee(code)):
        if code.path and code.params and code.params[0].name in ("self", "cls"):
            cls = f"real({code.module!r}, {code.path[:-1]!r})"
            bound = callee if code.name in ("__init__", "__new__") else f"example({cls}).{code.name}"
            callee = f"lambda _, /, *values, **named: {bound}(*values, **named)"
        return f"f = {callee}"
    name = "__init__" if code.is_synthesised and code.name == "__changed__" else code.name  # As `replace` calls it.
    naming = f"f.__qualname__, f.__module__ = {code.path + name!r}, {code.module!r}"
    return f"def f({written_params(code, lambda _: '0')}): pass\n{naming}"


def written_params(code: core.Code, default: Callable[[core.Param], str]) -> str:
    """A def's parameters as Python source. `default` gives the text of one's default."""
    written, modes = [], [each.mode for each in code.params]
    for index, param in enumerate(code.params):
        if param.mode == "keyword" and not {"*", "keyword"} & {*modes[:index]}:
            written.append("*")
        star = param.mode if param.mode in ("*", "**") else ""
        written.append(star + param.name if param.default is None else f"{param.name}={default(param)}")
        if param.mode == "positional" and "positional" not in modes[index + 1 :]:
            written.append("/")
    return ", ".join(written)


def signature_of_primitive(context: Context, spelling: str, first: tree.Expr) -> str:
    """As `signature_of`. For a method, `first` is its object."""
    if spelling.startswith("."):
        return f"f = lambda _, *values: ({stand_in(context, kind_of(first))}){spelling}(*values)"
    return f"f = real('math', {spelling[1:]!r})" if spelling.startswith("_") else f"f = {spelling}"


def arguments(keywords: Sequence[str]) -> str:
    """The text of as many arguments, with a comma after each."""
    return "".join(f"**{{{each!r}: 0}}, " if each else "0, " for each in sorted(keywords, key=bool))


def is_written(site: object, name: str) -> bool:
    """Whether the code itself spells out an attribute's name."""
    return (isinstance(site, core.Call) and site.method == name) or (
        isinstance(site, core.Op) and site.name == "attribute" and site.detail == name
    )
