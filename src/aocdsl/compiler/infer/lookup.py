"""Looking up an attribute, in Python's order: a property, the object's own field, its classes, then `__getattr__`.

The owner's kind is known, so all of the search happens here and what is left for the run is a load or a call.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType

from ..lower import core
from ..lower.constants import OPERATOR_NAMES
from ..lower.namespace import SharedVariable
from ..lower.scope import uncompiled
from ..typed import nodes as tree
from ..typed.types import BUILT_IN_KINDS, PYTHON, UNSET, AbstractValue, Kind, plain
from .classes import (
    BASE,
    Method,
    boxed_kind,
    built_in_base,
    class_of,
    container_of,
    is_alias,
    is_bound,
    is_built_in,
    is_class,
    is_instance,
    is_of,
    is_users,
    member_of,
)
from .context import NOTHING, Context, abstract_of, after, choose, kind_of, literal, once, stopped
from .counterparts import left_out, python_has, real_class, real_function, real_member
from .faults import lacking, no_value, unset_attribute
from .passing import call_code
from .primitives import has_primitive
from .python import built_in, get_attribute

UNARY = ("abs", "bool", "float", "hash", "int", "repr", "str")
TYPES_OF_FUNCTIONS: dict[type | None, str] = {
    BuiltinFunctionType: "BuiltinFunctionType",
    FunctionType: "FunctionType",
    MethodDescriptorType: "MethodDescriptorType",
    MethodType: "MethodType",
    type: "type",
}
BINARY = set(OPERATOR_NAMES.values()) - {"invert", "matmul", "neg", "pos"}


def attribute(context: Context, owner: tree.Expr, name: str, default: tree.Expr | None = None) -> tree.Expr:
    """The owner has one kind, and both it and the default that `getattr` may give are safe to repeat."""
    kind, abstract = kind_of(owner), abstract_of(owner)
    if kind == PYTHON:
        return _python_attribute(context, owner, name, default)
    cls = kind.meaning if is_class(kind) else class_of(context, kind)
    member = member_of(cls, name)
    of_class = partial(_class_attribute, context, owner, cls, name, default)
    note_spelled(context, kind, name)
    if hasattr(kind.meaning, "own"):
        module = kind.meaning
        return named(context, module.own(name)) or context.unsupported(f"{module.name}.{name} is not compiled")
    if _is_private_to_library(context, kind, name):
        return context.unsupported(f"{cls.name}.{name} is not compiled")
    if name == "__class__":
        return type_of(context, abstract)
    if name == "__name__" and not is_instance(kind) and (title := _name_of(context, abstract)):
        of_class = partial(literal, title)
    if name == "__qualname__" and is_class(kind) and _name_of(context, abstract):
        return literal(cls.path + cls.name)
    if isinstance(kind.meaning, core.Code) and kind.form == "object" and context.read(abstract.slot(f".{name}")):
        return context.require_set(context.field(owner, f".{name}"), of_class)
    if is_instance(kind) and kind.form == "record" and name in abstract.slots:
        return context.field(owner, name)
    if is_of(kind, "_Bound") and not member and not python_has(context, kind, name):  # It has what its function has.
        return context.dispatch(
            [context.field(owner, "function")], 0, lambda one: attribute(context, one, name, default)
        )
    if member and member.role in ("property", "cached") and is_instance(kind) and cls.find("__getattr__"):
        if default or member.role == "cached" or not member.code:
            return context.unsupported("a property that may fall back on __getattr__ is not compiled")
        return context.helper("_property_or_fallback", literal(member.code.kind), owner, literal(name))
    if is_instance(kind) and kind.form == "object" and not (member and member.role == "property"):
        value = context.field(owner, name)
        if value.type or (name in cls.sure_fields and not member):
            return context.require_set(value, of_class)
    return of_class()


def note_spelled(context: Context, kind: Kind, name: str) -> None:
    """An attribute that some code reads needs a field, if `setattr` with a computed name may set it."""
    is_own = is_instance(kind) and not kind.meaning.is_library
    if is_own and kind.meaning.own_kind in context.read(context.solver.open_classes):
        context.solver.fields.admit(plain(Kind(name, "nothing", kind.meaning)))


def _is_private_to_library(context: Context, kind: Kind, name: str) -> bool:
    """Whether the file's code names a field that the library's class has for its own use, as a deque has `_items`."""
    if context.function.is_library or not is_instance(kind) or not name.startswith("_") or name.endswith("__"):
        return False
    return any(each.is_library and name in (each.record or each.sure_fields) for each in kind.meaning.ancestors)


def _python_attribute(context: Context, owner: tree.Expr, name: str, default: tree.Expr | None) -> tree.Expr:
    if not default:
        return get_attribute(context, owner, name)
    found = built_in(context, "getattr", owner, literal(name), context.helper("_missing"))
    return once([found], lambda loads: choose(context.helper("_is_missing", loads[0]), default, loads[0]))


def _class_attribute(
    context: Context,
    owner: tree.Expr,
    cls: core.Class,
    name: str,
    default: tree.Expr | None,
    hiding: Sequence[tree.Variable] | None = None,
) -> tree.Expr:
    """What a value gets from its class, or a class from its ancestors."""
    kind, member = kind_of(owner), member_of(cls, name)
    if hiding := added_to(context, cls, name) if hiding is None else hiding:
        further = partial(_class_attribute, context, owner, cls, name, default, hiding[1:])
        return _variable(context, owner, hiding[0], further)
    if name == "__module__" and name not in cls.members and not (cls.is_library or cls.is_plugin):
        return literal(cls.home)
    if name in ("__doc__", "__module__") and name not in cls.members:  # Each class has its own.
        return context.unsupported(f"{name} is not compiled")
    if default and not is_users(cls, name) and not context.function.is_library:
        is_there = python_has(context, kind, name)
        if is_there is None:
            return context.unsupported(f"asking whether this has {name} is not compiled")
        if not is_there and is_instance(kind) and cls.find("__getattr__"):
            return context.helper("_fallback_or", owner, literal(name), default)
        if not is_there:
            return default
        default = None
    is_computed = member and member.role in ("property", "cached") and not is_class(kind)
    if default and is_computed and not context.function.is_library:
        if member and member.code and member.role == "property":
            return context.helper("_property_or", literal(member.code.kind), owner, default)
        return context.unsupported("asking whether a cached_property has a value is not compiled")
    if member and (member.role != "method" or not is_built_in(cls)):
        return member_value(context, owner, name, member)
    if boxed_kind(kind) and getattr(cls.find(name), "role", None) == "property":
        return context.split(context.field(owner, BASE), lambda one: attribute(context, one, name))
    own = BUILT_IN_KINDS[cls.name] if is_built_in(cls) else cls.kind if is_class(kind) else kind
    if is_class(kind) and getattr(cls.find(name), "role", "method") != "method":
        return context.unsupported(f"{cls.name}.{name} is not compiled")
    if has_method(context, own, name) or is_operator(cls, name):
        return _bound(context, owner, name)
    if default and not left_out(cls, name):
        return default
    if is_instance(kind) and cls.find("__getattr__") and not left_out(cls, name):
        return context.helper("_fallback", owner, literal(name))
    return lacking(context, owner, cls, name)


def inherited_attribute(context: Context, owner: tree.Expr, name: str, start: core.Class) -> tree.Expr:
    """`super().name`, where it is not called."""
    cls = class_of(context, kind_of(owner))
    member = member_of(cls, name, start) if start in cls.ancestors else None
    if not member or member.role == "cached" or added_to(context, cls, name, start):
        return context.unsupported(f"super().{name} is not compiled")
    if member.code and member.role == "method":
        return context.helper("_bound", literal(member.code.kind), owner)
    return member_value(context, owner, name, member)


def member_value(context: Context, owner: tree.Expr, name: str, member: core.Member) -> tree.Expr:
    """What a member gives when it is read through an instance, or through its class."""
    is_own = is_class(kind_of(owner))
    if member.variable:
        return _variable(context, owner, member.variable, lambda: unset_attribute(context, owner, name))
    assert member.code
    if member.role == "constant":
        return call_code(context, member.code, [], [])
    if member.role == "classmethod":
        cls = kind_of(owner).meaning
        return context.helper("_bound", literal(member.code.kind), literal(cls.own_kind))
    if is_own and member.role in ("property", "cached"):
        return context.unsupported(f"the property {name} is compiled only on an instance")
    if is_own or member.role == "staticmethod":
        return literal(member.code.kind)
    if member.role == "method":
        return _bound(context, owner, name)
    value = call_code(context, member.code, [owner], [""])
    if member.role == "property":
        return value
    return once([value], lambda kept: after([set_field(context, owner, name, kept[0])], kept[0]))


def _variable(
    context: Context, owner: tree.Expr, variable: tree.Variable, otherwise: Callable[[], tree.Expr]
) -> tree.Expr:
    value = context.require_set(tree.Load(context.read(variable.slot), variable), otherwise)
    is_plain = is_class(kind_of(owner)) and not any(is_of(kind, "_Descriptor") for kind in value.type)
    return value if is_plain else context.split(value, lambda one: _binding(context, one, owner), value.type)


def _binding(context: Context, value: tree.Expr, owner: tree.Expr) -> tree.Expr:
    """A function that is found in a class takes the object that it was found through."""
    kind = kind_of(value)
    if is_of(kind, "_Descriptor"):
        return context.helper("_descriptor_value", value, owner)
    if is_class(kind_of(owner)):
        return value
    if kind == PYTHON:
        return context.unsupported("a class that may hold a descriptor is not compiled")
    return context.helper("_bound", value, owner) if _binds(kind) else value


def _binds(kind: Kind) -> bool:
    """Whether a function becomes a method. Those that Python has in C, such as `max` or a `partial`, do not."""
    if isinstance(code := kind.meaning, core.Code):
        return isinstance(real_function(kind), FunctionType) if code.is_library else not code.is_getter
    if isinstance(code, Method):
        return kind.form == "nothing"
    return is_of(kind, "_function")


def _bound(context: Context, owner: tree.Expr, name: str) -> tree.Expr:
    if is_class(kind_of(owner)):
        cls = kind_of(owner).meaning
        return literal(Kind(f"method {name}", "nothing", Method(name, built_in_base(cls) or cls)))
    cls = class_of(context, kind_of(owner))
    code = getattr(cls.find(name), "code", None)
    if isinstance(code, core.Code) and not code.is_library and (found := cls.find(code.name)) and found.code is code:
        name = code.name  # After `b = a` in a class, they are one method.
    return context.make(Kind(f"bound {name}", "record", Method(name)), ["self"], [owner])


def _name_of(context: Context, abstract: AbstractValue) -> str | None:
    """The `__name__` of a class, a function or a method."""
    kind = abstract.kind
    meaning = kind.meaning
    if isinstance(meaning, Method) and kind.form == "record":  # Its def may have another name, as after `a = b`.
        members = (class_of(context, each).find(meaning.name) for each in context.read(abstract.slot("self")))
        names = {each.code.name if each and each.code else meaning.name for each in members}
        return names.pop() if len(names) == 1 else None
    if isinstance(meaning, core.Class):
        if meaning.descends_from("_OfFunctions"):
            return getattr(real_class(meaning), "__name__", None)
        return None if meaning.is_library and meaning.name.startswith("_") else meaning.name
    if isinstance(meaning, Method) or (isinstance(meaning, core.Code) and not meaning.is_library):
        return meaning.name
    return getattr(real_function(kind), "__name__", None)


def type_of(context: Context, abstract: AbstractValue) -> tree.Expr:
    """The library has no metaclasses, and each of its private classes stands for several of Python's."""
    cls = class_of(context, kind := abstract.kind)
    if name := TYPES_OF_FUNCTIONS.get(_type_of_function(context, abstract)):
        return literal(context.library(name, "builtins" if name == "type" else "types"))
    has_metaclass = is_class(kind) and any(map(kind.meaning.descends_from, ("ABC", "Enum", "_Sealed", "_Unknowable")))
    if has_metaclass or is_alias(kind) or (cls.is_library and cls.name.startswith("_")):
        return context.unsupported("the type of this is not compiled")
    return literal(cls.own_kind)


