"""The methods that `@dataclass` writes, written here as source."""

from __future__ import annotations

import ast
import sys
from collections import Counter

from ...language.scopes import bound_names, mentioned
from . import core
from .constants import constant, library_name
from .namespace import HELPER
from .scope import Scope, Unsupported
from .source import ORDERINGS, annotated, missing_from, name_of, parsed, shown

OPTIONS = {"eq", "frozen", "init", "kw_only", "order", "repr", "slots", "unsafe_hash"}
FIELD_OPTIONS = {"compare", "default", "default_factory", "hash", "init", "kw_only", "metadata", "repr"}
ABSENT = f"{HELPER}_ABSENT"


def dataclass_body(
    scope: Scope, body: list[ast.stmt], node: ast.ClassDef, cls: core.Class, decorator: ast.expr
) -> list[ast.stmt]:
    options = _options(decorator)
    body = _with_fields(scope, body, cls, options)
    own = bound_names(body)
    cls.is_frozen, cls.is_strict = bool(options.get("frozen")), "__eq__" not in own
    cls.slots = {each.name for each in cls.fields} if options.get("slots") else None
    cls.match_args = [each.name for each in cls.fields if each.is_param and not each.is_keyword_only]
    _check(cls, options, own)
    stored = [each for each in cls.fields if not each.is_init_var]
    compared = [each.name for each in stored if each.is_compared]
    lines = _for_the_library(cls)
    if options.get("init", True):
        lines.append(_init(cls, "__post_init__" in own or bool(cls.find("__post_init__"))))
    if options.get("repr", True):
        text = shown("__qualname__", (each.name for each in stored if each.is_shown))
        lines.append(f"def __repr__(self): return {HELPER}_shown_once(self, lambda: {text})")
    if options.get("eq", True):
        lines.append(_comparison("eq", "==", compared))
    if options.get("order"):
        lines += [_comparison(name, sign, compared) for name, sign in ORDERINGS.items()]
    if options.get("unsafe_hash") or (cls.is_frozen and options.get("eq", True)):
        lines.append(f"def __hash__(self): return {HELPER}hash({_tuple('self', compared)})")
    return body + missing_from(body, node, "\n".join(lines))


def _options(decorator: ast.expr) -> dict[str, object]:
    keywords = decorator.keywords if isinstance(decorator, ast.Call) else []
    if not all(isinstance(each.value, ast.Constant) for each in keywords):
        raise Unsupported("a dataclass is compiled only with literal options")
    if not all(each.arg in OPTIONS for each in keywords):
        raise Unsupported("some of this dataclass's options are not compiled")
    return {str(each.arg): ast.literal_eval(each.value) for each in keywords}


def _check(cls: core.Class, options: dict[str, object], own: set[str]) -> None:
    """Leave to Python what it refuses."""
    defaults = [bool(each.default or each.otherwise) for each in cls.fields if each.name in cls.match_args]
    has_own_order = any(f"__{name}__" in own for name in ORDERINGS)
    if (
        (options.get("init", True) and defaults != sorted(defaults))
        or (options.get("order") and (has_own_order or not options.get("eq", True)))
        or (options.get("unsafe_hash") and "__hash__" in own)
        or (options.get("slots") and "__slots__" in own)
        or any(each.is_frozen != cls.is_frozen for each in cls.ancestors if "__entries__" in each.members)
    ):
        raise Unsupported("Python refuses this dataclass")


def _with_fields(scope: Scope, body: list[ast.stmt], cls: core.Class, options: dict[str, object]) -> list[ast.stmt]:
    """Note the class's fields, after its ancestors', and give a body that evaluates each default once."""
    fields = {each.name: each for ancestor in reversed(cls.ancestors[1:]) for each in ancestor.fields}
    declarations = [each for each in annotated(body) if "ClassVar" not in ast.unparse(each.annotation)]
    bindings = Counter(name for each in body for name in bound_names([each]))
    rewritten: list[ast.stmt] = []
    is_keyword_only = bool(options.get("kw_only"))
    for each in body:
        if not isinstance(each, ast.AnnAssign) or each not in declarations:
            rewritten.append(each)
        elif ast.unparse(each.annotation).endswith("KW_ONLY"):
            is_keyword_only = True
        elif (name := name_of(each)) == "self" or bindings[name] > 1:
            raise Unsupported(f"the name of the field {name} has another use")
        else:
            settings = _settings(scope, each)
            field = core.DataField(
                name,
                is_param=_switch(settings, "init", True),
                is_shown=_switch(settings, "repr", True),
                is_compared=_switch(settings, "compare", True),
                is_keyword_only=_switch(settings, "kw_only", is_keyword_only),
                is_init_var="InitVar" in ast.unparse(each.annotation),
            )
            if each.value is None and cls.find(name):
                fields[name] = _with_inherited_default(field, fields.get(name))
            else:
                fields[name], steps, default = _with_default(scope, cls, field, settings, set(bindings))
                if default and not options.get("slots"):
                    steps.append(f"{name} = {default}")
                rewritten += parsed("\n".join(steps), each)
    cls.fields = list(fields.values())
    return rewritten


