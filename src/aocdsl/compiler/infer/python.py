"""Operations that CPython does for native code, and what their operands must be to cross to it.

    grid = [[0] * 3]                 both lists are made as Python objects
    np.array(grid).sum() + 1         two calls of Python, and an addition that is native if the sum is an int

Numbers, strings and tuples cross by conversion, and functions as callbacks. A container that Python might keep or
change must be a Python object from its creation. Its sites are noted here, and inference then starts again.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from enum import IntEnum
from functools import partial

from ...trust.attributes import CONTESTED, is_closed
from ..lower import core
from ..typed import nodes as tree
from ..typed.types import DICT, GENERATOR, LIST, PYTHON, SET, AbstractValue, Kind, Type, only, plain, without
from .classes import Method, is_alias, is_class, is_fixed_tuple, is_instance
from .context import Context, after, choose, is_among, literal, narrowed, once, stopped
from .counterparts import real_class, real_function
from .primitives import expose, has_counterpart
from .solver import Need
from .spreading import KEYWORDS

Values = list[tree.Expr]
MUTABLE = (LIST, DICT, SET)
# What these give is the run's own, so the real ones cannot stand in for the library's.
OF_THE_RUN = {
    "random",
    "sys",
    "time",
    *(f"builtins.{name}" for name in ("eval", "exec", "exit", "getattr", "id", "type", "vars")),
}
TAKE_ITEMS = {"all", "any", "dict", "frozenset", "list", "max", "min", "set", "sorted", "sum", "tuple"}
TAKE_ITEMS |= {"Counter", "OrderedDict", "deque"}
ONLY_READ = {"ascii", "bytearray", "bytes", "format", "print", "repr", "str", "cmath", "math", "statistics"}
ONLY_READ |= {"json.dumps", "json.dump", "numpy.linalg", "sympy.Matrix", "sympy.solve"}
ONLY_READ |= {f"numpy.{name}" for name in ("array", "asarray", "block", "concatenate", "mean", "prod", "stack", "sum")}


class Copied(IntEnum):
    """How much of a value may be copied, since Python neither keeps nor changes that."""

    NOTHING = 0
    OUTERMOST = 1
    EVERYTHING = 2


def copied_for(module: str, name: str) -> Copied:
    if module in ("builtins", "collections") and name in TAKE_ITEMS:
        return Copied.OUTERMOST
    is_read_only = (name if module == "builtins" else module) in ONLY_READ or f"{module}.{name}" in ONLY_READ
    return Copied.EVERYTHING if is_read_only else Copied.NOTHING


def copied_at(context: Context) -> Copied:
    """For the call that is being typed, if its callee is known by an import. With `dtype=object`, NumPy keeps items."""
    site = context.site
    if not isinstance(site, core.Call) or not site.imported or not site.at or "object" in ast.unparse(site.at.node):
        return Copied.NOTHING
    return copied_for(*site.imported.rpartition(".")[::2])


def call_python(
    context: Context, name: str, values: Values, keywords: Sequence[str] = (), copied: Copied = Copied.NOTHING
) -> tree.Expr:
    """Call a function of `native/bridge.py`, or with a name such as ".sum", a method of the first value."""
    if stop := stopped(values):
        return stop
    if "*" in keywords or "**" in keywords:
        return once(values, lambda loads: _spread(context, name, loads, keywords, copied))
    names = context.at_own_site("names", lambda: context.tuple([literal(each) for each in keywords if each]))
    passed = [context.at_own_site(at, partial(crossed, context, value, copied)) for at, value in enumerate(values)]
    arguments = context.at_own_site((name, len(values)), lambda: context.tuple(passed))
    return context.helper("_call_python", literal(name), arguments, names)


def _spread(context: Context, name: str, values: Values, keywords: Sequence[str], copied: Copied) -> tree.Expr:
    for at, (value, keyword) in enumerate(zip(values, keywords, strict=True)):
        if keyword in ("*", "**") and (known := only(value.type)) and _has_known_parts(known.kind):
            names = list(known.slots) if keyword == "**" else [""] * len(known.slots)
            values = [*values[:at], *context.fields(value), *values[at + 1 :]]
            return call_python(context, name, values, [*keywords[:at], *names, *keywords[at + 1 :]], copied)
    if name == "operator.call" and list(keywords) == ["", "*"]:  # The runtime does this one itself.
        return call_python(context, "apply", values, (), max(copied, Copied.OUTERMOST))
    first = get_attribute(context, values[0], name[1:]) if name.startswith(".") else values[0]
    if name != "operator.call" and not name.startswith("."):
        first, values, keywords = call_python(context, "named", [literal(name)]), [first, *values], ["", *keywords]
    shape = context.at_own_site("shape", lambda: context.tuple([literal(each) for each in keywords[1:]]))
    passed = [
        context.at_own_site(at, partial(wrapped, context, value, max(copied, Copied(keyword in ("*", "**")))))
        for at, (value, keyword) in enumerate(zip(values[1:], keywords[1:], strict=True))
    ]
    return call_python(context, "spread", [first, shape, *passed])


def _has_known_parts(kind: Kind) -> bool:
    return is_fixed_tuple(kind) or kind.name == KEYWORDS


def wrapped(context: Context, value: tree.Expr, copied: Copied = Copied.NOTHING) -> tree.Expr:
    """A value as a Python object."""
    return value if value.type.keys() == {PYTHON} else context.helper("_as_python", crossed(context, value, copied))


def crossed(context: Context, value: tree.Expr, copied: Copied) -> tree.Expr:
    """A value in a form that the runtime can convert."""
    if special := [kind for kind in value.type if kind == GENERATOR or kind.name == "Block"]:  # These have no hooks.

        def converted(loads: Values) -> tree.Expr:
            others = narrowed(loads[0], value.type.keys() - {*special})
            made = context.helper("_hook_python", narrowed(loads[0], special))
            return choose(is_among(loads[0], special), made, crossed(context, others, copied))

        return once([value], converted)
    return after([value], refusal) if (refusal := _admitted(context, value.type, copied)) else value


def _admitted(context: Context, type_: Type, copied: Copied) -> tree.Expr | None:
    """Prepare for the values of a type to cross, or give a refusal."""
    met = _met(context, type_, copied)
    if kinds := [each.kind for each in met if not _can_cross(context, each.kind)]:
        refusal = context.unsupported(f"{_described(kinds[0])} would have to be a Python object")
        context.solver.uncrossed[refusal] = kinds
        return refusal
    for abstract, is_copied in met.items():
        if _must_be_made_in_python(abstract.kind, is_copied):
            context.solver.shared[abstract] = context.at
        else:
            expose(context, abstract)
        if abstract.kind.name == "tuple" and not is_copied:
            context.solver.kept_tuples.admit(plain(abstract.kind))
    return None


def _met(context: Context, type_: Type, copied: Copied) -> dict[AbstractValue, bool]:
    """All that crosses with a value, and whether each may be a copy."""
    met: dict[AbstractValue, bool] = {}
    pending = [(type_, copied)]
    while pending:
        type_, copied = pending.pop()
        for abstract in (each.root for each in type_.values()):
            if met.get(abstract, True) and met.get(abstract) != bool(copied):
                met[abstract] = bool(copied)
                if abstract.kind.form in ("list", "dict", "set") or isinstance(abstract.kind.meaning, int):
                    inner = copied if copied == Copied.EVERYTHING else Copied.NOTHING
                    pending += ((context.read(slot), inner) for slot in list(abstract.slots.values()))
    return met


def _can_cross(context: Context, kind: Kind) -> bool:
    meaning = kind.meaning
    if isinstance(meaning, core.Code) and meaning.path and [each.name for each in meaning.params[:1]] == ["self"]:
        return False  # What a decorator of Python's makes of a method would have to be given the instance.
    if is_instance(kind):
        return bool(meaning.is_library or (meaning.descends_from("BaseException") and _has_stand_in(context)))
    if is_class(kind) or isinstance(meaning, core.Builtin) or (isinstance(meaning, core.Code) and meaning.is_library):
        return real_name(kind) is not None or _is_local_function(kind)
    return isinstance(meaning, int | core.Code | Method | None) and kind != GENERATOR and kind.name != "cell"


def _has_stand_in(context: Context) -> bool:
    """Whether one will do for an exception of the file's, since none of the file's code could look at that."""
    environment = context.solver.environment
    is_passing = context.function.name == "_hook_call" and "except" not in environment.interpreted_names
    return is_passing or environment.namespace is None


def _is_local_function(kind: Kind) -> bool:
    return isinstance(kind.meaning, core.Code) and not real_function(kind)


def _must_be_made_in_python(kind: Kind, is_copied: bool) -> bool:
    """A copy of a set would have another order."""
    if is_instance(kind):
        return not has_counterpart(kind.meaning) and kind.name != "complex"
    return kind == SET or (kind in MUTABLE and not is_copied)


def _described(kind: Kind) -> str:
    return f"an instance of {kind.name}" if is_instance(kind) else f"the {kind.name.replace('def ', 'function ')}"


def real_name(kind: Kind) -> tuple[str, str] | None:
    """The module and the name of what one of the library's classes or functions stands for."""
    meaning = kind.meaning
    if isinstance(meaning, core.Builtin):
        found = ("builtins", meaning.spelling) if real_function(kind) else None
    elif is_class(kind):
        is_named = real_class(meaning) and meaning.name not in ("NamedTuple", "NoneType") and not is_alias(kind)
        found = (meaning.module, meaning.name) if is_named else None
    elif not isinstance(meaning, core.Code):
        found = None
    else:
        found = (meaning.module, meaning.name) if real_function(kind) else None
    return None if found is None or OF_THE_RUN & {found[0], ".".join(found)} else found


