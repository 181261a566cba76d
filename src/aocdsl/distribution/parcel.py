"""Gathering what goes along with a language, whatever form it is built in."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ..engine.loaded import Loaded
from ..language.spec import Spec
from ..language.syntax_trees import imported_modules
from ..support import catalog
from ..support.errors import Error, LanguageError, UsageError
from ..support.source import read_bytes

NAME = re.compile(r"[A-Za-z]([A-Za-z0-9_-]*[A-Za-z0-9])?")


class Parcel(NamedTuple):
    name: str
    version: str
    language: Loaded
    files: dict[str, bytes]  # By relative path, with `/`. Bundled bases and lenders come with aocdsl, so are not here.
    main: str  # The language's own file, among `files`.
    plugins: list[str]  # Likewise.
    backends: dict[str, str]  # As `--backend` gave them.
    imports: set[str]  # The full names of the modules that its code imports, other than those in `files`.
    trust: bool  # Whether it is to be loaded with trust. If not, it stays confined, as it is here.

    @property
    def libraries(self) -> list[str]:
        """The top-level names of the imports that are neither Python's nor aocdsl's."""
        return sorted({name.partition(".")[0] for name in self.imports} - {"aocdsl", *sys.stdlib_module_names})


def gather(language: Loaded, name: str | None = None, version: str = "0.1.0", included: Iterable[str] = ()) -> Parcel:
    """Find the modules beside a language, its bases, lenders and imported grammars, and its plugins with their modules.

    `included` are further files, such as data that its code opens.
    """
    name, spec = language.name if name is None else name, language.spec
    if not NAME.fullmatch(name):
        rule = "letters, digits, - and _, from a letter to a letter or a digit"
        raise UsageError(f"{name!r} cannot be the name of a command; pass --name with {rule}")
    is_bundled = catalog.is_bundled(language.path)
    files = {
        os.path.abspath(path): data
        for path, data in spec.files.items()
        if data is not None and (is_bundled or not _is_with_aocdsl(path))
    }
    original = language.source.original
    files[language.path] = original.encode() if isinstance(original, str) else original
    files |= {os.path.abspath(path): read_bytes(path, UsageError) for path in included}

    named = imported_modules(node for each in spec.all_modules for node in each.nodes)
    own = {each.name.partition(".")[0] for each in spec.modules.values()}
    imports = {each for each in named if each.partition(".")[0] not in own and not os.path.isabs(each)}
    plugins = [os.path.abspath(path) for path in language.plugins]
    for plugin in plugins:
        _add_plugin(Path(plugin), files, imports)
    _refuse_installed_backends(spec.backends, bool(plugins))

    root = os.path.commonpath([os.path.dirname(path) for path in files])

    def relative(path: str) -> str:
        return Path(path).relative_to(root).as_posix()

    return Parcel(
        name,
        version,
        language,
        {relative(path): data for path, data in sorted(files.items())},
        relative(language.path),
        list(map(relative, plugins)),
        {used: choice for used, choice in language.backends.items() if isinstance(choice, str)},
        imports,
        trust=spec.module.is_trusted or not spec.is_harmless,
    )


def require(tool: str) -> None:
    if find_spec(tool) is None:
        raise Error(f"this needs {tool}, which comes with aocdsl's extra `build`; `pip install {tool.lower()}` gets it")


def _is_with_aocdsl(path: str) -> bool:
    return os.path.dirname(os.path.abspath(path)) == catalog.bundled_folder()


def _add_plugin(plugin: Path, files: dict[str, bytes], imports: set[str]) -> None:
    """Its text is read, since a function may import a module that loading the plugin did not."""
    pending = [(plugin, "")]  # With the package that each is in.
    for path, package in pending:
        files[str(path)] = data = path.read_bytes()
        try:
            names = set(imported_modules(ast.walk(ast.parse(data)), package or None))
        except (SyntaxError, ValueError) as error:
            raise Error(f"{path}, which a plugin imports, does not load: {error}") from None
        for name in sorted(names):
            beside = list(_modules_beside(plugin.parent, name.split(".")))
            pending += [each for each in beside if each not in pending]
            if not beside:
                imports.add(name)


def _modules_beside(folder: Path, parts: list[str]) -> Iterator[tuple[Path, str]]:
    """The files that importing a dotted name runs, each with its package."""
    for count in range(1, len(parts) + 1):
        stem = folder.joinpath(*parts[:count])
        if (stem / "__init__.py").is_file():
            yield stem / "__init__.py", ".".join(parts[:count])
        elif stem.with_suffix(".py").is_file():
            yield stem.with_suffix(".py"), ".".join(parts[: count - 1])


def _refuse_installed_backends(backends: dict[str, type], has_plugins: bool) -> None:
    """A package that offers backends depends on aocdsl, which a built language must not."""
    from importlib.metadata import entry_points

    homes = {point.module for point in entry_points(group="aocdsl.backends")}
    for name, cls in backends.items():
        home = cls.__module__
        if not home.startswith("aocdsl.backends.") and (not has_plugins or home in homes):
            raise Error(f"the backend {name} comes from an installed package, {home}; pass its file with --plugin")


def load_copy(load: Callable[[], Loaded], goes_along: Callable[[str], bool]) -> Spec:
    """Load a language from a copy of its files, and refuse one that would not load elsewhere."""
    try:
        spec = load().spec
    except Error as error:
        error.message += "\nit loads only where it is now; if it opens a file, take that along with --include"
        raise
    for path, contents in spec.files.items():
        if contents is not None and not goes_along(path):
            raise LanguageError(f"{path} is named by its full path, so it cannot go along; use a relative path")
    return spec
