"""Joining paths that have come to the same point. A value that differs among them gets a register that each assigns."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from ..ir.builder import TRUTH
from ..ir.instructions import BasicBlock, Constant, Operand, Register
from ..typed.nodes import Variable
from ..typed.types import Type
from .footprints import Place
from .path import IS_CHOSEN, OTHERWISE, Key, Path, Value, Virtual, identity, type_of

AT: Place = "at"


def merged(paths: Sequence[Path], live: Sequence[Register], held: Sequence[Virtual]) -> list[Path]:
    """`held` has the virtual objects of the callers.

    Paths with different exceptions stay apart until those are handled, so that none has to be made. A fallback stays
    apart because it has made objects that the others need not.
    """
    if len(paths) == 1:
        return list(paths)
    versions: dict[Hashable, list[Path]] = {}
    for path in paths:
        virtuals = [value for each in live if isinstance(value := path.values.get(each), Virtual)]
        thrown = frozenset(each for each in virtuals if each.is_thrown and path.fields(each) is not None)
        versions.setdefault((path.raised, thrown, path.is_fallback), []).append(path)
    return [merge(each, live, held) for each in versions.values()]


def keeps_paths_apart(block: BasicBlock, paths: list[Path]) -> bool:
    """Whether a block only leaves, or replaces an object in a variable, which a merge might make for nothing."""
    if len(block.instructions) == 1:
        return block.instructions[0].op in ("return", "propagate")
    pending = {place for path in paths for place in path.pending}
    stores = (each for each in block.instructions if each.op == "store" and isinstance(each.detail, Variable))
    return any(each.detail in pending for each in stores) and all(x.op != "run_block" for x in block.instructions)


def merge(paths: Sequence[Path], live: Sequence[Register], held: Sequence[Virtual]) -> Path:
    return paths[0] if len(paths) == 1 else _Merge(paths, live, held).path()


def as_choice(paths: Sequence[Path], result: Register, live: Sequence[Register], held: Sequence[Virtual]) -> list[Path]:
    """If a result is a new virtual object on just one path, prepare a merge that keeps it virtual."""
    choosing = [each for each in paths if each.fields(each.values[result]) is not None]
    if len(choosing) != 1 or len(paths) == 1 or any(each.is_fallback for each in paths):
        return list(paths)
    (chosen,) = choosing
    virtual = chosen.values[result]
    assert isinstance(virtual, Virtual)
    own = chosen.virtuals_within([virtual])
    roots = [*(chosen.values.get(each) for each in live if each is not result), *held, *chosen.pending.values()]
    if own & chosen.virtuals_within(roots) or any(
        x in each.objects for x in own for each in paths if each is not chosen
    ):
        return list(paths)
    other = merge([each for each in paths if each is not chosen], live, held)
    value = other.operand(other.values[result], result.type)
    for each in own:
        parts = ((key, chosen.resolved(part)) for key, part in (chosen.fields(each) or {}).items())
        other.objects[each] = {key: x if x in own else Unset(each.field_type(key, x), 0) for key, x in parts}
    for path, is_chosen, otherwise in (chosen, 1, Unset(value.type, 0)), (other, 0, value):
        fields = path.fields(virtual) or {}
        path.objects[virtual] = {**fields, IS_CHOSEN: Constant(TRUTH, is_chosen), OTHERWISE: otherwise}
        path.values[result] = virtual
    return [chosen, other]


class Unset(Constant):
    """Stands for a value that a path does not have, and never reads."""

    __slots__ = ()


class _Merge:
    def __init__(self, paths: Sequence[Path], live: Sequence[Register], held: Sequence[Virtual]) -> None:
        self._paths, self._held = paths, held
        self._live = [each for each in live if any(each in path.values for path in paths)]
        self._virtuals: dict[Virtual, None] = {}  # Those that stay so.
        self._registers: dict[Hashable, Register] = {}

    def path(self) -> Path:
        paths = self._paths
        self._agree_on_places()
        while not self._agree_on_objects():
            self._agree_on_places()
        first, joined = paths[0], paths[0].fork()
        joined.block.is_cold = all(each.block.is_cold for each in paths)
        joined.block.is_handler = all(each.block.is_handler for each in paths)
        joined.is_fallback = all(each.is_fallback for each in paths)
        joined.undoing = first.undoing if all(each.undoing == first.undoing for each in paths) else None
        joined.values = {each: self._joined(self._values_of(each), each.type) for each in self._live}
        joined.objects = {}
        for each in self._virtuals:
            columns = self._fields_of(each).items()
            joined.objects[each] = {key: self._joined(row, each.field_type(key, row[0])) for key, row in columns}
        for each in self._held:
            if each not in self._virtuals:
                made = [path.materialised(each) for path in paths]
                either = self._joined(made, {kind: x for one in made for kind, x in one.type.items()})
                assert not isinstance(either, Virtual)
                joined.objects[each] = either
        joined.pending = {x: self._joined([path.pending[x] for path in paths], type_of(x)) for x in first.pending}
        joined.stored, joined.loaded = _common([x.stored for x in paths]), _common([x.loaded for x in paths])
        joined.truths = _common([each.truths for each in paths])
        joined.items = {x: items for x, items in first.items.items() if all(p.items.get(x) is items for p in paths)}
        joined.kinds = {
            each: {kind: abstract for path in paths for kind, abstract in path.kinds[each].items()}
            for each in set(first.kinds).intersection(*(path.kinds for path in paths))
        }
        for path in paths:
            path.end("jump", successors=[joined])
        return joined

    def _agree_on_places(self) -> None:
        """A store stays pending if it is so on every path, or is of what the others have there already."""
        paths = self._paths
        if len({each.raised for each in paths}) > 1:
            for path in paths:
                path.flush_exception()
        places: list[Place] = [place for path in paths for place in path.pending if place != "at"]
        for place in dict.fromkeys([*places, AT]):  # Making an object stores that.
            values = [path.pending.get(place) or path.stored.get(place) for path in paths]
            is_same = len({*map(identity, values)}) == 1
            for path, value in zip(paths, values, strict=True):
                if is_same and value:
                    path.pending[place] = value
                else:
                    path.flush(place)

    def _agree_on_objects(self) -> bool:
        """An object stays virtual if it is so on every path, with the same fields. False if one had to be made."""
        paths, self._virtuals = self._paths, {}
        rows = [*self._roots()]
        for row in rows:
            fields = [path.fields(value) for path, value in zip(paths, row, strict=True)]
            if all(each is None for each in fields):
                continue
            first, keys = row[0], list(fields[0] or ())
            if len(set(row)) > 1 or any(each is None or list(each) != keys for each in fields):
                for path, value in zip(paths, row, strict=True):
                    path.materialised(value)
                return False
            if isinstance(first, Virtual) and first not in self._virtuals:
                self._virtuals[first] = None
                rows += self._fields_of(first).values()
        return True

    def _roots(self) -> Iterator[Sequence[Value]]:
        paths = self._paths
        yield from map(self._values_of, self._live)
        yield from ([path.pending[place] for path in paths] for place in paths[0].pending)
        yield from ([each for _ in paths] for each in (*self._held, paths[0].raised) if each)

    def _values_of(self, register: Register) -> list[Value]:
        return [path.values.get(register) or Unset(register.type, 0) for path in self._paths]

    def _fields_of(self, virtual: Virtual) -> dict[Key, list[Value]]:
        fields = [path.fields(virtual) or {} for path in self._paths]
        return {key: [each[key] for each in fields] for key in fields[0]}

    def _joined(self, row: Sequence[Value], declared: Type) -> Value:
        paths = self._paths
        if row[0] in self._virtuals:
            return row[0]
        operands = [path.materialised(value) for path, value in zip(paths, row, strict=True)]
        identities = tuple(map(identity, operands))
        if len(set(identities)) == 1:
            return operands[0]
        pairs = list(zip(paths, operands, strict=True))
        type_ = {kind: x for path, operand in pairs for kind, x in path.kinds_of(operand, declared).items()}
        if not type_ or any(kind.form == "record" for kind in type_):  # Boxing one again would copy it.
            type_ = declared
        key = identities, frozenset(type_)
        if key not in self._registers:
            register = self._registers[key] = Register(type_)
            for path, operand in pairs:
                path.assign(register, operand)
        return self._registers[key]


def _common(facts: Iterable[dict[Any, Any]]) -> dict[Any, Any]:
    first, *others = facts
    found: dict[Any, Operand] = first
    for other in others:
        found = {key: x for key, x in found.items() if (y := other.get(key)) is x or identity(y) == identity(x)}
    return found
