"""The objects of libraries, written in C, whose state can be read out and put back."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

Saved = tuple[list[Any], Callable[[Any, list[Any]], object] | None]  # A state, and what gives it to an object again.
CONTEXT_SETTINGS = ("prec", "rounding", "Emin", "Emax", "capitals", "clamp")


class CurrentContext:
    """Stands for the place that `decimal.setcontext` sets."""

    __slots__ = ()


def saved(value: Any) -> Saved | None:
    kind: type = type(value)
    save = _saver_of(kind)
    return save(value) if save else None


@lru_cache
def _saver_of(kind: type) -> Callable[[Any], Saved | None] | None:
    fitting = (save for module, name, save in SAVERS if issubclass(kind, getattr(sys.modules.get(module), name, ())))
    return next(fitting, None)


def shared_objects(imports: set[str]) -> list[Any]:
    """What the functions of some imported libraries change behind the scenes."""
    found: list[Any] = [CurrentContext()] if "decimal" in imports and "decimal" in sys.modules else []
    if "numpy" in imports and "numpy.random" in sys.modules:
        found.append(sys.modules["numpy.random"].get_bit_generator())
    return found


def _random(generator: Any) -> Saved:
    try:
        return [generator.getstate()], lambda target, items: target.setstate(items[0])
    except NotImplementedError:  # It draws on the system, and has no state.
        return [], None


def _stream(stream: Any) -> Saved | None:
    return None if stream.closed else ([stream.__getstate__()], lambda target, items: target.__setstate__(items[0]))


def _current_context(_: CurrentContext) -> Saved:
    decimal = sys.modules["decimal"]
    return [decimal.getcontext()], lambda _, items: decimal.setcontext(items[0])


def _context(context: Any) -> Saved:
    def put_back(target: Any, items: list[Any]) -> None:
        for name, setting in zip((*CONTEXT_SETTINGS, "flags", "traps"), items, strict=True):
            setattr(target, name, setting)

    return [*(getattr(context, name) for name in CONTEXT_SETTINGS), dict(context.flags), dict(context.traps)], put_back


def _array(array: Any) -> Saved | None:
    """A NumPy array is restored in place, so that its views still share its memory."""
    numpy = sys.modules["numpy"]

    def put_back(target: Any, items: list[Any]) -> None:
        shape, data = items
        if target.shape != shape:
            target.resize(shape, refcheck=False)
        if target.flags.writeable and target.tobytes() != data:
            target[...] = numpy.frombuffer(data, target.dtype).reshape(shape)

    is_plain = type(array) is numpy.ndarray and not array.dtype.hasobject
    return ([array.shape, array.tobytes()], put_back) if is_plain else None


def _bit_generator(generator: Any) -> Saved:
    return [generator.state], lambda target, items: setattr(target, "state", items[0])


def _unchanging(value: Any) -> Saved:
    return [], None


SAVERS: tuple[tuple[str, str, Callable[[Any], Saved | None]], ...] = (
    ("random", "Random", _random),
    ("io", "StringIO", _stream),
    ("io", "BytesIO", _stream),
    ("io", "IOBase", lambda file: _unchanging(file) if file.closed else None),
    (__name__, "CurrentContext", _current_context),
    ("decimal", "Context", _context),
    ("numpy", "ndarray", _array),
    ("numpy.random", "BitGenerator", _bit_generator),
    ("numpy.random", "Generator", lambda generator: ([generator.bit_generator], None)),
    *(("numpy", name, _unchanging) for name in ("number", "bool_", "dtype", "ufunc")),
)
