"""Where a built-in, a module or a module's member may stand. Most may stand anywhere, and a few only in one form."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ..support.errors import did_you_mean
from .allowed import MODULES
from .attributes import is_safe_field
from .outline import Meaning, Outline

ENUMS = [f"enum.{name}" for name in ("Enum", "Flag", "IntEnum", "IntFlag", "StrEnum")]
CLASS_DECORATORS = {"dataclasses.dataclass", "functools.total_ordering", "enum.unique", "typing.final"}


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
            if not isinstance(use.parent, ast.Attribute):
                return f"the module `{ast.unparse(node)}` is used as a value, which hides what is taken from it"
        elif not is_listed(meaning):
            if isinstance(node, ast.Name) and any(isinstance(each, ast.alias) for each in outline.bindings(node)):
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
        return self.is_description()

    def gives_metaclass(self, query: ast.expr, operand: ast.expr) -> bool:
        """Whether the class of something that is plainly a class is taken, for more than its name or a comparison."""
        if isinstance(self.outline.parents.get(query), ast.Compare | ast.FormattedValue):
            return False
        match self.outline.parents.get(query), operand:
            case ast.Attribute(attr="__name__"), _:
                return False
            case _, ast.Attribute(attr="__class__"):
                return True
            case _, ast.Call(func=function):
                return "builtins.type" in self.outline.meanings(function)
            case _, ast.Name() if any(isinstance(node, ast.ClassDef) for node in self.outline.bindings(operand)):
                return True
        return bool(self.outline.meanings(operand))

    def is_description(self) -> bool:
        """Whether a class is named only to say what kind of thing something is."""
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
                return self.is_description() or isinstance(self.parent, ast.ClassDef | ast.Subscript | ast.BinOp)
            case ast.Call(args=[_, ast.Dict(keys=keys)]):
                names = strings_in(ast.Tuple([key or self.node for key in keys]))
            case ast.Call(args=[_, members]):
                names = strings_in(members)
            case _:
                names = None
        return names is not None and not any(name.startswith("_") for name in names)

    def has_safe_fields(self) -> bool:
        """Fields that are computed are left to the confinement."""
        parts = [part for argument in (self.call.args[1:] if self.call else []) for part in ast.walk(argument)]
        names = [name for part in parts for name in strings_in(part) or ()]
        return all(is_safe_field(name) for name in names if name.isidentifier())

    def has_literal_name(self) -> bool:
        return self.call is not None and len(self.call.args) == 2 and isinstance(self.call.args[1], ast.Constant)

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
        return self.call is None or len(self.call.args) + len(self.call.keywords) == 1


# What is harmless only in one form: the test for that form, and its description.
FORMS: dict[str, tuple[Callable[[_Use], bool], str]] = {
    "builtins.type": (_Use.is_type_query, "as `type(value)`, where the value is not a class"),
    "builtins.hasattr": (_Use.has_literal_name, "with the name written out"),
    "abc.ABCMeta": (_Use.is_metaclass, "as `metaclass=ABCMeta`"),
    "collections.namedtuple": (_Use.has_safe_fields, "with ordinary names for its fields"),
    "copy.deepcopy": (_Use.is_without_memo, "with one argument"),
    "dataclasses.dataclass": (_Use.is_class_decorator, "as a decorator, directly on a class"),
    "dataclasses.field": (_Use.is_field_default, "as `name: kind = field(...)`"),
    "functools.total_ordering": (_Use.is_class_decorator, "as a decorator, directly on a class"),
    "functools.wraps": (_Use.is_plain_wraps, "as `@wraps(function)`, directly on a def"),
    "typing.NamedTuple": (_Use.has_safe_fields, "with ordinary names for its fields"),
    **dict.fromkeys(ENUMS, (_Use.is_enum_of_known_names, "as a base, or with its members' names written out")),
}
