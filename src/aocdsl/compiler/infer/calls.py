"""Calls: of functions, of methods and of classes. Each is settled for every kind that its callee may have."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from types import FunctionType
from typing import Any

from ..lower import core
from ..lower.constants import OPERATOR_NAMES
from ..lower.scope import uncompiled
from ..typed import nodes as ir
from ..typed.program import SOURCES, Source
from ..typed.types import BOOL, DICT, FLOAT, INT, NONE, STR, TUPLE, UNSET, Atom, Kind, Type, join, of, plain
from .classes import (  # fmt: skip
    BASE,
    BUILT_IN_KINDS,
    Method,
    boxed_kind,
    built_in_base,
    class_of,
    container_of,
    is_built_in,
    is_class,
    is_fixed_tuple,
    is_instance,
    is_of,
    is_users,
    library_class,
    member_of,
)
from .context import (
    NOTHING,
    Context,
    Helper,
    after,
    atom_of,
    checks,
    choose,
    decline,
    is_among,
    kind_of,
    literal,
    once,
    stopped,
)
from .counterparts import left_out, python_has, real_function
from .faults import is_named, is_written, lacking, type_error
from .passing import Values, call_code, spread
from .primitives import has_rows, hook, may_catch, resolve

TOKEN_KINDS = {"int": INT, "float": FLOAT, "str": STR}
UNARY = ("abs", "bool", "float", "hash", "int", "repr", "str")
BINARY = set(OPERATOR_NAMES.values()) - {"invert", "matmul", "neg", "pos"}
WIDENED = {"int": (BOOL,), "float": (BOOL, INT)}


def call(context: Context, callee: ir.Expr, values: Values, keywords: Sequence[str] = ()) -> ir.Expr:
    keywords = keywords or [""] * len(values)
    return once(
        [callee, *values], lambda loads: context.split(loads[0], lambda one: _call(context, one, loads[1:], keywords))
    )


@checks(Helper)
def _helper(context: Context, name: str, *values: ir.Expr) -> ir.Expr:
    """Call one of the library's built-ins."""
    return _call_helper(context, name, list(values), [""] * len(values))


def _call_helper(context: Context, name: str, values: Values, keywords: Sequence[str]) -> ir.Expr:
    meaning: Any = context.world.language.library("builtins", name)
    return stopped(values) or _call(context, literal(meaning.value), values, keywords)


def _call(context: Context, callee: ir.Expr, values: Values, keywords: Sequence[str]) -> ir.Expr:
    kind = kind_of(callee)
    meaning = kind.meaning
    if isinstance(meaning, core.Code):
        return call_code(context, meaning, values, keywords, callee)
    if isinstance(meaning, core.Builtin):
        return _call_rows(context, meaning.spelling, values, keywords, meaning.otherwise)
    if isinstance(meaning, Method):
        bound = [context.field(callee, "self")] if kind.form == "record" else []
        if not bound and list(keywords) == ["*"]:
            return context.helper("_on_first", callee, values[0])
        if not bound and (not values or keywords[0]):
            return context.obstacle("a method is compiled only with its object as the first argument")
        owner, *rest = *bound, *values
        if bound:
            return method(context, owner, meaning.name, rest, keywords, of_class=True)
        return once(values, lambda loads: _call_unbound(context, meaning, loads, keywords))
    if is_class(kind):
        return _construct(context, meaning, values, keywords)
    if kind.name == "Block" and not values:
        sources = [each.meaning for each in context.read(atom_of(callee).slot(SOURCES))]
        is_discarded = context.discarded is context.site
        run = ir.RunBlock(NOTHING if is_discarded else given_by(sources, meaning, context.read), callee, is_discarded)
        if not may_catch(context, library_class(context, "RecursionError")):
            return run
        guard = ir.If(context.helper("_is_at_depth_limit"), [ir.Evaluate(context.helper("_raise_too_deep"))], [])
        return ir.Inline(run.type, [guard], run)
    return method(context, callee, "__call__", values, keywords)


