"""Copying a value out of a run, so that it stays as it is whatever becomes of the state."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import EnumType
from functools import cache
from operator import is_
from typing import Any

from ...language.module_names import is_own
from ..fields import fields_of
from .graph import ATOMS, COLLECTIONS, contents_of, set_fields, walk
from .set_tables import exact_copy


def detached(value: Any, instead: Mapping[int, object] | None = None) -> Any:
    """A value that shares nothing changeable with where it came from. A handle, such as a file, is shared.

    `instead` gives what to use in place of a copy, by the `id` of the original.
    """
    if type(value) in ATOMS:
        return value
    if instead and id(value) in instead:
        return instead[id(value)]
    if type(value) in (list, set, dict) and set(map(type, contents_of(value))) <= ATOMS:
        return exact_copy(value) if type(value) is set else value.copy()
    copies = dict[int, Any](instead or {})
    originals = [each for each in instances_in(value, lambda each: id(each) not in copies) if id(each) not in copies]
    # Shallow copies come first, so that a long chain needs no recursion and a set in a cycle can hash its members.
    plain = [each for each in originals if _is_only_fields(type(each))]
    for each in plain:
        copies[id(each)] = object.__new__(copies.get(id(type(each)), type(each)))
        set_fields(copies[id(each)], fields_of(each))

    def copy(part: Any) -> Any:
        with suppress(TypeError, AttributeError):
            return _copying().deepcopy(part, copies)
        return part

    for each in plain:
        set_fields(copies[id(each)], {name: copy(field) for name, field in fields_of(each).items()})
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


def instances_in(value: Any, looks_into: Callable[[Any], bool]) -> list[Any]:
    """The instances of the file's classes that are reached through containers, and through some of themselves."""
    instances = []

    def visit(each: Any) -> list[Any]:
        held = contents_of(each) if isinstance(each, COLLECTIONS) else []
        if is_own(type(each)):
            instances.append(each)
            held = [*held, *fields_of(each).values()] if looks_into(each) else []
        return [part for part in held if type(part) not in ATOMS]

    walk([value], visit)
    return instances


@cache
def _copying() -> Any:
    """A `copy` module that keeps the order of sets. What it gives may be handed back to code that is not trusted."""
    from ...trust.copying import careful_copy_module

    module = careful_copy_module()

    def copy_set(members: Any, memo: dict[int, Any]) -> Any:
        copies = [module.deepcopy(each, memo) for each in members]
        if not all(map(is_, copies, members)):
            return type(members)(copies)
        return exact_copy(members) if type(members) is set else members

    vars(module)["_deepcopy_dispatch"].update({set: copy_set, frozenset: copy_set})
    vars(module).get("_atomic_types", set()).discard(type)  # Or Python 3.14 would not look a class up in the memo.
    return module


def _is_only_fields(kind: type) -> bool:
    return all(is_own(base) or base.__name__ in ("object", "ABC", "Generic") for base in kind.__mro__)
