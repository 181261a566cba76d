"""Variables and attributes, and what the library asks about the members of a class."""

from __future__ import annotations

from functools import partial
from typing import Literal

from ...job.objects.recipes import OTHERS
from ...trust.attributes import INSIDES, is_closed
from ..lower import core
from ..lower.evaluation import ByName
from ..lower.namespace import SharedVariable
from ..typed import nodes as tree
from ..typed.types import DICT, LIST, PYTHON, UNSET, Kind, abstracts_within, plain
from .calls import allocate, call, call_in_python, copied_by_method, inherited, method, new_object
from .classes import class_of, container_of, is_alias, is_bound, is_class, is_instance, is_of, is_users, member_of
from .context import (
    NOTHING,
    Context,
    abstract_of,
    after,
    choose,
    infers,
    is_among,
    is_simple,
    kind_of,
    literal,
    narrowed,
    once,
    operation,
    stopped,
    unforeseen,
)
from .counterparts import is_plain_field, python_has, real_class, real_names, stand_in
from .faults import fault, no_value, not_settable, unset_attribute
from .lookup import added_to, attribute, inherited_attribute, named, note_spelled, set_field
from .operators import binary, truth
from .passing import call_code
from .python import built_in, call_method, is_exact_in_python, is_left_to_python, made_here, note_inspected, real_name

ABSENT = Kind("absent", "nothing")


@infers(core.Call)
def _call(context: Context, node: core.Call) -> tree.Expr:
    callee = node.callee
    if isinstance(callee, core.Op) and callee.name == "super" and node.method:

        def through_super(receiver: tree.Expr, *args: tree.Expr) -> tree.Expr:
            return inherited(context, receiver, node.method, list(args), node.keywords, callee.detail)

        return context.with_operands(
            node, [*callee.args, *node.args], lambda each: context.dispatch(each, 0, through_super)
        )

    def go_on(values: list[tree.Expr]) -> tree.Expr:
        if context.function.is_library:
            return natively(values)
        (first, *args), name = values, node.method
        if name and len(first.type) == 1 and hasattr(kind_of(first).meaning, "own"):  # A module in a variable.
            first, name = after([first], attribute(context, first, name)), ""
        is_real = is_exact_in_python(first) if name else bool(first.type) and all(map(real_name, first.type))
        if not (is_real and is_left_to_python(context, [first, *args])):
            return made_here(context, natively(values))
        if name:
            return call_method(context, first, name, args, node.keywords, copied_by_method(first))
        return call_in_python(context, first, args, node.keywords)

    def natively(values: list[tree.Expr]) -> tree.Expr:
        if node.method and not all(map(is_simple, values[1:])) and _is_looked_up_first(context, values[0], node.method):
            return call(context, _attribute(context, node.method, values[0]), values[1:], node.keywords)
        if node.method:
            is_plain = context.function.is_library or all(map(is_simple, values[1:]))
            owner = values[0] if is_plain else _having(context, values[0], node.method)
            return method(context, owner, node.method, values[1:], node.keywords) if owner.type else owner
        return call(context, values[0], values[1:], node.keywords)

    return context.with_operands(node, [callee, *node.args], go_on)


def _having(context: Context, owner: tree.Expr, name: str) -> tree.Expr:
    """The owner of a method. Python finds that one is missing before it evaluates the arguments."""

    def lacks(kind: Kind) -> bool:
        if kind == PYTHON or hasattr(kind.meaning, "own") or isinstance(kind.meaning, core.Code) or is_class(kind):
            return False
        cls = class_of(context, kind)
        note_spelled(context, kind, name)
        is_field = (
            is_instance(kind) and name in owner.type[kind].slots and bool(context.read(owner.type[kind].slot(name)))
        )
        is_found = is_field or cls.find(name) or cls.find("__getattr__") or added_to(context, cls, name)
        return not is_found and python_has(context, kind, name) is False

    def checked(loads: list[tree.Expr]) -> tree.Expr:
        missing = context.split(narrowed(loads[0], without), lambda one: attribute(context, one, name))
        present = narrowed(loads[0], owner.type.keys() - {*without})
        test = tree.If(is_among(loads[0], without), [tree.Evaluate(missing)], [])
        return tree.Inline(present.type, [test], present) if len(without) < len(owner.type) else missing

    without = [*filter(lacks, owner.type)]
    return once([owner], checked) if without else owner