def made_here(context: Context, value: tree.Expr) -> tree.Expr:
    """The value of the current site. It is a Python object if it is a new container that Python will share."""
    made = [kind for kind in MUTABLE if kind in value.type]
    if not made or (Need.SHARED, context.origin) not in context.solver.environment.objects:
        return value

    def converted(loads: Values) -> tree.Expr:
        new = narrowed(loads[0], made)
        held = [context.read(slot) for abstract in new.type.values() for slot in abstract.slots.values()]
        for type_ in held:  # The container is copied once, and what it holds is then shared.
            if refusal := _admitted(context, type_, Copied.NOTHING):
                return refusal
        others = narrowed(loads[0], value.type.keys() - {*made})
        return choose(is_among(loads[0], made), context.helper("_as_python", new), others)

    return once([value], converted)


def is_left_to_python(context: Context, values: Values) -> bool:
    """Whether an earlier round has found that the library cannot do what the current site asks of it."""
    needs = context.solver.environment.objects
    is_needed = (Need.IN_PYTHON, context.origin) in needs or (
        (Need.IN_PYTHON_FOR_OBJECTS, context.origin) in needs and any(PYTHON in each.type for each in values)
    )
    crossing = (each for value in values for each in _met(context, without(value.type, GENERATOR), Copied.NOTHING))
    return is_needed and all(_can_cross(context, each.kind) for each in crossing)


