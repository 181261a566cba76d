"""Checks for what the judge cannot see, made while a file that is not trusted runs.

    point.x = 1            @own(point).x = 1                  not on what other runs or the host share
    node.obj               @read(node, "obj")                 not where the word has Python's own meaning
    text.format(x)         @read(text, "format")(x)           not if the text names a private attribute
    Base.__init__(self)    @setter(Base, "__init__")(self)    not on what is shared
    record._key            @insider(record, "_key")._key      not on the host's objects, if the file is given any
    def __deepcopy__       under the decorator @deepcopy      with a stand-in for Python's memo

The file's built-ins are only those on the list, and nothing gives it a metaclass, with which it could make a class
whose special attributes the judge has not seen.
"""

from __future__ import annotations

import ast
import builtins
import sys
from abc import ABCMeta
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cached_property
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType, resolve_bases
from typing import Any, TypeVar

from ..language.module_names import ModuleName, is_own
from ..language.rewriting import Rewriter, call, placed
from .allowed import BUILTINS
from .attributes import (
    CONTESTED,
    FORMATTERS,
    is_closed,
    is_private,
    is_safe_template,
    is_settable,
    require_open,
    secrets_of,
)
from .copying import careful_copy_module, hiding_memo
from .refusal import refusal
from .stores import repeated_stores

Tree = TypeVar("Tree", bound="ast.AST | list[ast.stmt]")
OWN, READ, SETTER, DEEPCOPY, INSIDER = "@own", "@read", "@setter", "@deepcopy", "@insider"
CHANGEABLE, REAL_TYPE, STAND_IN = "@changeable", "@real type", "@stand-in"
STANDS_FOR = "__stands_for__"  # On a stand-in, what a class statement is to use in its place.
SETTERS = ("__init__", "__setattr__")

# Objects of these modules' classes are made once, like `re.I` and `typing.List`, or steer generated code.
MODULES_OF_SHARED_OBJECTS = ("annotationlib", "dataclasses", "re", "typing")
MODULES_OF_UNSAFE_METHODS = ("abc", "annotationlib", "typing")


def confined(tree: Tree, takes_objects: bool) -> Tree:
    """A copy of a tree, with the checks in it."""
    copy: Tree = _Checks(takes_objects).visit(tree)
    return copy


class _Checks(Rewriter):
    def __init__(self, takes_objects: bool) -> None:
        self._takes_objects = takes_objects
        self._needless: set[ast.AST] = set()  # The stores whose owners are sure to have been checked.

    def visit(self, node: Any) -> Any:
        """A pattern can hold no call, so the judge is stricter there."""
        if isinstance(node, ast.FunctionDef):
            self._needless.update(repeated_stores(node))
        return node if isinstance(node, ast.pattern) else super().visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if isinstance(node.value, ast.Name) and node.value.id.startswith("@"):  # The VM added this access.
            return node
        if self._takes_objects and is_private(node.attr):
            node.value = call(INSIDER, node, node.value, ast.Constant(node.attr))
        if not isinstance(node.ctx, ast.Load):
            node.value = node.value if self.original in self._needless else _owned(node.value)
        elif node.attr in SETTERS:
            return call(SETTER, node, node.value, ast.Constant(node.attr))
        elif node.attr in ("__class__", "__subclasses__") or (
            node.attr in CONTESTED and not isinstance(node.value, ast.Constant)
        ):
            return call(READ, node, node.value, ast.Constant(node.attr))
        elif node.attr == "__name__":
            _use_real_type(node.value)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        if node.name == "__deepcopy__":
            node.decorator_list.insert(0, placed(ast.Name(DEEPCOPY, ast.Load()), node))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        operands = [node.left, *node.comparators]
        if all(isinstance(each, ast.Is | ast.IsNot) for each in node.ops) and not any(map(_is_type, operands)):
            for operand in operands:
                _use_real_type(operand)
        return node


def _owned(owner: ast.expr) -> ast.expr:
    """Setting a variable's attribute is common, so it takes no call once the variable's class has been seen."""
    if not isinstance(owner, ast.Name):
        return call(OWN, owner, owner)
    is_known = ast.Compare(call(REAL_TYPE, owner, owner), [ast.In()], [ast.Name(CHANGEABLE, ast.Load())])
    return placed(ast.IfExp(is_known, owner, call(OWN, owner, owner)), owner)