def _type_of_function(context: Context, abstract: AbstractValue) -> type | None:
    """What Python's `type` gives, if it is a function or a method and that is known."""
    kind, meaning = abstract.kind, abstract.kind.meaning
    if isinstance(meaning, core.Code) and meaning.is_getter:
        return None
    if is_bound(kind):
        owners = (class_of(context, each) for each in context.read(abstract.slot("self")))
        return MethodType if all(is_users(each, meaning.name) for each in owners) else None
    if isinstance(meaning, Method) and meaning.owner:
        return FunctionType if is_users(meaning.owner, meaning.name) else type(real_member(meaning.owner, meaning.name))
    if (isinstance(meaning, core.Code) and not meaning.is_library) or kind.name == "Block" or is_of(kind, "_Wrapper"):
        return FunctionType
    return MethodType if is_of(kind, "_Bound") else type(real_function(kind))


def named(context: Context, meaning: core.Const | tree.Variable | None) -> tree.Expr | None:
    """The value of a module's name, unless it has none that compiles."""
    if isinstance(meaning, SharedVariable) and meaning.is_pythons:
        place = tree.Load(context.read(meaning.namespace.slot), meaning.namespace), literal(meaning.name)
        if stop := stopped(place):
            return stop
        value, missing = context.helper("_global_of", *place), no_value(context, meaning.name, "global")
        return choose(context.helper("_has_global", *place), value, missing)
    if isinstance(meaning, tree.Variable):
        return context.require_set(
            tree.Load(context.read(meaning.slot), meaning), lambda: no_value(context, meaning.name, "global")
        )
    return literal(meaning.value) if meaning and not uncompiled(meaning) else None


