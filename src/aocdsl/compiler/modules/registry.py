"""All the modules of one language."""

from __future__ import annotations

import ast
from collections.abc import Collection, Hashable
from typing import Any

from ...language import module as language
from ...language.names import MATH_NAMES, PARSE
from ...language.spec import Spec
from ...support.catalog import SUFFIX
from ...support.errors import Place
from ...trust.allowed import MODULES
from ..lower import core
from ..lower.imports import OnlyInPython, member_in_python
from ..lower.namespace import NAMED, Meaning, Namespace
from ..lower.scope import Scope, Unsupported
from ..typed.nodes import Variable, run_variable
from .data import file_of, globals_of
from .interpreted import interpreted_in
from .library import LibraryModule, module_names
from .plugins import PluginModule
from .scripts import ScriptModule
from .starters import made_at_start

PLUGINS_IN_PYTHON = "the plugins are Python objects"  # Among `objects`, once they have failed to compile.
BACKENDS_IN_PYTHON = "so are the bundled backends"  # Among them too, if the text of `eval` may name their instances.


class Modules:
    def __init__(self, spec: Spec, queries: Collection[str], objects: set[Hashable]) -> None:
        self.spec, self.objects = spec, objects
        self.is_trusted = all(each.is_trusted for each in spec.all_modules)
        self.parses_in_modules = any(PARSE in each.mentions for each in spec.modules.values())
        self.starters: list[core.Code] = []
        self.lasting: dict[Variable, Place] = {}
        self.recursive: dict[Hashable, int] = {}
        self._library = {name: LibraryModule(name, self) for name in (*module_names(), *MODULES)}
        self._plugins: dict[tuple[int, str], PluginModule] = {}
        self._uncompiled: dict[str, Variable] = {}
        self._scripts: dict[str, ScriptModule] = {}
        asked = [*spec.module.results.values(), *(spec.queries[name].value for name in queries)]
        named = (each[1] for each in objects if isinstance(each, tuple) and each[0] == NAMED)
        self.shared_names = {*spec.shared_names, *named}
        self.interpreted = interpreted_in(spec, objects, self.shared_names)
        self.main_namespace = run_variable("the namespace")
        self.main = ScriptModule(self.interpreted[""], self, self._beside, spec.params, asked)

    @property
    def scripts(self) -> list[ScriptModule]:
        """The language's file, and those beside it that have been met."""
        return [*dict.fromkeys([self.main, *self._scripts.values()])]

    def library(self, name: str) -> LibraryModule:
        if name not in self._library or name in core.INTERNAL_MODULES:
            raise OnlyInPython(f"the module {name} is not compiled")
        return self._library[name]

    def internal(self, name: str) -> LibraryModule:
        return self._library[name]

    def built_in(self, name: str) -> Meaning | None:
        if name in self.spec.backends:
            cls = self.spec.backends[name]
            is_bundled = cls.__module__.startswith("aocdsl.backends.")
            if (BACKENDS_IN_PYTHON if is_bundled else PLUGINS_IN_PYTHON) in self.objects:
                return self._in_python(name, cls if is_bundled else None)
            return self._plugin(cls).meaning(name, cls)
        return self.library("math" if name in MATH_NAMES else "builtins").own(name.replace("@", "_read_"))

    def _in_python(self, name: str, bundled: type | None) -> Variable:
        def fetched(scope: Scope) -> core.Expr:
            if bundled:
                return member_in_python(scope, bundled.__module__, bundled.__name__, ast.Pass())
            return scope.op("imported", ast.Pass(), core.Const(name), detail="plugin")

        if name not in self._uncompiled:
            self._uncompiled[name] = made_at_start(self.internal("builtins"), name, fetched, ast.Pass())
        return self._uncompiled[name]

    def _plugin(self, value: Any) -> PluginModule:
        """A module, or the one that defines a class or a function."""
        values, file = globals_of(value), file_of(value)
        if (id(values), file) not in self._plugins:
            self._plugins[id(values), file] = PluginModule(values, file, self, self._plugin)
        return self._plugins[id(values), file]

    def _beside(self, importer: language.Module, name: str, level: int) -> Namespace | None:
        if level:
            package = importer.name if importer.is_package else importer.name.rpartition(".")[0]
            if level > package.count(".") + bool(package):
                raise Unsupported("this import goes beyond the outermost package")
            name = ".".join(filter(None, [package.rsplit(".", level - 1)[0], name]))
        key = name if name.endswith(SUFFIX) else importer.home + name
        if key not in self.spec.modules:
            if level or importer.home + name.partition(".")[0] in self.spec.modules:
                raise Unsupported(f"there is no module {name}")
            return None
        written = self.spec.modules[key]
        if self.interpreted[""].is_used and (written.is_package or ("." in name and not name.endswith(SUFFIX))):
            raise Unsupported("a package beside the file is not compiled where CPython runs some of the code")
        if key not in self._scripts:
            is_main = written is self.spec.module
            self._scripts[key] = self.main if is_main else ScriptModule(self.interpreted[key], self, self._beside)
        return self._scripts[key]
