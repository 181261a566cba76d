"""Whether a trusted language may have an effect outside its run. When unsure, the answer is that it may.

The compiler knows this exactly, but the VM and the REPL cannot wait for it.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

from ..language.spec import Spec
from ..language.syntax_trees import all_nodes, last_name, parts_of
from .allowed import MODULES
from .outside import DOORS, NAMESPACES, has_door, leads_outside

INERT = {"Pattern", "property", "TypeVar", "member_descriptor", "getset_descriptor", "_tuplegetter"}
WRITERS = {"collections", "dataclasses", "enum", "reprlib"}


def may_lead_outside(spec: Spec) -> bool:
    """Whether a run may, going by the text alone. Code that nothing names is left out."""
    module = spec.module
    defs = [each for each in module.statements if isinstance(each, ast.FunctionDef) and not _runs_code(each)]
    code = [*(each for each in module.statements if each not in defs), *module.running, *module.results.values()]
    named = module.reach(code)
    nodes = all_nodes([*code, *(each for each in defs if each.name in named)])
    nodes += (node for each in spec.modules.values() for node in each.nodes)
    named = (named - {*module.resolver.top_level}).union(
        *(each.mentions - {*each.resolver.top_level} for each in spec.modules.values())
    )
    if spec.object_params or named & (DOORS | NAMESPACES) or has_door(nodes, spec.modules):
        return True
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    plugins = [cls for name, cls in spec.backends.items() if name in named]
    return not Plugins(attributes, is_any_used="getattr" in named).keep_to_themselves(plugins)


def _runs_code(definition: ast.FunctionDef) -> bool:
    head = all_nodes([definition.args, *filter(None, [definition.returns])])
    return bool(definition.decorator_list) or any(isinstance(node, ast.Call) for node in head)


class Plugins:
    """Follows what plugins' code names, to see that it has no door and changes nothing that outlives a run."""

    def __init__(self, attributes: set[str], is_any_used: bool) -> None:
        self._attributes, self._is_any_used = attributes, is_any_used  # Only the methods with these names can run.
        self._members: list[tuple[str, Any]] = []
        self._classes: list[type] = []
        self._nodes: list[ast.AST] = []
        self._tables: set[str] = set()  # The names of the lists, dicts and sets that all runs share.
        self._seen: set[int] = set()

    def keep_to_themselves(self, plugins: list[type]) -> bool:
        pending: list[tuple[str, Any]] = [("", each) for each in plugins]
        try:
            while pending:
                pending = [part for name, value in pending for part in self._parts(name, value)]
                pending += (each for each in self._members if self._is_used(each[0]))
                self._members = [each for each in self._members if not self._is_used(each[0])]
        except (OSError, SyntaxError, TypeError, ValueError):  # There is no source, or a value is of an unknown kind.
            return False
        return not has_door(self._nodes) and not any(map(self._may_change_shared, self._nodes))

    def _is_used(self, name: str) -> bool:
        if name.startswith("__annotate"):  # Only `typing` and its like call it.
            return False
        return self._is_any_used or name in self._attributes or name.startswith("__")

    def _parts(self, name: str, value: Any) -> Iterable[tuple[str, Any]]:
        if type(value) in (list, dict, set) and name:
            self._tables.add(name)
            return [("", tuple(value.items() if isinstance(value, dict) else value))]
        if isinstance(value, tuple | frozenset):
            return [("", each) for each in value]
        if isinstance(value, int | float | complex | str | bytes | range | None) or id(value) in self._seen:
            return []
        self._seen.add(id(value))
        if isinstance(value, property):
            return [("", value.fget), ("", value.fset)]
        if isinstance(value, staticmethod | classmethod):
            return [("", value.__func__)]
        home = str(getattr(value, "__module__", "")).lstrip("_")
        if isinstance(value, ModuleType):
            return self._require(not leads_outside(value.__name__, None))
        if home.startswith("aocdsl.") or type(value).__name__ in INERT:
            return []
        if home in MODULES and callable(value):
            return self._require(not leads_outside(home, getattr(value, "__name__", None)))
        if isinstance(value, type):
            self._classes.append(value)
            members = vars(value).items()
            self._members += (each for each in members if callable(each[1]) or not each[0].startswith(("__", "_abc")))
            return [("", each) for each in value.__bases__]
        return [] if type(value) in self._classes and isinstance(value, Enum) else self._named_by(value)

    def _named_by(self, function: Any) -> Iterable[tuple[str, Any]]:
        self._require(isinstance(function, FunctionType))
        if function.__code__.co_filename == "<string>" or function.__globals__.get("__name__") in WRITERS:
            return []  # A dataclass or a named tuple has had it written.
        self._require({*function.__code__.co_freevars} <= {"__class__"})
        source = inspect.getsource(function)
        self._nodes += (nodes := all_nodes([ast.parse(f"if 1:\n{source}" if source[0].isspace() else source)]))
        self._attributes |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        self._is_any_used |= "getattr" in names
        self._require(not (names - function.__globals__.keys()) & (DOORS | NAMESPACES))
        defaults = *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()
        return [("", defaults), *((name, function.__globals__[name]) for name in names & function.__globals__.keys())]

    @staticmethod
    def _require(holds: bool) -> list[tuple[str, Any]]:
        if not holds:
            raise ValueError
        return []

    def _may_change_shared(self, node: ast.AST) -> bool:
        """A table may only be read where it stands, and no attribute of a class may be set."""
        match node:
            case ast.Global():
                return True
            case ast.Attribute(owner, ctx=ast.Store() | ast.Del()):
                names = {"cls", "type", "__class__", *(each.__name__ for each in self._classes)}
                if last_name(getattr(owner, "func", owner)) in names:
                    return True
            case ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.For() | ast.comprehension() | ast.Starred():
                return False
            case ast.Attribute(attr="get" | "index" | "items" | "keys" | "values") | ast.Call(ast.Name("len")):
                return False
        return any(last_name(each) in self._tables for each in parts_of(node))
