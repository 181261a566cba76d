"""Calls of functions, methods and classes. Each is resolved for every kind that its callee may have."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..lower import core
from ..typed import nodes as tree
from ..typed.program import SOURCES, Source
from ..typed.types import BOOL, BUILT_IN_KINDS, DICT, INT, NONE, PYTHON, STR, TUPLE, UNSET, Kind, Type, join, of, plain
from .classes import (
    BASE,
    MIRRORED,
    Method,
    class_of,
    container_of,
    is_built_in,
    is_class,
    is_fixed_tuple,
    is_instance,
    is_users,
    library_class,
    member_of,
)
from .context import NOTHING, Context, abstract_of, after, kind_of, literal, once, stopped
from .counterparts import left_out, stand_in
from .faults import arguments, fault, is_written, lacking, no_primitive, not_instantiable, signature_of_primitive
from .lookup import (
    BINARY,
    UNARY,
    added_to,
    attribute,
    has_method,
    held_container,
    inherited_attribute,
    is_operator,
    member_value,
    note_spelled,
    set_field,
)
from .passing import call_code
from .primitives import has_primitive, hook, may_catch, resolve
from .python import Copied, call_method, call_python, copied_at, copied_for, is_left_to_python, made_here, real_name
from .spreading import Spreader, Surplus, Values

WIDENED = {"int": (BOOL,), "float": (BOOL, INT)}


def call(context: Context, callee: tree.Expr, values: Values, keywords: Sequence[str] = ()) -> tree.Expr:
    keywords = keywords or [""] * len(values)
    is_indirect = context.function.is_library and not isinstance(getattr(context.site, "callee", None), core.Const)

    def of_one(one: tree.Expr, *args: tree.Expr) -> tree.Expr:
        kind, origin = kind_of(one), context.origin
        if not (is_indirect and _is_librarys(kind)):
            return _call(context, one, list(args), keywords)
        context.origin = origin, kind.name  # As `list` is called by a `defaultdict`. What it makes is its own.
        is_left = is_left_to_python(context, list(args))
        value = made_here(context, (call_in_python if is_left else _call)(context, one, list(args), keywords))
        context.origin = origin
        return value

    return context.dispatch([callee, *values], 0, of_one)


def _is_librarys(kind: Kind) -> bool:
    return isinstance(kind.meaning, Method) or real_name(kind) is not None


def call_in_python(context: Context, callee: tree.Expr, values: Values, keywords: Sequence[str]) -> tree.Expr:
    """Have CPython call a function, even one that the library has."""
    name = real_name(kind_of(callee)) if len(callee.type) == 1 else None
    copied = copied_for(*name) if name else copied_at(context)
    return call_python(context, "operator.call", [callee, *values], ["", *keywords], copied)


def _variant(context: Context, name: str, values: Values, keywords: Sequence[str]) -> tree.Expr | None:
    """Call the library's version of a built-in for Python objects, if it has one and is given one."""
    if not any(PYTHON in each.type for each in values):
        return None
    code = context.solver.environment.variant(name)
    marked = [index for index, param in enumerate(code.params if code else ()) if param.name.startswith("python")]
    for index in (each for each in marked if each < len(values) and not keywords[each]):
        if code and values[index].type.keys() == {PYTHON}:
            return call_code(context, code, values, keywords)
        if PYTHON in values[index].type:
            return context.dispatch(values, index, lambda *each: call_helper(context, name, list(each), keywords))
    return None


def call_helper(context: Context, name: str, values: Values, keywords: Sequence[str]) -> tree.Expr:
    """Call one of the library's built-ins."""
    return stopped(values) or _call(context, literal(context.library(name)), values, keywords)


