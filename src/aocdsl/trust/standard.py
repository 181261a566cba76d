"""Importing the standard library itself, when the current folder is on `sys.path` and may hold a `numbers.py`."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec, PathFinder
from types import ModuleType

_thread = threading.local()


class _Finder:
    """Passes over the folders that come before the standard library, in a thread that has asked for that."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        library = os.path.dirname(os.__file__)
        if path is not None or not getattr(_thread, "is_standard", False) or library not in sys.path:
            return None
        if hasattr(sys, "frozen"):  # An executable has no folders but its own.
            return None
        # Windows has the compiled modules in a folder that comes first.
        folders = [*sys.path[sys.path.index(library) :], os.path.join(sys.base_prefix, "DLLs")]
        if (
            spec := BuiltinImporter.find_spec(name)
            or FrozenImporter.find_spec(name)
            or PathFinder.find_spec(name, folders)
        ):
            return spec
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@contextmanager
def standard_imports() -> Iterator[None]:
    if _Finder not in sys.meta_path:  # It is never removed, since that could disturb an import in another thread.
        sys.meta_path.insert(0, _Finder)
    was_standard, _thread.is_standard = getattr(_thread, "is_standard", False), True
    try:
        yield
    finally:
        _thread.is_standard = was_standard


def standard_module(name: str) -> ModuleType:
    with standard_imports():
        return import_module(name)
