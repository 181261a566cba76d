"""From a language file to its `Spec`: reading it and all that it draws on. None of its code runs here."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable, Mapping

from ..grammar.grammar import Grammar
from ..grammar.productions import START, Options
from ..job.recursion_limit import recursion_limit
from ..language.code import CodeReader, noted_in, parse_python
from ..language.declarations import Declarations, Use
from ..language.extension import find_language, with_bases
from ..language.module import Module
from ..language.names import BUILT_IN_NAMES
from ..language.plugins import Registry
from ..language.spec import Spec, Surroundings
from ..language.syntax_trees import all_nodes, imported_modules
from ..support.contents import contents
from ..support.errors import LanguageError, Place, UsageError, did_you_mean
from ..support.source import Source
from .admission import Admission
from .unsealed import Unsealed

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
        grammar_record: object = None,
    ) -> None:
        """`folder` is where the file imports and borrows from, and `start` the rule that a program must match."""
        self._start, self._grammar_record = start, grammar_record
        self.faults: list[LanguageError] = []
        self.declarations: Declarations | None = None
        self.grammar: Grammar | None = None
        self.spec: Spec | None = None
        self._admission = Admission(trust)
        self._source, self._folder = source, folder
        self._files: dict[str, bytes | None] = {}
        self._modules: dict[str, Module] = {}
        self._lenders: dict[str, Declarations] = {}  # By path.
        self._has_begun: dict[str, str | None] = {}  # The path of each module, by its key.
        Unsealed.count += 1
        self._registry = Registry(backends, list(plugins))
        try:
            with recursion_limit(FRAMES_TO_LOAD), noted_in(self.faults):
                self._load()
        except RecursionError:
            self.faults.append(LanguageError("some code in this file is nested too deeply", source.beginning))
        if self.spec and self.spec.is_sealed and not plugins:
            Unsealed.count -= 1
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
        self.declarations = declared = with_bases(self._source, self._folder, self._read)
        self.faults += declared.faults
        path = os.path.join(self._folder, os.path.basename(self._source.name))
        module = self._language_module(MAIN, path, declared)
        with noted_in(self.faults):
            options = self._options(declared, module)
            self.grammar = Grammar(declared.source, self._folder, self._read, options, self._grammar_record)
        if self.grammar is None:
            return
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

    def _options(self, declared: Declarations, module: Module) -> Options:
        """The grammar is also built for the rules that `parse` starts from. A lender's are of its own grammar."""
        own = [module, *(each for key, each in self._modules.items() if key not in self._lenders)]
        starts = {}
        for node, place in ((node, each.reader.place(node)) for each in own for node in each.resolver.starts):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                starts[node.value] = place
            else:
                message = 'the rule that parse() starts from must be written out, as in start="expr"'
                self.faults.append(LanguageError(message, place))
        options = declared.grammar_options
        places = options.places | {f"parse {name}": place for name, place in starts.items()}
        return options._replace(start=self._start, other_starts=tuple(sorted(starts)), places=places)

    def _order_faults(self) -> None:
        distinct = {(fault.message, fault.place): fault for fault in self.faults}.values()
        self.faults = sorted(distinct, key=lambda each: (each.file != self._source.name, each.line or 0))
        if self.faults:
            from ..grammar.diagnosis import diagnose_language

            for fault in self.faults:
                diagnose_language(fault, self._source)

    def _language_module(self, name: str, path: str, declared: Declarations) -> Module:
        folder = os.path.dirname(path)
        for tree in (*declared.trees(), *declared.left_behind):
            beside = self._folder_of(declared.place(tree)) if declared.base else folder
            self._import_beside([tree], beside, self._home(folder), "")
        lenders = {}
        for borrowed, use in declared.uses.items():
            with noted_in(self.faults):
                lenders[borrowed] = self._borrow(borrowed, use)
        module = Module.of_language(name, declared, lenders)
        module.path, module.home = path, self._home(folder)
        self._admission.add_language(path, declared, module)
        return module

    def _folder_of(self, place: Place) -> str:
        """Where the code at a place imports and borrows from."""
        return self._folder if place.file == self._source.name else os.path.dirname(place.file)

    def _lender(self, use: Use) -> Declarations:
        source = next(find_language(use.language, self._folder_of(use.place), self._read, use.place))
        if source.name not in self._lenders:
            self._lenders[source.name] = with_bases(source, os.path.dirname(source.name), self._read)
            self.faults += self._lenders[source.name].faults
        return self._lenders[source.name]

    def _borrow(self, name: str, use: Use) -> str:
        """Load the file that lends a name, as a module with neither params nor state, and give the module's name."""
        lender = self._lender(use)
        path = lender.source.name
        if path not in self._has_begun:
            self._has_begun[path] = path
            self._modules[path] = self._language_module(path, path, lender)
            self.faults += self._modules[path].faults()
        classes = [node.name for node in lender.statements if isinstance(node, ast.ClassDef)]
        if name not in (offered := [*lender.defs, *classes, *lender.uses]):
            raise LanguageError(f"{use.language} has no def called {name}{did_you_mean(name, offered)}", use.name_place)
        if name in lender.uses and self._lender(lender.uses[name]).uses.get(name) == use:
            raise LanguageError(f"{name} is defined in terms of itself", use.name_place)
        if module := self._modules.get(path):
            for touched in sorted(module.reach_of_name(name) & {*lender.params, *lender.states}):
                raise LanguageError(f"a borrowed def cannot touch {touched}, which is not a def", use.name_place)
        return path

    def _import_beside(self, trees: Iterable[ast.AST], folder: str, home: str, package: str) -> None:
        """Load the modules in a folder that some code imports. Those of a file and of its bases have one `home`."""
        for name in imported_modules(all_nodes(trees), package):
            self._load_beside(name, folder, home)

    def _load_beside(self, name: str, folder: str, home: str, has_submodule: bool = False) -> None:
        key, stem = home + name, os.path.join(folder, *name.split("."))
        candidates = (os.path.join(stem, "__init__.py"), f"{stem}.py")
        path = next((path for path in candidates if self._contents(path) is not None), None)
        if not name or not (path or has_submodule):
            return
        if key in self._has_begun:
            if (other := self._has_begun[key]) != path and other:
                message = f"this module has the same name as {other}, which a base imports; rename it"
                self.faults.append(LanguageError(message, Place(path or stem, 1, 1, "")))
            return
        self._has_begun[key] = path
        parent, is_package = name.rpartition(".")[0], path != candidates[1]
        self._load_beside(parent, folder, home, has_submodule=True)
        with noted_in(self.faults):
            reader, statements = _read_python(path or candidates[0], self._files.get(path or "") or b"")
            self._import_beside(statements, folder, home, name if is_package else parent)
            self._modules[key] = module = Module.of_python(name, reader, statements)
            module.home, module.is_package = home, is_package
            self._admission.add_module(module)
            self.faults += module.faults()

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