def _call_unbound(context: Context, unbound: Method, values: Values, keywords: Sequence[str]) -> ir.Expr:
    """As in `list.append(self, item)`."""

    def on(owner: ir.Expr) -> ir.Expr:
        if unbound.owner not in class_of(context, kind_of(owner)).ancestors:
            return decline(f"the method {unbound.name} is given an object of another class")
        if unbound.name == "__getitem__" and len(values) == 2:
            return context.helper("_item_of_base", owner, values[1])
        return method(context, held_container(context, owner), unbound.name, values[1:], keywords[1:], of_class=True)

    return context.split(values[0], on)


def given_by(sources: Sequence[Source], conversion: str | None, read: Callable[..., Type]) -> Type:
    """The type of what some children give, once an annotation has converted it."""
    types = []
    for source in sources:
        if source.token:
            types.append(plain(TOKEN_KINDS[conversion or source.token]))
            continue
        for kind, atom in (
            read(source.action.function.result) if source.action else {} if conversion else NOTHING
        ).items():
            types.append(
                plain(TOKEN_KINDS[conversion]) if conversion and kind in WIDENED.get(conversion, ()) else of(atom)
            )
    return join(*types)


def _call_rows(
    context: Context, spelling: str, values: Values, keywords: Sequence[str], code: core.Code | None
) -> ir.Expr:
    def otherwise(loads: Values) -> ir.Expr:
        if spelling == "len" and len(loads) == 1 and any(map(is_fixed_tuple, loads[0].type)):
            return context.split(loads[0], lambda one: _length(context, one))
        if code:
            return call_code(context, code, loads, keywords)
        return after(loads, decline(f"{spelling.strip('._')}() is given the wrong arguments"))

    if any(keyword in ("*", "**") for keyword in keywords):
        return spread(
            context, None, values, keywords, lambda loads, names: _call_rows(context, spelling, loads, names, code)
        )
    return resolve(context, spelling, values, keywords, otherwise)


def _length(context: Context, value: ir.Expr) -> ir.Expr:
    is_fixed = is_fixed_tuple(kind_of(value))
    return after([value], literal(len(atom_of(value).slots))) if is_fixed else context.helper("len", value)


def method(
    context: Context, owner: ir.Expr, name: str, values: Values, keywords: Sequence[str] = (), of_class: bool = False
) -> ir.Expr:
    """`of_class` passes over a field of that name, as a method that was bound earlier does."""
    keywords = keywords or [""] * len(values)
    if len(owner.type) == 1 and has_rows(f".{name}", kind_of(owner)):
        code = getattr(class_of(context, kind_of(owner)).find(name), "code", None)
        return stopped(values) or _call_rows(context, f".{name}", [owner, *values], ["", *keywords], code)

    def on(receiver: ir.Expr, loads: Values) -> ir.Expr:
        kind = kind_of(receiver)
        if name == "__new__" and is_class(kind) and kind.meaning.is_library:
            return inherited(context, receiver, name, loads, keywords, kind.meaning.ancestors[-1])
        if has_rows(f".{name}", kind):
            return method(context, receiver, name, loads, keywords)
        if not (of_class and is_instance(kind)) and _holds(context, receiver, name):
            return call(context, attribute(context, receiver, name), loads, keywords)
        return inherited(context, receiver, name, loads, keywords)

    return once([owner, *values], lambda loads: context.split(loads[0], lambda one: on(one, loads[1:])))


def _is_by_name(context: Context, name: str) -> bool:
    return not context.function.is_library and is_written(context.site, name)


def _holds(context: Context, owner: ir.Expr, name: str) -> bool:
    """Whether a name may be the owner's own, and not its class's."""
    kind, atom = kind_of(owner), atom_of(owner)
    if name.startswith("__") and not _is_by_name(context, name):
        return False  # Syntax and the library look a special method up on the class.
    if isinstance(kind.meaning, core.Code):
        return kind.form == "object" and bool(context.read(atom.slot(f".{name}")))
    if is_instance(kind):
        return bool(context.read(atom.slot(name))) if kind.form == "object" else name in atom.slots
    return is_class(kind) or hasattr(kind.meaning, "own")


