"""The boundary: of the files that a language is made of, each must be harmless or trusted before any of them runs."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from .. import trust
from ..language.code import CodeReader
from ..language.declarations import Declarations
from ..language.module import Module
from ..language.names import Resolver
from ..language.params import annotated_type
from ..language.rewriting import placed
from ..support import catalog, trusted_paths
from ..support.errors import Error, LanguageError, UntrustedError
from ..support.source import Source
from ..trust.confinement import confined


class _File(NamedTuple):
    """A language file."""

    path: str | None  # The real one. Text that no file holds has none.
    code: trust.FileCode
    module: Module
    is_trusted: bool
    is_in_place: bool  # A link to a trusted file says nothing for the modules beside the link.


class Admission:
    def __init__(self, is_trusted: bool) -> None:
        """`is_trusted` is the caller's word, which holds for all that is loaded."""
        self._is_trusted = is_trusted
        self._files: list[_File] = []  # The language's own comes last.
        self._modules: dict[trust.FileCode, Module] = {}
        self._beside: dict[str, dict[str, trust.FileCode]] = {}  # By their home, then by name.
        self._plugins: list[type] = []
        self._takes_objects = self.is_harmless = False

    def add_language(self, path: str, declared: Declarations, module: Module) -> None:
        code = _python_of(declared, module, self._beside.setdefault(module.home, {}))
        real = os.path.realpath(path) if _holds(path, declared.source.files[-1]) else None
        is_in_place = real is not None and os.path.dirname(real) == os.path.realpath(os.path.dirname(path))
        is_trusted = real is not None and (catalog.is_bundled(real) or bool(trusted_paths.covering(real)))
        if not (is_in_place or all(catalog.is_bundled(base.name) for base in declared.source.files[:-1])):
            real, is_trusted = None, False  # Its base is the one beside the link.
        self._files.append(_File(real, code, module, self._is_trusted or is_trusted, self._is_trusted or is_in_place))
        self._modules[code] = module
        self._takes_objects |= any(annotated_type(each) == "object" for each in declared.params.values())

    def add_module(self, module: Module) -> None:
        beside = self._beside.setdefault(module.home, {})
        beside[module.name] = code = trust.FileCode(module.statements, module.reader.place, beside)
        code.name, code.package = module.name, module.name if module.is_package else module.name.rpartition(".")[0]
        self._modules[code] = module

    def refusals(self, plugins: Iterable[type]) -> list[UntrustedError]:
        """Judge the files, and mark the modules that need no checks."""
        self._plugins = list(plugins)
        judge = trust.Judge(list(self._modules), self._plugins, self._takes_objects)
        objections = {code: judge.objections(code) for code in self._modules}
        self.is_harmless = not any(objections.values())
        doubted: dict[trust.FileCode, str | None] = {}  # With the file that would have to be trusted.
        for file in self._files:
            if not file.is_trusted:
                doubted[file.code] = file.path
            if not (file.is_trusted and file.is_in_place):
                doubted |= dict.fromkeys(judge.modules_imported_by(file.code), file.path if file.is_in_place else None)
        for code, module in self._modules.items():
            module.is_trusted, module.objections = code not in doubted, objections[code]
        return [_refusal(objections[code][0], path) for code, path in doubted.items() if objections[code]]

    def expression(self, tree: ast.expr, reader: CodeReader) -> ast.expr:
        """Admit an expression that a tool asks about, confined if it needs to be.

        It may come from whoever wrote the program, so that the language is a bundled one says nothing for it.
        """
        main = self._files[-1]
        if self._is_trusted or (main.path and trusted_paths.covering(main.path)):
            return tree
        asking = copy(main.code)
        asking.later, asking.place = [tree], reader.place
        judge = trust.Judge([*self._modules, asking], self._plugins, self._takes_objects)
        for objection in judge.objections_to_expression(asking, tree, main.module.is_trusted):
            raise UntrustedError(objection.message, objection.place, None, "pass --trust to allow any expression")
        return confined(tree, self._takes_objects) if main.module.is_trusted else tree


def _python_of(declared: Declarations, module: Module, beside: dict[str, trust.FileCode]) -> trust.FileCode:
    """The code as it will run, and what is never run as it was written."""

    def assignments(values: Iterable[tuple[str, ast.expr]]) -> list[ast.stmt]:
        return [placed(ast.Assign([ast.Name(name, ast.Store())], value), value) for name, value in values]

    params = assignments((name, param.value) for name, param in declared.params.items())
    statements = [node for node in module.statements if not _is_borrowing(node)]
    code = trust.FileCode([*params, *statements, *assignments(module.states.items())], declared.place, beside)
    claims = [*declared.properties, *(claim for example in declared.examples for claim in example.claims)]
    definitions = [*declared.params.values(), *declared.states.values(), *declared.results.values()]
    code.borrowed = declared.uses
    code.later = [
        *(tree for table in (module.actions, module.befores, module.results) for tree in table.values()),
        *(module.resolver.expression(claim.value, claim.title + "?") for claim in claims),
        *(value for example in declared.examples for value in example.params.values()),
        *_left_behind(declared, module),  # A file needs trust if its base does, whatever it replaces.
        *(_annotating(each.annotation) for each in definitions if each.annotation),
    ]
    return code


def _left_behind(declared: Declarations, module: Module) -> list[ast.AST]:
    """It is resolved apart from the code that runs, so that a result called `open` does not pass for the built-in."""
    usual = module.resolver
    resolver = Resolver(usual.top_level, usual.variables, usual.states, usual.results)
    return [resolver.expression(tree, "?") if isinstance(tree, ast.expr) else tree for tree in declared.left_behind]


def _annotating(annotation: ast.expr) -> ast.stmt:
    """`(_): annotation`, which binds no name."""
    return placed(ast.AnnAssign(ast.Name("_", ast.Store()), annotation, None, simple=0), annotation)


def _is_borrowing(statement: ast.stmt) -> bool:
    """A `use` has become an import from a path, which no code can spell."""
    return isinstance(statement, ast.ImportFrom) and os.path.isabs(statement.module or "")


def _holds(path: str, source: Source) -> bool:
    """Whether text is a file's, and was not just given that file's name."""
    with suppress(Error, ValueError):
        return os.path.isfile(path) and Source.read(path, LanguageError).data == source.data
    return False


def _refusal(objection: LanguageError, path: str | None) -> UntrustedError:
    from shlex import quote

    remembered = f", or run `aocdsl trust {quote(path)}` once" if path else ""
    advice = f"if you trust the file with all your rights, pass --trust (trust=True in Python){remembered}"
    return UntrustedError(objection.message, objection.place, path, advice)
