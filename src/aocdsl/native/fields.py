"""Finding where a class's instances keep an attribute, for `runtime/fields.h`.

Nothing is taken on faith: a mark is stored in a new instance, and looked for where CPython should put it.
"""

from __future__ import annotations

import sys
from collections import namedtuple
from ctypes import PYFUNCTYPE, c_int, c_size_t, c_uint8, c_void_p, py_object, pythonapi
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

NOWHERE, IN_OBJECT, IN_TUPLE, IN_VALUES_BEFORE, IN_VALUES_AFTER = range(5)  # As in runtime/fields.h.
GETATTRO_SLOT, SETATTRO_SLOT = 58, 69
INLINE_VALUES, MANAGED_DICT, IMMUTABLE_CLASS = 1 << 2, 1 << 4, 1 << 8  # Among a class's `__flags__`.
NOT_FOUND = NOWHERE, 0, 0
WORD, MOST_VALUES = 8, 30
TUPLE_GETTER = type(vars(namedtuple("Sample", "field"))["field"])


def slot_of(cls: type, number: int) -> int:
    """The address of the C function that finds or sets its instances' attributes."""
    return int(PYFUNCTYPE(c_void_p, py_object, c_int)(("PyType_GetSlot", pythonapi))(cls, number))


def place_of(cls: type, name: str, is_store: bool) -> tuple[int, int, int]:
    """How to find an attribute, its offset, and the address of the keys that the instances share, if that matters."""
    slot = SETATTRO_SLOT if is_store else GETATTRO_SLOT
    is_known = sys.version_info < (3, 15) and object.__basicsize__ == 2 * WORD
    if not is_known or cls.__flags__ & IMMUTABLE_CLASS or slot_of(cls, slot) != slot_of(object, slot):
        return NOT_FOUND
    members = {key: each for base in reversed(cls.__mro__) for key, each in vars(base).items()}
    member: Any = members.get(name)
    if type(member) is TUPLE_GETTER and issubclass(cls, tuple) and not is_store:
        return IN_TUPLE, tuple.__basicsize__ + WORD * member.__reduce__()[1][0], 0
    is_slot = type(member) is MemberDescriptorType
    is_hidden = hasattr(type(member), "__set__") or not type(member).__flags__ & IMMUTABLE_CLASS
    if "__del__" in members or (is_hidden and not is_slot):
        return NOT_FOUND
    try:
        sample: object = object.__new__(cls)
        mark = object()
        object.__setattr__(sample, name, mark)
    except (AttributeError, TypeError):
        return NOT_FOUND
    place, start, count = (IN_OBJECT, id(sample), cls.__basicsize__ // WORD) if is_slot else _values_of(sample)
    found = (at for at in range(0, count * WORD, WORD) if c_size_t.from_address(start + at).value == id(mark))
    if (offset := next(found, None)) is None:
        return NOT_FOUND
    if place != IN_VALUES_BEFORE or type(members.get("__dict__")) is not GetSetDescriptorType:
        return place, offset, 0
    return place, offset, c_size_t.from_address(id(object.__getattribute__(sample, "__dict__")) + 4 * WORD).value


def _values_of(sample: object) -> tuple[int, int, int]:
    """Where an instance with no dict of its own keeps its attributes: the kind of place, its start, and its length."""
    cls = type(sample)
    if sys.version_info < (3, 12) and cls.__flags__ & MANAGED_DICT:
        start = c_size_t.from_address(id(sample) - 4 * WORD).value
        return IN_VALUES_BEFORE, start, MOST_VALUES if start else 0
    if sys.version_info >= (3, 13) and cls.__flags__ & INLINE_VALUES and cls.__basicsize__ == 2 * WORD:
        capacity, _, _, is_valid = (c_uint8 * 4).from_address(id(sample) + 2 * WORD)
        return IN_VALUES_AFTER, id(sample), 3 + capacity if is_valid else 0
    return NOWHERE, 0, 0
