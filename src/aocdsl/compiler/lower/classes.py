"""Classes. Each is known before anything runs; its statement only sets the variables in its body."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from ...language.rewriting import Rewriter
from ...language.scopes import bound_names, mangled, mentioned, table_of
from ...language.syntax_trees import all_nodes
from ..typed.nodes import run_variable
from ..typed.types import NONE, UNSET, Kind
from . import core, synthesis
from .constants import constant, library_name, meaning_of
from .desugaring import title_of
from .functions import closure, decorated
from .scope import Binding, Scope, Unsupported, lowers
from .sure_fields import sure_fields

ROLES: dict[str, Any] = {name: name for name in ("staticmethod", "classmethod", "property")}
ROLES |= {synthesis.CONSTANT: "constant", "cached_property": "cached"}
IMPLICIT_ROLES = {"__new__": "staticmethod", "__init_subclass__": "classmethod"}
IGNORED_DECORATORS = ("abstractmethod", "final", "override")
NAME_FIELDS: dict[type, str] = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}
SEALED = ("bool", "bytearray", "frozenset", "type")
# The methods of a `_Closed` class call each other where CPython's do not, so a subclass may override only these.
OPEN_TO_ALL = {"__doc__", "__hash__", "__init__", "__missing__", "__repr__", "__slots__", "__str__"}
# A class of the file's that defines one of these stays on the VM. The last line's names are the library's own.
MAGIC = (
    *("__class__", "__class_getitem__", "__del__", "__delattr__", "__getattribute__", "__index__", "__qualname__"),
    *("__delete__", "__get__", "__set__", "__set_name__", "__setattr__", "__subclasshook__"),
    *("__deepcopy__", "__getstate__", "__reduce__", "__reduce_ex__", "__setstate__"),
    *("__begin__", "__changed__", "__delslice__", "__entries__", "__getslice__", "__setslice__"),
)


def class_of(scope: Scope, node: ast.ClassDef, declare: Callable[[core.Const], object] = id) -> core.Class:
    """`declare` is given the class before its body is lowered, since that may mention it."""
    module = scope.module
    if node not in module.classes:
        is_plugin = not (module.is_library or module.counts_steps)
        cls = core.Class(title_of(node), module.name, module.is_library, is_plugin, scope.path, module.title)
        bases = [*(_base(scope, each) for each in node.bases), *_bases_by_keyword(scope, node)]
        if getattr(node, "type_params", None):
            bases.append(meaning_of(module.imported("typing").own("Generic")))
        cls.source, cls.is_protocol = node, any(each.is_library and each.name == "Protocol" for each in bases)
        cls.ancestors = [cls, *_linearised([each.ancestors for each in bases])]
        if cls.descends_from("Enum"):  # Enum's methods come before those of int or str.
            cls.ancestors.sort(key=lambda each: each.is_library and each.name in core.UNCHANGING)
        module.classes[node] = cls
        try:
            _define(scope, node, cls, declare)
        except Unsupported:
            del module.classes[node]
            raise
    return module.classes[node]


def _base(scope: Scope, node: ast.expr) -> core.Class:
    base = meaning_of(constant(scope, node)) or _latest_class(scope, node)
    if isinstance(base, core.Class):
        generic = ast.unparse(node).partition("[")[0].rpartition(".")[2]
        if base.descends_from("_Alias") and generic in ("Dict", "List", "Tuple"):
            return meaning_of(scope.module.helper(generic.lower()))  # type: ignore[no-any-return]
        is_sealed = base.name in SEALED or base.record is not None or base.descends_from("_Sealed")
        if scope.module.is_library or not (base.is_library and is_sealed):
            return base
    raise Unsupported(f"a class that inherits from {ast.unparse(node)} is not compiled")


def _latest_class(scope: Scope, name: ast.expr) -> core.Class | None:
    """The class that a name of the top level has at this point, if several statements define it."""
    is_top_level = isinstance(name, ast.Name) and not scope.path
    written = scope.module.latest_binder(name) if is_top_level else None
    return class_of(scope, written) if isinstance(written, ast.ClassDef) else None


def _bases_by_keyword(scope: Scope, node: ast.ClassDef) -> list[core.Class]:
    """`metaclass=ABCMeta` is treated as the base `ABC`."""
    for each in node.keywords:
        if each.arg == "metaclass":
            meta = meaning_of(constant(scope, each.value))
            if not (isinstance(meta, core.Class) and meta.is_library and meta.name == "ABCMeta"):
                raise Unsupported("a class with a metaclass is not compiled")
            return [meaning_of(scope.module.imported("abc").own("ABC"))]
    return []


def _linearised(lines: list[list[core.Class]]) -> list[core.Class]:
    """Python's C3 order."""
    lines = [[each for each in line if each.name != "object"] for line in [*lines, [line[0] for line in lines]]]
    order = []
    while lines := [line for line in lines if line]:
        head = next((line[0] for line in lines if not any(line[0] in other[1:] for other in lines)), None)
        if head is None:
            raise Unsupported("these base classes have no consistent order")
        order.append(head)
        lines = [line[1:] if line[0] is head else line for line in lines]
    return order