def _call(context: Context, callee: tree.Expr, values: Values, keywords: Sequence[str]) -> tree.Expr:
    kind = kind_of(callee)
    meaning = kind.meaning
    if kind == PYTHON:
        return call_in_python(context, callee, values, keywords)
    if isinstance(meaning, core.Code):
        is_built_in_def = meaning.is_library and meaning.module == "builtins" and not meaning.held
        variant = _variant(context, meaning.name, values, keywords) if is_built_in_def else None
        return variant or call_code(context, meaning, values, keywords, callee)
    if isinstance(meaning, core.Builtin):
        return _call_primitive(context, meaning.spelling, values, keywords, meaning.otherwise)
    if isinstance(meaning, Method):
        if kind.form == "record":
            return method(context, context.field(callee, "self"), meaning.name, values, keywords, of_class=True)
        if list(keywords) == ["*"]:
            return context.helper("_on_first", callee, values[0])
        if not values and meaning.owner and meaning.owner.is_library:
            return fault(
                context, f"getattr({stand_in(context, meaning.owner.own_kind)}, {meaning.name!r})()", only=TypeError
            )
        if not values or keywords[0]:
            return context.unsupported("a method is compiled only with its object as the first argument")
        return context.dispatch(values, 0, partial(_call_unbound, context, meaning, keywords[1:]))
    if is_class(kind):
        return _construct(context, meaning, values, keywords)
    if kind.name == "Block" and not values:
        sources = [each.meaning for each in context.read(abstract_of(callee).slot(SOURCES))]
        is_discarded = context.discarded is context.site
        run = tree.RunBlock(NOTHING if is_discarded else given_by(sources, meaning, context.read), callee, is_discarded)
        if not may_catch(context, library_class(context, "RecursionError")):
            return run
        guard = tree.If(context.helper("_is_at_depth_limit"), [tree.Evaluate(context.helper("_raise_too_deep"))], [])
        return tree.Inline(run.type, [guard], run)
    return method(context, callee, "__call__", values, keywords)


def _call_unbound(
    context: Context, unbound: Method, keywords: Sequence[str], owner: tree.Expr, *values: tree.Expr
) -> tree.Expr:
    """As in `list.append(self, item)`."""
    if unbound.owner not in class_of(context, kind_of(owner)).ancestors:
        real = unbound.owner and unbound.owner.is_library and stand_in(context, unbound.owner.own_kind)
        mistake = f"getattr({real}, {unbound.name!r})(a, {arguments(keywords)})" if real else ""
        reason = f"the method {unbound.name} is not compiled for an object of another class"
        return fault(context, mistake, owner, reason=reason, only=TypeError)
    if unbound.name == "__getitem__" and len(values) == 1:
        return context.helper("_item_of_base", owner, *values)
    return method(context, held_container(context, owner), unbound.name, list(values), keywords, of_class=True)


def given_by(sources: Sequence[Source], conversion: str | None, read: Callable[..., Type]) -> Type:
    """The type of what some children give, once an annotation has converted it."""
    types = []
    for source in sources:
        if source.token:
            types.append(plain(BUILT_IN_KINDS[conversion or source.token]))
        elif source.action:
            for kind, abstract in read(source.action.function.result).items():
                if conversion and kind in WIDENED.get(conversion, ()):
                    types.append(plain(BUILT_IN_KINDS[conversion]))
                else:
                    types.append(of(abstract))
        elif not conversion:
            types.append(NOTHING)
    return join(*types)


def _call_primitive(
    context: Context, spelling: str, values: Values, keywords: Sequence[str], code: core.Code | None
) -> tree.Expr:
    def otherwise(loads: Values) -> tree.Expr:
        if not spelling.startswith(".") and (variant := _variant(context, spelling, loads, keywords)):
            return variant
        is_method = spelling.startswith(".") and not spelling.endswith("slice__")  # Only the library has those.
        if not code and is_method and any(PYTHON in each.type for each in loads):
            return call_method(context, loads[0], spelling[1:], loads[1:], keywords[1:], copied_by_method(loads[0]))
        if spelling == "len" and len(loads) == 1 and any(map(is_fixed_tuple, loads[0].type)):
            return context.split(loads[0], lambda one: _length(context, one))
        if code:
            return call_code(context, code, loads, keywords)
        return no_primitive(context, spelling, loads, keywords)

    def spread_out(loads: Values, names: Sequence[str], _: Surplus) -> tree.Expr:
        return _call_primitive(context, spelling, loads, names, code)

    if "*" in keywords or "**" in keywords:
        if code and any(param.mode == "*" for param in code.params):
            return call_code(context, code, values, keywords)
        return Spreader(context, None, signature_of_primitive(context, spelling, values[0]), spread_out).pass_on(
            values, keywords, {}
        )
    return resolve(context, spelling, values, keywords, otherwise)


def copied_by_method(owner: tree.Expr) -> Copied:
    """A method of a string or a number keeps nothing."""
    return Copied.EVERYTHING if all(kind.form in ("str", "word") for kind in owner.type) else Copied.NOTHING


def _length(context: Context, value: tree.Expr) -> tree.Expr:
    is_fixed = is_fixed_tuple(kind_of(value))
    return after([value], literal(len(abstract_of(value).slots))) if is_fixed else context.helper("len", value)


