"""Where a built-in, a module or a module's member may stand. Most may stand anywhere, and a few only in one form."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TypeGuard

from ..language.syntax_trees import bound_name
from ..support.errors import did_you_mean
from .allowed import ENUMS, MODULES
from .attributes import CONTESTED, INSIDES, is_safe_field
from .outline import Meaning, Outline

BY_NAME = {f"builtins.{name}" for name in ("delattr", "getattr", "hasattr", "setattr")}
CLASS_DECORATORS = {"dataclasses.dataclass", "functools.total_ordering", "enum.unique", "typing.final"}
MODULES_OF_OPERATIONS = {"cmath", "math", "operator"}  # An interpreter may look these up by name.


def is_listed(meaning: Meaning) -> bool:
    if not isinstance(meaning, str) or meaning in MODULES:
        return True
    module, _, name = meaning.rpartition(".")
    return name in MODULES.get(module, ())


def misuse(node: ast.Name | ast.Attribute, outline: Outline) -> str | None:
    """What is wrong with this use of a name or an attribute, if it stands for something of Python's."""
    use = _Use(node, outline)
    for meaning in sorted(outline.meanings(node), key=str):
        if not isinstance(meaning, str) or meaning in MODULES:
            if not isinstance(use.parent, ast.Attribute) and not use.is_searched_module(meaning):
                return f"the module `{ast.unparse(node)}` is used as a value, which hides what is taken from it"
        elif not is_listed(meaning):
            if outline.is_bound_by(node, ast.alias):
                continue  # The objection is to the import.
            module, _, name = meaning.rpartition(".")
            hint = "" if module == "builtins" else did_you_mean(name, MODULES.get(module, ()), 0.8)
            return f"`{meaning.removeprefix('builtins.')}` is not known to be harmless{hint}"
        elif meaning in FORMS and not FORMS[meaning][0](use):
            return f"`{meaning.removeprefix('builtins.')}` is harmless only {FORMS[meaning][1]}"
    if isinstance(node, ast.Attribute) and node.attr == "__class__" and use.gives_metaclass(node, node.value):
        return "a metaclass can make a class of anything"
    return None


def strings_in(node: ast.AST) -> list[str] | None:
    """The words of a literal such as `"x, y"` or `("x", "y")`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value.replace(",", " ").split()
    if not isinstance(node, ast.Tuple | ast.List):
        return None
    words = [item.value for item in node.elts if isinstance(item, ast.Constant) and isinstance(item.value, str)]
    return words if len(words) == len(node.elts) else None


class _Use:
    def __init__(self, node: ast.Name | ast.Attribute, outline: Outline) -> None:
        self.node, self.outline = node, outline
        self.parent = outline.parents.get(node)
        self.call = self.parent if isinstance(self.parent, ast.Call) and self.parent.func is node else None

    def is_type_query(self) -> bool:
        match self.call or self.parent:
            case ast.Call(args=[operand], keywords=[]) if self.call and not isinstance(operand, ast.Starred):
                return not self.gives_metaclass(self.call, operand)
            case ast.Call(func=function, args=[first, _]) if first is self.node:
                return self.outline.meanings(function) == {"builtins.map"}
            case ast.keyword(arg="key") | ast.Compare() | ast.Subscript():
                return True
        return self.is_type_position()

    def gives_metaclass(self, query: ast.expr, operand: ast.expr) -> bool:
        """Whether the class of something that is plainly a class is taken, for more than its name or a comparison."""
        match self.outline.parents.get(query), operand:
            case ast.Compare() | ast.FormattedValue() | ast.Attribute(attr="__name__"), _:
                return False
            case _, ast.Attribute(attr="__class__"):
                return True
            case _, ast.Call(func=function):
                return "builtins.type" in self.outline.meanings(function)
        return self.outline.is_own_class(operand) or bool(self.outline.meanings(operand))

    def is_type_position(self) -> bool:
        """Whether a class is named only in an annotation, a class pattern, `isinstance` or `issubclass`."""
        child: ast.AST = self.node
        for parent in self.outline.ancestors(self.node):
            if child in (getattr(parent, "annotation", None), getattr(parent, "returns", None)):
                return True
            if isinstance(parent, ast.Call) and child in parent.args[1:]:
                return bool(self.outline.meanings(parent.func) & {"builtins.isinstance", "builtins.issubclass"})
            if not isinstance(parent, ast.Tuple | ast.List | ast.BinOp | ast.Subscript):
                return isinstance(parent, ast.MatchClass)
            child = parent
        return False

    def is_enum_of_known_names(self) -> bool:
        match self.call:
            case None:
                return self.is_type_position() or isinstance(self.parent, ast.ClassDef | ast.Subscript | ast.BinOp)
            case ast.Call(args=[_, ast.Dict(keys=keys)]):
                names = strings_in(ast.Tuple([key or self.node for key in keys]))
            case ast.Call(args=[_, members]):
                names = strings_in(members)
            case _:
                names = None
        return names is not None and not any(name.startswith("_") for name in names)

    def has_safe_fields(self) -> bool:
        """Only the names that are written out are judged. Computed ones are checked in the run."""
        parts = [part for argument in (self.call.args[1:] if self.call else []) for part in ast.walk(argument)]
        names = [name for part in parts for name in strings_in(part) or ()]
        return all(is_safe_field(name) for name in names if name.isidentifier())

    def has_evident_name(self) -> bool:
        """For `getattr` and its kin. The run checks every name, and this refuses early what looks like a way out."""
        if not self.call or len(self.call.args) < 2 or any(isinstance(each, ast.Starred) for each in self.call.args):
            return False
        owner, name = self.call.args[:2]
        if isinstance(name, ast.Constant):
            return True
        if any("__" in str(part.value) for part in ast.walk(name) if is_text(part)):
            return False
        is_field = isinstance(name, ast.Attribute) and name.attr == "name"  # As one of `dataclasses.fields` has.
        is_ordinary = is_field or _has_ordinary_start(name) or self._is_one_of_some_words(name)
        return is_ordinary or self._is_own_object(owner) or bool(self.outline.meanings(owner) & MODULES_OF_OPERATIONS)

    def _is_own_object(self, node: ast.expr) -> bool:
        """Whether it is `self`, or a variable that is only given new objects of the file's classes."""
        if not isinstance(node, ast.Name):
            return False
        values = self.outline.values(node)
        is_made = all(isinstance(each, ast.Call) and self.outline.is_own_class(each.func) for each in values)
        return node.id in ("self", "cls") or (bool(values) and is_made)

    def _is_one_of_some_words(self, node: ast.expr) -> bool:
        """Whether it is like `axis` in `for axis in ("x", "y")`."""
        loops = map(self.outline.parents.get, self.outline.bindings(node))
        words = [strings_in(each.iter) if isinstance(each, ast.For | ast.comprehension) else None for each in loops]
        return bool(words) and all(each and all(map(is_safe_field, each)) for each in words)

    def is_searched_module(self, module: Meaning) -> bool:
        """Whether this is like `math` in `getattr(math, name)`."""
        match self.parent:
            case ast.Call(func=function, args=[owner, *_]) if owner is self.node and module in MODULES_OF_OPERATIONS:
                return bool(self.outline.meanings(function) & {"builtins.getattr", "builtins.hasattr"})
        return False

    def has_literal_arguments(self) -> bool:
        return self.call is not None and all(map(is_text, self.call.args))

    def has_literal_first_argument(self) -> bool:
        return self.call is not None and all(map(is_text, self.call.args[:1]))

    def is_metaclass(self) -> bool:
        return isinstance(self.parent, ast.keyword) and self.parent.arg == "metaclass"

    def is_class_decorator(self) -> bool:
        """Whether it is given a class of the file's, which no other decorator could have swapped."""
        decorator = self.call or self.node
        owner = self.outline.parents.get(decorator)
        if not isinstance(owner, ast.ClassDef) or decorator not in owner.decorator_list:
            return False
        inner = owner.decorator_list[owner.decorator_list.index(decorator) :]
        meanings = [self.outline.meanings(node.func if isinstance(node, ast.Call) else node) for node in inner]
        return all(found and found <= CLASS_DECORATORS for found in meanings) and not (self.call and self.call.args)

    def is_plain_wraps(self) -> bool:
        owner = self.outline.parents.get(self.call) if self.call else None
        if not self.call or not isinstance(owner, ast.FunctionDef | ast.AsyncFunctionDef):
            return False
        has_one_argument = len(self.call.args) == 1 and not isinstance(self.call.args[0], ast.Starred)
        return has_one_argument and not self.call.keywords and owner.decorator_list[-1:] == [self.call]

    def is_field_default(self) -> bool:
        return self.call is not None and isinstance(self.outline.parents.get(self.call), ast.AnnAssign)

    def is_without_memo(self) -> bool:
        """In `__deepcopy__`, the memo is the confinement's stand-in."""
        if self.call is None or len(self.call.args) + len(self.call.keywords) == 1:
            return True
        return any(bound_name(outer) == "__deepcopy__" for outer in self.outline.ancestors(self.node))