def is_exact_in_python(value: tree.Expr) -> bool:
    """Whether all that Python could be asked of a value is true of what crosses. A function's callback has less."""

    def is_exact(kind: Kind) -> bool:
        if is_instance(kind):
            return not (kind.meaning.find("__call__") or kind.meaning.descends_from("BaseException"))
        return real_name(kind) is not None or (kind != GENERATOR and isinstance(kind.meaning, int | None))

    return all(map(is_exact, value.type))


def note_inspected(context: Context, value: tree.Expr) -> bool:
    """The library asks what a value is. For a Python object, the user's call had better go to CPython.

    This is true if the next round will see to that. The last resort is to ask as the code runs.
    """
    if PYTHON not in value.type or not context.function.is_library or context.origin is None:
        return False
    for need in (Need.IN_PYTHON_FOR_OBJECTS, Need.IN_PYTHON):
        if (need, context.origin) not in context.solver.environment.objects:
            context.solver.wanted_objects.add((need, context.origin))
            return True
    return False


def get_attribute(context: Context, owner: tree.Expr, name: str) -> tree.Expr:
    if is_checked(context, name):
        return call_python(context, "confined.read", [owner, literal(name)])
    return call_python(context, "attribute", [owner, literal(name)])


def call_method(
    context: Context, owner: tree.Expr, name: str, values: Values, keywords: Sequence[str], copied: Copied
) -> tree.Expr:
    if is_checked(context, name):
        bound = context.at_own_site("method", lambda: get_attribute(context, owner, name))
        return call_python(context, "operator.call", [bound, *values], ["", *keywords], copied)
    return call_python(context, f".{name}", [owner, *values], ["", *keywords], copied)


def built_in(context: Context, name: str, *values: tree.Expr) -> tree.Expr:
    """Call one of the built-ins that a confined file has its own version of."""
    if name == "setattr" and isinstance(values[1], tree.Const):
        name = "store"  # The runtime caches this.
    if context.solver.environment.is_trusted:
        return call_python(context, name, list(values))
    return call_python(context, f"confined.{name}", list(values))


def is_checked(context: Context, name: str) -> bool:
    """Whether reading an attribute takes the check of a confined file."""
    return not context.solver.environment.is_trusted and (name.startswith("_") or name in CONTESTED or is_closed(name))