def added_to(context: Context, cls: core.Class, name: str, after: core.Class | None = None) -> list[tree.Variable]:
    """The variables set on a class or its ancestors from outside, which would hide what their bodies define."""
    nearer = takewhile(lambda each: name not in each.members, cls.searched(after))
    variables = (each.added_variable(name) for each in nearer if not each.is_library)
    return [each for each in variables if len(context.read(each.slot)) > 1]  # Each starts as just UNSET.


def has_method(context: Context, kind: Kind, name: str) -> bool:
    cls = class_of(context, kind)
    container = container_of(cls)
    return has_primitive(f".{name}", container or kind) or cls.find(name) is not None


def is_operator(cls: core.Class, name: str) -> bool:
    """Whether a built-in has a special method, which the library leaves to the operator that it stands for."""
    word = name.strip("_")
    is_known = name.startswith("__") and (word in UNARY or word in BINARY or word.removeprefix("r") in BINARY)
    return is_known and is_built_in(cls) and left_out(cls, name) is not None


def held_container(context: Context, value: tree.Expr) -> tree.Expr:
    """What an instance of a subclass of a built-in keeps its value in. Anything else stands for itself."""
    return context.split(
        value,
        lambda one: context.field(one, BASE) if container_of(class_of(context, kind_of(one))) else one,
        value.type,
    )


def set_field(context: Context, owner: tree.Expr, name: str, value: tree.Expr) -> tree.Expr:
    slot, cls = abstract_of(owner).slot(name), kind_of(owner).meaning
    context.solver.fields.admit(plain(Kind(name, "nothing", cls)))
    is_sure = not isinstance(cls, core.Class) or name == BASE or name in cls.sure_fields
    if not is_sure and not (name == "args" and cls.descends_from("BaseException")):
        slot.admit(plain(UNSET))
    slot.admit(value.type)
    return tree.Inline(NOTHING, [tree.SetField(owner, name, value)], literal(None))