def _is_looked_up_first(context: Context, owner: tree.Expr, name: str) -> bool:
    """Whether a callee must be found before its arguments run: they may replace it, or finding it runs code."""

    def shows(kind: Kind) -> bool:
        if not (is_instance(kind) or is_class(kind)):
            return False
        member = kind.meaning.find(name)
        if member and is_users(kind.meaning, name) and member.role in ("property", "cached", "variable"):
            return True
        is_field = kind.form == "object" and bool(context.read(owner.type[kind].slot(name)))
        return is_field or (not member and is_users(kind.meaning, "__getattr__"))

    return not name.startswith("__") and any(map(shows, owner.type))


@operation("super")
def _super(context: Context, start: core.Class, receiver: tree.Expr) -> tree.Expr:
    return context.unsupported("super() is compiled only where an attribute of it is used")


@operation("super_attribute", split=0)
def _super_attribute(context: Context, detail: tuple[str, core.Class], receiver: tree.Expr) -> tree.Expr:
    return inherited_attribute(context, receiver, *detail)


@operation("global")
def _global(context: Context, variable: tree.Variable) -> tree.Expr | None:
    return named(context, variable)


@operation("set_global")
def _set_global(context: Context, variable: tree.Variable, value: tree.Expr) -> tree.Expr:
    if isinstance(variable, SharedVariable):
        return once([value], lambda loads: _set_shared(context, variable, loads[0]))
    return _assigned(variable, value)


def _assigned(variable: tree.Variable, value: tree.Expr) -> tree.Expr:
    variable.slot.admit(value.type)
    return tree.Inline(NOTHING, [tree.Assign(variable, value)], literal(None))


def _set_shared(context: Context, variable: SharedVariable, value: tree.Expr) -> tree.Expr:
    place = tree.Load(context.read(variable.namespace.slot), variable.namespace), literal(variable.name)
    if stop := stopped(place):
        return stop
    if UNSET in value.type:
        copying = context.helper("_delete_global_of", *place)
    else:
        copying = context.helper("_set_global_of", *place, value)
    return copying if variable.is_pythons or not copying.type else after([copying], _assigned(variable, value))


@operation("field")
def _field(context: Context, name: str, owner: tree.Expr) -> tree.Expr:
    """What a closure holds, or the value in a cell, which is named as its variable is."""
    variable = getattr(owner, "variable", None)
    title = variable.name if variable else ""
    is_free = title in context.instantiation.code.held
    scope: Literal["free", "global", "local"] = (
        "free" if is_free else "global" if context.function.runs_once else "local"
    )
    return context.require_set(context.field(owner, name), lambda: no_value(context, title, scope))


@operation("set_field")
def _set_field(context: Context, name: str, value: tree.Expr, owner: tree.Expr) -> tree.Expr:
    return set_field(context, owner, name, value)


@operation("attribute", split=0)
def _attribute(context: Context, name: str, owner: tree.Expr, default: tree.Expr | None = None) -> tree.Expr:
    return attribute(context, owner, name, default)


@operation("has", split=0)
def _has(context: Context, name: str, owner: tree.Expr) -> tree.Expr:
    kind = kind_of(owner)
    if kind == PYTHON:
        return context.helper("_is_true", built_in(context, "hasattr", owner, literal(name)))
    cls = kind.meaning if is_class(kind) else class_of(context, kind)
    if is_users(cls, name):
        is_there = is_class(kind) and bool(getattr(cls.find(name), "code", None))
    else:
        is_there = not context.function.is_library and bool(python_has(context, kind, name))
    if is_there:
        return literal(True)
    value = attribute(context, owner, name, literal(ABSENT))
    return is_among(value, value.type.keys() - {ABSENT})


