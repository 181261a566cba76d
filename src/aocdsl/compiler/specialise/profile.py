"""A running program's tree, and which of its Blocks the general code has been calling."""

from __future__ import annotations

from typing import NamedTuple


class BlockCalls(NamedTuple):
    number: int
    evaluator: int  # The number of the one that last ran it.


class Sample(NamedTuple):
    """A call of a Block. See `runtime/blocks.h`."""

    position: int  # Of the node whose action made it.
    block: int
    lines: int  # Of that action's code, and of its callees'.


class Profile(NamedTuple):
    checksum: int  # Of the C that is running.
    text: bytes
    cells: bytes
    root: int
    spilled: bytes  # The words that are too large for a cell.
    attributes: bytes  # See parsergen/attributes.py.
    blocks: dict[int, BlockCalls]
    samples: set[Sample]
    loops: set[int]  # The nodes whose actions have been specialised already.
    switched_off: frozenset[str] = frozenset()  # Some of "inlining", "jumps", "escapes" and "caches".


class Targets(frozenset[tuple[int, tuple[int, ...] | None]]):
    """The Blocks that a call site has been seen to run, each with the lines that led to it if those are known."""

    def within(self, lines: tuple[int, ...]) -> list[int]:
        return sorted({block for block, way in self if way is None or way[: len(lines)] == lines})
