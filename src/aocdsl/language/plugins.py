"""Where backends come from: the caller, plugin files, this package, and other packages' entry points."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from types import ModuleType
from zlib import crc32

from ..backends import BUNDLED
from ..support.catalog import portable
from ..support.errors import LanguageError, Place, UsageError, did_you_mean

ENTRY_POINTS = "aocdsl.backends"


class Registry:
    def __init__(self, backends: Mapping[str, type | str], plugins: Iterable[str]) -> None:
        """`backends` gives names a class, or another backend's name."""
        self.offered: dict[str, type] = {}
        self.is_all_bundled = not backends and not plugins
        for path in plugins:
            self.offered |= _public_classes(_import_file(path))
        chosen = {name: self._choose(name, choice) for name, choice in backends.items()}
        self.offered |= chosen
        self.asked: set[str] = set()

    def find(self, name: str) -> type | None:
        self.asked.add(name)
        return self._find(name)

    def names(self) -> list[str]:
        return [*self.offered, *BUNDLED]

    def _choose(self, name: str, choice: type | str) -> type:
        found = self._find(choice) if isinstance(choice, str) else choice
        if found is None:
            raise UsageError(f"there is no backend called {choice}{did_you_mean(str(choice), self.names())}")
        if not isinstance(found, type):
            raise UsageError(f"the backend {name} must be a class, not a {type(found).__name__}")
        return found

    def _find(self, name: str) -> type | None:
        if name in self.offered:
            return self.offered[name]
        if name in BUNDLED:  # They are entry points too, but scanning for those takes 30 ms.
            cls: type = getattr(import_module(f"aocdsl.backends.{BUNDLED[name]}"), name)
            return cls
        return self._installed(name) if re.match(r"[A-Z]", name) else None

    def _installed(self, name: str) -> type | None:
        from importlib.metadata import entry_points

        points = entry_points(group=ENTRY_POINTS)
        # An entry point names a class, or a module whose public classes are all offered.
        for point in [*points.select(name=name), *(point for point in points if not point.attr)]:
            try:
                loaded = point.load()
            except Exception as error:
                raise LanguageError(f"the installed backend {point.value} does not load: {error}") from error
            found = _public_classes(loaded).get(name) if isinstance(loaded, ModuleType) else loaded
            if isinstance(found, type):
                self.is_all_bundled = False
                self.offered[name] = found
                return found
        return None


def _public_classes(module: ModuleType) -> dict[str, type]:
    exported = getattr(module, "__all__", ())
    return {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and name[0] != "_" and (value.__module__ == module.__name__ or name in exported)
    }


def _import_file(path: str) -> ModuleType:
    """Run a plugin file afresh. Like a script, it can import the modules beside it."""
    from .neighbours import Neighbours

    full_path = os.path.abspath(path)
    try:
        with open(path, "rb") as file:
            code = file.read()
    except OSError as error:
        raise UsageError(f"cannot read the plugin {path}: {error.strerror}") from None
    module = ModuleType(f"aocdsl_plugin_{crc32(os.fsencode(portable(full_path))):08x}")
    module.__file__ = full_path
    sys.modules[module.__name__] = module
    vars(module)["__builtins__"] = Neighbours.in_folder(os.path.dirname(full_path)).builtins
    try:
        exec(compile(code, full_path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        import traceback

        frames = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == full_path]
        line = (frames[-1] if frames else getattr(error, "lineno", 1)) or 1
        text = [*code.decode(errors="replace").splitlines()[line - 1 : line], ""][0]
        message = f"the plugin does not load: {type(error).__name__}: {getattr(error, 'msg', error)}"
        raise LanguageError(message, Place(path, line, len(text) - len(text.lstrip()) + 1, text)) from error
    return module
