"""The modules of `check/library/`. Only what a language reaches of them is ever lowered."""

from __future__ import annotations

import ast
from functools import cache
from importlib import import_module
from pathlib import Path

from ...ir.types import NOT_IMPLEMENTED, UNSET, Kind
from ...language.harmless.allowed import MODULES
from ...text.errors import Place
from .. import core
from ..lowering.classes import class_of
from ..lowering.constants import constant
from ..lowering.functions import closure
from ..lowering.imports import imported
from ..lowering.scope import HELPER, Meaning, Scope, primitive
from .base import Module

FOLDER = Path(__file__).parent.parent / "library"
INTERNAL = ("careful",)
SINGLETONS = {"NotImplemented": NOT_IMPLEMENTED, "_UNSET": UNSET, "_ELLIPSIS": Kind("Ellipsis", "nothing")}


def module_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.iterdir() if path.suffix == ".py" or path.name == "builtins")


@cache
def definitions(name: str) -> dict[str, ast.stmt]:
    """The statement that binds each of a module's names. The built-ins are a folder of files."""
    files = sorted((FOLDER / name).glob("*.py")) or FOLDER.glob(f"{name}.py")
    found: dict[str, ast.stmt] = {}
    for node in (node for file in files for node in ast.parse(file.read_bytes()).body):
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                found[node.name] = node
            case ast.Assign():
                found |= dict.fromkeys(map(ast.unparse, node.targets), node)
            case ast.Import() | ast.ImportFrom():
                found |= dict.fromkeys((alias.asname or alias.name for alias in node.names), node)
    return found


class LibraryModule(Module):
    is_library = True

    def place(self, node: ast.AST) -> Place:
        return Place(self.name, getattr(node, "lineno", 1), 1, "")

    def built_in(self, name: str) -> Meaning | None:
        return self.registry.library("builtins").own(name.removeprefix(HELPER))

    def resolve(self, name: str) -> Meaning | None:
        scope, is_built_in = Scope(self), self.name == "builtins"
        match node := definitions(self.name).get(name):
            case ast.FunctionDef():
                code = closure(scope, node)[0]
                assert not code.held, f"the defaults of {name} are not constants"
                return (primitive(name, code) if is_built_in else None) or core.Const(code.kind)
            case ast.ClassDef():
                cls = class_of(scope, node)
                self.run_at_start(name, cls.setup)
                return core.Const(cls.own_kind)
            case ast.Assign(value=value):
                return constant(scope, value) or self.made_at_start(name, lambda inner: inner.value(value), node)
            case ast.Import() | ast.ImportFrom():
                return imported(self, node, next(each for each in node.names if name == (each.asname or each.name)))[1]
        if is_built_in:
            return core.Const(SINGLETONS[name]) if name in SINGLETONS else primitive(name)
        if name in MODULES.get(self.name, ()) and hasattr(import_module(self.name), name):
            return core.Const(Kind(name, "nothing", core.Uncompiled(f"{self.name}.{name}")))
        return None
