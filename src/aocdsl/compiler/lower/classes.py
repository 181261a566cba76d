"""Classes. Each is known before anything runs; its statement only sets the variables in its body."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from ...language.scopes import Rewriter, arguments_of, bound_names, own_nodes
from ..typed.types import UNSET, plain
from . import core, synthesis
from .captures import mentioned
from .constants import constant, meaning_of
from .desugaring import title_of
from .functions import closure, decorated
from .scope import Binding, Scope, Unsupported, lowers

ROLES: dict[str, Any] = {name: name for name in ("staticmethod", "classmethod", "property")}
ROLES[synthesis.CONSTANT] = "constant"
IMPLICIT_ROLES = {"__new__": "staticmethod", "__init_subclass__": "classmethod"}
IGNORED_DECORATORS = ("abstractmethod", "final", "override", "unique")
SEALED = ("bool", "bytearray", "frozenset", "type")
MAGIC = (
    *("__class_getitem__", "__del__", "__delattr__", "__get__", "__getattribute__", "__index__"),
    *("__set__", "__set_name__", "__setattr__"),
    *("__deepcopy__", "__getstate__", "__reduce__", "__reduce_ex__", "__setstate__"),
)


def class_of(scope: Scope, node: ast.ClassDef, name: Callable[[core.Const], object] = id) -> core.Class:
    """`name` is told of the class before its body is read, since that may mention it."""
    module = scope.module
    if node not in module.classes:
        is_plugin = not (module.is_library or module.counts_steps)
        cls = core.Class(title_of(node), module.name, module.is_library, is_plugin, scope.path)
        bases = [*(_base(scope, each) for each in node.bases), *_bases_by_keyword(scope, node)]
        cls.ancestors = [cls, *_linearised([each.ancestors for each in bases])]
        if cls.descends_from("Enum"):  # It has its say before the class of its values does.
            cls.ancestors.sort(key=lambda each: each.is_library and each.name in core.UNCHANGING)
        module.classes[node] = cls
        try:
            _define(scope, node, cls, name)
        except Unsupported:
            del module.classes[node]
            raise
    return module.classes[node]


def _base(scope: Scope, node: ast.expr) -> core.Class:
    base = meaning_of(constant(scope, node))
    if isinstance(base, core.Class):
        generic = ast.unparse(node).partition("[")[0].rpartition(".")[2]
        if base.descends_from("_Alias") and generic in ("Dict", "List", "Tuple"):
            return meaning_of(scope.module.helper(generic.lower()))  # type: ignore[no-any-return]
        is_sealed = base.is_library and (
            base.name in SEALED or base.record is not None or base.descends_from("_Sealed")
        )
        if scope.module.is_library or not is_sealed:
            return base
    raise Unsupported(f"a class that inherits from {ast.unparse(node)} is not compiled")


def _bases_by_keyword(scope: Scope, node: ast.ClassDef) -> list[core.Class]:
    """`metaclass=ABCMeta` is as good as a base."""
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
        lines = [line[line[0] is head :] for line in lines]
    return order


def _define(scope: Scope, node: ast.ClassDef, cls: core.Class, tell: Callable[[core.Const], object]) -> None:
    node = node if cls.is_library else _with_private_names(node)
    bound = bound_names(node.body)
    refused = [*MAGIC, *["__new__"] * any(map(cls.descends_from, ("Enum", "NamedTuple", "BaseException")))]
    if not cls.is_library and (magic := next((name for name in refused if name in bound), None)):
        raise Unsupported(f"a class that defines {magic} is not compiled")
    body = synthesis.completed(scope, node, cls)
    tell(core.Const(cls.own_kind))
    inner = scope.but(names=dict(scope.names), function=scope.function or scope, path=f"{cls.path}{cls.name}.")
    for statement in body:
        match statement:
            case ast.FunctionDef():
                cls.setup += _method(inner, statement, cls)
            case ast.ClassDef():
                nested = class_of(inner, statement)
                _variable(inner, statement.name, cls)
                cls.setup += [*inner.store(statement.name, core.Const(nested.own_kind), statement), *nested.setup]
                inner.names[statement.name] = cls.nested[statement.name] = core.Const(nested.own_kind)
            case ast.AnnAssign(value=None):
                pass
            case ast.Assign(targets=[ast.Name(id="__slots__")], value=names):
                cls.slots = _slots(names, cls)
            case ast.Assign(targets=[ast.Name(id="__match_args__")], value=ast.Tuple(elts=names)):
                cls.match_args = [str(getattr(each, "value", "")) for each in names]
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name() as value) if code := _code(inner, value):
                cls.members[name] = core.Member("method", code)
            case _:
                for name in sorted(bound_names([statement])):
                    _variable(inner, name, cls)
                cls.setup += inner.block([statement])
    own = (each for each in cls.ancestors if not each.is_library)
    if cls.is_boxed and any({"__eq__", "__hash__"} & each.members.keys() for each in own):
        raise Unsupported("a subclass of int, float, str or tuple is not compiled with its own __eq__ or __hash__")
    cls.setup += scope.block(synthesis.finishing(scope, node, cls))
    if "__eq__" in cls.members and "__hash__" not in cls.members:
        cls.members["__hash__"] = core.Member("variable", variable=scope.module.new_variable("__hash__"))
    initialisers = [each for each in body if isinstance(each, ast.FunctionDef) and each.name == "__init__"]
    if any("__new__" in each.members and not each.is_library for each in cls.ancestors):
        return  # Anything may be done with an instance before `__init__` has it.
    cls.sure_fields = _sure_fields(initialisers[-1], cls) if initialisers else _inherited_sure_fields(cls)


def _with_private_names(written: ast.ClassDef) -> ast.ClassDef:
    """A copy in which `__name` is spelled out as `_Class__name`."""
    node = Rewriter().visit(written)
    pending: list[ast.AST] = list(node.body)
    while pending:
        each = pending.pop()
        for field in ("attr", "id", "name", *["arg"] * isinstance(each, ast.arg)):
            if isinstance(name := getattr(each, field, None), str):
                setattr(each, field, _mangled(name, node.name))
        if isinstance(each, ast.Global | ast.Nonlocal):
            each.names = [_mangled(name, node.name) for name in each.names]
        pending += () if isinstance(each, ast.ClassDef) else ast.iter_child_nodes(each)
    return node  # type: ignore[no-any-return]


def _mangled(name: str, owner: str) -> str:
    is_private = name.startswith("__") and not name.endswith("__") and owner.strip("_")
    return f"_{owner.lstrip('_')}{name}" if is_private else name


def _slots(written: ast.expr, cls: core.Class) -> set[str]:
    try:
        names = ast.literal_eval(written)
    except ValueError:
        raise Unsupported("__slots__ is compiled only as a literal") from None
    return {_mangled(name, cls.name) for name in ([names] if isinstance(names, str) else names)}


def _code(scope: Scope, name: ast.Name) -> core.Code | None:
    code = meaning_of(constant(scope, name))
    return code if isinstance(code, core.Code) and code.is_library == scope.module.is_library else None


def _variable(inner: Scope, name: str, cls: core.Class) -> None:
    if name not in cls.members or not cls.members[name].variable:
        inner.names[name] = variable = inner.module.new_variable(f"{cls.name}.{name}")
        variable.slot.admit(plain(UNSET))
        cls.members[name] = core.Member("variable", variable=variable)


def _method(inner: Scope, node: ast.FunctionDef, cls: core.Class) -> list[core.Stmt]:
    written = [ast.unparse(each) for each in node.decorator_list]
    cls.abstract |= {node.name for each in written if each.endswith("abstractmethod")}
    written = [each for each in written if each.rpartition(".")[2] not in IGNORED_DECORATORS]
    code, value = closure(inner, node, cls)
    plain_role = IMPLICIT_ROLES.get(node.name, "method")
    role: Any = plain_role if not written else ROLES.get(written[0]) if len(written) == 1 else None
    if written == [f"{node.name}.setter"] and not code.held:
        cls.members[f"{node.name}="] = core.Member("method", code)
    elif written and written[0].endswith("cached_property") and not code.held:
        cls.members[node.name] = core.Member("cached", code)
    elif role and not code.held:
        cls.members[node.name] = core.Member(role, code)
        inner.names[node.name] = core.Const(code.kind)
    else:
        _variable(inner, node.name, cls)
        return inner.store(node.name, decorated(inner, node.decorator_list, value), node)
    return []


def _inherited_sure_fields(cls: core.Class) -> set[str]:
    return next((set(each.sure_fields) for each in cls.ancestors[1:] if "__init__" in each.members), set())


def _sure_fields(init: ast.FunctionDef, cls: core.Class) -> set[str]:
    """The fields that `__init__` sets before it does anything else with its object."""
    sure: set[str] = set()
    this = "" if init.decorator_list else next((each.arg for each in arguments_of(init)), "")
    for statement in init.body:
        nodes = list(ast.walk(statement))
        own = [each for each in nodes if isinstance(each, ast.Attribute) and getattr(each.value, "id", 0) == this]
        uses = sum(isinstance(each, ast.Name) and each.id in (this, "super") for each in nodes)
        is_simple = isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None
        stored = {each.attr for each in own if isinstance(each.ctx, ast.Store) and is_simple}
        if ast.unparse(statement).startswith("super().__init__(") and uses == 1:
            parent = next((each for each in cls.ancestors[1:] if "__init__" in each.members), None)
            if parent and cls.ancestors[1:] != cls.ancestors[1].ancestors:
                return sure
            sure |= _inherited_sure_fields(cls)
            if parent and not parent.is_discreet:
                return sure
        elif (
            uses > len(own)
            or any(each.attr not in sure for each in own if not (isinstance(each.ctx, ast.Store) and is_simple))
            or any(isinstance(each, ast.Return) for each in own_nodes([statement]))
            or any(cls.find(f"{name}=") for name in stored)
        ):
            return sure
        sure |= stored
    cls.is_discreet = True
    return sure


@lowers(ast.ClassDef)
def _class(scope: Scope, node: ast.ClassDef) -> list[core.Stmt]:
    if not scope.path and isinstance(scope.module.own(node.name), core.Const) and node in scope.module.classes:
        return class_of(scope, node).setup
    cls = class_of(scope, node, lambda own: scope.names.setdefault(node.name, own))
    if any(isinstance(scope.names.get(name), Binding) for name in mentioned([node]) - {node.name}):
        raise Unsupported("a class that uses the variables of a function two levels out is not compiled")
    is_its_name = meaning_of(scope.names.setdefault(node.name, core.Const(cls.own_kind))) is cls
    if not (is_its_name and scope.path):
        raise Unsupported("a class is compiled only if nothing else takes its name")
    cls.origin = scope.module.origin(node)
    is_always_alike = not cls.setup or (cls.fields and all(map(_sets_constant, cls.setup)))
    if is_always_alike and not scope.module.needs_object(node):
        return cls.setup
    return [*scope.only_once(node, "a class is made again that could be told from the first"), *cls.setup]


def _sets_constant(step: core.Stmt) -> bool:
    match step:
        case core.Do(core.Op("set_global", [core.Const()])):
            return True
    return False