def _define(scope: Scope, node: ast.ClassDef, cls: core.Class, declare: Callable[[core.Const], object]) -> None:
    if not cls.is_library:
        node = _with_private_names(node)
        _refuse_unsupported(node, cls)
    body = synthesis.completed(scope, node, cls)
    declare(itself := core.Const(cls.own_kind))
    # The body sees no class around it, and a name that it binds means the global until it has done so.
    function, bound = (scope.function or scope).with_type_params(node), bound_names(node.body)
    names = {name: meaning for name, meaning in function.names.items() if name not in bound}
    inner = scope.but(names=names, function=function, path=f"{cls.path}{cls.name}.")
    for statement in body:
        cls.setup += _in_body(inner, statement, cls)
    own = (each for each in cls.ancestors if not each.is_library)
    if cls.is_boxed and any({"__eq__", "__hash__"} & each.members.keys() for each in own):
        raise Unsupported("a subclass of int, float, str or tuple is not compiled with its own __eq__ or __hash__")
    cls.setup += inner.but(names=inner.names | {node.name: itself}).block(synthesis.enrolment(scope, node, cls))
    cls.setup += scope.but(names=scope.names | {node.name: itself}).block(synthesis.finishing(scope, node, cls))
    if "__eq__" in cls.members and "__hash__" not in cls.members:
        cls.members["__hash__"] = core.Member("variable", variable=run_variable("__hash__", NONE))
    cls.sure_fields = sure_fields(body, cls)


def _refuse_unsupported(node: ast.ClassDef, cls: core.Class) -> None:
    table = table_of(node)
    has_fixed_new = any(map(cls.descends_from, ("Enum", "NamedTuple", "BaseException")))
    for name in (*MAGIC, "__new__") if has_fixed_new else MAGIC:
        if name in table.bindings:
            raise Unsupported(f"a class that defines {name} is not compiled")
    if table.globals or table.nonlocals:
        raise Unsupported("`global` and `nonlocal` are not compiled in the body of a class")
    for base in (each for each in cls.ancestors if each.is_library and each.descends_from("_Closed")):
        methods = {*base.members, *(dir(dict) if base.descends_from("dict") else ())} - OPEN_TO_ALL
        if overridden := methods & {*table.bindings}:
            raise Unsupported(f"a subclass of {base.name} is not compiled with its own {min(overridden)}")
    if private := {name for each in cls.ancestors if each.is_library for name in _private_names(each)}:
        used = {each.attr for each in all_nodes(node.body) if isinstance(each, ast.Attribute)}
        if clashes := private & {*used, *table.bindings}:
            raise Unsupported(f"the compiled base of this class has its own use for the name {min(clashes)}")


