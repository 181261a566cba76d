"""What belongs to a run: its own `random`, `atexit`, a `time` whose clocks are recorded, a `sys` with its limits."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from types import ModuleType
from typing import Any

from ..job.inputs import Sleep
from ..trust.standard import standard_module
from .meter import Meter

CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")


def own_random(seed: int) -> ModuleType:
    """A `random` whose generator is `_inst`. A second one, `_seeds`, stands in for the system's entropy."""
    random: Any = standard_module("random")

    seeds = random.Random(f"seeds {seed}")

    class Random(random.Random):  # type: ignore[misc]
        def seed(self, a: Any = None, version: int = 2) -> None:
            super().seed(seeds.getrandbits(64) if a is None else a, version)

    generator, module = Random(seed), _copy_of(random)
    methods = {name: getattr(generator, name) for name in random.__all__ if hasattr(generator, name)}
    vars(module).update(methods, Random=Random, _inst=generator, _seeds=seeds)
    return module


def own_time(reading: Callable[[Callable[[], Any]], Any]) -> ModuleType:
    """`reading` calls a clock, or gives what it said the first time."""

    def recorded(clock: Callable[[], Any]) -> Callable[[], Any]:
        return lambda: reading(clock)

    def sleep(seconds: float) -> None:
        reading(Sleep(seconds))

    module = _copy_of(time)
    names = (name for clock in CLOCKS for name in (clock, f"{clock}_ns") if hasattr(time, name))
    vars(module).update({name: recorded(getattr(time, name)) for name in names}, sleep=sleep)
    return module


def own_atexit() -> ModuleType:
    """An `atexit` that keeps what is registered in `_calls`, for the end of the run."""
    module, calls = ModuleType("atexit"), list[partial[object]]()

    def register(function: Callable[..., object], /, *arguments: object, **named: object) -> object:
        calls.append(partial(function, *arguments, **named))
        return function

    def unregister(function: object) -> None:
        calls[:] = [each for each in calls if each.func != function]

    vars(module).update(register=register, unregister=unregister, _calls=calls)
    return module


def own_sys(meter: Meter, write_error: Callable[[str], None]) -> ModuleType:
    """A view of the real `sys`, so that a trusted file can still assign `sys.stdout`."""
    own: dict[str, Any] = {
        "setrecursionlimit": lambda limit: meter.allow_depth(limit),
        "getrecursionlimit": lambda: meter.depth_limit,
    }
    own |= {"set_int_max_str_digits": lambda maxdigits: None}  # A run has no such limit.
    own |= {"__stdout__": sys.stdout, "__stdin__": sys.stdin}

    hosts_errors = sys.stderr

    class Errors:
        """Standard error, to which a run that starts again does not write the same twice."""

        def write(self, text: str) -> int:
            if isinstance(text, str) and sys.stderr is hosts_errors:
                write_error(text)
            else:
                hosts_errors.write(text)
            return len(text)

        def writelines(self, lines: Iterable[str]) -> None:
            for line in lines:
                self.write(line)

        def __getattr__(self, name: str) -> Any:
            return getattr(hosts_errors, name)

    errors = Errors()

    class View(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            if name == "stderr" and sys.stderr is hosts_errors:
                return errors
            return own.get(name) or getattr(sys, name)

        def __delattr__(self, name: str) -> None:
            delattr(sys, name)

        def __setattr__(self, name: str, value: Any) -> None:
            setattr(sys, name, hosts_errors if value is errors else value)

    return View("sys")


def _copy_of(module: ModuleType) -> ModuleType:
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module))
    return copy
