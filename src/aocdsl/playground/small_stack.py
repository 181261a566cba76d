"""Sparing a browser's stack, which is small. CPython cannot measure it, so an overflow ends the whole worker.

Freeing a chain of objects and recursion through `@cache` both recur in C. Here neither does, at a cost in speed.
"""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from ctypes import PYFUNCTYPE, c_void_p, pythonapi
from itertools import count
from runpy import run_module
from typing import Any

from ..job.stack import stack_protection, thread_state
from ..language.spec import Spec
from ..language.syntax_trees import all_nodes

FAR_ABOVE_THE_STACK = 1 << 30
EVENTS_BETWEEN_FREEING = 50  # Calls and rounds of loops.


@contextmanager
def spared(spec: Spec | None) -> Iterator[None]:
    """Freeing in a loop comes a little late, so it is only for a language that cannot tell."""
    with freeing_in_a_loop() if spec and not _may_have_finalizers(spec) else nullcontext(), _caches_in_python():
        yield


def _may_have_finalizers(spec: Spec) -> bool:
    """Code runs when an object is freed if that has `__del__`, or is a generator inside a `try` or a `with`."""
    nodes = [node for module in (spec.module, *spec.modules.values()) for node in module.nodes]
    guarded = all_nodes(node for node in nodes if isinstance(node, ast.Try | ast.TryStar | ast.With))
    return (
        not spec.is_harmless
        or any(not each.__module__.startswith("aocdsl.backends.") for each in spec.backends.values())
        or any(isinstance(node, ast.FunctionDef) and node.name == "__del__" for node in nodes)
        or any(isinstance(node, ast.Yield | ast.YieldFrom) for node in guarded)
    )


@contextmanager
def freeing_in_a_loop() -> Iterator[None]:
    """If CPython thinks that its stack is nearly full, it puts dead objects on a list, which a loop can free."""
    free_all = PYFUNCTYPE(None, c_void_p)(("_PyTrash_thread_destroy_chain", pythonapi))
    set_bounds, reset_bounds = stack_protection()
    monitoring: Any = sys.monitoring  # type: ignore[attr-defined]  # Pyodide is Python 3.14.
    state, events = thread_state(), count()

    def on_event(*_: object) -> None:
        if next(events) % EVENTS_BETWEEN_FREEING == 0:
            free_all(state)

    tool = monitoring.PROFILER_ID
    monitoring.use_tool_id(tool, __name__)
    monitoring.register_callback(tool, monitoring.events.JUMP, on_event)
    monitoring.register_callback(tool, monitoring.events.PY_START, on_event)
    monitoring.set_events(tool, monitoring.events.JUMP | monitoring.events.PY_START)
    set_bounds(state, FAR_ABOVE_THE_STACK, 1 << 20)
    try:
        yield
    finally:
        monitoring.free_tool_id(tool)
        free_all(state)
        reset_bounds(state)


@contextmanager
def _caches_in_python() -> Iterator[None]:
    """`functools` has a version in Python, which it keeps only if its module in C cannot be imported."""
    modules: dict[str, Any] = sys.modules
    in_c, modules["_functools"] = modules["_functools"], None
    try:
        in_python = run_module("functools")["_lru_cache_wrapper"]
    finally:
        modules["_functools"] = in_c
    vars(functools)["_lru_cache_wrapper"] = in_python
    try:
        yield
    finally:
        vars(functools)["_lru_cache_wrapper"] = vars(in_c)["_lru_cache_wrapper"]