def inherited(
    context: Context,
    receiver: ir.Expr,
    name: str,
    values: Values,
    keywords: Sequence[str],
    start: core.Class | None = None,
) -> ir.Expr:
    """Call what an object's class gives it. `start` is the class that `super()` was used in."""
    kind = kind_of(receiver)
    cls = kind.meaning if start and is_class(kind) else class_of(context, kind)
    if start and start not in cls.ancestors:
        return decline("super() is given an object of another class")
    member = member_of(cls, name, start)
    if added_to(context, cls, name, start):
        found = inherited_attribute(context, receiver, name, start) if start else attribute(context, receiver, name)
        return call(context, found, values, keywords)
    if name.endswith("slice__") and is_users(cls, by_item := name.replace("slice", "item"), start):
        return inherited(
            context, receiver, by_item, [context.helper("slice", *values[:3]), *values[3:]], keywords[2:], start
        )
    if name == "__new__" and not is_users(cls, name, start) and values and not keywords[0]:
        return context.split(values[0], lambda one: _new_of(context, one, values[1:], keywords[1:]))
    if member and member.code and member.role in ("method", "classmethod", "staticmethod"):
        first = {"method": [receiver], "classmethod": [literal(cls.own_kind)]}.get(member.role, [])
        return call_code(context, member.code, [*first, *values], [*[""] * len(first), *keywords])
    if member:
        return call(context, _member(context, receiver, name, member), values, keywords)
    if name == "__getitem__" and container_of(cls) == DICT and cls.find("__missing__"):
        return context.helper("_value_or_missing", receiver, *values)
    if name == "__init_subclass__" or (name == "__init__" and (cls.is_boxed or not container_of(cls))):
        return _call_helper(context, "_without_arguments", values, keywords) if values else literal(None)
    if container_of(cls) and (has_method(context, kind, name) or left_out(cls, name)):
        return method(context, context.field(receiver, BASE), name, values, keywords)
    if _is_operator(cls, name):
        return _operate(context, receiver, name.strip("_"), values, keywords)
    if cls.find("__getattr__") and not start and (not name.startswith("__") or _is_by_name(context, name)):
        return call(context, attribute(context, receiver, name), values, keywords)
    return lacking(context, kind, cls, name)


def _is_operator(cls: core.Class, name: str) -> bool:
    """Whether a built-in has a special method, which the library leaves to the operator that it stands for."""
    word = name.strip("_")
    is_known = name.startswith("__") and (word in UNARY or word in BINARY or word.removeprefix("r") in BINARY)
    return is_known and is_built_in(cls) and left_out(cls, name) is not None


def _operate(context: Context, owner: ir.Expr, name: str, values: Values, keywords: Sequence[str]) -> ir.Expr:
    if name in UNARY:
        return after([_call_helper(context, "_without_arguments", values, keywords)], context.helper(name, owner))
    is_reflected = name not in BINARY
    word = name[1:] if is_reflected else name
    operation: Any = context.world.language.library("operator", word + "_" * (word in ("and", "or")))
    first = [literal(operation.value), literal(is_reflected), owner]
    return _call_helper(context, "_operated", [*first, *values], [*[""] * len(first), *keywords])


def inherited_attribute(context: Context, owner: ir.Expr, name: str, start: core.Class) -> ir.Expr:
    """`super().name`, where it is not called."""
    cls = class_of(context, kind_of(owner))
    member = member_of(cls, name, start) if start in cls.ancestors else None
    if not member or member.role == "cached" or added_to(context, cls, name, start):
        return context.obstacle(f"super().{name} is not compiled")
    if member.code and member.role == "method":
        return context.helper("_bound", literal(member.code.kind), owner)
    return _member(context, owner, name, member)


def added_to(context: Context, cls: core.Class, name: str, after: core.Class | None = None) -> list[ir.Variable]:
    """The variables set on a class or its ancestors from outside, which would hide what their bodies define."""
    nearer = takewhile(lambda each: name not in each.members, cls.searched(after))
    variables = (each.added_variable(name) for each in nearer if not each.is_library)
    return [each for each in variables if len(context.read(each.slot)) > 1]  # Each starts as just UNSET.


def held_container(context: Context, value: ir.Expr) -> ir.Expr:
    """What an instance of a subclass of a built-in keeps its value in. Anything else stands for itself."""
    return context.split(
        value, lambda one: context.field(one, BASE) if container_of(class_of(context, kind_of(one))) else one
    )


def has_method(context: Context, kind: Kind, name: str) -> bool:
    cls = class_of(context, kind)
    container = container_of(cls)
    return has_rows(f".{name}", container or kind) or cls.find(name) is not None


