"""What decorators and bases add to a class, written here as source: named tuples, enums and `total_ordering`."""

from __future__ import annotations

import ast
from copy import deepcopy

from ...language.scopes import bound_names, mentioned
from . import core
from .constants import library_name
from .data_classes import dataclass_body
from .namespace import HELPER
from .scope import Scope, Unsupported
from .source import ORDERINGS, annotated, missing_from, name_of, parsed, shown

CONSTANT = f"{HELPER}constant"  # Decorates a def with no params, whose value is an attribute of its class.
KNOWN_DECORATORS = ("dataclass", "final", "runtime_checkable", "total_ordering", "unique")
ENUM_STATEMENTS = (ast.AnnAssign, ast.Assign, ast.Expr, ast.FunctionDef, ast.Pass)


def completed(scope: Scope, node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    """A class's body, with what its decorators and bases add."""
    body = list(node.body)
    if cls.descends_from("_Record"):
        cls.record = [name_of(each) for each in annotated(body)]
    if cls.descends_from("NamedTuple") and cls.name != "NamedTuple":
        body = _named_tuple(node, cls)
    elif cls.descends_from("Enum") and not cls.is_library:
        body = _enum(node, cls)
    for decorator in reversed(node.decorator_list):
        name = _decorator_name(scope, decorator)
        if name == "dataclass":
            body = dataclass_body(scope, body, node, cls, decorator)
        elif name == "total_ordering":
            body += _total_ordering(body, node, cls)
    return body


def _decorator_name(scope: Scope, decorator: ast.expr) -> str | None:
    return library_name(scope, decorator.func if isinstance(decorator, ast.Call) else decorator)


def enrolment(scope: Scope, node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    """What makes an enum's members. It stands at the end of the class's body."""
    if cls.is_library or not cls.descends_from("Enum"):
        return []
    steps: list[ast.stmt] = []
    members = _members(node, node.body)
    for statement in node.body:
        if _is_deferred(statement, members):
            steps.append(_on_values(statement, members))
        for name in _members(node, [statement]):
            value = f"_value_of_{name}"
            source = f"{name} = {node.name}._enrol({name!r}, {value}); {value} = {HELPER}_value_given({value}, {name})"
            steps += parsed(source, statement)
    if any(_decorator_name(scope, each) == "unique" for each in node.decorator_list):
        steps += parsed(f"{HELPER}_require_unique({node.name})", node)
    return steps


def finishing(scope: Scope, node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    """What runs once the class has its name."""
    if cls.is_library:
        return []
    own = node.name
    lines = []
    keywords = ", ".join(ast.unparse(each) for each in node.keywords if each.arg != "metaclass")
    if cls.find("__init_subclass__", after=cls):
        lines.append(f"super({own}, {own}).__init_subclass__({keywords})")
    elif keywords and not cls.descends_from("TypedDict"):
        raise Unsupported("a class with keywords is compiled only for an __init_subclass__")
    steps = parsed("\n".join(lines), node)
    for decorator in reversed(node.decorator_list):
        if _decorator_name(scope, decorator) not in KNOWN_DECORATORS:
            steps += parsed(f"{HELPER}_still_itself({own}, ({ast.unparse(decorator)})({own}))", decorator)
    return steps


def _total_ordering(body: list[ast.stmt], node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    known = [name for name in ORDERINGS if f"__{name}__" in bound_names(body) or cls.find(f"__{name}__")]
    if not known or cls.is_boxed or cls.record is not None:
        raise Unsupported("total_ordering is not compiled on this class")
    root = known[0]
    lines = []
    for name in (name for name in ORDERINGS if name not in known):
        result = "result" if name[0] == root[0] else "not result"  # `<=` points the same way as `<`.
        includes_equal = (root[1] == "e") == (name[0] == root[0])
        if includes_equal != (name[1] == "e"):
            result += " or self == other" if name[1] == "e" else " and self != other"
        lines.append(f"def __{name}__(self, other):")
        lines.append(f" result = {HELPER}type(self).__{root}__(self, other)")
        lines.append(f" return result if result is NotImplemented else {result}")
    return parsed("\n".join(lines), node)


def _named_tuple(node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    if overridden := bound_names(node.body) & {"__getitem__", "__iter__", "__len__"}:
        raise Unsupported(f"a named tuple is not compiled with its own {min(overridden)}")
    if inherited := next((each.record for each in cls.ancestors[1:] if each.record is not None), None):
        cls.record = inherited
        return list(node.body)
    fields = annotated(node.body)
    cls.record = cls.match_args = names = [name_of(each) for each in fields]
    defaults = [each.value is not None for each in fields]
    if len({name for name in names if name[0] != "_"}) < len(names) or defaults != sorted(defaults):
        raise Unsupported("Python refuses the fields of this named tuple")
    params = ", ".join(name_of(each) + (f"={ast.unparse(each.value)}" if each.value else "") for each in fields)
    replaced = ", ".join(f"self.{name} if {name} is {HELPER}_ABSENT else {name}" for name in names)
    source = f"""
def __new__(_cls, {params}): return {HELPER}_record(_cls, {", ".join(names)})
def __repr__(self): return {shown("__name__", names)}
def _asdict(self): return {{{", ".join(f"{name!r}: self.{name}" for name in names)}}}
def _replace(self, *, {", ".join(f"{name}={HELPER}_ABSENT" for name in names)}): return {HELPER}type(self)({replaced})
@classmethod
def _make(cls, items): return cls(*{HELPER}_exactly(items, {len(names)}))
@{CONSTANT}
def _fields(): return {tuple(names)!r}
"""
    body = [each for each in node.body if each not in fields]
    return body + missing_from(body, node, source)


def _members(node: ast.ClassDef, statements: list[ast.stmt]) -> list[str]:
    """The members of an enum that some statements of its body define."""
    targets: list[ast.expr] = []
    for each in statements:
        if isinstance(each, ast.Assign):
            targets += each.targets
        elif isinstance(each, ast.AnnAssign) and each.value:
            targets.append(each.target)
    names = (each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name))
    private = f"_{node.name.lstrip('_')}__"
    return [name for name in names if not (name.startswith(private) or name[0] == name[-1] == "_")]


def _enum(node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    """`A = 1` becomes `_value_of_A = 1`, and `enrolment` then makes the member."""
    members = _members(node, node.body)
    defs = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
    extends_members = any(name.startswith("_value_of_") for each in cls.ancestors for name in each.members)
    if len({*members} - defs - {node.name}) < len(members) or extends_members:
        raise Unsupported("an enum is not compiled that uses a name twice, or extends one with members")
    has_hooks = bound_names(node.body) & {"_ignore_", "_generate_next_value_"}
    if has_hooks or not all(isinstance(each, ENUM_STATEMENTS) and not _nests_auto(each) for each in node.body):
        raise Unsupported("an enum that makes its own members is not compiled")
    lines = [f"{name} = _value_of_{name} = {HELPER}_UNSET" for name in members]
    settings = ["_members = []", "_by_name = {}", f"@{CONSTANT}", f"def __members__(): return {node.name}._proxy()"]
    if cls.descends_from("Flag"):
        settings.append("_by_value = {}")
    body = [_on_values(each, members) for each in node.body if not _is_deferred(each, members)]
    return [*parsed("\n".join(lines), node), *body, *parsed("\n".join(settings), node)]


def _is_deferred(statement: ast.stmt, members: list[str]) -> bool:
    """An assignment that reads other members, as `BOTH = READ | WRITE` does, waits until they have their values."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or not statement.value:
        return False
    return bound_names([statement]) <= {*members} and bool(mentioned([statement.value]) & {*members})


def _nests_auto(statement: ast.stmt) -> bool:
    """Python replaces an `auto()` inside a tuple too."""
    parts = getattr(getattr(statement, "value", None), "elts", ())
    is_one_member = all(isinstance(each, ast.Name) for each in getattr(statement, "targets", ()))
    return is_one_member and any(ast.unparse(each).endswith("auto()") for each in parts)


def _on_values(statement: ast.stmt, members: list[str]) -> ast.stmt:
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return statement
    renamed = deepcopy(statement)
    for each in ast.walk(renamed):
        if isinstance(each, ast.Name) and each.id in members:
            each.id = f"_value_of_{each.id}"
    return renamed
