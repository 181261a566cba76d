"""The judge: one look at each node of a file's code, with an objection to whatever the allow-lists leave out."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence

from ..language.syntax_trees import bound_name
from ..support.errors import LanguageError
from .allowed import (
    DEFINABLE,
    LISTS_OF_ATTRIBUTES,
    MODULES,
    ONLY_CONFINED,
    OPERATORS,
    READABLE,
    SPECIAL_VARIABLES,
    SYNTAX,
)
from .attributes import (
    CONTESTED,
    EVALUATORS,
    FORMATTERS,
    attributes_in,
    is_closed,
    is_private,
    is_safe_field,
    is_settable,
    is_special,
    names_in,
    secrets_of,
)
from .outline import FileCode, Outline
from .uses import BY_NAME, is_listed, is_text, misuse, strings_in

INSIDES_OF_PYTHON = "`{}` leads into Python's own workings"
PLUGINS_SECRET = "`{}` is private to a plugin"


class Judge:
    def __init__(self, files: Sequence[FileCode], plugins: Sequence[type] = (), takes_objects: bool = False) -> None:
        """`files` are all that make up a language, and `plugins` the classes that the user has offered to it.

        If it `takes_objects` from its host, their private attributes can have any names.
        """
        self._outlines: dict[FileCode, Outline] = {}
        self._outlines |= {code: Outline(code, self._outlines) for code in files}
        own = {name for outline in self._outlines.values() for name in _defined_attributes(outline)}
        offered = {name for plugin in plugins for name in names_in(plugin)}
        secrets = secrets_of(plugins)
        self._rules = {
            code: _Rules(outline, own, offered, secrets, takes_objects) for code, outline in self._outlines.items()
        }

    def objections(self, code: FileCode) -> list[LanguageError]:
        """Why a file is not harmless, in the order of the text."""
        outline, rules = self._outlines[code], self._rules[code]
        return _errors(outline, {node: rules.objection(node) for node in outline.nodes})

    def objections_to_expression(self, code: FileCode, tree: ast.expr, is_trusted: bool) -> list[LanguageError]:
        """The same for one of its trees. If the language `is_trusted`, its modules and built-ins have no checks."""
        outline, rules = self._outlines[code], self._rules[code]
        reasons = {node: rules.objection(node) for node in outline.nodes if tree in (node, *outline.ancestors(node))}
        if is_trusted:
            reasons = {node: reason or _needs_confinement(node, outline) for node, reason in reasons.items()}
        return _errors(outline, reasons)

    def modules_imported_by(self, code: FileCode) -> list[FileCode]:
        """The modules beside a file that it imports, itself or through others."""
        found = [code]
        for each in found:
            found += [module for module in dict.fromkeys(self._outlines[each].modules_beside()) if module not in found]
        return found[1:]


def _errors(outline: Outline, reasons: dict[ast.AST, str | None]) -> list[LanguageError]:
    place = outline.code.place
    errors = [LanguageError(reason, place(_placed(node, outline))) for node, reason in reasons.items() if reason]
    return sorted(errors, key=lambda error: (error.line, error.column))


def _needs_confinement(node: ast.AST, outline: Outline) -> str | None:
    is_unsafe = not ONLY_CONFINED.isdisjoint(outline.meanings(node))
    return f"`{ast.unparse(node)}` is not known to be harmless in a trusted language" if is_unsafe else None


def _placed(node: ast.AST, outline: Outline) -> ast.AST:
    return next((near for near in (node, *outline.ancestors(node)) if hasattr(near, "lineno")), node)


def _defined_attributes(outline: Outline) -> Iterator[str]:
    for node, scope in outline.scopes.items():
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
        elif (name := bound_name(node)) and (scope.kind in ("module", "class")):
            yield name
        elif isinstance(node, ast.Call) and _names_attributes(node.func, outline):
            yield from (name for part in ast.walk(node) for name in strings_in(part) or ())


def _names_attributes(function: ast.expr, outline: Outline) -> bool:
    is_setter = isinstance(function, ast.Attribute) and function.attr == "__setattr__"
    return is_setter or bool(
        outline.meanings(function) & {"builtins.setattr", "collections.namedtuple", "typing.NamedTuple"}
    )


class _Rules:
    def __init__(
        self, outline: Outline, own: set[str], offered: set[str], secrets: set[str], takes_objects: bool
    ) -> None:
        self.outline, self.takes_objects = outline, takes_objects
        self.own = own  # The attributes that the files define.
        self.offered, self.secrets = offered, secrets  # Those of the plugins, and the private ones among them.

    def objection(self, node: ast.AST) -> str | None:
        if type(node).__name__ not in SYNTAX:
            return "this syntax is not known to be harmless"
        if (name := bound_name(node)) and is_special(name) and (reason := self._special_binding(node, name)):
            return reason
        match node:
            case ast.alias():
                return self._import(node)
            case ast.Name(id=name, ctx=ast.Load()) if is_special(name):
                return None if name in SPECIAL_VARIABLES else INSIDES_OF_PYTHON.format(name)
            case ast.Name(ctx=ast.Load()):
                return misuse(node, self.outline)
            case ast.Call():
                return self._by_name(node)
            case ast.AugAssign(target=ast.Name() as target):
                return misuse(target, self.outline)
            case ast.Attribute():
                return self._attribute(node) or misuse(node, self.outline)
            case ast.AnnAssign(target=ast.Name(id=name)) if self.outline.scopes[node].kind == "class":
                return None if name in LISTS_OF_ATTRIBUTES | OPERATORS else self._fields([name])
            case ast.MatchClass(kwd_attrs=names):
                return self._fields(names) or self._unchecked(names) or next(filter(None, map(self._read, names)), None)
            case ast.keyword(arg="metaclass" | None) if isinstance(self.outline.parents[node], ast.ClassDef):
                is_abstract = node.arg and self.outline.meanings(node.value) == {"abc.ABCMeta"}
                return None if is_abstract else "a metaclass can make a class of anything"
        return None

    def _special_binding(self, node: ast.AST, name: str) -> str | None:
        if name == "__deepcopy__":  # The confinement wraps this def, to keep Python's memo from it.
            is_plain = isinstance(node, ast.FunctionDef) and not node.decorator_list
            is_method = self.outline.scopes[node].kind == "class"
            return None if is_plain and is_method else f"`{name}` must be a plain method"
        if name not in LISTS_OF_ATTRIBUTES:
            return None if name in DEFINABLE else INSIDES_OF_PYTHON.format(name)
        match self.outline.parents.get(node):
            case ast.Assign(targets=[_], value=value) | ast.AnnAssign(value=ast.expr() as value):
                if (names := strings_in(value)) is not None:
                    return self._fields(names)
        return f"`{name}` names attributes, so it must be written out as a tuple of strings"

    def _import(self, alias: ast.alias) -> str | None:
        module = self.outline.source_of(alias)
        if isinstance(module, str) and module not in MODULES:
            return f"the module `{module}` is not known to be harmless"
        if isinstance(self.outline.parents[alias], ast.Import) or alias.name == "*":
            return None
        if is_closed(alias.name):
            return INSIDES_OF_PYTHON.format(alias.name)
        unlisted = [found for found in self.outline.member(module, alias.name) if not is_listed(found)]
        return f"`{unlisted[0]}` is not known to be harmless" if unlisted else None

    def _fields(self, names: Iterable[str]) -> str | None:
        """Judge attributes that Python will read on the file's behalf."""
        for name in names:
            if not is_safe_field(name) or name in self.secrets:
                return f"a field called `{name}` could lead into Python's own workings"
        return None

    def _unchecked(self, names: Iterable[str]) -> str | None:
        """Judge attributes that are used where the confinement cannot see whose they are."""
        private = next(filter(is_private, names), None) if self.takes_objects else None
        return private and f"`{private}` could be private to an object that a param is given"

    def _attribute(self, node: ast.Attribute) -> str | None:
        name = node.attr
        if not isinstance(node.ctx, ast.Load):
            is_also_read = isinstance(self.outline.parents[node], ast.AugAssign)
            if is_also_read and name in FORMATTERS | EVALUATORS:  # That read cannot be given a check.
                return INSIDES_OF_PYTHON.format(name)
            return self._change(node.value, name)
        if name in FORMATTERS | EVALUATORS | {"__class__"} and self._is_in_pattern(node):  # Nor can one in a pattern.
            return INSIDES_OF_PYTHON.format(name)
        if name in ("__init__", "__init_subclass__", "__setattr__"):
            return None if self._is_call_of_base(node) else INSIDES_OF_PYTHON.format(name)
        if name == "__subclasses__" and isinstance(self.outline.parents.get(node), ast.Call):
            is_own = self.outline.is_own_class(node.value) or getattr(node.value, "id", "") == "cls"
            return None if is_own else INSIDES_OF_PYTHON.format(name)
        if name in FORMATTERS:
            return self._format(node.value)
        if name == "obj" and self.outline.is_bound_by(node.value, ast.ExceptHandler):
            return INSIDES_OF_PYTHON.format(name)
        return self._read(name) or (self._unchecked([name]) if self._is_in_pattern(node) else None)

    def _read(self, name: str) -> str | None:
        if name in self.secrets:
            return PLUGINS_SECRET.format(name)
        if is_closed(name):
            return INSIDES_OF_PYTHON.format(name)
        if name in READABLE or name in FORMATTERS or name in self.own or name in self.offered:
            return None
        if name.startswith("_"):
            return f"`{name}` is private, and is not defined here"
        return INSIDES_OF_PYTHON.format(name) if name in CONTESTED else None

    def _change(self, owner: ast.expr, name: str) -> str | None:
        if name in self.secrets:
            return PLUGINS_SECRET.format(name)
        if not is_settable(name):
            return INSIDES_OF_PYTHON.format(name)
        while isinstance(owner, ast.Attribute) and not self.outline.meanings(owner):
            owner = owner.value
        is_library = any(isinstance(found, str) for found in self.outline.meanings(owner))
        if is_library or self._is_backend(owner):
            return f"this changes `{ast.unparse(owner)}`, which others share"
        return None

    def _is_backend(self, node: ast.expr) -> bool:
        if not isinstance(node, ast.Name) or not node.id[0].isupper() or self.outline.bindings(node):
            return False
        return node.id not in self.outline.code.borrowed and node.id not in self.own

    def _is_call_of_base(self, method: ast.Attribute) -> bool:
        """Whether this is like `super().__init__(...)`, `Base.__init__(self)` or `object.__setattr__(self, "x", 1)`."""
        call = self.outline.parents.get(method)
        if not isinstance(call, ast.Call) or call.func is not method:
            return False
        is_super = isinstance(method.value, ast.Call) and self.outline.meanings(method.value.func) == {"builtins.super"}
        if method.attr == "__init_subclass__":
            return is_super
        if method.attr == "__init__":
            return True
        match call.args:
            case [ast.Constant(str(name)), _] if is_super:
                return not self._fields([name])
            case [ast.Name(), ast.Constant(str(name)), _] if self.outline.meanings(method.value) == {"builtins.object"}:
                return not (self._fields([name]) or self._unchecked([name]))
        return False

    def _format(self, owner: ast.expr) -> str | None:
        """Judge the text of a format, where it is in place or in a variable. Any other is checked in the run."""
        values = self.outline.values(owner) if isinstance(owner, ast.Name) else [owner]
        templates = [str(value.value) for value in values if value and is_text(value)]
        names = [name for template in templates for name in attributes_in(template)]
        return self._fields(names) or self._unchecked(names)

    def _by_name(self, call: ast.Call) -> str | None:
        """Judge the attributes that are named to `getattr`, `attrgetter` and their kin."""
        functions = self.outline.meanings(call.func)
        texts = [str(each.value) if is_text(each) else None for each in call.args]
        read: list[str] = []
        if "operator.attrgetter" in functions:
            read += [name for text in texts if text for name in text.split(".")]
        if "operator.methodcaller" in functions:
            read += filter(None, texts[:1])
        if reason := self._unchecked(read):
            return reason
        if functions & BY_NAME and len(texts) > 1:
            name = texts[1]
            if name is None:  # Native code would not check it.
                return "a computed name could be one that is private to a plugin" if self.secrets else None
            if functions & {"builtins.setattr", "builtins.delattr"} and (reason := self._change(call.args[0], name)):
                return reason
            if "builtins.getattr" in functions:
                read.append(name)
        return next(filter(None, map(self._read, read)), None)

    def _is_in_pattern(self, node: ast.expr) -> bool:
        return any(isinstance(outer, ast.pattern) for outer in self.outline.ancestors(node))
