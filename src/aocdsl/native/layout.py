"""The layout of the C `Machine`, and the runtime's constants, as a library reports them. See `aocdsl_layout`."""

from __future__ import annotations

import ctypes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FIELD_PREFIX = "Machine."
TYPE_OFFSET = object.__basicsize__ - 8  # Where an object keeps its class.


class LayoutEntry(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("value", ctypes.c_int64))


class Layout(dict[str, int]):
    """Constants by their names in C, such as `DONE`, and offsets by names such as `Machine.at`."""

    def __init__(self, library: ctypes.CDLL) -> None:
        library.aocdsl_layout.restype = ctypes.POINTER(LayoutEntry)
        for entry in library.aocdsl_layout():
            if entry.name is None:
                break
            self[entry.name.decode()] = entry.value
        names = {
            offset: name.removeprefix(FIELD_PREFIX).replace(".", "_")
            for name, offset in self.items()
            if FIELD_PREFIX in name
        }
        words = [(names.get(offset, ""), ctypes.c_int64) for offset in range(0, max(names) + 1, 8)]
        self.reaches_outside, self.hashing = library.aocdsl_reaches_outside(), library.aocdsl_hashing()
        pointer, word, anything = ctypes.c_void_p, ctypes.c_int64, ctypes.py_object
        self._open = ctypes.PYFUNCTYPE(pointer, pointer, word)(("aocdsl_open", library))
        self.take = ctypes.PYFUNCTYPE(anything, pointer, pointer, word, ctypes.c_int, anything, ctypes.c_int, word)(
            ("aocdsl_take", library)
        )
        self._machine: Any = type("Machine", (ctypes.Structure,), {"_fields_": words, "__slots__": ()})

    @classmethod
    def of(cls, library: ctypes.CDLL) -> Layout:
        """A library's layout, which is read only once."""
        layout: Layout = vars(library).get("layout") or vars(library).setdefault("layout", cls(library))
        return layout

    def new_machine(self) -> int:
        """Allocate a machine, and give its address. `aocdsl_close` frees it."""
        address: int = self._open(ctypes.pythonapi._handle, TYPE_OFFSET)  # noqa: SLF001
        if not address:
            raise MemoryError
        return address

    def machine_at(self, address: int) -> Any:
        """A view of a machine, with an integer attribute for each field that it shares with Python."""
        return self._machine.from_address(address)