@operation("set_attribute", split=1)
def _set_attribute(context: Context, name: str, value: tree.Expr, owner: tree.Expr) -> tree.Expr:
    kind = kind_of(owner)
    meaning = kind.meaning
    if kind == PYTHON:
        return built_in(context, "setattr", owner, literal(name), value)
    if is_instance(kind):
        return _set_on_instance(context, owner, name, value)
    if is_class(kind):
        return _set_on_class(context, meaning, name, value)
    is_free = name in ("__doc__", "__name__") or not name.startswith("__")
    if isinstance(meaning, core.Code) and meaning.origin and is_free:
        if not meaning.held:
            context.solver.wanted_objects.add(meaning.origin)
            return literal(None)  # Inference then starts again, with this function as an object.
        abstract_of(owner).slot(f".{name}").admit(plain(UNSET))
        return set_field(context, owner, f".{name}", value)
    reason = f"setting {name} of this is not compiled"
    return fault(context, f"setattr(a, {name!r}, 0)", owner, reason=reason) if is_free else context.unsupported(reason)


def _set_on_class(context: Context, cls: core.Class, name: str, value: tree.Expr) -> tree.Expr:
    context.solver.compare(cls.own_kind)
    is_fixed = name in cls.nested or f"_value_of_{name}" in cls.members  # A class in its body, or an enum's member.
    if (member := cls.members.get(name)) and member.variable and not is_fixed:
        return _set_global(context, member.variable, value)
    if is_fixed or not _takes_new_variable(cls, name):
        return context.unsupported(f"setting {name} of this is not compiled")
    context.solver.fields.admit(plain(Kind(name, "nothing", cls)))
    return _set_global(context, cls.added_variable(name), value)


def _set_on_instance(context: Context, owner: tree.Expr, name: str, value: tree.Expr) -> tree.Expr:
    kind = kind_of(owner)
    cls: core.Class = kind.meaning
    home = cls.owner_of(name)
    if home and (setter := home.members.get(f"{name}=")) and setter.code:
        return call_code(context, setter.code, [owner, value], ["", ""])
    frozen_fields = (field.name for each in cls.ancestors if each.is_frozen for field in each.fields)
    if (cls.is_frozen or name in frozen_fields) and not context.instantiation.code.is_synthesised:
        verb = "delete" if UNSET in value.type else "assign to"
        error = literal(context.library("FrozenInstanceError", "dataclasses"))
        return context.helper("_raise", error, literal(f"cannot {verb} field {name!r}"))
    is_property = _is_property(context, cls, name)
    if kind.form == "record" or not cls.has_room_for(name) or is_property:
        return not_settable(context, owner, cls, name, is_property)
    if context.function.is_library or is_users(cls, name):
        return set_field(context, owner, name, value)
    if name == "args" and cls.descends_from("BaseException"):
        args = context.helper("_as_tuple", value)
        return set_field(context, owner, name, args) if args.type else args
    if not is_plain_field(cls, name):
        return context.unsupported(f"setting {name} of this is not compiled")
    return set_field(context, owner, name, value)


def _is_property(context: Context, cls: core.Class, name: str) -> bool:
    member = member_of(cls, name)
    variables = filter(None, [*added_to(context, cls, name), member and member.variable])
    is_held = any(is_of(kind, "property") for each in variables for kind in context.read(each.slot))
    return is_held or (member is not None and member.role == "property")


def _takes_new_variable(cls: core.Class, name: str) -> bool:
    is_plain = not (cls.is_library or cls.is_plugin or cls.descends_from("Enum") or name.startswith("__"))
    return is_plain and cls.record is None and getattr(cls.find(name), "role", "variable") == "variable"


@operation("delete_attribute", split=0)
def _delete_attribute(context: Context, name: str, owner: tree.Expr) -> tree.Expr:
    kind = kind_of(owner)
    if kind == PYTHON:
        return built_in(context, "delattr", owner, literal(name))
    is_own = is_instance(kind) and kind.form == "object" and not kind.meaning.is_library
    if not is_own or kind.meaning.find(name) or python_has(context, kind, name):
        return context.unsupported(f"deleting {name} of this is not compiled")
    old = context.require_set(context.field(owner, name), lambda: unset_attribute(context, owner, name))
    return after([old], _set_attribute(context, name, literal(UNSET), owner))