def attribute(context: Context, owner: ir.Expr, name: str, default: ir.Expr | None = None) -> ir.Expr:
    """The owner has one kind, and both it and the default that `getattr` may give are safe to repeat."""
    kind, atom = kind_of(owner), atom_of(owner)
    cls = kind.meaning if is_class(kind) else class_of(context, kind)
    member = member_of(cls, name)
    of_class = partial(_class_attribute, context, owner, cls, name, default)
    if hasattr(kind.meaning, "own"):
        return named(context, kind.meaning.own(name)) or context.obstacle(f"{kind.meaning.name}.{name} is not compiled")
    if name == "__class__":
        return type_of(context, kind)
    if name == "__name__" and not is_instance(kind) and (title := _name_of(context, atom)):
        of_class = partial(literal, title)
    if name == "__qualname__" and is_class(kind) and _name_of(context, atom):
        return literal(cls.path + cls.name)
    if isinstance(kind.meaning, core.Code) and kind.form == "object" and context.read(atom.slot(f".{name}")):
        return context.assured(context.field(owner, f".{name}"), of_class)
    if is_instance(kind) and kind.form == "record" and name in atom.slots:
        return context.field(owner, name)
    if is_of(kind, "_Bound") and not member and not python_has(context, kind, name):  # It has what its function has.
        return once(
            [context.field(owner, "function")],
            lambda kept: context.split(kept[0], lambda one: attribute(context, one, name, default)),
        )
    may_fall_back = member and member.role in ("property", "cached") and cls.find("__getattr__")
    if may_fall_back and may_catch(context, library_class(context, "AttributeError")):
        return context.obstacle("a property that may fall back on __getattr__ is not compiled")
    if is_instance(kind) and kind.form == "object" and not (member and member.role == "property"):
        value = context.field(owner, name)
        if value.type or (name in cls.sure_fields and not member):
            return context.assured(value, of_class)
    return of_class()


def _class_attribute(
    context: Context,
    owner: ir.Expr,
    cls: core.Class,
    name: str,
    default: ir.Expr | None,
    hiding: Sequence[ir.Variable] | None = None,
) -> ir.Expr:
    """What a value gets from its class, or a class from its ancestors."""
    kind, member = kind_of(owner), member_of(cls, name)
    if hiding := added_to(context, cls, name) if hiding is None else hiding:
        further = partial(_class_attribute, context, owner, cls, name, default, hiding[1:])
        return _variable(context, owner, hiding[0], further)
    if default and not is_users(cls, name) and not context.function.is_library:
        is_there = python_has(context, kind, name)
        if is_there is None:
            return context.obstacle(f"asking whether this has {name} is not compiled")
        if not is_there and is_instance(kind) and cls.find("__getattr__"):
            return context.helper("_fallback_or", owner, literal(name), default)
        if not is_there:
            return default
        default = None
    is_computed = member and member.role in ("property", "cached") and not is_class(kind)
    if default and is_computed and not context.function.is_library and is_named(context, "AttributeError"):
        if member and member.code and member.role == "property":
            return context.helper("_property_or", literal(member.code.kind), owner, default)
        return context.obstacle("asking whether a cached_property has a value is not compiled")
    if member and (member.role != "method" or not is_built_in(cls)):
        return _member(context, owner, name, member)
    if boxed_kind(kind) and getattr(cls.find(name), "role", None) == "property":
        return context.split(context.field(owner, BASE), lambda one: attribute(context, one, name))
    own = BUILT_IN_KINDS[cls.name] if is_built_in(cls) else cls.kind if is_class(kind) else kind
    if is_class(kind) and getattr(cls.find(name), "role", "method") != "method":
        return context.obstacle(f"{cls.name}.{name} is not compiled")
    if has_method(context, own, name) or _is_operator(cls, name):
        return _bound(context, owner, name)
    if default and not left_out(cls, name):
        return default
    if is_instance(kind) and cls.find("__getattr__") and not left_out(cls, name):
        return method(context, owner, "__getattr__", [literal(name)])
    return lacking(context, kind, cls, name)


