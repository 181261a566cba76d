"""From a state to its panels: a backend draws itself, and anything else shows as its fields or its value."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import Place, RunError, inert
from .canvas import Canvas, brief
from .figures import Panel, Value, more

MOST_NESTED = 8


def panels_of(state: Mapping[str, object], forgiving: bool = False) -> tuple[Panel, ...]:
    """A `draw` method that fails is a RunError or, if `forgiving`, a remark under the backend's fields."""
    return tuple(panel for name, value in state.items() for panel in _panels(inert(name), value, forgiving))


def fields_of(value: object) -> dict[str, object]:
    """An object's public fields, or its private ones if it has no others."""
    slots = (name for cls in type(value).__mro__ for name, member in vars(cls).items() if _is_slot(member))
    fields = {name: getattr(value, name) for name in (*getattr(value, "__dict__", ()), *slots) if hasattr(value, name)}
    return {name: field for name, field in fields.items() if not name.startswith("_")} or fields


def _panels(name: str, value: object, forgiving: bool) -> Iterator[Panel]:
    if isinstance(value, dict | list | tuple) and not _draws(type(value)):
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        first = [entry for entry, _ in zip(entries, range(MOST_NESTED), strict=False)]
        if any(_is_backend(item) for _, item in first):
            yield from (_panel(f"{name}[{brief(key)}]", item, forgiving) for key, item in first)
            if len(value) > len(first):
                yield Panel(name, (Value(more(len(value) - len(first))),))
            return
    yield _panel(name, value, forgiving)


def _panel(name: str, value: Any, forgiving: bool) -> Panel:
    if not _is_backend(value):
        return Panel(name, (Value(brief(value)),), len(value) if isinstance(value, set) else 0)  # A set is sorted.
    canvas = Canvas()
    try:
        value.draw(canvas) if _draws(type(value)) else canvas.table(fields_of(value))
    except Exception as error:
        message = f"{type(value).__name__}.draw failed: {type(error).__name__}: {error}"
        if not forgiving:
            raise RunError(message, _place_in_draw(error)) from error
        canvas = Canvas()
        canvas.table(fields_of(value))
        canvas.text(message)
    return Panel(name, tuple(canvas._figures) or (Value("empty"),), canvas._weight)


def _is_backend(value: object) -> bool:
    if _draws(type(value)):
        return True
    is_plain = isinstance(value, int | float | str | list | tuple | dict | set)
    is_block = callable(value) and type(value).__name__ == "Block"
    return not is_plain and not is_block and bool(fields_of(value))


def _draws(cls: Any) -> bool:
    """The argument's name is the sign, since a deck of cards may also have a `draw`, which a picture must not call."""
    code = getattr(inspect.unwrap(cls.draw), "__code__", None) if hasattr(cls, "draw") else None
    return code is not None and code.co_varnames[1 : code.co_argcount][:1] == ("canvas",)


def _is_slot(member: object) -> bool:
    return inspect.ismemberdescriptor(member) and not member.__name__.startswith("__")


def _place_in_draw(error: Exception) -> Place | None:
    frames = traceback.extract_tb(error.__traceback__)[1:2]
    return next((Place(frame.filename, frame.lineno or 1, 1, frame.line or "") for frame in frames), None)
