"""Modules that Python has already imported: plugins and backends. Their names mean what they hold now."""

from __future__ import annotations

import ast
import linecache
from collections.abc import Callable
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from ...language.code import parse_python
from ...language.scopes import bound_names
from ...language.syntax_trees import all_nodes, declared_globals, own_nodes
from ...support.errors import Place
from ..lower import core
from ..lower.classes import class_of
from ..lower.functions import closure, decorated
from ..lower.namespace import Meaning, ModuleRegistry, Namespace
from ..lower.scope import Scope, Unsupported
from .data import SCALARS, as_expression, is_large, is_standard
from .starters import made_at_start, run_at_start

PUBLIC_HOMES = {"_bisect": "bisect", "_functools": "functools", "_heapq": "heapq", "_operator": "operator"}


class PluginModule(Namespace):
    def __init__(
        self, values: dict[str, Any], file: str, registry: ModuleRegistry, of: Callable[[Any], PluginModule]
    ) -> None:
        super().__init__(values.get("__name__", ""), registry)
        self._values, self._file, self._of = values, file, of
        self._definitions: dict[object, Meaning] = {}

    def place(self, node: ast.AST) -> Place:
        line = getattr(node, "lineno", 1)
        return Place(
            self._file, line, getattr(node, "col_offset", 0) + 1, "".join(self._lines[line - 1 : line]).rstrip()
        )

    def resolve(self, name: str) -> Meaning | None:
        if name in self._assigned:
            raise Unsupported(f"{name} is assigned by a plugin's functions, so it would outlive the run")
        return self.meaning(name, self._values[name]) if name in self._values else None

    def meaning(self, name: str, value: Any) -> Meaning:
        if type(value) in SCALARS and not is_large(value):
            return core.Const(value)
        if isinstance(value, TypeVar):
            return self.helper("object")
        if isinstance(value, ModuleType):
            return (self.imported(value.__name__) if is_standard(value.__name__) else self._of(value)).as_value()
        if not callable(value):
            data = as_expression(self._file, name, value)
            variable = made_at_start(self, name, lambda scope: scope.value(data), data)
            binder = next((each for each in self._tree.body if name in bound_names([each])), data)
            self.registry.lasting[variable] = self.place(binder)
            return variable
        home, title = getattr(value, "__module__", None) or "", getattr(value, "__name__", name)
        if is_standard(home) and (known := self.registry.library(PUBLIC_HOMES.get(home, home)).own(title)):
            return known
        return self._of(value).definition(value)

    def definition(self, value: Any) -> Meaning:
        """A class or a function of this module, from its source."""
        if value not in self._definitions:
            node, scope = self._source_of(value), Scope(self)
            if isinstance(node, ast.ClassDef):
                _require_as_written(value, node)
                cls = class_of(scope, node, lambda own: self._definitions.update({value: own}))
                run_at_start(self, cls.name, cls.setup)
                methods = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
                for name, member in cls.members.items():
                    if member.variable and name not in methods:
                        self.registry.lasting[member.variable] = self.place(node)
                return core.Const(cls.own_kind)
            made = decorated(scope, node.decorator_list, closure(scope, node)[1])
            self._definitions[value] = (
                made if isinstance(made, core.Const) else made_at_start(self, node.name, lambda _: made, node)
            )
        return self._definitions[value]

    def _source_of(self, value: Any) -> ast.FunctionDef | ast.ClassDef:
        name = getattr(value, "__qualname__", type(value).__name__)
        found = [each for each in own_nodes(self._tree.body) if getattr(each, "name", None) == name]
        if len(found) != 1 or not isinstance(found[0], ast.FunctionDef | ast.ClassDef):
            raise Unsupported(f"{name} is not a plain def or class at the top of a module with source")
        return found[0]

    @cached_property
    def _lines(self) -> list[str]:
        linecache.checkcache(self._file)
        return linecache.getlines(self._file, self._values)

    @cached_property
    def _tree(self) -> ast.Module:
        try:
            return parse_python("".join(self._lines))
        except (SyntaxError, ValueError):
            return ast.Module([], [])

    @cached_property
    def _assigned(self) -> set[str]:
        return declared_globals(all_nodes(self._tree.body))


def _require_as_written(cls: type, node: ast.ClassDef) -> None:
    """A class is compiled from its source, so other code must not have replaced a method or a constant since."""
    last = {name: each for each in node.body for name in bound_names([each])}
    for name, value in vars(cls).items():
        match last.get(name):
            case None:
                is_same = name.startswith("_") or hasattr(value, "__set__") or bool(node.decorator_list)
            case ast.FunctionDef(decorator_list=[]):
                function = getattr(value, "__func__", value)
                is_same = isinstance(function, FunctionType) and function.__qualname__ == f"{node.name}.{name}"
            case ast.Assign([ast.Name()], ast.Constant(written)) | ast.AnnAssign(value=ast.Constant(written)):
                is_same = type(value) not in SCALARS or (type(value) is type(written) and value == written)
            case _:
                is_same = True
        if not is_same:
            raise Unsupported(f"{node.name}.{name} was changed after its class was defined")