def method(
    context: Context, owner: tree.Expr, name: str, values: Values, keywords: Sequence[str] = (), of_class: bool = False
) -> tree.Expr:
    """Call `owner.name(...)`. With `of_class`, a field of that name is ignored, as for a method bound earlier."""
    keywords = keywords or [""] * len(values)
    if len(owner.type) == 1 and has_primitive(f".{name}", kind_of(owner)):
        code = getattr(class_of(context, kind_of(owner)).find(name), "code", None)
        return stopped(values) or _call_primitive(context, f".{name}", [owner, *values], ["", *keywords], code)

    apart = [STR] if has_primitive(f".{name}", STR) and not name.startswith("__") else []  # These are quick natively.

    def on(receiver: tree.Expr, loads: Values) -> tree.Expr:
        kind = kind_of(receiver)
        if kind == PYTHON and (_is_by_name(context, name) or not class_of(context, kind).find(name)):
            return call_method(context, receiver, name, loads, keywords, copied_at(context))
        if name == "__new__" and is_class(kind) and kind.meaning.is_library:
            return inherited(context, receiver, name, loads, keywords, kind.meaning.ancestors[-1])
        if has_primitive(f".{name}", kind):
            return method(context, receiver, name, loads, keywords)
        if not (of_class and is_instance(kind)) and _holds(context, receiver, name):
            return call(context, attribute(context, receiver, name), loads, keywords)
        return inherited(context, receiver, name, loads, keywords)

    return context.dispatch([owner, *values], 0, lambda one, *args: on(one, list(args)), apart)


def _is_by_name(context: Context, name: str) -> bool:
    return not context.function.is_library and is_written(context.site, name)


def _holds(context: Context, owner: tree.Expr, name: str) -> bool:
    """Whether a name may be the owner's own, and not its class's."""
    kind, abstract = kind_of(owner), abstract_of(owner)
    if name.startswith("__") and not _is_by_name(context, name):
        return False  # Syntax and the library look a special method up on the class.
    if isinstance(kind.meaning, core.Code):
        return kind.form == "object" and bool(context.read(abstract.slot(f".{name}")))
    if is_instance(kind):
        note_spelled(context, kind, name)
        return bool(context.read(abstract.slot(name))) if kind.form == "object" else name in abstract.slots
    return is_class(kind) or hasattr(kind.meaning, "own")


def inherited(
    context: Context,
    receiver: tree.Expr,
    name: str,
    values: Values,
    keywords: Sequence[str],
    start: core.Class | None = None,
) -> tree.Expr:
    """Call what an object's class gives it. `start` is the class that `super()` was used in."""
    kind = kind_of(receiver)
    cls = kind.meaning if start and is_class(kind) else class_of(context, kind)
    if start and start not in cls.ancestors:
        return fault(context, "super(b, a)", receiver, literal(start.own_kind))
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
        first = [literal(cls.own_kind)] if member.role == "classmethod" else []
        if member.role == "method" and not (start and is_class(kind)):  # `super()` in a classmethod binds no object.
            first = [receiver]
        return call_code(context, member.code, [*first, *values], [*[""] * len(first), *keywords])
    if member:
        return call(context, member_value(context, receiver, name, member), values, keywords)
    if name == "__getitem__" and container_of(cls) == DICT and cls.find("__missing__"):
        return context.helper("_value_or_missing", receiver, *values)
    if name == "__init_subclass__" or (name == "__init__" and (cls.is_boxed or not container_of(cls))):
        return _without_arguments(context, _surplus_mistake(cls, name, start), values, keywords)
    if container_of(cls) and (has_method(context, kind, name) or left_out(cls, name)):
        return method(context, context.field(receiver, BASE), name, values, keywords)
    if is_operator(cls, name):
        return _operate(context, receiver, name.strip("_"), values, keywords)
    if cls.find("__getattr__") and not start and (not name.startswith("__") or _is_by_name(context, name)):
        return call(context, attribute(context, receiver, name), values, keywords)
    return lacking(context, receiver, cls, name)


def _without_arguments(context: Context, mistake: str, values: Values, keywords: Sequence[str]) -> tree.Expr:
    if not values:
        return literal(None)
    return call_helper(context, "_without_arguments", [literal(mistake), *values], ["", *keywords])


def _surplus_mistake(cls: core.Class, name: str, start: core.Class | None) -> str:
    """Giving an argument to a method that a class has from `object`."""
    if name == "__init_subclass__":
        return f"type({cls.name!r}, (), {{}}, keyword=0)"
    if start:
        return "object.__init__(giving('__init__', None), 0)"
    return f"class_({cls.name!r})(0)"


