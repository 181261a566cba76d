"""From a language file to its `Spec`: reading it and all that it draws on. None of its code runs here."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable, Mapping

from ..grammar.grammar import Grammar
from ..grammar.productions import START
from ..job.recursion_limit import recursion_limit
from ..language.code import CodeReader, noted_in, parse_python
from ..language.declarations import Declarations, Use
from ..language.module import Module
from ..language.names import BUILT_IN_NAMES
from ..language.plugins import Registry
from ..language.scopes import all_nodes
from ..language.spec import Spec, Surroundings
from ..support import catalog
from ..support.contents import contents
from ..support.errors import LanguageError, UsageError, did_you_mean
from ..support.source import Source
from .admission import Admission

MAIN = "language"
FRAMES_TO_LOAD = 10_000  # An `elif` for each of hundreds of opcodes is that deep a tree.


class Loading:
    """An attempt to load a language. It has every fault that could be found, and a spec if there is a grammar."""

    def __init__(
        self,
        source: Source,
        folder: str,
        backends: Mapping[str, type | str],
        plugins: Iterable[str],
        trust: bool = False,
        start: str = START,
    ) -> None:
        """`folder` is where the file imports and borrows from, and `start` the rule that a program must match."""
        self._start = start
        self.faults: list[LanguageError] = []
        self.declarations: Declarations | None = None
        self.grammar: Grammar | None = None
        self.spec: Spec | None = None
        self._admission = Admission(trust)
        self._source, self._folder = source, folder
        self._files: dict[str, bytes | None] = {}
        self._modules: dict[str, Module] = {}
        self._lenders: dict[str, Declarations] = {}  # By path.
        self._has_begun: set[str] = set()
        self._registry = Registry(backends, list(plugins))
        try:
            with recursion_limit(FRAMES_TO_LOAD), noted_in(self.faults):
                self._load()
        except RecursionError:
            self.faults.append(LanguageError("some code in this file is nested too deeply", source.place(0)))
        self._order_faults()
        for name, choice in backends.items():
            if isinstance(choice, str) and name not in self._registry.asked and not self.faults:
                hint = did_you_mean(name, self._registry.asked)
                raise UsageError(f"this language uses no backend called {name}{hint}")

    def sound_spec(self) -> Spec:
        """The language, unless it has a fault."""
        if self.faults:
            raise self.faults[0]
        assert self.spec is not None
        return self.spec

    def _load(self) -> None:
        self.declarations = declared = Declarations(self._source)
        with noted_in(self.faults):
            options = declared.grammar_options._replace(start=self._start)
            self.grammar = Grammar(self._source, self._folder, self._read, options)
        self.faults += declared.faults
        if self.grammar is None:
            return
        path = os.path.join(self._folder, os.path.basename(self._source.name))
        module = self._language_module(MAIN, path, declared)
        backends = self._backends([module, *self._modules.values()])
        self.faults += self._admission.refusals(self._registry.offered.values())
        surroundings = Surroundings(
            self._modules,
            backends,
            self._files,
            not self._registry.is_all_bundled,
            self._admission.is_harmless,
            self._admission.expression,
        )
        self.spec = Spec(declared, self.grammar, module, surroundings)
        self.faults += self.spec.faults

    def _order_faults(self) -> None:
        distinct = {(fault.message, fault.place): fault for fault in self.faults}.values()
        self.faults = sorted(distinct, key=lambda each: (each.file != self._source.name, each.line or 0))
        if self.faults:
            from ..grammar.diagnosis import diagnose_language

            for fault in self.faults:
                diagnose_language(fault, self._source)

    def _language_module(self, name: str, path: str, declared: Declarations) -> Module:
        folder = os.path.dirname(path)
        self._import_beside(declared.trees(), folder, "")
        lenders = {}
        for borrowed, use in declared.uses.items():
            with noted_in(self.faults):
                lenders[borrowed] = self._borrow(borrowed, use, declared)
        module = Module.of_language(name, declared, lenders)
        module.home = self._home(folder)
        self._admission.add_language(path, declared, module)
        return module

    def _lender(self, use: Use, borrower: Declarations) -> Declarations:
        is_main = borrower.source.name == self._source.name
        folder = self._folder if is_main else os.path.dirname(borrower.source.name)
        file = use.language.removesuffix(catalog.SUFFIX) + catalog.SUFFIX
        for path in (os.path.normpath(os.path.join(home, file)) for home in (folder, catalog.bundled_folder())):
            if path not in self._lenders and (source := self._read(path)):
                self._lenders[path] = Declarations(source)
                self.faults += self._lenders[path].faults
            if path in self._lenders:
                return self._lenders[path]
        raise LanguageError(f"there is no {file} beside this file or among the bundled languages", use.place)

    def _borrow(self, name: str, use: Use, borrower: Declarations) -> str:
        """Load the file that lends a name, as a module with neither params nor state, and give the module's name."""
        lender = self._lender(use, borrower)
        path = lender.source.name
        if path not in self._has_begun:
            self._has_begun.add(path)
            self._modules[path] = self._language_module(path, path, lender)
            self.faults += self._modules[path].faults()
        classes = [node.name for node in lender.statements if isinstance(node, ast.ClassDef)]
        if name not in (offered := [*lender.defs, *classes, *lender.uses]):
            raise LanguageError(f"{use.language} has no def called {name}{did_you_mean(name, offered)}", use.name_place)
        if name in lender.uses and self._lender(lender.uses[name], lender).uses.get(name) == use:
            raise LanguageError(f"{name} is defined in terms of itself", use.name_place)
        if module := self._modules.get(path):
            for touched in sorted(module.reach_of_name(name) & {*lender.params, *lender.states}):
                raise LanguageError(f"a borrowed def cannot touch {touched}, which is not a def", use.name_place)
        return path

    def _import_beside(self, trees: Iterable[ast.AST], folder: str, package: str) -> None:
        """Load the modules in a folder that some code imports."""
        for node in all_nodes(trees):
            names = []
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = package.rsplit(".", node.level - 1)[0] if node.level else ""
                name = ".".join(filter(None, [base, node.module]))
                names = [*(f"{name}.{alias.name}" for alias in node.names), name]
            for name in names:
                self._load_beside(name, folder)

    def _load_beside(self, name: str, folder: str, has_submodule: bool = False) -> bool:
        key, stem = self._home(folder) + name, os.path.join(folder, *name.split("."))
        if key in self._has_begun:
            return True
        candidates = (os.path.join(stem, "__init__.py"), f"{stem}.py")
        path = next((path for path in candidates if self._contents(path) is not None), None)
        if not name or not (path or has_submodule):
            return False
        self._has_begun.add(key)
        parent, is_package = name.rpartition(".")[0], path != candidates[1]
        self._load_beside(parent, folder, has_submodule=True)
        with noted_in(self.faults):
            reader, statements = _read_python(path or candidates[0], self._files.get(path or "") or b"")
            self._import_beside(statements, folder, name if is_package else parent)
            self._modules[key] = module = Module.of_python(name, reader, statements)
            module.home, module.is_package = self._home(folder), is_package
            self._admission.add_module(module)
            self.faults += module.faults()
        return True

    def _home(self, folder: str) -> str:
        return "" if folder == self._folder else folder + os.pathsep

    def _backends(self, modules: list[Module]) -> dict[str, type]:
        free = {name for each in modules for name in each.mentions if name not in each.resolver.top_level}
        found = {name: self._registry.find(name) for name in sorted(free - BUILT_IN_NAMES) if name.isidentifier()}
        return {name: cls for name, cls in found.items() if cls}

    def _contents(self, path: str) -> bytes | None:
        if path not in self._files:
            self._files[path] = contents(path)
        return self._files[path]

    def _read(self, path: str) -> Source | None:
        data = self._contents(path)
        return None if data is None else Source.of(data, path, LanguageError)


def _read_python(path: str, data: bytes) -> tuple[CodeReader, list[ast.stmt]]:
    reader = CodeReader(Source.of(data, path, LanguageError))
    try:
        return reader, parse_python(data).body
    except (SyntaxError, ValueError) as error:
        place = reader.source.place_at(getattr(error, "lineno", 0) or 1, getattr(error, "offset", 0) or 1)
        raise LanguageError(getattr(error, "msg", str(error)), place) from None
