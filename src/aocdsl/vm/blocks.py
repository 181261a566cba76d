"""Blocks. Each is a plain function, since a call of one takes none of C's stack, however deeply they nest."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType, GenericAlias
from typing import Any

from .meter import Meter

Runner = Callable[[], Any]


def block_of(run: Runner, meter: Meter) -> Runner:
    def Block() -> Any:
        at = meter.at
        try:
            meter.depth_left -= 1
            if meter.depth_left < 0:
                meter.too_deep()
            return run()
        except BaseException as error:
            if meter.escaping is not error:
                meter.escaping, meter.escaped_at = error, meter.at
            raise
        finally:
            meter.depth_left += 1
            meter.at = at

    return Block


class _BlockType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return type(value) is FunctionType and value.__code__ is BLOCK_CODE


class Block(metaclass=_BlockType):
    """A child that was left unevaluated, as annotations and `isinstance` name it."""

    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]


BLOCK_CODE = block_of(list, Meter(None)).__code__