def _private_names(cls: core.Class) -> set[str]:
    """The members and fields of one of the library's classes that Python's does not have, such as `_items`."""
    nodes = all_nodes(cls.source.body if cls.source else ())
    attributes = (each.attr for each in nodes if isinstance(each, ast.Attribute))
    return {name for name in (*attributes, *cls.members) if name[0] == "_" and name[-1] != "_"}


def _in_body(inner: Scope, statement: ast.stmt, cls: core.Class) -> list[core.Stmt]:
    """Note the members that a statement of a class's body defines, and give what it does when the class is made."""
    match statement:
        case ast.FunctionDef():
            return _method(inner, statement, cls)
        case ast.ClassDef(name=name):
            nested = class_of(inner, statement)
            steps = _store(inner, name, core.Const(nested.own_kind), statement, cls)
            inner.names[name] = cls.nested[name] = core.Const(nested.own_kind)
            return [*steps, *nested.setup]
        case ast.AnnAssign(value=None):
            pass
        case ast.Assign(targets=[ast.Name(id="__slots__")], value=value):
            cls.slots = {mangled(name, cls.name) for name in _literal_names(value, "__slots__")}
        case ast.Assign(targets=[ast.Name(id="__match_args__")], value=value):
            cls.match_args = _literal_names(value, "__match_args__")
        case ast.Assign([ast.Name(id=name)], ast.Name(id=source)) if getattr(cls.members.get(source), "code", None):
            _bind(inner, name, cls.members[source], cls, cls.members.get(f"{source}="))
        case ast.Assign([ast.Name(id=name)], ast.Name() as value) if code := _code(inner, value):
            _bind(inner, name, core.Member("method", code), cls)
        case ast.Assign([ast.Name(id=name)], value) | ast.AnnAssign(ast.Name(id=name), value=ast.expr() as value) if (
            not bound_names([value])
        ):
            return _store(inner, name, inner.value(value), statement, cls)
        case _:
            for name in sorted(bound_names([statement])):
                _declare(inner, name, cls)
            return inner.block([statement])
    return []


def _with_private_names(written: ast.ClassDef) -> ast.ClassDef:
    """A copy in which `__name` is spelled out as `_Class__name`."""
    if not any(_private_fields(each, written.name) for each in all_nodes(written.body)):
        return written
    node = Rewriter().visit(written)
    pending: list[ast.AST] = list(node.body)
    while pending:
        each = pending.pop()
        if isinstance(each, ast.FunctionDef | ast.ClassDef):
            vars(each).setdefault("title", each.name)
        vars(each).update(_private_fields(each, node.name))
        if not isinstance(each, ast.ClassDef):
            pending += ast.iter_child_nodes(each)
    return node  # type: ignore[no-any-return]


def _private_fields(node: ast.AST, class_name: str) -> dict[str, object]:
    """Those fields of a node that may hold private names, as Python spells them."""
    if isinstance(node, ast.Global | ast.Nonlocal):
        return {"names": [mangled(name, class_name) for name in node.names]}
    field = NAME_FIELDS.get(type(node), "name")
    name = getattr(node, field, None)
    return {field: spelled} if isinstance(name, str) and (spelled := mangled(name, class_name)) != name else {}


def _literal_names(written: ast.expr, setting: str) -> list[str]:
    try:
        names = ast.literal_eval(written)
        return [names] if isinstance(names, str) else [str(name) for name in names]
    except (TypeError, ValueError):
        raise Unsupported(f"{setting} is compiled only as a literal") from None


def _code(scope: Scope, name: ast.Name) -> core.Code | None:
    code = meaning_of(constant(scope, name))
    return code if isinstance(code, core.Code) and code.is_library == scope.module.is_library else None


def _declare(inner: Scope, name: str, cls: core.Class) -> None:
    """Make a name a variable of the class."""
    member = cls.members.get(name)
    if not (member and member.variable):
        variable = run_variable(f"{cls.name}.{name}", UNSET)
        _bind(inner, name, core.Member("variable", variable=variable), cls)
    elif cls.nested.pop(name, None):
        inner.names[name] = member.variable


