"""The modules beside a plugin. Each folder has its own, and an edit to one of them renews them all.

Python keeps one module of each name for good. So whenever a plugin or one of its neighbours imports something, that
folder's modules first take the place of any that another folder, or an earlier version, has put there.
"""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from threading import RLock
from types import CodeType, ModuleType
from typing import Any, ClassVar

_added_to_path: set[str] = set()


def usual_path() -> list[str]:
    """`sys.path` without the plugins' folders."""
    return [folder for folder in sys.path if folder not in _added_to_path]


class Neighbours:
    _latest: ClassVar[dict[str, Neighbours]] = {}
    _current: ClassVar[Neighbours | None] = None  # Whose modules are in `sys.modules`.
    _lock = RLock()

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.builtins = vars(builtins) | {"__import__": self._import}
        self.sources: dict[str, bytes] = {}
        self.modules: dict[str, ModuleType | None] = {}

    @classmethod
    def in_folder(cls, folder: str) -> Neighbours:
        with cls._lock:
            if folder not in cls._latest or cls._latest[folder].has_changed():
                cls._latest[folder] = cls(folder)
            if folder not in sys.path:  # For `importlib.import_module` and `pickle`, which do not come this way.
                sys.path.append(folder)
                _added_to_path.add(folder)
            PathFinder.invalidate_caches()
            cls._latest[folder].move_in()
            return cls._latest[folder]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Python's hook. As on `sys.path`, the folder comes last, so its files hide no installed module."""
        if path is not None and name.partition(".")[0] not in self.modules:
            return None
        spec = PathFinder.find_spec(name, path or [*usual_path(), self.folder])
        if spec is None or name in sys.builtin_module_names:
            return None
        places = spec.submodule_search_locations or [spec.origin or ""]
        if path is None and all(os.path.dirname(os.path.abspath(place)) != self.folder for place in places):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self)
        self.modules[name] = None
        return spec

    def _import(self, *arguments: Any, **options: Any) -> ModuleType:
        with self._lock:
            self.move_in()
            sys.meta_path.insert(0, self)
            try:
                return builtins.__import__(*arguments, **options)
            finally:
                sys.meta_path.remove(self)

    def move_in(self) -> None:
        previous, Neighbours._current = Neighbours._current, self
        if previous and previous is not self:
            previous.modules = {name: sys.modules.pop(name) for name in previous.modules if name in sys.modules}
            sys.modules.update({name: module for name, module in self.modules.items() if module})

    def has_changed(self) -> bool:
        try:
            return any(Path(path).read_bytes() != source for path, source in self.sources.items())
        except OSError:
            return True


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, neighbours: Neighbours) -> None:
        super().__init__(name, path)
        self._neighbours = neighbours

    def get_code(self, fullname: str) -> CodeType:
        """Never from a `.pyc` file, which misses an edit that keeps the size and falls in the same second."""
        source = self._neighbours.sources[self.path] = self.get_data(self.path)
        return self.source_to_code(source, self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._neighbours.builtins
        super().exec_module(module)
