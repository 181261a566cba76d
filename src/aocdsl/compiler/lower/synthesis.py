"""The methods that Python writes for dataclasses, named tuples and enums, written here as source."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from copy import deepcopy

from ...language.scopes import bound_names
from . import core
from .constants import constant, meaning_of
from .scope import HELPER, Scope, Unsupported

ORDERINGS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
CONSTANT = f"{HELPER}constant"  # Decorates a def with no params, whose value is an attribute of its class.
FIELD_OPTIONS = {"compare", "default", "default_factory", "init", "kw_only", "metadata", "repr"}
KNOWN_DECORATORS = ("dataclass", "final", "runtime_checkable", "total_ordering", "unique")


def completed(scope: Scope, node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    """A class's body, with what its decorators and bases add."""
    body = list(node.body)
    if cls.descends_from("_Record"):
        cls.record = [_name(each) for each in _annotated(body)]
    if cls.descends_from("NamedTuple") and cls.name != "NamedTuple":
        body = _named_tuple(node, cls)
    elif cls.descends_from("Enum") and not cls.is_library:
        body = _enum(node, cls)
    for decorator in reversed(node.decorator_list):
        name = _decorator_name(scope, decorator)
        if name == "dataclass":
            body = _dataclass(scope, body, node, cls, _options(decorator))
        elif name == "total_ordering":
            body += _total_ordering(body, node, cls)
    return body


def _decorator_name(scope: Scope, decorator: ast.expr) -> str | None:
    return library_name(scope, decorator.func if isinstance(decorator, ast.Call) else decorator)


