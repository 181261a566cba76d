"""Blocks. Each is a plain function, since a call of one takes none of C's stack, however deeply they nest.

One that has been called often gets code of its own, which calls its actions with no closures in between.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from types import CellType, CodeType, FrameType, FunctionType, GenericAlias
from typing import Any

from .closures import CLOSURE_FILE, Closure, SourceWriter

CALLS_WHILE_COLD = 250  # They lose about as much time as compiling takes.
BLOCK = """
def scope(body):
    def Block():
        at = meter.at
        try:
            meter.depth_left = depth = meter.depth_left - 1
            if depth < 0:
                meter.too_deep()
            {}
        finally:
            meter.depth_left += 1
            meter.at, at = at, meter.at  # A traceback keeps this variable, for `place_left`.
"""
COLD = ("body.calls_left -= 1", "if not body.calls_left: body.warm_up()", "return body.closure.run()")


class BlockBody:
    __slots__ = ("block", "calls_left", "closure", "constants")

    def __init__(self, closure: Closure, namespace: dict[str, Any]) -> None:
        self.closure, self.calls_left = closure, CALLS_WHILE_COLD
        self.block: Callable[[], Any] = FunctionType(_code_of(COLD), namespace, closure=(CellType(self),))

    def warm_up(self) -> None:
        writer = SourceWriter()
        value = writer.value_of(self.closure)
        self.constants = tuple(writer.constants)
        self.block.__code__ = _code_of(("k = body.constants", *writer.lines, f"return {value}"))


@lru_cache(256)
def _code_of(lines: tuple[str, ...]) -> CodeType:
    return innermost(compile(BLOCK.format("\n            ".join(lines)), CLOSURE_FILE, "exec"))


def innermost(code: CodeType) -> CodeType:
    """The Block's own code, given that of all of `BLOCK`."""
    for _ in ("scope", "Block"):
        code = next(each for each in code.co_consts if isinstance(each, CodeType))
    return code


def place_left(frame: FrameType) -> Any:
    """If a traceback's frame is a Block's: where the run was when the exception left it."""
    if frame.f_code.co_filename == CLOSURE_FILE and frame.f_code.co_name == "Block":
        return frame.f_locals.get(frame.f_code.co_varnames[0])  # This is `at`, which inlining renames.
    return None


def body_of(block: Any) -> BlockBody:
    return block.__closure__[0].cell_contents  # type: ignore[no-any-return]


class _BlockType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return type(value) is FunctionType and value.__code__.co_filename == CLOSURE_FILE


class Block(metaclass=_BlockType):
    """A child that was left unevaluated, as annotations and `isinstance` name it."""

    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]