def is_text(node: ast.AST) -> TypeGuard[ast.Constant]:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _has_ordinary_start(name: ast.expr) -> bool:
    """Whether a name is like `"op_" + word` or `f"visit_{kind}"`, and so cannot be one of Python's own."""
    while isinstance(name, ast.BinOp) and isinstance(name.op, ast.Add | ast.Mod):
        name = name.left
    if isinstance(name, ast.JoinedStr) and name.values:
        name = name.values[0]
    start = str(name.value).partition("%")[0] if is_text(name) else ""
    return not any(reserved.startswith(start) for reserved in ("__", *INSIDES, *CONTESTED))


# What is harmless only in one form: the test for that form, and its description.
FORMS: dict[str, tuple[Callable[[_Use], bool], str]] = {
    "builtins.type": (_Use.is_type_query, "as `type(value)`, where the value is not a class"),
    **dict.fromkeys(
        BY_NAME, (_Use.has_evident_name, "on the file's own objects, or with the name or its start written out")
    ),
    "operator.attrgetter": (_Use.has_literal_arguments, "with the names written out"),
    "operator.methodcaller": (_Use.has_literal_first_argument, "with the name written out"),
    "abc.ABCMeta": (_Use.is_metaclass, "as `metaclass=ABCMeta`"),
    "collections.namedtuple": (_Use.has_safe_fields, "with ordinary names for its fields"),
    "copy.deepcopy": (_Use.is_without_memo, "with one argument, outside `__deepcopy__`"),
    "dataclasses.dataclass": (_Use.is_class_decorator, "as a decorator, directly on a class"),
    "dataclasses.field": (_Use.is_field_default, "as `name: kind = field(...)`"),
    "functools.total_ordering": (_Use.is_class_decorator, "as a decorator, directly on a class"),
    "functools.wraps": (_Use.is_plain_wraps, "as `@wraps(function)`, directly on a def"),
    "typing.NamedTuple": (_Use.has_safe_fields, "with ordinary names for its fields"),
    **{
        f"enum.{name}": (_Use.is_enum_of_known_names, "as a base, or with its members' names written out")
        for name in ENUMS
    },
}