def _settings(scope: Scope, declaration: ast.AnnAssign) -> dict[str, ast.expr]:
    value = declaration.value
    if not isinstance(value, ast.Call) or library_name(scope, value.func) != "field":
        return {"default": value} if value else {}
    settings = {str(each.arg): each.value for each in value.keywords}
    is_compared, has_two_defaults = _switch(settings, "compare", True), {"default", "default_factory"} <= {*settings}
    is_hashed_apart = _switch(settings, "hash", is_compared) != is_compared
    if value.args or settings.keys() - FIELD_OPTIONS or is_hashed_apart or has_two_defaults:
        raise Unsupported("some of this field's options are not compiled")
    return settings


def _switch(settings: dict[str, ast.expr], name: str, default: bool) -> bool:
    match settings.get(name):
        case None:
            return default
        case ast.Constant(value=value):
            return default if value is None and name == "hash" else bool(value)
    raise Unsupported("some of this field's options are not compiled")


def _with_inherited_default(field: core.DataField, inherited: core.DataField | None) -> core.DataField:
    """A field that is declared again without a value finds its default among the attributes of the class."""
    if not inherited or not (inherited.default or inherited.otherwise) or inherited.has_factory:
        raise Unsupported(f"the name of the field {field.name} has another use")
    return field._replace(default=inherited.default, otherwise=inherited.otherwise)


def _with_default(
    scope: Scope, cls: core.Class, field: core.DataField, settings: dict[str, ast.expr], class_names: set[str]
) -> tuple[core.DataField, list[str], str]:
    """Give the field, the source that stores a default that is no literal, and the source of the default itself."""
    kept = f"__default_{len(cls.ancestors)}_{field.name}__"  # The number tells it from a subclass's.
    read = f"{HELPER}type(self).{kept}"
    if factory := settings.get("default_factory"):
        text = ast.unparse(factory)
        if scope.is_built_in(factory, "dict", "list", "set"):
            return field._replace(otherwise=f"{HELPER}{text}()", has_factory=True), [], ""
        return field._replace(otherwise=f"{read}()", has_factory=True), [f"{kept} = {text}"], ""
    if not (default := settings.get("default")):
        return field, [], ""
    text, names = ast.unparse(default), mentioned([default])
    if names & class_names or not constant(scope, default):
        check = [] if field.is_init_var else [f"{HELPER}_require_hashable({kept})"]
        return field._replace(otherwise=read), [f"{kept} = {text}", *check], kept
    if names:
        return field._replace(otherwise=read), [f"{kept} = {text}"], text
    return field._replace(default=text), [], text


def _init(cls: core.Class, has_post_init: bool) -> str:
    def param(field: core.DataField) -> str:
        default = ABSENT if field.otherwise else field.default
        return f"{field.name}={default}" if default else field.name

    def value(field: core.DataField) -> str:
        if not field.is_param:
            return field.otherwise or field.default
        return f"{field.otherwise} if {field.name} is {ABSENT} else {field.name}" if field.otherwise else field.name

    params = [param(each) for each in cls.fields if each.name in cls.match_args]
    if by_keyword := [param(each) for each in cls.fields if each.is_param and each.is_keyword_only]:
        params += ["*", *by_keyword]
    steps = [f"self.{each.name} = {value(each)}" for each in cls.fields if value(each) and not each.is_init_var]
    if has_post_init:
        steps.append(f"self.__post_init__({', '.join(value(each) for each in cls.fields if each.is_init_var)})")
    return f"def __init__({', '.join(['self', *params])}): {'; '.join(steps) or 'pass'}"


def _comparison(name: str, sign: str, compared: list[str]) -> str:
    test = f"{_tuple('self', compared)} {sign} {_tuple('other', compared)}"
    if name == "eq" and sys.version_info >= (3, 13):
        test = f"self is other or {' and '.join(f'self.{each} == other.{each}' for each in compared) or True}"
    return f"def __{name}__(self, other): return ({test}) if {HELPER}_is_same_class(other, self) else NotImplemented"


def _tuple(owner: str, names: list[str]) -> str:
    return f"({''.join(f'{owner}.{name}, ' for name in names)})"


def _for_the_library(cls: core.Class) -> list[str]:
    """What `astuple`, `asdict` and `replace` call."""
    names = [each.name for each in cls.fields if each.is_param]
    entries = "".join(f"({each.name!r}, self.{each.name}), " for each in cls.fields if not each.is_init_var)
    params = "".join(f", {name}={ABSENT}" for name in names)
    values = ", ".join(f"{name}=self.{name} if {name} is {ABSENT} else {name}" for name in names)
    return [
        f"def __entries__(self): return ({entries})",
        f"def __changed__(self{params}): return {HELPER}type(self)({values})",
    ]