def _name_of(context: Context, atom: Atom) -> str | None:
    """The `__name__` of a class, a function or a method."""
    kind = atom.kind
    meaning = kind.meaning
    if isinstance(meaning, Method) and kind.form == "record":  # Its def may have another name, as after `a = b`.
        members = (class_of(context, each).find(meaning.name) for each in context.read(atom.slot("self")))
        names = {each.code.name if each and each.code else meaning.name for each in members}
        return names.pop() if len(names) == 1 else None
    if isinstance(meaning, core.Class):
        return None if meaning.is_library and meaning.name.startswith("_") else meaning.name
    if isinstance(meaning, Method) or (isinstance(meaning, core.Code) and not meaning.is_library):
        return meaning.name
    return getattr(real_function(kind), "__name__", None)


def type_of(context: Context, kind: Kind) -> ir.Expr:
    cls = class_of(context, kind)
    if has_known_type(context, kind):
        return literal(cls.own_kind)
    return context.obstacle("the type of this is not compiled")


def has_known_type(context: Context, kind: Kind) -> bool:
    """The library's private classes stand for several of Python's, and it has no metaclasses."""
    if is_class(kind):
        return not any(map(kind.meaning.descends_from, ("ABC", "Enum", "_Sealed", "_Unknowable")))
    cls = class_of(context, kind)
    return not (cls.is_library and cls.name.startswith("_"))


def named(context: Context, meaning: core.Const | ir.Variable | None) -> ir.Expr | None:
    if isinstance(meaning, ir.Variable):
        return context.assured(ir.Load(context.read(meaning.slot), meaning))
    return literal(meaning.value) if meaning and not uncompiled(meaning) else None


def _member(context: Context, owner: ir.Expr, name: str, member: core.Member) -> ir.Expr:
    is_own = is_class(kind_of(owner))
    if member.variable:
        return _variable(context, owner, member.variable)
    assert member.code
    if member.role == "constant":
        return call_code(context, member.code, [], [])
    if member.role == "classmethod":
        cls = kind_of(owner).meaning
        return context.helper("_bound", literal(member.code.kind), literal(cls.own_kind))
    if is_own and member.role in ("property", "cached"):
        return context.obstacle(f"the property {name} is compiled only on an instance")
    if is_own or member.role == "staticmethod":
        return literal(member.code.kind)
    if member.role == "method":
        return _bound(context, owner, name)
    value = call_code(context, member.code, [owner], [""])
    if member.role == "property":
        return value
    return once([value], lambda kept: after([set_field(context, owner, name, kept[0])], kept[0]))


def _variable(
    context: Context, owner: ir.Expr, variable: ir.Variable, otherwise: Callable[[], ir.Expr] | None = None
) -> ir.Expr:
    value = context.assured(ir.Load(context.read(variable.slot), variable), otherwise)
    is_plain = is_class(kind_of(owner)) and not any(is_of(kind, "_Descriptor") for kind in value.type)
    return value if is_plain else context.split(value, lambda one: _binding(context, one, owner))


def _binding(context: Context, value: ir.Expr, owner: ir.Expr) -> ir.Expr:
    """A function that is found in a class takes the object that it was found through."""
    kind = kind_of(value)
    if is_of(kind, "_Descriptor"):
        return method(context, value, "_through", [owner])
    if is_class(kind_of(owner)):
        return value
    return context.helper("_bound", value, owner) if _binds(kind) else value


def _binds(kind: Kind) -> bool:
    """What Python has in C does not, such as `max` or a `partial`, unless it is a method of a class."""
    if isinstance(code := kind.meaning, core.Code):
        return not code.is_library or isinstance(real_function(kind), FunctionType)
    if isinstance(code, Method):
        return kind.form == "nothing"
    return is_of(kind, "_function")


def _bound(context: Context, owner: ir.Expr, name: str) -> ir.Expr:
    if is_class(kind_of(owner)):
        cls = kind_of(owner).meaning
        return literal(Kind(f"method {name}", "nothing", Method(name, built_in_base(cls) or cls)))
    return context.make(Kind(f"bound {name}", "record", Method(name)), ["self"], [owner])