def _store(inner: Scope, name: str, value: core.Expr, at: ast.AST, cls: core.Class) -> list[core.Stmt]:
    _declare(inner, name, cls)
    return inner.store(name, value, at)


def _bind(inner: Scope, name: str, member: core.Member, cls: core.Class, setter: core.Member | None = None) -> None:
    """Define a member, in place of any earlier one, and say what its name means in the rest of the body."""
    cls.members[name] = member
    cls.members.pop(f"{name}=", None)
    if setter:
        cls.members[f"{name}="] = setter
    if member.variable:
        inner.names[name] = member.variable
    elif member.code and member.role in ("method", "staticmethod"):
        inner.names[name] = core.Const(member.code.kind)
    else:
        inner.names[name] = core.Const(Kind(name, "nothing", core.Uncompiled(f"this use of {name} in its class")))


def _method(inner: Scope, node: ast.FunctionDef, cls: core.Class) -> list[core.Stmt]:
    names = [_decorator_name(inner, each) for each in node.decorator_list]
    if "abstractmethod" in names:
        cls.abstract.add(node.name)
    names = [name for name in names if name not in IGNORED_DECORATORS]
    role: Any = ROLES.get(names[0]) if names else IMPLICIT_ROLES.get(node.name, "method")
    code, value = closure(inner, node, cls)
    if code.held or len(names) > 1:
        role = None
    elif names == [f"{node.name}.setter"] and getattr(cls.members.get(node.name), "role", None) == "property":
        cls.members[f"{node.name}="] = core.Member("method", code)
        return []
    if not role:
        return _store(inner, node.name, decorated(inner, node.decorator_list, value), node, cls)
    _bind(inner, node.name, core.Member(role, code), cls)
    return []


def _decorator_name(scope: Scope, decorator: ast.expr) -> str:
    """A decorator's name in the library, `x.setter` for a setter, or nothing for one of the file's own."""
    written = ast.unparse(decorator)
    if written == synthesis.CONSTANT or written.endswith(".setter") or scope.is_built_in(decorator, *ROLES):
        return written
    if written in ("override", "typing.override"):  # The library does not have it, since Python 3.11 does not.
        return "" if constant(scope, decorator) else "override"
    return library_name(scope, decorator) or ""


@lowers(ast.ClassDef)
def _class(scope: Scope, node: ast.ClassDef) -> list[core.Stmt]:
    if not scope.path and isinstance(scope.module.own(node.name), core.Const) and node in scope.module.classes:
        return [*scope.note_defined(node.name, node), *class_of(scope, node).setup]
    if not scope.path:
        return _class_in_variable(scope, node)
    cls = class_of(scope, node, lambda own: scope.names.setdefault(node.name, own))
    if any(isinstance(scope.names.get(name), Binding) for name in mentioned([node]) - {node.name}):
        raise Unsupported("a class that uses the variables of a function two levels out is not compiled")
    if meaning_of(scope.names.setdefault(node.name, core.Const(cls.own_kind))) is not cls:
        raise Unsupported("a class is compiled only if nothing else takes its name")
    return _setting_up(scope, node, cls)


def _class_in_variable(scope: Scope, node: ast.ClassDef) -> list[core.Stmt]:
    """For a class of the top level that is defined under a condition, or whose name has other values too."""
    cls = class_of(scope, node)
    naming = scope.store(node.name, core.Const(cls.own_kind), node)
    return [*_setting_up(scope, node, cls), *naming]


def _setting_up(scope: Scope, node: ast.ClassDef, cls: core.Class) -> list[core.Stmt]:
    """What a class statement does that may run more than once."""
    cls.origin = scope.module.origin(node)
    is_always_alike = not cls.setup or (cls.fields and all(map(_sets_constant, cls.setup)))
    if is_always_alike and not scope.module.needs_object(node):
        return cls.setup
    return [
        *scope.only_once(node, "a class may be made again that could be told from the first"),
        *cls.setup,
    ]


def _sets_constant(step: core.Stmt) -> bool:
    match step:
        case core.Do(core.Op("set_global", [core.Const()])):
            return True
    return False
