"""A running program's tree, and which of its Blocks the general code has been calling."""

from __future__ import annotations

from typing import NamedTuple


class BlockCalls(NamedTuple):
    number: int
    evaluator: int  # The number of the one that last ran it.


class Profile(NamedTuple):
    checksum: int  # Of the C that is running.
    text: bytes
    cells: bytes
    spilled: bytes  # The words that are too large for a cell.
    attributes: bytes  # See parsergen/attributes.py.
    blocks: dict[int, BlockCalls]
    loops: set[int]  # The nodes whose actions have been specialised already.
