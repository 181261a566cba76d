"""Counting steps in Python code that is run untouched, such as a backend's or a library's."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ..language.module_names import ModuleName


@contextmanager
def counting_loops(iterate: Callable[[], None], counts_library: bool) -> Iterator[None]:
    """Call `iterate` for each round of a loop and each recursive call, in this thread."""

    def is_counted(module: str) -> bool:
        if type(module) is ModuleName:
            return False
        if module.startswith("aocdsl"):
            return module.startswith(("aocdsl.backends", "aocdsl_plugin"))
        return counts_library or module.partition(".")[0] not in sys.stdlib_module_names

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        if not is_counted(frame.f_globals.get("__name__") or "aocdsl"):
            return None
        last, caller = frame.f_lasti, frame.f_back
        if caller and frame.f_code in (caller.f_code, caller.f_back and caller.f_back.f_code):
            iterate()

        def on_line(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal last
            if event == "line":
                if frame.f_lasti <= last:
                    iterate()
                last = frame.f_lasti
            return on_line

        return on_line

    usual = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(usual)
