"""Finding the text that a position is in, when that is one which `parse` was given. See `compiler/runtime/texts.h`."""

from __future__ import annotations

import ctypes
from typing import Any

from ..support.source import Source


def text_around(library: ctypes.CDLL, shared: Any, at: int) -> tuple[Source, int]:
    """The text, and the position at which it starts."""
    found = (ctypes.c_int64 * 5)()
    library.aocdsl_text(ctypes.byref(shared), ctypes.c_int64(at), found)
    start, *places = found
    text, name = (ctypes.string_at(*places[index : index + 2]).decode("utf-8", "surrogatepass") for index in (0, 2))
    return Source(name, text).verbatim_if(True), start  # Its line ends have been settled already.