def finishing(scope: Scope, node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    """What runs once the class has its name."""
    if cls.is_library:
        return []
    own = node.name
    members = _members(node) if cls.descends_from("Enum") else []
    lines = [f"{own}.{name} = {own}._enrol({name!r}, {own}._value_of_{name})" for name in members]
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
    root, lines = known[0], []
    for name in (name for name in ORDERINGS if name not in known):
        test = f"{'not ' * (name[0] != root[0])}self {ORDERINGS[root]} other"
        has_equality = (root[1] == "e") == (name[0] == root[0])
        amended = " or self == other" if name[1] == "e" else " and self != other"
        lines.append(f"def __{name}__(self, other): return {test}{amended * (has_equality != (name[1] == 'e'))}")
    return parsed("\n".join(lines), node)


def _named_tuple(node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    if inherited := next((each.record for each in cls.ancestors[1:] if each.record is not None), None):
        cls.record = inherited
        return list(node.body)
    fields = _annotated(node.body)
    cls.record = cls.match_args = names = [_name(each) for each in fields]
    params = ", ".join(_name(each) + (f"={ast.unparse(each.value)}" if each.value else "") for each in fields)
    replaced = ", ".join(f"self.{name} if {name} is {HELPER}_ABSENT else {name}" for name in names)
    source = f"""
def __new__(_cls, {params}): return {HELPER}_record(_cls, {", ".join(names)})
def __repr__(self): return {_shown("__name__", names)}
def _asdict(self): return {{{", ".join(f"{name!r}: self.{name}" for name in names)}}}
def _replace(self, *, {", ".join(f"{name}={HELPER}_ABSENT" for name in names)}): return {HELPER}type(self)({replaced})
@classmethod
def _make(cls, items): return cls(*{HELPER}_exactly(items, {len(names)}))
@{CONSTANT}
def _fields(): return {tuple(names)!r}
"""
    body = [each for each in node.body if each not in fields]
    return body + _lacking(body, node, source)


def _members(node: ast.ClassDef) -> list[str]:
    assignments = [each for each in node.body if isinstance(each, ast.Assign | ast.AnnAssign) and each.value]
    targets = (target for each in assignments for target in getattr(each, "targets", None) or [each.target])  # type: ignore[union-attr]
    names = (each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name))
    return [name for name in names if not name.startswith("_")]


def _enum(node: ast.ClassDef, cls: core.Class) -> list[ast.stmt]:
    members, body = _members(node), deepcopy(node.body)
    if bound_names(body) & {"_ignore_", "_generate_next_value_"}:
        raise Unsupported("an enum that makes its own members is not compiled")
    for statement in body:
        for each in ast.walk(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else ():
            if isinstance(each, ast.Name) and each.id in members:
                each.id = f"_value_of_{each.id}"
    lines = ["_members = []", "_by_name = {}", *["_by_value = {}"] * cls.descends_from("Flag")]
    lines += [f"@{CONSTANT}", f"def __members__(): return {node.name}._proxy()"]
    return body + parsed("\n".join([*lines, *(f"{name} = {HELPER}_UNSET" for name in members)]), node)


def _dataclass(
    scope: Scope, body: list[ast.stmt], node: ast.ClassDef, cls: core.Class, options: dict[str, object]
) -> list[ast.stmt]:
    if options.keys() - {"eq", "frozen", "init", "kw_only", "order", "repr", "slots", "unsafe_hash"}:
        raise Unsupported("some of this dataclass's options are not compiled")
    own = [each for each in _annotated(body) if "ClassVar" not in ast.unparse(each.annotation)]
    _gather_fields(scope, cls, own, bool(options.get("kw_only")))
    params: dict[str, str] = {}
    steps, shown, compared = [], [], []
    passed_on = [_name(each) for each in cls.fields if _is_init_var(each)]
    for each in cls.fields:
        name, settings = _name(each), _field_settings(scope, each)
        default, factory, value = settings.get("default"), settings.get("default_factory"), name
        if settings.get("init") == "False":
            value = f"({factory})()" if factory else default or ""
        else:
            params[name] = f"{name}={HELPER}_ABSENT" if factory else f"{name}={default}" if default else name
            value = f"({factory})() if {name} is {HELPER}_ABSENT else {name}" if factory else name
        if name in passed_on:
            continue
        steps += [f"self.{name} = {value}"] * bool(value)
        shown += [name] * (settings.get("repr") != "False")
        compared += [name] * (settings.get("compare") != "False")
    if "__post_init__" in bound_names(body) or cls.find("__post_init__"):
        steps.append(f"self.__post_init__({', '.join(passed_on)})")
    cls.match_args = [name for name in params if name not in cls.keyword_fields]
    by_name = [param for name, param in params.items() if name in cls.keyword_fields]
    signature = ", ".join(["self", *(params[name] for name in cls.match_args), *["*"] * bool(by_name), *by_name])
    mine, theirs = (f"({''.join(f'{owner}.{name}, ' for name in compared)})" for owner in ("self", "other"))
    signs = ({"eq": "=="} if options.get("eq", True) else {}) | (ORDERINGS if options.get("order") else {})
    source = [f"def __init__({signature}): {'; '.join(steps) or 'pass'}"] * bool(options.get("init", True))
    source += [f"def __repr__(self): return {HELPER}_shown_once(self, lambda: {_shown('__qualname__', shown)})"] * bool(
        options.get("repr", True)
    )
    source += _for_the_library(cls, list(params))
    is_alike = f"{HELPER}type(other) is {HELPER}type(self)"
    for name, sign in signs.items():
        source.append(f"def __{name}__(self, other): return {mine} {sign} {theirs} if {is_alike} else NotImplemented")
    if options.get("unsafe_hash") or (options.get("frozen") and "eq" in signs):
        source.append(f"def __hash__(self): return {HELPER}hash({mine})")
    cls.slots = {_name(each) for each in cls.fields} if options.get("slots") else None
    cls.is_frozen, cls.is_strict = bool(options.get("frozen")), "__eq__" not in bound_names(body)
    body = [each for each in body if each not in own or (each.value and not isinstance(each.value, ast.Call))]
    return body + _lacking(body, node, "\n".join(source))


def _gather_fields(scope: Scope, cls: core.Class, own: list[ast.AnnAssign], are_by_name: bool) -> None:
    """Its ancestors' fields, and then its own."""
    fields: dict[str, ast.AnnAssign] = {}
    for ancestor in reversed(cls.ancestors[1:]):
        inherited = {_name(each): each for each in ancestor.fields}
        fields |= inherited
        cls.keyword_fields = cls.keyword_fields - inherited.keys() | ancestor.keyword_fields
    for each in own:
        if ast.unparse(each.annotation).endswith("KW_ONLY"):
            are_by_name = True
            continue
        fields[name := _name(each)] = each
        is_by_name = _field_settings(scope, each).get("kw_only", str(are_by_name)) == "True"
        (cls.keyword_fields.add if is_by_name else cls.keyword_fields.discard)(name)
    cls.fields = list(fields.values())


def _is_init_var(field: ast.AnnAssign) -> bool:
    return "InitVar" in ast.unparse(field.annotation)


def _for_the_library(cls: core.Class, names: list[str]) -> list[str]:
    """What `astuple`, `asdict` and `replace` call."""
    entries = "".join(f"({_name(each)!r}, self.{_name(each)}), " for each in cls.fields if not _is_init_var(each))
    params = "".join(f", {name}={HELPER}_ABSENT" for name in names)
    values = ", ".join(f"{name}=self.{name} if {name} is {HELPER}_ABSENT else {name}" for name in names)
    return [
        f"def __entries__(self): return ({entries})",
        f"def __changed__(self{params}): return {HELPER}type(self)({values})",
    ]


def _field_settings(scope: Scope, field: ast.AnnAssign) -> dict[str, str]:
    value = field.value
    if not isinstance(value, ast.Call) or library_name(scope, value.func) != "field":
        return {"default": ast.unparse(value)} if value else {}
    settings = {str(each.arg): ast.unparse(each.value) for each in value.keywords}
    switches = {settings.get(name, "True") for name in ("compare", "init", "kw_only", "repr")}
    if settings.get("hash", "None") in ("None", settings.get("compare", "True")):
        settings.pop("hash", None)
    if settings.keys() - FIELD_OPTIONS or switches - {"True", "False"}:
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


def _shown(title: str, names: Iterable[str]) -> str:
    fields = ", ".join(f"{name}={{self.{name}!r}}" for name in names)
    return f"f'{{{HELPER}type(self).{title}}}({fields})'"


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
