"""A running program's tree, and which of its Blocks the general code has been calling."""

from __future__ import annotations

from typing import NamedTuple


class Calls(NamedTuple):
    number: int
    way: int  # See runtime/blocks.h.


class Profile(NamedTuple):
    checksum: int  # Of the C that is running.
    text: bytes
    cells: bytes
    spilled: bytes  # The words that are too large for a cell.
    notes: bytes  # See notes.py.
    blocks: dict[int, Calls]
    loops: set[int]  # The nodes whose actions have been specialised already.
