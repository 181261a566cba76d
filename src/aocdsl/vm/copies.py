"""Copying a value out of a run, so that it stays as it is whatever becomes of the state."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import EnumType
from functools import cache
from typing import Any

from ..job.fields import fields_of
from ..language.module_names import is_own
from ..trust.copying import careful_copy_module
from .object_graph import ATOMS, CONTAINERS, ObjectGraph, contents_of

_copying = cache(careful_copy_module)  # What is detached may be handed back to code that is not trusted.


def detached(value: Any, instead: Mapping[int, object] | None = None) -> Any:
    """A value that shares nothing changeable with where it came from. A handle, such as a file, is shared.

    `instead` gives what to use in place of a copy, by the `id` of the original.
    """
    if type(value) in ATOMS:
        return value
    if type(value) in (list, set, dict) and set(map(type, contents_of(value))) <= ATOMS:
        return value.copy()
    copies = dict[int, Any](instead or {})
    originals = [each for each in instances_in(value, lambda each: id(each) not in copies) if id(each) not in copies]
    # Shallow copies come first, so that a long chain needs no recursion and a set in a cycle can hash its members.
    plain = [each for each in originals if _is_only_fields(type(each))]
    for each in plain:
        copies[id(each)] = object.__new__(copies.get(id(type(each)), type(each)))
        ObjectGraph.set_fields(copies[id(each)], fields_of(each))

    def copy(part: Any) -> Any:
        with suppress(TypeError, AttributeError):
            return _copying().deepcopy(part, copies)
        return part

    for each in plain:
        ObjectGraph.set_fields(copies[id(each)], {name: copy(field) for name, field in fields_of(each).items()})
    return copy(value)


def counterparts(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[int, object]:
    """For two runs' versions of a namespace: our classes and enum members, by the `id` of theirs."""
    found: dict[int, object] = {}
    for name, their in theirs.items():
        our: Any = ours.get(name)
        if all(isinstance(each, type) and is_own(each) for each in (their, our)) and their.__name__ == our.__name__:
            inner = {key: each for key, each in vars(their).items() if _is_nested(each, their)}
            found |= {id(their): our} | counterparts(inner, vars(our))
            if isinstance(their, EnumType) and isinstance(our, EnumType):
                found |= {id(their[key]): our[key] for key in their.__members__.keys() & our.__members__.keys()}
    return found


def _is_nested(member: object, outer: type) -> bool:
    return isinstance(member, type) and member.__qualname__.startswith(f"{outer.__qualname__}.")


def instances_in(value: Any, looks_into: Callable[[Any], bool]) -> Iterator[Any]:
    """The instances of the file's classes that are reached through containers, and through some of themselves."""
    seen, pending = set(), [value]
    while pending:
        if id(value := pending.pop()) in seen:
            continue
        seen.add(id(value))
        if is_own(type(value)):
            yield value
            if not looks_into(value):
                continue
            pending += fields_of(value).values()
        if isinstance(value, (*CONTAINERS, tuple, frozenset)):
            pending += [each for each in contents_of(value) if type(each) not in ATOMS]


def _is_only_fields(kind: type) -> bool:
    return all(is_own(base) or base.__name__ in ("object", "ABC", "Generic") for base in kind.__mro__)