def _operate(context: Context, owner: tree.Expr, name: str, values: Values, keywords: Sequence[str]) -> tree.Expr:
    if name in UNARY:
        return after([_without_arguments(context, f"(0).__{name}__(0)", values, keywords)], context.helper(name, owner))
    is_reflected = name not in BINARY
    word = name[1:] if is_reflected else name
    operation = context.library(f"{word}_" if word in ("and", "or") else word, "operator")
    first = [literal(operation), literal(is_reflected), literal(word if word in MIRRORED else None), owner]
    return call_helper(context, "_operated", [*first, *values], [*[""] * len(first), *keywords])


def _construct(context: Context, cls: core.Class, values: Values, keywords: Sequence[str]) -> tree.Expr:
    """Call a class: `__new__`, and then `__init__` if that gave an instance of it."""

    def by_new(loads: Values) -> tree.Expr:
        if cls.is_library and cls.module == "builtins" and (variant := _variant(context, cls.name, loads, keywords)):
            return variant
        if cls.is_abstract:
            return after(loads, not_instantiable(context, cls))
        if member := member_of(cls, "__new__"):
            itself = literal(cls.own_kind)
            new = member_value(context, itself, "__new__", member)
            if not is_users(cls, "__new__") or cls.record is not None:
                return call(context, new, [itself, *loads], ["", *keywords])
            return once(loads, lambda kept: started(call(context, new, [itself, *kept], ["", *keywords]), kept))
        return once(loads, lambda kept: started(allocate(context, cls, kept, keywords), kept))

    def started(made: tree.Expr, loads: Values) -> tree.Expr:
        def start(one: tree.Expr) -> tree.Expr:
            own = class_of(context, kind_of(one))
            has_had_arguments = own.is_boxed or (is_users(own, "__new__") and not container_of(own))
            is_done = cls not in own.ancestors or (has_had_arguments and not member_of(own, "__init__"))
            return one if is_done else _initialise(context, one, loads, keywords)

        return context.dispatch([made], 0, start)

    is_plain_call = is_built_in(cls) and not {"*", "**"} & {*keywords}
    return resolve(context, cls.name, values, keywords, by_new) if is_plain_call else by_new(values)


def new_object(context: Context, cls: core.Class) -> tree.Expr:
    if is_built_in(cls):
        return context.make(BUILT_IN_KINDS[cls.name], [], [])
    is_shared = not cls.is_library or cls.descends_from("BaseException")
    names = [BASE] if container_of(cls) else []
    abstract = context.solver.abstract(cls.kind, names) if is_shared else context.new_abstract(cls.kind, names)
    if cls.find("snapshot" if cls.is_plugin else "__snapshot__") and context.solver.environment.repeats:
        hook(context, abstract, "snapshot")
    return tree.Make(of(abstract), [])


def _new_of(context: Context, cls: tree.Expr, values: Values, keywords: Sequence[str]) -> tree.Expr:
    made = kind_of(cls).meaning
    if not is_class(kind_of(cls)) or made.is_library or made.record is not None:
        return context.unsupported("__new__ is not compiled for this class")
    if made.is_abstract:
        return not_instantiable(context, made)
    value = allocate(context, made, values, keywords)
    for abstract in value.type.values():
        for name in sorted(made.sure_fields):  # Its `__init__` may never run.
            abstract.slot(name).admit(plain(UNSET))
    return value


def allocate(context: Context, cls: core.Class, values: Values, keywords: Sequence[str]) -> tree.Expr:
    """What Python's own `__new__` does."""
    if not (container := container_of(cls)):
        return new_object(context, cls)
    if cls.is_boxed:
        held = _construct(context, library_class(context, container.name), values, keywords)
        held = context.helper("_on_heap", held) if container == TUPLE else held
    else:
        held = context.make(container, [], [])
    made = new_object(context, cls)
    abstract_of(made).slot(BASE).admit(held.type)
    return stopped([held]) or tree.Make(made.type, [held])


def _initialise(context: Context, made: tree.Expr, values: Values, keywords: Sequence[str]) -> tree.Expr:
    cls = class_of(context, kind_of(made))
    steps = []
    if cls.descends_from("BaseException"):
        positional = [(value, keyword) for value, keyword in zip(values, keywords, strict=True) if keyword in ("", "*")]
        args = call_helper(context, "_arguments", [value for value, _ in positional], [each for _, each in positional])
        steps.append(stopped([args]) or set_field(context, made, "args", args))
    is_plain = is_built_in(cls) and cls.find("_fill") and list(keywords) in ([], [""])  # There is nothing to clear.
    result = inherited(context, made, "_fill" if is_plain else "__init__", values, keywords)
    if result.type.keys() - {NONE}:
        result = context.split(
            result,
            lambda one: after(
                [one], literal(None) if NONE in one.type else fault(context, "giving('__init__', a)", one)
            ),
        )
    return stopped([*steps, result]) or after([*steps, result], made)