@operation("by_name", split=0)
def _by_name(context: Context, asked: ByName, owner: tree.Expr, wanted: tree.Expr, *rest: tree.Expr) -> tree.Expr:
    """`getattr`, `hasattr` or `setattr` with a computed name: a test for each that the object may have."""
    function = asked.function

    def use(name: str) -> tree.Expr:
        if function == "setattr":
            return _set_attribute(context, name, rest[0], owner)
        return _has(context, name, owner) if function == "hasattr" else _attribute(context, name, owner, *rest)

    kind = kind_of(owner)
    if kind == PYTHON:
        return built_in(context, function, owner, wanted, *rest)
    cls = kind.meaning
    is_own = isinstance(cls, core.Class) and not cls.is_library
    is_whole = is_own and is_instance(kind) and all(not each.is_library or each.name == "ABC" for each in cls.ancestors)
    # Where not all the names are known, only a `getattr` with no default can be sure of its answer.
    if not (is_own and not cls.find("__getattr__") and (is_whole or (function == "getattr" and not rest))):
        return context.unsupported(f"{function} with a computed name is compiled only for the file's own classes")
    if function == "setattr":
        context.solver.open_classes.admit(plain(cls.own_kind))
    members = [name for each in cls.ancestors if not each.is_library for name in each.members]
    fields = (each.name for each in context.read(context.solver.fields) if each.meaning in cls.ancestors)
    known = (*fields, *members, *(cls.record or ()))
    names = {name for name in known if name.isidentifier() and not name.startswith("__")}
    special = {*members, *real_names(kind)} - names
    if function == "setattr":  # Python just stores the others. These take only a class or a dict.
        special = {name for name in special if not is_plain_field(cls, name)}
    may_set = function == "setattr" and any(each in (DICT, PYTHON) or is_class(each) for each in rest[0].type)
    is_trusted, unshared = context.solver.environment.is_trusted, set()
    if may_set or function == "getattr":
        allowed = {name for name in special if is_trusted or not (may_set or is_closed(name))}
        unshared = set(filter(asked.pattern.fullmatch, allowed)) - asked.shared
        names |= allowed & asked.shared
    others = literal(None)
    if is_instance(kind) and cls.own_kind in context.read(context.solver.open_classes) and cls.has_room_for(OTHERS):
        abstract_of(owner).slot(OTHERS).admit(plain(UNSET))
        others = context.require_set(context.field(owner, OTHERS), lambda: literal(None))
    if function == "setattr":
        more = context.helper("_with_attribute", others, wanted, *rest)
        result = _set_attribute(context, OTHERS, more, owner) if more.type else more
    elif function == "hasattr":
        result = context.helper("_has_other_attribute", others, wanted, literal(f" {' '.join(sorted(special))} "))
    else:
        stands_in = literal(stand_in(context, kind))
        result = context.helper("_other_attribute", others, wanted, stands_in, *rest)
    if not is_trusted and function != "hasattr":
        insides = literal(f" {' '.join(sorted(INSIDES))} ")
        result = after([context.helper("_require_open", wanted, literal(function == "setattr"), insides)], result)
    if unshared:
        result = after([context.helper("_naming", wanted, literal(" ".join(sorted(unshared))))], result)
    for name in sorted(filter(asked.pattern.fullmatch, names)):
        found = context.at_own_site(name, partial(use, name))
        result = choose(truth(context, binary(context, "eq", wanted, literal(name))), found, result)
    return result


@operation("defines")
def _defines(context: Context, value: tree.Expr, name: tree.Const) -> tree.Expr:
    """Whether a value's class has a member, as the library asks of special methods."""
    verdict = is_among(value, [kind for kind in value.type if class_of(context, kind).find(str(name.value))])
    if PYTHON not in value.type or note_inspected(context, value):
        return verdict
    return once(
        [value],
        lambda loads: context.split(
            loads[0],
            lambda one: context.helper("_class_has", one, name) if PYTHON in one.type else _defines(context, one, name),
        ),
    )


