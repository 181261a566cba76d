"""The modules of `compiler/stdlib/`. Only what a language reaches of them is ever parsed and lowered."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable
from functools import cache, partial
from glob import glob
from importlib import import_module
from inspect import isroutine

from ...language.scopes import bound_names
from ...support.errors import Place
from ...trust.allowed import MODULES
from ..lower import core
from ..lower.classes import class_of
from ..lower.constants import constant
from ..lower.functions import closure
from ..lower.imports import imported, member_in_python
from ..lower.namespace import HELPER, Meaning, Namespace
from ..lower.scope import Scope, primitive
from ..typed.types import NOT_IMPLEMENTED, UNSET, Kind
from .starters import made_at_start, run_at_start

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "stdlib")
DEFINITION = re.compile(r"(?m)^(?:@.*\n)*(?:def|class) (\w+).*\n(?:(?:[ )].*)?\n)*")
SINGLETONS = {"NotImplemented": NOT_IMPLEMENTED, "_UNSET": UNSET, "_ELLIPSIS": Kind("Ellipsis", "nothing")}
# These look at their caller's frame or at the interpreter, which native code does not have.
OF_THE_CALLER = {f"builtins.{name}" for name in ("breakpoint", "dir", "eval", "exec", "globals", "locals", "super")}
OF_THE_CALLER |= {
    f"sys.{name}" for name in ("exc_info", "exception", "getrefcount", "modules", "setprofile", "settrace")
}
# These neither keep nor change their arguments, so they are given copies, and the file's containers stay native.
READERS = {"cmath", "json.dump", "math", "pprint", "statistics", "string.capwords", "textwrap"}


def module_names() -> list[str]:
    return sorted(name.removesuffix(".py") for name in os.listdir(FOLDER) if name.endswith(".py") or name == "builtins")


@cache
def definitions(name: str) -> dict[str, Callable[[], ast.stmt]]:
    """What gives the statement that binds each of a module's names. The built-ins are a folder of files."""
    pattern = os.path.join("builtins", "*.py") if name == "builtins" else f"{name}.py"
    found: dict[str, Callable[[], ast.stmt]] = {}
    for path in sorted(glob(pattern, root_dir=FOLDER)):
        with open(os.path.join(FOLDER, path), encoding="utf-8") as file:
            text = file.read()
        found |= {each[1]: partial(_parsed, each) for each in DEFINITION.finditer(text)}
        for node in ast.parse(DEFINITION.sub(lambda each: "\n" * each[0].count("\n"), text)).body:
            found |= _family(node) or dict.fromkeys(bound_names([node]), partial(_same, node))
    return found


@cache
def _parsed(definition: re.Match[str]) -> ast.stmt:
    return ast.parse("\n" * definition.string.count("\n", 0, definition.start()) + definition[0]).body[0]


def _family(node: ast.stmt) -> dict[str, Callable[[], ast.stmt]]:
    """The definitions of a `_define(template, *names, **fillers)`."""
    match node:
        case ast.Expr(ast.Call(ast.Name("_define"), [ast.Constant(str(template)), *names], fillers)):
            rows = [(ast.literal_eval(each), "") for each in names]
            rows += ((each.arg, ast.literal_eval(each.value)) for each in fillers)
            return {row[0]: partial(_filled, template.format(*row)) for row in rows}
    return {}


@cache
def _filled(source: str) -> ast.stmt:
    return ast.parse(source).body[0]


def _same(node: ast.stmt) -> ast.stmt:
    return node


class LibraryModule(Namespace):
    is_library = True

    def place(self, node: ast.AST) -> Place:
        return Place(self.name, getattr(node, "lineno", 1), 1, "")

    def built_in(self, name: str) -> Meaning | None:
        return self.registry.library("builtins").own(name.removeprefix(HELPER))

    def resolve(self, name: str) -> Meaning | None:
        scope, is_built_in = Scope(self), self.name == "builtins"
        definition = definitions(self.name).get(name)
        match node := definition() if definition else self._reader(name):
            case ast.FunctionDef():
                code = closure(scope, node)[0]
                assert not code.held, f"the defaults of {name} are not constants"
                return (primitive(name, code) if is_built_in else None) or core.Const(code.kind)
            case ast.ClassDef():
                cls = class_of(scope, node)
                run_at_start(self, name, cls.setup)
                return core.Const(cls.own_kind)
            case ast.Assign(value=value):
                return constant(scope, value) or made_at_start(self, name, lambda inner: inner.value(value), node)
            case ast.Import() | ast.ImportFrom():
                return imported(self, node, next(each for each in node.names if name == (each.asname or each.name)))[1]
        if is_built_in and (known := core.Const(SINGLETONS[name]) if name in SINGLETONS else primitive(name)):
            return known
        if not self._is_in_python(name):
            return None
        if self.name == "random" or f"{self.name}.{name}" in OF_THE_CALLER:
            return core.Const(Kind(name, "nothing", core.Uncompiled(f"{self.name}.{name}")))
        at = ast.Pass()
        return made_at_start(self, name, lambda inner: member_in_python(inner, self.name, name, at), at)

    def _reader(self, name: str) -> ast.stmt | None:
        """A def that calls one of Python's functions with copies."""
        path = f"{self.name}.{name}"
        if not (READERS & {self.name, path} and self._is_in_python(name)):
            return None
        source = f"def {name}(*values, **named): return _python_copying({path!r}, *values, **named)"
        return ast.parse(source).body[0] if isroutine(getattr(import_module(self.name), name)) else None

    def _is_in_python(self, name: str) -> bool:
        if self.name == "enum" and name in ("bin", "property"):
            return False  # The module's own code means the built-ins.
        is_open = self.registry.is_trusted and not name.startswith("_") and self.name not in core.INTERNAL_MODULES
        return (is_open or name in MODULES.get(self.name, ())) and hasattr(import_module(self.name), name)
