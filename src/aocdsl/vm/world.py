"""One run's variables, and all else that its code can change. `rerun` makes another."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from ..job.inputs import Inputs
from ..job.objects.copies import counterparts
from ..job.objects.library_state import shared_objects
from ..language.module import Module
from ..language.module_names import KEY_PREFIX, ModuleName, is_unused
from ..language.spec import Spec
from ..support.catalog import SUFFIX
from . import modules
from .answers import SavedAnswer
from .builtins import BuiltIns
from .compiled import Compiled
from .final_state import FinalState
from .meter import Meter
from .progress import RunProgress


class World:
    def __init__(
        self,
        spec: Spec,
        code: Compiled,
        built_ins: BuiltIns,
        params: dict[str, Any],
        inputs: Inputs,
        meter: Meter,
        final: FinalState,
        write_error: Callable[[str], None],
    ) -> None:
        self.params, self.final, self._write_error = params, final, write_error
        self.has_begun = False  # Whether the top level has run.
        self.progress = RunProgress()
        self.answers: dict[str, SavedAnswer] = {}
        self.named: dict[str, Any] = {}  # The results that the current query has named, as it was given them.
        self.pending: set[str] = set()  # The results that are being computed for others.
        self.actions: list[Callable[..., Any]] = []
        self.modules: dict[str, ModuleType] = {}
        self._registered: dict[str, ModuleType] = {}  # Those made from the language's files, by key in `sys.modules`.
        self._spec, self._code, self._built_ins, self._inputs, self._meter = spec, code, built_ins, inputs, meter
        self.module = self._new_module(spec.module)
        self.variables = vars(self.module)
        self.variables |= params
        self.variables |= {name: list(params[name]) for name in params if spec.params[name][0].startswith("list")}

    def call(self, code: CodeType) -> Any:
        return FunctionType(code, self.variables)()

    @contextmanager
    def without_answers(self) -> Iterator[None]:
        """Let queries take the state as it is now for the final one, and forget them afterwards."""
        kept = self.final, self.answers, self.named, self.pending
        self.final, self.answers, self.named, self.pending = self.final.another(), {}, {}, set()
        try:
            yield
        finally:
            self.final, self.answers, self.named, self.pending = kept

    def finish(self) -> None:
        """End as a script does: wait for the threads that its code started, and call what `atexit` was given."""
        for thread in [] if self._spec.is_harmless else filter(self._is_own, threading.enumerate()):
            while thread.is_alive():
                thread.join(0.05)
        calls = getattr(self.modules.get("atexit"), "_calls", [])
        while calls:
            calls.pop()()

    def _is_own(self, thread: threading.Thread) -> bool:
        code = (getattr(each, "__builtins__", None) for each in (thread.run, *vars(thread).values()))
        return not thread.daemon and any(map(self._built_ins.are, code))

    def counterparts(self, other: World) -> dict[int, object]:
        """This run's classes and enum members, by the `id` of another's."""
        found = counterparts(other.variables, self.variables)
        for key in other.modules.keys() & self.modules.keys() & self._spec.modules.keys():
            found |= counterparts(vars(other.modules[key]), vars(self.modules[key]))
        return found

    def roots(self) -> list[Any]:
        """The namespaces and generators from which all that the code can change is reached."""
        roots: list[Any] = [self.variables, self.actions, self.modules]
        for key, module in self.modules.items():
            if key in self._spec.modules:
                roots.append(vars(module))
            elif key == "random":
                roots += [module._inst, module._seeds]  # noqa: SLF001
        return [*roots, *shared_objects(self._spec.imports)]

    def import_(self, name: str, importer: dict[str, Any] | None, fromlist: Any, level: int) -> Any:
        """As `__import__`, but a module beside the file is made for this run, from the source that was loaded."""
        own = self._spec.modules.get(importer.get("@key", "") if isinstance(importer, dict) else "", self._spec.module)
        if level:
            package = own.name if own.is_package else own.name.rpartition(".")[0]
            name = ".".join(filter(None, [package.rsplit(".", level - 1)[0], name]))
        key = name if name.endswith(SUFFIX) else own.home + name  # `use` names a file by its path.
        if key in self._spec.modules:
            module = self.beside(key)
            for inner in (f"{key}.{each}" for each in fromlist or ()):
                if inner in self._spec.modules:
                    self.beside(inner)
            return module if fromlist else self.beside(own.home + name.partition(".")[0])
        library = self._built_ins.library
        if name == "builtins" and (fromlist or not own.is_trusted):  # The notation's own are among them.
            names = SimpleNamespace(**self._built_ins.of(own))
            return names if own.is_trusted else library.facade(name, names)
        if name in ("random", "time", "sys", "atexit"):
            module = self.modules.get(name) or self.modules.setdefault(name, self._stand_in(name))
            return module if own.is_trusted else library.facade(name, module)
        if own.is_trusted:
            return __import__(name, None, None, fromlist or ())
        module = library.module(name)
        return module if fromlist else library.module(name.partition(".")[0])

    def beside(self, key: str) -> ModuleType:
        """A module beside the file, which is run when it is first needed."""
        if key not in self.modules:
            written = self._spec.modules[key]
            parent, _, last = written.name.rpartition(".")
            package = self.beside(written.home + parent) if written.home + parent in self._spec.modules else None
            if key in self.modules:  # Its package has imported it.
                return self.modules[key]
            module = self.modules[key] = self._new_module(written)
            vars(module)["@key"] = key
            self.run_module(key)
            if package:
                setattr(package, last, module)
        return self.modules[key]

    def run_module(self, key: str) -> None:
        exec(self._code.modules[key], vars(self.modules[key]))

    def _new_module(self, written: Module) -> ModuleType:
        name = ModuleName(written.title)
        module = self._registered[name.key] = ModuleType(name)
        vars(module).update(__builtins__=self._built_ins.of(written), __file__=written.path)
        if not self._spec.is_harmless and is_unused(written.title):  # The oldest formats of pickle go by the bare name.
            self._registered[written.title] = module
        self.register()
        return module

    def _stand_in(self, name: str) -> ModuleType:
        if name == "random":
            return modules.own_random(self._inputs.seed)
        if name == "atexit":
            return modules.own_atexit()
        return modules.own_time(self._reading) if name == "time" else modules.own_sys(self._meter, self._write_error)

    def _reading(self, clock: Callable[[], Any]) -> Any:
        reading = self._inputs.reading(self.progress.clocks_read, clock)
        self.progress.clocks_read += 1
        return reading

    def register(self) -> None:
        """Put the run's modules where dataclasses and pickles look for a class's module."""
        sys.modules.update(self._registered)

    def withdraw(self) -> None:
        """Let go of the run's modules, so that the process does not keep its state alive."""
        for key, module in self._registered.items():
            if sys.modules.get(key) is module:
                if key.startswith(KEY_PREFIX):  # A run on another thread may be defining a dataclass.
                    sys.modules[key] = ModuleType(key)
                else:
                    del sys.modules[key]