def _use_real_type(node: ast.expr) -> None:
    """Let `type(x)` call Python's own, which is five times as fast. It is safe only where the class is not kept."""
    match node:
        case ast.Call(args=[operand], keywords=[]) if _is_type(node.func) and not isinstance(operand, ast.Starred):
            is_built_in = ast.Compare(node.func, [ast.Is()], [ast.Name(STAND_IN, ast.Load())])
            node.func = placed(ast.IfExp(is_built_in, ast.Name(REAL_TYPE, ast.Load()), node.func), node)


def _is_type(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "type"


class _Type:
    """What `type` is to a confined file. It tells an object's class, and makes none."""

    __slots__ = ()
    __name__ = "type"

    def __call__(self, value: object, /) -> object:
        kind = type(value)
        return self if issubclass(kind, type) or kind is _Type else kind

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, type)

    def __getitem__(self, _: object) -> object:
        return Any

    def __repr__(self) -> str:
        return repr(type)


TYPE = _Type()


class Confinement:
    """The checks of one job."""

    def __init__(self) -> None:
        self._changeable: set[type] = set()  # Classes whose objects it may change, as found so far.
        self._insiders: set[tuple[type, str]] = set()  # Likewise, the private attributes that it may use.
        self._plugins: list[type] = []

    def checks(self) -> dict[str, object]:
        """The helpers that the rewritten code calls, by their names among its built-ins."""
        return {
            OWN: self.own,
            READ: _read,
            SETTER: self._setter,
            DEEPCOPY: hiding_memo,
            INSIDER: self._insider,
            CHANGEABLE: self._changeable,
            REAL_TYPE: type,
            STAND_IN: TYPE,
        }

    def restricted(self, names: Mapping[str, object]) -> dict[str, object]:
        """A run's built-ins, without those of Python's that are not on the list."""
        kept = {name: value for name, value in names.items() if name in BUILTINS or name not in vars(builtins)}
        self._plugins = [each for each in names.values() if isinstance(each, type) and _is_hosts(each)]
        replaced = {"type": TYPE, "__build_class__": self._build_class}
        replaced |= {"getattr": self.get_attribute, "setattr": self._set_attribute, "delattr": self._delete_attribute}
        return {**kept, **replaced, **self.checks(), "__import__": names["__import__"]}

    def own(self, value: Any) -> Any:
        """Give back an object that is about to be changed, or refuse if the host or other runs share it."""
        if type(value) in self._changeable:
            return value
        kind = type(value)
        if issubclass(kind, type):
            may_change = type(value.__module__) is ModuleName
        elif kind is FunctionType:
            may_change = OWN in value.__builtins__
        elif may_change := type(kind.__module__) is ModuleName or not _is_shared(kind):
            self._changeable.add(kind)
        if not may_change:
            raise refusal(f"change {getattr(value, '__name__', kind.__name__)}, which others share")
        return value

    def get_attribute(self, owner: object, name: object, /, *default: object) -> object:
        """`getattr`, for the names that the judge would allow after a dot."""
        name = _exact_name(name)
        require_open(name, is_set=False)
        if self._is_secret(owner, name):
            raise refusal(f"read the attribute {name!r}")
        if name in CONTESTED or name == "__class__":
            return _read(owner, name, *default)
        return getattr(owner, name, *default)

    def get_written_attribute(self, owner: object, name: str) -> object:
        """For native code, `owner.name`. The judge allows a few names there that `getattr` does not."""
        if name in SETTERS:
            return self._setter(owner, name)
        return _read(owner, name) if name == "__subclasses__" else self.get_attribute(owner, name)

    def allows_for_class(self, owner: object, name: str, is_store: bool) -> bool:
        """Whether `getattr` or `setattr` with a name would pass for every instance of an object's class."""
        kind = type(owner)
        if issubclass(kind, type | super) or not is_own(kind) or self._is_secret(owner, name):
            return False
        return is_settable(name) if is_store else is_private(name) and not is_closed(name) and name not in CONTESTED

    def _set_attribute(self, owner: object, name: object, value: object, /) -> None:
        setattr(self.own(owner), self._settable(owner, name), value)

    def _delete_attribute(self, owner: object, name: object, /) -> None:
        delattr(self.own(owner), self._settable(owner, name))

    def _settable(self, owner: object, name: object) -> str:
        name = _exact_name(name)
        require_open(name, is_set=True)
        if self._is_secret(owner, name):
            raise refusal(f"change the attribute {name!r}")
        return name

    def _is_secret(self, owner: Any, name: str) -> bool:
        """Whether a name is private to a plugin that the file names, or to something that the file has not made."""
        if not is_private(name):
            return False
        owner = owner.__self__ if type(owner) is super else owner  # type: ignore[attr-defined]
        cls = owner if issubclass(type(owner), type) else type(owner)
        if not is_own(cls):
            is_module = cls is ModuleType and type(owner.__name__) is ModuleName
            return not (is_module or (cls is FunctionType and is_own(owner)))
        return name in self._secrets or name in secrets_of(filter(_is_hosts, cls.__mro__))

    def _insider(self, owner: Any, name: str) -> Any:
        """Give back an object whose private attribute is about to be used."""
        if (type(owner), name) not in self._insiders:
            if self._is_secret(owner, name):
                raise refusal(f"use the attribute {name!r}")
            if is_own(type(owner)):
                self._insiders.add((type(owner), name))
        return owner

    @cached_property
    def _secrets(self) -> set[str]:
        return secrets_of(self._plugins)

    @cached_property
    def copy_module(self) -> Any:
        return careful_copy_module(self.own)

    def _setter(self, owner: Any, name: str) -> Any:
        """Read `__init__` or `__setattr__`, which may be applied only to what the file may change."""
        method = getattr(owner, name)
        receiver = owner.__self__ if isinstance(owner, super) else owner  # type: ignore[attr-defined]
        if isinstance(receiver, type):  # The method is unbound, as it also is from `super(Base, Derived)`.
            return lambda target, /, *arguments, **keywords: method(self.own(target), *arguments, **keywords)
        self.own(receiver)
        return method

    def _build_class(self, body: Callable[[], object], name: str, /, *bases: object, **keywords: Any) -> Any:
        bases = tuple(getattr(base, STANDS_FOR, base) for base in bases)
        if "metaclass" in keywords:
            keywords["metaclass"] = ABCMeta  # The only one that the judge allows.
        # The class of a base that is not a class would serve as the metaclass.
        if not all(isinstance(base, type) and not issubclass(base, type) for base in resolve_bases(bases)):
            raise TypeError("a class can only be derived from ordinary classes")
        check_bases(*resolve_bases(bases))
        self._changeable.clear()  # Otherwise they would keep the classes of every rerun alive.
        self._insiders.clear()
        return builtins.__build_class__(body, name, *bases, **keywords)