def set_field(context: Context, owner: ir.Expr, name: str, value: ir.Expr) -> ir.Expr:
    slot, cls = atom_of(owner).slot(name), kind_of(owner).meaning
    context.world.fields.admit(plain(Kind(name, "nothing", cls)))
    is_sure = not isinstance(cls, core.Class) or name == BASE or name in cls.sure_fields
    slot.admit(
        value.type if is_sure or (name == "args" and cls.descends_from("BaseException")) else plain(UNSET) | value.type
    )
    return ir.Inline(NOTHING, [ir.SetField(owner, name, value)], literal(None))


def _construct(context: Context, cls: core.Class, values: Values, keywords: Sequence[str]) -> ir.Expr:
    def by_new(loads: Values) -> ir.Expr:
        if cls.is_abstract:
            return after(loads, decline(f"{cls.name} is abstract"))
        if member := member_of(cls, "__new__"):
            itself = literal(cls.own_kind)
            new = _member(context, itself, "__new__", member)
            if not is_users(cls, "__new__") or cls.record is not None:
                return call(context, new, [itself, *loads], ["", *keywords])
            return once(loads, lambda kept: started(call(context, new, [itself, *kept], ["", *keywords]), kept))
        return once(loads, lambda kept: started(allocate(context, cls, kept, keywords), kept))

    def started(made: ir.Expr, loads: Values) -> ir.Expr:
        def start(one: ir.Expr) -> ir.Expr:
            own = class_of(context, kind_of(one))
            has_had_arguments = own.is_boxed or (is_users(own, "__new__") and not container_of(own))
            is_done = cls not in own.ancestors or (has_had_arguments and not member_of(own, "__init__"))
            return one if is_done else _initialise(context, one, loads, keywords)

        return once([made], lambda kept: context.split(kept[0], start))

    is_plain_call = is_built_in(cls) and not {"*", "**"} & {*keywords}
    return resolve(context, cls.name, values, keywords, by_new) if is_plain_call else by_new(values)


def new_object(context: Context, cls: core.Class) -> ir.Expr:
    if is_built_in(cls):
        return context.make(BUILT_IN_KINDS[cls.name], [], [])
    is_shared = not cls.is_library or cls.descends_from("BaseException")
    names = [BASE] * bool(container_of(cls))
    atom = context.world.atom(cls.kind, names) if is_shared else context.new_atom(cls.kind, names)
    if cls.find("snapshot" if cls.is_plugin else "__snapshot__") and context.world.language.repeats:
        hook(context, atom, "snapshot")
    return ir.Make(of(atom), [])


def _new_of(context: Context, cls: ir.Expr, values: Values, keywords: Sequence[str]) -> ir.Expr:
    made = kind_of(cls).meaning
    if not is_class(kind_of(cls)) or made.is_library or made.record is not None:
        return context.obstacle("__new__ is not compiled for this class")
    if made.is_abstract:
        return decline(f"{made.name} is abstract")
    value = allocate(context, made, values, keywords)
    for atom in value.type.values():
        for name in sorted(made.sure_fields):  # Its `__init__` may never run.
            atom.slot(name).admit(plain(UNSET))
    return value


def allocate(context: Context, cls: core.Class, values: Values, keywords: Sequence[str]) -> ir.Expr:
    """What Python's own `__new__` does."""
    if not (container := container_of(cls)):
        return new_object(context, cls)
    if cls.is_boxed:
        held = _construct(context, library_class(context, container.name), values, keywords)
        held = context.helper("_on_heap", held) if container == TUPLE else held
    else:
        held = context.make(container, [], [])
    made = new_object(context, cls)
    atom_of(made).slot(BASE).admit(held.type)
    return stopped([held]) or ir.Make(made.type, [held])


def _initialise(context: Context, made: ir.Expr, values: Values, keywords: Sequence[str]) -> ir.Expr:
    cls = class_of(context, kind_of(made))
    steps = []
    if cls.descends_from("BaseException"):
        positional = [(value, keyword) for value, keyword in zip(values, keywords, strict=True) if keyword in ("", "*")]
        args = _call_helper(context, "_arguments", [value for value, _ in positional], [each for _, each in positional])
        steps.append(stopped([args]) or set_field(context, made, "args", args))
    result = inherited(context, made, "__init__", values, keywords)
    if result.type.keys() - {NONE}:
        result = choose(is_among(result, [NONE]), literal(None), type_error(context, "__init__() must return None"))
    return stopped([*steps, result]) or after([*steps, result], made)
