"""The methods that Python writes for dataclasses, named tuples and enums, written here as source."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from copy import deepcopy

from ...language.scopes import bound_names
from .. import core
from .constants import constant, meaning_of
from .scope import HELPER, Scope, Unsupported

ORDERINGS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def completed(scope: Scope, node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    """A class's body, with what its decorators and bases add."""
    body = list(node.body)
    if cls.descends_from("_Record"):
        cls.record = [_name(each) for each in _annotated(body)]
    if cls.descends_from("NamedTuple") and cls.name != "NamedTuple":
        body = _named_tuple(node, cls)
    elif cls.descends_from("Enum") and not cls.is_library:
        body = _enum(node)
    for decorator in reversed(node.decorator_list):
        called = decorator.func if isinstance(decorator, ast.Call) else decorator
        name = library_name(scope, called)
        if name == "dataclass":
            body = _dataclass(scope, body, node, cls, _options(decorator))
        elif name == "total_ordering" and "__lt__" in bound_names(body):
            body += _lacking(body, node, TOTAL_ORDERING)
        elif name not in ("unique", "final"):
            raise Unsupported(f"the decorator {ast.unparse(called)} is not compiled on a class")
    return body


def finishing(node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    """What runs once the class has its name."""
    if not cls.descends_from("Enum") or cls.is_library:
        return []
    lines = (
        f"{node.name}.{name} = {node.name}._enrol({name!r}, {node.name}._value_of_{name})" for name in _members(node)
    )
    return parsed("\n".join(lines), node)


TOTAL_ORDERING = """
def __gt__(self, other): return not self < other and self != other
def __le__(self, other): return self < other or self == other
def __ge__(self, other): return not self < other
"""


def _named_tuple(node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    fields = _annotated(node.body)
    cls.record = cls.match_args = names = [_name(each) for each in fields]
    params = ", ".join(_name(each) + (f"={ast.unparse(each.value)}" if each.value else "") for each in fields)
    replaced = ", ".join(f"self.{name} if {name} is {HELPER}_ABSENT else {name}" for name in names)
    source = f"""
def __new__(_cls, {params}): return {HELPER}_record(_cls, {", ".join(names)})
def __repr__(self): return {_shown(node.name, names)}
def _asdict(self): return {{{", ".join(f"{name!r}: self.{name}" for name in names)}}}
def _replace(self, *, {", ".join(f"{name}={HELPER}_ABSENT" for name in names)}): return {node.name}({replaced})
@classmethod
def _make(cls, items): return cls(*{HELPER}_exactly(items, {len(names)}))
@property
def _fields(self): return {tuple(names)!r}
"""
    body = [each for each in node.body if each not in fields]
    return body + _lacking(body, node, source)


def _members(node: ast.ClassDef) -> list[str]:
    targets = (each.targets[0] for each in node.body if isinstance(each, ast.Assign))
    names = (each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name))
    return [name for name in names if not name.startswith("_")]


def _enum(node: ast.ClassDef) -> list[ast.stmt]:
    members, body = _members(node), deepcopy(node.body)
    if bound_names(body) & {"_missing_", "_generate_next_value_"}:
        raise Unsupported("an enum that makes its own members is not compiled")
    for statement in body:
        for each in ast.walk(statement) if isinstance(statement, ast.Assign) else ():
            if isinstance(each, ast.Name) and each.id in members:
                each.id = f"_value_of_{each.id}"
    return body + parsed(
        "_members = []\n__members__ = _by_name = {}\n" + "".join(f"{name} = {HELPER}_UNSET\n" for name in members), node
    )


def _dataclass(
    scope: Scope, body: list[ast.stmt], node: ast.ClassDef, cls: core.Class, options: dict[str, object]
) -> list[ast.stmt]:
    if options.keys() - {"eq", "frozen", "order", "repr", "slots", "unsafe_hash"}:
        raise Unsupported("some of this dataclass's options are not compiled")
    own = [each for each in _annotated(body) if "ClassVar" not in ast.unparse(each.annotation)]
    fields = {_name(each): each for ancestor in reversed(cls.ancestors[1:]) for each in ancestor.fields}
    cls.fields = list((fields | {_name(each): each for each in own}).values())
    params, steps, shown, compared = ["self"], [], [], []
    for each in cls.fields:
        name, settings = _name(each), _field_settings(scope, each)
        default, factory, value = settings.get("default"), settings.get("default_factory"), name
        if settings.get("init") == "False":
            value = f"({factory})()" if factory else default or ""
        else:
            cls.match_args.append(name)
            params.append(f"{name}={HELPER}_ABSENT" if factory else f"{name}={default}" if default else name)
            value = f"({factory})() if {name} is {HELPER}_ABSENT else {name}" if factory else name
        steps += [f"self.{name} = {value}"] * bool(value)
        shown += [name] * (settings.get("repr") != "False")
        compared += [name] * (settings.get("compare") != "False")
    steps += ["self.__post_init__()"] * bool("__post_init__" in bound_names(body) or cls.find("__post_init__"))
    mine, theirs = (f"({''.join(f'{owner}.{name}, ' for name in compared)})" for owner in ("self", "other"))
    signs = ({"eq": "=="} if options.get("eq", True) else {}) | (ORDERINGS if options.get("order") else {})
    source = [f"def __init__({', '.join(params)}): {'; '.join(steps) or 'pass'}"]
    source += [f"def __repr__(self): return {HELPER}_shown_once(self, lambda: {_shown(None, shown)})"] * bool(
        options.get("repr", True)
    )
    source += _for_the_library(cls)
    is_alike = f"{HELPER}type(other) is {HELPER}type(self)"
    for name, sign in signs.items():
        source.append(f"def __{name}__(self, other): return {mine} {sign} {theirs} if {is_alike} else NotImplemented")
    if options.get("unsafe_hash") or (options.get("frozen") and "eq" in signs):
        source.append(f"def __hash__(self): return {HELPER}hash({mine})")
    cls.slots = {_name(each) for each in cls.fields} if options.get("slots") else None
    cls.is_frozen, cls.is_strict = bool(options.get("frozen")), "__eq__" not in bound_names(body)
    body = [each for each in body if each not in own or (each.value and not isinstance(each.value, ast.Call))]
    return body + _lacking(body, node, "\n".join(source))


def _for_the_library(cls: core.Class) -> list[str]:
    """What `astuple`, `asdict` and `replace` call."""
    entries = "".join(f"({_name(each)!r}, self.{_name(each)}), " for each in cls.fields)
    params = "".join(f", {name}={HELPER}_ABSENT" for name in cls.match_args)
    values = ", ".join(f"{name}=self.{name} if {name} is {HELPER}_ABSENT else {name}" for name in cls.match_args)
    return [
        f"def __entries__(self): return ({entries})",
        f"def __changed__(self{params}): return {HELPER}type(self)({values})",
    ]


def _field_settings(scope: Scope, field: ast.AnnAssign) -> dict[str, str]:
    value = field.value
    if any(word in ast.unparse(field.annotation) for word in ("InitVar", "KW_ONLY")):
        raise Unsupported("InitVar and KW_ONLY are not compiled")
    if not isinstance(value, ast.Call) or library_name(scope, value.func) != "field":
        return {"default": ast.unparse(value)} if value else {}
    settings = {str(each.arg): ast.unparse(each.value) for each in value.keywords}
    if settings.keys() - {"compare", "default", "default_factory", "init", "repr"}:
        raise Unsupported("some of this field's options are not compiled")
    return settings


def _options(decorator: ast.expr) -> dict[str, object]:
    keywords = decorator.keywords if isinstance(decorator, ast.Call) else []
    if not all(isinstance(each.value, ast.Constant) for each in keywords):
        raise Unsupported("a dataclass is compiled only with literal options")
    return {str(each.arg): ast.literal_eval(each.value) for each in keywords}


def library_name(scope: Scope, node: ast.expr) -> str | None:
    code = meaning_of(constant(scope, node))
    return code.name if isinstance(code, core.Code) and code.is_library else None


def _shown(title: str | None, names: Iterable[str]) -> str:
    fields = ", ".join(f"{name}={{self.{name}!r}}" for name in names)
    title = title or f"{{{HELPER}type(self).__qualname__}}"
    return f"f'{title}({fields})'"


def _annotated(body: list[ast.stmt]) -> list[ast.AnnAssign]:
    return [each for each in body if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name)]


def _name(field: ast.AnnAssign) -> str:
    return ast.unparse(field.target)


def _lacking(body: list[ast.stmt], at: ast.AST, source: str) -> list[ast.stmt]:
    defined = bound_names(body)
    return [each for each in parsed(source, at) if not bound_names([each]) & defined]


def parsed(source: str, at: ast.AST) -> list[ast.stmt]:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    return tree.body
