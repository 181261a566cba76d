"""Saving a state, and putting it back into the very objects that held it, so that whoever shares them still does."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from itertools import chain
from types import EllipsisType, FunctionType, NoneType
from typing import Any

from ..check.typed import Spec
from ..grammar.tree import Node
from ..ir.types import Type
from ..render.fields import fields_of
from ..vm.operations import WORD_BYTES
from ..vm.values import Block

UNCHANGING = {int, float, bool, str, bytes, range, NoneType, EllipsisType, FunctionType, Block, Node, Type}
OBJECT_WORDS = 16


def plain_classes(spec: Spec) -> set[type]:
    """The backends that are nothing but their fields, because all of their code that runs is action code."""
    unseen = {each.owner.cls for each in spec.plugin_functions if each.obstacle and each.owner}
    return {type_.cls for type_ in spec.backends if type_.cls and type_.cls not in unseen}


class Snapshot:
    def __init__(
        self, slots: Iterable[tuple[dict[str, Any], Iterable[str]]], others: list[Any], plain: set[type], asks: bool
    ) -> None:
        """Save some entries of some dicts, with all that they and `others` hold. `asks` allows `snapshot()` calls."""
        self.size = 0  # Roughly, in words.
        self.missing: set[str] = set()  # The classes of the objects that could not be saved.
        self._slots = [(home, {name: home[name] for name in names}) for home, names in slots]
        self._saved: list[tuple[Callable[[Any, Any], object], Any, Any]] = []
        seen: set[int] = set()
        pending = [*others, *(value for _, values in self._slots for value in values.values())]
        while pending:
            value = pending.pop()
            if type(value) not in UNCHANGING and id(value) not in seen:
                seen.add(id(value))
                held = self._save(value, plain, asks)
                kinds = set(map(type, held))
                self.size += len(held) * (4 if kinds - {bool} else 1) + OBJECT_WORDS
                if kinds == {tuple}:  # A long list of points or lines is common, and needs no visit to each.
                    kinds = set(map(type, chain.from_iterable(held)))
                if not kinds <= UNCHANGING:
                    pending += held
            elif type(value) is str:
                self.size += len(value) // WORD_BYTES
            elif type(value) is int:
                self.size += value.bit_length() // (8 * WORD_BYTES)

    def restore(self) -> None:
        for home, values in self._slots:
            home.update(values)
        for put_back, target, contents in self._saved:
            put_back(target, contents)

    def _save(self, value: Any, plain: set[type], asks: bool) -> Any:
        """Save one object's own contents, and give what it holds."""
        kind = type(value)
        if kind in (tuple, frozenset):
            return value
        if kind in (list, set, dict):
            self._saved.append((_refill, value, value.copy()))
            return value.values() if kind is dict else value
        if kind in plain:
            fields = fields_of(value)
            self._saved.append((_set_fields, value, fields))
            return fields.values()
        if asks and hasattr(kind, "snapshot"):
            snapshot = value.snapshot()
            if hasattr(kind, "restore") or isinstance(snapshot, kind):
                self._saved.append((_restore, value, snapshot))
                parts = [snapshot, *(fields_of(snapshot).values() if isinstance(snapshot, kind) else ())]
                self.size += sum(map(sys.getsizeof, parts)) // WORD_BYTES
                return ()
        self.missing.add(kind.__name__)
        return ()


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.extend if type(container) is list else container.update)(contents)


def _set_fields(thing: object, fields: dict[str, Any]) -> None:
    for name in getattr(thing, "__dict__", {}).keys() - fields.keys():
        delattr(thing, name)
    for name, value in fields.items():
        object.__setattr__(thing, name, value)


def _restore(thing: Any, snapshot: Any) -> None:
    """The object gets a copy, since it may go on to change what it is given and the snapshot may be needed again."""
    if hasattr(thing, "restore"):
        thing.restore(_copy(snapshot))
    else:
        _set_fields(thing, {name: _copy(value) for name, value in fields_of(snapshot).items()})


def _copy(value: Any) -> Any:
    with suppress(TypeError):  # A handle, such as a file, is shared.
        return deepcopy(value)
    return value
