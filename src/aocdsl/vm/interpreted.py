"""Running some statements of a top level for a native run. `compiler/modules/interpreted.py` chooses them.

They are the VM's own code, with its guards and its confinement. Their steps and their depth are the native run's.
"""

from __future__ import annotations

import ast
import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache
from types import CodeType
from typing import TYPE_CHECKING, Any

from ..job.job import WORLD, Stop
from ..job.objects.copies import detached
from ..job.objects.graph import lent_objects
from ..job.tracebacks import Call
from ..language.names import ASSIGN
from ..language.scopes import bound_names
from ..support.errors import EngineError
from . import failures
from .compiled import sources_by_file
from .machine import VirtualMachine
from .meter import FIRST_DEPTH, Failure, Halt, Meter, is_deliberate
from .read_only import ReadOnlyCheck
from .world import World

if TYPE_CHECKING:
    from ..job.job import NativeRun

Namespace = dict[str, Any]


class SharedMeter(Meter):
    """During a request of native code it draws on that run's limits. At other times it is a plain meter."""

    __slots__ = ("run", "shared")

    def __init__(self, max_steps: int | None) -> None:
        super().__init__(max_steps)
        self.run: NativeRun | None = None
        self.shared: Any = None  # The run's machine.

    def tick(self) -> bool:
        if self.run is None:
            return super().tick()
        if (left := self.shared.steps_left) > 0:
            self.shared.steps_left = left - 1
        elif left == 0:
            self.end(self.run.out_of_steps())
        return True

    def borrow_depth(self) -> bool:
        """Native code lends some of its depth, and `return_depth` is called when it needs that itself."""
        room = self._room()
        self._lend(more := room if self.shared.depth_lent >= FIRST_DEPTH else min(room, FIRST_DEPTH))
        return more > 0

    def return_depth(self) -> None:
        self._lend(min(self._room(), FIRST_DEPTH - self.shared.depth_lent))

    def _room(self) -> int:
        return int(self.shared.depth_limit - self.shared.depth - self.shared.depth_lent)

    def _lend(self, more: int) -> None:
        self.shared.depth_lent += more
        self.depth_left += more

    def address_of_depth(self) -> int:
        """Of the slot that holds `depth_left`, which native code reads when it is called back."""
        kept, self.depth_left = self.depth_left, 1 << 40
        words = list((ctypes.c_size_t * (self.__sizeof__() // 8)).from_address(id(self)))
        address, self.depth_left = id(self) + 8 * words.index(id(self.depth_left)), kept
        return address


class InterpretedStatements:
    def __init__(self, machine: VirtualMachine, meter: SharedMeter) -> None:
        self._machine, self._meter, self._spec = machine, meter, machine.spec
        machine.world.import_ = self._import  # type: ignore[method-assign]
        self._code = cache(self._compile)
        self._sources = sources_by_file(self._spec)
        self._depth_address = meter.address_of_depth()
        self.world: World | None = None  # That of the latest machine's own run.
        self._latest: World | None = None  # Perhaps that of a rerun.
        self.have_run: set[ast.stmt] = set()
        self._watched: list[tuple[Namespace, Namespace]] = []  # Each with the values that native code has compiled in.

    @contextmanager
    def serving(self, run: NativeRun) -> Iterator[None]:
        meter, shared = self._meter, run.shared
        meter.forget_failure()
        meter.under_way.clear()
        meter.run, meter.shared, meter.deepen = run, shared, meter.borrow_depth
        meter.depth_left = shared.depth_lent = 0
        shared.depth_left = self._depth_address
        if self.world:
            self.world.register()
        try:
            yield
            self._check_watched()
        finally:
            meter.run = meter.shared = meter.deepen = meter.stop = None
            meter.reset_depth()
            for world in filter(None, [self.world, self._latest]):
                world.withdraw()

    # What native code calls.

    def begin(self) -> Namespace:
        """The namespace of the language's own file, for a new run."""
        self._latest = world = self._machine.another_world({})
        variables = world.variables

        def assign(name: str, value: Any) -> Any:
            variables[name] = value
            return value

        def run_module(key: str) -> None:
            vars(world.modules[key])[WORLD] = variables[WORLD]

        world.run_module = run_module  # type: ignore[method-assign]
        if "random" in self._spec.imports:
            world.import_("random", None, (), 0)
        variables |= {WORLD: lambda: world, ASSIGN: assign, "@roots": [world.progress, *world.roots()]}
        if not self._meter.shared.run_reruns:
            self.world, self._watched = world, []
        return variables

    @staticmethod
    def namespace(main: Namespace, key: str) -> Namespace:
        world: World = main[WORLD]()
        return vars(world.beside(key))

    def call_back(self, namespace: Namespace, name: str, compiled: Callable[..., Any]) -> None:
        """Have a built-in of the notation be a compiled function, for as long as that can be called."""
        built_ins = namespace["__builtins__"] = dict(namespace["__builtins__"])
        meter, usual = self._meter, built_ins[name]

        def either(*values: Any, **named: Any) -> Any:
            return (compiled if meter.run else usual)(*values, **named)

        built_ins[name] = either
        if name == "emit":
            terminal = copy(self._machine.terminal)
            terminal.emit = either  # type: ignore[method-assign]
            built_ins["print"] = lambda *values, **options: terminal.print(*values, **options)

    def run(self, main: Namespace, key: str, index: int) -> None:
        self.have_run.add(node := (self._spec.modules[key] if key else self._spec.module).statements[index])
        exec(self._code(key, index), namespace := self.namespace(main, key) if key else main)
        if isinstance(node, ast.Import | ast.ImportFrom):
            for fixed in (fixed for each, fixed in self._watched if each is namespace):
                fixed |= {name: namespace[name] for name in bound_names([node]) & fixed.keys()}

    def watch(self, namespace: Namespace, names: str) -> None:
        self._watched.append((namespace, {name: namespace.get(name, self) for name in names.split()}))

    def _check_watched(self) -> None:
        """No answer may be given from code that has missed a new value."""
        for namespace, fixed in self._watched:
            for name in (name for name, value in fixed.items() if namespace.get(name, self) is not value):
                raise EngineError(f"text has given {name} a new value, which only the VM can do; use --engine vm")

    def _import(self, name: str, importer: Any, fromlist: Any, level: int) -> Any:
        """The machine's built-ins serve all the runs, and each has its own modules."""
        is_of_run = isinstance(importer, dict) and WORLD in importer
        return World.import_(importer[WORLD]() if is_of_run else self._machine.world, name, importer, fromlist, level)

    def adopt(self, value: Any, theirs: Namespace, ours: Namespace) -> Any:
        """A value from a rerun, with this run's classes in place of that one's."""
        world: World = ours[WORLD]()
        world.register()
        return detached(value, world.counterparts(theirs[WORLD]()) | lent_objects(self._machine.job.lent))

    def only_reads(self, query: str, objects: list[Any], names: list[str]) -> bool:
        """Whether a query leaves the run's objects as they are."""
        namespaces = [each for each in objects if type(each) is dict and WORLD in each]
        skipped = {*map(id, namespaces)}
        held = [each for each in objects if id(each) not in skipped]
        check = ReadOnlyCheck(
            self._machine.code.changing_lines(self._spec, self._spec.queries[query]), (), lambda name: None
        )
        return check.only_reads_from(held, namespaces, names)

    def stopping(self, message: str | None, is_raised: bool) -> Stop:
        """What stands for `fail(message)` or `halt()`, as it passes through Python's frames."""
        stop = Halt() if message is None else Failure(message)
        if is_raised:
            self._meter.stop = stop
        return stop

    def passed(self) -> None:
        """It has left them."""
        self._meter.stop = None

    def return_depth(self) -> None:
        self._meter.return_depth()

    # Failures

    def explain(self, error: BaseException) -> str:
        return failures.message_of(error, self._spec, self._meter)

    def limit_of(self, error: BaseException) -> str | None:
        if not isinstance(error, RecursionError) or is_deliberate(error):
            return None
        return "stack" if failures.is_out_of_c_stack(error, self._meter) else "depth"

    def calls(self, error: BaseException) -> list[list[Call]]:
        """The file's lines in a traceback, which is cut wherever a compiled function was called. Innermost first."""
        parts: list[list[Call]] = [[]]
        traceback, last = error.__traceback__, None
        while traceback:
            frame, code = traceback.tb_frame, traceback.tb_frame.f_code
            if code.co_filename == "<compiled>":
                parts.append([])
            elif source := self._sources.get(code.co_filename):
                if frame is last:  # It was raised again, by a handler of the same call.
                    parts[-1].pop()
                parts[-1].append((code.co_name, source, traceback.tb_lineno or code.co_firstlineno))
                last = frame
            traceback = traceback.tb_next
        return [part[::-1] for part in reversed(parts)]

    def _compile(self, key: str, index: int) -> CodeType:
        module = self._spec.modules[key] if key else self._spec.module
        future = [each for each in module.statements if getattr(each, "module", None) == "__future__"]
        return self._machine.code.statements([*future, module.statements[index]], module if key else None)
