"""From a state to its panels: a backend draws itself, and anything else shows as its fields or its value."""

from __future__ import annotations

import inspect
import sys
import traceback
from collections import deque
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import islice
from typing import Any

from ..job.fields import fields_to_show
from ..support.errors import Place, RunError, inert
from .brief import brief
from .canvas import FigureCanvas, methods_only
from .figures import Panel, ValueFigure, more

MOST_NESTED = 8
PLAIN = (int, float, str, list, tuple, dict, set, Enum, type)


def panels_of(state: Mapping[str, object], forgiving: bool = False) -> tuple[Panel, ...]:
    """A `draw` method that fails is a RunError or, if `forgiving`, a remark under the backend's fields."""
    return tuple(panel for name, value in state.items() for panel in _panels(inert(name), value, forgiving))


def holds_backend(value: object) -> bool:
    """Whether a value has a picture that says more than its `repr`."""
    return _is_backend(value) or any(_is_backend(item) for _, item in _first_entries(value))


def _first_entries(value: object) -> list[tuple[object, object]]:
    if not isinstance(value, dict | list | tuple | deque):
        return []
    return list(islice(value.items() if isinstance(value, dict) else enumerate(value), MOST_NESTED))


def _panels(name: str, value: Any, forgiving: bool) -> Iterator[Panel]:
    """One panel, or one for each of the first backends in a container."""
    if _is_backend(value) or not holds_backend(value):
        yield _panel(name, value, forgiving)
        return
    yield from (_panel(f"{name}[{brief(key)}]", item, forgiving) for key, item in _first_entries(value))
    if len(value) > MOST_NESTED:
        yield Panel(name, (ValueFigure(more(len(value) - MOST_NESTED)),))


def _panel(name: str, value: Any, forgiving: bool) -> Panel:
    if not _is_backend(value):
        weight = len(value) if isinstance(value, set) else 0  # Sorting a set costs.
        return Panel(name, (ValueFigure(brief(value)),), weight)
    canvas = FigureCanvas()
    try:
        if _draws(type(value)):
            value.draw(methods_only(canvas))
        else:
            canvas.table(fields_to_show(value))
    except Exception as error:
        message = f"{type(value).__name__}.draw failed: {type(error).__name__}: {error}"
        if not forgiving:
            raise RunError(message, _place_in_draw(error)) from error
        canvas = FigureCanvas()
        canvas.table(fields_to_show(value))
        canvas.text(message)
    return Panel(name, tuple(canvas.figures) or (ValueFigure("empty"),), canvas.weight)


def _is_backend(value: object) -> bool:
    if _draws(type(value)):
        return True
    is_plain = isinstance(value, PLAIN) or inspect.isroutine(value)
    return not is_plain and type(value).__module__ not in sys.stdlib_module_names and bool(fields_to_show(value))


def _draws(cls: Any) -> bool:
    """Whether a class has `draw(canvas)`. The argument's name counts, since a deck of cards has another `draw`."""
    code = getattr(inspect.unwrap(cls.draw), "__code__", None) if hasattr(cls, "draw") else None
    return code is not None and code.co_varnames[1 : code.co_argcount][:1] == ("canvas",)


def _place_in_draw(error: Exception) -> Place | None:
    frames = traceback.extract_tb(error.__traceback__)[1:2]
    return next((Place(frame.filename, frame.lineno or 1, 1, frame.line or "") for frame in frames), None)