@operation("overrides")
def _overrides(context: Context, value: tree.Expr, name: tree.Const) -> tree.Expr:
    """Whether a value's class has a method of the user's, which a shortcut would pass over."""
    return is_among(value, [kind for kind in value.type if is_users(class_of(context, kind), str(name.value))])


@operation("library_name", split=0)
def _library_name(context: Context, value: tree.Expr) -> tree.Expr:
    """The name of the nearest of Python's own classes that a value's class inherits from."""
    return literal(
        next(
            each.name
            for each in class_of(context, kind_of(value)).ancestors
            if each.is_library and each.module == "builtins"
        )
    )


@operation("class_text", split=0)
def _class_text(context: Context, value: tree.Expr) -> tree.Expr:
    """How a class prints."""
    cls = kind_of(value).meaning
    if is_alias(kind_of(value)):
        return context.unsupported("showing a subscripted class is not compiled")
    if (real := real_class(cls)) and cls.name != "NamedTuple":
        return literal(repr(real))
    if cls.is_library and cls.name in ("_ABSENT", "_ENDED"):  # The library keeps these marks to itself.
        return unforeseen()
    if cls.is_library or cls.is_plugin or "__module__" in cls.members:
        return context.unsupported(f"showing the class {cls.name} is not compiled")
    if cls.descends_from("Enum"):
        return literal(f"<{'flag' if cls.descends_from('Flag') else 'enum'} '{cls.name}'>")
    return literal(f"<class '{cls.home}.{cls.path}{cls.name}'>")


@operation("new", split=0)
def _new(context: Context, cls: tree.Expr, *values: tree.Expr) -> tree.Expr:
    """An empty instance. That of a subclass of int, float, str or tuple needs the value that it holds."""
    made = kind_of(cls).meaning
    return allocate(context, made, list(values), [""] * len(values)) if made.is_boxed else new_object(context, made)


@operation("set_all", split=1)
def _set_all(context: Context, owner: tree.Expr, named: tree.Expr) -> tree.Expr:
    """Set an attribute for each of the library's `**named`."""
    if kind_of(named) == DICT:
        return context.unsupported("this is not compiled with ** among its arguments")
    steps = [_set_attribute(context, name, context.field(named, name), owner) for name in abstract_of(named).slots]
    return after(steps, literal(None))


@operation("is_def")
def _is_def(context: Context, value: tree.Expr) -> tree.Expr:
    """Whether it is one of the file's own functions."""
    return is_among(value, [kind for kind in value.type if isinstance(kind.meaning, core.Code) and kind.meaning.origin])


@operation("is_bound")
def _is_bound(context: Context, value: tree.Expr) -> tree.Expr:
    return is_among(value, filter(is_bound, value.type))


@operation("bound_to")
def _bound_to(context: Context, method_: tree.Expr) -> tree.Expr:
    return context.field(method_, "self")


@operation("steers_copying")
def _steers_copying(context: Context, value: tree.Expr) -> tree.Expr:
    """Whether a value, or anything within it, has a method that Python would call to copy it."""
    context.read(context.solver.fields)  # So that this is asked again when an object gets another field.
    kinds = {each.kind for each in abstracts_within([value.type], context.read)}
    return literal(PYTHON in kinds or any(_has_a_say_in_copying(kind.meaning) for kind in kinds if is_instance(kind)))


def _has_a_say_in_copying(cls: core.Class) -> bool:
    fillers = {LIST: ("__iter__", "append"), DICT: ("__setitem__", "items")}.get(container_of(cls) or UNSET, ())
    is_made_plainly = (new := cls.find("__new__")) and new.code and new.code.is_synthesised  # As a named tuple is.
    specials = ("__getattr__", *fillers) if is_made_plainly else ("__getattr__", "__new__", *fillers)
    return any(is_users(cls, name) for name in specials) or bool(cls.find("__reduce__"))
