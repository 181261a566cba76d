"""Partial escape analysis: the operations that a virtual object can undergo without being made.

    t1 = make value
    t2 = make
    store t2.slots, t1
    t3 = load t2.slots
    t4 = getitem t3, 0

Here neither object is made, and `t4` is `value` itself. If some path goes on to store `t2` in a real object, that path
makes both.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.builder import INTEGER, TRUTH
from ..ir.from_tree import NOTHING
from ..ir.instructions import Constant, Instruction
from ..typed.finalisers import has_finaliser
from ..typed.primitives import DICTS, SEQUENCES
from ..typed.types import STR, UNSET, plain
from .path import Deferred, DictKey, Fields, Key, Path, Value, Virtual

LONGEST_LIST = 64


def made(path: Path, instruction: Instruction, args: Sequence[Value]) -> Virtual | None:
    assert instruction.target
    virtual = Virtual(instruction.target.type)
    abstract = virtual.abstract
    if (
        abstract.kind.form not in ("object", "list", "dict", "record")
        or len(args) > LONGEST_LIST
        or has_finaliser(virtual.type)
    ):
        return None
    keys = range(len(args)) if abstract.kind.form == "list" else abstract.slots
    path.objects[virtual] = dict(zip(keys, args, strict=False))
    return virtual


def field(path: Path, owner: Virtual, name: str) -> Value:
    if value := (path.fields(owner) or {}).get(name):
        return path.materialised(value) if isinstance(value, Deferred) else value
    type_ = owner.abstract.slot(name).type
    return Constant(plain(UNSET), None) if UNSET in type_ else Constant(type_, 0)


def set_field(path: Path, owner: Virtual, key: Key, value: Value) -> None:
    path.objects[owner] = {**(path.fields(owner) or {}), key: value}


def items_of(path: Path, items: Value) -> Fields | None:
    """Those of a virtual list, or of a real one that a guard has looked into."""
    return path.fields(items) if isinstance(items, Virtual) else path.items.get(items)


def list_operation(path: Path, instruction: Instruction, args: Sequence[Value]) -> Value | None:
    """The result, unless the operation needs a real list."""
    if instruction.detail not in SEQUENCES or (items := items_of(path, args[0])) is None:
        return None
    match instruction.detail.spelling, *args:
        case "len", _:
            return Constant(INTEGER, len(items))
        case "bool", _:
            return Constant(TRUTH, bool(items))
        case ".__getitem__" | "_item", _, Constant(value=int(index)) if -len(items) <= index < len(items):
            return items[index % len(items)]
        case ".__setitem__", Virtual() as owner, Constant(value=int(index)), item if -len(items) <= index < len(items):
            set_field(path, owner, index % len(items), item)
            return NOTHING
        case ".append" | "_append", Virtual() as owner, item if len(items) < LONGEST_LIST:
            set_field(path, owner, len(items), item)
            return NOTHING
    return None


def dict_operation(path: Path, instruction: Instruction, args: Sequence[Value]) -> Value | None:
    """The result, unless the operation needs a real dict. A virtual one has only constant strings for keys."""
    if instruction.detail not in DICTS or (entries := path.fields(args[0])) is None:
        return None
    is_by_text = len(args) > 1 and instruction.args[1].type.keys() == {STR}
    match instruction.detail.spelling, *args:
        case ".__contains__", _, Constant(value=str(text)) if is_by_text:
            return Constant(TRUTH, DictKey(text) in entries)
        case ".__getitem__", _, Constant(value=str(text)) if is_by_text:
            return entries.get(DictKey(text))
        case ".__setitem__", Virtual() as owner, Constant(value=str(text)), value if is_by_text:
            if len(entries) < LONGEST_LIST:
                set_field(path, owner, DictKey(text), value)
                return NOTHING
    return None