def check_bases(*bases: object) -> None:
    """A `cached_property` stores a value under its `attrname`. A subclass could make that a special name."""
    if any(isinstance(base, type) and issubclass(base, cached_property) for base in bases):
        raise refusal("derive a class from `cached_property`")


def _is_hosts(cls: type) -> bool:
    package = cls.__module__.partition(".")[0]
    return not is_own(cls) and package != "aocdsl" and package not in sys.stdlib_module_names


def _is_shared(kind: type) -> bool:
    return kind is property or issubclass(kind, Enum | cached_property) or kind.__module__ in MODULES_OF_SHARED_OBJECTS


def _exact_name(name: Any) -> str:
    """A plain copy, since a subclass of `str` could compare as one name and be looked up as another."""
    if not issubclass(type(name), str):
        raise TypeError(f"attribute name must be string, not {type(name).__name__!r}")
    return str.__str__(name)


def _template(text: Any) -> Any:
    if issubclass(type(text), str) and not is_safe_template(str.__str__(text)):
        raise refusal("use a computed format that reads a private or special attribute")
    return text


def _read(owner: object, name: str, *default: object) -> object:
    """Read an attribute whose name is harmless on most objects, and look at what was found."""
    if name == "__subclasses__" and not (issubclass(type(owner), type) and is_own(owner)):
        raise refusal("list the subclasses of a class that it did not define")
    value = getattr(owner, name, *default)
    if value is str.format or value is str.format_map:
        return lambda text, /, *values, **named: value(_template(text), *values, **named)
    if type(value) is BuiltinMethodType and value.__name__ in FORMATTERS:
        _template(value.__self__)
    function = value.__func__ if type(value) is MethodType else value
    if name == "__class__":
        return TYPE if value is _Type or (isinstance(value, type) and issubclass(value, type)) else value
    home = function.__globals__.get("__name__") if type(function) is FunctionType else None
    is_pythons = type(home) is str and home in MODULES_OF_UNSAFE_METHODS
    if is_pythons or (name == "obj" and isinstance(owner, AttributeError | super)):
        raise refusal(f"use `{name}` of this object")
    return value
