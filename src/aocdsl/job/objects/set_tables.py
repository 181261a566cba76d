"""Saving a set's hash table as it is, and putting it back.

A set's order, and what `pop` gives, depend on all that has been added to it and taken from it. No copy that Python can
make keeps them, so this reads and writes `PySetObject`, which has had one layout since CPython 3.5.
"""

from __future__ import annotations

from functools import cache
from struct import Struct
from typing import Any

HEADER = Struct("nnnPnn")  # fill, used, mask, table, hash and finger, after those of any object.
ENTRY_BYTES = Struct("Pn").size  # A member and its hash.
SMALL_MASK = 7  # A table of this size lies in the set itself, after the header.


class SetTable:
    """A copy of a set's hash table. Calling it with a set and the saved members restores that set."""

    __slots__ = ("_entries", "_fill", "finger", "mask")

    def __init__(self, members: set[Any]) -> None:
        whole = _reader()(_header_of(members)).raw
        self._fill, _, self.mask, table, _, finger = HEADER.unpack_from(whole)
        self.finger = finger & self.mask  # Where `pop` looks first.
        if self.mask == SMALL_MASK:
            self._entries = whole[HEADER.size :]
        else:
            from ctypes import string_at

            self._entries = string_at(table, (self.mask + 1) * ENTRY_BYTES)

    def __call__(self, target: set[Any], members: list[Any]) -> None:
        now = SetTable(target)
        if (now.finger, now._entries) == (self.finger, self._entries):
            return
        from ctypes import memmove

        allocate, retain = _c_functions()
        for member in members:  # The saved table holds no references of its own.
            retain(member)
        set.clear(target)
        header = _header_of(target)
        if self.mask == SMALL_MASK:
            table, inline = header + HEADER.size, self._entries
        elif table := allocate(len(self._entries)):
            memmove(table, self._entries, len(self._entries))
            inline = b""
        else:
            raise MemoryError
        # In one write, so that no interruption leaves the set half changed.
        whole = HEADER.pack(self._fill, len(members), self.mask, table, -1, self.finger) + inline
        memmove(header, whole, len(whole))


def exact_copy(members: set[Any]) -> set[Any]:
    copy: set[Any] = set()
    SetTable(members)(copy, list(members))
    return copy


def _header_of(members: set[Any]) -> int:
    return id(members) + object.__basicsize__


@cache
def _reader() -> Any:
    """Gives the header at an address, with the small table that follows it."""
    from ctypes import c_char

    return (c_char * (HEADER.size + (SMALL_MASK + 1) * ENTRY_BYTES)).from_address


@cache
def _c_functions() -> tuple[Any, Any]:
    from ctypes import PYFUNCTYPE, c_size_t, c_void_p, py_object, pythonapi

    allocate = PYFUNCTYPE(c_void_p, c_size_t)(("PyMem_Malloc", pythonapi))
    return allocate, PYFUNCTYPE(None, py_object)(("Py_IncRef", pythonapi))
